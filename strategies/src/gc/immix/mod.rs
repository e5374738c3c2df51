//! Mark-region collection with opportunistic evacuation (Blackburn and McKinley, PLDI 2008).
//!
//! Memory is freed by the line and by the block, never by the object, so the program always
//! bump-allocates. One trace marks objects in place, except that it moves those of the sparsest
//! blocks for as long as there is room to move them to.
//!
//! After a collection, a line has a mark exactly if a live object has a word in it.
#![allow(unsafe_code)]

mod heap;
mod mark;

use std::ops::Range;

pub(super) use heap::{EVACUATE, ImmixHeap, MOST_THREADS, THREADS};
pub(super) use mark::{MARKS, UNLOGGED};
use somlab_vm::Counters;
use somlab_vm::heap::{
    Address, Allocator, Attachment, Collector, Demand, Fragments, Roots, Space, Walk,
};

use crate::CollectorEntry;

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "immix",
    summary: "Marks lines and blocks, bump-allocates in the free ones, and evacuates sparse blocks",
    options: &[EVACUATE, THREADS],
    build: |settings, budget| Ok(Box::new(Immix(ImmixHeap::new(settings, budget, 0)?))),
};

struct Immix(ImmixHeap);

// SAFETY: a line is handed out only if the trace marked no word of it. An object that moves leaves
// its new address behind, and the trace brings every root and every slot that it scans up to date.
unsafe impl Collector for Immix {
    fn attach(&mut self, attachment: Attachment) {
        if attachment.is_in_step {
            self.0.work_in_step();
        }
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        self.0.space.allocate(allocator, words)
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.0.space.close(allocator);
        if self.0.collect_all(roots, demand) { "evacuating" } else { "full" }
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.0.live_words + self.0.space.new_words(allocator)
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(self.0.space.pages.fragments(self.used_words(allocator)))
    }

    fn limit(&self) -> u64 {
        self.0.budget.bytes
    }

    fn touch(&mut self) {
        self.0.space.pages.touch();
    }

    fn occupied(&self, _: &Allocator) -> Vec<Range<Address>> {
        self.0.space.occupied()
    }

    fn spaces(&self) -> Vec<Space> {
        self.0.space.spaces()
    }

    fn walk(&self, _: &Allocator) -> Walk<'_> {
        Walk::Reachable
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        self.0.report(counters);
    }
}
