//! The controls of a part, and the rankings that they lead to.
//!
//! The page does no statistics. Each ranking that it can show is made here, by the code that
//! `somlab report` uses for the same choices, and stored as compressed text. There are too many
//! choices to store them all, so those that are fewest steps from "everything" come first, until a
//! budget is spent. For the others the page shows no mean, and gives the command.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{Markup, html};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde::Serialize;
use somlab_results::{Axis, Manifest, Part};

use super::choices::ALL_AXES;
use super::ranked;
use super::section::rankable;
use crate::analysis::{Cell, Entry, Ranking, Selection, conclusion, levels_of, limits};
use crate::chart::{Levels, Series};
use crate::glossary;
use crate::stats::Judge;
use crate::table::Value;

/// The work, in comparisons, for the choices that keep all or one of each axis's levels.
const MAIN_BUDGET: usize = 700_000;
/// The same for all other choices.
const EXTRA_BUDGET: usize = 40_000;
/// For another choice, a longer ranking is stored only against its lowest time.
const MOST_IN_EXTRA: usize = 20;
/// A longer ranking has processor time only against its lowest time.
const MOST_WITH_PROCESSOR_TIME: usize = 30;
/// The distance of a choice that leaves one level out. One that keeps a single level has 1.
const FIRST_EXTRA: usize = 8;
const MOST_SUBSETS: usize = 512;
/// The page unpacks about this many bytes to show one ranking.
const CHUNK: usize = 200_000;

#[derive(Serialize)]
pub(super) struct Explorer {
    rankings: Vec<Ranked>,
    /// Each view's chunk, and its place in that. A key is the ranking's name and then, for each of
    /// its `settings`, a 1 or a 0 for each level.
    views: BTreeMap<String, (usize, usize)>,
    chunks: Vec<String>,
    sameness: (f64, f64),
    #[serde(skip)]
    controls: Markup,
}

/// One way to rank the part.
#[derive(Serialize)]
struct Ranked {
    name: &'static str,
    /// The axes that its means are over.
    settings: Vec<Axis>,
    #[serde(skip)]
    axes: Vec<Axis>,
}

/// A ranking over one choice of settings, with its rows by time.
#[derive(Serialize)]
struct View {
    header: Vec<String>,
    rows: Vec<Row>,
    /// For each row as the baseline, a line for every row with the cells that depend on the
    /// baseline, between tabs. Empty where that is not stored.
    against: Vec<String>,
    conclusion: String,
    /// As much of the conclusion as holds whichever entries are hidden.
    limits: String,
    coverage: String,
}

#[derive(Serialize)]
struct Row {
    label: String,
    levels: Option<String>,
    cells: Vec<String>,
    order: String,
    ranked: bool,
    /// Names its marker among the controls.
    look: String,
}

/// Some of an axis's levels, and how far that is from all of them.
struct Subset {
    distance: usize,
    has: Vec<bool>,
}

