//! Decides which charts a part of an experiment supports, and fills them with its numbers.

mod collection;
mod dispatch;
mod heap_means;
mod latency;
mod native;
mod phases;
mod speed;
mod sweep;

use somlab_results::{Axis, Manifest, Part, Strategies};

use crate::analysis::{Cell, Clock, Measured, Ranking, Selection, group_by};
use crate::chart::{
    Chart, Datum, Dots, DotsPanel, Figure, HeatMap, Label, Levels, Lines, LinesPanel, Mark,
    Quantity, Series,
};

/// `part` has only the levels of `selection`, and `cells` are those of the whole part.
pub fn figures<'a>(
    part: &'a Part,
    cells: &'a [&'a Cell<'a>],
    selection: &'a Selection,
    manifest: &'a Manifest,
) -> Vec<Figure> {
    let scope = Scope {
        part,
        strategies: &manifest.strategies,
        margin: manifest.experiment.margin,
        selection,
        unselected: cells,
        cells: cells.iter().copied().filter(|cell| selection.admits(&cell.configuration)).collect(),
        varying: part.varying_axes(),
        held: Levels::default(),
    };
    let mut figures = speed::figures(&scope);
    let own = scope.without_outside_vms();
    if own.cells.iter().all(|cell| cell.outcome.is_err()) {
        return figures;
    }
    figures.extend(heap_means::figures(&own));
    figures.extend(sweep::figures(&own));
    figures.extend(native::figures(&own));
    let about_collection = own.varies(Axis::Gc) || own.varies(Axis::Heap);
    if own.varies(Axis::Dispatch) || !about_collection {
        figures.extend(dispatch::figures(&own));
    }
    if about_collection || !own.varies(Axis::Dispatch) {
        figures.extend(collection::figures(&own));
        figures.extend(latency::figures(&own));
    }
    figures
}

/// The cells that a figure draws on.
#[derive(Clone)]
struct Scope<'a> {
    part: &'a Part,
    strategies: &'a Strategies,
    margin: f64,
    selection: &'a Selection,
    /// All of the part, from which rankings are made.
    unselected: &'a [&'a Cell<'a>],
    cells: Vec<&'a Cell<'a>>,
    /// The axes, besides the workload, along which the cells differ.
    varying: Vec<Axis>,
    /// The levels that were picked from axes that the figure does not show.
    held: Levels,
}

impl<'a> Scope<'a> {
    fn varies(&self, axis: Axis) -> bool {
        self.varying.contains(&axis)
    }

