//! From a message to its method: by what is known of the receiver, or else by [cases](super::cases).

use super::{Builder, Path};
use crate::base::{Pass, Symbol};
use crate::classes::{Body, Key, Selector};
use crate::compiler::{self as bytecode, Form, Send};
use crate::interpreter::Used;
use crate::interpreter::sites::CallSite;
use crate::interpreter::tiering::feedback::ValueType;
use crate::interpreter::tiering::{Feedback, Target};
use crate::native::graph::{Call, Id, Memory, Op, Purpose, Type};
use crate::object::{ClassId, MethodId};
use crate::primitives::{Action, Primitive, Transfer};

#[derive(Clone)]
pub(super) struct Message {
    /// The receiver, and then the arguments.
    pub operands: Vec<Id>,
    pub selector: Selector,
    /// How many reflective sends have led from the site's own message to this one.
    pub hops: u32,
    /// The part of the site's sends that come this way.
    pub share: f32,
}

impl Builder<'_> {
    /// The send at which the top frame stands.
    pub(super) fn send(&self) -> Send {
        match self.code().bytecode.ops[self.state.top().op as usize] {
            bytecode::Op::Send(send) => send,
            _ => unreachable!("the frame stands at a send"),
        }
    }

    pub(super) fn site(&self) -> &CallSite {
        self.vm.site(self.ip().site())
    }

    pub(super) fn feedback(&self) -> &Feedback {
        self.site().feedback.as_ref().expect("the native tier observes every message")
    }

    pub(super) fn message(&mut self) -> Message {
        let operands = match self.send() {
            Send { form: Form::Operator(_, Some(argument)), operands: [receiver, ..], .. } => {
                vec![self.state.get(receiver), self.graph.constant(argument)]
            }
            send => send.operand_registers().map(|register| self.state.get(register)).collect(),
        };
        Message { operands, selector: self.ip().selector(), hops: 0, share: 1.0 }
    }

    /// The method that the code may rely on, until the class changes.
    pub(super) fn look_up(&mut self, class: ClassId, selector: Selector) -> Option<MethodId> {
        self.dependencies
            .assumptions
            .extend(self.vm.runtime.classes.lookup_assumptions(class, selector.symbol()));
        self.vm.runtime.classes.known_method(Key { class, selector })
    }

    /// The types that the site has seen, commonest first.
    pub(super) fn seen_types(&self) -> Vec<(ValueType, u32)> {
        let mut types = self.feedback().types.clone();
        types.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        types
    }

    /// Sends the site's own message.
    pub(super) fn dispatch(&mut self, message: Message) -> Path {
        if !self.optimizes {
            return self.guarded_send(message);
        }
        let (receiver, start) = (message.operands[0], self.site().super_start);
        let known = self.type_of(receiver).exact();
        if let Some(class) = start.or(known.map(ValueType::class)) {
            match self.look_up(class, message.selector) {
                Some(method)
                    if known.is_some()
                        || matches!(self.vm.runtime.classes[method].body, Body::Source(_)) =>
                {
                    return self.call_method(method, message);
                }
                Some(_) => {}
                None => return self.guarded_send(message),
            }
        }
        self.dispatch_by_cases(message)
    }

    /// A call that leaves the piece. If a guard has found its method, that is `found`.
    pub(super) fn call(&mut self, target: Target, message: &Message, found: Option<Id>) -> Path {
        let (mut inputs, mut writes) = (message.operands.clone(), Memory::ALL);
        inputs.extend(found);
        if let Target::Unit(code) = target
            && self.runs(Pass::CallEffects)
            && !self.graph.is_volatile
            && let Some(known) = (self.request.writes_of)(code)
        {
            writes = *self.dependencies.callee_writes.entry(code).or_insert(known);
        }
        let (operands, window) = (inputs.len() as u16, self.scope().base + self.send().window);
        self.drop_operands();
        let state = self.frame_state(Purpose::Usual, &mut inputs);
        let call = Call { target, operands, selector: message.selector, window, state, writes };
        let answer = self.emit(Op::Call(call), &inputs, Type::Any);
        self.note_effect();
        self.forget_heap();
        self.answer(answer)
    }

    /// Leaves the method to the interpreter.
    pub(super) fn invoke(&mut self, method: MethodId, message: &Message) -> Path {
        self.call(Target::Method(method), message, None)
    }

    /// Unless the method has a source, the receiver's type must be known.
    pub(super) fn call_method(&mut self, id: MethodId, message: Message) -> Path {
        self.dependencies.uses.insert(Used::Method(id));
        let method = &self.vm.runtime.classes[id];
        if method.arity.is_some_and(|arity| 1 + usize::from(arity) != message.operands.len()) {
            return self.invoke(id, &message);
        }
        match method.body {
            Body::Source(_) => match self.vm.method_code(id) {
                Ok(code) => self.call_unit(code, message),
                Err(_) => self.invoke(id, &message),
            },
            Body::Primitive(primitive) => {
                self.call_primitive(id, Primitive::at(primitive), message)
            }
            _ => self.invoke(id, &message),
        }
    }

    fn call_primitive(&mut self, id: MethodId, primitive: &Primitive, message: Message) -> Path {
        match primitive.action {
            Action::Plain(function) => self.primitive((id, primitive), function, message),
            Action::Control(Transfer::CallBlock) => self.call_block(id, message),
            Action::Control(Transfer::Restart) => {
                let is_plain = message.hops == 0 && message.selector.symbol() == Symbol::RESTART;
                match self.code().bytecode.restart.filter(|_| is_plain) {
                    Some(start) => self.go_to(start),
                    None => self.invoke(id, &message),
                }
            }
            Action::Control(transfer) if self.optimizes => self.see_through(id, transfer, message),
            _ => self.invoke(id, &message),
        }
    }

    fn call_block(&mut self, method: MethodId, message: Message) -> Path {
        let (closure, arity) = (message.operands[0], message.operands.len() - 1);
        match self.type_of(closure).exact() {
            Some(ValueType::Closure(_, Some(entry))) if self.optimizes => {
                let code =
                    self.vm.code.of_closure(entry).expect("a block that was seen is not freed");
                let unit = &self.vm.code[code].unit;
                if unit.arity() == arity {
                    return self.call_unit(code, message);
                }
            }
            Some(ValueType::Closure(class, _))
                if class != ClassId::BLOCK && class == ClassId::of_block(arity) =>
            {
                return self.call(Target::Closure, &message, None);
            }
            _ => {}
        }
        self.invoke(method, &message)
    }
}
