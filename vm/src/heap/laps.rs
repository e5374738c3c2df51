//! Names the phases in which the sampler's samples fell.
//!
//! A collector names a phase when it ends. So a sample only opens the log, and the laps that end
//! from then to the end of its pause are written down. While the log is closed, a lap costs one test.

use std::cell::{Cell, RefCell};

/// The VM's share of a collection.
pub(super) const ROOTS: &str = "roots";
/// What a collector does in no phase of its own.
pub(super) const UNNAMED: &str = "rest of pauses";

enum Lap {
    Phase(String),
    /// The pause has ended. It has no kind if it was too short to count as one.
    Pause(Option<&'static str>),
}

thread_local! {
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
    /// The length of the log, where a signal handler can read it.
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static LOG: RefCell<Vec<Lap>> = const { RefCell::new(Vec::new()) };
}

/// Tells `somlab profile` that the phase of collection that has run until now is called `name`.
#[inline]
pub fn end_phase(name: &str) {
    if IS_OPEN.get() {
        write_phase(name);
    }
}

#[cold]
fn write_phase(name: &str) {
    write(Lap::Phase(name.to_owned()));
}

/// The pause must be over, so that no further sample falls in it.
#[inline]
pub(super) fn end_pause(kind: Option<&'static str>) {
    if IS_OPEN.get() {
        write(Lap::Pause(kind));
        IS_OPEN.set(false);
    }
}

#[cold]
fn write(lap: Lap) {
    LOG.with_borrow_mut(|log| log.push(lap));
    COUNT.set(COUNT.get() + 1);
}

/// For a sample in a pause. Answers the number of the lap that is running. A signal handler may call it.
pub(crate) fn open() -> usize {
    IS_OPEN.set(true);
    COUNT.get()
}

/// Empties the log. Answers the kind of pause and the phase of each lap, if it was part of a pause.
pub(crate) fn take() -> Vec<Option<(&'static str, String)>> {
    COUNT.set(0);
    let mut kind = None;
    let name = |lap| match lap {
        Lap::Phase(phase) => kind.map(|kind| (kind, phase)),
        Lap::Pause(ended) => {
            kind = ended;
            kind.map(|kind| (kind, ROOTS.to_owned()))
        }
    };
    let mut names = Vec::from_iter(LOG.take().into_iter().rev().map(name));
    names.reverse();
    names
}
