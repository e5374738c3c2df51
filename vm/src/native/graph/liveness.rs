//! Which values are still to be used.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::op::Op;
use super::order::Order;
use super::{BlockId, Graph, Id};

#[derive(Clone, Default, PartialEq)]
pub(in crate::native) struct ValueSet(Vec<u64>);

impl ValueSet {
    /// Answers whether it is new.
    pub fn insert(&mut self, id: Id) -> bool {
        let (word, is_new) = (id.index() / 64, !self.contains(id));
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (id.index() % 64);
        is_new
    }

    pub fn remove(&mut self, id: Id) {
        self.0
            .get_mut(id.index() / 64)
            .into_iter()
            .for_each(|word| *word &= !(1 << (id.index() % 64)));
    }

    pub fn contains(&self, id: Id) -> bool {
        self.0.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    /// Answers whether it has grown.
    pub fn add_all(&mut self, other: &Self) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let add = |(own, &more): (&mut u64, &u64)| more & !std::mem::replace(own, *own | more) != 0;
        self.0.iter_mut().zip(&other.0).map(add).fold(false, |any, this| any | this)
    }

    pub fn iter(&self) -> impl Iterator<Item = Id> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let bits = rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros);
            bits.map(move |bit| Id::new(64 * index + bit as usize))
        })
    }
}

/// Where the values of a checkpoint count as used.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::native) enum StateUses {
    AtCheckpoints,
    AtExits,
}

pub(in crate::native) struct Liveness {
    /// Without the block's own phis, and without what floats.
    at_start: SecondaryMap<BlockId, ValueSet>,
    state_uses: StateUses,
    pub checkpoints: FxHashMap<Id, Id>,
}

impl Liveness {
    pub fn new(graph: &Graph, order: &Order, state_uses: StateUses) -> Self {
        let (at_start, checkpoints) = (SecondaryMap::new(), graph.checkpoints(order));
        let mut liveness = Self { at_start, state_uses, checkpoints };
        for &block in order.blocks.iter().rev() {
            let mut live = liveness.at_end(graph, block);
            graph[block].body.iter().rev().for_each(|&id| liveness.step_back(graph, id, &mut live));
            graph[block].phis.iter().for_each(|&phi| live.remove(phi));
            liveness.at_start[block] = live;
        }
        // What a loop's header needs was made before the loop, and so is needed all round it.
        for around in &order.loops {
            let live = liveness.at_start[around.header].clone();
            around.blocks.iter().for_each(|&block| _ = liveness.at_start[block].add_all(&live));
        }
        liveness
    }

    pub fn at_start(&self, block: BlockId) -> &ValueSet {
        &self.at_start[block]
    }

    /// After the node that ends the block.
    pub fn at_end(&self, graph: &Graph, block: BlockId) -> ValueSet {
        let mut live = ValueSet::default();
        graph[block].successors.iter().for_each(|&next| _ = live.add_all(&self.at_start[next]));
        live
    }

    pub fn uses<'a>(&self, graph: &'a Graph, id: Id) -> impl Iterator<Item = Id> + use<'a> {
        let inputs = |id: Id| &graph[id].inputs[..];
        let (own, of_exit) = match (self.state_uses, graph[id].op) {
            (StateUses::AtCheckpoints, _) => (inputs(id), None),
            (StateUses::AtExits, Op::Checkpoint(_)) => (&[][..], None),
            (StateUses::AtExits, _) => (inputs(id), self.checkpoints.get(&id).copied().map(inputs)),
        };
        own.iter()
            .chain(of_exit.into_iter().flatten())
            .copied()
            .filter(|&it| !graph[it].op.floats())
    }

    /// Turns what is live after the node into what is live before it.
    pub fn step_back(&self, graph: &Graph, id: Id, live: &mut ValueSet) {
        live.remove(id);
        self.uses(graph, id).for_each(|used| _ = live.insert(used));
    }
}
