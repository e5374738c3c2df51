//! When code is compiled, when it is given up, and when it is freed.
//!
//! Code that keeps falling back is retired, and compiled again from what the interpreter has seen
//! since. Each time the wait doubles. Then the compiler stops guessing, and in the end it gives up.

use std::collections::hash_map::Entry::Occupied;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::compiler::{Request, compile, trampoline};
use super::machine::{Backend, MachineCode};
use super::speculation::{DeoptLog, DeoptPoint, Speculation};
use super::transitions::enter;
use crate::base::placement::PAGE_BYTES;
use crate::base::{Counters, block_of, entries_of};
use crate::classes::{Assumption, Dependents, Event};
use crate::compiler::{Label, Op};
use crate::interpreter::raw::{Frame, Ip, Step};
use crate::interpreter::tiering::hotness::interpret_for;
use crate::interpreter::tiering::{CompiledId, Jit};
use crate::interpreter::{CodeId, Interpreter, Used};
use crate::syntax::ScopeId;

/// Fall-backs before code is retired.
const MAX_FALL_BACKS: u32 = 40;
/// After failed guesses the first wait is shorter than the threshold, by this factor.
const RECOMPILE_DIVISOR: u32 = 10;
/// Retirements at one place before the compiler stops guessing there, and before it gives up.
const GUESSING_LIMIT: u32 = 8;
const FAILURE_LIMIT: u32 = 11;

/// What became of the code for one hotness counter.
#[derive(Clone, Copy, Default)]
struct History {
    compilations: u32,
    failures: u32,
    /// How often its sites had changed under it.
    outdatings: u32,
    boxes_doubles: bool,
}

struct Compiled {
    code: CodeId,
    entry: Ip,
    /// What it has inlined, calls directly, or holds as a constant.
    uses: FxHashSet<Used>,
    machine: MachineCode,
    stubs: Vec<Ip>,
    deopt_points: Vec<DeoptPoint>,
    assumptions: FxHashSet<Assumption>,
    fall_backs: u32,
    outdated_sends: u32,
    /// Retired code is not entered again, but frames may still run it.
    is_retired: bool,
    is_invalid: bool,
}

#[derive(Default)]
struct CodeCache {
    compiled: FxHashMap<CompiledId, Compiled>,
    dependents: Dependents<CompiledId>,
    /// By a unit's first instruction, the code that calls it directly.
    callers: FxHashMap<Ip, FxHashSet<CompiledId>>,
    by_code: FxHashMap<CodeId, Vec<CompiledId>>,
    /// The footprint of what is compiled.
    bytes: usize,
    retired: Vec<CompiledId>,
    histories: FxHashMap<Ip, History>,
}

#[derive(Default)]
struct Tallies {
    compilations: u64,
    compile_time: Duration,
    code_bytes: u64,
    freed_bytes: u64,
    fallbacks: u64,
    invalidations: u64,
    outdated_sends: u64,
    outdated_pieces: u64,
}

/// The native tier's own state.
#[derive(Default)]
pub(crate) struct NativeTier {
    cache: CodeCache,
    deopts: DeoptLog,
    /// Made for the first compilation.
    backend: Option<Backend>,
    listings: Option<String>,
    tallies: Tallies,
}

fn name_of(vm: &Interpreter, code: CodeId, op: usize) -> String {
    let (code, name) = (&vm.code[code], vm.unit_name(code));
    if op == 0 && code.unit.scope == ScopeId::METHOD {
        return name;
    }
    let line = code.unit.syntax.source.line_and_column(code.bytecode.notes[op].position).0;
    format!("{}{name}, line {line}", if op == 0 { "" } else { "loop in " })
}

fn name_at(vm: &Interpreter, entry: Ip) -> String {
    let (code, op) = vm.locate(entry);
    name_of(vm, code, op)
}

