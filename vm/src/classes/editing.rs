//! Changes the classes of a running program, and posts an [`Event`] for each consequence.

use super::definition::Visibility;
use super::{Change, Classes, Event, Routine};
use crate::base::Symbol;
use crate::object::{ClassId, MethodId};

impl Classes {
    /// Adds a method, replaces one, or with `None` removes one.
    pub(crate) fn set_method(
        &mut self,
        class: ClassId,
        selector: Symbol,
        method: Option<MethodId>,
    ) {
        self.post(Event::Lookups(Change::of_method(class, selector)));
        self.forget_answers_below(class);
        match method {
            Some(method) => self.install(class, selector, method, Visibility::Listed),
            None => {
                let class = &mut self.table[class];
                class.methods.remove(&selector);
                class.listed.remove(&selector);
            }
        }
        if self.intrinsics.is_universal(selector) {
            self.class_changed(class);
        } else if self.table.is_core(class) {
            self.refresh_intrinsics();
        }
    }

    /// Answers the routine that the class had.
    pub(crate) fn set_routine(
        &mut self,
        class: ClassId,
        routine: Option<Routine>,
    ) -> Option<Routine> {
        let old = std::mem::replace(&mut self.table[class].own_routine, routine);
        self.class_changed(class);
        old
    }

    /// Forgets every lookup from the class and from those below it.
    pub(crate) fn class_changed(&mut self, changed: ClassId) {
        let classes: Vec<_> = self.table.descendants(changed).collect();
        let mut affects_intrinsics = false;
        for &id in &classes {
            self.table.inherit_dispatch(id);
            affects_intrinsics |= self.intrinsics.note_class(&self.table, &self.symbols, id);
            self.forget_answers_below(id);
        }
        self.post(Event::Lookups(Change::of_classes(classes.into_iter().collect())));
        if affects_intrinsics || self.table.is_core(changed) {
            self.refresh_intrinsics();
        }
    }

    /// A routine may have looked at any method of the class, so it is asked again.
    fn forget_answers_below(&mut self, class: ClassId) {
        let mut answered = std::mem::take(&mut self.table[class].answered_below);
        self.table.answer_entries -= answered.len();
        answered.retain(|&id| {
            let count = std::mem::take(&mut self.table[id].answers).len();
            self.table.answer_entries -= count;
            count > 0
        });
        if !answered.is_empty() {
            self.post(Event::Lookups(Change::of_classes(answered)));
        }
    }

    /// Takes what a routine in Smalltalk has answered. Another process may have asked it meanwhile.
    pub(crate) fn link_answer(&mut self, class: ClassId, selector: Symbol, method: MethodId) {
        if self.table.record_answer(class, selector, method).is_some_and(|old| old != method) {
            self.post(Event::Lookups(Change::of_classes([class].into_iter().collect())));
        }
    }

    pub(super) fn refresh_intrinsics(&mut self) {
        let before = self.intrinsics.validity.controls;
        if !self.intrinsics.refresh(&self.table, &self.symbols, self.optimizations) {
            return;
        }
        let has_same_controls = self.intrinsics.validity.controls == before;
        self.post(if has_same_controls { Event::FastPaths } else { Event::InlinedControl });
    }

    /// From now on the class's methods check that their receiver has the field that they want.
    pub(crate) fn check_receivers_of(&mut self, class: ClassId) {
        if !std::mem::replace(&mut self.table[class].checks_receivers, true) {
            self.post(Event::Receivers(class));
        }
    }
}
