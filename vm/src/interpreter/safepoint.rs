//! The only places where the collector runs: instructions that were refused memory.

use rustc_hash::FxHashMap;

use super::Interpreter;
use super::raw::{Frame, Ip};
use crate::base::{Error, Symbol};
use crate::classes::Classes;
use crate::heap::{Cause, Demand, Depth, Header, Names, Outcome, Root, Trap};
use crate::object::Slot;
use crate::runtime::Runtime;

#[derive(Clone, Copy)]
pub(crate) struct Safepoint {
    pub ip: Ip,
    pub frame: Frame,
    /// How many values the window of the send at `ip` holds.
    pub window: usize,
}

impl Interpreter {
    /// Runs `attempt` until the heap lets it through. It must change nothing before its last
    /// allocation, and must read its operands from the stack each time, since they may move.
    #[inline]
    pub(crate) fn with_memory<T>(
        &mut self,
        at: Safepoint,
        mut attempt: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.note_instruction(Some(at.ip));
        let before = self.runtime.heap.tally();
        match attempt(self) {
            Err(trap) if trap.needs_memory() => {
                self.runtime.heap.abandon_since(before);
                self.retry(at, &mut attempt)
            }
            outcome => outcome,
        }
    }

    /// As `with_memory`, for an attempt that allocates once and so leaves nothing to abandon.
    #[inline(always)]
    pub(crate) fn with_one_object(
        &mut self,
        at: Safepoint,
        attempt: impl Fn(&mut Self) -> Outcome + Copy,
    ) -> Outcome {
        attempt(self).or_else(move |_| self.retry(at, &mut { attempt }))
    }

    /// As `with_memory`, after a first attempt has been refused.
    #[cold]
    pub(crate) fn retry<T>(
        &mut self,
        at: Safepoint,
        attempt: &mut dyn FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let (mut depth, mut words) = (Depth::Usual, self.runtime.heap.refusal().words);
        loop {
            let cause = self.runtime.heap.refusal().cause;
            let is_whole = cause == Cause::Stress && self.runtime.heap.is_whole_stress_due();
            let mut demand = Demand { depth: if is_whole { Depth::Whole } else { depth }, words };
            if depth == Depth::Usual {
                demand.words += self.frozen.wanted_words;
            }
            self.collect(at, cause, demand)?;
            if depth == Depth::Usual && cause == Cause::Allocation {
                self.give_up_if_thrashing(at, words)?;
            }

            let before = self.runtime.heap.tally();
            self.runtime.heap.set_retrying(true);
            let outcome = attempt(self);
            self.runtime.heap.set_retrying(false);
            if !outcome.as_ref().is_err_and(Trap::needs_memory) {
                if outcome.is_ok() && depth == Depth::Usual {
                    self.freeze_if_deep(at);
                }
                return outcome;
            }
            // An attempt that got further than the room asked for may yet fit a larger heap.
            let needed =
                self.runtime.heap.abandon_since(before) + self.runtime.heap.refusal().words;
            if depth == Depth::LastResort && needed <= words {
                return outcome;
            }
            // Nor has a collection failed that was asked for less, or for another reason than room.
            if needed <= words && cause == Cause::Allocation {
                depth = Depth::LastResort;
            }
            words = if needed > words { 2 * needed } else { words };
        }
    }

    /// The collector gets a last chance, in case it has been working round garbage.
    fn give_up_if_thrashing(&mut self, at: Safepoint, words: usize) -> Outcome<()> {
        let Some(stretch) = self.runtime.heap.judge_effort() else { return Ok(()) };
        let before = self.runtime.heap.used_bytes();
        self.collect(at, Cause::Allocation, Demand { depth: Depth::LastResort, words })?;
        if self.runtime.heap.used_bytes() < before / 4 * 3 {
            return Ok(());
        }
        self.runtime.heap.give_up(stretch);
        Err(Trap::need_memory())
    }

    /// Runs `work`, during which no collection freezes any frame.
    pub(crate) fn with_pinned_stack<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_pinned = std::mem::replace(&mut self.frozen.is_pinned, true);
        let result = work(self);
        self.frozen.is_pinned = was_pinned;
        result
    }

    pub(crate) fn collect(&mut self, at: Safepoint, cause: Cause, demand: Demand) -> Outcome<()> {
        if self.runtime.heap.recorder.is_some() {
            return self.watch_collection(at, cause, |vm| vm.collect_now(at, cause, demand));
        }
        self.collect_now(at, cause, demand)
    }

    fn collect_now(&mut self, at: Safepoint, cause: Cause, demand: Demand) -> Outcome<()> {
        let stop = self.runtime.heap.start_pause();
        if demand.depth == Depth::LastResort && !self.frozen.is_pinned {
            // What only saves time must not be why the heap runs out.
            self.thaw_all_in_place();
        }
        let is_wanted = self.runtime.heap.needs_stack(demand) || self.runtime.options.verify_heap;
        let slots = self.prepare_stack(at, is_wanted);
        if !self.runtime.options.verify_heap {
            self.runtime.heap.collect(slots, cause, demand, stop);
            return Ok(());
        }
        let Runtime { heap, classes, globals, .. } = &mut self.runtime;
        let names = RuntimeNames { classes, globals };
        heap.timesheet.is_paused.set(false);
        heap.verify_before(&slots, cause, &names).map_err(Error::HeapCorrupt)?;
        let kind = heap.collect(slots.clone(), cause, demand, heap.start_pause());
        Ok(heap.verify_after(&slots, (cause, kind), &names).map_err(Error::HeapCorrupt)?)
    }
}

struct RuntimeNames<'a> {
    classes: &'a Classes,
    globals: &'a FxHashMap<Symbol, Root>,
}

impl Names for RuntimeNames<'_> {
    fn is_possible(&self, header: Header) -> bool {
        self.classes.could_have_made(header)
    }

    fn of_class(&self, header: Header) -> String {
        self.classes.symbols.text(self.classes[header.class()].name).to_owned()
    }

    fn of_field(&self, header: Header, slot: usize) -> Option<String> {
        let class = &self.classes[header.class()];
        let field = class.fields.get(slot.checked_sub(class.first_field())?)?;
        Some(self.classes.symbols.text(*field).to_owned())
    }

    fn of_global(&self, root: Slot) -> Option<String> {
        let (name, _) = self.globals.iter().find(|(_, global)| global.slot() == root)?;
        Some(self.classes.symbols.text(*name).to_owned())
    }
}
