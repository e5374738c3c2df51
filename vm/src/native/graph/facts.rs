//! What the guards and branches above a point have established.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fold::Condition;
use super::op::{Op, Test};
use super::order::Order;
use super::types::Type;
use super::{BlockId, Graph, Id};

/// Just before the node at that index of the block's body.
#[derive(Clone, Copy)]
pub(in crate::native) struct Point(pub BlockId, pub usize);

impl Point {
    pub fn end_of(block: BlockId) -> Self {
        Self(block, usize::MAX)
    }
}

#[derive(Default)]
pub(in crate::native) struct Facts {
    /// Each is listed under each of its inputs.
    about: FxHashMap<Id, SmallVec<[(Point, Condition); 2]>>,
}

/// A comparison that fails is the opposite one, which holds.
fn positive(condition: Condition) -> Condition {
    match (condition.test, condition.outcome) {
        (Test::Compare(code), false) => {
            Condition { test: Test::Compare(code.complement()), outcome: true, ..condition }
        }
        _ => condition,
    }
}

impl Facts {
    pub fn gather(graph: &Graph, order: &Order) -> Self {
        let mut facts = Self::default();
        for &block in &order.blocks {
            for (index, &id) in graph[block].body.iter().enumerate() {
                facts.learn_from(graph, id, Point(block, index));
            }
        }
        facts
    }

    /// Notes what holds after the node at the point.
    pub fn learn_from(&mut self, graph: &Graph, id: Id, Point(block, index): Point) {
        let condition = |test, outcome| Condition::new(test, &graph[id].inputs, outcome);
        match graph[id].op {
            Op::Guard(test, outcome) => {
                self.add(graph, Point(block, index.saturating_add(1)), condition(test, outcome))
            }
            Op::Branch(test) => {
                for (&successor, outcome) in graph[block].successors.iter().zip([true, false]) {
                    self.add(graph, Point(successor, 0), condition(test, outcome));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, graph: &Graph, since: Point, condition: Condition) {
        if condition.test.is_stable(graph.is_volatile) {
            for &input in condition.inputs().iter().filter(|&&it| graph.as_constant(it).is_none()) {
                self.about.entry(input).or_default().push((since, positive(condition)));
            }
        }
    }

    /// The conditions on the value that hold at the point. A comparison among them has the outcome true.
    pub fn about<'a>(
        &'a self,
        value: Id,
        order: &'a Order,
        at: Point,
    ) -> impl Iterator<Item = Condition> + 'a {
        let holds = move |since: Point| match since.0 == at.0 {
            true => since.1 <= at.1,
            false => order.dominates(since.0, at.0),
        };
        self.about.get(&value).into_iter().flatten().filter(move |it| holds(it.0)).map(|it| it.1)
    }

    pub fn type_of(&self, graph: &Graph, value: Id, order: &Order, at: Point) -> Type {
        let own = graph.lasting_type(value);
        self.about(value, order, at).fold(own, |known, fact| match (fact.test, fact.outcome) {
            (Test::Is(ty), true) => known.and(ty),
            (Test::Compare(IntCC::Equal), true)
                if graph.as_constant(fact.inputs()[1]).is_some() =>
            {
                known.and(graph[fact.inputs()[1]].ty)
            }
            _ => known,
        })
    }

    /// Whether the condition is met at the point, if that is certain.
    pub fn decide(
        &self,
        graph: &Graph,
        wanted: Condition,
        order: &Order,
        at: Point,
    ) -> Option<bool> {
        graph.decide(wanted, |value| self.type_of(graph, value, order, at)).or_else(|| {
            let [same, opposite] = [wanted, wanted.negated()].map(positive);
            let mut known = wanted.inputs().iter().flat_map(|&it| self.about(it, order, at));
            known.find(|&fact| fact == same || fact == opposite).map(|fact| fact == same)
        })
    }

    /// Gives each phi the type of all that reaches it. It starts from none, so a loop can prove its own.
    pub fn infer_phis(&self, graph: &mut Graph, order: &Order) {
        let mut is_reached = SecondaryMap::<Id, bool>::new();
        let phis = order.blocks.iter().flat_map(|&block| {
            graph[block].phis.iter().enumerate().map(move |(index, &phi)| (block, index, phi))
        });
        let phis: Vec<_> = phis.map(|it| (it, graph[it.2].ty)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &((block, index, phi), before) in &phis {
                let passed = order.predecessors(block).iter().filter_map(|&from| {
                    let value = graph.passed(from, index);
                    (graph[value].op != Op::Phi || is_reached[value])
                        .then(|| self.type_of(graph, value, order, Point::end_of(from)))
                });
                let earlier = is_reached[phi].then_some(graph[phi].ty);
                if let Some(ty) = passed.chain(earlier).reduce(Type::or).map(|ty| before.and(ty)) {
                    has_changed |= earlier != Some(ty);
                    (graph[phi].ty, is_reached[phi]) = (ty, true);
                }
            }
        }
    }
}
