//! A heap that is handed out as blocks for small objects, and as runs of pages for large ones.
//!
//! A block is eight pages. Blocks come from the low end and runs from the high end, so the two tend to lie
//! apart. Large objects never move. If enough pages are free for one but do not lie side by side, it goes
//! to an annex of address space, and as many free pages go back to the system for as long as it lives.

use std::ops::Range;

use rustc_hash::FxHashMap;
use somlab_vm::heap::{Address, Atomic, Fragments, Memory, Shared, Space, WORD};

use super::Budget;
use crate::SetupError;

const PAGES_IN_BLOCK: usize = 8;
const LEAST_BLOCK_WORDS: usize = 128;
/// A small heap has smaller blocks, so that it has at least this many.
const FEWEST_BLOCKS: usize = 128;

pub struct Pages {
    pub heap: Shared,
    pub block_words: usize,
    /// A byte for each block, with a bit for each page. Those of the annex come last.
    taken: Vec<u8>,
    own_blocks: usize,
    taken_pages: usize,
    /// No block before this is free.
    first_free: usize,
    /// The page below which the search for a run goes on.
    rover: usize,
    /// No run of this many pages is free.
    missing_run: usize,
    /// The blocks that have ever been taken end here, and the runs of each part begin at these pages.
    blocks_end: usize,
    runs_start: [usize; 2],
    /// Each object in the annex, and the pages that were given up for it.
    loans: FxHashMap<Address, Vec<Range<usize>>>,
}

impl Pages {
    /// Side tables take `overhead` words for each 128.
    pub fn new(
        budget: Budget,
        overhead: usize,
        usual_block_bytes: usize,
    ) -> Result<Self, SetupError> {
        let words = budget.object_words(overhead);
        let fitting = 1 << (words / FEWEST_BLOCKS).max(LEAST_BLOCK_WORDS).ilog2();
        let block_words = (usual_block_bytes / WORD).min(fitting);
        let own_blocks = words / block_words;
        // A heap that grows has address space to spare already.
        let all_blocks = if budget.is_fixed { 2 * own_blocks } else { own_blocks };
        let heap = Budget::reserve_shared(all_blocks * block_words, block_words * WORD)?;
        heap.use_large_pages(0..own_blocks * block_words);
        Ok(Self {
            heap,
            block_words,
            taken: vec![0; all_blocks],
            own_blocks,
            taken_pages: 0,
            first_free: 0,
            rover: own_blocks * PAGES_IN_BLOCK,
            missing_run: usize::MAX,
            blocks_end: 0,
            runs_start: [own_blocks, all_blocks].map(|blocks| blocks * PAGES_IN_BLOCK),
            loans: FxHashMap::default(),
        })
    }

    /// A side table with an entry for each `words` words.
    pub fn table<T: Atomic>(&self, words: usize) -> Result<Shared<T>, SetupError> {
        Budget::reserve_shared(self.heap.len() / words + 1, WORD)
    }

    pub fn page_words(&self) -> usize {
        self.block_words / PAGES_IN_BLOCK
    }

    /// How many numbers a block can have.
    pub fn block_count(&self) -> usize {
        self.taken.len()
    }

    pub fn capacity(&self) -> usize {
        self.own_blocks * self.block_words
    }

    pub fn taken_words(&self) -> usize {
        self.taken_pages * self.page_words()
    }

    /// How many words the heap may take until its next whole collection. One that grows follows the common
    /// rule, with a nursery on top. It grows further if what it has is all in fragments.
    pub fn allowance(&self, budget: Budget, live: usize, wanted: usize, nursery: usize) -> usize {
        let least = self.taken_words() + self.words_for(wanted) + live / 2;
        budget
            .allowance(live + wanted, self.capacity())
            .max(least)
            .saturating_add(nursery)
            .min(self.capacity())
    }

    pub fn is_large(&self, words: usize) -> bool {
        words > self.block_words / 4
    }

    /// What an object of that size takes, if it finds no room in a block that is taken already.
    pub fn words_for(&self, words: usize) -> usize {
        if self.is_large(words) {
            words.next_multiple_of(self.page_words())
        } else {
            self.block_words
        }
    }

    #[inline(always)]
    pub fn block_of(&self, address: Address) -> usize {
        address.words_from(self.heap.start()) >> self.block_words.trailing_zeros()
    }

    pub fn block(&self, block: usize) -> Range<Address> {
        let start = self.heap.start().plus(block * self.block_words);
        start..start.plus(self.block_words)
    }

