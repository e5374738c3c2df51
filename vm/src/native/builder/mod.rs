//! Bytecode to a graph, by stepping through it much as the interpreter would.
//!
//! For each register the builder has a node in place of a value, and knows what type the checks so far
//! have given it. Where that settles a test, it writes none. Where it does not, it may guess from what
//! the interpreter saw, and write a guard. When it knows a send's method it can step into that too, which
//! inlines it. This is the only part of the compiler that reads the VM.

mod cases;
mod checks;
mod examples;
mod flow;
mod frequency;
mod guards;
mod inlining;
mod merges;
mod objects;
mod operators;
mod ops;
mod primitives;
mod reflection;
mod sends;
mod state;
mod strings;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{BlockId, Condition, Graph, Id, Memory, Op, Place, PlaceId, Purpose, Type};
use super::speculation::{DeoptHistory, DeoptLog, Speculation};
use crate::base::{NativeOptions, Pass};
use crate::classes::Assumption;
use crate::compiler::{self as bytecode, Label, Register};
use crate::interpreter::tiering::feedback::ValueType;
use crate::interpreter::{Code, CodeId, Interpreter, Used, raw};
use crate::object::{ClassId, Slot};
use crate::syntax::ScopeId;
use checks::Otherwise;
use flow::Flow;
use inlining::Budget;
use state::{Frame, State};

/// An op that only chooses is copied into as many paths as this, where each may know its choice.
const MAX_COPIES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub code: CodeId,
    /// The hotness counter at which the code starts.
    pub op: Label,
    /// One that stands there.
    pub frame: Option<raw::Frame>,
    /// Whether the code may leave out what has not been seen to happen.
    pub guesses: bool,
    /// Whether translated code takes its sites to stay as they are, until a helper finds otherwise.
    pub expects: bool,
    pub options: NativeOptions,
    pub deopts: &'a DeoptLog,
    /// All that a unit's machine code writes, where that is known.
    pub writes_of: &'a dyn Fn(CodeId) -> Option<Memory>,
}

/// What the code relies on.
#[derive(Default)]
pub(super) struct Dependencies {
    pub assumptions: FxHashSet<Assumption>,
    /// What it has inlined, calls directly, or holds as a constant.
    pub uses: FxHashSet<Used>,
    /// As the graph numbers them.
    pub roots: Vec<Slot>,
    /// What it takes each of these callees to write, at most.
    pub callee_writes: FxHashMap<CodeId, Memory>,
}

/// The path that was being built goes no further.
struct Ended;

type Path<T = ()> = Result<T, Ended>;

/// A path that waits at an op, in a block that has no end yet.
struct Edge {
    block: BlockId,
    state: State,
}

/// The unit being compiled, or one that is being inlined.
struct Scope {
    flow: Rc<Flow>,
    start: Label,
    caller: Option<PlaceId>,
    /// Where the interpreter would put its frame.
    base: Register,
    /// How often it starts for each run of the piece.
    frequency: f32,
    /// By the op's rank.
    waiting: BTreeMap<(u32, Label), Vec<Edge>>,
    /// The loops that have been entered: each one's block, and the registers that are its phis.
    loops: FxHashMap<Label, (BlockId, Vec<Register>)>,
}

struct Builder<'a> {
    vm: &'a mut Interpreter,
    request: Request<'a>,
    optimizes: bool,
    speculates: bool,
    graph: Graph,
    dependencies: Dependencies,
    block: BlockId,
    state: State,
    scopes: Vec<Scope>,
    flows: FxHashMap<CodeId, Option<Rc<Flow>>>,
    /// The blocks that failed checks have led to, each with what is known there.
    failures: FxHashMap<BlockId, State>,
    budget: Budget,
}

/// `None` if the unit must be left to the interpreter.
pub(super) fn build(vm: &mut Interpreter, request: Request) -> Option<(Graph, Dependencies)> {
    let mut builder = Builder::new(vm, request, Budget::default());
    builder.whole_piece()?;
    if let Some(budget) = builder.budget.for_best_calls() {
        let flows = builder.flows;
        builder = Builder { flows, ..Builder::new(vm, request, budget) };
        builder.whole_piece()?;
    }
    Some((builder.graph, builder.dependencies))
}

