//! The primitives of Mirror, whose subject is the first argument.

use super::declaration::words::*;
use super::smalltalk::indexed;
use super::{Instances, Transfer, WhichFrame, arithmetic, object};
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Family, Field, Value};
use crate::runtime::{Becoming, Runtime};

pub(super) const MIRROR_CLASS: &[Primitive] = &[
    plain("classOf:", &[Any, Any], Fields, |rt, x| rt.class_object(ClassId::of(x[1]))),
    plain("is:identicalTo:", &[Any, Any, Any], Fields, |rt, x| arithmetic::identical(rt, &x[1..])),
    plain("hashOf:", &[Any, Any], Fields, |rt, x| object::hashcode(rt, &x[1..])),
    plain("fieldOf:at:", &[Any, Any, Integer], Fields, |rt, x| {
        Ok(rt.heap.read(object::field_at(rt, &x[1..])?))
    }),
    plain("fieldOf:at:put:", &[Any, Any, Integer, Any], Fields, |rt, x| {
        object::field_at(rt, &x[1..])
            .map(|slot| rt.heap.write(Field::of(x[1], slot), x[3]))
            .map(|()| x[3])
    }),
    plain("lengthOf:", &[Any, Any], Fields, |rt, x| {
        rt.new_count(x[1].as_object().map_or(0, |_| indexed::size(rt, x[1])))
    }),
    plain("elementOf:at:", &[Any, Any, Integer], Fields, |rt, x| {
        expect_indexed(rt, x[1]).and_then(|()| indexed::at(rt, &x[1..]))
    }),
    plain("elementOf:at:put:", &[Any, Any, Integer, Any], Fields, |rt, x| {
        expect_indexed(rt, x[1]).and_then(|()| indexed::at_put(rt, &x[1..]))
    }),
    plain("referencesOf:", &[Any, Any], Fields, |rt, x| {
        rt.heap.new_array(held_values(rt, x[1]).into_iter())
    }),
    plain("newInstanceOf:length:", &[Any, Class, Integer], Fields, new_instance),
    plain("setClassOf:to:", &[Any, Any, Class], Definitions, set_class),
    plain("abort:", &[Any, Kind::Text], Fields, |rt, x| {
        Err(Trap::abort(rt.expect_text(x[1])?.to_string()))
    }),
    control("allInstancesOf:", &[Any, Class], Transfer::AllInstances(Instances::OfClass)),
    control("swap:with:", &[Any, Any, Any], Transfer::Become(Becoming::Swap)),
    control("swapAll:with:", &[Any, Array, Array], Transfer::Become(Becoming::SwapAll)),
    control("forward:to:", &[Any, Any, Any], Transfer::Become(Becoming::Forward)),
    control("frameAt:", &[Any, Integer], Transfer::Context(WhichFrame::AtDepth)),
];

fn expect_indexed(rt: &Runtime, value: Value) -> Outcome<()> {
    let is_indexed = rt.classes[ClassId::of(value)].family.is_indexed();
    if is_indexed { Ok(()) } else { Err(rt.wrong_kind("an Array", value)) }
}

fn new_instance(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (class, length) = (rt.expect_class(operands[1])?, rt.expect_integer(operands[2])?);
    match usize::try_from(length) {
        Ok(length)
            if rt.classes.is_ordinary(class)
                && (length == 0 || rt.classes[class].family.is_indexed()) =>
        {
            Ok(indexed::new_instance(rt, class, length)?.value())
        }
        _ => Err(Trap::failed(format!(
            "cannot make an instance of {} of length {length}",
            rt.classes.class_name(class)
        ))),
    }
}

fn set_class(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (old, new) = (ClassId::of(operands[1]), rt.expect_class(operands[2])?);
    let layout = |class: ClassId| (rt.classes[class].family, rt.classes[class].fields.len());
    match operands[1].as_object() {
        Some(object)
            if rt.classes.is_ordinary(old)
                && rt.classes.is_ordinary(new)
                && layout(old) == layout(new) =>
        {
            rt.objects_change_class();
            rt.heap.set_class(object, rt.classes.header(new));
            Ok(operands[1])
        }
        _ if operands[1].as_object().is_none() || !rt.classes.is_ordinary(old) => {
            let name = rt.classes.class_name(old);
            Err(Trap::failed(format!("an instance of {name} cannot be given another class")))
        }
        _ => Err(Trap::failed(format!(
            "an instance of {} does not fit {}",
            rt.classes.class_name(old),
            rt.classes.class_name(new)
        ))),
    }
}

/// What an object holds, as a program would say: with no lengths, code, cells or saved frames.
fn held_values(rt: &Runtime, holder: Value) -> Vec<Value> {
    let Some(object) = holder.as_object() else { return Vec::new() };
    let hidden = match rt.classes[ClassId::of(holder)].family {
        Family::Builtin | Family::Internal => usize::from(ClassId::of(holder) != ClassId::CELL),
        family => family.leading_slots(),
    };
    let values = rt.heap.load_all(object.traced_slots()).skip(hidden);
    let visible = |value: Value| match ClassId::of(value) {
        ClassId::CELL => held_values(rt, value),
        ClassId::STACK => {
            held_values(rt, value).into_iter().filter(|value| value.address().is_some()).collect()
        }
        _ => vec![value],
    };
    values.flat_map(visible).collect()
}
