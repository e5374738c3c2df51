//! Snapshot-at-the-beginning marking, and sweeping, on a second thread (Yuasa, 1990).
//!
//! A cycle has two short pauses. The first shades the roots, and turns on a barrier that logs each
//! reference that is overwritten. The second comes when the marker has run dry: it shades the rest of the
//! log, and if that leaves nothing to do, the sweep begins. So whatever was reachable at the first pause is
//! marked by the second, and so is whatever was allocated between them. Nothing ever moves.
#![allow(unsafe_code)]

mod job;
mod space;
mod sweep;

use std::mem::take;
use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    self, Address, Allocator, Attachment, Barrier, Collector, Demand, Depth, Fragments, Roots,
    Store, Walk, witness,
};

use self::job::MarkAndSweep;
use self::space::Space;
use super::parts::{
    Bitmap, Budget, Concurrent, Job, ONE_THREAD, Pacer, Pages, Phases, SLICE, SharedBitmap,
    Snapshot, SnapshotLog, TOKEN_SLICE, report_bytes, report_side_tables,
};
use crate::CollectorEntry;

const OVERHEAD: usize = Snapshot::OVERHEAD + Bitmap::OVERHEAD;
const BLOCK_BYTES: usize = 32 << 10;
/// What the program sweeps at a time when no thread does it: enough to end long before the room does.
const SWEEP_SLICE: usize = 4096;

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "concurrent-mark",
    summary: "Marks a snapshot of the heap and sweeps, on a second thread",
    options: &[ONE_THREAD],
    build: |settings, budget| {
        let threads = Concurrent::<MarkAndSweep>::threads(settings)?;
        let pages = Pages::new(budget, OVERHEAD, BLOCK_BYTES)?;
        let (marks, allowance) =
            (SharedBitmap::covering(&pages.heap)?, pages.allowance(budget, 0, 0, 0));
        let gaps = SharedBitmap::covering(&pages.heap)?;
        let job = MarkAndSweep::new(gaps.clone(), Snapshot::new(pages.heap.clone(), marks.clone()));
        Ok(Box::new(ConcurrentMark {
            concurrent: Concurrent::new(job, threads, Pacer::new(allowance, 1.0)),
            space: Space::new(pages, [marks.clone(), gaps], allowance),
            marks,
            budget,
            phase: Phase::Idle,
            log: SnapshotLog::default(),
            used_at_snapshot: 0,
            live_words: 0,
            was_refused: false,
            traced_words: 0,
            phases: Phases::new(&["mark", "sweep"]),
            cycles: 0,
            swept_words: 0,
        }))
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    Marking,
    /// Until the program has fetched all that the sweep found.
    Sweeping,
}

struct ConcurrentMark {
    space: Space,
    marks: SharedBitmap,
    budget: Budget,
    concurrent: Concurrent<MarkAndSweep>,
    phase: Phase,
    log: SnapshotLog,
    used_at_snapshot: usize,
    /// In the last snapshot.
    live_words: usize,
    was_refused: bool,
    /// By the traces that the last pause has ended.
    traced_words: usize,
    phases: Phases,
    cycles: u64,
    swept_words: usize,
}

impl ConcurrentMark {
    fn start_marking(&mut self, allocator: &mut Allocator, roots: &Roots) {
        self.space.change_colour(allocator, true);
        (self.phase, self.used_at_snapshot) = (Phase::Marking, self.space.used_words);
        let mut job = self.concurrent.background.hold();
        job.snapshot.words = 0;
        witness::remark(
            || "A trace begins: the collector marks what the roots refer to. Until it ends, the barrier logs each reference that is overwritten, and new objects count as marked.",
        );
        job.snapshot.shade(roots.strong.iter().copied());
        job.final_mark = Some(self.concurrent.safepoint.clone());
        self.concurrent.pacer.start(self.space.room(), self.used_at_snapshot, job.progress());
        self.cycles += 1;
    }

