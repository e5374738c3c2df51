//! What collection costs: in time, in pauses and in memory.

use std::collections::HashMap;

use hdrhistogram::Histogram;
use somlab_results::requests::PERCENTILES;
use somlab_results::{Axis, metric};

use super::{Figure, Scope, datum, not_recorded, phases, sweep};
use crate::analysis::{Cell, Clock, Measured};
use crate::chart::{Datum, Guide, Label, Quantity, Strip, Strips};
use crate::stats::{CONFIDENCE, Estimate, Sample, distilled_base, geometric_mean_ratio};
use crate::units::Unit;

/// Fewer iterations than this say nothing about the tail of their latency.
const FEWEST_REQUESTS: u64 = 100;
const OLDEST_AGE: u32 = 32;

pub(super) fn figures(scope: &Scope) -> Vec<Figure> {
    let by_gc = scope.showing(&[Axis::Gc]);
    let by_heap = scope.showing(&[Axis::Gc, Axis::Heap]);
    let figures = [
        overhead(&by_heap, Clock::Elapsed),
        overhead(&by_heap, Clock::Processor),
        allocation(&by_gc),
        pause_time(&by_gc),
        phases::memory_management(&by_gc),
        phases::time_by_phase(&by_gc),
        phases::phases(&by_gc),
        longest_pause(&by_gc),
        pause_percentiles(&by_gc),
        request_latency(&by_gc),
        utilization(&by_gc),
        occupancy(&by_gc),
        survival(&by_gc),
    ];
    figures.into_iter().flatten().collect()
}

fn estimate(sample: Option<Sample>) -> Datum {
    sample.map(|sample| sample.estimate()).ok_or_else(not_recorded)
}

/// For each workload, the least time outside pauses.
pub(super) fn bases<'a>(scope: &Scope<'a>, clock: Clock) -> HashMap<&'a str, Sample> {
    let mut bases = HashMap::new();
    for (_, cells) in scope.grouped(&[Axis::Workload]) {
        // A collector or a heap that a reader hides still has its say in the base.
        let is_rival = |cell: &&&Cell| {
            let mut fixed =
                Axis::ALL.into_iter().filter(|axis| ![Axis::Gc, Axis::Heap].contains(axis));
            fixed.all(|axis| cell.configuration.level(axis) == cells[0].configuration.level(axis))
        };
        let measured = scope.unselected.iter().filter(is_rival).flat_map(|cell| &cell.outcome);
        let cost = |m: &Measured| {
            let (total, rest) = (m.time_by(clock)?.mean, m.time_outside_pauses_by(clock)?);
            Some((rest, (total, total - rest.mean)))
        };
        let (rests, costs): (Vec<_>, Vec<_>) = measured.filter_map(cost).unzip();
        let base = distilled_base(&costs).map(|(least, _)| rests[least]);
        bases.extend(base.map(|base| (&*cells[0].configuration.workload, base)));
    }
    bases
}

pub(super) fn over_base(clock: Clock) -> Quantity {
    Quantity::linear(&format!("{}, as a multiple of the base", clock.noun()), Unit::Ratio)
}

pub(super) fn overhead_noun(clock: Clock) -> &'static str {
    match clock {
        Clock::Elapsed => "lower-bound overhead",
        Clock::Processor => "lower-bound processor overhead",
    }
}

