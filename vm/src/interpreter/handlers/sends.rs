//! The guards of call sites.
//!
//! A send's operands are the register for the answer, the receiver, and the first two arguments.
#![allow(unsafe_code)]

use super::calls::Call;
use crate::classes::Key;
use crate::interpreter::Interpreter;
use crate::interpreter::mode::Mode;
use crate::interpreter::raw::{EntryPoint, Frame, Handler, Ip, Payload, Step, Word};
use crate::object::{ClassId, Value};

#[inline(always)]
fn go(entry_point: EntryPoint, ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    (entry_point.handler)(ip, frame, vm, Payload::new(entry_point.payload))
}

/// # Safety
///
/// `payload` must be that of a [`Callee`] of `C`, whose method a lookup has found for `receiver`.
#[inline(always)]
unsafe fn call<M: Mode, C: Call>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    receiver: Value,
    payload: usize,
) -> Step {
    // SAFETY: the caller's promise.
    unsafe { C::call::<M>(ip, frame, vm, receiver, Word::from_word(payload)) }
}

#[inline(always)]
fn receiver_class(ip: Ip, frame: Frame) -> ClassId {
    ClassId::of(frame.get(ip.operand(1)))
}

#[cold]
pub(in crate::interpreter) fn first_send(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    vm.prepare_site(ip);
    (vm.site(ip.site()).guard)(ip, frame, vm, Payload::NONE)
}

pub(in crate::interpreter) fn count_send(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    vm.count_send(ip, receiver_class(ip, frame));
    if vm.profiler.is_some() {
        vm.profile_send(ip, frame);
    }
    if vm.watcher.is_some() {
        vm.watch_send(ip, frame);
    }
    (vm.site(ip.site()).guard)(ip, frame, vm, Payload::NONE)
}

/// Where every guard goes when it fails. It is also the guard of a site that has none.
#[inline(never)]
pub(in crate::interpreter) fn miss(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    go(vm.serve_miss(ip, frame), ip, frame, vm)
}

pub(in crate::interpreter) fn monomorphic<M: Mode, C: Call>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let receiver = frame.get(ip.operand(1));
    let class = match receiver.as_object() {
        Some(object) => object.header().class(),
        None if C::NEEDS_OBJECT => return miss(ip, frame, vm, Payload::NONE),
        None => {
            std::hint::cold_path();
            ClassId::of(receiver)
        }
    };
    if class != ip.class() {
        std::hint::cold_path();
        return miss(ip, frame, vm, Payload::NONE);
    }
    // SAFETY: the site has this handler and that payload from one `Callee`, and its guard has passed.
    unsafe { call::<M, C>(ip, frame, vm, receiver, ip.payload()) }
}

/// A linked super send, whose lookup does not depend on the receiver.
pub(in crate::interpreter) fn unguarded<M: Mode, C: Call>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    // SAFETY: as in `monomorphic`; the receiver of a super send has the layout of the sender's class.
    unsafe { call::<M, C>(ip, frame, vm, frame.get(ip.operand(1)), ip.payload()) }
}

/// Where the other guards go when they succeed.
pub(in crate::interpreter) fn enter<M: Mode, C: Call>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    payload: Payload,
) -> Step {
    // SAFETY: only `go` calls this, with the payload of the entry point that a guard has found.
    unsafe { call::<M, C>(ip, frame, vm, frame.get(ip.operand(1)), payload.get()) }
}

pub(in crate::interpreter) fn polymorphic(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let class = receiver_class(ip, frame);
    match ip.case_for(class) {
        Some(entry_point) => go(entry_point, ip, frame, vm),
        None => miss(ip, frame, vm, Payload::NONE),
    }
}

#[inline(always)]
fn key<const SUPER: bool>(ip: Ip, frame: Frame) -> Key {
    Key {
        class: if SUPER { ip.class() } else { receiver_class(ip, frame) },
        selector: ip.selector(),
    }
}

pub(in crate::interpreter) fn hashed<const SUPER: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let key = key::<SUPER>(ip, frame);
    let first = vm.table.hashing.first_way_from(key.class, ip.table_offset());
    match vm.table.probe(first, key) {
        Some(entry_point) => go(entry_point, ip, frame, vm),
        None => hashed_further::<SUPER>(ip, frame, vm, first),
    }
}

#[inline(never)]
fn hashed_further<const SUPER: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    first: usize,
) -> Step {
    let key = key::<SUPER>(ip, frame);
    for way in 1..vm.table.hashing.ways {
        if let Some(entry_point) = vm.table.probe(first.wrapping_add(way), key) {
            return go(entry_point, ip, frame, vm);
        }
    }
    miss(ip, frame, vm, Payload::NONE)
}

pub(in crate::interpreter) fn displaced<const SUPER: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let key = key::<SUPER>(ip, frame);
    match vm.table.probe(ip.table_offset().wrapping_add(key.class.index()), key) {
        Some(entry_point) => go(entry_point, ip, frame, vm),
        None => miss(ip, frame, vm, Payload::NONE),
    }
}

/// Sends a message whose argument is the instruction's constant.
#[inline(never)]
pub(in crate::interpreter) fn send_with_constant<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    M::set_immediate(vm, frame, ip.operand(2), ip.value());
    ip.send()(ip, frame, vm, Payload::NONE)
}

/// A super send in a method whose receiver `become:` may have changed.
pub(in crate::interpreter) fn checked_super(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let start = vm.key_at(ip.site(), ClassId::CELL).class;
    if !vm.can_send_super(frame.get(ip.operand(1)), start) {
        return vm.signal_lack_of_fields(ip, frame);
    }
    ip.send()(ip, frame, vm, Payload::NONE)
}

/// The ways into a method. Two have their guard built in, and find the payload in the instruction.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    pub entry_point: EntryPoint,
    pub(in crate::interpreter) monomorphic: Handler,
    pub(in crate::interpreter) unguarded: Handler,
    /// The first instruction, if the method has any.
    pub(in crate::interpreter) entry: Option<Ip>,
}

impl Callee {
    pub(in crate::interpreter) fn of<M: Mode, C: Call>(payload: C::Payload) -> Self {
        Self {
            entry_point: EntryPoint { handler: enter::<M, C>, payload: payload.to_word() },
            monomorphic: monomorphic::<M, C>,
            unguarded: unguarded::<M, C>,
            entry: None,
        }
    }
}
