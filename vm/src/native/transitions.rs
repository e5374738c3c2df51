//! How control passes between the interpreter and native code.
//!
//! Native code that cannot go on answers zero, and so do its callers. By then their frames have been
//! [copied](crate::interpreter::tiering::unwinding), and the innermost says what the interpreter is to do.

use super::machine;
use crate::base::Symbol;
use crate::classes::{Reach, Selector};
use crate::compiler::{LINK_SLOTS, Op, Register};
use crate::interpreter::invocation::Invocation;
use crate::interpreter::raw::{Buffer, COUNTER, Frame, Ip, Payload, SEND, SHORT, Step, entry_of};
use crate::interpreter::tiering::feedback::ValueType;
use crate::interpreter::tiering::{Action, IN_REGISTERS, StubPlan, Target};
use crate::interpreter::{Interpreter, NO_HOME};
use crate::object::{MethodId, Value};

/// Has the hotness counter run the code. That takes over `owned` slots of the frame, of which the first are `operands`.
pub(super) fn lead_to_code(entry: Ip, address: usize, owned: Register, operands: Register) {
    entry.set_machine_code(address);
    entry.set_operands(&[owned, operands]);
    entry.set_handler(enter);
}

fn enter(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    for index in IN_REGISTERS..ip.operand(1).into() {
        vm.native.operands[index] = frame.get(index);
    }
    vm.native.stack_floor = vm.stack_floor_for(frame);
    run(ip, frame, vm, ip.operand(0))
}

#[inline(always)]
fn run(ip: Ip, frame: Frame, vm: &mut Interpreter, owned: Register) -> Step {
    vm.native.entered = frame;
    let answer = machine::call(vm, frame, ip);
    if answer == 0 {
        return go_on_in_interpreter(ip, frame, vm, owned);
    }
    let shape = vm.runtime.heap.shape();
    let Step(send, caller) = frame.caller(shape.link_tag());
    vm.runtime.heap.vacate(shape, frame.slots(owned));
    vm.runtime.heap.store_retained(shape, caller.slot(send.operand(0)), Value::from_bits(answer));
    Step(send.skip(SEND), caller)
}

#[inline(never)]
fn go_on_in_interpreter(entered: Ip, frame: Frame, vm: &mut Interpreter, owned: Register) -> Step {
    // Without any frame, there was no room on the stack to start.
    let Some((Step(stub, frame), action)) = vm.lay_out_frames(frame, owned) else {
        return Step(entered.skip(COUNTER), frame);
    };
    let Action::Call { target, operands, resumption, .. } = action else {
        let [value, mark] = [0, 1].map(|index| vm.native.operands[index]);
        let step =
            (action == Action::ReturnToHome).then(|| vm.return_to_home(stub, frame, value, mark));
        return step.flatten().unwrap_or_else(|| fall_back(stub, frame, vm));
    };
    if resumption.is_none() {
        vm.with_jit(|jit, vm| jit.note_interrupted(vm, stub));
    }
    let call = Invocation::new(stub, frame, usize::from(operands) - 1, vm.runtime.heap.shape());
    let step = match target {
        Target::Unit(code) => vm.push_frame(call, vm.code[code].ip(0)),
        Target::Closure => vm.push_frame(call, entry_of(call.operand(0))),
        Target::Found { expects } => invoke_found(vm, call, expects),
        Target::Method(method) => match vm.native.failure.take() {
            Some(trap) => vm.fail(call, trap),
            None => vm.invoke(call, method),
        },
    };
    vm.note_call_from_native_code(step);
    step
}

/// A site that `expects` has run in line every method of that kind that it knew of.
fn invoke_found(vm: &mut Interpreter, call: Invocation, expects: bool) -> Step {
    let (detoured, found) = (vm.native.detoured.take(), MethodId(vm.native.found as u32));
    let is_unexpected = detoured.is_none() && expects && vm.runs_in_line(found);
    if is_unexpected {
        let (ty, site) = (ValueType::of(call.operand(0)), vm.site_mut(call.ip.site()).0);
        site.feedback.iter_mut().for_each(|feedback| _ = feedback.add_receiver(ty));
    }
    if is_unexpected || detoured.is_some() {
        vm.with_jit(|jit, vm| jit.note_outdated(vm, call.ip));
    }
    vm.invoke(call, detoured.unwrap_or(found))
}

fn fall_back(stub: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    // The interpreter does the op again, and finds these out for itself.
    (vm.native.detoured, vm.native.failure) = (None, None);
    vm.with_jit(|jit, vm| jit.note_fall_back(vm, stub));
    vm.rebuild_top_frame(stub, frame, 0).unwrap_or_else(|trap| vm.halt(stub, frame, 0, trap))
}

/// The handler after a stub, to which its callee returns.
fn resume(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    let stub = ip.send_before();
    if stub.machine_code() == 0 {
        return match vm.rebuild_top_frame(stub, frame, 1) {
            Ok(Step(send, frame)) => Step(send.skip(SEND), frame),
            Err(trap) => vm.halt(stub, frame, 1, trap),
        };
    }
    // The slot gives up its count, as a native callee does.
    let slot = frame.slot(stub.window());
    (vm.native.result, vm.native.resumed, vm.native.stack_floor) =
        (slot.get(), stub.resumption(), usize::MAX);
    slot.overwrite(Value::NIL);
    run(stub, frame, vm, stub.window() - LINK_SLOTS)
}

/// The instruction for a stub. It is laid out as a send, so that the interpreter can call from it and return to it.
pub(super) fn new_instruction(vm: &Interpreter, plan: &StubPlan) -> Buffer {
    let (buffer, top) =
        (Buffer::new(SEND + SHORT), plan.snapshot.frames.last().expect("a snapshot has a frame"));
    let (stub, code) = (buffer.at(0), &vm.code[top.code]);
    if let Op::Send(_) = code.bytecode.ops[top.op as usize] {
        stub.set_site(code.ip(top.op).site());
    }
    stub.set_selector(match plan.action {
        Action::Call { selector, .. } => selector,
        _ => Selector::new(Symbol::ESCAPED_BLOCK, Reach::Dictionaries),
    });
    stub.set_operands(&[plan.window()]);
    stub.set_window(plan.window());
    stub.set_home(plan.home.unwrap_or(NO_HOME));
    stub.skip(SEND).set_handler(resume);
    buffer
}
