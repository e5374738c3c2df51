//! The page that plays recordings. Its scripts fill in all that changes from step to step.

use std::collections::BTreeSet;

use maud::{Markup, html};
use serde_json::json;
use somlab_reports::category_color;
use somlab_reports::page::{Color, Page, prose};
use somlab_reports::units::counted;

use super::layers::{self, AGES, Scales, bytes};
use super::lessons::Lesson;
use super::{Run, View};

/// Names, each with its colour.
type Key = Vec<(String, Color)>;

const GREY: Color = Color::pair(0x9AA0A8, 0x737A84);
/// In the order in which `map.js` stacks them. What has left a cell is pale.
const CHANGES: [(&str, Color); 6] = [
    ("unchanged", GREY),
    ("allocated", Color::pair(0x009E73, 0x2FC495)),
    ("marked, or kept in place", Color::pair(0xE69F00, 0xF0B429)),
    ("moved here", Color::pair(0x0B5CAD, 0x5AA9FF)),
    ("moved away", Color::pair(0x9CCBF2, 0x2B5680)),
    ("freed", Color::pair(0xF2A3A0, 0x8C3B3B)),
];
const AGE_COLORS: [Color; AGES] = [
    Color::pair(0xF2B701, 0xFDE725),
    Color::pair(0x5EB84F, 0x7AD151),
    Color::pair(0x21918C, 0x27AD9F),
    Color::pair(0x3B528B, 0x5A8AD6),
    Color::pair(0x440154, 0xA066C9),
];

impl View {
    /// In the page's address, and on its tab.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Objects => ("objects", "Objects"),
            Self::Map => ("map", "Heap map"),
            Self::Sites => ("sites", "Call sites"),
        }
    }

    fn has_content(self, run: &Run) -> bool {
        match self {
            Self::Objects => run.recording.story.steps.len() > 1,
            Self::Map => true,
            Self::Sites => !run.recording.sites.sites.is_empty(),
        }
    }

    /// What the view leaves out of this run.
    fn omissions(self, Run { recording, .. }: &Run) -> Vec<String> {
        let mut notes = Vec::new();
        match self {
            Self::Objects => notes.extend(recording.story.cut_short.iter().map(|why| {
                let steps = counted(recording.story.steps.len(), "step");
                format!("This view ends after {steps}, before the program does, because {why}. The heap map goes on.")
            })),
            Self::Map => {
                let map = &recording.map;
                let all = map.frames.last().map_or(0, |frame| frame.totals.collections);
                let shown = map.frames.iter().filter(|it| it.pause.is_some_and(|it| it.name.is_none())).count();
                notes.extend((all > shown as u64).then(|| format!("{shown} of the {all} collections have frames of their own. The work of the others shows in the next frame.")));
                notes.extend(map.sampled_bytes.map(|stride| format!("The cells are estimates, from a sample of the objects: in the end, one for each {} allocated. A figure is exact unless it says about.", bytes(stride))));
                notes.extend((!map.is_told && map.frames.iter().any(|it| it.totals.marked + it.totals.moved > 0)).then(|| "This collector does not tell its steps, so only the outcome of each collection is shown.".to_owned()));
            }
            Self::Sites => notes.extend((recording.sites.left_out > 0).then(|| {
                format!("Only the methods that miss and send the most are listed, which leaves out {} of the program.", counted(recording.sites.left_out, "site"))
            })),
        }
        notes
    }
}

