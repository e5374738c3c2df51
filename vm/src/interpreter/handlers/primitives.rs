//! Calls of primitives. The payload is the primitive's function. The commonest primitives do their
//! usual case in line, and call that function for the rest.
#![allow(unsafe_code)]

use super::calls::{Call, answer, fill_window, store_and_answer};
use crate::base::Optimizations;
use crate::heap::{Heap, Outcome, Trap};
use crate::interpreter::invocation::Invocation;
use crate::interpreter::mode::Mode;
use crate::interpreter::raw::*;
use crate::interpreter::{Callee, Interpreter};
use crate::object::{
    CHARACTERS_SLOT, ClassId, Elements, Family, Format, Header, LENGTH_SLOT, Object, Slot, Value,
};
use crate::primitives::{Effects, Function, Inline, Primitive};
use crate::runtime::Text;

/// `None` if the primitive must be called in the general way.
pub(in crate::interpreter) fn callee<M: Mode>(
    primitive: &Primitive,
    function: Function,
    (holder, arity): (Family, u16),
    optimizations: Optimizations,
) -> Option<Callee> {
    let redefines = primitive.effects == Effects::Definitions;
    let (has_integers, is_array) = (optimizations.immediate_integers, holder == Family::Array);
    Some(match (primitive.inline, arity) {
        (_, 1) if redefines => Callee::of::<M::Registers, Redefine<1>>(function),
        (_, 2) if redefines => Callee::of::<M::Registers, Redefine<2>>(function),
        _ if redefines => return None,
        (Some(Inline::At), _) => Callee::of::<M::Loads, At>(function),
        (Some(Inline::AtPut), _) => Callee::of::<M, AtPut<false>>(function),
        // A method of an indexed class need not ask what its receiver is.
        (Some(Inline::Element), _) if is_array => Callee::of::<M::Loads, At>(function),
        (Some(Inline::ElementPut), _) if is_array => Callee::of::<M, AtPut<true>>(function),
        (Some(Inline::Size), _) if is_array && has_integers => {
            Callee::of::<M::Registers, Length>(function)
        }
        (Some(Inline::TextEqual), _) => Callee::of::<M::Registers, TextEqual>(function),
        (Some(Inline::Element), _) => Callee::of::<M::Loads, Element>(function),
        (Some(Inline::ElementPut), _) => Callee::of::<M, ElementPut>(function),
        (Some(Inline::Size), _) if has_integers => Callee::of::<M::Registers, Size>(function),
        (Some(Inline::Length), _) if has_integers => Callee::of::<M::Registers, Length>(function),
        (Some(Inline::StringLength), _) if has_integers => {
            Callee::of::<M::Registers, StringLength>(function)
        }
        (Some(Inline::StringEqual), _) => Callee::of::<M::Registers, StringEqual>(function),
        (Some(Inline::Substring), _) => Callee::of::<M::Registers, Substring>(function),
        (Some(Inline::New), _) => Callee::of::<M::Registers, New>(function),
        (_, 0) => Callee::of::<M::Registers, RunPrimitive<0>>(function),
        (_, 1) => Callee::of::<M::Registers, RunPrimitive<1>>(function),
        (_, 2) => Callee::of::<M::Registers, RunPrimitive<2>>(function),
        _ => return None,
    })
}

struct RunPrimitive<const ARGUMENTS: usize>;

impl<const ARGUMENTS: usize> Call for RunPrimitive<ARGUMENTS> {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        run::<M, ARGUMENTS>(ip, frame, vm, receiver, function)
    }
}

/// For a primitive that may post events, which the other forms do not deliver.
struct Redefine<const ARGUMENTS: usize>;

impl<const ARGUMENTS: usize> Call for Redefine<ARGUMENTS> {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        let window = fill_window::<M, ARGUMENTS>(ip, frame, vm, receiver);
        let outcome = vm.redefining(|runtime| function(runtime, window.values(1 + ARGUMENTS)));
        conclude::<M>(ip, frame, vm, function, outcome)
    }
}

#[inline(always)]
fn conclude<M: Mode>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    function: Function,
    outcome: Outcome,
) -> Step {
    match outcome {
        Ok(value) => answer::<M>(ip, frame, vm, value),
        Err(trap) => primitive_trapped(ip, frame, vm, function, trap),
    }
}