impl NativeTier {
    fn compile_at(&mut self, vm: &mut Interpreter, entry: Ip) -> Option<()> {
        let history = *self.cache.histories.entry(entry).or_default();
        vm.native.options.filter(|_| history.failures < FAILURE_LIMIT)?;
        if self.backend.is_none() {
            self.backend = Backend::new(trampoline);
        }
        let ((code, op), id) = (vm.locate(entry), CompiledId(self.tallies.compilations));
        let request = Request {
            id,
            code,
            op: op as Label,
            convention: self.backend.as_ref()?.convention(),
            // Where nothing has run, nothing has been seen.
            guesses: history.failures < GUESSING_LIMIT && entry.hotness() > 0,
            expects: history.outdatings < GUESSING_LIMIT && entry.hotness() > 0,
            boxes_doubles: history.boxes_doubles,
            is_resumable: vm.has_processes,
        };
        let name = name_of(vm, code, op);
        let (metadata, machine) = stacker::maybe_grow(1 << 20, 8 << 20, || {
            let (function, metadata) = compile(vm, &self.deopts, request)?;
            let (backend, listing) = (self.backend.as_mut()?, self.listings.as_mut());
            let machine = backend.assemble(&name, function, &metadata.callees, listing)?;
            Some((metadata, machine))
        })?;

        vm.log_native(|_| format!("compiled {name}: {} bytes", machine.bytes));
        entry.set_machine_code(machine.address);
        entry.set_handler(enter);
        metadata.resumptions.iter().for_each(|stub| stub.set_machine_code(machine.address));
        self.tallies.compilations += 1;
        self.tallies.code_bytes += machine.bytes as u64;
        self.cache.histories.entry(entry).or_default().compilations += 1;
        let compiled = Compiled {
            code,
            entry,
            uses: metadata.uses,
            machine,
            stubs: metadata.stubs.iter().map(|stub| stub.buffer.at(0)).collect(),
            deopt_points: metadata.deopt_points,
            assumptions: metadata.assumptions,
            fall_backs: 0,
            outdated_sends: 0,
            is_retired: false,
            is_invalid: false,
        };
        vm.native
            .stubs
            .extend(compiled.stubs.iter().map(|stub| stub.address()).zip(metadata.stubs));
        self.cache.dependents.add(id, compiled.assumptions.iter().copied());
        self.cache.by_code.entry(code).or_default().push(id);
        self.cache.bytes += Self::bytes_of(vm, &compiled);
        for callee in compiled.machine.callees() {
            self.cache.callers.entry(callee).or_default().insert(id);
        }
        self.cache.compiled.insert(id, compiled);
        self.patch_callers(entry);
        Some(())
    }

    fn retire_code(&mut self, id: CompiledId, wait: u32) {
        let cache = &mut self.cache;
        let compiled = cache.compiled.get_mut(&id).expect("it is in the cache");
        if !std::mem::replace(&mut compiled.is_retired, true) {
            compiled.stubs.iter().for_each(|stub| stub.set_machine_code(0));
            let entry = compiled.entry;
            let earlier = cache.histories[&entry].compilations - 1;
            interpret_for(entry, wait.max(1).saturating_mul(1 << earlier.min(20)));
            cache.retired.push(id);
            self.patch_callers(entry);
        }
    }

    /// Stops all code that has made the assumption, or with `None` all code, even while it runs.
    fn invalidate(&mut self, vm: &mut Interpreter, broken: Option<Assumption>) {
        let cache = &mut self.cache;
        let mut invalid: Vec<_> = match broken {
            Some(broken) => cache.dependents.take(broken).into_iter().collect(),
            None => cache.compiled.keys().copied().collect(),
        };
        invalid.retain(|id| {
            let compiled = cache.compiled.get_mut(id).expect("freed code is no dependent");
            !std::mem::replace(&mut compiled.is_invalid, true)
        });
        for entry in invalid.iter().map(|id| cache.compiled[id].entry) {
            vm.log_native(|vm| format!("invalidated {}", name_at(vm, entry)));
        }
        self.tallies.invalidations += invalid.len() as u64;
        vm.native.is_abandoned |= !invalid.is_empty();
        invalid.into_iter().for_each(|id| self.retire_code(id, vm.native.threshold()));
    }

