//! Marks what the roots reach, with a stack of bounded size.
//!
//! An object's first bit is set when it is found, and the rest when it is scanned. So afterwards
//! the set bits are exactly the live words, and a sweep need not touch a dead object. An object
//! that finds the stack full is picked up again by a walk over the bitmap.

use std::ops::Range;

use somlab_vm::heap::{Act, Address, Edge, Memory, witness};

use super::bitmap::Bits;
use super::{Bitmap, FetchQueue};
use crate::SetupError;

const QUEUE: usize = 16;
const ROOTS_AT_ONCE: usize = 64;

pub struct Marker {
    marks: Bitmap,
    stack: Vec<Address>,
    max_depth: usize,
}

struct Trace<'a, const TELLS: bool> {
    memory: Memory<'a>,
    marks: Bits<'a>,
    stack: Vec<Address>,
    max_depth: usize,
    /// Spans the objects that were found but did not fit the stack.
    overflow: Option<Range<Address>>,
}

impl Marker {
    /// Words of side table for each 128 words of heap: the bitmap, and one for the stack.
    pub const OVERHEAD: usize = Bitmap::OVERHEAD + 1;

    pub fn covering(heap: Memory) -> Result<Self, SetupError> {
        Ok(Self {
            marks: Bitmap::covering(heap)?,
            stack: Vec::new(),
            max_depth: heap.words().len() / 128,
        })
    }

    #[inline(always)]
    pub fn marks(&self) -> Bits<'_> {
        self.marks.bits()
    }

    /// The marks must be clear beforehand.
    pub fn mark(&mut self, memory: Memory, roots: impl Iterator<Item = Address>) {
        match witness::is_watched() {
            true => self.mark_as::<true>(memory, roots),
            false => self.mark_as::<false>(memory, roots),
        }
    }

    fn mark_as<const TELLS: bool>(&mut self, memory: Memory, roots: impl Iterator<Item = Address>) {
        let (marks, stack, max_depth) =
            (self.marks.bits(), std::mem::take(&mut self.stack), self.max_depth);
        let mut trace = Trace::<TELLS> { memory, marks, stack, max_depth, overflow: None };
        for root in roots.filter(|&root| set_mark::<TELLS>(memory, marks, None, root)) {
            trace.stack.push(root);
            if trace.stack.len() >= ROOTS_AT_ONCE {
                trace.drain();
            }
        }
        trace.drain();
        while let Some(overflow) = trace.overflow.take() {
            marks.for_each_object(overflow, |object| {
                trace.stack.push(object);
                trace.drain();
                memory.extent(object).words
            });
        }
        self.stack = trace.stack;
    }
}

/// Answers whether the object had no mark.
#[inline(always)]
fn set_mark<const TELLS: bool>(
    memory: Memory,
    marks: Bits,
    slot: Option<Address>,
    object: Address,
) -> bool {
    let is_new = marks.set(object);
    if TELLS {
        witness::tell(Act::Follows { slot, object, has_moved: false });
        if is_new {
            witness::tell(Act::Marks { object, words: memory.extent(object).words });
        }
    }
    is_new
}

impl<const TELLS: bool> Trace<'_, TELLS> {
    fn drain(&mut self) {
        let (memory, marks, max_depth) = (self.memory, self.marks, self.max_depth);
        let (mut stack, mut queue) =
            (std::mem::take(&mut self.stack), FetchQueue::new(Address::NULL, QUEUE));
        loop {
            if stack.pop().is_some_and(|object| queue.push(object, object)) {
                continue;
            }
            let Some(object) = queue.pop() else { break };
            let extent = memory.extent(object);
            if TELLS {
                witness::tell(Act::Scans(object));
            }
            // Programs mostly fill slots in order, so this visits memory in order too.
            for slot in memory.span(object.plus(1), extent.traced_slots).iter().rev() {
                let slot = Edge::of(slot);
                let is_new =
                    |&it: &Address| set_mark::<TELLS>(memory, marks, Some(slot.address()), it);
                match slot.target().filter(is_new) {
                    Some(target) if stack.len() < max_depth => stack.push(target),
                    Some(target) => self.note_overflow(target),
                    None => {}
                }
            }
            marks.set_run(object, extent.words);
        }
        self.stack = stack;
    }

    #[cold]
    fn note_overflow(&mut self, object: Address) {
        let span = self.overflow.get_or_insert(object..object);
        *span = span.start.min(object)..span.end.max(object.plus(1));
    }
}
