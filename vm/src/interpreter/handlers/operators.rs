//! Primitive fast paths. Each answers for immediates, and otherwise lets the message be sent.

use std::hint::cold_path;

use super::control::jump_if;
use super::sends::{count_send, send_with_constant};
use crate::base::{Dialect, Optimizations};
use crate::compiler::{Domain, Form, Operator};
use crate::interpreter::Interpreter;
use crate::interpreter::invocation::Invocation;
use crate::interpreter::mode::Mode;
use crate::interpreter::raw::*;
use crate::object::{ClassId, Value};
use crate::primitives::{Function, floored_modulo, floored_quotient, numeric_function};

/// Where the argument is, and what is known of it.
const REGISTER: u8 = 0;
const INTEGER: u8 = 1;
const OTHER_CONSTANT: u8 = 2;

#[inline(always)]
fn argument<const SOURCE: u8>(ip: Ip, frame: Frame) -> Value {
    match SOURCE {
        REGISTER => frame.get(ip.operand(2)),
        INTEGER => Value::from_bits(ip.value().bits() | 1),
        _ => ip.value(),
    }
}

#[inline(always)]
fn send<M: Mode, const SOURCE: u8>(ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    cold_path();
    match SOURCE {
        REGISTER => ip.send()(ip, frame, vm, Payload::NONE),
        _ => send_with_constant::<M>(ip, frame, vm, Payload::NONE),
    }
}

/// Both operands as tagged integers, if they are.
#[inline(always)]
fn tagged(left: Value, right: Value) -> Option<(i64, i64)> {
    (left.bits() & right.bits() & 1 == 1).then_some((left.bits() as i64, right.bits() as i64))
}

#[inline(always)]
fn to_float(value: Value) -> Option<f64> {
    value.as_float().or_else(|| {
        cold_path();
        value.as_integer().map(|integer| integer as f64)
    })
}

/// Smalltalk-80 does not round an integer to compare it.
#[inline(always)]
fn to_comparable(value: Value, vm: &Interpreter) -> Option<f64> {
    value.as_float().or_else(|| {
        cold_path();
        let integer = value.as_integer()?;
        let is_exact = integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS;
        (is_exact || vm.runtime.classes.dialect == Dialect::Som).then_some(integer as f64)
    })
}

trait Arithmetic {
    /// Takes two tagged integers.
    fn integers(left: i64, right: i64) -> Option<Value>;

    #[inline(always)]
    fn floats(_: f64, _: f64) -> Option<Value> {
        None
    }
}

macro_rules! arithmetic {
    ($name:ident, |$left:ident, $right:ident| $integers:expr $(, $floats:expr)?) => {
        struct $name;

        impl Arithmetic for $name {
            #[inline(always)]
            fn integers($left: i64, $right: i64) -> Option<Value> {
                $integers
            }

            $(#[inline(always)]
            fn floats($left: f64, $right: f64) -> Option<Value> {
                Value::float($floats)
            })?
        }
    };
}

#[inline(always)]
fn from_tagged(tagged: i64) -> Value {
    Value::from_bits(tagged as u64)
}

arithmetic!(Add, |a, b| a.checked_add(b - 1).map(from_tagged), a + b);
arithmetic!(Subtract, |a, b| a.checked_sub(b - 1).map(from_tagged), a - b);
arithmetic!(
    Multiply,
    |a, b| (a >> 1).checked_mul(b - 1).map(|product| from_tagged(product + 1)),
    a * b
);
arithmetic!(
    FloatDivide,
    |a, b| Self::floats((a >> 1) as f64, (b >> 1) as f64),
    a / Some(b).filter(|&b| b != 0.0)?
);
arithmetic!(Divide, |a, b| Value::integer((a >> 1).checked_div(b >> 1)?));
arithmetic!(
    ExactDivide,
    |a, b| Divide::integers(a, b).filter(|_| (a >> 1) % (b >> 1) == 0),
    a / Some(b).filter(|&b| b != 0.0)?
);
arithmetic!(FloorDivide, |a, b| Value::integer(floored_quotient(a >> 1, b >> 1)?));
arithmetic!(BitOr, |a, b| Some(from_tagged(a | b)));
arithmetic!(Shift, |a, b| match b {
    0.. => ShiftLeft::integers(a, b),
    _ => ShiftRight::integers(a, 2_i64.checked_sub(b)?),
});
arithmetic!(Modulo, |a, b| Value::integer(floored_modulo(a >> 1, b >> 1)?));
arithmetic!(Remainder, |a, b| Value::integer((a >> 1).checked_rem(b >> 1)?));
arithmetic!(BitAnd, |a, b| Some(from_tagged(a & b)));
arithmetic!(BitXor, |a, b| Some(from_tagged(a ^ b | 1)));
arithmetic!(ShiftLeft, |a, b| {
    let shifted = (a - 1).checked_shl(u32::try_from(b >> 1).ok()?)?;
    (shifted >> (b >> 1) == a - 1).then(|| from_tagged(shifted + 1))
});
arithmetic!(ShiftRight, |a, b| (a > 0 && (0..128).contains(&b))
    .then(|| from_tagged(a >> (b >> 1) | 1)));

