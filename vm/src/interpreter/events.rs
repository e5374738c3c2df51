//! Hands each change to the classes to its three listeners: native code, the caches, and linked code.
//!
//! A change costs in proportion to what depends on it. Sites and native code are found through the
//! assumptions that they have made, and the strategy is told which of its targets are stale.

use super::Interpreter;
use crate::classes::{Change, Event};
use crate::runtime::Runtime;

impl Interpreter {
    /// Must follow whatever may load or change a class, before another instruction runs.
    #[inline(always)]
    pub(crate) fn deliver_events(&mut self) {
        if self.runtime.classes.has_events() {
            self.deliver_each_event();
        }
    }

    /// Runs `work`, which may load or change classes.
    #[inline(always)]
    pub(crate) fn redefining<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let result = work(&mut self.runtime);
        self.deliver_events();
        result
    }

    #[cold]
    #[inline(never)]
    fn deliver_each_event(&mut self) {
        self.runtime.classes.take_events().iter().for_each(|event| self.announce(event));
    }

    pub(super) fn announce(&mut self, event: &Event) {
        self.with_jit(|jit, vm| jit.on_event(vm, event));
        self.suspect_sites(Some(event));
        self.update_caches(event);
        self.review_sites(Some(event));
        self.update_linked_code(event);
    }

    fn update_caches(&mut self, event: &Event) {
        match event {
            Event::Lookups(change) => self.forget_lookups(change),
            Event::InlinedControl => self.unlink_all(),
            _ => {}
        }
    }

    fn forget_lookups(&mut self, change: &Change) {
        // A strategy has no target for a class that is new, or that it has been told to forget.
        let is_cached = self.runtime.classes.take_is_cached(change);
        if !is_cached || self.with_strategy(|strategy, linker| strategy.forget(change, linker)) {
            self.unlink_dependents(&change.broken_assumptions());
        } else if change.whole_classes().is_some() || self.runtime.classes.has_resolved_any(change)
        {
            self.unlink_all();
        }
    }

    fn update_linked_code(&mut self, event: &Event) {
        match *event {
            Event::FastPaths => self.relink_shortcuts(),
            // Methods are compiled anew when next sent. Code that is running finds its guards fail.
            Event::InlinedControl => {
                self.code.methods.clear();
                self.relink_shortcuts();
            }
            Event::Receivers(class) => self.relink_code_of(class),
            // A getter that runs without a frame would still go by place.
            Event::FieldsMoved(class) => self.code.forget_callees_of(class),
            Event::Lookups(_) | Event::Global(_) | Event::ObjectsChangeClass => {}
        }
    }
}
