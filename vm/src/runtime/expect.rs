//! Checks of a primitive's operands, each with the message for a wrong one.

use super::{Number, Runtime, Text};
use crate::base::Symbol;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, ENTRY_SLOT, Elements, Family, Format, MethodId, Value};

impl Runtime {
    #[cold]
    pub(crate) fn wrong_kind(&self, expected: &str, found: Value) -> Trap {
        let found = match found {
            Value::NIL => "nil".to_owned(),
            _ => format!("an instance of {}", self.classes.class_name(ClassId::of(found))),
        };
        Trap::failed(format!("expected {expected}, but got {found}"))
    }

    #[inline]
    pub(crate) fn expect_symbol(&self, value: Value) -> Outcome<Symbol> {
        value.as_symbol().ok_or_else(|| self.wrong_kind("a Symbol", value))
    }

    pub(crate) fn expect_class(&self, value: Value) -> Outcome<ClassId> {
        ClassId::described_by(value).ok_or_else(|| self.wrong_kind("a class", value))
    }

    pub(crate) fn block_arity(&self, block: Value) -> Outcome<usize> {
        match ClassId::of(block) {
            ClassId::BLOCK1 => Ok(0),
            ClassId::BLOCK2 => Ok(1),
            ClassId::BLOCK3 => Ok(2),
            ClassId::BLOCK => Ok(self.block_arities[&block.named(ENTRY_SLOT).get()]),
            _ => Err(self.wrong_kind("a Block", block)),
        }
    }

    pub(crate) fn expect_method(&self, value: Value) -> Outcome<MethodId> {
        value.as_method().ok_or_else(|| self.wrong_kind("a Method", value))
    }

    /// A method that the instances of `class` can run in answer to `selector`.
    pub(crate) fn expect_method_for(
        &self,
        value: Value,
        class: ClassId,
        selector: Symbol,
    ) -> Outcome<MethodId> {
        let id = self.expect_method(value)?;
        let problem =
            if !self.classes.ancestry(class).any(|ancestor| ancestor == self.classes[id].holder) {
                format!("belongs neither to {} nor to a superclass", self.classes.class_name(class))
            } else if self.classes[id].arity != self.classes.symbols.arity(selector).try_into().ok()
            {
                format!("does not take the arguments of #{}", self.classes.symbols.text(selector))
            } else {
                return Ok(id);
            };
        Err(Trap::failed(format!("{} {problem}", self.classes.method_name(id))))
    }

    pub(crate) fn expect_subclassable(&self, value: Value) -> Outcome<ClassId> {
        let class = self.expect_class(value)?;
        if class.is_metaclass() {
            Err(Trap::failed("a metaclass cannot have another subclass"))
        } else {
            Ok(class)
        }
    }

    #[inline]
    pub(crate) fn expect_kind_of(&self, value: Value, class: ClassId) -> Outcome<()> {
        if self.classes.is_kind_of(value, class) {
            return Ok(());
        }
        Err(self.wrong_kind(&format!("a kind of {}", self.classes.class_name(class)), value))
    }

    #[inline]
    pub(crate) fn expect_array(&self, value: Value) -> Outcome<Elements> {
        let array = value.as_object().filter(|object| {
            object.header().format() == Format::Indexed && object.header().class() != ClassId::STACK
        });
        array.map(|array| array.elements()).ok_or_else(|| self.wrong_kind("an Array", value))
    }

    #[inline(always)]
    pub(crate) fn expect_text(&self, value: Value) -> Outcome<Text<'_>> {
        self.text(value).ok_or_else(|| self.wrong_kind("a String", value))
    }

    pub(crate) fn expect_bytes(&self, value: Value) -> Outcome<&[u8]> {
        let bytes =
            value.as_object().filter(|_| self.classes[ClassId::of(value)].family == Family::Bytes);
        bytes.map(|it| it.units(&self.heap)).ok_or_else(|| self.wrong_kind("a ByteArray", value))
    }

    #[inline(always)]
    pub(crate) fn expect_number(&self, value: Value) -> Outcome<Number> {
        self.number(value).ok_or_else(|| self.wrong_kind("a number", value))
    }

    /// An integer that fits 64 bits.
    #[inline(always)]
    pub(crate) fn expect_integer(&self, value: Value) -> Outcome<i64> {
        self.small_integer(value).ok_or_else(|| match ClassId::of(value) {
            class if self.classes.is_integer(class) => Trap::failed("the integer is too large"),
            _ => self.wrong_kind("an Integer", value),
        })
    }

    /// An index counted from 1, as an offset counted from 0.
    #[inline]
    pub(crate) fn expect_index(&self, value: Value, length: usize) -> Outcome<usize> {
        match self.expect_integer(value)? {
            index if (1..=length as i64).contains(&index) => Ok(index as usize - 1),
            index => {
                Err(Trap::failed(format!("index {index} is out of bounds: the length is {length}")))
            }
        }
    }

    /// A run from `first` to `last`, both counted from 1. It is empty if `last` is `first` - 1.
    #[inline(always)]
    pub(crate) fn expect_run(
        &self,
        first: Value,
        last: Value,
        length: usize,
    ) -> Outcome<std::ops::Range<usize>> {
        let (first, last) = (self.expect_integer(first)?, self.expect_integer(last)?);
        if first < 1 || last < first - 1 || last > length as i64 {
            return Err(bad_run(first, last, length));
        }
        Ok(first as usize - 1..last as usize)
    }
}

#[cold]
fn bad_run(first: i64, last: i64, length: usize) -> Trap {
    Trap::failed(format!("{first} to {last} is out of bounds: the length is {length}"))
}