    fn bytes_of(vm: &Interpreter, compiled: &Compiled) -> usize {
        let stubs: usize =
            compiled.stubs.iter().map(|stub| vm.native.stubs[&stub.address()].bytes()).sum();
        let lists = block_of::<DeoptPoint>(compiled.deopt_points.len())
            + entries_of::<Used>(compiled.uses.len());
        compiled.machine.bytes.next_multiple_of(PAGE_BYTES)
            + entries_of::<Compiled>(1)
            + stubs
            + lists
    }

    /// The unit that starts at `entry` has gained or lost its code.
    fn patch_callers(&mut self, entry: Ip) {
        let (Some(backend), cache) = (&self.backend, &mut self.cache) else { return };
        for id in cache.callers.get(&entry).into_iter().flatten() {
            let caller = cache.compiled.get_mut(id).expect("freed code is no caller");
            backend.patch(&mut caller.machine, entry);
        }
    }

    fn free(&mut self, vm: &mut Interpreter, id: CompiledId) {
        let compiled = self.cache.compiled.remove(&id).expect("it is freed once");
        self.cache.bytes -= Self::bytes_of(vm, &compiled);
        compiled.stubs.iter().for_each(|stub| _ = vm.native.stubs.remove(&stub.address()));
        self.cache.by_code.entry(compiled.code).or_default().retain(|&other| other != id);
        for callee in compiled.machine.callees() {
            if let Occupied(mut callers) = self.cache.callers.entry(callee) {
                callers.get_mut().remove(&id);
                if callers.get().is_empty() {
                    callers.remove();
                }
            }
        }
        self.cache.dependents.remove(id, compiled.assumptions);
        self.tallies.freed_bytes += compiled.machine.bytes as u64;
    }
}

impl Jit for NativeTier {
    fn compile(&mut self, vm: &mut Interpreter, entry: Ip) -> bool {
        let started = Instant::now();
        let is_compiled = self.compile_at(vm, entry).is_some();
        self.tallies.compile_time += started.elapsed();
        vm.runtime.classes.tallies.compile_time += started.elapsed();
        is_compiled
    }

    fn has_tried(&self, entry: Ip) -> bool {
        self.cache.histories.contains_key(&entry)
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
        let owner = vm.native.stubs[&stub.address()].owner;
        let DeoptPoint { code, op, guess } =
            self.cache.compiled[&owner].deopt_points[vm.native.deopt_point];
        let was_refused = std::mem::take(&mut vm.native.was_refused);
        match guess {
            Speculation::Nothing => return,
            Speculation::Usual if was_refused => return,
            Speculation::Usual => self.deopts.ops.entry((code, op)).or_default().is_unusual = true,
            Speculation::Stress => {
                let interval = vm.native.options.and_then(|options| options.stress);
                vm.native.until_stress = interval.map_or(0, |interval| interval.get().into());
                self.tallies.fallbacks += 1;
                // Every other time the callers fall back too, as they would after a redefinition.
                vm.native.is_abandoned |= self.tallies.fallbacks.is_multiple_of(2);
                return;
            }
            _ => {}
        }
        if let Op::Send(_) = vm.code[code].bytecode.ops[op as usize] {
            let send = vm.code[code].ip(op);
            vm.site_mut(send.site()).0.feedback.iter_mut().for_each(|seen| seen.watch_again(send));
        }
        if !self.count_failure(vm, owner) {
            return;
        }
        let cache = &mut self.cache;
        match guess {
            Speculation::Types => self.deopts.ops.entry((code, op)).or_default().type_failures += 1,
            Speculation::ImmediateDouble => {
                cache.histories.entry(cache.compiled[&owner].entry).or_default().boxes_doubles =
                    true;
            }
            Speculation::Compilable => _ = self.deopts.never_inlined.insert(code),
            _ => {}
        }
    }

