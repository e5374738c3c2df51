//! The page of one or several explanations.

use maud::{Markup, html};

use super::output::overview;
use super::sentence::{by_difference, summary};
use super::{Explanation, Row, Side};
use crate::html_table;
use crate::page::{Page, prose};
use crate::profile::{CallTree, Part, flame_graph, with_flame_graphs};
use crate::units::Unit;

const SHOWN_ROWS: usize = 20;
/// Two results folders may have thousands of comparisons. The files have them all.
const MOST_IN_FULL: usize = 50;

/// `files` are the stems of the CSV files beside the page.
pub(super) fn render(all: &[Explanation], files: &[&str]) -> String {
    let mut shown = by_difference(all);
    shown.extend(all.iter().filter(|it| !it.differs()));
    shown.truncate(MOST_IN_FULL);
    let trees = Vec::from_iter(shown.iter().flat_map(|it| &it.pair.sides).map(mean_tree));
    let title = match all {
        [only] => format!("B against A on {}", only.pair.subject),
        _ => format!("B against A in {} comparisons", all.len()),
    };
    let page = Page::new(&title).style(include_str!("page.css"));
    with_flame_graphs(page, &Vec::from_iter(&trees)).render(&html! {
        @if all.len() > 1 {
            div.answer { p { (prose(&summary(all))) } }
            (html_table(&overview(all)))
        }
        @for (number, explanation) in shown.iter().enumerate() {
            @if all.len() > 1 { h2 { (explanation.pair.subject) } }
            (section(explanation, 2 * number))
        }
        p.files {
            "Unrounded:"
            @for file in files { a href={ (file) ".csv" } { (file) ".csv" } }
        }
    })
}

fn mean_tree(side: &Side) -> CallTree {
    let mut mean = CallTree::default();
    side.tree.iter().for_each(|sum| mean.merge(sum, 1.0 / side.processes.len() as f64));
    mean
}

fn section(explanation: &Explanation, first_graph: usize) -> Markup {
    html! {
        div.answer { p { (prose(&explanation.sentence())) } }
        @for caution in &explanation.pair.cautions { p.caution { (prose(caution)) } }
        ul.preamble { @for line in explanation.preamble() { li { (prose(&line)) } } }
        (bars(explanation))
        @for (title, table) in explanation.tables(SHOWN_ROWS) {
            h3 { (title) }
            @if table.rows.is_empty() { p { "None." } } @else { (html_table(&table)) }
        }
        @if explanation.pair.is_sampled() {
            (flame_graph(first_graph, "An iteration under A"))
            (flame_graph(first_graph + 1, "An iteration under B"))
        }
    }
}

/// Each part's difference as a bar from zero, with its interval.
fn bars(Explanation { parts, whole, .. }: &Explanation) -> Markup {
    let whole = Row { key: Part::Program, samples: whole.samples, difference: whole.difference };
    let named = parts.iter().map(|row| (row.key.to_string(), row.key.color().to_string(), row));
    let rows = Vec::from_iter(named.chain([("in all".into(), "var(--rule)".into(), &whole)]));
    let ends = |row: &Row<Part>| {
        row.difference.interval.unwrap_or((row.difference.value, row.difference.value))
    };
    let least = rows.iter().map(|row| ends(row.2).0).fold(0.0, f64::min);
    let most = rows.iter().map(|row| ends(row.2).1).fold(0.0, f64::max);
    let percent = |time: f64| 100.0 * time / (most - least).max(f64::MIN_POSITIVE);
    let span = |(from, to): (f64, f64)| {
        format!(
            "left:{:.2}%;width:{:.2}%",
            percent(from.min(to) - least),
            percent((to - from).abs())
        )
    };
    html! {
        figure.bars {
            @for (name, color, row) in &rows {
                @let value = row.difference.value;
                div.part.unsure[!row.is_sure()] {
                    span { (name) }
                    span.track aria-hidden="true" {
                        span.zero style=(span((0.0, 0.0))) {}
                        span.bar style={ (span((0.0, value))) ";--fill:" (color) } {}
                        span.whisker style=(span(ends(row))) {}
                    }
                    span.value { (if value < 0.0 { "−" } else { "+" }) (Unit::Nanoseconds.format(value.abs())) }
                }
            }
            figcaption {
                "B's time less A's, for an iteration. The lines are intervals, which hold for all parts at once "
                "95 times in 100. A bar is hollow if its interval includes zero."
            }
        }
    }
}
