//! Checks what the passes and the lowering take on trust. Debug builds do so after each pass.

use cranelift_entity::SecondaryMap;

use super::op::{Op, Test};
use super::order::Order;
use super::types::Type;
use super::{BlockId, Graph, Id, LeftOut, Node};

fn require(holds: bool, of: impl std::fmt::Display, complaint: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{of} {complaint}")) }
}

fn takes_doubles(op: Op) -> bool {
    matches!(op, Op::Float(_) | Op::Box)
        || matches!(op.test(), Some(Test::CompareDoubles(_) | Test::IsRoundedTie | Test::FitsWord))
}

impl Graph {
    pub fn verify(&self) -> Result<(), String> {
        let order = Order::new(self);
        let mut homes = SecondaryMap::<Id, Option<BlockId>>::new();
        let mut follows_effect = SecondaryMap::<BlockId, bool>::new();
        for &block in &order.blocks {
            self.verify_edges(block, &order)?;
            self[block].phis.iter().for_each(|&phi| homes[phi] = Some(block));
            let predecessors = order.predecessors(block);
            let mut is_dirty = block == Self::ENTRY
                || order.loop_at(block).is_some()
                || predecessors.iter().any(|&from| follows_effect[from]);
            for &id in &self[block].body {
                let node = &self[id];
                let is_at_hand = |&input: &Id| match homes[input] {
                    Some(home) => order.dominates(home, block),
                    None => self[input].op.floats(),
                };
                require(
                    node.inputs.iter().all(is_at_hand),
                    id,
                    "uses a value that is not made above it",
                )?;
                require(homes[id].replace(block).is_none(), id, "is in two places")?;
                require(node.op.ends_block() == (id == self.end(block)), id, "is out of place")?;
                require(
                    !is_dirty || node.exit.is_none(),
                    id,
                    "exits after an effect, with no checkpoint",
                )?;
                self.verify_inputs(id, node)?;
                match node.op {
                    Op::Checkpoint(_) => is_dirty = false,
                    // These have had no effect on the path on which they have failed.
                    Op::Primitive(..) | Op::Helper(_) | Op::FindMethod(_) => {}
                    op => is_dirty |= op.has_effect(),
                }
            }
            follows_effect[block] = is_dirty;
        }
        Ok(())
    }

    fn verify_edges(&self, block: BlockId, order: &Order) -> Result<(), String> {
        let (end, successors) = (&self[self.end(block)], &self[block].successors);
        let wanted = match end.op {
            Op::Jump => 1,
            Op::Branch(_) => 2,
            _ => 0,
        };
        require(successors.len() == wanted, block, "has the wrong number of successors")?;
        if let Some(around) = order.loop_at(block) {
            let entries = order.predecessors(block).len() - around.latches.len();
            require(entries == 1, block, "is a loop with several entries")?;
        }
        successors.iter().try_for_each(|&next| {
            let phis = &self[next].phis;
            if end.op != Op::Jump {
                let is_own = order.predecessors(next).len() == 1 && phis.is_empty();
                return require(is_own, block, "branches to where paths meet");
            }
            let is_double = |&id: &Id| self[id].ty == Type::Double;
            let fit = phis.iter().map(is_double).eq(end.inputs.iter().map(is_double));
            require(fit, block, "passes other values than its successor takes")
        })
    }

    fn verify_inputs(&self, id: Id, node: &Node) -> Result<(), String> {
        let is_fit = |&operand: &Id| match (self[operand].op, self[operand].ty) {
            (Op::LeftOut(_), _) | (_, Type::Void) => false,
            (_, ty) => node.op == Op::Jump || (ty == Type::Double) == takes_doubles(node.op),
        };
        require(node.operands().iter().all(is_fit), id, "has an operand of the wrong kind")?;
        let Some(state) = node.op.state().map(|state| &self.states[state as usize]) else {
            return Ok(());
        };
        let registers = state.frames.iter().map(|frame| usize::from(frame.registers.len()));
        let slots = state.left_out.iter().map(|left_out| match left_out {
            LeftOut::Object { slots, .. } => *slots,
            LeftOut::HomeMark => 0,
        });
        let is_whole = registers.chain(slots).sum::<usize>() == node.state_values().len();
        require(is_whole, id, "has other values than its frame state")
    }
}
