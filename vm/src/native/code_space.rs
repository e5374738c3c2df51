//! The memory that machine code lies in.
//!
//! It is one reservation, so that any function can reach any other with a direct call. Functions lie
//! close together, or all would start in one set of the processor's caches. A page is writable or executable, never both.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use memmap2::{MmapOptions, MmapRaw};
use range_alloc::RangeAllocator;
use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect};
use rustix::param::page_size;

use crate::heap::Mapping;
use crate::object::WORD;

/// How far a direct call can go: 2 GiB on x86-64, of which half is plenty, and 128 MiB on aarch64.
const REACH: usize = if cfg!(target_arch = "x86_64") { 1 << 30 } else { 128 << 20 };
/// Where address space is rationed, code gets one part in this many of what is left.
const SHARE: usize = 16;
/// A line of the processor's cache.
pub(super) const ALIGNMENT: usize = 64;
const LEAST_BYTES: usize = 4 << 20;

pub(super) struct CodeSpace {
    map: MmapRaw,
    /// As offsets into the map.
    free: RefCell<RangeAllocator<usize>>,
}

impl CodeSpace {
    pub fn reserve() -> Option<Rc<Self>> {
        let bytes =
            WORD * Mapping::available(SHARE * LEAST_BYTES / WORD..=SHARE * REACH / WORD) / SHARE;
        let bytes = bytes - bytes % page_size();
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok()?;
        let map = map.make_read_only().ok()?.into();
        Some(Rc::new(Self { map, free: RangeAllocator::new(0..bytes).into() }))
    }

    pub fn addresses(&self) -> Range<usize> {
        self.map.as_ptr().addr()..self.map.as_ptr().addr() + self.map.len()
    }

    /// `None` if the space is full.
    pub fn allocate(self: &Rc<Self>, bytes: usize) -> Option<Plot> {
        let length = bytes.next_multiple_of(ALIGNMENT);
        let range = self.free.borrow_mut().allocate_range(length).ok()?;
        Some(Plot { space: self.clone(), range, stay: false })
    }
}

/// The bytes of one function.
pub(super) struct Plot {
    space: Rc<CodeSpace>,
    range: Range<usize>,
    /// Whether its addresses must never be given to other code.
    pub stay: bool,
}

impl Plot {
    fn at(&self, offset: usize) -> *mut u8 {
        self.space.map.as_mut_ptr().wrapping_add(offset)
    }

    pub fn address(&self) -> usize {
        self.at(self.range.start).expose_provenance()
    }

    /// Lets `edit` write the bytes, and then makes them executable. Fails if the system refuses either.
    pub fn write(&mut self, edit: impl FnOnce(&mut [u8])) -> rustix::io::Result<()> {
        let Range { start, end } = self.range;
        let first = start - start % page_size();
        let (pages, length) = (self.at(first).cast(), end.next_multiple_of(page_size()) - first);
        // SAFETY: these pages are mapped, and the bytes belong to `self` alone. The program has one thread,
        // which is here, so no code in the pages runs until they are executable again.
        unsafe {
            mprotect(pages, length, MprotectFlags::READ | MprotectFlags::WRITE)?;
            edit(std::slice::from_raw_parts_mut(self.at(start), end - start));
            clear_cache::clear_cache(self.at(start), self.at(end));
            mprotect(pages, length, MprotectFlags::READ | MprotectFlags::EXEC)
        }
    }
}

impl Drop for Plot {
    fn drop(&mut self) {
        if self.stay {
            return;
        }
        let Range { start, end } = self.range;
        let own = start.next_multiple_of(page_size())..end - end % page_size();
        let flags = MapFlags::PRIVATE | MapFlags::FIXED;
        // SAFETY: fresh pages replace only those that `self` fills, which returns their memory to the system.
        let replace = || unsafe {
            mmap_anonymous(self.at(own.start).cast(), own.len(), ProtFlags::READ, flags)
        };
        if own.is_empty() || replace().is_ok() {
            self.space.free.borrow_mut().free_range(self.range.clone());
        }
    }
}
