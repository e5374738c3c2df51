//! Moves, fields, globals, literals and closures. The first operand is the register written.
#![allow(unsafe_code)]

use crate::compiler::{Form, Op, Unit};
use crate::heap::Outcome;
use crate::interpreter::Interpreter;
use crate::interpreter::mode::Mode;
use crate::interpreter::raw::*;
use crate::interpreter::safepoint::Safepoint;
use crate::object::{
    ClassId, ENTRY_SLOT, FIRST_CAPTURE_SLOT, Field, Format, Header, Object, Slot, Value,
};

/// A closure with more captures than this keeps them in an array.
pub(crate) const MAX_OWN_CAPTURES: usize = 64;

#[inline(always)]
fn produce<M: Mode>(
    ip: Ip,
    length: usize,
    frame: Frame,
    vm: &mut Interpreter,
    value: Value,
) -> Step {
    M::set(vm, frame, ip.operand(0), value);
    next(ip.skip(length), frame, vm)
}

/// Produces what a slot of an object holds. The barrier's call comes last, and ends the handler.
#[inline(always)]
pub(super) fn load<M: Mode>(
    ip: Ip,
    length: usize,
    frame: Frame,
    vm: &mut Interpreter,
    slot: Slot,
) -> Step {
    if vm.runtime.heap.must_forward(M::SHAPE, slot) {
        return forward(ip, frame, vm, slot, length);
    }
    produce::<M>(ip, length, frame, vm, slot.get())
}

#[cold]
#[inline(never)]
fn forward(ip: Ip, frame: Frame, vm: &mut Interpreter, slot: Slot, length: usize) -> Step {
    vm.write(frame.slot(ip.operand(0)), vm.runtime.heap.forward(slot));
    Step(ip.skip(length), frame)
}

/// Produces what `make` allocates, collecting first if need be.
fn produce_slowly(
    ip: Ip,
    length: usize,
    frame: Frame,
    vm: &mut Interpreter,
    make: impl FnMut(&mut Interpreter) -> Outcome,
) -> Step {
    match vm.with_memory(Safepoint { ip, frame, window: 0 }, make) {
        Ok(value) => {
            vm.write(frame.slot(ip.operand(0)), value);
            Step(ip.skip(length), frame)
        }
        Err(trap) => vm.halt(ip, frame, 0, trap),
    }
}

pub(in crate::interpreter) fn copy<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    produce::<M>(ip, SHORT, frame, vm, frame.get(ip.operand(1)))
}

pub(in crate::interpreter) fn constant<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    M::set_immediate(vm, frame, ip.operand(0), ip.value());
    next(ip.skip(WIDE), frame, vm)
}

pub(in crate::interpreter) fn load_field<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    load::<M>(ip, SHORT, frame, vm, ip.field(frame))
}

pub(in crate::interpreter) fn store_field<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    // SAFETY: it has a slot, so it is an object.
    let holder = unsafe { Object::assume(frame.get(ip.operand(1))) };
    let (slot, value) = (ip.field(frame), frame.get(ip.operand(0)));
    if !vm.runtime.heap.try_store(M::SHAPE, Field { holder, slot }, value) {
        return finish_store::<M>(ip.skip(SHORT), frame, vm, holder, slot, value);
    }
    next(ip.skip(SHORT), frame, vm)
}

/// Reads or writes a field in a method whose receiver `become:` may have changed.
pub(in crate::interpreter) fn checked<M: Mode, const STORES: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let class = ClassId::of(frame.get(ip.operand(1)));
    let (first, count) =
        (vm.runtime.classes[class].first_field(), vm.runtime.classes[class].fields.len());
    let has_field = (first..first + count).contains(&ip.operand(2).into());
    match has_field || class == ClassId::CELL && ip.operand(2) == 0 {
        true if STORES => store_field::<M>(ip, frame, vm, Payload::NONE),
        true => load_field::<M::Loads>(ip, frame, vm, Payload::NONE),
        false => vm.signal_lack_of_fields(ip, frame),
    }
}

/// Reads or writes a field in a method whose receiver an upgrade may have changed.
pub(in crate::interpreter) fn by_name<const STORES: bool>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    match vm.upgraded_slot(ip, frame.get(ip.operand(1))) {
        Ok(field) if STORES => vm.runtime.heap.write(field, frame.get(ip.operand(0))),
        Ok(field) => vm.write(frame.slot(ip.operand(0)), vm.runtime.heap.read(field.slot)),
        Err(why) => return vm.signal_at(ip, frame, why),
    }
    Step(ip.skip(SHORT), frame)
}