    fn ranking(&self, axes: &[Axis]) -> Ranking<'a> {
        self.selection.rank(self.unselected, axes, self.margin)
    }

    fn without_outside_vms(&self) -> Self {
        let mut scope = self.clone();
        scope.cells.retain(|cell| !cell.configuration.is_outside());
        scope.varying.retain(|&axis| axis != Axis::Vm);
        scope
    }

    /// Holds every axis but `shown` at one level: the one with most results, and among those
    /// somlab's default, else the first.
    fn showing(&self, shown: &[Axis]) -> Self {
        self.showing_those(shown, |_| true)
    }

    /// As `showing`, where only a result that passes `is_useful` counts.
    fn showing_those(&self, shown: &[Axis], is_useful: fn(&Measured) -> bool) -> Self {
        let mut scope = self.clone();
        for &axis in self.varying.iter().filter(|axis| !shown.contains(axis)) {
            let defaults = [&self.strategies.default_dispatch, &self.strategies.default_gc];
            let merit = |(level, cells): &(&str, Vec<&Cell>)| {
                let results =
                    cells.iter().flat_map(|cell| &cell.outcome).filter(|m| is_useful(m)).count();
                (results, defaults.iter().any(|default| default == level))
            };
            let levels = group_by(scope.cells.clone(), |cell| cell.configuration.level(axis));
            if let Some((level, cells)) = levels.into_iter().rev().max_by_key(merit) {
                scope.held.0.push((axis, level.into()));
                scope.cells = cells;
            }
        }
        scope.varying.retain(|axis| shown.contains(axis));
        scope
    }

    /// The axes that tell this scope's systems apart, or `fallback` to name a lone one.
    fn system_axes(&self, fallback: Axis) -> Vec<Axis> {
        if self.varying.is_empty() { vec![fallback] } else { self.varying.clone() }
    }

    /// The workload and every varying axis but those given.
    fn axes_besides(&self, excluded: &[Axis]) -> Vec<Axis> {
        let all = [Axis::Workload].into_iter().chain(self.varying.iter().copied());
        all.filter(|axis| !excluded.contains(axis)).collect()
    }

    fn grouped(&self, axes: &[Axis]) -> Vec<(String, Vec<&'a Cell<'a>>)> {
        group_by(self.cells.iter().copied(), |cell| cell.configuration.label(axes))
    }

    /// The same groups, as the panels or rows of a chart.
    fn labelled(&self, axes: &[Axis]) -> Vec<(Label, Vec<&'a Cell<'a>>)> {
        let label =
            |(_, cells): (_, Vec<&'a Cell>)| (Label::of(&cells[0].configuration, axes), cells);
        self.grouped(axes).into_iter().map(label).collect()
    }

    fn series(&self, cell: &Cell, axes: &[Axis], place: usize) -> Series {
        Series::new(&cell.configuration, axes, place, self.strategies)
    }

    fn all_series(&self, axes: &[Axis]) -> Vec<Series> {
        let groups = self.grouped(axes).into_iter().enumerate();
        groups.map(|(place, (_, cells))| self.series(cells[0], axes, place)).collect()
    }

    /// A row for each level of `axis` and a panel for everything else. `None` if all are empty.
    fn dots(&self, axis: Axis, quantity: Quantity, datum: impl Fn(&Cell) -> Datum) -> Option<Dots> {
        let panel = |(title, cells): (Label, Vec<&Cell>)| DotsPanel {
            title,
            marks: cells.into_iter().map(|cell| datum(cell).into()).collect(),
        };
        let panels: Vec<_> =
            self.labelled(&self.axes_besides(&[axis])).into_iter().map(panel).collect();
        let shows_something = panels
            .iter()
            .flat_map(|panel| &panel.marks)
            .flat_map(|mark| &mark.datum)
            .any(|e| e.value > 0.0);
        shows_something.then(|| Dots {
            quantity,
            guides: Vec::new(),
            rows: self.all_series(&[axis]),
            panels,
        })
    }

    /// A row for each workload and a column for each level of `axis`. `None` if all are empty.
    fn heat_map(
        &self,
        axis: Axis,
        quantity: Quantity,
        measure: fn(&Measured) -> Datum,
    ) -> Option<HeatMap> {
        let row = |(workload, cells): (Label, Vec<&Cell>)| {
            (workload, Vec::from_iter(cells.iter().map(|cell| Mark::from(datum(cell, measure)))))
        };
        let rows: Vec<_> = self.labelled(&[Axis::Workload]).into_iter().map(row).collect();
        rows.iter().flat_map(|(_, marks)| marks).find(|mark| mark.datum.is_ok())?;
        let columns = self.labelled(&[axis]).into_iter().map(|(label, _)| label).collect();
        Some(HeatMap { quantity, reversed: false, columns, rows })
    }

    /// A line for each level of `axis` and a panel for everything else. Panels with no line to
    /// draw are dropped; `None` if that is all of them.
    fn lines(
        &self,
        axis: Axis,
        x: Quantity,
        y: Quantity,
        points: impl Fn(&Measured) -> Vec<(f64, Datum)>,
    ) -> Option<Lines> {
        let line = |cell: &Cell| match &cell.outcome {
            Ok(measured) => points(measured),
            Err(gap) => vec![(0.0, Err(gap.to_string()))],
        };
        let panel = |(title, cells): (Label, Vec<&Cell>)| LinesPanel {
            title,
            lines: cells.into_iter().map(line).collect(),
        };
        let panels = self.labelled(&self.axes_besides(&[axis])).into_iter().map(panel);
        Lines { x, y, series: self.all_series(&[axis]), panels: panels.collect() }
            .without_empty_panels()
    }

    fn figure(&self, name: &str, title: &str, guide: &str, chart: impl Chart + 'static) -> Figure {
        let held = Vec::from_iter(self.held.0.iter().map(|(axis, level)| axis.describe(level)));
        let title =
            if held.is_empty() { title.into() } else { format!("{title} ({})", held.join(", ")) };
        Figure { held: self.held.clone(), ..Figure::new(name, &title, guide, chart) }
    }
}

/// What `measure` makes of a cell, or why there is nothing.
fn datum(cell: &Cell, measure: impl Fn(&Measured) -> Datum) -> Datum {
    cell.outcome.as_ref().map_err(ToString::to_string).and_then(measure)
}

fn processor_time(measured: &Measured) -> Datum {
    Ok(measured.time_by(Clock::Processor).ok_or_else(not_recorded)?.estimate())
}

fn not_recorded() -> String {
    "not recorded".into()
}
