//! One claim's section of the scoreboard's page.

use std::path::Path;

use maud::{Markup, html};
use somlab_results::{CHARTS, Error, PAGE, Results};

use super::evidence::Evidence;
use super::judgement::{Judgement, Reproduction, Subject};
use super::measure::Measure;
use super::verdict::Verdict;
use crate::analysis::{Analysis, cautions};
use crate::chart::{Datum, Dots, DotsPanel, Quantity, Series};
use crate::html::{chart, prose, table, write_chart};
use crate::table::Table;
use crate::units::{Unit, counted};

const TEST_COLUMNS: [&str; 8] =
    ["test", "published", "holds if", "programs", "ours", "control", "verdict", "to find out"];
pub(super) const PROGRAMS_COLUMN: &str = TEST_COLUMNS[3];

/// A row for each test of one claim, and for each part of it that is not tested. A test's row for
/// outside programs follows that for its own.
pub(super) fn tests(judgements: &[Judgement]) -> Table {
    let first = judgements[0].of.claim;
    let mut rows = Vec::from_iter(judgements.iter().flat_map(|judgement| {
        judgement.evidence.iter().map(|evidence| test_row(evidence, judgement.of.subject))
    }));
    rows.sort_by_key(|row| first.tests.iter().position(|test| test.name == row[0]));
    rows.extend(first.untested.iter().map(|part| {
        let verdict = Verdict::NotTested.to_string();
        [&*part.name, &part.published, "", "", &part.why, "", &verdict, ""].map(String::from).into()
    }));
    Table { rows, ..Table::new(TEST_COLUMNS) }
}

fn test_row(evidence: &Evidence, subject: Subject) -> Vec<String> {
    let Evidence { test, control, verdict, .. } = evidence;
    let control = control.iter().flatten().map(|&it| Unit::Ratio.format_against(it, &[1.0]));
    vec![
        test.name.clone(),
        test.published.clone(),
        test.holds.describe(test.measure().unit()),
        subject.programs().into(),
        evidence.figure(),
        control.collect(),
        verdict.to_string(),
        evidence.advice().unwrap_or_default(),
    ]
}

pub(super) fn badge(verdict: Verdict) -> Markup {
    let class = match verdict {
        Verdict::Holds => "holds",
        Verdict::AnotherSize | Verdict::InPart => "resized",
        Verdict::NotTested | Verdict::Inconclusive => "open",
        Verdict::DoesNotHold => "refuted",
    };
    html! { span.verdict.(class) { (verdict) } }
}

/// `judgements` are all of one claim.
pub(super) fn section(judgements: &[Judgement], out: &Path) -> Result<Markup, Error> {
    let first = &judgements[0];
    let Reproduction { name, claim, .. } = first.of;
    let has_outside = judgements.iter().any(|it| it.of.subject == Subject::Outside);
    let mut tests = tests(judgements).without_columns_of("");
    if !has_outside {
        tests.remove_column(PROGRAMS_COLUMN);
    }
    let details = judgements.iter().map(|it| details(it, out)).collect::<Result<Vec<_>, _>>()?;
    Ok(html! {
        h2 id=(name) { (name) @if first.of.subject == Subject::Own { " " (badge(first.verdict)) } }
        p { (claim.statement) }
        div.wrapped { (table(&tests)) }
        dl {
            dt { "Source" } dd { (claim.source) }
            @if let Some(place) = &claim.place { dt { "Place in the source" } dd { (place) } }
            dt { "Measured there on" } dd { (claim.measured_on) }
            dt { "How our set-up differs" } dd { (claim.differences) }
        }
        @for (judgement, details) in judgements.iter().zip(details) {
            @if judgement.of.subject == Subject::Outside {
                h3 { (name) " on the outside programs " (badge(judgement.verdict)) }
                p.note { "They take the place of the suite. The set-up, criteria and conditions are the same." }
            }
            (details)
        }
    })
}

