//! The primitives of Integer and Double. Mixed operands are computed as doubles.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer as _;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::Function;
use super::declaration::words::*;
use super::number_text::{as_string, parse_double, parse_integer};
use crate::base::Dialect;
use crate::compiler::Operator;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Value};
use crate::runtime::{Number, Runtime, too_large};
use crate::syntax::MAX_INTEGER_BITS;

/// The primitive behind an operator, for any two numbers.
pub(super) const fn som_function(operator: Operator) -> Option<Function> {
    Some(match operator {
        Operator::Add => {
            |rt, x| compute(rt, x, i64::checked_add, |a, b| Ok(a + b), Some(|a, b| a + b))
        }
        Operator::Subtract => {
            |rt, x| compute(rt, x, i64::checked_sub, |a, b| Ok(a - b), Some(|a, b| a - b))
        }
        Operator::Multiply => {
            |rt, x| compute(rt, x, i64::checked_mul, multiply, Some(|a, b| a * b))
        }
        Operator::FloatDivide => float_divide,
        Operator::Divide => divide,
        Operator::Modulo => |rt, x| {
            divisor(rt, x)?;
            compute(rt, x, floored_modulo, |a, b| Ok(a.mod_floor(&b)), Some(|a, b| a % b))
        },
        Operator::Remainder => |rt, x| {
            divisor(rt, x)?;
            compute(rt, x, i64::checked_rem, |a, b| Ok(a % b), Some(|a, b| a % b))
        },
        Operator::BitAnd => |rt, x| compute(rt, x, |a, b| Some(a & b), |a, b| Ok(a & b), None),
        Operator::BitXor => |rt, x| compute(rt, x, |a, b| Some(a ^ b), |a, b| Ok(a ^ b), None),
        Operator::ShiftLeft => |rt, x| compute(rt, x, |_, _| None, shift_left, None),
        Operator::ShiftRight => {
            |rt, x| compute(rt, x, shift_word_right, |a, b| Ok(a >> distance(&b)?), None)
        }
        Operator::Less => |rt, x| compare(rt, x, Ordering::is_lt),
        Operator::Greater => |rt, x| compare(rt, x, Ordering::is_gt),
        Operator::AtMost => |rt, x| compare(rt, x, Ordering::is_le),
        Operator::AtLeast => |rt, x| compare(rt, x, Ordering::is_ge),
        Operator::Equal => |rt, x| Ok(Value::boolean(are_equal(rt, x))),
        Operator::Unequal => |rt, x| Ok(Value::boolean(!are_equal(rt, x))),
        Operator::Identical => identical,
        Operator::Distinct => |rt, x| Ok(Value::boolean(identical(rt, x)? == Value::FALSE)),
        _ => return None,
    })
}

const fn operator(operator: Operator, operands: &'static [Kind]) -> Primitive {
    plain(
        operator.selector(Dialect::Som),
        operands,
        Pure,
        som_function(operator).expect("it takes numbers"),
    )
}

/// Those that Integer and Double share.
pub(super) const NUMBER: &[Primitive] = &[
    operator(Operator::Add, &[Kind::Number, Kind::Number]),
    operator(Operator::Subtract, &[Kind::Number, Kind::Number]),
    operator(Operator::Multiply, &[Kind::Number, Kind::Number]),
    operator(Operator::FloatDivide, &[Kind::Number, Kind::Number]),
    operator(Operator::Divide, &[Kind::Number, Kind::Number]),
    operator(Operator::Modulo, &[Kind::Number, Kind::Number]),
    operator(Operator::Remainder, &[Kind::Number, Kind::Number]),
    operator(Operator::Less, &[Kind::Number, Kind::Number]),
    operator(Operator::Greater, &[Kind::Number, Kind::Number]),
    operator(Operator::AtMost, &[Kind::Number, Kind::Number]),
    operator(Operator::AtLeast, &[Kind::Number, Kind::Number]),
    operator(Operator::BitAnd, &[Kind::Number, Integer]),
    operator(Operator::BitXor, &[Kind::Number, Integer]),
    operator(Operator::ShiftLeft, &[Kind::Number, Integer]),
    operator(Operator::ShiftRight, &[Kind::Number, Integer]),
    operator(Operator::Equal, &[Kind::Number, Any]),
    operator(Operator::Unequal, &[Kind::Number, Any]),
    operator(Operator::Identical, &[Kind::Number, Any]).optimized(Optimized::Identical),
    operator(Operator::Distinct, &[Kind::Number, Any]),
    plain("abs", &[Kind::Number], Pure, |rt, x| {
        transform(rt, x[0], i64::checked_abs, |big| big.abs(), f64::abs)
    })
    .optimized(Optimized::Absolute),
    // Subtraction from zero, as in SOM, so that zero keeps its sign.
    plain("negated", &[Kind::Number], Pure, |rt, x| {
        transform(rt, x[0], i64::checked_neg, |big| -big, |double| 0.0 - double)
    }),
    plain("max:", &[Kind::Number, Kind::Number], Pure, |rt, x| {
        Ok(x[usize::from(compare(rt, x, Ordering::is_lt)? == Value::TRUE)])
    })
    .optimized(Optimized::Maximum),
    plain("min:", &[Kind::Number, Kind::Number], Pure, |rt, x| {
        Ok(x[usize::from(compare(rt, x, Ordering::is_gt)? == Value::TRUE)])
    })
    .optimized(Optimized::Minimum),
    plain("hashcode", &[Kind::Number], Pure, hashcode).optimized(Optimized::NumberHash),
    plain("asString", &[Kind::Number], Pure, as_string),
];

