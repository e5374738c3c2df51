//! What a send means: interception, the class's lookup routine, and the dictionary walk.

use std::rc::Rc;

use super::routines::{Answer, Request, upgrading};
use super::{Body, ClassTable, Classes, Key, Method, Reach, Routine};
use crate::base::Symbol;
use crate::object::{ClassId, MethodId};
use crate::syntax::{Folder, Notation, Source, parse_method};

impl ClassTable {
    /// Works out how a class dispatches, given that its superclass's is known.
    pub(super) fn inherit_dispatch(&mut self, id: ClassId) {
        let (class, parent) = (&self[id], self[id].superclass.map(|parent| &self[parent]));
        let (routine, can_reify) = match self.successor(id) {
            Some(_) => (Some(Routine::Upgrading), false),
            None => (
                class.own_routine.clone().or_else(|| parent?.routine.clone()),
                parent.map_or(id == ClassId::OBJECT, |parent| parent.can_reify),
            ),
        };
        let overrides = match class.methods.get(&Symbol::DISPATCH_MESSAGE) {
            Some(&own) => {
                !(matches!(self[own].body, Body::Primitive(_))
                    && self[own].selector == Symbol::DISPATCH_MESSAGE)
            }
            None => parent.is_some_and(|parent| parent.intercepts),
        };
        let class = &mut self[id];
        (class.routine, class.can_reify, class.intercepts) =
            (routine, can_reify, can_reify && overrides);
    }

    /// Whether the send must first run a routine in Smalltalk. No strategy is told of such a send,
    /// so none can link it.
    #[inline(always)]
    pub fn must_ask_routine(&self, key: Key) -> bool {
        let (class, reach) = (&self[key.class], key.selector.reach());
        matches!(class.routine, Some(Routine::Block(_)))
            && (reach == Reach::Routine || reach == Reach::Interceptor && !class.intercepts)
            && !class.answers.contains_key(&key.selector.symbol())
    }

    /// What [`Classes::resolve`] would answer, unless a routine must run first.
    pub fn known_method(&self, key: Key) -> Option<MethodId> {
        let (class, selector) = (&self[key.class], key.selector.symbol());
        match key.selector.reach() {
            Reach::Interceptor if class.intercepts => Some(MethodId::REIFY),
            Reach::Interceptor | Reach::Routine if class.routine.is_some() => {
                class.answers.get(&selector).copied()
            }
            _ => Some(self.walk(key.class, selector).unwrap_or(MethodId::NOT_UNDERSTOOD)),
        }
    }

    /// Answers what the routine had answered before.
    pub fn record_answer(
        &mut self,
        class: ClassId,
        selector: Symbol,
        method: MethodId,
    ) -> Option<MethodId> {
        if self[class].answers.is_empty() {
            // What a replaced class answers depends on its present version too.
            let read = self.ancestry(class).chain(self.ancestry(self.present_version(class)));
            for id in read.collect::<Vec<_>>() {
                self.answer_entries += usize::from(self[id].answered_below.insert(class));
            }
        }
        let old = self[class].answers.insert(selector, method);
        self.answer_entries += usize::from(old.is_none());
        old
    }
}

impl Classes {
    /// The method that a send runs, found with no cache.
    #[inline]
    pub(crate) fn resolve(&mut self, key: Key) -> MethodId {
        let (class, selector, reach) =
            (&mut self.table[key.class], key.selector.symbol(), key.selector.reach());
        class.was_resolved = true;
        if class.intercepts && reach == Reach::Interceptor {
            return MethodId::REIFY;
        }
        if class.routine.is_some() && reach != Reach::Dictionaries {
            let kept = class.answers.get(&selector).copied();
            self.tallies.routine_answers_read += u64::from(kept.is_some());
            return kept.unwrap_or_else(|| self.run_routine(key.class, selector));
        }
        self.tallies.lookups += 1;
        self.table.walk(key.class, selector).unwrap_or(MethodId::NOT_UNDERSTOOD)
    }

    #[cold]
    fn run_routine(&mut self, class: ClassId, selector: Symbol) -> MethodId {
        let (ordinary, message) =
            (self.table.walk(class, selector), self.symbols.pattern(selector, "_"));
        let request = |field: Option<Symbol>| Request {
            class: self.class_name(class),
            selector: self.symbols.text(selector),
            message: &message,
            field: field.map(|field| self.symbols.text(field)),
            is_understood: ordinary.is_some(),
        };
        let (answer, folder) = match &self.table[class].routine {
            Some(Routine::Rust { routine, field }) => (routine.find(&request(*field)), None),
            Some(Routine::Upgrading) if self.needs_no_upgrade(class, selector) => {
                (Answer::Ordinary, None)
            }
            Some(Routine::Upgrading) => (upgrading(&request(None)), Some(Folder::Runtime)),
            _ => return MethodId::ASK_ROUTINE,
        };
        self.tallies.routine_runs += 1;
        let method = match answer {
            Answer::Ordinary => ordinary,
            Answer::NotUnderstood => None,
            Answer::Wrapper(statements) => {
                let text = format!("{message} = ( {statements} )");
                let notation = Notation::of_methods(self.dialect);
                Some(self.wrapper(
                    class,
                    selector,
                    Source { name: "a lookup routine's answer".into(), text, folder, notation },
                ))
            }
        };
        let method = method.unwrap_or(MethodId::NOT_UNDERSTOOD);
        self.table.record_answer(class, selector, method);
        method
    }

    fn wrapper(&mut self, class: ClassId, selector: Symbol, source: Source) -> MethodId {
        let source = Rc::new(source);
        let made = parse_method(&source, &mut self.symbols)
            .and_then(|syntax| self.new_method(class, &syntax));
        let method = match made {
            Ok(method) if self.table[method].selector == selector => method,
            // Only `perform:` can send a selector that no source can spell.
            Ok(_) => return MethodId::NOT_UNDERSTOOD,
            Err(error) => self.add_method(Method::new(
                selector,
                class,
                None,
                Body::Broken(error.to_string().into()),
            )),
        };
        self.charge_source_to(method, &source);
        (self.table[method].is_hidden, self.table[method].is_wrapper) = (true, true);
        method
    }
}
