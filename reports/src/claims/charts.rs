//! A test's figures, drawn against what was published and what counts as holding.

use super::claim::Test;
use super::evidence::Evidence;
use super::judgement::Observed;
use super::measure::Measure;
use crate::chart::{Datum, Dots, DotsPanel, Figure, Guide, GuideKind, Label, Quantity, Series};
use crate::units::Unit;

/// The last is the one that the verdict is read from. They have no names yet.
pub(super) fn of_test(evidence: &Evidence) -> Vec<Figure> {
    let Evidence { test, workloads, overall, .. } = evidence;
    let mut by_workload = by_workload(test.measure(), workloads, overall);
    let judged = |mut dots: Dots| {
        dots.quantity =
            Quantity { boundaries: test.boundaries(), from_zero: false, ..dots.quantity };
        dots.guides =
            criteria(test).into_iter().chain(dots.guides).chain(published(test)).collect();
        Figure::new("", &test.name, &guide(evidence), dots)
    };
    if !test.spread {
        return vec![judged(by_workload)];
    }
    // The criterion is on the spread, which has another unit than the workloads' own figures.
    by_workload.guides.clear();
    let (title, guide) = (format!("{}: each workload", test.name), "Bars are 95% intervals.");
    let spread = [("greatest over least".into(), overall.clone())];
    let spread = dots(Quantity::logarithmic("ratio", Unit::Ratio), &spread);
    vec![Figure::new("", &title, guide, by_workload), judged(spread)]
}

pub(super) fn of_observation(Observed { observation, workloads, overall }: &Observed) -> Figure {
    let dots = by_workload(observation.measure(), workloads, overall);
    Figure::new("", &observation.name, "This figure gets no verdict.", dots)
}

fn criteria(test: &Test) -> Vec<Guide> {
    let ranges = [
        (GuideKind::Margin, "same direction", test.direction),
        (GuideKind::Goal, "holds", Some(test.holds)),
    ];
    let guide = |(kind, name, range): (_, _, Option<super::Range>)| {
        let name = format!("{name}: {}", range?.describe(test.measure().unit()));
        Some(Guide { kind, range: range?.bounds(), name: Some(name) })
    };
    ranges.into_iter().filter_map(guide).collect()
}

fn published(test: &Test) -> Option<Guide> {
    let name = Some(format!("published: {}", test.published));
    Some(Guide { kind: GuideKind::Target, range: test.published_range()?, name })
}

fn guide(Evidence { test, workloads, .. }: &Evidence) -> String {
    let mut guide = format!("Holds at {}.", test.holds.describe(test.measure().unit()));
    if workloads.len() > 1 && !test.spread {
        guide += " Only the mean is judged.";
    }
    guide += match test.of.is_timed() {
        true => " Bars are 95% intervals.",
        false => " The figures are of exact counts, and have no intervals.",
    };
    if test.published_range().is_none() {
        guide += &format!(" There is no published number to draw, only \"{}\".", test.published);
    }
    guide
}

fn by_workload(measure: Measure, workloads: &[(String, Datum)], overall: &Datum) -> Dots {
    let (of, unit) = (measure.of, measure.unit_of_workload());
    let mut rows = workloads.to_vec();
    if rows.len() != 1 && measure.spread.is_none() {
        let mean = if unit == Unit::Ratio { "geometric mean" } else { "mean" };
        rows.push((mean.into(), overall.clone()));
    }
    let quantity = match unit {
        Unit::Ratio => Quantity::logarithmic("ratio", unit),
        _ if of.per.is_empty() => Quantity::linear(&of.metric.join(" + "), unit),
        _ => {
            let [metric, per] = [&of.metric, &of.per].map(|names| names.join(" + "));
            Quantity::linear(&format!("{metric}, over {per}"), unit)
        }
    };
    let mut dots = dots(quantity, &rows);
    if let Some(mean) = dots.rows.get_mut(workloads.len()) {
        *mean = Series::summary(&mean.label.text);
    }
    dots
}

fn dots(quantity: Quantity, rows: &[(String, Datum)]) -> Dots {
    Dots {
        guides: Vec::from_iter((quantity.unit == Unit::Ratio).then(|| Guide::reference(1.0))),
        quantity,
        rows: rows.iter().map(|(label, _)| Series::plain(label)).collect(),
        panels: vec![DotsPanel {
            title: Label::default(),
            marks: rows.iter().map(|row| row.1.clone().into()).collect(),
        }],
    }
}
