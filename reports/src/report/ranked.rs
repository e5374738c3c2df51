//! A ranking as a table to read, and as rows for other tools.

use somlab_results::Manifest;

use super::tables::{COST_COLUMNS, costs, push_padded};
use crate::analysis::{Entry, Gap, Ranking, Standing};
use crate::stats::{Contrast, Judge, Verdict};
use crate::table::{NO_VALUE, Table, Value};
use crate::units::Unit;

const LOWEST: &str = "lowest time";
pub(super) const BASELINE: &str = "baseline";
pub(super) const PROCESSOR_TIME: &str = "processor time";

pub(super) const COLUMNS_LEGEND: &str = "In a ranking, time is a geometric mean over workloads, \
    as a multiple of the baseline's or else of the lowest. Processor time counts all threads, and is a multiple \
    of the same row's. Hit rate and allocation per iteration are exact counts averaged \
    over workloads, and the longest pause is that of the worst workload.";

/// All that a caption must say of a ranked table.
pub(super) fn guide(ranking: &Ranking, manifest: &Manifest) -> String {
    let reference = ranking
        .reference()
        .map(|entry| format!("Times are multiples of those of {}. ", entry.label));
    format!(
        "{}{} \"The same\" is within {}. Hit rate and allocation per iteration are exact counts \
         averaged over workloads, and the longest pause is that of the worst workload.",
        reference.unwrap_or_default(),
        ranking.coverage(),
        Judge::new(manifest.experiment.margin, 1).margin_text()
    )
}

pub(super) fn verdicts_legend(manifest: &Manifest) -> String {
    format!(
        "Brackets are 95% intervals over processes; those on the times of a ranking hold all at \
         once. The verdict follows from the interval: the same if it shows that neither takes over \
         {} longer, else slower or faster if it excludes 1, else cannot tell.",
        Judge::new(manifest.experiment.margin, 1).margin_text()
    )
}

pub(super) fn legend(manifest: &Manifest) -> String {
    format!("{}\n{COLUMNS_LEGEND}", verdicts_legend(manifest))
}

/// The systems of one part, fastest first.
pub(super) fn table(ranking: &Ranking) -> Table<Value> {
    let axis_columns = ranking.axes.iter().map(|axis| axis.column());
    let header =
        ["rank"].into_iter().chain(axis_columns).chain(["time", "verdict", PROCESSOR_TIME]);
    let mut table = Table::with_header(header.chain(COST_COLUMNS));
    let role = if ranking.baseline.is_some() { BASELINE } else { LOWEST };
    let reference = ranking.reference();
    for (entry, standing) in ranking.standings() {
        let reference = reference.filter(|_| entry.gap().is_none());
        let rank = reference.map(|_| Value::exact(entry.rank as f64, Unit::Count));
        let levels = ranking.axes.iter().map(|&axis| entry.configuration().level(axis).into());
        let mut row = Vec::from_iter([rank.into()].into_iter().chain(levels));
        row.extend(comparison(ranking, entry, standing, role));
        if let Some(reference) = reference {
            row.push(processor_time(ranking, entry, reference));
            row.extend(costs(&entry.cells));
        }
        push_padded(&mut table, row);
    }
    table
}

/// An entry's time and verdict. `role` is what the reference has for a verdict.
pub(super) fn comparison(
    ranking: &Ranking,
    entry: &Entry,
    standing: Standing,
    role: &str,
) -> [Value; 2] {
    match standing {
        Standing::Reference => [Value::exact(1.0, Unit::Ratio), role.into()],
        Standing::Compared(Contrast { ratio, verdict }) => [
            Value { text: ranking.judge.format(ratio), number: Some((ratio, Unit::Ratio)) },
            ranking.judge.describe(verdict).into(),
        ],
        Standing::Unranked(gap) => [no_time(gap).into(), gap_summary(entry).into()],
    }
}

pub(super) fn processor_time(ranking: &Ranking, entry: &Entry, reference: &Entry) -> Value {
    let ratio =
        entry.gap().is_none().then(|| entry.processor_time_against(reference, &ranking.judge));
    match ratio.flatten() {
        None => NO_VALUE.into(),
        Some(_) if entry.rank == reference.rank => Value::exact(1.0, Unit::Ratio),
        Some(ratio) => Value::estimate(ratio, Unit::Ratio),
    }
}

fn no_time(gap: Gap) -> String {
    if let Gap::Failed(_) = gap { "failed".into() } else { gap.to_string() }
}

fn gap_summary(entry: &Entry) -> String {
    let gaps = entry.cells.iter().filter(|cell| cell.outcome.is_err()).count();
    format!("no result in {gaps} of {}", entry.cells.len())
}

pub(super) const VERDICT_COLUMNS: [&str; 12] = [
    "part",
    "ranked_by",
    "entry",
    "against",
    "heaps",
    "ratio",
    "low",
    "high",
    "confidence",
    "margin",
    "verdict",
    "processes_to_decide",
];

/// A row of `VERDICT_COLUMNS` for each comparison, unrounded.
pub(super) fn verdict_rows(part: &str, ranking: &Ranking) -> Vec<Vec<String>> {
    let standings = ranking.standings();
    let axes = Vec::from_iter(ranking.axes.iter().map(|axis| axis.column())).join("+");
    let heaps = ranking.heaps.as_ref().map_or("all".into(), |heaps| heaps.kept.join(" "));
    let row = |(entry, standing): &(&Entry, Standing)| {
        let Standing::Compared(Contrast { ratio, verdict }) = *standing else { return None };
        let names =
            [part, &axes, &entry.label, &ranking.reference()?.label, &heaps].map(String::from);
        let (low, high) = ratio.interval.unzip();
        let Judge { margin, confidence } = ranking.judge;
        let numbers = [Some(ratio.value), low, high, Some(confidence), Some(margin)];
        let numbers = numbers.map(|number| number.map(|n| n.to_string()).unwrap_or_default());
        let processes = match verdict {
            Verdict::CannotTell { processes: Some(count) } => count.to_string(),
            _ => String::new(),
        };
        Some(names.into_iter().chain(numbers).chain([verdict.to_string(), processes]).collect())
    };
    standings.iter().filter_map(row).collect()
}
