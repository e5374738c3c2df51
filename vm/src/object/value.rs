//! One word that is any Smalltalk value.
//!
//! | low bits | meaning |
//! |---|---|
//! | `xx1` | a 63-bit integer |
//! | `x10` | a self-tagged double (Melancon, Serrano and Feeley, arXiv 2411.16544) |
//! | `000` | the address of an object |
//! | `100` | another immediate, whose kind is in bits 3 to 5 |

use super::{Address, ClassId, MethodId};
use crate::base::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// Adding this leaves `10` in two exponent bits exactly when a double is zero, not finite, or
/// within 2^±127. A rotation then makes those two bits the tag.
pub(crate) const FLOAT_BIAS: u64 = (128 << 52) + (0b10 << 60);

pub(crate) const FLOAT_ROTATION: u32 = 4;

/// A kind of value, as a test of its lowest bits.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub mask: u64,
    pub bits: u64,
}

impl Tag {
    pub const INTEGER: Self = Self { mask: 0b1, bits: 0b1 };
    pub const FLOAT: Self = Self { mask: 0b11, bits: 0b10 };
    pub const OBJECT: Self = Self { mask: 0b111, bits: 0b000 };
    /// The immediates other than numbers.
    pub const SPECIAL: Self = Self { mask: 0b111, bits: 0b100 };

    /// One kind of those, by its lowest byte.
    pub const fn special(byte: u8) -> Self {
        Self { mask: 0xff, bits: byte as u64 }
    }

    #[inline(always)]
    const fn is_on(self, word: u64) -> bool {
        word & self.mask == self.bits
    }
}

const NIL_TAG: u8 = 0o04;
const FALSE_TAG: u8 = 0o14;
const TRUE_TAG: u8 = 0o24;
const SYMBOL_TAG: u8 = 0o34;
const LETTER_TAG: u8 = 0o44;
const METHOD_TAG: u8 = 0o54;
const PRIMITIVE_TAG: u8 = 0o64;
const CHARACTER_TAG: u8 = 0o74;

/// The class of every immediate, by its low six bits.
pub(crate) const IMMEDIATE_CLASSES: [ClassId; 64] = {
    let mut classes = [ClassId::NIL; 64];
    let mut tag = 0;
    while tag < 64 {
        classes[tag as usize] = match tag {
            _ if Tag::INTEGER.is_on(tag as u64) => ClassId::INTEGER,
            _ if Tag::FLOAT.is_on(tag as u64) => ClassId::DOUBLE,
            FALSE_TAG => ClassId::FALSE,
            TRUE_TAG => ClassId::TRUE,
            SYMBOL_TAG => ClassId::SYMBOL,
            LETTER_TAG => ClassId::STRING,
            CHARACTER_TAG => ClassId::CHARACTER,
            METHOD_TAG => ClassId::METHOD,
            PRIMITIVE_TAG => ClassId::PRIMITIVE,
            _ => ClassId::NIL,
        };
        tag += 1;
    }
    classes
};

impl Value {
    pub const NIL: Self = Self::tagged(NIL_TAG, 0);
    pub(crate) const FALSE: Self = Self::tagged(FALSE_TAG, 0);
    pub(crate) const TRUE: Self = Self::tagged(TRUE_TAG, 0);
    /// Fills a global or a literal that has no value yet. No program ever sees it.
    pub(crate) const UNBOUND: Self = Self::tagged(NIL_TAG, 1);

    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub const fn from_address(object: Address) -> Self {
        Self(object.0 as u64)
    }

    /// Where the object lies, unless the value is an immediate.
    #[inline(always)]
    pub const fn address(self) -> Option<Address> {
        if Tag::OBJECT.is_on(self.0) { Some(Address(self.0 as usize)) } else { None }
    }

