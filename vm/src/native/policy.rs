//! When code is compiled, when it is given up, and when it is freed.
//!
//! Code that keeps falling back is retired, and compiled again from what the interpreter has seen
//! since. Each time the wait doubles. Then the compiler stops guessing, and in the end it gives up.
//!
//! While the second thread works on a graph, the program goes on in the interpreter, and its counter
//! asks again now and then. A change to the classes cancels the graph just as it would stop finished code.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::backend::{Backend, Background, Demand, Failure, Finished, Job, STACK_BYTES};
use super::builder::{Request, build};
use super::cache::{CodeCache, Piece};
use super::graph::Names;
use super::lowering::Setting;
use super::pace::Pace;
use super::speculation::{DeoptLog, DeoptPoint, Speculation};
use crate::base::{Counters, Pass, Passes};
use crate::classes::{Assumption, Event};
use crate::compiler::{Label, Op, Register};
use crate::heap::BarrierShape;
use crate::interpreter::raw::{Frame, Ip};
use crate::interpreter::tiering::hotness::{interpret_for, interpret_for_good};
use crate::interpreter::tiering::{CompiledId, Jit, Origin};
use crate::interpreter::{CodeId, Interpreter, Used};
use crate::object::ClassId;
use crate::syntax::ScopeId;

/// Fall-backs before code is retired.
const MAX_FALL_BACKS: u32 = 40;
/// After failed guesses the first wait is shorter than the threshold, by this factor.
const RECOMPILE_DIVISOR: u32 = 10;
/// Retirements at one place before the compiler stops guessing there, and before it gives up.
const GUESSING_LIMIT: u32 = 8;
const FAILURE_LIMIT: u32 = 11;
/// Calls or loop turns between two looks at what the second thread has finished.
const POLLING_INTERVAL: u32 = 200;

/// What became of the code for one hotness counter.
#[derive(Clone, Copy, Default)]
struct History {
    /// How often its code was retired or cancelled.
    losses: u32,
    failures: u32,
    /// How often its sites had changed under it.
    outdatings: u32,
    /// The passes whose guesses have failed here.
    without: Passes,
    last: Option<CompiledId>,
}

#[derive(Default)]
struct Tallies {
    requests: u64,
    compilations: u64,
    compile_time: Duration,
    background_time: Duration,
    fallbacks: u64,
    invalidations: u64,
    outdated_sends: u64,
    outdated_pieces: u64,
}

/// The native tier's own state.
#[derive(Default)]
pub(crate) struct NativeTier {
    cache: CodeCache,
    histories: FxHashMap<Ip, History>,
    deopts: DeoptLog,
    /// For what is compiled in step with the program.
    backend: Backend,
    background: OnceCell<Option<Background>>,
    pace: Pace,
    listings: Option<String>,
    tallies: Tallies,
}

struct VmNames<'a>(&'a Interpreter);

impl Names for VmNames<'_> {
    fn of_unit(&self, code: CodeId) -> String {
        self.0.unit_name(code)
    }

    fn of_class(&self, class: ClassId) -> String {
        self.0.runtime.classes.class_name(class).to_string()
    }
}

fn name_of(vm: &Interpreter, entry: Ip) -> String {
    let (code, op) = vm.locate(entry);
    let (code, name) = (&vm.code[code], vm.unit_name(code));
    if op == 0 && code.unit.scope == ScopeId::METHOD {
        return name;
    }
    let line = code.unit.syntax.source.line_and_column(code.bytecode.notes[op].position).0;
    format!("{}{name}, line {line}", if op == 0 { "" } else { "loop in " })
}

fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 8, STACK_BYTES, work)
}

