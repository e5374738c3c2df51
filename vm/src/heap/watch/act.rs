//! The words in which a collector describes its heap and its work to someone who watches.

use std::ops::Range;

use crate::object::Address;

/// A part of the heap that has a purpose of its own: a space, a block, a car or a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    /// It should read well after "from" and "to", with the number after it.
    pub name: &'static str,
    pub number: Option<u64>,
    pub range: Range<Address>,
}

impl Space {
    pub fn named(name: &'static str, range: Range<Address>) -> Self {
        Self { name, number: None, range }
    }

    pub fn numbered(name: &'static str, number: u64, range: Range<Address>) -> Self {
        Self { name, number: Some(number), range }
    }
}

/// One step of a collector's algorithm.
#[derive(Clone, Debug)]
pub enum Act {
    /// It looks at a reference, in a slot or else in a root. If the object `has_moved`, `object` is the
    /// copy. The next act says what comes of it; if that is about something else, nothing was left to do.
    Follows {
        slot: Option<Address>,
        object: Address,
        has_moved: bool,
    },
    Marks {
        object: Address,
        words: usize,
    },
    /// It starts to read the object's slots.
    Scans(Address),
    /// It copies an object, and leaves a forwarding pointer.
    Copies {
        from: Address,
        to: Address,
        words: usize,
    },
    /// It moves an object, and leaves nothing behind.
    Slides {
        from: Address,
        to: Address,
        words: usize,
    },
    /// It has counted one more reference.
    Counts {
        object: Address,
        count: u64,
    },
    /// It frees the objects that start in a range.
    Frees(Range<Address>, Freeing),
    /// It starts to use a space, which may be gone again when the collection ends.
    Opens(Space),
    EndsPhase(&'static str),
}

/// Why objects are freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freeing {
    /// A sweep has found no mark.
    Unmarked,
    /// The count is zero.
    Uncounted,
    /// The collection has not kept them.
    LeftBehind,
}
