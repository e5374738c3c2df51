//! What the collector's thread does. Decrements come first, and then the trace for what they cannot free.

use std::collections::VecDeque;
use std::ops::Range;

use somlab_vm::heap::{Act, Address, Edge, Freeing, prefetch, witness};

use super::tables::{CANDIDATE, STUCK, Tables};
use crate::gc::parts::{Job, SharedEdge, Snapshot, Watcher, pop_piece};

/// A larger object is freed this many slots at a time.
const CHUNK: usize = 256;
/// What a decrement costs, in words of a trace.
const DECREMENT_WORK: usize = 4;
const PREFETCH_DISTANCE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Idle,
    Marking,
    /// Frees the old objects that have no mark. What becomes old is still marked.
    Sweeping,
    Clearing,
}

pub struct Lazy {
    tables: Tables,
    pub phase: Phase,
    pub snapshot: Snapshot,
    /// The decrements of each pause, oldest first. The first `early_batches` are from before the snapshot.
    batches: VecDeque<Vec<Address>>,
    early_batches: usize,
    /// Objects whose count is zero, each with how many of its slots have been dealt with.
    dying: Vec<(Address, usize)>,
    /// Last decrements of objects that the marker has yet to scan.
    postponed: Vec<Address>,
    pub freed: Freed,
    pub remembered: Remembered,
    pub unswept: Vec<Range<Address>>,
    pub uncleared: Vec<Range<Address>>,
    progress: usize,
    pub decrements: u64,
}

/// What has been freed since a pause last looked.
#[derive(Default)]
pub struct Freed {
    pub blocks: Vec<usize>,
    /// For each of those blocks, one more than the lines that have become free.
    pub lines: Vec<u16>,
    pub large: Vec<Range<Address>>,
    pub counted_words: usize,
    pub swept_words: usize,
}

/// The slots that may refer into a candidate.
pub struct Remembered {
    tables: Tables,
    pub has_candidates: bool,
    pub slots: Vec<Address>,
}

impl Watcher for Remembered {
    #[inline(always)]
    fn is_old(&self, object: Address) -> bool {
        self.tables.count(object) != 0
    }

    #[inline(always)]
    fn saw_reference(&mut self, slot: SharedEdge, target: Address) {
        if self.has_candidates && self.tables.has_flag(target, CANDIDATE) {
            self.slots.push(slot.address());
        }
    }
}

impl Freed {
    #[inline]
    fn add(&mut self, tables: &Tables, object: Address, words: usize) {
        if tables.is_large(object, words) {
            return self.large.push(object..object.plus(words));
        }
        let block = tables.block_of(object);
        if self.lines[block] == 0 {
            self.blocks.push(block);
        }
        self.lines[block] = self.lines[block].max(1) + tables.remove(object, words);
    }
}

impl Lazy {
    pub fn new(tables: &Tables, blocks: usize) -> Self {
        let (batches, dying, postponed, unswept, uncleared) = Default::default();
        Self {
            phase: Phase::Idle,
            snapshot: Snapshot::new(tables.heap.clone(), tables.marks.clone()),
            freed: Freed { lines: vec![0; blocks], ..Freed::default() },
            remembered: Remembered {
                tables: tables.clone(),
                has_candidates: false,
                slots: Vec::new(),
            },
            tables: tables.clone(),
            batches,
            early_batches: 0,
            dying,
            postponed,
            unswept,
            uncleared,
            progress: 0,
            decrements: 0,
        }
    }

    /// They are also what the program has overwritten, and so serve the snapshot.
    pub fn add_decrements(&mut self, objects: Vec<Address>) {
        if self.phase == Phase::Marking {
            self.snapshot.shade(objects.iter().copied());
        }
        self.batches.push_back(objects);
    }

    pub fn has_decrements(&self) -> bool {
        !self.batches.is_empty()
    }

    pub fn start_marking(&mut self, roots: &[Address]) {
        (self.phase, self.early_batches) = (Phase::Marking, self.batches.len());
        self.snapshot.shade(roots.iter().copied());
    }

    /// Marks for up to `budget` words, and answers whether the trace is over.
    pub fn mark(&mut self, budget: usize) -> bool {
        if self.early_batches == 0 {
            self.progress += self.snapshot.step(budget, &mut self.remembered);
        }
        self.early_batches == 0 && !self.snapshot.has_work()
    }

    pub fn start_sweeping(&mut self, extents: Vec<Range<Address>>) {
        self.batches.push_back(std::mem::take(&mut self.postponed));
        (self.phase, self.unswept, self.uncleared) = (Phase::Sweeping, extents.clone(), extents);
    }

    /// Does decrements for about `budget`, and answers the work that they were.
    pub fn decrement_some(&mut self, budget: usize) -> usize {
        if witness::is_watched() {
            self.decrement_as::<true>(budget)
        } else {
            self.decrement_as::<false>(budget)
        }
    }

