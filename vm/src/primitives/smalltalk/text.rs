//! The primitives of strings, symbols and characters.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Value};
use crate::primitives::character::only_or;
use crate::primitives::declaration::words::*;
use crate::primitives::string::{as_symbol, search};
use crate::runtime::{Reply, Runtime, Text};

pub(in crate::primitives) const TEXT: &[Primitive] = &[
    plain("=", &[Kind::Text, Kind::Text], Pure, |rt, x| {
        Ok(Value::boolean(
            match (rt.expect_text(x[0])?, rt.text(x[1]).ok_or_else(Trap::declined)?) {
                (Text::Narrow(left), Text::Narrow(right)) => left == right,
                (left, right) => {
                    left.len() == right.len() && left.all_codes().eq(right.all_codes())
                }
            },
        ))
    })
    .inline(Inline::TextEqual),
    plain("compare:", &[Kind::Text, Kind::Text], Pure, |rt, x| {
        rt.new_integer(match (rt.expect_text(x[0])?, rt.expect_text(x[1])?) {
            (Text::Narrow(left), Text::Narrow(right)) => left.cmp(right),
            (left, right) => left.all_codes().cmp(right.all_codes()),
        } as i64)
    }),
    plain("hash", &[Kind::Text], Pure, hash),
    plain(",", &[Kind::Text, Kind::Text], Pure, |rt, x| {
        let (left, right) = (rt.expect_text(x[0])?, rt.text(x[1]).ok_or_else(Trap::declined)?);
        let is_wide = [left, right].iter().any(|text| text.is_wide_within(0..text.len()));
        let (left, right) = (left.len(), right.len());
        let string = rt.new_text(ClassId::STRING, left + right, is_wide)?;
        rt.copy_text(string, 0, (x[0], 0..left))?;
        rt.copy_text(string, left, (x[1], 0..right)).map(|()| string.value())
    }),
    plain("asSymbol", &[Kind::Text], Pure, as_symbol),
    plain("isInterned", &[Kind::Text], Pure, |rt, x| {
        Ok(Value::boolean(rt.classes.symbols.find(&rt.expect_text(x[0])?.to_str()).is_some()))
    }),
    plain("find:startingAt:", &[Kind::Text, Any, Integer], Pure, find),
    once("utf8Encoded", &[Kind::Text], Definitions, |rt, x| {
        Ok(Reply::Bytes(rt.expect_text(x[0])?.to_string().into_bytes()))
    }),
    plain("utf8Decoded", &[Any], Pure, |rt, x| {
        match String::from_utf8(rt.expect_bytes(x[0])?.to_vec()) {
            Ok(text) => rt.new_text_of(&text),
            Err(error) => Err(Trap::failed(format!(
                "byte {} is not UTF-8",
                error.utf8_error().valid_up_to() + 1
            ))),
        }
    }),
];

pub(in crate::primitives) const LETTER: &[Primitive] = &[
    plain("value", &[Character], Pure, |rt, x| rt.new_integer(code(rt, x[0])?.into()))
        .optimized(Optimized::CodePoint),
    plain("value:", &[Any, Integer], Pure, |rt, x| match rt.expect_integer(x[1])? {
        code @ 0..=0x10_ffff => Ok(Value::code_point(code as u32)),
        code => Err(Trap::failed(format!("{code} is not a Unicode code point"))),
    }),
    plain("asString", &[Character], Pure, |rt, x| {
        let code = code(rt, x[0])?;
        let string = rt.new_text(ClassId::STRING, 1, code > 0xff)?;
        rt.store_codes(string, 0, &[code]).map(|()| string.value())
    })
    .optimized(Optimized::StringOfCharacter),
    plain("asUppercase", &[Character], Pure, |rt, x| {
        Ok(letter(rt, x[0])?.map_or(x[0], |it| only_or(it.to_uppercase(), it)))
    }),
    plain("asLowercase", &[Character], Pure, |rt, x| {
        Ok(letter(rt, x[0])?.map_or(x[0], |it| only_or(it.to_lowercase(), it)))
    }),
    plain("isLetter", &[Character], Pure, |rt, x| test(rt, x[0], char::is_alphabetic)),
    plain("isUppercase", &[Character], Pure, |rt, x| test(rt, x[0], char::is_uppercase)),
    plain("isLowercase", &[Character], Pure, |rt, x| test(rt, x[0], char::is_lowercase)),
];

#[inline(always)]
fn code(rt: &Runtime, value: Value) -> Outcome<u32> {
    value.as_code_point().ok_or_else(|| rt.wrong_kind("a Character", value))
}

/// `None` for a surrogate.
fn letter(rt: &Runtime, value: Value) -> Outcome<Option<char>> {
    code(rt, value).map(char::from_u32)
}

#[inline(always)]
fn test(rt: &Runtime, value: Value, holds: fn(char) -> bool) -> Outcome {
    Ok(Value::boolean(letter(rt, value)?.is_some_and(holds)))
}

/// It does not depend on how the characters are stored.
fn hash(rt: &mut Runtime, x: &[Value]) -> Outcome {
    let mut hasher = FxHasher::default();
    match rt.expect_text(x[0])? {
        Text::Narrow(bytes) => hasher.write(bytes),
        text if text.is_wide_within(0..text.len()) => {
            text.all_codes().for_each(|code| hasher.write_u32(code))
        }
        text => hasher.write(&text.all_codes().map(|code| code as u8).collect::<Vec<_>>()),
    }
    rt.new_count((hasher.finish() >> 34) as usize)
}

fn find(rt: &mut Runtime, x: &[Value]) -> Outcome {
    let (text, start) = (rt.expect_text(x[0])?, (rt.expect_integer(x[2])?.max(1) - 1) as usize);
    let found = match (text, x[1].as_code_point()) {
        (Text::Narrow(bytes), Some(code)) => {
            let rest = bytes.get(start..).zip(u8::try_from(code).ok());
            rest.and_then(|(rest, byte)| memchr::memchr(byte, rest)).map(|offset| start + offset)
        }
        (_, Some(code)) => (start..text.len()).find(|&index| text.code_at(index) == code),
        (_, None) => search(text, rt.expect_text(x[1])?, start),
    };
    rt.new_count(found.map_or(0, |index| index + 1))
}
