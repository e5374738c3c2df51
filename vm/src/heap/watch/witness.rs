//! How a collector tells `somlab watch` each step that it takes. It need not.
//!
//! A loop should not pay for this while nobody watches. So compile it twice, with a constant that says
//! whether it tells, and ask [`is_watched`] once, before the loop.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::act::Act;
use super::follower::Follower;
use crate::heap::{Address, Memory, Word};

thread_local! {
    /// The same as whether there is a follower, in a form that takes one instruction to ask.
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static FOLLOWER: RefCell<Option<Rc<RefCell<Follower>>>> = const { RefCell::new(None) };
}

/// Whether the VM that has called the collector is being recorded. Then the collector works in step.
#[inline(always)]
pub fn is_watched() -> bool {
    IS_WATCHED.get()
}

fn with_follower(work: impl FnOnce(&mut Follower)) {
    FOLLOWER.with_borrow(|follower| follower.as_ref().map(|it| work(&mut it.borrow_mut())));
}

#[cold]
pub fn tell(act: Act) {
    with_follower(|follower| follower.hear(act));
}

/// Tells [`Act::Follows`] for a reference whose object may have been copied.
#[cold]
pub fn tell_of_reference<W: Word>(memory: Memory<W>, slot: Option<Address>, object: Address) {
    let copy = memory.header(object).forwarded();
    tell(Act::Follows { slot, object: copy.unwrap_or(object), has_moved: copy.is_some() });
}

/// Adds a sentence of the collector's own, such as why it does what comes next.
#[inline(always)]
pub fn remark<T: Into<String>>(sentence: impl FnOnce() -> T) {
    if is_watched() {
        std::hint::cold_path();
        with_follower(|follower| follower.hear_remark(|| sentence().into()));
    }
}

/// Tells that every object is free but those that `is_kept`, for a collector that never sees the dead.
#[cold]
pub fn tell_of_survivors(is_kept: &dyn Fn(Address) -> bool) {
    with_follower(|follower| follower.keep_only(is_kept));
}

/// Has `follower` hear what is told during `work`.
pub(super) fn attend<T>(follower: &Rc<RefCell<Follower>>, work: impl FnOnce() -> T) -> T {
    /// A collector may panic, and the thread go on to another VM.
    struct Leave;

    impl Drop for Leave {
        fn drop(&mut self) {
            IS_WATCHED.set(false);
            FOLLOWER.set(None);
        }
    }

    let _leave = Leave;
    FOLLOWER.set(Some(follower.clone()));
    IS_WATCHED.set(true);
    work()
}
