//! Compiled units. Each is compiled and linked when it is first needed.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::time::Instant;

use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use super::raw::{Buffer, Ip};
use super::{Callee, Interpreter};
use crate::base::{Dialect, Error};
use crate::classes::{Body, COMPILED_METHOD_BYTES};
use crate::compiler::{Bytecode, Environment, Label, Op, Unit, Version, compile, disassemble};
use crate::heap::Root;
use crate::object::{ClassId, MethodId, Value};
use crate::syntax::{ExpressionId, ScopeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CodeId(u32);
entity_impl!(CodeId);

/// Why a send lies outside a unit's instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Signals an Error from an op that need be no send. Its window lies above the whole frame.
    Signal,
    /// Does just what the op, a send, does. A frame's link to it is a mark on that frame.
    Mark,
}

pub(crate) struct Code {
    pub(crate) method: MethodId,
    pub(crate) unit: Unit,
    pub(crate) version: Version,
    pub(crate) bytecode: Bytecode,
    pub(crate) buffer: Buffer,
    /// The word at which each op's instruction starts.
    pub(crate) starts: Vec<u32>,
    /// The guarded version, once a frame has needed it.
    pub(crate) guarded: Option<CodeId>,
    pub(super) stand_ins: FxHashMap<(usize, Purpose), Buffer>,
    /// Its share of the footprint.
    pub(super) bytes: usize,
}

impl Code {
    pub(crate) fn ip(&self, op: Label) -> Ip {
        self.buffer.at(self.starts[op as usize])
    }

    /// The instructions that have a site.
    pub(super) fn sends(&self) -> impl Iterator<Item = Ip> {
        let ops = self.bytecode.ops.iter().zip(0..).filter(|(op, _)| matches!(op, Op::Send(_)));
        ops.map(|(_, label)| self.ip(label)).chain(self.stand_ins.values().map(|it| it.at(0)))
    }
}

/// All linked code, and the ways to find it.
#[derive(Default)]
pub(crate) struct CodeTable {
    pub(super) units: Slab<Code>,
    /// By the address of a unit's first instruction, or of one of its stand-ins.
    pub(super) by_address: BTreeMap<usize, CodeId>,
    pub(super) by_class: FxHashMap<ClassId, FxHashSet<CodeId>>,
    pub(super) methods: SecondaryMap<MethodId, Compiled>,
    /// Every version of a method shares its literals.
    pub(super) literals: FxHashMap<(MethodId, ExpressionId), Root>,
}

/// What has been made of a method so far. Each part is made on first use.
#[derive(Clone, Copy, Default)]
pub(super) struct Compiled {
    pub code: Option<CodeId>,
    pub callee: Option<Callee>,
}

const _: () = assert!(size_of::<Compiled>() == COMPILED_METHOD_BYTES);

impl Index<CodeId> for CodeTable {
    type Output = Code;

    fn index(&self, id: CodeId) -> &Code {
        &self.units[id.index()]
    }
}

impl IndexMut<CodeId> for CodeTable {
    fn index_mut(&mut self, id: CodeId) -> &mut Code {
        &mut self.units[id.index()]
    }
}

impl CodeTable {
    pub(super) fn ids(&self) -> Vec<CodeId> {
        self.units.iter().map(|(index, _)| CodeId::new(index)).collect()
    }

    pub(super) fn of_class(&self, class: ClassId) -> Vec<CodeId> {
        self.by_class.get(&class).into_iter().flatten().copied().collect()
    }

    pub(super) fn forget_callees_of(&mut self, class: ClassId) {
        for id in self.of_class(class) {
            let method = self[id].method;
            self.methods[method].callee = None;
        }
    }

    /// The unit and the op of the instruction or the stand-in at `address`.
    pub(super) fn op_at(&self, address: usize) -> Option<(CodeId, usize)> {
        let id = self.containing(address)?;
        let code = &self[id];
        if code.buffer.contains(address) {
            return Some((
                id,
                code.starts.partition_point(|&start| code.buffer.at(start).address() < address),
            ));
        }
        code.stand_ins
            .iter()
            .find(|(_, buffer)| buffer.contains(address))
            .map(|(&(op, _), _)| (id, op))
    }

    /// The block whose closures hold that entry.
    pub(crate) fn of_closure(&self, entry: Value) -> Option<CodeId> {
        self.containing(Ip::address_in(entry))
    }

    /// Takes any address at all.
    pub(super) fn containing(&self, address: usize) -> Option<CodeId> {
        let (&start, &id) = self.by_address.range(..=address).next_back()?;
        (start == address || self[id].buffer.contains(address)).then_some(id)
    }
}

impl Interpreter {
    /// The unit and the op of any instruction.
    pub(crate) fn locate(&self, ip: Ip) -> (CodeId, usize) {
        self.code.op_at(ip.address()).expect("the instruction is linked")
    }
}

