//! Where paths meet, and where a loop's turn starts.

use super::{Builder, Edge, Path};
use crate::compiler::{Label, Register};
use crate::native::graph::{Id, Op, Purpose, Type};

impl Builder<'_> {
    /// Goes on with one path for them all.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) {
        if edges.len() == 1 {
            return self.resume(edges.remove(0));
        }
        let sources = edges.iter().map(|edge| &self.graph[edge.block]);
        let (frequency, is_cold) =
            sources.fold((0.0, true), |sum, it| (sum.0 + it.frequency, sum.1 && it.is_cold));
        let (block, mut merged) =
            (self.graph.new_block(frequency, is_cold), edges[0].state.clone());
        edges[1..].iter().for_each(|edge| merged.keep_common(&edge.state));
        let mut phis: Vec<(Vec<Id>, Id)> = Vec::new();
        // An inlined method cannot assign its callers' registers, so only the top frames differ.
        for (register, value) in merged.top_mut().registers.iter_mut().enumerate() {
            let values = edges.iter().map(|edge| edge.state.top().registers[register]);
            *value = values.collect::<Option<Vec<_>>>().map(|values| {
                if values.iter().all(|&value| value == values[0]) {
                    return values[0];
                }
                phis.iter().find(|phi| phi.0 == values).map(|phi| phi.1).unwrap_or_else(|| {
                    let types =
                        edges.iter().zip(&values).map(|it| self.type_in(&it.0.state, *it.1));
                    let ty = types.reduce(Type::or).expect("some paths meet");
                    let phi = self.graph.new_phi(block, ty);
                    phis.push((values, phi));
                    phi
                })
            });
        }
        for (index, edge) in edges.into_iter().enumerate() {
            self.resume(edge);
            self.end(Op::Jump, &Vec::from_iter(phis.iter().map(|phi| phi.0[index])), &[block]);
        }
        self.resume(Edge { block, state: merged });
        phis.iter().for_each(|&(_, phi)| self.learn(phi, self.graph[phi].ty));
        if self.state.checkpoint.is_none() {
            self.checkpoint(Purpose::Usual);
        }
    }

    /// Gives a phi to each register that a turn may assign.
    pub(super) fn enter_loop(&mut self) {
        let (header, flow) = (self.state.top().op, self.scope().flow.clone());
        let counter = flow.counting.get(&header).map(|counting| counting.0);
        let varies = |&it: &Register| flow.is_assigned(header, it) || Some(it) == counter;
        let registers: Vec<_> =
            flow.live(header).iter().map(Register::from).filter(varies).collect();
        let block = self.graph.new_block(self.turns_at(header), self.graph[self.block].is_cold);
        let may_guess = self.speculates
            && !self.request.deopts.loops.contains(&(
                self.request.code,
                self.state.top().code,
                header,
            ));
        self.graph[block].guesses_at = may_guess.then(|| self.place());

        let depth = self.state.frames.len() - 1;
        self.scopes[depth].loops.insert(header, (block, registers.clone()));
        _ = self.jump_back(header);
        self.block = block;
        for register in registers {
            let ty = if flow.is_assigned(header, register) { Type::Any } else { Type::INTEGER };
            let phi = self.graph.new_phi(block, ty);
            self.state.set(register, phi);
        }
        self.forget_heap();
        self.checkpoint(Purpose::LoopHeader);
    }

    pub(super) fn jump_back(&mut self, header: Label) -> Path {
        let (block, ref registers) = self.scope().loops[&header];
        let values: Vec<_> = registers.iter().map(|&register| self.state.get(register)).collect();
        Err(self.end(Op::Jump, &values, &[block]))
    }
}
