//! `manifest.json`: what was asked for, and which build measured it on which machine.

mod term;
mod version_1;

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

pub use self::term::{Term, TermParameter};
use super::{Axis, Configuration, RunKind, SOMLAB};
use crate::Error;

pub const FORMAT_VERSION: u32 = 2;
pub const MOST_CONFIGURATIONS: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// As it was stored, since the measurements of an old folder keep their old meaning.
    pub format_version: u32,
    /// When measuring began, in RFC 3339.
    pub started: String,
    pub command: String,
    pub experiment: Experiment,
    /// Seeds the order of runs.
    pub seed: u64,
    pub build: Build,
    pub strategies: Strategies,
    /// What the experiment's names stand for. Older results have none.
    #[serde(default)]
    pub terms: Vec<Term>,
    /// The machine that began the measuring.
    pub machine: Machine,
    /// Machines that took it up later, if they had another number of cores.
    #[serde(default)]
    pub resumed_on: Vec<Machine>,
    /// The slice of the experiment that this folder holds, if not all of it.
    pub shard: Option<Shard>,
    /// In a merged folder, the machine that measured each shard.
    pub merged_from: Vec<Host>,
    /// What `1x` stands for, by workload.
    pub minimum_heaps: BTreeMap<String, OneX>,
    /// Whether every run that the experiment calls for has an outcome.
    pub finished: bool,
    /// How many rows `results.csv` had when the experiment finished.
    #[serde(default)]
    pub rows: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OneX {
    /// The workload ran in these bytes, and exhausted a heap that was a little smaller.
    Minimum(u64),
    /// It ran in these bytes, but a smaller heap could not be tried or timed out.
    Bound { at_most: u64 },
}

/// An experiment with its defaults filled in and its sweeps expanded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub parts: Vec<Part>,
    pub invocations: u32,
    pub max_invocations: u32,
    pub precision: Option<f64>,
    pub budget_seconds: Option<f64>,
    pub iterations: u32,
    pub warmup: Warmup,
    pub timeout_seconds: f64,
    /// Whether each configuration also gets a run with probes on.
    pub counts: bool,
    /// Whether each configuration also gets a run under callgrind.
    pub instructions: bool,
    /// Whether each interpreted configuration also gets a run under the profiler.
    #[serde(default)]
    pub profile: bool,
    /// Times that surely differ by no more than this share are called the same.
    #[serde(default = "default_margin")]
    pub margin: f64,
    /// Whether dispatch strategies whose counts are all equal are reported as one.
    #[serde(default)]
    pub fold_alike: bool,
    /// `1x` is the greatest of a workload's minimum heaps under these collectors.
    pub heap_baseline: Vec<String>,
    /// A digest of each of the user's programs and outside VMs, so that an edit is noticed.
    pub inputs: BTreeMap<String, String>,
    /// What each of the user's programs is made of.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, Sources>,
    /// What the experiment leaves out, in sentences for the reader.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    pub dialect: String,
    /// The classes of its class path, and then what it loads, in order.
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    /// XXH64 of its bytes.
    pub digest: String,
}

fn default_margin() -> f64 {
    Experiment::DEFAULT_MARGIN
}

impl Default for Experiment {
    /// Nothing to measure, and the settings of a file that names none.
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            invocations: 10,
            max_invocations: 10,
            precision: None,
            budget_seconds: None,
            iterations: 10,
            warmup: Warmup::Detect,
            timeout_seconds: 60.0,
            counts: true,
            instructions: false,
            profile: false,
            margin: Self::DEFAULT_MARGIN,
            fold_alike: false,
            heap_baseline: Vec::new(),
            inputs: BTreeMap::new(),
            sources: BTreeMap::new(),
            notes: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Warmup {
    Detect,
    Discard(u32),
}

/// A product of lists, compared within itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub title: String,
    pub workloads: Vec<String>,
    pub dispatch: Vec<String>,
    pub gc: Vec<String>,
    pub heap: Vec<String>,
    pub tier: Vec<String>,
    pub disabled: Vec<String>,
    pub outside_vms: Vec<String>,
    pub sweeps: Vec<Sweep>,
}

