//! Time, hit rate and copying against a swept number: a heap size, a cache size, a degree of polymorphism.

use somlab_results::{Axis, Sweep, SweepPoint, metric};

use super::{Figure, Scope, datum, dispatch, processor_time};
use crate::analysis::{Cell, Measured, group_by};
use crate::chart::{Datum, Label, Lines, LinesPanel, Quantity};
use crate::stats::Estimate;
use crate::units::Unit;

pub(super) fn figures(scope: &Scope) -> Vec<Figure> {
    let mut figures = Vec::new();
    for sweep in &scope.part.sweeps {
        let subject = series_axis(scope, sweep);
        let shown = [sweep.axis, subject];
        let figure = |scope: &Scope, stem: &str, what: &str, guide: &str, chart: Lines| {
            let name = format!("{stem}-against-{}-{}", sweep.axis.column(), sweep.quantity);
            scope.figure(&name, &format!("{what} against {}", sweep.quantity), guide, chart)
        };
        let time = Quantity::linear("time per iteration", Unit::Nanoseconds);
        let guide = "Lower is faster; bars are 95% intervals. A line breaks where a run failed.";
        let timed = scope.showing(&shown);
        let chart =
            against(&timed, sweep, subject, time, |cell| datum(cell, |m| Ok(m.time.estimate())));
        figures.extend(chart.map(|chart| figure(&timed, "time", "Time", guide, chart)));
        if sweep.axis == Axis::Heap {
            let time = Quantity::linear("processor time per iteration", Unit::Nanoseconds);
            let chart = against(&timed, sweep, subject, time, |cell| datum(cell, processor_time));
            let (stem, what) = ("processor-time", "Processor time");
            let guide = format!("The time for which any of the process's threads ran. {guide}");
            figures.extend(chart.map(|chart| figure(&timed, stem, what, &guide, chart)));
        }
        if subject == Axis::Dispatch {
            let share = Quantity::linear("hit rate", Unit::Share);
            let guide = "Higher is better. The counts are exact. Equal lines lie on each other.";
            let counted = scope.showing_those(&shown, dispatch::counts_sends);
            let chart =
                against(&counted, sweep, subject, share, |cell| datum(cell, dispatch::hit_rate));
            figures
                .extend(chart.map(|chart| figure(&counted, "hit-rate", "Hit rate", guide, chart)));
        }
        if subject == Axis::Gc {
            let bytes = Quantity::linear("copied per iteration", Unit::Bytes);
            let guide = "Lower is less work. The counts are exact. A collector that moves nothing has no line.";
            let mut moving = timed.clone();
            moving.cells.retain(|cell| datum(cell, copied_bytes).is_ok());
            let chart = against(&moving, sweep, subject, bytes, |cell| datum(cell, copied_bytes));
            figures.extend(chart.map(|chart| figure(&moving, "copying", "Copying", guide, chart)));
        }
    }
    figures
}

fn copied_bytes(measured: &Measured) -> Datum {
    measured.count(metric::COPIED_BYTES).map(Estimate::exact).ok_or_else(super::not_recorded)
}

/// The axis whose levels are the lines.
fn series_axis(scope: &Scope, sweep: &Sweep) -> Axis {
    match sweep.axis {
        Axis::Gc | Axis::Heap => Axis::Gc,
        Axis::Tier => Axis::Tier,
        Axis::Workload => [Axis::Dispatch, Axis::Gc, Axis::Tier]
            .into_iter()
            .find(|&axis| scope.varies(axis))
            .unwrap_or(Axis::Dispatch),
        _ => Axis::Dispatch,
    }
}

pub(super) fn against(
    scope: &Scope,
    sweep: &Sweep,
    subject: Axis,
    y: Quantity,
    measure: impl Fn(&Cell) -> Datum,
) -> Option<Lines> {
    type Point<'a> = (&'a SweepPoint, &'a Cell<'a>);
    let mut points: Vec<Point> = Vec::new();
    for &cell in &scope.cells {
        let level = cell.configuration.level(sweep.axis);
        points.extend(sweep.points.iter().find(|p| p.level == level).map(|point| (point, cell)));
    }
    // Along the swept axis a point is named by its family, so that the family makes one line.
    let name = |(point, cell): &Point, axis| {
        if axis == sweep.axis { point.family.clone() } else { cell.configuration.label(&[axis]) }
    };
    let line = |(_, mut points): (String, Vec<Point>)| {
        points.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
        points.iter().map(|(point, cell)| (point.value, measure(cell))).collect()
    };
    let panel = |(title, points): (String, Vec<Point>)| LinesPanel {
        title: match sweep.axis {
            Axis::Workload => Label::plain(title),
            _ => Label::of(&points[0].1.configuration, &[Axis::Workload]),
        },
        lines: group_by(points, |point| name(point, subject)).into_iter().map(line).collect(),
    };
    let series = group_by(&points, |point| name(point, subject)).into_iter().enumerate();
    let series = Vec::from_iter(series.map(|(place, (label, points))| {
        let series = scope.series(points[0].1, &[subject], place);
        if subject == sweep.axis { series.renamed(&label) } else { series }
    }));
    let panels: Vec<_> =
        group_by(points, |point| name(point, Axis::Workload)).into_iter().map(panel).collect();
    let mut estimates =
        panels.iter().flat_map(|panel| panel.lines.iter().flatten()).flat_map(|(_, datum)| datum);
    // Thrashing in a tight heap would flatten every other point, but a zero has no logarithm.
    let logarithmic = sweep.axis == Axis::Heap && estimates.all(|it| it.value > 0.0);
    Lines { x: swept_quantity(sweep), y: Quantity { logarithmic, ..y }, series, panels }
        .without_empty_panels()
}

fn swept_quantity(sweep: &Sweep) -> Quantity {
    let unit = match (sweep.in_bytes, sweep.axis) {
        (true, _) => Unit::Bytes,
        (false, Axis::Heap) => Unit::Ratio,
        (false, _) => Unit::Count,
    };
    let mut values: Vec<f64> = sweep.points.iter().map(|point| point.value).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let logarithmic = matches!(values[..], [least, .., most] if least > 0.0 && most >= 8.0 * least);
    let ticks = values
        .iter()
        .filter(|_| logarithmic || unit == Unit::Count)
        .map(|&v| (v, unit.format_tick(v)))
        .collect();
    Quantity { logarithmic, ticks, ..Quantity::linear(&sweep.quantity, unit) }
}
