//! The code for tests.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder};

use super::Lowering;
use super::assembler::Ssa;
use crate::interpreter::tiering::feedback::{Link, ValueType};
use crate::native::graph::{BlockId, Id, Op, Test, Type};
use crate::object::{ClassId, ENTRY_SLOT, Header, Tag, Value, slot_offset};

/// A comparison that has not been emitted, so that it can still be turned round.
#[derive(Clone, Copy)]
pub(super) enum Comparison {
    Words(IntCC, Ssa, Ssa),
    Doubles(FloatCC, Ssa, Ssa),
    /// That the value is other than zero.
    Flag(Ssa),
}

impl Lowering<'_> {
    fn emit(&mut self, comparison: Comparison, outcome: bool) -> Ssa {
        match (comparison, outcome) {
            (Comparison::Words(code, a, b), _) => {
                self.asm.ins().icmp(if outcome { code } else { code.complement() }, a, b)
            }
            (Comparison::Doubles(code, a, b), _) => {
                self.asm.ins().fcmp(if outcome { code } else { code.complement() }, a, b)
            }
            (Comparison::Flag(flag), true) => flag,
            (Comparison::Flag(flag), false) => self.asm.compare(IntCC::Equal, flag, 0),
        }
    }

    pub(super) fn versus(&mut self, code: IntCC, value: Ssa, bits: u64) -> Comparison {
        Comparison::Words(code, value, self.asm.word(bits))
    }

    /// Whether the value less `bits` has no bit of the mask. A subtraction and a test are shorter than a copy, a mask and a comparison.
    pub(super) fn tag_is(&mut self, value: Ssa, Tag { mask, bits }: Tag) -> Comparison {
        let is_one_bit = mask.is_power_of_two() && bits == mask;
        let moved = if is_one_bit { value } else { self.asm.plus(value, -(bits as i64)) };
        let masked = self.asm.ins().band_imm_s(moved, mask as i64);
        self.versus(if is_one_bit { IntCC::NotEqual } else { IntCC::Equal }, masked, 0)
    }

    /// Goes on in a new block only if the comparison has that outcome.
    pub(super) fn jump_unless(&mut self, comparison: Comparison, outcome: bool, target: Block) {
        let fails = self.emit(comparison, !outcome);
        self.asm.jump_if(fails, true, target, &[]);
    }

    pub(super) fn class_of_object(&mut self, object: Ssa) -> Ssa {
        let upper = self.asm.load_half(object, Header::SHAPE_OFFSET);
        self.asm.ins().ushr_imm_s(upper, i64::from(Header::CLASS_SHIFT - Header::SHAPE_SHIFT))
    }

    fn has_type(&mut self, (value, word): (Id, Ssa), ty: Type, fails: Block) -> Comparison {
        let known = self.type_of(value);
        let exact = match ty {
            Type::Of(exact @ (ValueType::Object(_) | ValueType::Closure(..))) => exact,
            Type::Of(ValueType::Integer) => return self.tag_is(word, Tag::INTEGER),
            Type::Of(ValueType::Float) => return self.tag_is(word, Tag::FLOAT),
            Type::Of(ValueType::Special(tag)) => return self.tag_is(word, Tag::special(tag)),
            Type::Boolean => {
                let (mask, bits) =
                    (!(Value::TRUE.bits() - Value::FALSE.bits()), Value::FALSE.bits());
                return self.tag_is(word, Tag { mask, bits });
            }
            _ => return self.tag_is(word, Tag::OBJECT),
        };
        if !Type::Reference.includes(known) {
            let is_object = self.tag_is(word, Tag::OBJECT);
            self.jump_unless(is_object, true, fails);
        }
        let ValueType::Closure(class, entry) = exact else {
            let ValueType::Object(header) = exact else { unreachable!() };
            let (actual, wanted) = self.asm.halves(word, Header::SHAPE_OFFSET, header.shape());
            return Comparison::Words(IntCC::Equal, actual, wanted);
        };
        let actual = self.class_of_object(word);
        let has_class = self.versus(IntCC::Equal, actual, class.0.into());
        let Some(entry) = entry else { return has_class };
        self.jump_unless(has_class, true, fails);
        let actual = self.asm.load(word, slot_offset(ENTRY_SLOT));
        self.versus(IntCC::Equal, actual, entry.bits())
    }

    /// They do unless both may be numbers, and are not both small integers.
    fn words_decide(&mut self, [left, right]: [Ssa; 2], holds: Block) -> Comparison {
        let (immediate, right_side) = (self.asm.new_block(), self.asm.new_block_as(true));
        let is_object = self.asm.has_tag(left, Tag::OBJECT);
        self.asm.jump_if(is_object, false, immediate, &[]);
        let class = self.class_of_object(left);
        let is_no_number =
            self.asm.compare(IntCC::UnsignedGreaterThan, class, ClassId::DOUBLE.0.into());
        self.asm.mostly_jump_if(is_no_number, true, holds, &[]);
        self.asm.jump(right_side, &[]);

        self.asm.switch_to(immediate);
        let both = self.asm.ins().band(left, right);
        for (word, tag) in [(both, Tag::INTEGER), (left, Tag::SPECIAL)] {
            let is_plain = self.asm.has_tag(word, tag);
            self.asm.jump_if(is_plain, true, holds, &[]);
        }
        self.asm.enter(right_side, &[]);
        self.tag_is(right, Tag::SPECIAL)
    }

    /// The last comparison of the test. Any before it may lead straight to where the test `holds` or `fails`.
    fn compare(&mut self, test: Test, inputs: &[Id], [holds, fails]: [Block; 2]) -> Comparison {
        let values = self.values(inputs);
        let (a, b) = (values[0], values[values.len() - 1]);
        match test {
            Test::Is(ty) => self.has_type((inputs[0], a), ty, fails),
            Test::Compare(code) => Comparison::Words(code, a, b),
            Test::CompareDoubles(code) => Comparison::Doubles(code, a, b),
            Test::IsRoundedTie => {
                self.jump_unless(Comparison::Doubles(FloatCC::Equal, a, b), true, fails);
                let limit = self.asm.ins().f64const((1_u64 << f64::MANTISSA_DIGITS) as f64);
                Comparison::Doubles(FloatCC::GreaterThanOrEqual, self.asm.ins().fabs(a), limit)
            }
            Test::FitsWord => {
                let word = self.encode(a);
                self.tag_is(word, Tag::FLOAT)
            }
            Test::Overflows(arithmetic) => {
                self.overflows(arithmetic, [inputs[0], inputs[1]], [a, b])
            }
            // Both are tagged, and the first index is one.
            Test::InBounds => Comparison::Words(IntCC::UnsignedLessThan, self.asm.plus(a, -2), b),
            Test::HasBits { mask, bits } => self.tag_is(a, Tag { mask, bits }),
            Test::WordsDecide => self.words_decide([a, b], holds),
            Test::HasFailed => self.versus(IntCC::Equal, a, 0),
            Test::HitsLink(address, method) => {
                let address = self.asm.size(address);
                let (link, wanted) = (
                    self.asm.load(address, 0),
                    self.asm.plus(a, Link::new(ClassId(0), method).0 as i64),
                );
                Comparison::Words(IntCC::Equal, wanted, link)
            }
        }
    }

    /// Ends the block. The one of `ways` that the test's `likelier` outcome leads to is laid out next.
    fn choose(&mut self, test: Test, inputs: &[Id], ways: [Block; 2], likelier: bool) {
        let comparison = self.compare(test, inputs, ways);
        let [next, other] = if likelier { ways } else { [ways[1], ways[0]] };
        // Cranelift lays out a branch's second block first. A cold one goes last anyway.
        if self.asm.is_cold_block(other) && !matches!(comparison, Comparison::Words(..)) {
            let holds = self.emit(comparison, true);
            self.asm.ins().brif(holds, ways[0], &[], ways[1], &[]);
            return;
        }
        let leaves = self.emit(comparison, !likelier);
        self.asm.ins().brif(leaves, other, &[], next, &[]);
    }

    pub(super) fn guard(&mut self, id: Id, test: Test, outcome: bool) {
        let (next, exit) = (self.asm.new_block(), self.exit(id));
        self.choose(
            test,
            &self.graph[id].inputs,
            if outcome { [next, exit] } else { [exit, next] },
            outcome,
        );
        self.asm.switch_to(next);
    }

    pub(super) fn branch(&mut self, test: Test, inputs: &[Id], from: BlockId) {
        let (graph, order) = (self.graph, self.order);
        let successors = [0, 1].map(|index| graph[from].successors[index]);
        let is_cold = |to: BlockId| {
            graph[to].is_cold && !graph[from].is_cold || graph[graph.end(to)].op == Op::Exit
        };
        let ways = successors.map(|to| self.asm.new_block_as(self.asm.is_cold() || is_cold(to)));
        // A loop's blocks must lie together, whichever way is likelier.
        let [first, second] =
            successors.map(|to| (!is_cold(to), order.loops_of(to).count(), graph[to].frequency));
        self.choose(test, inputs, ways, first >= second);
        successors.into_iter().zip(ways).for_each(|(to, block)| self.wait_at(from, to, block));
    }

    /// The test must be one comparison.
    pub(super) fn boolean(&mut self, test: Test, inputs: &[Id]) -> Ssa {
        let comparison = self.compare(test, inputs, [self.asm.block(); 2]);
        let holds = self.emit(comparison, true);
        self.select_boolean(holds)
    }

    pub(super) fn select_boolean(&mut self, holds: Ssa) -> Ssa {
        let [yes, no] = [Value::TRUE, Value::FALSE].map(|it| self.asm.word(it.bits()));
        self.asm.ins().select(holds, yes, no)
    }
}
