//! Range analysis: removes the checks for overflow and for an index out of bounds that cannot fail.
//!
//! It knows two things of an integer: an interval, and other values that bound it, such as `i <= n - 1`. Both
//! come from its op and from the tests above the use. A loop's phi that only rises is at least its first value. It
//! is at most whatever bounds both that and each value that a turn passes back.
//!
//! If an index is bounded by values from outside its loop, and the array is too, one guard before the loop
//! replaces the one in each turn. That is a guess, as [hoisting](super::hoisting) is.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::hoisting::guard_ahead;
use super::numbering::{Fate, rewrite, settle};
use crate::native::graph::{
    Arithmetic, BlockId, Condition, Facts, Graph, Id, Loop, Op, Order, Point, Test, Type,
};

/// How many steps a search for bounds takes.
const DEPTH: usize = 4;
/// No object is longer, and no bound is further from its value.
const LARGE: i128 = 1 << 48;

#[derive(Clone, Copy, PartialEq)]
struct Interval(i128, i128);

impl Interval {
    const SMALL_INTEGERS: Self = Self(-(1 << 62), (1 << 62) - 1);

    fn or(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// In code that cannot be reached nothing may be left. It then stays as it was.
    fn and(self, other: Self) -> Self {
        Some(Self(self.0.max(other.0), self.1.min(other.1)))
            .filter(|it| it.0 <= it.1)
            .unwrap_or(self)
    }

    /// That of the exact result, which may be no small integer.
    fn of(arithmetic: Arithmetic, a: Self, b: Self) -> Option<Self> {
        use Arithmetic::*;
        let corners = |b: Self| {
            let results = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)]
                .map(|(a, b)| arithmetic.apply(a as i64, b as i64).map(|it| Self(it, it)));
            results.into_iter().reduce(|one, other| Some(one?.or(other?)))?
        };
        match arithmetic {
            Add | Subtract | Multiply | Maximum | Minimum => corners(b),
            ShiftLeft | ShiftRight => corners(b.and(Self(0, 63))),
            Quotient | FloorQuotient if b.0 > 0 => corners(b),
            Modulo if b.0 >= 0 => Some(Self(0, b.1.max(1) - 1)),
            Remainder if b.0 >= 0 => Some(Self(if a.0 >= 0 { 0 } else { -b.1 }, b.1.max(1) - 1)),
            And => {
                [a, b].into_iter().filter(|it| it.0 >= 0).map(|it| Self(0, it.1)).reduce(Self::and)
            }
            Or | Xor if a.0 >= 0 && b.0 >= 0 => Some(Self(0, a.1 + b.1)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Below,
    Above,
}

impl Side {
    fn sign(self) -> i128 {
        if self == Self::Above { 1 } else { -1 }
    }
}

/// Another value, plus a constant.
type Bound = (Id, i128);

struct Ranges<'a> {
    order: &'a Order,
    facts: Facts,
    homes: SecondaryMap<Id, Option<BlockId>>,
    intervals: SecondaryMap<Id, Option<Interval>>,
    /// What bounds a loop's phi in every turn.
    invariants: FxHashMap<(Id, Side), Vec<Bound>>,
    has_guessed: bool,
}

impl Ranges<'_> {
    /// Wherever it is used.
    fn lasting(&self, graph: &Graph, value: Id) -> Interval {
        let constant = graph.as_integer(value).map(|it| Interval(it.into(), it.into()));
        constant.or(self.intervals[value]).unwrap_or(Interval::SMALL_INTEGERS)
    }

    /// What the tests above the point have compared the value with.
    fn tested(&self, graph: &Graph, value: Id, at: Point) -> Vec<(Side, Bound)> {
        let mut found = Vec::new();
        for fact in self.facts.about(value, self.order, at) {
            let (code, &[left, right]) = (
                match (fact.test, fact.outcome) {
                    (Test::Compare(code), _) => code,
                    (Test::InBounds, true) => IntCC::SignedLessThanOrEqual,
                    _ => continue,
                },
                fact.inputs(),
            ) else {
                continue;
            };
            let (code, other) =
                if left == value { (code, right) } else { (code.swap_args(), left) };
            let is_natural = self.lasting(graph, other).0 >= 0;
            found.extend(match code {
                IntCC::SignedLessThan => Some((Side::Above, (other, -1))),
                IntCC::SignedLessThanOrEqual => Some((Side::Above, (other, 0))),
                IntCC::UnsignedLessThan if is_natural => Some((Side::Above, (other, -1))),
                IntCC::UnsignedLessThanOrEqual if is_natural => Some((Side::Above, (other, 0))),
                IntCC::SignedGreaterThan => Some((Side::Below, (other, 1))),
                IntCC::SignedGreaterThanOrEqual => Some((Side::Below, (other, 0))),
                _ => None,
            });
        }
        found
    }

