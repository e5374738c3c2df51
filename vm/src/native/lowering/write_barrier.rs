//! The code for a write barrier that is composed of [parts](crate::heap::Part).

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Lowering;
use super::assembler::Ssa;
use crate::heap::{Action, Check, Operand, Program, Step, When, barrier_offsets};
use crate::interpreter::tiering::InLine;
use crate::native::helpers::helper;
use crate::object::{Tag, Value};

/// A store, with what is known of it beforehand.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub holder: Ssa,
    /// The slot, as a base and an offset.
    pub address: (Ssa, usize),
    /// Once it has been loaded.
    pub old: Option<Ssa>,
    pub new: Ssa,
    /// Whether the old value is known to be immediate, and the new.
    pub is_immediate: [bool; 2],
}

impl Operands {
    /// Whether the check is known to fail.
    fn fails(self, check: Check) -> bool {
        matches!(
            (check, self.is_immediate),
            (Check::IsReference(Operand::Old), [true, _])
                | (Check::IsReference(Operand::New), [_, true])
                | (Check::EitherIsReference, [true, true])
        )
    }
}

fn needs_old(program: &Program) -> bool {
    use Check::*;
    let looks_at_old = |check| match check {
        Switch => false,
        EitherIsReference => true,
        IsReference(of) | Within(of) | Outside(of) | FieldHasAny(of) | FieldHasNone(of) => {
            of == Operand::Old
        }
        BitIsSet(of) | ByteHasAny(of) => of == Operand::Old,
    };
    program.action == Action::CallWithOld || program.checks().any(looks_at_old)
}

impl Lowering<'_> {
    fn operand(&mut self, store: &mut Operands, operand: Operand) -> Ssa {
        let (base, offset) = store.address;
        match operand {
            Operand::Holder => store.holder,
            Operand::Slot => self.asm.plus(base, offset as i64),
            Operand::Old => *store.old.get_or_insert_with(|| self.asm.load(base, offset)),
            Operand::New => store.new,
        }
    }

    pub(super) fn store_between_parts(&mut self, mut store: Operands) {
        let parts = self
            .setting
            .barrier
            .iter()
            .enumerate()
            .filter(|it| !it.1.checks().any(|check| store.fails(check)));
        let (before, after): (Vec<_>, Vec<_>) = parts.partition(|it| it.1.when == When::Before);
        self.attribute_to(InLine::Barrier);
        before.into_iter().for_each(|(index, program)| self.run_part(index, program, store));
        if after.iter().any(|it| needs_old(it.1)) {
            self.operand(&mut store, Operand::Old);
        }
        self.attribute_to(InLine::Program);
        self.asm.store(store.new, store.address.0, store.address.1);
        self.attribute_to(InLine::Barrier);
        after.into_iter().for_each(|(index, program)| self.run_part(index, program, store));
    }

    fn run_part(&mut self, index: usize, program: &Program, mut store: Operands) {
        // Many stores are of references. It is the other tests that make a call rare.
        let filters =
            |step: &Step| !matches!(step.check, Check::IsReference(_) | Check::EitherIsReference);
        let last_filter = program.steps().iter().rposition(filters);
        let calls = !matches!(program.action, Action::MarkCard(_));
        let done = self.asm.new_block();
        for (position, step) in program.steps().iter().enumerate() {
            let passes = self.run_step(step, barrier_offsets::step(index, position), &mut store);
            if calls && Some(position) == last_filter {
                self.asm.mostly_jump_if(passes, false, done, &[]);
            } else {
                self.asm.jump_if(passes, false, done, &[]);
            }
        }
        let slot = self.operand(&mut store, Operand::Slot);
        if let Action::MarkCard(table) = program.action {
            let card = self.asm.ins().ushr_imm_s(slot, i64::from(table.shift));
            let (card, dirty) = (self.asm.plus(card, table.origin as i64), self.asm.word(1));
            self.asm.store_byte(dirty, card, 0);
        } else {
            let old = if program.action == Action::CallWithOld {
                self.operand(&mut store, Operand::Old)
            } else {
                self.asm.word(Value::NIL.bits())
            };
            let function = match program.when {
                When::Before => helper!(tell_of_store, true),
                When::After => helper!(tell_of_store, false),
            };
            self.asm.call(function, &[store.holder, slot, old, store.new]);
        }
        self.asm.enter(done, &[]);
    }

    /// `place` is where the heap keeps the step's numbers, for those that a collection may change.
    fn run_step(&mut self, step: &Step, place: [usize; 2], store: &mut Operands) -> Ssa {
        let mut get = |lowering: &mut Self, of| lowering.operand(store, of);
        let entry = |lowering: &mut Self, value, shift: u32| {
            let index = lowering.asm.ins().ushr_imm_s(value, i64::from(shift));
            let byte = lowering.asm.plus(index, step.base as i64);
            lowering.asm.load_byte(byte, 0)
        };
        let (word, mask, condition) = match step.check {
            Check::Switch => return self.asm.load_from_vm(place[1]),
            Check::IsReference(of) => (get(self, of), Tag::OBJECT.mask, IntCC::Equal),
            Check::EitherIsReference => {
                let [old, new] = [Operand::Old, Operand::New].map(|of| get(self, of));
                let [old, new] = [old, new].map(|value| self.asm.has_tag(value, Tag::OBJECT));
                return self.asm.ins().bor(old, new);
            }
            Check::Within(of) | Check::Outside(of) => {
                let (value, is_within) = (get(self, of), step.check == Check::Within(of));
                let condition = if is_within {
                    IntCC::UnsignedLessThan
                } else {
                    IntCC::UnsignedGreaterThanOrEqual
                };
                return self.lies_in(place, value, condition);
            }
            Check::FieldHasAny(of) | Check::FieldHasNone(of) => {
                let (object, has_any) = (get(self, of), step.check == Check::FieldHasAny(of));
                (
                    self.asm.load(object, 0),
                    step.extent,
                    if has_any { IntCC::NotEqual } else { IntCC::Equal },
                )
            }
            Check::ByteHasAny(of) => {
                let value = get(self, of);
                (entry(self, value, step.shift), step.extent, IntCC::NotEqual)
            }
            Check::BitIsSet(of) => {
                let value = get(self, of);
                let (byte, bit) = (
                    entry(self, value, step.shift + 3),
                    self.asm.ins().ushr_imm_s(value, i64::from(step.shift)),
                );
                let bit = self.asm.ins().band_imm_s(bit, 7);
                (self.asm.ins().ushr(byte, bit), 1, IntCC::NotEqual)
            }
        };
        let masked = self.asm.ins().band_imm_s(word, mask as i64);
        self.asm.compare(condition, masked, 0)
    }
}
