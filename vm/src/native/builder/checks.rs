//! Tests, and where a path goes when one fails.

use std::collections::hash_map::Entry;

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Builder, Edge, Ended, Path};
use crate::native::graph::{Block, BlockId, Condition, Id, Op, Test, Type};
use crate::native::speculation::Speculation;
use crate::object::Value;

/// The share of a path's runs in which an attempt fails, where nothing has been counted.
pub(super) const RARELY: f32 = 0.001;
pub(super) const OFTEN: f32 = 0.4;
/// A path that takes less than this share is laid out apart.
pub(super) const COLD: f32 = 0.02;

/// Where a failed check leads.
#[derive(Clone, Copy)]
pub(super) enum Otherwise {
    /// To the interpreter, which does the op again.
    Exit(Speculation),
    Block(BlockId),
}

impl Builder<'_> {
    pub(super) fn decide(&self, condition: Condition) -> Option<bool> {
        self.graph.decide(condition, |value| self.type_of(value))
    }

    /// A block that takes that share of the present one's runs.
    pub(super) fn new_block(&mut self, share: f32) -> BlockId {
        let here = &self.graph[self.block];
        self.graph.new_block(here.frequency * share, here.is_cold || share < COLD)
    }

    /// Ends the block. The path goes on in `unmet`, and it is for the caller to take up `met`.
    pub(super) fn branch(&mut self, condition: Condition, met: BlockId, unmet: BlockId) {
        let successors = if condition.outcome { [met, unmet] } else { [unmet, met] };
        self.end(Op::Branch(condition.test), condition.inputs(), &successors);
        self.block = unmet;
    }

    /// Goes on only if the condition is met.
    pub(super) fn require(&mut self, condition: Condition, otherwise: Otherwise) -> Path {
        let condition = self.graph.plainest(condition);
        match self.decide(condition) {
            Some(true) => {}
            Some(false) => return self.give_up(otherwise),
            None => self.test(condition, otherwise),
        }
        Ok(())
    }

    /// As `require`, whatever is known.
    pub(super) fn test(&mut self, condition: Condition, otherwise: Otherwise) {
        match otherwise {
            Otherwise::Exit(guess) => {
                let guard = Op::Guard(condition.test, condition.outcome);
                self.emit_or_exit(guard, condition.inputs(), Type::Void, guess);
            }
            Otherwise::Block(failed) => {
                let (here, there) = (&self.graph[self.block], &self.graph[failed]);
                let rest = (here.frequency - there.frequency).max(here.frequency * COLD);
                let ways = [(rest, here.is_cold), (there.frequency, there.is_cold)];
                let [met, unmet] = ways.map(|way| self.graph.new_block(way.0, way.1));
                self.branch(condition, met, unmet);
                _ = self.give_up::<()>(otherwise);
                self.block = met;
            }
        }
        if let (Test::Is(ty), true) = (condition.test, condition.outcome) {
            self.learn(condition.inputs()[0], ty);
        }
    }

    pub(super) fn forbid(&mut self, test: Test, inputs: &[Id], otherwise: Otherwise) -> Path {
        self.require(Condition::new(test, inputs, false), otherwise)
    }

    pub(super) fn check(&mut self, value: Id, ty: Type, otherwise: Otherwise) -> Path {
        self.require(Condition::is(value, ty), otherwise)
    }

    pub(super) fn equals(&mut self, value: Id, constant: Value) -> Condition {
        Condition::compare(IntCC::Equal, value, self.graph.constant(constant))
    }

    /// That the integer compares so with a number.
    pub(super) fn compares(&mut self, value: Id, code: IntCC, number: i64) -> Condition {
        Condition::compare(code, value, self.graph.integer(number))
    }

    pub(super) fn give_up<T>(&mut self, otherwise: Otherwise) -> Path<T> {
        match otherwise {
            Otherwise::Exit(guess) => _ = self.emit_or_exit(Op::Exit, &[], Type::Void, guess),
            Otherwise::Block(failed) => {
                // Until its last check, an attempt only learns.
                match self.failures.entry(failed) {
                    Entry::Vacant(first) => _ = first.insert(self.state.clone()),
                    Entry::Occupied(mut earlier) => earlier.get_mut().keep_common(&self.state),
                }
                self.end(Op::Jump, &[], &[failed]);
            }
        }
        Err(Ended)
    }

    /// Emits an op that can fail without having done anything, and goes on only if it has not.
    pub(super) fn try_op(
        &mut self,
        op: Op,
        inputs: &[Id],
        ty: Type,
        otherwise: Otherwise,
    ) -> Path<Id> {
        if let Otherwise::Exit(guess) = otherwise {
            return Ok(self.emit_or_exit(op, inputs, ty, guess));
        }
        let value = self.emit(op, inputs, ty);
        self.forbid(Test::HasFailed, &[value], otherwise)?;
        Ok(value)
    }

    /// Builds a path to its end, and then goes on with the one on which its checks have failed.
    pub(super) fn attempt(
        &mut self,
        failing_share: f32,
        path: impl FnOnce(&mut Self, Otherwise) -> Path,
    ) -> Path {
        let (start, failed) = (self.block, self.new_block(failing_share));
        _ = path(self, Otherwise::Block(failed));
        if self.graph[start].successors[..] == [failed] {
            // It has failed for certain.
            let Block { frequency, is_cold, .. } = self.graph[start];
            (self.graph[failed].frequency, self.graph[failed].is_cold) = (frequency, is_cold);
        }
        let state = self.failures.remove(&failed).ok_or(Ended)?;
        self.resume(Edge { block: failed, state });
        Ok(())
    }

    /// Leaves a failure to the interpreter until it has happened at this op.
    pub(super) fn exit_unless_seen(&self, otherwise: Otherwise) -> Otherwise {
        let is_seen = !self.speculates || self.deopt_history().is_unusual;
        if is_seen { otherwise } else { Otherwise::Exit(Speculation::Usual) }
    }

    /// As `attempt`, for a path that is guessed not to fail.
    pub(super) fn usually(&mut self, path: impl FnOnce(&mut Self, Otherwise) -> Path) -> Path {
        self.attempt(RARELY, |b, failed| path(b, b.exit_unless_seen(failed)))
    }

    /// True or false, as the condition is met.
    pub(super) fn boolean(&mut self, condition: Condition) -> Id {
        if let Some(is_met) = self.decide(condition) {
            return self.graph.constant(Value::boolean(is_met));
        }
        let holds = self.emit(Op::Boolean(condition.test), condition.inputs(), Type::Boolean);
        if condition.outcome { holds } else { self.emit(Op::Not, &[holds], Type::Boolean) }
    }

    pub(super) fn answer_whether(&mut self, condition: Condition) -> Path {
        let boolean = self.boolean(condition);
        self.answer(boolean)
    }

    /// Under the option `stress`, falls back at every Nth op that gets here.
    pub(super) fn offer_fall_back(&mut self) {
        if self.vm.native.options.is_some_and(|options| options.stress.is_some()) {
            self.emit_or_exit(Op::Stress, &[], Type::Void, Speculation::Stress);
        }
    }
}