fn overhead(scope: &Scope, clock: Clock) -> Option<Figure> {
    let bases = bases(scope, clock);
    // Older results have no processor time.
    if clock == Clock::Processor && bases.is_empty() {
        return None;
    }
    let cost = |cell: &Cell| {
        let ratio = |m: &Measured| {
            let pair = m.time_by(clock).zip(bases.get(&*cell.configuration.workload).copied());
            Ok(geometric_mean_ratio(&[pair.ok_or_else(not_recorded)?], CONFIDENCE))
        };
        // No time is below the least of all times without their pauses.
        Ok(datum(cell, ratio)?.within(1.0, f64::INFINITY))
    };
    let name = &overhead_noun(clock).replace(' ', "-");
    let (title, guide) = match clock {
        Clock::Elapsed => (
            "Lower-bound overhead of collection",
            "The base is the least time that any collector measured spends outside pauses, so 1.2× \
             means that collection, barriers and counting cost at least 20%.",
        ),
        Clock::Processor => (
            "Lower-bound overhead of collection, in processor time",
            "As by elapsed time, but this also counts what a collector does on its own threads.",
        ),
    };
    let quantity = over_base(clock);
    match scope.part.sweeps.iter().find(|sweep| sweep.axis == Axis::Heap) {
        Some(heaps) => {
            let chart = sweep::against(scope, heaps, Axis::Gc, quantity, cost)?;
            Some(scope.figure(name, title, guide, chart))
        }
        None if scope.varying.is_empty() => None,
        None => {
            let mut chart =
                scope.dots(Axis::Gc, Quantity { logarithmic: true, ..quantity }, cost)?;
            chart.guides.push(Guide::reference(1.0));
            Some(scope.figure(name, title, guide, chart))
        }
    }
}

fn allocation(scope: &Scope) -> Option<Figure> {
    let bytes = |m: &Measured| Ok(Estimate::exact(m.bytes_allocated().ok_or_else(not_recorded)?));
    let quantity = Quantity::linear("allocated per iteration", Unit::Bytes);
    let chart = scope.heat_map(Axis::Gc, quantity, bytes)?;
    let guide =
        "How much work each workload gives its collector; darker is more. The counts are exact.";
    Some(scope.figure("allocation", "Allocation per iteration", guide, chart))
}

fn pause_time(scope: &Scope) -> Option<Figure> {
    let paused = |m: &Measured| estimate(m.per_iteration(metric::GC_TIME));
    let quantity = Quantity::linear("time in pauses per iteration", Unit::Nanoseconds);
    let chart = scope.dots(Axis::Gc, quantity, |cell| datum(cell, paused))?;
    let guide = "Further left is less; bars are 95% intervals. A long cascade of frees is a pause \
                 too. Most counting and barrier work is outside pauses, so read this beside the \
                 total time.";
    Some(scope.figure("pause-time", "Time in pauses", guide, chart))
}

fn longest_pause(scope: &Scope) -> Option<Figure> {
    let quantity = Quantity::linear("longest pause of a process", Unit::Nanoseconds);
    let chart = scope.dots(Axis::Gc, quantity, |c| datum(c, |m| estimate(m.longest_pause())))?;
    let guide = "Further left is shorter. The mean over processes of each one's longest pause, \
                 with its 95% interval.";
    Some(scope.figure("longest-pause", "Longest pause", guide, chart))
}

pub(super) fn percentile_axis() -> Quantity {
    let ticks =
        PERCENTILES.iter().map(|&(one_in, label)| (one_in.into(), format!("{label}%"))).collect();
    Quantity { ticks, ..Quantity::logarithmic("percentile", Unit::Count) }
}

/// The percentiles that the number of values supports, ending with the maximum.
fn percentiles(histogram: Histogram<u64>, fewest: u64) -> Vec<(f64, Datum)> {
    if histogram.len() < fewest {
        let note = if histogram.is_empty() { "no pause" } else { "too few" };
        return vec![(0.0, Err(note.into()))];
    }
    let count = histogram.len() as f64;
    let supported = PERCENTILES.iter().map(|it| f64::from(it.0)).filter(|&one_in| one_in < count);
    let at = |one_in: f64| (one_in, histogram.value_at_quantile(1.0 - 1.0 / one_in));
    let points = supported.map(at).chain([(count.max(2.0), histogram.max())]);
    points.map(|(one_in, value)| (one_in, Ok(Estimate::exact(value as f64)))).collect()
}

fn pause_percentiles(scope: &Scope) -> Option<Figure> {
    let y = Quantity::logarithmic("pause", Unit::Nanoseconds);
    let chart =
        scope.lines(Axis::Gc, percentile_axis(), y, |m| percentiles(m.pause_histogram(), 1))?;
    let guide = "Lower is shorter. Pauses of all processes are pooled; a line ends at its longest \
                 pause, and reaches further right the more pauses there were.";
    Some(scope.figure("pause-percentiles", "Pause percentiles", guide, chart))
}

