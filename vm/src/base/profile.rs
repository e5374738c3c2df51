//! What the instruments found. They keep nothing on the heap that they watch.

use std::collections::{BTreeMap, BTreeSet};

pub use super::time_profile::{Detail, FrameForm, Location, Place, TimeProfile, TimedStack, Work};

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Each list has its largest first.
    pub call_sites: Vec<CallSite>,
    pub allocation_sites: Vec<AllocationSite>,
    /// How often each stack was sampled. Its frames are outermost first.
    pub stacks: BTreeMap<Vec<String>, u64>,
    /// How many objects there were of each size in bytes.
    pub sizes: BTreeMap<u64, u64>,
    /// Sampled objects, by the power of two of allocated bytes within which they were seen dead.
    pub lifetimes: BTreeMap<u64, u64>,
    /// Sampled objects that were alive when last looked at.
    pub survivors: u64,
    pub activations: Activations,
    pub references: References,
}

/// What the instruments find in their cheap form.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub call_sites: Vec<CallSite>,
    /// Those written in Smalltalk that a send found, but not by way of `perform:` or interception.
    pub methods: BTreeSet<String>,
    /// The classes that hold them, on either side.
    pub classes_run: BTreeSet<String>,
    pub classes_allocated: BTreeSet<String>,
    /// How many objects there were of each size in bytes.
    pub sizes: BTreeMap<u64, u64>,
    /// In order of time, from the start to the end.
    pub live: Vec<LiveSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveSize {
    /// Bytes allocated since the survey began.
    pub allocated: u64,
    pub bytes: u64,
}

/// Methods that `perform:` or interception leads to are left out. A frame is known by its address,
/// so `with_closure` is exact only in a program of one process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activations {
    /// Sends that found a method written in Smalltalk, whether or not it needs a frame.
    pub methods: u64,
    /// Those of them whose method made a closure.
    pub with_closure: u64,
    /// Closures made anywhere.
    pub closures: u64,
}

/// Live objects that a live object refers to, summed over the traces of the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct References {
    pub objects: u64,
    /// Those of them that one slot alone refers to. The stack and other roots do not count.
    pub unshared: u64,
}

#[derive(Clone, Debug, Default)]
pub struct CallSite {
    pub place: Place,
    pub selector: String,
    pub sends: u64,
    pub misses: u64,
    /// Sends by the receiver's class, most first.
    pub receivers: Vec<(String, u64)>,
    /// Its guard at the end: unlinked, monomorphic, polymorphic, hashed or displaced.
    pub state: &'static str,
}

#[derive(Clone, Debug)]
pub struct AllocationSite {
    pub place: Place,
    pub class: String,
    pub objects: u64,
    pub bytes: u64,
}
