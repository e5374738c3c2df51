//! Incremental copying (Baker, CACM 1978).
//!
//! The program never holds a reference into from-space. A flip forwards the roots; after that the
//! read barrier forwards each reference as it is loaded, and each allocation pays for some scanning.
//! Copies grow from the bottom of to-space. New objects go at the top, and need no scanning.
//!
//! The flip comes early enough that to-space would hold all of from-space, as well as what the
//! program allocates before the scan is done. A pause is bounded by the roots, by the increment,
//! and by the largest object, which is copied at once but scanned in pieces. The last increments of
//! a cycle deal with the weak roots.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Address, Allocator, Barrier, Collector, Demand, Depth, Mapping, Memory, Roots, Space, WORD,
    witness,
};

use super::parts::{
    Budget, Phases, forward, forward_roots, forward_telling, halves, objects, report_bytes,
    scan_telling,
};
use crate::{CollectorEntry, OptionInfo};

const WORK: OptionInfo =
    OptionInfo { name: "work", default: "4", summary: "words scanned for each word allocated" };
const INCREMENT: OptionInfo = OptionInfo {
    name: "increment",
    default: "32KiB",
    summary: "allocation between increments; at most 1/64 of the heap",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "baker",
    summary: "Incremental copying beside the running program, with a read barrier, paced by allocation",
    options: &[WORK, INCREMENT],
    build: |settings, budget| {
        let (work, increment) =
            (settings.number(WORK.name, 1..=1000)?, settings.size(INCREMENT.name, 64)?);
        let half_words = budget.object_words(0) / 2;
        let mapping = Budget::reserve_heap(2 * half_words)?;
        let start = mapping.memory().range().start;
        Ok(Box::new(Baker {
            mapping,
            budget,
            work,
            increment_words: (increment as usize / WORD).min(half_words / 32),
            halves: [start, start.plus(half_words)],
            half_words,
            free: Cell::new(start),
            fresh: Vec::new(),
            fresh_words: 0,
            top: start.plus(half_words),
            cycle: None,
            flips: 0,
            forced_finishes: 0,
            copied_words: 0,
            barrier_words: Cell::new(0),
            phases: Phases::new(&["flip", "scan"]),
        }))
    },
};

struct Baker {
    mapping: Mapping,
    budget: Budget,
    work: usize,
    increment_words: usize,
    /// To-space comes first.
    halves: [Address; 2],
    half_words: usize,
    /// The end of the copies. Between cycles the program allocates from here on.
    free: Cell<Address>,
    /// What the program allocated during the last cycle, down to `top`.
    fresh: Vec<Range<Address>>,
    fresh_words: usize,
    top: Address,
    cycle: Option<Cycle>,
    flips: u64,
    forced_finishes: u64,
    /// By the cycles that are over.
    copied_words: usize,
    barrier_words: Cell<usize>,
    phases: Phases,
}

struct Cycle {
    /// The next copy to scan, and how many of its slots are done.
    scan: Address,
    slots_done: usize,
    /// The most that can be copied.
    condemned_words: usize,
    /// Then only weak roots still refer into from-space.
    has_copied_all: bool,
}

impl Baker {
    fn half(&self, index: usize) -> Range<Address> {
        self.halves[index]..self.halves[index].plus(self.half_words)
    }

    fn runs(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        let mut runs = self.fresh.clone();
        match (&self.cycle, runs.last_mut()) {
            (Some(_), Some(region)) if region.end == allocator.limit => {
                region.end = allocator.cursor
            }
            _ => {}
        }
        let bottom_end = if self.cycle.is_some() {
            self.free.get()
        } else {
            self.free.get().max(allocator.cursor)
        };
        runs.push(self.halves[0]..bottom_end);
        runs
    }

    fn close_region(&mut self, allocator: &mut Allocator) {
        match (&self.cycle, self.fresh.last_mut()) {
            (Some(_), Some(region)) if region.end == allocator.limit => {
                region.end = allocator.cursor;
                self.fresh_words -= allocator.region_words();
            }
            (None, _) => self.free.update(|free| free.max(allocator.cursor)),
            _ => {}
        }
        allocator.set_region(Address::NULL..Address::NULL);
    }

    /// Between cycles. It ends where the next flip is due, unless the program needs more than that.
    fn open_idle_region(&self, allocator: &mut Allocator, wanted: usize) {
        let (free, latest_flip) = (self.free.get(), self.half_words / (self.work + 1) * self.work);
        let taken = free.words_from(self.halves[0]) + self.fresh_words;
        let room = self.budget.allowance(taken + wanted, latest_flip).saturating_sub(taken);
        let room = room.max(wanted).max(self.increment_words).min(self.top.words_from(free));
        allocator.set_region(free..free.plus(room));
    }

