//! Which slots of an object mean what.
//!
//! An object is a [`Header`](super::Header), its named slots, and then any elements or bytes. Slots are
//! numbered from 0, which is the word after the header.
//!
//! | object | named slots | then |
//! |---|---|---|
//! | an ordinary instance | its fields | |
//! | an array | its length, and the fields of a subclass | elements |
//! | a string | its length in bytes, and in characters | bytes |
//! | in Smalltalk-80, an object of bytes | its length, and its fields | bytes |
//! | in Smalltalk-80, a string | its length; that again, or the object that holds its characters once one needs more than a byte; its fields | bytes |
//! | a boxed number | its length in bytes; a large integer has its sign too | bytes |
//! | a closure | the entry of its code, and what it has captured | |
//! | a cell | the variable that closures share | |
//!
//! A class object is an ordinary instance of its metaclass. Its identity hash is its class index.

use super::header::WORD;

/// Counts the elements or the bytes, in every object that has any.
pub(crate) const LENGTH_SLOT: usize = 0;
pub(crate) const CHARACTERS_SLOT: usize = 1;
/// True in a large integer that is negative.
pub(crate) const SIGN_SLOT: usize = 1;
pub(crate) const ENTRY_SLOT: usize = 0;
pub(crate) const FIRST_CAPTURE_SLOT: usize = 1;
pub(crate) const CELL_SLOT: usize = 0;

/// In bytes from the start of the object.
#[inline(always)]
pub(crate) const fn slot_offset(index: usize) -> usize {
    (1 + index) * WORD
}
