//! The contract between the VM and a garbage collector.
#![allow(unsafe_code)]

use std::ops::Range;

use super::{Attachment, Barrier, Memory, RootKind, Roots, Space, Store};
use crate::base::Counters;
use crate::object::Address;

/// How much [`Collector::release_briefly`] should do: about a microsecond's worth.
pub const BRIEF_WORDS: usize = 256;

/// A garbage collector. [The module's page](crate::heap#writing-a-collector) explains how to write one.
///
/// Five methods are required: [`allocate`](Self::allocate), [`collect`](Self::collect),
/// [`used_words`](Self::used_words), [`limit`](Self::limit) and [`occupied`](Self::occupied). The others
/// serve one kind of [`Barrier`], serve threads, or make reports more exact.
///
/// # Safety
///
/// The VM reads and writes objects without checks, so it relies on all of this:
///
/// - What `allocate` answers, and all room in the [`Allocator`], is memory of the collector's that
///   nothing else uses.
/// - A collection keeps every object that the strong roots reach, with its contents, and brings every
///   reference to it up to date, in roots and in other objects. It clears the weak roots of what it frees.
/// - Outside `collect`, an object is moved or freed only as the collector's `Barrier` provides.
/// - Of the header of a live object, it changes only the [`field`](super::Header::field).
/// - `occupied` and `walk` are as exact as they say.
/// - Each [`Table`](super::Table) of its barrier covers the heap, and no other thread writes one outside `collect`.
/// - Outside `collect`, its own threads write no live object, and read one only if it `is_concurrent`.
/// - No safe method or public field of the type lets other code break these before the VM gets it.
pub unsafe trait Collector {
    /// The words in which objects lie, if they are one [`Mapping`](super::Mapping). A collector may own any
    /// number, and then has no use for this.
    fn memory(&self) -> Memory<'_> {
        Memory::of(&[])
    }

    /// Has the system provide the pages that it is going to use, so that a measurement need not.
    fn touch(&mut self) {
        self.memory().touch();
    }

    /// Called once, before anything else.
    fn attach(&mut self, _attachment: Attachment) {}

    /// Whether it reads objects between collections, as a concurrent trace does. The VM then writes
    /// them only by whole words, and never changes which of an object's slots are traced.
    fn is_concurrent(&self) -> bool {
        false
    }

    /// Asked when the VM starts and after each collection. Its ranges and switches may change from one
    /// answer to the next. Nothing else may: the VM panics if it does.
    fn barrier(&self) -> Barrier {
        Barrier::None
    }

    /// Finds room for an object of `words` words, header included, for which `allocator` has none. It
    /// may refill that too. The words need not be cleared. It never collects: `None` asks the VM to come
    /// to a safepoint and call [`collect`](Self::collect).
    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address>;

    /// Room for an object that will live as long as the VM, if the collector sets such apart.
    fn allocate_permanent(&mut self, _words: usize) -> Option<Address> {
        None
    }

    /// Whether the next collection of that depth reads the strong roots. If not, the VM saves the
    /// walk over the stack and gives it none.
    fn needs_strong_roots(&self, _depth: Depth) -> bool {
        true
    }

    /// The same for one kind of root.
    fn needs_roots(&self, _kind: RootKind, depth: Depth) -> bool {
        self.needs_strong_roots(depth)
    }

    /// Whether the collector calls [`Roots::list_weak`] before it reads [`Roots::weak`] itself. The VM
    /// then lists nothing, so that a pause need not cost in proportion to all weak references.
    fn asks_for_weak_roots(&self) -> bool {
        false
    }

    /// Collects, and updates `roots` in place. If objects have moved into or out of the allocator's region
    /// or lists, it must set those again. Answers the name under which the pause is reported, such as "minor".
    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str;

    /// How many words the last collection, of that kind and of [`Depth::Usual`], has traced for lack
    /// of room and not at its own pace. By that the VM tells [thrashing](super::THRASHING_RULE).
    fn forced_work(&self, _kind: &str, used_words: usize) -> usize {
        // Without a barrier, there is no collecting a part of the heap.
        if self.barrier() == Barrier::None { used_words } else { 0 }
    }

    /// For the message that says why the heap is exhausted, if fragmentation can be the cause.
    fn fragments(&self, _allocator: &Allocator) -> Option<Fragments> {
        None
    }

    /// The words that objects occupy, live or not yet known to be dead.
    fn used_words(&self, allocator: &Allocator) -> usize;

    /// The budget in bytes, for the message that says it ran out.
    fn limit(&self) -> u64;

    /// [`Barrier::Remembering`]: `slot`, outside the young range, now refers into the watched one.
    fn remember(&mut self, _slot: Address) {}

    /// [`Barrier::Parts`]: a store that is about to be made has passed the tests of a part.
    fn before_store(&mut self, _store: Store) {}

    /// [`Barrier::Parts`]: a store that has just been made has passed the tests of a part.
    fn after_store(&mut self, store: Store) {
        self.remember(store.slot);
    }

    /// The program has got hold of `object` through a weak reference. A trace from a snapshot must keep it.
    fn weak_was_read(&mut self, _object: Address) {}

    /// [`Barrier::Forwarding`]: the program has read a reference into from-space. Answers the copy.
    fn forward(&self, object: Address) -> Address {
        object
    }

    /// [`Barrier::Forwarding`]: whether what has no copy by now is dead, though weak roots may still
    /// refer to it.
    fn has_copied_all(&self) -> bool {
        false
    }

    /// [`Barrier::Forwarding`]: copies all that is left to copy, before a pass over the heap.
    fn settle(&mut self) {}

    /// [`Barrier::Counting`]: a count that is not sticky would pass its ceiling.
    fn count_overflows(&mut self, _object: Address) {}

    /// [`Barrier::Counting`]: a reference is gone from an object whose header counts one.
    fn count_runs_out(&mut self, _free_lists: &mut FreeLists, _object: Address) {}

    /// As [`count_runs_out`](Self::count_runs_out), but stops before it has dealt with more than
    /// [`BRIEF_WORDS`], and answers whether it did stop. Then the VM starts a clock, and calls
    /// [`finish_release`](Self::finish_release).
    fn release_briefly(&mut self, free_lists: &mut FreeLists, object: Address) -> bool {
        self.count_runs_out(free_lists, object);
        false
    }

    /// Does the rest. Answers the words dealt with, and the kind of pause that it was if they are many.
    fn finish_release(&mut self, _free_lists: &mut FreeLists) -> (usize, &'static str) {
        (0, "cascade")
    }

    /// [`Barrier::Counting`]: how many references the objects that counting has freed were holding.
    fn decrements_in_freeing(&self) -> u64 {
        0
    }

    /// The runs of words that objects fill. `--verify-heap` checks every reference against them.
    /// Under [`Walk::Occupied`], each goes from a header to the end of an object without a gap: dead
    /// objects may be among them, but free room may not. Otherwise they need only cover what is live.
    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>>;

    /// How `become:` is to find every live object.
    fn walk(&self, _allocator: &Allocator) -> Walk<'_> {
        Walk::Occupied
    }

    /// Whether a collection of [`Depth::Whole`] frees everything that the roots do not reach.
    fn frees_all_garbage(&self) -> bool {
        true
    }

    /// For `--verify-heap`: checks the collector's own invariants.
    fn verify(&self, _allocator: &Allocator, _roots: &Roots) -> Result<(), String> {
        Ok(())
    }

    /// For `somlab watch`: the parts of the heap as they are now, which do not overlap. If there are none,
    /// they are taken from [`memory`](Self::memory) and the barrier.
    fn spaces(&self) -> Vec<Space> {
        Vec::new()
    }

    /// For `somlab watch`: whether it [tells](super::witness) of all that it frees and moves. If not, the
    /// VM finds that out through weak roots, or under [`Barrier::Counting`] from `occupied`.
    fn tells_of_freeing(&self) -> bool {
        false
    }

    /// Called in place of [`release_briefly`](Self::release_briefly) while the run is watched.
    fn release_watched(&mut self, free_lists: &mut FreeLists, object: Address) -> bool {
        self.release_briefly(free_lists, object)
    }

    /// Adds the collector's own counters. By convention a name ends in `_bytes` or `_ns` if it has a unit.
    fn report(&self, _allocator: &Allocator, _counters: &mut Counters) {}
}