/// Levels of one axis that differ in a number, and so can be drawn along a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub axis: Axis,
    /// What the number is, such as `degree`.
    pub quantity: String,
    pub in_bytes: bool,
    pub points: Vec<SweepPoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    pub level: String,
    /// The level without the swept number. Points of one family lie on one line.
    pub family: String,
    pub value: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    pub compiler: String,
    pub target: String,
    pub profile: String,
    /// A digest of the executable.
    pub fingerprint: String,
}

/// What the build offers. A strategy's place in its list decides its colour.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strategies {
    pub dispatch: Vec<String>,
    pub gc: Vec<String>,
    pub optimizations: Vec<String>,
    pub default_dispatch: String,
    pub default_gc: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: usize,
    pub os: String,
    pub arch: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    pub shard: Shard,
    pub machine: Machine,
    pub seed: u64,
}

/// Slice `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Manifest {
    pub(super) fn load(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |error| Error::invalid(path, error);
        let Versioned { format_version } = serde_json::from_str(text).map_err(malformed)?;
        if !(1..=FORMAT_VERSION).contains(&format_version) {
            let problem = format!(
                "the format is version {format_version}; this build reads 1 to {FORMAT_VERSION}"
            );
            return Err(Error::invalid(path, problem));
        }
        let mut manifest: Self = serde_json::from_str(text).map_err(malformed)?;
        if format_version == 1 {
            version_1::mark_floors(&mut manifest);
        }
        let sizes = manifest.experiment.parts.iter().map(Part::size);
        if sizes.fold(0, usize::saturating_add) > MOST_CONFIGURATIONS {
            let problem = format!("the experiment has over {MOST_CONFIGURATIONS} configurations");
            return Err(Error::invalid(path, problem));
        }
        if !Experiment::MARGINS.contains(&manifest.experiment.margin) {
            let (least, most) = Experiment::MARGINS.into_inner();
            return Err(Error::invalid(path, format!("`margin` must be from {least} to {most}")));
        }
        Ok(manifest)
    }

    /// The bytes that `1x` stands for in the heaps of `workload`, once they are known.
    pub fn one_x(&self, workload: &str) -> Option<u64> {
        let (OneX::Minimum(bytes) | OneX::Bound { at_most: bytes }) =
            self.minimum_heaps.get(workload)?;
        Some(*bytes)
    }

    pub fn set_one_x(&mut self, workload: &str, bytes: u64, is_minimum: bool) {
        let heap = if is_minimum { OneX::Minimum(bytes) } else { OneX::Bound { at_most: bytes } };
        self.minimum_heaps.insert(workload.into(), heap);
    }

    /// Each kind of machine that measured, once.
    pub fn machines(&self) -> Vec<&Machine> {
        let hosts = self.merged_from.iter().map(|host| &host.machine);
        let all = [&self.machine].into_iter().chain(hosts).chain(&self.resumed_on);
        let mut seen = HashSet::new();
        all.filter(|&machine| seen.insert(machine)).collect()
    }

    /// Why the measurements of `self` must not be pooled with those of `other`, if so.
    pub fn conflict_with(&self, other: &Self) -> Option<&'static str> {
        if self.format_version != other.format_version {
            Some("another version of somlab")
        } else if self.experiment.inputs != other.experiment.inputs {
            Some("another experiment, or of programs that have since changed")
        } else if self.experiment != other.experiment {
            Some("another experiment")
        } else if self.build != other.build {
            Some("another build of somlab")
        } else {
            None
        }
    }
}

impl Experiment {
    pub const DEFAULT_MARGIN: f64 = 0.05;
    pub const MARGINS: RangeInclusive<f64> = 0.001..=0.5;

    pub fn has_runs_of(&self, kind: RunKind) -> bool {
        match kind {
            RunKind::Timed => true,
            RunKind::Counted => self.counts,
            RunKind::Callgrind => self.instructions,
            RunKind::Profiled => self.profile,
        }
    }

