//! Entering a piece, calling another, and being resumed after a call.
//!
//! Operands go in registers, and the answer comes back in one. A call writes nothing to the VM's stack. An
//! answer of zero says that the callee is not done, and the caller then leaves too.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::Lowering;
use super::assembler::{Callee, Ssa, words};
use crate::compiler::Register;
use crate::interpreter::Interpreter;
use crate::interpreter::raw::Ip;
use crate::interpreter::tiering::unwinding::{exit_word, restore_frame};
use crate::interpreter::tiering::{Action, IN_REGISTERS, Target};
use crate::native::graph::{Call, Id, Memory, Op, Point};
use crate::native::helpers::helper;
use crate::object::{ENTRY_SLOT, WORD, slot_offset};

impl Lowering<'_> {
    pub(super) fn parameter(&mut self, register: Register) -> Ssa {
        match (self.setting.operands, self.asm.parameters.get(usize::from(register))) {
            (Some(_), Some(&parameter)) => parameter,
            (Some(_), None) => {
                self.asm.load_from_vm(offset_of!(Interpreter, native.operands) + words(register))
            }
            (None, _) => {
                let frame = self.asm.load_from_vm(offset_of!(Interpreter, native.entered));
                self.asm.load(frame, words(register))
            }
        }
    }

    /// A piece that makes calls needs room on the processor's stack. Answers where it goes if there is none.
    pub(super) fn check_room(&mut self) -> Option<Block> {
        self.graph
            .nodes_of(&self.order.blocks)
            .find(|&id| matches!(self.graph[id].op, Op::Call(_)))?;
        let (asm, floor) = (&mut self.asm, offset_of!(Interpreter, native.stack_floor));
        let (pointer, floor) = (asm.ins().get_stack_pointer(I64), asm.load_from_vm(floor));
        let (has_room, body, full) = (
            asm.ins().icmp(IntCC::UnsignedGreaterThan, pointer, floor),
            asm.new_block(),
            asm.new_block_as(true),
        );
        asm.ins().brif(has_room, body, &[], full, &[]);
        asm.switch_to(body);
        Some(full)
    }

    /// The VM resumes a piece by making that check fail, so an ordinary call pays nothing for it.
    pub(super) fn resume_or_refuse(&mut self, full: Block) {
        let asm = &mut self.asm;
        asm.switch_to(full);
        if !self.resumptions.is_empty() {
            let (refuse, is_resumed) =
                (asm.new_block(), asm.load_from_vm(offset_of!(Interpreter, native.resumed)));
            asm.jump_if(is_resumed, false, refuse, &[]);
            let slots = asm.saved_slots();
            let index =
                asm.call_clobbering((restore_frame as *const ()).expose_provenance(), &[slots]);
            let answer = asm.load_from_vm(offset_of!(Interpreter, native.result));
            asm.jump_by_table(index, &self.resumptions, answer);
            asm.switch_to(refuse);
        }
        asm.refuse_call();
    }

    /// Calls the unit that starts at `entry`, if that has machine code.
    fn enter_unit(&mut self, entry: Ssa, operands: &[Ssa], not_entered: Block) -> Ssa {
        let code = self.asm.load(entry, Ip::MACHINE_CODE);
        self.asm.jump_if(code, false, not_entered, &[]);
        self.asm.call_piece_at(code, operands)
    }

    /// `None` if the method never has machine code.
    fn enter(
        &mut self,
        target: Target,
        operands: &[Ssa],
        found: Option<Ssa>,
        not_entered: Block,
    ) -> Option<Ssa> {
        let entry = match (target, found) {
            (Target::Unit(code), _) => {
                return Some(self.asm.call_piece(Callee::Unit(code), operands));
            }
            (Target::Closure, _) => {
                let tagged = self.asm.load(operands[0], slot_offset(ENTRY_SLOT));
                self.asm.plus(tagged, -1)
            }
            (Target::Found { expects }, Some(method)) => {
                self.asm.store_in_vm(method, offset_of!(Interpreter, native.found));
                let entries = self.asm.load_from_vm(match expects {
                    true => offset_of!(Interpreter, native.framed_entries.view.start),
                    false => offset_of!(Interpreter, native.entries.view.start),
                });
                let entry = self.element(entries, method, WORD);
                let entry = self.asm.load(entry, 0);
                self.asm.jump_if(entry, false, not_entered, &[]);
                entry
            }
            _ => return None,
        };
        Some(self.enter_unit(entry, operands, not_entered))
    }

    pub(super) fn call(&mut self, id: Id, call: Call) -> Ssa {
        let (Point(block, index), mut live) =
            (self.at, self.liveness.at_end(self.graph, self.at.0));
        self.graph[block].body[index + 1..]
            .iter()
            .rev()
            .for_each(|&it| self.liveness.step_back(self.graph, it, &mut live));
        live.remove(id);
        // What the piece has remembered across the call may be stale once the interpreter has run.
        let is_resumable = call.writes == Memory::ALL;
        let kept = self.kept_by(id, id, live.iter().filter(|_| is_resumable));
        kept.iter().copied().chain(live.iter()).for_each(|value| self.save(value));
        let mut operands = self.values(self.graph[id].operands());
        let found = operands.pop_if(|_| matches!(call.target, Target::Found { .. }));
        let (in_registers, others) = operands.split_at(operands.len().min(IN_REGISTERS));
        self.asm.store_operands(IN_REGISTERS, others);
        self.forget_registers();

        let (done, answer) = self.asm.new_join();
        let resumption = is_resumable.then_some(self.resumptions.len());
        self.resumptions.extend(is_resumable.then_some(done));
        let (target, selector, window) = (call.target, call.selector, call.window);
        let action = Action::Call {
            target,
            operands: operands.len() as Register,
            selector,
            window,
            resumption,
        };
        let kept: Vec<_> = kept.into_iter().map(|value| (value, self.slots[&value])).collect();
        let stub = self.add_stub((id, id), &kept, action);

        let [not_entered, not_done] = [(); 2].map(|()| self.asm.new_block_as(true));
        match self.enter(target, in_registers, found, not_entered) {
            Some(answer) => {
                self.asm.jump_if(answer, false, not_done, &[]);
                self.asm.jump(done, &[answer]);
            }
            None => self.asm.jump(not_entered, &[]),
        }
        if !matches!(target, Target::Unit(_)) {
            self.asm.switch_to(not_entered);
            self.asm.store_operands(0, in_registers);
            self.asm.jump(not_done, &[]);
        }
        self.asm.switch_to(not_done);
        let word = self.asm.word(exit_word(stub, 0));
        self.asm.jump(self.exits.last.0, &[word]);
        self.asm.switch_to(done);
        answer
    }

    pub(super) fn primitive(&mut self, id: Id, function: usize) -> Ssa {
        let operands = self.values(&self.graph[id].inputs);
        self.asm.store_operands(0, &operands);
        let arguments = [self.asm.size(function), self.asm.size(operands.len())];
        let answer = self.asm.call(helper!(primitive), &arguments);
        self.exit_unless(id, answer);
        answer
    }

    pub(super) fn helper(&mut self, id: Id, function: usize) -> Ssa {
        let arguments = self.values(&self.graph[id].inputs);
        let answer = self.asm.call(function, &arguments);
        self.exit_unless(id, answer);
        answer
    }
}
