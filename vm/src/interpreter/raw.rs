//! The instruction pointer, the frame, and the step between handlers. None of their accesses is checked.
//!
//! Three invariants make the accesses valid. The linker, the handlers and the native tier keep them
//! together, so those are trusted as a whole, though most of their lines are not marked `unsafe`. What is
//! marked is each place where a bare word is taken for an instruction, a function or an object.
//!
//! 1. An [`Ip`] is the start of an instruction that the linker laid out, in a buffer that is freed only
//!    once no frame, closure or cache leads to it. Its handler reads only the fields written for it.
//! 2. A [`Frame`] lies at or below the stack's limit, and the stack goes on for more registers than an
//!    operand can name. The verifier has seen that a register is read only after it is written.
//! 3. A method runs only on a receiver with its holder's layout, and a block only with its own closure.
//!    So the slots that compiled code names exist.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr::with_exposed_provenance_mut as pointer_to;

use super::Interpreter;
use super::dispatch::Site;
use crate::base::placement;
use crate::classes::Selector;
use crate::compiler::{LINK_SLOTS, Register};
use crate::heap::Mapping;
use crate::object::{ClassId, ENTRY_SLOT, Header, MethodId, Object, Slot, Value, WORD};
use crate::primitives::Function;

pub(crate) type Handler = fn(Ip, Frame, &mut Interpreter, Payload) -> Step;

/// Where to go on. A handler that returns one, instead of calling [`next`], unwinds to the driver.
#[derive(Clone, Copy)]
pub(crate) struct Step(pub Ip, pub Frame);

/// Runs the instruction at `ip`. A handler must end with this call and lend out no local, or the
/// optimiser cannot make it a jump.
#[inline(always)]
pub(crate) fn next(ip: Ip, frame: Frame, vm: &mut Interpreter) -> Step {
    if cfg!(sibling_calls) { ip.handler()(ip, frame, vm, Payload::NONE) } else { Step(ip, frame) }
}

/// What a guard passes to the callee that it found. Other handlers get none, at no cost.
#[derive(Clone, Copy)]
pub(crate) struct Payload(MaybeUninit<usize>);

impl Payload {
    pub const NONE: Self = Self(MaybeUninit::uninit());

    #[inline(always)]
    pub fn new(payload: usize) -> Self {
        Self(MaybeUninit::new(payload))
    }

    /// # Safety
    ///
    /// It must not be `NONE`.
    #[inline(always)]
    pub unsafe fn get(self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.0.assume_init() }
    }
}

/// The longest fixed layout. A shorter instruction is a prefix of it.
#[repr(C)]
struct Fields {
    handler: Handler,
    /// Registers and small numbers. A jump's distance takes the place of the last two.
    operands: [u16; 4],
    constant: Constant,
    link: Link,
    test: Test,
    window: Register,
    home: Register,
    send: Handler,
    site: Site,
    selector: Selector,
}

/// What the linker has worked out for the op. Each kind of instruction uses one member.
#[repr(C)]
union Constant {
    value: Value,
    /// Of a literal or a global.
    root: Slot,
    /// What a counted loop adds to its tagged counter.
    stride: i64,
    /// Where a non-local return finds the mark of its home.
    mark_register: Register,
    /// Of a closure, as [`Ip::as_value`] gives it; zero until the block is compiled.
    block_entry: Value,
    /// How often a hotness counter has been passed.
    hotness: u64,
    /// The key of a stub at which code can be resumed.
    resumption: u64,
}

/// What the instruction leads to.
#[repr(C)]
union Link {
    /// For the callee of a monomorphic site.
    payload: usize,
    cases: *const Case,
    /// The selector's share of the index, at a site that reads the table.
    table_offset: usize,
    closure_header: Header,
    /// The address that a hotness counter or a stub calls.
    machine_code: usize,
}

/// What the instruction compares with.
#[repr(C)]
union Test {
    class: ClassId,
    case_count: u32,
    hotness_limit: u32,
}

/// Lengths of instructions, in words.
pub(crate) const SHORT: usize = 2;
pub(crate) const WIDE: usize = 3;
pub(crate) const COUNTER: usize = 5;
pub(crate) const SEND: usize = size_of::<Fields>() / WORD;
/// A closure's captured registers follow its payload.
const CAPTURES: usize = 4;

pub(crate) const fn closure_length(captures: usize) -> usize {
    CAPTURES + captures.div_ceil(4)
}

