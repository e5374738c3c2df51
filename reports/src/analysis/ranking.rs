//! Compares the levels of some axes, all else being equal.

use somlab_results::{Axis, Configuration};

use super::heaps::{HeapSizes, lacks_room};
use super::{Cell, Gap, group_by};
use crate::stats::{Contrast, Estimate, Judge, Sample, geometric_mean_ratio, mean, moderate};
use crate::units::counted;

/// Entries compared over the same settings. A setting is a workload with a level of every axis
/// that is not being ranked.
///
/// Every table, sentence and chart takes its ratios and verdicts from [`Ranking::standings`].
pub struct Ranking<'a> {
    pub axes: Vec<Axis>,
    /// In the experiment's order.
    pub entries: Vec<Entry<'a>>,
    /// How many settings each mean covers.
    pub settings: usize,
    /// Settings in which no entry has a number. No mean covers them, so a report must name them.
    pub left_out: Vec<&'a Configuration>,
    /// Set if the means leave out some heap sizes, which a report must name too.
    pub heaps: Option<HeapSizes>,
    /// The fastest is picked after measuring, so any pair might have been the one compared. This
    /// judge's intervals hold for all pairs at once.
    pub judge: Judge,
    /// How many entries the judge allows for, those that a selection hides included.
    pub ranked: usize,
    pub hides_entries: bool,
    /// The label of the entry that a reader chose to compare the others with.
    pub baseline: Option<String>,
}

pub struct Entry<'a> {
    pub label: String,
    /// Its place in the experiment's order, from 0.
    pub listed: usize,
    /// Its place by time, from 1.
    pub rank: usize,
    /// One for each setting.
    pub cells: Vec<&'a Cell<'a>>,
    /// A time for each setting, or the first gap: a mean over fewer would not be comparable.
    times: Result<Vec<Sample>, Gap<'a>>,
}

/// Where an entry stands in its ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing<'a> {
    /// The entry that the others are compared with: the baseline, or else the one with the lowest time.
    Reference,
    /// Its time as a multiple of that one's.
    Compared(Contrast),
    Unranked(Gap<'a>),
}

impl<'a> Ranking<'a> {
    /// `cells` must hold each combination of entry and setting once.
    pub fn new(cells: &[&'a Cell<'a>], axes: &[Axis], margin: f64) -> Self {
        let others = match axes.contains(&Axis::Vm) {
            // An outside VM has no level on somlab's axes, so only its workload places it.
            true => vec![Axis::Workload],
            false => Axis::ALL.into_iter().filter(|axis| !axes.contains(axis)).collect(),
        };
        let heaps = HeapSizes::of(cells, axes, &others);
        let (kept, dropped): (Vec<&Cell>, Vec<&Cell>) = (cells.iter()).partition(|cell| {
            heaps.as_ref().is_none_or(|heaps| heaps.kept.contains(&cell.configuration.heap))
        });
        let (usable, empty): (Vec<_>, Vec<_>) =
            group_by(kept, |cell| cell.configuration.label(&others))
                .into_iter()
                .map(|(_, cells)| cells)
                .partition(|cells| cells.iter().any(|cell| cell.outcome.is_ok()));
        let settings = usable.len();
        // Leaving out a size excuses a lack of room there, and no other fault.
        let is_fault = |c: &&Cell| matches!(c.outcome, Err(Gap::Failed(_))) && !lacks_room(c);
        let faults = Vec::from_iter(dropped.into_iter().filter(is_fault));
        let entry = |(label, cells): (String, Vec<&'a Cell>)| {
            let own_faults = faults.iter().filter(|cell| cell.configuration.label(axes) == label);
            let cells = Vec::from_iter(cells.into_iter().chain(own_faults.copied()));
            let time = |cell: &&'a Cell| cell.outcome.as_ref().map(|m| m.time).map_err(|gap| *gap);
            Entry { label, listed: 0, rank: 0, times: cells.iter().map(time).collect(), cells }
        };
        let entries = group_by(usable.into_iter().flatten(), |cell| cell.configuration.label(axes));
        let mut entries = Vec::from_iter(entries.into_iter().map(entry));
        let mut times = Vec::from_iter(entries.iter_mut().flat_map(|entry| &mut entry.times));
        moderate(&mut times);
        let ranked = times.len();
        let judge = Judge::new(margin, pairs_among(ranked));
        entries.iter_mut().enumerate().for_each(|(place, entry)| entry.listed = place);
        let mut by_time = Vec::from_iter(entries.iter_mut().map(|entry| (entry.score(), entry)));
        by_time.sort_by(|a, b| a.0.total_cmp(&b.0));
        (1..).zip(by_time).for_each(|(rank, (_, entry))| entry.rank = rank);
        let left_out = empty.iter().map(|cells| &cells[0].configuration).collect();
        Self {
            axes: axes.into(),
            entries,
            settings,
            left_out,
            heaps,
            judge,
            ranked,
            hides_entries: false,
            baseline: None,
        }
    }