fn keys(runs: &[Run], scales: &Scales) -> [(&'static str, Key); 4] {
    let classes = scales
        .classes
        .iter()
        .enumerate()
        .map(|(place, name)| (name.clone(), category_color(place)));
    let limits = scales.ages.map(bytes);
    let ages = limits
        .iter()
        .map(|it| format!("under {it}"))
        .chain([format!("{} or more", limits[AGES - 2])]);
    let areas =
        runs.iter().flat_map(|run| &run.recording.map.frames).flat_map(|frame| &frame.spaces);
    let spaces = BTreeSet::from_iter(areas.map(|area| area.name)).into_iter().enumerate();
    [
        ("change", CHANGES.map(|(name, color)| (name.to_owned(), color)).into()),
        ("class", classes.chain([("another class".to_owned(), GREY)]).collect()),
        ("age", ages.zip(AGE_COLORS).collect()),
        (
            "space",
            spaces
                .map(|(place, name)| (name.to_owned(), category_color(place).toward(GREY, 0.2)))
                .collect(),
        ),
    ]
}

fn swatches(entries: &[(&str, &str)]) -> Markup {
    html! { ul.key { @for (style, name) in entries { li { i.swatch style=(style) {} (name) } } } }
}

fn legend(view: View, keys: &[(&str, Key)]) -> Markup {
    let entries = |key: &Key| html! { @for (name, color) in key { li { i style={ "background:" (color) } {} (name) } } };
    match view {
        View::Objects => swatches(&[
            ("background:var(--found)", "found by the trace"),
            ("background:var(--scanned)", "found and scanned"),
            ("border-style:dashed", "garbage, not yet freed"),
            ("background:var(--grid);border-color:var(--grid)", "where it lay before it moved"),
            ("border-color:var(--grid)", "a place that is used at another step"),
        ]),
        View::Map => html! {
            ul.key {
                li { label { "Colour by " select #colouring {
                    option value="change" { "what happened since the frame before" }
                    option value="class" { "the class with the most bytes" }
                    option value="age" { "mean age, in bytes allocated since" }
                } } }
                @for (name, key) in keys.iter().filter(|it| it.0 != "space") {
                    li data-key=(name) { ul.key { (entries(key)) } }
                }
            }
        },
        View::Sites => swatches(&[
            ("background:var(--good-panel)", "hit"),
            ("background:var(--found)", "miss that links the site or fills the table"),
            ("background:var(--bad-panel)", "miss that changes no guard"),
            ("background:var(--scanned)", "invalidated"),
        ]),
    }
}

fn guide(view: View) -> &'static str {
    match view {
        View::Objects => {
            "Each lane is a space of the heap, with its objects in order of address. An arrow leads to the object that a slot refers to, wherever that lies now. A number in a circle is a reference count. The mark in the source is on the latest message that the program has sent. Classes and the library's own objects are not drawn, and a dot stands for a reference to one."
        }
        View::Map => {
            "The heap is drawn in order of address, row by row. The height of a bar is how full its cell is of objects that have not been freed, whether they are alive or not."
        }
        View::Sites => {
            "Beside each send of the program are the classes that its guard would now pass. A prime marks a subclass that has its parent's name. A message that the VM carries out in line, such as `+` on small integers or `ifTrue:`, is no send."
        }
    }
}

fn section(view: View, runs: &[Run], keys: &[(&str, Key)]) -> Markup {
    html! {
            section id=(view.names().0) hidden {
                (legend(view, keys))
                div.runs { @for run in runs { div.run {
                    div {
     h2 { (run.label) }
                    p.note { (run.summaries[usize::from(view == View::Sites)]) }
    }
     div.showing {
                    p.sentence.answer aria-live="polite" {}
                    dl.figures {}
                    div.stage {
                        @if view != View::Sites { div.picture {} }
                        @if view != View::Map { div.source tabindex="0" {} }
                    }
                    @for note in view.omissions(run) { p.note.omission { (note) } }
    }
                } } }
                @if view == View::Map {
                    ul.key.spaces { li { "Lines above the cells:" } @for (name, color) in &keys[3].1 { li { i style={ "background:" (color) } {} (name) } } }
                }
                p.note { (prose(guide(view))) }
            }
        }
}

