//! The functions of doubles. They answer as IEEE 754 says, and the library decides what is an error.

use num_traits::ToPrimitive;

use super::exact::integer;
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::primitives::arithmetic::truncate;
use crate::primitives::declaration::words::*;
use crate::runtime::Runtime;

macro_rules! unary {
    ($selector:literal, $function:expr) => {
        plain($selector, &[Kind::Number], Pure, |rt, x| rt.new_double($function(double(rt, x[0])?)))
    };
}

macro_rules! binary {
    ($selector:literal, $function:expr) => {
        plain($selector, &[Kind::Number; 2], Pure, |rt, x| {
            rt.new_double($function(double(rt, x[0])?, double(rt, x[1])?))
        })
    };
}

macro_rules! rounding {
    ($selector:literal, $function:expr) => {
        plain($selector, &[Kind::Number], Pure, |rt, x| truncate(rt, $function(double(rt, x[0])?)))
    };
}

pub(in crate::primitives) const FLOAT: &[Primitive] = &[
    unary!("sqrt", f64::sqrt).optimized(Optimized::SquareRoot),
    unary!("sin", f64::sin),
    unary!("cos", f64::cos),
    unary!("tan", f64::tan),
    unary!("arcSin", f64::asin),
    unary!("arcCos", f64::acos),
    unary!("arcTan", f64::atan),
    unary!("exp", f64::exp),
    unary!("ln", f64::ln),
    unary!("log", f64::log10),
    unary!("sinh", f64::sinh),
    unary!("cosh", f64::cosh),
    unary!("tanh", f64::tanh),
    binary!("arcTan:", f64::atan2),
    binary!("raisedTo:", f64::powf),
    rounding!("truncated", f64::trunc),
    rounding!("floor", f64::floor),
    rounding!("ceiling", f64::ceil),
    rounding!("rounded", f64::round),
    plain("timesTwoPower:", &[Kind::Number, Integer], Pure, |rt, x| {
        let exponent = rt.expect_integer(x[1])?.clamp(-5000, 5000) as i32;
        rt.new_double(libm::scalbn(double(rt, x[0])?, exponent))
    }),
    plain("bits", &[Kind::Number], Pure, |rt, x| {
        rt.new_big_integer(&double(rt, x[0])?.to_bits().into())
    }),
    plain("fromBits:", &[Any, Integer], Pure, |rt, x| {
        let bits = integer(rt, x[1])?
            .to_u64()
            .ok_or_else(|| Trap::failed("the integer is not one of 64 bits"))?;
        rt.new_double(f64::from_bits(bits))
    }),
    plain("shortest", &[Kind::Number], Pure, |rt, x| {
        rt.new_text_of(&format!("{:e}", double(rt, x[0])?))
    }),
    plain("fromText:", &[Any, Kind::Text], Pure, |rt, x| {
        let text = rt.expect_text(x[1])?.to_str();
        rt.new_double(
            text.parse().map_err(|_| Trap::failed(format!("'{text:.40}' is not a number")))?,
        )
    }),
];

#[inline(always)]
fn double(rt: &Runtime, value: Value) -> Outcome<f64> {
    rt.expect_number(value)?.to_double()
}