    fn count_failure(&mut self, vm: &mut Interpreter, id: CompiledId) -> bool {
        let (tolerance, cache) = (MAX_FALL_BACKS.min(vm.native.threshold()), &mut self.cache);
        self.tallies.fallbacks += 1;
        let compiled = cache.compiled.get_mut(&id).expect("code that runs is not freed");
        compiled.fall_backs = compiled.fall_backs.saturating_add(1);
        vm.log_native(|vm| format!("fell back from {}", name_at(vm, compiled.entry)));
        let retires = !compiled.is_retired && compiled.fall_backs > tolerance;
        if retires {
            vm.log_native(|vm| format!("retired {}", name_at(vm, compiled.entry)));
            cache.histories.entry(compiled.entry).or_default().failures += 1;
            self.retire_code(id, vm.native.threshold() / RECOMPILE_DIVISOR);
        }
        retires
    }

    #[cold]
    fn note_outdated(&mut self, vm: &mut Interpreter, stub: Ip) {
        let (id, tolerance) =
            (vm.native.stubs[&stub.address()].owner, MAX_FALL_BACKS.min(vm.native.threshold()));
        self.tallies.outdated_sends += 1;
        let compiled = self.cache.compiled.get_mut(&id).expect("code that runs is not freed");
        compiled.outdated_sends = compiled.outdated_sends.saturating_add(1);
        if compiled.outdated_sends <= tolerance {
            return;
        }
        // A loop would otherwise never leave the old code.
        vm.native.is_abandoned = true;
        if !compiled.is_retired {
            self.tallies.outdated_pieces += 1;
            self.cache.histories.entry(compiled.entry).or_default().outdatings += 1;
            self.retire_code(id, vm.native.threshold() / RECOMPILE_DIVISOR);
        }
    }

    fn free_retired_code(&mut self, vm: &mut Interpreter, top: Option<Frame>) {
        if self.cache.retired.is_empty() {
            return;
        }
        let first = top.map(|top| top.caller(vm.runtime.heap.shape().link_tag()));
        let callers = first.into_iter().flat_map(|Step(ip, frame)| vm.callers(ip, frame));
        let mut in_use: FxHashSet<_> =
            callers.filter_map(|step| Some(vm.native.stub(step.0)?.owner)).collect();
        in_use.extend(self.cache.retired.iter().filter(|id| {
            let mut stubs = self.cache.compiled[id].stubs.iter();
            stubs.any(|stub| vm.native.stubs[&stub.address()].frozen_frames.get() > 0)
        }));
        let unused: Vec<_> = self.cache.retired.extract_if(.., |id| !in_use.contains(id)).collect();
        unused.into_iter().for_each(|id| self.free(vm, id));
    }

    fn free_code_unless(&mut self, vm: &mut Interpreter, is_live: &dyn Fn(CodeId) -> bool) {
        let dead = self.cache.compiled.iter().filter(|(_, compiled)| !is_live(compiled.code));
        dead.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.free(vm, id));
        let cache = &mut self.cache;
        cache.retired.retain(|id| cache.compiled.contains_key(id));
        cache.by_code.retain(|&code, _| is_live(code));
        cache.histories.retain(|&entry, _| is_live(vm.locate(entry).0));
        self.deopts.ops.retain(|&(code, _), _| is_live(code));
        self.deopts.never_inlined.retain(|&code| is_live(code));
    }

    fn add_uses_of(&self, code: CodeId, uses: &mut Vec<Used>) {
        let ids = self.cache.by_code.get(&code).into_iter().flatten();
        uses.extend(ids.flat_map(|id| &self.cache.compiled[id].uses));
    }

    fn listings(&mut self) -> &mut Option<String> {
        &mut self.listings
    }

    fn bytes(&self) -> usize {
        self.cache.bytes + self.cache.dependents.bytes()
    }

    fn report(&self, counters: &mut Counters) {
        let tallies = &self.tallies;
        let named = [
            ("native_compilations", tallies.compilations),
            ("native_compile_ns", tallies.compile_time.as_nanos() as u64),
            ("native_code_bytes", tallies.code_bytes),
            ("native_freed_bytes", tallies.freed_bytes),
            ("native_fallbacks", tallies.fallbacks),
            ("native_invalidations", tallies.invalidations),
            ("native_outdated_sends", tallies.outdated_sends),
            ("native_outdated_pieces", tallies.outdated_pieces),
        ];
        counters.extend(named.map(|(name, count)| (name.to_owned(), count)));
    }
}
