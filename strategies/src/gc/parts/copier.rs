//! Cheney's algorithm (CACM 1970): the copies themselves are the queue of objects to scan.

use somlab_vm::heap::{Act, Address, Header, Memory, Roots, witness};

/// Copies an object, and leaves in its place the address of the copy.
#[inline(always)]
pub fn copy_object(memory: Memory, object: Address, copy: Address, words: usize) {
    copy_telling::<false>(memory, object, copy, words);
}

/// The same, and if it `TELLS`, for a [`witness`].
#[inline(always)]
pub fn copy_telling<const TELLS: bool>(
    memory: Memory,
    object: Address,
    copy: Address,
    words: usize,
) {
    memory.copy(object, copy, words);
    memory.set_header(object, Header::forwarding_to(copy));
    if TELLS {
        witness::tell(Act::Copies { from: object, to: copy, words });
    }
}

/// Answers the copy of an object, and makes it at `free` if there is none yet.
#[inline(always)]
pub fn forward(memory: Memory, object: Address, free: &mut Address) -> Address {
    forward_telling::<false>(memory, None, object, free)
}

/// The same, and if it `TELLS`, for a [`witness`]. The reference is in `slot`, or else in a root.
#[inline(always)]
pub fn forward_telling<const TELLS: bool>(
    memory: Memory,
    slot: Option<Address>,
    object: Address,
    free: &mut Address,
) -> Address {
    if TELLS {
        witness::tell_of_reference(memory, slot, object);
    }
    let header = memory.header(object);
    header.forwarded().unwrap_or_else(|| {
        let (copy, words) = (*free, memory.extent_with(object, header).words);
        copy_telling::<TELLS>(memory, object, copy, words);
        *free = copy.plus(words);
        copy
    })
}

/// Forwards every strong root.
#[inline(always)]
pub fn forward_roots<const TELLS: bool>(memory: Memory, roots: &mut Roots, free: &mut Address) {
    roots.update(|object| forward_telling::<TELLS>(memory, None, object, free));
}

/// Forwards what the copies from `scan` to `free` refer to, if it `is_condemned`. Stops before the
/// first copy at which `goes_on` answers false, and answers where that is.
#[inline(always)]
pub fn scan_copies(
    memory: Memory,
    scan: Address,
    free: &mut Address,
    is_condemned: impl Fn(Address) -> bool,
    goes_on: impl FnMut(Address, Address) -> bool,
) -> Address {
    scan_telling::<false>(memory, scan, free, is_condemned, goes_on)
}

/// The same, and if it `TELLS`, for a [`witness`].
#[inline(always)]
pub fn scan_telling<const TELLS: bool>(
    memory: Memory,
    mut scan: Address,
    free: &mut Address,
    is_condemned: impl Fn(Address) -> bool,
    mut goes_on: impl FnMut(Address, Address) -> bool,
) -> Address {
    while scan < *free && goes_on(scan, *free) {
        if TELLS {
            witness::tell(Act::Scans(scan));
        }
        scan = scan.plus(memory.scan(scan, |edge, target| {
            if is_condemned(target) {
                edge.point_to(forward_telling::<TELLS>(memory, Some(edge.address()), target, free));
            }
        }));
    }
    scan
}
