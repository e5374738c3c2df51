//! Why one program takes another time under B than under A.
//!
//! Each process splits the time of its mean iteration into [parts](Part) that add up to it. So the
//! parts' differences add up to the whole one. `docs/profiling.md` describes the method.

mod folders;
mod output;
mod page;
mod sentence;

use std::collections::{BTreeMap, BTreeSet};

pub use self::folders::explain_results;
pub use self::output::{to_text, write_explanations};
use crate::profile::{CallTree, Part};
use crate::stats::{Contrast, Estimate, Judge, Sample};

/// A site, its method, and the kind of work that the VM did there.
type Site = (String, String, &'static str);

/// The nanoseconds of one process's mean iteration.
#[derive(Clone, Debug, Default)]
pub struct Process {
    pub parts: BTreeMap<Part, f64>,
    /// With the work that the VM did for each.
    methods: BTreeMap<String, f64>,
    sites: BTreeMap<Site, f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Side {
    /// Its settings, or whatever else tells it from the other.
    pub label: String,
    pub processes: Vec<Process>,
    /// The sum of the processes' mean iterations, if they were sampled.
    tree: Option<CallTree>,
}

/// What has been measured of one program.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    pub subject: String,
    pub sides: [Side; 2],
    /// How it was measured.
    pub notes: Vec<String>,
    pub cautions: Vec<String>,
    /// The counters that differ, for an iteration under A and under B.
    pub counts: Vec<(String, [f64; 2])>,
    /// The command that measures it again, before and after the place for `--invocations`.
    pub command: [String; 2],
    /// If nothing was sampled, a command that would split the rest.
    pub sampling_command: Option<String>,
}

/// One share of the time, under A and under B.
#[derive(Clone, Debug)]
pub struct Row<K> {
    pub key: K,
    samples: [Sample; 2],
    /// B's time less A's. The intervals of a table's rows hold all at once.
    pub difference: Estimate,
}

pub struct Explanation {
    pub pair: Pair,
    judge: Judge,
    /// B's time over A's.
    pub contrast: Contrast,
    pub whole: Row<()>,
    pub parts: Vec<Row<Part>>,
    /// These two have their largest differences first.
    pub methods: Vec<Row<String>>,
    pub sites: Vec<Row<Site>>,
}

impl Side {
    pub fn new(label: String) -> Self {
        Self { label, ..Self::default() }
    }

    /// Adds a process whose samples cover that many iterations.
    pub fn add_sampled(&mut self, tree: &CallTree, iterations: u32) {
        let (mut process, weight) = (Process::default(), f64::from(iterations).recip());
        for stack in tree.stacks() {
            let (part, time) = (stack.part(), stack.nanoseconds * weight);
            if let Some((site, method)) = stack.site() {
                *process.sites.entry((site.into(), method.into(), part.family())).or_default() +=
                    time;
            }
            if let Some(method) = stack.methods().next_back() {
                *process.methods.entry(method.into()).or_default() += time;
            }
            *process.parts.entry(part).or_default() += time;
        }
        self.processes.push(process);
        self.tree.get_or_insert_default().merge(tree, weight);
    }

    fn sample(&self, time: impl Fn(&Process) -> f64) -> Sample {
        Sample::of(&Vec::from_iter(self.processes.iter().map(time))).expect("a side has a process")
    }
}

impl<K> Row<K> {
    fn new(key: K, samples: [Sample; 2], confidence: f64) -> Self {
        Self { key, samples, difference: samples[1].minus(&samples[0], confidence) }
    }

    pub fn means(&self) -> [f64; 2] {
        self.samples.map(|sample| sample.mean)
    }

    pub fn is_sure(&self) -> bool {
        self.difference.excludes(0.0)
    }
}

impl Pair {
    fn is_sampled(&self) -> bool {
        self.sides.iter().all(|side| side.tree.is_some())
    }

    /// A row for each key that any process has. `tables` is how many such are to hold at once.
    fn rows<K: Ord + Clone>(
        &self,
        times: impl Fn(&Process) -> &BTreeMap<K, f64>,
        tables: usize,
    ) -> Vec<Row<K>> {
        let processes = self.sides.iter().flat_map(|side| &side.processes);
        let keys = BTreeSet::from_iter(processes.flat_map(|process| times(process).keys()));
        let confidence = Judge::new(0.0, keys.len() * tables).confidence;
        let row = |key: &K| {
            let time = |process: &Process| times(process).get(key).copied().unwrap_or(0.0);
            Row::new(key.clone(), self.sides.each_ref().map(|side| side.sample(time)), confidence)
        };
        keys.into_iter().map(row).collect()
    }
}

fn largest_first<K>(mut rows: Vec<Row<K>>) -> Vec<Row<K>> {
    rows.sort_by(|left, right| {
        right.difference.value.abs().total_cmp(&left.difference.value.abs())
    });
    rows
}

/// Each side needs a process. Two times are the same if they surely differ by less than the share `margin`.
pub fn explain(pairs: Vec<Pair>, margin: f64) -> Vec<Explanation> {
    let (count, judge) = (pairs.len(), Judge::new(margin, pairs.len()));
    let explain = |pair: Pair| {
        let [a, b] = pair.sides.each_ref().map(|side| side.sample(|it| it.parts.values().sum()));
        Explanation {
            judge,
            contrast: judge.contrast(&[(b, a)]),
            whole: Row::new((), [a, b], judge.confidence),
            parts: pair.rows(|process| &process.parts, count),
            methods: largest_first(pair.rows(|process| &process.methods, count)),
            sites: largest_first(pair.rows(|process| &process.sites, count)),
            pair,
        }
    };
    pairs.into_iter().map(explain).collect()
}
