//! The primitives of String and Symbol.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::declaration::words::*;
use crate::heap::Outcome;
use crate::object::Value;
use crate::runtime::{Runtime, Text};

pub(super) const STRING: &[Primitive] = &[
    plain("length", &[Kind::Text], Pure, length).inline(Inline::StringLength),
    plain("=", &[Kind::Text, Any], Pure, equal).inline(Inline::StringEqual),
    plain("hashcode", &[Kind::Text], Pure, hashcode),
    plain("concatenate:", &[Kind::Text, Kind::Text], Pure, concatenate),
    plain("primSubstringFrom:to:", &[Kind::Text, Integer, Integer], Pure, substring)
        .inline(Inline::Substring),
    plain("primIndexOf:startingAt:", &[Kind::Text, Kind::Text, Integer], Pure, index_of),
    plain("isWhiteSpace", &[Kind::Text], Pure, |rt, operands| {
        consists_of(rt, operands[0], char::is_whitespace)
    }),
    plain("isLetters", &[Kind::Text], Pure, |rt, operands| {
        consists_of(rt, operands[0], char::is_alphabetic)
    }),
    plain("isDigits", &[Kind::Text], Pure, |rt, operands| {
        consists_of(rt, operands[0], |letter| letter.is_ascii_digit())
    }),
    plain("at:", &[Kind::Text, Integer], Pure, |rt, operands| {
        let text = rt.expect_text(operands[0])?;
        let code = text.code_at(rt.expect_index(operands[1], text.len())?);
        Ok(Value::character(char::from_u32(code).unwrap_or_default()))
    }),
    plain("numArgs", &[Kind::Symbol], Pure, |rt, operands| {
        rt.new_count(rt.classes.symbols.arity(rt.expect_symbol(operands[0])?))
    }),
    plain("asPattern", &[Kind::Symbol], Pure, |rt, operands| {
        rt.new_string(&rt.classes.symbols.pattern(rt.expect_symbol(operands[0])?, "a"))
    }),
    plain("asSymbol", &[Kind::Text], Pure, as_symbol),
    plain("asString", &[Kind::Text], Pure, |rt, operands| {
        rt.new_string(&rt.expect_text(operands[0])?.to_string())
    }),
];

fn length(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    rt.new_count(rt.expect_text(operands[0])?.len())
}

fn hashcode(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let mut hasher = FxHasher::default();
    match rt.expect_text(operands[0])? {
        Text::Narrow(bytes) => hasher.write(bytes),
        wide => wide.codes(0..wide.len()).for_each(|code| hasher.write_u32(code)),
    }
    rt.new_count((hasher.finish() >> 34) as usize)
}

fn equal(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    Ok(Value::boolean(Some(rt.expect_text(operands[0])?) == rt.text(operands[1])))
}

pub(super) fn as_symbol(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let text = rt.expect_text(operands[0])?.to_str();
    if let Some(symbol) = rt.classes.symbols.find(&text) {
        return Ok(Value::symbol(symbol));
    }
    let name = text.into_owned();
    rt.classes.check_footprint(name.len())?;
    Ok(Value::symbol(rt.classes.symbols.intern(&name)))
}

#[inline(always)]
fn consists_of(rt: &Runtime, string: Value, is_wanted: fn(char) -> bool) -> Outcome {
    if let Some(only) = string.as_letter() {
        return Ok(Value::boolean(char::from_u32(only).is_some_and(is_wanted)));
    }
    let text = rt.expect_text(string)?;
    Ok(Value::boolean(text.len() > 0 && text.chars().all(is_wanted)))
}