    /// Every entry: the ranked ones by their time, then those without a number.
    pub fn by_time(&self) -> Vec<&Entry<'a>> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_key(|entry| entry.rank);
        entries
    }

    /// The baseline, or else the entry with the lowest time. `None` if none is ranked.
    pub fn reference(&self) -> Option<&Entry<'a>> {
        let chosen = self.entries.iter().find(|it| Some(&it.label) == self.baseline.as_ref());
        chosen.or_else(|| self.lowest())
    }

    pub fn lowest(&self) -> Option<&Entry<'a>> {
        self.entries.iter().filter(|entry| entry.gap().is_none()).min_by_key(|entry| entry.rank)
    }

    /// Every entry by its time, against the reference.
    pub fn standings(&self) -> Vec<(&Entry<'a>, Standing<'a>)> {
        self.standings_against(self.reference())
    }

    pub fn standings_against(
        &self,
        reference: Option<&Entry<'a>>,
    ) -> Vec<(&Entry<'a>, Standing<'a>)> {
        let standing = |entry: &Entry<'a>| match (entry.gap(), reference) {
            (Some(gap), _) => Standing::Unranked(gap),
            (None, Some(reference)) if reference.rank != entry.rank => (entry
                .against(reference, &self.judge))
            .map_or_else(Standing::Unranked, Standing::Compared),
            (None, _) => Standing::Reference,
        };
        self.by_time().into_iter().map(|entry| (entry, standing(entry))).collect()
    }

    /// What a sentence calls one of its entries.
    pub fn noun(&self) -> &'static str {
        match self.axes[..] {
            [axis] => axis.noun(),
            _ => "combination",
        }
    }

    /// What its means are over, and for what its intervals hold.
    pub fn coverage(&self) -> String {
        let cells = self.entries.first().map_or(&[][..], |entry| &entry.cells);
        let workloads = group_by(cells, |cell| &cell.configuration.workload).len();
        let mut over = counted(workloads, "workload");
        if self.settings > workloads {
            over += &format!(" in {} settings", self.settings);
        }
        if !self.left_out.is_empty() {
            over += &format!(" ({} with no result left out)", self.left_out.len());
        }
        let family = match pairs_among(self.ranked) {
            0 => String::new(),
            1 => " The interval is at 95%.".into(),
            pairs => format!(
                " The 95% intervals hold at once for all {pairs} pairs of the {} that were ranked.",
                self.ranked
            ),
        };
        format!("Geometric means over {over}.{}{family}", self.heap_sizes())
    }

    /// Empty unless some are left out.
    pub fn heap_sizes(&self) -> String {
        let sizes = self.heaps.as_ref().map(|heaps| heaps.kept.join(", "));
        sizes.map(|sizes| format!(" Only these heap sizes count: {sizes}.")).unwrap_or_default()
    }

    /// Whether the means cover the heap size of `cell`.
    pub fn covers_heap_of(&self, cell: &Cell) -> bool {
        self.heaps.as_ref().is_none_or(|heaps| heaps.kept.contains(&cell.configuration.heap))
    }
}

pub(crate) fn pairs_among(entries: usize) -> usize {
    entries * entries.saturating_sub(1) / 2
}

impl<'a> Entry<'a> {
    pub fn configuration(&self) -> &'a Configuration {
        &self.cells[0].configuration
    }

    pub fn gap(&self) -> Option<Gap<'a>> {
        self.times.as_ref().err().copied()
    }

    /// The geometric mean of this entry's times as multiples of `other`'s, and what it shows.
    pub fn against(&self, other: &Self, judge: &Judge) -> Result<Contrast, Gap<'a>> {
        let ours = self.times.as_ref().map_err(|gap| *gap)?;
        let theirs = other.times.as_ref().map_err(|gap| *gap)?;
        Ok(judge.contrast(&Vec::from_iter(ours.iter().copied().zip(theirs.iter().copied()))))
    }

    /// The geometric mean of its processor times as multiples of `other`'s, with as wide an interval as a time gets.
    pub fn processor_time_against(&self, other: &Self, judge: &Judge) -> Option<Estimate> {
        let time = |cell: &Cell| cell.outcome.as_ref().ok()?.costs().processor_time;
        let pairs =
            self.cells.iter().zip(&other.cells).map(|(ours, theirs)| time(ours).zip(time(theirs)));
        Some(geometric_mean_ratio(&pairs.collect::<Option<Vec<_>>>()?, judge.confidence))
    }

    /// The geometric mean of its processor time over its elapsed time.
    pub fn processors_used(&self) -> Option<f64> {
        let used = |cell: &&Cell| {
            let measured = cell.outcome.as_ref().ok()?;
            Some((measured.costs().processor_time?.mean / measured.time.mean).ln())
        };
        Some(mean(&self.cells.iter().map(used).collect::<Option<Vec<_>>>()?).exp())
    }

    fn score(&self) -> f64 {
        self.times.as_ref().map_or(f64::INFINITY, |times| times.iter().map(|t| t.mean.ln()).sum())
    }
}
