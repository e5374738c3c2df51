//! Allocation. Nothing here collects: a refusal is a trap, and the interpreter tries again.

use std::num::NonZeroU64;

use super::timesheet::Meter;
use super::{Allocator, Cause, Collector, Heap, Outcome, Trap};
use crate::object::{
    Address, ClassId, Elements, Field, Format, Header, LENGTH_SLOT, Object, Value, WORD,
};

/// No budget holds a larger object. Refusing it first keeps sizes from overflowing.
const MAX_LENGTH: usize = 1 << 40;
/// Under stress, one collection in this many takes in the whole heap.
const STRESS_WHOLE_INTERVAL: u64 = 8;

pub(super) struct Ledger {
    /// Words allocated, apart from those of the current region.
    words: u64,
    region_start: Address,
    /// Counts only the slow path, which is every allocation while probes are on.
    pub objects: u64,
    stress_interval: u64,
    /// Draws the gaps, if they are to vary.
    stress_gaps: Option<fastrand::Rng>,
    until_stress: u64,
    /// Set while an operation runs again after a collection, which must not be stopped again.
    retrying: bool,
    refusal: Refusal,
}

/// The allocation that was last refused.
#[derive(Clone, Copy)]
pub(crate) struct Refusal {
    pub words: usize,
    pub cause: Cause,
}

/// The totals at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    words: u64,
    objects: u64,
}

impl Ledger {
    pub fn new(stress: Option<NonZeroU64>, seed: Option<u64>) -> Self {
        let stress_interval = stress.map_or(u64::MAX, NonZeroU64::get);
        Self {
            words: 0,
            region_start: Address::NULL,
            objects: 0,
            stress_interval,
            stress_gaps: stress.and(seed).map(fastrand::Rng::with_seed),
            until_stress: stress_interval,
            retrying: false,
            refusal: Refusal { words: 0, cause: Cause::Allocation },
        }
    }

    #[cold]
    fn next_stress_gap(&mut self) -> u64 {
        let mean = self.stress_interval;
        self.stress_gaps.as_mut().map_or(mean, |gaps| gaps.u64(1..mean.saturating_mul(2)))
    }
}

/// Where native code finds what [`take`] uses, in bytes from the start of the heap's state.
pub(crate) mod offsets {
    use std::mem::offset_of;

    use super::Allocator;
    use crate::heap::Heap;

    const ALLOCATOR: usize = offset_of!(Heap, allocators);
    pub const CURSOR: usize = ALLOCATOR + offset_of!(Allocator, cursor);
    pub const LIMIT: usize = ALLOCATOR + offset_of!(Allocator, limit);
    pub const FREE_LISTS: usize = ALLOCATOR + offset_of!(Allocator, free_lists.heads);
    pub const FREE_WORDS: usize = ALLOCATOR + offset_of!(Allocator, free_lists.words);
    pub const ALLOCATED_WORDS: usize = offset_of!(Heap, ledger.words);
}

#[inline(always)]
fn take(allocator: &mut Allocator, ledger: &mut Ledger, words: usize) -> Option<Address> {
    if let Some(object) = allocator.bump(words) {
        return Some(object);
    }
    let head = allocator.free_lists.heads.get_mut(words).filter(|head| **head != Address::NULL)?;
    let cell = std::mem::replace(head, Object::next_free(*head));
    allocator.free_lists.words -= words;
    ledger.words += words as u64;
    Some(cell)
}

impl Heap {
    /// Allocates a fixed object without a call, if there is room at hand. Such an object is young.
    /// The caller fills its slots.
    #[inline(always)]
    pub fn try_allocate(&mut self, header: Header, slots: usize) -> Option<(Object, Elements)> {
        debug_assert_eq!(header.extent(|| 0).words, 1 + slots);
        let memory = take(&mut self.allocators[0], &mut self.ledger, 1 + slots)?;
        let object = Object::create(memory, header);
        Some((object, object.fresh_slots(slots)))
    }

