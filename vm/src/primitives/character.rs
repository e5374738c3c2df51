//! The primitives of Character.

use super::declaration::words::*;
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::runtime::Runtime;

pub(super) const CHARACTER: &[Primitive] = &[
    plain("value", &[Character], Pure, |rt, operands| {
        rt.new_integer(u32::from(character(rt, operands[0])?).into())
    }),
    plain("asString", &[Character], Pure, |rt, operands| {
        Ok(Value::letter(character(rt, operands[0])?.into()))
    }),
    plain("asUppercase", &[Character], Pure, |rt, operands| {
        character(rt, operands[0]).map(|own| only_or(own.to_uppercase(), own))
    }),
    plain("asLowercase", &[Character], Pure, |rt, operands| {
        character(rt, operands[0]).map(|own| only_or(own.to_lowercase(), own))
    }),
];

pub(super) const CHARACTER_CLASS: &[Primitive] =
    &[plain("value:", &[Any, Integer], Fields, |rt, operands| {
        let code = rt.expect_integer(operands[1])?;
        let character = u32::try_from(code).ok().and_then(char::from_u32);
        character
            .map(Value::character)
            .ok_or_else(|| Trap::failed(format!("{code} is not a Unicode character")))
    })];

fn character(rt: &Runtime, value: Value) -> Outcome<char> {
    value.as_character().ok_or_else(|| rt.wrong_kind("a Character", value))
}

/// Some letters have no other case that is one character.
pub(super) fn only_or(mut converted: impl ExactSizeIterator<Item = char>, own: char) -> Value {
    Value::character(if converted.len() == 1 { converted.next().unwrap_or(own) } else { own })
}
