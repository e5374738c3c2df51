//! The heap of the Immix family: blocks of lines, and large objects.
//!
//! A line is free if its byte is zero. The program and the collector both bump-allocate into runs of free
//! lines, called holes. That does not change the bytes, so a block that has been allocated into is set
//! aside as *touched*, until a collection has marked what lives in it and [reviewed](LineSpace::review) it.

mod allocation;
mod copier;
mod holes;

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use copier::{Claim, Copier};
pub use holes::{LINE_WORDS, Lines};
use somlab_vm::Counters;
use somlab_vm::heap::{Address, Allocator, Shared, Space};

use super::{Budget, Pages, SharedBitmap, report_bytes};
use crate::SetupError;

/// The paper's.
const BLOCK_BYTES: usize = 32 << 10;
/// The share of the heap that is kept free to evacuate into. The paper finds 1 to 3% enough.
const HEADROOM_ONE_IN: usize = 40;

/// If more of what is new survives, its blocks are nearly full, and are better left as they are.
const MOST_SURVIVAL_TO_MOVE: f64 = 0.6;

/// The flag of a block whose objects the present trace moves, if it can.
pub const MOVING: u8 = 1;
/// Every block that is taken has this one. Size does not tell a large object, since the program puts any
/// object in its region if it fits.
pub const IS_BLOCK: u8 = 0x80;

pub struct LineSpace {
    pub pages: Pages,
    pub lines: Lines,
    /// A byte of flags for each block.
    pub flags: Shared<AtomicU8>,
    /// Bits that are to be clear wherever an object is put.
    pub cleared: Option<SharedBitmap>,
    pub blocks: Vec<Block>,
    /// Last first. Some may have changed their state since.
    recyclable: Vec<usize>,
    pub touched: Vec<usize>,
    pub new_large: Vec<Range<Address>>,
    /// The free lines of the recyclable blocks.
    hole_words: usize,
    /// How many words of pages the program may bring the heap to.
    pub ceiling: usize,
    /// How many more words it may take before the next collection.
    quota: usize,
    /// The share of what it allocates that is expected to survive a collection.
    pub survival: f64,
    moves_young: bool,
    /// Whether it takes free blocks before it fills holes.
    prefers_free_blocks: bool,
    /// What is left of the block whose holes are being used, and holes that were too short for some object.
    rest: Range<Address>,
    spare: Vec<Range<Address>>,
    /// Takes the objects of more than a line that do not fit the VM's region.
    overflow: Allocator,
    /// Handed to the program since the last collection, less what it has left unused.
    new_words: usize,
    tallies: Tallies,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub state: State,
    /// At its last review.
    pub free_lines: usize,
    pub live_words: usize,
}

