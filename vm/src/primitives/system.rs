//! The primitives of System.

use std::io::Write;

use atomic_write_file::AtomicWriteFile;

use super::Transfer;
use super::declaration::words::*;
use crate::base::Error;
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::runtime::{Runtime, view_text};
use crate::syntax::read_text;

pub(super) const SYSTEM: &[Primitive] = &[
    plain("global:", &[Any, Kind::Symbol], Definitions, |rt, operands| {
        Ok(rt.global(rt.expect_symbol(operands[1])?)?.unwrap_or(Value::NIL))
    }),
    plain("hasGlobal:", &[Any, Kind::Symbol], Definitions, |rt, operands| {
        Ok(Value::boolean(rt.global(rt.expect_symbol(operands[1])?)?.is_some()))
    }),
    plain("global:put:", &[Any, Kind::Symbol, Any], Definitions, |rt, operands| {
        rt.set_global(rt.expect_symbol(operands[1])?, operands[2]);
        Ok(operands[0])
    })
    .optimized(Optimized::AssignGlobal),
    plain("load:", &[Any, Kind::Symbol], Definitions, |rt, operands| {
        let class = rt.classes.load_class(rt.expect_symbol(operands[1])?)?;
        class.map_or(Ok(Value::NIL), |class| rt.class_object(class))
    }),
    plain("loadFile:", &[Any, Kind::Text], Fields, |rt, operands| {
        rt.check_outside_access()?;
        rt.flush_files()?;
        let text = read_text(rt.expect_text(operands[1])?.to_string().as_ref());
        text.map_or(Ok(Value::NIL), |text| rt.new_string(&text))
    }),
    plain("saveFile:contents:", &[Any, Kind::Text, Kind::Text], Fields, |rt, operands| {
        rt.check_outside_access()?;
        rt.has_had_effects = true;
        let (path, text) =
            (rt.expect_text(operands[1])?.to_str(), rt.expect_text(operands[2])?.to_str());
        let saved = AtomicWriteFile::open(&*path)
            .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.commit()));
        saved
            .map(|()| operands[0])
            .map_err(|error| Trap::failed(format!("cannot write {path}: {error}")))
    }),
    plain("hasFile:", &[Any, Kind::Text], Fields, |rt, operands| {
        rt.check_outside_access()?;
        Ok(Value::boolean(std::fs::exists(&*rt.expect_text(operands[1])?.to_str()).unwrap_or(true)))
    }),
    plain("exit:", &[Any, Integer], Fields, |rt, operands| {
        Err(Error::Exit(exit_status(rt.expect_integer(operands[1])?)).into())
    }),
    plain("printString:", &[Any, Kind::Text], Fields, |rt, operands| {
        let text = view_text(&rt.heap, &rt.classes, operands[1]);
        match text {
            Some(text) => rt.output.write_all(text.to_str().as_bytes())?,
            None => return Err(rt.wrong_kind("a String", operands[1])),
        }
        Ok(operands[0])
    }),
    plain("printNewline", &[Any], Fields, |rt, operands| {
        Ok(rt.output.write_all(b"\n").map(|()| operands[0])?)
    }),
    plain("errorPrint:", &[Any, Kind::Text], Fields, |rt, operands| print_error(rt, operands, "")),
    plain("errorPrintln:", &[Any, Kind::Text], Fields, |rt, operands| {
        print_error(rt, operands, "\n")
    }),
    control("printStackTrace", &[Any], Transfer::PrintStackTrace),
    plain("time", &[Any], Fields, |rt, _| {
        rt.new_integer(rt.heap.timesheet.started.elapsed().as_millis() as i64)
    }),
    plain("ticks", &[Any], Fields, |rt, _| {
        rt.new_integer(rt.heap.timesheet.started.elapsed().as_micros() as i64)
    }),
    plain("totalCompilationTime", &[Any], Fields, |rt, _| {
        rt.new_integer(rt.classes.tallies.compile_time.as_millis() as i64)
    }),
    control("fullGC", &[Any], Transfer::FullCollection),
    allocating("gcStats", &[Any], Fields, collection_statistics),
];

/// The system keeps only the low byte, but a failure must not turn into a success.
fn exit_status(status: i64) -> u8 {
    if status != 0 && status as u8 == 0 { 1 } else { status as u8 }
}

fn print_error(rt: &mut Runtime, operands: &[Value], ending: &str) -> Outcome {
    let text = format!("{}{ending}", rt.expect_text(operands[1])?);
    rt.print_error(&text).map(|()| operands[0])
}

fn collection_statistics(rt: &mut Runtime, _: &[Value]) -> Outcome {
    let figures = [
        rt.heap.collections,
        rt.heap.timesheet.pause_time().as_millis() as u64,
        rt.heap.bytes_allocated(),
    ];
    let values: Outcome<Vec<_>> =
        figures.into_iter().map(|figure| rt.new_integer(figure as i64)).collect();
    rt.heap.new_array(values?.into_iter())
}
