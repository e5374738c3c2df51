//! What the signal handler copies from the registers, the processor's stack and the VM's.
//!
//! The interpreter keeps its instruction and its frame only in registers, and storing them would cost
//! every program time. So they are looked for. The system's unwinder tells which registers each function
//! has taken for itself; the handler's come first, since those hold what it needs to go on. A word is taken for a
//! frame if its links lead to the bottom of the stack. Which word is the instruction is settled later.
//!
//! The unwinder stops at machine code of the native tier. That keeps frame pointers, which are followed instead.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;

use arrayvec::ArrayVec;

use super::log::Log;
use crate::interpreter::Interpreter;
use crate::object::WORD;

/// Of a deeper stack, only the innermost frames are kept.
const MAX_FRAMES: usize = 256;
const MAX_RUST_FRAMES: usize = 128;
const MAX_WORDS: usize = 96;
const MAX_CHAINS: usize = 3;
/// How much of the processor's stack is searched, from the handler's frame inwards.
const SEARCHED_WORDS: usize = 48;
/// Two frames that lie further apart are on different stacks.
const MAX_FRAME_BYTES: usize = 64 << 10;

#[cfg(target_arch = "x86_64")]
mod processor {
    use libc::*;

    /// DWARF's numbers of the registers that a call preserves. The frame pointer is first.
    pub const PRESERVED: [i32; 6] = [6, 3, 12, 13, 14, 15];

    pub fn instruction_and_stack(context: &ucontext_t) -> [usize; 2] {
        [REG_RIP, REG_RSP].map(|name| context.uc_mcontext.gregs[name as usize] as usize)
    }

    /// The other registers. A handler's arguments are first, and then its results.
    pub fn scratch(context: &ucontext_t) -> impl Iterator<Item = usize> {
        [REG_RDI, REG_RSI, REG_RAX, REG_RDX, REG_RCX, REG_R8, REG_R9, REG_R10, REG_R11]
            .map(|name| context.uc_mcontext.gregs[name as usize] as usize)
            .into_iter()
    }

