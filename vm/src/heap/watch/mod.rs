//! The heap's side of `somlab watch`.
//!
//! The collector is [wrapped](watched), and what it does reaches the [follower], which turns addresses
//! into objects. The follower's deeds go into the [map], and wait for the interpreter, which tells the
//! story of a small program from them.

mod act;
mod follower;
mod map;
mod tiles;
mod watched;
pub mod witness;

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

pub use act::{Act, Freeing, Space};
use follower::Follower;
pub(crate) use follower::{Deed, Followed, Moving, SlotOf};
use map::{Mapper, View};

use super::{Allocator, Barrier, Cause, Collector, Heap};
use crate::base::recording::{Map, Moment, Phase, Totals};
use crate::object::{Address, Object, WORD};

/// When this many deeds wait for the story, the program is not a small one.
const MOST_WAITING: usize = 1 << 17;

pub(crate) struct Recorder {
    follower: Rc<RefCell<Follower>>,
    mapper: RefCell<Mapper>,
    waiting: RefCell<Vec<Deed>>,
    lends_weak_roots: bool,
    /// Whether only `occupied` shows what has been freed.
    frees_silently: bool,
    moment: Cell<Moment>,
    collections: Cell<u64>,
    /// Of the latest collection.
    cause: Cell<Cause>,
    kind: Cell<&'static str>,
}

impl Recorder {
    /// Answers the collector that the VM is to call. Without `is_detailed`, only the map is made.
    pub(super) fn wrap(
        inner: Box<dyn Collector>,
        is_detailed: bool,
    ) -> (Box<dyn Collector>, Rc<Self>) {
        let (counts, tells) =
            (matches!(inner.barrier(), Barrier::Counting { .. }), inner.tells_of_freeing());
        let recorder = Rc::new(Self {
            follower: Rc::new(Follower::new(is_detailed).into()),
            mapper: Default::default(),
            waiting: Default::default(),
            lends_weak_roots: !counts && !tells,
            frees_silently: counts && !tells,
            moment: Default::default(),
            collections: Cell::new(0),
            cause: Cell::new(Cause::Allocation),
            kind: Cell::new(""),
        });
        let memory = Some(inner.memory().range()).filter(|range| !range.is_empty());
        recorder.mapper.borrow_mut().origin = memory.unwrap_or_default().start;
        (Box::new(watched::Watched { inner, recorder: recorder.clone() }), recorder)
    }

    pub fn follower(&self) -> Ref<'_, Follower> {
        self.follower.borrow()
    }

    pub fn offset(&self, address: Address) -> i64 {
        self.mapper.borrow().offset(address)
    }

    pub fn moment(&self) -> Moment {
        self.moment.get()
    }

    pub fn set_sends(&self, sends: u64) {
        self.moment.update(|moment| Moment { sends, ..moment });
    }

    /// The kind of the latest collection.
    pub fn kind(&self) -> &'static str {
        self.kind.get()
    }

    /// The deeds since the last call, or `None` once they are no longer all known.
    pub fn take_deeds(&self) -> Option<Vec<Deed>> {
        let follower = self.follower();
        (follower.is_detailed && follower.sampled_bytes().is_none()).then(|| self.waiting.take())
    }

    pub fn is_detailed(&self) -> bool {
        self.follower().is_detailed
    }

    pub fn stop_detail(&self) {
        self.follower.borrow_mut().is_detailed = false;
        self.waiting.take();
    }

    /// Deals with what has happened outside a collection.
    fn take_in(&self) {
        if !self.follower().deeds.is_empty() {
            let deeds = std::mem::take(&mut self.follower.borrow_mut().deeds);
            deeds.iter().for_each(|deed| self.mapper.borrow_mut().apply(deed));
            self.keep_for_story(deeds);
        }
    }

    fn keep_for_story(&self, deeds: Vec<Deed>) {
        if self.waiting.borrow().len() > MOST_WAITING {
            self.stop_detail();
        } else if self.follower().is_detailed {
            self.waiting.borrow_mut().extend(deeds);
        }
    }

    fn find_freed(&self, collector: &dyn Collector, allocator: &Allocator) {
        if self.frees_silently {
            let mut runs = collector.occupied(allocator);
            runs.retain(|run| !run.is_empty());
            runs.sort_by_key(|run| run.start);
            self.follower.borrow_mut().keep_only(&|object| {
                runs[..runs.partition_point(|run| run.start <= object)]
                    .last()
                    .is_some_and(|run| object < run.end)
            });
        }
    }

    fn describe(&self, collector: &dyn Collector, allocator: &Allocator) -> View {
        self.find_freed(collector, allocator);
        let (follower, moment) = (self.follower(), self.moment());
        let totals = Totals {
            collections: self.collections.get(),
            allocated: moment.allocated,
            used: (collector.used_words(allocator) * WORD) as u64,
            marked: follower.marked_bytes,
            moved: follower.moved_bytes,
        };
        View { moment, totals, spaces: spaces_of(collector) }
    }

    /// Brings the map up to date too.
    fn view(&self, collector: &dyn Collector, allocator: &Allocator) -> View {
        let view = self.describe(collector, allocator);
        self.take_in();
        view
    }

    fn end_collection(
        &self,
        before: View,
        kind: &'static str,
        collector: &dyn Collector,
        allocator: &Allocator,
    ) {
        self.collections.update(|count| count + 1);
        self.kind.set(kind);
        let after = self.describe(collector, allocator);
        let deeds = std::mem::take(&mut self.follower.borrow_mut().deeds);
        let pause = Phase { kind, cause: self.cause.get().name(), name: None };
        self.mapper.borrow_mut().collect([&before, &after], pause, &deeds);
        self.keep_for_story(deeds);
    }
}

