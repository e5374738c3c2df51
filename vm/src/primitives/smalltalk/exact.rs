//! Smalltalk-80's arithmetic. What it cannot answer exactly, such as `1 / 3`, it leaves to the library.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer as _;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use crate::base::Dialect;
use crate::compiler::Operator;
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::primitives::Function;
use crate::primitives::arithmetic::{
    compute, distance, divisor, floored_modulo, power, scatter, shift_left, som_function, to_big,
    transform,
};
use crate::primitives::declaration::words::*;
use crate::runtime::{Number, Runtime};
use crate::syntax::parse_digits;

/// The primitive behind an operator.
pub(in crate::primitives) const fn exact_function(operator: Operator) -> Option<Function> {
    Some(match operator {
        Operator::ExactDivide => |rt, x| {
            divisor(rt, x)?;
            if let Some((left, right)) = rt.small_integer(x[0]).zip(rt.small_integer(x[1]))
                && left.wrapping_rem(right) != 0
            {
                return Err(Trap::declined());
            }
            let even = |a: BigInt, b: BigInt| match a.div_rem(&b) {
                (quotient, rest) if rest.is_zero() => Ok(quotient),
                _ => Err(Trap::declined()),
            };
            compute(rt, x, i64::checked_div, even, Some(|a, b| a / b))
        },
        Operator::Divide => |rt, x| divide(rt, x, i64::checked_div, |a, b| Ok(a / b)),
        Operator::FloorDivide => {
            |rt, x| divide(rt, x, floored_quotient, |a, b| Ok(a.div_floor(&b)))
        }
        Operator::Modulo => |rt, x| divide(rt, x, floored_modulo, |a, b| Ok(a.mod_floor(&b))),
        Operator::Remainder => |rt, x| divide(rt, x, i64::checked_rem, |a, b| Ok(a % b)),
        Operator::BitOr => |rt, x| compute(rt, x, |a, b| Some(a | b), |a, b| Ok(a | b), None),
        Operator::ShiftRight => |rt, x| compute(rt, x, shift_word_right, shift_right, None),
        Operator::Shift => |rt, x| {
            let big =
                |a, b: BigInt| if b.is_negative() { shift_right(a, -b) } else { shift_left(a, b) };
            compute(rt, x, |a, b| shift_word_right(a, b.checked_neg()?), big, None)
        },
        Operator::Less => |rt, x| compare(rt, x, Ordering::is_lt),
        Operator::Greater => |rt, x| compare(rt, x, Ordering::is_gt),
        Operator::AtMost => |rt, x| compare(rt, x, Ordering::is_le),
        Operator::AtLeast => |rt, x| compare(rt, x, Ordering::is_ge),
        Operator::Equal => |rt, x| compare(rt, x, Ordering::is_eq),
        Operator::Unequal => |rt, x| Ok(Value::boolean(order(rt, x)? != Some(Ordering::Equal))),
        _ => return som_function(operator),
    })
}

const fn operator(operator: Operator, operand: Kind) -> Primitive {
    let operands: &[Kind] =
        if matches!(operand, Integer) { &[Integer; 2] } else { &[Kind::Number; 2] };
    plain(
        operator.selector(Dialect::St80),
        operands,
        Pure,
        exact_function(operator).expect("it takes numbers"),
    )
}

pub(in crate::primitives) const EXACT: &[Primitive] = &[
    operator(Operator::Add, Kind::Number),
    operator(Operator::Subtract, Kind::Number),
    operator(Operator::Multiply, Kind::Number),
    operator(Operator::ExactDivide, Kind::Number),
    operator(Operator::Less, Kind::Number),
    operator(Operator::Greater, Kind::Number),
    operator(Operator::AtMost, Kind::Number),
    operator(Operator::AtLeast, Kind::Number),
    operator(Operator::Equal, Kind::Number),
    operator(Operator::Unequal, Kind::Number),
    operator(Operator::Divide, Integer),
    operator(Operator::FloorDivide, Integer),
    operator(Operator::Modulo, Integer),
    operator(Operator::Remainder, Integer),
    operator(Operator::BitAnd, Integer),
    operator(Operator::BitOr, Integer),
    operator(Operator::BitXor, Integer),
    operator(Operator::ShiftLeft, Integer),
    operator(Operator::ShiftRight, Integer),
    operator(Operator::Shift, Integer),
    plain("gcd:", &[Integer, Integer], Pure, |rt, x| {
        let small = |a: i64, b: i64| a.unsigned_abs().gcd(&b.unsigned_abs()).try_into().ok();
        compute(rt, x, small, |a, b| Ok(greatest_common_divisor(a, b)), None)
    }),
    plain("raisedTo:", &[Integer, Integer], Pure, |rt, x| {
        compute(rt, x, |a, b| a.checked_pow(b.try_into().ok()?), power, None)
    }),
    plain("highBit", &[Integer], Pure, |rt, x| match rt.small_integer(x[0]) {
        Some(small) => rt.new_integer((64 - small.unsigned_abs().leading_zeros()).into()),
        None => rt.new_integer(integer(rt, x[0])?.bits() as i64),
    }),
    plain("sqrtFloor", &[Integer], Pure, |rt, x| match integer(rt, x[0])? {
        negative if negative.is_negative() => {
            Err(Trap::failed("a negative integer has no square root"))
        }
        number => rt.new_big_integer(&number.sqrt()),
    }),
    plain("asFloat", &[Kind::Number], Pure, |rt, x| {
        rt.new_double(match rt.expect_number(x[0])? {
            Number::Big(big) => big.to_f64().expect("one that is too large is infinite"),
            number => number.to_double()?,
        })
    })
    .optimized(Optimized::AsDouble),
    plain("printString:", &[Integer, Integer], Pure, |rt, x| {
        match (rt.small_integer(x[0]), radix(rt, x[1])?) {
            (Some(small), 10) => rt.new_text_of(itoa::Buffer::new().format(small)),
            (_, radix) => {
                rt.new_text_of(&integer(rt, x[0])?.to_str_radix(radix).to_ascii_uppercase())
            }
        }
    }),
    plain("fromDigits:radix:", &[Any, Kind::Text, Integer], Pure, |rt, x| {
        let magnitude = parse_digits(&rt.expect_text(x[1])?.to_str(), radix(rt, x[2])?);
        rt.new_big_integer(&magnitude.map_err(Trap::failed)?.into())
    }),
    plain("abs", &[Kind::Number], Pure, |rt, x| {
        transform(rt, x[0], i64::checked_abs, |big| big.abs(), f64::abs)
    })
    .optimized(Optimized::Absolute),
    plain("negated", &[Kind::Number], Pure, |rt, x| {
        transform(rt, x[0], i64::checked_neg, |big| -big, |it| -it)
    }),
    plain("max:", &[Kind::Number; 2], Pure, |rt, x| {
        Ok(x[usize::from(order(rt, x)? != Some(Ordering::Greater))])
    })
    .optimized(Optimized::Maximum),
    plain("min:", &[Kind::Number; 2], Pure, |rt, x| {
        Ok(x[usize::from(order(rt, x)? != Some(Ordering::Less))])
    })
    .optimized(Optimized::Minimum),
    plain("hash", &[Kind::Number], Pure, hash).optimized(Optimized::NumberHash),
];

