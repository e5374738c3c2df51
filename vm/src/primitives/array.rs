//! The primitives of Array.

use super::declaration::words::*;
use crate::compiler::Operator;
use crate::heap::{Outcome, Trap};
use crate::object::{Elements, Family, Field, Slot, Value};
use crate::runtime::Runtime;

pub(super) const ARRAY: &[Primitive] = &[
    plain("at:", &[Array, Integer], Pure, |rt, operands| Ok(rt.heap.read(element(rt, operands)?)))
        .inline(Inline::At),
    plain("at:put:", &[Array, Integer, Any], Elements, |rt, operands| {
        let slot = element(rt, operands)?;
        rt.heap.write(Field::of(operands[0], slot), operands[2]);
        Ok(operands[0])
    })
    .inline(Inline::AtPut),
    plain("length", &[Array], Pure, |rt, operands| {
        rt.new_count(rt.expect_array(operands[0])?.len())
    })
    .inline(Inline::Length),
    plain(
        "primReplaceFrom:to:with:startingAt:",
        &[Array, Integer, Integer, Array, Integer],
        Elements,
        replace,
    ),
    plain("primCandidateFor:from:to:", &[Array, Any, Integer, Integer], Fields, find_candidate),
    plain("concatenation", &[Array], Pure, super::string::concatenate_all),
];

pub(super) const ARRAY_CLASS: &[Primitive] =
    &[plain("new:", &[Class, Integer], Pure, new_of_length).optimized(Optimized::NewArray)];

/// Takes the array and an index.
pub(super) fn element(rt: &Runtime, operands: &[Value]) -> Outcome<Slot> {
    let elements = rt.expect_array(operands[0])?;
    let index = rt.expect_index(operands[1], elements.len())?;
    Ok(elements.get(index).expect("the index was checked"))
}

fn new_of_length(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (class, length) = (rt.expect_class(operands[0])?, rt.expect_integer(operands[1])?);
    debug_assert_eq!(rt.classes[class].family, Family::Array);
    let length = usize::try_from(length)
        .map_err(|_| Trap::failed(format!("the length {length} is negative")))?;
    Ok(rt.heap.new_blank(rt.classes.header(class), length)?.value())
}

/// How many elements come before the first that passes. It takes a block at a time, with one branch for each.
fn count_before(run: Elements, passes: impl Fn(Value) -> bool) -> usize {
    const BLOCK: usize = 16;
    let all_fail = |block: Elements| block.slots().fold(true, |all, it| all & !passes(it.get()));
    let mut start = 0;
    while run.part(start, BLOCK).is_some_and(all_fail) {
        start += BLOCK;
    }
    let rest = run.part(start, run.len() - start).expect("the blocks lay within it");
    start + rest.slots().take_while(|it| !passes(it.get())).count()
}

/// Passes over elements for which the fast path of `==` would answer false.
fn find_candidate(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (elements, wanted) = (rt.expect_array(operands[0])?, operands[1]);
    let range = rt.expect_run(operands[2], operands[3], elements.len())?;
    let run = elements.part(range.start, range.len()).expect("it was checked");
    _ = rt.heap.load_all(run);
    let passed = match rt.classes.intrinsics.validity.allows(Operator::Identical) {
        true if wanted.is_integer() => count_before(run, |it| (it == wanted) | !it.is_integer()),
        true if rt.number(wanted).is_none() => count_before(run, |it| it == wanted),
        _ => 0,
    };
    rt.new_count(range.start + passed + 1)
}

fn replace(rt: &mut Runtime, operands: &[Value]) -> Outcome {
    let (target, source) = (rt.expect_array(operands[0])?, rt.expect_array(operands[3])?);
    let run = rt.expect_run(operands[1], operands[2], target.len())?;
    let start = rt.expect_integer(operands[4])?;
    let from = usize::try_from(start.saturating_sub(1))
        .ok()
        .and_then(|start| source.part(start, run.len()));
    let Some((from, to)) = from.zip(target.part(run.start, run.len())) else {
        return Err(Trap::failed(format!(
            "the source has no {} elements from index {start}",
            run.len()
        )));
    };
    rt.heap.copy(from, operands[0].as_object().expect("it is an array"), to);
    Ok(operands[0])
}