/// In order of address. If the collector names none, they are what its barrier implies.
fn spaces_of(collector: &dyn Collector) -> Vec<Space> {
    let mut spaces = collector.spaces();
    if spaces.is_empty() {
        let all = collector.memory().range();
        let (special, rest) = match collector.barrier() {
            Barrier::Remembering { young, .. } => (Space::named("young space", young), "old space"),
            Barrier::Forwarding { from_space } if !from_space.is_empty() => {
                (Space::named("from-space", from_space), "to-space")
            }
            _ => (Space::named("", all.end..all.end), "heap"),
        };
        let [start, end] =
            [special.range.start, special.range.end].map(|it| it.clamp(all.start, all.end));
        spaces =
            vec![Space::named(rest, all.start..start), special, Space::named(rest, end..all.end)];
    }
    spaces.retain(|space| !space.range.is_empty());
    spaces.sort_by_key(|space| space.range.start);
    spaces
}

impl Heap {
    fn view(&self, recorder: &Recorder) -> View {
        self.note_time(recorder);
        recorder.view(&*self.collector, &self.allocators[self.active])
    }

    fn note_time(&self, recorder: &Recorder) {
        recorder.moment.update(|moment| Moment { allocated: self.bytes_allocated(), ..moment });
    }

    #[inline(never)]
    pub(super) fn record_birth(&self, recorder: &Recorder, object: Object, words: usize) {
        self.note_time(recorder);
        let (address, now) = (object.address(), recorder.moment().allocated);
        let (mut follower, mut mapper) =
            (recorder.follower.borrow_mut(), recorder.mapper.borrow_mut());
        if mapper.origin == Address::NULL {
            mapper.origin = address;
        }
        if recorder.frees_silently {
            follower.free_within(address..address.plus(words));
        }
        follower.add(address, (words * WORD) as u64, object.header().class(), now);
        let (is_due, has_news) = (now >= mapper.next_tick, !follower.deeds.is_empty());
        drop((follower, mapper));
        if has_news {
            recorder.take_in();
            if recorder.follower.borrow_mut().thin() {
                recorder.mapper.borrow_mut().start_over(recorder.follower().all());
            }
        }
        if is_due {
            let view = self.view(recorder);
            recorder.mapper.borrow_mut().tick(&view);
        }
    }

    /// Has the recorder catch up, before a look at the objects.
    pub fn update_recorder(&self, recorder: &Recorder) {
        self.note_time(recorder);
        recorder.find_freed(&*self.collector, &self.allocators[self.active]);
        recorder.take_in();
    }

    pub fn announce_collection(&self, cause: Cause) {
        let Some(recorder) = &self.recorder else { return };
        self.note_time(recorder);
        recorder.cause.set(cause);
    }

    pub fn spaces(&self) -> Vec<Space> {
        spaces_of(&*self.collector)
    }

    /// Whether the barrier shows that a trace goes on between pauses.
    pub fn is_tracing(&self) -> bool {
        match self.collector.barrier() {
            Barrier::Forwarding { from_space } => !from_space.is_empty(),
            barrier => barrier.is_logging(),
        }
    }

    /// The reference that the program would get from a slot that holds `object`.
    pub fn present_address(&self, object: Object) -> Address {
        let copy = self.is_in_from_space(object.address()).then(|| object.header().forwarded());
        copy.flatten().unwrap_or(object.address())
    }

    pub fn finish_map(&self, recorder: &Recorder) -> Map {
        let (view, follower) = (self.view(recorder), recorder.follower());
        let mut mapper = recorder.mapper.borrow_mut();
        mapper.keep_frame(&view);
        mapper.finish(follower.sampled_bytes(), follower.is_told)
    }
}