impl NativeTier {
    /// Builds the graph. `None` if the place must stay interpreted.
    fn new_job(&mut self, vm: &mut Interpreter, entry: Ip, frame: Option<Frame>) -> Option<Job> {
        let history = *self.histories.entry(entry).or_default();
        let mut options = vm.native.options.filter(|_| history.failures < FAILURE_LIMIT)?;
        options.without = options.without.and(history.without);
        let (code, op) = vm.locate(entry);
        let request = Request {
            code,
            op: op as Label,
            frame,
            // Where nothing has run, nothing has been seen.
            guesses: history.failures < GUESSING_LIMIT && entry.hotness() > 0,
            expects: history.outdatings < GUESSING_LIMIT && entry.hotness() > 0,
            options,
            deopts: &self.deopts,
            writes_of: &|callee| self.cache.writes_of(callee),
        };
        let (graph, dependencies) = with_deep_stack(|| build(vm, request))?;
        self.tallies.requests += 1;
        let (id, table, heap) =
            (CompiledId(self.tallies.requests), vm.native.stubs.reserve(), &vm.runtime.heap);
        let operands = (op == 0).then(|| 1 + vm.code[code].unit.arity() as Register);
        // Optimised code keeps no count of barriers.
        let shape = BarrierShape {
            is_probed: heap.shape().is_probed && !vm.native.optimizes(),
            ..heap.shape()
        };
        let (barrier, is_stressed) = (heap.barrier_programs().to_vec(), options.stress.is_some());
        let vm = std::ptr::from_mut(vm).expose_provenance();
        let demand = Demand::default();
        let piece = Piece { code, entry, operands, table, dependencies, demand: demand.clone() };
        self.cache.add_pending(id, piece);
        self.histories.entry(entry).or_default().last = Some(id);
        let setting = Setting { vm, shape, barrier, is_stressed, table, operands };
        Some(Job { id, graph, options, setting, whole_unit: operands.map(|_| code), demand })
    }

    fn start(&mut self, vm: &mut Interpreter, entry: Ip, frame: Option<Frame>, may_wait: bool) {
        let Some(job) = self.new_job(vm, entry, frame) else { return interpret_for_good(entry) };
        interpret_for(entry, POLLING_INTERVAL);
        let lists = self.listings.is_some();
        let may_wait = may_wait && job.options.has_thread && !lists;
        match may_wait.then(|| self.background.get_or_init(Background::start).as_ref()).flatten() {
            Some(background) => background.submit(job),
            None => {
                let finished =
                    with_deep_stack(|| self.backend.run(job, lists.then_some(&VmNames(vm))));
                self.finish(vm, finished, false);
            }
        }
    }

    fn finish(
        &mut self,
        vm: &mut Interpreter,
        Finished { id, outcome, glue, .. }: Finished,
        may_wait: bool,
    ) {
        glue.iter().for_each(|glue| self.cache.load_glue(vm, glue));
        let Some(piece) = self.cache.pending.get(&id) else { return };
        let (entry, code) = (piece.entry, piece.code);
        let is_installed = match outcome {
            Ok(_) if self.cache.misjudges_callee(piece) => None,
            Ok(mut product) => {
                let (name, bytes, listing) = (
                    name_of(vm, entry),
                    product.assembly.bytes.len(),
                    product.assembly.listing.take(),
                );
                vm.log_native(|_| format!("compiled {name}: {bytes} bytes"));
                if let Some((listings, text)) = self.listings.as_mut().zip(listing) {
                    *listings += &format!("{name}: {bytes} bytes of machine code\n{text}\n");
                }
                Some(self.cache.install(vm, id, &name, product).is_some())
            }
            Err(Failure::NeedFrames(units)) => {
                self.deopts.homes.extend(units.into_iter().map(|home| (code, home)));
                None
            }
            Err(Failure::Unsupported) => Some(false),
        };
        self.cache.cancel(vm, id);
        match is_installed {
            None => self.start(vm, entry, None, may_wait),
            Some(false) => interpret_for_good(entry),
            Some(true) => {
                self.tallies.compilations += 1;
                let mut callers = self.cache.callers_of(entry);
                callers.retain(|caller| {
                    self.cache.misjudges_callee(&self.cache.compiled[caller].piece)
                });
                callers.into_iter().for_each(|caller| {
                    self.retire(vm, caller, vm.native.threshold() / RECOMPILE_DIVISOR)
                });
            }
        }
    }

    /// Only a run that may use a second thread goes by the clock. Any other must repeat.
    fn must_put_off(&self, vm: &Interpreter, entry: Ip) -> bool {
        vm.native.options.is_some_and(|options| options.has_thread)
            && self.listings.is_none()
            && !self.pace.allows_graph(
                entry.hotness(),
                self.tallies.compile_time,
                self.cache.pending.len(),
            )
    }

    /// Counts the time that `work` takes from the program.
    fn timed(&mut self, vm: &mut Interpreter, work: impl FnOnce(&mut Self, &mut Interpreter)) {
        let started = Instant::now();
        work(self, vm);
        let time = started.elapsed();
        self.tallies.compile_time += time;
        vm.runtime.classes.tallies.compile_time += time;
    }

    fn take_from_background(&mut self, vm: &mut Interpreter) {
        while let Some(finished) = self.background.get().and_then(|it| it.as_ref()?.take_finished())
        {
            self.tallies.background_time += finished.time;
            self.timed(vm, |tier, vm| tier.finish(vm, finished, true));
        }
    }