    /// Marks up to `budget` words. If that ends the trace it starts the sweep, and answers true.
    fn try_to_end_marking(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        budget: usize,
    ) -> bool {
        let (space, mut job) = (&mut self.space, self.concurrent.background.hold());
        job.snapshot.shade(self.log.objects.drain(..));
        job.work(budget);
        if job.has_work() {
            return false;
        }
        roots.update_weak(|object| self.marks.bits().get(object).then_some(object));
        self.concurrent.pacer.finish(space.room(), job.progress(), job.is_threaded());
        self.concurrent.safepoint.lower();
        space.change_colour(allocator, false);
        (self.phase, self.live_words, job.final_mark) = (Phase::Sweeping, job.snapshot.words, None);
        self.traced_words += self.live_words;
        self.swept_words += self.used_at_snapshot - self.live_words;
        space.used_words -= self.used_at_snapshot - self.live_words;
        space.allowance = self.budget.allowance(self.live_words, space.pages.capacity());
        // What was filled lately has the most garbage.
        let lists = [take(&mut space.filled), space.take_ready(), take(&mut job.full)];
        job.unswept.extend(lists.into_iter().filter(|blocks| !blocks.is_empty()));
        job.unswept_large = take(&mut job.large);
        job.unswept_large.append(&mut space.large);
        space.set_reserve(self.live_words);
        true
    }

    /// Sweeps up to `budget` words, and fetches some of what has been found.
    fn sweep(&mut self, budget: usize) {
        let mut job = self.concurrent.background.hold();
        job.work(budget);
        self.space.fetch(&mut job.found);
        if !job.has_work() && job.found.is_empty() {
            drop(job);
            self.phase = Phase::Idle;
            self.grow_for(0);
            self.concurrent.pacer.set_room(self.space.room());
        }
    }

    /// A heap that grows must have free pages, whatever its gaps come to.
    fn grow_for(&mut self, words: usize) {
        let least = self.space.pages.allowance(self.budget, self.live_words, words, 0);
        self.space.allowance = self.space.allowance.max(least);
    }

    fn has_room(&mut self, allocator: &mut Allocator, words: usize) -> bool {
        self.space.pages.is_large(words)
            && self.space.pages.has_room_for(words, self.space.allowance)
            || self.space.make_room(allocator, words)
    }

    /// Goes on with the cycle under way, to its end or until there is room for `wanted` words.
    fn hurry(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        wanted: Option<usize>,
    ) -> bool {
        if self.phase == Phase::Marking {
            self.try_to_end_marking(allocator, roots, usize::MAX);
            self.phases.end("mark");
        }
        while self.phase == Phase::Sweeping
            && !wanted.is_some_and(|words| self.has_room(allocator, words))
        {
            self.sweep(SWEEP_SLICE);
        }
        self.phases.end("sweep");
        wanted.is_some_and(|words| self.has_room(allocator, words))
    }

