//! Gives machine code its place in memory, links its direct calls, and calls it.
//!
//! A direct call leads to its callee's machine code. While the callee has none it leads to the
//! stand-in, and it is patched whenever the callee gains or loses code.
#![allow(unsafe_code)]

use std::ops::Range;
use std::rc::Rc;

use super::assembly::{Assembly, Encoding, Relocation};
use super::code_space::{ALIGNMENT, CodeSpace, Plot};
use super::perf_map;
use crate::base::placement;
use crate::interpreter::Interpreter;
use crate::interpreter::raw::{Frame, Ip};

/// Valgrind reads past an instruction to decode it, and dies if that is past the page.
const PADDING: usize = 32;
/// What a static compiler gives a function.
const FUNCTION_ALIGNMENT: usize = 16;
/// Under random placement, each piece moves all that follow it by up to this much.
const MOST_OFFSET: usize = 512;

pub(super) struct Loader {
    space: Rc<CodeSpace>,
    /// See [`glue`](super::lowering::glue).
    gate: MachineCode,
    stand_in: MachineCode,
    detour: MachineCode,
}

pub(super) struct MachineCode {
    plot: Plot,
    calls: Vec<DirectCall>,
    pub address: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
struct DirectCall {
    /// The callee's first instruction, unless it is the detour.
    callee: Option<Ip>,
    /// Where the four bytes that say how far it goes are, in the caller's plot.
    offset: usize,
    encoding: Encoding,
}

impl DirectCall {
    /// The target must lie in the same code space as the plot.
    fn aim(self, plot: &mut [u8], target: usize) {
        let place = plot[self.offset..].first_chunk_mut::<4>().expect("the call is in the plot");
        let distance = target.wrapping_sub(place.as_ptr().addr()) as u32;
        const LOW_BITS: u32 = (1 << 26) - 1;
        *place = u32::to_le_bytes(match self.encoding {
            Encoding::Call => distance.wrapping_sub(4),
            Encoding::BranchAndLink => {
                u32::from_le_bytes(*place) & !LOW_BITS | (distance >> 2) & LOW_BITS
            }
        });
    }
}

impl MachineCode {
    /// The first instructions of the units that it calls directly.
    pub fn callees(&self) -> impl Iterator<Item = Ip> {
        self.calls.iter().filter_map(|call| call.callee)
    }
}

/// The function names its `callees` by index. `None` if there is no executable memory left.
fn load(
    space: &Rc<CodeSpace>,
    (name, assembly): (&str, &Assembly),
    callees: &[Option<Ip>],
    destination: impl Fn(Option<Ip>, usize) -> usize,
) -> Option<MachineCode> {
    let bytes = &assembly.bytes[..];
    debug_assert!(assembly.alignment <= ALIGNMENT);
    let offset = placement::padding(MOST_OFFSET, FUNCTION_ALIGNMENT.max(assembly.alignment));
    let call = |it: &Relocation| DirectCall {
        callee: callees[it.callee],
        offset: offset + it.offset,
        encoding: it.encoding,
    };
    let calls: Vec<_> = assembly.calls.iter().map(call).collect();

    let mut plot = space.allocate(offset + bytes.len() + PADDING)?;
    let address = plot.address() + offset;
    let fill = |plot: &mut [u8]| {
        plot[offset..][..bytes.len()].copy_from_slice(bytes);
        calls.iter().for_each(|call| call.aim(plot, destination(call.callee, address)));
    };
    plot.write(fill).ok()?;
    plot.stay = perf_map::list(address, bytes.len(), name);
    Some(MachineCode { plot, calls, address, bytes: bytes.len() })
}

impl Loader {
    /// `None` without executable memory.
    pub fn new([gate, stand_in, detour]: &[Assembly; 3]) -> Option<Self> {
        let space = CodeSpace::reserve()?;
        let [gate, stand_in, detour] = [("gate", gate), ("stand-in", stand_in), ("detour", detour)]
            .map(|glue| load(&space, glue, &[], |_, own| own));
        Some(Self { gate: gate?, stand_in: stand_in?, detour: detour?, space })
    }

    pub fn gate(&self) -> usize {
        self.gate.address
    }

    pub fn addresses(&self) -> Range<usize> {
        self.space.addresses()
    }

    /// Where a direct call must lead now.
    fn destination(&self, callee: Option<Ip>) -> usize {
        match callee.map(Ip::machine_code) {
            None => self.detour.address,
            Some(0) => self.stand_in.address,
            Some(code) => code,
        }
    }

    /// Brings the caller's direct calls of `callee` up to date.
    pub fn patch(&self, caller: &mut MachineCode, callee: Ip) {
        let (calls, target) = (
            caller.calls.iter().filter(|call| call.callee == Some(callee)),
            self.destination(Some(callee)),
        );
        let aim = |plot: &mut [u8]| calls.for_each(|call| call.aim(plot, target));
        caller.plot.write(aim).expect("pages that were made executable can be so again");
    }

    /// The code is for the hotness counter at `entry`.
    pub fn load(
        &self,
        code: (&str, &Assembly),
        entry: Ip,
        callees: &[Option<Ip>],
    ) -> Option<MachineCode> {
        load(&self.space, code, callees, |callee, own| {
            if callee == Some(entry) { own } else { self.destination(callee) }
        })
    }
}

/// Runs the code that the hotness counter or the stub at `ip` leads to, on the first values of `frame`.
#[inline(always)]
pub(super) fn call(vm: &mut Interpreter, frame: Frame, ip: Ip) -> u64 {
    let address = std::ptr::with_exposed_provenance::<()>(vm.native.gate);
    // SAFETY: there is a gate before there is any other machine code, and it has this signature. `ip` leads
    // to code that the compiler made for this VM and that op, which keeps the interpreter's invariants. Code
    // is dropped only with the VM, or once no op and no direct call leads to it and no frame runs it.
    let gate: extern "C" fn(usize, Frame, &mut Interpreter) -> u64 =
        unsafe { std::mem::transmute(address) };
    // The code has the VM's address as a constant. It is passed too, so that Rust knows the VM to be lent.
    gate(ip.machine_code(), frame, vm)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_encoded_as_each_processor_reads_it() {
        let encoded = |encoding, before: u32, distance: isize| {
            let mut plot = before.to_le_bytes();
            let target = plot.as_ptr().addr().wrapping_add_signed(distance);
            DirectCall { callee: None, offset: 0, encoding }.aim(&mut plot, target);
            u32::from_le_bytes(plot)
        };
        assert_eq!(encoded(Encoding::Call, 7, 0x104), 0x100);
        assert_eq!(encoded(Encoding::Call, 7, -1), -5i32 as u32);
        assert_eq!(encoded(Encoding::BranchAndLink, 0x97ff_ffff, 8), 0x9400_0002);
        assert_eq!(encoded(Encoding::BranchAndLink, 0x9400_0002, -4), 0x97ff_ffff);
    }
}