    fn interval(&self, graph: &Graph, value: Id, at: Point) -> Interval {
        let Interval(least, most) = Interval::SMALL_INTEGERS;
        let own = self.facts.about(value, self.order, at).fold(
            self.lasting(graph, value),
            |known, fact| match (fact.test, fact.outcome, fact.inputs()) {
                (Test::InBounds, true, &[index, _]) if index == value => {
                    known.and(Interval(1, LARGE))
                }
                (
                    Test::Compare(IntCC::UnsignedLessThan | IntCC::UnsignedLessThanOrEqual),
                    _,
                    &[left, right],
                ) if left == value && self.lasting(graph, right).0 >= 0 => {
                    known.and(Interval(0, most))
                }
                _ => known,
            },
        );
        self.tested(graph, value, at).into_iter().fold(own, |known, (side, (other, offset))| {
            let other = self.lasting(graph, other);
            known.and(if side == Side::Above {
                Interval(least, other.1 + offset)
            } else {
                Interval(other.0 + offset, most)
            })
        })
    }

    /// The value as another plus a constant.
    fn as_sum(graph: &Graph, value: Id) -> Option<Bound> {
        let sign = match graph[value].op {
            Op::Integer(Arithmetic::Add) => 1,
            Op::Integer(Arithmetic::Subtract) => -1,
            _ => return None,
        };
        let [base, addend] = [0, 1].map(|index| graph.resolve(graph[value].inputs[index]));
        Some((base, sign * i128::from(graph.as_integer(addend)?)))
    }

    fn bounds(&self, graph: &Graph, value: Id, side: Side, at: Point) -> Vec<Bound> {
        let (mut found, mut searched) = (vec![(value, 0)], 0);
        for _ in 0..DEPTH {
            for index in std::mem::replace(&mut searched, found.len())..found.len() {
                let (near, distance) = found[index];
                let tested = self
                    .tested(graph, near, at)
                    .into_iter()
                    .filter(|it| it.0 == side)
                    .map(|it| it.1);
                let invariant = self.invariants.get(&(near, side)).into_iter().flatten().copied();
                for (far, offset) in tested.chain(invariant).chain(Self::as_sum(graph, near)) {
                    let is_known = |it: &Bound| {
                        it.0 == far && side.sign() * it.1 <= side.sign() * (distance + offset)
                    };
                    if !found.iter().any(is_known) {
                        found.push((far, distance + offset));
                    }
                }
            }
        }
        found
    }

    fn is_outside(&self, value: Id, around: &Loop) -> bool {
        self.homes[value].is_none_or(|home| !self.order.lies_in(home, around))
    }

    /// Whether the phi bounds the value on that side, since all that has been added to it leads the other way.
    fn leads_away(&self, graph: &Graph, value: Id, phi: Id, side: Side, depth: usize) -> bool {
        let follows = |from| depth > 0 && self.leads_away(graph, from, phi, side, depth - 1);
        let (node, home) = (&graph[value], self.homes[value]);
        match (node.op, home) {
            _ if value == phi => true,
            (Op::Integer(arithmetic @ (Arithmetic::Add | Arithmetic::Subtract)), Some(home)) => {
                let step = self.interval(graph, node.inputs[1], Point(home, 0));
                let rises = (arithmetic == Arithmetic::Add) == (side == Side::Below);
                (if rises { step.0 >= 0 } else { step.1 <= 0 }) && follows(node.inputs[0])
            }
            (Op::Phi, Some(home)) if self.order.loop_at(home).is_none() => {
                let index =
                    graph[home].phis.iter().position(|&it| it == value).expect("it is at home");
                self.order.predecessors(home).iter().all(|&from| follows(graph.passed(from, index)))
            }
            _ => false,
        }
    }