    fn flip(&mut self, roots: &mut Roots) {
        let condemned_words =
            self.free.get().words_from(self.halves[0]) + std::mem::take(&mut self.fresh_words);
        self.fresh.clear();
        self.halves.swap(0, 1);
        let (memory, mut free) = (self.mapping.memory(), self.halves[0]);
        if witness::is_watched() {
            witness::remark(
                || "The flip: the halves change roles, and the collector copies what the roots refer to.",
            );
            forward_roots::<true>(memory, roots, &mut free);
        } else {
            forward_roots::<false>(memory, roots, &mut free);
        }
        self.free.set(free);
        // In a heap that grows, the top need not be so high that its pages are new each time.
        self.top = self.halves[0].plus(
            self.budget
                .allowance(condemned_words, self.half_words)
                .next_power_of_two()
                .min(self.half_words),
        );
        self.cycle = Some(Cycle {
            scan: self.halves[0],
            slots_done: 0,
            condemned_words,
            has_copied_all: false,
        });
        self.flips += 1;
        self.phases.end("flip");
    }

    /// Scans about `words` words, or copies twice that. Answers whether nothing is left to scan.
    fn scan(&mut self, words: usize) -> bool {
        if witness::is_watched() {
            self.scan_as::<true>(words)
        } else {
            self.scan_as::<false>(words)
        }
    }

    #[inline(never)]
    fn scan_as<const TELLS: bool>(&mut self, words: usize) -> bool {
        let (from_space, memory, mut free) = (self.half(1), self.mapping.memory(), self.free.get());
        let Some(cycle) = &mut self.cycle else { return true };
        let (scan_start, free_start) = (cycle.scan.plus(cycle.slots_done), free);
        let has_time = |scan: Address, free: Address| {
            scan.max(scan_start).words_from(scan_start) < words
                && free.words_from(free_start) / 2 < words
        };
        while cycle.scan < free && has_time(cycle.scan.plus(cycle.slots_done), free) {
            let extent = memory.extent(cycle.scan);
            if cycle.slots_done == 0 && extent.traced_slots <= LONG_OBJECT_SLOTS {
                let goes_on = |scan, free| {
                    has_time(scan, free) && memory.extent(scan).traced_slots <= LONG_OBJECT_SLOTS
                };
                cycle.scan = scan_telling::<TELLS>(
                    memory,
                    cycle.scan,
                    &mut free,
                    |object| from_space.contains(&object),
                    goes_on,
                );
                continue;
            }
            let piece =
                cycle.slots_done..extent.traced_slots.min(cycle.slots_done + LONG_OBJECT_SLOTS);
            for edge in piece.clone().map(|slot| memory.edge(cycle.scan.plus(1 + slot))) {
                let target = edge.target().filter(|target| from_space.contains(target));
                if let Some(target) = target {
                    edge.point_to(forward_telling::<TELLS>(
                        memory,
                        Some(edge.address()),
                        target,
                        &mut free,
                    ));
                }
            }
            (cycle.scan, cycle.slots_done) = if piece.end < extent.traced_slots {
                (cycle.scan, piece.end)
            } else {
                (cycle.scan.plus(extent.words), 0)
            };
        }
        self.free.set(free);
        cycle.scan == free
    }

    /// Follows the scan. Answers whether `most` weak roots were all that were left.
    fn update_weak(&mut self, roots: &mut Roots, most: usize) -> bool {
        self.cycle.iter_mut().for_each(|cycle| cycle.has_copied_all = true);
        let memory = self.memory();
        roots.update_some_weak_within(&self.half(1), most, |it| memory.header(it).forwarded())
    }

    fn finish(&mut self, roots: &mut Roots) {
        if self.cycle.is_some() {
            self.scan(usize::MAX);
            self.update_weak(roots, usize::MAX);
            self.copied_words += self.free.get().words_from(self.halves[0]);
            self.cycle = None;
            self.phases.end("scan");
        }
    }