impl Explorer {
    /// `varying` are the axes that varied before any strategies were shown as one.
    pub fn new<'a>(
        part: &Part,
        cells: &[&'a Cell<'a>],
        varying: &[Axis],
        manifest: &Manifest,
    ) -> Self {
        // A shard has only some of the workloads.
        let mut part = part.clone();
        let measured: HashSet<_> = cells.iter().map(|cell| &cell.configuration.workload).collect();
        part.workloads.retain(|workload| measured.contains(workload));
        let ranked = |(place, axes): (usize, Vec<Axis>)| {
            let is_setting = |axis: &Axis| !axes.contains(axis) && part.levels(*axis).len() > 1;
            let name = if place == 0 { ALL_AXES } else { axes[0].column() };
            Ranked { name, settings: Axis::ALL.into_iter().filter(is_setting).collect(), axes }
        };
        let rankings = Vec::from_iter(rankable(varying).into_iter().enumerate().map(ranked));
        let margin = manifest.experiment.margin;
        let mut explorer = Self {
            controls: controls(&part, &rankings, cells, manifest),
            sameness: Judge::new(margin, 1).sameness(),
            rankings,
            views: BTreeMap::new(),
            chunks: Vec::new(),
        };
        explorer.store_views(&part, cells, varying, margin);
        explorer
    }

    pub fn controls(&self) -> &Markup {
        &self.controls
    }

    fn store_views<'a>(
        &mut self,
        part: &Part,
        cells: &[&'a Cell<'a>],
        varying: &[Axis],
        margin: f64,
    ) {
        let subsets = Axis::ALL.map(|axis| subsets(part.levels(axis).len()));
        let start = |(place, it): (usize, &Ranked)| Reverse((0, place, vec![0; it.settings.len()]));
        let mut waiting = BinaryHeap::from_iter(self.rankings.iter().enumerate().map(start));
        let (mut budgets, mut chunk) = ([MAIN_BUDGET, EXTRA_BUDGET], Vec::new());
        while let Some(Reverse((distance, place, picks))) = waiting.pop() {
            let Ranked { name, settings, axes } = &self.rankings[place];
            let subset = |at: usize, pick: usize| subsets[settings[at] as usize].get(pick);
            let (mut selection, mut key) = (Selection::default(), (*name).to_owned());
            for (&axis, &pick) in settings.iter().zip(&picks) {
                key.push(' ');
                for (level, &has) in part.levels(axis).iter().zip(&subsets[axis as usize][pick].has)
                {
                    key.push(if has { '1' } else { '0' });
                    if !has {
                        selection.leave_out(axis, level);
                    }
                }
            }
            let is_extra = distance >= FIRST_EXTRA;
            let budget = &mut budgets[usize::from(is_extra)];
            if *budget == 0 && distance > 0 {
                break;
            }
            let ranking = selection.rank(cells, axes, margin);
            let (entries, of_one) = (ranking.entries.len(), 1 + ranking.settings / 100);
            let has_pairs =
                entries * entries * of_one <= *budget && !(is_extra && entries > MOST_IN_EXTRA);
            let work = entries * of_one * if has_pairs { entries } else { 1 };
            *budget = budget
                .saturating_sub(20 + work + entries * ranking.settings / 8 + cells.len() / 100);
            self.views.insert(key, (self.chunks.len(), chunk.len()));
            chunk.push(
                serde_json::to_string(&View::new(&ranking, varying, has_pairs))
                    .expect("it is plain data"),
            );
            // The first view opens with the page, so it waits for no other.
            if self.chunks.is_empty() || chunk.iter().map(String::len).sum::<usize>() > CHUNK {
                self.chunks.push(pack(std::mem::take(&mut chunk)));
            }
            // Each choice is reached once: from the one that differs in the last axis that it narrows.
            for at in picks.iter().rposition(|&pick| pick > 0).unwrap_or(0)..picks.len() {
                if let Some((now, next)) = subset(at, picks[at]).zip(subset(at, picks[at] + 1)) {
                    let mut picks = picks.clone();
                    picks[at] += 1;
                    waiting.push(Reverse((distance + next.distance - now.distance, place, picks)));
                }
            }
        }
        self.chunks.push(pack(chunk));
    }
}

fn pack(views: Vec<String>) -> String {
    STANDARD.encode(compress_to_vec_zlib(views.join("\n").as_bytes(), 6))
}

/// The nearest subsets of so many levels: all, each alone, all but one, each two, all but two...
fn subsets(levels: usize) -> Vec<Subset> {
    let subset = |distance, picked: &[usize], keeps: bool| Subset {
        distance,
        has: (0..levels).map(|level| picked.contains(&level) == keeps).collect(),
    };
    let mut all = vec![subset(0, &[], false)];
    let mut groups = vec![Vec::new()];
    for size in 1..=levels / 2 {
        let grown = |group: &Vec<usize>| {
            let (group, next) = (group.clone(), group.last().map_or(0, |last| last + 1));
            (next..levels).map(move |level| [&group[..], &[level]].concat())
        };
        groups = groups.iter().flat_map(grown).take(MOST_SUBSETS + 1).collect();
        if groups.len() > MOST_SUBSETS {
            break;
        }
        let distance = FIRST_EXTRA + 2 * (size - 1);
        all.extend(
            groups.iter().map(|it| subset(if size == 1 { 1 } else { distance - 1 }, it, true)),
        );
        if 2 * size < levels {
            all.extend(groups.iter().map(|it| subset(distance, it, false)));
        }
    }
    all
}

