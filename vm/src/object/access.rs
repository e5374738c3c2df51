//! Raw access to objects, for the VM itself.
//!
//! Invariant: every [`Value`] that the VM handles was read since the last collection from a root
//! or from a reachable object, or is newly allocated. That holds because only the interpreter
//! collects, at safepoints, where it keeps no value outside the stack; primitives cannot.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut as pointer_to;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{
    Address, ClassId, Extent, Format, Header, IMMEDIATE_CLASSES, LENGTH_SLOT, Value, slot_offset,
};

/// A word that holds a value: in an object, on the stack or among the globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Slot(*mut Value);

impl Slot {
    /// # Safety
    ///
    /// `pointer` must stay valid for reads and writes for as long as the slot is used.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut Value) -> Self {
        Self(pointer)
    }

    /// The slot must not be kept past a change to whatever owns the cell.
    pub(crate) fn of_cell(cell: &Cell<Value>) -> Self {
        Self(cell.as_ptr())
    }

    /// Reads with no barrier: for roots, for the barriers themselves, and for immediates.
    #[inline(always)]
    pub fn get(self) -> Value {
        // SAFETY: a slot is valid by construction.
        unsafe { self.0.read() }
    }

    /// Writes with no barrier: for the barriers themselves, and for values that need none.
    #[inline(always)]
    pub fn overwrite(self, value: Value) {
        // SAFETY: a slot is valid by construction.
        unsafe { self.0.write(value) }
    }

    /// As `overwrite`, for a slot that a collector's thread may be reading.
    #[inline(always)]
    pub fn publish(self, value: Value) {
        // SAFETY: a slot is valid by construction, and aligned to a word.
        unsafe { AtomicU64::from_ptr(self.0.cast()) }.store(value.bits(), Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        Address(self.0.expose_provenance())
    }
}

/// A slot with the object that has it, as a write barrier needs them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub holder: Object,
    pub slot: Slot,
}

impl Field {
    /// `holder` must be the object that has the slot.
    #[inline]
    pub fn of(holder: Value, slot: Slot) -> Self {
        Self { holder: holder.as_object().expect("no immediate has a slot"), slot }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Object(Address);

impl Value {
    /// A named slot of an object whose class is known to have it.
    #[inline]
    pub(crate) fn named(self, index: usize) -> Slot {
        self.as_object().expect("no immediate has a slot").named(index)
    }

    #[inline(always)]
    pub(crate) fn as_object(self) -> Option<Object> {
        self.address().map(Object)
    }
}

impl Object {
    /// Makes an object of fresh memory. Its slots must be filled before the next safepoint.
    #[inline(always)]
    pub(crate) fn create(memory: Address, header: Header) -> Self {
        let object = Self(memory);
        object.set_header(header);
        object
    }

    /// The cell after `cell` on a free list.
    #[inline(always)]
    pub(crate) fn next_free(cell: Address) -> Address {
        Address(Self(cell).header().0 as usize)
    }

    /// # Safety
    ///
    /// `value` must not be an immediate.
    #[inline(always)]
    pub unsafe fn assume(value: Value) -> Self {
        debug_assert!(value.address().is_some());
        Self(Address(value.bits() as usize))
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        self.0
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        Value::from_address(self.0)
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        // SAFETY: by the module's invariant the object is in the heap.
        unsafe { pointer_to::<Header>(self.0.0).read() }
    }

    #[inline(always)]
    pub(crate) fn set_header(self, header: Header) {
        // SAFETY: by the module's invariant the object is in the heap.
        unsafe { pointer_to::<Header>(self.0.0).write(header) }
    }

    /// As `set_header`, for an object that a collector's thread may be reading.
    pub(crate) fn publish_header(self, header: Header) {
        Slot(pointer_to(self.0.0)).publish(Value::from_bits(header.0));
    }

    /// # Safety
    ///
    /// The object must have more than `index` slots.
    #[inline(always)]
    pub unsafe fn slot_unchecked(self, index: usize) -> Slot {
        Slot(pointer_to(self.0.0 + slot_offset(index)))
    }

    #[inline(always)]
    pub fn named(self, index: usize) -> Slot {
        assert!(index < self.header().named_slots());
        // SAFETY: checked just above.
        unsafe { self.slot_unchecked(index) }
    }

    /// The number of elements or bytes; zero for a fixed object.
    #[inline(always)]
    pub fn length(self) -> usize {
        if self.header().format() == Format::Fixed {
            return 0;
        }
        // SAFETY: the other formats keep their length in the first slot.
        unsafe { self.slot_unchecked(LENGTH_SLOT) }.get().as_count()
    }

    pub fn extent(self) -> Extent {
        self.header().extent(|| self.length())
    }

    /// Every slot that holds a value, an array's length included.
    pub(crate) fn traced_slots(self) -> Elements {
        self.fresh_slots(self.extent().traced_slots)
    }

    /// The elements of an indexed object.
    #[inline(always)]
    pub fn elements(self) -> Elements {
        let count = if self.header().format() == Format::Indexed { self.length() } else { 0 };
        Elements { first: pointer_to(self.0.0 + slot_offset(self.header().named_slots())), count }
    }

    /// The slots of a fixed object that has `count` of them.
    #[inline(always)]
    pub(crate) fn fresh_slots(self, count: usize) -> Elements {
        Elements { first: pointer_to(self.0.0 + slot_offset(0)), count }
    }

    #[inline(always)]
    fn raw_units<T: Unit>(self) -> *mut [T] {
        let header = self.header();
        let bytes = if header.format() == Format::Bytes { self.length() } else { 0 };
        let start = pointer_to(self.0.0 + slot_offset(header.named_slots()));
        std::ptr::slice_from_raw_parts_mut(start, bytes / size_of::<T>())
    }

    /// The bytes, as units of `T`.
    #[inline(always)]
    pub fn units<T: Unit>(self, _: &impl Collected) -> &[T] {
        // SAFETY: the object has that many bytes, aligned to a word, and any bits are a `T`. The
        // borrow of the heap keeps them from being moved, freed or changed.
        unsafe { &*self.raw_units() }
    }

    #[inline(always)]
    pub fn units_mut<T: Unit>(self, _: &mut impl Collected) -> &mut [T] {
        // SAFETY: as in `units`; and the borrow of the heap rules out any other view.
        unsafe { &mut *self.raw_units() }
    }

    /// Copies a run of the source's units to `start`. The source may be this object.
    pub fn copy_units<T: Unit>(
        self,
        start: usize,
        (source, run): (Self, Range<usize>),
        heap: &mut impl Collected,
    ) {
        if source == self {
            return self.units_mut::<T>(heap).copy_within(run, start);
        }
        // SAFETY: as in `units`; and two objects do not overlap.
        let from = unsafe { &(&*source.raw_units::<T>())[run] };
        self.units_mut(heap)[start..][..from.len()].copy_from_slice(from);
    }

    /// Lets `fill` write the bytes of a new object.
    #[inline(always)]
    pub fn fill<T: Unit>(self, fill: impl FnOnce(&mut [T])) {
        // SAFETY: as in `units`; and nothing else refers to a new object.
        fill(unsafe { &mut *self.raw_units() });
    }
}

/// A type of which any bits are a value, and that needs no more alignment than a word.
pub(crate) trait Unit: Copy {}
impl Unit for u8 {}
impl Unit for u32 {}
impl Unit for u64 {}

/// A run of slots in one object.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    first: *mut Value,
    count: usize,
}

impl Elements {
    /// # Safety
    ///
    /// `object` must be indexed.
    #[inline(always)]
    pub unsafe fn of_indexed(object: Object) -> Self {
        // SAFETY: an indexed object keeps its length in the first slot, and has that many more.
        let (length, first) = unsafe {
            (
                object.slot_unchecked(LENGTH_SLOT),
                object.slot_unchecked(object.header().named_slots()),
            )
        };
        Self { first: first.0, count: length.get().as_count() }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Slot> {
        (index < self.count).then(|| Slot(self.first.wrapping_add(index)))
    }

    /// All but the first.
    #[inline(always)]
    pub(crate) fn rest(self) -> Self {
        Self { first: self.first.wrapping_add(1), count: self.count.saturating_sub(1) }
    }

    /// `count` slots from `start`, if they all exist.
    pub fn part(self, start: usize, count: usize) -> Option<Self> {
        let fits = start.checked_add(count)? <= self.count;
        fits.then(|| Self { first: self.first.wrapping_add(start), count })
    }

    #[inline(always)]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = Slot> + ExactSizeIterator {
        (0..self.count).map(move |index| Slot(self.first.wrapping_add(index)))
    }

