//! Reference counting on Immix's heap, in brief pauses (Zhao, Blackburn and McKinley, PLDI 2022).
//!
//! Counts are brought up to date only in a pause. The barrier logs the first write to each old slot since
//! the last one, with the value that it had: the pause then counts the slot's last value and discounts its
//! first, however many came between. A new object has no count, and dies unseen unless a pause gives it one.
//!
//! So after a pause, an object's count is at least the number of roots and old slots that refer to it, or
//! is stuck. A thread applies the decrements. Now and then it also traces a snapshot, for which the same log
//! serves, to free cycles and objects with stuck counts. The end of a trace evacuates sparse blocks.
#![allow(unsafe_code)]

mod evacuation;
mod increments;
mod job;
mod pause;
mod tables;

use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Action, Address, Allocator, Attachment, Barrier, Collector, Demand, Depth, Fragments, Operand,
    Part, Roots, Space, Store, Test, WORD, Walk,
};

use self::job::Lazy;
use self::pause::Heap;
use self::tables::Tables;
use super::immix::MOST_THREADS;
use super::parts::{
    Budget, Concurrent, Job, LineSpace, Pacer, Phases, SLICE, Snapshot, SnapshotLog, TOKEN_SLICE,
    report_bytes, report_side_tables,
};
use super::sticky_immix::NURSERY;
use crate::{CollectorEntry, OptionInfo, Settings, SetupError};

const OVERHEAD: usize = LineSpace::OVERHEAD + Tables::OVERHEAD + Snapshot::OVERHEAD;
/// What a logged slot costs a pause, in surviving words.
const WORDS_FOR_A_SLOT: usize = 8;
/// Each trace of a last resort can fill only the room that the one before has freed.
const MOST_TRACES: usize = 8;

const SURVIVAL: OptionInfo = OptionInfo {
    name: "survival",
    default: "1MiB",
    summary: "a pause comes when this much is predicted to survive it; less makes pauses shorter",
};
const THREADS: OptionInfo = OptionInfo {
    name: "threads",
    default: "1",
    summary: "one works beside the program, and this many count in a pause; 0 does all in step",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "lxr",
    summary: "Counts references on Immix's heap in brief pauses, and traces cycles on a second thread",
    options: &[NURSERY, SURVIVAL, THREADS],
    build: |settings, budget| Ok(Box::new(Lxr::new(settings, budget)?)),
};

struct Lxr {
    heap: Heap,
    concurrent: Concurrent<Lazy>,
    most_survivor_words: usize,
    /// After the last pause.
    room: usize,
    /// Whether the nursery or the log is full.
    is_full: bool,
}

impl Lxr {
    fn new(settings: &Settings, budget: Budget) -> Result<Self, SetupError> {
        let words =
            |option: OptionInfo| settings.size(option.name, 512).map(|bytes| bytes as usize / WORD);
        let (nursery_words, most_survivor_words) = (words(NURSERY)?, words(SURVIVAL)?);
        let (threads, mut space) =
            (settings.number(THREADS.name, 0..=MOST_THREADS)?, LineSpace::new(budget, OVERHEAD)?);
        let tables = Tables::covering(&space)?;
        (space.cleared, space.survival) = (Some(tables.unlogged.clone()), 1.0);
        let job = Lazy::new(&tables, space.pages.block_count());
        let (modified, overwritten, old_roots, candidates) = Default::default();
        let mut heap = Heap {
            space,
            tables,
            budget,
            allowance: 0,
            nursery_words,
            threads,
            modified,
            overwritten,
            log: SnapshotLog::default(),
            old_roots,
            candidates,
            is_in_cycle: false,
            is_marking: false,
            old_words: 0,
            traced_words: 0,
            phases: Phases::new(&["increment", "decrement", "mark", "sweep", "evacuate"]),
            tallies: Default::default(),
        };
        let demand = Demand { depth: Depth::Usual, words: 0 };
        heap.set_allowance(demand);
        let concurrent = Concurrent::new(job, threads, Pacer::new(heap.space.room(), 1.1));
        let mut lxr = Self { heap, concurrent, most_survivor_words, room: 0, is_full: false };
        lxr.open_nursery(demand);
        Ok(lxr)
    }

    fn open_nursery(&mut self, demand: Demand) {
        let space = &mut self.heap.space;
        let predicted = (self.most_survivor_words as f64 / space.survival) as usize;
        space.open_nursery(self.heap.nursery_words.min(predicted), demand.words, true);
        self.room = space.room();
    }

    /// Answers the kind of the pause.
    fn collect_in_pause(
        &mut self,
        roots: &mut Roots,
        demand: Demand,
        new_words: usize,
        is_full: bool,
    ) -> &'static str {
        let (heap, pacer, mut job) =
            (&mut self.heap, &mut self.concurrent.pacer, self.concurrent.background.hold());
        let was_dry = !job.has_work();
        heap.space.flag_fresh_blocks();
        let survived = heap.count(&mut job, roots);
        heap.space.note_survival(survived, new_words);
        if !job.is_threaded() {
            heap.finish_decrements(&mut job);
        }
        if !is_full {
            job.work(TOKEN_SLICE);
            heap.take_freed(&mut job);
        }
        heap.note_end_of_cycle(&mut job, pacer, self.room);

