//! A short way to write Cranelift's IR, in which nearly every value is a word.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, Function, InsertBuilder, InstBuilder, MemFlagsData, SigRef,
    Signature, SourceLoc, StackSlot, StackSlotData, StackSlotKind, Type,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;

use super::Setting;
use crate::interpreter::tiering::{IN_REGISTERS, InLine};
use crate::interpreter::{CodeId, Interpreter};
use crate::native::graph::PlaceId;
use crate::native::origins;
use crate::object::{Tag, WORD};

/// A value in the generated code.
pub(super) type Ssa = ir::Value;

/// How pieces call one another. It keeps no register, so a piece saves only what it needs, and only where it calls.
pub(super) const PIECES: CallConv = CallConv::Winch;
/// The most that a helper takes, besides the VM.
pub(super) const HELPER_ARGUMENTS: usize = 4;

/// What a direct call leads to.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::native) enum Callee {
    Unit(CodeId),
    /// See [`glue`](super::glue).
    Detour,
}

pub(super) struct Assembler<'a> {
    cursor: FuncCursor<'a>,
    /// By the convention and the number of words that they take.
    signatures: FxHashMap<(CallConv, usize), SigRef>,
    host: CallConv,
    vm_address: usize,
    /// That address as a value, while one is at hand.
    vm: Option<Ssa>,
    /// Where values are saved. It grows as they are.
    slots: StackSlot,
    pub parameters: Vec<Ssa>,
    /// As the function numbers them.
    pub callees: Vec<Callee>,
}

fn signature(convention: CallConv, parameters: usize) -> Signature {
    let mut signature = Signature::new(convention);
    signature.params = vec![AbiParam::new(I64); parameters];
    signature.returns.extend((convention != CallConv::PreserveAll).then_some(AbiParam::new(I64)));
    signature
}

fn block_arguments(values: &[Ssa]) -> Vec<BlockArg> {
    values.iter().copied().map(BlockArg::Value).collect()
}

/// In bytes.
pub(super) fn words(count: impl Into<usize>) -> usize {
    count.into() * WORD
}

