//! Load elimination: a location that has been read or written is not read again.
//!
//! Each path carries a list of what locations hold. A store or a call strikes off those that it may change.
//! Where paths meet, a location stays on the list if all know it, with a phi if they know different values. A
//! loop starts with what was known before it, less all that any of its nodes may change.

use cranelift_entity::SecondaryMap;

use super::numbering::{Fate, rewrite};
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{
    BlockId, Facts, Graph, Id, Inputs, Memory, Op, Order, SlotOf, Type, Variable,
};
use crate::object::Format;

const MAX_KNOWN: usize = 32;

/// The load that would read a location, and what it would answer.
#[derive(Clone)]
struct Known {
    load: Op,
    inputs: Inputs,
    value: Id,
}

impl Known {
    fn is_at(&self, load: Op, inputs: &[Id]) -> bool {
        self.inputs[..] == *inputs
            && match (self.load, load) {
                (Op::LoadSlot(own), Op::LoadSlot(other)) => own.index == other.index,
                (own, other) => own == other,
            }
    }

    /// Keeps only what both paths know of the slot, since its object may have another class on each.
    fn widen(&mut self, other: Op) {
        if let (Op::LoadSlot(own), Op::LoadSlot(other)) = (&mut self.load, other) {
            own.holder = own.holder.filter(|_| own.holder == other.holder);
            if own.variable != other.variable {
                own.variable = Variable::Unknown;
            }
        }
    }
}

/// Whether the node may change what the load reads.
pub(super) fn may_change(graph: &Graph, id: Id, load: Op, inputs: &[Id]) -> bool {
    let (node, is_volatile) = (&graph[id], graph.is_volatile);
    if !load.reads(is_volatile).is_some_and(|reads| reads.overlaps(node.op.writes())) {
        return false;
    }
    let are_two_objects = || {
        let objects = [node.inputs[0], inputs[0]].map(|it| graph.resolve(it));
        !is_volatile
            && objects[0] != objects[1]
            && objects.iter().all(|&it| graph[it].op.allocates())
    };
    match (node.op, load) {
        (Op::StoreSlot(stored, _), Op::LoadSlot(loaded)) => {
            let (variables, holders) =
                ([stored.variable, loaded.variable], stored.holder.zip(loaded.holder));
            stored.index == loaded.index
                && (variables[0] == variables[1] || variables.contains(&Variable::Unknown))
                && (is_volatile || holders.is_none_or(|(one, other)| one.class() == other.class()))
                && !are_two_objects()
        }
        (Op::StoreElement(stored, _), Op::LoadElement(loaded)) => {
            let indices = graph.as_integer(node.inputs[1]).zip(graph.as_integer(inputs[1]));
            (is_volatile || stored == loaded)
                && indices.is_none_or(|it| it.0 == it.1)
                && !are_two_objects()
        }
        (Op::StoreByte(..), _) => matches!(load, Op::LoadByte(..) | Op::BytesEqual(_)),
        (Op::StoreSlot(..) | Op::StoreElement(..), _) => false,
        _ => true,
    }
}

/// The locations that a store or an allocation fills.
fn written(graph: &mut Graph, id: Id) -> Vec<Known> {
    let (op, inputs) = (graph[id].op, graph[id].inputs.clone());
    let load = match op {
        Op::StoreSlot(slot, _) => Op::LoadSlot(slot),
        Op::StoreElement(header, _) => Op::LoadElement(header),
        Op::New(header) if !header.class().is_closure() && header.format() == Format::Fixed => {
            let (variable, holder) = (Variable::Unknown, Some(ValueType::Object(header)));
            let load = |index| Op::LoadSlot(SlotOf { index, variable, holder });
            let known =
                |(index, value)| Known { load: load(index), inputs: [id][..].into(), value };
            return (0..).zip(inputs).map(known).collect();
        }
        _ => return Vec::new(),
    };
    let (&value, location) = inputs.split_last().expect("a store has a value");
    vec![Known { load, inputs: location.into(), value }]
}

fn at_start(
    graph: &mut Graph,
    order: &Order,
    block: BlockId,
    ends: &SecondaryMap<BlockId, Vec<Known>>,
) -> Vec<Known> {
    let Some((&first, others)) = order.predecessors(block).split_first() else { return Vec::new() };
    let mut known = ends[first].clone();
    if let Some(around) = order.loop_at(block) {
        for id in graph.nodes_of(&around.blocks).filter(|&id| graph[id].op.writes() != Memory::NONE)
        {
            known.retain(|it| !may_change(graph, id, it.load, &it.inputs));
        }
        return known;
    }
    known.retain_mut(|own| {
        let value_in = |&from: &BlockId| {
            let other = ends[from].iter().find(|it| it.is_at(own.load, &own.inputs))?;
            own.widen(other.load);
            Some(other.value)
        };
        let Some(values) = others.iter().map(value_in).collect::<Option<Vec<_>>>() else {
            return false;
        };
        if values.iter().any(|&value| value != own.value) {
            let phi = graph.new_phi(
                block,
                values.iter().fold(graph[own.value].ty, |ty, &it| ty.or(graph[it].ty)),
            );
            graph.pass(first, std::mem::replace(&mut own.value, phi));
            others.iter().zip(values).for_each(|(&from, value)| graph.pass(from, value));
        }
        true
    });
    known
}

pub(super) fn run(graph: &mut Graph) {
    let order = graph.tidy();
    let (facts, mut ends) = (Facts::gather(graph, &order), SecondaryMap::new());
    for &block in &order.blocks {
        let mut known = at_start(graph, &order, block, &ends);
        rewrite(graph, block, |graph, id, at| {
            let find = |known: &[Known], load, inputs: &[Id]| {
                known.iter().find(|it| it.is_at(load, inputs)).map(|it| it.value)
            };
            let op = graph[id].op;
            if op.reads(graph.is_volatile).is_some_and(|reads| reads != Memory::NONE) {
                let inputs = graph[id].inputs.clone();
                let is_alike =
                    |&value: &Id| (graph[value].ty == Type::Bits) == (graph[id].ty == Type::Bits);
                if let Some(value) = find(&known, op, &inputs).filter(is_alike) {
                    graph.replace(id, value);
                    return Fate::Goes;
                }
                known.push(Known { load: op, inputs, value: id });
            } else if op.writes() != Memory::NONE || op.allocates() {
                let filled = written(graph, id);
                let old = filled.first().and_then(|it| find(&known, it.load, &it.inputs));
                let is_immediate =
                    old.is_some_and(|it| facts.type_of(graph, it, &order, at).is_immediate());
                if let Op::StoreSlot(_, store) | Op::StoreElement(_, store) = &mut graph[id].op {
                    store.overwrites_immediate |= is_immediate;
                }
                known.retain(|it| !may_change(graph, id, it.load, &it.inputs));
                known.extend(filled);
            }
            known.drain(..known.len().saturating_sub(MAX_KNOWN));
            Fate::Stays
        });
        ends[block] = known;
    }
    graph.tidy();
}