impl<'a> Builder<'a> {
    fn new(vm: &'a mut Interpreter, request: Request<'a>, budget: Budget) -> Self {
        let (optimizes, mut graph) = (vm.native.optimizes(), Graph::default());
        graph.is_volatile = vm.runtime.do_classes_change;
        Self {
            block: graph.new_block(1.0, false),
            speculates: optimizes && request.guesses,
            dependencies: Dependencies::default(),
            state: State::default(),
            scopes: Vec::new(),
            flows: FxHashMap::default(),
            failures: FxHashMap::default(),
            vm,
            request,
            optimizes,
            graph,
            budget,
        }
    }

    fn whole_piece(&mut self) -> Option<()> {
        let Request { code, op, .. } = self.request;
        let flow = self.flow(code)?;
        let counting = flow.counting.get(&op).copied();
        self.graph.places.push(Place { code, op, caller: None });
        let mut registers = vec![None; self.vm.code[code].bytecode.frame_size.into()];
        for register in flow.live(op).iter().map(Register::from) {
            let ty = match counting {
                Some((counter, limit, _)) if [counter, limit].contains(&register) => Type::INTEGER,
                _ if register == 0 && op == 0 => self.type_of_receiver(),
                _ => Type::Any,
            };
            let parameter =
                self.graph.new_node(Op::Parameter(register), &[], ty, PlaceId::default());
            self.graph[self.block].body.push(parameter);
            registers[usize::from(register)] = Some(parameter);
        }
        self.open_scope(flow, Frame { code, op, registers }, 0, 1.0);
        self.checkpoint(Purpose::Usual);
        if let Some((counter, limit, step)) = counting {
            // It always holds, and tells range analysis so.
            let within = ops::within_limit(step);
            let condition =
                Condition::compare(within, self.state.get(counter), self.state.get(limit));
            self.require(condition, Otherwise::Exit(Speculation::Nothing)).ok()?;
        }
        self.run_scope();
        Some(())
    }

    fn type_of_receiver(&self) -> Type {
        let (code, classes) = (&self.vm.code[self.request.code], &self.vm.runtime.classes);
        let holder = &classes[classes[code.method].holder];
        if code.unit.scope != ScopeId::METHOD {
            let entry = Some(code.ip(0).as_value());
            Type::Of(ValueType::Closure(ClassId::of_block(code.unit.arity()), entry))
        } else if holder.fields.is_empty() || holder.checks_receivers {
            Type::Any
        } else {
            Type::Reference
        }
    }

    fn flow(&mut self, code: CodeId) -> Option<Rc<Flow>> {
        self.flows.entry(code).or_insert_with(|| Flow::new(self.vm, code).map(Rc::new)).clone()
    }

    fn runs(&self, pass: Pass) -> bool {
        self.request.options.runs(pass)
    }

    fn open_scope(&mut self, flow: Rc<Flow>, frame: Frame, base: Register, frequency: f32) {
        let holder = self.vm.runtime.classes[self.vm.code[frame.code].method].holder;
        self.dependencies.assumptions.insert(Assumption::Receivers(holder));
        let (caller, (waiting, loops)) =
            ((!self.scopes.is_empty()).then(|| self.place()), Default::default());
        self.scopes.push(Scope { flow, start: frame.op, caller, base, frequency, waiting, loops });
        self.state.frames.push(frame);
    }

