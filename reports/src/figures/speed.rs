//! Which system is fastest: overall, along each axis, and on each workload.

use std::collections::HashMap;

use somlab_results::Axis;

use super::{Figure, Scope, datum, not_recorded, processor_time};
use crate::analysis::{
    Cell, Entry, Measured, Ranking, Selection, Standing, advice, group_by, pairs_among,
};
use crate::chart::{Dots, DotsPanel, Guide, HeatMap, Label, Mark, Quantity};
use crate::stats::{Estimate, Judge};
use crate::units::Unit;

/// The rows and columns of each heat map.
const PAIRS: [[Axis; 2]; 3] =
    [[Axis::Dispatch, Axis::Gc], [Axis::Dispatch, Axis::Tier], [Axis::Gc, Axis::Tier]];

pub(super) fn figures(scope: &Scope) -> Vec<Figure> {
    let own = scope.without_outside_vms();
    let mut figures = Vec::from_iter(PAIRS.into_iter().filter_map(|pair| heat_map(&own, pair)));
    if scope.varies(Axis::Vm) {
        figures.extend(comparison(scope, Axis::Vm, &scope.varying));
    }
    for &axis in &own.varying {
        figures.extend(comparison(&own, axis, &[axis]));
    }
    figures.extend(absolute_costs(&own));
    figures
}

/// Each entry with its mark, fastest first. `None` if none is ranked.
fn marks<'r, 'a>(ranking: &'r Ranking<'a>) -> Option<Vec<(&'r Entry<'a>, Mark)>> {
    let standings = ranking.standings();
    ranking.reference()?;
    let mark = |standing| match standing {
        Standing::Reference => Ok(Estimate::exact(1.0)).into(),
        Standing::Compared(contrast) => Mark::from(contrast),
        Standing::Unranked(gap) => Err(gap.to_string()).into(),
    };
    Some(standings.into_iter().map(|(entry, standing)| (entry, mark(standing))).collect())
}

fn judged_ratio(name: &str, judge: &Judge) -> Quantity {
    Quantity { boundaries: judge.boundaries().into(), ..Quantity::logarithmic(name, Unit::Ratio) }
}

fn sameness(judge: &Judge) -> String {
    format!("\"The same\" is within {}.", judge.margin_text())
}

/// What to run where a chart cannot tell.
fn advice_on<'m>(marks: impl Iterator<Item = &'m Mark>) -> Option<String> {
    Some(format!("Some say \"cannot tell\". {}", advice(marks.filter_map(|mark| mark.verdict))?))
}

fn heat_map(scope: &Scope, pair @ [down, across]: [Axis; 2]) -> Option<Figure> {
    if !pair.iter().all(|&axis| scope.varies(axis)) {
        return None;
    }
    let ranking = scope.ranking(&pair);
    let marks = marks(&ranking)?;
    let advice = advice_on(marks.iter().map(|(_, mark)| mark));
    let marks: HashMap<_, _> = marks.into_iter().map(|(e, mark)| (&e.label, mark)).collect();
    let rows = group_by(&ranking.entries, |entry| entry.configuration().level(down).to_owned());
    let row = |entries: Vec<&Entry>| entries.iter().map(|e| marks[&e.label].clone()).collect();
    let chart = HeatMap {
        quantity: judged_ratio(&format!("time, {}", relation(&ranking)), &ranking.judge),
        reversed: false,
        columns: scope.part.levels(across).iter().map(Label::plain).collect(),
        rows: rows
            .into_iter()
            .map(|(label, entries)| (Label::plain(label), row(entries)))
            .collect(),
    };
    let guide = format!("Paler is less time. {} {}", ranking.coverage(), sameness(&ranking.judge));
    let name = format!("{}-by-{}", down.column(), across.column());
    let nouns = pair.map(Axis::noun).join(" and ");
    let title = format!("Time of each {nouns}, {}", relation(&ranking));
    Some(Figure { advice, ..scope.figure(&name, &title, &guide, chart) })
}

fn relation(ranking: &Ranking) -> String {
    format!("as a multiple of {}", ranking.baseline.as_deref().unwrap_or("the lowest"))
}

fn guides(judge: &Judge) -> Vec<Guide> {
    vec![Guide::margin(judge.sameness()), Guide::reference(1.0)]
}

/// The ranking of `axes` over all workloads, then each workload apart.
fn comparison(scope: &Scope, subject: Axis, axes: &[Axis]) -> Vec<Figure> {
    let ranking = scope.ranking(axes);
    let overall = marks(&ranking).map(|marks| {
        let (entries, marks): (Vec<_>, Vec<_>) = marks.into_iter().unzip();
        // Each row depends on the one that it is compared with, so a page must not hide some.
        let row =
            |entry: &&Entry| scope.series(entry.cells[0], axes, entry.listed).renamed(&entry.label);
        let guide = format!(
            "Further left is less time; the grey band is the margin. {} {}",
            ranking.coverage(),
            sameness(&ranking.judge)
        );
        let advice = advice_on(marks.iter());
        let chart = Dots {
            quantity: judged_ratio(&format!("time, {}", relation(&ranking)), &ranking.judge),
            guides: guides(&ranking.judge),
            rows: entries.iter().map(row).collect(),
            panels: vec![DotsPanel { title: Label::default(), marks }],
        };
        let name = format!("{}-ranking", subject.column());
        Figure {
            advice,
            ..scope.figure(&name, &format!("Time by {}", subject.noun()), &guide, chart)
        }
    });
    overall.into_iter().chain(speed_up(scope, subject, &ranking)).collect()
}

