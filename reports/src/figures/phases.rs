//! Where the time of memory management goes.

use somlab_results::{Axis, metric};

use super::{Figure, Scope, datum, not_recorded};
use crate::analysis::{Cell, Measured, group_by};
use crate::chart::{Bar, Dots, DotsPanel, Label, Mark, Quantity, Stacks};
use crate::units::Unit;

/// Pauses and the work between them. `None` if that would only repeat the time in pauses.
pub(super) fn memory_management(scope: &Scope) -> Option<Figure> {
    let mut measured = scope.cells.iter().flat_map(|cell| &cell.outcome);
    measured.find(|m| m.busy_timers().any(|name| metric::between_pauses(name).is_some()))?;
    let time = |m: &Measured| Ok(m.memory_management().ok_or_else(not_recorded)?.estimate());
    let quantity = Quantity::linear("time per iteration", Unit::Nanoseconds);
    let chart = scope.dots(Axis::Gc, quantity, |cell| datum(cell, time))?;
    let guide = "Further left is less; bars are 95% intervals. Pauses, and an estimate of what the \
                 collector does between them, such as freeing by count or copying in a read \
                 barrier. Barriers, counts and allocation that run in line show only in total time, \
                 and a collector's own threads only in processor time.";
    Some(scope.figure("memory-management", "Time in memory management", guide, chart))
}

/// A bar for each collector, with the program's own time first.
pub(super) fn time_by_phase(scope: &Scope) -> Option<Figure> {
    let mut measured = scope.cells.iter().flat_map(|cell| &cell.outcome);
    measured.find(|m| m.busy_timers().next().is_some())?;
    let bar = |cell: &Cell| -> Bar {
        let parts = cell.outcome.as_ref().map_err(ToString::to_string)?.time_by_phase();
        parts.first().ok_or_else(not_recorded)?;
        Ok(parts.into_iter().map(|(name, time)| (name, time.estimate())).collect())
    };
    let panel = |(title, cells): (Label, Vec<&Cell>)| (title, cells.into_iter().map(bar).collect());
    let chart = Stacks::new(
        Quantity::linear("time per iteration", Unit::Nanoseconds),
        scope.labelled(&[Axis::Gc]).into_iter().map(|(gc, _)| gc).collect(),
        scope.labelled(&[Axis::Workload]).into_iter().map(panel).collect(),
    );
    let guide = "Shorter is faster. The program's part includes the barriers, counts and \
                 allocation that run in line, so it differs between collectors. The bars are means, \
                 and the chart's data has each part's 95% interval.";
    let title = "Time of the program and of each phase of its collector";
    Some(scope.figure("time-by-phase", title, guide, chart))
}

/// A row for each phase of each collector.
pub(super) fn phases(scope: &Scope) -> Option<Figure> {
    let (mut rows, mut timers) = (Vec::new(), Vec::new());
    for (place, (gc, cells)) in scope.grouped(&[Axis::Gc]).into_iter().enumerate() {
        let names = cells.iter().flat_map(|cell| &cell.outcome).flat_map(Measured::busy_timers);
        let mut names = Vec::from_iter(group_by(names, |name| *name).into_iter().map(|g| g.0));
        names.sort_by_key(|&name| (metric::phase(name).is_none(), name));
        for name in names {
            let mut row = scope.series(cells[0], &[Axis::Gc], place);
            row.label.text = format!("{gc}: {}", metric::timer_label(name)?);
            rows.push(row);
            timers.push((gc.clone(), name));
        }
    }
    rows.first()?;
    let panel = |(title, cells): (Label, Vec<&Cell>)| {
        let mark = |(gc, name): &(String, &str)| {
            let time =
                |m: &Measured| Ok(m.per_iteration(name).ok_or_else(not_recorded)?.estimate());
            let cell = cells.iter().find(|cell| cell.configuration.gc == *gc);
            Mark::from(cell.ok_or_else(not_recorded).and_then(|cell| datum(cell, time)))
        };
        DotsPanel { title, marks: timers.iter().map(mark).collect() }
    };
    let chart = Dots {
        quantity: Quantity::linear("time per iteration", Unit::Nanoseconds),
        guides: Vec::new(),
        rows,
        panels: scope.labelled(&[Axis::Workload]).into_iter().map(panel).collect(),
    };
    let guide = "Further left is less; bars are 95% intervals. A phase is a part of the pauses. \
                 Work between pauses is estimated from a sample of its calls, and work on a \
                 collector's own threads overlaps the program's. A phase that never \
                 ran while measured has no row.";
    Some(scope.figure("phases", "Time of each collector, by phase", guide, chart))
}