    /// Gives the program a region at the top, if that leaves room for all that may yet be copied.
    fn open_fresh_region(&mut self, allocator: &mut Allocator, words: usize) -> bool {
        let Some(cycle) = &self.cycle else { return false };
        let has_room = self.halves[0].plus(cycle.condemned_words + words) <= self.top;
        if has_room {
            let region = Address(self.top.0 - words * WORD)..self.top;
            self.top = region.start;
            self.fresh.push(region.clone());
            self.fresh_words += words;
            allocator.set_region(region);
        }
        has_room
    }
}

/// Updating a weak root counts as scanning this much.
const WORDS_FOR_A_WEAK_ROOT: usize = 4;
/// An object with more slots than this is scanned in pieces of this many.
const LONG_OBJECT_SLOTS: usize = 256;

// SAFETY: from-space is given up only when every copy has been scanned, and until then the barrier
// keeps every reference into it from the program.
unsafe impl Collector for Baker {
    fn memory(&self) -> Memory<'_> {
        self.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        Barrier::Forwarding {
            from_space: if self.cycle.is_some() {
                self.half(1)
            } else {
                Address::NULL..Address::NULL
            },
        }
    }

    fn forward(&self, object: Address) -> Address {
        let mut free = self.free.get();
        let copy = forward(self.memory(), object, &mut free);
        self.barrier_words.update(|words| words + free.words_from(self.free.replace(free)));
        copy
    }

    fn needs_strong_roots(&self, depth: Depth) -> bool {
        self.cycle.is_none() || depth > Depth::Usual
    }

    fn has_copied_all(&self) -> bool {
        self.cycle.as_ref().is_none_or(|cycle| cycle.has_copied_all)
    }

    fn settle(&mut self) {
        self.scan(usize::MAX);
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        if allocator.cursor == Address::NULL {
            self.open_idle_region(allocator, 0);
        }
        allocator.bump(words)
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.phases.start();
        self.close_region(allocator);
        let region_words = self.increment_words.max(demand.words);
        let kind = if demand.depth > Depth::Usual {
            // A cycle under way keeps what has died since its flip.
            self.finish(roots);
            self.flip(roots);
            "full"
        } else {
            let kind = if self.cycle.is_none() { "flip" } else { "increment" };
            if self.cycle.is_none() {
                self.flip(roots);
            }
            let words = self.work.saturating_mul(region_words);
            if !(self.scan(words) && self.update_weak(roots, words.div_ceil(WORDS_FOR_A_WEAK_ROOT)))
            {
                self.phases.end("scan");
                if self.open_fresh_region(allocator, region_words) {
                    return kind;
                }
                self.forced_finishes += 1;
                "forced-finish"
            } else {
                kind
            }
        };
        self.finish(roots);
        if self.fresh.is_empty() {
            self.top = self.half(0).end;
        }
        self.open_idle_region(allocator, demand.words);
        kind
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, kind: &str, used_words: usize) -> usize {
        if kind == "forced-finish" { used_words } else { 0 }
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        let region_words = if self.cycle.is_some() { allocator.region_words() } else { 0 };
        let bottom = self.cycle.as_ref().map_or_else(
            || self.free.get().max(allocator.cursor).words_from(self.halves[0]),
            |cycle| cycle.condemned_words,
        );
        bottom + self.fresh_words - region_words
    }

    fn limit(&self) -> u64 {
        self.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        self.runs(allocator)
    }

    fn verify(&self, allocator: &Allocator, roots: &Roots) -> Result<(), String> {
        let Some(cycle) = &self.cycle else { return Ok(()) };
        let (memory, from_space, grey) = (self.memory(), self.half(1), cycle.scan..self.free.get());
        let mut offender = roots.strong.iter().copied().find(|root| from_space.contains(root));
        for object in objects(memory, &self.runs(allocator)).filter(|object| !grey.contains(object))
        {
            memory.scan(object, |_, target| {
                offender = offender.or(Some(target).filter(|target| from_space.contains(target)))
            });
        }
        offender.map_or(Ok(()), |object| {
            Err(format!("a root or a scanned object refers to {:#x} in from-space", object.0))
        })
    }

    fn spaces(&self) -> Vec<Space> {
        halves(self.memory())
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        counters.insert("flips".into(), self.flips);
        counters.insert("forced_finishes".into(), self.forced_finishes);
        let in_cycle =
            self.cycle.as_ref().map_or(0, |_| self.free.get().words_from(self.halves[0]));
        report_bytes(counters, "copied", self.copied_words + in_cycle);
        report_bytes(counters, "barrier_copied", self.barrier_words.get());
        report_bytes(counters, "side_table", 2 * self.fresh.capacity());
        self.phases.report(counters);
    }
}
