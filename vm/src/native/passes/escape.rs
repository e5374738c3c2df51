//! Partial escape analysis (Stadler, Würthinger and Mössenböck, CGO 2014): an object is made only on the paths that need it.
//!
//! A new object starts out *virtual*. The pass carries its slots along each path, so that its loads and stores
//! disappear, and a frame state says how the interpreter could make it. It is made where something first needs its
//! address, with all that it holds. Where paths meet, an object that one of them has made is made on the others,
//! and a slot that differs gets a phi.
//!
//! A loop is entered with the hope that it leaves its objects virtual, and their slots alone. Where a turn does
//! not, the pass notes that and starts again. It only ever notes more, and usually needs one or two rounds.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::numbering::{Fate, settle};
use crate::interpreter::CodeId;
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{
    BlockId, Condition, FrameState, Graph, Id, Inputs, LeftOut, Liveness, Op, Order, SlotOf,
    StateUses, Store, Test, Type, Variable,
};
use crate::object::{LENGTH_SLOT, Value};

#[derive(Clone, PartialEq)]
enum Object {
    Virtual(Inputs),
    Made(Id),
}

/// By the node that first made each.
type Objects = BTreeMap<Id, Object>;

/// By a loop's header: the objects that must be made before it, and the slots that need a phi.
#[derive(Default)]
struct Lessons {
    made: FxHashSet<(BlockId, Id)>,
    varying: FxHashSet<(BlockId, Id, usize)>,
}

/// A loop that has been entered: its objects, and which slot each of its added phis is.
type Entered = (Objects, Vec<(Id, usize)>);

/// The end of a path, before the node that ends its block.
struct Path {
    block: BlockId,
    objects: Objects,
}

struct Round<'a> {
    graph: Graph,
    order: &'a Order,
    liveness: &'a Liveness,
    lessons: &'a mut Lessons,
    waiting: SecondaryMap<BlockId, Option<Objects>>,
    loops: SecondaryMap<BlockId, Option<Entered>>,
    homes: Vec<CodeId>,
}

impl Path {
    fn slots(&self, value: Id) -> Option<&Inputs> {
        if let Some(Object::Virtual(slots)) = self.objects.get(&value) { Some(slots) } else { None }
    }

    fn real(&self, value: Id) -> Id {
        if let Some(&Object::Made(made)) = self.objects.get(&value) { made } else { value }
    }
}

