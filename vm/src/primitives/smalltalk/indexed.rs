//! The elements of any object: references, bytes or characters, as its class has it.

use std::ops::Range;

use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Family, Field, Object, Value};
use crate::primitives::array;
use crate::primitives::declaration::words::*;
use crate::runtime::Runtime;

pub(in crate::primitives) const INDEXED: &[Primitive] = &[
    plain("size", &[Any], Pure, |rt, x| rt.new_count(size(rt, x[0]))).inline(Inline::Size),
    plain("at:", &[Any, Integer], Pure, at).inline(Inline::Element),
    plain("at:put:", &[Any, Integer, Any], Elements, at_put).inline(Inline::ElementPut),
    plain("shallowCopy", &[Any], Fields, shallow_copy),
    plain(
        "replaceFrom:to:with:startingAt:",
        &[Any, Integer, Integer, Any, Integer],
        Elements,
        |rt, x| {
            let run = rt.expect_run(x[1], x[2], size(rt, x[0]))?;
            let start = usize::try_from(rt.expect_integer(x[4])?.saturating_sub(1)).ok();
            let from = start
                .map(|start| start..start + run.len())
                .filter(|from| from.end <= size(rt, x[3]));
            let from =
                from.ok_or_else(|| Trap::failed("the source lacks some of those elements"))?;
            copy_run(rt, x[0], run.start, (x[3], from)).map(|()| x[0])
        },
    ),
    plain("copyFrom:to:", &[Any, Integer, Integer], Pure, |rt, x| {
        let run = rt.expect_run(x[1], x[2], size(rt, x[0]))?;
        copy_of_run(rt, x[0], run).map(Object::value)
    }),
    plain("atAllPut:", &[Any, Any], Elements, |rt, x| {
        // Only the first store can fail. Then what is filled is copied, so that it doubles.
        let (length, mut filled) = (size(rt, x[0]), 1);
        if length > 0 {
            at_put(rt, &[x[0], Value::count(1), x[1]])?;
        }
        while filled < length {
            copy_run(rt, x[0], filled, (x[0], 0..filled.min(length - filled)))?;
            filled *= 2;
        }
        Ok(x[0])
    }),
];

#[inline(always)]
fn family(rt: &Runtime, value: Value) -> Family {
    rt.classes[ClassId::of(value)].family
}

fn not_indexed(rt: &Runtime, value: Value) -> Trap {
    rt.wrong_kind("an object with elements that can be changed", value)
}

pub(in crate::primitives) fn size(rt: &Runtime, value: Value) -> usize {
    match value.as_object() {
        Some(object) if family(rt, value).is_indexed() => object.length(),
        Some(_) => 0,
        None => value.as_symbol().and_then(|_| rt.text(value)).map_or(0, |text| text.len()),
    }
}

pub(in crate::primitives) fn at(rt: &mut Runtime, x: &[Value]) -> Outcome {
    match (family(rt, x[0]), x[0].as_object()) {
        (Family::Array, _) => Ok(rt.heap.read(array::element(rt, x)?)),
        (Family::Bytes, Some(object)) => {
            let bytes: &[u8] = object.units(&rt.heap);
            rt.new_count(bytes[rt.expect_index(x[1], bytes.len())?].into())
        }
        _ => {
            let text =
                rt.text(x[0]).ok_or_else(|| rt.wrong_kind("an object with elements", x[0]))?;
            Ok(Value::code_point(text.code_at(rt.expect_index(x[1], text.len())?)))
        }
    }
}

pub(in crate::primitives) fn at_put(rt: &mut Runtime, x: &[Value]) -> Outcome {
    let object = x[0].as_object().filter(|_| family(rt, x[0]).is_indexed());
    let object = object.ok_or_else(|| not_indexed(rt, x[0]))?;
    let index = rt.expect_index(x[1], object.length())?;
    match family(rt, x[0]) {
        Family::Text => {
            let code = x[2].as_code_point().ok_or_else(|| rt.wrong_kind("a Character", x[2]))?;
            rt.store_codes(object, index, &[code])?;
        }
        Family::Bytes => {
            let byte = rt.small_integer(x[2]).and_then(|number| u8::try_from(number).ok());
            let byte =
                byte.ok_or_else(|| Trap::failed("only an integer from 0 to 255 fits a byte"))?;
            object.units_mut(&mut rt.heap)[index] = byte;
        }
        _ => {
            let slot = object.elements().get(index).expect("the index was checked");
            rt.heap.write(Field { holder: object, slot }, x[2]);
        }
    }
    Ok(x[2])
}

/// An instance of any class that can have one. The length is 0 unless the class is indexed.
#[inline]
pub(in crate::primitives) fn new_instance(
    rt: &mut Runtime,
    class: ClassId,
    length: usize,
) -> Outcome<Object> {
    match rt.classes[class].family {
        Family::Text => rt.new_text(class, length, false),
        Family::Bytes => rt.heap.new_zeroed(rt.classes.header(class), length),
        _ => rt.heap.new_blank(rt.classes.header(class), length),
    }
}

/// The run must lie within both.
fn copy_run(
    rt: &mut Runtime,
    target: Value,
    start: usize,
    (source, run): (Value, Range<usize>),
) -> Outcome<()> {
    let to = target.as_object().ok_or_else(|| not_indexed(rt, target))?;
    match (family(rt, target), family(rt, source), source.as_object()) {
        (Family::Text, ..) => rt.copy_text(to, start, (source, run))?,
        (Family::Bytes, Family::Bytes, Some(from)) => {
            to.copy_units::<u8>(start, (from, run), &mut rt.heap)
        }
        (Family::Array, Family::Array, Some(from)) => {
            let part = |object: Object, start| {
                object.elements().part(start, run.len()).expect("it was checked")
            };
            rt.heap.copy(part(from, run.start), to, part(to, start));
        }
        _ => return Err(Trap::failed("the two hold different kinds of element")),
    }
    Ok(())
}

fn copy_of_run(rt: &mut Runtime, source: Value, run: Range<usize>) -> Outcome<Object> {
    let class = if source.as_symbol().is_some() { ClassId::STRING } else { ClassId::of(source) };
    let copy = match rt.text(source) {
        Some(text) => rt.new_text(class, run.len(), text.is_wide_within(run.clone()))?,
        None if family(rt, source).is_indexed() => new_instance(rt, class, run.len())?,
        None => return Err(rt.wrong_kind("an object with elements", source)),
    };
    copy_run(rt, copy.value(), 0, (source, run)).map(|()| copy)
}

fn shallow_copy(rt: &mut Runtime, x: &[Value]) -> Outcome {
    let class = ClassId::of(x[0]);
    let Some(object) = x[0].as_object().filter(|_| rt.classes.is_ordinary(class)) else {
        return Ok(x[0]);
    };
    if matches!(family(rt, x[0]), Family::Plain | Family::Array) {
        let values = rt.heap.load_all(object.traced_slots());
        return Ok(rt.heap.new_object(rt.classes.header(class), values)?.value());
    }
    let copy = copy_of_run(rt, x[0], 0..object.length())?;
    for index in rt.classes[class].first_field()..object.header().named_slots() {
        rt.heap.write(
            Field { holder: copy, slot: copy.named(index) },
            rt.heap.read(object.named(index)),
        );
    }
    Ok(copy.value())
}
