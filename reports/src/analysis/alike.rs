//! Finds dispatch strategies that did the same work, so that a report can show them as one.
//!
//! Ranking such strategies against each other would rank noise. Nothing here knows a strategy's
//! name: the evidence is in the results.

use somlab_results::{Axis, Part};

use super::{Analysis, Cell, Entry, Ranking, group_by};
use crate::units::{counted, list};

/// Joins the names in the label of strategies that are shown as one.
pub(super) const EQUALS: &str = " = ";

/// A part in which each set of alike strategies has become one.
pub struct Folded<'a> {
    pub part: Part,
    pub cells: Vec<Cell<'a>>,
    /// For each set: why it is one, and what tells its members apart.
    pub sentences: Vec<String>,
}

/// `None` if the experiment does not ask for it, or no strategies of the part are alike.
pub fn fold_alike<'a>(analysis: &Analysis<'a>, part: &Part) -> Option<Folded<'a>> {
    let experiment = &analysis.manifest.experiment;
    experiment.fold_alike.then_some(())?;
    let cells = analysis.cells_of(part);
    let sets = alike_sets(&cells, experiment.margin);
    let shared = Vec::from_iter(sets.iter().filter(|set| set.len() > 1));
    shared.first()?;
    let renamed = |cell: &&Cell| {
        let own = &cell.configuration.dispatch;
        let label = sets.iter().find(|set| set.contains(own)).map(|set| set.join(EQUALS));
        cell.configuration.clone().with(Axis::Dispatch, label.as_ref().unwrap_or(own))
    };
    let ran = cells.iter().filter(|cell| cell.outcome.is_ok());
    let workloads = group_by(ran, |cell| &cell.configuration.workload).len();
    let explain = |set: &&Vec<String>| {
        format!(
            "{} have equal counts on {}, so they are shown as one, with their processes pooled. {}",
            list(set),
            if workloads == 1 {
                "this workload".into()
            } else {
                format!("all {}", counted(workloads, "workload"))
            },
            telling_case(analysis, set)
        )
    };
    let pool = |(configuration, members): (_, Vec<&Cell<'a>>)| {
        Cell::pooled(configuration, &members, experiment.warmup)
    };
    Some(Folded {
        part: Part { dispatch: sets.iter().map(|set| set.join(EQUALS)).collect(), ..part.clone() },
        sentences: shared.iter().map(explain).collect(),
        cells: group_by(cells.iter().copied(), renamed).into_iter().map(pool).collect(),
    })
}

/// Every strategy, in a set with those whose counts are all equal to its own.
fn alike_sets(cells: &[&Cell], margin: f64) -> Vec<Vec<String>> {
    let own = Vec::from_iter(cells.iter().copied().filter(|c| !c.configuration.is_outside()));
    let ranking = Ranking::new(&own, &[Axis::Dispatch], margin);
    let (least, most) = ranking.judge.sameness();
    let mut sets: Vec<Vec<&Entry>> = Vec::new();
    for entry in &ranking.entries {
        let is_alike = |other: &&Entry| {
            // Counters cannot see all that a strategy does, so a sure difference in time overrules them.
            let times = entry.against(other, &ranking.judge).ok();
            let interval = times.and_then(|contrast| contrast.ratio.interval);
            entry.cells.iter().zip(&other.cells).all(|(a, b)| equal_counts(a, b) == Some(true))
                && interval.is_none_or(|(low, high)| low <= most && least <= high)
        };
        match sets.iter_mut().find(|set| set.iter().all(is_alike)) {
            Some(set) => set.push(entry),
            None => sets.push(vec![entry]),
        }
    }
    sets.iter().map(|set| set.iter().map(|entry| entry.label.clone()).collect()).collect()
}

/// `None` unless both have counts of sends, without which equal counts would show nothing.
fn equal_counts(a: &Cell, b: &Cell) -> Option<bool> {
    let [a, b] = [a, b].map(|cell| cell.outcome.as_ref().ok()?.dispatch_counts());
    Some(a? == b?)
}

/// Names a workload of the experiment on which no two of the set have equal counts.
fn telling_case(analysis: &Analysis, set: &[String]) -> String {
    let tells_apart = |cell: &&Cell| {
        let under =
            |name: &String| analysis.cell(&cell.configuration.clone().with(Axis::Dispatch, name));
        let Some(cells) = set.iter().map(under).collect::<Option<Vec<_>>>() else { return false };
        (1..cells.len())
            .all(|n| cells[..n].iter().all(|a| equal_counts(a, cells[n]) == Some(false)))
    };
    let case = analysis.manifest.experiment.parts.iter().find_map(|part| {
        let cell = analysis.cells_of(part).into_iter().find(tells_apart)?;
        Some(format!(
            "Their counts differ on {}: see \"{}\".",
            cell.configuration.workload, part.title
        ))
    });
    case.unwrap_or("No workload here tells them all apart.".into())
}