    /// The pages that a block or a large object covers.
    pub fn pages_of(&self, words: &Range<Address>) -> Range<usize> {
        let [start, end] = [words.start, words.end].map(|it| it.words_from(self.heap.start()));
        start / self.page_words()..end.div_ceil(self.page_words())
    }

    fn words_of(&self, pages: &Range<usize>) -> Range<usize> {
        pages.start * self.page_words()..pages.end * self.page_words()
    }

    fn addresses_of(&self, pages: Range<usize>) -> Range<Address> {
        let words = self.words_of(&pages);
        self.heap.start().plus(words.start)..self.heap.start().plus(words.end)
    }

    /// Whether `words` can be had without taking more than `ceiling` words in all.
    pub fn has_room_for(&self, words: usize, ceiling: usize) -> bool {
        self.taken_words().saturating_add(self.words_for(words)) <= ceiling.min(self.capacity())
            && (self.is_large(words) || self.taken[self.first_free..self.own_blocks].contains(&0))
    }

    pub fn take_block(&mut self, ceiling: usize) -> Option<usize> {
        if self.taken_words() + self.block_words > ceiling {
            return None;
        }
        let rest = &self.taken[self.first_free..self.own_blocks];
        self.first_free += rest.iter().position(|&pages| pages == 0).unwrap_or(rest.len());
        let block = Some(self.first_free).filter(|&block| block < self.own_blocks)?;
        self.taken[block] = u8::MAX;
        self.taken_pages += PAGES_IN_BLOCK;
        self.blocks_end = self.blocks_end.max(block + 1);
        Some(block)
    }

    pub fn release_block(&mut self, block: usize) {
        (self.taken[block], self.missing_run) = (0, usize::MAX);
        self.taken_pages -= PAGES_IN_BLOCK;
        self.first_free = self.first_free.min(block);
    }

    /// Answers the object's own words.
    pub fn take_large(&mut self, words: usize, ceiling: usize) -> Option<Range<Address>> {
        if !self.has_room_for(words, ceiling) {
            return None;
        }
        let (count, own_end) =
            (words.div_ceil(self.page_words()), self.own_blocks * PAGES_IN_BLOCK);
        let search = |end| self.highest_run(0..end, count);
        let own = (count < self.missing_run)
            .then(|| search(self.rover).or_else(|| search(own_end)))
            .flatten();
        let run = own
            .clone()
            .or_else(|| self.highest_run(own_end..self.taken.len() * PAGES_IN_BLOCK, count))?;
        let object = self.addresses_of(run.clone()).start;
        let lowest = &mut self.runs_start[usize::from(own.is_none())];
        *lowest = run.start.min(*lowest);
        match own {
            Some(_) => self.rover = run.start,
            None => {
                self.missing_run = self.missing_run.min(count);
                self.give_up_pages(object, count);
            }
        }
        self.set_taken(run, true);
        self.taken_pages += count;
        Some(object..object.plus(words))
    }

    pub fn release_large(&mut self, object: Range<Address>) {
        let run = self.pages_of(&object);
        self.taken_pages -= run.len();
        self.rover = self.own_blocks * PAGES_IN_BLOCK;
        if run.start >= self.rover {
            self.heap.discard(self.words_of(&run));
            let given_up = self.loans.remove(&object.start).expect("each in the annex has a loan");
            given_up.into_iter().for_each(|pages| self.set_taken(pages, false));
        }
        self.set_taken(run, false);
    }

    fn give_up_pages(&mut self, object: Address, count: usize) {
        // The system can take back only whole pages of its own, so free blocks go first.
        let whole = (self.first_free..self.own_blocks).filter(|&block| self.taken[block] == 0);
        let partly =
            (0..self.own_blocks).rev().filter(|&block| !matches!(self.taken[block], 0 | u8::MAX));
        let pages = whole
            .chain(partly)
            .flat_map(|block| block * PAGES_IN_BLOCK..(block + 1) * PAGES_IN_BLOCK);
        let given_up = super::joined(
            pages.filter(|&page| !self.is_taken(page)).take(count).map(|page| page..page + 1),
        );
        for run in &given_up {
            self.set_taken(run.clone(), true);
            self.heap.discard(self.words_of(run));
        }
        self.loans.insert(object, given_up);
    }

    fn is_taken(&self, page: usize) -> bool {
        self.taken[page / PAGES_IN_BLOCK] >> (page % PAGES_IN_BLOCK) & 1 == 1
    }

