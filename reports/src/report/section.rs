//! What the report says about one part of the experiment.

use somlab_results::{Axis, Manifest, Part, TABLES};

use super::choices::Chosen;
use super::explorer::Explorer;
use super::{quotable, ranked, tables};
use crate::analysis::{
    Analysis, Cell, Ranking, Selection, UNAVAILABLE, against_baseline, conclusion, fold_alike,
};
use crate::chart::Figure;
use crate::figures::figures;
use crate::paper::{Listing, Paper};
use crate::table::{Table, Value};

pub(super) struct Section {
    /// From 1.
    pub number: usize,
    /// With only the chosen levels.
    pub part: Part,
    pub conditions: String,
    /// What a caption says of how it was measured.
    pub context: String,
    pub conclusions: Vec<String>,
    /// The ranking, or every configuration if there is only one system.
    pub main: Listing,
    pub is_ranked: bool,
    /// Tables with a row for each configuration.
    pub listings: Vec<Listing>,
    /// Its rows of `verdicts.csv`.
    pub verdicts: Vec<Vec<String>>,
    pub figures: Vec<Figure>,
    /// Only the report on everything has controls.
    pub explorer: Option<Explorer>,
    pub has_baseline: bool,
    /// What `--baseline` could have named.
    pub entries: Vec<String>,
}

impl Section {
    /// `None` if nothing of the part is chosen, or all of it belongs to other shards.
    pub fn new(
        analysis: &Analysis,
        index: usize,
        chosen: &Chosen,
        paper: &mut Paper,
    ) -> Option<Self> {
        let (manifest, number) = (analysis.manifest, index + 1);
        let planned = &manifest.experiment.parts[index];
        let (axes, folded) = (planned.varying_axes(), fold_alike(analysis, planned));
        let (whole, cells) = match &folded {
            Some(folded) => (&folded.part, Vec::from_iter(&folded.cells)),
            None => (planned, analysis.cells_of(planned)),
        };
        let selection = chosen.selection(whole);
        let mut own = analysis.cells_of(planned);
        own.retain(|cell| selection.admits(&cell.configuration));
        own.first().filter(|_| chosen.choices.part.is_none_or(|part| part == number))?;
        let part = selection.narrow(whole);
        let rankings = rankings(&cells, &axes, &part, &selection, chosen, manifest)?;

        let mut conclusions = Vec::from_iter(rankings.iter().map(|it| conclusion(it, &axes)));
        if conclusions.is_empty() {
            conclusions.push("There is one system, so nothing is ranked.".into());
        }
        conclusions.extend(rankings.iter().filter_map(against_baseline));
        conclusions.extend(folded.iter().flat_map(|folded| folded.sentences.clone()));
        rankings.iter().for_each(|it| quotable::add_ranking(paper, number, it, &axes));

        // Begins the names of its files, so that those of two parts differ.
        let prefix = if index == 0 { String::new() } else { format!("part{number}-") };
        let conditions = conditions(&part);
        let context = format!("{conditions} {}", replication(&own));
        let listing = |name: &str, title: &str, guide: &str, table| {
            Listing::new(&format!("{prefix}{name}"), title, &format!("{guide} {context}"), table)
        };
        let every = tables::configurations(analysis, &own);
        let mut listings = vec![listing(
            "configurations",
            "Every configuration",
            tables::CONFIGURATIONS_LEGEND,
            every,
        )];
        let mut main = match rankings.first() {
            Some(ranking) => {
                let title = format!("{}: each {}, by time", part.title, ranking.noun());
                listing(
                    "ranking",
                    &title,
                    &ranked::guide(ranking, manifest),
                    ranked::table(ranking),
                )
            }
            None => Listing { name: format!("{prefix}ranking"), ..listings.remove(0) },
        };
        if let Some(column) = sort_column(&main.table, chosen) {
            main.table.sort(column, chosen.choices.reverse);
        }
        let native =
            listing("native-code", "Native code", tables::NATIVE_LEGEND, tables::native_code(&own));
        listings.extend(Some(native).filter(|it| !it.table.rows.is_empty()));
        let mut figures = figures(&part, &cells, &selection, manifest);
        figures.iter_mut().for_each(|figure| figure.name.insert_str(0, &prefix));
        let has_controls = *chosen.choices == Default::default();
        Some(Self {
            number,
            explorer: has_controls.then(|| Explorer::new(whole, &cells, &axes, manifest)),
            is_ranked: !rankings.is_empty(),
            verdicts: rankings
                .iter()
                .flat_map(|it| ranked::verdict_rows(&part.title, it))
                .collect(),
            has_baseline: rankings.first().is_some_and(|ranking| ranking.baseline.is_some()),
            entries: (rankings.iter().flat_map(|ranking| &ranking.entries))
                .filter(|entry| entry.gap().is_none())
                .map(|entry| entry.label.clone())
                .collect(),
            part: part.clone(),
            conditions,
            context,
            conclusions,
            main,
            listings,
            figures,
        })
    }

