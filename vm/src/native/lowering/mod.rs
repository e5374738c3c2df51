//! A graph to Cranelift's IR.
//!
//! Cranelift gives values their registers, but never sees one that lives across a call of Smalltalk code. Those
//! are [saved](locations) in slots of the machine's frame, where the VM can find them. Cranelift's own optimiser is
//! off, so each instruction stays where it is put here.

mod arithmetic;
mod assembler;
mod calls;
mod conditions;
mod exits;
mod glue;
mod guards;
mod locations;
mod memory;
mod objects;
mod write_barrier;

use cranelift_codegen::ir::{Block, Function, InstBuilder};
use cranelift_codegen::isa::CallConv;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub(super) use assembler::Callee;
pub(super) use glue::glue;

use super::graph::{
    BlockId, Facts, Graph, Id, Liveness, Op, Order, PlaceId, Point, StateUses, Test, Type,
};
use super::speculation::DeoptPoint;
use crate::compiler::Register;
use crate::heap::{BarrierShape, Program};
use crate::interpreter::tiering::{InLine, StubPlan};
use assembler::{Assembler, Ssa};
use locations::{Edge, Locations};

/// What lowering must know of the VM and of the piece.
#[derive(Clone)]
pub(super) struct Setting {
    /// The address of the interpreter.
    pub vm: usize,
    pub shape: BarrierShape,
    pub barrier: Vec<Program>,
    /// Whether to fall back at every Nth chance.
    pub is_stressed: bool,
    /// The piece's table of stubs.
    pub table: usize,
    /// `None` for a piece that starts in a loop, and so takes its values from a frame.
    pub operands: Option<Register>,
}

/// What must be kept beside the machine code.
#[derive(Default)]
pub(super) struct Tables {
    pub stubs: Vec<StubPlan>,
    pub deopt_points: Vec<DeoptPoint>,
}

struct Lowering<'a> {
    graph: &'a Graph,
    order: &'a Order,
    facts: Facts,
    liveness: Liveness,
    setting: &'a Setting,
    asm: Assembler<'a>,
    at: Point,
    place: PlaceId,
    locations: Locations,
    /// Each value that is ever saved has a slot of its own.
    slots: FxHashMap<Id, usize>,
    waiting: SecondaryMap<BlockId, Vec<Edge>>,
    /// For each loop that has been entered: its block, and the values that stay in registers round it.
    loops: FxHashMap<BlockId, (Block, Vec<Id>)>,
    exits: exits::Exits,
    resumptions: Vec<Block>,
    tables: Tables,
}

pub(super) fn lower(
    graph: &Graph,
    setting: &Setting,
    host: CallConv,
) -> (Function, Vec<Callee>, Tables) {
    let (mut function, order) = (Function::new(), Order::new(graph));
    let mut asm = Assembler::for_piece(&mut function, setting, host);
    let mut lowering = Lowering {
        facts: Facts::gather(graph, &order),
        liveness: Liveness::new(graph, &order, StateUses::AtExits),
        exits: exits::Exits::new(&mut asm),
        order: &order,
        at: Point(Graph::ENTRY, 0),
        place: PlaceId::default(),
        locations: Locations::default(),
        slots: FxHashMap::default(),
        waiting: SecondaryMap::new(),
        loops: FxHashMap::default(),
        resumptions: Vec::new(),
        tables: Tables::default(),
        graph,
        setting,
        asm,
    };
    let lacks_room = lowering.check_room();
    order.blocks.iter().for_each(|&block| lowering.block(block));
    lacks_room.into_iter().for_each(|block| lowering.resume_or_refuse(block));
    lowering.finish_exits();
    let (callees, tables) = (lowering.asm.callees, lowering.tables);
    (function, callees, tables)
}

impl Lowering<'_> {
    fn block(&mut self, block: BlockId) {
        self.enter_block(block);
        for (index, &id) in self.graph[block].body.iter().enumerate() {
            (self.at, self.place) = (Point(block, index), self.graph[id].place);
            self.attribute_to(self.work_of(id));
            self.offer_fall_back(id);
            if let Some(value) = self.node(id) {
                self.locations.registers.insert(id, value);
            }
        }
    }

    fn work_of(&self, id: Id) -> InLine {
        let op = self.graph[id].op;
        match (op, op.test()) {
            (_, Some(Test::Is(ty))) if ty.may_be_reference() => InLine::Guard,
            (Op::ClassOf | Op::FindMethod(_), _) | (_, Some(Test::HitsLink(..))) => InLine::Guard,
            (Op::Retain | Op::Release, _) => InLine::Barrier,
            _ if op.allocates() => InLine::Allocation,
            _ => InLine::Program,
        }
    }

    /// Says what the instructions that follow are for, so that a profile can tell.
    fn attribute_to(&mut self, work: InLine) {
        self.asm.set_origin(self.place, work);
    }

    /// What is known of the value at the node that is being lowered.
    fn type_of(&self, value: Id) -> Type {
        self.facts.type_of(self.graph, value, self.order, self.at)
    }

    fn node(&mut self, id: Id) -> Option<Ssa> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let inputs = &node.inputs[..];
        let answer = match node.op {
            Op::Parameter(register) => self.parameter(register),
            Op::Checked => self.value(inputs[0]),
            Op::Integer(arithmetic) => self.integer(arithmetic, [inputs[0], inputs[1]]),
            Op::Float(op) => self.float(op, inputs),
            Op::IntegerToDouble | Op::Unbox | Op::Box | Op::Not | Op::CodePoint => self.convert(id),
            Op::Boolean(test) => self.boolean(test, inputs),
            Op::Length(_) | Op::Characters(_) | Op::LoadGlobal(_) => self.read(node.op, inputs),
            Op::LoadSlot(_) | Op::LoadElement(_) | Op::LoadByte(..) => self.read(node.op, inputs),
            Op::BytesEqual(header) => self.bytes_equal(header, inputs),
            Op::New(header) => self.new_object(id, header),
            Op::NewArray(header) => self.new_array(id, header),
            Op::NewString(header) => self.new_string(id, header),
            Op::NewMark => self.new_mark(),
            Op::Primitive(function, _) => self.primitive(id, function),
            Op::Helper(function) => self.helper(id, function),
            Op::ClassOf => {
                let receiver = self.value(inputs[0]);
                self.class_of(receiver)
            }
            Op::FindMethod(site) => {
                let class = self.value(inputs[0]);
                self.find_method(graph.sites[site as usize], class)
            }
            Op::Call(call) => self.call(id, call),
            _ => {
                self.statement(id);
                return None;
            }
        };
        Some(answer)
    }

    fn statement(&mut self, id: Id) {
        let (node, block) = (&self.graph[id], self.at.0);
        match node.op {
            Op::StoreSlot(..) | Op::StoreElement(..) | Op::StoreByte(..) => {
                self.write(node.op, &node.inputs)
            }
            Op::Tick => self.tick(id),
            Op::Stress => {}
            Op::Guard(test, outcome) => self.guard(id, test, outcome),
            Op::Checkpoint(_) => self.note_checkpoint(id),
            Op::Retain => self.retain(node.inputs[0]),
            Op::Release => {
                let value = self.value(node.inputs[0]);
                self.release(value)
            }
            Op::Jump => self.jump(block, self.graph[block].successors[0]),
            Op::Branch(test) => self.branch(test, &node.inputs, block),
            Op::Return => {
                let answer = self.value(node.inputs[0]);
                self.asm.ins().return_(&[answer]);
            }
            Op::Exit | Op::ReturnToHome => self.leave(id),
            other => unreachable!("{other:?} lies in no body"),
        }
    }
}