/// A store that the barrier has more to do with. It ends the handler, so that the usual case saves no registers.
#[cold]
#[inline(never)]
pub(super) fn finish_store<M: Mode>(
    following: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    holder: Object,
    slot: Slot,
    value: Value,
) -> Step {
    // The collector is given the address of a local. In this frame, that would rule out the jump.
    #[inline(never)]
    fn store<M: Mode>(vm: &mut Interpreter, field: Field, value: Value) {
        vm.runtime.heap.finish_store(M::SHAPE, field, value);
    }
    store::<M>(vm, Field { holder, slot }, value);
    next(following, frame, vm)
}

pub(in crate::interpreter) fn mark_home<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let mark = vm.new_home_mark();
    M::set_immediate(vm, frame, ip.operand(0), mark);
    next(ip.skip(SHORT), frame, vm)
}

pub(in crate::interpreter) fn literal<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    match ip.root().get() {
        Value::UNBOUND => make_literal(ip, frame, vm),
        value => produce::<M>(ip, WIDE, frame, vm, value),
    }
}

pub(in crate::interpreter) fn literal_array(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    if ip.root().get() == Value::UNBOUND {
        return make_literal(ip, frame, vm);
    }
    produce_slowly(ip, WIDE, frame, vm, |vm| vm.runtime.evaluate_literal(ip.root().get()))
}

/// Fills the literal's root, and has the instruction run again.
#[cold]
#[inline(never)]
fn make_literal(ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    let (code, op) = vm.locate(ip);
    let unit = vm.code[code].unit.clone();
    let Op::Literal { literal, .. } = vm.code[code].bytecode.ops[op] else { unreachable!() };
    let at = Safepoint { ip, frame, window: 0 };
    match vm
        .with_memory(at, |vm| vm.redefining(|runtime| runtime.new_literal(unit.literal(literal))))
    {
        Ok(value) => {
            vm.write(ip.root(), value);
            Step(ip, frame)
        }
        Err(trap) => vm.halt(ip, frame, 0, trap),
    }
}

pub(in crate::interpreter) fn global<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    match ip.root().get() {
        Value::UNBOUND => unbound_global(ip, frame, vm),
        value => produce::<M>(ip, SEND, frame, vm, value),
    }
}

#[cold]
#[inline(never)]
fn unbound_global(ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    let Form::Global(name) = vm.send_at(ip).form else { unreachable!() };
    let understands_unknown = vm
        .runtime
        .classes
        .walk(ClassId::of(frame.get(ip.operand(1))), ip.selector().symbol())
        .is_some();
    match vm.with_memory(Safepoint { ip, frame, window: 0 }, |vm| {
        vm.redefining(|runtime| runtime.global(name))
    }) {
        Ok(Some(_)) => Step(ip, frame),
        // A class without a parent has no `unknownGlobal:`, and must still be able to name classes.
        Ok(None)
            if !understands_unknown
                && vm
                    .redefining(|runtime| runtime.classes.load_class(name))
                    .is_ok_and(|class| class.is_some()) =>
        {
            Step(ip, frame)
        }
        Ok(None) => {
            vm.write(frame.slot(ip.operand(2)), Value::symbol(name));
            ip.send()(ip, frame, vm, Payload::NONE)
        }
        Err(trap) => vm.halt(ip, frame, 0, trap),
    }
}

pub(in crate::interpreter) fn share<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let Some((cell, slots)) = vm.runtime.heap.try_allocate(Header::CELL, 1) else {
        return share_slowly(ip, frame, vm);
    };
    for slot in slots.slots() {
        vm.runtime.heap.initialize_young(M::SHAPE, slot, frame.get(ip.operand(0)));
    }
    produce::<M>(ip, SHORT, frame, vm, cell.value())
}

#[cold]
#[inline(never)]
fn share_slowly(ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    produce_slowly(ip, SHORT, frame, vm, |vm| vm.new_cell(frame.get(ip.operand(0))))
}

pub(in crate::interpreter) fn array(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let (first, count) = (frame.above(ip.operand(1)), ip.operand(2));
    produce_slowly(ip, SHORT, frame, vm, |vm| {
        vm.runtime.heap.new_array((0..count).map(|index| first.get(index)))
    })
}

pub(in crate::interpreter) fn box_counter(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let counter = frame.get(ip.operand(1)).bits() as i64 >> 1;
    produce_slowly(ip, SHORT, frame, vm, |vm| vm.runtime.new_integer(counter))
}

