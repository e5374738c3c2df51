//! The primitives of classes and of methods.

use super::Transfer;
use super::declaration::words::*;
use crate::classes::Routine;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Family, Field, MethodId, Value};
use crate::runtime::{Reply, Runtime};
use crate::syntax::{Source, parse_method};

pub(super) const CLASS: &[Primitive] = &[
    plain("new", &[Class], Fields, new).inline(Inline::New),
    plain("name", &[Class], Fields, |rt, operands| {
        Ok(Value::symbol(rt.classes[rt.expect_class(operands[0])?].name))
    }),
    plain("superclass", &[Class], Fields, |rt, operands| {
        let superclass = rt.classes[rt.expect_class(operands[0])?].superclass;
        superclass.map_or(Ok(Value::NIL), |superclass| rt.class_object(superclass))
    }),
    plain("fields", &[Class], Fields, |rt, operands| {
        let fields = &rt.classes[rt.expect_class(operands[0])?].fields;
        rt.heap.new_array(fields.iter().copied().map(Value::symbol))
    }),
    allocating("methods", &[Class], Definitions, methods),
    plain("hasMethod:", &[Class, Any], Fields, |rt, operands| {
        let class = &rt.classes[rt.expect_class(operands[0])?];
        let selector = operands[1]
            .as_symbol()
            .or_else(|| rt.classes.symbols.find(&rt.text(operands[1])?.to_string()));
        Ok(Value::boolean(selector.is_some_and(|selector| class.methods.contains_key(&selector))))
    }),
    once("compile:", &[Class, Kind::Text], Definitions, compile),
    once("methodFromSource:bindings:", &[Class, Kind::Text, Array], Definitions, |rt, operands| {
        unattached_method(rt, operands, false)
    }),
    once(
        "wrapperFromSource:bindings:",
        &[Class, Kind::Text, Array],
        Definitions,
        |rt, operands| unattached_method(rt, operands, true),
    ),
    plain("install:as:", &[Class, Method, Kind::Symbol], Definitions, |rt, operands| {
        let (class, selector) = (rt.expect_class(operands[0])?, rt.expect_symbol(operands[2])?);
        rt.classes.set_method(
            class,
            selector,
            Some(rt.expect_method_for(operands[1], class, selector)?),
        );
        Ok(operands[0])
    }),
    plain("removeSelector:", &[Class, Kind::Symbol], Definitions, |rt, operands| {
        rt.classes.set_method(rt.expect_class(operands[0])?, rt.expect_symbol(operands[1])?, None);
        Ok(operands[0])
    }),
    plain("lookup:", &[Class, Kind::Symbol], Fields, |rt, operands| {
        let method = rt.classes.walk(rt.expect_class(operands[0])?, rt.expect_symbol(operands[1])?);
        Ok(method.map_or(Value::NIL, |method| rt.classes.method_value(method)))
    }),
    once("newSubclass", &[Class], Definitions, |rt, operands| {
        let parent = rt.expect_subclassable(operands[0])?;
        let class = rt.classes.add_empty_class(rt.classes[parent].name, parent)?;
        rt.classes[class].is_anonymous = true;
        Ok(Reply::Class(class))
    }),
    plain("isAnonymous", &[Class], Fields, |rt, operands| {
        Ok(Value::boolean(rt.classes[rt.expect_class(operands[0])?].is_anonymous))
    }),
    plain("inheritsFrom:", &[Class, Any], Fields, |rt, operands| {
        let mut ancestors = rt.classes.ancestry(rt.expect_class(operands[0])?).skip(1);
        Ok(Value::boolean(
            ancestors.any(|ancestor| Some(ancestor) == ClassId::described_by(operands[1])),
        ))
    }),
    once("invalidateLookups", &[Class], Definitions, |rt, operands| {
        rt.classes.class_changed(rt.expect_class(operands[0])?);
        Ok(Reply::Receiver)
    }),
    once("lookupRoutine:", &[Class, Any], Definitions, set_routine),
    once("lookupRoutine:with:", &[Class, Any, Any], Definitions, set_routine),
];

pub(super) const METHOD: &[Primitive] = &[
    plain("signature", &[Method], Fields, |rt, operands| {
        Ok(Value::symbol(rt.classes[rt.expect_method(operands[0])?].selector))
    }),
    plain("holder", &[Method], Fields, |rt, operands| {
        rt.class_object(rt.classes[rt.expect_method(operands[0])?].holder)
    }),
    control("invokeOn:with:", &[Method, Any, Array], Transfer::InvokeOn),
];

fn new(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    match rt.expect_class(operands[0])? {
        ClassId::STRING => rt.new_string(""),
        class if class.allows_new() && rt.classes[class].family != Family::Builtin => {
            Ok(rt.heap.new_blank(rt.classes.header(class), 0)?.value())
        }
        class => Err(Trap::failed(format!(
            "only the VM makes instances of {}",
            rt.classes.class_name(class)
        ))),
    }
}

