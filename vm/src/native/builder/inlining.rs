//! Which calls are inlined.
//!
//! A call's *priority* is how often it runs for each op that it would add. A piece is first built with every call
//! that is worth it. If that overspends the budget, it is built once more, with only the best of them.

use super::flow::held;
use super::sends::Message;
use super::state::Frame;
use super::{Builder, Ended, Path};
use crate::base::Pass;
use crate::compiler::Op as Bytecode;
use crate::interpreter::tiering::Target;
use crate::interpreter::{CodeId, Used};
use crate::native::graph::{Id, Op};

const MAX_DEPTH: usize = 24;
/// How often a method may be inlined within itself. A chain of proxies needs one for each.
const MAX_RECURSION: usize = 4;
/// In ops of bytecode.
const MAX_CALLEE: usize = 250;
/// In nodes: what all callees may add, and what the piece may have while their priorities are found.
const BUDGET: usize = 1000;
const SURVEY: usize = 3 * BUDGET;
/// A node counts for more by its frame state, and a call by its way out.
const INPUTS_FOR_A_NODE: usize = 4;
const NODES_FOR_A_CALL: usize = 8;
/// As many ops as the call itself would cost.
const CALL: usize = 6;
const LEAST_PRIORITY: f32 = 0.004;
/// An operand that the piece has made need not be made at all, once the callee is inlined.
const BONUS_FOR_CLOSURE: f32 = 20.0;
const BONUS_FOR_OBJECT: f32 = 3.0;
/// Each level of a recursion saves fewer of its calls than the one before.
const PENALTY_FOR_RECURSION: f32 = 0.25;

pub(super) struct Budget {
    least_priority: f32,
    /// On the whole piece, and on those callees that have been finished.
    spent: usize,
    on_callees: usize,
    /// Each call that was worth inlining, with what it cost.
    candidates: Vec<(f32, usize)>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { least_priority: LEAST_PRIORITY, spent: 0, on_callees: 0, candidates: Vec::new() }
    }
}

impl Budget {
    pub fn spend_on(&mut self, op: Op, inputs: &[Id]) {
        let own = if let Op::Call(_) = op { NODES_FOR_A_CALL } else { 1 };
        self.spent += own + inputs.len() / INPUTS_FOR_A_NODE;
    }

    fn allows(&mut self, priority: f32, ops: usize) -> bool {
        let fits = self.spent + ops <= SURVEY;
        if priority >= self.least_priority && !fits {
            self.candidates.push((priority, 3 * ops));
        }
        priority >= self.least_priority && fits
    }

    /// `None` unless it has been overspent.
    pub fn for_best_calls(&mut self) -> Option<Self> {
        self.candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
        let mut spent = 0;
        let last = self.candidates.iter().find(|candidate| {
            spent += candidate.1;
            spent > BUDGET
        });
        last.map(|last| Self { least_priority: last.0, ..Self::default() })
    }
}

impl Builder<'_> {
    /// Runs a method or a block that takes the message's operands.
    pub(super) fn call_unit(&mut self, code: CodeId, message: Message) -> Path {
        self.dependencies.uses.insert(Used::Code(code));
        let frequency = self.frequency_at(self.state.top().op).unwrap_or(0.0) * message.share;
        let priority = self.priority(code, &message, frequency);
        let Some((priority, flow)) = priority.and_then(|it| Some((it, self.flow(code)?))) else {
            return self.call(Target::Unit(code), &message, None);
        };
        let before = self.budget.spent - self.budget.on_callees;
        let mut registers: Vec<_> = message.operands.into_iter().map(Some).collect();
        registers.resize(self.vm.code[code].bytecode.frame_size.into(), None);
        let base = self.scope().base + self.send().window;
        self.drop_operands();
        self.open_scope(flow, Frame { code, op: 0, registers }, base, frequency);
        self.run_scope();
        if priority.is_finite() {
            let cost = self.budget.spent - self.budget.on_callees - before;
            self.budget.candidates.push((priority, cost));
            self.budget.on_callees += cost;
        }
        Err(Ended)
    }

    /// Leaves the top frame with what it keeps during its send.
    pub(super) fn drop_operands(&mut self) {
        let held = held(&self.code().bytecode, self.state.top().op);
        self.state.top_mut().keep_only(held);
    }

    fn bonus_for(&self, operand: Id) -> f32 {
        match self.graph[operand].op {
            Op::New(header) if header.class().is_closure() => BONUS_FOR_CLOSURE,
            Op::New(_) => BONUS_FOR_OBJECT,
            _ => 1.0,
        }
    }

    /// `None` if it is not to be inlined.
    fn priority(&mut self, code: CodeId, message: &Message, frequency: f32) -> Option<f32> {
        let (callee, deopts) = (&self.vm.code[code], self.request.deopts);
        // A mark that is drawn names a frame on the stack, which an inlined method lacks.
        let needs_frame = callee.bytecode.home.is_some()
            && (!self.runs(Pass::EscapeAnalysis)
                || deopts.homes.contains(&(self.request.code, code)));
        if needs_frame || deopts.never_inlined.contains(&code) || self.scopes.len() == MAX_DEPTH {
            return None;
        }
        if !self.runs(Pass::Inlining) {
            // The interpreter runs these without a frame.
            let is_frameless = self.vm.runtime.options.optimizations.frameless_methods
                && callee.is_trivial(message.operands.len() as u16 - 1);
            return is_frameless.then_some(f32::INFINITY);
        }
        let body = callee.bytecode.body();
        if body.len() <= CALL && !body.iter().any(|op| matches!(op, Bytecode::Send(_))) {
            return Some(f32::INFINITY);
        }
        let nesting = self.state.frames.iter().filter(|frame| frame.code == code).count();
        let bonus = message.operands.iter().map(|&it| self.bonus_for(it)).fold(1.0, f32::max);
        let penalty = if bonus > 1.0 { 1.0 } else { PENALTY_FOR_RECURSION.powi(nesting as i32) };
        let size = body.len().saturating_sub(CALL).max(2);
        let priority = frequency * bonus * penalty / size as f32;
        (nesting <= MAX_RECURSION && size <= MAX_CALLEE && self.budget.allows(priority, size))
            .then_some(priority)
    }
}