/// What was found on one set of programs.
fn details(judgement: &Judgement, out: &Path) -> Result<Markup, Error> {
    let Reproduction { name, subject, claim, results: Results { manifest, .. } } = judgement.of;
    let folder = subject.folder(name);
    let mut number = 0;
    let mut draw = |title: &str, dots: Dots, guide: &str| {
        number += 1;
        let stem = format!("{CHARTS}/{folder}-{number}");
        Ok(chart(&stem, title, &write_chart(out, &stem, title, &dots)?, guide, &manifest.command))
    };
    let mut charts = Vec::new();
    for evidence in &judgement.evidence {
        let Evidence { test, workloads, overall, .. } = evidence;
        // A spread's boundaries are not those of the workloads' own figures.
        let boundaries = if test.spread { Vec::new() } else { test.boundaries() };
        let dots = dots(test.measure(), workloads, overall, boundaries);
        charts.extend([draw(&test.name, dots, &guide(evidence))?, conditions(evidence)]);
    }
    for observed in &judgement.observed {
        let observation = observed.observation;
        let dots = dots(observation.measure(), &observed.workloads, &observed.overall, Vec::new());
        charts.push(draw(&observation.name, dots, "This figure gets no verdict.")?);
    }
    // They are all about times, or repeat what a test's row says.
    let cautions = claim.is_timed().then(|| cautions(&Analysis::new(&judgement.of.results)));
    Ok(html! {
        dl {
            @if !judgement.observed.is_empty() { dt { "Also measured" } }
            @for observed in &judgement.observed {
                dd { (observed.observation.name) ": " (observed.figure()) }
            }
            @if let Some(text) = judgement.explanation() { dt { "What may explain it" } dd { (text) } }
        }
        @for caution in cautions.iter().flatten() { p.caution { (prose(caution)) } }
        @for chart in charts { (chart) }
        p.note {
            (manifest.machine) "; " (manifest.build.profile) " build; "
            (counted(manifest.experiment.invocations as usize, "timed process")) " for each configuration. "
            a href={ (folder) "/" (PAGE) } { "Full report" }
        }
    })
}

fn guide(Evidence { test, control, .. }: &Evidence) -> String {
    let unit = test.measure().unit();
    let mut guide = format!("Holds at {}.", test.holds.describe(unit));
    if let Some(direction) = test.direction {
        guide += &format!(" It points the published way at {}.", direction.describe(unit));
    }
    if control.iter().flatten().any(|control| control.excludes(1.0)) {
        guide +=
            " The control told equal work apart, so the mean's interval is widened by as much.";
    }
    guide
}

/// Each workload's figure for each of a test's conditions.
fn conditions(Evidence { conditions, workloads, .. }: &Evidence) -> Markup {
    let names = conditions.iter().map(|(condition, _)| condition.describe());
    let mut figures = Table::new(["workload".to_owned()].into_iter().chain(names));
    for (place, (workload, _)) in workloads.iter().enumerate() {
        let cells = conditions.iter().map(|(condition, values)| match values[place] {
            Some(value) if condition.is_met_by(value) => condition.format(value),
            Some(value) => format!("{}, not met", condition.format(value)),
            None => "no figure".into(),
        });
        figures.rows.push([workload.clone()].into_iter().chain(cells).collect());
    }
    html! {
        @if !conditions.is_empty() {
            details.wrapped {
                summary { "Applies where " (figures.header[1..].join("; ")) }
                (table(&figures))
            }
        }
    }
}

fn dots(
    measure: Measure,
    workloads: &[(String, Datum)],
    overall: &Datum,
    boundaries: Vec<f64>,
) -> Dots {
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
    Dots {
        quantity: Quantity { boundaries, ..quantity },
        band: None,
        reference: (unit == Unit::Ratio).then_some(1.0),
        rows: rows.iter().map(|(label, _)| Series::plain(label)).collect(),
        panels: vec![DotsPanel {
            title: String::new(),
            marks: rows.into_iter().map(|row| row.1.into()).collect(),
        }],
    }
}
