//! `index.html`: one page that needs no network.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use somlab_results::{Axis, Manifest, PAGE, TABLES, TIMELINE, Warmup};

use super::{Section, Standpoint, ranked, tables};
use crate::analysis::{Analysis, cautions, describe_minimum_heaps, levels_of, optimizations};
use crate::chart::Figure;
use crate::claims::CLAIM_PAGE;
use crate::glossary::{self, glossary};
use crate::html::{contents, heading, page, sortable_table, table};
use crate::page::prose;
use crate::units::{counted, list};

/// More failures than this are folded away.
const FAILURES_SHOWN: usize = 8;

pub(super) fn render(analysis: &Analysis, sections: &[Section], standpoint: &Standpoint) -> String {
    let (manifest, failures) = (analysis.manifest, tables::failures(analysis));
    let [failed, names, method, data] = [
        ("failures", "Failures"),
        ("names", glossary::TITLE),
        ("method", "How it was measured"),
        ("data", "The data"),
    ]
    .map(|(id, text)| (id.to_owned(), text.to_owned()));
    let mut entries = Vec::from_iter(sections.iter().map(entry));
    entries.extend((!failures.rows.is_empty()).then(|| failed.clone()));
    entries.extend([&names, &method, &data].map(Clone::clone));
    let lead = sections.iter().find_map(|it| Some((it.number, it.figures.first()?)));
    let body = html! {
        p.note { "Measured by somlab on " (date(manifest)) ". " (manifest.machine) "." }
        @if let Standpoint::Selection(options) = standpoint {
            p.note { "This page shows only what was chosen: " code { (options) } }
        }
        (findings(analysis, sections))
        @if let Some((number, figure)) = lead {
            div data-summarizes=(number) { (figure.html()) (instead(number, "This chart is of")) }
        }
        (contents(&entries))
        @for it in sections { (section(it, lead.is_some_and(|lead| lead.0 == it.number))) }
        @if !failures.rows.is_empty() {
            (heading(&failed))
            details.wrapped open[failures.rows.len() <= FAILURES_SHOWN] {
                summary { (counted(failures.rows.len(), "configuration")) }
                (table(&failures))
            }
        }
        (heading(&names))
        (glossary(sections.iter().map(|section| &section.part), &manifest.terms))
        (heading(&method))
        (provenance(manifest))
        (heading(&data))
        (files(if let Standpoint::Selection(_) = standpoint { "../" } else { "" }))
    };
    let title = title(sections);
    let page = match standpoint {
        Standpoint::Alone => page(&title),
        Standpoint::Claim => page(&title).back(CLAIM_PAGE, "The claim and its verdict"),
        Standpoint::Selection(_) => {
            page(&format!("A selection: {title}")).back(&format!("../{PAGE}"), "The whole report")
        }
    };
    let explorers = sections.iter().filter_map(|it| Some((it.number, it.explorer.as_ref()?)));
    (page.style(include_str!("explorer.css")).script(include_str!("explorer.js")))
        .data("rankings", &BTreeMap::from_iter(explorers))
        .render(&body)
}

pub(super) fn date(manifest: &Manifest) -> &str {
    manifest.started.split('T').next().unwrap_or_default()
}

/// What is compared on what, such as `3 collectors and 2 heap sizes on richards`.
pub(super) fn title(sections: &[Section]) -> String {
    let levels = |axis| {
        let mut lists = Vec::from_iter(sections.iter().map(|it| levels_of(&it.part, axis)));
        // A level that one part holds fixed is not among those that another compares.
        if axis != Axis::Workload && lists.iter().any(|list| list.len() > 1) {
            lists.retain(|list| list.len() > 1);
        }
        Vec::from_iter(BTreeSet::from_iter(lists.concat()))
    };
    let named = |axis: Axis| match (axis, &levels(axis)[..]) {
        (_, [only]) => axis.describe(only),
        (Axis::Workload | Axis::Dispatch | Axis::Gc, [a, b]) => format!("{a} and {b}"),
        (Axis::Dispatch, all) => format!("{} dispatch strategies", all.len()),
        (Axis::Disabled, all) => format!("{} sets of optimisations", all.len()),
        (_, all) => counted(all.len(), axis.noun()),
    };
    let varies = |&axis: &Axis| {
        axis != Axis::Workload && sections.iter().any(|it| levels_of(&it.part, axis).len() > 1)
    };
    let mut compared = Vec::from_iter(Axis::ALL.into_iter().filter(varies).map(named));
    if compared.is_empty() {
        compared = vec![named(Axis::Dispatch), named(Axis::Gc)];
    }
    format!("{} on {}", list(&compared), named(Axis::Workload))
}

fn entry(section: &Section) -> (String, String) {
    (format!("part{}", section.number), section.part.title.clone())
}

/// Shown in the place of what covers more than the controls of a part have chosen.
fn instead(part: usize, opening: &str) -> Markup {
    html! {
        p.instead.note {
            (opening) " more than is now chosen. "
            button type="button" data-resets=(part) { "Choose everything" }
        }
    }
}

