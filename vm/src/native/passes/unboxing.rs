//! Doubles stay in the processor's registers until something needs a word.
//!
//! The builder boxes each double as it is computed. Here a phi of boxed doubles becomes a phi of doubles, frame
//! states take the double itself, and any other use gets a box just before it. The first box is then dead, unless
//! that would move it into a loop.

use rustc_hash::FxHashMap;

use crate::native::graph::{BlockId, Facts, Graph, Id, Op, Order, PlaceId, Type};
use crate::native::speculation::Speculation;

fn new_box(graph: &mut Graph, double: Id, place: PlaceId) -> Id {
    let boxed = graph.new_node(Op::Box, &[double], Type::FLOAT, place);
    graph[boxed].exit = Some(Speculation::ImmediateDouble);
    boxed
}

/// The double in a box that may be left out.
fn contents(graph: &Graph, value: Id) -> Option<Id> {
    (graph[value].op == Op::Box && graph[value].exit.is_some()).then(|| graph[value].inputs[0])
}

/// Puts a phi of doubles in place of each phi that some box reaches, and boxes it again for its uses.
fn unbox_phis(graph: &mut Graph, order: &Order) {
    let (mut unboxed, mut has_changed) = (Vec::new(), true);
    while std::mem::take(&mut has_changed) {
        for &block in &order.blocks {
            for (index, phi) in graph[block].phis.clone().into_iter().enumerate() {
                let passes_box =
                    |&from: &BlockId| contents(graph, graph.passed(from, index)).is_some();
                if graph[phi].ty != Type::FLOAT || !order.predecessors(block).iter().any(passes_box)
                {
                    continue;
                }
                let first = graph[block].body[0];
                let double = graph.new_node(Op::Phi, &[], Type::Double, PlaceId::default());
                let (boxed, is_checkpoint) =
                    (new_box(graph, double, graph[first].place), graph[first].op.state().is_some());
                let after =
                    usize::from(is_checkpoint && matches!(graph[first].op, Op::Checkpoint(_)));
                graph[block].phis[index] = double;
                graph[block].body.insert(after, boxed);
                graph.replace(phi, boxed);
                unboxed.push((block, index));
                has_changed = true;
            }
        }
    }
    for (block, index) in unboxed {
        for &from in order.predecessors(block) {
            let (jump, word) = (graph.end(from), graph.passed(from, index));
            graph[jump].inputs[index] = graph.fold(Op::Unbox, &[word]).unwrap_or_else(|| {
                let double = graph.new_node(Op::Unbox, &[word], Type::Double, graph[jump].place);
                graph.insert_before_end(from, double);
                double
            });
        }
    }
}

pub(super) fn run(graph: &mut Graph) {
    let order = graph.tidy();
    Facts::gather(graph, &order).infer_phis(graph, &order);
    unbox_phis(graph, &order);
    let homes = graph.homes(&order);
    for &block in &order.blocks {
        let (mut body, mut boxes) = (Vec::new(), FxHashMap::default());
        for id in std::mem::take(&mut graph[block].body) {
            graph.resolve_inputs(id);
            for index in 0..graph[id].inputs.len() {
                let input = graph[id].inputs[index];
                let Some(double) = contents(graph, input) else { continue };
                let is_in_home_loop =
                    |home| order.loops_of(block).next().is_none_or(|it| order.lies_in(home, it));
                if graph[id].op == Op::Unbox {
                    graph.replace(id, double);
                } else if index >= graph[id].operand_count() {
                    graph[id].inputs[index] = double;
                } else if homes[input].is_some_and(is_in_home_loop) {
                    graph[id].inputs[index] = *boxes.entry(double).or_insert_with(|| {
                        body.push(new_box(graph, double, graph[id].place));
                        body[body.len() - 1]
                    });
                }
            }
            body.push(id);
        }
        graph[block].body = body;
    }
    graph.tidy();
}
