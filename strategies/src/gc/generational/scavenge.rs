//! One minor collection: Cheney's algorithm, with a second destination for what is promoted.

use std::ops::Range;

use somlab_vm::heap::{Act, Address, Allocator, Edge, Memory, Roots, witness};

use super::remembering::Remembering;
use crate::gc::parts::{SweptSpace, copy_telling};

pub const MAX_AGE: usize = 15;

/// Words, summed over all scavenges.
#[derive(Default)]
pub struct Survival {
    /// By how many scavenges an object had survived, this one included.
    pub by_age: [usize; MAX_AGE + 1],
    pub promoted: usize,
}

pub struct Scavenge<'a> {
    pub memory: Memory<'a>,
    pub young: Range<Address>,
    pub to_space: Range<Address>,
    pub old: &'a mut SweptSpace,
    pub old_allocator: &'a mut Allocator,
    pub tenure: u32,
    pub survival: &'a mut Survival,
}

/// The copies that have not been scanned yet.
struct Pending {
    /// The end of the copies in the survivor space.
    free: Address,
    /// Promoted copies lie wherever there was room. So their originals form a list, each linked to
    /// the next through its first slot, which it no longer needs.
    promoted: Address,
}

impl Scavenge<'_> {
    /// Answers the part of the survivor space that it filled.
    pub fn run<const TELLS: bool>(
        mut self,
        roots: &mut Roots,
        remembered: &mut Remembering,
    ) -> Range<Address> {
        let (memory, mut scan) = (self.memory, self.to_space.start);
        let mut pending = Pending { free: scan, promoted: Address::NULL };
        if TELLS {
            let tenure = self.tenure;
            witness::remark(|| {
                format!(
                    "A scavenge copies the young objects that are alive, starting from the roots. It promotes one if this is scavenge number {tenure} for it, or if the survivor space is full."
                )
            });
        }
        roots.update(|object| {
            if self.is_young(object) {
                self.forward::<TELLS>(None, object, &mut pending)
            } else {
                object
            }
        });
        if TELLS {
            witness::remark(
                || "Next come the old slots that the collector has remembered. It reads no others of the old space.",
            );
        }
        let old = memory.range().start..self.old.frontier;
        remembered
            .scan(memory, &old, |edge, target| self.update::<TELLS>(edge, target, &mut pending));
        loop {
            while scan < pending.free {
                if TELLS {
                    witness::tell(Act::Scans(scan));
                }
                scan = scan.plus(memory.scan(scan, |edge, target| {
                    _ = self.update::<TELLS>(edge, target, &mut pending)
                }));
            }
            let original = pending.promoted;
            if original == Address::NULL {
                roots.update_weak_within(&self.young, |object| memory.header(object).forwarded());
                return self.to_space.start..scan;
            }
            pending.promoted = Address(memory.word(original.plus(1)).get() as usize);
            let copy = memory.header(original).forwarded().expect("it was promoted");
            if TELLS {
                witness::tell(Act::Scans(copy));
            }
            remembered.scan_promoted(memory, copy, |edge, target| {
                self.update::<TELLS>(edge, target, &mut pending)
            });
        }
    }

    /// The young spaces are the last in memory.
    #[inline(always)]
    fn is_young(&self, object: Address) -> bool {
        object >= self.young.start
    }

    /// Answers whether the slot still refers to a young object.
    #[inline(always)]
    fn update<const TELLS: bool>(
        &mut self,
        edge: Edge,
        target: Address,
        pending: &mut Pending,
    ) -> bool {
        self.is_young(target) && {
            let copy = self.forward::<TELLS>(Some(edge.address()), target, pending);
            edge.point_to(copy);
            self.is_young(copy)
        }
    }

    #[inline(always)]
    fn forward<const TELLS: bool>(
        &mut self,
        slot: Option<Address>,
        object: Address,
        pending: &mut Pending,
    ) -> Address {
        if TELLS {
            witness::tell_of_reference(self.memory, slot, object);
        }
        let (memory, header) = (self.memory, self.memory.header(object));
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let (extent, age) = (memory.extent_with(object, header), header.field() + 1);
        let stays_young = age < self.tenure && pending.free.plus(extent.words) <= self.to_space.end;
        let copy = if stays_young {
            pending.free
        } else {
            self.old
                .allocate(memory, self.old_allocator, extent.words)
                .expect("room was checked beforehand")
        };
        copy_telling::<TELLS>(memory, object, copy, extent.words);
        memory.set_header(copy, header.field_plus(1));
        self.survival.by_age[age as usize % (MAX_AGE + 1)] += extent.words;
        if stays_young {
            pending.free = copy.plus(extent.words);
        } else {
            self.survival.promoted += extent.words;
            if extent.traced_slots > 0 {
                memory
                    .word(object.plus(1))
                    .set(std::mem::replace(&mut pending.promoted, object).0 as u64);
            }
        }
        copy
    }
}
