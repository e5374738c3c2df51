//! In-line forms for Smalltalk-80's strings, characters and bytes. Each leaves wide strings to the primitive.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::assembler::Ssa;
use super::exits::Otherwise;
use super::state::Node;
use super::{Compiler, Path};
use crate::interpreter::tiering::feedback::ValueType;
use crate::object::{
    CHARACTERS_SLOT, ClassId, Family, Header, LENGTH_SLOT, Tag, Value, WORD, slot_offset,
};

/// How far a character's code lies above its tag.
const CODE_SHIFT: u32 =
    (Value::code_point(1).bits() ^ Value::code_point(0).bits()).trailing_zeros();

impl Compiler<'_> {
    fn require_narrow(&mut self, string: Ssa, other: Otherwise) {
        let characters = self.asm.load(string, slot_offset(CHARACTERS_SLOT));
        let is_narrow = self.asm.has_tag(characters, Tag::INTEGER);
        self.require(is_narrow, other);
    }

    /// `at:` or `at:put:` of bytes, or of a string whose characters each fit one.
    pub(super) fn byte_access(
        &mut self,
        header: Header,
        family: Family,
        operands: &[Node],
        other: Otherwise,
    ) -> Path {
        let is_text = family == Family::Text;
        if !is_text && !self.vm.runtime.options.optimizations.immediate_integers {
            return self.give_up(other);
        }
        let (index, length) = (self.integer(operands[1], other)?, self.length_of(operands[0]));
        let (length, base) = (self.word(length), self.word(operands[0]));
        self.check_index(index, length, other);
        if is_text {
            self.require_narrow(base, other);
        }
        let (position, offset) = (self.untag(index), slot_offset(header.named_slots()) - 1);
        let address = self.asm.ins().iadd(base, position);
        let element = |code: u8| {
            if is_text { Value::code_point(code.into()) } else { Value::count(code.into()) }
        };
        let (zero, bits) = (element(0).bits(), element(u8::MAX).bits() ^ element(0).bits());
        let Some(&value) = operands.get(2) else {
            let byte = self.asm.load_byte(address, offset);
            let shifted = self.asm.ins().ishl_imm_s(byte, i64::from(bits.trailing_zeros()));
            let word = self.asm.plus(shifted, zero as i64);
            let answer = self.define(word, Some(ValueType::of(element(0))));
            return self.answer(answer);
        };
        let word = self.word(value);
        let fits = self.asm.has_bits(word, !bits, zero);
        self.require(fits, other);
        let byte = self.asm.ins().ushr_imm_s(word, i64::from(bits.trailing_zeros()));
        let address = self.asm.plus(address, offset as i64);
        self.asm.store_byte(byte, address);
        self.note_effect();
        self.answer(value)
    }

    /// Decides if the lengths differ, or if the characters fit one word.
    pub(super) fn short_strings_equal(
        &mut self,
        header: Header,
        operands: &[Node],
        other: Otherwise,
    ) -> Path {
        self.check(operands[1], ValueType::Object(header), other)?;
        let lengths = [0, 1].map(|side| self.length_of(operands[side]));
        let [length, other_length] = lengths.map(|it| self.word(it));
        let strings = [0, 1].map(|side| self.word(operands[side]));
        let ((done, difference), unequal) =
            (self.asm.new_join(), self.asm.ins().bxor(length, other_length));
        self.asm.jump_if(unequal, true, done, &[unequal]);
        // An empty string has no word to load.
        let last = self.asm.plus(length, -(Value::count(1).bits() as i64));
        let is_short = self.asm.compare(IntCC::UnsignedLessThan, last, 2 * WORD as u64);
        self.require(is_short, other);
        let [left, right] = strings.map(|string| {
            self.require_narrow(string, other);
            self.asm.load(string, slot_offset(header.named_slots()))
        });
        // The bytes beyond the length hold anything. Both processors keep them in the highest bits.
        let (bits, most) = (self.asm.ins().imul_imm_s(last, 4), self.asm.word(56));
        let (unused, mixed) = (self.asm.ins().isub(most, bits), self.asm.ins().bxor(left, right));
        let within = self.asm.ins().ishl(mixed, unused);
        self.asm.enter(done, &[within]);
        let is_equal = self.asm.compare(IntCC::Equal, difference, 0);
        self.answer_truth(is_equal)
    }

    pub(super) fn code_point(&mut self, character: Node) -> Node {
        // The highest bit of the tag is clear, and becomes the integer's.
        let character = self.word(character);
        let doubled = self.asm.ins().ushr_imm_s(character, i64::from(CODE_SHIFT) - 1);
        let code = self.asm.plus(doubled, 1);
        self.define_integer(code)
    }

    pub(super) fn string_of_character(&mut self, character: Node, other: Otherwise) -> Node {
        let Otherwise::Block(full) = other else { unreachable!("the primitive follows") };
        let (header, character) =
            (self.vm.runtime.classes.header(ClassId::STRING), self.word(character));
        let code = self.asm.ins().ushr_imm_s(character, i64::from(CODE_SHIFT));
        let is_narrow = self.asm.compare(IntCC::UnsignedLessThanOrEqual, code, u8::MAX.into());
        self.require(is_narrow, other);
        let bytes = self.asm.size(header.extent(|| 1).words * WORD);
        let string = self.allocate_in_line(bytes, full);
        let (header_word, one) = (self.asm.word(header.0), self.asm.word(Value::count(1).bits()));
        self.asm.store(header_word, string, 0);
        for (value, slot) in
            [(one, LENGTH_SLOT), (one, CHARACTERS_SLOT), (code, header.named_slots())]
        {
            self.asm.store(value, string, slot_offset(slot));
        }
        self.note_effect();
        self.define(string, Some(ValueType::Object(header)))
    }
}
