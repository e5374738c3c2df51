//! All the runs of one configuration, summarised.

mod clock;
mod costs;
mod latency;
mod pauses;
mod phases;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::OnceLock;

use somlab_results::{Configuration, Failure, Measurement, Run, RunKind, Warmup, metric};

pub use self::clock::Clock;
pub use self::costs::Costs;
pub use self::latency::common_rate;
use crate::stats::{Estimate, Sample, Steadiness, detect_warmup, mean, steadiness};

/// Stands for a counter that the VM left out, because under this tier it would not be true.
pub const UNAVAILABLE: &str = "unavailable";

pub struct Cell<'a> {
    pub configuration: Configuration,
    pub outcome: Result<Measured<'a>, Gap<'a>>,
}

/// Why a cell has no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap<'a> {
    /// One failed run fails the cell: a mean of the survivors would flatter it.
    Failed(&'a Failure),
    NotMeasured,
    /// In some process every measured iteration printed a time of 0.
    TooFast,
}

pub struct Measured<'a> {
    timed: Vec<&'a Run>,
    counted: Option<&'a Run>,
    callgrind: Option<&'a Run>,
    profiled: Option<&'a Run>,
    /// How many leading iterations of each process are left out of every figure.
    pub warmup: u32,
    /// Nanoseconds per iteration, one observation for each process.
    pub time: Sample,
    costs: OnceLock<Costs>,
}

impl<'a> Cell<'a> {
    pub fn new(configuration: Configuration, runs: Vec<&'a Run>, warmup: Warmup) -> Self {
        let outcome = match runs.iter().find_map(|run| run.outcome.as_ref().err()) {
            Some(failure) => Err(Gap::Failed(failure)),
            None => match Measured::new(runs, warmup) {
                None => Err(Gap::NotMeasured),
                Some(measured) if measured.is_too_fast() => Err(Gap::TooFast),
                Some(measured) => Ok(measured),
            },
        };
        Self { configuration, outcome }
    }

    /// One cell with the timed processes of all the `members`, whose counts are equal.
    pub(super) fn pooled(configuration: Configuration, members: &[&Self], warmup: Warmup) -> Self {
        let outcomes = members.iter().map(|cell| cell.outcome.as_ref().map_err(|gap| *gap));
        match outcomes.collect::<Result<Vec<_>, _>>() {
            Ok(all) => {
                let untimed = |m: &Measured<'a>| [m.counted, m.callgrind, m.profiled];
                let runs = all
                    .iter()
                    .flat_map(|m| m.timed.iter().copied().chain(untimed(m).into_iter().flatten()));
                Self::new(configuration, runs.collect(), warmup)
            }
            Err(gap) => Self { configuration, outcome: Err(gap) },
        }
    }
}

impl<'a> Measured<'a> {
    fn new(mut runs: Vec<&'a Run>, policy: Warmup) -> Option<Self> {
        runs.sort_by_key(|run| run.invocation);
        let of_kind = |kind| runs.iter().copied().filter(move |run| run.kind == kind);
        let timed: Vec<&Run> = of_kind(RunKind::Timed).collect();
        let [counted, callgrind, profiled] =
            [RunKind::Counted, RunKind::Callgrind, RunKind::Profiled].map(|k| of_kind(k).next());
        let series = warmup_series(&timed);
        let shortest = series.iter().map(Vec::len).min()?;
        let warmup = match policy {
            Warmup::Detect => detect_warmup(&series) as u32,
            Warmup::Discard(count) => count.min(shortest.checked_sub(1)? as u32),
        };
        let time = mean_per_iteration(&timed, metric::TIME, warmup)?;
        Some(Self { timed, counted, callgrind, profiled, warmup, time, costs: OnceLock::new() })
    }

    /// Whether the measured iterations are steady, as one of so many `configurations` checked.
    pub fn steadiness(&self, configurations: usize) -> Steadiness {
        steadiness(&warmup_series(&self.timed), self.warmup as usize, configurations)
    }

    fn is_too_fast(&self) -> bool {
        self.timed.iter().any(|run| process_mean(run, metric::TIME, self.warmup) == Some(0.0))
    }

