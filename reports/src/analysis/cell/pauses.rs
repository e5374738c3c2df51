//! The pauses of a configuration. A process has a summary of them, or in version 1 a row for each.

use hdrhistogram::Histogram;
use somlab_results::pauses::{buckets, new_histogram, paused_by_window, read_log, windows};
use somlab_results::{Run, metric};

use super::{Measured, kept};
use crate::stats::{Sample, minimum_mutator_utilization, utilization};

impl Measured<'_> {
    /// Each process's longest pause, which is 0 if it had none. `None` if pauses are not recorded.
    pub fn longest_pause(&self) -> Option<Sample> {
        self.timed[0].measurements(metric::COLLECTIONS).next()?;
        self.of_each_process(|run| {
            let rows =
                [metric::LONGEST_PAUSE, metric::PAUSE].map(|name| kept(run, name, self.warmup));
            Some(rows.into_iter().flatten().fold(0.0, |longest, row| row.value.max(longest)))
        })
    }

    /// Each process's mean pause. `None` if some process had none.
    pub fn mean_pause(&self) -> Option<Sample> {
        self.per_iteration(metric::PAUSE).or_else(|| {
            self.of_each_process(|run| {
                let sum = |name| kept(run, name, self.warmup).map(|row| row.value).sum::<f64>();
                let count = sum(metric::PAUSE_HISTOGRAM);
                (count > 0.0).then(|| sum(metric::PAUSE_TOTAL) / count)
            })
        })
    }

    /// The pauses of all processes.
    pub fn pause_histogram(&self) -> Histogram<u64> {
        let mut histogram = self.histogram(metric::PAUSE);
        let rows = self.timed.iter().flat_map(|it| kept(it, metric::PAUSE_HISTOGRAM, self.warmup));
        for (duration, count) in rows.filter_map(buckets).flatten() {
            histogram.record_n(duration, count.into()).expect("a growing histogram fits any u64");
        }
        histogram
    }

    /// The distribution of a metric over all processes.
    pub fn histogram(&self, metric: &str) -> Histogram<u64> {
        let mut histogram = new_histogram();
        for measurement in self.timed.iter().flat_map(|run| kept(run, metric, self.warmup)) {
            histogram.record(measurement.value as u64).expect("a growing histogram fits any u64");
        }
        histogram
    }

    /// Each window that fits into every process, and their minimum mutator utilisations in it.
    /// Empty if pauses are not tied to iterations.
    pub fn utilization(&self) -> Vec<(f64, Sample)> {
        let processes = Vec::from_iter(self.timed.iter().map(|run| utilizations(run, self.warmup)));
        let point = |(place, window): (usize, f64)| {
            let shares = processes.iter().map(|shares| shares.as_ref()?.get(place).copied());
            Some((window, Sample::of(&shares.collect::<Option<Vec<_>>>()?)?))
        };
        windows().enumerate().map_while(point).collect()
    }

    /// Whether the log has every pause of the first process.
    pub fn has_whole_log(&self) -> bool {
        read_log(self.timed[0]).iter().all(|&(_, skipped)| skipped == 0)
    }

    /// `(time, bytes in use)` before and after each logged pause, warm-up included.
    pub fn occupancy(&self) -> Vec<(f64, f64)> {
        let (clock, _) = iteration_clock(self.timed[0], 0);
        let samples = read_log(self.timed[0]).into_iter().filter_map(|(pause, _)| {
            let start = clock(pause.iteration, pause.start)?;
            Some([(start, pause.bytes_before), (start + pause.duration, pause.bytes_after)])
        });
        samples.flatten().collect()
    }
}

/// One process's minimum mutator utilisation in each of the windows that fit.
fn utilizations(run: &Run, warmup: u32) -> Option<Vec<f64>> {
    if run.measurements(metric::WORST_WINDOWS).next().is_some() {
        let rows = kept(run, metric::WORST_WINDOWS, warmup);
        let stretches = Vec::from_iter(rows.filter_map(paused_by_window));
        let share = |(place, window): (usize, f64)| {
            let worst =
                stretches.iter().filter_map(|it| it.get(place).copied()).reduce(f64::max)?;
            Some(utilization(worst, window))
        };
        return Some(windows().enumerate().map_while(share).collect());
    }
    kept(run, metric::GC_TIME, warmup).next()?;
    let (clock, length) = iteration_clock(run, warmup);
    let spans = kept(run, metric::PAUSE, warmup)
        .map(|pause| Some((clock(pause.iteration, pause.at_ns?)?, pause.value)))
        .collect::<Option<Vec<_>>>()?;
    // A process that is shorter than any window has a summary without their row.
    run.measurements(metric::PAUSE_HISTOGRAM).next().is_none().then_some(())?;
    Some(windows().map_while(|it| minimum_mutator_utilization(&spans, length, it)).collect())
}

/// Places a time of an iteration on a clock that skips the warm-up and the harness's work between
/// iterations. Also answers the clock's final reading.
fn iteration_clock(run: &Run, warmup: u32) -> (impl Fn(u32, f64) -> Option<f64>, f64) {
    let mut length = 0.0;
    let mut shifts = Vec::new();
    for time in kept(run, metric::TIME, warmup) {
        shifts.push(time.at_ns.map(|start| length - start));
        length += time.value;
    }
    let clock = move |iteration: u32, at: f64| {
        let index = iteration.checked_sub(warmup + 1)?;
        Some(at + (*shifts.get(index as usize)?)?)
    };
    (clock, length)
}