/// A closure holds the entry of its code, and then what it captured.
fn closure_slots(captures: usize) -> usize {
    1 + if captures > MAX_OWN_CAPTURES { 1 } else { captures }
}

pub(crate) fn closure_header(block: &Unit) -> Header {
    let class = ClassId::of_block(block.arity());
    Header::new(class, Format::Fixed, closure_slots(block.captures.len()))
}

/// The number of captures: `COUNT`, unless that is this.
const ANY: usize = usize::MAX;

#[inline(always)]
fn captures<const COUNT: usize>(ip: Ip) -> usize {
    if COUNT == ANY { ip.operand(1).into() } else { COUNT }
}

/// Compiles the block when its first closure is made.
#[cold]
pub(in crate::interpreter) fn prepare_closure<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let (code, op) = vm.locate(ip);
    if let Err(error) = vm.block_entry(code, op as u32) {
        return vm.halt(ip, frame, 0, error.into());
    }
    ip.set_handler(match captures::<ANY>(ip) {
        0 => closure::<M, 0>,
        1 => closure::<M, 1>,
        2 => closure::<M, 2>,
        3 => closure::<M, 3>,
        4 => closure::<M, 4>,
        5..=MAX_OWN_CAPTURES => closure::<M, ANY>,
        _ => closure_slowly,
    });
    Step(ip, frame)
}

fn closure<M: Mode, const COUNT: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let count = captures::<COUNT>(ip);
    let Some((closure, _)) = vm.runtime.heap.try_allocate(ip.closure_header(), 1 + count) else {
        return closure_slowly(ip, frame, vm, Payload::NONE);
    };
    // SAFETY: it has just been made with a slot for its entry and one for each capture.
    let slot = |index| unsafe { closure.slot_unchecked(index) };
    slot(ENTRY_SLOT).overwrite(ip.block_entry());
    for index in 0..count {
        vm.runtime.heap.initialize_young(
            M::SHAPE,
            slot(FIRST_CAPTURE_SLOT + index),
            frame.get(ip.capture(index)),
        );
    }
    produce::<M>(ip, closure_length(count), frame, vm, closure.value())
}

#[cold]
#[inline(never)]
fn closure_slowly(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    let (class, count) = (ip.closure_header().class(), captures::<ANY>(ip));
    vm.profile_closure(frame);
    produce_slowly(ip, closure_length(count), frame, vm, |vm| {
        let captured = |index| frame.get(ip.capture(index));
        let spilled = (count > MAX_OWN_CAPTURES)
            .then(|| vm.runtime.heap.new_array((0..count).map(captured)))
            .transpose()?;
        let slot = |index| {
            if index == ENTRY_SLOT {
                ip.block_entry()
            } else {
                spilled.unwrap_or_else(|| captured(index - FIRST_CAPTURE_SLOT))
            }
        };
        Ok(vm.runtime.heap.new_fixed(class, (0..closure_slots(count)).map(slot))?.value())
    })
}

pub(in crate::interpreter) fn unpack_handler<M: Mode>(count: u16) -> Handler {
    match count.into() {
        1 => unpack::<M, 1>,
        2 => unpack::<M, 2>,
        3 => unpack::<M, 3>,
        4 => unpack::<M, 4>,
        0..=MAX_OWN_CAPTURES => unpack::<M, ANY>,
        _ => unpack_spilled,
    }
}

fn unpack<M: Mode, const COUNT: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    _: Payload,
) -> Step {
    let (closure, first) = (frame.get(0usize), frame.above(ip.operand(0)));
    for index in 0..captures::<COUNT>(ip) {
        // SAFETY: a block runs only with its own closure, and the verifier has checked the count.
        let slot = unsafe { slot_of(closure, FIRST_CAPTURE_SLOT + index) };
        let value = vm.runtime.heap.load(M::SHAPE, slot);
        M::set(vm, first, index as u16, value);
    }
    next(ip.skip(SHORT), frame, vm)
}

fn unpack_spilled(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    let spilled = vm.runtime.heap.read(frame.get(0usize).named(FIRST_CAPTURE_SLOT));
    let spilled = spilled.as_object().expect("the captures are in an array").elements();
    let first = frame.above(ip.operand(0));
    vm.runtime
        .heap
        .load_all(spilled)
        .enumerate()
        .for_each(|(index, value)| vm.write(first.slot(index), value));
    Step(ip.skip(SHORT), frame)
}