    #[inline(always)]
    pub(crate) const fn boolean(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    #[inline(always)]
    pub(crate) fn as_boolean(self) -> Option<bool> {
        match self {
            Self::TRUE => Some(true),
            Self::FALSE => Some(false),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn integer(number: i64) -> Option<Self> {
        number.checked_add(number).map(|doubled| Self(doubled as u64 | 1))
    }

    /// A count or an address, which always fits.
    #[inline(always)]
    pub const fn count(count: usize) -> Self {
        Self((count as u64) << 1 | 1)
    }

    #[inline(always)]
    pub(crate) const fn as_count(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub(crate) const fn is_integer(self) -> bool {
        Tag::INTEGER.is_on(self.0)
    }

    #[inline(always)]
    pub(crate) const fn as_integer(self) -> Option<i64> {
        if self.is_integer() { Some(self.0 as i64 >> 1) } else { None }
    }

    #[inline(always)]
    pub(crate) const fn float(number: f64) -> Option<Self> {
        let bits = number.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(FLOAT_ROTATION);
        if Tag::FLOAT.is_on(bits) { Some(Self(bits)) } else { None }
    }

    #[inline(always)]
    pub(crate) const fn as_float(self) -> Option<f64> {
        if !Tag::FLOAT.is_on(self.0) {
            return None;
        }
        Some(f64::from_bits(self.0.rotate_right(FLOAT_ROTATION).wrapping_sub(FLOAT_BIAS)))
    }

    pub(crate) const fn symbol(symbol: Symbol) -> Self {
        Self::tagged(SYMBOL_TAG, symbol.0)
    }

    #[inline(always)]
    pub(crate) fn as_symbol(self) -> Option<Symbol> {
        self.payload(SYMBOL_TAG).map(Symbol)
    }

    /// A string of one character. No such string is ever on the heap.
    pub(crate) const fn letter(code_point: u32) -> Self {
        Self::tagged(LETTER_TAG, code_point)
    }

    #[inline(always)]
    pub(crate) fn as_letter(self) -> Option<u32> {
        self.payload(LETTER_TAG)
    }

    pub(crate) const fn character(character: char) -> Self {
        Self::tagged(CHARACTER_TAG, character as u32)
    }

    /// Smalltalk-80 has a character for every code point, surrogates included.
    #[inline(always)]
    pub(crate) const fn code_point(code: u32) -> Self {
        Self::tagged(CHARACTER_TAG, code)
    }

    #[inline(always)]
    pub(crate) fn as_code_point(self) -> Option<u32> {
        self.payload(CHARACTER_TAG)
    }

    pub(crate) fn as_character(self) -> Option<char> {
        char::from_u32(self.payload(CHARACTER_TAG)?)
    }

    pub(crate) const fn method(method: MethodId, is_primitive: bool) -> Self {
        Self::tagged(if is_primitive { PRIMITIVE_TAG } else { METHOD_TAG }, method.0)
    }

    pub(crate) fn as_method(self) -> Option<MethodId> {
        self.payload(METHOD_TAG).or(self.payload(PRIMITIVE_TAG)).map(MethodId)
    }

    /// Whether the value is an immediate other than a number.
    #[inline(always)]
    pub(crate) const fn is_special(self) -> bool {
        Tag::SPECIAL.is_on(self.0)
    }

    const fn tagged(tag: u8, payload: u32) -> Self {
        Self((payload as u64) << 8 | tag as u64)
    }

    #[inline(always)]
    fn payload(self, tag: u8) -> Option<u32> {
        (self.0 as u8 == tag).then_some((self.0 >> 8) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_of_63_bits_are_immediate() {
        for number in [0, -1, (1 << 62) - 1, -(1 << 62)] {
            assert_eq!(Value::integer(number).and_then(Value::as_integer), Some(number));
        }
        assert_eq!(Value::integer(1 << 62), None);
        assert_eq!(Value::integer(-(1 << 62) - 1), None);
    }

    #[test]
    fn usual_doubles_are_immediate_and_keep_every_bit() {
        for number in [0.0, -0.0, 0.1, -3e38, 1e-38, f64::INFINITY, f64::NAN] {
            let decoded = Value::float(number).and_then(Value::as_float);
            assert_eq!(decoded.map(f64::to_bits), Some(number.to_bits()));
        }
        assert_eq!(Value::float(1e100), None);
        assert_eq!(Value::float(-1e-100), None);
    }
}
