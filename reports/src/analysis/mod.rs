//! From runs to conclusions: a summary of each configuration, and rankings over them.

mod alike;
mod cell;
mod conclusion;
mod findings;
mod heaps;
mod provenance;
mod ranking;
mod selection;

use std::collections::HashMap;

pub use alike::{Folded, fold_alike};
pub use cell::{Cell, Clock, Costs, Gap, Measured, UNAVAILABLE, common_rate};
pub use conclusion::{advice, against_baseline, conclusion, limits};
pub use findings::{cautions, optimizations};
pub use heaps::HeapSizes;
pub use provenance::describe_minimum_heaps;
pub(crate) use ranking::pairs_among;
pub use ranking::{Entry, Ranking, Standing};
pub use selection::{Selection, levels_of, members};

use somlab_results::{Configuration, Manifest, Part, Results, Warmup};

pub struct Analysis<'a> {
    pub manifest: &'a Manifest,
    alteration: Option<String>,
    cells: Vec<Cell<'a>>,
    places: HashMap<Configuration, usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(results: &'a Results) -> Self {
        Self::with_warmup(results, results.manifest.experiment.warmup)
    }

    /// An analysis whose counts repeat exactly, which they do not if timings choose the warm-up.
    pub fn repeatable(results: &'a Results) -> Self {
        Self::with_warmup(results, Warmup::Discard(results.manifest.experiment.fixed_warmup()))
    }

    fn with_warmup(results: &'a Results, warmup: Warmup) -> Self {
        let manifest = &results.manifest;
        let mut runs = results.runs_by_configuration();
        let summarize = |configuration| {
            let runs = runs.remove(&configuration).unwrap_or_default();
            Cell::new(configuration, runs, warmup)
        };
        let planned = manifest.experiment.configurations_in(manifest.shard);
        let cells: Vec<Cell> = planned.into_iter().map(summarize).collect();
        let places = cells.iter().map(|cell| cell.configuration.clone()).zip(0..).collect();
        Self { manifest, alteration: results.alteration(), cells, places }
    }

    pub fn cells(&self) -> &[Cell<'a>] {
        &self.cells
    }

    pub fn cell(&self, configuration: &Configuration) -> Option<&Cell<'a>> {
        Some(&self.cells[*self.places.get(configuration)?])
    }

    /// The cells of one part. Those that belong to another shard are absent.
    pub fn cells_of(&self, part: &Part) -> Vec<&Cell<'a>> {
        part.configurations().iter().filter_map(|configuration| self.cell(configuration)).collect()
    }
}

/// Groups items by key, keeping the order in which keys first appear.
pub(crate) fn group_by<T, K: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    let mut places = HashMap::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
