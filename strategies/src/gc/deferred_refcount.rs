//! Deferred reference counting (Deutsch and Bobrow, CACM 1976).
//!
//! Only references from objects are counted, so a count of zero no longer means dead. Every object
//! with such a count is in the zero-count table. From time to time the table is reconciled: the
//! roots are counted for a moment, and what still has no reference is freed. A new object starts at
//! zero, so the table holds the runs in which the program has allocated, not each object in them.
//! A backup trace frees cycles when the heap fills.
#![allow(unsafe_code)]

use std::ops::Range;

use rustc_hash::FxHashSet;
use somlab_vm::Counters;
use somlab_vm::heap::{
    Act, Address, Allocator, Barrier, Collector, Demand, Depth, Fragments, FreeLists, Freeing,
    Memory, Roots, WORD, witness,
};

use super::parts::{BITS, Counts, SweptHeap, audit, fragments, objects, report_bytes};
use crate::{CollectorEntry, OptionInfo};

const INTERVAL: OptionInfo = OptionInfo {
    name: "interval",
    default: "256KiB",
    summary: "allocation between reconciliations of the zero-count table",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "deferred-refcount",
    summary: "Counts references from objects only, with a zero-count table; a backup trace frees cycles",
    options: &[BITS, INTERVAL],
    build: |settings, budget| {
        Ok(Box::new(Deferred {
            counts: Counts::new(settings)?,
            interval_words: settings.size(INTERVAL.name, 64)? as usize / WORD,
            heap: SweptHeap::new(budget, &["recount", "reconcile"])?,
            least_interval: 0,
            own: Allocator::default(),
            fresh: Vec::new(),
            fresh_words: 0,
            zero_counts: Vec::new(),
            ran_short: false,
            tallies: Tallies::default(),
        }))
    },
};

struct Deferred {
    heap: SweptHeap,
    counts: Counts,
    interval_words: usize,
    least_interval: usize,
    /// Has the free lists. The VM gets only regions, so that every new object is in a known run.
    own: Allocator,
    /// The zero-count table: the runs allocated since the last reconciliation, of which the last
    /// may be the VM's region, and the older objects whose count has fallen to zero, perhaps twice.
    fresh: Vec<Range<Address>>,
    fresh_words: usize,
    zero_counts: Vec<Address>,
    /// Whether the last allocation was refused for lack of room, not because the interval ended.
    ran_short: bool,
    tallies: Tallies,
}

#[derive(Default)]
struct Tallies {
    freed_words: usize,
    decrements: u64,
    reconciliations: u64,
    root_increments: u64,
}

impl Deferred {
    /// Takes back what the VM has not used of its region.
    fn close_region(&mut self, allocator: &mut Allocator) {
        if let Some(run) = self.fresh.last_mut().filter(|_| allocator.cursor != Address::NULL) {
            run.end = allocator.cursor;
            self.fresh_words -= allocator.region_words();
            self.own.set_region(allocator.cursor..allocator.limit);
            self.heap.space.retire_region(self.heap.mapping.memory(), &mut self.own);
        }
        *allocator = Allocator::default();
    }

    /// Answers whether that was the object's last counted reference.
    #[inline(always)]
    fn decrement(counts: &mut Counts, memory: Memory, object: Address) -> bool {
        let is_zero = counts.decrement(memory, object);
        if is_zero {
            memory.set_header(object, memory.header(object).with_field(0));
        }
        is_zero
    }

    fn reconcile<const TELLS: bool>(&mut self, roots: &Roots) {
        if TELLS {
            witness::remark(
                || "The collector counts the roots for a moment. Whatever then still has a count of zero is garbage.",
            );
        }
        let (memory, dead) = (self.heap.mapping.memory(), self.heap.marker.marks());
        self.heap.phases.start();
        roots.strong.iter().for_each(|&root| self.counts.increment(memory, root));

        // The dead are only marked at first, so that the runs can still be walked, and so that
        // neighbours can be freed as one.
        let mut pending = std::mem::take(&mut self.zero_counts);
        let mut kill_if_zero = |object: Address, pending: &mut Vec<Address>| {
            if memory.header(object).field() == 0 && !dead.get(object) {
                let words = memory.scan(object, |_, target| {
                    self.tallies.decrements += 1;
                    pending
                        .extend(Self::decrement(&mut self.counts, memory, target).then_some(target))
                });
                dead.set_run(object, words);
                if TELLS {
                    witness::tell(Act::Frees(object..object.plus(1), Freeing::Uncounted));
                }
                self.tallies.freed_words += words;
            }
        };
        objects(memory, &self.fresh).for_each(|object| kill_if_zero(object, &mut pending));
        let mut next = 0;
        while let Some(&object) = pending.get(next) {
            kill_if_zero(object, &mut pending);
            next += 1;
        }

        let mut free = |run: Range<Address>| {
            self.heap.space.free(
                memory,
                &mut self.own.free_lists,
                run.start,
                run.end.words_from(run.start),
            );
            dead.clear_run(run);
        };
        self.fresh.drain(..).flat_map(|run| dead.runs(run)).for_each(&mut free);
        pending
            .drain(..)
            .filter(|&object| dead.get(object))
            .for_each(|object| free(object..object.plus(memory.extent(object).words)));

        pending.extend(
            roots.strong.iter().filter(|&&root| Self::decrement(&mut self.counts, memory, root)),
        );
        self.zero_counts = pending;
        self.tallies.reconciliations += 1;
        self.tallies.root_increments += roots.strong.len() as u64;
        self.heap.phases.end("reconcile");
    }