fn findings(analysis: &Analysis, sections: &[Section]) -> Markup {
    html! {
        @for section in sections {
            div.answer data-summarizes=(section.number) {
                h3 { a href={ "#" (entry(section).0) } { (section.part.title) } }
                @for conclusion in &section.conclusions {
                    @let (first, rest) = conclusion.split_at(conclusion.find(". ").map_or(conclusion.len(), |at| at + 1));
                    p { strong { (prose(first)) } (prose(rest)) }
                }
                (instead(section.number, "These findings are of"))
            }
        }
        @for caution in cautions(analysis) { p.caution { (prose(&caution)) } }
        @for note in &analysis.manifest.experiment.notes { p.note { (prose(note)) } }
        p.note { (ranked::verdicts_legend(analysis.manifest)) }
    }
}

/// The first chart of the part that `leads` stands at the top of the page.
fn section(section: &Section, leads: bool) -> Markup {
    let folded = |(place, figure): (usize, &Figure)| {
        figure.folded_html(place == 0, &instead(section.number, "This chart is of"))
    };
    let figures = section.figures.iter().enumerate().skip(usize::from(leads));
    html! {
        section data-part=(section.number) {
            (heading(&entry(section)))
            p.note { (section.context) }
            @if let Some(explorer) = &section.explorer { (explorer.controls()) }
            div.ranking { (sortable_table(&section.shown_table())) }
            p.note { @if section.is_ranked { (ranked::COLUMNS_LEGEND) } @else { (tables::CONFIGURATIONS_LEGEND) } }
            p.files.of-everything {
                @for (format, ending) in [("CSV", "-numbers.csv"), ("Markdown", ".md"), ("LaTeX", ".tex")] {
                    a href={ (section.table_stem()) (ending) } { (format) }
                }
            }
            @if figures.len() > 0 { h3 { "Charts" } }
            @for figure in figures.map(folded) { (figure) }
            @if !section.listings.is_empty() { h3 { "Tables" } }
            @for listing in &section.listings {
                details {
                    summary { (listing.title) " (" (counted(listing.table.rows.len(), "row")) ")" }
                    p.note { (listing.guide) }
                    (sortable_table(&listing.table))
                }
            }
        }
    }
}

fn files(to_results: &str) -> Markup {
    let of_table = |name: &str| format!("{to_results}{TABLES}/{name}.csv");
    let links = [
        (format!("{TABLES}/verdicts.csv"), "Verdicts as CSV"),
        (of_table("summary"), "Summary as CSV"),
        (of_table("phases"), "Phases as CSV"),
        (of_table("latency"), "Latency as CSV"),
        (of_table("collections"), "Collection log"),
        (format!("{to_results}{TIMELINE}"), "Timeline for Perfetto"),
        (format!("{to_results}results.csv"), "Every measurement"),
        (format!("{to_results}manifest.json"), "Manifest"),
    ];
    html! {
        p.files { @for (href, text) in links { a href=(href) { (text) } } }
        p.note {
            code { "somlab report RESULTS --paper DIR" }
            " writes every chart as PDF, every table as LaTeX and CSV, and the figures as macros."
        }
    }
}

fn provenance(manifest: &Manifest) -> Markup {
    let Manifest { experiment, build, .. } = manifest;
    html! {
        dl {
            dt { "Command" } dd { code { (manifest.command) } }
            dt { "Began" } dd { (manifest.started) }
            dt { "Machine" }
            @if manifest.merged_from.is_empty() { dd { (manifest.machine) } }
            @for host in &manifest.merged_from {
                dd { "shard " (host.shard) ": " (host.machine) ", seed " (host.seed) }
            }
            dt { "Build" }
            dd {
                "somlab " (build.version) ", " (build.profile) ", " (build.target) ", "
                (build.compiler) ", fingerprint " (build.fingerprint)
            }
            @if !experiment.sources.is_empty() { dt { "Your programs" } }
            @for (name, sources) in &experiment.sources {
                dd {
                    (name) ": dialect " (sources.dialect) ", "
                    (counted(sources.files.len(), "source file"))
                }
            }
            dt { "Switches" } dd { (optimizations(manifest)) }
            dt { "Processes" }
            dd {
                (experiment.invocations)
                @if experiment.max_invocations > experiment.invocations {
                    " to " (experiment.max_invocations)
                }
                " for each configuration, one at a time, shuffled with seed " (manifest.seed) "."
                @if experiment.counts { " Counts come from one more process, which is not timed." }
            }
            dt { "Iterations" }
            dd {
                (experiment.iterations) " in each process; warm-up: "
                @match experiment.warmup {
                    Warmup::Detect => "detected for each configuration.",
                    Warmup::Discard(count) => { (count) " discarded, or all but the last of a program that has no more." }
                }
            }
            dt { "Verdicts" } dd { (ranked::verdicts_legend(manifest)) }
            @if !manifest.minimum_heaps.is_empty() {
                dt { "1x, the least heap for " (experiment.heap_baseline.join(" and ")) }
                @for line in describe_minimum_heaps(manifest) { dd { (line) } }
            }
        }
    }
}