fn methods(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let list_class = rt.classes.library_class("MethodList")?;
    let (holder, header) = (rt.expect_class(operands[0])?, rt.classes.header(list_class));
    // A program can replace any class of the library.
    if rt.classes[list_class].family != Family::Array || rt.classes[list_class].fields.len() != 2 {
        return Err(Trap::failed("MethodList must be an Array with two fields"));
    }
    let listed = || rt.classes[holder].listed();
    let selectors = rt.heap.new_array(listed().map(|(selector, _)| Value::symbol(selector)))?;
    let list = rt.heap.new_blank(header, listed().len())?;
    let fields = (rt.classes[list_class].first_field()..).map(|index| list.named(index));
    let methods = listed().map(|(_, method)| rt.classes.method_value(method));
    let contents = [operands[0], selectors].into_iter().chain(methods);
    for (slot, value) in fields.take(2).chain(list.elements().slots()).zip(contents) {
        rt.heap.write(Field { holder: list, slot }, value);
    }
    Ok(list.value())
}

/// Takes a class and the source of a method.
fn parse(rt: &mut Runtime, operands: &[Value]) -> Outcome<MethodId> {
    let class = rt.expect_class(operands[0])?;
    let source = Source::generated(
        format!("{} compile:", rt.classes.class_name(class)),
        &rt.expect_text(operands[1])?.to_str(),
        rt.classes.dialect,
    );
    rt.classes.check_room_to_parse(source.text.len())?;
    let syntax = rt.classes.compiling(|classes| parse_method(&source, &mut classes.symbols))?;
    let method = rt.classes.new_method(class, &syntax)?;
    rt.classes.charge_source_to(method, &source);
    Ok(method)
}

fn compile(rt: &mut Runtime, operands: &[Value]) -> Outcome<Reply> {
    let method = parse(rt, operands)?;
    let (class, selector) = (rt.classes[method].holder, rt.classes[method].selector);
    rt.classes.set_method(class, selector, Some(method));
    Ok(Reply::Immediate(Value::symbol(selector)))
}

fn unattached_method(rt: &mut Runtime, operands: &[Value], is_wrapper: bool) -> Outcome<Reply> {
    let bindings: Vec<_> = rt.heap.load_all(rt.expect_array(operands[2])?).collect();
    let (pairs, []) = bindings.as_chunks() else {
        return Err(Trap::failed("a name in the bindings has no value"));
    };
    let method = parse(rt, operands)?;
    let bind = |&[name, value]: &[Value; 2]| {
        let (name, serial) = (rt.expect_symbol(name)?, rt.classes[method].serial);
        let private =
            rt.classes.symbols.intern(&format!("{}.{serial}", rt.classes.symbols.text(name)));
        rt.set_global(private, value);
        rt.classes.check_footprint(0)?;
        Ok((name, private))
    };
    let bindings = pairs.iter().map(bind).collect::<Outcome<_>>()?;
    rt.classes[method].bindings = bindings;
    (rt.classes[method].is_wrapper, rt.classes[method].is_hidden) = (is_wrapper, is_wrapper);
    Ok(Reply::Immediate(rt.classes.method_value(method)))
}

fn set_routine(rt: &mut Runtime, operands: &[Value]) -> Outcome<Reply> {
    let class = rt.expect_class(operands[0])?;
    let routine = match (ClassId::of(operands[1]), operands[1].as_symbol()) {
        (ClassId::NIL, _) => None,
        (ClassId::BLOCK3, _) => {
            let root = rt.heap.new_root();
            rt.heap.set_root(&root, operands[1]);
            Some(Routine::Block(root))
        }
        (_, Some(name)) => {
            Some(rust_routine(rt, class, rt.classes.symbols.text(name), operands.get(2))?)
        }
        _ => {
            return Err(
                rt.wrong_kind("nil, a name, or a block of a class and a selector", operands[1])
            );
        }
    };
    if let Some(Routine::Block(old)) = rt.classes.set_routine(class, routine) {
        rt.heap.set_root(&old, Value::NIL);
    }
    Ok(Reply::Receiver)
}

fn rust_routine(
    rt: &Runtime,
    class: ClassId,
    name: &str,
    field: Option<&Value>,
) -> Outcome<Routine> {
    let Some(routine) = rt.classes.routines.get(name).cloned() else {
        let names: Vec<_> = rt.classes.routines.keys().map(String::as_str).collect();
        return Err(Trap::failed(format!(
            "unknown routine #{name}; the valid ones are {}",
            names.join(", ")
        )));
    };
    match field.map(|&field| rt.expect_symbol(field)).transpose()? {
        None if routine.needs_field() => {
            Err(Trap::failed(format!("#{name} needs `with:` and the name of a field")))
        }
        Some(field) if !rt.classes[class].fields.contains(&field) => {
            Err(Trap::failed(format!("there is no field `{}`", rt.classes.symbols.text(field))))
        }
        field => Ok(Routine::Rust { routine, field }),
    }
}