    #[inline(always)]
    fn allocate(&mut self, header: Header, words: usize) -> Outcome<Object> {
        match take(&mut self.allocators[0], &mut self.ledger, words) {
            Some(memory) => Ok(Object::create(memory, header)),
            None => self.allocate_slowly(header, words),
        }
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, header: Header, words: usize) -> Outcome<Object> {
        if !self.ledger.retrying {
            self.ledger.until_stress -= 1;
            if self.ledger.until_stress == 0 {
                self.ledger.until_stress = self.ledger.next_stress_gap();
                return Err(self.refuse(words, Cause::Stress));
            }
        }
        // Counting objects must not bring a pause forward, so the request waits as it would otherwise.
        let is_asked = !self.ledger.retrying && self.safepoint.is_raised();
        let at_hand = match is_asked && self.is_closed {
            true => None,
            false => take(&mut self.allocators[self.active], &mut self.ledger, words),
        };
        let memory = match at_hand {
            None if is_asked => return Err(self.refuse(words, Cause::Collector)),
            None if self.timesheet.allocating.is_due() => self.refill_timed(words),
            None => self.refill(words),
            found => found,
        };
        let memory =
            memory.filter(|&it| self.verifier.is_none() || self.verify_room(it..it.plus(words)));
        let memory = memory.ok_or_else(|| self.refuse(words, Cause::Allocation))?;
        Ok(self.create_counted(memory, header, words))
    }

    #[inline(always)]
    fn refill(&mut self, words: usize) -> Option<Address> {
        self.with_collector(|collector, allocator| collector.allocate(allocator, words))
            .inspect(|_| self.ledger.words += words as u64)
    }

    #[cold]
    #[inline(never)]
    fn refill_timed(&mut self, words: usize) -> Option<Address> {
        let start = Meter::start();
        let memory = self.refill(words);
        self.timesheet.allocating.stop(start);
        memory
    }

    fn create_counted(&mut self, memory: Address, header: Header, words: usize) -> Object {
        let object = Object::create(memory, header);
        self.ledger.objects += 1;
        self.enter_in_census(object, words);
        object
    }

    fn refuse(&mut self, words: usize, cause: Cause) -> Trap {
        self.ledger.refusal = Refusal { words, cause };
        Trap::need_memory()
    }

