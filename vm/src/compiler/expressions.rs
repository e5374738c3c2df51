//! Code for every expression but a message.

use super::bytecode::*;
use super::generator::{Destination, Generator};
use super::{Unit, Version};
use crate::base::{Dialect, Symbol, deeper};
use crate::object::Value;
use crate::syntax::{ExpressionId, Literal, Node, Place, ScopeId, VariableId};

impl Generator<'_> {
    pub(super) fn expression(&mut self, id: ExpressionId, destination: Destination) {
        let (mark, outer_position) = (self.now, self.position);
        self.position = self.tree[id].position;
        deeper(|| self.node(id, destination));
        (self.now, self.position) = (mark, outer_position);
    }

    fn node(&mut self, id: ExpressionId, destination: Destination) {
        let tree = self.tree;
        match &tree[id].node {
            Node::Literal(_) => match self.immediate(id) {
                Some(value) => self.deliver_constant(value, destination),
                None => self.produce(destination, |to| Op::Literal { to, literal: id }),
            },
            Node::Receiver | Node::Super => self.deliver(self.receiver(), destination),
            &Node::CascadeReceiver(receiver) => {
                self.deliver(self.home(Role::Operand(receiver)).0, destination)
            }
            &Node::Read(Place::Local(variable)) => self.read_local(variable, destination),
            &Node::Read(Place::Named(name)) => match self.field_slot(name) {
                Some(slot) => self.load_field(self.receiver(), slot, destination),
                None => self.global(name, destination),
            },
            &Node::Assign(place, value) => self.assign(place, value, destination),
            &Node::Block(scope) => self.closure(scope, destination),
            Node::Send { selector, operands } => match self.plan.inlined.get(&id) {
                Some(&control) => self.inline(id, control, *selector, operands, destination),
                None => self.message(*selector, operands, destination),
            },
            Node::Cascade { receiver, messages } => {
                self.evaluate_and_hold(*receiver, Role::Operand(*receiver));
                for message in messages {
                    let is_last = Some(message) == messages.last();
                    self.expression(
                        *message,
                        if is_last { destination } else { Destination::Nowhere },
                    );
                }
            }
            Node::Braces(elements) => self.braces(elements, destination),
            &Node::Return(value) if self.unit.scope == ScopeId::METHOD => {
                self.expression(value, Destination::Return);
            }
            &Node::Return(value) => self.non_local_return(value, destination),
        }
    }

    pub(super) fn receiver(&self) -> Register {
        self.home(Role::Receiver).0
    }

    fn field_slot(&self, name: Symbol) -> Option<u16> {
        let index = self.environment.fields.iter().rposition(|&field| field == name)?;
        Some((self.environment.first_field + index) as u16)
    }

    /// The value of a literal that needs no object.
    pub(super) fn immediate(&self, id: ExpressionId) -> Option<Value> {
        let Node::Literal(literal) = &self.tree[id].node else { return None };
        let optimizations = self.environment.optimizations;
        match *literal {
            Literal::Nil => Some(Value::NIL),
            Literal::Boolean(truth) => Some(Value::boolean(truth)),
            Literal::Integer(number) if optimizations.immediate_integers => Value::integer(number),
            Literal::Double(number) if optimizations.immediate_floats => Value::float(number),
            Literal::Character(character) => Some(Value::character(character)),
            Literal::Symbol(symbol) => Some(Value::symbol(symbol)),
            Literal::String(ref text) if self.environment.special.dialect == Dialect::Som => {
                text.parse::<char>().ok().map(|only| Value::letter(only.into()))
            }
            _ => None,
        }
    }

    /// The register that holds an expression's value already. If other code runs before the value
    /// is used, and `may_be_assigned`, only one that never changes will do.
    pub(super) fn resident(&self, id: ExpressionId, may_be_assigned: bool) -> Option<Register> {
        match self.tree[id].node {
            Node::Receiver | Node::Super => Some(self.receiver()),
            Node::CascadeReceiver(receiver) => Some(self.home(Role::Operand(receiver)).0),
            Node::Read(Place::Local(variable)) => {
                let (register, content) = self.home(Role::Variable(variable));
                let may_change = may_be_assigned && self.tree[variable].is_assigned();
                (!content.is_shared && !may_change).then_some(register)
            }
            _ => None,
        }
    }

    /// A register with the expression's value, for the next op to use.
    pub(super) fn operand(&mut self, id: ExpressionId) -> Register {
        self.resident(id, false).unwrap_or_else(|| {
            let register = self.scratch();
            self.expression(id, Destination::Register(register));
            register
        })
    }

    /// Emits an op that computes a value, and takes the value to its destination.
    pub(super) fn produce(&mut self, destination: Destination, op: impl FnOnce(Register) -> Op) {
        let to = match destination {
            Destination::Register(register) => register,
            _ => self.scratch(),
        };
        self.emit(op(to));
        self.deliver(to, destination);
    }

    pub(super) fn deliver(&mut self, value: Register, destination: Destination) {
        match destination {
            Destination::Register(to) if to != value => self.emit(Op::Move { to, from: value }),
            Destination::Nowhere | Destination::Register(_) => {}
            Destination::Return => self.emit(Op::Return { value }),
            Destination::Test { jump_if, target, guard } => {
                self.branch(value, Test::Is(jump_if), target, guard)
            }
        }
    }

    pub(super) fn deliver_constant(&mut self, value: Value, destination: Destination) {
        match destination {
            Destination::Nowhere => {}
            Destination::Return => self.emit(Op::ReturnConstant { value }),
            _ => self.produce(destination, |to| Op::Constant { to, value }),
        }
    }

    pub(super) fn branch(&mut self, value: Register, test: Test, target: Label, guard: Guard) {
        let (mark, is_scratch) = (self.now, value >= self.now.next_free);
        if let (Point::Test(send), true) = (guard.point, is_scratch) {
            self.hold(value, Role::Tested(send));
        }
        self.emit_guarded(Op::Branch { value, test, target, guard, is_scratch });
        self.now = mark;
    }

    pub(super) fn emit_guarded(&mut self, op: Op) {
        if let (Some(guard), Version::Guarded) = (op.guard(), self.version) {
            self.code.points.insert(guard.point, self.code.ops.len() as Label);
        }
        self.emit(op);
    }

    pub(super) fn read_local(&mut self, variable: VariableId, destination: Destination) {
        match self.home(Role::Variable(variable)) {
            (cell, Content { is_shared: true, .. }) => self.load_field(cell, 0, destination),
            (register, _) => self.deliver(register, destination),
        }
    }

    fn load_field(&mut self, object: Register, slot: u16, destination: Destination) {
        if !matches!(destination, Destination::Nowhere) {
            self.produce(destination, |to| Op::LoadField { to, object, slot });
        }
    }

    fn assign(&mut self, place: Place, value: ExpressionId, destination: Destination) {
        let (object, slot) = match place {
            Place::Named(name) => match self.field_slot(name) {
                Some(slot) => (self.receiver(), slot),
                None => return self.assign_global(name, value, destination),
            },
            Place::Local(variable) => match self.home(Role::Variable(variable)) {
                (cell, Content { is_shared: true, .. }) => (cell, 0),
                (register, _) => {
                    self.expression(value, Destination::Register(register));
                    return self.deliver(register, destination);
                }
            },
        };
        let from = self.operand(value);
        self.emit(Op::StoreField { object, slot, from });
        self.deliver(from, destination);
    }

    fn closure(&mut self, scope: ScopeId, destination: Destination) {
        let block = &self.tree[scope];
        let roles = (block.uses_receiver.then_some(Role::Receiver).into_iter())
            .chain(block.returns.then_some(Role::Home))
            .chain(block.free.iter().map(|&variable| Role::Variable(variable)));
        let (registers, contents): (Vec<_>, Vec<_>) = roles.map(|role| self.home(role)).unzip();
        let index = self.code.blocks.len() as u32;
        self.code.blocks.push(Unit { scope, captures: contents.into(), ..self.unit.clone() });
        self.produce(destination, |to| Op::Closure {
            to,
            block: index,
            captures: registers.into(),
        });
    }

    fn braces(&mut self, elements: &[ExpressionId], destination: Destination) {
        let (mark, first) = (self.now, self.now.next_free);
        for &element in elements {
            self.evaluate_and_hold(element, Role::Operand(element));
        }
        let (to, count) = (self.scratch().min(first), self.now.next_free - first);
        self.emit(Op::Array { to, first, count });
        self.now = mark;
        self.deliver(to, destination);
    }
}
