//! A claim's own page: its verdict on one set of programs, and the evidence for that.

use std::path::Path;

use maud::{Markup, html};
use somlab_results::{Axis, Error, PAGE, Results};

use super::claim::Claim;
use super::evidence::Evidence;
use super::judgement::{Judgement, Reproduction, Subject};
use super::tests_table::{PROGRAMS_COLUMN, badge, tests};
use super::verdict::Verdict;
use super::{CLAIM_PAGE, charts};
use crate::analysis::{Analysis, cautions};
use crate::chart::Figure;
use crate::glossary::{self, glossary};
use crate::html::{page, sortable_table, table, write_file};
use crate::page::prose;
use crate::paper::Paper;
use crate::table::{Table, Value};
use crate::units::{Unit, counted};

/// Writes it beside the claim's results, and its charts into `out`, where the scoreboard is.
pub(super) fn write(judgement: &Judgement, out: &Path, paper: &mut Paper) -> Result<(), Error> {
    let Reproduction { name, subject, claim, results } = judgement.of;
    let (folder, manifest) = (subject.folder(name), &results.manifest);
    let processes = counted(manifest.experiment.invocations as usize, "timed process");
    let mut numbers = 1..;
    let mut draw = |figure: Figure, workloads: Vec<&str>| {
        let figure = Figure { name: format!("{folder}-{}", numbers.next().unwrap_or(0)), ..figure };
        figure.write_files(out)?;
        let markup = figure.html_without_title("../");
        let context = format!(
            "From the claim {name}. Workloads: {}. Each configuration had {processes}.",
            workloads.join(", ")
        );
        paper.figures.push((figure, context));
        Ok::<_, Error>(markup)
    };
    let mut sections = Vec::new();
    for evidence in &judgement.evidence {
        let figures =
            charts::of_test(evidence).into_iter().map(|it| draw(it, names(&evidence.workloads)));
        sections.push(test(evidence, claim, results, &figures.collect::<Result<Vec<_>, _>>()?));
    }
    let mut observations = Vec::new();
    for observed in &judgement.observed {
        let chart = draw(charts::of_observation(observed), names(&observed.workloads))?;
        observations
            .push(html! { h3 { (observed.observation.name) ": " (observed.figure()) } (chart) });
    }
    let mut summary = tests(std::slice::from_ref(judgement)).without_columns_of("");
    summary.remove_column(PROGRAMS_COLUMN);
    // They are all about times, or repeat what a test's row says.
    let cautions = claim.is_timed().then(|| cautions(&Analysis::new(results)));
    let body = html! {
        div.answer { p { (claim.statement) } p { (badge(judgement.verdict)) " " (judgement.tests_in_words()) } }
        @if *subject == Subject::Outside {
            p.note { "The outside programs take the place of the suite. The set-up, criteria and conditions are the same." }
        }
        @for note in manifest.experiment.notes.iter().chain(cautions.iter().flatten()) { p.caution { (prose(note)) } }
        div.wrapped { (table(&summary.texts())) }
        @for section in sections { (section) }
        @if let Some(text) = judgement.explanation() { h2 { "What may explain it" } p { (text) } }
        @if !observations.is_empty() { h2 { "Also measured" } }
        @for observation in observations { (observation) }
        h2 { "The source" }
        (source(claim))
        h2 { (glossary::TITLE) }
        (glossary(manifest.experiment.parts.iter(), &manifest.terms))
        h2 { "How it was measured" }
        p {
            (manifest.machine) "; " (manifest.build.profile) " build; " (processes) " for each configuration. "
            a href=(PAGE) { "Full report" }
        }
        p { code { (manifest.command) } }
    };
    let programs = if *subject == Subject::Outside { " on the outside programs" } else { "" };
    let page =
        page(&format!("The claim {name}{programs}")).back(&format!("../{PAGE}"), "All claims");
    write_file(&out.join(folder).join(CLAIM_PAGE), page.render(&body))
}

fn names<T>(workloads: &[(String, T)]) -> Vec<&str> {
    workloads.iter().map(|(name, _)| name.as_str()).collect()
}

pub(super) fn source(claim: &Claim) -> Markup {
    html! {
        dl {
            dt { "Source" } dd { (claim.source) }
            @if let Some(place) = &claim.place { dt { "Place in the source" } dd { (place) } }
            dt { "Measured there on" } dd { (claim.measured_on) }
            dt { "How our set-up differs" } dd { (claim.differences) }
        }
    }
}

