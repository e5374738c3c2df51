//! The time that memory management takes from the program: in pauses, and between them.
//!
//! Nothing here chooses by the clock, so counts of events and of instructions repeat.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use super::Heap;
use super::laps::{self, Laps};
use crate::base::{Counters, Log, log_line};

/// Work outside a collection is a pause from this many words on, which take some microseconds.
pub(super) const PAUSE_WORDS: usize = 4096;
/// The calls from one sample to the next are up to this many, and fewer at first.
const MAX_GAP: u32 = 509;
/// What a sample takes beyond this is more likely the system's doing, and stands only for itself.
const MAX_TYPICAL_NANOSECONDS: i64 = 50_000;

/// A time for which the program stood still.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    /// Since the VM started.
    pub start: Duration,
    pub duration: Duration,
    pub kind: &'static str,
    pub cause: Cause,
    /// Bytes that objects occupied.
    pub used_before: u64,
    pub used_after: u64,
}

/// Estimates the time in a path that is too short and too frequent to time at each call.
#[derive(Default)]
pub(super) struct Meter {
    calls_left: Cell<u32>,
    /// How many other calls the next sample stands for.
    gap: Cell<u32>,
    samples: Cell<u32>,
    nanoseconds: Cell<i64>,
}

impl Meter {
    /// Counts a call, and answers whether it is one to time.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        let (left, is_due) = self.calls_left.get().overflowing_sub(1);
        self.calls_left.set(left);
        is_due
    }

    /// The first two readings tell how long a reading takes.
    #[inline(always)]
    pub fn start() -> [Instant; 2] {
        [Instant::now(), Instant::now()]
    }

    #[inline(always)]
    pub fn stop(&self, [first, second]: [Instant; 2]) {
        let third = Instant::now();
        self.add_sample((third - second).as_nanos() as i64 - (second - first).as_nanos() as i64);
    }

    fn add_sample(&self, nanoseconds: i64) {
        let typical = nanoseconds.clamp(-MAX_TYPICAL_NANOSECONDS, MAX_TYPICAL_NANOSECONDS);
        self.add(nanoseconds.max(typical) + typical * i64::from(self.gap.get()));
        self.samples.update(|samples| samples.wrapping_add(1));
        // A fixed gap could fall in step with a loop.
        let scattered = self.samples.get().wrapping_mul(0x9e37_79b9) >> 16;
        self.gap.set(scattered % self.samples.get().clamp(1, MAX_GAP));
        self.skip();
    }

    /// Lets the call that was due go untimed.
    pub fn skip(&self) {
        self.calls_left.set(self.gap.get());
    }

    pub fn add(&self, nanoseconds: i64) {
        self.nanoseconds.update(|total| total + nanoseconds);
    }
}

pub(crate) struct Timesheet {
    pub started: Instant,
    pub log: Log,
    /// Kept only on request, so that a long run's memory stays flat.
    pub pauses: RefCell<Option<Vec<Pause>>>,
    pause_count: Cell<u64>,
    pause_time: Cell<Duration>,
    /// The parts of pauses that no collector times.
    phases: RefCell<BTreeMap<&'static str, Duration>>,
    /// What happens during a pause is part of it, and is not timed again.
    pub is_paused: Cell<bool>,
    pub(super) allocating: Meter,
    pub(super) barrier: Meter,
    thawing: Meter,
    pub laps: Laps,
}

impl Timesheet {
    /// `own` is the kind of pause that the barrier may cause.
    pub fn new(own: Option<&'static str>, log: Log) -> Self {
        let phases = [laps::ROOTS, "freeze-stack", "become"]
            .into_iter()
            .chain(own)
            .map(|name| (name, Duration::ZERO));
        Self {
            started: Instant::now(),
            log,
            pauses: Some(Vec::new()).into(),
            pause_count: Cell::new(0),
            pause_time: Cell::default(),
            phases: RefCell::new(phases.collect()),
            is_paused: Cell::new(false),
            allocating: Meter::default(),
            barrier: Meter::default(),
            thawing: Meter::default(),
            laps: Laps::of_this_thread(),
        }
    }

    pub fn log_line(&self, topic: &str, text: impl fmt::Display) {
        log_line(topic, self.started.elapsed(), text);
    }

    pub fn pause_time(&self) -> Duration {
        self.pause_time.get()
    }

    pub fn add_thawing(&self, time: Duration) {
        self.thawing.add(if self.is_paused.get() { 0 } else { time.as_nanos() as i64 });
    }

    pub fn add_to_phase(&self, name: &'static str, time: Duration) {
        *self.phases.borrow_mut().entry(name).or_default() += time;
    }