pub(super) const INTEGER: &[Primitive] = &[
    plain("sqrt", &[Integer], Pure, integer_root),
    plain("asDouble", &[Integer], Pure, |rt, x| {
        rt.new_double(rt.expect_number(x[0])?.to_double()?)
    })
    .optimized(Optimized::AsDouble),
    plain("as32BitSignedValue", &[Integer], Pure, |rt, x| {
        rt.new_integer((low_bits(rt, x[0])? as i32).into())
    }),
    plain("as32BitUnsignedValue", &[Integer], Pure, |rt, x| {
        rt.new_integer(low_bits(rt, x[0])?.into())
    }),
    plain("primRaisedTo:", &[Integer, Integer], Pure, |rt, x| {
        compute(rt, x, |a, b| a.checked_pow(b.try_into().ok()?), power, None)
    }),
    plain("atRandom", &[Integer], Pure, at_random),
];

pub(super) const INTEGER_CLASS: &[Primitive] =
    &[plain("fromString:", &[Any, Kind::Text], Fields, parse_integer)];

pub(super) const DOUBLE: &[Primitive] = &[
    plain("sqrt", &[Kind::Number], Pure, |rt, x| {
        rt.new_double(rt.expect_number(x[0])?.to_double()?.sqrt())
    })
    .optimized(Optimized::SquareRoot),
    plain("sin", &[Kind::Number], Pure, |rt, x| {
        rt.new_double(rt.expect_number(x[0])?.to_double()?.sin())
    }),
    plain("cos", &[Kind::Number], Pure, |rt, x| {
        rt.new_double(rt.expect_number(x[0])?.to_double()?.cos())
    }),
    plain("asInteger", &[Kind::Number], Pure, |rt, x| {
        truncate(rt, rt.expect_number(x[0])?.to_double()?)
    }),
    plain("round", &[Kind::Number], Pure, |rt, x| {
        let number = rt.expect_number(x[0])?.to_double()?;
        truncate(rt, number.floor() + if number - number.floor() >= 0.5 { 1.0 } else { 0.0 })
    }),
];

pub(super) const DOUBLE_CLASS: &[Primitive] = &[
    plain("fromString:", &[Any, Kind::Text], Fields, parse_double),
    plain("PositiveInfinity", &[Any], Fields, |rt, _| rt.new_double(f64::INFINITY)),
];

/// The remainder that has the divisor's sign.
#[inline(always)]
pub(crate) fn floored_modulo(dividend: i64, divisor: i64) -> Option<i64> {
    let remainder = dividend.checked_rem(divisor)?;
    Some(if remainder != 0 && (remainder ^ divisor) < 0 { remainder + divisor } else { remainder })
}

pub(super) fn to_big(number: Number) -> Option<BigInt> {
    match number {
        Number::Small(small) => Some(small.into()),
        Number::Big(big) => Some(big),
        Number::Double(_) => None,
    }
}

/// Tries `small`, which answers `None` if it needs more bits. `doubles` is `None` for bit operations.
#[inline(always)]
pub(super) fn compute(
    rt: &mut Runtime,
    operands: &[Value],
    small: fn(i64, i64) -> Option<i64>,
    big: fn(BigInt, BigInt) -> Outcome<BigInt>,
    doubles: Option<fn(f64, f64) -> f64>,
) -> Outcome {
    let smalls = rt.small_integer(operands[0]).zip(rt.small_integer(operands[1]));
    match smalls.and_then(|(left, right)| small(left, right)) {
        Some(result) => rt.new_integer(result),
        None => compute_generally(rt, operands, big, doubles),
    }
}

