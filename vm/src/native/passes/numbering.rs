//! Value numbering: nothing is computed or tested twice.
//!
//! The blocks are visited so that each comes after those that dominate it. A node that does what one above
//! it has done, to the same inputs, is replaced by that one. A test that constants, types or an earlier
//! test settle disappears, and with it the path that can no longer be taken.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::native::graph::{
    BlockId, Condition, Facts, Graph, Id, Inputs, Memory, Op, Order, Point,
};
use crate::object::Value;

/// What becomes of a node that makes a test.
pub(super) enum Fate {
    Stays,
    Goes,
    EndsBlock,
}

/// Acts on the knowledge that the test of a guard, a branch or a Boolean always has that outcome.
pub(super) fn settle(graph: &mut Graph, block: BlockId, id: Id, outcome: bool) -> Fate {
    match graph[id].op {
        Op::Guard(_, wanted) if wanted == outcome => return Fate::Goes,
        Op::Guard(..) => graph.exit_at(block, id),
        Op::Branch(_) => graph.settle_branch(block, outcome),
        _ => {
            let boolean = graph.constant(Value::boolean(outcome));
            graph.replace(id, boolean);
            return Fate::Goes;
        }
    }
    Fate::EndsBlock
}

/// Visits the block's nodes with their inputs resolved, and keeps those that are to stay.
pub(super) fn rewrite(
    graph: &mut Graph,
    block: BlockId,
    mut visit: impl FnMut(&mut Graph, Id, Point) -> Fate,
) {
    let mut kept = Vec::with_capacity(graph[block].body.len());
    for index in 0..graph[block].body.len() {
        let id = graph[block].body[index];
        graph.resolve_inputs(id);
        match visit(graph, id, Point(block, index)) {
            Fate::Stays => kept.push(id),
            Fate::Goes => {}
            Fate::EndsBlock => {
                kept.push(id);
                break;
            }
        }
    }
    graph[block].body = kept;
}

/// Has a guard or a branch test what its Boolean came from.
fn make_plain(graph: &mut Graph, block: BlockId, id: Id) {
    let (Op::Guard(test, _) | Op::Branch(test)) = graph[id].op else { return };
    let plain = graph.plainest(Condition::new(test, &graph[id].inputs, true));
    graph[id].inputs = plain.inputs().into();
    graph[id].op = match graph[id].op {
        Op::Guard(_, wanted) => Op::Guard(plain.test, wanted == plain.outcome),
        _ => {
            graph[block].successors.rotate_left(usize::from(!plain.outcome));
            Op::Branch(plain.test)
        }
    };
}

/// Answers whether it has closed a path.
fn sweep(graph: &mut Graph, order: &Order) -> bool {
    Facts::gather(graph, order).infer_phis(graph, order);
    let mut made = FxHashMap::<(Op, Inputs), SmallVec<[(BlockId, Id); 1]>>::default();
    let (mut facts, mut has_closed) = (Facts::default(), false);
    for &block in &order.blocks {
        rewrite(graph, block, |graph, id, at| {
            make_plain(graph, block, id);
            let (op, inputs) = (graph[id].op, graph[id].inputs.clone());
            let condition = op.test().map(|test| Condition::new(test, &inputs, true));
            if let Some(outcome) = condition.and_then(|it| facts.decide(graph, it, order, at)) {
                let fate = settle(graph, block, id, outcome);
                has_closed |= matches!(fate, Fate::EndsBlock);
                return fate;
            }
            facts.learn_from(graph, id, at);
            let same = graph.fold(op, &inputs).or_else(|| {
                op.reads(graph.is_volatile).filter(|&reads| reads == Memory::NONE)?;
                let earlier = made.entry((op, inputs)).or_default();
                let above = earlier.iter().find(|it| order.dominates(it.0, block)).map(|it| it.1);
                earlier.extend(above.is_none().then_some((block, id)));
                above
            });
            same.map(|same| graph.replace(id, same)).map_or(Fate::Stays, |()| Fate::Goes)
        });
    }
    has_closed
}

pub(super) fn run(graph: &mut Graph) {
    let mut order = graph.tidy();
    // With a path gone, a phi may have one value, which settles more.
    while sweep(graph, &order) {
        order = graph.tidy();
    }
    graph.tidy();
    super::dead_code::turn_branches_into_guards(graph);
}
