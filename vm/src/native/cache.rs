//! The pieces of machine code that exist, what each relies on, and who calls whom directly.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry::Occupied;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::Assembly;
use super::backend::{Demand, Product};
use super::builder::Dependencies;
use super::graph::Memory;
use super::lowering::Callee;
use super::machine::{Loader, MachineCode};
use super::origins::Origins;
use super::speculation::DeoptPoint;
use super::transitions::{lead_to_code, new_instruction};
use crate::base::{block_of, entries_of};
use crate::classes::Dependents;
use crate::compiler::Register;
use crate::interpreter::raw::{Frame, Ip, Step};
use crate::interpreter::tiering::{CompiledId, Origin, Stub};
use crate::interpreter::{CodeId, Interpreter, Used};
use crate::object::WORD;

/// A piece from when its graph is built.
pub(super) struct Piece {
    pub code: CodeId,
    /// The hotness counter at which it starts.
    pub entry: Ip,
    /// `None` if that is a loop's.
    pub operands: Option<Register>,
    /// Of its stubs.
    pub table: usize,
    pub dependencies: Dependencies,
    pub demand: Demand,
}

pub(super) struct Compiled {
    pub piece: Piece,
    machine: MachineCode,
    origins: Origins,
    writes: Option<Memory>,
    pub deopt_points: Vec<DeoptPoint>,
    pub fall_backs: u32,
    pub outdated_sends: u32,
    /// Retired code is neither entered nor resumed, but frames may still need its stubs.
    pub is_retired: bool,
    pub is_invalid: bool,
}

#[derive(Default)]
pub(super) struct CodeCache {
    /// Made with the first piece.
    loader: Option<Loader>,
    /// Those that have no machine code yet. What they assume is on record all the same.
    pub pending: FxHashMap<CompiledId, Piece>,
    pub compiled: FxHashMap<CompiledId, Compiled>,
    pub dependents: Dependents<CompiledId>,
    /// By a unit's first instruction, the code that calls it directly.
    callers: FxHashMap<Ip, FxHashSet<CompiledId>>,
    by_code: FxHashMap<CodeId, Vec<CompiledId>>,
    by_address: BTreeMap<usize, CompiledId>,
    retired: Vec<CompiledId>,
    /// The footprint of what is compiled.
    bytes: usize,
    pub made_bytes: u64,
    pub freed_bytes: u64,
}

impl CodeCache {
    pub fn load_glue(&mut self, vm: &mut Interpreter, glue: &[Assembly; 3]) {
        self.loader = self.loader.take().or_else(|| Loader::new(glue));
        if let Some(loader) = &self.loader {
            (vm.native.gate, vm.native.code_space) = (loader.gate(), loader.addresses());
        }
    }

    pub fn add_pending(&mut self, id: CompiledId, piece: Piece) {
        self.dependents.add(id, piece.dependencies.assumptions.iter().copied());
        self.pending.insert(id, piece);
    }

    /// Forgets a piece, if it is still waiting for its machine code. Answers its hotness counter.
    pub fn cancel(&mut self, vm: &mut Interpreter, id: CompiledId) -> Option<Ip> {
        let piece = self.pending.remove(&id)?;
        self.dependents.remove(id, piece.dependencies.assumptions);
        vm.native.stubs.free(piece.table);
        Some(piece.entry)
    }

    /// The code that a call of the unit runs now.
    fn for_calls_of(&self, code: CodeId) -> Option<&Compiled> {
        let pieces = self.by_code.get(&code)?.iter().map(|id| &self.compiled[id]);
        pieces.into_iter().find(|it| !it.is_retired && it.piece.operands.is_some())
    }

    pub fn writes_of(&self, code: CodeId) -> Option<Memory> {
        self.for_calls_of(code)?.writes
    }

    /// Whether a callee has gained code that writes more than the piece allows for.
    pub fn misjudges_callee(&self, piece: &Piece) -> bool {
        piece.dependencies.callee_writes.iter().any(|(&callee, believed)| {
            self.for_calls_of(callee)
                .is_some_and(|it| !it.writes.is_some_and(|writes| believed.includes(writes)))
        })
    }

    pub fn callers_of(&self, entry: Ip) -> Vec<CompiledId> {
        self.callers.get(&entry).into_iter().flatten().copied().collect()
    }

