//! `index.html`: one page that needs no network.

use maud::{Markup, html};
use somlab_results::{Manifest, TABLES, TIMELINE, Warmup};

use super::{Section, ranked, tables};
use crate::analysis::{Analysis, cautions, describe_minimum_heaps, optimizations};
use crate::html::{chart, document, prose, table};
use crate::units::counted;

pub(super) fn render(analysis: &Analysis, sections: &[Section]) -> String {
    let failures = tables::failures(analysis);
    let native_code = tables::native_code(analysis);
    let body = html! {
        (answer(analysis, sections))
        @if !failures.rows.is_empty() {
            h2 { "Failures" }
            (table(&failures))
        }
        @for (index, section) in sections.iter().enumerate() {
            (details(analysis.manifest, index, section))
        }
        @if !native_code.rows.is_empty() {
            h2 { "Native code" }
            p.note { "Totals of a timed process, with start-up and warm-up included." }
            (table(&native_code))
        }
        h2 { "Every configuration" }
        details {
            summary { "Show " (analysis.cells().len()) " rows" }
            (table(&tables::configurations(analysis, &Vec::from_iter(analysis.cells()))))
        }
        p.files {
            a href={ (TABLES) "/summary.csv" } { "Summary as CSV" }
            a href={ (TABLES) "/verdicts.csv" } { "Verdicts as CSV" }
            a href={ (TABLES) "/phases.csv" } { "Phases as CSV" }
            a href={ (TABLES) "/latency.csv" } { "Latency as CSV" }
            a href={ (TABLES) "/collections.csv" } { "Collection log" }
            a href=(TIMELINE) { "Timeline for Perfetto" }
            a href="results.csv" { "Every measurement" }
            a href="manifest.json" { "Manifest" }
        }
        h2 { "How it was measured" }
        (provenance(analysis.manifest))
    };
    document("somlab report", &body)
}

fn answer(analysis: &Analysis, sections: &[Section]) -> Markup {
    html! {
        @for (index, section) in sections.iter().enumerate() {
            div.answer {
                h3 { a href={ "#part" (index + 1) } { (section.title) } }
                @for conclusion in &section.conclusions { p { (prose(conclusion)) } }
            }
        }
        @for caution in cautions(analysis) { p.caution { (prose(&caution)) } }
        p.note { (ranked::verdicts_legend(analysis.manifest)) " " (optimizations(analysis.manifest)) }
        @for note in &analysis.manifest.experiment.notes { p.note { (prose(note)) } }
    }
}

fn details(manifest: &Manifest, index: usize, section: &Section) -> Markup {
    let mut figures = section.figures.iter().map(|(figure, svg)| {
        chart(&section.figure_stem(figure), &figure.title, svg, &figure.guide, &manifest.command)
    });
    html! {
        h2 id={ "part" (index + 1) } { (section.title) }
        p.note { (section.conditions) }
        @if let Some(overview) = figures.next() { (overview) }
        (table(&section.shown_table()))
        p.note { (ranked::COLUMNS_LEGEND) }
        p.files {
            @for (format, extension) in [("CSV", "csv"), ("Markdown", "md"), ("LaTeX", "tex")] {
                a href={ (section.table_stem()) "." (extension) } { (format) }
            }
        }
        @for figure in figures { (figure) }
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