    /// One step of the cycle, while there is room.
    fn advance(&mut self, allocator: &mut Allocator, roots: &mut Roots) -> &'static str {
        if self.concurrent.background.is_threaded
            && let Some(kind) = self.concurrent.help()
        {
            self.phases.end("mark");
            return kind;
        }
        let is_wanted =
            take(&mut self.concurrent.needs_help) || !self.concurrent.background.has_work();
        let budget = if is_wanted { SLICE } else { TOKEN_SLICE };
        let partial = self.concurrent.kind_of_help();
        let (kind, phase) = match self.phase {
            Phase::Idle => {
                self.start_marking(allocator, roots);
                ("initial-mark", "mark")
            }
            Phase::Marking => (
                if self.try_to_end_marking(allocator, roots, budget) {
                    "final-mark"
                } else {
                    partial
                },
                "mark",
            ),
            Phase::Sweeping => {
                self.sweep(budget);
                (partial, "sweep")
            }
        };
        self.phases.end(phase);
        kind
    }

    fn shade(&mut self, object: Address) {
        if self.phase == Phase::Marking && !self.marks.bits().get(object) {
            self.log
                .push(object, |objects| self.concurrent.background.hold().snapshot.shade(objects));
        }
    }

    #[inline(never)]
    fn allocate_afar(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        let background = &self.concurrent.background;
        if self.phase == Phase::Sweeping
            && !(background.is_threaded && background.has_work() && self.space.room() > words)
        {
            self.sweep(SWEEP_SLICE);
        }
        match self.phase {
            Phase::Idle if self.concurrent.pacer.is_due(self.space.room()) => {
                self.concurrent.safepoint.raise()
            }
            // In step, the marker may have run dry before the log came.
            Phase::Marking if !self.concurrent.background.has_work() => {
                self.concurrent.safepoint.raise()
            }
            Phase::Marking => self.concurrent.keep_pace(self.space.room()),
            Phase::Idle | Phase::Sweeping => {}
        }
        if self.space.pages.is_large(words) {
            // The marks of small pages lie in one group with those of their neighbours.
            let _held =
                (self.space.pages.page_words() < 64).then(|| self.concurrent.background.hold());
            if let Some(object) = self.space.allocate_large(words) {
                return Some(object);
            }
        }
        self.space.make_room(allocator, words).then(|| {
            allocator.bump(words).or_else(|| self.space.allocate_nearby(allocator, words))
        })?
    }
}

// SAFETY: only what a finished trace left unmarked is handed out. Such an object was unreachable in the
// snapshot, and no weak reference has given it to the program since. The thread writes only side tables.
unsafe impl Collector for ConcurrentMark {
    fn attach(&mut self, attachment: Attachment) {
        self.concurrent.attach(attachment);
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn barrier(&self) -> Barrier {
        Barrier::Parts(vec![SnapshotLog::barrier(self.phase == Phase::Marking)])
    }

    fn before_store(&mut self, store: Store) {
        store.old.into_iter().for_each(|old| self.shade(old));
    }

    fn weak_was_read(&mut self, object: Address) {
        self.shade(object);
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        let is_large = self.space.pages.is_large(words);
        let nearby = (!is_large).then(|| self.space.allocate_nearby(allocator, words));
        let object = nearby.flatten().or_else(|| self.allocate_afar(allocator, words));
        self.was_refused = object.is_none();
        object
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.phases.start();
        self.traced_words = 0;
        let is_whole = demand.depth > Depth::Usual;
        if !take(&mut self.was_refused) && !is_whole {
            return self.advance(allocator, roots);
        }
        self.concurrent.needs_help = false;
        let wanted = (!is_whole).then_some(demand.words);
        if self.hurry(allocator, roots, wanted) {
            return "stall";
        }
        self.start_marking(allocator, roots);
        if !self.hurry(allocator, roots, wanted) {
            self.grow_for(demand.words);
        }
        if demand.depth == Depth::LastResort {
            self.space.reserve = 0;
        }
        "full"
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, _: &str, _: usize) -> usize {
        self.traced_words
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.space.used_words - self.space.unused_words(allocator)
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(self.space.pages.fragments(self.used_words(allocator)))
    }

    fn limit(&self) -> u64 {
        self.budget.bytes
    }

    fn touch(&mut self) {
        self.space.pages.touch();
    }

    fn occupied(&self, _: &Allocator) -> Vec<Range<Address>> {
        self.space.occupied()
    }

    fn spaces(&self) -> Vec<heap::Space> {
        self.space.pages.spaces(|block| (!self.space.pages.is_in_run(block)).then_some("block"))
    }

    fn walk(&self, _: &Allocator) -> Walk<'_> {
        Walk::Reachable
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        self.phases.report(counters);
        self.concurrent.report(counters);
        self.log.report(counters);
        report_side_tables(counters, self.space.allowance, OVERHEAD);
        report_bytes(counters, "swept", self.swept_words);
        counters.insert("marking_cycles".into(), self.cycles);
    }
}
