//! What the builder knows at one point on one path, and the frame states that it makes of that.

use std::sync::Arc;

use super::Builder;
use crate::compiler::{Label, Register, RegisterSet, set_of};
use crate::interpreter::CodeId;
use crate::native::graph::{FrameShape, FrameState, Id, Op, Purpose, Type};

#[derive(Clone)]
pub(super) struct Frame {
    pub code: CodeId,
    pub op: Label,
    pub registers: Vec<Option<Id>>,
}

impl Frame {
    pub fn keep_only(&mut self, kept: RegisterSet) {
        let dropped = self.registers.iter_mut().zip(0..).filter(|pair| !kept.contains(pair.1));
        dropped.for_each(|(register, _)| *register = None);
    }
}

/// What an object that the piece has made is known to hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FreshSlot {
    pub object: Id,
    pub index: usize,
    pub value: Id,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// What checks have told. Each value is listed once.
    pub types: Vec<(Id, Type)>,
    /// These let a block or a selector be followed through a cell or a Message, and then be inlined.
    pub fresh_slots: Vec<FreshSlot>,
    /// `None` from an effect until the next op.
    pub checkpoint: Option<Id>,
}

impl State {
    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the path has not ended")
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the path has not ended")
    }

    pub fn get(&self, register: Register) -> Id {
        self.top().registers[usize::from(register)].expect("the verifier saw it written")
    }

    pub fn set(&mut self, register: Register, value: Id) {
        self.top_mut().registers[usize::from(register)] = Some(value);
    }

    pub fn checked_type(&self, value: Id) -> Option<Type> {
        self.types.iter().rfind(|known| known.0 == value).map(|known| known.1)
    }

    /// Forgets what the other path does not know.
    pub fn keep_common(&mut self, other: &Self) {
        let shared =
            self.types.iter().zip(&other.types).take_while(|pair| pair.0 == pair.1).count();
        let own = self.types.split_off(shared).into_iter();
        self.types
            .extend(own.filter_map(|(value, ty)| Some((value, ty.or(other.checked_type(value)?)))));
        self.fresh_slots.retain(|slot| other.fresh_slots.contains(slot));
        self.checkpoint = self.checkpoint.filter(|&own| other.checkpoint == Some(own));
    }
}

impl Builder<'_> {
    pub(super) fn type_in(&self, state: &State, value: Id) -> Type {
        state.checked_type(value).unwrap_or_else(|| self.graph.lasting_type(value))
    }

    pub(super) fn type_of(&self, value: Id) -> Type {
        self.type_in(&self.state, value)
    }

    pub(super) fn learn(&mut self, value: Id, ty: Type) {
        let known = self.type_of(value);
        if known.and(ty) != known {
            self.state.types.retain(|known| known.0 != value);
            self.state.types.push((value, ty));
        }
    }

    /// Something has been done that the interpreter must not do again.
    pub(super) fn note_effect(&mut self) {
        self.state.checkpoint = None;
    }

    /// After code that may have done anything.
    pub(super) fn forget_heap(&mut self) {
        self.state.fresh_slots.clear();
        if self.graph.is_volatile {
            self.state.types.retain(|known| known.1 == known.1.after_change());
        }
    }

    /// Adds the values of the frames to `inputs`, and answers the state's index.
    pub(super) fn frame_state(&mut self, purpose: Purpose, inputs: &mut Vec<Id>) -> u32 {
        let shapes = self.state.frames.iter().zip(&self.scopes).map(|(frame, scope)| {
            inputs.extend(frame.registers.iter().flatten());
            let registers = (0..).zip(&frame.registers).filter(|it| it.1.is_some()).map(|it| it.0);
            FrameShape {
                code: frame.code,
                op: frame.op,
                base: scope.base,
                registers: set_of(registers),
                home: self.vm.code[frame.code].bytecode.home,
            }
        });
        let frames = Arc::from_iter(shapes);
        self.graph.states.push(FrameState { frames, left_out: Vec::new(), purpose });
        self.graph.states.len() as u32 - 1
    }

    pub(super) fn checkpoint(&mut self, purpose: Purpose) {
        let mut inputs = Vec::new();
        let state = self.frame_state(purpose, &mut inputs);
        self.state.checkpoint = Some(self.emit(Op::Checkpoint(state), &inputs, Type::Void));
    }
}
