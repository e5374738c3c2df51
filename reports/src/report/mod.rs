//! Assembles the report, and writes it as files or as text for a terminal.

mod breakdown;
mod choices;
mod explorer;
mod page;
mod quotable;
mod ranked;
mod section;
mod tables;
mod timeline;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use somlab_results::{Error, Folder, PAGE, Results, TABLES, TIMELINE, Term};

pub use self::choices::Choices;
use self::choices::Chosen;
use self::section::{Section, sort_column};
use crate::analysis::{Analysis, cautions, optimizations};
use crate::claims::CLAIM_PAGE;
use crate::html::write_file;
use crate::owned::replace_own_files;
use crate::paper::{Listing, Paper};
use crate::table::Table;

const FAILURES_IN_TERMINAL: usize = 10;
/// The subfolder for a report on some choices, which leaves the whole report as it is.
const SELECTION: &str = "selection";
/// The line of LaTeX's `article`, and its smallest type for reading, in points.
const ARTICLE: (f64, f64) = (345.0, 8.0);

/// A report that has been written.
pub struct Written {
    pub page: PathBuf,
    /// The ranked tables and the findings, for a terminal.
    pub text: String,
    /// The same charts and tables, which can also be written for a paper.
    pub paper: Paper,
}

/// What a page is, besides the report on its folder.
enum Standpoint {
    Alone,
    /// The measurements behind a claim's page.
    Claim,
    /// With the options that were given.
    Selection(String),
}

/// Rebuilds the report in `folder` from the results stored there.
pub fn rebuild_report(folder: &Path) -> Result<Written, Error> {
    rebuild_report_with(folder, &Choices::default(), &[])
}

/// The same for some choices. `terms` explain the names in results that do not.
pub fn rebuild_report_with(
    folder: &Path,
    choices: &Choices,
    terms: &[Term],
) -> Result<Written, Error> {
    let mut results = Results::load(folder)?;
    if results.manifest.terms.is_empty() {
        // The build that measured may have had other defaults.
        results.manifest.terms = terms.iter().cloned().map(Term::without_defaults).collect();
    }
    let _lock = Folder::lock(folder)?;
    write_files(&results, folder, choices)
}

/// Writes the report on what has just been stored. It reads that back, so that it cannot differ
/// from a report that is rebuilt later.
pub fn write_report(folder: &Folder) -> Result<Written, Error> {
    write_files(&Results::load(folder.path())?, folder.path(), &Choices::default())
}

fn write_files(results: &Results, folder: &Path, choices: &Choices) -> Result<Written, Error> {
    let (analysis, experiment) = (Analysis::new(results), &results.manifest.experiment);
    let refuse = |problem| Error::invalid(folder, problem);
    let chosen = Chosen::new(choices, experiment).map_err(refuse)?;
    let mut paper = Paper::default();
    quotable::add_experiment(&mut paper, analysis.manifest, &cautions(&analysis));
    let section = |index| Section::new(&analysis, index, &chosen, &mut paper);
    let sections = Vec::from_iter((0..experiment.parts.len()).filter_map(section));
    let standpoint = match (*choices == Choices::default(), folder.join(CLAIM_PAGE).exists()) {
        (false, _) => Standpoint::Selection(chosen.words()),
        (true, true) => Standpoint::Claim,
        (true, false) => Standpoint::Alone,
    };

    let mut files = Vec::from_iter(sections.iter().flat_map(files_of));
    let rows = sections.iter().flat_map(|section| section.verdicts.clone()).collect();
    let verdicts = Table { rows, ..Table::new(ranked::VERDICT_COLUMNS) };
    files.push((format!("{TABLES}/verdicts.csv"), verdicts.to_csv()));
    files.push((PAGE.into(), page::render(&analysis, &sections, &standpoint)));
    let out = if let Standpoint::Selection(_) = standpoint {
        check_effect(&sections, &chosen).map_err(refuse)?;
        let files = Vec::from_iter(files.into_iter().map(|(name, text)| (name, text.into())));
        replace_own_files(&folder.join(SELECTION), &files)?;
        folder.join(SELECTION)
    } else {
        files.extend(records(&analysis));
        files.iter().try_for_each(|(name, text)| write_file(&folder.join(name), text))?;
        folder.to_owned()
    };

    let text = as_text(&analysis, &sections);
    paper.title = page::title(&sections);
    for Section { main, listings, figures, context, .. } in sections {
        paper.tables.extend([main].into_iter().chain(listings));
        paper.figures.extend(figures.into_iter().map(|figure| (figure, context.clone())));
    }
    let failures = (&tables::failures(&analysis)).into();
    paper.tables.push(Listing::new("failures", "Failures in the whole experiment", "", failures));
    Ok(Written { page: out.join(PAGE), text, paper })
}

