//! Garbage-first collection (Detlefs, Flood, Heller and Printezis, ISMM 2004).
//!
//! The heap is regions of one size, each young or old. Every pause evacuates the young ones. Beside the
//! program, a thread marks a snapshot of the old ones. The emptiest of those become *candidates*, and the
//! thread builds a remembered set for each. *Mixed* pauses then evacuate as many as fit the goal.
//!
//! Every old slot that refers to a young object is in the barrier's log. Once the sets are built, every
//! live old slot that refers into another region that is a candidate is in its set, or in that log.
#![allow(unsafe_code)]

mod cycle;
mod evacuation;
mod goal;
mod job;
mod pause;
mod regions;

use std::ops::Range;
use std::time::Duration;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Action, Address, Allocator, Attachment, Barrier, Collector, Demand, Depth, Fragments, Operand,
    Part, Roots, Space, Store, Test, Walk,
};

use self::cycle::{Cycle, Phase};
use self::goal::Goal;
use self::job::MarkAndRebuild;
use self::pause::Heap;
use self::regions::{CANDIDATE, OLD, Regions, YOUNG};
use super::parts::{
    Budget, Concurrent, ONE_THREAD, Pacer, Pages, Phases, RememberedSet, SharedBitmap, Snapshot,
    SnapshotLog, TOKEN_SLICE, report_bytes, report_side_tables, total_words,
};
use crate::{CollectorEntry, OptionInfo, Settings, SetupError};

const OVERHEAD: usize = Snapshot::OVERHEAD + RememberedSet::OVERHEAD;
/// A pause of a millisecond can evacuate a few of these.
const REGION_BYTES: usize = 128 << 10;

const PAUSE: OptionInfo = OptionInfo {
    name: "pause",
    default: "10ms",
    summary: "the time within which a pause should end",
};
const TENURE: OptionInfo = OptionInfo {
    name: "tenure",
    default: "2",
    summary: "an object is promoted by the Nth pause that it survives",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "regional",
    summary: "As G1: evacuates young regions, and the emptiest old ones that fit a goal for the pause",
    options: &[PAUSE, TENURE, ONE_THREAD],
    build: |settings, budget| Ok(Box::new(Regional::new(settings, budget)?)),
};

struct Regional {
    heap: Heap,
    marks: SharedBitmap,
    concurrent: Concurrent<MarkAndRebuild>,
    /// What the program may still take before the next pause, and the ceiling that holds until then.
    quota: usize,
    ceiling: usize,
    /// After the last pause.
    room: usize,
    /// The barrier asks for a pause when it has logged this many more slots.
    slots_left: usize,
    /// Whether eden or the log is full.
    is_full: bool,
}

impl Regional {
    fn new(settings: &Settings, budget: Budget) -> Result<Self, SetupError> {
        let pause =
            settings.duration(PAUSE.name, Duration::from_micros(100)..=Duration::from_secs(60))?;
        let (tenure, threads) = (
            settings.number(TENURE.name, 1..=15)? as u32,
            Concurrent::<MarkAndRebuild>::threads(settings)?,
        );
        let regions = Regions::new(Pages::new(budget, OVERHEAD, REGION_BYTES)?)?;
        let (words, marks) = (&regions.pages.heap, SharedBitmap::covering(&regions.pages.heap)?);
        let job = MarkAndRebuild::new(
            words.clone(),
            Snapshot::new(words.clone(), marks.clone()),
            &regions.flags,
        );
        let mut heap = Heap {
            remembered: RememberedSet::covering(words.memory())?,
            regions,
            budget,
            allowance: 0,
            log: SnapshotLog::default(),
            cycle: Cycle::new(),
            goal: Goal::new(pause),
            tenure,
            promotion: Address::NULL..Address::NULL,
            set_words: 0,
            traced_words: 0,
            phases: Phases::new(&["evacuate", "mark", "cleanup", "rebuild"]),
            tallies: Default::default(),
        };
        heap.set_allowance(0);
        let concurrent = Concurrent::new(job, threads, Pacer::new(heap.room(), 1.5));
        let mut regional = Self {
            heap,
            marks,
            concurrent,
            quota: 0,
            ceiling: 0,
            room: 0,
            slots_left: 0,
            is_full: false,
        };
        regional.open_eden(Demand { depth: Depth::Usual, words: 0 });
        Ok(regional)
    }

    fn open_eden(&mut self, demand: Demand) {
        let heap = &self.heap;
        self.quota =
            heap.eden_words().max(demand.words.saturating_add(heap.regions.pages.block_words));
        (self.ceiling, self.room) = (heap.ceiling(demand.depth), heap.room());
        self.slots_left = Goal::slots_for(heap.goal.work() / 4);
    }

    fn take(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        let regions = &mut self.heap.regions;
        let is_large = regions.pages.is_large(words);
        self.quota =
            self.quota.checked_sub(if is_large { words } else { regions.pages.block_words })?;
        if is_large {
            return self.take_large(words);
        }
        let region = regions.take(YOUNG, self.ceiling)?;
        regions.give_back(allocator.cursor..allocator.limit);
        allocator.set_region(region);
        allocator.bump(words)
    }

