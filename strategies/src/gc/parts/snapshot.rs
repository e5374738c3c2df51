//! Marks what was reachable at one moment, a little at a time, while the program goes on (Yuasa, 1990).
//!
//! The roots are shaded at that moment. From then on, every reference that the program overwrites must be
//! shaded too, so no path that the snapshot had can be lost. What is made later is never scanned.
//!
//! An object's first bit is set when it is shaded, and the others as it is scanned. So in the end the set
//! bits are exactly the live words. Only whoever holds the marker writes the bits of old objects.

use std::ops::Range;

use somlab_vm::heap::{Act, Action, Address, Edge, Operand, Part, Shared, Test, witness};

use super::{FetchQueue, SharedBitmap, SharedEdge, pop_piece};

const QUEUE: usize = 16;
/// A larger object is scanned this many words at a time.
const CHUNK: usize = 256;

/// What a collector adds to the trace.
pub trait Watcher {
    /// Whether an object that has no mark belongs to the snapshot.
    fn is_old(&self, _object: Address) -> bool {
        true
    }

    fn saw_object(&mut self, _object: Address, _words: usize) {}

    fn saw_reference(&mut self, _slot: SharedEdge, _target: Address) {}
}

impl Watcher for () {}

pub struct Snapshot {
    heap: Shared,
    pub marks: SharedBitmap,
    shaded: Vec<Address>,
    /// What is left of large objects.
    runs: Vec<Range<Address>>,
    /// Of all that has been scanned. The collector resets it.
    pub words: usize,
}

impl Snapshot {
    /// Words of side table for each 128 words of heap: the bitmap, and one for the stack.
    pub const OVERHEAD: usize = super::Bitmap::OVERHEAD + 1;

    pub fn new(heap: Shared, marks: SharedBitmap) -> Self {
        Self { heap, marks, shaded: Vec::new(), runs: Vec::new(), words: 0 }
    }

    /// They must belong to the snapshot, or be marked.
    pub fn shade(&mut self, objects: impl IntoIterator<Item = Address>) {
        let (marks, first) = (self.marks.bits(), self.shaded.len());
        self.shaded
            .extend(objects.into_iter().filter(|&object| !marks.get(object) && marks.set(object)));
        if witness::is_watched() {
            self.shaded[first..].iter().for_each(|&object| self.tell_of_mark(object));
        }
    }

    #[cold]
    fn tell_of_mark(&self, object: Address) {
        witness::tell(Act::Marks { object, words: self.heap.memory().extent(object).words });
    }

    pub fn has_work(&self) -> bool {
        !self.shaded.is_empty() || !self.runs.is_empty()
    }

    /// Scans about `budget` words, and answers how many.
    pub fn step(&mut self, budget: usize, watcher: &mut impl Watcher) -> usize {
        match witness::is_watched() {
            true => self.step_as::<true>(budget, watcher),
            false => self.step_as::<false>(budget, watcher),
        }
    }

    #[inline(never)]
    fn step_as<const TELLS: bool>(&mut self, budget: usize, watcher: &mut impl Watcher) -> usize {
        let (memory, marks, mut shaded) =
            (self.heap.memory(), self.marks.bits(), std::mem::take(&mut self.shaded));
        let (mut queue, mut done) = (FetchQueue::new(Address::NULL, QUEUE), 0);
        loop {
            if shaded.pop_if(|_| done < budget).is_some_and(|object| queue.push(object, object)) {
                continue;
            }
            let (start, words, slots) = if let Some(object) = queue.pop() {
                let extent = memory.extent(object);
                self.words += extent.words;
                watcher.saw_object(object, extent.words);
                if TELLS {
                    witness::tell(Act::Scans(object));
                }
                if extent.traced_slots > CHUNK {
                    self.runs.push(object.plus(1)..object.plus(extent.words));
                    continue;
                }
                (object, extent.words, memory.span(object.plus(1), extent.traced_slots))
            } else if done < budget
                && let Some(run) = pop_piece(&mut self.runs, CHUNK)
            {
                let words = run.end.words_from(run.start);
                (run.start, words, memory.span(run.start, words))
            } else {
                self.shaded = shaded;
                return done;
            };
            for slot in slots.iter().rev().map(Edge::of) {
                let Some(target) = slot.target() else { continue };
                watcher.saw_reference(slot, target);
                if TELLS && (marks.get(target) || watcher.is_old(target)) {
                    witness::tell(Act::Follows {
                        slot: Some(slot.address()),
                        object: target,
                        has_moved: false,
                    });
                }
                if !marks.get(target) && watcher.is_old(target) {
                    if TELLS {
                        self.tell_of_mark(target);
                    }
                    marks.set(target);
                    shaded.push(target);
                }
            }
            marks.set_run(start, words);
            done += words;
        }
    }
}

/// What the program has overwritten, on its way to the marker.
#[derive(Default)]
pub struct SnapshotLog {
    pub objects: Vec<Address>,
    /// The time for which the program has stopped to hand a full log over.
    pub nanoseconds: u64,
}

impl SnapshotLog {
    const CAPACITY: usize = 1024;

    /// The part of a barrier that finds what to log.
    pub fn barrier(is_marking: bool) -> Part {
        Part::before(
            [Test::Switch(is_marking), Test::IsReference(Operand::Old)],
            Action::CallWithOld,
        )
    }

    /// When the log is full, `shade` gets it.
    #[inline]
    pub fn push(&mut self, object: Address, shade: impl FnOnce(std::vec::Drain<Address>)) {
        self.objects.push(object);
        if self.objects.len() == Self::CAPACITY {
            let start = std::time::Instant::now();
            shade(self.objects.drain(..));
            self.nanoseconds += start.elapsed().as_nanos() as u64;
        }
    }

    pub fn report(&self, counters: &mut somlab_vm::Counters) {
        counters.insert("between_pauses_shade_ns".into(), self.nanoseconds);
    }
}
