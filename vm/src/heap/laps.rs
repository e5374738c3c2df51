//! Names the phases in which the sampler's samples fell.
//!
//! A collector names a phase when it ends. So a sample only opens the log, and the laps that end
//! from then to the end of its pause are written down. While the log is closed, a lap costs one test.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The VM's share of a collection.
pub(super) const ROOTS: &str = "roots";
/// What a collector does in no phase of its own.
pub(super) const UNNAMED: &str = "rest of pauses";

enum Lap {
    Phase(String),
    /// The pause has ended. It has no kind if it was too short to count as one.
    Pause(Option<&'static str>),
}

/// Tells `somlab profile` the names of a collector's phases. Any thread may hold a clone.
#[derive(Clone)]
pub struct Laps(Arc<Log>);

#[derive(Default)]
struct Log {
    is_open: AtomicBool,
    /// The length of `laps`, where a signal handler can read it.
    count: AtomicUsize,
    laps: Mutex<Vec<Lap>>,
}

impl Laps {
    /// Those of the VMs that this thread runs.
    pub fn of_this_thread() -> Self {
        thread_local! {
            static LAPS: Laps = Laps(Arc::default());
        }
        LAPS.with(Self::clone)
    }

    /// The phase of collection that has run until now is called `name`.
    #[inline]
    pub fn end_phase(&self, name: &str) {
        if self.0.is_open.load(Relaxed) {
            self.write_phase(name);
        }
    }

    #[cold]
    fn write_phase(&self, name: &str) {
        self.write(Lap::Phase(name.to_owned()));
    }

    /// The pause must be over, so that no further sample falls in it.
    #[inline]
    pub(super) fn end_pause(&self, kind: Option<&'static str>) {
        if self.0.is_open.load(Relaxed) {
            self.write(Lap::Pause(kind));
            self.0.is_open.store(false, SeqCst);
        }
    }

    #[cold]
    fn write(&self, lap: Lap) {
        self.lock().push(lap);
        self.0.count.fetch_add(1, SeqCst);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Lap>> {
        self.0.laps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a sample in a pause. Answers the number of the lap that is running. A signal handler may call it.
    #[cfg(can_sample)]
    pub(crate) fn open(&self) -> usize {
        self.0.is_open.store(true, SeqCst);
        self.0.count.load(SeqCst)
    }

    /// Empties the log. Answers the kind of pause and the phase of each lap, if it was part of a pause.
    pub(crate) fn take(&self) -> Vec<Option<(&'static str, String)>> {
        self.0.count.store(0, SeqCst);
        let mut kind = None;
        let name = |lap| match lap {
            Lap::Phase(phase) => kind.map(|kind| (kind, phase)),
            Lap::Pause(ended) => {
                kind = ended;
                kind.map(|kind| (kind, ROOTS.to_owned()))
            }
        };
        let mut names = Vec::from_iter(self.lock().drain(..).rev().map(name));
        names.reverse();
        names
    }
}