fn controls() -> Markup {
    let button = |id, symbol, name: &str| html! { button id=(id) type="button" aria-label=(name) title=(name) { (symbol) } };
    html! {
        div.controls role="group" aria-label="Player" {
            (button("first", "|‹", "First step (Home)"))
            (button("previous-event", "«", "Back to a collection or a miss (Page Up)"))
            (button("back", "‹", "One step back (left arrow)"))
            button #play type="button" aria-pressed="false" title="Play or pause (space)" { "Play" }
            (button("forward", "›", "One step on (right arrow)"))
            (button("next-event", "»", "On to a collection or a miss (Page Down)"))
            (button("last", "›|", "Last step (End)"))
            select #speed aria-label="Speed" {
                @for speed in ["0.25", "0.5", "1", "2", "4"] { option value=(speed) selected[speed == "1"] { (speed) "×" } }
            }
            input #scrubber type="range" min="1" aria-label="Step";
            output #position {}
        }
    }
}

fn introduction(lesson: &Lesson) -> Markup {
    html! {
        div.lesson {
            @for paragraph in lesson.text.split("\n\n") { p { (prose(paragraph)) } }
            p { b { "To find out: " } (prose(&lesson.question)) }
            details {
                summary { "The program" }
                @for (name, text) in lesson.files() { p.note { (name) } pre { code { (text) } } }
            }
        }
    }
}

pub fn render(title: &str, lesson: Option<&Lesson>, wanted: Option<View>, runs: &[Run]) -> String {
    let views = [View::Objects, View::Map, View::Sites];
    let shown = Vec::from_iter(
        views.into_iter().filter(|view| runs.iter().any(|run| view.has_content(run))),
    );
    let is_small = runs
        .iter()
        .all(|run| View::Objects.has_content(run) && run.recording.story.cut_short.is_none());
    let first = wanted.filter(|it| shown.contains(it)).unwrap_or(if is_small {
        View::Objects
    } else {
        View::Map
    });
    let scales = Scales::of(&Vec::from_iter(runs.iter().map(|run| &run.recording.map)));
    let keys = keys(runs, &scales);
    let recordings = runs.iter().map(|Run { recording: it, .. }| {
        json!({ "map": layers::for_page(&it.map, &scales), "story": it.story, "sites": it.sites, "excerpts": it.excerpts })
    });
    let data = json!({
        "view": first,
        "runs": Vec::from_iter(recordings),
        "keys": serde_json::Map::from_iter(keys.iter().map(|(name, key)| (name.to_string(), json!(key)))),
    });

    let body = html! {
        @if let Some(lesson) = lesson { (introduction(lesson)) }
        @for run in runs { @if let Some(failure) = &run.failure {
            div.caution { "Under " (run.label) ", the program ended in an error. It is recorded up to there." pre { (failure) } }
        } }
        @if runs.iter().any(|run| run.recording.sites.steps.is_empty()) {
            p.note { "Native code leaves sends and stores out, so a run in that tier has only a heap map." }
        }
        noscript { p.caution { "This page needs JavaScript to play the recording." } }
        div.tabs role="group" aria-label="View" {
            @for (id, name) in shown.iter().map(|view| view.names()) { button type="button" data-view=(id) { (name) } }
        }
        (controls())
        @for view in views.into_iter().filter(|view| shown.contains(view)) { (section(view, runs, &keys)) }
        svg width="0" height="0" aria-hidden="true" {
            @for id in ["head", "lit-head"] {
                marker id=(id) viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto" { path d="M0 0L8 4L0 8z" {} }
            }
        }
    };
    let scripts = [
        include_str!("recording.js"),
        include_str!("source.js"),
        include_str!("sites.js"),
        include_str!("layout.js"),
        include_str!("objects.js"),
        include_str!("map.js"),
        include_str!("player.js"),
    ];
    let title = if lesson.is_some() { title.to_owned() } else { format!("Watching {title}") };
    let page = Page::new(&title).style(include_str!("watch.css")).data("recording", &data);
    scripts.into_iter().fold(page, Page::script).render(&body)
}
