//! Addresses, and the word with which every object starts.

use super::ClassId;

/// The bytes in a word.
pub const WORD: usize = 8;

/// The address of a word in a collector's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    pub const NULL: Self = Self(0);

    /// The address that many words further on.
    #[inline(always)]
    pub const fn plus(self, words: usize) -> Self {
        Self(self.0 + words * WORD)
    }

    /// How many words lie from `earlier` up to this address.
    #[inline(always)]
    pub const fn words_from(self, earlier: Self) -> usize {
        (self.0 - earlier.0) / WORD
    }
}

/// What follows an object's named slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Named slots only.
    Fixed = 0,
    /// The first named slot counts the elements, which are values.
    Indexed = 1,
    /// The first named slot counts the bytes. [`Header::extent`] tells whether the named slots hold
    /// references, as they do in a string or a byte array of Smalltalk-80.
    Bytes = 2,
}

/// From the top: class (20 bits), format (2), named slots (10), identity hash (20), the
/// collector's field (10), a spare bit, and the bit that makes the word a forwarding pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Header(pub u64);

impl Header {
    pub const MAX_NAMED_SLOTS: usize = 1023;
    pub const MAX_FIELD: u32 = 1023;
    pub(crate) const MAX_HASH: u32 = (1 << 20) - 1;
    pub(crate) const CLASS_SHIFT: u32 = 44;
    pub(crate) const FIELD_SHIFT: u32 = 2;
    const HASH_SHIFT: u32 = 12;
    const FORMAT_SHIFT: u32 = 42;
    /// The fourth value of the format's bits.
    const TRACED_BYTES: u64 = 3 << Self::FORMAT_SHIFT;
    /// The upper half is the object's shape: its class, its format and its number of named slots.
    pub(crate) const SHAPE_SHIFT: u32 = 32;
    /// Where that half lies, in bytes.
    pub(crate) const SHAPE_OFFSET: usize =
        if cfg!(target_endian = "little") { WORD / 2 } else { 0 };
    const LOWER_HALF: u64 = (1 << Self::SHAPE_SHIFT) - 1;

    pub(crate) const ARRAY: Self = Self::new(ClassId::ARRAY, Format::Indexed, 1);
    pub(crate) const CELL: Self = Self::new(ClassId::CELL, Format::Fixed, 1);

    /// The header of an object of no class, for tests and benchmarks of a collector.
    pub const fn classless(format: Format, named_slots: usize) -> Self {
        Self::new(ClassId::CELL, format, named_slots)
    }

    #[inline(always)]
    pub(crate) const fn new(class: ClassId, format: Format, named_slots: usize) -> Self {
        debug_assert!(named_slots <= Self::MAX_NAMED_SLOTS);
        Self(
            (class.0 as u64) << Self::CLASS_SHIFT
                | (format as u64) << Self::FORMAT_SHIFT
                | (named_slots as u64) << Self::SHAPE_SHIFT,
        )
    }

    /// The header of an object of bytes whose named slots are traced.
    pub(crate) const fn traced_bytes(class: ClassId, named_slots: usize) -> Self {
        Self(Self::new(class, Format::Bytes, named_slots).0 | Self::TRACED_BYTES)
    }

    #[inline(always)]
    pub(crate) const fn is_traced_bytes(self) -> bool {
        self.0 & Self::TRACED_BYTES == Self::TRACED_BYTES
    }

    #[inline(always)]
    pub(crate) const fn class(self) -> ClassId {
        ClassId((self.0 >> Self::CLASS_SHIFT) as u32)
    }

    #[inline(always)]
    pub(crate) const fn shape(self) -> u32 {
        (self.0 >> Self::SHAPE_SHIFT) as u32
    }

    #[inline(always)]
    pub const fn format(self) -> Format {
        match self.0 >> Self::FORMAT_SHIFT & 3 {
            0 => Format::Fixed,
            1 => Format::Indexed,
            _ => Format::Bytes,
        }
    }

    #[inline(always)]
    pub const fn named_slots(self) -> usize {
        self.shape() as usize & Self::MAX_NAMED_SLOTS
    }

    /// The object's size. `length` reads its first slot, and is called only if it has one.
    #[inline(always)]
    pub fn extent(self, length: impl FnOnce() -> usize) -> Extent {
        let named = self.named_slots();
        match self.format() {
            Format::Fixed => Extent { words: 1 + named, traced_slots: named },
            Format::Indexed => {
                let slots = named + length();
                Extent { words: 1 + slots, traced_slots: slots }
            }
            Format::Bytes => Extent {
                words: 1 + named + length().div_ceil(WORD),
                traced_slots: if self.is_traced_bytes() { named } else { 0 },
            },
        }
    }

    /// Zero until the program first asks for it.
    pub(crate) const fn hash(self) -> u32 {
        (self.0 >> Self::HASH_SHIFT) as u32 & Self::MAX_HASH
    }

    pub(crate) const fn with_hash(self, hash: u32) -> Self {
        Self(
            self.0 & !((Self::MAX_HASH as u64) << Self::HASH_SHIFT)
                | (hash as u64) << Self::HASH_SHIFT,
        )
    }

    /// The class and the layout of `other`, with this one's hash and collector's bits.
    pub(crate) const fn with_shape_of(self, other: Self) -> Self {
        Self(other.0 & !Self::LOWER_HALF | self.0 & Self::LOWER_HALF)
    }

    /// The collector's own ten bits: a reference count or an age. Zero in a new object.
    #[inline(always)]
    pub const fn field(self) -> u32 {
        (self.0 >> Self::FIELD_SHIFT) as u32 & Self::MAX_FIELD
    }

    /// `field` must not be above [`MAX_FIELD`](Self::MAX_FIELD).
    #[inline(always)]
    pub const fn with_field(self, field: u32) -> Self {
        let mask = (Self::MAX_FIELD as u64) << Self::FIELD_SHIFT;
        Self(self.0 & !mask | (field as u64) << Self::FIELD_SHIFT)
    }

    /// Adds to the field. The sum must lie within it.
    #[inline(always)]
    pub const fn field_plus(self, change: i64) -> Self {
        Self(self.0.wrapping_add_signed(change << Self::FIELD_SHIFT))
    }

    /// The low half of a dead object's header is free to link it into a list.
    #[inline(always)]
    pub const fn with_link(self, link: u32) -> Self {
        Self(self.0 & !Self::LOWER_HALF | link as u64)
    }

    #[inline(always)]
    pub const fn link(self) -> u32 {
        self.0 as u32
    }

    /// The word that replaces the header of an object that has been copied.
    #[inline(always)]
    pub const fn forwarding_to(copy: Address) -> Self {
        Self(copy.0 as u64 | 1)
    }

    /// Where the copy is, if this word is a forwarding pointer. Then it tells nothing else.
    #[inline(always)]
    pub const fn forwarded(self) -> Option<Address> {
        if self.0 & 1 == 1 { Some(Address(self.0 as usize - 1)) } else { None }
    }
}

/// The size of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The whole object, header included.
    pub words: usize,
    /// How many slots after the header hold values.
    pub traced_slots: usize,
}
