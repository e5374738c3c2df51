//! How a send enters each method: with a frame, with none, or as a primitive.

use super::code::Code;
use super::handlers::calls::*;
use super::handlers::transfers::General;
use super::handlers::{primitives, transfers};
use super::mode::Mode;
use super::{Callee, Interpreter};
use crate::classes::Body;
use crate::compiler::Op;
use crate::heap::{in_mode, modes};
use crate::object::MethodId;
use crate::primitives::{Action, Primitive, Transfer};

impl Interpreter {
    #[inline]
    pub(crate) fn callee(&mut self, method: MethodId) -> Callee {
        match self.code.methods[method].callee {
            Some(callee) => callee,
            None => self.new_callee(method),
        }
    }

    /// Whether the method has been compiled, and a send runs it without a frame.
    pub(crate) fn is_frameless(&self, method: MethodId) -> bool {
        let (code, method) = (self.code.methods[method].code, &self.runtime.classes[method]);
        let is_trivial = |code| self.code[code].is_trivial(method.arity.unwrap_or(0));
        self.runtime.options.optimizations.frameless_methods
            && !self.runtime.classes[method.holder].upgrade.finds_fields_by_name
            && code.is_some_and(is_trivial)
    }

    /// Whether translated code runs the method in line at a site that has met it.
    pub(crate) fn runs_in_line(&self, method: MethodId) -> bool {
        self.is_frameless(method)
            || matches!(
                Primitive::of(&self.runtime.classes[method]).map(|primitive| primitive.action),
                Some(Action::Plain(_) | Action::Control(Transfer::CallBlock | Transfer::Restart))
            )
    }

    #[cold]
    fn new_callee(&mut self, method: MethodId) -> Callee {
        let callee = in_mode!(self.runtime.heap.shape(), choose(self, method));
        self.native.note_entry(method, callee.entry, self.is_frameless(method));
        *self.code.methods[method].callee.insert(callee)
    }
}

fn choose<M: Mode>(vm: &mut Interpreter, id: MethodId) -> Callee {
    let method = &vm.runtime.classes[id];
    let arity = method.arity.unwrap_or(0);
    let general = Callee::of::<M::Registers, General>(id);
    match method.body {
        // A method that cannot be compiled reports why when the general path tries again.
        Body::Source(_) => vm.method_code(id).map_or(general, |code| {
            let code = &vm.code[code];
            let frameless = || frameless::<M>(code.bytecode.body(), arity);
            let entry = code.ip(0);
            let callee = vm.is_frameless(id).then(frameless).flatten().unwrap_or(match arity {
                0 => Callee::of::<M::Registers, Activate<0>>(entry),
                1 => Callee::of::<M::Registers, Activate<1>>(entry),
                _ => Callee::of::<M::Registers, Activate<2>>(entry),
            });
            Callee { entry: Some(code.ip(0)), ..callee }
        }),
        Body::Primitive(id) => {
            let primitive = Primitive::at(id);
            let special = match primitive.action {
                Action::Plain(function) => primitives::callee::<M>(
                    primitive,
                    function,
                    (vm.runtime.classes[method.holder].family, arity),
                    vm.runtime.options.optimizations,
                ),
                Action::Control(transfer) => {
                    transfers::callee::<M::Registers>(transfer, method.holder, arity)
                }
                Action::Allocating(_) | Action::Once(_) => None,
            };
            special.unwrap_or(general)
        }
        Body::Host | Body::Broken(_) | Body::Freed => general,
    }
}

impl Code {
    /// Whether a send runs the method without a frame.
    pub(crate) fn is_trivial(&self, arity: u16) -> bool {
        frameless::<modes::None<false>>(self.bytecode.body(), arity).is_some()
    }
}

fn frameless<M: Mode>(ops: &[Op], arity: u16) -> Option<Callee> {
    Some(match *ops {
        [Op::Return { value: 0 }] => Callee::of::<M::Registers, AnswerReceiver>(()),
        [Op::ReturnConstant { value }] => Callee::of::<M::Registers, AnswerConstant>(value),
        [Op::LoadField { to, object: 0, slot }, Op::Return { value }] if to == value => {
            Callee::of::<M::Loads, GetField>(slot.into())
        }
        [Op::StoreField { object: 0, slot, from: 1 }, Op::Return { value: 0 }] if arity == 1 => {
            Callee::of::<M, SetField>(slot.into())
        }
        _ => return None,
    })
}
