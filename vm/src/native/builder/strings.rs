//! In-line forms for strings, characters and bytes. Each leaves wide strings to the primitive.

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::{OFTEN, Otherwise};
use super::{Builder, Path};
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Condition, Id, Op, Test, Type};
use crate::native::speculation::Speculation;
use crate::object::{ClassId, Family, Header, Value, WORD};

/// That the value is one of the 256 from `zero` to `last`.
fn fits_byte(value: Id, [zero, last]: [Value; 2]) -> Condition {
    Condition::new(
        Test::HasBits { mask: !(zero.bits() ^ last.bits()), bits: zero.bits() },
        &[value],
        true,
    )
}

const CHARACTERS: [Value; 2] = [Value::code_point(0), Value::code_point(u8::MAX as u32)];
const NUMBERS: [Value; 2] = [Value::count(0), Value::count(u8::MAX as usize)];

impl Builder<'_> {
    fn require_narrow(&mut self, string: Id, header: Header, other: Otherwise) -> Path {
        // It is tested but never followed, so it needs no read barrier.
        let characters = self.emit(Op::Characters(header), &[string], Type::Bits);
        self.require(Condition::new(Test::HasBits { mask: 1, bits: 1 }, &[characters], true), other)
    }

    /// `at:` or `at:put:` of bytes, or of a string whose characters each fit one.
    pub(super) fn byte_access(
        &mut self,
        header: Header,
        family: Family,
        operands: &[Id],
        other: Otherwise,
    ) -> Path {
        let is_text = family == Family::Text;
        if !is_text && !self.vm.runtime.options.optimizations.immediate_integers {
            return self.give_up(other);
        }
        self.check_index(operands[0], header, operands[1], other)?;
        if is_text {
            self.require_narrow(operands[0], header, other)?;
        }
        let range @ [zero, _] = if is_text { CHARACTERS } else { NUMBERS };
        let Some(&value) = operands.get(2) else {
            let element =
                self.emit(Op::LoadByte(header, zero), operands, Type::Of(ValueType::of(zero)));
            return self.answer(element);
        };
        self.require(fits_byte(value, range), other)?;
        self.emit(Op::StoreByte(header, zero), operands, Type::Void);
        self.note_effect();
        self.answer(value)
    }

    /// Decides if the lengths differ, or if the characters fit one word.
    pub(super) fn short_strings_equal(
        &mut self,
        header: Header,
        strings: [Id; 2],
        other: Otherwise,
    ) -> Path {
        self.check(strings[1], Type::object(header), other)?;
        let [length, other_length] = strings.map(|string| self.length_of(string, header));
        self.attempt(OFTEN, |b, differ| {
            b.require(Condition::compare(IntCC::Equal, length, other_length), differ)?;
            let most = b.graph.integer(WORD as i64);
            b.require(Condition::new(Test::InBounds, &[length, most], true), other)?;
            strings.into_iter().try_for_each(|string| b.require_narrow(string, header, other))?;
            let are_equal =
                b.emit(Op::BytesEqual(header), &[strings[0], strings[1], length], Type::Boolean);
            b.answer(are_equal)
        })?;
        let are_equal = self.graph.constant(Value::FALSE);
        self.answer(are_equal)
    }

    /// One character of a string of SOM's that is all ASCII.
    pub(super) fn letter_at(
        &mut self,
        header: Header,
        operands: &[Id],
        other: Otherwise,
    ) -> Path<Id> {
        let (string, index, zero) = (operands[0], operands[1], Value::letter(0));
        self.require(Condition::compare(IntCC::Equal, index, operands[2]), other)?;
        self.check_index(string, header, index, other)?;
        let bytes = self.length_of(string, header);
        let characters = self.emit(Op::Characters(header), &[string], Type::INTEGER);
        self.require(Condition::compare(IntCC::Equal, bytes, characters), other)?;
        Ok(self.emit(Op::LoadByte(header, zero), &[string, index], Type::Of(ValueType::of(zero))))
    }

    pub(super) fn string_of_character(&mut self, character: Id, other: Otherwise) -> Path<Id> {
        let header = self.vm.runtime.classes.header(ClassId::STRING);
        self.require(fits_byte(character, CHARACTERS), other)?;
        Ok(self.emit_or_exit(
            Op::NewString(header),
            &[character],
            Type::object(header),
            Speculation::Nothing,
        ))
    }
}