    /// Gives a pending piece its machine code. `None` if there is no executable memory.
    pub fn install(
        &mut self,
        vm: &mut Interpreter,
        id: CompiledId,
        name: &str,
        product: Product,
    ) -> Option<()> {
        let Product { assembly, callees, tables, origins, writes } = product;
        let entry_of =
            |callee| if let Callee::Unit(code) = callee { Some(vm.code[code].ip(0)) } else { None };
        let callees: Vec<_> = callees.into_iter().map(entry_of).collect();
        let machine =
            self.loader.as_ref()?.load((name, &assembly), self.pending[&id].entry, &callees)?;
        let piece = self.pending.remove(&id).expect("it is pending");
        let (entry, roots) = (piece.entry, Rc::<[_]>::from(&piece.dependencies.roots[..]));
        let stubs = tables.stubs.into_iter().map(|plan| {
            Stub::new(new_instruction(vm, &plan), (id, piece.code), roots.clone(), plan)
        });
        let stubs: Vec<_> = stubs.collect();
        let widest = stubs.iter().map(|stub| usize::from(stub.frame_size)).max().unwrap_or(0);
        vm.native.note_frame_sizes(widest * WORD, assembly.frame_bytes);
        vm.native.stubs.fill(piece.table, stubs, machine.address);
        let owned = piece.operands.unwrap_or(vm.code[piece.code].bytecode.frame_size);
        lead_to_code(entry, machine.address, owned, piece.operands.unwrap_or(0));

        self.patch_callers(entry);
        self.by_code.entry(piece.code).or_default().push(id);
        self.by_address.insert(machine.address, id);
        machine.callees().for_each(|callee| _ = self.callers.entry(callee).or_default().insert(id));
        self.made_bytes += machine.bytes as u64;
        let (deopt_points, (fall_backs, outdated_sends, is_retired, is_invalid)) =
            (tables.deopt_points, Default::default());
        let compiled = Compiled {
            piece,
            machine,
            origins,
            writes,
            deopt_points,
            fall_backs,
            outdated_sends,
            is_retired,
            is_invalid,
        };
        self.bytes += Self::bytes_of(vm, &compiled);
        self.compiled.insert(id, compiled);
        Some(())
    }

    /// Its hotness counter must already lead back to the interpreter.
    pub fn retire(&mut self, vm: &Interpreter, id: CompiledId) {
        let compiled = self.compiled.get_mut(&id).expect("it is in the cache");
        compiled.is_retired = true;
        vm.native
            .stubs
            .of(compiled.piece.table)
            .iter()
            .for_each(|stub| stub.ip().set_machine_code(0));
        self.retired.push(id);
        self.patch_callers(self.compiled[&id].piece.entry);
    }

    /// The unit that starts at `entry` has gained or lost its code.
    fn patch_callers(&mut self, entry: Ip) {
        for id in self.callers.get(&entry).into_iter().flatten() {
            let caller = self.compiled.get_mut(id).expect("freed code is no caller");
            if let (Some(loader), false) = (&self.loader, caller.is_retired) {
                loader.patch(&mut caller.machine, entry);
            }
        }
    }

    fn bytes_of(vm: &Interpreter, compiled: &Compiled) -> usize {
        let stubs: usize = vm.native.stubs.of(compiled.piece.table).iter().map(Stub::bytes).sum();
        let lists = block_of::<DeoptPoint>(compiled.deopt_points.len())
            + entries_of::<Used>(compiled.piece.dependencies.uses.len())
            + compiled.origins.bytes();
        compiled.machine.bytes + entries_of::<Compiled>(1) + stubs + lists
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.dependents.bytes()
    }

    pub fn free(&mut self, vm: &mut Interpreter, id: CompiledId) {
        let compiled = self.compiled.remove(&id).expect("it is freed once");
        self.bytes -= Self::bytes_of(vm, &compiled);
        vm.native.stubs.free(compiled.piece.table);
        self.by_address.remove(&compiled.machine.address);
        self.retired.retain(|&other| other != id);
        if let Occupied(mut pieces) = self.by_code.entry(compiled.piece.code) {
            pieces.get_mut().retain(|&other| other != id);
            if pieces.get().is_empty() {
                pieces.remove();
            }
        }
        for callee in compiled.machine.callees() {
            if let Occupied(mut callers) = self.callers.entry(callee) {
                callers.get_mut().remove(&id);
                if callers.get().is_empty() {
                    callers.remove();
                }
            }
        }
        self.dependents.remove(id, compiled.piece.dependencies.assumptions);
        self.freed_bytes += compiled.machine.bytes as u64;
    }

    /// The retired pieces that no frozen frame needs, nor any caller of the interpreted frame `top`.
    pub fn unused(&self, vm: &Interpreter, top: Option<Frame>) -> Vec<CompiledId> {
        if self.retired.is_empty() {
            return Vec::new();
        }
        let first = top.map(|top| top.caller(vm.runtime.heap.shape().link_tag()));
        let callers = first.into_iter().flat_map(|Step(ip, frame)| vm.callers(ip, frame));
        let running: FxHashSet<_> =
            callers.filter_map(|step| Some(vm.native.stub(step.0)?.owner)).collect();
        let is_frozen = |id| {
            vm.native
                .stubs
                .of(self.compiled[id].piece.table)
                .iter()
                .any(|it| it.frozen_frames.get() > 0)
        };
        self.retired.iter().filter(|id| !running.contains(id) && !is_frozen(*id)).copied().collect()
    }

    pub fn uses_of(&self, code: CodeId) -> impl Iterator<Item = &Used> {
        let ids = self.by_code.get(&code).into_iter().flatten();
        ids.flat_map(|id| &self.compiled[id].piece.dependencies.uses)
    }

    pub fn origin(&self, address: usize) -> Option<Origin> {
        let (start, id) = self.by_address.range(..=address).next_back()?;
        let (compiled, offset) = (&self.compiled[id], address - start);
        (offset < compiled.machine.bytes).then(|| compiled.origins.at(offset))
    }
}