impl Interpreter {
    fn method_unit(&self, method: MethodId) -> Option<Unit> {
        let Body::Source(syntax) = &self.runtime.classes[method].body else { return None };
        let inlinable = self.runtime.classes.intrinsics.validity.controls;
        Some(Unit {
            syntax: syntax.clone(),
            scope: ScopeId::METHOD,
            captures: Default::default(),
            is_preemptive: self.counts_steps,
            inlinable,
        })
    }

    pub(crate) fn method_code(&mut self, method: MethodId) -> Result<CodeId, Error> {
        if let Some(code) = self.code.methods[method].code {
            return Ok(code);
        }
        let unit = self.method_unit(method).expect("only methods with a source have code");
        let code = self.add_code(method, unit, Version::Fast)?;
        Ok(*self.code.methods[method].code.insert(code))
    }

    #[inline]
    pub(crate) fn entry(&mut self, method: MethodId) -> Result<Ip, Error> {
        self.method_code(method).map(|code| self.code[code].buffer.at(0))
    }

    /// The entry that the closures of an op hold. Their block is compiled when first asked for.
    pub(crate) fn block_entry(&mut self, id: CodeId, op: Label) -> Result<Value, Error> {
        let code = &self.code[id];
        let (ip, Op::Closure { block, .. }) = (code.ip(op), &code.bytecode.ops[op as usize]) else {
            unreachable!("only closures have blocks")
        };
        if ip.block_entry().bits() == 0 {
            let unit = code.bytecode.blocks[*block as usize].clone();
            let (arity, syntax) = (unit.arity(), &unit.syntax);
            let place = (self.runtime.classes.dialect == Dialect::St80)
                .then(|| (syntax.source.clone(), syntax.tree[unit.scope].position));
            let block = self.add_code(code.method, unit, Version::Fast)?;
            ip.set_block_entry(self.code[block].ip(0).as_value());
            self.runtime.block_places.extend(place.map(|it| (ip.block_entry(), it)));
            if ClassId::of_block(arity) == ClassId::BLOCK {
                self.runtime.block_arities.insert(ip.block_entry(), arity);
            }
        }
        Ok(ip.block_entry())
    }

    fn bytecode(&self, method: MethodId, unit: &Unit, version: Version) -> Result<Bytecode, Error> {
        let method = &self.runtime.classes[method];
        let holder = &self.runtime.classes[method.holder];
        let (classes, source) = (&self.runtime.classes, &*unit.syntax.source);
        let environment = Environment {
            fields: &holder.fields,
            first_field: holder.first_field(),
            global: &|name| classes.global_in(method, source, name),
            assignment: &|name| classes.assignment_in(method, source, name),
            arity: &|selector| self.runtime.classes.symbols.arity(selector),
            // Inlining changes how often blocks and the kernel's methods are called, and must not
            // change the schedule. A sandbox cannot leave them out.
            counts_calls: self.runtime.options.sandbox.is_some()
                || unit.scope == ScopeId::METHOD && !classes.is_core(method.holder),
            counts_hotness: self.native.options.is_some(),
            special: &self.runtime.classes.intrinsics.selectors,
            optimizations: self.runtime.options.optimizations,
        };
        compile(unit, version, &environment)
    }

    pub(crate) fn add_code(
        &mut self,
        method: MethodId,
        unit: Unit,
        version: Version,
    ) -> Result<CodeId, Error> {
        let unit = Unit { is_preemptive: self.counts_steps, ..unit };
        let start = Instant::now();
        let bytecode = self.bytecode(method, &unit, version);
        let code = bytecode.and_then(|bytecode| self.link(method, unit, version, bytecode));
        self.runtime.classes.tallies.compile_time += start.elapsed();
        code
    }

    /// The bytecode of a method, and of each block that it does not inline.
    pub(crate) fn disassemble_method(&self, method: MethodId) -> Result<String, Error> {
        let name = self.runtime.classes.method_name(method);
        let Some(unit) = self.method_unit(method) else {
            return Ok(format!("{name}: primitive\n"));
        };
        let (mut text, mut pending) = (String::new(), vec![(name, unit)]);
        while let Some((name, unit)) = pending.pop() {
            let bytecode = self.bytecode(method, &unit, Version::Fast)?;
            text += &format!("{name}: {} registers\n", bytecode.frame_size);
            text += &disassemble(&unit, &bytecode, &self.runtime.classes.symbols);
            let blocks = bytecode.blocks.into_iter().enumerate().rev();
            pending.extend(blocks.map(|(index, block)| (format!("{name} block {index}"), block)));
        }
        Ok(text)
    }

    pub(crate) fn unit_name(&self, code: CodeId) -> String {
        let code = &self.code[code];
        format!(
            "{}{}",
            if code.unit.scope == ScopeId::METHOD { "" } else { "[] in " },
            self.runtime.classes.method_name(code.method)
        )
    }
}
