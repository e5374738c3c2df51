//! The lower part of a stack can be frozen, so that neither a collection nor a process switch need
//! look at frames that have not run since the last.
//!
//! What is frozen is a chain of [segments](segment::Segment), which are ordinary objects. So every
//! collector deals with them as with any other old data, and need not know of stacks. The lowest frame
//! that is not frozen has a return barrier in its links: to whatever walks the stack that looks like
//! the bottom, and a return through it thaws one segment. Frames always thaw to where they lay.

mod deep;
mod segment;

use segment::Segment;

use super::raw::{Buffer, Frame, Ip, Payload, SEND, SHORT, Step};
use super::safepoint::Safepoint;
use super::{HOST_WINDOW, Interpreter, NO_HOME};
use crate::compiler::LINK_SLOTS;
use crate::heap::{Outcome, Root};
use crate::object::Value;

/// A waiting process has this many frames in each segment, and up to twice that in its last.
const COPIED_FRAMES: usize = 12;

pub(super) struct Frozen {
    /// The highest segment, if it is an object.
    chain: Root,
    /// A send in the host's frame, and the instruction after it.
    barrier: Buffer,
    /// While an operation has frames in hand, a collection must not freeze them.
    pub is_pinned: bool,
    /// The words that freezing is about to need, which the next collection is asked for.
    pub wanted_words: usize,
    backoff: deep::Backoff,
}

impl Frozen {
    pub fn new(chain: Root) -> Self {
        let barrier = Buffer::new(SEND + SHORT);
        barrier.at(0).set_home(NO_HOME);
        barrier.at(SEND as u32).set_handler(return_through_barrier);
        Self { chain, barrier, is_pinned: false, wanted_words: 0, backoff: Default::default() }
    }
}

/// Goes back to the driver, since the caller may be a native frame that it must know of.
fn return_through_barrier(_: Ip, host: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    let (shape, answer) = (vm.runtime.heap.shape(), host.get(0usize));
    host.slot(0usize).overwrite(Value::NIL);
    let Step(send, caller) = vm.thaw_segment().expect("a barrier has a segment below it");
    vm.runtime.heap.store_retained(shape, caller.slot(send.operand(0)), answer);
    Step(send.skip(SEND), caller)
}

impl Interpreter {
    fn highest_segment(&self) -> Option<Segment> {
        Segment::of(self.frozen.chain.slot().get())
    }

    fn set_chain(&mut self, chain: Value) {
        self.write(self.frozen.chain.slot(), chain);
    }

    /// The lowest frame that is not frozen.
    pub(super) fn lowest_thawed(&self) -> Frame {
        let height = self.highest_segment().map_or(HOST_WINDOW.into(), Segment::top);
        self.stack.bottom().above(height)
    }

    /// Makes `segment`, which holds the callers of `callee`, the highest.
    fn freeze_below(&mut self, callee: Frame, segment: Segment) {
        self.set_chain(segment.value());
        let (barrier, host) = (self.frozen.barrier.at(0), self.stack.bottom());
        self.link_frames(barrier, host, callee);
    }

    /// Thaws the highest segment, if there is one. Answers where its innermost frame stands.
    pub(super) fn thaw_segment(&mut self) -> Option<Step> {
        let (segment, host) = (self.highest_segment()?, self.stack.bottom());
        let (below, callee) = (self.runtime.heap.read(segment.below()), host.above(segment.top()));
        if segment.is_copy() {
            let base = self.copy_back(segment);
            let barrier = Segment::of(below).map(|_| &self.frozen.barrier);
            self.link_frames(barrier.unwrap_or(&self.host).at(0), host, base);
        } else {
            self.thaw_in_place(segment);
        }
        segment.mark_spent();
        self.set_chain(below);
        let innermost = callee.caller(self.runtime.heap.shape().link_tag());
        self.note_thawed_native_frames(innermost);
        Some(innermost)
    }

    /// For whoever must see every frame of the running process.
    pub(crate) fn thaw_stack(&mut self) {
        while self.thaw_segment().is_some() {}
    }

    /// Thaws the segments that only the running process can have.
    pub(crate) fn thaw_all_in_place(&mut self) {
        while self.highest_segment().is_some_and(|segment| !segment.is_copy()) {
            self.thaw_segment();
        }
    }

    /// Copies all frames that are not frozen yet, of which none may be frozen in place. Answers the
    /// chain, which goes on with the return from the send at `at`.
    pub(super) fn freeze_process(&mut self, at: Safepoint) -> Outcome {
        let (mut frames, window) =
            (Vec::with_capacity(2 * COPIED_FRAMES), at.frame.above(at.ip.window()));
        frames.extend(self.callers(at.ip, at.frame));
        if frames.len() > 2 * COPIED_FRAMES {
            // A dead slot might lie beyond every frame that is left.
            self.release_dead_slots(at);
        }
        while frames.len() > 2 * COPIED_FRAMES {
            let (kept, base) = (frames.len() - COPIED_FRAMES, self.lowest_thawed());
            let (callee, stack) = (frames[kept - 1].1, &self.stack);
            self.frozen.wanted_words = 2 * (stack.height(window) - stack.height(base));
            let segment = self.copy_frames(at, &frames[kept..], callee);
            self.frozen.wanted_words = 0;
            let segment = segment?;
            self.freeze_below(callee, segment);
            self.runtime.heap.vacate(self.runtime.heap.shape(), base.slots_until(callee));
            frames.truncate(kept);
        }
        self.copy_frames(at, &frames, window).map(Segment::value)
    }

    /// Whether it is the stack of a process, and has not been resumed since.
    pub(super) fn can_resume(chain: Value) -> bool {
        Segment::of(chain).is_some_and(|segment| !segment.is_spent())
    }

    /// Makes `chain` the running stack. If it has frames, answers where the innermost stands.
    pub(super) fn replace_stack(&mut self, chain: Value) -> Option<Step> {
        self.set_chain(Segment::of(chain).map_or(Value::NIL, Segment::value));
        self.native.lowest = None;
        let innermost = self.thaw_segment();
        if self.profiler.is_some() {
            self.thaw_stack();
        }
        innermost
    }

    /// The addresses of the sends at which the frames of a waiting process stand, innermost first.
    pub(super) fn sends_of_chain(&self, chain: Value) -> impl Iterator<Item = usize> {
        let first = Segment::of(chain).filter(|segment| !segment.is_spent());
        let segments =
            std::iter::successors(first, |it| Segment::of(self.runtime.heap.read(it.below())));
        let bottom = self.stack.bottom().slot(0usize).address().0;
        segments.flat_map(move |segment| {
            let link = move |height: usize| segment.word(height).get().bits() as usize - 1;
            let caller = move |&top: &usize| Some((link(top - 1) - bottom) / crate::heap::WORD);
            let callees = std::iter::successors(Some(segment.top()), move |top| {
                caller(top).filter(|&height| height > segment.base())
            });
            callees.map(move |top| link(top - usize::from(LINK_SLOTS)))
        })
    }
}
