//! The shape of a graph: an order for its blocks, which dominate which, and its loops.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{BlockId, Graph};

pub(in crate::native) struct Loop {
    pub header: BlockId,
    pub preheader: BlockId,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// In order, with those of inner loops.
    pub blocks: Vec<BlockId>,
}

#[derive(Clone, Default)]
struct Standing {
    rank: usize,
    /// In order.
    predecessors: SmallVec<[BlockId; 2]>,
    dominator: usize,
    /// Its number in a walk of the tree of dominators, and how many blocks it dominates.
    number: usize,
    dominated: usize,
    /// The loops that it lies in, outermost first.
    loops: SmallVec<[usize; 4]>,
}

pub(in crate::native) struct Order {
    /// Those that can be reached, in reverse postorder.
    pub blocks: Vec<BlockId>,
    /// An outer loop comes before those in it.
    pub loops: Vec<Loop>,
    standings: SecondaryMap<BlockId, Standing>,
}

fn reverse_postorder(graph: &Graph) -> Vec<BlockId> {
    let (mut is_seen, mut finished) = (SecondaryMap::<BlockId, bool>::new(), Vec::new());
    let mut path = vec![(Graph::ENTRY, 0)];
    while let Some((block, next)) = path.pop() {
        match graph[block].successors.get(next) {
            Some(&successor) => {
                path.push((block, next + 1));
                if !std::mem::replace(&mut is_seen[successor], true) {
                    path.push((successor, 0));
                }
            }
            None => finished.push(block),
        }
    }
    finished.reverse();
    finished
}

impl Order {
    pub fn new(graph: &Graph) -> Self {
        let (blocks, standings) = (reverse_postorder(graph), SecondaryMap::new());
        let mut order = Self { blocks, loops: Vec::new(), standings };
        for (rank, &block) in order.blocks.iter().enumerate() {
            order.standings[block].rank = rank;
            for &successor in &graph[block].successors {
                order.standings[successor].predecessors.push(block);
            }
        }
        order.find_dominators();
        order.find_loops();
        order
    }

    /// Every loop is entered at its header, so the jumps back change nothing, and one sweep is enough.
    fn find_dominators(&mut self) {
        let (blocks, standings) = (&self.blocks, &mut self.standings);
        for (rank, &block) in blocks.iter().enumerate().skip(1) {
            let ranks = standings[block].predecessors.iter().map(|&it| standings[it].rank);
            let common = ranks.filter(|&other| other < rank).reduce(|mut left, mut right| {
                while left != right {
                    (left, right) = (standings[blocks[left.max(right)]].dominator, left.min(right));
                }
                left
            });
            standings[block].dominator = common.expect("it is reached");
        }
        for &block in blocks.iter().rev() {
            standings[block].dominated += 1;
            if block != Graph::ENTRY {
                let Standing { dominator, dominated, .. } = standings[block];
                standings[blocks[dominator]].dominated += dominated;
            }
        }
        let mut next_number = vec![1; blocks.len()];
        for &block in &blocks[1..] {
            let standing = &mut standings[block];
            standing.number = next_number[standing.dominator];
            next_number[standing.dominator] += standing.dominated;
            next_number[standing.rank] = standing.number + 1;
        }
    }

    fn find_loops(&mut self) {
        for (rank, &header) in self.blocks.iter().enumerate() {
            let predecessors = self.standings[header].predecessors.clone();
            let is_latch = |block: &BlockId| self.standings[*block].rank >= rank;
            let latches: Vec<_> = predecessors.iter().copied().filter(is_latch).collect();
            if latches.is_empty() {
                continue;
            }
            let (index, mut blocks, mut pending) =
                (self.loops.len(), vec![header], latches.clone());
            self.standings[header].loops.push(index);
            while let Some(block) = pending.pop() {
                let standing = &mut self.standings[block];
                if standing.loops.last() != Some(&index) {
                    standing.loops.push(index);
                    blocks.push(block);
                    pending.extend(&standing.predecessors);
                }
            }
            blocks.sort_by_key(|&block| self.standings[block].rank);
            self.loops.push(Loop { header, preheader: predecessors[0], latches, blocks });
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.standings[block].predecessors
    }

    /// The nearest other block that every path to it passes. The entry answers itself.
    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.blocks[self.standings[block].dominator]
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let above = &self.standings[above];
        self.standings[below].number.wrapping_sub(above.number) < above.dominated
    }

    /// The loops that the block lies in, innermost first.
    pub fn loops_of(&self, block: BlockId) -> impl Iterator<Item = &Loop> {
        self.standings[block].loops.iter().rev().map(|&index| &self.loops[index])
    }

    pub fn loop_at(&self, header: BlockId) -> Option<&Loop> {
        self.loops_of(header).next().filter(|it| it.header == header)
    }

    pub fn lies_in(&self, block: BlockId, around: &Loop) -> bool {
        self.loops_of(block).any(|it| it.header == around.header)
    }

    pub fn runs_in_every_turn(&self, block: BlockId, of: &Loop) -> bool {
        of.latches.iter().all(|&latch| self.dominates(block, latch))
    }
}
