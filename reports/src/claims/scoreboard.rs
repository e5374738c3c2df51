//! The page and the tables that set published figures beside ours.

use std::collections::BTreeSet;
use std::path::Path;

use maud::{Markup, html};
use somlab_results::{Error, PAGE};

use super::judgement::{Judgement, Reproduction, Subject};
use super::page::{PROGRAMS_COLUMN, badge, section, tests};
use super::verdict::tally;
use crate::Written;
use crate::html::{document, prose, refuse_results_folder, write_file};
use crate::table::{Table, markdown_text};
use crate::units::counted;

const LEGEND: &str = "A claim has the least favourable verdict of its tests, but holds in part if \
    one of them holds and another does not. Brackets are 95% intervals, \
    each for its own test; a figure without them comes from counts, which repeat \
    exactly. A test is inconclusive if its interval crosses a boundary of its criterion, and not \
    tested unless most workloads meet its conditions. A control is the same ratio for two \
    configurations that do the same work.";

const OUTSIDE_LEGEND: &str = "A verdict on them covers only the tests that a claim makes on the \
    whole suite, so compare the two test by test.";
const NOT_ON_THE_SUITE: &str = "makes no test on the whole suite";

/// The reproductions of one claim must follow one another, with its own programs first.
pub fn write_scoreboard(reproductions: &[Reproduction], out: &Path) -> Result<Written, Error> {
    refuse_results_folder(out)?;
    let judgements = Vec::from_iter(reproductions.iter().map(Judgement::new));
    let claims = Vec::from_iter(judgements.chunk_by(|a, b| a.of.name == b.of.name));
    let subjects = BTreeSet::from_iter(reproductions.iter().map(|it| it.subject));
    let has_outside = subjects.contains(&Subject::Outside);
    let sections: Vec<Markup> =
        claims.iter().map(|claim| section(claim, out)).collect::<Result<_, _>>()?;
    let headlines = Vec::from_iter(subjects.iter().map(|&it| headline(&judgements, it)));
    let outside = outside_programs(reproductions);
    let experiments = reproductions.iter().map(|claim| &claim.results.manifest.experiment);
    let notes = BTreeSet::from_iter(experiments.flat_map(|experiment| &experiment.notes));
    let heading = |subject| match subject {
        Subject::Own if has_outside => "on its own programs",
        Subject::Own => "verdict",
        Subject::Outside => "on the outside programs",
    };
    let body = html! {
        div.answer { @for headline in &headlines { p { (headline) } } }
        @if let Some(outside) = &outside { p { (outside) } }
        @for note in &notes { p.caution { (prose(note)) } }
        table.scoreboard {
            thead { tr {
                th { "claim" } th { "says" }
                @for &subject in &subjects { th { (heading(subject)) } th { "its tests" } }
            } }
            tbody { @for claim in &claims { (scoreboard_row(claim, &subjects)) } }
        }
        p.note { (LEGEND) }
        p.files { a href="scoreboard.csv" { "CSV" } a href="scoreboard.md" { "Markdown" } }
        @for section in sections { (section) }
    };
    let summary = headlines.iter().chain(&outside).chain(notes).map(String::as_str);
    let summary = Vec::from_iter(summary).join("\n");
    let mut figures = figures(&claims);
    if !has_outside {
        figures.remove_column(PROGRAMS_COLUMN);
    }
    let markdown = figures.without_columns_of("").to_markdown();
    let origin = origin(&judgements);
    write_file(&out.join("scoreboard.csv"), &figures.to_csv())?;
    write_file(&out.join("scoreboard.md"), &format!("{summary}\n{origin}\n{markdown}"))?;
    write_file(&out.join(PAGE), &document("Published claims, measured again", &body))?;

    let mut brief = Table::new(["claim"].into_iter().chain(subjects.iter().map(|&it| heading(it))));
    for claim in &claims {
        let cell =
            |&subject| on(claim, subject).map_or(NOT_ON_THE_SUITE.into(), Judgement::summary);
        let name = claim[0].of.name.to_owned();
        brief.rows.push([name].into_iter().chain(subjects.iter().map(cell)).collect());
    }
    let compared = if has_outside { side_by_side(figures).to_text() + "\n" } else { String::new() };
    Ok(Written { page: out.join(PAGE), text: format!("{compared}{}\n{summary}", brief.to_text()) })
}

fn on<'a, 'b>(claim: &'a [Judgement<'b>], subject: Subject) -> Option<&'a Judgement<'b>> {
    claim.iter().find(|judgement| judgement.of.subject == subject)
}

fn scoreboard_row(claim: &[Judgement], subjects: &BTreeSet<Subject>) -> Markup {
    let of = claim[0].of;
    html! {
        tr {
            td { a href={ "#" (of.name) } { (of.name) } }
            td { (of.claim.statement) }
            @for &subject in subjects {
                @if let Some(judgement) = on(claim, subject) {
                    td { (badge(judgement.verdict)) }
                    td { (judgement.tests().join("; ")) }
                } @else {
                    td.note colspan="2" { (NOT_ON_THE_SUITE) }
                }
            }
        }
    }
}

fn headline(judgements: &[Judgement], subject: Subject) -> String {
    let verdicts = judgements.iter().filter(|it| it.of.subject == subject).map(|it| it.verdict);
    let opening = if subject == Subject::Own { "Of" } else { "On the outside programs, of" };
    let claims = counted(verdicts.clone().count(), "claim");
    format!("{opening} {claims}, {}.", tally(verdicts).join("; "))
}

fn outside_programs(reproductions: &[Reproduction]) -> Option<String> {
    let outside = reproductions.iter().find(|it| it.subject == Subject::Outside)?;
    let workloads = &outside.results.manifest.experiment.parts.first()?.workloads;
    Some(format!("The outside programs: {}. {OUTSIDE_LEGEND}", workloads.join("; ")))
}

/// The figures for a terminal, which has no room for every column.
fn side_by_side(mut figures: Table) -> Table {
    for column in ["published", "control", "to find out"] {
        figures.remove_column(column);
    }
    for row in (1..figures.rows.len()).rev() {
        if figures.rows[row][..3] == figures.rows[row - 1][..3] {
            figures.rows[row][..3].fill(String::new());
        }
    }
    figures
}

/// What a table needs beside it once it is pasted elsewhere.
fn origin(claims: &[Judgement]) -> String {
    let Some(manifest) = claims.first().map(|claim| &claim.of.results.manifest) else {
        return String::new();
    };
    let (build, machine) = (&manifest.build, markdown_text(&manifest.machine.to_string()));
    format!("Measured by a {} build on {machine}.\n", build.profile)
}

/// A row for each test.
fn figures(claims: &[&[Judgement]]) -> Table {
    let mut figures = Table::default();
    for claim in claims {
        let Table { header, rows } = tests(claim);
        let after = |first: &str, cells| [vec![first.to_owned()], cells].concat();
        figures.header = after("claim", header);
        figures.rows.extend(rows.into_iter().map(|cells| after(claim[0].of.name, cells)));
    }
    figures
}
