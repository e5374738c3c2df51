//! Code for messages that are sent, and for the two operations that fall back to one.

use super::Assignment;
use super::bytecode::*;
use super::generator::{Destination, Generator};
use crate::base::Symbol;
use crate::object::Value;
use crate::syntax::{ExpressionId, Node};

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Expression(ExpressionId),
    /// A register that is held, and that the other operands do not change.
    Register(Register),
}

impl Generator<'_> {
    pub(super) fn message(
        &mut self,
        selector: Symbol,
        operands: &[ExpressionId],
        destination: Destination,
    ) {
        let form = match self.environment.special.operator(selector) {
            _ if matches!(self.tree[operands[0]].node, Node::Super) => Form::Super,
            Some(operator) => {
                Form::Operator(operator, operands.get(1).and_then(|&id| self.immediate(id)))
            }
            None => Form::Plain,
        };
        let operands: Vec<_> = operands.iter().copied().map(Operand::Expression).collect();
        self.send(selector, form, &operands, destination);
    }

    pub(super) fn send(
        &mut self,
        selector: Symbol,
        form: Form,
        operands: &[Operand],
        destination: Destination,
    ) {
        let (mark, window) = (self.now, self.now.next_free + LINK_SLOTS);
        let may_assign = |operand: &Operand| matches!(*operand, Operand::Expression(id) if self.tree[id].may_assign);
        let last_assigning = operands.iter().rposition(may_assign).unwrap_or(0);
        let evaluated =
            if let Form::Operator(_, Some(_)) = form { &operands[..1] } else { operands };

        let mut sources = [window, window + 1, window + 2];
        for (index, &operand) in evaluated.iter().enumerate() {
            let slot = window + index as Register;
            let resident = match operand {
                Operand::Expression(id) => self.resident(id, index < last_assigning),
                Operand::Register(register) => Some(register),
            };
            match (sources.get_mut(index), resident, operand) {
                (Some(source), Some(register), _) => *source = register,
                (_, _, Operand::Expression(id)) => {
                    self.expression(id, Destination::Register(slot));
                    self.hold(slot, Role::Operand(id));
                    self.skip_to(slot + 1);
                }
                (_, _, Operand::Register(_)) => {
                    unreachable!("only the first operands are given so")
                }
            }
        }
        self.now = mark;
        self.emit_send(selector, form, sources, operands.len() as u16 - 1, destination);
    }

    fn emit_send(
        &mut self,
        selector: Symbol,
        form: Form,
        operands: [Register; 3],
        argument_count: u16,
        destination: Destination,
    ) {
        let window = self.now.next_free + LINK_SLOTS;
        self.code.frame_size = self.code.frame_size.max(window + argument_count + 1);
        self.produce(destination, |to| {
            Op::Send(Send { to, operands, window, argument_count, selector, form })
        });
    }

    pub(super) fn tick(&mut self) {
        if self.unit.is_preemptive {
            self.emit_send(Symbol::PREEMPT, Form::Tick, [0; 3], 0, Destination::Nowhere);
        }
    }

    pub(super) fn global(&mut self, name: Symbol, destination: Destination) {
        if name == Symbol::THIS_CONTEXT {
            let class = self.scratch();
            self.global(Symbol::CONTEXT, Destination::Register(class));
            return self.send(
                Symbol::CURRENT,
                Form::Plain,
                &[Operand::Register(class)],
                destination,
            );
        }
        let argument = self.now.next_free + LINK_SLOTS + 1;
        let (form, operands) =
            (Form::Global((self.environment.global)(name)), [self.receiver(), argument, argument]);
        self.emit_send(Symbol::UNKNOWN_GLOBAL, form, operands, 1, destination);
    }

    /// Globals, a listener's variables and class variables are all assigned by a message.
    pub(super) fn assign_global(
        &mut self,
        name: Symbol,
        value: ExpressionId,
        destination: Destination,
    ) {
        let (mark, value) = (self.now, self.evaluate_and_hold(value, Role::Operand(value)));
        let [mut receiver, key] = [self.reserve(), self.reserve()];
        let (selector, name) = match (self.environment.assignment)(name) {
            Assignment::Global { system, name } => {
                self.global(system, Destination::Register(receiver));
                (Symbol::GLOBAL_PUT, name)
            }
            Assignment::ByReceiver(selector) => {
                receiver = self.receiver();
                (selector, name)
            }
        };
        self.emit(Op::Constant { to: key, value: Value::symbol(name) });
        let operands = [receiver, key, value].map(Operand::Register);
        self.send(selector, Form::Plain, &operands, Destination::Nowhere);
        self.now = mark;
        self.deliver(value, destination);
    }

    /// If the home frame is gone, the answer to `escapedBlock:` becomes the block's value.
    pub(super) fn non_local_return(&mut self, value: ExpressionId, destination: Destination) {
        let form =
            Form::NonLocalReturn { value: self.operand(value), home: self.home(Role::Home).0 };
        let operands = [self.receiver(), self.home(Role::Closure).0, 0];
        self.emit_send(Symbol::ESCAPED_BLOCK, form, operands, 1, destination);
    }
}
