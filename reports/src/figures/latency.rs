//! How long requests take, as they were served and when they arrive at a steady rate.

use std::collections::HashMap;

use somlab_results::Axis;

use super::collection::percentile_axis;
use super::{Figure, Scope, datum, not_recorded, sweep};
use crate::analysis::{Cell, Measured, common_rate};
use crate::chart::{Datum, Lines, Quantity};
use crate::units::Unit;

const TOO_FEW: &str = "too few requests";
/// The percentile that is drawn against the size of the heap.
const TAIL: &str = "99";
const ESTIMATES: &str = "Points are means over processes, with 95% intervals. A percentile is \
    shown only if ten requests lie beyond it, and one in each process.";
const ARRIVALS: &str = "Requests arrive evenly, at the rate in the panel's title, and wait their \
    turn, so a pause delays all that arrive during it. The rate is the same for every collector \
    and heap, and keeps the quickest of them busy for at most half of the time.";

pub(super) fn figures(scope: &Scope) -> Vec<Figure> {
    let mut scope = scope.clone();
    let servers = scope.grouped(&[Axis::Workload]).into_iter().map(|(_, cells)| cells);
    let serves = |cell: &&Cell| cell.outcome.as_ref().is_ok_and(|m| m.requests().is_some());
    scope.cells = servers.filter(|cells| cells.iter().any(serves)).flatten().collect();
    let scope = scope.showing(&[Axis::Gc, Axis::Heap]);
    let rate = |(workload, cells): (String, Vec<&Cell>)| {
        let compared = Vec::from_iter(cells.iter().flat_map(|cell| &cell.outcome));
        Some((workload, common_rate(&compared)?))
    };
    let rates: Rates = scope.grouped(&[Axis::Workload]).into_iter().filter_map(rate).collect();
    let by_gc = scope.showing(&[Axis::Gc]);
    let figures = [as_served(&by_gc), queued(&by_gc, &rates), against_heap(&scope, &rates)];
    figures.into_iter().flatten().collect()
}

/// Requests a second, by workload.
type Rates = HashMap<String, u32>;

fn as_served(scope: &Scope) -> Option<Figure> {
    let points = |measured: &Measured| percentiles(measured, None);
    let chart = scope.lines(Axis::Gc, percentile_axis(), quantity(), points)?;
    let guide = format!(
        "Lower is quicker. From a request's beginning to its end: a pause delays only the request \
         that it falls in. {ESTIMATES}"
    );
    Some(scope.figure("latency-as-served", "Latency of requests, as served", &guide, chart))
}

fn queued(scope: &Scope, rates: &Rates) -> Option<Figure> {
    let points = |measured: &Measured| match rate_of(measured, rates) {
        Ok(rate) => percentiles(measured, Some(rate)),
        Err(why) => vec![(0.0, Err(why))],
    };
    let chart = scope.lines(Axis::Gc, percentile_axis(), quantity(), points)?;
    let guide = format!("Lower is quicker. {ARRIVALS} {ESTIMATES}");
    let title = "Latency of requests, under steady arrivals";
    Some(scope.figure("latency-queued", title, &guide, with_rates(chart, rates)))
}

fn against_heap(scope: &Scope, rates: &Rates) -> Option<Figure> {
    let heaps = scope.part.sweeps.iter().find(|sweep| sweep.axis == Axis::Heap)?;
    let tail = |measured: &Measured| {
        measured.supported_percentiles().find(|&(_, name)| name == TAIL).ok_or(TOO_FEW)?;
        latency(measured, TAIL, Some(rate_of(measured, rates)?))
    };
    let chart = sweep::against(scope, heaps, Axis::Gc, quantity(), |cell| datum(cell, tail))?;
    let guide = format!("Lower is quicker. {ARRIVALS} {ESTIMATES}");
    let title = format!("{TAIL}th percentile of latency under steady arrivals, against heap size");
    Some(scope.figure("latency-against-heap", &title, &guide, with_rates(chart, rates)))
}

fn quantity() -> Quantity {
    Quantity::logarithmic("latency", Unit::Nanoseconds)
}

/// The rate at which it is compared, or why it has no latency there.
fn rate_of(measured: &Measured, rates: &Rates) -> Result<u32, String> {
    let workload = &measured.first_process().configuration.workload;
    let rate = *rates.get(workload).ok_or("under one request a second")?;
    if measured.is_overloaded(rate) { Err("cannot keep up".into()) } else { Ok(rate) }
}

fn latency(measured: &Measured, percentile: &str, rate: Option<u32>) -> Datum {
    Ok(measured.latency(percentile, rate).ok_or_else(not_recorded)?.estimate())
}

fn percentiles(measured: &Measured, rate: Option<u32>) -> Vec<(f64, Datum)> {
    let point = |(one_in, name)| (f64::from(one_in), latency(measured, name, rate));
    let points = Vec::from_iter(measured.supported_percentiles().map(point));
    if points.is_empty() { vec![(0.0, Err(TOO_FEW.into()))] } else { points }
}

fn with_rates(mut chart: Lines, rates: &Rates) -> Lines {
    for panel in &mut chart.panels {
        if let Some(rate) = rates.get(&panel.title.text) {
            panel.title.text += &format!(" at {rate} requests/s");
        }
    }
    chart
}
