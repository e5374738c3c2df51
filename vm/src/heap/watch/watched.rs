//! Stands between the VM and a collector while a run is recorded, so that neither pays for it otherwise.
//!
//! A collector that tells nothing is understood from its contract alone. It is given a weak root to each
//! followed object, and so says where that has gone. A weak root would keep a counted object from being
//! freed, so a counting collector is asked what it has `occupied` instead.
#![allow(unsafe_code)]

use std::ops::Range;
use std::rc::Rc;

use super::Recorder;
use super::act::Space;
use super::follower::Moving;
use super::witness::attend;
use crate::base::Counters;
use crate::heap::{
    Address, Allocator, Attachment, Barrier, Collector, Demand, Depth, Fragments, FreeLists,
    Memory, RootKind, Roots, Store, Walk,
};
use crate::object::Value;

pub(super) struct Watched {
    pub inner: Box<dyn Collector>,
    pub recorder: Rc<Recorder>,
}

impl Watched {
    fn attending<T>(&mut self, call: impl FnOnce(&mut dyn Collector) -> T) -> T {
        let answer = attend(&self.recorder.follower, || call(&mut *self.inner));
        self.recorder.take_in();
        answer
    }

    fn note_store(&mut self, slot: Address, call: impl FnOnce(&mut dyn Collector)) {
        self.recorder.follower.borrow_mut().hear_of_store(slot);
        self.attending(call);
    }

    /// An incremental copier updates weak roots only when it is done, but its copies are plain to see.
    fn find_copies(&self) {
        let Barrier::Forwarding { from_space } = self.inner.barrier() else { return };
        let mut follower = self.recorder.follower.borrow_mut();
        if follower.is_told {
            return;
        }
        let copy_of = |address| Value::from_address(address).as_object()?.header().forwarded();
        let condemned = follower.all().filter(|it| from_space.contains(&it.address));
        let fates =
            condemned.filter_map(|it| Some(((it.id, it.address), Some(copy_of(it.address)?))));
        let fates = Vec::from_iter(fates);
        follower.learn_fates(fates.into_iter(), false);
    }
}

macro_rules! pass_on {
    ($(fn $name:ident(&self $(, $argument:ident: $kind:ty)*) $(-> $answer:ty)?;)*) => {
        $(fn $name(&self $(, $argument: $kind)*) $(-> $answer)? { self.inner.$name($($argument),*) })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $kind:ty)*) $(-> $answer:ty)?;)*) => {
        $(fn $name(&mut self $(, $argument: $kind)*) $(-> $answer)? {
            self.attending(|inner| inner.$name($($argument),*))
        })*
    };
}

// SAFETY: every call is passed on with the VM's arguments. The only addition is weak roots, to objects
// that the collector has not freed yet.
unsafe impl Collector for Watched {
    pass_on! {
        fn memory(&self) -> Memory<'_>;
        fn is_concurrent(&self) -> bool;
        fn barrier(&self) -> Barrier;
        fn needs_strong_roots(&self, depth: Depth) -> bool;
        fn needs_roots(&self, kind: RootKind, depth: Depth) -> bool;
        fn asks_for_weak_roots(&self) -> bool;
        fn forced_work(&self, kind: &str, used_words: usize) -> usize;
        fn fragments(&self, allocator: &Allocator) -> Option<Fragments>;
        fn used_words(&self, allocator: &Allocator) -> usize;
        fn limit(&self) -> u64;
        fn has_copied_all(&self) -> bool;
        fn decrements_in_freeing(&self) -> u64;
        fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>>;
        fn walk(&self, allocator: &Allocator) -> Walk<'_>;
        fn frees_all_garbage(&self) -> bool;
        fn verify(&self, allocator: &Allocator, roots: &Roots) -> Result<(), String>;
        fn report(&self, allocator: &Allocator, counters: &mut Counters);
        fn spaces(&self) -> Vec<Space>;
        fn tells_of_freeing(&self) -> bool;
    }

    pass_on! {
        fn touch(&mut self);
        fn attach(&mut self, attachment: Attachment);
        fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address>;
        fn allocate_permanent(&mut self, words: usize) -> Option<Address>;
        fn weak_was_read(&mut self, object: Address);
        fn count_overflows(&mut self, object: Address);
        fn count_runs_out(&mut self, free_lists: &mut FreeLists, object: Address);
        fn finish_release(&mut self, free_lists: &mut FreeLists) -> (usize, &'static str);
    }

    fn release_briefly(&mut self, free_lists: &mut FreeLists, object: Address) -> bool {
        self.attending(|inner| inner.release_watched(free_lists, object))
    }

    fn remember(&mut self, slot: Address) {
        self.note_store(slot, |inner| inner.remember(slot));
    }

    fn before_store(&mut self, store: Store) {
        self.note_store(store.slot, |inner| inner.before_store(store));
    }

    fn after_store(&mut self, store: Store) {
        self.note_store(store.slot, |inner| inner.after_store(store));
    }

    fn settle(&mut self) {
        self.attending(|inner| inner.settle());
        self.find_copies();
    }

    fn forward(&self, object: Address) -> Address {
        let original = Value::from_address(object).as_object();
        let words =
            original.filter(|it| it.header().forwarded().is_none()).map(|it| it.extent().words);
        let copy = self.inner.forward(object);
        if let Some(words) = words.filter(|_| copy != object) {
            self.recorder.follower.borrow_mut().hear_move(object, copy, words, Moving::ByBarrier);
            self.recorder.take_in();
        }
        copy
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        let (recorder, follower) = (&*self.recorder, &self.recorder.follower);
        let before = recorder.view(&*self.inner, allocator);
        let (mut followed, first) = (follower.borrow_mut().begin_collection(), roots.weak.len());
        if !recorder.lends_weak_roots {
            followed.clear();
        }
        roots.weak.extend(followed.iter().map(|it| Some(it.1)));
        let kind = attend(follower, || self.inner.collect(allocator, roots, demand));

        let fates = roots.weak.drain(first..first + followed.len());
        let has_traced_all =
            self.inner.barrier() == Barrier::None && self.inner.frees_all_garbage();
        follower.borrow_mut().learn_fates(followed.into_iter().zip(fates), has_traced_all);
        self.find_copies();
        recorder.end_collection(before, kind, &*self.inner, allocator);
        kind
    }
}