fn test(evidence: &Evidence, claim: &Claim, results: &Results, charts: &[Markup]) -> Markup {
    html! {
        h2 { (evidence.test.name) }
        p { (badge(evidence.verdict)) " " (reasoning(evidence, claim)) }
        @for chart in charts { (chart) }
        @if let Some(text) = comparison(evidence, results) { p.note { (prose(&text)) } }
        @if !evidence.conditions.is_empty() {
            h3 { "The conditions under which it applies" }
            div.wrapped { (sortable_table(&conditions(evidence))) }
        }
    }
}

/// How the verdict follows from the figure.
fn reasoning(evidence: &Evidence, claim: &Claim) -> String {
    let Evidence { test, overall, control, verdict, .. } = evidence;
    let (unit, figure) = (test.measure().unit(), evidence.figure());
    let Ok(estimate) = overall else { return format!("There is no figure: {figure}.") };
    let it = if estimate.interval.is_some() { "Its whole interval lies" } else { "That lies" };
    let holds = format!("the range that counts as holding, {}", test.holds.describe(unit));
    let direction =
        test.direction.map(|it| format!("the published direction, {}", it.describe(unit)));
    let outside = format!("{it} outside {}.", direction.as_ref().unwrap_or(&holds));
    let mut text = format!("Published: {}. Measured here: {figure}. ", test.published);
    text += &match verdict {
        Verdict::Holds => format!("{it} inside {holds}."),
        Verdict::AnotherSize => {
            format!("{it} outside {holds}, but in {}.", direction.unwrap_or_default())
        }
        Verdict::NotTested if claim.is_sampled => {
            format!("{outside} But these programs are too few to refute it.")
        }
        Verdict::DoesNotHold | Verdict::NotTested | Verdict::InPart => outside,
        Verdict::Inconclusive => {
            let why = match estimate.interval {
                None => "One process leaves the noise unknown".into(),
                Some(ends) => {
                    let crossed =
                        test.boundaries().into_iter().filter(|it| (ends.0..=ends.1).contains(it));
                    let mut crossed = Vec::from_iter(crossed.map(|it| unit.format_exactly(it)));
                    crossed.dedup();
                    format!(
                        "Its interval includes {}, where the verdict changes",
                        crossed.join(" and ")
                    )
                }
            };
            format!("{why}: {}.", evidence.advice().unwrap_or_default())
        }
    };
    if let Some(Ok(control)) = control {
        let ratio = Unit::Ratio.format_against(*control, &[1.0]);
        text += &format!(" The control, of two configurations that do the same work, is {ratio}.");
        if control.excludes(1.0) {
            text +=
                " The control told equal work apart, so the mean's interval is widened by as much.";
        }
    }
    text
}

/// Which metric of which configurations the figure is.
fn comparison(Evidence { test, .. }: &Evidence, results: &Results) -> Option<String> {
    let pairing = test.measure().pairings(&results.manifest.experiment).ok()?.into_iter().next()?;
    let describe = |figure: &super::Figure, of: &somlab_results::Configuration| {
        let per = if figure.per.is_empty() {
            String::new()
        } else {
            format!(" per `{}`", figure.per.join(" + "))
        };
        let axes = Axis::ALL
            .into_iter()
            .filter(|&it| it != Axis::Vm && (it != Axis::Workload || figure.workload.is_some()));
        format!("`{}`{per} under {}", figure.metric.join(" + "), of.label(&Vec::from_iter(axes)))
    };
    let over = test.over.as_ref().zip(pairing.over.as_ref());
    let over = over.map(|(figure, of)| format!(", over {}", describe(figure, of)));
    Some(format!("The figure is {}{}.", describe(&test.of, &pairing.of), over.unwrap_or_default()))
}

/// Each workload's figure for each of a test's conditions.
fn conditions(Evidence { conditions, workloads, .. }: &Evidence) -> Table<Value> {
    let names = conditions.iter().map(|(condition, _)| condition.describe());
    let mut figures = Table::with_header(["workload".to_owned()].into_iter().chain(names));
    for (place, (workload, _)) in workloads.iter().enumerate() {
        let cells = conditions.iter().map(|(condition, values)| {
            let Some(value) = values[place] else { return "no figure".into() };
            let met = if condition.is_met_by(value) { "" } else { ", not met" };
            Value::exact(value, condition.unit()).worded(condition.format(value) + met)
        });
        figures.rows.push([workload.clone().into()].into_iter().chain(cells).collect());
    }
    figures
}
