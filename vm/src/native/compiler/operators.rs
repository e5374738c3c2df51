//! The primitive fast paths, for the same operands as the interpreter's.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::F64;

use super::assembler::{Ssa, helper};
use super::exits::Otherwise;
use super::sends::Message;
use super::state::Node;
use super::{Compiler, Ended, Path};
use crate::base::Dialect;
use crate::compiler::{Domain, Operator};
use crate::interpreter::tiering::feedback::{Operands, ValueType};
use crate::native::speculation::Speculation;
use crate::object::{ClassId, Tag, Value};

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

impl Compiler<'_> {
    pub(super) fn operator(&mut self, operator: Operator, message: Message) -> Path {
        let operands = [message.operands[0], message.operands[message.operands.len() - 1]];
        match operator {
            Operator::IsNil | Operator::NotNil => {
                let is_nil = self.is_nil(operands[0]);
                return self.answer_unless(operator == Operator::NotNil, is_nil);
            }
            Operator::Identical | Operator::Distinct => self.usually(|c, numbers| {
                let is_same = c.is_identical(operands, numbers)?;
                c.answer_unless(operator == Operator::Distinct, is_same)
            })?,
            _ => self.fast_paths(operator, operands)?,
        }
        let optimizations = self.vm.runtime.options.optimizations;
        if !(optimizations.immediate_integers && optimizations.immediate_floats) {
            self.attempt(false, |c, others| c.boxed_operator(operator, operands, others))?;
        }
        self.dispatch(message)
    }

    /// Goes on with the path on which the message must be sent.
    fn fast_paths(&mut self, operator: Operator, operands: [Node; 2]) -> Path {
        let (history, mut seen) = (self.deopt_history(), self.feedback().operands);
        let sends = seen.others;
        if !self.speculates || history.type_failures >= 2 {
            let (mixed_integer, float) = ([true; 2], [true; 2]);
            seen =
                Operands { two_integers: true, mixed_integer, float, booleans: true, others: true };
        }
        let paths = |c: &mut Self, failures| c.paths_for(seen, operator, operands, failures);
        let (ty, value) =
            (Otherwise::Exit(Speculation::Types), Otherwise::Exit(Speculation::Usual));
        match (seen.others, history.is_unusual || !self.speculates) {
            (false, false) => paths(self, Failures { ty, value }).and(Err(Ended)),
            (false, true) => self.attempt(true, |c, value| paths(c, Failures { ty, value })),
            (true, _) => self.attempt(!sends, |c, ty| paths(c, Failures { ty, value: ty })),
        }
    }

    fn paths_for(
        &mut self,
        seen: Operands,
        operator: Operator,
        operands: [Node; 2],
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
                    let is_rare = self.feedback().operands.float == [false; 2];
                    self.attempt(is_rare, |c, ty| {
                        c.integers(operator, operands, Failures { ty, ..failures })
                    })?;
                }
                let left =
                    self.number(operands[0], seen.mixed_integer[0], seen.float[0], failures.ty)?;
                let right =
                    self.number(operands[1], seen.mixed_integer[1], seen.float[1], failures.ty)?;
                if comparison(operator).is_some()
                    && self.vm.runtime.classes.dialect == Dialect::St80
                {
                    let rounded = [left, right].into_iter().zip(seen.mixed_integer).find(|it| it.1);
                    rounded.into_iter().for_each(|it| {
                        self.forbid_rounded_tie([left, right], it.0, failures.value)
                    });
                }
                self.floats(operator, left, right, failures.value)
            }
        }
    }

    /// Rounding an integer keeps its order among doubles, unless it is large and then equals the other.
    fn forbid_rounded_tie(&mut self, [left, right]: [Ssa; 2], rounded: Ssa, failed: Otherwise) {
        let limit = self.asm.ins().f64const((1_u64 << f64::MANTISSA_DIGITS) as f64);
        let magnitude = self.asm.ins().fabs(rounded);
        let is_large = self.asm.ins().fcmp(FloatCC::GreaterThanOrEqual, magnitude, limit);
        let is_tie = self.asm.ins().fcmp(FloatCC::Equal, left, right);
        let is_unsure = self.asm.ins().band(is_large, is_tie);
        self.forbid(is_unsure, failed);
    }

    fn answer_unless(&mut self, is_inverted: bool, boolean: Node) -> Path {
        let answer = match (boolean, self.known_truth(boolean)) {
            _ if !is_inverted => boolean,
            (_, Some(truth)) => {
                let opposite = self.asm.compare(IntCC::Equal, truth, 0);
                self.define_truth(opposite)
            }
            _ => Node::Constant(Value::boolean(boolean == Node::Constant(Value::FALSE))),
        };
        self.answer(answer)
    }

    pub(super) fn answer_truth(&mut self, truth: Ssa) -> Path {
        let boolean = self.define_truth(truth);
        self.answer(boolean)
    }

    pub(super) fn is_nil(&mut self, node: Node) -> Node {
        self.are_same_word([node, Node::Constant(Value::NIL)])
    }

    pub(super) fn are_same_word(&mut self, [left, right]: [Node; 2]) -> Node {
        let is_fixed = |node| matches!(node, Node::Virtual(_));
        let have_other_classes = self.type_of(left).zip(self.type_of(right));
        if left == right
            || is_fixed(left)
            || is_fixed(right)
            || matches!((left, right), (Node::Constant(_), Node::Constant(_)))
            || have_other_classes.is_some_and(|(left, right)| left.class() != right.class())
        {
            return Node::Constant(Value::boolean(left == right));
        }
        let (left, right) = (self.word(left), self.word(right));
        let truth = self.asm.ins().icmp(IntCC::Equal, left, right);
        self.define_truth(truth)
    }

    /// Numbers are identical when they are equal, so two different words may still be identical.
    pub(super) fn is_identical(
        &mut self,
        [left, right]: [Node; 2],
        numbers: Otherwise,
    ) -> Path<Node> {
        let is_no_number =
            |ty: Option<ValueType>| ty.is_some_and(|ty| ty.class() > ClassId::DOUBLE);
        let types = [self.type_of(left), self.type_of(right)];
        let is_decided = is_no_number(types[0])
            || is_no_number(types[1].filter(|ty| self.optimizes || ty.is_immediate()))
            || types == [Some(ValueType::Integer); 2];
        if !is_decided {
            let (left, right) = (self.word(left), self.word(right));
            let (words_decide, immediate) = (self.asm.new_block(), self.asm.new_block());
            let right_side = self.asm.new_block_as(true);
            let is_object = self.is_object(left);
            self.asm.jump_if(is_object, false, immediate, &[]);
            let class = self.class_of_object(left);
            let is_no_number =
                self.asm.compare(IntCC::UnsignedGreaterThan, class, ClassId::DOUBLE.0.into());
            self.asm.jump_if(is_no_number, true, words_decide, &[]);
            self.asm.jump(right_side, &[]);

            self.asm.switch_to(immediate);
            let both = self.asm.ins().band(left, right);
            for (word, tag) in [(both, Tag::INTEGER), (left, Tag::SPECIAL)] {
                let is_plain = self.asm.has_tag(word, tag);
                self.asm.jump_if(is_plain, true, words_decide, &[]);
            }
            self.asm.enter(right_side, &[]);
            let is_special = self.asm.has_tag(right, Tag::SPECIAL);
            self.require(is_special, numbers);
            self.asm.enter(words_decide, &[]);
        }
        Ok(self.are_same_word([left, right]))
    }

    fn booleans(
        &mut self,
        operator: Operator,
        [left, right]: [Node; 2],
        failed: Otherwise,
    ) -> Path {
        if let (Operator::Not, Node::Constant(Value::TRUE | Value::FALSE)) = (operator, left) {
            return self.answer_unless(true, left);
        }
        let left = self.truth(left, failed)?;
        let truth = match operator {
            Operator::Not => self.asm.compare(IntCC::Equal, left, 0),
            _ => {
                let right = self.truth(right, failed)?;
                let ins = self.asm.ins();
                if operator == Operator::And { ins.band(left, right) } else { ins.bor(left, right) }
            }
        };
        self.answer_truth(truth)
    }

    fn unless_overflow(&mut self, (result, overflows): (Ssa, Ssa), failed: Otherwise) -> Ssa {
        self.forbid(overflows, failed);
        result
    }

    fn integers(&mut self, operator: Operator, operands: [Node; 2], failures: Failures) -> Path {
        let a = self.integer(operands[0], failures.ty)?;
        let b = self.integer(operands[1], failures.ty)?;
        if let Some((condition, _)) = comparison(operator) {
            let truth = self.asm.ins().icmp(condition, a, b);
            return self.answer_truth(truth);
        }
        let (failed, twice_b) = (failures.value, self.asm.plus(b, -1));
        let tagged = match operator {
            Operator::Add => {
                let sum = self.asm.ins().sadd_overflow(a, twice_b);
                self.unless_overflow(sum, failed)
            }
            Operator::Subtract => {
                let difference = self.asm.ins().ssub_overflow(a, twice_b);
                self.unless_overflow(difference, failed)
            }
            Operator::Multiply => {
                let a = self.untag(a);
                let product = self.asm.ins().smul_overflow(a, twice_b);
                let product = self.unless_overflow(product, failed);
                self.asm.plus(product, 1)
            }
            Operator::FloatDivide => {
                let (a, b) = (self.integer_as_float(a), self.integer_as_float(b));
                return self.floats(operator, a, b, failed);
            }
            Operator::Divide
            | Operator::ExactDivide
            | Operator::FloorDivide
            | Operator::Modulo
            | Operator::Remainder => self.divide(operator, a, b, failed),
            Operator::BitAnd => self.asm.ins().band(a, b),
            Operator::BitXor => self.asm.ins().bxor(a, twice_b),
            Operator::BitOr => self.asm.ins().bor(a, b),
            Operator::Shift => self.shift_either_way(a, b, failed),
            _ => self.shift(operator == Operator::ShiftLeft, a, b, failed),
        };
        let result = self.define_integer(tagged);
        self.answer(result)
    }

    fn divide(&mut self, operator: Operator, a: Ssa, b: Ssa, failed: Otherwise) -> Ssa {
        let (a, b) = (self.untag(a), self.untag(b));
        self.require(b, failed);
        let result = match operator {
            Operator::Divide => self.asm.ins().sdiv(a, b),
            Operator::Remainder => self.asm.ins().srem(a, b),
            Operator::ExactDivide | Operator::FloorDivide => {
                let quotient = self.asm.ins().sdiv(a, b);
                let product = self.asm.ins().imul(quotient, b);
                let remainder = self.asm.ins().isub(a, product);
                if operator == Operator::ExactDivide {
                    self.forbid(remainder, failed);
                    quotient
                } else {
                    // Minus one if the signs of the remainder and the divisor differ, and else zero.
                    let signs = self.asm.ins().bxor(remainder, b);
                    let differ = self.asm.ins().sshr_imm_s(signs, 63);
                    let correction = self.asm.ins().select(remainder, differ, remainder);
                    self.asm.ins().iadd(quotient, correction)
                }
            }
            _ => {
                let ((done, floored), remainder) = (self.asm.new_join(), self.asm.ins().srem(a, b));
                let signs = self.asm.ins().bxor(remainder, b);
                let differ = self.asm.compare(IntCC::SignedLessThan, signs, 0);
                self.asm.mostly_jump_if(differ, false, done, &[remainder]);
                self.asm.jump_if(remainder, false, done, &[remainder]);
                let corrected = self.asm.ins().iadd(remainder, b);
                self.asm.enter(done, &[corrected]);
                floored
            }
        };
        let doubled = match operator {
            Operator::Divide | Operator::ExactDivide | Operator::FloorDivide => {
                let doubled = self.asm.ins().sadd_overflow(result, result);
                self.unless_overflow(doubled, failed)
            }
            _ => self.asm.ins().iadd(result, result),
        };
        self.asm.plus(doubled, 1)
    }

    fn shift(&mut self, is_leftward: bool, a: Ssa, b: Ssa, failed: Otherwise) -> Ssa {
        let is_short = self.asm.compare(IntCC::UnsignedLessThan, b, Value::count(64).bits());
        self.require(is_short, failed);
        let (twice_a, distance) = (self.asm.plus(a, -1), self.untag(b));
        let (shifted, is_exact) = if is_leftward {
            let shifted = self.asm.ins().ishl(twice_a, distance);
            let restored = self.asm.ins().sshr(shifted, distance);
            (shifted, self.asm.ins().icmp(IntCC::Equal, restored, twice_a))
        } else {
            (self.asm.ins().sshr(a, distance), self.asm.compare(IntCC::SignedGreaterThan, a, 0))
        };
        self.require(is_exact, failed);
        self.asm.ins().bor_imm_s(shifted, 1)
    }

    /// It shifts left and then right, and one of the two distances is zero.
    fn shift_either_way(&mut self, a: Ssa, b: Ssa, failed: Otherwise) -> Ssa {
        let (none, two) = (self.asm.word(Value::count(0).bits()), self.asm.word(2));
        let (negated, leftward) = (self.asm.ins().isub(two, b), self.asm.ins().smax(b, none));
        let rightward = self.asm.ins().smax(negated, none);
        let span = self.asm.plus(b, 2 * 63 - 1);
        let is_short = self.asm.compare(IntCC::UnsignedLessThanOrEqual, span, 4 * 63);
        self.require(is_short, failed);
        let (shifted, distance) = (self.shift(true, a, leftward, failed), self.untag(rightward));
        let shifted = self.asm.ins().sshr(shifted, distance);
        self.asm.ins().bor_imm_s(shifted, 1)
    }

    /// The node as a double.
    fn number(
        &mut self,
        node: Node,
        may_be_integer: bool,
        may_be_float: bool,
        failed: Otherwise,
    ) -> Path<Ssa> {
        let ty = self.type_of(node);
        if may_be_integer && (!may_be_float || ty == Some(ValueType::Integer)) {
            let integer = self.integer(node, failed)?;
            return Ok(self.integer_as_float(integer));
        }
        if !may_be_integer || ty.is_some() {
            self.check(node, ValueType::Float, failed)?;
            return Ok(self.float(node));
        }
        let (word, integer, done) = (self.word(node), self.asm.new_block(), self.asm.new_block());
        let (number, is_integer) =
            (self.asm.parameter(done, F64), self.asm.has_tag(word, Tag::INTEGER));
        self.asm.jump_if(is_integer, true, integer, &[]);
        let is_float = self.asm.has_tag(word, Tag::FLOAT.unless_integer());
        self.require(is_float, failed);
        let float = self.unbox_float(word);
        self.asm.jump(done, &[float]);
        self.asm.switch_to(integer);
        let float = self.integer_as_float(word);
        self.asm.enter(done, &[float]);
        Ok(number)
    }

    fn floats(&mut self, operator: Operator, a: Ssa, b: Ssa, failed: Otherwise) -> Path {
        if let Some((_, condition)) = comparison(operator) {
            // NaN is left to the method: SOM's library defines `>=` as the opposite of `<`.
            let has_nan = self.asm.ins().fcmp(FloatCC::Unordered, a, b);
            self.forbid(has_nan, failed);
            let truth = self.asm.ins().fcmp(condition, a, b);
            return self.answer_truth(truth);
        }
        let result = match operator {
            Operator::Add => self.asm.ins().fadd(a, b),
            Operator::Subtract => self.asm.ins().fsub(a, b),
            Operator::Multiply => self.asm.ins().fmul(a, b),
            _ => {
                let zero = self.asm.ins().f64const(0.0);
                let is_zero = self.asm.ins().fcmp(FloatCC::Equal, b, zero);
                self.forbid(is_zero, failed);
                self.asm.ins().fdiv(a, b)
            }
        };
        let result = self.define_float(result, failed);
        self.answer(result)
    }

    fn boxed_operator(
        &mut self,
        operator: Operator,
        operands: [Node; 2],
        others: Otherwise,
    ) -> Path {
        let [left, right] = operands.map(|operand| self.word(operand));
        let operator = self.asm.size(operator as usize);
        let result = self.asm.call(helper!(boxed_operator), &[operator, left, right]);
        self.require(result, Otherwise::Exit(Speculation::Nothing));
        let is_unanswered = self.asm.compare(IntCC::Equal, result, Value::UNBOUND.bits());
        self.forbid(is_unanswered, others);
        self.note_effect();
        let result = self.define(result, None);
        self.answer(result)
    }
}