#[inline(always)]
fn run<M: Mode, const ARGUMENTS: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    receiver: Value,
    function: Function,
) -> Step {
    let window = fill_window::<M, ARGUMENTS>(ip, frame, vm, receiver);
    let outcome = function(&mut vm.runtime, window.values(1 + ARGUMENTS));
    conclude::<M>(ip, frame, vm, function, outcome)
}

#[cold]
#[inline(never)]
fn primitive_trapped(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    function: Function,
    trap: Trap,
) -> Step {
    let invocation = Invocation::at(ip, frame, vm);
    let outcome = vm.retry_primitive(invocation, function, trap);
    vm.finish(invocation, outcome)
}

/// The whole primitive, for what its version in line does not handle.
#[inline(never)]
fn in_full<M: Mode, const ARGUMENTS: usize>(
    ip: Ip,
    frame: Frame,
    vm: &mut Interpreter,
    function: Function,
) -> Step {
    run::<M::Registers, ARGUMENTS>(ip, frame, vm, frame.get(ip.operand(1)), function)
}

/// # Safety
///
/// `array` must be an indexed object, as every kind of Array is.
#[inline(always)]
unsafe fn element(array: Value, index: Value) -> Option<Slot> {
    // SAFETY: the caller has promised it.
    let elements = unsafe { Elements::of_indexed(Object::assume(array)) };
    elements.get((index.as_integer()? as usize).wrapping_sub(1))
}

struct At;

impl Call for At {
    type Payload = Function;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        array: Value,
        function: Function,
    ) -> Step {
        // SAFETY: only a method of Array has this form.
        let Some(slot) = (unsafe { element(array, frame.get(ip.operand(2))) }) else {
            std::hint::cold_path();
            return in_full::<M, 1>(ip, frame, vm, function);
        };
        super::data::load::<M>(ip, SEND, frame, vm, slot)
    }
}

struct AtPut<const ANSWERS_VALUE: bool>;

impl<const ANSWERS_VALUE: bool> Call for AtPut<ANSWERS_VALUE> {
    type Payload = Function;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        array: Value,
        function: Function,
    ) -> Step {
        // SAFETY: only a method of Array has this form.
        let Some(slot) = (unsafe { element(array, frame.get(ip.operand(2))) }) else {
            std::hint::cold_path();
            return in_full::<M, 2>(ip, frame, vm, function);
        };
        store_and_answer::<M, ANSWERS_VALUE>(ip, frame, vm, array, slot, frame.get(ip.operand(3)))
    }
}

struct Length;

impl Call for Length {
    type Payload = Function;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        array: Value,
        _: Function,
    ) -> Step {
        // SAFETY: only a method of Array has this form.
        answer::<M>(ip, frame, vm, unsafe { slot_of(array, LENGTH_SLOT) }.get())
    }
}

/// The slot at an index, if the receiver is an indexed object that has it.
#[inline(always)]
fn any_element(receiver: Value, index: Value) -> Option<Slot> {
    receiver.as_object().filter(|object| object.header().format() == Format::Indexed)?;
    // SAFETY: checked just above.
    unsafe { element(receiver, index) }
}

/// The byte at an index, if the receiver is a String that has it.
#[inline(always)]
fn narrow_character(heap: &mut Heap, receiver: Value, index: Value) -> Option<&mut u8> {
    let string = heap_string(receiver)?;
    // SAFETY: every string on the heap is an object with that slot.
    let (string, characters) =
        unsafe { (Object::assume(string), slot_of(string, CHARACTERS_SLOT)) };
    let index = (index.as_integer()? as usize).wrapping_sub(1);
    string.units_mut(heap).get_mut(index).filter(|_| characters.get().is_integer())
}

struct Element;

impl Call for Element {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        let index = frame.get(ip.operand(2));
        if let Some(slot) = any_element(receiver, index) {
            return super::data::load::<M>(ip, SEND, frame, vm, slot);
        }
        match narrow_character(&mut vm.runtime.heap, receiver, index) {
            Some(&mut code) => answer::<M>(ip, frame, vm, Value::code_point(code.into())),
            None => in_full::<M, 1>(ip, frame, vm, function),
        }
    }
}

struct ElementPut;

impl Call for ElementPut {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        let (index, value) = (frame.get(ip.operand(2)), frame.get(ip.operand(3)));
        if let Some(slot) = any_element(receiver, index) {
            return store_and_answer::<M, true>(ip, frame, vm, receiver, slot, value);
        }
        let code = value.as_code_point().and_then(|code| u8::try_from(code).ok());
        let Some((code, byte)) = code.zip(narrow_character(&mut vm.runtime.heap, receiver, index))
        else {
            return in_full::<M, 2>(ip, frame, vm, function);
        };
        *byte = code;
        answer::<M>(ip, frame, vm, value)
    }
}