fn request_latency(scope: &Scope) -> Option<Figure> {
    let y = Quantity::logarithmic("latency", Unit::Nanoseconds);
    let points = |measured: &Measured| match measured.requests() {
        // Its iterations are no requests, and its real ones have their own charts.
        Some(_) => Vec::new(),
        None => percentiles(measured.histogram(metric::TIME), FEWEST_REQUESTS),
    };
    let chart = scope.lines(Axis::Gc, percentile_axis(), y, points)?;
    let guide = "Lower is quicker. A request is one iteration, begun when the last one ends, so \
                 its latency includes pauses, barriers and counting alike.";
    Some(scope.figure("request-latency", "Request latency percentiles", guide, chart))
}

fn utilization(scope: &Scope) -> Option<Figure> {
    let points = |measured: &Measured| {
        let point =
            |(window, share): (f64, Sample)| (window, Ok(share.estimate().within(0.0, 1.0)));
        measured.utilization().into_iter().map(point).collect()
    };
    let x = Quantity::logarithmic("window", Unit::Nanoseconds);
    let chart = scope.lines(Axis::Gc, x, Quantity::linear("utilisation", Unit::Share), points)?;
    let guide = "The least share of any window that is free of pauses, averaged over processes. \
                 Higher and further left is smoother. What a collector does between pauses counts \
                 here as the program's, which flatters counting and read barriers.";
    Some(scope.figure("mutator-utilization", "Minimum mutator utilisation", guide, chart))
}

fn occupancy(scope: &Scope) -> Option<Figure> {
    let strip = |cell: &Cell| {
        let measured = cell.outcome.as_ref().map_err(ToString::to_string)?;
        let points = measured.occupancy();
        points.first().ok_or("no pause")?;
        Ok(Strip { points, is_complete: measured.has_whole_log() })
    };
    let panel =
        |(title, cells): (Label, Vec<&Cell>)| (title, cells.into_iter().map(strip).collect());
    let mut chart = Strips {
        x: Quantity::linear("time since the first iteration began", Unit::Nanoseconds),
        y: Quantity::linear("heap in use", Unit::Bytes),
        rows: scope.all_series(&[Axis::Gc]),
        panels: scope.labelled(&[Axis::Workload]).into_iter().map(panel).collect(),
    };
    chart.panels.retain(|(_, strips)| strips.iter().any(Result::is_ok));
    chart.panels.first()?;
    let guide = "The heap in use in one process, before and after each logged pause: a drop is what a \
                 pause freed. The strips of a panel share a scale from zero, and each has its peak \
                 beside it. Where pauses are too many to draw, a band reaches from the emptiest heap \
                 to the fullest.";
    Some(scope.figure("heap-occupancy", "Heap occupancy over time", guide, chart))
}

fn survival(scope: &Scope) -> Option<Figure> {
    let points = |measured: &Measured| {
        let point = |age: u32| {
            let survived = measured.count(&format!("survived_age_{age}_bytes"))?;
            let allocated = measured.bytes_allocated().filter(|&bytes| bytes > 0.0)?;
            Some((f64::from(age), Ok(Estimate::exact(survived / allocated))))
        };
        (0..=OLDEST_AGE).filter_map(point).collect()
    };
    let ticks = (0..=OLDEST_AGE).map(|age| (f64::from(age), age.to_string())).collect();
    let x = Quantity { ticks, ..Quantity::linear("age, in minor collections", Unit::Count) };
    let y = Quantity::linear("survivors, of bytes allocated", Unit::Share);
    let chart = scope.lines(Axis::Gc, x, y, points)?;
    let guide = "A low or steeply falling line means that objects die young. Only collectors that \
                 keep ages have a line.";
    Some(scope.figure("survival-by-age", "Survival by age", guide, chart))
}
