//! Code for inlined conditionals and loops.

use super::bytecode::*;
use super::generator::{Destination, Generator};
use super::plan::literal_step;
use super::sends::Operand;
use super::{Control, Otherwise, Structure, Version};
use crate::base::Symbol;
use crate::object::Value;
use crate::syntax::{ExpressionId, Node, ScopeId};

/// An inlined message.
#[derive(Clone, Copy)]
struct Inlined<'a> {
    id: ExpressionId,
    control: Control,
    selector: Symbol,
    operands: &'a [ExpressionId],
    destination: Destination,
    /// The label after all of its code.
    end: Label,
}

impl Generator<'_> {
    pub(super) fn inline(
        &mut self,
        id: ExpressionId,
        control: Control,
        selector: Symbol,
        operands: &[ExpressionId],
        destination: Destination,
    ) {
        let message =
            Inlined { id, control, selector, operands, destination, end: self.new_label() };
        match control.structure() {
            Structure::Conditional { runs_block_if, otherwise } => {
                self.conditional(message, runs_block_if, otherwise);
            }
            Structure::While { goes_on_if } => self.while_loop(message, goes_on_if),
            Structure::Count { direction } => self.counted_loop(message, direction),
            Structure::Repeat => self.counted_loop(message, 1),
        }
        self.bind(message.end);
    }

    fn block(&self, operand: ExpressionId) -> ScopeId {
        match self.tree[operand].node {
            Node::Block(scope) => scope,
            _ => unreachable!("only literal blocks are inlined"),
        }
    }

    fn guard(&mut self, message: Inlined, point: Point) -> Guard {
        let otherwise = (self.version == Version::Guarded).then(|| self.new_label());
        Guard { control: message.control, point, otherwise }
    }

    /// In the guarded version, the real send that follows a failed guard.
    fn fall_back(
        &mut self,
        message: Inlined,
        guard: Guard,
        selector: Symbol,
        operands: &[Operand],
    ) {
        if let Some(otherwise) = guard.otherwise {
            self.jump(message.end);
            self.bind(otherwise);
            self.send(selector, Form::Plain, operands, message.destination);
        }
    }

    /// Starts the code for a failed branch, and holds what that tested: the first free register.
    fn hold_tested(&mut self, message: Inlined) -> Operand {
        self.jump(message.end);
        let register = self.reserve();
        self.hold(register, Role::Tested(message.id));
        Operand::Register(register)
    }

    fn conditional(&mut self, message: Inlined, runs_block_if: Test, otherwise: Otherwise) {
        let Inlined { operands, destination, end, .. } = message;
        let guard = self.guard(message, Point::Test(message.id));
        // Where the other arm has no code, the branch goes straight to what follows it.
        let shortcut = match (otherwise, destination) {
            (Otherwise::Block, _) => None,
            (_, Destination::Nowhere) => Some(end),
            (Otherwise::Constant(value), Destination::Test { jump_if, target, .. }) => {
                value.as_boolean().map(|truth| if truth == jump_if { target } else { end })
            }
            _ => None,
        };
        let target = shortcut.unwrap_or_else(|| self.new_label());
        let skips_block_if = match runs_block_if {
            Test::Is(truth) => Test::Is(!truth),
            Test::IsNil(truth) => Test::IsNil(!truth),
        };

        let mut tested = self.scratch();
        match (self.version, skips_block_if) {
            (Version::Fast, Test::Is(jump_if)) => {
                self.expression(operands[0], Destination::Test { jump_if, target, guard });
            }
            (Version::Fast, Test::IsNil(_)) => {
                tested = self.operand(operands[0]);
                self.branch(tested, skips_block_if, target, guard);
            }
            (Version::Guarded, _) => {
                self.expression(operands[0], Destination::Register(tested));
                self.branch(tested, skips_block_if, target, guard);
            }
        }

        self.arm(operands[1], tested, destination);
        if shortcut.is_none() {
            self.jump(end);
            self.bind(target);
            match otherwise {
                Otherwise::Block => self.arm(operands[2], tested, destination),
                Otherwise::Constant(value) => self.deliver_constant(value, destination),
                Otherwise::Receiver => self.deliver(tested, destination),
            }
        }

        if guard.otherwise.is_some() {
            let mut real: Vec<_> = operands.iter().copied().map(Operand::Expression).collect();
            real[0] = self.hold_tested(message);
            self.fall_back(message, guard, message.selector, &real);
        }
    }

    /// A block of a conditional. If it has a parameter, that is the value that was tested.
    fn arm(&mut self, block: ExpressionId, tested: Register, destination: Destination) {
        let (mark, scope) = (self.now, self.block(block));
        if let Some(&variable) = self.tree[scope].parameters.first() {
            let register = self.reserve();
            self.deliver(tested, Destination::Register(register));
            self.start_variable(register, variable);
        }
        self.scope(scope, destination);
        self.now = mark;
    }

    /// The condition comes after the body, so that a turn takes one branch.
    fn while_loop(&mut self, message: Inlined, goes_on_if: bool) {
        let (condition, body) = (self.new_label(), self.new_label());
        let entry_guard = self.guard(message, Point::Entry(message.id));
        let guard = self.guard(message, Point::Test(message.id));
        let [receiver, argument] = [message.operands[0], message.operands[1]];

        self.emit_guarded(Op::EnterWhile { condition, guard: entry_guard });
        self.bind(body);
        self.scope(self.block(argument), Destination::Nowhere);
        self.tick();
        self.bind(condition);
        self.count_hotness();
        if self.version == Version::Fast {
            self.scope(
                self.block(receiver),
                Destination::Test { jump_if: goes_on_if, target: body, guard },
            );
            return self.deliver_constant(Value::NIL, message.destination);
        }
        let tested = self.scratch();
        self.scope(self.block(receiver), Destination::Register(tested));
        self.branch(tested, Test::Is(goes_on_if), body, guard);
        self.deliver_constant(Value::NIL, message.destination);

        let [receiver, argument] = [receiver, argument].map(Operand::Expression);
        self.fall_back(message, entry_guard, message.selector, &[receiver, argument]);
        // The condition has run once already, so the real loop starts from its answer.
        let primed =
            if goes_on_if { Symbol::WHILE_TRUE_PRIMED } else { Symbol::WHILE_FALSE_PRIMED };
        let answer = self.hold_tested(message);
        self.fall_back(message, guard, primed, &[receiver, argument, answer]);
    }

    fn counted_loop(&mut self, message: Inlined, direction: i32) {
        let Inlined { id, operands, destination, .. } = message;
        let has_limit = operands.len() > 2;
        let dialect = self.environment.special.dialect;
        let stride = operands.get(3).and_then(|_| literal_step(self.tree, operands[2], dialect));
        let step = direction * stride.unwrap_or(1);

        let (counter, limit) = if has_limit {
            let counter = self.evaluate_and_hold(operands[0], Role::Counter(id));
            (counter, self.evaluate_and_hold(operands[1], Role::Limit(id)))
        } else {
            let limit = self.evaluate_and_hold(operands[0], Role::Limit(id));
            (
                self.hold_new(Role::Counter(id), |to| Op::Constant { to, value: Value::count(1) }),
                limit,
            )
        };
        let receiver = if has_limit { counter } else { limit };
        let answer = match destination {
            Destination::Nowhere => receiver,
            _ => self.hold_new(Role::Operand(operands[0]), |to| Op::Move { to, from: receiver }),
        };

        let (body, exit, block) =
            (self.new_label(), self.new_label(), operands[operands.len() - 1]);
        let entry_guard = self.guard(message, Point::Entry(id));
        let guard = self.guard(message, Point::Step(id));
        self.emit_guarded(Op::EnterCount { counter, limit, step, exit, guard: entry_guard });
        self.bind(body);
        self.count_hotness();
        self.loop_body(self.block(block), counter);
        self.tick();
        self.emit_guarded(Op::Count { counter, limit, step, body, guard });
        self.bind(exit);
        self.deliver(answer, destination);

        let mut real: Vec<_> = operands.iter().copied().map(Operand::Expression).collect();
        real[0] = Operand::Register(receiver);
        if has_limit {
            real[1] = Operand::Register(limit);
        }
        self.fall_back(message, entry_guard, message.selector, &real);

        // A loop that has begun goes on as the method that it stands for would, whatever replaces it.
        if guard.otherwise.is_some() {
            let rest = match (operands.len(), direction > 0) {
                (2, _) => Symbol::RESUME_REPEAT,
                (3, true) => Symbol::RESUME_TO,
                (3, false) => Symbol::RESUME_DOWN_TO,
                (_, true) => Symbol::RESUME_TO_BY,
                (_, false) => Symbol::RESUME_DOWN_TO_BY,
            };
            let mut real = vec![Operand::Register(counter), Operand::Register(limit)];
            real.extend(
                operands[operands.len().min(3) - 1..].iter().copied().map(Operand::Expression),
            );
            self.fall_back(
                Inlined { destination: Destination::Nowhere, ..message },
                guard,
                rest,
                &real,
            );
            self.deliver(answer, destination);
        }
    }

    fn hold_new(&mut self, role: Role, fill: impl FnOnce(Register) -> Op) -> Register {
        let register = self.reserve();
        self.emit(fill(register));
        self.hold(register, role);
        register
    }

    fn loop_body(&mut self, body: ScopeId, counter: Register) {
        let mark = self.now;
        let is_immediate = self.environment.optimizations.immediate_integers;
        match self.tree[body].parameters.first() {
            Some(&variable) if is_immediate && !self.tree[variable].is_assigned() => {
                self.assign_home(counter, Role::Variable(variable));
            }
            Some(&variable) => {
                let to = self.reserve();
                self.emit(if is_immediate {
                    Op::Move { to, from: counter }
                } else {
                    Op::BoxCounter { to, counter }
                });
                self.start_variable(to, variable);
            }
            None => {}
        }
        self.scope(body, Destination::Nowhere);
        self.now = mark;
    }
}