fn compute<M: Mode, A: Arithmetic, const SOURCE: u8>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let (left, right) = (frame.get(ip.operand(1)), argument::<SOURCE>(ip, frame));
    if let Some((left, right)) = tagged(left, right).filter(|_| SOURCE != OTHER_CONSTANT) {
        let Some(result) = A::integers(left, right) else {
            return send::<M, SOURCE>(ip, frame, vm);
        };
        M::set_immediate(vm, frame, ip.operand(0), result);
        return next(keep_apart(ip.skip(SEND)), frame, vm);
    }
    let Some(result) = to_float(left).and_then(|left| A::floats(left, to_float(right)?)) else {
        return send::<M, SOURCE>(ip, frame, vm);
    };
    M::set_immediate(vm, frame, ip.operand(0), result);
    next(ip.skip(SEND), frame, vm)
}

trait Predicate {
    fn test(left: Value, right: Value, vm: &Interpreter) -> Option<bool>;
}

macro_rules! predicate {
    ($name:ident, |$left:pat_param, $right:pat_param| $test:expr) => {
        predicate!($name, |$left, $right, _| $test);
    };
    ($name:ident, |$left:pat_param, $right:pat_param, $vm:pat_param| $test:expr) => {
        struct $name;

        impl Predicate for $name {
            #[inline(always)]
            fn test($left: Value, $right: Value, $vm: &Interpreter) -> Option<bool> {
                $test
            }
        }
    };
}

/// NaN is left to the method: SOM's library defines `>=` as the opposite of `<`.
macro_rules! comparison {
    ($name:ident, $operator:tt) => {
        predicate!($name, |left, right, vm| match tagged(left, right) {
            Some((left, right)) => Some(left $operator right),
            None => {
                cold_path();
                let (left, right) = (to_comparable(left, vm)?, to_comparable(right, vm)?);
                (!left.is_nan() && !right.is_nan()).then_some(left $operator right)
            }
        });
    };
}

comparison!(Less, <);
comparison!(Greater, >);
comparison!(AtMost, <=);
comparison!(AtLeast, >=);
comparison!(Equal, ==);
comparison!(Unequal, !=);

// Numbers are identical when they are equal, so two different words may still be identical.
predicate!(Identical, |left, right| {
    let is_no_number = |value: Value| match value.as_object() {
        Some(object) => object.header().class() > ClassId::DOUBLE,
        None => value.is_special(),
    };
    (right.is_special() || is_no_number(left) || tagged(left, right).is_some())
        .then_some(left == right)
});
predicate!(Distinct, |left, right, vm| Identical::test(left, right, vm).map(|same| !same));
predicate!(IsNil, |value, _| Some(value == Value::NIL));
predicate!(NotNil, |value, _| Some(value != Value::NIL));
predicate!(Not, |value, _| value.as_boolean().map(|truth| !truth));
predicate!(And, |left, right| Some(left.as_boolean()? & right.as_boolean()?));
predicate!(Or, |left, right| Some(left.as_boolean()? | right.as_boolean()?));

fn decide<M: Mode, P: Predicate, const SOURCE: u8>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let Some(truth) = P::test(frame.get(ip.operand(1)), argument::<SOURCE>(ip, frame), vm) else {
        return send::<M, SOURCE>(ip, frame, vm);
    };
    M::set_immediate(vm, frame, ip.operand(0), Value::boolean(truth));
    next(ip.skip(SEND), frame, vm)
}

/// Does the work of the branch that follows, which then runs only after a real send.
fn decide_and_branch<M: Mode, P: Predicate, const SOURCE: u8, const JUMP_IF: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    match P::test(frame.get(ip.operand(1)), argument::<SOURCE>(ip, frame), vm) {
        Some(truth) => jump_if(truth == JUMP_IF, ip.skip(SEND), SHORT, frame, vm),
        None => send::<M, SOURCE>(ip, frame, vm),
    }
}

/// The primitive that stands in for a send when numbers are boxed, if the operands are numbers.
#[inline]
pub(crate) fn boxed_function(
    vm: &Interpreter,
    operator: Operator,
    operands: [Value; 2],
) -> Option<Function> {
    let is_plain_number = |value| {
        ClassId::of(value) == ClassId::INTEGER
            || operator.domain() == Domain::Numbers
                && vm.runtime.double(value).is_some_and(|number| !number.is_nan())
    };
    numeric_function(operator, vm.runtime.classes.dialect)
        .filter(|_| operands.into_iter().all(is_plain_number))
}