    /// The return address, if the instruction lies before its function has set the frame pointer or after it has
    /// restored it.
    ///
    /// # Safety
    ///
    /// A piece must have been interrupted.
    pub unsafe fn unlinked_caller(context: &ucontext_t) -> Option<usize> {
        let [instruction, stack] = instruction_and_stack(context);
        // SAFETY: a piece is followed by padding, and its return address lies on the stack.
        unsafe {
            match std::ptr::with_exposed_provenance::<[u8; 3]>(instruction).read() {
                // `push rbp` and `ret`.
                [0x55 | 0xc3, ..] => Some(super::word_at(stack)),
                // `mov rbp, rsp`.
                [0x48, 0x89, 0xe5] => Some(super::word_at(stack + super::WORD)),
                _ => None,
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod processor {
    use libc::ucontext_t;

    pub const PRESERVED: [i32; 11] = [29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28];

    pub fn instruction_and_stack(context: &ucontext_t) -> [usize; 2] {
        [context.uc_mcontext.pc as usize, context.uc_mcontext.sp as usize]
    }

    pub fn scratch(context: &ucontext_t) -> impl Iterator<Item = usize> {
        context.uc_mcontext.regs[..18].iter().map(|&word| word as usize)
    }

    /// # Safety
    ///
    /// A piece must have been interrupted.
    pub unsafe fn unlinked_caller(context: &ucontext_t) -> Option<usize> {
        // `stp x29, x30, [sp, #-16]!`, `mov x29, sp` and `ret`.
        const UNLINKED: [u32; 3] = [0xa9bf_7bfd, 0x9100_03fd, 0xd65f_03c0];
        let at = std::ptr::with_exposed_provenance::<u32>(context.uc_mcontext.pc as usize);
        // SAFETY: it was about to be run.
        UNLINKED.contains(&unsafe { at.read() }).then_some(context.uc_mcontext.regs[30] as usize)
    }
}

// The unwinder of the Itanium C++ ABI, which Rust's standard library links.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, argument: *mut c_void) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
    fn _Unwind_GetGR(frame: *mut c_void, register: c_int) -> usize;
}

type Visit = extern "C" fn(frame: *mut c_void, argument: *mut c_void) -> c_int;
const GO_ON: c_int = 0;
const STOP: c_int = 5;

/// The unwinder sets itself up when first called, which a signal handler must not be left to do.
pub(super) fn prepare() {
    extern "C" fn stop(_: *mut c_void, _: *mut c_void) -> c_int {
        STOP
    }
    // SAFETY: the function reads neither argument.
    unsafe { _Unwind_Backtrace(stop, ptr::null_mut()) };
}

/// An interpreter that is running.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    vm: *const Interpreter,
    /// An address in the frame that calls its handlers.
    driver: usize,
    bottom: usize,
    /// No frame of its stack starts above this.
    top: usize,
    link_tag: usize,
}

impl Watched {
    pub fn new(vm: &Interpreter, driver: usize) -> Self {
        let Range { start, end } = vm.stack.addresses();
        let link_tag = vm.runtime.heap.shape().link_tag() as usize;
        Self { vm, driver, bottom: start, top: end, link_tag }
    }

    pub fn is_paused(self) -> bool {
        // SAFETY: the interpreter stays where it is while it is watched, and its thread stands still.
        unsafe { (&raw const (*self.vm).runtime.heap.timesheet.is_paused).read_volatile().get() }
    }

    /// Where the native tier's code lies, and the frame for which it was last entered.
    fn native(self) -> (Range<usize>, usize) {
        // SAFETY: as above.
        unsafe {
            let native = &raw const (*self.vm).native;
            let entered = (&raw const (*native).entered).cast::<usize>().read_volatile();
            ((&raw const (*native).code_space).read_volatile(), entered)
        }
    }

    fn could_be_frame(self, word: usize) -> bool {
        word.is_multiple_of(WORD) && (self.bottom + 2 * WORD..self.top).contains(&word)
    }

    /// The sends that led to `frame`, which may be any word. `None` unless its links lead down the stack.
    fn sends_below(self, mut frame: usize) -> Option<ArrayVec<usize, MAX_FRAMES>> {
        let mut sends = ArrayVec::new();
        while !sends.is_full() && (frame != self.bottom || sends.is_empty()) {
            if !self.could_be_frame(frame) {
                return None;
            }
            // SAFETY: both words lie in the stack's mapping.
            let links = [2, 1].map(|below| unsafe { word_at(frame - below * WORD) });
            let [send, caller] = links.map(|link| link.wrapping_sub(self.link_tag));
            sends.push(send);
            frame = Some(caller).filter(|&caller| caller < frame)?;
        }
        Some(sends)
    }
}

/// # Safety
///
/// The word must be mapped.
unsafe fn word_at(address: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() }
}

/// A function that has not returned.
#[derive(Clone, Copy)]
struct RustFrame {
    /// Within the instruction that it is running.
    address: usize,
    stack_pointer: usize,
    preserved: [usize; processor::PRESERVED.len()],
}

pub(super) struct Capture {
    interrupted: [usize; 2],
    watched: Option<Watched>,
    /// Innermost first, up to the driver.
    frames: ArrayVec<RustFrame, MAX_RUST_FRAMES>,
    has_reached_driver: bool,
}

extern "C" fn visit(frame: *mut c_void, capture: *mut c_void) -> c_int {
    // SAFETY: the unwinder passes a frame of its own, and the argument that it was given.
    let (capture, address) = unsafe { (&mut *capture.cast::<Capture>(), _Unwind_GetIP(frame)) };
    let [address, stack_pointer] = match capture.frames.is_empty() {
        // The signal handler's own frames come first.
        true if address != capture.interrupted[0] => return GO_ON,
        true => capture.interrupted,
        // SAFETY: as above.
        false => [address.wrapping_sub(1), unsafe { _Unwind_GetCFA(frame) }],
    };
    // SAFETY: the system has saved every register for the signal, so the unwinder knows where each is.
    let preserved = processor::PRESERVED.map(|number| unsafe { _Unwind_GetGR(frame, number) });
    if capture.add(RustFrame { address, stack_pointer, preserved }) { GO_ON } else { STOP }
}

impl Capture {
    /// The most that one sample takes in the log.
    pub const MOST_WORDS: usize = 16 + MAX_RUST_FRAMES + MAX_WORDS + (1 + MAX_CHAINS) * MAX_FRAMES;