/// A choice that changed nothing is a mistake, which would leave its reader believing otherwise.
fn check_effect(sections: &[Section], chosen: &Chosen) -> Result<(), String> {
    let Choices { by, baseline, sort, .. } = chosen.choices;
    let Some(first) = sections.first() else {
        let ranked = by.as_ref().map(|by| format!(" that can be ranked by {by}"));
        return Err(format!("these choices leave nothing{}", ranked.unwrap_or_default()));
    };
    if let Some(baseline) = baseline.as_ref().filter(|_| !sections.iter().any(|it| it.has_baseline))
    {
        let entries = Vec::from_iter(sections.iter().flat_map(|it| it.entries.clone()));
        return Err(match &entries[..] {
            [] => "nothing is ranked, so there can be no baseline".into(),
            _ => format!(
                "the baseline `{baseline}` is not a chosen entry with a result in the ranking, such as {}",
                crate::units::list(&entries)
            ),
        });
    }
    match sort
        .as_ref()
        .filter(|_| sections.iter().all(|it| sort_column(&it.main.table, chosen).is_none()))
    {
        Some(name) => Err(format!(
            "there is no column `{name}` to sort by, but {}",
            first.main.table.header.join(", ")
        )),
        None => Ok(()),
    }
}

fn files_of(section: &Section) -> Vec<(String, String)> {
    let (stem, table) = (section.table_stem(), &section.main.table);
    let tables = [
        (".csv", table.texts().to_csv()),
        ("-numbers.csv", table.numbers().to_csv()),
        (".md", table.texts().to_markdown()),
        (".tex", section.main.to_latex(ARTICLE.0, ARTICLE.1)),
    ];
    let tables = tables.into_iter().map(|(ending, text)| (format!("{stem}{ending}"), text));
    tables.chain(section.figures.iter().flat_map(|figure| figure.files())).collect()
}

/// The files about every configuration, for other tools.
fn records(analysis: &Analysis) -> [(String, String); 5] {
    [
        (format!("{TABLES}/summary.csv"), tables::summary(analysis).to_csv()),
        (format!("{TABLES}/collections.csv"), timeline::collection_log(analysis).to_csv()),
        (format!("{TABLES}/phases.csv"), breakdown::phases(analysis).to_csv()),
        (format!("{TABLES}/latency.csv"), breakdown::latency(analysis).to_csv()),
        (TIMELINE.into(), timeline::trace(analysis)),
    ]
}

fn as_text(analysis: &Analysis, sections: &[Section]) -> String {
    let mut paragraphs = Vec::new();
    for section in sections {
        paragraphs.push(format!("{}\n{}\n", section.part.title, section.conditions));
        paragraphs.push(section.shown_table().texts().to_text());
        paragraphs.push(section.conclusions.join("\n") + "\n");
    }
    let mut failures = tables::failures(analysis);
    if !failures.rows.is_empty() {
        let unlisted = failures.rows.len().saturating_sub(FAILURES_IN_TERMINAL);
        failures.rows.truncate(FAILURES_IN_TERMINAL);
        let mut text = failures.to_text();
        if unlisted > 0 {
            let _ = writeln!(text, "and {unlisted} more, listed in the report");
        }
        paragraphs.push(text);
    }
    let mut notes = vec![ranked::legend(analysis.manifest), optimizations(analysis.manifest)];
    notes.extend(analysis.manifest.experiment.notes.iter().cloned());
    notes.extend(cautions(analysis).iter().map(|caution| format!("Caution: {caution}")));
    paragraphs.push(notes.join("\n") + "\n");
    paragraphs.join("\n")
}