    /// `barrier` names the time in the barrier's slow path, if it has one.
    pub(super) fn report(&self, barrier: Option<&str>, counters: &mut Counters) {
        counters.insert("pauses".into(), self.pause_count.get());
        counters.insert("gc_ns".into(), self.pause_time.get().as_nanos() as u64);
        for (name, time) in self.phases.borrow().iter() {
            let counter = format!("phase_{}_ns", name.replace('-', "_"));
            *counters.entry(counter).or_default() += time.as_nanos() as u64;
        }
        let own = barrier.map(|name| (name, &self.barrier));
        for (name, meter) in
            [("allocate", &self.allocating), ("thaw", &self.thawing)].into_iter().chain(own)
        {
            let nanoseconds = meter.nanoseconds.get().max(0);
            counters.insert(format!("between_pauses_{name}_ns"), nanoseconds as u64);
        }
    }
}

/// The start of a pause.
#[derive(Clone, Copy)]
pub(crate) struct PauseStart {
    pub since: Instant,
    pub(super) used_before: u64,
}

impl Heap {
    pub fn start_pause(&self) -> PauseStart {
        self.timesheet.is_paused.set(true);
        PauseStart { since: Instant::now(), used_before: self.used_bytes() }
    }

    /// Answers how long it was.
    pub(super) fn end_pause(&self, stop: PauseStart, kind: &'static str, cause: Cause) -> Duration {
        let (sheet, duration) = (&self.timesheet, stop.since.elapsed());
        sheet.is_paused.set(false);
        sheet.laps.end_pause(Some(kind));
        sheet.pause_count.update(|count| count + 1);
        sheet.pause_time.update(|time| time + duration);
        if let Some(pauses) = &mut *sheet.pauses.borrow_mut() {
            let (start, used_before, used_after) =
                (stop.since - sheet.started, stop.used_before, self.used_bytes());
            pauses.push(Pause { start, duration, kind, cause, used_before, used_after });
        }
        if sheet.log.gc {
            self.log_pause(stop.used_before, duration, kind, cause);
        }
        duration
    }

    #[cold]
    #[inline(never)]
    fn log_pause(&self, used_before: u64, duration: Duration, kind: &str, cause: Cause) {
        let [before, after] = [used_before, self.used_bytes()].map(bytesize::ByteSize);
        let (number, time) = (self.timesheet.pause_count.get(), duration.as_secs_f64() * 1e3);
        let line =
            format!("pause {number}: {kind} ({cause}), {before} -> {after} in use, {time:.3} ms");
        self.timesheet.log_line("gc", line);
    }

    /// Ends a pause that is no collection. It is a phase of its own.
    pub fn end_other_pause(&self, stop: PauseStart, kind: &'static str, cause: Cause) {
        self.timesheet.laps.end_phase(kind);
        self.timesheet.add_to_phase(kind, self.end_pause(stop, kind, cause));
    }
}

/// Why the program paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Allocation,
    /// `system fullGC`.
    Explicit,
    Stress,
    /// The collector has [asked](super::SafepointRequest) for it.
    Collector,
    /// A load or a store set off much work. This is no collection.
    Barrier,
    /// Nor is a pass over the heap for an operation of the program, such as `become:`, or work on the stack.
    Program,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Cause {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Allocation => "allocation",
            Self::Explicit => "explicit",
            Self::Stress => "stress",
            Self::Collector => "collector",
            Self::Barrier => "barrier",
            Self::Program => "program",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(calls: usize, cost: impl Fn(usize) -> i64) -> (i64, u32) {
        let meter = Meter::default();
        (0..calls).filter(|_| meter.is_due()).for_each(|call| meter.add_sample(cost(call)));
        (meter.nanoseconds.get(), meter.samples.get())
    }

    #[test]
    fn few_samples_estimate_a_cost_that_has_a_period() {
        for period in [1, 2, 3, 8, 10] {
            let cost = |call| if call % period == 0 { 100 } else { 10 };
            let (truth, (estimate, samples)) =
                ((0..2_000_000).map(cost).sum::<i64>(), estimate(2_000_000, cost));
            assert!((estimate - truth).abs() < truth / 20, "{period}: {estimate} for {truth}");
            assert!(samples < 10_000);
        }
    }

    #[test]
    fn a_stall_in_one_sample_is_not_multiplied() {
        let meter = Meter { gap: Cell::new(200), ..Meter::default() };
        meter.add_sample(1_000_000_000);
        assert_eq!(meter.nanoseconds.get(), 1_000_000_000 + 200 * MAX_TYPICAL_NANOSECONDS);
    }
}
