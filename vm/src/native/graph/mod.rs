//! The compiler's own form of a program: blocks of nodes, in static single assignment.
//!
//! A node is an [`Op`] on the values of other nodes. A block takes its phis as parameters, which each
//! jump to it passes. Only jumps lead to a block that has several predecessors, and a loop is entered
//! by one jump, from its *preheader*.
//!
//! A node with an `exit` may leave for the interpreter. That goes on from the nearest
//! [checkpoint](Op::Checkpoint) above the node, and does again whatever lies between. So a checkpoint
//! follows each effect, and a pass may put a node that exits anywhere.
//!
//! A graph holds no pointer that it follows, so all but building it can be done on another thread.

mod facts;
mod fold;
mod liveness;
mod op;
mod order;
mod print;
mod types;
mod verify;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use facts::{Facts, Point};
pub(super) use fold::Condition;
pub(super) use liveness::{Liveness, StateUses, ValueSet};
pub(super) use op::{Arithmetic, Call, FloatOp, Memory, Op, SlotOf, Store, Test, Variable};
pub(super) use order::{Loop, Order};
pub(super) use print::Names;
pub(super) use types::Type;

use super::speculation::Speculation;
use crate::classes::Selector;
use crate::compiler::{Label, Register, RegisterSet};
use crate::interpreter::CodeId;
use crate::interpreter::sites::GuardKind;
use crate::interpreter::tiering::feedback::ValueType;
use crate::object::{Header, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(u32);
entity_impl!(Id, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct PlaceId(u32);
entity_impl!(PlaceId);

pub(super) type Inputs = SmallVec<[Id; 4]>;

#[derive(Clone)]
pub(super) struct Node {
    pub op: Op,
    /// Its operands, and then the values of its frame state, if it has one.
    pub inputs: Inputs,
    pub ty: Type,
    pub place: PlaceId,
    /// What has proved wrong if it leaves for the interpreter. Without this, a node that fails answers zero.
    pub exit: Option<Speculation>,
}

impl Node {
    pub fn operand_count(&self) -> usize {
        self.op.operand_count(self.inputs.len())
    }

    pub fn operands(&self) -> &[Id] {
        &self.inputs[..self.operand_count()]
    }

    pub fn state_values(&self) -> &[Id] {
        &self.inputs[self.operand_count()..]
    }
}

#[derive(Clone, Default)]
pub(super) struct Block {
    pub phis: Vec<Id>,
    /// The last node ends the block.
    pub body: Vec<Id>,
    /// A branch goes to the first if its test holds.
    pub successors: SmallVec<[BlockId; 2]>,
    /// An estimate of its runs for each run of the piece.
    pub frequency: f32,
    pub is_cold: bool,
    /// For a loop's header, if its checks may be made ahead of it: the place to blame when those fail.
    pub guesses_at: Option<PlaceId>,
}

/// An op of a unit, and the send in which that unit was inlined.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub code: CodeId,
    pub op: Label,
    pub caller: Option<PlaceId>,
}

/// The interpreted frames that a point stands for. A node lists their values: the registers of each
/// frame, and then the slots of each object that is left out.
#[derive(Clone)]
pub(super) struct FrameState {
    /// Outermost first.
    pub frames: Arc<[FrameShape]>,
    pub left_out: Vec<LeftOut>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// An earlier state would do, if nothing has had an effect since.
    Usual,
    LoopHeader,
    /// The interpreter is to count a turn of a loop that lies around the piece, or enter that loop's code.
    OuterLoop,
}

#[derive(Clone, Copy)]
pub(super) struct FrameShape {
    pub code: CodeId,
    pub op: Label,
    /// Where the interpreter would put the frame.
    pub base: Register,
    pub registers: RegisterSet,
    pub home: Option<Register>,
}

#[derive(Clone, Copy)]
pub(super) enum LeftOut {
    Object { header: Header, slots: usize },
    HomeMark,
}

/// A call site whose guard runs in line.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The addresses of its instruction, and of its feedback.
    pub send: usize,
    pub feedback: usize,
    pub selector: Selector,
    pub kind: GuardKind,
    pub cases: usize,
    /// Whether a second case makes the code out of date.
    pub expects: bool,
}