fn compute_generally(
    rt: &mut Runtime,
    operands: &[Value],
    big: fn(BigInt, BigInt) -> Outcome<BigInt>,
    doubles: Option<fn(f64, f64) -> f64>,
) -> Outcome {
    let (left, right) = (rt.expect_number(operands[0])?, rt.expect_number(operands[1])?);
    if let (Some(doubles), (Number::Double(_), _) | (_, Number::Double(_))) =
        (doubles, (&left, &right))
    {
        return rt.new_double(doubles(left.to_double()?, right.to_double()?));
    }
    match to_big(left).zip(to_big(right)) {
        Some((left, right)) => rt.new_big_integer(&big(left, right)?),
        None => Err(Trap::failed(format!(
            "expected an Integer, but got an instance of {}",
            rt.classes.class_name(ClassId::DOUBLE)
        ))),
    }
}

#[inline(always)]
pub(super) fn transform(
    rt: &mut Runtime,
    value: Value,
    small: fn(i64) -> Option<i64>,
    big: fn(BigInt) -> BigInt,
    double: fn(f64) -> f64,
) -> Outcome {
    match rt.expect_number(value)? {
        Number::Small(number) => match small(number) {
            Some(result) => rt.new_integer(result),
            None => rt.new_big_integer(&big(number.into())),
        },
        Number::Big(number) => rt.new_big_integer(&big(number)),
        Number::Double(number) => rt.new_double(double(number)),
    }
}

pub(super) fn divisor(rt: &Runtime, operands: &[Value]) -> Outcome<Number> {
    match rt.expect_number(operands[1])? {
        Number::Small(0) | Number::Double(0.0) => Err(Trap::zero_divide()),
        number => Ok(number),
    }
}

/// Two doubles divide as IEEE 754 says, on which programs rely. Any other zero divisor is an error.
fn float_divide(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (dividend, divisor) = match rt.double(operands[0]).zip(rt.double(operands[1])) {
        Some(doubles) => doubles,
        None => (rt.expect_number(operands[0])?.to_double()?, divisor(rt, operands)?.to_double()?),
    };
    rt.new_double(dividend / divisor)
}

/// Always answers an integer, rounded towards zero.
fn divide(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    match divisor(rt, operands)? {
        Number::Double(divisor) => {
            truncate(rt, rt.expect_number(operands[0])?.to_double()? / divisor)
        }
        _ => compute(rt, operands, i64::checked_div, |a, b| Ok(a / b), None),
    }
}

fn multiply(left: BigInt, right: BigInt) -> Outcome<BigInt> {
    if left.bits() + right.bits() > MAX_INTEGER_BITS + 1 {
        Err(too_large())
    } else {
        Ok(left * right)
    }
}

pub(super) fn power(base: BigInt, exponent: BigInt) -> Outcome<BigInt> {
    // Only the parity of the exponent matters to 0, 1 and -1.
    let exponent = if base.bits() <= 1 && exponent.is_positive() {
        2 - u64::from(exponent.is_odd())
    } else {
        distance(&exponent)?
    };
    let bits_per_factor =
        base.to_i64().map_or(base.bits() as f64 - 1.0, |small| (small as f64).abs().log2());
    match u32::try_from(exponent) {
        Ok(small)
            if small == 0 || bits_per_factor * f64::from(small) <= MAX_INTEGER_BITS as f64 =>
        {
            Ok(base.pow(small))
        }
        _ => Err(too_large()),
    }
}

pub(super) fn distance(bits: &BigInt) -> Outcome<u64> {
    if bits.is_negative() {
        Err(Trap::failed("the argument is negative"))
    } else {
        Ok(bits.to_u64().unwrap_or(u64::MAX))
    }
}

pub(super) fn shift_left(number: BigInt, bits: BigInt) -> Outcome<BigInt> {
    match distance(&bits)? {
        _ if number.is_zero() => Ok(number),
        bits if bits > MAX_INTEGER_BITS => Err(too_large()),
        bits => Ok(number << bits),
    }
}

/// Shifts zeros into a 64-bit word, as SOM does.
fn shift_word_right(number: i64, bits: i64) -> Option<i64> {
    let bits = u64::try_from(bits).ok()?;
    Some(if bits < 64 { (number as u64 >> bits) as i64 } else { 0 })
}

