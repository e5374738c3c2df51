//! What a send does once its guard has found the method.
#![allow(unsafe_code)]

use super::data::{finish_store, load};
use crate::interpreter::mode::Mode;
use crate::interpreter::raw::*;
use crate::interpreter::{Interpreter, overflow};
use crate::object::{Field, Object, Slot, Value};

pub(in crate::interpreter) trait Call {
    /// Whether no immediate can be the receiver.
    const NEEDS_OBJECT: bool = false;

    /// What it must know of the method.
    type Payload: Word;

    /// # Safety
    ///
    /// A lookup must have found the method for `receiver`, which therefore has the layout that it expects.
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        payload: Self::Payload,
    ) -> Step;
}

/// Copies the receiver and `ARGUMENTS` arguments into the window, and answers the window.
#[inline(always)]
pub(super) fn fill_window<M: Mode, const ARGUMENTS: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    receiver: Value,
) -> Frame {
    let window = frame.above(ip.window());
    let arguments: [Value; ARGUMENTS] =
        std::array::from_fn(|index| frame.get(ip.operand(2 + index)));
    M::set(vm, window, 0, receiver);
    for (index, argument) in arguments.into_iter().enumerate() {
        M::set(vm, window, 1 + index as u16, argument);
    }
    window
}

#[inline(always)]
fn activate<M: Mode, const ARGUMENTS: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    receiver: Value,
    entry: Ip,
) -> Step {
    let callee = fill_window::<M, ARGUMENTS>(ip, frame, vm, receiver);
    if callee > vm.stack.limit {
        return overflow(ip, frame, vm);
    }
    let ([send_link, frame_link], [send, caller]) =
        (callee.links(), frame.link_values(ip, M::LINK_TAG));
    vm.runtime.heap.store_retained(M::SHAPE, send_link, send);
    vm.runtime.heap.store_retained(M::SHAPE, frame_link, caller);
    next(entry, callee, vm)
}

#[inline(always)]
pub(super) fn answer<M: Mode>(ip: Ip, frame: Frame, vm: &mut Interpreter, value: Value) -> Step {
    M::set(vm, frame, ip.operand(0), value);
    next(ip.skip(SEND), frame, vm)
}

/// Stores into an object, and answers the receiver or the value.
#[inline(always)]
pub(super) fn store_and_answer<M: Mode, const ANSWERS_VALUE: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    receiver: Value,
    slot: Slot,
    value: Value,
) -> Step {
    // SAFETY: it has a slot, so it is an object.
    let holder = unsafe { Object::assume(receiver) };
    let is_stored = vm.runtime.heap.try_store(M::SHAPE, Field { holder, slot }, value);
    M::set(vm, frame, ip.operand(0), if ANSWERS_VALUE { value } else { receiver });
    if !is_stored {
        return finish_store::<M>(ip.skip(SEND), frame, vm, holder, slot, value);
    }
    next(ip.skip(SEND), frame, vm)
}

/// The payload is the method's first instruction. Two arguments stand for two or more.
pub(in crate::interpreter) struct Activate<const ARGUMENTS: usize>;

impl<const ARGUMENTS: usize> Call for Activate<ARGUMENTS> {
    type Payload = Ip;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        entry: Ip,
    ) -> Step {
        activate::<M, ARGUMENTS>(ip, frame, vm, receiver, entry)
    }
}

pub(in crate::interpreter) struct CallBlock<const ARGUMENTS: usize>;

impl<const ARGUMENTS: usize> Call for CallBlock<ARGUMENTS> {
    type Payload = ();
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        closure: Value,
        _: (),
    ) -> Step {
        // SAFETY: the method is one of a class of closures.
        let entry = unsafe { entry_of_unchecked(closure) };
        activate::<M, ARGUMENTS>(ip, frame, vm, closure, entry)
    }
}

pub(in crate::interpreter) struct AnswerReceiver;

impl Call for AnswerReceiver {
    type Payload = ();

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        _: (),
    ) -> Step {
        answer::<M>(ip, frame, vm, receiver)
    }
}

pub(in crate::interpreter) struct AnswerConstant;

impl Call for AnswerConstant {
    type Payload = Value;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        _: Value,
        constant: Value,
    ) -> Step {
        answer::<M>(ip, frame, vm, constant)
    }
}

pub(in crate::interpreter) struct GetField;

impl Call for GetField {
    type Payload = usize;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        slot: usize,
    ) -> Step {
        // SAFETY: the slot is a field of the method's class.
        load::<M>(ip, SEND, frame, vm, unsafe { slot_of(receiver, slot) })
    }
}

pub(in crate::interpreter) struct SetField;

impl Call for SetField {
    type Payload = usize;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        slot: usize,
    ) -> Step {
        // SAFETY: the slot is a field of the method's class.
        let slot = unsafe { slot_of(receiver, slot) };
        store_and_answer::<M, false>(ip, frame, vm, receiver, slot, frame.get(ip.operand(2)))
    }
}