impl<'a> Assembler<'a> {
    pub fn new(
        function: &'a mut Function,
        (convention, count): (CallConv, usize),
        vm_address: usize,
        host: CallConv,
    ) -> Self {
        function.signature = signature(convention, count);
        let start = function.dfg.make_block();
        let parameters = (0..count).map(|_| function.dfg.append_block_param(start, I64)).collect();
        let slots = function.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            0,
            WORD.ilog2() as u8,
        ));
        let (cursor, (signatures, callees)) = (FuncCursor::new(function), Default::default());
        let mut asm =
            Self { cursor, signatures, host, vm_address, vm: None, slots, parameters, callees };
        asm.switch_to(start);
        asm
    }

    pub fn for_piece(function: &'a mut Function, setting: &Setting, host: CallConv) -> Self {
        let count = setting.operands.map_or(0, |count| IN_REGISTERS.min(count.into()));
        Self::new(function, (PIECES, count), setting.vm, host)
    }

    pub fn set_origin(&mut self, place: PlaceId, work: InLine) {
        self.cursor.set_srcloc(SourceLoc::new(origins::encode(place, work)));
        self.vm = None;
    }

    pub fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    pub fn block(&self) -> Block {
        self.cursor.current_block().expect("code goes into a block")
    }

    pub fn is_cold(&self) -> bool {
        self.is_cold_block(self.block())
    }

    pub fn is_cold_block(&self, block: Block) -> bool {
        self.cursor.func.layout.is_cold(block)
    }

    /// A block that is as rarely run as the present one.
    pub fn new_block(&mut self) -> Block {
        self.new_block_as(self.is_cold())
    }

    pub fn new_block_as(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    pub fn parameter(&mut self, block: Block, kind: Type) -> Ssa {
        self.cursor.func.dfg.append_block_param(block, kind)
    }

    /// A block at which paths meet with one word.
    pub fn new_join(&mut self) -> (Block, Ssa) {
        let block = self.new_block();
        (block, self.parameter(block, I64))
    }

    pub fn new_cold_join(&mut self) -> (Block, Ssa) {
        let block = self.new_block_as(true);
        (block, self.parameter(block, I64))
    }

    pub fn switch_to(&mut self, block: Block) {
        self.vm = None;
        if !self.cursor.func.layout.is_block_inserted(block) {
            self.cursor.func.layout.append_block(block);
        }
        self.cursor.goto_bottom(block);
    }

    pub fn jump(&mut self, target: Block, arguments: &[Ssa]) {
        self.ins().jump(target, &block_arguments(arguments));
    }

    /// Jumps with `argument` to the target at `index`.
    pub fn jump_by_table(&mut self, index: Ssa, targets: &[Block], argument: Ssa) {
        let (index, function) = (self.ins().ireduce(I32, index), &mut *self.cursor.func);
        let call = |&target: &Block| function.dfg.block_call(target, &[BlockArg::Value(argument)]);
        let calls: Vec<_> = targets.iter().map(call).collect();
        let (&last, others) = calls.split_last().expect("there is a target");
        let table = function.create_jump_table(ir::JumpTableData::new(last, others));
        self.ins().br_table(index, table);
    }

    /// Jumps, and goes on at the target.
    pub fn enter(&mut self, target: Block, arguments: &[Ssa]) {
        self.jump(target, arguments);
        self.switch_to(target);
    }

    /// Jumps if the condition's truth is `taken`, and else goes on in a new block.
    pub fn jump_if(&mut self, condition: Ssa, taken: bool, target: Block, arguments: &[Ssa]) {
        let next = self.new_block();
        self.branch(condition, taken, (target, arguments), next);
    }

    /// As `jump_if`, where going on is rare.
    pub fn mostly_jump_if(
        &mut self,
        condition: Ssa,
        taken: bool,
        target: Block,
        arguments: &[Ssa],
    ) {
        let next = self.new_block_as(true);
        self.branch(condition, taken, (target, arguments), next);
    }

    fn branch(&mut self, condition: Ssa, taken: bool, target: (Block, &[Ssa]), next: Block) {
        let (target, arguments) = (target.0, block_arguments(target.1));
        match taken {
            true => self.ins().brif(condition, target, &arguments, next, &[]),
            false => self.ins().brif(condition, next, &[], target, &arguments),
        };
        let vm = self.vm;
        self.switch_to(next);
        self.vm = vm;
    }

    pub fn word(&mut self, bits: u64) -> Ssa {
        self.ins().iconst(I64, bits as i64)
    }

    pub fn size(&mut self, size: usize) -> Ssa {
        self.word(size as u64)
    }

    pub fn plus(&mut self, value: Ssa, addend: i64) -> Ssa {
        if addend == 0 { value } else { self.ins().iadd_imm_s(value, addend) }
    }

    pub fn times(&mut self, value: Ssa, factor: usize) -> Ssa {
        match factor.is_power_of_two() {
            true => self.ins().ishl_imm_s(value, i64::from(factor.ilog2())),
            false => self.ins().imul_imm_s(value, factor as i64),
        }
    }

    pub fn compare(&mut self, condition: IntCC, value: Ssa, bits: u64) -> Ssa {
        self.ins().icmp_imm_s(condition, value, bits as i64)
    }

    pub fn has_tag(&mut self, value: Ssa, Tag { mask, bits }: Tag) -> Ssa {
        let masked = self.ins().band_imm_s(value, mask as i64);
        match mask.is_power_of_two() && bits == mask {
            true => self.compare(IntCC::NotEqual, masked, 0),
            false => self.compare(IntCC::Equal, masked, bits),
        }
    }

    pub fn load(&mut self, base: Ssa, offset: usize) -> Ssa {
        self.ins().load(I64, MemFlagsData::trusted(), base, offset as i32)
    }

    /// Loads 32 bits, as a word.
    pub fn load_half(&mut self, base: Ssa, offset: usize) -> Ssa {
        self.ins().uload32(MemFlagsData::trusted(), base, offset as i32)
    }

    /// 32 bits from memory, and others to compare them with.
    pub fn halves(&mut self, base: Ssa, offset: usize, bits: u32) -> (Ssa, Ssa) {
        let half = self.ins().load(I32, MemFlagsData::trusted(), base, offset as i32);
        (half, self.ins().iconst(I32, i64::from(bits)))
    }

    pub fn half_equals(&mut self, base: Ssa, offset: usize, bits: u32) -> Ssa {
        let (half, bits) = self.halves(base, offset, bits);
        self.ins().icmp(IntCC::Equal, half, bits)
    }

    pub fn load_byte(&mut self, base: Ssa, offset: usize) -> Ssa {
        self.ins().uload8(I64, MemFlagsData::trusted(), base, offset as i32)
    }

    pub fn store(&mut self, value: Ssa, base: Ssa, offset: usize) {
        self.ins().store(MemFlagsData::trusted(), value, base, offset as i32);
    }

    pub fn store_byte(&mut self, value: Ssa, base: Ssa, offset: usize) {
        self.ins().istore8(MemFlagsData::trusted(), value, base, offset as i32);
    }

    pub fn store_half(&mut self, value: Ssa, base: Ssa, offset: usize) {
        self.ins().istore32(MemFlagsData::trusted(), value, base, offset as i32);
    }

    /// The interpreter's address. It is a constant, which spares a register.
    pub fn vm(&mut self) -> Ssa {
        let vm = self.vm.unwrap_or_else(|| self.size(self.vm_address));
        *self.vm.insert(vm)
    }

    pub fn load_from_vm(&mut self, offset: usize) -> Ssa {
        let vm = self.vm();
        self.load(vm, offset)
    }

    pub fn store_in_vm(&mut self, value: Ssa, offset: usize) {
        let vm = self.vm();
        self.store(value, vm, offset);
    }

    /// Answers the sum.
    pub fn add_in_vm(&mut self, offset: usize, addend: i64) -> Ssa {
        let old = self.load_from_vm(offset);
        let new = self.plus(old, addend);
        self.store_in_vm(new, offset);
        new
    }

    /// Leaves values where the VM looks for the operands of a call, from the `first` on.
    pub fn store_operands(&mut self, first: usize, values: &[Ssa]) {
        for (index, &value) in (first..).zip(values) {
            self.store_in_vm(value, offset_of!(Interpreter, native.operands) + words(index));
        }
    }

    /// Returns without having started, so that the interpreter makes the call.
    pub fn refuse_call(&mut self) {
        self.store_operands(0, &self.parameters.clone());
        let none = self.word(0);
        self.ins().return_(&[none]);
    }

    pub fn saved_slots(&mut self) -> Ssa {
        let slots = self.slots;
        self.ins().stack_addr(I64, slots, 0)
    }

    pub fn save(&mut self, value: Ssa, slot: usize) {
        let size = &mut self.cursor.func.sized_stack_slots[self.slots].size;
        *size = (words(slot + 1) as u32).max(*size);
        let slots = self.saved_slots();
        self.store(value, slots, words(slot));
    }

    pub fn load_saved(&mut self, kind: Type, slot: usize) -> Ssa {
        let slots = self.saved_slots();
        self.ins().load(kind, MemFlagsData::trusted(), slots, words(slot) as i32)
    }

    pub fn reinterpret(&mut self, value: Ssa, kind: Type) -> Ssa {
        self.ins().bitcast(kind, MemFlagsData::new(), value)
    }

    fn signature_for(&mut self, convention: CallConv, count: usize) -> SigRef {
        let import = || self.cursor.func.import_signature(signature(convention, count));
        *self.signatures.entry((convention, count)).or_insert_with(import)
    }

    fn call_at(&mut self, convention: CallConv, function: Ssa, arguments: &[Ssa]) -> Ssa {
        let signature = self.signature_for(convention, arguments.len());
        let call = self.ins().call_indirect(signature, function, arguments);
        self.vm = None;
        self.cursor.func.dfg.first_result(call)
    }

    /// The distance is in the instruction, where the loader puts it.
    fn call_directly(
        &mut self,
        convention: CallConv,
        callee: Callee,
        arguments: &[Ssa],
    ) -> ir::Inst {
        let index = self.callees.iter().position(|&it| it == callee).unwrap_or(self.callees.len());
        self.callees.extend((index == self.callees.len()).then_some(callee));
        let (signature, code) =
            (self.signature_for(convention, arguments.len()), &mut *self.cursor.func);
        let name = ir::ExternalName::user(
            code.declare_imported_user_function(ir::UserExternalName::new(0, index as u32)),
        );
        let callee = code.import_function(ir::ExtFuncData {
            name,
            signature,
            colocated: true,
            patchable: false,
        });
        self.vm = None;
        self.ins().call(callee, arguments)
    }

    pub fn call_piece_at(&mut self, code: Ssa, operands: &[Ssa]) -> Ssa {
        self.call_at(PIECES, code, operands)
    }

    pub fn call_piece(&mut self, callee: Callee, operands: &[Ssa]) -> Ssa {
        let call = self.call_directly(PIECES, callee, operands);
        self.cursor.func.dfg.first_result(call)
    }

    /// Calls a function that takes the VM and then `arguments`.
    pub fn call_helper_at(&mut self, function: Ssa, arguments: &[Ssa]) -> Ssa {
        let arguments = [&[self.vm()], arguments].concat();
        self.call_at(self.host, function, &arguments)
    }

    pub fn call_clobbering(&mut self, helper: usize, arguments: &[Ssa]) -> Ssa {
        let function = self.size(helper);
        self.call_helper_at(function, arguments)
    }

    /// On a rare path it keeps every register, so that the usual one has no need to save any.
    pub fn call(&mut self, helper: usize, arguments: &[Ssa]) -> Ssa {
        if !self.is_cold() {
            return self.call_clobbering(helper, arguments);
        }
        debug_assert!(arguments.len() <= HELPER_ARGUMENTS);
        let arguments = [&[self.size(helper)], arguments].concat();
        self.call_directly(CallConv::PreserveAll, Callee::Detour, &arguments);
        self.load_from_vm(offset_of!(Interpreter, native.result))
    }
}