#[derive(Clone, Default)]
pub(super) struct Graph {
    nodes: PrimaryMap<Id, Node>,
    blocks: PrimaryMap<BlockId, Block>,
    replacements: SecondaryMap<Id, PackedOption<Id>>,
    floating: FxHashMap<Op, Id>,
    pub states: Vec<FrameState>,
    pub sites: Vec<Site>,
    pub places: PrimaryMap<PlaceId, Place>,
    /// The addresses of the roots that nodes name by index.
    pub roots: Vec<usize>,
    /// Whether a call may change an object's class or identity, as `become:` does.
    pub is_volatile: bool,
    /// Where the stack is counted: the values that hold a count when a node exits or calls.
    pub counted_at: FxHashMap<Id, Vec<Id>>,
}

macro_rules! index {
    ($($key:ty => $table:ident: $element:ty),*) => {$(
        impl Index<$key> for Graph {
            type Output = $element;

            fn index(&self, key: $key) -> &$element {
                &self.$table[key]
            }
        }

        impl IndexMut<$key> for Graph {
            fn index_mut(&mut self, key: $key) -> &mut $element {
                &mut self.$table[key]
            }
        }
    )*};
}
index!(Id => nodes: Node, BlockId => blocks: Block);

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    /// How many nodes have been made.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn new_block(&mut self, frequency: f32, is_cold: bool) -> BlockId {
        self.blocks.push(Block { frequency, is_cold, ..Block::default() })
    }

    /// A node that is in no block yet.
    pub fn new_node(&mut self, op: Op, inputs: &[Id], ty: Type, place: PlaceId) -> Id {
        self.nodes.push(Node { op, inputs: inputs.into(), ty, place, exit: None })
    }

    pub fn new_phi(&mut self, block: BlockId, ty: Type) -> Id {
        let phi = self.new_node(Op::Phi, &[], ty, PlaceId::default());
        self[block].phis.push(phi);
        phi
    }

    /// The one node for an op that lies in no block, since each use makes its value again.
    pub fn floating(&mut self, op: Op, ty: Type) -> Id {
        let (nodes, place) = (&mut self.nodes, PlaceId::default());
        let node = || nodes.push(Node { op, inputs: Inputs::new(), ty, place, exit: None });
        *self.floating.entry(op).or_insert_with(node)
    }

    pub fn constant(&mut self, value: Value) -> Id {
        self.floating(Op::Constant(value), Type::Of(ValueType::of(value)))
    }

    pub fn integer(&mut self, number: i64) -> Id {
        self.constant(Value::integer(number).expect("the compiler's own numbers are small"))
    }

    pub fn double(&mut self, number: f64) -> Id {
        self.floating(Op::Double(number.to_bits()), Type::Double)
    }

    pub fn as_constant(&self, id: Id) -> Option<Value> {
        if let Op::Constant(value) = self[id].op { Some(value) } else { None }
    }

    pub fn as_integer(&self, id: Id) -> Option<i64> {
        self.as_constant(id)?.as_integer()
    }

    /// What the value is wherever it is used.
    pub fn lasting_type(&self, id: Id) -> Type {
        let Node { op, ty, .. } = self[id];
        if self.is_volatile && !op.floats() { ty.after_change() } else { ty }
    }

    /// Which of an object's slots an element is, if its index is a constant.
    pub fn slot_of_element(&self, header: Header, index: Id) -> Option<usize> {
        Some(header.named_slots() + usize::try_from(self.as_integer(index)? - 1).ok()?)
    }

    pub fn end(&self, block: BlockId) -> Id {
        *self[block].body.last().expect("a block has an end")
    }

    pub fn insert_before_end(&mut self, block: BlockId, id: Id) {
        let body = &mut self[block].body;
        body.insert(body.len() - 1, id);
    }

    /// What `from` passes to the phi at `index` of its successor.
    pub fn passed(&self, from: BlockId, index: usize) -> Id {
        self.resolve(self[self.end(from)].inputs[index])
    }

    pub fn pass(&mut self, from: BlockId, value: Id) {
        let jump = self.end(from);
        self[jump].inputs.push(value);
    }

    /// Uses of `old` mean `new` from now on. [`Graph::tidy`] rewrites them.
    pub fn replace(&mut self, old: Id, new: Id) {
        self.replacements[old] = new.into();
    }

    pub fn resolve(&self, id: Id) -> Id {
        std::iter::successors(Some(id), |&id| self.replacements[id].expand()).last().unwrap_or(id)
    }

    pub fn resolve_inputs(&mut self, id: Id) {
        for index in 0..self[id].inputs.len() {
            self[id].inputs[index] = self.resolve(self[id].inputs[index]);
        }
    }

    /// Makes the branch that ends `block` a jump to where it goes if its test comes out as `outcome`.
    pub fn settle_branch(&mut self, block: BlockId, outcome: bool) {
        let branch = self.end(block);
        (self[branch].op, self[branch].inputs) = (Op::Jump, Inputs::new());
        self[block].successors.remove(usize::from(outcome));
        let (successor, is_cold) = (self[block].successors[0], self[block].is_cold);
        self[successor].is_cold &= is_cold;
    }

    /// Makes a guard that always fails an exit. It must be left as the last node of `block`.
    pub fn exit_at(&mut self, block: BlockId, guard: Id) {
        (self[guard].op, self[guard].inputs) = (Op::Exit, Inputs::new());
        self[block].successors.clear();
    }

    pub fn retain_phis(&mut self, block: BlockId, order: &Order, keeps: impl Fn(Id) -> bool) {
        for index in (0..self[block].phis.len()).rev() {
            if !keeps(self[block].phis[index]) {
                self[block].phis.remove(index);
                for &from in order.predecessors(block) {
                    let jump = self.end(from);
                    self[jump].inputs.remove(index);
                }
            }
        }
    }

    /// Ends a pass: drops the phis that have one value, and rewrites the uses of all that was replaced.
    pub fn tidy(&mut self) -> Order {
        let order = Order::new(self);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in &order.blocks {
                let mut dropped = Vec::new();
                for (index, phi) in self[block].phis.clone().into_iter().enumerate() {
                    let passed = order.predecessors(block).iter().map(|&it| self.passed(it, index));
                    let mut others = passed.filter(|&value| value != phi);
                    let first = others.next().expect("a loop is entered");
                    if others.all(|value| value == first) {
                        self.replace(phi, first);
                        dropped.push(phi);
                    }
                }
                has_changed |= !dropped.is_empty();
                self.retain_phis(block, &order, |phi| !dropped.contains(&phi));
            }
        }
        for &block in &order.blocks {
            for index in 0..self[block].body.len() {
                self.resolve_inputs(self[block].body[index]);
            }
        }
        order
    }

    /// The nodes of the blocks, in order, without their phis.
    pub fn nodes_of<'a>(&'a self, blocks: &'a [BlockId]) -> impl Iterator<Item = Id> + 'a {
        blocks.iter().flat_map(|&block| &self[block].body).copied()
    }

    /// The block of each node that lies in one.
    pub fn homes(&self, order: &Order) -> SecondaryMap<Id, Option<BlockId>> {
        let mut homes = SecondaryMap::new();
        for &block in &order.blocks {
            self[block]
                .phis
                .iter()
                .chain(&self[block].body)
                .for_each(|&id| homes[id] = Some(block));
        }
        homes
    }

    /// Whether most turns of the loop make a call, across which no value stays in a register.
    pub fn mostly_calls(&self, around: &Loop) -> bool {
        let calls = |block: &&BlockId| {
            self[**block].body.iter().any(|&id| matches!(self[id].op, Op::Call(_)))
        };
        let calling = around.blocks.iter().filter(calls).map(|&block| &self[block]);
        let frequency: f32 = calling
            .filter(|it| !it.is_cold || self[around.header].is_cold)
            .map(|it| it.frequency)
            .sum();
        frequency > self[around.header].frequency / 3.0
    }

    /// For each node that exits, where the interpreter goes on.
    pub fn checkpoints(&self, order: &Order) -> FxHashMap<Id, Id> {
        let (mut at_end, mut found) = (SecondaryMap::<_, Option<Id>>::new(), FxHashMap::default());
        for &block in &order.blocks {
            let mut nearest = at_end[order.dominator(block)];
            for &id in &self[block].body {
                if let Op::Checkpoint(_) = self[id].op {
                    nearest = Some(id);
                } else if self[id].exit.is_some() {
                    found.insert(id, nearest.expect("the graph starts with a checkpoint"));
                }
            }
            at_end[block] = nearest;
        }
        found
    }
}
