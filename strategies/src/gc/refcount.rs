//! Immediate reference counting (Collins, CACM 1960), with the stack counted too.
//!
//! An object's count is the number of slots that refer to it, and it is freed the moment that
//! falls to zero. Counting cannot free a cycle, nor an object whose count has stuck. By default a
//! backup trace frees both when the heap fills, and sets every count right again.
#![allow(unsafe_code)]

use std::ops::Range;

use rustc_hash::FxHashMap;
use somlab_vm::Counters;
use somlab_vm::heap::{
    Act, Address, Allocator, BRIEF_WORDS, Barrier, Collector, Demand, Fragments, FreeLists,
    Freeing, Memory, Roots, witness,
};

use super::parts::{BITS, Counts, SweptHeap, audit, fragments, report_bytes};
use crate::{CollectorEntry, OptionInfo};

const CYCLES: OptionInfo = OptionInfo {
    name: "cycles",
    default: "trace",
    summary: "trace to collect them, or leak and report it",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "refcount",
    summary: "Immediate reference counting, stack included; a backup trace frees cycles",
    options: &[BITS, CYCLES],
    build: |settings, budget| {
        let counts = Counts::new(settings)?;
        let traces = settings.choice(CYCLES.name, &[("trace", true), ("leak", false)])?;
        Ok(Box::new(Refcount {
            heap: SweptHeap::new(budget, &["recount"])?,
            counts,
            traces,
            interrupted: None,
            freed_words: 0,
            decrements: 0,
        }))
    },
};

struct Refcount {
    heap: SweptHeap,
    counts: Counts,
    traces: bool,
    interrupted: Option<Dead>,
    freed_words: usize,
    decrements: u64,
}

/// An object to free, and the index of the next. The others wait on a list threaded through their
/// own headers, so a chain of any length needs no stack.
struct Dead(Address, u32);

const END: u32 = u32::MAX;

impl Refcount {
    /// Frees the dead, and whatever dies with them. Answers the words that it read, unless those
    /// would be more than `most`.
    #[inline(always)]
    fn free<const TELLS: bool>(
        &mut self,
        lists: &mut FreeLists,
        first: Dead,
        most: usize,
    ) -> Option<usize> {
        let (memory, Dead(mut dead, mut waiting), mut read) =
            (self.heap.mapping.memory(), first, 0);
        loop {
            read += 1 + memory.extent(dead).traced_slots;
            if read > most {
                self.interrupted = Some(Dead(dead, waiting));
                return None;
            }
            let words = memory.scan(dead, |_, target| {
                self.decrements += 1;
                if self.counts.decrement(memory, target) {
                    memory.set_header(target, memory.header(target).with_link(waiting));
                    waiting = memory.index(target) as u32;
                }
            });
            if TELLS {
                witness::tell(Act::Frees(dead..dead.plus(1), Freeing::Uncounted));
            }
            self.heap.space.free(memory, lists, dead, words);
            self.freed_words += words;
            if waiting == END {
                return Some(read);
            }
            dead = memory.range().start.plus(waiting as usize);
            waiting = memory.header(dead).link();
        }
    }

    #[inline(always)]
    fn release<const TELLS: bool>(&mut self, lists: &mut FreeLists, object: Address) -> bool {
        self.counts.decrement(self.heap.mapping.memory(), object)
            && self.free::<TELLS>(lists, Dead(object, END), BRIEF_WORDS).is_none()
    }

    /// A weak root holds a count, so that no object is freed under it. Without a trace, the object
    /// is garbage if weak roots hold all that it has.
    fn clear_weak_roots(&mut self, lists: &mut FreeLists, roots: &mut Roots) {
        let mut weak_counts = FxHashMap::<_, u64>::default();
        roots
            .weak
            .iter()
            .flatten()
            .for_each(|&object| *weak_counts.entry(object).or_default() += 1);
        weak_counts.retain(|&object, weak| {
            self.counts.get(self.heap.mapping.memory(), object) == Some(*weak)
        });
        roots.update_weak(|object| {
            let is_garbage = weak_counts.contains_key(&object);
            if is_garbage {
                self.count_runs_out(lists, object);
            }
            (!is_garbage).then_some(object)
        });
    }
}

fn counted(roots: &Roots) -> impl Iterator<Item = Address> {
    roots.strong.iter().chain(roots.weak.iter().flatten()).copied()
}

// SAFETY: an object is freed only when no slot refers to it, or when a trace did not reach it.
unsafe impl Collector for Refcount {
    fn memory(&self) -> Memory<'_> {
        self.heap.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        self.counts.barrier(true)
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        self.heap.allocate(allocator, words)
    }

    fn count_overflows(&mut self, object: Address) {
        self.counts.increment(self.heap.mapping.memory(), object);
    }

    fn count_runs_out(&mut self, lists: &mut FreeLists, object: Address) {
        let release =
            if witness::is_watched() { Self::release_watched } else { Self::release_briefly };
        if release(self, lists, object) {
            self.finish_release(lists);
        }
    }

    fn release_briefly(&mut self, lists: &mut FreeLists, object: Address) -> bool {
        self.release::<false>(lists, object)
    }

    fn release_watched(&mut self, lists: &mut FreeLists, object: Address) -> bool {
        self.release::<true>(lists, object)
    }

    fn tells_of_freeing(&self) -> bool {
        true
    }

    fn finish_release(&mut self, lists: &mut FreeLists) -> (usize, &'static str) {
        let rest = self.interrupted.take().and_then(|dead| match witness::is_watched() {
            true => self.free::<true>(lists, dead, usize::MAX),
            false => self.free::<false>(lists, dead, usize::MAX),
        });
        (rest.unwrap_or(0), "cascade")
    }

    fn decrements_in_freeing(&self) -> u64 {
        self.decrements
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        if self.traces {
            witness::remark(
                || "Counting cannot free a cycle, nor an object whose count has stuck. So a backup trace marks what the roots reach.",
            );
            self.heap.mark(roots);
            self.counts.recount(&mut self.heap, counted(roots));
        } else {
            self.clear_weak_roots(&mut allocator.free_lists, roots);
            witness::remark(
                || "There is no backup trace, so every object that has a count is taken as marked.",
            );
            // Every object is kept, so the sweep only joins free cells that lie side by side.
            for run in self.heap.occupied(allocator) {
                self.heap.marker.marks().set_run(run.start, run.end.words_from(run.start));
            }
        }
        self.heap.sweep(allocator, demand);
        if self.traces { "backup-trace" } else { "coalesce" }
    }

    fn forced_work(&self, _: &str, used_words: usize) -> usize {
        used_words
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(fragments(self.memory(), &self.occupied(allocator)))
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.heap.space.used_words(allocator)
    }

    fn limit(&self) -> u64 {
        self.heap.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        self.heap.occupied(allocator)
    }

    fn frees_all_garbage(&self) -> bool {
        self.traces
    }

    fn verify(&self, allocator: &Allocator, roots: &Roots) -> Result<(), String> {
        audit::check_counts(
            self.memory(),
            &self.heap.occupied(allocator),
            &self.counts,
            counted(roots),
        )
    }

    fn report(&self, allocator: &Allocator, counters: &mut Counters) {
        report_bytes(counters, "freed_by_count", self.freed_words);
        self.heap.report(counters);
        if !self.traces {
            let leak = audit::leak(self.memory(), &self.heap.occupied(allocator), &self.counts);
            counters.insert("leaked_objects".into(), leak.objects);
            counters.insert("stuck_objects".into(), leak.stuck_objects);
            report_bytes(counters, "leaked", leak.words);
        }
    }
}