    #[inline(never)]
    fn decrement_as<const TELLS: bool>(&mut self, budget: usize) -> usize {
        let mut done = 0;
        while done < budget
            && let Some(mut batch) = self.batches.pop_front()
        {
            let protects = self.phase == Phase::Marking && self.early_batches == 0;
            while done < budget {
                if let Some((object, first)) = self.dying.pop() {
                    done += self.free_some::<TELLS>(object, first, protects);
                } else if let Some(object) = batch.pop() {
                    if let Some(&later) = batch.get(batch.len().wrapping_sub(PREFETCH_DISTANCE)) {
                        prefetch(Address(
                            std::ptr::from_ref(self.tables.place_of_count(later).0).addr(),
                        ));
                        prefetch(later);
                    }
                    self.decrement(object, protects);
                    done += DECREMENT_WORK;
                } else {
                    break;
                }
            }
            if batch.is_empty() && self.dying.is_empty() {
                self.early_batches = self.early_batches.saturating_sub(1);
            } else {
                self.batches.push_front(batch);
            }
        }
        done
    }

    /// It `protects` from being freed what the marker may have in hand.
    #[inline(always)]
    fn decrement(&mut self, object: Address, protects: bool) {
        self.decrements += 1;
        match self.tables.count(object) {
            STUCK => {}
            1 if protects && !self.is_scanned(object) => {
                self.decrements -= 1;
                self.postponed.push(object);
            }
            1 => {
                self.tables.set_count(object, 0);
                prefetch(object);
                self.dying.push((object, 0));
            }
            count => self
                .tables
                .set_count(object, count.checked_sub(1).expect("a reference was counted")),
        }
    }

    fn is_scanned(&self, object: Address) -> bool {
        let words = self.tables.heap.memory().extent(object).words;
        words > 1 && self.tables.marks.bits().get(object.plus(words - 1))
    }

    #[inline(always)]
    fn free_some<const TELLS: bool>(
        &mut self,
        object: Address,
        first: usize,
        protects: bool,
    ) -> usize {
        let extent = self.tables.heap.memory().extent(object);
        let end = extent.traced_slots.min(first + CHUNK);
        if end < extent.traced_slots {
            self.dying.push((object, end));
        }
        for index in (first..end).rev() {
            let target = Edge::of(self.tables.heap.memory().word(object.plus(1 + index))).target();
            target.into_iter().for_each(|target| self.decrement(target, protects));
        }
        if end == extent.traced_slots {
            if TELLS {
                witness::tell(Act::Frees(object..object.plus(1), Freeing::Uncounted));
            }
            self.freed.add(&self.tables, object, extent.words);
            self.freed.counted_words += extent.words;
        }
        DECREMENT_WORK + end - first
    }

    /// Sweeps or clears until the progress since `before` is `budget`.
    fn tidy<const TELLS: bool>(&mut self, before: usize, budget: usize) {
        while let Some(work) =
            (self.progress - before < budget).then(|| self.tidy_next::<TELLS>()).flatten()
        {
            self.progress += work;
        }
    }

    /// Sweeps or clears a little, and answers the work that it was.
    fn tidy_next<const TELLS: bool>(&mut self) -> Option<usize> {
        const SWEPT_WORDS: usize = 1024;
        const CLEARED_WORDS: usize = 64 << 10;
        let (tables, mut work) = (&self.tables, SWEPT_WORDS / 32);
        match self.phase {
            Phase::Idle | Phase::Marking => return None,
            Phase::Sweeping => match pop_piece(&mut self.unswept, SWEPT_WORDS) {
                None => self.phase = Phase::Clearing,
                // What a dead object refers to keeps a count that is too high, until a trace finds it dead too.
                Some(range) => {
                    for object in
                        tables.old_objects(range).filter(|&it| !tables.marks.bits().get(it))
                    {
                        let words = tables.heap.memory().extent(object).words;
                        tables.set_count(object, 0);
                        if TELLS {
                            witness::tell(Act::Frees(object..object.plus(1), Freeing::Unmarked));
                        }
                        self.freed.add(tables, object, words);
                        (self.freed.swept_words, work) =
                            (self.freed.swept_words + words, work + DECREMENT_WORK);
                    }
                }
            },
            Phase::Clearing => match pop_piece(&mut self.uncleared, CLEARED_WORDS) {
                None => self.phase = Phase::Idle,
                Some(range) => {
                    work += range.end.words_from(range.start) / 256;
                    tables.marks.bits().clear_run(range);
                }
            },
        }
        Some(work)
    }
}

impl Job for Lazy {
    fn has_work(&self) -> bool {
        self.has_decrements()
            || self.snapshot.has_work()
            || matches!(self.phase, Phase::Sweeping | Phase::Clearing)
    }

    fn step(&mut self, budget: usize) -> usize {
        let (counted, before) = (self.decrement_some(budget), self.progress);
        let rest = budget.saturating_sub(counted);
        self.mark(rest);
        if witness::is_watched() {
            self.tidy::<true>(before, rest)
        } else {
            self.tidy::<false>(before, rest)
        }
        counted + self.progress - before
    }

    fn progress(&self) -> usize {
        self.progress
    }
}
