//! Arithmetic on tagged integers, each of which is twice its number and one more, and on doubles.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};

use super::Lowering;
use super::assembler::Ssa;
use super::conditions::Comparison;
use super::memory::shift_for;
use crate::native::graph::{Arithmetic, FloatOp, Id, Op};
use crate::object::{FLOAT_BIAS, FLOAT_ROTATION, Tag, Value};

impl Lowering<'_> {
    pub(super) fn untag(&mut self, tagged: Ssa) -> Ssa {
        self.asm.ins().sshr_imm_s(tagged, 1)
    }

    fn tag(&mut self, number: Ssa) -> Ssa {
        let twice = self.asm.ins().iadd(number, number);
        self.asm.plus(twice, 1)
    }

    /// The operand's number, times `factor`, which is 1 or 2.
    fn scaled(&mut self, (operand, tagged): (Id, Ssa), factor: i64) -> Ssa {
        match self.graph.as_integer(operand) {
            Some(number) => self.asm.word((number * factor) as u64),
            None if factor == 1 => self.untag(tagged),
            None => self.asm.plus(tagged, -1),
        }
    }

    /// Two numbers whose product is twice that of the operands.
    fn factors(&mut self, ids: [Id; 2], [a, b]: [Ssa; 2]) -> (Ssa, Ssa) {
        (self.scaled((ids[0], a), 2), self.scaled((ids[1], b), 1))
    }

    /// It leaves the result for the node that follows the test.
    pub(super) fn overflows(
        &mut self,
        arithmetic: Arithmetic,
        ids: [Id; 2],
        [a, b]: [Ssa; 2],
    ) -> Comparison {
        let flagged = |(result, flag)| (result, Comparison::Flag(flag));
        let (result, overflows) = match (arithmetic, self.graph.as_integer(ids[1])) {
            // A comparison is one step with its branch, and Cranelift's flag is three.
            (Arithmetic::Add | Arithmetic::Subtract, Some(number)) => {
                let (result, adds) =
                    (self.compute(arithmetic, ids, [a, b]), arithmetic == Arithmetic::Add);
                let wrong_way = if adds == (number >= 0) {
                    IntCC::SignedLessThan
                } else {
                    IntCC::SignedGreaterThan
                };
                (result, Comparison::Words(wrong_way, result, a))
            }
            (Arithmetic::Add | Arithmetic::Subtract, None) => {
                let (twice_b, ins) = (self.scaled((ids[1], b), 2), self.asm.ins());
                flagged(if arithmetic == Arithmetic::Add {
                    ins.sadd_overflow(a, twice_b)
                } else {
                    ins.ssub_overflow(a, twice_b)
                })
            }
            (Arithmetic::Multiply, _) => {
                let (a, b) = self.factors(ids, [a, b]);
                let (twice, flag) = self.asm.ins().smul_overflow(a, b);
                flagged((self.asm.plus(twice, 1), flag))
            }
            (Arithmetic::ShiftLeft, _) => {
                let (twice_a, distance) = self.factors(ids, [a, b]);
                let shifted = self.asm.ins().ishl(twice_a, distance);
                let restored = self.asm.ins().sshr(shifted, distance);
                (self.asm.plus(shifted, 1), Comparison::Words(IntCC::NotEqual, restored, twice_a))
            }
            // Only the least integer overflows, when it is divided by minus one.
            _ => {
                let (from_least, from_minus_one) =
                    (self.asm.ins().bxor_imm_s(a, i64::MIN + 1), self.asm.ins().bnot(b));
                let either = self.asm.ins().bor(from_least, from_minus_one);
                return self.versus(IntCC::Equal, either, 0);
            }
        };
        self.locations.tested = Some((arithmetic, ids, result));
        overflows
    }

    pub(super) fn integer(&mut self, arithmetic: Arithmetic, ids: [Id; 2]) -> Ssa {
        match self.locations.tested {
            Some((tested, inputs, result)) if (tested, inputs) == (arithmetic, ids) => result,
            _ => {
                let values = ids.map(|id| self.value(id));
                self.compute(arithmetic, ids, values)
            }
        }
    }

    fn compute(&mut self, arithmetic: Arithmetic, ids: [Id; 2], [a, b]: [Ssa; 2]) -> Ssa {
        match arithmetic {
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Xor => {
                let (twice_b, constant) =
                    (self.scaled((ids[1], b), 2), self.graph.as_integer(ids[1]));
                match (arithmetic, constant) {
                    (Arithmetic::Add, _) => self.asm.ins().iadd(a, twice_b),
                    // A sum need not overwrite its operand.
                    (Arithmetic::Subtract, Some(number)) => {
                        self.asm.plus(a, (2 * number).wrapping_neg())
                    }
                    (Arithmetic::Subtract, None) => self.asm.ins().isub(a, twice_b),
                    _ => self.asm.ins().bxor(a, twice_b),
                }
            }
            Arithmetic::Multiply | Arithmetic::ShiftLeft => {
                let ((a, b), ins) = (self.factors(ids, [a, b]), self.asm.ins());
                let twice = if arithmetic == Arithmetic::Multiply {
                    ins.imul(a, b)
                } else {
                    ins.ishl(a, b)
                };
                self.asm.plus(twice, 1)
            }
            Arithmetic::ShiftRight => {
                let distance = self.scaled((ids[1], b), 1);
                let shifted = self.asm.ins().sshr(a, distance);
                self.asm.ins().bor_imm_s(shifted, 1)
            }
            Arithmetic::And => self.asm.ins().band(a, b),
            Arithmetic::Or => self.asm.ins().bor(a, b),
            Arithmetic::Maximum => self.asm.ins().smax(a, b),
            Arithmetic::Minimum => self.asm.ins().smin(a, b),
            _ => self.divide(arithmetic, a, (ids[1], b)),
        }
    }

    /// By multiplication, as in Granlund and Montgomery, PLDI 1994. The divisor must be two or more.
    fn quotient_by_constant(&mut self, tagged: Ssa, divisor: i64) -> Ssa {
        let bits = (divisor - 1).ilog2() + 1;
        let reciprocal = self.asm.word(((1_u128 << (62 + bits)) / divisor as u128) as u64 + 1);
        let twice = self.asm.plus(tagged, -1);
        let high = self.asm.ins().smulhi(twice, reciprocal);
        let (floored, sign) = (
            self.asm.ins().sshr_imm_s(high, i64::from(bits - 1)),
            self.asm.ins().sshr_imm_s(tagged, 63),
        );
        self.asm.ins().isub(floored, sign)
    }

    fn divide(&mut self, arithmetic: Arithmetic, tagged: Ssa, divisor: (Id, Ssa)) -> Ssa {
        let constant = self.graph.as_integer(divisor.0).filter(|&it| it > 1);
        match (arithmetic, constant.filter(|it| it.count_ones() == 1)) {
            (Arithmetic::Modulo, Some(power)) => {
                return self.asm.ins().band_imm_s(tagged, 2 * power - 1);
            }
            (Arithmetic::FloorQuotient, Some(power)) => {
                let shifted = self.asm.ins().sshr_imm_s(tagged, i64::from(power.ilog2()));
                return self.asm.ins().bor_imm_s(shifted, 1);
            }
            _ => {}
        }
        let (a, b) = (self.untag(tagged), self.scaled(divisor, 1));
        let quotient = match constant {
            Some(divisor) => self.quotient_by_constant(tagged, divisor),
            None => self.asm.ins().sdiv(a, b),
        };
        let asm = &mut self.asm;
        let product = asm.ins().imul(quotient, b);
        let remainder = asm.ins().isub(a, product);
        // Minus one if there is a remainder whose sign is not the divisor's, and else zero.
        let correction = if constant.is_some() {
            asm.ins().sshr_imm_s(remainder, 63)
        } else {
            let signs = asm.ins().bxor(remainder, b);
            let differ = asm.ins().sshr_imm_s(signs, 63);
            asm.ins().select(remainder, differ, remainder)
        };
        let result = match arithmetic {
            Arithmetic::Quotient => quotient,
            Arithmetic::Remainder => remainder,
            Arithmetic::FloorQuotient => asm.ins().iadd(quotient, correction),
            _ => {
                let addend = asm.ins().band(correction, b);
                asm.ins().iadd(remainder, addend)
            }
        };
        self.tag(result)
    }

    pub(super) fn float(&mut self, op: FloatOp, inputs: &[Id]) -> Ssa {
        // A sum is as exact, and is ready sooner.
        let is_two = |&it: &Id| self.graph[it].op == Op::Double(2_f64.to_bits());
        if let (FloatOp::Multiply, Some(two)) = (op, inputs.iter().position(is_two)) {
            return self.float(FloatOp::Add, &[inputs[1 - two]; 2]);
        }
        let (values, ins) = (self.values(inputs), self.asm.ins());
        match op {
            FloatOp::Add => ins.fadd(values[0], values[1]),
            FloatOp::Subtract => ins.fsub(values[0], values[1]),
            FloatOp::Multiply => ins.fmul(values[0], values[1]),
            FloatOp::Divide => ins.fdiv(values[0], values[1]),
            FloatOp::Absolute => ins.fabs(values[0]),
            FloatOp::SquareRoot => ins.sqrt(values[0]),
        }
    }

    fn bias(&mut self) -> Ssa {
        *self.locations.bias.get_or_insert_with(|| self.asm.word(FLOAT_BIAS))
    }

    /// The word for a double. It has the tag of one only if the double fits.
    pub(super) fn encode(&mut self, double: Ssa) -> Ssa {
        let bits = self.asm.reinterpret(double, I64);
        let bias = self.bias();
        let biased = self.asm.ins().iadd(bits, bias);
        self.asm.ins().rotl_imm_s(biased, i64::from(FLOAT_ROTATION))
    }

    pub(super) fn convert(&mut self, id: Id) -> Ssa {
        let (node, input) = (&self.graph[id], self.value(self.graph[id].inputs[0]));
        match node.op {
            Op::IntegerToDouble => {
                let number = self.untag(input);
                self.asm.ins().fcvt_from_sint(F64, number)
            }
            Op::Unbox => {
                let biased = self.asm.ins().rotr_imm_s(input, i64::from(FLOAT_ROTATION));
                let bias = self.bias();
                let bits = self.asm.ins().isub(biased, bias);
                self.asm.reinterpret(bits, F64)
            }
            Op::Box => {
                let word = self.encode(input);
                if node.exit.is_some() {
                    let (fits, exit) = (self.tag_is(word, Tag::FLOAT), self.exit(id));
                    self.jump_unless(fits, true, exit);
                }
                word
            }
            Op::Not => {
                self.asm.ins().bxor_imm_s(input, (Value::TRUE.bits() ^ Value::FALSE.bits()) as i64)
            }
            // The highest bit of a character's tag is clear, and becomes the integer's.
            _ => {
                let doubled = self.asm.ins().ushr_imm_s(input, shift_for(Value::code_point(0)) - 1);
                self.asm.plus(doubled, 1)
            }
        }
    }
}
