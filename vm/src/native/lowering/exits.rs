//! The ways out of a piece that is not done, and the snapshots that say what its frame stands for there.
//!
//! Each ends in the same few instructions, which have the VM [copy](crate::interpreter::tiering::unwinding) the saved values.

use std::mem::offset_of;

use cranelift_codegen::ir::{Block, InstBuilder};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::assembler::{Assembler, Ssa};
use super::locations::Locations;
use crate::compiler::Register;
use crate::interpreter::Interpreter;
use crate::interpreter::tiering::snapshot::{SavedFrame, Snapshot, Source, Virtualized};
use crate::interpreter::tiering::unwinding::{exit_word, save_frame};
use crate::interpreter::tiering::{Action, Content, Saved, StubPlan};
use crate::native::graph::{Id, LeftOut, Op, Purpose, Type};
use crate::native::speculation::{DeoptPoint, Speculation};
use crate::object::Value;

pub(super) struct Exits {
    /// Takes an [`exit_word`].
    pub last: (Block, Ssa),
    /// Where the values were at each checkpoint, and the block and the stub that its exits share.
    checkpoints: FxHashMap<Id, (Locations, Option<(Block, usize)>)>,
}

impl Exits {
    pub fn new(asm: &mut Assembler) -> Self {
        Self { last: asm.new_cold_join(), checkpoints: FxHashMap::default() }
    }
}