    /// Writes the lists of a record.
    pub fn write(context: &libc::ucontext_t, watched: Option<Watched>, log: &Log) {
        let interrupted = processor::instruction_and_stack(context);
        let mut capture =
            Self { interrupted, watched, frames: ArrayVec::new(), has_reached_driver: false };
        // SAFETY: `visit` expects a capture.
        unsafe { _Unwind_Backtrace(visit, (&raw mut capture).cast()) };
        let addresses = capture.frames.iter().map(|frame| frame.address);
        log.push_list(&ArrayVec::<_, MAX_RUST_FRAMES>::from_iter(addresses));
        let native = watched.map(|it| capture.native_calls(context, it)).unwrap_or_default();
        log.push_list(&native);
        match watched {
            Some(watched) if !native.is_empty() => {
                log.push_list(&[]);
                let sends = watched.sends_below(watched.native().1).filter(|_| !native.is_full());
                sends.iter().for_each(|sends| log.push_list(sends));
            }
            Some(watched) if capture.has_reached_driver => {
                capture.write_interpreted(context, watched, log)
            }
            _ => log.push_list(&[]),
        }
        log.push_list(&[]);
    }

    /// An address within the instruction that each piece is running, innermost first.
    fn native_calls(
        &self,
        context: &libc::ucontext_t,
        watched: Watched,
    ) -> ArrayVec<usize, MAX_FRAMES> {
        let (code, mut calls) = (watched.native().0, ArrayVec::new());
        let Some(piece) = self.frames.last().filter(|it| code.contains(&it.address)) else {
            return calls;
        };
        calls.push(piece.address);
        // SAFETY: the only frame is the one that was interrupted.
        let caller =
            (self.frames.len() == 1).then(|| unsafe { processor::unlinked_caller(context) });
        let (mut caller, mut link) = (caller.flatten(), piece.preserved[0]);
        let mut follow_link = || {
            let is_on_stack = (piece.stack_pointer..watched.driver - WORD).contains(&link);
            // SAFETY: both words lie between the piece's frame and the driver's.
            let [outer, caller] = (is_on_stack && link.is_multiple_of(WORD))
                .then(|| unsafe { [word_at(link), word_at(link + WORD)] })?;
            link = outer;
            Some(caller)
        };
        while let Some(address) = caller.take().or_else(&mut follow_link) {
            if !code.contains(&address) || calls.try_push(address - 1).is_err() {
                break;
            }
        }
        calls
    }

    /// Answers whether the frame's callers are wanted.
    fn add(&mut self, frame: RustFrame) -> bool {
        if let Some((watched, callee)) = self.watched.zip(self.frames.last()) {
            let extent = callee.stack_pointer..frame.stack_pointer;
            self.has_reached_driver =
                extent.len() < MAX_FRAME_BYTES && extent.contains(&watched.driver);
        }
        !self.has_reached_driver && self.frames.try_push(frame).is_ok()
    }

    fn write_interpreted(&self, context: &libc::ucontext_t, watched: Watched, log: &Log) {
        let mut words = ArrayVec::<usize, MAX_WORDS>::new();
        for word in self.candidates(context) {
            if word != 0 && word.is_multiple_of(WORD) && !words.contains(&word) {
                _ = words.try_push(word);
            }
        }
        log.push_list(&words);
        let chains = words.iter().filter_map(|&word| watched.sends_below(word));
        chains.take(MAX_CHAINS).for_each(|chain| log.push_list(&chain));
    }

    /// The words that may be the interpreter's instruction or frame, the likeliest first.
    fn candidates(&self, context: &libc::ucontext_t) -> impl Iterator<Item = usize> {
        let (innermost, driver) = (self.frames[0], self.frames[self.frames.len() - 1]);
        let taken = self.frames.windows(2).rev().flat_map(|pair| {
            let registers = pair[0].preserved.into_iter().zip(pair[1].preserved);
            registers.filter(|(own, callers)| own != callers).map(|(own, _)| own)
        });
        // The handler's frames lie just below the driver's, unless some function has grown the stack.
        let is_near = |frame: &&RustFrame| {
            driver.stack_pointer.wrapping_sub(frame.stack_pointer) < MAX_FRAME_BYTES
        };
        let lowest = self.frames.iter().find(is_near).unwrap_or(&innermost).stack_pointer;
        let addresses = (lowest..driver.stack_pointer).step_by(WORD).rev().take(SEARCHED_WORDS);
        // SAFETY: these words lie between two frames of one stack.
        let spilled = addresses.map(|address| unsafe { word_at(address) });
        taken.chain(processor::scratch(context)).chain(spilled).chain(driver.preserved)
    }
}