/// The quotient that is rounded down.
#[inline(always)]
pub(crate) fn floored_quotient(dividend: i64, divisor: i64) -> Option<i64> {
    let (quotient, remainder) = (dividend.checked_div(divisor)?, dividend % divisor);
    Some(quotient - i64::from(remainder != 0 && (remainder ^ divisor) < 0))
}

pub(super) fn integer(rt: &Runtime, value: Value) -> Outcome<BigInt> {
    rt.number(value).and_then(to_big).ok_or_else(|| rt.wrong_kind("an Integer", value))
}

fn radix(rt: &Runtime, value: Value) -> Outcome<u32> {
    match rt.expect_integer(value)? {
        radix @ 2..=36 => Ok(radix as u32),
        radix => Err(Trap::failed(format!("a radix must be from 2 to 36, and not {radix}"))),
    }
}

#[inline(always)]
fn divide(
    rt: &mut Runtime,
    x: &[Value],
    small: fn(i64, i64) -> Option<i64>,
    big: fn(BigInt, BigInt) -> Outcome<BigInt>,
) -> Outcome {
    divisor(rt, x)?;
    compute(rt, x, small, big, None)
}

fn shift_word_right(number: i64, bits: i64) -> Option<i64> {
    (bits >= 0).then(|| number >> bits.min(63))
}

fn shift_right(number: BigInt, bits: BigInt) -> Outcome<BigInt> {
    let bits = distance(&bits)?.min(number.bits());
    Ok(number >> bits)
}

/// num-bigint's binary method takes a step for each bit of the larger, however short the other is.
fn greatest_common_divisor(left: BigInt, right: BigInt) -> BigInt {
    let (larger, smaller) = if left.bits() < right.bits() { (right, left) } else { (left, right) };
    if smaller.is_zero() { larger.abs() } else { (larger % &smaller).gcd(&smaller) }
}

/// An integer is never rounded to be compared with a double.
#[inline(always)]
fn order(rt: &Runtime, x: &[Value]) -> Outcome<Option<Ordering>> {
    if let Some((left, right)) = x[0].as_integer().zip(x[1].as_integer()) {
        return Ok(Some(left.cmp(&right)));
    }
    let against_double = |integer: Number, double: f64| match integer {
        Number::Small(small) if small as f64 != double => (small as f64).partial_cmp(&double),
        _ if !double.is_finite() => 0.0.partial_cmp(&double),
        _ => Some(to_big(integer)?.cmp(&BigInt::from_f64(double)?)),
    };
    Ok(match (rt.expect_number(x[0])?, rt.number(x[1]).ok_or_else(Trap::declined)?) {
        (Number::Small(left), Number::Small(right)) => Some(left.cmp(&right)),
        (Number::Double(left), Number::Double(right)) => left.partial_cmp(&right),
        (integer, Number::Double(double)) => against_double(integer, double),
        (Number::Double(double), integer) => against_double(integer, double).map(Ordering::reverse),
        (left, right) => to_big(left).partial_cmp(&to_big(right)),
    })
}

#[inline(always)]
fn compare(rt: &Runtime, x: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    Ok(Value::boolean(order(rt, x)?.is_some_and(holds)))
}

/// A SmallInteger is its own hash, and a double that equals an integer has that one's.
fn hash(rt: &mut Runtime, x: &[Value]) -> Outcome {
    const PRIME: i64 = (1 << 61) - 1;
    let whole = match rt.expect_number(x[0])? {
        Number::Small(small) if Value::integer(small).is_some() => return Ok(x[0]),
        Number::Double(number) if number.fract() == 0.0 => BigInt::from_f64(number),
        Number::Double(number) => return rt.new_count(scatter(number.to_bits())),
        integer => to_big(integer),
    };
    let whole = whole.expect("it is an integer");
    let small = whole.to_i64().filter(|&small| Value::integer(small).is_some());
    rt.new_big_integer(&small.map_or_else(|| whole.mod_floor(&PRIME.into()), BigInt::from))
}