impl Block {
    /// What was dead at its last review, but in a line with something live.
    pub fn trapped_words(&self, block_words: usize) -> usize {
        if self.live_words == 0 {
            0
        } else {
            (block_words - self.free_lines * LINE_WORDS).saturating_sub(self.live_words)
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Free,
    /// Touched, and free before that.
    Fresh,
    Refilled,
    Recyclable,
    Full,
}

#[derive(Default)]
struct Tallies {
    holes: u64,
    overflow_words: usize,
    large_words: usize,
}

impl LineSpace {
    /// Words of side table for each 128 words of heap.
    pub const OVERHEAD: usize = 1;

    pub fn new(budget: Budget, overhead: usize) -> Result<Self, SetupError> {
        let pages = Pages::new(budget, overhead, BLOCK_BYTES)?;
        Ok(Self {
            lines: Lines::covering(&pages)?,
            flags: pages.table(pages.block_words)?,
            pages,
            cleared: None,
            blocks: Vec::new(),
            recyclable: Vec::new(),
            touched: Vec::new(),
            new_large: Vec::new(),
            hole_words: 0,
            ceiling: 0,
            quota: usize::MAX,
            survival: 0.0,
            moves_young: false,
            prefers_free_blocks: false,
            rest: Address::NULL..Address::NULL,
            spare: Vec::new(),
            overflow: Allocator::default(),
            new_words: 0,
            tallies: Tallies::default(),
        })
    }

    /// The expectation rises faster than it falls, since to expect too little costs more.
    pub fn note_survival(&mut self, survived: usize, new_words: usize) {
        let error = survived as f64 / new_words.max(1) as f64 - self.survival;
        self.survival += error * if error > 0.0 { 0.75 } else { 0.25 };
    }

    /// Sets how much the program may allocate, and where. If few of its objects are expected to survive, and
    /// they `may_move`, it gets free blocks, and as many of those as leave room for the survivors.
    pub fn open_nursery(&mut self, most_words: usize, wanted: usize, may_move: bool) {
        let (free, holes) = (self.free_block_words(), Self::usable(self.hole_words));
        let movable = free.min(((free + holes) as f64 / (1.0 + 1.5 * self.survival)) as usize);
        self.moves_young = may_move && self.survival <= MOST_SURVIVAL_TO_MOVE;
        self.prefers_free_blocks = self.moves_young && 4 * movable >= most_words.min(self.room());
        let quota = if self.prefers_free_blocks { most_words.min(movable) } else { most_words };
        self.quota = quota.max(self.pages.block_words).saturating_add(wanted);
    }

    fn take_free_block(&mut self, ceiling: usize) -> Option<Range<Address>> {
        let block = self.pages.take_block(ceiling)?;
        self.blocks.resize(self.blocks.len().max(block + 1), Block::default());
        self.flags[block].store(IS_BLOCK, Relaxed);
        Some(self.touch(block, State::Fresh))
    }

    fn take_recyclable_block(&mut self) -> Option<Range<Address>> {
        let mut listed = std::iter::from_fn(|| self.recyclable.pop());
        let block = listed.find(|&block| self.blocks[block].state == State::Recyclable)?;
        Some(self.touch(block, State::Refilled))
    }

    fn touch(&mut self, block: usize, state: State) -> Range<Address> {
        self.set_state(block, state);
        self.touched.push(block);
        self.pages.block(block)
    }

    fn set_state(&mut self, block: usize, state: State) {
        let block = &mut self.blocks[block];
        if std::mem::replace(&mut block.state, state) == State::Recyclable {
            self.hole_words -= block.free_lines * LINE_WORDS;
        }
    }

    /// Gives a block a flag. Nothing is allocated in it until its next review.
    pub fn flag(&mut self, block: usize, flag: u8) {
        self.flags[block].store(IS_BLOCK | flag, Relaxed);
        if self.blocks[block].state == State::Recyclable {
            self.set_state(block, State::Full);
        }
    }

    /// Has the trace move what the program has put in free blocks, if that was the plan.
    pub fn flag_fresh_blocks(&self) {
        if !self.moves_young {
            return;
        }
        let fresh = self.touched.iter().filter(|&&block| self.blocks[block].state == State::Fresh);
        fresh.for_each(|&block| self.flags[block].store(IS_BLOCK | MOVING, Relaxed));
    }

    /// Takes a block's flags away. Frees it if nothing lives there, and lists it if it has holes.
    pub fn review(&mut self, block: usize, live_words: usize, free_lines: usize) {
        let was_listed = self.blocks[block].state == State::Recyclable;
        self.set_state(block, State::Full);
        self.flags[block].store(if live_words == 0 { 0 } else { IS_BLOCK }, Relaxed);
        self.blocks[block] = if live_words == 0 {
            self.pages.release_block(block);
            Block::default()
        } else if free_lines > 0 {
            if self.recyclable.len() > 2 * self.blocks.len() {
                let is_listed = |&it: &usize| {
                    self.blocks[it].state == State::Recyclable || it == block && was_listed
                };
                self.recyclable = (0..self.blocks.len()).rev().filter(is_listed).collect();
            }
            self.recyclable.extend((!was_listed).then_some(block));
            self.hole_words += free_lines * LINE_WORDS;
            Block { state: State::Recyclable, free_lines, live_words }
        } else {
            Block { state: State::Full, free_lines, live_words }
        };
    }

    /// The touched blocks. Each is to be reviewed.
    pub fn take_touched(&mut self) -> Vec<usize> {
        self.forget_holes();
        std::mem::take(&mut self.touched)
    }

    fn forget_holes(&mut self) {
        self.rest.end = self.rest.start;
        self.spare.clear();
    }

    /// Every block that is taken, last first. Each is to be reviewed, and none is recyclable until then.
    pub fn unlist_all(&mut self) -> Vec<usize> {
        let taken = (0..self.blocks.len()).rev().filter(|&it| self.blocks[it].state != State::Free);
        let taken = Vec::from_iter(taken);
        taken.iter().for_each(|&block| self.set_state(block, State::Full));
        self.recyclable.clear();
        self.take_touched();
        taken
    }

    /// Lets the heap have `allowance` words. Some of them are kept back if it `keeps_headroom`.
    pub fn set_ceiling(&mut self, allowance: usize, keeps_headroom: bool) {
        let allowance = allowance.min(self.pages.capacity());
        let unused = allowance.saturating_sub(self.pages.taken_words()) + self.hole_words;
        self.ceiling = allowance
            - if keeps_headroom { (allowance / HEADROOM_ONE_IN).min(unused / 4) } else { 0 };
    }

    pub fn free_block_words(&self) -> usize {
        self.ceiling.saturating_sub(self.pages.taken_words())
    }

    /// What the program could still be given.
    pub fn room(&self) -> usize {
        self.free_block_words() + self.hole_words
    }

    /// Whether most of the room is in holes, which take no large object.
    pub fn is_short_of_free_blocks(&self) -> bool {
        self.hole_words > 3 * self.free_block_words()
    }

    /// Whether the program is sure to get an object of that size, or several small ones of that total.
    pub fn has_room_for(&self, words: usize) -> bool {
        (words <= LINE_WORDS && self.hole_words > 0) || self.pages.has_room_for(words, self.ceiling)
    }

    /// The blocks that free the most for each word moved, as far as `room` words take their objects.
    /// A block counts as sparse up to `sparse_eighths` of its size.
    pub fn sparsest(&self, sparse_eighths: usize, mut room: usize) -> Vec<usize> {
        let survivors = |words: usize| (words as f64 * self.survival) as usize;
        let expected = |block: &Block| match block.state {
            State::Free => usize::MAX,
            // The program has filled these since, and some of that lives.
            State::Fresh => survivors(self.pages.block_words),
            State::Refilled => block.live_words + survivors(block.free_lines * LINE_WORDS),
            State::Recyclable | State::Full => block.live_words,
        };
        let mut blocks = Vec::from_iter(self.blocks.iter().map(expected).zip(0..));
        blocks.retain(|it| it.0 <= self.pages.block_words / 8 * sparse_eighths);
        blocks.sort_unstable();
        let fits = |(words, block): (usize, usize)| {
            let Block { state, free_lines, .. } = self.blocks[block];
            let lost_holes =
                if state == State::Recyclable { Self::usable(free_lines * LINE_WORDS) } else { 0 };
            room = room.checked_sub(words + lost_holes)?;
            Some(block)
        };
        blocks.into_iter().map_while(fits).collect()
    }

    /// What the collector could copy into, if the heap may have `allowance` words.
    pub fn evacuation_room(&self, allowance: usize) -> usize {
        allowance.min(self.pages.capacity()).saturating_sub(self.pages.taken_words())
            + Self::usable(self.hole_words)
    }

    /// The end of each hole is too short for the next object.
    fn usable(hole_words: usize) -> usize {
        hole_words / 4 * 3
    }

    /// What is taken and holds nothing that lives, but cannot be allocated into either.
    pub fn trapped_words(&self, live_words: usize) -> usize {
        self.pages.taken_words().saturating_sub(live_words + self.hole_words)
    }

    /// The pages that are taken, less the holes that nothing has been put in.
    pub fn occupied(&self) -> Vec<Range<Address>> {
        let is_untouched =
            |&block: &usize| matches!(self.blocks[block].state, State::Recyclable | State::Full);
        let holes = (0..self.blocks.len()).filter(is_untouched).flat_map(|block| {
            let mut rest = self.pages.block(block);
            std::iter::from_fn(move || self.lines.next_hole(&mut rest))
        });
        super::without(self.pages.occupied(), holes)
    }

    pub fn spaces(&self) -> Vec<Space> {
        self.pages.spaces(|block| match self.blocks.get(block)?.state {
            State::Free => None,
            State::Fresh => Some("fresh block"),
            State::Refilled => Some("refilled block"),
            State::Recyclable => Some("recyclable block"),
            State::Full => Some("full block"),
        })
    }

    pub fn report(&self, counters: &mut Counters) {
        report_bytes(counters, "overflow", self.tallies.overflow_words);
        report_bytes(counters, "large_object", self.tallies.large_words);
        counters.insert("holes_reused".into(), self.tallies.holes);
    }
}
