//! The passes that improve a graph, and their order. Each runs once or twice, and none goes back to the bytecode.

mod call_effects;
mod dead_code;
mod escape;
mod hoisting;
mod loads;
mod numbering;
mod ranges;
mod stack_barrier;
mod unboxing;

use super::graph::{Graph, Memory};
use crate::base::{Level, NativeOptions, Pass};
use crate::heap::BarrierShape;
use crate::interpreter::CodeId;

/// Inlined methods whose frames a non-local return must be able to find. The graph is of no use.
pub(super) struct NeedFrames(pub Vec<CodeId>);

fn verify(graph: &Graph, after: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = graph.verify()
    {
        panic!("after {after}, {fault}");
    }
}

/// Answers all that the code can write, if that is known. `own` is its unit, if it starts where that does.
pub(super) fn optimize(
    graph: &mut Graph,
    options: NativeOptions,
    shape: BarrierShape,
    own: Option<CodeId>,
) -> Result<Option<Memory>, NeedFrames> {
    let run = |graph: &mut Graph, pass: Pass, improve: &mut dyn FnMut(&mut Graph)| {
        if options.runs(pass) {
            improve(graph);
            verify(graph, pass.name());
        }
    };
    verify(graph, "building");
    let (mut writes, mut homes, is_translated) =
        (None, Vec::new(), options.level == Level::Translate);
    dead_code::turn_branches_into_guards(graph);
    run(graph, Pass::EscapeAnalysis, &mut |graph| homes = escape::run(graph));
    if !homes.is_empty() {
        return Err(NeedFrames(homes));
    }
    run(graph, Pass::ValueNumbering, &mut numbering::run);
    run(graph, Pass::CallEffects, &mut |graph| writes = call_effects::run(graph, own));
    run(graph, Pass::LoadElimination, &mut loads::run);
    run(graph, Pass::ValueNumbering, &mut numbering::run);
    run(graph, Pass::Hoisting, &mut hoisting::run);
    run(graph, Pass::RangeAnalysis, &mut ranges::run);
    run(graph, Pass::Unboxing, &mut unboxing::run);
    run(graph, Pass::ValueNumbering, &mut numbering::run);
    dead_code::run(graph, is_translated);
    stack_barrier::run(graph, shape);
    Ok(writes)
}