fn concatenate(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (left, right) = (rt.expect_text(operands[0])?, rt.expect_text(operands[1])?);
    let length = left.len() + right.len();
    if length == 1 {
        return Ok(Value::letter(if left.len() == 1 { left } else { right }.code_at(0)));
    }
    let string =
        rt.new_blank_string(length, matches!((left, right), (Text::Narrow(_), Text::Narrow(_))))?;
    match (rt.expect_text(operands[0])?, rt.expect_text(operands[1])?) {
        (Text::Narrow(left), Text::Narrow(right)) => string.fill(|bytes| {
            bytes[..left.len()].copy_from_slice(left);
            bytes[left.len()..].copy_from_slice(right);
        }),
        (left, right) => {
            let codes = left.codes(0..left.len()).chain(right.codes(0..right.len()));
            string.fill(|units: &mut [u32]| {
                units.iter_mut().zip(codes).for_each(|(unit, code)| *unit = code)
            });
        }
    }
    Ok(string.value())
}

/// Takes an array of texts.
pub(super) fn concatenate_all(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let pieces: Vec<_> = rt.heap.load_all(rt.expect_array(operands[0])?).collect();
    let (mut length, mut is_narrow, mut only) = (0, true, 0);
    for &piece in &pieces {
        let text = rt.expect_text(piece)?;
        length += text.len();
        is_narrow &= matches!(text, Text::Narrow(_));
        only = if text.len() == 1 { text.code_at(0) } else { only };
    }
    if length == 1 {
        return Ok(Value::letter(only));
    }
    let string = rt.new_blank_string(length, is_narrow)?;
    let mut start = 0;
    for text in pieces.into_iter().filter_map(|piece| rt.text(piece)) {
        let run = start..start + text.len();
        start = run.end;
        match text {
            Text::Narrow(bytes) if is_narrow => string.fill(|all| all[run].copy_from_slice(bytes)),
            _ => string.fill(|all: &mut [u32]| {
                all[run].iter_mut().zip(text.codes(0..text.len())).for_each(|(to, code)| *to = code)
            }),
        }
    }
    Ok(string.value())
}

fn substring(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let text = rt.expect_text(operands[0])?;
    let run = rt.expect_run(operands[1], operands[2], text.len())?;
    if run.len() == 1 {
        return Ok(Value::letter(text.code_at(run.start)));
    }
    let Text::Narrow(_) = text else {
        return rt.new_string(&text.codes(run).filter_map(char::from_u32).collect::<String>());
    };
    let string = rt.new_blank_string(run.len(), true)?;
    if let Text::Narrow(source) = rt.expect_text(operands[0])? {
        string.fill(|bytes| bytes.copy_from_slice(&source[run]));
    }
    Ok(string.value())
}

fn index_of(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (text, pattern) = (rt.expect_text(operands[0])?, rt.expect_text(operands[1])?);
    let start = (rt.expect_integer(operands[2])?.max(1) - 1) as usize;
    let found = match (text, pattern) {
        (Text::Narrow(_), Text::Wide(_) | Text::WideLetter(_)) => None,
        _ => search(text, pattern, start),
    };
    rt.new_integer(found.map_or(-1, |index| index as i64 + 1))
}

#[inline]
pub(super) fn search(text: Text, pattern: Text, start: usize) -> Option<usize> {
    let (Text::Narrow(text), Text::Narrow(pattern)) = (text, pattern) else {
        return search_codes(text, pattern, start);
    };
    Some(start + memchr::memmem::find(text.get(start..)?, pattern)?)
}

/// Knuth, Morris and Pratt's search. A search of the bytes could match across characters.
fn search_codes(text: Text, pattern: Text, start: usize) -> Option<usize> {
    if start + pattern.len() > text.len() {
        return None;
    }
    // For each prefix of the pattern, the length of the longest shorter one that ends it.
    let mut borders = vec![0; pattern.len() + 1];
    let extend = |borders: &[usize], mut matched: usize, code: u32| {
        while matched > 0 && pattern.code_at(matched) != code {
            matched = borders[matched];
        }
        matched + usize::from(pattern.code_at(matched) == code)
    };
    for index in 1..pattern.len() {
        borders[index + 1] = extend(&borders, borders[index], pattern.code_at(index));
    }
    let (mut matched, mut end) = (0, start);
    while matched < pattern.len() && end < text.len() {
        matched = extend(&borders, matched, text.code_at(end));
        end += 1;
    }
    (matched == pattern.len()).then(|| end - matched)
}