    /// One that a pause could not scan in time begins old, so that the barrier logs its slots a few at a time.
    fn take_large(&mut self, words: usize) -> Option<Address> {
        let Heap { regions, goal, cycle, .. } = &mut self.heap;
        let is_old = words > Goal::slots_for(goal.work());
        let object = regions.take_large(words, if is_old { OLD } else { YOUNG }, self.ceiling)?;
        if is_old && cycle.phase == Phase::Marking {
            let _held = self.concurrent.background.hold();
            self.marks.bits().set_run(object, words);
        }
        Some(object)
    }

    fn shade(&mut self, object: Address) {
        let Heap { cycle, regions, log, .. } = &mut self.heap;
        if cycle.phase == Phase::Marking
            && regions.flags.of(object) & OLD != 0
            && !self.marks.bits().get(object)
        {
            log.push(object, |objects| self.concurrent.background.hold().snapshot.shade(objects));
        }
    }
}

// SAFETY: a pause starts from the roots, the log and the sets of what it evacuates, which by the invariant
// are all that refer there. Anything else is freed only if it was unreachable in a finished snapshot.
unsafe impl Collector for Regional {
    fn attach(&mut self, attachment: Attachment) {
        self.concurrent.attach(attachment);
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn barrier(&self) -> Barrier {
        let flags = self.heap.regions.flags.table();
        let tests = [
            Test::IsReference(Operand::New),
            Test::ByteHasAny(Operand::Holder, flags, OLD),
            Test::ByteHasAny(Operand::New, flags, YOUNG | CANDIDATE),
        ];
        Barrier::Parts(vec![
            SnapshotLog::barrier(self.heap.cycle.phase == Phase::Marking),
            Part::after(tests, Action::Call),
        ])
    }

    fn before_store(&mut self, store: Store) {
        store.old.into_iter().for_each(|old| self.shade(old));
    }

    fn after_store(&mut self, store: Store) {
        if !self.heap.remembered.contains(store.slot) {
            self.heap.remembered.insert(store.slot);
            self.slots_left = self.slots_left.saturating_sub(1);
        }
        if self.slots_left == 0 {
            self.is_full = true;
            self.concurrent.safepoint.raise();
        }
    }

    fn weak_was_read(&mut self, object: Address) {
        self.shade(object);
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        self.concurrent.keep_pace(self.room);
        let object = self.take(allocator, words);
        self.is_full |= object.is_none();
        object
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        let (heap, is_full, is_whole) =
            (&mut self.heap, std::mem::take(&mut self.is_full), demand.depth > Depth::Usual);
        heap.phases.start();
        heap.traced_words = 0;
        if !is_full
            && !is_whole
            && let Some(kind) = self.concurrent.help()
        {
            heap.phases.end(if heap.cycle.phase == Phase::Marking { "mark" } else { "rebuild" });
            return kind;
        }
        heap.regions.give_back(allocator.cursor..allocator.limit);
        *allocator = Allocator::default();
        let (pacer, mut job) = (&mut self.concurrent.pacer, self.concurrent.background.hold());
        let is_due = !is_whole && (!is_full || pacer.is_due(self.room));
        let mut kind = heap.collect_some(
            &mut job,
            roots,
            pacer,
            is_due,
            if is_full { 0 } else { TOKEN_SLICE },
        );
        let is_enough = |heap: &Heap| !is_whole && heap.has_room_for(demand);
        if !is_enough(heap) {
            heap.hurry(&mut job, roots, pacer, demand.depth, is_enough);
            kind = "stall";
        }
        if !is_enough(heap) {
            heap.collect_all(&mut job, roots, pacer, demand);
            kind = "full";
        }
        drop(job);
        self.concurrent.needs_help = false;
        self.open_eden(demand);
        kind
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, _: &str, _: usize) -> usize {
        self.heap.traced_words
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.heap.regions.used_words
            - allocator.region_words()
            - total_words([self.heap.promotion.clone()])
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(self.heap.regions.pages.fragments(self.used_words(allocator)))
    }

    fn limit(&self) -> u64 {
        self.heap.budget.bytes
    }

    fn touch(&mut self) {
        self.heap.regions.pages.touch();
    }

    fn occupied(&self, _: &Allocator) -> Vec<Range<Address>> {
        self.heap.regions.pages.occupied()
    }

    fn spaces(&self) -> Vec<Space> {
        self.heap.regions.spaces()
    }

    fn walk(&self, _: &Allocator) -> Walk<'_> {
        Walk::Reachable
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        let Heap { phases, log, tallies, cycle, allowance, .. } = &self.heap;
        phases.report(counters);
        log.report(counters);
        self.concurrent.report(counters);
        report_side_tables(counters, *allowance, OVERHEAD);
        report_bytes(counters, "copied", tallies.copied_words);
        report_bytes(counters, "promoted", tallies.promoted_words);
        counters.insert("old_regions_evacuated".into(), tallies.old_regions as u64);
        counters.insert("evacuation_failures".into(), tallies.failures);
        counters.insert("marking_cycles".into(), cycle.count);
    }
}
