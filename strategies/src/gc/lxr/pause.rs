//! What happens in a pause, while the collector's thread is held.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

use somlab_vm::heap::{Address, Demand, Depth, Roots, witness};

use super::evacuation::evacuate;
use super::increments::{self, Order};
use super::job::{Lazy, Phase};
use super::tables::{CANDIDATE, STUCK, Tables};
use crate::gc::parts::{Budget, Held, Job, LineSpace, Pacer, Phases, SnapshotLog, State};

/// A trace evacuates at most this share of the heap, unless the heap is about to run out.
const EVACUATED_ONE_IN: usize = 16;

pub struct Heap {
    pub space: LineSpace,
    pub tables: Tables,
    pub budget: Budget,
    pub allowance: usize,
    pub nursery_words: usize,
    pub threads: usize,
    /// Since the last pause: the slots that were written, and what each held before its first write.
    pub modified: Vec<Address>,
    pub overwritten: Vec<Address>,
    /// What the program has read through weak references, during a trace.
    pub log: SnapshotLog,
    /// Each has a count until the next pause.
    pub old_roots: Vec<Address>,
    pub candidates: Vec<usize>,
    /// From the start of a trace until a pause finds its sweep over.
    pub is_in_cycle: bool,
    pub is_marking: bool,
    /// Of all objects that have a count.
    pub old_words: usize,
    /// By the traces that the last pause has ended.
    pub traced_words: usize,
    pub phases: Phases,
    pub tallies: Tallies,
}

#[derive(Default)]
pub struct Tallies {
    pub promoted_words: usize,
    pub copied_words: usize,
    pub counted_words: usize,
    pub swept_words: usize,
    pub increments: u64,
    pub decrements: u64,
    pub evacuations: u64,
    pub cycles: u64,
}

impl Heap {
    /// Brings the counts up to date, but for the decrements. Answers the young words that survived.
    pub fn count(&mut self, job: &mut Held<Lazy>, roots: &mut Roots) -> usize {
        self.take_freed(job);
        let (tables, is_black) =
            (&self.tables, matches!(job.phase, Phase::Marking | Phase::Sweeping));
        let order = Order {
            tables,
            slots: &self.modified,
            is_black,
            has_candidates: !self.candidates.is_empty(),
            threads: self.threads,
        };
        let mut outcome = increments::apply(&mut self.space, &mut roots.strong, order);
        self.modified.clear();
        job.remembered.slots.append(&mut outcome.remembered);
        // Only a pause can clear a weak reference, so its object must wait for a trace.
        roots.update_new_weak(|object| {
            let object = tables.heap.memory().header(object).forwarded().unwrap_or(object);
            (tables.count(object) != 0).then(|| tables.set_count(object, STUCK)).map(|()| object)
        });
        let capacity = self.overwritten.len() + 2 * self.old_roots.len();
        self.overwritten.append(&mut self.old_roots);
        job.add_decrements(std::mem::replace(&mut self.overwritten, Vec::with_capacity(capacity)));
        self.old_roots.extend(&roots.strong);
        self.phases.end("increment");

        let dead = self.space.new_large.drain(..).filter(|object| tables.count(object.start) == 0);
        dead.for_each(|object| self.space.pages.release_large(object));
        self.review_touched();
        if job.phase == Phase::Sweeping {
            job.uncleared = self.space.pages.extents();
        }
        self.old_words += outcome.promoted_words;
        self.tallies.promoted_words += outcome.promoted_words;
        self.tallies.copied_words += outcome.copied_words;
        self.tallies.increments += outcome.increments as u64;
        self.phases.end("sweep");
        outcome.promoted_words
    }

    fn live_words_of(&self, block: usize) -> usize {
        self.tables.live_words[block].load(Relaxed).into()
    }

    fn review_touched(&mut self) {
        for block in self.space.take_touched() {
            let live_words = self.live_words_of(block);
            let free_lines = if live_words > 0 {
                self.space.lines.count_free(self.space.pages.block(block))
            } else {
                0
            };
            self.space.review(block, live_words, free_lines);
        }
    }