    /// Copies a run of the same length, which may overlap this one, with no barrier.
    pub fn overwrite_from(self, source: Self) {
        assert_eq!(self.count, source.count);
        // SAFETY: both are runs of that many valid slots.
        unsafe { std::ptr::copy(source.first, self.first, self.count) }
    }

    /// The same, a whole word at a time, for slots that a collector's thread may be reading.
    pub fn publish_from(self, source: Self) {
        let (pairs, publish) =
            (self.slots().zip(source.slots()), |(to, from): (Slot, Slot)| to.publish(from.get()));
        if self.first < source.first {
            pairs.for_each(publish)
        } else {
            pairs.rev().for_each(publish)
        }
    }

    /// For the slots of a new object, which need no barrier.
    #[inline(always)]
    pub fn fill_with_nil(self) {
        // Most objects are small. Two runs that overlap fill one without a loop to mispredict.
        let fill = |start: usize, count: usize| {
            (start..start + count)
                .for_each(|index| Slot(self.first.wrapping_add(index)).overwrite(Value::NIL));
        };
        match self.count {
            0 => {}
            1 => fill(0, 1),
            2..=4 => [0, self.count - 2].into_iter().for_each(|start| fill(start, 2)),
            5..=8 => [0, self.count - 4].into_iter().for_each(|start| fill(start, 4)),
            _ => fill(0, self.count),
        }
    }
}

impl ClassId {
    #[inline(always)]
    pub fn of(value: Value) -> Self {
        match value.as_object() {
            Some(object) => object.header().class(),
            None => IMMEDIATE_CLASSES[value.bits() as usize % 64],
        }
    }

    /// The class that `value` stands for, if it is a class object. Its hash is the index.
    pub fn described_by(value: Value) -> Option<Self> {
        let header = value.as_object()?.header();
        (header.class().is_metaclass() || header.class() == Self::METACLASS)
            .then(|| Self(header.hash()))
    }
}

/// The owner of all objects. While it is borrowed, none is moved or freed.
pub(crate) trait Collected {}