    fn trace(&mut self, roots: &mut Roots, demand: Demand) {
        self.heap.mark(roots);
        self.counts.recount(&mut self.heap, roots.weak.iter().flatten().copied());
        self.heap.sweep(&mut self.own, demand);
        self.fresh.clear();
        let memory = self.heap.mapping.memory();
        self.zero_counts =
            roots.strong.iter().copied().filter(|&root| memory.header(root).field() == 0).collect();
    }

    /// An allocator that has all the free memory, wherever it is lent.
    fn whole_allocator(&self, allocator: &Allocator) -> Allocator {
        let free_lists =
            FreeLists { heads: self.own.free_lists.heads, words: self.own.free_lists.words };
        Allocator { cursor: allocator.cursor, limit: allocator.limit, free_lists }
    }
}

// SAFETY: an object is freed only if, with the roots counted, nothing refers to it; or if a trace
// did not reach it.
unsafe impl Collector for Deferred {
    fn memory(&self) -> Memory<'_> {
        self.heap.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        self.counts.barrier(false)
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        self.close_region(allocator);
        self.ran_short = false;
        if self.fresh_words >= self.interval_words.max(self.least_interval) {
            return None;
        }
        let object = self.heap.allocate(&mut self.own, words);
        self.ran_short = object.is_none();
        // A new region follows the object, unless that is large.
        let run = object?..object?.plus(words + self.own.region_words());
        allocator.set_region(self.own.cursor..self.own.limit);
        self.own.set_region(Address::NULL..Address::NULL);
        self.fresh_words += run.end.words_from(run.start);
        self.fresh.push(run);
        object
    }

    fn count_overflows(&mut self, object: Address) {
        self.counts.increment(self.heap.mapping.memory(), object);
    }

    fn count_runs_out(&mut self, lists: &mut FreeLists, object: Address) {
        if self.release_briefly(lists, object) {
            self.finish_release(lists);
        }
    }

    /// A program that allocates nothing could fill the table with one object, so before the table
    /// grows large its duplicates are removed.
    fn release_briefly(&mut self, _: &mut FreeLists, object: Address) -> bool {
        Self::decrement(&mut self.counts, self.heap.mapping.memory(), object) && {
            self.zero_counts.push(object);
            self.zero_counts.len() == self.zero_counts.capacity()
                && self.zero_counts.len() > self.interval_words
        }
    }

    fn finish_release(&mut self, _: &mut FreeLists) -> (usize, &'static str) {
        let entries = self.zero_counts.len();
        self.zero_counts.sort_unstable();
        self.zero_counts.dedup();
        self.zero_counts.reserve(self.zero_counts.len());
        (entries, "zero-count-table")
    }

    fn decrements_in_freeing(&self) -> u64 {
        self.tallies.decrements
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.close_region(allocator);
        // A heap that fills well before the interval is over holds garbage that counts cannot free.
        let is_clogged = std::mem::take(&mut self.ran_short)
            && self.fresh_words < self.heap.space.used_words(&self.own) / 4;
        // A reconciliation costs in proportion to the roots, so a deep stack makes them rarer. And
        // the operation that waits for this one must get all its objects before the next.
        (self.fresh_words, self.least_interval) = (0, roots.strong.len().max(demand.words));
        if demand.depth == Depth::Usual && !is_clogged {
            if witness::is_watched() {
                self.reconcile::<true>(roots)
            } else {
                self.reconcile::<false>(roots)
            }
            return "reconcile";
        }
        self.trace(roots, demand);
        "backup-trace"
    }

    fn tells_of_freeing(&self) -> bool {
        true
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, kind: &str, used_words: usize) -> usize {
        if kind == "reconcile" { 0 } else { used_words }
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(fragments(self.memory(), &self.occupied(allocator)))
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.heap.space.used_words(&self.own) - allocator.region_words()
    }

    fn limit(&self) -> u64 {
        self.heap.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        self.heap.occupied(&self.whole_allocator(allocator))
    }

    fn verify(&self, allocator: &Allocator, roots: &Roots) -> Result<(), String> {
        let (memory, occupied) = (self.memory(), self.occupied(allocator));
        audit::check_counts(memory, &occupied, &self.counts, roots.weak.iter().flatten().copied())?;
        let listed: FxHashSet<_> = self.zero_counts.iter().collect();
        let is_in_table = |object: &Address| {
            listed.contains(object) || self.fresh.iter().any(|run| run.contains(object))
        };
        let missing = objects(memory, &occupied)
            .find(|object| memory.header(*object).field() == 0 && !is_in_table(object));
        missing.map_or(Ok(()), |object| {
            Err(format!("the object at {:#x} counts zero, but is not in the table", object.0))
        })
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        report_bytes(counters, "freed_by_count", self.tallies.freed_words);
        counters.insert("reconciliations".into(), self.tallies.reconciliations);
        counters.insert("root_count_operations".into(), 2 * self.tallies.root_increments);
        self.heap.report(counters);
    }
}