/// A way to visit every live object. The VM may store into any that it visits, through the barrier.
pub enum Walk<'a> {
    /// From each object to the next, in the runs that are [`occupied`](Collector::occupied).
    Occupied,
    /// These, each once. Dead ones may be among them, if they are whole.
    Objects(Box<dyn Iterator<Item = Address> + 'a>),
    /// By a trace of the VM's own, for a heap in which objects cannot be told from what dead ones have left.
    Reachable,
}

/// The free memory of a heap in which an object must find a gap.
#[derive(Clone, Copy, Debug)]
pub struct Fragments {
    pub free_words: usize,
    /// The most words of that which lie side by side.
    pub longest_run: usize,
}

/// Where the VM allocates without a call: first from the region, then from a free list.
#[derive(Default)]
#[repr(C)]
pub struct Allocator {
    /// Where the next object goes.
    pub cursor: Address,
    /// The end of the region.
    pub limit: Address,
    pub free_lists: FreeLists,
}

impl Allocator {
    /// Takes `words` from the region, if it has that many.
    #[inline(always)]
    pub fn bump(&mut self, words: usize) -> Option<Address> {
        let (object, end) = (self.cursor, self.cursor.plus(words));
        if end > self.limit {
            return None;
        }
        self.cursor = end;
        Some(object)
    }

    /// Replaces the region. What was left of the old one is the collector's again.
    pub fn set_region(&mut self, region: Range<Address>) {
        (self.cursor, self.limit) = (region.start, region.end);
    }

    /// What is left of the region.
    pub fn region_words(&self) -> usize {
        self.limit.words_from(self.cursor)
    }
}

/// Free cells by their exact size in words. The first word of a cell is the next cell, or null.
#[derive(Default)]
pub struct FreeLists {
    /// The first cell of each size, or [`Address::NULL`].
    pub heads: [Address; Self::SIZES],
    /// The total of the cells on the lists.
    pub words: usize,
}

impl FreeLists {
    /// Only objects of fewer words than this come from lists.
    pub const SIZES: usize = 32;
}

/// What a collection is asked to achieve.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub depth: Depth,
    /// The room that the program needs afterwards.
    pub words: usize,
}

/// How much a collection must take in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Whatever the collector's policy chooses.
    Usual,
    /// The whole heap.
    Whole,
    /// Everything that could help. If it does not, the heap is exhausted.
    LastResort,
}