    /// The iterations to discard where no timings may decide it.
    pub fn fixed_warmup(&self) -> u32 {
        match self.warmup {
            Warmup::Discard(count) => count,
            // Counts show only the first iteration's warm-up: compiling, and filling caches.
            Warmup::Detect => u32::from(self.iterations > 1),
        }
    }

    /// How many iterations a report may discard, of a process that runs them all.
    pub fn possible_warmups(&self) -> RangeInclusive<u32> {
        match self.warmup {
            Warmup::Discard(count) => count..=count,
            Warmup::Detect => 0..=self.iterations / 2,
        }
    }

    /// Every configuration once, though parts may share some.
    pub fn configurations(&self) -> Vec<Configuration> {
        let mut seen = HashSet::new();
        let all = self.parts.iter().flat_map(Part::configurations);
        all.filter(|configuration| seen.insert(configuration.clone())).collect()
    }

    /// The configurations of one shard. Every size of a workload goes to the same shard, so no
    /// ratio ever spans two machines.
    pub fn configurations_in(&self, shard: Option<Shard>) -> Vec<Configuration> {
        let mut configurations = self.configurations();
        if let Some(Shard { index, count }) = shard {
            let mut places = BTreeMap::new();
            configurations.retain(|configuration| {
                let name = configuration.workload.split(':').next().unwrap_or_default();
                let next = places.len() as u32;
                let place = *places.entry(name.to_owned()).or_insert(next);
                place % count.max(1) + 1 == index
            });
        }
        configurations
    }
}

impl Part {
    /// The levels that somlab itself runs along `axis`.
    pub fn levels(&self, axis: Axis) -> &[String] {
        match axis {
            Axis::Workload => &self.workloads,
            Axis::Vm => &[],
            Axis::Dispatch => &self.dispatch,
            Axis::Gc => &self.gc,
            Axis::Heap => &self.heap,
            Axis::Tier => &self.tier,
            Axis::Disabled => &self.disabled,
        }
    }

    /// How many configurations it has, without making them. An empty list counts as one.
    pub fn size(&self) -> usize {
        let levels = |axis| self.levels(axis).len().max(1);
        let settings = Axis::ALL.into_iter().filter(|&axis| axis != Axis::Workload).map(levels);
        let systems =
            settings.fold(1, usize::saturating_mul).saturating_add(self.outside_vms.len());
        systems.saturating_mul(levels(Axis::Workload))
    }

    /// The axes, other than the workload, along which configurations differ.
    pub fn varying_axes(&self) -> Vec<Axis> {
        let varies = |&axis: &Axis| match axis {
            Axis::Workload => false,
            Axis::Vm => !self.outside_vms.is_empty(),
            _ => self.levels(axis).len() > 1,
        };
        Axis::ALL.into_iter().filter(varies).collect()
    }

    pub fn configurations(&self) -> Vec<Configuration> {
        let on = |vm: &str| Configuration::default().with(Axis::Vm, vm);
        let mut systems = vec![on(SOMLAB)];
        for axis in [Axis::Dispatch, Axis::Gc, Axis::Heap, Axis::Tier, Axis::Disabled] {
            let levels = self.levels(axis);
            let vary = |system: Configuration| {
                levels.iter().map(move |level| system.clone().with(axis, level))
            };
            systems = systems.into_iter().flat_map(vary).collect();
        }
        systems.extend(self.outside_vms.iter().map(|vm| on(vm)));
        let pairs = self.workloads.iter().flat_map(|w| systems.iter().map(move |s| (w, s)));
        pairs.map(|(workload, system)| system.clone().with(Axis::Workload, workload)).collect()
    }
}

impl Machine {
    /// Whether the two differ at most in their cores, which a batch system deals out anew to each job.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.cpu, &self.os, &self.arch) == (&other.cpu, &other.os, &other.arch)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { cpu, cores, os, arch } = self;
        write!(f, "{cpu}, {cores} core{}, {os} on {arch}", if *cores == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(k, n)| Some(Self { index: k.parse().ok()?, count: n.parse().ok()? }))
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("a shard is K/N with K from 1 to N, such as 2/4")
    }
}