    /// Builds every path through the innermost scope, and closes it.
    fn run_scope(&mut self) {
        let (depth, flow) = (self.scopes.len() - 1, self.scope().flow.clone());
        _ = self.go_to(self.scope().start);
        while let Some(((_, op), edges)) = self.scopes[depth].waiting.pop_first() {
            let op_at = self.vm.code[edges[0].state.top().code].bytecode.ops[op as usize].clone();
            let gains_by_copies = match op_at {
                bytecode::Op::Branch { value, .. } => {
                    edges.iter().any(|edge| edge.state.get(value) != edges[0].state.get(value))
                }
                _ => matches!(op_at, bytecode::Op::Return { .. } | bytecode::Op::Jump { .. }),
            };
            if gains_by_copies && !flow.loops.is_header(op) && edges.len() <= MAX_COPIES {
                for edge in edges {
                    self.resume(edge);
                    _ = self.op(&op_at);
                }
                continue;
            }
            self.merge(edges);
            if flow.loops.is_header(op) {
                self.enter_loop();
            }
            _ = self.op(&op_at);
        }
        self.scopes.pop();
    }

    /// Ends the path, until all that lead to `op` in the top frame have been built.
    fn go_to(&mut self, op: Label) -> Path {
        let (flow, start) = (self.scope().flow.clone(), self.scope().start);
        let frame = self.state.top_mut();
        frame.op = op;
        frame.keep_only(flow.live(op));
        // A piece that starts in a loop is that loop. Each loop around it can become a piece of its own.
        if flow.loops.around(start).skip(1).any(|header| header == op) {
            self.checkpoint(Purpose::OuterLoop);
            return self.give_up(Otherwise::Exit(Speculation::Nothing));
        }
        if self.state.checkpoint.is_none() {
            self.checkpoint(Purpose::Usual);
        }
        if self.scope().loops.contains_key(&op) {
            return self.jump_back(op);
        }
        let depth = self.state.frames.len() - 1;
        let edge = Edge { block: self.block, state: std::mem::take(&mut self.state) };
        self.scopes[depth].waiting.entry((flow.loops.rank(op), op)).or_default().push(edge);
        Err(Ended)
    }

    fn go_on(&mut self) -> Path {
        self.go_to(self.state.top().op + 1)
    }

    /// Makes `value` the answer of the send at which the top frame stands, and goes on.
    fn answer(&mut self, value: Id) -> Path {
        let to = self.send().to;
        self.state.set(to, value);
        self.go_on()
    }

    fn resume(&mut self, edge: Edge) {
        (self.block, self.state) = (edge.block, edge.state);
    }

    /// That of the top frame.
    fn scope(&self) -> &Scope {
        &self.scopes[self.state.frames.len() - 1]
    }

    fn code(&self) -> &Code {
        &self.vm.code[self.state.top().code]
    }

    fn deopt_history(&self) -> DeoptHistory {
        self.request.deopts.at(self.state.top().code, self.state.top().op)
    }

    fn place(&mut self) -> PlaceId {
        let (top, caller) = (self.state.top(), self.scope().caller);
        match self.graph.places.last() {
            Some((id, last)) if (last.code, last.op, last.caller) == (top.code, top.op, caller) => {
                id
            }
            _ => self.graph.places.push(Place { code: top.code, op: top.op, caller }),
        }
    }

    /// Adds a node to the path, unless one already has its value.
    fn emit(&mut self, op: Op, inputs: &[Id], ty: Type) -> Id {
        self.graph.fold(op, inputs).unwrap_or_else(|| {
            let place = self.place();
            self.budget.spend_on(op, inputs);
            let id = self.graph.new_node(op, inputs, ty, place);
            self.graph[self.block].body.push(id);
            if self.graph.is_volatile {
                self.learn(id, ty);
            }
            id
        })
    }

    /// As `emit`, for an op that leaves for the interpreter if it fails.
    fn emit_or_exit(&mut self, op: Op, inputs: &[Id], ty: Type, guess: Speculation) -> Id {
        let id = self.emit(op, inputs, ty);
        self.graph[id].exit = Some(guess);
        id
    }

    fn end(&mut self, op: Op, inputs: &[Id], successors: &[BlockId]) -> Ended {
        self.emit(op, inputs, Type::Void);
        self.graph[self.block].successors = successors.into();
        Ended
    }
}
