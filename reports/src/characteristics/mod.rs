//! What kind of program each workload is, and how far they differ. `docs/suite.md` defines it all.

mod columns;
mod diversity;
mod page;

use std::collections::BTreeMap;

use somlab_results::Failure;

pub use self::page::{check_folder, write_characteristics};

/// Survival and old-to-young stores are measured with a nursery of this size.
pub const NURSERY_BYTES: u64 = 1 << 20;
/// The multiples of its minimum heap at which a workload is timed.
pub const TIGHT: u64 = 2;
pub const ROOMY: u64 = 6;
/// A site that sees this many classes is megamorphic.
pub const MEGAMORPHIC: u64 = 5;

#[derive(Clone, Debug, Default)]
pub struct Characteristics {
    pub workload: String,
    pub counts: Option<Counts>,
    pub minimum_heap: Option<u64>,
    pub tight: Option<InHeap>,
    pub roomy: Option<InHeap>,
    /// Why it could not be counted, or searched for its minimum heap.
    pub failure: Option<Failure>,
    /// Why other figures are missing.
    pub notes: Vec<String>,
}

/// Those of one iteration. They are the same in every run.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub allocated_bytes: f64,
    /// Bytes allocated so far, and bytes live.
    pub live: Vec<(f64, f64)>,
    /// By their size in bytes.
    pub objects_by_size: BTreeMap<u64, f64>,
    /// `None` if the nursery never filled.
    pub survival: Option<f64>,
    pub pointer_stores: f64,
    pub old_to_young_stores: f64,
    pub methods_run: f64,
    pub classes_run: f64,
    pub classes_allocated: f64,
    /// By how many classes of receiver the site saw.
    pub sites_by_degree: BTreeMap<u64, f64>,
    pub sends_by_degree: BTreeMap<u64, f64>,
}

/// The mean iteration in native code, in a heap of fixed size.
#[derive(Clone, Copy, Debug)]
pub struct InHeap {
    /// Without compiling, unless the program times itself.
    pub time_ns: f64,
    /// `None` for a program that times itself.
    pub paused_ns: Option<f64>,
    pub collections: f64,
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The sum of the counts whose key is at least `least`.
fn total_from(counts: &BTreeMap<u64, f64>, least: u64) -> f64 {
    counts.range(least..).fold(0.0, |total, (_, count)| total + count)
}

fn share_from(counts: &BTreeMap<u64, f64>, least: u64) -> Option<f64> {
    ratio(total_from(counts, least), total_from(counts, 0))
}

impl Counts {
    pub fn peak_live(&self) -> f64 {
        self.live.iter().map(|&(_, bytes)| bytes).fold(0.0, f64::max)
    }

    /// Over time, which is counted in bytes allocated.
    fn mean_live(&self) -> f64 {
        let area = |pair: &[(f64, f64)]| (pair[1].0 - pair[0].0) * pair[0].1.midpoint(pair[1].1);
        let length = self.live.last().map_or(0.0, |&(allocated, _)| allocated);
        ratio(self.live.windows(2).map(area).sum(), length).unwrap_or(self.peak_live())
    }

    fn objects(&self) -> f64 {
        total_from(&self.objects_by_size, 0)
    }

    fn sends(&self) -> f64 {
        total_from(&self.sends_by_degree, 0)
    }

    fn mean_size(&self) -> Option<f64> {
        ratio(self.allocated_bytes, self.objects())
    }

    /// The least size that the given share of the objects do not exceed.
    fn size_quantile(&self, share: f64) -> Option<f64> {
        let (wanted, mut seen) = (share * self.objects(), 0.0);
        let reaches = |(_, count): &(&u64, &f64)| {
            seen += **count;
            seen >= wanted
        };
        self.objects_by_size.iter().find(reaches).map(|(&size, _)| size as f64)
    }

    fn per_thousand_sends(&self, count: f64) -> Option<f64> {
        ratio(1000.0 * count, self.sends())
    }
}