impl Round<'_> {
    /// Answers the value as a node that exists on the path.
    fn make(&mut self, path: &mut Path, value: Id) -> Id {
        let mut cyclic = Vec::new();
        let made = self.make_tree(path, value, &mut cyclic).expect("nothing is being made yet");
        for (holder, index, held) in cyclic {
            let (Op::New(header), place) = (self.graph[holder].op, self.graph[holder].place) else {
                unreachable!()
            };
            let (holder, held) = (path.real(holder), path.real(held));
            let store = Store { overwrites_immediate: true, initializes: true };
            let store = match index.checked_sub(header.named_slots()) {
                Some(element) => {
                    let index = self.graph.integer(element as i64 + 1);
                    self.graph.new_node(
                        Op::StoreElement(header, store),
                        &[holder, index, held],
                        Type::Void,
                        place,
                    )
                }
                None => {
                    let slot = SlotOf {
                        index: index as u16,
                        variable: Variable::Unknown,
                        holder: Some(ValueType::Object(header)),
                    };
                    self.graph.new_node(
                        Op::StoreSlot(slot, store),
                        &[holder, held],
                        Type::Void,
                        place,
                    )
                }
            };
            self.graph.insert_before_end(path.block, store);
        }
        made
    }

    /// `None` for an object that is waiting for this one. The slot that should hold it is noted as `cyclic`.
    fn make_tree(
        &mut self,
        path: &mut Path,
        value: Id,
        cyclic: &mut Vec<(Id, usize, Id)>,
    ) -> Option<Id> {
        let Some(slots) = path.slots(value).cloned() else {
            return (path.objects.get(&value) != Some(&Object::Made(value)))
                .then(|| path.real(value));
        };
        path.objects.insert(value, Object::Made(value));
        let mut inputs = Inputs::new();
        for (index, slot) in slots.into_iter().enumerate() {
            inputs.push(self.make_tree(path, slot, cyclic).unwrap_or_else(|| {
                cyclic.push((value, index, slot));
                self.graph.constant(Value::NIL)
            }));
        }
        let first = self.graph[value].clone();
        let made = self.graph.new_node(first.op, &inputs, first.ty, first.place);
        self.graph[made].exit = first.exit;
        let place = self.graph.places[first.place];
        self.homes
            .extend((first.op == Op::NewMark && place.caller.is_some()).then_some(place.code));
        self.graph.insert_before_end(path.block, made);
        path.objects.insert(value, Object::Made(made));
        Some(made)
    }

    /// Has the node's frame state list the virtual objects that it leads to.
    fn describe_objects(&mut self, path: &Path, id: Id) {
        let (mut inputs, mut described) = (std::mem::take(&mut self.graph[id].inputs), Vec::new());
        let mut next = self.graph[id].op.operand_count(inputs.len());
        while let Some(&value) = inputs.get(next) {
            inputs[next] = match path.slots(value) {
                None => path.real(value),
                Some(slots) => {
                    let index = described.iter().position(|&it| it == value).unwrap_or_else(|| {
                        inputs.extend_from_slice(slots);
                        described.push(value);
                        described.len() - 1
                    });
                    self.graph.floating(Op::LeftOut(index as u32), Type::Any)
                }
            };
            next += 1;
        }
        let left_out = |&object: &Id| match (self.graph[object].op, path.slots(object)) {
            (Op::New(header), Some(slots)) => LeftOut::Object { header, slots: slots.len() },
            _ => LeftOut::HomeMark,
        };
        let left_out = described.iter().map(left_out).collect();
        let state = self.graph[id].op.state().expect("it has a frame state") as usize;
        self.graph.states[state] = FrameState { left_out, ..self.graph.states[state].clone() };
        self.graph[id].inputs = inputs;
    }

    /// Does the node's work without it, if all that it touches is virtual.
    fn absorb(&mut self, path: &mut Path, id: Id) -> Option<Fate> {
        let (op, inputs) = (self.graph[id].op, self.graph[id].inputs.clone());
        if op == Op::NewMark || matches!(op, Op::New(_)) && self.graph[id].exit.is_some() {
            path.objects.insert(id, Object::Virtual(inputs));
            return Some(Fate::Goes);
        }
        if let Some(test) = op.test() {
            let is_virtual = inputs.iter().any(|&input| path.slots(input).is_some());
            let outcome = match test {
                Test::Compare(code @ (IntCC::Equal | IntCC::NotEqual)) if is_virtual => {
                    Some((code == IntCC::Equal) == (inputs[0] == inputs[1]))
                }
                _ => {
                    let type_of = |it| {
                        if path.slots(it).is_some() {
                            self.graph[it].ty
                        } else {
                            self.graph.lasting_type(it)
                        }
                    };
                    self.graph.decide(Condition::new(test, &inputs, true), type_of)
                }
            };
            return outcome.map(|outcome| settle(&mut self.graph, path.block, id, outcome));
        }
        let folds = matches!(op, Op::Integer(_) | Op::Checked);
        if let Some(same) = self.graph.fold(op, &inputs).filter(|_| folds) {
            self.graph.replace(id, same);
            return Some(Fate::Goes);
        }
        let index = match op {
            Op::LoadSlot(slot) | Op::StoreSlot(slot, _) => slot.index.into(),
            Op::LoadElement(header) | Op::StoreElement(header, _) => {
                self.graph.slot_of_element(header, inputs[1])?
            }
            Op::Length(_) => LENGTH_SLOT,
            _ => return None,
        };
        let Some(Object::Virtual(slots)) = path.objects.get_mut(&inputs[0]) else { return None };
        let slot = slots.get_mut(index)?;
        match op {
            Op::StoreSlot(..) | Op::StoreElement(..) => *slot = inputs[inputs.len() - 1],
            _ => self.graph.replace(id, *slot),
        }
        Some(Fate::Goes)
    }

    /// Leaves the values that a jump passes as they are, for the block that takes them.
    fn visit(&mut self, path: &mut Path) {
        let (block, end) = (path.block, self.graph.end(path.block));
        for id in std::mem::replace(&mut self.graph[block].body, vec![end]) {
            self.graph.resolve_inputs(id);
            match self.absorb(path, id) {
                Some(Fate::EndsBlock) => {
                    return *self.graph[block].body.last_mut().expect("it has an end") = id;
                }
                Some(_) => continue,
                None if self.graph[id].op == Op::Jump => return,
                None => {}
            }
            for index in 0..self.graph[id].operand_count() {
                self.graph[id].inputs[index] = self.make(path, self.graph[id].inputs[index]);
            }
            if self.graph[id].op.state().is_some() {
                self.describe_objects(path, id);
            }
            if id != end {
                self.graph.insert_before_end(block, id);
            }
        }
    }

    fn make_passed(&mut self, path: &mut Path, index: usize) {
        let (jump, value) = (self.graph.end(path.block), self.graph.passed(path.block, index));
        self.graph[jump].inputs[index] = self.make(path, value);
    }

    /// The objects that the values which are live at the block lead to, on every path.
    fn live_objects(&self, block: BlockId, paths: &[Path]) -> Vec<Id> {
        let live =
            self.liveness.at_start(block).iter().chain(self.graph[block].phis.iter().copied());
        let (mut pending, mut found) =
            (Vec::from_iter(live.map(|it| self.graph.resolve(it))), Vec::new());
        while let Some(value) = pending.pop() {
            if !found.contains(&value) && paths.iter().all(|path| path.objects.contains_key(&value))
            {
                found.push(value);
                pending.extend(paths[0].slots(value).into_iter().flatten());
            }
        }
        found
    }

    /// Makes what the paths cannot share as it is. Answers whether there was any.
    fn reconcile(&mut self, object: Id, paths: &mut [Path]) -> bool {
        let slots: Vec<_> = paths.iter().map(|path| path.slots(object).cloned()).collect();
        let mut has_made = false;
        for (path, own) in paths.iter_mut().zip(&slots) {
            let Some(own) = own else { continue };
            let differs = |&(index, slot): &(usize, &Id)| {
                slots.iter().flatten().any(|other| other[index] != *slot)
            };
            let needed = match slots.iter().all(Option::is_some) {
                true => own.iter().enumerate().filter(differs).map(|it| *it.1).collect(),
                false => vec![object],
            };
            for value in needed {
                has_made |= path.slots(value).is_some();
                self.make(path, value);
            }
        }
        has_made
    }

    /// The value that is `values[i]` on path `i`.
    fn join(&mut self, block: BlockId, paths: &[Path], values: Vec<Id>) -> Id {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let ty = values
            .iter()
            .map(|&value| self.graph[value].ty)
            .reduce(Type::or)
            .expect("some paths meet");
        paths
            .iter()
            .zip(values)
            .for_each(|(path, value)| self.graph.pass(path.block, path.real(value)));
        self.graph.new_phi(block, ty)
    }

    fn merge(&mut self, block: BlockId, paths: &mut [Path]) -> Objects {
        for (index, phi) in self.graph[block].phis.clone().into_iter().enumerate() {
            let first = self.graph.passed(paths[0].block, index);
            if paths.iter().all(|path| self.graph.passed(path.block, index) == first) {
                self.graph.replace(phi, first);
            } else {
                paths.iter_mut().for_each(|path| self.make_passed(path, index));
            }
        }
        let mut live = self.live_objects(block, paths);
        for index in (0..self.graph[block].phis.len()).rev() {
            if self.graph.resolve(self.graph[block].phis[index]) != self.graph[block].phis[index] {
                self.graph[block].phis.remove(index);
                for jump in Vec::from_iter(paths.iter().map(|path| self.graph.end(path.block))) {
                    self.graph[jump].inputs.remove(index);
                }
            }
        }
        while live.iter().filter(|&&object| self.reconcile(object, paths)).count() > 0 {}
        let merged = live.drain(..).map(|object| {
            let merged = match paths[0].slots(object).map(Inputs::len) {
                None => Object::Made(self.join(
                    block,
                    paths,
                    paths.iter().map(|path| path.real(object)).collect(),
                )),
                Some(count) => Object::Virtual(Inputs::from_iter((0..count).map(|index| {
                    let values = paths.iter().filter_map(|path| Some(path.slots(object)?[index]));
                    self.join(block, paths, values.collect())
                }))),
            };
            (object, merged)
        });
        merged.collect()
    }

    fn enter_loop(&mut self, header: BlockId, mut path: Path) -> Objects {
        (0..self.graph[header].phis.len()).for_each(|index| self.make_passed(&mut path, index));
        let live = self.live_objects(header, std::slice::from_ref(&path));
        let mut varying = Vec::new();
        for &object in &live {
            if self.lessons.made.contains(&(header, object)) {
                self.make(&mut path, object);
            }
            for (index, slot) in path.slots(object).cloned().into_iter().flatten().enumerate() {
                if self.lessons.varying.contains(&(header, object, index)) {
                    self.make(&mut path, slot);
                    varying.push((object, index));
                }
            }
        }
        varying.retain(|it| path.slots(it.0).is_some());
        for &(object, index) in &varying {
            let first = path.real(path.slots(object).expect("it is virtual")[index]);
            self.graph.pass(path.block, first);
            if let Some(Object::Virtual(slots)) = path.objects.get_mut(&object) {
                slots[index] = self.graph.new_phi(header, Type::Any);
            }
        }
        path.objects.retain(|object, _| live.contains(object));
        self.loops[header] = Some((path.objects.clone(), varying));
        path.objects
    }

    fn jump_back(&mut self, header: BlockId, mut path: Path) {
        let (expected, varying) = self.loops[header].clone().expect("the loop has been entered");
        let own_phis = self.graph[header].phis.len() - varying.len();
        (0..own_phis).for_each(|index| self.make_passed(&mut path, index));
        for &(object, index) in &varying {
            if let Some(slot) = path.slots(object).map(|slots| slots[index]) {
                let value = self.make(&mut path, slot);
                self.graph.pass(path.block, value);
            }
        }
        for (object, expected) in expected {
            let Object::Virtual(before) = expected else { continue };
            let Some(slots) = path.slots(object) else {
                self.lessons
                    .made
                    .extend(path.objects.contains_key(&object).then_some((header, object)));
                if varying.iter().any(|it| it.0 == object) {
                    self.lessons.made.insert((header, object));
                }
                continue;
            };
            let changed = (0..slots.len()).filter(|&index| slots[index] != before[index]);
            self.lessons.varying.extend(changed.map(|index| (header, object, index)));
        }
    }

    fn run(&mut self) {
        for &block in &self.order.blocks {
            let arriving = self
                .order
                .predecessors(block)
                .iter()
                .filter(|&&from| self.graph[from].successors.contains(&block));
            let arriving = arriving.filter_map(|&from| {
                Some(Path { block: from, objects: self.waiting[from].clone()? })
            });
            let mut paths: Vec<_> = arriving.collect();
            let objects = match paths.len() {
                _ if block == Graph::ENTRY => Objects::new(),
                0 => continue,
                _ if self.order.loop_at(block).is_some() => self.enter_loop(block, paths.remove(0)),
                1 if self.graph[block].phis.is_empty() => paths.remove(0).objects,
                _ => self.merge(block, &mut paths),
            };
            let mut path = Path { block, objects };
            self.visit(&mut path);
            match self.graph[block].successors[..] {
                [header] if self.loops[header].is_some() => self.jump_back(header, path),
                _ => self.waiting[block] = Some(path.objects),
            }
        }
    }
}

/// Answers the inlined methods whose marks have had to be drawn.
pub(super) fn run(graph: &mut Graph) -> Vec<CodeId> {
    let order = graph.tidy();
    if !graph.nodes_of(&order.blocks).any(|id| matches!(graph[id].op, Op::New(_) | Op::NewMark)) {
        return Vec::new();
    }
    let (liveness, mut lessons) =
        (Liveness::new(graph, &order, StateUses::AtCheckpoints), Lessons::default());
    loop {
        let (learnt, (waiting, loops, homes)) =
            (lessons.made.len() + lessons.varying.len(), Default::default());
        let mut round = Round {
            graph: graph.clone(),
            order: &order,
            liveness: &liveness,
            lessons: &mut lessons,
            waiting,
            loops,
            homes,
        };
        round.run();
        let Round { graph: rewritten, homes, .. } = round;
        if learnt == lessons.made.len() + lessons.varying.len() {
            *graph = rewritten;
            graph.tidy();
            return homes;
        }
    }
}
