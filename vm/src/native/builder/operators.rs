//! The primitive fast paths, for the same operands as the interpreter's.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::checks::{OFTEN, Otherwise, RARELY};
use super::sends::Message;
use super::{Builder, Ended, Path};
use crate::base::{Dialect, Pass};
use crate::compiler::{Domain, Operator};
use crate::interpreter::tiering::feedback::Operands;
use crate::native::graph::{Arithmetic, Condition, FloatOp, Id, Op, Test, Type};
use crate::native::helpers::helper;
use crate::native::speculation::Speculation;
use crate::object::Value;

/// Where a fast path goes with operands of another type, and with ones that it cannot compute.
#[derive(Clone, Copy)]
struct Failures {
    ty: Otherwise,
    value: Otherwise,
}

fn comparison(operator: Operator) -> Option<(IntCC, FloatCC)> {
    Some(match operator {
        Operator::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Operator::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Operator::AtMost => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Operator::AtLeast => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Operator::Equal => (IntCC::Equal, FloatCC::Equal),
        Operator::Unequal => (IntCC::NotEqual, FloatCC::NotEqual),
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn operator(&mut self, operator: Operator, mut message: Message) -> Path {
        let operands = [message.operands[0], message.operands[message.operands.len() - 1]];
        match operator {
            Operator::IsNil | Operator::NotNil => {
                let is_nil = self.equals(operands[0], Value::NIL);
                return self.answer_whether(if operator == Operator::IsNil {
                    is_nil
                } else {
                    is_nil.negated()
                });
            }
            Operator::Identical | Operator::Distinct => self.usually(|b, numbers| {
                let is_same = b.are_identical(operands, numbers);
                b.answer_whether(if operator == Operator::Identical {
                    is_same
                } else {
                    is_same.negated()
                })
            })?,
            _ => self.fast_paths(operator, operands)?,
        }
        let optimizations = self.vm.runtime.options.optimizations;
        if !(optimizations.immediate_integers && optimizations.immediate_floats) {
            self.attempt(OFTEN, |b, others| b.boxed_operator(operator, operands, others))?;
        }
        message.share = self.feedback().share_of_real_sends();
        self.dispatch(message)
    }

    /// Goes on with the path on which the message must be sent.
    fn fast_paths(&mut self, operator: Operator, operands: [Id; 2]) -> Path {
        let (history, mut seen) = (self.deopt_history(), self.feedback().operands);
        let sends = self.feedback().share_of_real_sends();
        if !self.speculates || history.type_failures >= 2 {
            let (mixed_integer, float) = ([true; 2], [true; 2]);
            seen =
                Operands { two_integers: true, mixed_integer, float, booleans: true, others: true };
        }
        let paths = |b: &mut Self, failures| b.paths_for(seen, operator, operands, failures);
        let (ty, value) =
            (Otherwise::Exit(Speculation::Types), Otherwise::Exit(Speculation::Usual));
        match (seen.others, history.is_unusual || !self.speculates) {
            (false, false) => paths(self, Failures { ty, value }).and(Err(Ended)),
            (false, true) => self.attempt(RARELY, |b, value| paths(b, Failures { ty, value })),
            (true, _) => {
                self.attempt(sends.max(RARELY), |b, ty| paths(b, Failures { ty, value: ty }))
            }
        }
    }

    fn paths_for(
        &mut self,
        seen: Operands,
        operator: Operator,
        operands: [Id; 2],
        failures: Failures,
    ) -> Path {
        let floats = operator.domain() == Domain::Numbers && seen.float != [false; 2];
        let integers = seen.two_integers || seen.mixed_integer == [true; 2];
        let makes_no_immediate = operator == Operator::FloatDivide
            && !self.vm.runtime.options.optimizations.immediate_floats;
        match operator.domain() {
            Domain::Booleans if seen.booleans => self.booleans(operator, operands, failures.ty),
            Domain::Booleans => self.give_up(failures.ty),
            _ if makes_no_immediate || !(integers || floats) => self.give_up(failures.ty),
            _ if !floats => self.integers(operator, operands, failures),
            _ => {
                if integers {
                    let share =
                        if self.feedback().operands.float == [false; 2] { RARELY } else { OFTEN };
                    self.attempt(share, |b, ty| {
                        b.integers(operator, operands, Failures { ty, ..failures })
                    })?;
                }
                let left =
                    self.number(operands[0], seen.mixed_integer[0], seen.float[0], failures.ty)?;
                let right =
                    self.number(operands[1], seen.mixed_integer[1], seen.float[1], failures.ty)?;
                // Rounding an integer keeps its order among doubles, unless it is large and then equals the other.
                if comparison(operator).is_some()
                    && self.vm.runtime.classes.dialect == Dialect::St80
                    && seen.mixed_integer != [false; 2]
                {
                    self.forbid(Test::IsRoundedTie, &[left, right], failures.value)?;
                }
                self.doubles(operator, [left, right], failures.value)
            }
        }
    }

    /// Numbers are identical when they are equal, so two different words may still be identical.
    pub(super) fn are_identical(&mut self, operands: [Id; 2], numbers: Otherwise) -> Condition {
        let words_decide = Condition::new(Test::WordsDecide, &operands, true);
        // Translated code sends the message where the interpreter does, which looks at no object on the right.
        let is_visible =
            |it| self.optimizes || it == operands[0] || self.type_of(it).is_immediate();
        let seen = |it| if is_visible(it) { self.type_of(it) } else { Type::Any };
        if self.graph.decide(words_decide, seen).is_none() {
            self.test(words_decide, numbers);
        }
        Condition::compare(IntCC::Equal, operands[0], operands[1])
    }

    fn booleans(&mut self, operator: Operator, operands: [Id; 2], failed: Otherwise) -> Path {
        operands.into_iter().try_for_each(|operand| self.check(operand, Type::Boolean, failed))?;
        const _: () = assert!(Value::FALSE.bits() < Value::TRUE.bits());
        let answer = match operator {
            Operator::Not => self.emit(Op::Not, &operands[..1], Type::Boolean),
            Operator::And => self.emit(Op::Integer(Arithmetic::Minimum), &operands, Type::Boolean),
            _ => self.emit(Op::Integer(Arithmetic::Maximum), &operands, Type::Boolean),
        };
        self.answer(answer)
    }

    /// For an operation that cannot overflow.
    pub(super) fn compute(&mut self, arithmetic: Arithmetic, mut operands: [Id; 2]) -> Id {
        if arithmetic.commutes() && self.graph[operands[0]].op.floats() {
            operands.reverse();
        }
        self.emit(Op::Integer(arithmetic), &operands, Type::INTEGER)
    }

    pub(super) fn checked(
        &mut self,
        arithmetic: Arithmetic,
        mut operands: [Id; 2],
        failed: Otherwise,
    ) -> Path<Id> {
        if arithmetic.commutes() && self.graph[operands[0]].op.floats() {
            operands.reverse();
        }
        self.forbid(Test::Overflows(arithmetic), &operands, failed)?;
        Ok(self.compute(arithmetic, operands))
    }

    fn integers(&mut self, operator: Operator, operands: [Id; 2], failures: Failures) -> Path {
        operands
            .into_iter()
            .try_for_each(|operand| self.check(operand, Type::INTEGER, failures.ty))?;
        let ([a, b], failed) = (operands, failures.value);
        if let Some((code, _)) = comparison(operator) {
            return self.answer_whether(Condition::compare(code, a, b));
        }
        let result = match operator {
            Operator::Add => self.checked(Arithmetic::Add, operands, failed)?,
            Operator::Subtract => self.checked(Arithmetic::Subtract, operands, failed)?,
            Operator::Multiply => self.checked(Arithmetic::Multiply, operands, failed)?,
            Operator::FloatDivide => {
                let doubles =
                    operands.map(|it| self.emit(Op::IntegerToDouble, &[it], Type::Double));
                return self.doubles(operator, doubles, failed);
            }
            Operator::Divide => self.divide(Arithmetic::Quotient, operands, failed)?,
            Operator::FloorDivide => self.divide(Arithmetic::FloorQuotient, operands, failed)?,
            Operator::Modulo => self.divide(Arithmetic::Modulo, operands, failed)?,
            Operator::Remainder => self.divide(Arithmetic::Remainder, operands, failed)?,
            Operator::ExactDivide => {
                let quotient = self.divide(Arithmetic::Quotient, operands, failed)?;
                let product = self.compute(Arithmetic::Multiply, [quotient, b]);
                self.require(Condition::compare(IntCC::Equal, product, a), failed)?;
                quotient
            }
            Operator::BitAnd => self.compute(Arithmetic::And, operands),
            Operator::BitOr => self.compute(Arithmetic::Or, operands),
            Operator::BitXor => self.compute(Arithmetic::Xor, operands),
            Operator::Shift => self.shift_either_way(a, b, failed)?,
            _ => {
                let is_short = self.compares(b, IntCC::UnsignedLessThan, 64);
                self.require(is_short, failed)?;
                if operator == Operator::ShiftLeft {
                    self.checked(Arithmetic::ShiftLeft, operands, failed)?
                } else {
                    let is_natural = self.compares(a, IntCC::SignedGreaterThanOrEqual, 0);
                    self.require(is_natural, failed)?;
                    self.compute(Arithmetic::ShiftRight, operands)
                }
            }
        };
        self.answer(result)
    }

    fn divide(&mut self, arithmetic: Arithmetic, [a, b]: [Id; 2], failed: Otherwise) -> Path<Id> {
        let is_no_zero = self.compares(b, IntCC::NotEqual, 0);
        self.require(is_no_zero, failed)?;
        if matches!(arithmetic, Arithmetic::Quotient | Arithmetic::FloorQuotient) {
            self.forbid(Test::Overflows(Arithmetic::Quotient), &[a, b], failed)?;
        }
        Ok(self.compute(arithmetic, [a, b]))
    }

    /// It shifts left and then right, and one of the two distances is zero.
    fn shift_either_way(&mut self, a: Id, distance: Id, failed: Otherwise) -> Path<Id> {
        for (code, bound) in [(IntCC::SignedGreaterThan, -64), (IntCC::SignedLessThan, 64)] {
            let is_short = self.compares(distance, code, bound);
            self.require(is_short, failed)?;
        }
        let zero = self.graph.integer(0);
        let negated = self.compute(Arithmetic::Subtract, [zero, distance]);
        let [leftward, rightward] =
            [distance, negated].map(|it| self.compute(Arithmetic::Maximum, [it, zero]));
        let shifted = self.checked(Arithmetic::ShiftLeft, [a, leftward], failed)?;
        Ok(self.compute(Arithmetic::ShiftRight, [shifted, rightward]))
    }

    /// The value as a double.
    fn number(
        &mut self,
        value: Id,
        may_be_integer: bool,
        may_be_float: bool,
        failed: Otherwise,
    ) -> Path<Id> {
        let convert = |b: &mut Self, ty| {
            b.check(value, ty, failed)?;
            Ok(b.emit(
                if ty == Type::INTEGER { Op::IntegerToDouble } else { Op::Unbox },
                &[value],
                Type::Double,
            ))
        };
        let is_integer = Condition::is(value, Type::INTEGER);
        match self.decide(is_integer) {
            _ if !may_be_integer => return convert(self, Type::FLOAT),
            Some(true) => return convert(self, Type::INTEGER),
            _ if !may_be_float => return convert(self, Type::INTEGER),
            Some(false) => return convert(self, Type::FLOAT),
            None => {}
        }
        let ([integer, float, done], types) =
            ([0.4, 0.6, 1.0].map(|share| self.new_block(share)), self.state.types.clone());
        self.branch(is_integer, integer, float);
        let double = convert(self, Type::FLOAT)?;
        self.end(Op::Jump, &[double], &[done]);
        (self.block, self.state.types) = (integer, types);
        let double = self.emit(Op::IntegerToDouble, &[value], Type::Double);
        self.end(Op::Jump, &[double], &[done]);
        self.block = done;
        Ok(self.graph.new_phi(done, Type::Double))
    }

    fn doubles(&mut self, operator: Operator, operands: [Id; 2], failed: Otherwise) -> Path {
        if let Some((_, code)) = comparison(operator) {
            // NaN is left to the method: SOM's library defines `>=` as the opposite of `<`.
            self.forbid(Test::CompareDoubles(FloatCC::Unordered), &operands, failed)?;
            return self.answer_whether(Condition::new(
                Test::CompareDoubles(code),
                &operands,
                true,
            ));
        }
        let op = match operator {
            Operator::Add => FloatOp::Add,
            Operator::Subtract => FloatOp::Subtract,
            Operator::Multiply => FloatOp::Multiply,
            _ => {
                let zero = self.graph.double(0.0);
                self.forbid(Test::CompareDoubles(FloatCC::Equal), &[operands[1], zero], failed)?;
                FloatOp::Divide
            }
        };
        let result = self.emit(Op::Float(op), &operands, Type::Double);
        let result = self.boxed(result, failed)?;
        self.answer(result)
    }

    /// Where doubles are unboxed, one that does not fit in a word is noticed only if a word is needed.
    pub(super) fn boxed(&mut self, double: Id, too_large: Otherwise) -> Path<Id> {
        if self.runs(Pass::Unboxing) {
            return Ok(self.emit_or_exit(
                Op::Box,
                &[double],
                Type::FLOAT,
                Speculation::ImmediateDouble,
            ));
        }
        self.require(Condition::new(Test::FitsWord, &[double], true), too_large)?;
        Ok(self.emit(Op::Box, &[double], Type::FLOAT))
    }

    fn boxed_operator(
        &mut self,
        operator: Operator,
        [left, right]: [Id; 2],
        others: Otherwise,
    ) -> Path {
        let inputs = [self.bits(operator as usize), left, right];
        let result = self.emit_or_exit(
            Op::Helper(helper!(boxed_operator)),
            &inputs,
            Type::Any,
            Speculation::Nothing,
        );
        let is_unanswered = self.equals(result, Value::UNBOUND);
        self.require(is_unanswered.negated(), others)?;
        self.note_effect();
        self.answer(result)
    }
}
