//! The characters of any string, and how SOM's are stored: as ASCII bytes, or as UTF-32 if any character is not ASCII. Either way
//! a character is found in constant time. The second slot of a string counts its characters.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Range;

use super::Runtime;
use crate::base::Dialect;
use crate::classes::Classes;
use crate::heap::{Heap, Outcome};
use crate::object::{CHARACTERS_SLOT, ClassId, Family, LENGTH_SLOT, Object, Value};

static ASCII: [u8; 128] = {
    let (mut letters, mut code) = ([0; 128], 0);
    while code < 128 {
        letters[code] = code as u8;
        code += 1;
    }
    letters
};

/// The characters of a string or a symbol. In SOM, equal texts are always of the same variant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Text<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
    /// One character that is not ASCII.
    WideLetter(u32),
}

#[inline(always)]
pub(crate) fn view_text<'a>(
    heap: &'a Heap,
    classes: &'a Classes,
    value: Value,
) -> Option<Text<'a>> {
    if let Some(string) = value.as_object() {
        let class = string.header().class();
        if class != ClassId::STRING && classes[class].family != Family::Text {
            return None;
        }
        let is_narrow = string.named(LENGTH_SLOT).get() == string.named(CHARACTERS_SLOT).get();
        return Some(if is_narrow {
            Text::Narrow(string.units(heap))
        } else {
            Text::Wide(wide_part(heap, string).unwrap_or(string).units(heap))
        });
    }
    if let Some(letter) = value.as_letter() {
        let ascii = ASCII.get(letter as usize).map(std::slice::from_ref);
        return Some(ascii.map_or(Text::WideLetter(letter), Text::Narrow));
    }
    let (symbol, symbols) = (value.as_symbol()?, &classes.symbols);
    Some(match symbols.wide_text(symbol) {
        None => Text::Narrow(symbols.text(symbol).as_bytes()),
        Some(&[only]) => Text::WideLetter(only),
        Some(wide) => Text::Wide(wide),
    })
}

/// The object that holds the characters, if the string does not.
#[inline(always)]
pub(super) fn wide_part(heap: &Heap, string: Object) -> Option<Object> {
    let slot = string.named(CHARACTERS_SLOT);
    if slot.get().is_integer() { None } else { heap.read(slot).as_object() }
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Narrow(bytes) => bytes.len(),
            Self::Wide(letters) => letters.len(),
            Self::WideLetter(_) => 1,
        }
    }

    #[inline(always)]
    pub fn code_at(self, index: usize) -> u32 {
        match self {
            Self::Narrow(bytes) => bytes[index].into(),
            Self::Wide(letters) => letters[index],
            Self::WideLetter(only) => only,
        }
    }

    pub fn codes(self, run: Range<usize>) -> impl Iterator<Item = u32> + use<'a> {
        run.map(move |index| self.code_at(index))
    }

    pub fn all_codes(self) -> impl Iterator<Item = u32> + use<'a> {
        self.codes(0..self.len())
    }

    pub fn chars(self) -> impl Iterator<Item = char> + use<'a> {
        self.all_codes().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn to_str(self) -> Cow<'a, str> {
        match self {
            Self::Narrow(bytes) if bytes.is_ascii() => String::from_utf8_lossy(bytes),
            _ => self.chars().collect(),
        }
    }
}

impl Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.to_str())
    }
}

impl Runtime {
    #[inline(always)]
    pub(crate) fn text(&self, value: Value) -> Option<Text<'_>> {
        view_text(&self.heap, &self.classes, value)
    }

    /// A string of any length but one, for the caller to fill.
    #[inline(always)]
    pub(crate) fn new_blank_string(&mut self, length: usize, is_narrow: bool) -> Outcome<Object> {
        let string =
            self.heap.new_bytes(ClassId::STRING, 2, if is_narrow { length } else { 4 * length })?;
        string.named(CHARACTERS_SLOT).overwrite(Value::count(length));
        Ok(string)
    }

    pub(crate) fn new_string(&mut self, text: &str) -> Outcome {
        if self.classes.dialect == Dialect::St80 {
            return self.new_text_of(text);
        }
        if let Ok(only) = text.parse::<char>() {
            return Ok(Value::letter(only.into()));
        }
        let is_narrow = text.is_ascii();
        let string = self.new_blank_string(
            if is_narrow { text.len() } else { text.chars().count() },
            is_narrow,
        )?;
        if is_narrow {
            string.fill(|bytes| bytes.copy_from_slice(text.as_bytes()));
        } else {
            string.fill(|codes: &mut [u32]| {
                codes.iter_mut().zip(text.chars()).for_each(|(code, letter)| *code = letter.into())
            });
        }
        Ok(string.value())
    }
}
