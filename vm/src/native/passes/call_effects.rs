//! Works out what a piece can write, so that its callers, and its own recursion, may remember the rest.
//!
//! That holds only while no interpreted code runs within the call. If any does, a caller that has relied on
//! it cannot be resumed, and goes on in the interpreter. So a piece has known effects only if it has no
//! reason to leave machine code but a failed guess: it makes no object, and calls only pieces like itself.

use crate::interpreter::CodeId;
use crate::interpreter::tiering::Target;
use crate::native::graph::{Graph, Memory, Op, Order};

pub(super) fn run(graph: &mut Graph, own: Option<CodeId>) -> Option<Memory> {
    let (own, order) = (Target::Unit(own.filter(|_| !graph.is_volatile)?), Order::new(graph));
    let (mut writes, mut recursions) = (Memory::NONE, Vec::new());
    for id in graph.nodes_of(&order.blocks) {
        match graph[id].op {
            Op::Call(call) if call.target == own => recursions.push(id),
            Op::Tick | Op::Primitive(..) | Op::Helper(_) | Op::ReturnToHome => return None,
            op if op.allocates() || op.writes() == Memory::ALL => return None,
            op => writes = writes | op.writes(),
        }
    }
    for id in recursions {
        if let Op::Call(call) = &mut graph[id].op {
            call.writes = writes;
        }
    }
    Some(writes)
}
