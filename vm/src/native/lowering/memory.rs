//! Loads and stores, with the [`Barrier`](crate::heap::Barrier) by which a collector describes itself.
//!
//! While barriers are tallied, each is run by a call to the heap.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::Lowering;
use super::assembler::Ssa;
use super::write_barrier::Operands;
use crate::heap::{BarrierKind, barrier_offsets};
use crate::interpreter::Interpreter;
use crate::interpreter::tiering::InLine;
use crate::native::graph::{Id, Op, Type};
use crate::native::helpers::helper;
use crate::object::{CHARACTERS_SLOT, Header, LENGTH_SLOT, Tag, Value, WORD, slot_offset};

// The heap gives the offsets of its fields from its own start.
const _: () = assert!(offset_of!(Interpreter, runtime.heap) == 0);

/// How far a byte lies above the tag, in the values of which `zero` is the first.
pub(super) fn shift_for(zero: Value) -> i64 {
    let one = if zero.is_integer() {
        Value::count(1).bits() - zero.bits()
    } else {
        Value::code_point(1).bits() - Value::code_point(0).bits()
    };
    one.ilog2().into()
}

impl Lowering<'_> {
    /// Compares the distance of `address` from the start of a range with the length of that range.
    pub(super) fn lies_in(
        &mut self,
        [start, bytes]: [usize; 2],
        address: Ssa,
        condition: IntCC,
    ) -> Ssa {
        let start = self.asm.load_from_vm(start);
        let (distance, bytes) = (self.asm.ins().isub(address, start), self.asm.load_from_vm(bytes));
        self.asm.ins().icmp(condition, distance, bytes)
    }

    /// The object, and the place in it that the op names, as a base and an offset.
    fn locate(&mut self, op: Op, inputs: &[Id]) -> (Ssa, (Ssa, usize)) {
        let object = self.value(inputs[0]);
        let (header, size) = match op {
            Op::Length(_) => return (object, (object, slot_offset(LENGTH_SLOT))),
            Op::Characters(_) => return (object, (object, slot_offset(CHARACTERS_SLOT))),
            Op::LoadSlot(slot) | Op::StoreSlot(slot, _) => {
                return (object, (object, slot_offset(slot.index.into())));
            }
            Op::LoadElement(header) | Op::StoreElement(header, _) => (header, WORD),
            Op::LoadByte(header, _) | Op::StoreByte(header, _) => (header, 1),
            _ => unreachable!("it is a load or a store"),
        };
        let before_first = slot_offset(header.named_slots()) - size;
        if let Some(index) = self.graph.as_integer(inputs[1]).and_then(|it| u16::try_from(it).ok())
        {
            return (object, (object, before_first + size * usize::from(index)));
        }
        // A tagged index is twice the number, and one more.
        let index = self.value(inputs[1]);
        let distance = if size == 1 { self.untag(index) } else { self.asm.times(index, size / 2) };
        (object, (self.asm.ins().iadd(object, distance), before_first - size / 2))
    }

    pub(super) fn read(&mut self, op: Op, inputs: &[Id]) -> Ssa {
        if let Op::LoadGlobal(index) = op {
            let root = self.asm.size(self.graph.roots[index as usize]);
            return self.asm.load(root, 0);
        }
        let (_, (base, offset)) = self.locate(op, inputs);
        if let Op::LoadByte(_, zero) = op {
            let byte = self.asm.load_byte(base, offset);
            let shifted = self.asm.ins().ishl_imm_s(byte, shift_for(zero));
            return self.asm.plus(shifted, zero.bits() as i64);
        }
        let value = self.asm.load(base, offset);
        if self.setting.shape.kind != BarrierKind::Forwarding
            || matches!(op, Op::Length(_) | Op::Characters(_))
        {
            return value;
        }
        self.attribute_to(InLine::Barrier);
        let (done, forwarded) = self.asm.new_join();
        if !self.setting.shape.is_probed {
            let is_watched = self.lies_in(barrier_offsets::WATCHED, value, IntCC::UnsignedLessThan);
            self.asm.mostly_jump_if(is_watched, false, done, &[value]);
        }
        let slot = self.asm.plus(base, offset as i64);
        let copy = self.asm.call(helper!(load), &[slot]);
        self.asm.enter(done, &[copy]);
        forwarded
    }

    pub(super) fn write(&mut self, op: Op, inputs: &[Id]) {
        let stored = inputs[inputs.len() - 1];
        let (new, (holder, address @ (base, offset))) =
            (self.value(stored), self.locate(op, inputs));
        let overwrites_immediate = match op {
            Op::StoreSlot(_, store) | Op::StoreElement(_, store) => store.overwrites_immediate,
            Op::StoreByte(_, zero) => {
                let byte = self.asm.ins().ushr_imm_s(new, shift_for(zero));
                return self.asm.store_byte(byte, base, offset);
            }
            _ => unreachable!("it is a store"),
        };
        match self.setting.shape.kind {
            _ if self.setting.shape.is_probed => {
                let slot = self.asm.plus(base, offset as i64);
                self.asm.call(helper!(store), &[holder, slot, new]);
            }
            BarrierKind::HeapCounting | BarrierKind::FullCounting => {
                self.attribute_to(InLine::Barrier);
                self.retain(stored);
                let old = (!overwrites_immediate).then(|| self.asm.load(base, offset));
                self.asm.store(new, base, offset);
                old.into_iter().for_each(|old| self.release(old));
            }
            _ => {
                let is_immediate = [overwrites_immediate, self.type_of(stored).is_immediate()];
                self.store_between_parts(Operands {
                    holder,
                    address,
                    old: None,
                    new,
                    is_immediate,
                });
            }
        }
    }

    /// The bytes beyond the length hold anything. Both processors keep them in the highest bits.
    pub(super) fn bytes_equal(&mut self, header: Header, inputs: &[Id]) -> Ssa {
        let (values, asm) = (self.values(inputs), &mut self.asm);
        let [left, right] =
            [0, 1].map(|side| asm.load(values[side], slot_offset(header.named_slots())));
        let (bits, most) = (asm.times(values[2], 4), asm.word(64 + 4));
        let (unused, mixed) = (asm.ins().isub(most, bits), asm.ins().bxor(left, right));
        let within = asm.ins().ishl(mixed, unused);
        let are_equal = asm.compare(IntCC::Equal, within, 0);
        self.select_boolean(are_equal)
    }

    /// An object's header, and the count in it.
    fn header_and_count(&mut self, object: Ssa) -> (Ssa, Ssa) {
        let header = self.asm.load(object, 0);
        let shifted = self.asm.ins().ushr_imm_s(header, i64::from(Header::FIELD_SHIFT));
        (header, self.asm.ins().band_imm_s(shifted, i64::from(Header::MAX_FIELD)))
    }

    /// Steps a count, and leaves the step past its last value to the helper `function`.
    fn step_count(&mut self, object: Ssa, step: i64, function: usize, done: Block) {
        let slow = self.asm.new_block_as(true);
        if !self.setting.shape.is_probed && !self.asm.is_cold() {
            let (header, count) = self.header_and_count(object);
            let vm = self.asm.vm();
            let stuck = self.asm.load_half(vm, barrier_offsets::STUCK);
            let is_stuck = self.asm.ins().icmp(IntCC::Equal, count, stuck);
            self.asm.jump_if(is_stuck, true, done, &[]);
            let last = match step {
                1 => self.asm.load_half(vm, barrier_offsets::CEILING),
                _ => self.asm.word(1),
            };
            let is_last = self.asm.ins().icmp(IntCC::Equal, count, last);
            self.asm.jump_if(is_last, true, slow, &[]);
            let header = self.asm.plus(header, step << Header::FIELD_SHIFT);
            self.asm.store(header, object, 0);
            self.asm.jump(done, &[]);
            self.asm.switch_to(slow);
        }
        self.asm.call(function, &[object]);
        self.asm.enter(done, &[]);
    }

    pub(super) fn retain(&mut self, value: Id) {
        let (ty, node) = (self.type_of(value), &self.graph[value]);
        if !self.setting.shape.counts_heap() || !ty.may_be_reference() {
            return;
        }
        let (word, done) = (self.value(value), self.asm.new_block());
        if !Type::Reference.includes(ty) {
            let is_object = self.asm.has_tag(word, Tag::OBJECT);
            self.asm.jump_if(is_object, false, done, &[]);
        }
        if node.exit.is_none() && (node.op.allocates() || matches!(node.op, Op::Primitive(..))) {
            self.asm.jump_if(word, false, done, &[]);
        }
        self.step_count(word, 1, helper!(retain), done);
    }

    pub(super) fn release(&mut self, value: Ssa) {
        let (done, is_object) = (self.asm.new_block(), self.asm.has_tag(value, Tag::OBJECT));
        self.asm.jump_if(is_object, false, done, &[]);
        // The value of a node that has failed is zero.
        self.asm.jump_if(value, false, done, &[]);
        self.step_count(value, -1, helper!(release), done);
    }
}
