//! The page and the tables that set published figures beside ours.

use std::collections::BTreeSet;
use std::path::Path;

use maud::{Markup, html};
use somlab_results::{Error, PAGE};

use super::judgement::{Judgement, Reproduction, Subject};
use super::tests_table::{PROGRAMS_COLUMN, badge, tests};
use super::verdict::tally;
use super::{CLAIM_PAGE, page};
use crate::Written;
use crate::html::{self, contents, refuse_results_folder, table, write_file};
use crate::page::prose;
use crate::paper::{Listing, Paper};
use crate::table::{Table, Value, latex_text, markdown_text};
use crate::units::counted;

const TITLE: &str = "Published claims, measured again";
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
    let mut paper = Paper { title: TITLE.into(), ..Paper::default() };
    judgements.iter().try_for_each(|judgement| page::write(judgement, out, &mut paper))?;
    let headlines = Vec::from_iter(subjects.iter().map(|&it| headline(&judgements, it)));
    let outside = outside_programs(reproductions);
    let experiments = reproductions.iter().map(|claim| &claim.results.manifest.experiment);
    let notes = BTreeSet::from_iter(experiments.flat_map(|experiment| &experiment.notes));
    let heading = |subject| match subject {
        Subject::Own if has_outside => "on its own programs",
        Subject::Own => "verdict",
        Subject::Outside => "on the outside programs",
    };
    let mut values = figures(&claims);
    if !has_outside {
        values.remove_column(PROGRAMS_COLUMN);
    }
    let figures = values.texts();
    let entries = [("claims", "The claims"), ("tests", "Every test"), ("sources", "The sources")];
    let entries = entries.map(|(id, text)| (format!("all.{id}"), text.to_owned()));
    let body = html! {
        div.answer { @for headline in &headlines { p { (headline) } } }
        @if let Some(outside) = &outside { p { (outside) } }
        @for note in &notes { p.caution { (prose(note)) } }
        (contents(&entries))
        (html::heading(&entries[0]))
        div.wrapped { table.cards {
            thead { tr {
                th { "claim" }
                @for &subject in &subjects { th { (heading(subject)) } th { "its tests" } }
                th { "says" }
            } }
            tbody { @for claim in &claims { (scoreboard_row(claim, &subjects)) } }
        } }
        (html::heading(&entries[1]))
        p.note { (LEGEND) }
        div.wrapped { (table(&figures.without_columns_of(""))) }
        p.files { a href="scoreboard.csv" { "CSV" } a href="scoreboard.md" { "Markdown" } }
        (html::heading(&entries[2]))
        @for claim in &claims { details { summary { (claim[0].of.name) } (page::source(claim[0].of.claim)) } }
    };
    let summary = headlines.iter().chain(&outside).chain(notes).map(String::as_str);
    let summary = Vec::from_iter(summary).join("\n");
    let markdown = figures.without_columns_of("").to_markdown();
    let origin = measured_on(&judgements).map(|it| markdown_text(&it) + "\n").unwrap_or_default();
    write_file(&out.join("scoreboard.csv"), figures.to_csv())?;
    write_file(&out.join("scoreboard.md"), format!("{summary}\n{origin}\n{markdown}"))?;
    write_file(&out.join(PAGE), html::page(TITLE).render(&body))?;
    let guide = format!("{LEGEND} {}", measured_on(&judgements).unwrap_or_default());
    paper.tables.push(Listing::new("scoreboard", TITLE, &guide, values));
    paper.prose.push(latex_text(&summary.replace('`', "")));
    judgements.iter().for_each(|judgement| quote(judgement, &mut paper));

    let mut brief = Table::new(["claim"].into_iter().chain(subjects.iter().map(|&it| heading(it))));
    for claim in &claims {
        let cell =
            |&subject| on(claim, subject).map_or(NOT_ON_THE_SUITE.into(), Judgement::summary);
        let name = claim[0].of.name.to_owned();
        brief.rows.push([name].into_iter().chain(subjects.iter().map(cell)).collect());
    }
    let compared = if has_outside { side_by_side(figures).to_text() + "\n" } else { String::new() };
    Ok(Written {
        page: out.join(PAGE),
        text: format!("{compared}{}\n{summary}", brief.to_text()),
        paper,
    })
}

/// Defines a claim's figures as macros, and says them in a paragraph.
fn quote(judgement: &Judgement, Paper { macros, prose, .. }: &mut Paper) {
    let name = judgement.of.subject.folder(judgement.of.name);
    let verdict = macros.define(&format!("{name} verdict"), &judgement.verdict.to_string());
    let mut paragraph = format!("\\textbf{{{}}}: {verdict}.", latex_text(&name));
    for (number, evidence) in (1..).zip(&judgement.evidence) {
        let (test, stem) = (evidence.test, format!("{name} test {number}"));
        let verdict = macros.define(&format!("{stem} verdict"), &evidence.verdict.to_string());
        if let Ok(estimate) = evidence.overall {
            let figure =
                macros.estimate(&stem, estimate, test.measure().unit(), &test.boundaries());
            paragraph += &format!("\n{}: {figure} ({verdict}).", latex_text(&test.name));
        }
    }
    prose.push(paragraph);
}

fn on<'a, 'b>(claim: &'a [Judgement<'b>], subject: Subject) -> Option<&'a Judgement<'b>> {
    claim.iter().find(|judgement| judgement.of.subject == subject)
}

fn scoreboard_row(claim: &[Judgement], subjects: &BTreeSet<Subject>) -> Markup {
    let of = claim[0].of;
    let link =
        |of: &Reproduction| format!("{}/{CLAIM_PAGE}", html::url_path(&of.subject.folder(of.name)));
    html! {
        tr id=(of.name) {
            td { a href=(link(of)) { (of.name) } }
            @for &subject in subjects {
                @if let Some(judgement) = on(claim, subject) {
                    td { a.plain href=(link(judgement.of)) { (badge(judgement.verdict)) } }
                    td { (judgement.tests().join("; ")) }
                } @else {
                    td.note { (NOT_ON_THE_SUITE) } td {}
                }
            }
            td { (of.claim.statement) }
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
fn measured_on(claims: &[Judgement]) -> Option<String> {
    let manifest = &claims.first()?.of.results.manifest;
    Some(format!("Measured by a {} build on {}.", manifest.build.profile, manifest.machine))
}

/// A row for each test.
fn figures(claims: &[&[Judgement]]) -> Table<Value> {
    let mut figures = Table::default();
    for claim in claims {
        let Table { header, rows } = tests(claim);
        figures.header = [vec!["claim".into()], header].concat();
        figures
            .rows
            .extend(rows.into_iter().map(|row| [vec![claim[0].of.name.into()], row].concat()));
    }
    figures
}
