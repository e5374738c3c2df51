//! A space whose objects never move, and whose free memory is kept on lists.
//!
//! Each free word is in exactly one place: the allocator's region, one of its lists of small cells,
//! one of the lists of larger holes here, or the untouched tail above the frontier.

use std::ops::{Range, RangeInclusive};

use somlab_vm::heap::{Act, Address, Allocator, FreeLists, Freeing, Memory, witness};

use super::bitmap::Bits;

/// The most that the allocator's region takes at once, so that small cells get their turn.
const REGION_WORDS: usize = 4096;
/// An object of this size or more may use the reserve.
const LARGE_WORDS: usize = 128;

pub struct SweptSpace {
    pub range: Range<Address>,
    pub frontier: Address,
    /// List `n` has holes of 2^n words up to twice that. A hole holds the next one, and its size.
    holes: [Address; usize::BITS as usize],
    /// One bit for each list that has a hole.
    nonempty: u64,
    pub hole_words: usize,
    /// So many words of the holes and the tail are kept for large objects. Small holes are used
    /// first, so what is kept is the largest.
    pub reserve: usize,
    pub largest_request: usize,
}

fn next_of(memory: Memory, cell: Address) -> Address {
    Address(memory.word(cell).get() as usize)
}

fn size_of_hole(memory: Memory, hole: Address) -> usize {
    memory.word(hole.plus(1)).get() as usize
}

fn list(memory: Memory, head: Address) -> impl Iterator<Item = Address> {
    let present = |cell: Address| Some(cell).filter(|&cell| cell != Address::NULL);
    std::iter::successors(present(head), move |&cell| present(next_of(memory, cell)))
}

impl SweptSpace {
    pub fn new(range: Range<Address>) -> Self {
        let (frontier, holes) = (range.start, [Address::NULL; _]);
        Self { frontier, range, holes, nonempty: 0, hole_words: 0, reserve: 0, largest_request: 0 }
    }

    pub fn words(&self) -> usize {
        self.range.end.words_from(self.range.start)
    }

    /// Everything that may hold an object.
    pub fn touched(&self) -> Range<Address> {
        self.range.start..self.frontier
    }

    pub fn tail_words(&self) -> usize {
        self.range.end.words_from(self.frontier)
    }

    /// Whether such an object may use all of the reserve.
    pub fn is_among_largest(&self, words: usize) -> bool {
        words >= LARGE_WORDS.max(self.largest_request / 4)
    }

    pub fn used_words(&self, allocator: &Allocator) -> usize {
        let free = self.hole_words + allocator.free_lists.words + allocator.region_words();
        self.frontier.words_from(self.range.start) - free
    }

    #[inline(always)]
    pub fn free(&mut self, memory: Memory, lists: &mut FreeLists, cell: Address, words: usize) {
        let head = if let Some(head) = lists.heads.get_mut(words) {
            lists.words += words;
            head
        } else {
            memory.word(cell.plus(1)).set(words as u64);
            self.hole_words += words;
            self.nonempty |= 1 << words.ilog2();
            &mut self.holes[words.ilog2() as usize]
        };
        memory.word(cell).set(std::mem::replace(head, cell).0 as u64);
    }

    /// Allocates as the VM does in line, and otherwise by [`refill`](Self::refill).
    #[inline(always)]
    pub fn allocate(
        &mut self,
        memory: Memory,
        allocator: &mut Allocator,
        words: usize,
    ) -> Option<Address> {
        (allocator.bump(words))
            .or_else(|| take_cell(memory, &mut allocator.free_lists, words))
            .or_else(|| self.refill(memory, allocator, words, self.range.end))
    }

    /// Gives the allocator a new region, and allocates from it, unless the object is large. The frontier
    /// stays below `ceiling`.
    pub fn refill(
        &mut self,
        memory: Memory,
        allocator: &mut Allocator,
        words: usize,
        ceiling: Address,
    ) -> Option<Address> {
        if words >= LARGE_WORDS {
            self.largest_request = self.largest_request.max(words);
            // Counting frees objects one by one, so holes that fit none of these can abound.
            let kept = if self.is_among_largest(words) { 0 } else { self.reserve / 2 };
            let ceiling = ceiling.min(self.range.start.plus(self.words() - kept));
            // It takes only its own words, or small objects would follow it into a large hole.
            let exact = words..=words;
            let found =
                self.take(memory, &mut allocator.free_lists, &exact, ceiling).or_else(|| {
                    self.retire_region(memory, allocator);
                    self.take(memory, &mut allocator.free_lists, &exact, ceiling)
                });
            return found.map(|room| room.start);
        }
        self.retire_region(memory, allocator);
        let lists = &mut allocator.free_lists;
        let spare = (self.hole_words + self.tail_words()).saturating_sub(self.reserve);
        let region = Some(words..=spare.min(REGION_WORDS))
            .filter(|wanted| !wanted.is_empty())
            .and_then(|wanted| self.take(memory, lists, &wanted, ceiling))
            .or_else(|| {
                let mut larger = words..FreeLists::SIZES;
                larger.find_map(|size| {
                    take_cell(memory, lists, size).map(|cell| cell..cell.plus(size))
                })
            })?;
        allocator.set_region(region);
        allocator.bump(words)
    }