struct Size;

impl Call for Size {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        let is_indexed =
            |header: Header| header.format() == Format::Indexed || header.is_traced_bytes();
        if !receiver.as_object().is_some_and(|object| is_indexed(object.header())) {
            return in_full::<M, 0>(ip, frame, vm, function);
        }
        // SAFETY: such an object keeps its length in that slot.
        answer::<M>(ip, frame, vm, unsafe { slot_of(receiver, LENGTH_SLOT) }.get())
    }
}

struct New;

impl Call for New {
    type Payload = Function;
    const NEEDS_OBJECT: bool = true;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        class: Value,
        function: Function,
    ) -> Step {
        let header = vm.runtime.classes.plain_header(ClassId::of(class));
        let Some((object, slots)) =
            header.and_then(|header| vm.runtime.heap.try_allocate(header, header.named_slots()))
        else {
            std::hint::cold_path();
            return in_full::<M, 0>(ip, frame, vm, function);
        };
        slots.fill_with_nil();
        answer::<M>(ip, frame, vm, object.value())
    }
}

/// The receiver, if it is a string on the heap.
#[inline(always)]
fn heap_string(receiver: Value) -> Option<Value> {
    (receiver.as_object()?.header().class() == ClassId::STRING).then_some(receiver)
}

struct StringLength;

impl Call for StringLength {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        match heap_string(receiver) {
            Some(string) => {
                // SAFETY: every string on the heap has that slot.
                answer::<M>(ip, frame, vm, unsafe { slot_of(string, CHARACTERS_SLOT) }.get())
            }
            None => in_full::<M, 0>(ip, frame, vm, function),
        }
    }
}

struct StringEqual;

impl Call for StringEqual {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        left: Value,
        function: Function,
    ) -> Step {
        // Two symbols, or two strings of one character, are equal only if they are the same word.
        let right = frame.get(ip.operand(2));
        if left.is_special() && left.bits() as u8 == right.bits() as u8 {
            return answer::<M>(ip, frame, vm, Value::boolean(left == right));
        }
        in_full::<M, 1>(ip, frame, vm, function)
    }
}

struct TextEqual;

impl Call for TextEqual {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        left: Value,
        function: Function,
    ) -> Step {
        let right = frame.get(ip.operand(2));
        let is_equal = match heap_string(left).zip(heap_string(right)) {
            Some(strings) => {
                let parts = |string| {
                    // SAFETY: every string on the heap is an object with that slot.
                    unsafe { (Object::assume(string), slot_of(string, CHARACTERS_SLOT).get()) }
                };
                let ((left, left_length), (right, right_length)) =
                    (parts(strings.0), parts(strings.1));
                let is_narrow = left_length.is_integer() && right_length.is_integer();
                match (left.units::<u8>(&vm.runtime.heap), right.units::<u8>(&vm.runtime.heap)) {
                    (left, right) if left.len() != right.len() => Some(false),
                    ([left], [right]) if is_narrow => Some(left == right),
                    ([left, ..], [right, ..]) if is_narrow && left != right => Some(false),
                    _ => None,
                }
            }
            None => left.as_symbol().zip(right.as_symbol()).map(|(left, right)| left == right),
        };
        match is_equal {
            Some(truth) => answer::<M>(ip, frame, vm, Value::boolean(truth)),
            None => in_full::<M, 1>(ip, frame, vm, function),
        }
    }
}

/// One character of an ASCII string is what `charAt:` asks for.
struct Substring;

impl Call for Substring {
    type Payload = Function;

    #[inline(always)]
    unsafe fn call<M: Mode>(
        ip: Ip,
        frame: Frame,
        vm: &mut Interpreter,
        receiver: Value,
        function: Function,
    ) -> Step {
        let (first, last) = (frame.get(ip.operand(2)), frame.get(ip.operand(3)));
        let letter = heap_string(receiver).filter(|_| first == last).and_then(|string| {
            let Text::Narrow(bytes) = vm.runtime.text(string)? else { return None };
            bytes.get((first.as_integer()? as usize).wrapping_sub(1)).copied()
        });
        match letter {
            Some(letter) => answer::<M>(ip, frame, vm, Value::letter(letter.into())),
            None => in_full::<M, 2>(ip, frame, vm, function),
        }
    }
}