    /// Puts what has been freed lazily back in use.
    pub fn take_freed(&mut self, job: &mut Held<Lazy>) {
        self.tallies.decrements = job.decrements;
        let freed = &mut job.freed;
        for block in freed.blocks.drain(..) {
            let (lines, known) =
                (usize::from(take(&mut freed.lines[block])) - 1, self.space.blocks[block]);
            let is_candidate = self.space.flags[block].load(Relaxed) & CANDIDATE != 0;
            // The lines of the others are going to be counted afresh.
            if matches!(known.state, State::Recyclable | State::Full) && !is_candidate {
                self.space.review(block, self.live_words_of(block), known.free_lines + lines);
            }
        }
        freed.large.drain(..).for_each(|object| self.space.pages.release_large(object));
        let (counted, swept) = (take(&mut freed.counted_words), take(&mut freed.swept_words));
        self.old_words -= counted + swept;
        self.tallies.counted_words += counted;
        self.tallies.swept_words += swept;
    }

    pub fn finish_decrements(&mut self, job: &mut Held<Lazy>) {
        job.decrement_some(usize::MAX);
        self.take_freed(job);
        self.phases.end("decrement");
    }

    pub fn is_fragmented(&self) -> bool {
        self.space.is_short_of_free_blocks()
            || 3 * self.space.trapped_words(self.old_words)
                > self.allowance.saturating_sub(self.old_words)
    }

    pub fn start_marking(&mut self, job: &mut Held<Lazy>, pacer: &mut Pacer, is_short: bool) {
        let room = self.space.evacuation_room(self.allowance);
        if is_short {
            self.candidates = self.space.sparsest(7, room);
        } else if self.is_fragmented() {
            self.candidates =
                self.space.sparsest(4, (room / 2).min(self.allowance / EVACUATED_ONE_IN));
        }
        self.candidates.iter().for_each(|&block| self.space.flag(block, CANDIDATE));
        job.remembered.has_candidates = !self.candidates.is_empty();
        witness::remark(
            || "A trace begins, to find the cycles and the objects with stuck counts that counting cannot free.",
        );
        job.start_marking(&self.old_roots);
        pacer.start(self.space.room(), self.old_words, job.progress());
        (self.is_in_cycle, self.is_marking) = (true, true);
        self.tallies.cycles += 1;
        self.phases.end("mark");
    }

    /// Answers whether `budget` was enough to end the trace.
    pub fn try_to_end_marking(
        &mut self,
        job: &mut Held<Lazy>,
        roots: &mut Roots,
        budget: usize,
    ) -> bool {
        job.snapshot.shade(self.log.objects.drain(..));
        let is_over = job.mark(budget);
        if is_over {
            roots.update_weak(|object| self.tables.marks.bits().get(object).then_some(object));
            job.start_sweeping(self.space.pages.extents());
            self.is_marking = false;
            self.traced_words += take(&mut job.snapshot.words);
        }
        self.phases.end("mark");
        if is_over && !self.candidates.is_empty() {
            self.finish_decrements(job);
            let slots = take(&mut job.remembered.slots);
            let evacuate = if witness::is_watched() { evacuate::<true> } else { evacuate::<false> };
            self.tallies.copied_words +=
                evacuate(&mut self.space, &self.tables, &self.candidates, &slots, roots);
            self.tallies.evacuations += 1;
            self.old_roots.clone_from(&roots.strong);
            self.space.touched.append(&mut self.candidates);
            self.review_touched();
            job.uncleared = self.space.pages.extents();
            self.phases.end("evacuate");
        }
        is_over
    }

    pub fn note_end_of_cycle(
        &mut self,
        job: &mut Held<Lazy>,
        pacer: &mut Pacer,
        room_before: usize,
    ) {
        if self.is_in_cycle && job.phase == Phase::Idle {
            self.is_in_cycle = false;
            pacer.finish(room_before, job.progress(), job.is_threaded());
            self.set_allowance(Demand { depth: Depth::Usual, words: 0 });
            pacer.set_room(self.space.room());
        }
    }

    pub fn set_allowance(&mut self, demand: Demand) {
        self.allowance = self.space.pages.allowance(
            self.budget,
            self.old_words,
            demand.words,
            self.nursery_words,
        );
        self.space.set_ceiling(self.allowance, demand.depth != Depth::LastResort);
    }

    /// Does all that the thread has left to do.
    pub fn hurry(&mut self, job: &mut Held<Lazy>, roots: &mut Roots, pacer: &mut Pacer) {
        let room = self.space.room();
        self.finish_decrements(job);
        if self.is_marking {
            self.try_to_end_marking(job, roots, usize::MAX);
        }
        job.work(usize::MAX);
        self.take_freed(job);
        self.note_end_of_cycle(job, pacer, room);
        self.phases.end("sweep");
    }
}