        let is_enough =
            |heap: &Heap| demand.depth == Depth::Usual && heap.space.has_room_for(demand.words);
        if is_enough(heap) {
            return if heap.is_marking
                && was_dry
                && heap.try_to_end_marking(&mut job, roots, SLICE / 2)
            {
                "final-mark"
            } else if !heap.is_in_cycle && (!is_full || pacer.is_due(heap.space.room())) {
                heap.start_marking(&mut job, pacer, false);
                "initial-mark"
            } else {
                "count"
            };
        }
        heap.finish_decrements(&mut job);
        if !is_enough(heap) {
            heap.hurry(&mut job, roots, pacer);
        }
        if is_enough(heap) {
            return "stall";
        }
        for trace in 0..if demand.depth == Depth::LastResort { MOST_TRACES } else { 2 } {
            let taken = heap.space.pages.taken_words();
            heap.start_marking(&mut job, pacer, trace > 0);
            heap.hurry(&mut job, roots, pacer);
            heap.set_allowance(demand);
            if heap.space.has_room_for(demand.words)
                || trace > 0 && heap.space.pages.taken_words() >= taken
            {
                break;
            }
        }
        "full"
    }
}

// SAFETY: by the invariant, an object with no count after a pause is unreachable, and one that a finished
// snapshot has not marked is too. A move updates the roots and every slot that can refer to the object.
unsafe impl Collector for Lxr {
    fn attach(&mut self, attachment: Attachment) {
        if attachment.is_in_step {
            self.heap.threads = 0;
        }
        self.concurrent.attach(attachment);
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn barrier(&self) -> Barrier {
        let tests = [
            Test::BitIsSet(Operand::Slot, self.heap.tables.unlogged.table()),
            Test::EitherIsReference,
        ];
        Barrier::Parts(vec![Part::before(tests, Action::CallWithOld)])
    }

    fn before_store(&mut self, store: Store) {
        let heap = &mut self.heap;
        heap.tables.unlogged.bits().clear(store.slot);
        heap.overwritten.extend(store.old);
        heap.modified.push(store.slot);
        if heap.modified.len() * WORDS_FOR_A_SLOT > self.most_survivor_words {
            self.is_full = true;
            self.concurrent.safepoint.raise();
        }
    }

    fn weak_was_read(&mut self, object: Address) {
        if self.heap.is_marking && self.heap.tables.count(object) != 0 {
            self.heap
                .log
                .push(object, |objects| self.concurrent.background.hold().snapshot.shade(objects));
        }
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        let blocks = self.heap.space.touched.len();
        let object = self.heap.space.allocate(allocator, words);
        self.is_full |= object.is_none();
        if self.heap.is_in_cycle
            && (self.heap.space.touched.len() > blocks || self.heap.space.pages.is_large(words))
        {
            self.concurrent.keep_pace(self.room);
        }
        object
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        let is_full = std::mem::take(&mut self.is_full);
        self.heap.phases.start();
        self.heap.traced_words = 0;
        if !is_full
            && demand.depth == Depth::Usual
            && let Some(kind) = self.concurrent.help()
        {
            self.heap.phases.end(if self.heap.is_marking { "mark" } else { "sweep" });
            return kind;
        }
        let new_words = self.heap.space.close(allocator);
        let kind = self.collect_in_pause(roots, demand, new_words, is_full);
        self.concurrent.needs_help = false;
        self.open_nursery(demand);
        kind
    }

    fn tells_of_freeing(&self) -> bool {
        true
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, _: &str, _: usize) -> usize {
        self.heap.traced_words
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.heap.old_words + self.heap.space.new_words(allocator)
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(self.heap.space.pages.fragments(self.used_words(allocator)))
    }

    fn limit(&self) -> u64 {
        self.heap.budget.bytes
    }

    fn touch(&mut self) {
        self.heap.space.pages.touch();
    }

    fn occupied(&self, _: &Allocator) -> Vec<Range<Address>> {
        self.heap.space.occupied()
    }

    fn spaces(&self) -> Vec<Space> {
        self.heap.space.spaces()
    }

    fn walk(&self, _: &Allocator) -> Walk<'_> {
        Walk::Reachable
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        let Heap { phases, space, log, tallies, allowance, .. } = &self.heap;
        phases.report(counters);
        space.report(counters);
        log.report(counters);
        self.concurrent.report(counters);
        report_side_tables(counters, *allowance, OVERHEAD);
        report_bytes(counters, "copied", tallies.copied_words);
        report_bytes(counters, "promoted", tallies.promoted_words);
        report_bytes(counters, "freed_by_count", tallies.counted_words);
        report_bytes(counters, "swept", tallies.swept_words);
        let counts = [
            ("count_increments", tallies.increments),
            ("count_decrements", tallies.decrements),
            ("evacuations", tallies.evacuations),
            ("marking_cycles", tallies.cycles),
        ];
        counters.extend(counts.map(|(name, count)| (name.to_owned(), count)));
    }
}