fn order(left: Number, right: Number) -> Option<Ordering> {
    match (&left, &right) {
        (Number::Small(left), Number::Small(right)) => Some(left.cmp(right)),
        (Number::Double(_), Number::Big(_)) => order(right, left).map(Ordering::reverse),
        // An integer beyond the range of doubles lies between the finite ones and infinity.
        (Number::Big(big), &Number::Double(double)) if left.to_double().is_err() => {
            let sign = if big.is_positive() { 1.0 } else { -1.0 };
            sign.partial_cmp(&if double.is_finite() { 0.0 } else { double })
        }
        (Number::Double(_), _) | (_, Number::Double(_)) => {
            left.to_double().ok()?.partial_cmp(&right.to_double().ok()?)
        }
        _ => Some(to_big(left)?.cmp(&to_big(right)?)),
    }
}

#[inline(always)]
fn compare(rt: &Runtime, operands: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    if let Some((left, right)) = operands[0].as_integer().zip(operands[1].as_integer()) {
        return Ok(Value::boolean(holds(left.cmp(&right))));
    }
    Ok(Value::boolean(
        order(rt.expect_number(operands[0])?, rt.expect_number(operands[1])?).is_some_and(holds),
    ))
}

fn are_equal(rt: &Runtime, operands: &[Value]) -> bool {
    let numbers = rt.number(operands[1]).and_then(|right| Some((rt.number(operands[0])?, right)));
    numbers.and_then(|(left, right)| order(left, right)) == Some(Ordering::Equal)
}

/// Boxing must not show. In SOM, numbers are identical when they are equal, and NaN is NaN. In
/// Smalltalk-80, SmallIntegers and doubles are when they have the same bits.
pub(super) fn identical(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    if rt.classes.dialect == Dialect::St80 {
        let identity = |value| match ClassId::of(value) {
            ClassId::INTEGER => (1, rt.small_integer(value).map(|number| number as u64)),
            ClassId::DOUBLE => (2, rt.double(value).map(f64::to_bits)),
            _ => (0, Some(value.bits())),
        };
        return Ok(Value::boolean(identity(operands[0]) == identity(operands[1])));
    }
    let is_nan = |value| rt.double(value).is_some_and(f64::is_nan);
    let are_same = operands[0] == operands[1]
        || are_equal(rt, operands)
        || is_nan(operands[0]) && is_nan(operands[1]);
    Ok(Value::boolean(are_same))
}

/// An integer is its own hash, and a double that equals one has that hash too.
pub(super) fn hashcode(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    match rt.double(operands[0]) {
        None => Ok(operands[0]),
        Some(whole) if whole.fract() == 0.0 => truncate(rt, whole),
        Some(number) if number.is_nan() => rt.new_count(0),
        Some(number) => rt.new_count(scatter(number.to_bits())),
    }
}

/// Thirty bits that depend on all 64: a short fraction differs from others only in its highest.
pub(super) fn scatter(bits: u64) -> usize {
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(bits)) >> 34) as usize
}

pub(super) fn truncate(rt: &mut Runtime, number: f64) -> Outcome {
    match number.to_i64() {
        Some(small) => rt.new_integer(small),
        None => rt.new_big_integer(
            &BigInt::from_f64(number).ok_or_else(|| Trap::failed("the number is not finite"))?,
        ),
    }
}

/// An integer if the root is one, or is too large for a double to hold its fraction.
fn integer_root(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let number = rt.expect_number(operands[0])?;
    match &number {
        Number::Small(small @ 0..) if small.isqrt().pow(2) == *small => {
            rt.new_integer(small.isqrt())
        }
        Number::Small(0..) | Number::Double(_) => rt.new_double(number.to_double()?.sqrt()),
        Number::Big(big) if big.is_positive() => match big.sqrt() {
            root if root.bits() >= f64::MANTISSA_DIGITS.into() || root.pow(2) == *big => {
                rt.new_big_integer(&root)
            }
            _ => rt.new_double(number.to_double()?.sqrt()),
        },
        _ => Err(Trap::failed("a negative integer has no square root")),
    }
}

fn low_bits(rt: &Runtime, value: Value) -> Outcome<u32> {
    match rt.expect_number(value)? {
        Number::Small(small) => Ok(small as u32),
        other => {
            Ok(to_big(other).and_then(|big| (big & BigInt::from(u32::MAX)).to_u32()).unwrap_or(0))
        }
    }
}

/// From zero up to, but not including, the receiver. The generator is Knuth's for MMIX.
fn at_random(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let state =
        rt.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    let bound = rt.expect_integer(operands[0])?;
    let magnitude = (u128::from(bound.unsigned_abs()) * u128::from(state)) >> 64;
    rt.new_integer(bound.signum() * magnitude as i64).inspect(|_| rt.random = state)
}