    /// The wait doubles each time that the place's code comes to nothing.
    fn wait_longer(&mut self, entry: Ip, wait: u32) {
        let history = self.histories.entry(entry).or_default();
        interpret_for(entry, wait.max(1).saturating_mul(1 << history.losses.min(20)));
        history.losses += 1;
    }

    fn retire(&mut self, vm: &Interpreter, id: CompiledId, wait: u32) {
        let compiled = &self.cache.compiled[&id];
        if !compiled.is_retired {
            self.wait_longer(compiled.piece.entry, wait);
            self.cache.retire(vm, id);
        }
    }

    fn history_of(&mut self, id: CompiledId) -> &mut History {
        self.histories.entry(self.cache.compiled[&id].piece.entry).or_default()
    }

    /// Stops all code that has made the assumption, or with `None` all code, even while it runs.
    fn invalidate(&mut self, vm: &mut Interpreter, broken: Option<Assumption>) {
        let cache = &mut self.cache;
        let invalid: Vec<_> = match broken {
            Some(broken) => cache.dependents.take(broken).into_iter().collect(),
            None => cache.compiled.keys().chain(cache.pending.keys()).copied().collect(),
        };
        for id in invalid {
            if let Some(entry) = self.cache.cancel(vm, id) {
                self.wait_longer(entry, vm.native.threshold());
                continue;
            }
            let compiled = self.cache.compiled.get_mut(&id).expect("freed code is no dependent");
            if !std::mem::replace(&mut compiled.is_invalid, true) {
                self.tallies.invalidations += 1;
                vm.log_native(|vm| format!("invalidated {}", name_of(vm, compiled.piece.entry)));
            }
            self.retire(vm, id, vm.native.threshold());
        }
    }

    fn free(&mut self, vm: &mut Interpreter, pieces: Vec<CompiledId>) {
        if !pieces.is_empty() {
            vm.before_freeing_code(Some(self));
        }
        pieces.into_iter().for_each(|id| self.cache.free(vm, id));
    }
}

impl Jit for NativeTier {
    fn compile(&mut self, vm: &mut Interpreter, entry: Ip, top: Option<Frame>) {
        let last = self.histories.get(&entry).and_then(|history| history.last);
        if let Some(piece) = last.and_then(|id| self.cache.pending.get(&id)) {
            piece.demand.raise();
            interpret_for(entry, POLLING_INTERVAL);
            return self.take_from_background(vm);
        }
        self.take_from_background(vm);
        if top.is_some() {
            if self.must_put_off(vm, entry) {
                self.histories.entry(entry).or_default();
                return interpret_for(entry, POLLING_INTERVAL);
            }
            self.free_retired_code(vm, top);
        }
        self.timed(vm, |tier, vm| tier.start(vm, entry, top, top.is_some()));
    }

    fn has_tried(&self, entry: Ip) -> bool {
        self.histories.contains_key(&entry)
    }

    fn on_event(&mut self, vm: &mut Interpreter, event: &Event) {
        match *event {
            Event::Lookups(ref change) => {
                change
                    .broken_assumptions()
                    .into_iter()
                    .for_each(|broken| self.invalidate(vm, Some(broken)));
            }
            Event::Receivers(class) => self.invalidate(vm, Some(Assumption::Receivers(class))),
            Event::Global(name) => self.invalidate(vm, Some(Assumption::Global(name))),
            Event::FastPaths | Event::InlinedControl | Event::ObjectsChangeClass => {
                self.invalidate_all(vm)
            }
            // It comes with an event for the class's receivers.
            Event::FieldsMoved(_) => {}
        }
    }

    fn invalidate_all(&mut self, vm: &mut Interpreter) {
        self.invalidate(vm, None);
    }