    fn analyse_phi(&mut self, graph: &Graph, block: BlockId, index: usize) {
        let (phi, sources) = (graph[block].phis[index], self.order.predecessors(block));
        let passed =
            |&from: &BlockId| self.interval(graph, graph.passed(from, index), Point::end_of(from));
        let mut interval = sources.iter().map(passed).reduce(Interval::or).expect("it is reached");
        if let Some(around) = self.order.loop_at(block) {
            let (first, start) = (graph.passed(around.preheader, index), passed(&around.preheader));
            for side in [Side::Below, Side::Above] {
                let bounds = |&from: &BlockId| {
                    self.bounds(graph, graph.passed(from, index), side, Point::end_of(from))
                };
                let stays = |&latch: &BlockId| {
                    self.leads_away(graph, graph.passed(latch, index), phi, side, DEPTH)
                };
                let common = |own: Vec<Bound>, other: Vec<Bound>| {
                    let pairs = own
                        .iter()
                        .flat_map(|a| other.iter().filter(|b| a.0 == b.0).map(move |b| (a, b)));
                    pairs
                        .map(|(a, b)| {
                            (a.0, side.sign() * (side.sign() * a.1).max(side.sign() * b.1))
                        })
                        .collect()
                };
                let invariant = if around.latches.iter().all(stays) {
                    interval = if side == Side::Below {
                        Interval(start.0, interval.1)
                    } else {
                        Interval(interval.0, start.1)
                    };
                    vec![(first, 0)]
                } else {
                    sources.iter().map(bounds).reduce(common).expect("it is reached")
                };
                self.invariants.insert((phi, side), invariant);
            }
        }
        self.intervals[phi] = Some(interval);
    }

    fn result(
        &self,
        graph: &Graph,
        arithmetic: Arithmetic,
        inputs: &[Id],
        at: Point,
    ) -> Option<Interval> {
        Interval::of(
            arithmetic,
            self.interval(graph, inputs[0], at),
            self.interval(graph, inputs[1], at),
        )
    }

    /// Whether `value` lies no further to that side than `limit` plus `offset`.
    fn stays_within(
        &self,
        graph: &Graph,
        value: Id,
        side: Side,
        (limit, offset): Bound,
        at: Point,
    ) -> bool {
        let (own, other) = (self.interval(graph, value, at), self.interval(graph, limit, at));
        (if side == Side::Above { own.1 <= other.0 + offset } else { own.0 >= other.1 + offset })
            || self
                .bounds(graph, value, side, at)
                .iter()
                .any(|it| it.0 == limit && side.sign() * (it.1 - offset) <= 0)
    }

    fn decide(&self, graph: &Graph, test: Test, inputs: &[Id], at: Point) -> Option<bool> {
        let holds = |code| {
            let (side, offset) = match code {
                IntCC::SignedLessThan => (Side::Above, -1),
                IntCC::SignedLessThanOrEqual => (Side::Above, 0),
                IntCC::SignedGreaterThan => (Side::Below, 1),
                IntCC::SignedGreaterThanOrEqual => (Side::Below, 0),
                _ => return false,
            };
            self.stays_within(graph, inputs[0], side, (inputs[1], offset), at)
        };
        let is_natural = |&input: &Id| self.interval(graph, input, at).0 >= 0;
        let are_integers = || {
            inputs.iter().all(|&it| self.facts.type_of(graph, it, self.order, at) == Type::INTEGER)
        };
        match test {
            Test::Overflows(arithmetic) => {
                let exact = self.result(graph, arithmetic, inputs, at)?;
                (exact.or(Interval::SMALL_INTEGERS) == Interval::SMALL_INTEGERS).then_some(false)
            }
            Test::Compare(code @ (IntCC::Equal | IntCC::NotEqual)) => {
                let differ = are_integers()
                    && (holds(IntCC::SignedLessThan) || holds(IntCC::SignedGreaterThan));
                differ.then_some(code == IntCC::NotEqual)
            }
            Test::Compare(IntCC::UnsignedLessThan) => {
                (inputs.iter().all(is_natural) && holds(IntCC::SignedLessThan)).then_some(true)
            }
            Test::Compare(IntCC::UnsignedLessThanOrEqual) => (inputs.iter().all(is_natural)
                && holds(IntCC::SignedLessThanOrEqual))
            .then_some(true),
            Test::Compare(code) => {
                holds(code).then_some(true).or(holds(code.complement()).then_some(false))
            }
            _ => None,
        }
    }

