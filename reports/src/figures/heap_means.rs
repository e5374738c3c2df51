//! Costs against heap size, as geometric means over the workloads.

use std::collections::HashMap;

use somlab_results::Axis;

use super::collection::{bases, over_base, overhead_noun};
use super::{Figure, Scope, not_recorded, sweep};
use crate::analysis::{Cell, Clock, Measured};
use crate::chart::{Datum, Label, Quantity};
use crate::stats::{CONFIDENCE, Sample, geometric_mean_ratio};
use crate::units::{Unit, counted, list};

/// A configuration's cost, and what to divide it by.
type Term<'a> = &'a dyn Fn(&Measured) -> Option<(Sample, Sample)>;

pub(super) fn figures(scope: &Scope) -> Vec<Figure> {
    let scope = scope.showing(&[Axis::Gc, Axis::Heap]);
    let times = Clock::BOTH.map(|clock| {
        let quantity =
            Quantity::linear(&format!("{} per iteration", clock.noun()), Unit::Nanoseconds);
        mean(&scope, clock.noun(), quantity, &|m| Some((m.time_by(clock)?, Sample::exact(1.0))))
    });
    let overheads = Clock::BOTH.map(|clock| {
        let bases = bases(&scope, clock);
        mean(&scope, overhead_noun(clock), over_base(clock), &|m| {
            Some((m.time_by(clock)?, *bases.get(&*m.first_process().configuration.workload)?))
        })
    });
    times.into_iter().chain(overheads).flatten().collect()
}

fn mean(scope: &Scope, what: &str, quantity: Quantity, term: Term) -> Option<Figure> {
    let heaps = scope.part.sweeps.iter().find(|sweep| sweep.axis == Axis::Heap)?;
    let (covered, left_out): (Vec<_>, Vec<_>) = (scope.grouped(&[Axis::Workload]).into_iter())
        .partition(|(_, cells)| cells.iter().any(|cell| cell.outcome.is_ok()));
    covered.get(1)?;
    let system = |cell: &Cell| cell.configuration.label(&[Axis::Gc, Axis::Heap]);
    let mut systems: HashMap<String, Vec<&Cell>> = HashMap::new();
    for &cell in covered.iter().flat_map(|(_, cells)| cells) {
        systems.entry(system(cell)).or_default().push(cell);
    }
    // No time is below the least of all times without their pauses.
    let least = if quantity.unit == Unit::Ratio { 1.0 } else { 0.0 };
    let measure = |cell: &Cell| -> Datum {
        let term = |cell: &&Cell| {
            term(cell.outcome.as_ref().map_err(ToString::to_string)?).ok_or_else(not_recorded)
        };
        let terms = systems[&system(cell)].iter().map(term).collect::<Result<Vec<_>, _>>()?;
        Ok(geometric_mean_ratio(&terms, CONFIDENCE).within(least, f64::INFINITY))
    };
    // The cells of one workload stand for the systems.
    let one_panel = Scope { cells: covered[0].1.clone(), ..scope.clone() };
    let mut chart = sweep::against(&one_panel, heaps, Axis::Gc, quantity, measure)?;
    chart.panels[0].title =
        Label::plain(format!("geometric mean of {}", counted(covered.len(), "workload")));
    let mut guide = "Lower is better; bars are 95% intervals. A collector has a point only at a \
                     size at which it ran every workload, so that all points cover the same ones."
        .to_owned();
    if !left_out.is_empty() {
        let names = Vec::from_iter(left_out.into_iter().map(|(name, _)| name));
        guide += &format!(" Left out, as nothing ran them: {}.", list(&names));
    }
    let title = format!("Mean {what} against {}", heaps.quantity);
    Some(scope.figure(&format!("mean-{what}-against-heap"), &title, &guide, chart))
}