    /// A reader is spared a column that has no number. The files keep it, for the sake of scripts.
    pub fn shown_table(&self) -> Table<Value> {
        self.main.table.without_columns_of(UNAVAILABLE)
    }

    pub fn table_stem(&self) -> String {
        format!("{TABLES}/{}", self.main.name)
    }
}

/// The column that `--sort` names, or the first if the order is only to be reversed.
pub(super) fn sort_column(table: &Table<Value>, chosen: &Chosen) -> Option<usize> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], " ");
    match &chosen.choices.sort {
        Some(name) => table.header.iter().position(|heading| plain(heading) == plain(name)),
        None => chosen.choices.reverse.then_some(0),
    }
}

/// The axes of each ranking that a part has: the whole systems, then each axis if there are several.
pub(super) fn rankable(varying: &[Axis]) -> Vec<Vec<Axis>> {
    let single = varying.iter().filter(|&&axis| varying.len() > 1 && axis != Axis::Vm);
    let whole = (!varying.is_empty()).then(|| varying.to_vec());
    whole.into_iter().chain(single.map(|&axis| vec![axis])).collect()
}

/// The first is the one to tabulate. `None` if the part cannot be ranked as was chosen.
fn rankings<'a>(
    cells: &[&'a Cell<'a>],
    axes: &[Axis],
    narrowed: &Part,
    selection: &Selection,
    chosen: &Chosen,
    manifest: &Manifest,
) -> Option<Vec<Ranking<'a>>> {
    let rank = |axes: &Vec<Axis>| selection.rank(cells, axes, manifest.experiment.margin);
    let (mut all, left) =
        (Vec::from_iter(rankable(axes).iter().map(rank)), narrowed.varying_axes());
    let is_all_that_varies = |it: &Ranking| it.axes == left;
    let first = match chosen.by {
        Some(None | Some(Axis::Vm)) => 0,
        Some(Some(axis)) => all.iter().position(|it| it.axes == [axis])?,
        None => (all.iter().position(|it| it.baseline.is_some() && is_all_that_varies(it)))
            .or_else(|| all.iter().position(|it| it.baseline.is_some()))
            .or_else(|| all.iter().position(is_all_that_varies))
            .unwrap_or(0),
    };
    if first < all.len() {
        all[..=first].rotate_right(1);
    }
    // The others are worth a sentence only if the choice leaves them something else to say.
    let is_narrowed = left != axes || !selection.has(Axis::Vm, somlab_results::SOMLAB);
    let mut place = 0..;
    all.retain(|it| {
        place.next() == Some(0) || !is_narrowed || (left.len() > 1 && it.entries.len() > 1)
    });
    Some(all)
}

/// The workloads of a part, and the levels that all its configurations share.
fn conditions(part: &Part) -> String {
    let fixed = [Axis::Dispatch, Axis::Gc, Axis::Heap, Axis::Tier, Axis::Disabled]
        .into_iter()
        .filter_map(|axis| match part.levels(axis) {
            [only] => Some(axis.describe(only)),
            _ => None,
        });
    let fixed: Vec<String> = fixed.collect();
    let workloads = format!("Workloads: {}.", part.workloads.join(", "));
    if fixed.is_empty() {
        workloads
    } else {
        format!("{workloads} Throughout: {}.", fixed.join(", "))
    }
}

fn replication(cells: &[&Cell]) -> String {
    let counts = cells.iter().flat_map(|cell| &cell.outcome).map(|measured| measured.time.count);
    match counts.clone().min().zip(counts.max()) {
        Some((least, most)) if least == most => {
            format!("Timed processes of each configuration: {most}.")
        }
        Some((least, most)) => format!("Timed processes of each configuration: {least} to {most}."),
        None => String::new(),
    }
}