    /// Lends the allocator to the collector, and keeps the count of bytes right across the call.
    pub(super) fn with_collector<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Collector, &mut Allocator) -> T,
    ) -> T {
        self.ledger.words = self.tally().words;
        let allocator = &mut self.allocators[self.active];
        let result = call(&mut *self.collector, allocator);
        self.ledger.region_start = allocator.cursor;
        result
    }

    pub fn tally(&self) -> Tally {
        let in_region = self.allocators[self.active].cursor.words_from(self.ledger.region_start);
        Tally { words: self.ledger.words + in_region as u64, objects: self.ledger.objects }
    }

    /// Takes off the books what an abandoned attempt allocated, so that the totals are the
    /// program's own under every collector. Answers the words taken off.
    pub fn abandon_since(&mut self, earlier: Tally) -> usize {
        let words = self.tally().words - earlier.words;
        self.ledger.region_start = self.allocators[self.active].cursor;
        if let Some(census) = &mut self.census {
            census.log.truncate(
                census.log.len().saturating_sub((self.ledger.objects - earlier.objects) as usize),
            );
        }
        (self.ledger.words, self.ledger.objects) = (earlier.words, earlier.objects);
        words as usize
    }

    /// Makes the last refusal that of all that has been allocated since, and takes that off the books.
    pub fn refuse_all_since(&mut self, earlier: Tally) {
        self.ledger.refusal.words += self.abandon_since(earlier);
    }

    pub fn bytes_allocated(&self) -> u64 {
        self.tally().words * WORD as u64
    }

    pub fn refusal(&self) -> Refusal {
        self.ledger.refusal
    }

    /// Whether the collection that stress is about to cause takes in the whole heap. With a seed none
    /// does, since it would cut short the cycles with which the program is to be interleaved.
    pub fn is_whole_stress_due(&self) -> bool {
        self.ledger.stress_gaps.is_none() && self.collections.is_multiple_of(STRESS_WHOLE_INTERVAL)
    }

    /// Has stress refuse the next allocation too, for one who will not collect but only try again.
    pub fn repeat_refusal(&mut self) {
        if self.ledger.refusal.cause == Cause::Stress {
            self.ledger.until_stress = 1;
        }
    }

    pub fn set_retrying(&mut self, retrying: bool) {
        self.ledger.retrying = retrying;
    }

    /// A fixed object that holds `values`.
    pub fn new_fixed(
        &mut self,
        class: ClassId,
        values: impl ExactSizeIterator<Item = Value>,
    ) -> Outcome<Object> {
        self.new_object(Header::new(class, Format::Fixed, values.len()), values)
    }

    /// An object whose slots, an array's length among them, are `values`.
    #[inline]
    pub fn new_object(
        &mut self,
        header: Header,
        values: impl ExactSizeIterator<Item = Value>,
    ) -> Outcome<Object> {
        let count = values.len();
        let object = self.allocate(header, 1 + count)?;
        self.initialize_all(object, object.fresh_slots(count), values);
        Ok(object)
    }

    /// An object whose slots and `length` elements are all nil.
    #[inline(always)]
    pub fn new_blank(&mut self, header: Header, length: usize) -> Outcome<Object> {
        let extent = header.extent(|| length.min(MAX_LENGTH));
        let object = self.allocate(header, extent.words)?;
        object.fresh_slots(extent.traced_slots).fill_with_nil();
        if header.format() == Format::Indexed {
            object.named(LENGTH_SLOT).overwrite(Value::count(length));
        }
        Ok(object)
    }

    /// An object of `length` bytes, all zero, whose traced slots are nil.
    #[inline(always)]
    pub fn new_zeroed(&mut self, header: Header, length: usize) -> Outcome<Object> {
        let object = self.new_blank(header, length)?;
        object.named(LENGTH_SLOT).overwrite(Value::count(length));
        object.fill(|bytes: &mut [u8]| bytes.fill(0));
        Ok(object)
    }

    /// A fixed object, all nil, that is never going to die.
    pub fn new_permanent(&mut self, header: Header) -> Outcome<Object> {
        let slots = header.named_slots();
        let Some(memory) = self.collector.allocate_permanent(1 + slots) else {
            return self.new_blank(header, 0);
        };
        self.ledger.words += 1 + slots as u64;
        let object = self.create_counted(memory, header, 1 + slots);
        object.fresh_slots(slots).fill_with_nil();
        Ok(object)
    }

    #[inline(always)]
    pub fn new_array(&mut self, values: impl ExactSizeIterator<Item = Value>) -> Outcome {
        let header = Header::ARRAY;
        let array = self.allocate(header, 2 + values.len())?;
        array.named(LENGTH_SLOT).overwrite(Value::count(values.len()));
        self.initialize_all(array, array.fresh_slots(1 + values.len()).rest(), values);
        Ok(array.value())
    }

    /// An object of `length` bytes, which the caller fills, as it does any further named slots.
    #[inline(always)]
    pub fn new_bytes(
        &mut self,
        class: ClassId,
        named_slots: usize,
        length: usize,
    ) -> Outcome<Object> {
        let header = Header::new(class, Format::Bytes, named_slots);
        let object = self.allocate(header, header.extent(|| length.min(MAX_LENGTH)).words)?;
        object.named(LENGTH_SLOT).overwrite(Value::count(length));
        Ok(object)
    }

    #[inline(always)]
    fn initialize_all(
        &mut self,
        holder: Object,
        slots: Elements,
        values: impl Iterator<Item = Value>,
    ) {
        let pairs = slots.slots().zip(values);
        if self.was_allocated_in_line(holder) {
            pairs.for_each(|(slot, value)| self.initialize_young(self.shape(), slot, value));
        } else {
            pairs.for_each(|(slot, value)| self.initialize(Field { holder, slot }, value));
        }
    }

    /// Whether a new object lies in what has been used of the region. It may answer false in doubt.
    #[inline(always)]
    pub(super) fn was_allocated_in_line(&self, object: Object) -> bool {
        (self.ledger.region_start..self.allocators[0].cursor).contains(&object.address())
    }
}
