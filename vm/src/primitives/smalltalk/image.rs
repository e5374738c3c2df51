//! The primitives behind `Smalltalk`, and those that file code in.

use std::time::SystemTime;

use super::behavior::{classes, instance_class, symbols};
use crate::base::{Dialect, Error, Symbol};
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::primitives::declaration::words::*;
use crate::runtime::{Data, Reply, Request, Runtime};
use crate::syntax::{Script, Source, is_definition, parse_statements};

pub(in crate::primitives) const IMAGE: &[Primitive] = &[
    plain("removeGlobal:", &[Any, Kind::Symbol], Definitions, |rt, x| {
        let name = rt.expect_symbol(x[1])?;
        rt.classes.forget_name(name);
        rt.set_global(name, Value::UNBOUND);
        Ok(x[0])
    }),
    plain("globalNames", &[Any], Fields, |rt, _| {
        let text = |&name: &Symbol| rt.classes.symbols.text(name);
        let mut names: Vec<_> =
            rt.global_names().filter(|name| !text(name).contains('.')).collect();
        names.retain(|name| !matches!(text(name), "nil" | "true" | "false"));
        names.sort_unstable_by_key(text);
        names.dedup();
        symbols(rt, names)
    }),
    once("programClasses", &[Any], Fields, |rt, _| {
        Ok(classes(
            rt.classes.ids().filter(|&id| !rt.classes[id].is_embedded && rt.classes.is_named(id)),
        ))
    }),
    once("arguments", &[Any], Fields, |rt, _| {
        Ok(Reply::Data(Data::Array(
            rt.options.arguments.iter().cloned().map(Data::String).collect(),
        )))
    }),
    plain("environmentAt:", &[Any, Kind::Text], Fields, |rt, x| {
        rt.check_outside_access()?;
        let value = std::env::var(&*rt.expect_text(x[1])?.to_str());
        value.map_or(Ok(Value::NIL), |text| rt.new_text_of(&text))
    }),
    plain("clock", &[Any], Fields, |rt, _| {
        rt.new_integer(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64)
    }),
    once("compileStatements:in:", &[Any, Kind::Text, Class], Definitions, |rt, x| {
        let source =
            Source::generated("statements", &rt.expect_text(x[1])?.to_str(), Dialect::St80);
        rt.classes.check_room_to_parse(source.text.len())?;
        let syntax = parse_statements(&source, &mut rt.classes.symbols, false)?;
        let method = rt.classes.new_method(rt.expect_class(x[2])?, &syntax)?;
        rt.classes.charge_source_to(method, &source);
        Ok(Reply::Immediate(rt.classes.method_value(method)))
    }),
    plain("whyMissing:", &[Any, Kind::Symbol], Fields, |rt, x| {
        rt.why_missing(rt.expect_symbol(x[1])?).map_or(Ok(Value::NIL), |why| rt.new_text_of(&why))
    }),
    plain("lastFailure", &[Any], Fields, |rt, _| rt.new_text_of(&rt.last_failure.clone())),
    plain("flush", &[Any], Fields, |rt, x| {
        Ok(rt.flush_files().and(rt.output.flush()).map(|()| x[0])?)
    }),
];

pub(in crate::primitives) const FILE_IN: &[Primitive] = &[
    once("openPath:", &[Any, Kind::Text], Definitions, |rt, x| {
        rt.check_outside_access()?;
        rt.flush_files()?;
        let script = rt.classes.read_path(rt.expect_text(x[1])?.to_string().as_ref());
        open(rt, script)
    }),
    once("openText:", &[Any, Kind::Text], Definitions, |rt, x| {
        let script = rt.classes.read_script("text", &rt.expect_text(x[1])?.to_string(), false);
        open(rt, script)
    }),
    once("advance:after:", &[Any, Integer, Any], Definitions, |rt, x| {
        let handle = usize::try_from(rt.expect_integer(x[1])?).map_err(|_| Trap::declined())?;
        Ok(Reply::Immediate(match rt.advance_file_in(handle, x[2] == Value::TRUE)? {
            Request::Run(method) => rt.classes.method_value(method),
            Request::Seek(name) => Value::symbol(name),
            Request::Upgrade => Value::TRUE,
            Request::End => Value::NIL,
        }))
    }),
    plain("lastDefined", &[Any], Fields, |rt, _| {
        rt.file_ins.last_defined.map_or(Ok(Value::NIL), |it| rt.class_object(it))
    }),
    plain("isInSomSyntax:", &[Any, Any], Fields, |rt, x| {
        Ok(Value::boolean(rt.text(x[1]).is_some_and(|text| is_definition(&text.to_str()))))
    }),
    plain("receiverOf:", &[Any, Method], Fields, |rt, x| {
        instance_class(rt, rt.classes[rt.expect_method(x[1])?].holder)
    }),
];

fn open(rt: &mut Runtime, script: Result<Script, Error>) -> Outcome<Reply> {
    Ok(Reply::Data(Data::Integer(rt.open_file_in(script?)? as i64)))
}
