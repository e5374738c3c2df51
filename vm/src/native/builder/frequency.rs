//! How often an op runs for each run of the piece, from the counters of loops and the samples of sends.

use super::Builder;
use super::checks::{COLD, RARELY};
use crate::compiler::{Label, Op};

/// A loop counts as having no more turns than this, so that what follows it is not starved of inlining.
const MOST_TURNS: f32 = 24.0;
/// A loop that has machine code of its own has stopped counting its turns.
const TURNS_IF_COMPILED: f32 = 8.0;
/// How far to look for a send that tells how often a branch is taken.
const LOOKAHEAD: usize = 12;

impl Builder<'_> {
    /// How often the hotness counter is passed that counts for this op of the top frame.
    pub(super) fn turns_at(&self, op: Label) -> f32 {
        let (scope, code) = (self.scope(), self.code());
        let loops = &scope.flow.loops;
        let turns = loops.around(op).take_while(|&header| header != scope.start).map(|header| {
            let outer = loops.around(header).nth(1).unwrap_or(0);
            let [own, outer] = [header, outer].map(|counter| code.ip(counter).hotness());
            let least =
                if own >= self.vm.native.threshold().into() { TURNS_IF_COMPILED } else { RARELY };
            (own as f32 / outer.max(1) as f32).clamp(least, MOST_TURNS)
        });
        scope.frequency * turns.product::<f32>()
    }

    /// `None` unless the op is a send that is observed.
    pub(super) fn frequency_at(&self, op: Label) -> Option<f32> {
        let code = self.code();
        let Op::Send(_) = code.bytecode.ops[op as usize] else { return None };
        let counter = code.ip(self.scope().flow.loops.counter_of(op));
        let feedback = self.vm.site(code.ip(op).site()).feedback.as_ref()?;
        Some(self.turns_at(op) * feedback.share_of_turns(counter))
    }

    fn frequency_from(&self, op: Label) -> Option<f32> {
        let next = |&op: &Label| match self.code().bytecode.ops[op as usize] {
            Op::Jump { target } => Some(target),
            ref other => (other.falls_through() && other.guard().is_none()).then_some(op + 1),
        };
        let ops = std::iter::successors(Some(op), next).take(LOOKAHEAD);
        ops.take_while(|&op| !self.scope().flow.loops.is_header(op))
            .find_map(|op| self.frequency_at(op))
    }

    /// The shares of the present op's runs that go to each of two ops.
    pub(super) fn shares(&self, ways: [Label; 2]) -> [f32; 2] {
        let (loops, here) = (&self.scope().flow.loops, self.state.top().op);
        let innermost = loops.around(here).next();
        let leaves =
            ways.map(|way| innermost.is_some_and(|it| loops.around(way).all(|other| other != it)));
        let whole = self.graph[self.block].frequency;
        let seen = ways.map(|way| self.frequency_from(way).filter(|_| self.speculates));
        let rest = |other: f32| (whole - other).max(2.0 * COLD * other);
        let counts = match (leaves, seen) {
            // What follows a loop is no colder than what led to it.
            ([true, false], _) => [1.0, 9.0],
            ([false, true], _) => [9.0, 1.0],
            (_, [Some(first), Some(second)]) if first + second > 0.0 => [first, second],
            (_, [Some(first), None]) if whole > 0.0 => [first, rest(first)],
            (_, [None, Some(second)]) if whole > 0.0 => [rest(second), second],
            _ => [0.9, 1.0],
        };
        counts.map(|count| count / (counts[0] + counts[1]))
    }
}