    /// Has a guard before the loop see to it that the index stays within `limit`, if one can.
    fn bound_ahead(
        &mut self,
        graph: &mut Graph,
        index: Id,
        side: Side,
        limit: Id,
        at: Point,
    ) -> Option<()> {
        let around = self
            .order
            .loops_of(at.0)
            .next()
            .filter(|it| self.order.runs_in_every_turn(at.0, it))?;
        graph[around.header].guesses_at.filter(|_| self.is_outside(limit, around))?;
        let ahead = Point::end_of(around.preheader);
        let serves = |&(bound, offset): &Bound| {
            self.is_outside(bound, around)
                && offset.abs() < LARGE
                && self.facts.type_of(graph, bound, self.order, ahead) == Type::INTEGER
        };
        let (bound, offset) = self.bounds(graph, index, side, at).into_iter().find(serves)?;
        let inputs = [limit, graph.integer(offset as i64)];
        let limit = graph.fold(Op::Integer(Arithmetic::Subtract), &inputs).unwrap_or_else(|| {
            let place = graph[graph.end(around.preheader)].place;
            let moved =
                graph.new_node(Op::Integer(Arithmetic::Subtract), &inputs, Type::INTEGER, place);
            graph.insert_before_end(around.preheader, moved);
            self.homes[moved] = Some(around.preheader);
            moved
        });
        let code = if side == Side::Above {
            IntCC::SignedLessThanOrEqual
        } else {
            IntCC::SignedGreaterThanOrEqual
        };
        let condition = graph.plainest(Condition::compare(code, bound, limit));
        let is_hopeless =
            self.decide(graph, condition.test, condition.inputs(), ahead) == Some(false);
        self.has_guessed |= !is_hopeless;
        (!is_hopeless).then(|| guard_ahead(graph, &mut self.facts, around, condition))
    }

    /// Leaves the halves of a check of an index that may fail.
    fn check_index(&mut self, graph: &mut Graph, id: Id, at: Point) -> Fate {
        let (index, length, one) = (graph[id].inputs[0], graph[id].inputs[1], graph.integer(1));
        let may_guess = matches!(graph[id].op, Op::Guard(_, true));
        let [is_above_zero, is_within_length] =
            [(Side::Below, one), (Side::Above, length)].map(|(side, limit)| {
                self.stays_within(graph, index, side, (limit, 0), at)
                    || may_guess && self.bound_ahead(graph, index, side, limit, at).is_some()
            });
        let (code, limit) = match (is_above_zero, is_within_length) {
            (true, true) if graph[id].op != Op::Guard(Test::InBounds, false) => {
                return settle(graph, at.0, id, true);
            }
            (false, false) | (true, true) => return Fate::Stays,
            (true, false) => (IntCC::SignedLessThanOrEqual, length),
            (false, true) => (IntCC::SignedGreaterThanOrEqual, one),
        };
        graph[id].inputs[1] = limit;
        if let Op::Guard(test, _) | Op::Branch(test) = &mut graph[id].op {
            *test = Test::Compare(code);
        }
        Fate::Stays
    }

    fn visit(&mut self, graph: &mut Graph, id: Id, at: Point) -> Fate {
        let node = &graph[id];
        self.intervals[id] = match (node.op, node.op.test()) {
            (Op::Guard(..) | Op::Branch(_), Some(Test::InBounds)) => {
                return self.check_index(graph, id, at);
            }
            (_, Some(test)) => {
                // A guard that must fail is left to do so, since its block's jump may yet be looked at.
                let may_settle = |&outcome: &bool| node.op != Op::Guard(test, !outcome);
                let outcome = self.decide(graph, test, &node.inputs, at).filter(may_settle);
                return outcome.map_or(Fate::Stays, |outcome| settle(graph, at.0, id, outcome));
            }
            _ if node.ty != Type::INTEGER => None,
            (Op::Integer(arithmetic), _) => self.result(graph, arithmetic, &node.inputs, at),
            (Op::Length(_) | Op::Characters(_) | Op::CodePoint, _) => Some(Interval(0, LARGE)),
            (Op::LoadByte(..), _) => Some(Interval(0, u8::MAX.into())),
            _ => None,
        }
        .map(|exact| Interval::SMALL_INTEGERS.and(exact));
        Fate::Stays
    }
}

/// Answers whether it has put a guard before a loop.
fn sweep(graph: &mut Graph) -> bool {
    let order = graph.tidy();
    let (facts, homes) = (Facts::gather(graph, &order), graph.homes(&order));
    facts.infer_phis(graph, &order);
    let (intervals, invariants) = Default::default();
    let mut ranges =
        Ranges { order: &order, facts, homes, intervals, invariants, has_guessed: false };
    for &block in &order.blocks {
        for index in 0..graph[block].phis.len() {
            if graph[graph[block].phis[index]].ty == Type::INTEGER {
                ranges.analyse_phi(graph, block, index);
            }
        }
        rewrite(graph, block, |graph, id, at| ranges.visit(graph, id, at));
    }
    ranges.has_guessed
}

pub(super) fn run(graph: &mut Graph) {
    // Such a guard bounds the loop's values, but comes too late for the checks that were seen before it.
    if sweep(graph) {
        sweep(graph);
    }
    graph.tidy();
}
