//! Guesses from the objects that the program has in hand when a piece is compiled.
//!
//! All proxies of one class share their sites, so what those have seen cannot tell how long one chain is.
//! The chain that this piece is about to use can. With each link's class guarded, the walk has no branch
//! left, and a loop need not repeat it.

use super::checks::Otherwise;
use super::{Builder, Path};
use crate::base::Symbol;
use crate::interpreter::CodeId;
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Id, Op, Type};
use crate::native::speculation::Speculation;
use crate::object::Value;

/// How many fields are followed from the piece's own values.
const MAX_PATH: usize = 12;

impl Builder<'_> {
    /// Whether the unit is handed every message that its object gets, or lacks a method for.
    pub(super) fn intercepts(&self, code: CodeId) -> bool {
        let selector = self.vm.code[code].unit.syntax.selector;
        [Symbol::DISPATCH_MESSAGE, Symbol::DOES_NOT_UNDERSTAND].contains(&selector)
    }

    fn is_of_proxy(&self, code: CodeId) -> bool {
        self.intercepts(code) || self.vm.runtime.classes[self.vm.code[code].method].is_wrapper
    }

    /// What the node would be if it ran now.
    fn example(&self, id: Id, steps: usize) -> Option<Value> {
        let of_input = || self.example(self.graph[id].inputs[0], steps.checked_sub(1)?);
        match self.graph[id].op {
            Op::Parameter(register) => Some(self.request.frame?.get(register)),
            Op::Root(index) | Op::LoadGlobal(index) => {
                Some(self.dependencies.roots[index as usize].get())
            }
            Op::Checked => of_input(),
            Op::LoadSlot(slot) => {
                let (object, index) = (of_input()?.as_object()?, usize::from(slot.index));
                (index < object.header().named_slots())
                    .then(|| self.vm.runtime.heap.read(object.named(index)))
            }
            _ => None,
        }
    }

    /// Takes an object in a field of a proxy to be of the class that is there now.
    pub(super) fn guess_target(&mut self, field: Id) -> Path {
        let (own, request) = (self.state.top().code, &self.request);
        // A piece for the proxy's own method serves every link of every chain.
        let may_guess = self.speculates
            && self.is_of_proxy(own)
            && !self.is_of_proxy(request.code)
            && !request.deopts.bad_examples.contains(&request.code);
        match may_guess.then(|| self.example(field, MAX_PATH)).flatten().map(ValueType::of) {
            Some(ty @ ValueType::Object(_)) => {
                self.check(field, Type::Of(ty), Otherwise::Exit(Speculation::Example))
            }
            _ => Ok(()),
        }
    }
}