/// The words of one unit's instructions.
pub(crate) struct Buffer {
    words: Box<[std::cell::Cell<u64>]>,
    /// Unused words at the start, which vary the placement.
    padding: usize,
}

impl Buffer {
    /// Enough to start anywhere in a cache line, and in one of several lines.
    const PLACES: usize = 32;

    pub fn new(words: usize) -> Self {
        let padding = placement::padding(Self::PLACES, 1);
        Self { words: vec![std::cell::Cell::new(0); padding + words].into(), padding }
    }

    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.words.as_ptr().addr()) < size_of_val(&*self.words)
    }

    pub fn at(&self, word: u32) -> Ip {
        Ip(self.words[self.padding + word as usize..].as_ptr().cast_mut().cast())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Ip(*mut Fields);

macro_rules! fields {
    ($($field:ident $setter:ident $(in $union:ident)?: $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $field(self) -> $type {
            // SAFETY: invariant 1.
            unsafe { (*self.0)$(.$union)?.$field }
        }

        #[inline(always)]
        pub fn $setter(self, value: $type) {
            // SAFETY: invariant 1; the buffer is made of cells.
            unsafe { (*self.0)$(.$union)?.$field = value }
        }
    )*};
}

impl Ip {
    /// The step that ends a run.
    pub const HALT: Self = Self(std::ptr::null_mut());

    /// For native code, in bytes.
    pub const TABLE_OFFSET: usize = std::mem::offset_of!(Fields, link.table_offset);
    pub const MACHINE_CODE: usize = std::mem::offset_of!(Fields, link.machine_code);

    fields! {
        handler set_handler: Handler;
        value set_value in constant: Value;
        root set_root in constant: Slot;
        stride set_stride in constant: i64;
        mark_register set_mark_register in constant: Register;
        block_entry set_block_entry in constant: Value;
        hotness set_hotness in constant: u64;
        resumption set_resumption in constant: u64;
        payload set_payload in link: usize;
        table_offset set_table_offset in link: usize;
        closure_header set_closure_header in link: Header;
        machine_code set_machine_code in link: usize;
        class set_class in test: ClassId;
        hotness_limit set_hotness_limit in test: u32;
        window set_window: Register;
        home set_home: Register;
        send set_send: Handler;
        site set_site: Site;
        selector set_selector: Selector;
    }

    #[inline(always)]
    fn half_word(self, index: usize) -> *mut u16 {
        self.0.cast::<u16>().wrapping_add(index)
    }

    #[inline(always)]
    pub fn operand(self, index: usize) -> u16 {
        // SAFETY: invariant 1.
        unsafe { (*self.0).operands[index] }
    }

    pub fn set_operands(self, operands: &[u16]) {
        for (index, &operand) in operands.iter().enumerate() {
            // SAFETY: invariant 1; the buffer is made of cells.
            unsafe { (*self.0).operands[index] = operand }
        }
    }

    #[inline(always)]
    pub fn capture(self, index: usize) -> Register {
        // SAFETY: invariant 1; the instruction is `closure_length` long.
        unsafe { self.half_word(4 * CAPTURES + index).read() }
    }

    pub fn set_capture(self, index: usize, register: Register) {
        // SAFETY: as in `capture`.
        unsafe { self.half_word(4 * CAPTURES + index).write(register) }
    }

    #[inline(always)]
    pub fn target(self) -> Self {
        // SAFETY: invariant 1; the last two operands are aligned for a 32-bit number.
        let distance = unsafe { self.half_word(6).cast::<i32>().read() };
        Self(self.0.wrapping_byte_offset(distance as isize))
    }

    pub fn set_target(self, target: Self) {
        let distance = target.0.addr().wrapping_sub(self.0.addr()) as i32;
        // SAFETY: as in `target`.
        unsafe { self.half_word(6).cast::<i32>().write(distance) }
    }

    #[inline(always)]
    pub fn skip(self, words: usize) -> Self {
        Self(self.0.wrapping_byte_add(words * WORD))
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    /// # Safety
    ///
    /// `address` must have come from [`Ip::address`], and the instruction must not have been freed.
    #[inline(always)]
    unsafe fn at(address: usize) -> Self {
        Self(pointer_to(address))
    }

    /// The send whose answer this instruction takes.
    #[inline(always)]
    pub fn send_before(self) -> Self {
        Self(self.0.wrapping_byte_sub(SEND * WORD))
    }

    /// The cases must stay where they are until they are set again, or the handler is changed.
    pub fn set_cases(self, cases: &[Case]) {
        // SAFETY: invariant 1; the buffer is made of cells.
        unsafe {
            ((*self.0).link.cases, (*self.0).test.case_count) = (cases.as_ptr(), cases.len() as u32)
        }
    }

    /// Where a polymorphic site goes for a receiver of `class`.
    #[inline(always)]
    pub fn case_for(self, class: ClassId) -> Option<EntryPoint> {
        // SAFETY: invariant 1; a site sets its cases again whenever they change.
        let cases = unsafe {
            std::slice::from_raw_parts((*self.0).link.cases, (*self.0).test.case_count as usize)
        };
        cases.iter().find(|case| case.class == class).map(|case| case.entry_point)
    }

    /// The slot that a load or a store of a field names.
    #[inline(always)]
    pub fn field(self, frame: Frame) -> Slot {
        // SAFETY: the verifier has checked these two operands, and invariant 3 holds.
        unsafe { slot_of(frame.get(self.operand(1)), self.operand(2).into()) }
    }

    /// An entry point as a closure holds it: odd, so that it looks like an integer.
    pub fn as_value(self) -> Value {
        Value::from_bits(self.address() as u64 | 1)
    }

    /// The address that [`Ip::as_value`] has tagged.
    #[inline(always)]
    pub fn address_in(entry: Value) -> usize {
        (entry.bits() as usize).wrapping_sub(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Frame(*mut Value);

impl Frame {
    /// Lies below every frame.
    pub const NONE: Self = Self(std::ptr::null_mut());

    #[inline(always)]
    pub fn slot(self, register: impl Into<usize>) -> Slot {
        // SAFETY: invariant 2.
        unsafe { Slot::new(self.0.add(register.into())) }
    }

    #[inline(always)]
    pub fn get(self, register: impl Into<usize>) -> Value {
        self.slot(register).get()
    }

    /// The frame whose register 0 is this one's `register`. It must be checked against the stack's
    /// limit before code runs in it.
    #[inline(always)]
    pub fn above(self, register: impl Into<usize>) -> Self {
        Self(self.0.wrapping_add(register.into()))
    }

    #[inline(always)]
    pub fn links(self) -> [Slot; 2] {
        let below = Self(self.0.wrapping_sub(LINK_SLOTS.into()));
        [below.slot(0usize), below.slot(1usize)]
    }

    /// What goes in the links of a frame that `send`, in this frame, calls. A `tag` of 1 keeps a
    /// reference counter from taking them for objects.
    #[inline(always)]
    pub fn link_values(self, send: Ip, tag: u64) -> [Value; 2] {
        [send.address(), self.0.expose_provenance()].map(|link| Value::from_bits(link as u64 + tag))
    }

    /// The send that called this frame, and its frame.
    #[inline(always)]
    pub fn caller(self, tag: u64) -> Step {
        let [send, frame] = self.links().map(|link| (link.get().bits() - tag) as usize);
        // SAFETY: a frame's links were made by `link_values`, and keep their code alive.
        Step(unsafe { Ip::at(send) }, Self(pointer_to(frame)))
    }

    #[inline(always)]
    pub fn slots(self, count: impl Into<usize>) -> impl Iterator<Item = Slot> {
        (0..count.into()).map(move |index| self.slot(index))
    }

    /// The slots from this frame's first up to `end`.
    pub fn slots_until(self, end: Self) -> impl Iterator<Item = Slot> {
        self.slots(end.0.addr().saturating_sub(self.0.addr()) / WORD)
    }

    /// The first `count` registers, for a primitive.
    #[inline(always)]
    pub fn values<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: invariant 2; and a primitive neither writes to the stack nor collects.
        unsafe { std::slice::from_raw_parts(self.0, count) }
    }
}

/// # Safety
///
/// `object` must be an object that has that slot.
#[inline(always)]
pub(crate) unsafe fn slot_of(object: Value, index: usize) -> Slot {
    // SAFETY: the caller's promise.
    unsafe { Object::assume(object).slot_unchecked(index) }
}

/// Where the code of a closure starts.
///
/// # Safety
///
/// It must be a closure.
#[inline(always)]
pub(crate) unsafe fn entry_of_unchecked(closure: Value) -> Ip {
    // SAFETY: only the VM makes closures, and a closure keeps its code alive.
    unsafe { Ip::at(Ip::address_in(slot_of(closure, ENTRY_SLOT).get())) }
}

#[inline]
pub(crate) fn entry_of(closure: Value) -> Ip {
    assert!(ClassId::of(closure).is_closure());
    // SAFETY: checked just above.
    unsafe { entry_of_unchecked(closure) }
}

/// What a call site can keep for its callee, in one word.
pub(crate) trait Word: Copy {
    fn to_word(self) -> usize;

    /// # Safety
    ///
    /// `word` must have come from `to_word` of the same type.
    unsafe fn from_word(word: usize) -> Self;
}

macro_rules! words {
    ($($type:ty: |$value:pat_param| $to:expr, |$word:pat_param| $from:expr;)*) => {$(
        impl Word for $type {
            fn to_word(self) -> usize {
                let $value = self;
                $to
            }

            #[inline(always)]
            unsafe fn from_word($word: usize) -> Self {
                $from
            }
        }
    )*};
}

words! {
    (): |()| 0, |_| {};
    usize: |index| index, |word| word;
    Value: |value| value.bits() as usize, |word| Value::from_bits(word as u64);
    MethodId: |method| method.0 as usize, |word| MethodId(word as u32);
    Ip: |ip| ip.address(), |word| Ip(pointer_to(word));
    Function: |function| (function as *const ()).expose_provenance(), |word| {
        // SAFETY: the word is the address of such a function.
        unsafe { std::mem::transmute::<*mut (), Function>(pointer_to(word)) }
    };
}

/// The frames of the running program.
pub(crate) struct Stack {
    mapping: Mapping,
    /// The highest place where a frame may start.
    pub limit: Frame,
    /// The limit, unless the reserve above it is open.
    usual_limit: Frame,
}

impl Stack {
    const MOST_BYTES: usize = 64 << 20;
    const LEAST_BYTES: usize = 1 << 20;
    /// A frame at the limit has room for every register, and for a window above its last one.
    const SLACK: usize = 2 << 16;
    /// The words in which a stack overflow is handled.
    const RESERVE: usize = (1 << 20) / WORD;

    pub fn new() -> std::io::Result<Self> {
        let words = Mapping::available(Self::LEAST_BYTES / WORD..=Self::MOST_BYTES / WORD);
        let mapping = Mapping::reserve(words + Self::RESERVE + Self::SLACK)?;
        let limit = Frame(pointer_to(mapping.memory().range().start.plus(words).0));
        Ok(Self { mapping, limit, usual_limit: limit })
    }

    /// How much frames may fill.
    pub fn bytes(&self) -> usize {
        self.height(self.usual_limit) * WORD
    }

    /// Answers whether it was closed.
    pub fn open_reserve(&mut self) -> bool {
        std::mem::replace(&mut self.limit, self.usual_limit.above(Self::RESERVE))
            == self.usual_limit
    }

    /// Leaves the reserve open only if the frame that runs next lies in it.
    pub fn fit_limit_to(&mut self, top: Frame) {
        self.limit = self.usual_limit.above(if top > self.usual_limit { Self::RESERVE } else { 0 });
    }

    /// Those of all its words.
    #[cfg(can_sample)]
    pub fn addresses(&self) -> std::ops::Range<usize> {
        let range = self.mapping.memory().range();
        range.start.0..range.end.0
    }

    /// How much room there is from the frame up to the limit.
    #[inline]
    pub fn bytes_above(&self, frame: Frame) -> usize {
        self.limit.0.addr().saturating_sub(frame.0.addr())
    }

    /// In slots.
    pub fn height(&self, frame: Frame) -> usize {
        (frame.0.addr() - self.bottom().0.addr()) / WORD
    }

    pub fn bottom(&self) -> Frame {
        Frame(pointer_to(self.mapping.memory().range().start.0))
    }
}

/// Answers `ip`, and keeps the optimiser from merging this path's jump with another's or turning
/// the choice between them into a conditional move. Each jump then has its own prediction.
#[inline(always)]
pub(crate) fn keep_apart(ip: Ip) -> Ip {
    #[cfg(sibling_calls)]
    // SAFETY: the block holds no instruction.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
    ip
}

#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub class: ClassId,
    pub method: MethodId,
    pub entry_point: EntryPoint,
}

/// A handler that enters one method, and the payload that it needs.
#[derive(Clone, Copy)]
pub(crate) struct EntryPoint {
    pub(in crate::interpreter) handler: Handler,
    pub(in crate::interpreter) payload: usize,
}
