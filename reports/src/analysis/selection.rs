//! The levels and the baseline that a reader chose, and what that does to a ranking.

use std::collections::HashSet;

use somlab_results::{Axis, Configuration, Part, SOMLAB};

use super::alike::EQUALS;
use super::{Cell, Entry, Ranking};

/// By default, everything and no baseline.
#[derive(Clone, Default)]
pub struct Selection {
    /// For each of [`Axis::ALL`].
    left_out: [HashSet<String>; 7],
    /// An entry's label, or the levels of several axes joined as a label joins them.
    pub baseline: Option<String>,
}

/// The levels of a part, with the VMs among them.
pub fn levels_of(part: &Part, axis: Axis) -> Vec<&str> {
    match axis {
        Axis::Vm => {
            [SOMLAB].into_iter().chain(part.outside_vms.iter().map(String::as_str)).collect()
        }
        _ => part.levels(axis).iter().map(String::as_str).collect(),
    }
}

/// The level, and the strategies that it shows as one.
pub fn members(axis: Axis, level: &str) -> impl Iterator<Item = &str> {
    [level].into_iter().chain(level.split(EQUALS).filter(move |_| axis == Axis::Dispatch))
}

impl Selection {
    pub fn leave_out(&mut self, axis: Axis, level: &str) {
        self.left_out[axis as usize].extend(members(axis, level).map(String::from));
    }

    pub fn has(&self, axis: Axis, level: &str) -> bool {
        !self.left_out[axis as usize].contains(level)
    }

    pub fn admits(&self, configuration: &Configuration) -> bool {
        Axis::ALL.into_iter().all(|axis| self.has(axis, configuration.level(axis)))
    }

    /// The part with only the chosen levels.
    pub fn narrow(&self, part: &Part) -> Part {
        let mut part = part.clone();
        for (axis, levels) in [
            (Axis::Workload, &mut part.workloads),
            (Axis::Vm, &mut part.outside_vms),
            (Axis::Dispatch, &mut part.dispatch),
            (Axis::Gc, &mut part.gc),
            (Axis::Heap, &mut part.heap),
            (Axis::Tier, &mut part.tier),
            (Axis::Disabled, &mut part.disabled),
        ] {
            levels.retain(|level| self.has(axis, level));
        }
        part.sweeps.retain_mut(|sweep| {
            let before = sweep.points.len();
            sweep.points.retain(|point| self.has(sweep.axis, &point.level));
            sweep.points.len() >= before.min(2)
        });
        part
    }

    /// Ranks `axes` over the chosen settings. `cells` are all of a part, chosen or not.
    ///
    /// An entry that is left out is still ranked, and only then hidden. A reader chooses after seeing
    /// the results, so the intervals must go on allowing for every pair that was measured.
    pub fn rank<'a>(&self, cells: &[&'a Cell<'a>], axes: &[Axis], margin: f64) -> Ranking<'a> {
        let (of_entries, of_settings): (Vec<_>, Vec<_>) =
            Axis::ALL.into_iter().partition(|axis| *axis == Axis::Vm || axes.contains(axis));
        let has_all = |axes: &[Axis], it: &Configuration| {
            axes.iter().all(|&axis| self.has(axis, it.level(axis)))
        };
        let counts = |cell: &&Cell| {
            (axes.contains(&Axis::Vm) || !cell.configuration.is_outside())
                && has_all(&of_settings, &cell.configuration)
        };
        let mut ranking =
            Ranking::new(&Vec::from_iter(cells.iter().copied().filter(counts)), axes, margin);
        let before = ranking.entries.len();
        ranking.entries.retain(|entry| has_all(&of_entries, entry.configuration()));
        ranking.hides_entries = ranking.entries.len() < before;
        let baseline = self.baseline_among(&ranking).filter(|entry| entry.gap().is_none());
        ranking.baseline = baseline.map(|entry| entry.label.clone());
        ranking
    }

    /// The entry all of whose levels the baseline names.
    pub fn baseline_among<'r, 'a>(&self, ranking: &'r Ranking<'a>) -> Option<&'r Entry<'a>> {
        let baseline = self.baseline.as_ref()?;
        let words = Vec::from_iter(baseline.split('/').map(str::trim));
        let is_named = |entry: &&Entry| {
            let mut levels =
                ranking.axes.iter().map(|&axis| (axis, entry.configuration().level(axis)));
            levels.all(|(axis, level)| {
                level.is_empty()
                    || words.contains(&&*axis.describe(level))
                    || members(axis, level).any(|name| words.contains(&name))
                    || (axis, level) == (Axis::Vm, SOMLAB) && ranking.axes.len() > 1
            })
        };
        let exact = ranking.entries.iter().find(|entry| entry.label == *baseline);
        exact.or_else(|| ranking.entries.iter().find(is_named))
    }
}