    fn set_taken(&mut self, pages: Range<usize>, is_taken: bool) {
        if !is_taken {
            self.missing_run = usize::MAX;
            self.first_free = self.first_free.min(pages.start / PAGES_IN_BLOCK);
        }
        for page in pages {
            let (byte, bit) = (&mut self.taken[page / PAGES_IN_BLOCK], page % PAGES_IN_BLOCK);
            *byte = *byte & !(1 << bit) | u8::from(is_taken) << bit;
        }
    }

    /// The last `count` free pages that lie side by side. `within` begins with a block.
    fn highest_run(&self, within: Range<usize>, count: usize) -> Option<Range<usize>> {
        let mut free = within.end..within.end;
        while free.len() < count {
            let page = free.start.checked_sub(1).filter(|&page| page >= within.start)?;
            let (byte, bit) = (self.taken[page / PAGES_IN_BLOCK], page % PAGES_IN_BLOCK);
            free.start = if byte == 0 || byte == u8::MAX { page - bit } else { page };
            if byte >> bit & 1 == 1 {
                free.end = free.start;
            }
        }
        Some(free.end - count..free.end)
    }

    /// Ranges that do not overlap, and hold all that has ever been handed out.
    pub fn extents(&self) -> Vec<Range<Address>> {
        let [blocks, own, all] =
            [self.blocks_end, self.own_blocks, self.taken.len()].map(|it| it * PAGES_IN_BLOCK);
        let [own_runs, annex] = self.runs_start.map(|page| page - page % PAGES_IN_BLOCK);
        [0..blocks, own_runs.max(blocks)..own, annex..all]
            .map(|pages| self.addresses_of(pages))
            .into()
    }

    /// The runs of pages that are taken.
    pub fn occupied(&self) -> Vec<Range<Address>> {
        let pages = self.extents().into_iter().flat_map(|extent| self.pages_of(&extent));
        let taken = pages.filter(|&page| self.is_taken(page));
        super::joined(taken.map(|page| self.addresses_of(page..page + 1)))
    }

    /// Whether the block lies where only large objects have been put.
    pub fn is_in_run(&self, block: usize) -> bool {
        block >= self.blocks_end
    }

    /// The blocks that have a `name`, and all else that is taken, which is large objects.
    pub fn spaces(&self, name: impl Fn(usize) -> Option<&'static str>) -> Vec<Space> {
        let (mut spaces, mut large) = (Vec::new(), Vec::new());
        for extent in self.extents() {
            for block in (self.block_of(extent.start)..self.block_of(extent.end))
                .filter(|&it| self.taken[it] != 0)
            {
                let pages = (block * PAGES_IN_BLOCK..(block + 1) * PAGES_IN_BLOCK)
                    .filter(|&it| self.is_taken(it));
                match name(block) {
                    Some(name) => {
                        spaces.push(Space::numbered(name, block as u64, self.block(block)))
                    }
                    None => large.extend(pages.map(|page| self.addresses_of(page..page + 1))),
                }
            }
        }
        spaces
            .extend(super::joined(large).into_iter().map(|run| Space::named("large objects", run)));
        spaces
    }

    /// Free pages serve a large object wherever they lie. What else is unused does not.
    pub fn fragments(&self, used_words: usize) -> Fragments {
        Fragments {
            free_words: self.capacity().saturating_sub(used_words),
            longest_run: self.capacity() - self.taken_words(),
        }
    }

    pub fn touch(&self) {
        Memory::of(&self.heap[..self.capacity()]).touch();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_pages_serve_a_large_object_and_come_back() {
        let mut pages = Pages::new(Budget { bytes: 1 << 20, is_fixed: true }, 0, 8 << 10).unwrap();
        let (all, block) = (pages.capacity(), pages.block_words);
        let blocks = Vec::from_iter(std::iter::from_fn(|| pages.take_block(all)));
        assert_eq!(blocks.len(), 128);
        blocks.iter().step_by(2).for_each(|&block| pages.release_block(block));

        assert_eq!(pages.take_large(64 * block + 1, all), None);
        let object = pages.take_large(60 * block, all).unwrap();
        assert!(pages.block_of(object.start) >= 128 && pages.occupied().contains(&object));
        assert_eq!(std::iter::from_fn(|| pages.take_block(all)).count(), 4);
        pages.release_large(object);
        assert_eq!(std::iter::from_fn(|| pages.take_block(all)).count(), 60);
    }
}
