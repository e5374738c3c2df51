//! Bytecode to Cranelift's IR, by running the bytecode on descriptions of values.
//!
//! A pass is optimistic: it takes it that no object escapes and that nothing changes in a loop. Where
//! that proves wrong, it records a decision and carries on, and its code is thrown away. Decisions
//! only ever become more cautious, so some pass finds none to add.

mod assembler;
mod calls;
mod exits;
mod flow;
mod guards;
mod hoisting;
mod inlining;
mod loops;
mod memory;
mod merges;
mod objects;
mod operators;
mod ops;
mod primitives;
mod reflection;
mod resumptions;
mod sends;
mod stack_barrier;
mod state;
mod strings;
mod values;
mod write_barrier;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cranelift_codegen::ir::{Block, Function};
use cranelift_codegen::isa::CallConv;
use rustc_hash::{FxHashMap, FxHashSet};

use super::speculation::{DeoptHistory, DeoptLog, DeoptPoint};
use crate::classes::Assumption;
use crate::compiler::{Label, Op, Register};
use crate::heap::BarrierShape;
use crate::interpreter::raw::Ip;
use crate::interpreter::tiering::{CompiledId, Stub};
use crate::interpreter::{Code, CodeId, Interpreter, Used};
use assembler::Assembler;
pub(super) use calls::trampoline;
use flow::Flow;
use state::{Frame, Node, Origin, State};

const MAX_PASSES: usize = 40;
/// An op that only chooses is copied into as many paths as this, where each may know its choice.
const MAX_COPIES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub id: CompiledId,
    pub code: CodeId,
    /// The hotness counter at which the code starts.
    pub op: Label,
    pub convention: CallConv,
    /// Whether the code may leave out what has not been seen to happen.
    pub guesses: bool,
    /// Whether translated code takes its sites to stay as they are, until a helper finds otherwise.
    pub expects: bool,
    pub boxes_doubles: bool,
    /// Whether the code can be entered again after each of its calls.
    pub is_resumable: bool,
}

/// What must be kept beside the machine code.
#[derive(Default)]
pub(super) struct Metadata {
    pub stubs: Vec<Stub>,
    /// The stubs at which the code can be resumed.
    pub resumptions: Vec<Ip>,
    /// The first instructions of the units that it calls directly, as its function numbers them.
    pub callees: Vec<Ip>,
    pub deopt_points: Vec<DeoptPoint>,
    pub assumptions: FxHashSet<Assumption>,
    pub uses: FxHashSet<Used>,
}

/// What one pass hands on to the next.
#[derive(Default)]
struct Decisions {
    origins: FxHashMap<(Origin, Label, u32), Origin>,
    /// The objects that must be made, and the calls that need a frame of their own.
    escapes: FxHashSet<Origin>,
    loops: FxHashMap<(Origin, Label), loops::Plan>,
    flows: FxHashMap<(CodeId, Label), Rc<Flow>>,
    have_changed: bool,
}

/// The path that was being compiled goes no further.
struct Ended;

type Path<T = ()> = Result<T, Ended>;

/// A path that waits at an op, in a block that has no end yet.
struct Edge {
    block: Block,
    state: State,
}

/// The unit being compiled, or one that is being inlined.
struct Scope {
    origin: Origin,
    flow: Rc<Flow>,
    /// Where the interpreter would put its frame.
    base: Register,
    /// How often it runs for each run of the compiled unit, as far as is known, and at most one.
    frequency: f32,
    /// By the op's place in the order of compilation.
    waiting: BTreeMap<(u32, Label), Vec<Edge>>,
    loops: BTreeMap<Label, loops::Loop>,
    /// How many origins the present op has taken.
    origins: u32,
}

struct Compiler<'a> {
    vm: &'a mut Interpreter,
    deopts: &'a DeoptLog,
    asm: Assembler<'a>,
    request: Request,
    decisions: &'a mut Decisions,
    shape: BarrierShape,
    optimizes: bool,
    speculates: bool,
    unboxes: bool,
    state: State,
    scopes: Vec<Scope>,
    ends: exits::Ends,
    resumptions: resumptions::Resumptions,
    metadata: Metadata,
    frame_size: Register,
    /// On a counted stack, the slots in which this code may leave a reference.
    owning_slots: BTreeSet<Register>,
    nodes: u32,
    inlined_ops: usize,
}

/// `None` if the unit must be left to the interpreter.
pub(super) fn compile(
    vm: &mut Interpreter,
    deopts: &DeoptLog,
    request: Request,
) -> Option<(Function, Metadata)> {
    if !flow::can_compile(vm, request.code) {
        return None;
    }
    let mut decisions = Decisions::default();
    (0..MAX_PASSES).find_map(|_| {
        let mut function = Function::new();
        let metadata = Compiler::new(vm, deopts, &mut function, request, &mut decisions).run();
        (!std::mem::take(&mut decisions.have_changed)).then_some((function, metadata))
    })
}

