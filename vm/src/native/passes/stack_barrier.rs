//! Counts references, under a barrier that covers the stack. No other part of the compiler asks whether there is one.
//!
//! A value that was loaded is only *borrowed* at first: whatever it was loaded from keeps it alive until the
//! next release. One that is still needed after a release is *counted* from where it is made to its last use. So is
//! each new object and each answer. A caller keeps the operands of its call alive, so a parameter never needs
//! a count, and code that only reads counts nothing.

use crate::heap::BarrierShape;
use crate::native::graph::{
    BlockId, Facts, Graph, Id, Liveness, Op, Order, Point, StateUses, Type, ValueSet, Variable,
};

struct Counting<'a> {
    graph: &'a Graph,
    order: &'a Order,
    facts: Facts,
    liveness: Liveness,
    counted: ValueSet,
}

/// What is done at a point: all of the first, and then the second.
#[derive(Default)]
struct Steps {
    retained: Vec<Id>,
    released: Vec<Id>,
}

impl Counting<'_> {
    fn may_refer(&self, value: Id, at: Point) -> bool {
        self.facts.type_of(self.graph, value, self.order, at).may_be_reference()
    }

    fn is_kept_by_caller(&self, value: Id) -> bool {
        match self.graph[value].op {
            Op::LoadSlot(slot)
                if slot.variable == Variable::Captured && !self.graph.is_volatile =>
            {
                self.is_kept_by_caller(self.graph[value].inputs[0])
            }
            op => op.floats() || matches!(op, Op::Parameter(_)),
        }
    }

    /// Answers whether any of them is new.
    fn count(&mut self, values: impl IntoIterator<Item = Id>, at: Point) -> bool {
        let needing: Vec<_> = values
            .into_iter()
            .filter(|&it| !self.is_kept_by_caller(it) && self.may_refer(it, at))
            .collect();
        needing.into_iter().filter(|&value| self.counted.insert(value)).count() > 0
    }

    fn dying(&self, before: &ValueSet, after: &ValueSet, at: Point) -> Vec<Id> {
        before
            .iter()
            .filter(|&it| {
                self.counted.contains(it) && !after.contains(it) && self.may_refer(it, at)
            })
            .collect()
    }

    /// A count passes to a phi, unless the value needs its own afterwards.
    fn on_edge(&self, from: BlockId, to: BlockId) -> Steps {
        let (graph, end, mut before) =
            (self.graph, self.graph.end(from), self.liveness.at_end(self.graph, from));
        self.liveness.step_back(graph, end, &mut before);
        let at = if graph[end].op == Op::Jump { Point::end_of(from) } else { Point(to, 0) };
        let mut steps = Steps {
            retained: Vec::new(),
            released: self.dying(&before, self.liveness.at_start(to), at),
        };
        for (&phi, &value) in graph[to].phis.iter().zip(&graph[end].inputs) {
            match steps.released.iter().position(|&it| it == value) {
                _ if !self.counted.contains(phi) || !self.may_refer(value, at) => {}
                Some(index) => _ = steps.released.remove(index),
                None => steps.retained.push(value),
            }
        }
        steps
    }

    /// From the block's last node to its first: where it is, and what is live before it and after it.
    fn walk(&self, block: BlockId) -> Vec<(Point, ValueSet, ValueSet)> {
        let mut live = self.liveness.at_end(self.graph, block);
        let step = |(index, &id): (usize, &Id)| {
            let after = live.clone();
            self.liveness.step_back(self.graph, id, &mut live);
            (Point(block, index), live.clone(), after)
        };
        self.graph[block].body.iter().enumerate().rev().map(step).collect()
    }

    fn after_node(&self, Point(block, index): Point, before: &ValueSet, after: &ValueSet) -> Steps {
        let (id, mut existing) = (self.graph[block].body[index], before.clone());
        existing.insert(id);
        let is_uncounted = self.counted.contains(id) && !matches!(self.graph[id].op, Op::Call(_));
        Steps {
            retained: Vec::from_iter(is_uncounted.then_some(id)),
            released: self.dying(&existing, after, Point(block, index + 1)),
        }
    }

    /// Counts what the block's releases would endanger. Answers whether it has found more.
    fn protect(&mut self, block: BlockId) -> bool {
        let (graph, mut has_grown) = (self.graph, false);
        for &next in &graph[block].successors {
            let (at, phis) = (Point(next, 0), graph[next].phis.iter().copied());
            let passed = phis.clone().zip(&graph[graph.end(block)].inputs);
            let owning: Vec<_> =
                passed.filter(|it| self.counted.contains(*it.1)).map(|it| it.0).collect();
            has_grown |= self.count(owning, at);
            if !self.on_edge(block, next).released.is_empty() {
                has_grown |=
                    self.count(self.liveness.at_start(next).clone().iter().chain(phis), at);
            }
        }
        for (at, before, after) in self.walk(block).into_iter().skip(1) {
            let id = graph[block].body[at.1];
            let survivors = after.iter().filter(|&it| it != id);
            has_grown |= match graph[id].op {
                Op::StoreSlot(_, store) | Op::StoreElement(_, store)
                    if !store.overwrites_immediate =>
                {
                    self.count(survivors, at)
                }
                Op::Call(_) | Op::Primitive(..) | Op::Helper(_) => {
                    self.count(before.iter().chain([id]), at)
                }
                op => op.allocates() && self.count([id], at),
            };
            if !self.after_node(at, &before, &after).released.is_empty() {
                has_grown |= self.count(after.iter(), Point(block, at.1 + 1));
            }
        }
        has_grown
    }
}

