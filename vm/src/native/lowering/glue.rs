//! Three short functions that all pieces share.

use std::mem::offset_of;

use cranelift_codegen::ir::{Function, InstBuilder};
use cranelift_codegen::isa::CallConv;

use super::assembler::{Assembler, HELPER_ARGUMENTS, PIECES, words};
use crate::interpreter::Interpreter;
use crate::interpreter::tiering::IN_REGISTERS;

/// In this order:
///
/// - The *gate* lets Rust call a piece. It takes the piece's address and that of its operands.
/// - The *stand-in* is what a direct call leads to while its callee has no machine code.
/// - The *detour* calls a helper from a rare path. It keeps every register, so the usual path need not.
pub(in crate::native) fn glue(vm: usize, host: CallConv) -> [Function; 3] {
    let function = |convention, parameters, body: &dyn Fn(&mut Assembler)| {
        let mut function = Function::new();
        body(&mut Assembler::new(&mut function, (convention, parameters), vm, host));
        function
    };
    let gate = function(host, 2, &|asm| {
        let (code, frame) = (asm.parameters[0], asm.parameters[1]);
        let operands: Vec<_> =
            (0..IN_REGISTERS).map(|index| asm.load(frame, words(index))).collect();
        let answer = asm.call_piece_at(code, &operands);
        asm.ins().return_(&[answer]);
    });
    let stand_in = function(PIECES, IN_REGISTERS, &|asm| asm.refuse_call());
    let detour = function(CallConv::PreserveAll, 1 + HELPER_ARGUMENTS, &|asm| {
        let parameters = asm.parameters.clone();
        let answer = asm.call_helper_at(parameters[0], &parameters[1..]);
        asm.store_in_vm(answer, offset_of!(Interpreter, native.result));
        asm.ins().return_(&[]);
    });
    [gate, stand_in, detour]
}