    /// The one timed process that also keeps a log of its pauses.
    pub fn first_process(&self) -> &'a Run {
        self.timed[0]
    }

    /// How many iterations of that process are measured.
    pub fn iterations(&self) -> u32 {
        kept(self.first_process(), metric::TIME, self.warmup).count() as u32
    }

    /// Instructions per iteration.
    pub fn instructions(&self) -> Option<f64> {
        Some(self.callgrind?.measurements(metric::INSTRUCTIONS).next()?.value)
    }

    /// A count of the profiled run, over all its iterations.
    pub fn profiled(&self, name: &str) -> Option<f64> {
        Some(self.profiled?.measurements(name).next()?.value)
    }

    /// Whether the time's interval reaches no further than `precision`, a share of the mean.
    pub fn is_within(&self, precision: f64) -> bool {
        self.time.estimate().relative_error().is_some_and(|error| error <= precision)
    }

    /// A metric of the timed runs, per iteration. `None` if they do not record it.
    pub fn per_iteration(&self, metric: &str) -> Option<Sample> {
        mean_per_iteration(&self.timed, metric, self.warmup)
    }

    /// A counter of the timed runs at their end, so with start-up and warm-up included. It has an
    /// interval only if the processes disagree.
    pub fn total(&self, counter: &str) -> Option<Estimate> {
        let total = self.per_iteration(&[metric::FINAL, counter].concat())?.estimate();
        Some(Estimate { interval: total.interval.filter(|(low, high)| low < high), ..total })
    }

    /// The time of each iteration that every process ran, warm-up included.
    pub fn time_by_iteration(&self) -> Vec<Sample> {
        let mut processes = Vec::from_iter(self.timed.iter().map(|r| r.measurements(metric::TIME)));
        let next = || {
            let times = processes.iter_mut().map(|times| Some(times.next()?.value));
            Sample::of(&times.collect::<Option<Vec<_>>>()?)
        };
        std::iter::from_fn(next).collect()
    }

    pub fn time_outside_pauses(&self) -> Option<Sample> {
        self.time_without(&[metric::GC_TIME])
    }

    /// The time of an iteration, less the parts of it that those metrics measure.
    pub fn time_without(&self, parts: &[&str]) -> Option<Sample> {
        let of_process = |run: &&Run| mean(&times_without(run, parts)[self.warmup as usize..]);
        Sample::of(&self.timed.iter().map(of_process).collect::<Vec<_>>())
    }

    pub fn bytes_allocated(&self) -> Option<f64> {
        self.count(metric::BYTES_ALLOCATED)
    }

    /// A counter of the counted run, per iteration.
    pub fn count(&self, metric: &str) -> Option<f64> {
        let run = self.counted?;
        let last = run.outcome.iter().flatten().map(|m| m.iteration).max()?;
        let total = kept(run, metric, self.warmup).map(|m| m.value).reduce(|a, b| a + b)?;
        Some(total / f64::from(last.saturating_sub(self.warmup).max(1)))
    }

    /// Whether there is a counted run, and the VM left this counter out of it.
    pub fn is_unavailable(&self, counter: &str) -> bool {
        self.counted.is_some_and(|run| run.measurements(counter).next().is_none())
    }

    /// The names of the counted run's counters, in order.
    pub fn counters(&self) -> BTreeSet<&'a str> {
        let measurements = self.counted.into_iter().flat_map(|run| run.outcome.iter().flatten());
        measurements.map(|measurement| measurement.metric.as_str()).collect()
    }

    /// Every count of every iteration, if sends are among them.
    pub(super) fn dispatch_counts(&self) -> Option<BTreeMap<(u32, &'a str), f64>> {
        self.count(metric::SENDS)?;
        let counts = self.counted?.outcome.iter().flatten();
        Some(counts.map(|count| ((count.iteration, &*count.metric), count.value)).collect())
    }

    /// Whether it made garbage while measured, and neither collected it nor freed it by counting.
    pub fn never_collected(&self) -> bool {
        const PAGE: f64 = 4096.0;
        let freed = self.count(metric::FREED_BYTES).unwrap_or(0.0);
        self.per_iteration(metric::COLLECTIONS).is_some_and(|collections| collections.mean == 0.0)
            && self.bytes_allocated().is_none_or(|bytes| bytes > PAGE && freed < bytes / 2.0)
    }

    /// The share of sends that hit a cache. `None` without counts, or without sends.
    pub fn hit_rate(&self) -> Option<f64> {
        let hits = self.count(metric::CACHE_HITS)?;
        let probes = hits + self.count(metric::CACHE_MISSES)?;
        (probes > 0.0).then(|| hits / probes)
    }

    /// `None` if some process has no such figure.
    fn of_each_process(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<Sample> {
        Sample::of(&self.timed.iter().map(|run| figure(run)).collect::<Option<Vec<_>>>()?)
    }
}

/// Whether it belongs to the process as a whole, or to an iteration after the warm-up.
fn is_kept(measurement: &Measurement, warmup: u32) -> bool {
    measurement.iteration == 0 || measurement.iteration > warmup
}

fn kept<'a>(run: &'a Run, metric: &'a str, warmup: u32) -> impl Iterator<Item = &'a Measurement> {
    run.measurements(metric).filter(move |measurement| is_kept(measurement, warmup))
}

fn process_mean(run: &Run, metric: &str, warmup: u32) -> Option<f64> {
    let values: Vec<f64> = kept(run, metric, warmup).map(|m| m.value).collect();
    // A collector's timer has no row for an iteration in which it stood still.
    let count = match metric::is_collector_timer(metric) {
        true => kept(run, metric::COLLECTIONS, warmup).count(),
        false => values.len(),
    };
    (count > 0).then(|| values.iter().fold(0.0, |sum, value| sum + value) / count as f64)
}

fn mean_per_iteration(runs: &[&Run], metric: &str, warmup: u32) -> Option<Sample> {
    let means = runs.iter().map(|run| process_mean(run, metric, warmup));
    Sample::of(&means.collect::<Option<Vec<_>>>()?)
}

/// Pauses are taken out, or an early collection would pass for warm-up, and a late one for drift.
fn warmup_series(runs: &[&Run]) -> Vec<Vec<f64>> {
    runs.iter().map(|run| times_without(run, &[metric::GC_TIME])).collect()
}

fn times_without(run: &Run, parts: &[&str]) -> Vec<f64> {
    let mut times = Vec::from_iter(run.measurements(metric::TIME).map(|time| time.value));
    for part in parts {
        times.iter_mut().zip(run.measurements(part)).for_each(|(time, part)| *time -= part.value);
    }
    times
}

impl fmt::Display for Gap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Failed(failure) => failure.status.fmt(f),
            Self::NotMeasured => f.write_str("not measured"),
            Self::TooFast => f.write_str("too fast for its clock"),
        }
    }
}