impl Lowering<'_> {
    pub(super) fn note_checkpoint(&mut self, id: Id) {
        self.exits.checkpoints.insert(id, (self.locations.clone(), None));
    }

    pub(super) fn counted_at(&self, id: Id) -> &[Id] {
        self.graph.counted_at.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The values that a stub for the node keeps: those of the frame state, those that it counts, and `others`.
    pub(super) fn kept_by(
        &self,
        id: Id,
        state_of: Id,
        others: impl Iterator<Item = Id>,
    ) -> Vec<Id> {
        let own = self.graph[state_of].state_values().iter().chain(self.counted_at(id)).copied();
        let mut kept: Vec<_> =
            own.chain(others).filter(|&value| !self.graph[value].op.floats()).collect();
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    /// `kept` has each value with its slot of the machine's frame. Answers the stub's index.
    pub(super) fn add_stub(
        &mut self,
        (id, state_of): (Id, Id),
        kept: &[(Id, usize)],
        action: Action,
    ) -> usize {
        let (graph, mut snapshot, mut sources) =
            (self.graph, Snapshot::default(), FxHashMap::default());
        let state =
            &graph.states[graph[state_of].op.state().expect("it has a frame state") as usize];
        let (mut saved, mut doubles, mut next) = (Vec::with_capacity(kept.len()), Vec::new(), 0);
        for &(value, slot) in kept {
            let content = match graph[value].ty {
                Type::Double | Type::Bits => {
                    sources
                        .insert(value, Source::Virtualized(state.left_out.len() + doubles.len()));
                    doubles.push(Virtualized::Double(next));
                    Content::Bits
                }
                _ => {
                    sources.insert(value, Source::Slot(next));
                    if self.counted_at(id).contains(&value) {
                        Content::Counted
                    } else {
                        Content::Borrowed
                    }
                }
            };
            saved.push(Saved { slot: slot as Register, content });
            next += content.slots();
        }
        let mut values =
            graph[state_of].state_values().iter().map(|&value| match graph[value].op {
                Op::Constant(constant) => Source::Constant(constant),
                Op::Double(bits) => Source::Constant(
                    Value::float(f64::from_bits(bits)).expect("it was a word, or an integer"),
                ),
                Op::Root(index) => Source::Root(index),
                Op::LeftOut(index) => Source::Virtualized(index as usize),
                _ => sources[&value],
            });
        for frame in state.frames.iter() {
            let registers = frame.registers.iter().map(Register::from).zip(&mut values).collect();
            snapshot.frames.push(SavedFrame {
                code: frame.code,
                op: frame.op,
                base: frame.base,
                registers,
            });
        }
        let left_out = state.left_out.iter().map(|left_out| match *left_out {
            LeftOut::Object { header, slots } => {
                Virtualized::Object(header, values.by_ref().take(slots).collect())
            }
            LeftOut::HomeMark => Virtualized::HomeMark,
        });
        snapshot.virtualized = left_out.chain(doubles).collect();
        snapshot.enters_counter = state.purpose == Purpose::OuterLoop;
        let home =
            snapshot.frames[0].registers.iter().find_map(|&(register, source)| match source {
                Source::Slot(slot) if Some(register) == state.frames[0].home => Some(slot),
                _ => None,
            });
        self.tables.stubs.push(StubPlan { snapshot, saved, home, action });
        self.tables.stubs.len() - 1
    }

    /// Puts what the stub keeps into slots. The code ends here, so any slot will do that holds nothing else of it.
    fn save_for_exit(&mut self, id: Id, action: Action) -> usize {
        let checkpoint = self.liveness.checkpoints[&id];
        let values = self.kept_by(id, checkpoint, std::iter::empty());
        let own_slot =
            |value: &Id| self.locations.saved.contains(*value).then(|| self.slots[value]);
        let slots: Vec<_> = values.iter().map(own_slot).collect();
        let mut free = (0..).filter(|&slot| !slots.contains(&Some(slot)));
        let save = |(&value, &slot): (&Id, &Option<usize>)| {
            let spare = || {
                let (register, slot) =
                    (self.value(value), free.next().expect("there is no last one"));
                self.asm.save(register, slot);
                slot
            };
            (value, slot.unwrap_or_else(spare))
        };
        let kept: Vec<_> = values.iter().zip(&slots).map(save).collect();
        self.add_stub((id, checkpoint), &kept, action)
    }

    fn deopt_point(&mut self, guess: Speculation) -> usize {
        let (place, points) = (self.graph.places[self.place], &mut self.tables.deopt_points);
        let point = DeoptPoint { code: place.code, op: place.op, guess };
        points.extend((points.last() != Some(&point)).then_some(point));
        points.len() - 1
    }

    /// A block from which the interpreter goes on at the node's checkpoint.
    fn exit_for(&mut self, id: Id, guess: Speculation) -> Block {
        let (here, checkpoint) = (self.asm.block(), self.liveness.checkpoints[&id]);
        let (earlier, shared) = &self.exits.checkpoints[&checkpoint];
        let can_share = self.counted_at(id).is_empty();
        let (exit, stub) = shared
            .filter(|_| can_share)
            .map(Ok)
            .unwrap_or_else(|| {
                Err(if can_share { earlier.clone() } else { self.locations.clone() })
            })
            .unwrap_or_else(|locations| {
                let (present, (exit, word)) =
                    (std::mem::replace(&mut self.locations, locations), self.asm.new_cold_join());
                self.asm.switch_to(exit);
                let stub = self.save_for_exit(id, Action::FallBack);
                self.asm.jump(self.exits.last.0, &[word]);
                self.locations = present;
                self.exits
                    .checkpoints
                    .entry(checkpoint)
                    .and_modify(|it| it.1 = it.1.or(can_share.then_some((exit, stub))));
                (exit, stub)
            });
        let (block, point) = (self.asm.new_block_as(true), self.deopt_point(guess));
        self.asm.switch_to(block);
        let word = self.asm.word(exit_word(stub, point));
        self.asm.jump(exit, &[word]);
        self.asm.switch_to(here);
        block
    }

    pub(super) fn exit(&mut self, id: Id) -> Block {
        self.exit_for(id, self.graph[id].exit.expect("the node exits"))
    }

    /// For a value that is zero if its node has failed.
    pub(super) fn exit_unless(&mut self, id: Id, value: Ssa) {
        if self.graph[id].exit.is_some() {
            let exit = self.exit(id);
            self.asm.jump_if(value, false, exit, &[]);
        }
    }

    pub(super) fn leave(&mut self, id: Id) {
        let node = &self.graph[id];
        if node.op == Op::Exit {
            let exit = self.exit(id);
            return self.asm.jump(exit, &[]);
        }
        let operands = self.values(&node.inputs);
        self.asm.store_operands(0, &operands);
        let stub = self.save_for_exit(id, Action::ReturnToHome);
        let point = self.deopt_point(node.exit.expect("its home may be gone"));
        let word = self.asm.word(exit_word(stub, point));
        self.asm.jump(self.exits.last.0, &[word]);
    }

    /// Under the option `stress`, each node that can exit does so at every Nth chance.
    pub(super) fn offer_fall_back(&mut self, id: Id) {
        if self.setting.is_stressed
            && self.graph[id].exit.is_some()
            && !self.graph[id].op.ends_block()
        {
            let left = self.asm.add_in_vm(offset_of!(Interpreter, native.until_stress), -1);
            let exit = self.exit_for(id, Speculation::Stress);
            self.asm.jump_if(left, false, exit, &[]);
        }
    }

    pub(super) fn tick(&mut self, id: Id) {
        let (slice, vm) = (offset_of!(Interpreter, slice), self.asm.vm());
        let left = self.asm.load_half(vm, slice);
        self.exit_unless(id, left);
        let left = self.asm.plus(left, -1);
        self.asm.store_half(left, vm, slice);
    }

    pub(super) fn finish_exits(&mut self) {
        let (last, word) = self.exits.last;
        if !self.tables.stubs.is_empty() {
            self.asm.switch_to(last);
            let arguments = [self.asm.size(self.setting.table), word, self.asm.saved_slots()];
            let answer =
                self.asm.call_clobbering((save_frame as *const ()).expose_provenance(), &arguments);
            self.asm.ins().return_(&[answer]);
        }
    }
}