fn speed_up(scope: &Scope, subject: Axis, overall: &Ranking) -> Option<Figure> {
    let every_workload = group_by(scope.unselected, |cell| &cell.configuration.workload).len();
    if every_workload < 2 {
        return None;
    }
    let first = |ranking: &Ranking| {
        let complete = ranking.entries.iter().find(|entry| entry.gap().is_none());
        Some(complete.or(ranking.entries.first())?.label.clone())
    };
    let baseline = &overall.baseline.clone().or_else(|| first(overall))?;
    // If neither a time nor a reader picks the baseline, the comparisons with it are the whole family.
    let whole = Selection::default().rank(scope.unselected, &overall.axes, scope.margin);
    let comparisons = match first(&whole).as_ref() == Some(baseline) {
        true => whole.entries.len() - 1,
        false => pairs_among(whole.entries.len()),
    };
    let judge = Judge::new(scope.margin, every_workload * comparisons);
    let (workloads, rows) = (scope.labelled(&[Axis::Workload]), scope.all_series(&overall.axes));
    let panel = |(title, own): (Label, Vec<&Cell>)| {
        let counts = |cell: &&Cell| {
            cell.configuration.workload == own[0].configuration.workload
                && overall.covers_heap_of(cell)
        };
        let cells = Vec::from_iter(scope.unselected.iter().copied().filter(counts));
        let entries = scope.selection.rank(&cells, &overall.axes, scope.margin).entries;
        let marks = match entries.iter().find(|entry| entry.label == *baseline) {
            Some(baseline) => entries.iter().map(|e| speed_over(baseline, e, &judge)).collect(),
            None => vec![Err("no result".into()).into(); rows.len()],
        };
        DotsPanel { title, marks }
    };
    let panels = Vec::from_iter(workloads.into_iter().map(panel));
    let guide = format!(
        "Further right is less time; each panel has its own scale, and the grey band is the \
         margin.{} The 95% intervals hold all at once. {}",
        overall.heap_sizes(),
        sameness(&judge)
    );
    let advice = advice_on(panels.iter().flat_map(|panel| &panel.marks));
    let quantity = judged_ratio(&format!("speed-up over {baseline}"), &judge);
    let figure = scope.figure(
        &format!("{}-speed-up", subject.column()),
        &format!("Speed-up over {baseline} on each workload, by {}", subject.noun()),
        &guide,
        Dots { quantity, guides: guides(&judge), rows, panels },
    );
    Some(Figure { advice, ..figure })
}

fn speed_over(baseline: &Entry, entry: &Entry, judge: &Judge) -> Mark {
    match (entry.gap(), entry.against(baseline, judge)) {
        (Some(gap), _) => Err(gap.to_string()).into(),
        (None, Err(_)) => Err("no baseline".into()).into(),
        _ if entry.label == baseline.label => Ok(Estimate::exact(1.0)).into(),
        (None, Ok(time)) => {
            Mark { datum: Ok(time.ratio.reciprocal()), verdict: Some(time.verdict) }
        }
    }
}

fn absolute_costs(scope: &Scope) -> Vec<Figure> {
    let axis = scope.system_axes(Axis::Dispatch)[0];
    let scope = scope.showing(&[axis]);
    let quantity = Quantity::linear("time per iteration", Unit::Nanoseconds);
    let chart = scope.dots(axis, quantity, |cell| datum(cell, |m| Ok(m.time.estimate())));
    let guide = "Further left is less. Means of per-process means, each with its own 95% interval.";
    let time = chart.map(|chart| scope.figure("time", "Time per iteration", guide, chart));

    let quantity = Quantity::linear("processor time per iteration", Unit::Nanoseconds);
    let chart = scope.dots(axis, quantity, |cell| datum(cell, processor_time));
    let guide = "Further left is less; bars are 95% intervals. The time for which any of the \
                 process's threads ran. It is below the elapsed time if the process had to wait.";
    let processor =
        chart.map(|chart| scope.figure("processor-time", "Processor time", guide, chart));

    let quantity = Quantity::linear("instructions per iteration", Unit::Count);
    let count = |m: &Measured| m.instructions().map(Estimate::exact).ok_or_else(not_recorded);
    let chart = scope.dots(axis, quantity, |cell| datum(cell, count));
    let guide = "Further left is fewer. Counted by callgrind, so free of noise but blind to cache \
                 misses and mispredicted branches.";
    let instructions =
        chart.map(|chart| scope.figure("instructions", "Instructions", guide, chart));
    time.into_iter().chain(processor).chain(instructions).collect()
}
