//! Where each value is on a path: in a register, in its slot of the machine's frame, or in both.
//!
//! A value is saved at the first call that it outlives, and loaded again where it is next used. It never changes,
//! so it is saved only once. One that only a fall-back would need is not loaded at all.

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::assembler::Ssa;
use crate::native::graph::{Arithmetic, BlockId, Id, Loop, Op, Type, ValueSet};

#[derive(Clone, Default)]
pub(super) struct Locations {
    pub registers: FxHashMap<Id, Ssa>,
    pub saved: ValueSet,
    /// What the last test for overflow has computed on its way.
    pub tested: Option<(Arithmetic, [Id; 2], Ssa)>,
    /// The constant that boxing a double adds. It is too wide to be part of an instruction.
    pub bias: Option<Ssa>,
}

/// A path that has come to a block of the graph, in a block of Cranelift's that has no end yet.
#[derive(Clone)]
pub(super) struct Edge {
    pub from: BlockId,
    pub block: Block,
    pub locations: Locations,
}

impl Lowering<'_> {
    fn kind_of(&self, value: Id) -> ir::Type {
        if self.graph[value].ty == Type::Double { F64 } else { I64 }
    }

    /// It may load the value, so it must come before a node's own branches.
    pub(super) fn value(&mut self, value: Id) -> Ssa {
        match self.graph[value].op {
            Op::Constant(constant) => self.asm.word(constant.bits()),
            Op::Bits(bits) => self.asm.word(bits),
            Op::Double(bits) => self.asm.ins().f64const(f64::from_bits(bits)),
            Op::Root(index) => {
                let root = self.asm.size(self.graph.roots[index as usize]);
                self.asm.load(root, 0)
            }
            _ => self.locations.registers.get(&value).copied().unwrap_or_else(|| {
                debug_assert!(self.locations.saved.contains(value), "{value} is nowhere");
                let loaded = self.asm.load_saved(self.kind_of(value), self.slots[&value]);
                self.locations.registers.insert(value, loaded);
                loaded
            }),
        }
    }

    pub(super) fn values(&mut self, values: &[Id]) -> Vec<Ssa> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    pub(super) fn save(&mut self, value: Id) {
        if !self.locations.saved.contains(value) {
            let (register, next) = (self.value(value), self.slots.len());
            self.asm.save(register, *self.slots.entry(value).or_insert(next));
            self.locations.saved.insert(value);
        }
    }

    pub(super) fn forget_registers(&mut self) {
        self.locations.registers.clear();
        (self.locations.tested, self.locations.bias) = (None, None);
    }

    fn resume(&mut self, edge: Edge) {
        self.asm.switch_to(edge.block);
        self.locations = edge.locations;
    }

    /// Leaves the path at the start of `to`, which it reaches by way of `block`.
    pub(super) fn wait_at(&mut self, from: BlockId, to: BlockId, block: Block) {
        let (live, is_jump) = (self.liveness.at_start(to), self.graph[from].successors.len() == 1);
        let mut locations =
            if is_jump { std::mem::take(&mut self.locations) } else { self.locations.clone() };
        let passed = &self.graph[self.graph.end(from)].inputs;
        locations
            .registers
            .retain(|&value, _| live.contains(value) || is_jump && passed.contains(&value));
        self.waiting[to].push(Edge { from, block, locations });
    }

    /// Jumps to `block`, with the values for the phis of the graph's block and then the `carried` ones.
    fn pass(&mut self, from: BlockId, block: Block, carried: &[Id]) {
        let passed = [&self.graph[self.graph.end(from)].inputs[..], carried].concat();
        let arguments = self.values(&passed);
        self.asm.jump(block, &arguments);
    }

    pub(super) fn jump(&mut self, from: BlockId, to: BlockId) {
        match self.loops.get(&to).cloned() {
            Some((header, carried)) => self.pass(from, header, &carried),
            None => self.wait_at(from, to, self.asm.block()),
        }
    }

    /// Goes on in `block`, which takes the phis and the `carried` values.
    fn start(&mut self, (to, block): (BlockId, Block), carried: &[Id], locations: Locations) {
        self.resume(Edge { from: to, block, locations: Locations { tested: None, ..locations } });
        for &value in self.graph[to].phis.iter().chain(carried) {
            let parameter = self.asm.parameter(block, self.kind_of(value));
            self.locations.registers.insert(value, parameter);
        }
        self.graph[to].phis.iter().for_each(|&phi| self.locations.saved.remove(phi));
    }

    pub(super) fn enter_block(&mut self, to: BlockId) {
        let mut edges = std::mem::take(&mut self.waiting[to]);
        match (self.order.loop_at(to), edges.len()) {
            (_, 0) => {}
            (Some(around), _) => self.enter_loop(around, edges.remove(0)),
            (None, 1) if self.graph[to].phis.is_empty() => self.resume(edges.remove(0)),
            (None, _) => self.merge(to, edges),
        }
    }

    fn merge(&mut self, to: BlockId, edges: Vec<Edge>) {
        let is_cold = edges.iter().all(|edge| self.asm.is_cold_block(edge.block));
        let (block, mut merged, mut carried) =
            (self.asm.new_block_as(is_cold), Locations::default(), Vec::new());
        for value in self.liveness.at_start(to).iter() {
            let common = |edges: &mut dyn Iterator<Item = &Edge>| {
                let registers = edges.map(|edge| edge.locations.registers.get(&value).copied());
                registers.reduce(|one, other| one.filter(|_| one == other)).flatten()
            };
            let is_saved = edges.iter().all(|edge| edge.locations.saved.contains(value));
            let mut warm = edges.iter().filter(|edge| !self.asm.is_cold_block(edge.block));
            match common(&mut edges.iter()) {
                Some(register) => _ = merged.registers.insert(value, register),
                None if !is_saved || common(&mut warm).is_some() => carried.push(value),
                None => {}
            }
            if is_saved {
                merged.saved.insert(value);
            }
        }
        for edge in edges {
            let from = edge.from;
            self.resume(edge);
            self.pass(from, block, &carried);
        }
        self.start((to, block), &carried, merged);
    }

    /// What the loop uses stays in a register round it, unless most of its turns call.
    fn enter_loop(&mut self, around: &Loop, edge: Edge) {
        self.resume(edge);
        let (graph, mut used, mut calls) = (self.graph, ValueSet::default(), false);
        for id in graph.nodes_of(&around.blocks) {
            graph[id].operands().iter().for_each(|&operand| _ = used.insert(operand));
            calls |= matches!(graph[id].op, Op::Call(_));
        }
        let (mostly_calls, mut carried, mut kept) =
            (graph.mostly_calls(around), Vec::new(), FxHashMap::default());
        for value in self.liveness.at_start(around.header).clone().iter() {
            match (calls, used.contains(value) && !mostly_calls) {
                (true, true) => carried.push(value),
                (true, false) => self.save(value),
                (false, false) if self.locations.saved.contains(value) => {}
                (false, _) => _ = kept.insert(value, self.value(value)),
            }
        }
        let block = self.asm.new_block();
        self.pass(around.preheader, block, &carried);
        let saved = std::mem::take(&mut self.locations.saved);
        self.start(
            (around.header, block),
            &carried,
            Locations { registers: kept, saved, ..Locations::default() },
        );
        self.loops.insert(around.header, (block, carried));
    }
}
