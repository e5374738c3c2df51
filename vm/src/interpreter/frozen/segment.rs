//! The object that holds some frozen frames, in one of two forms.
//!
//! A **copy** has every word of the frames, since other processes will use their place. Dead registers
//! are nil in it, and links are tagged as integers. So are the bits of an unboxed double, and the
//! places of those whose last bit that has changed follow the frames.
//!
//! Frames that are frozen **in place** stay on the stack. The segment has only the links that the
//! barrier has replaced, and each object that the frames refer to, once. Their slots hold its index.

use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::heap::Outcome;
use crate::interpreter::Interpreter;
use crate::interpreter::raw::{Frame, Step};
use crate::interpreter::safepoint::Safepoint;
use crate::object::{ClassId, Elements, Field, Format, Header, Object, Slot, Value, WORD};

const HEADER: Header = Header::new(ClassId::STACK, Format::Indexed, 1);

/// The first elements: the next segment down; the height of the first frame that is not in this
/// one, or nil once it has thawed; and for a copy, the height of its lowest frame.
const BELOW: usize = 0;
const TOP: usize = 1;
const BASE: usize = 2;
const CONTENTS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Segment(Object);

impl Segment {
    pub fn of(value: Value) -> Option<Self> {
        value.as_object().filter(|object| object.header().class() == ClassId::STACK).map(Self)
    }

    pub fn value(self) -> Value {
        self.0.value()
    }

    fn element(self, index: usize) -> Slot {
        self.0.elements().get(index).expect("the segment is that long")
    }

    fn field(self, slot: Slot) -> Field {
        Field { holder: self.0, slot }
    }

    fn contents(self) -> Elements {
        let all = self.0.elements();
        all.part(CONTENTS, all.len() - CONTENTS).expect("they are the rest")
    }

    pub fn below(self) -> Slot {
        self.element(BELOW)
    }

    pub fn top(self) -> usize {
        self.element(TOP).get().as_count()
    }

    pub fn base(self) -> usize {
        self.element(BASE).get().as_count()
    }

    /// Of a copy, what lay at that height.
    pub fn word(self, height: usize) -> Slot {
        self.element(CONTENTS + height - self.base())
    }

    pub fn is_copy(self) -> bool {
        self.element(BASE).get() != Value::NIL
    }

    /// Its frames must not run twice, for the code that they need may be freed after the first.
    pub fn is_spent(self) -> bool {
        self.element(TOP).get() == Value::NIL
    }

    pub fn mark_spent(self) {
        self.element(TOP).publish(Value::NIL);
    }
}

impl Interpreter {
    fn new_segment(&mut self, callee: Frame, length: usize) -> Outcome<Segment> {
        let segment = Segment(self.runtime.heap.new_blank(HEADER, CONTENTS + length)?);
        let below = self.highest_segment().map_or(Value::NIL, Segment::value);
        self.runtime.heap.initialize(segment.field(segment.below()), below);
        segment.element(TOP).overwrite(Value::count(self.stack.height(callee)));
        Ok(segment)
    }

    /// Copies the lowest `frames` that are not frozen, which are the callers of `callee`.
    pub(super) fn copy_frames(
        &mut self,
        at: Safepoint,
        frames: &[Step],
        callee: Frame,
    ) -> Outcome<Segment> {
        let base = self.lowest_thawed();
        let index_of = |slot: Slot| (slot.address().0 - base.slot(0usize).address().0) / WORD;
        let words = index_of(callee.slot(0usize));
        let segment = self.with_memory(at, |vm| vm.new_segment(callee, words))?;
        segment.element(BASE).overwrite(Value::count(self.stack.height(base)));

        let contents = segment.contents();
        let copy_of = |slot| contents.get(index_of(slot)).expect("the slot is below the callee");
        let (mut live, mut above) = (Vec::with_capacity(words), callee);
        for &step @ Step(ip, frame) in frames {
            self.add_slots_of_caller(step, &mut live);
            let links = above.links().into_iter().zip(frame.link_values(ip, 1));
            links.for_each(|(slot, link)| copy_of(slot).overwrite(link));
            above = frame;
        }
        live.into_iter().for_each(|slot| {
            self.runtime.heap.initialize(segment.field(copy_of(slot)), slot.get())
        });
        self.note_frozen_native_frames(frames);
        Ok(segment)
    }

    /// Answers the lowest frame, whose own links are left to do.
    pub(super) fn copy_back(&mut self, segment: Segment) -> Frame {
        let (shape, words) = (self.runtime.heap.shape(), segment.top() - segment.base());
        let base = self.stack.bottom().above(segment.base());
        for (index, value) in self.runtime.heap.load_all(segment.contents()).enumerate() {
            self.runtime.heap.store_root(shape, base.slot(index), value);
        }
        let mut callee = base.above(words);
        while callee != base {
            let Step(ip, caller) = callee.caller(1);
            self.link_frames(ip, caller, callee);
            callee = caller;
        }
        base
    }

    /// The slots of `frames` that refer to objects, with what they hold.
    pub(super) fn references_of(&self, frames: impl Iterator<Item = Step>) -> Vec<(Slot, Value)> {
        let mut slots = Vec::new();
        frames.for_each(|step| self.add_slots_of_caller(step, &mut slots));
        let with_values = slots.into_iter().map(|slot| (slot, slot.get()));
        with_values.filter(|(_, value)| value.address().is_some()).collect()
    }

    /// Freezes the lowest `frames` that are not frozen, which are the callers of `callee`, if the
    /// heap has room at hand. The stack must not be counted.
    pub(super) fn freeze_in_place(&mut self, frames: &[Step], callee: Frame) -> Outcome<()> {
        let references = self.references_of(frames.iter().copied());
        let mut contents = Vec::from(frames[0].1.link_values(frames[0].0, 1));
        let mut indices = FxHashMap::default();
        for &(_, object) in &references {
            indices.entry(object).or_insert_with(|| {
                contents.push(object);
                contents.len() - 1
            });
        }
        let segment = self.new_segment(callee, contents.len())?;
        for (slot, value) in segment.contents().slots().zip(contents) {
            self.runtime.heap.initialize(segment.field(slot), value);
        }
        // An index looks like an address, and so is told from the immediates when it thaws.
        for (slot, object) in references {
            slot.overwrite(Value::from_bits((indices[&object] * WORD) as u64));
        }
        self.freeze_below(callee, segment);
        self.note_frozen_native_frames(frames);
        Ok(())
    }

    pub(super) fn thaw_in_place(&mut self, segment: Segment) {
        let (since, callee) = (Instant::now(), self.stack.bottom().above(segment.top()));
        let contents: Vec<_> = self.runtime.heap.load_all(segment.contents()).collect();
        debug_assert_eq!(self.runtime.heap.shape().link_tag(), 0);
        for (link, tagged) in callee.links().into_iter().zip(&contents) {
            link.overwrite(Value::from_bits(tagged.bits() - 1));
        }
        let Step(ip, frame) = callee.caller(0);
        for (slot, index) in self.references_of(self.callers(ip, frame)) {
            slot.overwrite(contents[index.bits() as usize / WORD]);
        }
        self.frozen.backoff.note_thaw(self.runtime.heap.collections);
        self.runtime.heap.timesheet.add_thawing(since.elapsed());
    }
}
