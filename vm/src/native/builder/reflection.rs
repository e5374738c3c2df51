//! Sees through the sends that turn into other sends. The Message and the array of arguments are
//! ordinary objects of the graph, which escape analysis removes if a proxy only passes them on.

use super::checks::{OFTEN, Otherwise};
use super::sends::Message;
use super::{Builder, Path};
use crate::base::Symbol;
use crate::classes::{Reach, Selector};
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Id, Type};
use crate::object::{Header, MethodId, Value};
use crate::primitives::Transfer;

/// A message may perform itself.
const MAX_HOPS: u32 = 6;
const MAX_SPREAD: usize = 16;

/// A message that the compiler can work out, once it has checked what is not constant.
#[derive(Clone, Copy)]
struct Redirection {
    receiver: (Id, ValueType),
    selector: (Id, Symbol),
    /// An array, if there are any.
    arguments: Option<Id>,
    reach: Reach,
}

impl Builder<'_> {
    pub(super) fn see_through(
        &mut self,
        method: MethodId,
        transfer: Transfer,
        message: Message,
    ) -> Path {
        if message.hops < MAX_HOPS && message.operands.len() <= MAX_SPREAD {
            match transfer {
                Transfer::NotUnderstood | Transfer::Reify => self.intercept(transfer, &message)?,
                _ => self.redirect(transfer, &message)?,
            }
        }
        self.invoke(method, &message)
    }

    fn method_for(
        &mut self,
        ty: ValueType,
        selector: Selector,
        arguments: usize,
    ) -> Option<MethodId> {
        let method = self.look_up(ty.class(), selector)?;
        self.vm.runtime.classes[method]
            .arity
            .is_none_or(|arity| usize::from(arity) == arguments)
            .then_some(method)
    }

    /// Hands the message to `doesNotUnderstand:arguments:` or `dispatchMessage:`, if it can.
    fn intercept(&mut self, transfer: Transfer, message: &Message) -> Path {
        let (receiver, reifies) = (message.operands[0], matches!(transfer, Transfer::Reify));
        let handler = if reifies { Symbol::DISPATCH_MESSAGE } else { Symbol::DOES_NOT_UNDERSTAND };
        let selector = Selector::new(handler, Reach::Dictionaries);
        let method = self
            .type_of(receiver)
            .exact()
            .and_then(|ty| self.method_for(ty, selector, if reifies { 1 } else { 2 }));
        let header = self.vm.message_class.map(|class| self.vm.runtime.classes.header(class));
        let header = header.filter(|header| reifies && header.named_slots() == 2);
        let Some(method) =
            method.filter(|&it| it != MethodId::NOT_UNDERSTOOD && reifies == header.is_some())
        else {
            return Ok(());
        };
        let name = self.graph.constant(Value::symbol(message.selector.symbol()));
        let mut arguments = vec![name, self.new_array(&message.operands[1..])?];
        if let Some(header) = header {
            arguments = vec![self.new_object(header, &arguments)?];
        }
        let operands = [vec![receiver], arguments].concat();
        self.call_method(method, Message { operands, selector, hops: message.hops + 1, ..*message })
    }

    /// One for each selector and type of receiver that is known, or that the site has seen.
    fn redirections(&self, transfer: Transfer, message: &Message) -> Option<Vec<Redirection>> {
        let (operands, feedback) =
            (&message.operands, (message.hops == 0).then(|| self.feedback()));
        let parts = |node| {
            let is_message =
                self.type_of(node).exact().map(ValueType::class) == self.vm.message_class;
            Some((self.recall(node, 0).filter(|_| is_message)?, Some(self.recall(node, 1)?)))
        };
        let (receiver, (selector, arguments), reach) = match transfer {
            Transfer::Perform { spreads_array: false, in_superclass: false } => {
                (operands[0], (operands[1], None), Reach::Interceptor)
            }
            Transfer::Perform { spreads_array: true, in_superclass: false } => {
                (operands[0], (operands[1], Some(operands[2])), Reach::Routine)
            }
            Transfer::DispatchMessage => (operands[0], parts(operands[1])?, Reach::Routine),
            Transfer::SendTo => (operands[1], parts(operands[0])?, Reach::Interceptor),
            _ => return None,
        };
        let seen = |node| feedback.filter(|_| node == operands[1]);
        let types = match self.type_of(receiver).exact() {
            Some(ty) => vec![ty],
            None => seen(receiver)?.argument_types.all(),
        };
        let symbols = match self.graph.as_constant(selector) {
            Some(value) => vec![value.as_symbol()?],
            None => seen(selector)?.argument_symbols.all(),
        };
        let with_type = |ty| {
            symbols.iter().map(move |&symbol| Redirection {
                receiver: (receiver, ty),
                selector: (selector, symbol),
                arguments,
                reach,
            })
        };
        Some(types.into_iter().flat_map(with_type).collect())
    }

    /// Goes on with the path on which the message could not be worked out.
    fn redirect(&mut self, transfer: Transfer, message: &Message) -> Path {
        let redirections = self.redirections(transfer, message).unwrap_or_default();
        let share = message.share / redirections.len() as f32;
        let mut is_complete = true;
        for (index, to) in redirections.iter().enumerate() {
            let (selector, count) = (
                Selector::new(to.selector.1, to.reach),
                self.vm.runtime.classes.symbols.arity(to.selector.1),
            );
            let can_spread = count <= MAX_SPREAD && (to.arguments.is_some() || count == 0);
            let method = self.method_for(to.receiver.1, selector, count).filter(|_| can_spread);
            let Some(method) = method else {
                is_complete = false;
                continue;
            };
            let case = |b: &mut Self, other| {
                let operands = b.redirected_operands(to, count, other)?;
                b.call_method(method, Message { operands, selector, hops: message.hops + 1, share })
            };
            if is_complete && index + 1 == redirections.len() {
                return self.usually(case);
            }
            self.attempt(OFTEN, case)?;
        }
        Ok(())
    }

    fn redirected_operands(
        &mut self,
        to: &Redirection,
        count: usize,
        other: Otherwise,
    ) -> Path<Vec<Id>> {
        let is_same = self.equals(to.selector.0, Value::symbol(to.selector.1));
        self.require(is_same, other)?;
        self.check(to.receiver.0, Type::Of(to.receiver.1), other)?;
        let mut operands = vec![to.receiver.0];
        if let Some(array) = to.arguments {
            operands.extend(self.spread(array, count, other)?);
        }
        Ok(operands)
    }

    fn spread(&mut self, array: Id, count: usize, other: Otherwise) -> Path<Vec<Id>> {
        self.check(array, Type::object(Header::ARRAY), other)?;
        let length = self.length_of(array, Header::ARRAY);
        let has_count = self.equals(length, Value::count(count));
        self.require(has_count, other)?;
        let element = |index| {
            let index = self.graph.constant(Value::count(index));
            self.load_element(array, Header::ARRAY, index)
        };
        Ok((1..=count).map(element).collect())
    }
}
