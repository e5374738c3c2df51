//! The primitives of classes and methods that SOM has no use for.

use super::indexed::new_instance;
use crate::base::Symbol;
use crate::classes::Body;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, ENTRY_SLOT, Family, Value};
use crate::primitives::declaration::words::*;
use crate::runtime::{Reply, Runtime};
use crate::syntax::{Literal, MethodSyntax};

pub(in crate::primitives) const BEHAVIOR: &[Primitive] = &[
    plain("basicNew", &[Class], Fields, |rt, x| new(rt, rt.expect_class(x[0])?, 0))
        .inline(Inline::New),
    plain("basicNew:", &[Class, Integer], Pure, |rt, x| {
        let (class, length) = (rt.expect_class(x[0])?, rt.expect_integer(x[1])?);
        match usize::try_from(length) {
            Ok(length) if length == 0 || rt.classes[class].family.is_indexed() => {
                new(rt, class, length)
            }
            Ok(_) => Err(Trap::failed(format!(
                "an instance of {} has no elements",
                rt.classes.class_name(class)
            ))),
            Err(_) => Err(Trap::failed(format!("the size {length} is negative"))),
        }
    })
    .optimized(Optimized::NewArray),
    plain("selectors", &[Class], Fields, |rt, x| {
        symbols(rt, rt.classes[rt.expect_class(x[0])?].listed().map(|it| it.0).collect())
    }),
    once("subclasses", &[Class], Fields, |rt, x| {
        let subclasses = rt.classes[rt.expect_class(x[0])?].subclasses.iter().copied();
        Ok(classes(subclasses.filter(|&class| rt.classes.is_named(class.instance_side()))))
    }),
    plain("shape", &[Class], Fields, |rt, x| {
        let shape = match rt.classes[rt.expect_class(x[0])?].family {
            Family::Plain => "fixed",
            Family::Array => "pointer",
            Family::Bytes => "byte",
            Family::Text => "character",
            Family::Builtin | Family::Internal => "builtin",
        };
        Ok(Value::symbol(rt.classes.symbols.intern(shape)))
    }),
    plain("instanceClass", &[Class], Fields, |rt, x| instance_class(rt, rt.expect_class(x[0])?)),
    plain("classVariableNames", &[Class], Fields, |rt, x| {
        let shared = rt.classes.shared(rt.expect_class(x[0])?);
        symbols(rt, shared.iter().flat_map(|it| &it.variables).map(|it| it.0).collect())
    }),
    plain("poolNames", &[Class], Fields, |rt, x| {
        symbols(
            rt,
            rt.classes
                .shared(rt.expect_class(x[0])?)
                .map(|it| it.pools.clone())
                .unwrap_or_default(),
        )
    }),
    plain("globalFor:", &[Class, Kind::Symbol], Fields, |rt, x| {
        let global = rt.classes.shared_variable(rt.expect_class(x[0])?, rt.expect_symbol(x[1])?);
        Ok(global.map_or(Value::NIL, Value::symbol))
    }),
    plain("noteAt:", &[Class, Kind::Text], Fields, |rt, x| {
        let (shared, key) =
            (rt.classes.shared(rt.expect_class(x[0])?), rt.expect_text(x[1])?.to_str());
        let note = shared.and_then(|it| it.notes.get(&*key).cloned());
        note.map_or(Ok(Value::NIL), |text| rt.new_text_of(&text))
    }),
    plain("noteAt:put:", &[Class, Kind::Text, Kind::Text], Fields, |rt, x| {
        let (key, text) = (rt.expect_text(x[1])?.to_string(), rt.expect_text(x[2])?.to_string());
        Ok(rt.classes.set_note(rt.expect_class(x[0])?, &key, &text).map(|()| x[2])?)
    }),
];

pub(in crate::primitives) const COMPILED_METHOD: &[Primitive] = &[
    plain("source", &[Method], Fields, |rt, x| {
        describe(rt, x[0], |syntax| syntax.text().to_owned())
    }),
    plain("place", &[Method], Fields, |rt, x| {
        describe(rt, x[0], |it| it.source.place(it.range.start))
    }),
    allocating("pragmas", &[Method], Definitions, |rt, x| {
        let pragmas = match &rt.classes[rt.expect_method(x[0])?].body {
            Body::Source(syntax) => syntax.pragmas(),
            _ => &[],
        };
        let pairs = pragmas.iter().map(|pragma| {
            Literal::Array(
                [Literal::Symbol(pragma.selector), Literal::Array(pragma.arguments.clone().into())]
                    .into(),
            )
        });
        rt.new_literal(&Literal::Array(pairs.collect()))
    }),
];

pub(in crate::primitives) const CLOSURE: &[Primitive] =
    &[plain("source", &[Block], Fields, |rt, x| {
        rt.block_arity(x[0])?;
        let place = rt.block_places.get(&x[0].named(ENTRY_SLOT).get()).cloned();
        let text = place.as_ref().and_then(|(source, position)| source.block_at(*position));
        text.map_or(Ok(Value::NIL), |text| rt.new_text_of(text))
    })];

#[inline]
fn new(rt: &mut Runtime, class: ClassId, length: usize) -> Outcome {
    if !rt.classes.is_ordinary(class) {
        return Err(Trap::failed(format!(
            "only the VM makes instances of {}",
            rt.classes.class_name(class)
        )));
    }
    Ok(new_instance(rt, class, length)?.value())
}

pub(super) fn instance_class(rt: &mut Runtime, class: ClassId) -> Outcome {
    if class.is_metaclass() { rt.class_object(class.instance_side()) } else { Ok(Value::NIL) }
}

pub(super) fn symbols(rt: &mut Runtime, symbols: Vec<Symbol>) -> Outcome {
    rt.heap.new_array(symbols.into_iter().map(Value::symbol))
}

pub(super) fn classes(classes: impl Iterator<Item = ClassId>) -> Reply {
    Reply::Classes(classes.map(Some).collect())
}

/// Nil for a method without a source.
fn describe(rt: &mut Runtime, method: Value, text: fn(&MethodSyntax) -> String) -> Outcome {
    match &rt.classes[rt.expect_method(method)?].body {
        Body::Source(syntax) => rt.new_text_of(&text(syntax)),
        _ => Ok(Value::NIL),
    }
}
