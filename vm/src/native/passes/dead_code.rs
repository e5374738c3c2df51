//! Removes what nothing needs.
//!
//! A node is needed if it has an effect, makes a check, or gives its value to one that is needed. A
//! checkpoint is needed only by the nodes that exit to it, so most of them go, and with them the values
//! that only the interpreter would have held. No later pass may add a node that exits.

use cranelift_entity::SecondaryMap;

use crate::native::graph::{BlockId, Graph, Id, Memory, Op, Order, Purpose, Type, ValueSet};

/// A branch to nothing but an exit is a guard, which other passes can move and remove.
pub(super) fn turn_branches_into_guards(graph: &mut Graph) {
    for block in Order::new(graph).blocks.into_iter().rev() {
        let Op::Branch(test) = graph[graph.end(block)].op else { continue };
        let only_exits = |&way: &BlockId| {
            let (last, rest) = graph[way].body.split_last().expect("a block has an end");
            let is_idle = |op: Op| op.is_removable() || matches!(op, Op::Guard(..));
            graph[*last].op == Op::Exit && rest.iter().all(|&id| is_idle(graph[id].op))
        };
        if let Some(index) = graph[block].successors.iter().position(only_exits) {
            let (exit, inputs) =
                (graph.end(graph[block].successors[index]), graph[graph.end(block)].inputs.clone());
            let guard =
                graph.new_node(Op::Guard(test, index == 1), &inputs, Type::Void, graph[exit].place);
            graph[guard].exit = graph[exit].exit;
            graph.insert_before_end(block, guard);
            graph.settle_branch(block, index == 1);
        }
    }
}

/// An effect that other passes have removed needs no checkpoint after it.
fn drop_repeated_checkpoints(graph: &mut Graph, order: &Order) {
    let mut valid_at_end = SecondaryMap::<BlockId, Option<Id>>::new();
    for &block in &order.blocks {
        let entering = order.predecessors(block).iter().map(|&from| valid_at_end[from]);
        let mut valid = entering.reduce(|one, other| one.filter(|_| one == other)).flatten();
        let mut body = std::mem::take(&mut graph[block].body);
        body.retain(|&id| match graph[id].op {
            Op::Checkpoint(state) => {
                let is_needed =
                    valid.is_none() || graph.states[state as usize].purpose != Purpose::Usual;
                valid = if is_needed { Some(id) } else { valid };
                is_needed
            }
            op => {
                valid = valid.filter(|_| !op.has_effect());
                true
            }
        });
        (graph[block].body, valid_at_end[block]) = (body, valid);
    }
}

/// Translated code `keeps_work`: it makes the loads and the objects that the interpreter would.
pub(super) fn run(graph: &mut Graph, keeps_work: bool) {
    turn_branches_into_guards(graph);
    let order = graph.tidy();
    if !keeps_work {
        drop_repeated_checkpoints(graph, &order);
    }
    let (checkpoints, homes) = (graph.checkpoints(&order), graph.homes(&order));
    let is_root = |&id: &Id| match graph[id].op {
        Op::Checkpoint(_) | Op::Jump => false,
        op => {
            !op.is_removable()
                || keeps_work
                    && (op.allocates() || op.reads(true).is_some_and(|it| it != Memory::NONE))
        }
    };
    let (mut pending, mut needed) =
        (Vec::from_iter(graph.nodes_of(&order.blocks).filter(is_root)), ValueSet::default());
    while let Some(id) = pending.pop() {
        if !needed.insert(id) {
            continue;
        }
        pending.extend(graph[id].inputs.iter().chain(checkpoints.get(&id)));
        if let (Op::Phi, Some(block)) = (graph[id].op, homes[id]) {
            let index = graph[block].phis.iter().position(|&phi| phi == id).expect("it is at home");
            pending.extend(order.predecessors(block).iter().map(|&from| graph.passed(from, index)));
        }
    }
    for &block in &order.blocks {
        let end = graph.end(block);
        graph[block].body.retain(|&id| id == end || needed.contains(id));
        graph.retain_phis(block, &order, |phi| needed.contains(phi));
    }
}
