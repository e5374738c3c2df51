//! What every turn of a loop does alike is done once, before it.
//!
//! A node moves to the preheader if its inputs come from outside the loop, and nothing in the loop changes what
//! it reads. Inner loops come first, so a node can move out of several.
//!
//! To move a guard is to guess: the loop might have ended before the guard was reached. If it then fails, the
//! interpreter goes on from before the loop, and that loop's guards stay where they are the next time. A
//! load moves only once the guards that make it safe have moved.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_entity::SecondaryMap;

use super::loads::may_change;
use crate::native::graph::{
    BlockId, Condition, Facts, Graph, Id, Loop, Memory, Op, Order, Point, Test, Type,
};
use crate::native::speculation::Speculation;

/// Adds a guard to the loop's preheader. The loop must allow guesses.
pub(super) fn guard_ahead(
    graph: &mut Graph,
    facts: &mut Facts,
    around: &Loop,
    condition: Condition,
) {
    let place = graph[around.header].guesses_at.expect("the loop allows guesses");
    let guard = graph.new_node(
        Op::Guard(condition.test, condition.outcome),
        condition.inputs(),
        Type::Void,
        place,
    );
    graph[guard].exit = Some(Speculation::Hoisted);
    graph.insert_before_end(around.preheader, guard);
    facts.learn_from(graph, guard, Point::end_of(around.preheader));
}

/// What must hold for the node to be run. `None` if it stays where it is.
fn preconditions(graph: &Graph, id: Id) -> Option<Vec<Condition>> {
    let (node, inputs) = (&graph[id], &graph[id].inputs);
    let all_are = |ty| inputs.iter().map(|&input| Condition::is(input, ty)).collect();
    Some(match (node.op, node.op.test()) {
        (Op::Branch(_), _) => return None,
        (_, Some(test)) if !test.is_stable(graph.is_volatile) => return None,
        (_, Some(Test::Compare(IntCC::Equal | IntCC::NotEqual))) => Vec::new(),
        (_, Some(Test::Compare(_) | Test::Overflows(_) | Test::InBounds)) => all_are(Type::INTEGER),
        (_, Some(Test::HasFailed)) => return None,
        (_, Some(_)) | (Op::Float(_) | Op::LoadGlobal(_), _) => Vec::new(),
        (Op::Integer(arithmetic), _) if arithmetic.divides() => graph
            .as_integer(inputs[1])
            .filter(|&divisor| divisor > 0)
            .map(|_| all_are(Type::INTEGER))?,
        (Op::Integer(_) | Op::Not, _) => all_are(node.ty),
        (Op::IntegerToDouble, _) => all_are(Type::INTEGER),
        (Op::Unbox, _) => all_are(Type::FLOAT),
        (Op::LoadSlot(slot), _) if slot.holder.is_some() || !graph.is_volatile => {
            slot.holder.map_or(Vec::new(), |holder| all_are(Type::Of(holder)))
        }
        (Op::Length(header) | Op::Characters(header), _) => all_are(Type::object(header)),
        (Op::LoadElement(header), _) => vec![Condition::is(inputs[0], Type::object(header))],
        _ => return None,
    })
}

struct Hoisting<'a> {
    order: &'a Order,
    facts: Facts,
    homes: SecondaryMap<Id, Option<BlockId>>,
}

impl Hoisting<'_> {
    fn holds_ahead(&self, graph: &Graph, around: &Loop, condition: Condition) -> bool {
        self.facts.decide(graph, condition, self.order, Point::end_of(around.preheader))
            == Some(true)
    }

    fn is_safe_ahead(&self, graph: &Graph, around: &Loop, id: Id) -> bool {
        let is_in_bounds = |&[array, index]: &[Id; 2]| {
            let mut known = self.facts.about(index, self.order, Point::end_of(around.preheader));
            known.any(|fact| {
                let length = &graph[fact.inputs()[fact.inputs().len() - 1]];
                (fact.test, fact.outcome) == (Test::InBounds, true)
                    && fact.inputs()[0] == index
                    && matches!(length.op, Op::Length(_))
                    && length.inputs[0] == array
            })
        };
        let is_element = matches!(graph[id].op, Op::LoadElement(_));
        preconditions(graph, id)
            .is_some_and(|all| all.into_iter().all(|it| self.holds_ahead(graph, around, it)))
            && (!is_element || graph[id].inputs.first_chunk().is_some_and(is_in_bounds))
    }

    /// If every turn leaves a phi of the type that the next one checks, only its first value needs the check.
    fn check_first_value(&mut self, graph: &mut Graph, around: &Loop, guard: Id) {
        let Op::Guard(Test::Is(ty), true) = graph[guard].op else { return };
        let Some(index) =
            graph[around.header].phis.iter().position(|&phi| phi == graph[guard].inputs[0])
        else {
            return;
        };
        let check = |from| Condition::is(graph.passed(from, index), ty);
        let outcome = |from| self.facts.decide(graph, check(from), self.order, Point::end_of(from));
        if around.latches.iter().all(|&latch| outcome(latch) == Some(true))
            && outcome(around.preheader).is_none()
        {
            let first = check(around.preheader);
            guard_ahead(graph, &mut self.facts, around, first);
        }
    }

    fn hoist_from(&mut self, graph: &mut Graph, around: &Loop) {
        let writers: Vec<_> = graph
            .nodes_of(&around.blocks)
            .filter(|&id| graph[id].op.writes() != Memory::NONE)
            .collect();
        let (may_guess, calls) =
            (graph[around.header].guesses_at.is_some(), graph.mostly_calls(around));
        for &block in
            around.blocks.iter().filter(|&&block| self.order.runs_in_every_turn(block, around))
        {
            let mut body = std::mem::take(&mut graph[block].body);
            body.retain(|&id| {
                let node = &graph[id];
                let is_outside = |&input: &Id| {
                    self.homes[input].is_none_or(|home| !self.order.lies_in(home, around))
                };
                let is_allowed = match node.op {
                    Op::Guard(..) => may_guess,
                    // To save it across a call would cost as much as to compute it again.
                    Op::Integer(_) | Op::Boolean(_) | Op::Not => !calls,
                    op => op.reads(graph.is_volatile).is_some(),
                };
                let moves = is_allowed
                    && node.inputs.iter().all(is_outside)
                    && !writers
                        .iter()
                        .any(|&writer| may_change(graph, writer, node.op, &node.inputs))
                    && self.is_safe_ahead(graph, around, id);
                match node.op {
                    _ if !moves => {}
                    Op::Guard(test, outcome) => {
                        let condition = Condition::new(test, &node.inputs, outcome);
                        if !self.holds_ahead(graph, around, condition) {
                            guard_ahead(graph, &mut self.facts, around, condition);
                        }
                    }
                    _ => {
                        graph.insert_before_end(around.preheader, id);
                        self.homes[id] = Some(around.preheader);
                    }
                }
                !moves
            });
            graph[block].body = body;
            for id in graph[block].body.clone().into_iter().filter(|_| may_guess) {
                self.check_first_value(graph, around, id);
            }
        }
    }
}

pub(super) fn run(graph: &mut Graph) {
    let order = graph.tidy();
    let mut hoisting =
        Hoisting { order: &order, facts: Facts::gather(graph, &order), homes: graph.homes(&order) };
    order.loops.iter().rev().for_each(|around| hoisting.hoist_from(graph, around));
}