    pub fn retire_region(&mut self, memory: Memory, allocator: &mut Allocator) {
        if allocator.limit == self.frontier {
            self.frontier = allocator.cursor;
        } else if allocator.region_words() > 0 {
            let words = allocator.region_words();
            self.free(memory, &mut allocator.free_lists, allocator.cursor, words);
        }
        allocator.set_region(Address::NULL..Address::NULL);
    }

    /// As many of the `wanted` words as the smallest hole that fits has, or else from the tail.
    fn take(
        &mut self,
        memory: Memory,
        lists: &mut FreeLists,
        wanted: &RangeInclusive<usize>,
        ceiling: Address,
    ) -> Option<Range<Address>> {
        // Counting can fill a list with holes that are a little too small.
        const BRIEF_SEARCH: usize = 8;
        (self.take_hole(memory, lists, wanted, BRIEF_SEARCH))
            .or_else(|| self.take_tail(wanted, ceiling))
            .or_else(|| self.take_hole(memory, lists, wanted, usize::MAX))
    }

    fn take_tail(
        &mut self,
        words: &RangeInclusive<usize>,
        ceiling: Address,
    ) -> Option<Range<Address>> {
        let start = self.frontier;
        (start.plus(*words.start()) <= ceiling).then(|| {
            self.frontier = start.plus(*words.end()).min(ceiling);
            start..self.frontier
        })
    }

    fn take_hole(
        &mut self,
        memory: Memory,
        lists: &mut FreeLists,
        wanted: &RangeInclusive<usize>,
        tries: usize,
    ) -> Option<Range<Address>> {
        let words = *wanted.start();
        // Any hole of a higher list fits. Only if there is none is the object's own list searched.
        let own = words.ilog2();
        let fits = |&hole: &Address| hole != Address::NULL && size_of_hole(memory, hole) >= words;
        let higher = self.nonempty >> own >> 1;
        let index = if higher == 0 || fits(&self.holes[own as usize]) {
            own
        } else {
            own + 1 + higher.trailing_zeros()
        };

        let head = &mut self.holes[index as usize];
        let mut previous = None;
        let hole = list(memory, *head).take(tries).find(|hole| {
            fits(hole) || {
                previous = Some(*hole);
                false
            }
        })?;
        match previous {
            Some(previous) => memory.word(previous).set(next_of(memory, hole).0 as u64),
            None => *head = next_of(memory, hole),
        }
        self.nonempty &= !(u64::from(*head == Address::NULL) << index);

        let size = size_of_hole(memory, hole);
        let taken = size.min(*wanted.end());
        self.hole_words -= size;
        if taken < size {
            self.free(memory, lists, hole.plus(taken), size - taken);
        }
        Some(hole..hole.plus(taken))
    }

    /// Forgets all free memory below `frontier`: it has been compacted away, or is about to be swept.
    pub fn reset(&mut self, allocator: &mut Allocator, frontier: Address) {
        *allocator = Allocator::default();
        *self = Self {
            frontier,
            largest_request: self.largest_request,
            ..Self::new(self.range.clone())
        };
    }

    /// Rebuilds the free lists from the gaps between marked words. Neighbouring gaps are one.
    pub fn sweep(&mut self, memory: Memory, allocator: &mut Allocator, marks: Bits) {
        let touched = self.touched();
        if witness::is_watched() {
            tell_of_sweep(marks, touched.clone());
        }
        self.reset(allocator, touched.start);
        for live in marks.runs(touched) {
            if live.start > self.frontier {
                self.free(
                    memory,
                    &mut allocator.free_lists,
                    self.frontier,
                    live.start.words_from(self.frontier),
                );
            }
            self.frontier = live.end;
        }
    }

    /// The runs of objects: what is left of the space without its free memory.
    pub fn occupied(&self, memory: Memory, allocator: &Allocator) -> Vec<Range<Address>> {
        let heads = allocator.free_lists.heads.iter().enumerate();
        let cells = heads
            .flat_map(|(size, &head)| list(memory, head).map(move |cell| cell..cell.plus(size)));
        let holes = self.holes.iter().flat_map(|&head| list(memory, head));
        let mut gaps: Vec<_> =
            cells.chain(holes.map(|hole| hole..hole.plus(size_of_hole(memory, hole)))).collect();
        gaps.extend(Some(allocator.cursor..allocator.limit).filter(|region| !region.is_empty()));
        gaps.sort_unstable_by_key(|gap| gap.start);
        super::without(Vec::from([self.touched()]), gaps)
    }
}

#[cold]
fn tell_of_sweep(marks: Bits, space: Range<Address>) {
    witness::remark(
        || "The sweep goes through the space in order of address, and frees each gap between marked objects.",
    );
    let mut start = space.start;
    for live in marks.runs(space.clone()).chain(std::iter::once(space.end..space.end)) {
        witness::tell(Act::Frees(start..live.start, Freeing::Unmarked));
        start = live.end;
    }
}

#[inline(always)]
fn take_cell(memory: Memory, lists: &mut FreeLists, words: usize) -> Option<Address> {
    let head = lists.heads.get_mut(words).filter(|head| **head != Address::NULL)?;
    lists.words -= words;
    Some(std::mem::replace(head, next_of(memory, *head)))
}