impl<'a> Compiler<'a> {
    fn new(
        vm: &'a mut Interpreter,
        deopts: &'a DeoptLog,
        function: &'a mut Function,
        request: Request,
        decisions: &'a mut Decisions,
    ) -> Self {
        let (shape, optimizes) = (vm.runtime.heap.shape(), vm.native.optimizes());
        let mut asm = Assembler::new(function, request.convention);
        Self {
            ends: exits::Ends::new(&mut asm),
            resumptions: Default::default(),
            asm,
            request,
            decisions,
            // Optimised code keeps no count of barriers.
            shape: BarrierShape { is_probed: shape.is_probed && !optimizes, ..shape },
            optimizes,
            speculates: optimizes && request.guesses,
            unboxes: optimizes && !request.boxes_doubles,
            state: State::default(),
            scopes: Vec::new(),
            metadata: Metadata::default(),
            frame_size: vm.code[request.code].bytecode.frame_size,
            owning_slots: BTreeSet::new(),
            nodes: 0,
            inlined_ops: 0,
            vm,
            deopts,
        }
    }

    fn run(mut self) -> Metadata {
        self.check_for_resumption();
        self.check_room();
        self.own_slots_at_entry();
        let Request { code, op, .. } = self.request;
        let flow = self.flow(code, op);
        let registers = (0..self.frame_size)
            .map(|register| flow.is_live(op, register).then(|| self.define_in_slot(register)));
        let registers = registers.collect();
        self.run_scope(Origin::ROOT, Frame { code, op, registers }, 0, 1.0);
        self.emit_resumptions();
        self.emit_ends();
        self.metadata.stubs.iter_mut().for_each(|stub| stub.frame_size = self.frame_size);
        self.metadata
    }

    fn flow(&mut self, code: CodeId, start: Label) -> Rc<Flow> {
        let analyse = || Flow::new(&self.vm.code[code].bytecode, start).into();
        self.decisions.flows.entry((code, start)).or_insert_with(analyse).clone()
    }

    /// Compiles every path through a frame.
    fn run_scope(&mut self, origin: Origin, frame: Frame, base: Register, frequency: f32) {
        let (start, flow) = (frame.op, self.flow(frame.code, frame.op));
        let holder = self.vm.runtime.classes[self.vm.code[frame.code].method].holder;
        self.metadata.assumptions.insert(Assumption::Receivers(holder));
        let (waiting, loops) = Default::default();
        let scope =
            Scope { origin, flow: flow.clone(), base, frequency, waiting, loops, origins: 0 };
        self.scopes.push(scope);
        self.state.frames.push(frame);
        _ = self.go_to(start);
        while let Some(((_, op), edges)) = self.scope_mut().waiting.pop_first() {
            let code = &self.vm.code[edges[0].state.top().code];
            let op_at = code.bytecode.ops[op as usize].clone();
            let only_chooses =
                matches!(op_at, Op::Branch { .. } | Op::Return { .. } | Op::Jump { .. });
            if only_chooses && !flow.starts_loop(op) && edges.len() <= MAX_COPIES {
                for edge in edges {
                    self.resume(edge);
                    _ = self.op(&op_at);
                }
                continue;
            }
            self.merge(edges);
            if flow.starts_loop(op) {
                self.enter_loop();
            }
            _ = self.op(&op_at);
        }
        self.close_loops();
        self.scopes.pop();
    }

    /// Ends the path, until all that lead to `op` in the top frame have been compiled.
    fn go_to(&mut self, op: Label) -> Path {
        let scope = &mut self.scopes[self.state.frames.len() - 1];
        let frame = self.state.top_mut();
        frame.op = op;
        frame.keep_only(scope.flow.live(op));
        let edge = Edge { block: self.asm.block(), state: std::mem::take(&mut self.state) };
        match scope.loops.get_mut(&op) {
            Some(entered) => entered.back_edges.push(edge),
            None => scope.waiting.entry((scope.flow.rank(op), op)).or_default().push(edge),
        }
        Err(Ended)
    }

    fn go_on(&mut self) -> Path {
        self.go_to(self.state.top().op + 1)
    }

    /// Makes `node` the answer of the send at which the top frame stands, and goes on.
    fn answer(&mut self, node: Node) -> Path {
        let to = self.send().to;
        self.state.set(to, node);
        self.go_on()
    }

    fn resume(&mut self, edge: Edge) {
        self.asm.switch_to(edge.block);
        self.state = edge.state;
    }

    fn scope(&self) -> &Scope {
        self.scopes.last().expect("a unit is being compiled")
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a unit is being compiled")
    }

    fn code(&self) -> &Code {
        &self.vm.code[self.state.top().code]
    }

    fn deopt_history(&self) -> DeoptHistory {
        self.deopts.at(self.state.top().code, self.state.top().op)
    }

    /// A name for an object or a call of the present op, which is the same in every pass.
    fn new_origin(&mut self) -> Origin {
        let scope = self.scope_mut();
        scope.origins += 1;
        let key = (scope.origin, self.state.top().op, self.scope().origins);
        let fresh = Origin(1 + self.decisions.origins.len() as u32);
        *self.decisions.origins.entry(key).or_insert(fresh)
    }
}