impl View {
    fn new(ranking: &Ranking, varying: &[Axis], has_pairs: bool) -> Self {
        let table = ranked::table(ranking);
        let says_something = |column: usize| {
            column <= ranking.axes.len() + 2 || !table.column(column).all(Value::is_blank)
        };
        let table = table.with_columns(says_something);
        let has_processor_time = table.header.iter().any(|name| name == ranked::PROCESSOR_TIME);
        let entries = ranking.by_time();
        let against = |(place, &baseline): (usize, &&Entry)| {
            if baseline.gap().is_some() || (place > 0 && !has_pairs) {
                return String::new();
            }
            let is_whole =
                has_processor_time && (place == 0 || entries.len() <= MOST_WITH_PROCESSOR_TIME);
            let line = |(entry, standing)| {
                let [time, verdict] =
                    ranked::comparison(ranking, entry, standing, ranked::BASELINE);
                let processor = is_whole.then(|| ranked::processor_time(ranking, entry, baseline));
                Vec::from_iter([time, verdict].into_iter().chain(processor).map(|it| it.text))
                    .join("\t")
            };
            Vec::from_iter(ranking.standings_against(Some(baseline)).into_iter().map(line))
                .join("\n")
        };
        let row = |((entry, cells), order): ((&&Entry, Vec<String>), String)| {
            let axes = [&ranking.axes[..], &[Axis::Vm]].concat();
            Row {
                label: entry.label.clone(),
                levels: Levels::of(entry.configuration(), &axes).to_attribute(),
                ranked: entry.gap().is_none(),
                look: look(entry.cells[0], &ranking.axes),
                cells,
                order,
            }
        };
        Self {
            rows: entries.iter().zip(table.texts().rows).zip(table.sort_keys()).map(row).collect(),
            against: entries.iter().enumerate().map(against).collect(),
            header: table.header,
            conclusion: conclusion(ranking, varying),
            limits: Vec::from_iter(limits(ranking, varying).into_iter().flatten()).join(" "),
            coverage: ranking.coverage(),
        }
    }
}

/// The level whose marker an entry has.
fn look(cell: &Cell, axes: &[Axis]) -> String {
    let axis = Series::axis_of_look(axes);
    axis.map_or_else(String::new, |axis| {
        format!("{}={}", axis.column(), cell.configuration.level(axis))
    })
}

fn controls(part: &Part, rankings: &[Ranked], cells: &[&Cell], manifest: &Manifest) -> Markup {
    let marker = |axis: Axis, level: &str| {
        Series::axis_of_look(&[axis])?;
        let configuration = cells[0].configuration.clone().with(axis, level);
        Some(Series::new(&configuration, &[axis], 0, &manifest.strategies))
    };
    html! {
        form.controls autocomplete="off" hidden {
            @for axis in Axis::ALL {
                @let levels = levels_of(part, axis);
                @if levels.len() > 1 {
                    fieldset name=(axis.column()) {
                        legend { (axis.noun()) }
                        button type="button" value="all" aria-label={ "Choose every " (axis.noun()) } { "all" }
                        button type="button" value="none" aria-label={ "Choose no " (axis.noun()) } { "none" }
                        @for level in levels {
                            @let series = marker(axis, level);
                            label title=[glossary::summary(&manifest.terms, axis, level)]
                                data-color=[series.as_ref().map(Series::css_color)] {
                                input type="checkbox" value=(level) checked;
                                @if let Some(series) = &series { (series.marker_html()) }
                                (level)
                            }
                        }
                    }
                }
            }
            p hidden[rankings.is_empty()] {
                label hidden[rankings.len() < 2] {
                    "Rank each "
                    select name="by" {
                        @for it in rankings {
                            option value=(it.name) {
                                @if it.name == ALL_AXES { "combination" } @else { (it.axes[0].noun()) }
                            }
                        }
                    }
                }
                label { "Baseline " select name="baseline" {} }
                button type="reset" { "Reset" }
            }
        }
    }
}
