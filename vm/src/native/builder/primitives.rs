//! Primitives: the commonest in line, and most others by a call that saves nothing.

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::{OFTEN, Otherwise, RARELY};
use super::sends::Message;
use super::{Builder, Path};
use crate::heap::FreeLists;
use crate::interpreter::tiering::MAX_OPERANDS;
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Arithmetic, Condition, FloatOp, Id, Memory, Op, Test, Type};
use crate::native::speculation::Speculation;
use crate::object::{ClassId, Family, Format, Header, MethodId, Value};
use crate::primitives::{Effects, Function, Inline, Optimized, Primitive};

/// A longer array is left to the primitive, and to the collector's rules for large objects.
pub(super) const MAX_FRESH_ELEMENTS: usize = 24;
const _: () = assert!(2 + MAX_FRESH_ELEMENTS < FreeLists::SIZES);

impl Builder<'_> {
    /// The receiver's type must be known.
    pub(super) fn primitive(
        &mut self,
        (method, primitive): (MethodId, &Primitive),
        function: Function,
        message: Message,
    ) -> Path {
        let operands = &message.operands[..];
        let ty = self.type_of(operands[0]).exact().expect("a guard has told");
        match (primitive.inline, ty) {
            (Some(Inline::At | Inline::AtPut), ValueType::Object(header)) => {
                self.usually(|b, failed| b.element_access(header, operands, operands[0], failed))?;
                return self.invoke(method, &message);
            }
            (Some(Inline::Element | Inline::ElementPut), ValueType::Object(header)) => {
                let stored = operands[operands.len() - 1];
                match self.vm.runtime.classes[header.class()].family {
                    Family::Array => {
                        self.usually(|b, failed| {
                            b.element_access(header, operands, stored, failed)
                        })?;
                        return self.invoke(method, &message);
                    }
                    family @ (Family::Text | Family::Bytes) => {
                        self.usually(|b, other| b.byte_access(header, family, operands, other))?
                    }
                    _ => {}
                }
            }
            (Some(Inline::New), _) => self.new_instance(ty.class())?,
            (Some(Inline::Optimized(form)), _) if self.optimizes => {
                self.attempt(OFTEN, |b, other| b.optimized(form, ty, operands, other))?
            }
            (Some(Inline::Optimized(_)) | None, _) => {}
            (Some(form), _) => {
                self.attempt(OFTEN, |b, other| b.shortcut(form, ty, operands, other))?
            }
        }
        let makes_array = primitive.inline == Some(Inline::Optimized(Optimized::NewArray));
        let answer =
            self.array_header(ty.class()).filter(|_| makes_array).map_or(Type::Any, Type::object);
        let call = |writes| {
            let op = Op::Primitive((function as *const ()).expose_provenance(), writes);
            move |b: &mut Self, failed| {
                let answer = b.try_op(op, operands, answer, failed)?;
                if writes != Memory::NONE {
                    b.state.fresh_slots.clear();
                }
                b.note_effect();
                b.answer(answer)
            }
        };
        match primitive.effects {
            Effects::Pure => self.usually(call(Memory::NONE))?,
            Effects::Elements => self.usually(call(Memory::ELEMENTS))?,
            // It may have done part of its input or output, so the interpreter must not try it again.
            Effects::Fields => self.attempt(RARELY, call(Memory::ALL))?,
            Effects::Definitions if self.assigns_variable(primitive, operands) => {
                self.usually(call(Memory::GLOBALS))?
            }
            Effects::Definitions => {}
        }
        self.invoke(method, &message)
    }

    /// Whether it assigns a global that no code takes to be constant any more.
    fn assigns_variable(&self, primitive: &Primitive, operands: &[Id]) -> bool {
        let name = operands.get(1).and_then(|&name| self.graph.as_constant(name)?.as_symbol());
        primitive.inline == Some(Inline::Optimized(Optimized::AssignGlobal))
            && name.is_some_and(|name| self.vm.runtime.changed_globals.contains(&name))
    }

    /// `at:` or `at:put:`, which answers `stored_answer`.
    fn element_access(
        &mut self,
        header: Header,
        operands: &[Id],
        stored_answer: Id,
        failed: Otherwise,
    ) -> Path {
        let (array, index) = (operands[0], operands[1]);
        self.check_index(array, header, index, failed)?;
        let answer = match operands.get(2) {
            Some(&value) => {
                self.store_element(array, header, index, value);
                stored_answer
            }
            None => self.load_element(array, header, index),
        };
        self.answer(answer)
    }

    pub(super) fn check_index(
        &mut self,
        object: Id,
        header: Header,
        index: Id,
        failed: Otherwise,
    ) -> Path {
        self.check(index, Type::INTEGER, failed)?;
        let length = self.length_of(object, header);
        self.require(Condition::new(Test::InBounds, &[index, length], true), failed)
    }

    /// Goes on with the path on which the primitive must be called.
    fn new_instance(&mut self, metaclass: ClassId) -> Path {
        let header = self.vm.runtime.classes.plain_header(metaclass);
        let Some(header) = header.filter(|header| header.named_slots() <= MAX_OPERANDS) else {
            return Ok(());
        };
        let slots = vec![self.graph.constant(Value::NIL); header.named_slots()];
        let make = |b: &mut Self, refused| {
            let object = b.new_object_or(header, &slots, refused)?;
            b.answer(object)
        };
        // Translated code has counted the send, so the interpreter must not do it again.
        if self.optimizes {
            make(self, Otherwise::Exit(Speculation::Nothing))
        } else {
            self.attempt(RARELY, make)
        }
    }

    fn shortcut(
        &mut self,
        shortcut: Inline,
        ty: ValueType,
        operands: &[Id],
        other: Otherwise,
    ) -> Path {
        let (receiver, has_integers) =
            (operands[0], self.vm.runtime.options.optimizations.immediate_integers);
        let answer = match (shortcut, ty) {
            (Inline::Length, ValueType::Object(header)) if has_integers => {
                self.length_of(receiver, header)
            }
            (Inline::Size, ValueType::Object(header))
                if has_integers && self.vm.runtime.classes[header.class()].family.is_indexed() =>
            {
                self.length_of(receiver, header)
            }
            (Inline::StringLength, ValueType::Object(header))
                if has_integers && header.class() == ClassId::STRING =>
            {
                self.emit(Op::Characters(header), &[receiver], Type::INTEGER)
            }
            (Inline::StringLength, _) if has_integers && ty == ValueType::of(Value::letter(0)) => {
                self.graph.integer(1)
            }
            // Two symbols, or two strings of one character, are equal only if they are the same word.
            (Inline::StringEqual | Inline::TextEqual, ValueType::Special(_)) => {
                self.check(operands[1], Type::Of(ty), other)?;
                self.boolean(Condition::compare(IntCC::Equal, receiver, operands[1]))
            }
            (Inline::TextEqual, ValueType::Object(header)) => {
                return self.short_strings_equal(header, [receiver, operands[1]], other);
            }
            (Inline::Substring, ValueType::Object(header)) if header.class() == ClassId::STRING => {
                self.letter_at(header, operands, other)?
            }
            _ => return self.give_up(other),
        };
        self.answer(answer)
    }

    fn optimized(
        &mut self,
        form: Optimized,
        ty: ValueType,
        operands: &[Id],
        other: Otherwise,
    ) -> Path {
        let (receiver, optimizations) = (operands[0], self.vm.runtime.options.optimizations);
        let answer = match (form, ty) {
            (Optimized::Identical, _) => {
                let is_same = self.are_identical([receiver, operands[1]], other);
                self.boolean(is_same)
            }
            (Optimized::ClassOf, _) => match self.class_object(ty.class()) {
                Some(class) => class,
                None => return self.give_up(other),
            },
            (Optimized::SquareRoot | Optimized::Absolute, ValueType::Float) => {
                let op = if form == Optimized::Absolute {
                    FloatOp::Absolute
                } else {
                    FloatOp::SquareRoot
                };
                let double = self.emit(Op::Unbox, &[receiver], Type::Double);
                let result = self.emit(Op::Float(op), &[double], Type::Double);
                self.boxed(result, other)?
            }
            (Optimized::AsDouble, ValueType::Integer) if optimizations.immediate_floats => {
                let double = self.emit(Op::IntegerToDouble, &[receiver], Type::Double);
                self.boxed(double, other)?
            }
            (Optimized::NumberHash, ValueType::Integer) => receiver,
            (Optimized::Absolute, ValueType::Integer) => {
                let (zero, rare) = (self.graph.integer(0), self.exit_unless_seen(other));
                let negated = self.checked(Arithmetic::Subtract, [zero, receiver], rare)?;
                self.compute(Arithmetic::Maximum, [receiver, negated])
            }
            (Optimized::Maximum | Optimized::Minimum, ValueType::Integer) => {
                self.check(operands[1], Type::INTEGER, self.exit_unless_seen(other))?;
                let chosen = if form == Optimized::Maximum {
                    Arithmetic::Maximum
                } else {
                    Arithmetic::Minimum
                };
                self.compute(chosen, [receiver, operands[1]])
            }
            (Optimized::CodePoint, _)
                if optimizations.immediate_integers && ty.class() == ClassId::CHARACTER =>
            {
                self.emit(Op::CodePoint, &[receiver], Type::INTEGER)
            }
            (Optimized::StringOfCharacter, _) if ty.class() == ClassId::CHARACTER => {
                self.string_of_character(receiver, other)?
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

    fn new_blank_array(&mut self, metaclass: ClassId, length: Id, other: Otherwise) -> Path<Id> {
        let Some(header) = self.array_header(metaclass).filter(|header| header.named_slots() == 1)
        else {
            return self.give_up(other);
        };
        self.check(length, Type::INTEGER, other)?;
        let is_short =
            self.compares(length, IntCC::UnsignedLessThanOrEqual, MAX_FRESH_ELEMENTS as i64);
        self.require(is_short, other)?;
        if let Some(count) = self.graph.as_integer(length) {
            let elements = vec![self.graph.constant(Value::NIL); count as usize];
            return self.new_object(header, &[vec![length], elements].concat());
        }
        Ok(self.emit_or_exit(
            Op::NewArray(header),
            &[length],
            Type::object(header),
            Speculation::Nothing,
        ))
    }
}
