//! Smalltalk-80's strings, which can be changed.
//!
//! A string has a byte for each character. When it is given a character that needs more, all its
//! characters move to a second object, of four bytes each. The string stays where it is, so nothing that
//! refers to it need be found.

use std::ops::Range;

use super::text::wide_part;
use super::{Runtime, Text};
use crate::heap::Outcome;
use crate::object::{CHARACTERS_SLOT, ClassId, Field, Object, Value};

impl Text<'_> {
    /// Whether some character of the run needs more than a byte.
    pub fn is_wide_within(self, run: Range<usize>) -> bool {
        !matches!(self, Self::Narrow(_)) && self.codes(run).any(|code| code > 0xff)
    }
}

impl Runtime {
    /// An instance of a class of strings, whose characters are all zero.
    #[inline]
    pub(crate) fn new_text(
        &mut self,
        class: ClassId,
        length: usize,
        is_wide: bool,
    ) -> Outcome<Object> {
        let before = is_wide.then(|| self.heap.tally());
        let string = self.heap.new_zeroed(self.classes.header(class), length)?;
        string.named(CHARACTERS_SLOT).overwrite(Value::count(length));
        if let Some(before) = before {
            self.widen(string).inspect_err(|_| self.heap.refuse_all_since(before))?;
        }
        Ok(string)
    }

    pub(crate) fn new_text_of(&mut self, text: &str) -> Outcome {
        if text.is_ascii() {
            let string = self.new_text(ClassId::STRING, text.len(), false)?;
            string.units_mut(&mut self.heap).copy_from_slice(text.as_bytes());
            return Ok(string.value());
        }
        let codes: Vec<u32> = text.chars().map(u32::from).collect();
        let string =
            self.new_text(ClassId::STRING, codes.len(), codes.iter().any(|&code| code > 0xff))?;
        self.store_codes(string, 0, &codes).map(|()| string.value())
    }

    #[cold]
    fn widen(&mut self, string: Object) -> Outcome<Object> {
        let wide = self.heap.new_bytes(ClassId::CELL, 1, string.length().saturating_mul(4))?;
        let bytes: &[u8] = string.units(&self.heap);
        wide.fill(|codes: &mut [u32]| {
            codes.iter_mut().zip(bytes).for_each(|(code, &byte)| *code = byte.into())
        });
        self.heap
            .write(Field { holder: string, slot: string.named(CHARACTERS_SLOT) }, wide.value());
        Ok(wide)
    }

    /// The codes must lie within the string.
    #[inline]
    pub(crate) fn store_codes(
        &mut self,
        string: Object,
        start: usize,
        codes: &[u32],
    ) -> Outcome<()> {
        let wide = match wide_part(&self.heap, string) {
            Some(wide) => wide,
            None if codes.iter().any(|&code| code > 0xff) => self.widen(string)?,
            None => {
                let bytes = &mut string.units_mut::<u8>(&mut self.heap)[start..];
                bytes.iter_mut().zip(codes).for_each(|(byte, &code)| *byte = code as u8);
                return Ok(());
            }
        };
        wide.units_mut(&mut self.heap)[start..][..codes.len()].copy_from_slice(codes);
        Ok(())
    }

    /// Copies a run of a string or a symbol. It must lie within both.
    pub(crate) fn copy_text(
        &mut self,
        string: Object,
        start: usize,
        (source, run): (Value, Range<usize>),
    ) -> Outcome<()> {
        let text = self.expect_text(source)?;
        let from = source.as_object().map(|from| (from, wide_part(&self.heap, from)));
        match (wide_part(&self.heap, string), from) {
            (None, Some((from, None))) => {
                string.copy_units::<u8>(start, (from, run), &mut self.heap)
            }
            (Some(to), Some((_, Some(from)))) => {
                to.copy_units::<u32>(start, (from, run), &mut self.heap)
            }
            _ => return self.store_codes(string, start, &text.codes(run).collect::<Vec<_>>()),
        }
        Ok(())
    }
}
