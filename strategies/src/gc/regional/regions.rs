//! The regions and the large objects, and what each of their pages is.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use somlab_vm::heap::{Address, Shared, Space, Table, WORD};

use crate::SetupError;
use crate::gc::parts::{Pages, total_words};

pub const YOUNG: u8 = 1;
pub const OLD: u8 = 2;
/// An old region that has a remembered set, since it may be evacuated.
pub const CANDIDATE: u8 = 4;
/// In the collection set of the present pause.
pub const CONDEMNED: u8 = 8;
pub const LARGE: u8 = 16;

/// A byte of those flags for each page. A free page has none.
#[derive(Clone)]
pub struct Flags {
    bytes: Shared<AtomicU8>,
    base: Address,
    page_shift: u32,
    region_shift: u32,
}

impl Flags {
    #[inline(always)]
    pub fn of(&self, address: Address) -> u8 {
        self.bytes[(address.0 - self.base.0) >> self.page_shift].load(Relaxed)
    }

    #[inline(always)]
    pub fn region_of(&self, address: Address) -> usize {
        (address.0 - self.base.0) >> self.region_shift
    }

    /// For the barrier to test.
    pub fn table(&self) -> Table {
        Table::of_bytes(self.bytes.start(), self.base, self.page_shift)
    }
}

pub struct Regions {
    pub pages: Pages,
    pub flags: Flags,
    /// For each region, the words that are not known to be dead.
    pub words: Vec<usize>,
    /// Eden and the survivors' regions.
    pub young: Vec<usize>,
    pub young_large: Vec<Range<Address>>,
    pub old_large: Vec<Range<Address>>,
    /// In all regions and large objects, with what is unused of the open ones.
    pub used_words: usize,
}

impl Regions {
    pub fn new(pages: Pages) -> Result<Self, SetupError> {
        let [page_shift, region_shift] =
            [pages.page_words(), pages.block_words].map(|it| (it * WORD).ilog2());
        let flags = Flags {
            bytes: pages.table(pages.page_words())?,
            base: pages.heap.start(),
            page_shift,
            region_shift,
        };
        let (words, young, young_large, old_large) = Default::default();
        Ok(Self { pages, flags, words, young, young_large, old_large, used_words: 0 })
    }

    pub fn set_flags(&self, range: &Range<Address>, flags: u8) {
        self.flags.bytes[self.pages.pages_of(range)]
            .iter()
            .for_each(|page| page.store(flags, Relaxed));
    }

    pub fn flags_of_region(&self, region: usize) -> u8 {
        self.flags.of(self.pages.block(region).start)
    }

    pub fn set_flags_of_region(&self, region: usize, flags: u8) {
        self.set_flags(&self.pages.block(region), flags);
    }

    pub fn old(&self) -> Vec<usize> {
        (0..self.words.len())
            .filter(|&it| self.flags_of_region(it) & (OLD | LARGE) == OLD)
            .collect()
    }

    pub fn spaces(&self) -> Vec<Space> {
        self.pages.spaces(|region| match self.flags_of_region(region) {
            YOUNG => Some("young region"),
            OLD => Some("old region"),
            flags => (flags == OLD | CANDIDATE).then_some("candidate region"),
        })
    }

    pub fn set_words(&mut self, region: usize, words: usize) {
        self.used_words =
            self.used_words + words - std::mem::replace(&mut self.words[region], words);
    }

    /// It counts as full, until what is left of it is [given back](Self::give_back).
    pub fn take(&mut self, flags: u8, ceiling: usize) -> Option<Range<Address>> {
        let region = self.pages.take_block(ceiling)?;
        self.words.resize(self.words.len().max(region + 1), 0);
        self.set_words(region, self.pages.block_words);
        self.set_flags_of_region(region, flags);
        self.young.extend((flags == YOUNG).then_some(region));
        Some(self.pages.block(region))
    }

    pub fn give_back(&mut self, unused: Range<Address>) {
        if !unused.is_empty() {
            let region = self.flags.region_of(unused.start);
            self.set_words(region, self.words[region] - total_words([unused]));
        }
    }

    pub fn release(&mut self, region: usize) {
        self.set_words(region, 0);
        self.set_flags_of_region(region, 0);
        self.pages.release_block(region);
    }

    pub fn take_large(&mut self, words: usize, age: u8, ceiling: usize) -> Option<Address> {
        let object = self.pages.take_large(words, ceiling)?;
        self.set_flags(&object, age | LARGE);
        if age == OLD { &mut self.old_large } else { &mut self.young_large }.push(object.clone());
        self.used_words += words;
        Some(object.start)
    }

    pub fn release_large(&mut self, object: Range<Address>) {
        self.set_flags(&object, 0);
        self.used_words -= total_words([object.clone()]);
        self.pages.release_large(object);
    }
}
