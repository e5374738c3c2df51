//! The primitives of the classes that the VM itself calls.

use super::declaration::words::*;
use super::{Instances, Transfer, WhichFrame};
use crate::base::Dialect;
use crate::classes::Body;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Field, MethodId, Value};
use crate::runtime::{Becoming, Reply, Runtime};
use crate::syntax::Source;

pub(super) const CONTEXT: &[Primitive] =
    &[control("sender", &[Any], Transfer::Context(WhichFrame::Sender))];

pub(super) const CONTEXT_CLASS: &[Primitive] = &[
    control("current", &[Any], Transfer::Context(WhichFrame::Current)),
    plain("lineOf:in:", &[Any, Integer, Method], Fields, line),
];

pub(super) const PRINTER_CLASS: &[Primitive] = &[plain(
    "in:replace:by:",
    &[Any, Kind::Text, Kind::Text, Kind::Text],
    Fields,
    |rt, operands| {
        let [text, old, new] =
            [1, 2, 3].map(|index| rt.expect_text(operands[index]).map(|text| text.to_str()));
        rt.new_string(&text?.replace(&*old?, &new?))
    },
)];

pub(super) const PROCESSOR_CLASS: &[Primitive] = &[
    control("enablePreemption", &[Any], Transfer::EnablePreemption),
    control("save:andResume:", &[Any, Any, Any], Transfer::SwitchProcess),
    control("placeOf:", &[Any, Any], Transfer::PlaceOfStack),
];

pub(super) const ROUTINE_CLASS: &[Primitive] = &[
    plain("link:in:to:", &[Any, Kind::Symbol, Class, Any], Definitions, link),
    control("send:to:arguments:", &[Any, Kind::Symbol, Any, Array], Transfer::SendWithArguments),
];

pub(super) const WEAK_REFERENCE_CLASS: &[Primitive] =
    &[allocating("to:", &[Class, Any], Fields, new_weak_reference)];

pub(super) const WEAK_REFERENCE: &[Primitive] = &[plain("value", &[Any], Fields, weak_target)];

pub(super) const UPGRADE_CLASS: &[Primitive] = &[
    once("primReplace:", &[Any, Any], Definitions, |rt, operands| {
        // Smalltalk-80's FileIn gives the handle of a file, whose next definition is meant.
        let handle = rt.small_integer(operands[1]).filter(|_| rt.classes.dialect == Dialect::St80);
        let (class, retired) = match handle {
            Some(handle) => rt.upgrade_in_file(handle as usize)?,
            None => {
                rt.define(&Source::new("definition", &rt.expect_text(operands[1])?.to_str()))?
            }
        };
        Ok(Reply::Classes([class].into_iter().chain(retired.into_iter().map(Some)).collect()))
    }),
    plain("successorOf:", &[Any, Class], Fields, |rt, operands| {
        let successor = rt.classes.successor(rt.expect_class(operands[1])?);
        successor.map_or(Ok(Value::NIL), |class| rt.class_object(class))
    }),
    control("outgrownInstances", &[Any], Transfer::AllInstances(Instances::Outgrown)),
    control("move:into:", &[Any, Array, Array], Transfer::Become(Becoming::MoveAll)),
    once("placeholderClassFor:", &[Any, Class], Definitions, |rt, operands| {
        Ok(Reply::Class(rt.classes.placeholder_class(rt.expect_subclassable(operands[1])?)?))
    }),
    plain("isPlaceholderClass:", &[Any, Class], Fields, |rt, operands| {
        Ok(Value::boolean(rt.classes[rt.expect_class(operands[1])?].upgrade.is_placeholder))
    }),
];

/// The weak table knows a reference by its cell, which `become:` leaves alone. A number has no
/// identity to lose, and whether it is on the heap must not show, so it is held in place of a cell.
fn new_weak_reference(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (class, target) = (rt.expect_class(operands[0])?, operands[1]);
    let header = rt.classes.plain_header(class.metaclass()).filter(|it| it.named_slots() > 0);
    let header = header.ok_or_else(|| rt.wrong_kind("WeakReference", operands[0]))?;
    let reference = rt.heap.new_blank(header, 0)?;
    let mut held = target;
    if target.address().is_some() && rt.number(target).is_none() {
        let cell = rt.heap.new_fixed(ClassId::CELL, [Value::NIL].into_iter())?;
        rt.heap.link_weakly(cell, target);
        held = cell.value();
    }
    rt.heap.write(Field { holder: reference, slot: reference.named(0) }, held);
    Ok(reference.value())
}

fn weak_target(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let reference = operands[0].as_object().filter(|object| object.header().named_slots() > 0);
    let held = reference.map_or(Value::NIL, |reference| rt.heap.read(reference.named(0)));
    let cell = held.as_object().filter(|_| ClassId::of(held) == ClassId::CELL);
    Ok(cell.map_or(held, |cell| rt.heap.weak_target(cell)))
}

fn line(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let position = u32::try_from(rt.expect_integer(operands[1])?).ok();
    match (&rt.classes[rt.expect_method(operands[2])?].body, position) {
        (Body::Source(syntax), Some(position)) => {
            syntax.line_of(position).map_or(Ok(Value::NIL), |line| rt.new_count(line))
        }
        _ => Ok(Value::NIL),
    }
}

fn link(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (selector, class) = (rt.expect_symbol(operands[1])?, rt.expect_class(operands[2])?);
    let method = match operands[3] {
        Value::NIL => MethodId::NOT_UNDERSTOOD,
        answer if answer.as_method().is_some() => rt.expect_method_for(answer, class, selector)?,
        _ => return Err(Trap::failed("a lookup routine must answer a Method or nil")),
    };
    rt.classes.link_answer(class, selector, method);
    Ok(operands[0])
}
