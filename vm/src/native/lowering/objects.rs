//! Allocation in line, from the [`Allocator`](crate::heap::Allocator) by which a collector describes itself.
//!
//! Nothing here collects. If the heap refuses, the node fails, and the interpreter tries again.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::Lowering;
use super::assembler::{Ssa, words};
use super::memory::shift_for;
use crate::heap::{FreeLists, allocator_offsets};
use crate::interpreter::Interpreter;
use crate::native::graph::Id;
use crate::native::helpers::helper;
use crate::object::{
    CHARACTERS_SLOT, ClassId, Format, Header, LENGTH_SLOT, Value, WORD, slot_offset,
};

impl Lowering<'_> {
    /// Takes `bytes` from the allocator's region, or else jumps to `full`.
    fn bump(&mut self, bytes: Ssa, full: Block) -> Ssa {
        let asm = &mut self.asm;
        let object = asm.load_from_vm(allocator_offsets::CURSOR);
        let (end, limit) =
            (asm.ins().iadd(object, bytes), asm.load_from_vm(allocator_offsets::LIMIT));
        let fits = asm.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        asm.jump_if(fits, false, full, &[]);
        asm.store_in_vm(end, allocator_offsets::CURSOR);
        object
    }

    /// Takes a cell from its free list, or else jumps to `empty`. There must be a list for `bytes`.
    fn take_cell(&mut self, bytes: Ssa, empty: Block) -> Ssa {
        let asm = &mut self.asm;
        let (vm, size) = (asm.vm(), asm.ins().ushr_imm_s(bytes, i64::from(WORD.ilog2())));
        let list = asm.ins().iadd(vm, bytes);
        let cell = asm.load(list, allocator_offsets::FREE_LISTS);
        asm.jump_if(cell, false, empty, &[]);
        let next = asm.load(cell, 0);
        asm.store(next, list, allocator_offsets::FREE_LISTS);
        let free = asm.load_from_vm(allocator_offsets::FREE_WORDS);
        let free = asm.ins().isub(free, size);
        asm.store_in_vm(free, allocator_offsets::FREE_WORDS);
        let allocated = asm.load_from_vm(allocator_offsets::ALLOCATED_WORDS);
        let allocated = asm.ins().iadd(allocated, size);
        asm.store_in_vm(allocated, allocator_offsets::ALLOCATED_WORDS);
        cell
    }

    /// Takes `bytes` in line, and goes on to fill them. Or else it has `by_helper` make the whole object, and jumps to `done`.
    fn allocate(
        &mut self,
        id: Id,
        (bytes, has_list): (Ssa, bool),
        done: Block,
        by_helper: impl FnOnce(&mut Self) -> Ssa,
    ) -> Ssa {
        let ((found, memory), no_region) = (self.asm.new_join(), self.asm.new_block_as(true));
        let in_region = self.bump(bytes, no_region);
        self.asm.jump(found, &[in_region]);
        self.asm.switch_to(no_region);
        if has_list {
            let no_cell = self.asm.new_block();
            let cell = self.take_cell(bytes, no_cell);
            self.asm.jump(found, &[cell]);
            self.asm.switch_to(no_cell);
        }
        let made = by_helper(self);
        self.exit_unless(id, made);
        self.asm.jump(done, &[made]);
        self.asm.switch_to(found);
        memory
    }

    pub(super) fn new_object(&mut self, id: Id, header: Header) -> Ssa {
        let (graph, slots) = (self.graph, &self.graph[id].inputs[..]);
        slots
            .iter()
            .filter(|&&slot| !graph[slot].op.floats())
            .for_each(|&slot| _ = self.value(slot));
        // The interpreter runs the barrier on a cell's first value, and tallies must agree.
        let is_blank = header.format() == Format::Fixed
            && header.class() != ClassId::CELL
            && slots.iter().all(|&slot| graph.as_constant(slot) == Some(Value::NIL));
        let ((done, object), size) = (self.asm.new_join(), 1 + slots.len());
        let bytes = self.asm.size(words(size));
        let memory = self.allocate(id, (bytes, size < FreeLists::SIZES), done, |lowering| {
            let values = lowering.values(if is_blank { &[] } else { slots });
            lowering.asm.store_operands(0, &values);
            let arguments = [lowering.asm.word(header.0), lowering.asm.size(values.len())];
            lowering
                .asm
                .call(if is_blank { helper!(new_blank) } else { helper!(new_object) }, &arguments)
        });
        // What the allocator hands out is young, and needs no remembering.
        let header = self.asm.word(header.0);
        self.asm.store(header, memory, 0);
        for (index, &slot) in slots.iter().enumerate() {
            self.retain(slot);
            let value = self.value(slot);
            self.asm.store(value, memory, slot_offset(index));
        }
        self.asm.enter(done, &[memory]);
        object
    }

    pub(super) fn new_array(&mut self, id: Id, header: Header) -> Ssa {
        let (length, (done, object)) = (self.value(self.graph[id].inputs[0]), self.asm.new_join());
        let scaled = self.asm.times(length, WORD / 2);
        let bytes = self.asm.plus(scaled, (slot_offset(header.named_slots()) - WORD / 2) as i64);
        let array = self.allocate(id, (bytes, true), done, |lowering| {
            let arguments = [lowering.asm.word(header.0), lowering.untag(length)];
            lowering.asm.call(helper!(new_blank), &arguments)
        });

        // Fills from the end down to the length's slot, which is then overwritten.
        let asm = &mut self.asm;
        let ((fill, end), first) =
            (asm.new_join(), asm.plus(array, slot_offset(LENGTH_SLOT) as i64));
        let last = asm.ins().iadd(array, bytes);
        asm.enter(fill, &[last]);
        let (slot, nil) = (asm.plus(end, -(WORD as i64)), asm.word(Value::NIL.bits()));
        asm.store(nil, slot, 0);
        let has_more = asm.ins().icmp(IntCC::UnsignedGreaterThan, slot, first);
        asm.jump_if(has_more, true, fill, &[slot]);
        let header = asm.word(header.0);
        asm.store(header, array, 0);
        asm.store(length, array, slot_offset(LENGTH_SLOT));
        asm.enter(done, &[array]);
        object
    }

    pub(super) fn new_string(&mut self, id: Id, header: Header) -> Ssa {
        let (character, (done, string)) =
            (self.value(self.graph[id].inputs[0]), self.asm.new_join());
        let bytes = self.asm.size(header.extent(|| 1).words * WORD);
        let memory = self.allocate(id, (bytes, true), done, |lowering| {
            let arguments = [lowering.asm.word(header.0), lowering.asm.size(1)];
            lowering.asm.call(helper!(new_blank), &arguments)
        });
        let asm = &mut self.asm;
        let header_word = asm.word(header.0);
        asm.store(header_word, memory, 0);
        asm.enter(done, &[memory]);
        let (one, code) = (
            asm.word(Value::count(1).bits()),
            asm.ins().ushr_imm_s(character, shift_for(Value::code_point(0))),
        );
        for (value, slot) in
            [(one, LENGTH_SLOT), (one, CHARACTERS_SLOT), (code, header.named_slots())]
        {
            asm.store(value, string, slot_offset(slot));
        }
        string
    }

    pub(super) fn new_mark(&mut self) -> Ssa {
        self.asm.add_in_vm(offset_of!(Interpreter, last_home_mark), 2)
    }
}
