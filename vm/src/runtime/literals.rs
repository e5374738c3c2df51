//! The objects that literals stand for. Each is made when it is first evaluated.
//!
//! In SOM a literal array is a new Array at each evaluation. What the method keeps is therefore a
//! template, which no program sees, and each evaluation copies it and the templates within it.
//! In Smalltalk-80 the method keeps the Array itself.

use super::Runtime;
use crate::base::{Dialect, deeper};
use crate::heap::Outcome;
use crate::object::{ClassId, Elements, Format, Header, Value};
use crate::syntax::Literal;

const TEMPLATE: Header = Header::new(ClassId::CELL, Format::Indexed, 1);

/// The elements, if the value is the template of a literal array.
pub(crate) fn array_template(value: Value) -> Option<Elements> {
    let object = value.as_object().filter(|object| object.header().class() == TEMPLATE.class())?;
    Some(object.elements())
}

impl Runtime {
    /// What a method keeps for the literal.
    pub(crate) fn new_literal(&mut self, literal: &Literal) -> Outcome {
        match literal {
            Literal::Nil => Ok(Value::NIL),
            Literal::Boolean(truth) => Ok(Value::boolean(*truth)),
            Literal::Integer(number) => self.new_integer(*number),
            Literal::BigInteger(number) => self.new_big_integer(number),
            Literal::Double(number) => self.new_double(*number),
            Literal::Character(character) => Ok(Value::character(*character)),
            Literal::String(text) => self.new_string(text),
            Literal::Symbol(symbol) => Ok(Value::symbol(*symbol)),
            Literal::Array(elements) => {
                let mut slots = vec![Value::count(elements.len())];
                for element in elements {
                    slots.push(deeper(|| self.new_literal(element))?);
                }
                let header =
                    if self.classes.dialect == Dialect::Som { TEMPLATE } else { Header::ARRAY };
                Ok(self.heap.new_object(header, slots.into_iter())?.value())
            }
            Literal::Bytes(bytes) => self.new_byte_array(bytes),
            Literal::Instance(instance) => {
                let (class, fields) = &**instance;
                let class = self.classes.library_class(class)?;
                let mut slots = vec![self.new_literal(&fields[0])?, self.new_literal(&fields[1])?];
                slots.resize(self.classes[class].fields.len(), Value::NIL);
                Ok(self.heap.new_fixed(class, slots.into_iter())?.value())
            }
        }
    }

    pub(super) fn new_byte_array(&mut self, bytes: &[u8]) -> Outcome {
        let class = self.classes.library_class("ByteArray")?;
        let array = self.heap.new_zeroed(self.classes.header(class), bytes.len())?;
        array.units_mut(&mut self.heap).copy_from_slice(bytes);
        Ok(array.value())
    }

    /// What one evaluation answers, given what the method keeps. It may allocate many objects.
    pub(crate) fn evaluate_literal(&mut self, kept: Value) -> Outcome {
        let Some(elements) = array_template(kept) else { return Ok(kept) };
        if self.heap.load_all(elements).all(|element| array_template(element).is_none()) {
            return self.heap.new_array(self.heap.load_all(elements));
        }
        let copies = self.heap.load_all(elements).map(|it| deeper(|| self.evaluate_literal(it)));
        let copies = copies.collect::<Outcome<Vec<_>>>()?;
        self.heap.new_array(copies.into_iter())
    }
}