    fn note_fall_back(&mut self, vm: &mut Interpreter, stub: Ip) {
        let owner = vm.native.stub_of(stub).owner;
        let compiled = &self.cache.compiled[&owner];
        let (DeoptPoint { code, op, guess }, unit) =
            (compiled.deopt_points[vm.native.deopt_point], compiled.piece.code);
        let was_refused = std::mem::take(&mut vm.native.was_refused);
        match guess {
            Speculation::Nothing => return,
            Speculation::Usual if was_refused => return,
            Speculation::Usual => self.deopts.ops.entry((code, op)).or_default().is_unusual = true,
            Speculation::Hoisted => _ = self.deopts.loops.insert((unit, code, op)),
            Speculation::Stress => {
                let interval = vm.native.options.and_then(|options| options.stress);
                vm.native.until_stress = interval.map_or(0, |interval| interval.get().into());
                self.tallies.fallbacks += 1;
                return;
            }
            _ => {}
        }
        if let Op::Send(_) = vm.code[code].bytecode.ops[op as usize] {
            vm.watch_again(vm.code[code].ip(op));
        }
        if !self.count_failure(vm, owner) {
            return;
        }
        vm.sample_afresh(code);
        match guess {
            Speculation::Types => self.deopts.ops.entry((code, op)).or_default().type_failures += 1,
            Speculation::ImmediateDouble => self.history_of(owner).without.insert(Pass::Unboxing),
            Speculation::Example => _ = self.deopts.bad_examples.insert(unit),
            Speculation::Compilable => _ = self.deopts.never_inlined.insert(code),
            _ => {}
        }
    }

    fn note_interrupted(&mut self, vm: &mut Interpreter, stub: Ip) {
        let owner = vm.native.stub_of(stub).owner;
        if self.count_failure(vm, owner) {
            self.history_of(owner).without.insert(Pass::CallEffects);
        }
    }

    fn count_failure(&mut self, vm: &mut Interpreter, id: CompiledId) -> bool {
        self.tallies.fallbacks += 1;
        let compiled = self.cache.compiled.get_mut(&id).expect("code that runs is not freed");
        compiled.fall_backs = compiled.fall_backs.saturating_add(1);
        let entry = compiled.piece.entry;
        vm.log_native(|vm| format!("fell back from {}", name_of(vm, entry)));
        let retires =
            !compiled.is_retired && compiled.fall_backs > MAX_FALL_BACKS.min(vm.native.threshold());
        if retires {
            vm.log_native(|vm| format!("retired {}", name_of(vm, entry)));
            self.history_of(id).failures += 1;
            self.retire(vm, id, vm.native.threshold() / RECOMPILE_DIVISOR);
        }
        retires
    }

    #[cold]
    fn note_outdated(&mut self, vm: &mut Interpreter, stub: Ip) {
        let id = vm.native.stub_of(stub).owner;
        self.tallies.outdated_sends += 1;
        let compiled = self.cache.compiled.get_mut(&id).expect("code that runs is not freed");
        compiled.outdated_sends = compiled.outdated_sends.saturating_add(1);
        if !compiled.is_retired
            && compiled.outdated_sends > MAX_FALL_BACKS.min(vm.native.threshold())
        {
            self.tallies.outdated_pieces += 1;
            self.history_of(id).outdatings += 1;
            self.retire(vm, id, vm.native.threshold() / RECOMPILE_DIVISOR);
        }
    }

    fn free_retired_code(&mut self, vm: &mut Interpreter, top: Option<Frame>) {
        self.free(vm, self.cache.unused(vm, top));
    }

    fn free_code_unless(&mut self, vm: &mut Interpreter, is_live: &dyn Fn(CodeId) -> bool) {
        // Nothing has kept alive what these refer to.
        for id in Vec::from_iter(self.cache.pending.keys().copied()) {
            self.cache.cancel(vm, id);
        }
        let dead = self.cache.compiled.iter().filter(|(_, compiled)| !is_live(compiled.piece.code));
        self.free(vm, dead.map(|(&id, _)| id).collect());
        self.histories.retain(|&entry, _| is_live(vm.locate(entry).0));
        self.deopts.retain(is_live);
    }

    fn add_uses_of(&self, code: CodeId, uses: &mut Vec<Used>) {
        uses.extend(self.cache.uses_of(code));
    }

    fn origin(&self, address: usize) -> Option<Origin> {
        self.cache.origin(address)
    }

    fn listings(&mut self) -> &mut Option<String> {
        &mut self.listings
    }

    fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    fn report(&self, counters: &mut Counters) {
        let tallies = &self.tallies;
        let named = [
            ("native_compilations", tallies.compilations),
            ("native_compile_ns", tallies.compile_time.as_nanos() as u64),
            ("native_background_ns", tallies.background_time.as_nanos() as u64),
            ("native_code_bytes", self.cache.made_bytes),
            ("native_freed_bytes", self.cache.freed_bytes),
            ("native_fallbacks", tallies.fallbacks),
            ("native_invalidations", tallies.invalidations),
            ("native_outdated_sends", tallies.outdated_sends),
            ("native_outdated_pieces", tallies.outdated_pieces),
        ];
        counters.extend(named.map(|(name, count)| (name.to_owned(), count)));
    }
}