/// The fast path for numbers that are boxed because immediates are switched off.
pub(in crate::interpreter) fn boxed(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let Form::Operator(operator, _) = vm.send_at(ip).form else { unreachable!() };
    match boxed_function(vm, operator, [1, 2].map(|operand| frame.get(ip.operand(operand)))) {
        Some(function) => compute_boxed(ip, frame, vm, function),
        _ if vm.runtime.options.probes => count_send(ip, frame, vm, Payload::NONE),
        _ => (vm.site(ip.site()).guard)(ip, frame, vm, Payload::NONE),
    }
}

#[inline(never)]
fn compute_boxed(ip: Ip, frame: Frame, vm: &mut Interpreter, function: Function) -> Step {
    vm.note_instruction(Some(ip));
    let invocation = Invocation::at(ip, frame, vm);
    vm.fill_window(invocation);
    let outcome = vm.run_primitive(invocation, function);
    vm.finish(invocation, outcome)
}

fn arithmetic_handler<M: Mode, A: Arithmetic>(constant: Option<Value>) -> Handler {
    match constant {
        None => compute::<M, A, REGISTER>,
        Some(value) if value.is_integer() => compute::<M, A, INTEGER>,
        Some(_) => compute::<M, A, OTHER_CONSTANT>,
    }
}

fn predicate_handler<M: Mode, P: Predicate>(
    constant: Option<Value>,
    jump_if: Option<bool>,
) -> Handler {
    match constant {
        None => fused::<M, P, REGISTER>(jump_if),
        Some(value) if value.is_integer() => fused::<M, P, INTEGER>(jump_if),
        Some(_) => fused::<M, P, OTHER_CONSTANT>(jump_if),
    }
}

fn fused<M: Mode, P: Predicate, const SOURCE: u8>(jump_if: Option<bool>) -> Handler {
    match jump_if {
        None => decide::<M, P, SOURCE>,
        Some(true) => decide_and_branch::<M, P, SOURCE, true>,
        Some(false) => decide_and_branch::<M, P, SOURCE, false>,
    }
}

pub(in crate::interpreter) fn handler<M: Mode>(
    operator: Operator,
    constant: Option<Value>,
    jump_if: Option<bool>,
    optimizations: Optimizations,
) -> Handler {
    match operator {
        Operator::Add => arithmetic_handler::<M, Add>(constant),
        Operator::Subtract => arithmetic_handler::<M, Subtract>(constant),
        Operator::Multiply => arithmetic_handler::<M, Multiply>(constant),
        Operator::FloatDivide if optimizations.immediate_floats => {
            arithmetic_handler::<M, FloatDivide>(constant)
        }
        // The only operator that would make an immediate double out of integers.
        Operator::FloatDivide if constant.is_some() => send_with_constant::<M>,
        Operator::FloatDivide => boxed,
        Operator::Divide => arithmetic_handler::<M, Divide>(constant),
        Operator::ExactDivide => arithmetic_handler::<M, ExactDivide>(constant),
        Operator::FloorDivide => arithmetic_handler::<M, FloorDivide>(constant),
        Operator::BitOr => arithmetic_handler::<M, BitOr>(constant),
        Operator::Shift => arithmetic_handler::<M, Shift>(constant),
        Operator::Modulo => arithmetic_handler::<M, Modulo>(constant),
        Operator::Remainder => arithmetic_handler::<M, Remainder>(constant),
        Operator::BitAnd => arithmetic_handler::<M, BitAnd>(constant),
        Operator::BitXor => arithmetic_handler::<M, BitXor>(constant),
        Operator::ShiftLeft => arithmetic_handler::<M, ShiftLeft>(constant),
        Operator::ShiftRight => arithmetic_handler::<M, ShiftRight>(constant),
        Operator::Less => predicate_handler::<M, Less>(constant, jump_if),
        Operator::Greater => predicate_handler::<M, Greater>(constant, jump_if),
        Operator::AtMost => predicate_handler::<M, AtMost>(constant, jump_if),
        Operator::AtLeast => predicate_handler::<M, AtLeast>(constant, jump_if),
        Operator::Equal => predicate_handler::<M, Equal>(constant, jump_if),
        Operator::Unequal => predicate_handler::<M, Unequal>(constant, jump_if),
        Operator::Identical => predicate_handler::<M, Identical>(constant, jump_if),
        Operator::Distinct => predicate_handler::<M, Distinct>(constant, jump_if),
        Operator::And => predicate_handler::<M, And>(constant, jump_if),
        Operator::Or => predicate_handler::<M, Or>(constant, jump_if),
        Operator::IsNil => fused::<M, IsNil, REGISTER>(jump_if),
        Operator::NotNil => fused::<M, NotNil, REGISTER>(jump_if),
        Operator::Not => fused::<M, Not, REGISTER>(jump_if),
    }
}
