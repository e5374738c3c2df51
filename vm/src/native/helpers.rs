//! The functions that native code calls. Those that answer a word answer zero for a failure.
//!
//! None of them collects or runs Smalltalk, so native code keeps its values in registers around them.

// Native code only passes on the address of a primitive, and never calls it.
#![allow(improper_ctypes_definitions)]

use crate::compiler::Operator;
use crate::heap::{Outcome, When};
use crate::interpreter::raw::Ip;
use crate::interpreter::{Interpreter, boxed_function};
use crate::object::{ClassId, Field, Header, MethodId, Object, Slot, Value};
use crate::primitives::Function;

/// The address of one of these functions.
macro_rules! helper {
    ($function:ident $(, $constant:expr)?) => {
        ($crate::native::helpers::$function $(::<$constant>)? as *const ()).expose_provenance()
    };
}
pub(super) use helper;

/// The method for a send whose guard in line has no answer.
pub(super) extern "C" fn find_method(vm: &mut Interpreter, send: Ip, class: usize) -> usize {
    match vm.find_at(send, ClassId(class as u32)) {
        (method, false) => method.0 as usize,
        (method, true) => detour(vm, method),
    }
}

/// The site's code is out of date. This answers a method that has no code, so that the interpreter makes the call.
#[cold]
fn detour(vm: &mut Interpreter, method: MethodId) -> usize {
    vm.native.detoured = Some(method);
    vm.callee(MethodId::ASK_ROUTINE);
    MethodId::ASK_ROUTINE.0 as usize
}

pub(super) extern "C" fn count_send(vm: &mut Interpreter, send: Ip, class: usize) {
    vm.count_send(send, ClassId(class as u32));
}

/// Whoever fails here leaves it to the interpreter to try again, and to collect or complain.
#[inline(always)]
fn word_or_zero(vm: &mut Interpreter, outcome: Outcome) -> u64 {
    outcome.map(Value::bits).unwrap_or_else(|trap| {
        vm.native.was_refused = trap.needs_memory();
        if trap.needs_memory() {
            vm.runtime.heap.repeat_refusal();
        }
        0
    })
}

/// Tries a primitive on the first `count` operands, once. If it fails, the interpreter is told why.
pub(super) extern "C" fn primitive(vm: &mut Interpreter, function: Function, count: usize) -> u64 {
    match function(&mut vm.runtime, &vm.native.operands[..count]) {
        Err(trap) if !trap.needs_memory() => {
            (vm.native.was_refused, vm.native.failure) = (false, Some(trap));
            0
        }
        outcome => word_or_zero(vm, outcome),
    }
}

/// An operator's fast path for boxed numbers. Answers `UNBOUND` if the message must be sent.
pub(super) extern "C" fn boxed_operator(
    vm: &mut Interpreter,
    operator: usize,
    left: Value,
    right: Value,
) -> u64 {
    let function = boxed_function(vm, Operator::ALL[operator], [left, right]);
    let outcome =
        function.map_or(Ok(Value::UNBOUND), |function| function(&mut vm.runtime, &[left, right]));
    word_or_zero(vm, outcome)
}

pub(super) extern "C" fn new_object(vm: &mut Interpreter, header: Header, count: usize) -> u64 {
    let object = vm.runtime.heap.new_object(header, vm.native.operands[..count].iter().copied());
    word_or_zero(vm, object.map(Object::value))
}

pub(super) extern "C" fn new_blank(vm: &mut Interpreter, header: Header, length: usize) -> u64 {
    let object = vm.runtime.heap.new_blank(header, length);
    word_or_zero(vm, object.map(Object::value))
}

/// Fails too if the interpreter has yet to put the array's template into the root.
pub(super) extern "C" fn literal_array(vm: &mut Interpreter, root: Slot) -> u64 {
    if root.get() == Value::UNBOUND {
        return 0;
    }
    let before = vm.runtime.heap.tally();
    let outcome = vm
        .runtime
        .evaluate_literal(root.get())
        .inspect_err(|_| _ = vm.runtime.heap.abandon_since(before));
    word_or_zero(vm, outcome)
}

pub(super) extern "C" fn box_counter(vm: &mut Interpreter, counter: Value) -> u64 {
    let outcome = vm.runtime.new_integer(counter.bits() as i64 >> 1);
    word_or_zero(vm, outcome)
}

/// Answers nil for what cannot be a loop's bound.
pub(super) extern "C" fn unbox_bound(vm: &mut Interpreter, bound: Value) -> Value {
    vm.runtime.small_integer(bound).and_then(Value::integer).unwrap_or(Value::NIL)
}

pub(super) extern "C" fn has_known_nil_controls(vm: &mut Interpreter, value: Value) -> u64 {
    vm.runtime.classes.has_known_nil_controls(ClassId::of(value)).into()
}

pub(super) extern "C" fn load(vm: &mut Interpreter, slot: Slot) -> Value {
    vm.runtime.heap.read(slot)
}

pub(super) extern "C" fn store(vm: &mut Interpreter, holder: Object, slot: Slot, value: Value) {
    vm.runtime.heap.write(Field { holder, slot }, value);
}

pub(super) extern "C" fn tell_of_store<const IS_BEFORE: bool>(
    vm: &mut Interpreter,
    holder: Object,
    slot: Slot,
    old: Value,
    new: Value,
) {
    let when = if IS_BEFORE { When::Before } else { When::After };
    vm.runtime.heap.tell_of_store(when, Field { holder, slot }, old, new);
}

pub(super) extern "C" fn retain(vm: &mut Interpreter, value: Value) {
    vm.runtime.heap.retain(vm.runtime.heap.shape(), value);
}

pub(super) extern "C" fn release(vm: &mut Interpreter, value: Value) {
    vm.runtime.heap.release(vm.runtime.heap.shape(), value);
}
