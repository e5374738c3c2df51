//! Copying between two halves, breadth first and without a stack (Cheney, CACM 1970).
//!
//! Between collections every object is in one half, packed from its start. During one, the copies
//! between `scan` and `free` are those whose slots still refer to the old half.
//!
//! It needs no barrier. One can be switched on all the same, and never finds work, so that what its
//! test costs can be measured alone (as by Yang and others, ISMM 2012).
#![allow(unsafe_code)]

use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Address, Allocator, Barrier, Collector, Demand, Mapping, Memory, Roots, Space, witness,
};

use super::parts::{Budget, Phases, forward_roots, halves, report_bytes, scan_telling};
use crate::{CollectorEntry, OptionInfo};

const BARRIER: OptionInfo = OptionInfo {
    name: "barrier",
    default: "none",
    summary: "write or read: runs that barrier's test to no purpose, to measure its cost",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "semispace",
    summary: "Cheney's copying between two halves, with forwarding pointers",
    options: &[BARRIER],
    build: |settings, budget| {
        let half_words = budget.object_words(0) / 2;
        let mapping = Budget::reserve_heap(2 * half_words)?;
        let start = mapping.memory().range().start;
        let halves = [start, start.plus(half_words)];
        // The write barrier takes every object for young, so both of its comparisons are made.
        let all = mapping.memory().range();
        let barriers = [
            ("none", Barrier::None),
            ("write", Barrier::Remembering { young: all.clone(), watched: all }),
            ("read", Barrier::Forwarding { from_space: start..start }),
        ];
        Ok(Box::new(Semispace {
            unused_barrier: settings.choice(BARRIER.name, &barriers)?,
            mapping,
            budget,
            halves,
            half_words,
            copied_words: 0,
            phases: Phases::new(&["roots", "copy"]),
        }))
    },
};

struct Semispace {
    mapping: Mapping,
    budget: Budget,
    unused_barrier: Barrier,
    /// The half in use comes first.
    halves: [Address; 2],
    half_words: usize,
    copied_words: usize,
    phases: Phases,
}

impl Semispace {
    /// Answers where the copies end.
    #[inline(never)]
    fn copy<const TELLS: bool>(&mut self, roots: &mut Roots) -> Address {
        let (memory, mut free) = (self.mapping.memory(), self.halves[0]);
        self.phases.start();
        if TELLS {
            witness::remark(
                || "The halves change roles: the empty one is to-space. First the collector copies what the roots refer to.",
            );
        }
        forward_roots::<TELLS>(memory, roots, &mut free);
        self.phases.end("roots");
        if TELLS {
            witness::remark(
                || "Every root now refers to a copy. The collector scans the copies in their order, until none is left.",
            );
        }
        scan_telling::<TELLS>(memory, self.halves[0], &mut free, |_| true, |_, _| true);
        roots.update_weak(|object| memory.header(object).forwarded());
        self.phases.end("copy");
        free
    }

    fn open_region(&self, allocator: &mut Allocator, free: Address, wanted: usize) {
        let needed = free.words_from(self.halves[0]) + wanted;
        allocator
            .set_region(free..self.halves[0].plus(self.budget.allowance(needed, self.half_words)));
    }
}

// SAFETY: every object that the roots reach is copied, and every slot of every copy is updated.
unsafe impl Collector for Semispace {
    fn memory(&self) -> Memory<'_> {
        self.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        self.unused_barrier.clone()
    }

    fn forced_work(&self, _: &str, used_words: usize) -> usize {
        used_words
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        if allocator.cursor == Address::NULL {
            self.open_region(allocator, self.halves[0], 0);
        }
        allocator.bump(words)
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.halves.swap(0, 1);
        let free = if witness::is_watched() {
            self.copy::<true>(roots)
        } else {
            self.copy::<false>(roots)
        };
        self.copied_words += free.words_from(self.halves[0]);
        self.open_region(allocator, free, demand.words);
        "full"
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        allocator.cursor.max(self.halves[0]).words_from(self.halves[0])
    }

    fn limit(&self) -> u64 {
        self.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        Vec::from([self.halves[0]..allocator.cursor])
    }

    fn spaces(&self) -> Vec<Space> {
        halves(self.memory())
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        report_bytes(counters, "copied", self.copied_words);
        report_bytes(counters, "side_table", 0);
        self.phases.report(counters);
    }
}
