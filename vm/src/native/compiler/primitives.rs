//! Primitives: the commonest in line, and others by a call that saves nothing.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::assembler::{Ssa, helper};
use super::exits::Otherwise;
use super::sends::Message;
use super::state::{Node, Place};
use super::{Compiler, Path};
use crate::heap::FreeLists;
use crate::interpreter::tiering::MAX_NEW_SLOTS;
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::helpers::MAX_PRIMITIVE_OPERANDS;
use crate::object::{
    CHARACTERS_SLOT, ClassId, Family, Format, Header, LENGTH_SLOT, Value, WORD, slot_offset,
};
use crate::primitives::{Function, Inline, Optimized, Primitive};

/// A longer array is left to the primitive, and to the collector's rules for large objects.
pub(super) const MAX_FRESH_ELEMENTS: usize = 24;
const _: () = assert!(2 + MAX_FRESH_ELEMENTS < FreeLists::SIZES);

impl Compiler<'_> {
    /// The receiver's type must be known.
    pub(super) fn primitive(
        &mut self,
        primitive: &Primitive,
        function: Function,
        message: Message,
    ) -> Path {
        let operands = &message.operands[..];
        let ty = self.type_of(operands[0]).expect("a guard has told");
        match (primitive.inline, ty) {
            (Some(Inline::At | Inline::AtPut), ValueType::Object(header)) => {
                self.usually(|c, failed| c.element_access(header, operands, operands[0], failed))?;
                return self.invoke_primitive(function, &message);
            }
            (Some(Inline::Element | Inline::ElementPut), ValueType::Object(header)) => {
                let stored = operands[operands.len() - 1];
                match self.vm.runtime.classes[header.class()].family {
                    Family::Array => {
                        self.usually(|c, failed| {
                            c.element_access(header, operands, stored, failed)
                        })?;
                        return self.invoke_primitive(function, &message);
                    }
                    family @ (Family::Text | Family::Bytes) => self
                        .attempt(true, |c, other| c.byte_access(header, family, operands, other))?,
                    _ => {}
                }
            }
            (Some(Inline::New), _) => self.new_instance(ty.class())?,
            (Some(Inline::Optimized(form)), _) if self.optimizes => {
                self.attempt(false, |c, other| c.optimized(form, ty, operands, other))?
            }
            (Some(Inline::Optimized(_)) | None, _) => {}
            (Some(form), _) => {
                self.attempt(false, |c, other| c.shortcut(form, ty, operands, other))?
            }
        }
        if primitive.is_leaf() && operands.len() <= MAX_PRIMITIVE_OPERANDS {
            let makes_array = primitive.inline == Some(Inline::Optimized(Optimized::NewArray));
            let answer =
                self.array_header(ty.class()).filter(|_| makes_array).map(ValueType::Object);
            self.usually(|c, failed| c.call_leaf(function, operands, answer, failed))?;
        }
        self.invoke_primitive(function, &message)
    }

    fn call_leaf(
        &mut self,
        function: Function,
        operands: &[Node],
        ty: Option<ValueType>,
        failed: Otherwise,
    ) -> Path {
        let address = self.asm.size((function as *const ()).expose_provenance());
        let mut arguments = vec![address, self.asm.size(operands.len())];
        arguments.extend(operands.iter().map(|&operand| self.word(operand)));
        arguments.resize(2 + MAX_PRIMITIVE_OPERANDS, arguments[2]);
        self.count_borrowed();
        let answer = self.asm.call(helper!(primitive), &arguments);
        self.require(answer, failed);
        self.note_effect();
        let answer = self.define(answer, ty);
        self.answer(answer)
    }

    /// `at:` or `at:put:`, which answers `stored_answer`.
    fn element_access(
        &mut self,
        header: Header,
        operands: &[Node],
        stored_answer: Node,
        failed: Otherwise,
    ) -> Path {
        let (array, index, stored) = (operands[0], operands[1], operands.get(2).copied());
        if let (Node::Virtual(origin), Node::Constant(index)) = (array, index) {
            let position = index.as_integer().and_then(|index| usize::try_from(index - 1).ok());
            let place =
                position.map(|position| Place::Slot(origin, header.named_slots() + position));
            let Some((place, element)) =
                place.and_then(|place| Some((place, self.state.at(place)?)))
            else {
                return self.give_up(failed);
            };
            self.state.put(place, stored.unwrap_or(element));
            return self.answer(if stored.is_some() { stored_answer } else { element });
        }
        let (index, length) = (self.integer(index, failed)?, self.length_of(array));
        let (length, base) = (self.word(length), self.word(array));
        self.check_index(index, length, failed);
        // A tagged index is twice the position, and three more.
        let scaled = self.asm.ins().imul_imm_s(index, (WORD / 2) as i64);
        let (address, offset) =
            (self.asm.ins().iadd(base, scaled), slot_offset(header.named_slots()) - 3 * WORD / 2);
        let answer = match stored {
            Some(value) => {
                self.store(base, (address, offset), value, None);
                stored_answer
            }
            None => {
                let element = self.load(address, offset);
                self.define_loaded(element)
            }
        };
        self.answer(answer)
    }

    /// Both are tagged, and the first index is one.
    pub(super) fn check_index(&mut self, index: Ssa, length: Ssa, failed: Otherwise) {
        let position = self.asm.plus(index, -2);
        let is_inside = self.asm.ins().icmp(IntCC::UnsignedLessThan, position, length);
        self.require(is_inside, failed);
    }

    /// Goes on with the path on which the primitive must be called.
    fn new_instance(&mut self, metaclass: ClassId) -> Path {
        let header = self.vm.runtime.classes.plain_header(metaclass);
        let Some(header) = header.filter(|header| header.named_slots() <= MAX_NEW_SLOTS) else {
            return Ok(());
        };
        let slots = vec![Node::Constant(Value::NIL); header.named_slots()];
        if self.optimizes {
            let object = self.new_object(header, slots);
            return self.answer(object);
        }
        // The send has been counted, so the interpreter must not do it again.
        self.attempt(true, |c, refused| {
            let object = c.new_object_or(header, slots, refused);
            c.answer(object)
        })
    }

    fn shortcut(
        &mut self,
        shortcut: Inline,
        ty: ValueType,
        operands: &[Node],
        other: Otherwise,
    ) -> Path {
        let (receiver, has_integers) =
            (operands[0], self.vm.runtime.options.optimizations.immediate_integers);
        let answer = match (shortcut, ty) {
            (Inline::Length, ValueType::Object(_)) if has_integers => self.length_of(receiver),
            (Inline::Size, ValueType::Object(header))
                if has_integers && self.vm.runtime.classes[header.class()].family.is_indexed() =>
            {
                self.length_of(receiver)
            }
            (Inline::StringLength, ValueType::Object(header))
                if has_integers && header.class() == ClassId::STRING =>
            {
                let string = self.word(receiver);
                let length = self.asm.load(string, slot_offset(CHARACTERS_SLOT));
                self.define_integer(length)
            }
            (Inline::StringLength, _) if has_integers && ty == ValueType::of(Value::letter(0)) => {
                Node::Constant(Value::count(1))
            }
            // Two symbols, or two strings of one character, are equal only if they are the same word.
            (Inline::StringEqual | Inline::TextEqual, ValueType::Special(_)) => {
                self.check(operands[1], ty, other)?;
                self.are_same_word([receiver, operands[1]])
            }
            (Inline::TextEqual, ValueType::Object(header)) => {
                return self.short_strings_equal(header, operands, other);
            }
            (Inline::Substring, ValueType::Object(header)) if header.class() == ClassId::STRING => {
                self.letter_at(header, operands, other)?
            }
            _ => return self.give_up(other),
        };
        self.answer(answer)
    }

    /// One character of an ASCII string.
    fn letter_at(&mut self, header: Header, operands: &[Node], other: Otherwise) -> Path<Node> {
        let (first, last) = (self.integer(operands[1], other)?, self.integer(operands[2], other)?);
        let string = self.word(operands[0]);
        let [bytes, length] =
            [LENGTH_SLOT, CHARACTERS_SLOT].map(|slot| self.asm.load(string, slot_offset(slot)));
        for (left, right) in [(first, last), (bytes, length)] {
            let are_equal = self.asm.ins().icmp(IntCC::Equal, left, right);
            self.require(are_equal, other);
        }
        self.check_index(first, length, other);
        let position = self.untag(first);
        let address = self.asm.ins().iadd(string, position);
        let code = self.asm.load_byte(address, slot_offset(header.named_slots()) - 1);
        let (tag, one) = (Value::letter(0).bits() as i64, Value::letter(1).bits() as i64);
        let shifted = self.asm.ins().imul_imm_s(code, one - tag);
        let letter = self.asm.plus(shifted, tag);
        Ok(self.define(letter, Some(ValueType::of(Value::letter(0)))))
    }

    fn optimized(
        &mut self,
        form: Optimized,
        ty: ValueType,
        operands: &[Node],
        other: Otherwise,
    ) -> Path {
        let (receiver, optimizations) = (operands[0], self.vm.runtime.options.optimizations);
        let answer = match (form, ty) {
            (Optimized::Identical, _) => self.is_identical([receiver, operands[1]], other)?,
            (Optimized::ClassOf, _) => match self.class_object(ty.class()) {
                Some(class) => class,
                None => return self.give_up(other),
            },
            (Optimized::SquareRoot | Optimized::Absolute, ValueType::Float) => {
                let number = self.float(receiver);
                let result = if form == Optimized::Absolute {
                    self.asm.ins().fabs(number)
                } else {
                    self.asm.ins().sqrt(number)
                };
                self.define_float(result, other)
            }
            (Optimized::AsDouble, ValueType::Integer) if optimizations.immediate_floats => {
                let integer = self.word(receiver);
                let number = self.integer_as_float(integer);
                self.define_float(number, other)
            }
            (Optimized::NumberHash, ValueType::Integer) => receiver,
            (Optimized::Absolute, ValueType::Integer) => {
                let (number, two) = (self.word(receiver), self.asm.word(2));
                let (negated, overflows) = self.asm.ins().ssub_overflow(two, number);
                self.forbid(overflows, other);
                let larger = self.asm.ins().smax(number, negated);
                self.define_integer(larger)
            }
            (Optimized::Maximum | Optimized::Minimum, ValueType::Integer) => {
                let (left, right) = (self.word(receiver), self.integer(operands[1], other)?);
                let ins = self.asm.ins();
                let chosen = if form == Optimized::Maximum {
                    ins.smax(left, right)
                } else {
                    ins.smin(left, right)
                };
                self.define_integer(chosen)
            }
            (Optimized::CodePoint, _)
                if optimizations.immediate_integers && ty.class() == ClassId::CHARACTER =>
            {
                self.code_point(receiver)
            }
            (Optimized::StringOfCharacter, _) if ty.class() == ClassId::CHARACTER => {
                self.string_of_character(receiver, other)
            }
            (Optimized::NewArray, _) => self.new_blank_array(ty.class(), operands[1], other)?,
            _ => return self.give_up(other),
        };
        self.answer(answer)
    }

    /// The header of what `new:` makes, when it is sent to the instance of `metaclass`.
    fn array_header(&self, metaclass: ClassId) -> Option<Header> {
        let class = metaclass.is_metaclass().then(|| ClassId(metaclass.0 - 1))?;
        Some(self.vm.runtime.classes.header(class))
            .filter(|header| header.format() == Format::Indexed)
    }

    /// Takes room from the region or from a free list, or else jumps to `full`.
    pub(super) fn allocate_in_line(&mut self, bytes: Ssa, full: Block) -> Ssa {
        let ((found, object), no_region) = (self.asm.new_join(), self.asm.new_block_as(true));
        let in_region = self.bump(bytes, no_region);
        self.asm.jump(found, &[in_region]);
        self.asm.switch_to(no_region);
        let cell = self.take_cell(bytes, full);
        self.asm.enter(found, &[cell]);
        object
    }

    fn new_blank_array(
        &mut self,
        metaclass: ClassId,
        length: Node,
        other: Otherwise,
    ) -> Path<Node> {
        let Some(header) = self.array_header(metaclass).filter(|header| header.named_slots() == 1)
        else {
            return self.give_up(other);
        };
        let nil = Node::Constant(Value::NIL);
        let constant = if let Node::Constant(length) = length { length.as_integer() } else { None };
        if let Some(count) =
            constant.and_then(|it| usize::try_from(it).ok()).filter(|&it| it <= MAX_FRESH_ELEMENTS)
        {
            return Ok(self.new_object(header, [vec![length], vec![nil; count]].concat()));
        }
        let length = self.integer(length, other)?;
        let is_short = self.asm.compare(
            IntCC::UnsignedLessThanOrEqual,
            length,
            Value::count(MAX_FRESH_ELEMENTS).bits(),
        );
        self.require(is_short, other);
        let Otherwise::Block(full) = other else { unreachable!("the primitive follows") };
        let scaled = self.asm.ins().imul_imm_s(length, (WORD / 2) as i64);
        let bytes = self.asm.plus(scaled, (slot_offset(header.named_slots()) - WORD / 2) as i64);
        let array = self.allocate_in_line(bytes, full);

        // Fills from the end down to the length's slot, which is then overwritten.
        let (nil, asm) = (self.word(nil), &mut self.asm);
        let ((fill, end), first) =
            (asm.new_join(), asm.plus(array, slot_offset(LENGTH_SLOT) as i64));
        let last = asm.ins().iadd(array, bytes);
        asm.enter(fill, &[last]);
        let slot = asm.plus(end, -(WORD as i64));
        asm.store(nil, slot, 0);
        let has_more = asm.ins().icmp(IntCC::UnsignedGreaterThan, slot, first);
        asm.jump_if(has_more, true, fill, &[slot]);
        let header_word = asm.word(header.0);
        asm.store(header_word, array, 0);
        asm.store(length, array, slot_offset(LENGTH_SLOT));
        self.note_effect();
        Ok(self.define(array, Some(ValueType::Object(header))))
    }
}