pub(super) fn run(graph: &mut Graph, shape: BarrierShape) {
    if !shape.covers_stack() {
        return;
    }
    let order = Order::new(graph);
    let (facts, liveness) =
        (Facts::gather(graph, &order), Liveness::new(graph, &order, StateUses::AtExits));
    let mut counting =
        Counting { graph, order: &order, facts, liveness, counted: ValueSet::default() };
    while order.blocks.iter().filter(|&&block| counting.protect(block)).count() > 0 {}

    // Each block's are listed from its end to its start, so that their places stay right.
    let (mut insertions, mut counted_at) = (Vec::new(), Vec::new());
    for &block in &order.blocks {
        let (graph, end) = (counting.graph, counting.graph.end(block));
        for (at, before, after) in counting.walk(block) {
            let id = graph[block].body[at.1];
            if graph[id].exit.is_some() || matches!(graph[id].op, Op::Call(_)) {
                counted_at.push((id, counting.dying(&before, &ValueSet::default(), at)));
            }
            insertions.push(match graph[id].op {
                Op::Jump => (at, counting.on_edge(block, graph[block].successors[0])),
                Op::Return if !counting.counted.contains(graph[id].inputs[0]) => {
                    (at, Steps { retained: graph[id].inputs.to_vec(), released: Vec::new() })
                }
                _ if id == end => continue,
                _ => (Point(block, at.1 + 1), counting.after_node(at, &before, &after)),
            });
        }
        if let [from] = *order.predecessors(block)
            && graph[graph.end(from)].op != Op::Jump
        {
            insertions.push((Point(block, 0), counting.on_edge(from, block)));
        }
    }
    graph.counted_at.extend(counted_at);
    for (Point(block, index), Steps { retained, released }) in insertions {
        let place = graph[graph[block].body[index]].place;
        let steps = retained
            .into_iter()
            .map(|it| (Op::Retain, it))
            .chain(released.into_iter().map(|it| (Op::Release, it)));
        let nodes: Vec<_> =
            steps.map(|(op, value)| graph.new_node(op, &[value], Type::Void, place)).collect();
        graph[block].body.splice(index..index, nodes);
    }
}
