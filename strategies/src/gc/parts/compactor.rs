//! Sliding compaction in one pass over the objects (Kermany and Petrank's Compressor, PLDI 2006).
//!
//! With every live word marked, an object's new address is the start of the space plus the number
//! of marks before it. A table of those counts, one for each group of marks, makes that quick.

use std::ops::Range;

use somlab_vm::heap::{Act, Address, Memory, witness};

use super::bitmap::Bits;

pub struct Compactor<'a> {
    marks: Bits<'a>,
    /// From the first gap on. What lies before that stays where it is.
    pub space: Range<Address>,
    first_group: usize,
    marks_before: Vec<u32>,
}

impl<'a> Compactor<'a> {
    /// Words of side table for each 128 words of heap.
    pub const OVERHEAD: usize = 1;

    pub fn new(marks: Bits<'a>, space: Range<Address>) -> Self {
        let space = marks.next(false, space.clone())..space.end;
        let ((first_group, first_bit), (last_group, _)) =
            (marks.position(space.start), marks.position(space.end));
        // The first group may start with marks from before the space.
        let mut count =
            (marks.groups[first_group].get() & ((1 << first_bit) - 1)).count_ones().wrapping_neg();
        let counts = marks.groups[first_group..=last_group].iter().map(|group| {
            let after = count.wrapping_add(group.get().count_ones());
            std::mem::replace(&mut count, after)
        });
        Self { marks, space, first_group, marks_before: counts.collect() }
    }

    /// Where a marked word is going. One outside the space stays.
    #[inline(always)]
    pub fn destination(&self, word: Address) -> Address {
        if !self.space.contains(&word) {
            return word;
        }
        let (group, bit) = self.marks.position(word);
        let in_group = (self.marks.groups[group].get() & ((1 << bit) - 1)).count_ones();
        self.space
            .start
            .plus(self.marks_before[group - self.first_group].wrapping_add(in_group) as usize)
    }

    /// Points the slots of the marked objects in `range` to where their targets are going.
    pub fn update_references(&self, memory: Memory, range: Range<Address>) {
        for run in self.marks.runs(range) {
            let mut object = run.start;
            while object < run.end {
                object = object.plus(memory.scan(object, |edge, target| {
                    if target >= self.space.start {
                        edge.point_to(self.destination(target));
                    }
                }));
            }
        }
    }

    /// The slide moves whole runs, but a watcher wants to hear of each object in them.
    #[cold]
    fn tell_of_slide(&self, memory: Memory) {
        witness::remark(
            || "The marks give each object its new place, and every reference has been pointed there. Now the objects after the first gap slide down, in their order.",
        );
        self.marks.for_each_object(self.space.clone(), |from| {
            let words = memory.extent(from).words;
            witness::tell(Act::Slides { from, to: self.destination(from), words });
            words
        });
    }

    /// Moves the objects, and answers where they now end.
    pub fn slide(&self, memory: Memory) -> Address {
        if witness::is_watched() {
            self.tell_of_slide(memory);
        }
        self.marks.runs(self.space.clone()).fold(self.space.start, |end, run| {
            let words = run.end.words_from(run.start);
            memory.copy(run.start, end, words);
            end.plus(words)
        })
    }
}
