//! What a test or an observation measures, and the configurations that it reads for that.

use serde::Deserialize;
use somlab_results::requests::{PERCENTILES, latency_metric};
use somlab_results::{Axis, Configuration, Experiment, Part, metric};

use crate::units::Unit;

pub(super) const LONGEST_PAUSE: &str = "longest_pause";
pub(super) const TIME_OUTSIDE_PAUSES: &str = "time_outside_pauses";
pub(super) const TIME_OUTSIDE_COMPILER: &str = "time_outside_compiler";
pub(super) const TIME_OUTSIDE_BOTH: &str = "time_outside_pauses_and_compiler";
/// The budget that a configuration's `heap` came to.
pub(super) const HEAP_BYTES: &str = "heap_bytes";

pub(super) fn is_time(name: &str) -> bool {
    let derived = [LONGEST_PAUSE, TIME_OUTSIDE_PAUSES, TIME_OUTSIDE_COMPILER, TIME_OUTSIDE_BOTH];
    let recorded = [metric::TIME, metric::CPU_TIME, metric::GC_TIME, metric::PAUSE];
    recorded.contains(&name) || derived.contains(&name) || is_latency(name)
}

/// Whether it is a percentile of the requests as they were served.
pub(super) fn is_latency(name: &str) -> bool {
    PERCENTILES.iter().any(|(_, percentile)| name == latency_metric(percentile, None))
}

/// A metric of the one configuration that has the given levels.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    /// Counters are summed. A control has none of its own.
    #[serde(default)]
    pub metric: Vec<String>,
    #[serde(default)]
    pub per: Vec<String>,
    pub workload: Option<String>,
    pub dispatch: Option<String>,
    pub gc: Option<String>,
    pub heap: Option<String>,
    pub tier: Option<String>,
    pub disable: Option<String>,
}

/// A figure for each workload of a part, and the way to make one figure of them all.
#[derive(Clone, Copy)]
pub(super) struct Measure<'a> {
    pub part: Option<&'a str>,
    pub of: &'a Figure,
    pub over: Option<&'a Figure>,
    /// In place of their mean: the greatest over the least, among this share of the workloads.
    pub spread: Option<f64>,
}

/// What a measure compares for one workload.
pub(super) struct Pairing {
    pub workload: String,
    pub of: Configuration,
    pub over: Option<Configuration>,
}

impl Measure<'_> {
    pub fn unit(self) -> Unit {
        if self.spread.is_some() { Unit::Ratio } else { self.unit_of_workload() }
    }

    pub fn unit_of_workload(self) -> Unit {
        match (self.over, self.of.per.is_empty()) {
            (Some(_), _) => Unit::Ratio,
            (None, _) if self.of.is_timed() => Unit::Nanoseconds,
            (None, false) => Unit::Share,
            (None, true) => Unit::of(&self.of.metric[0]),
        }
    }

    pub fn check(self, experiment: &Experiment) -> Result<(), String> {
        let figures = || [self.of].into_iter().chain(self.over);
        figures().try_for_each(Figure::check)?;
        if figures().flat_map(|figure| &figure.per).any(|name| is_time(name)) {
            return Err("`per` takes only counters".into());
        }
        let (is_timed, is_spread) = (self.of.is_timed(), self.spread.is_some());
        let has_per = figures().any(|figure| !figure.per.is_empty());
        if is_spread != (is_timed && has_per) || (is_spread && self.over.is_some()) {
            return Err(
                "`spread = true` and a time with `per` need each other, and no `over`".into()
            );
        }
        if !is_spread && self.over.map_or(is_timed, |over| over.is_timed() != is_timed) {
            return Err("a time can be judged only as a ratio to another time".into());
        }
        if (!is_timed || has_per) && !experiment.counts && !experiment.profile {
            return Err("it needs counters, but the experiment has counts = false".into());
        }
        let is_alone = |pairing: &Pairing| pairing.over.as_ref() == Some(&pairing.of);
        match self.pairings(experiment)?.iter().any(is_alone) && is_timed {
            true => Err("the two times must be of different configurations".into()),
            false => Ok(()),
        }
    }

    pub fn part_in(self, experiment: &Experiment) -> Result<&Part, &'static str> {
        let is_wanted = |title: &str| self.part.is_none_or(|wanted| wanted == title);
        let part = experiment.parts.iter().find(|part| is_wanted(&part.title));
        part.ok_or("no part has the title that `part` gives")
    }

    pub fn pairings(self, experiment: &Experiment) -> Result<Vec<Pairing>, String> {
        let part = self.part_in(experiment)?;
        let workloads = match &self.of.workload {
            Some(workload) => std::slice::from_ref(workload),
            None => &part.workloads,
        };
        let all = experiment.configurations();
        let pair = |workload: &String| {
            Ok(Pairing {
                workload: workload.clone(),
                of: self.of.select(workload, &all)?,
                over: self.over.map(|over| over.select(workload, &all)).transpose()?,
            })
        };
        match self.over.is_some_and(|over| over.workload.is_some()) && workloads.len() > 1 {
            // The ratios would share a denominator, which their interval does not allow for.
            true => Err("if `over` names a workload, so must `of`".into()),
            false => workloads.iter().map(pair).collect(),
        }
    }
}

impl Figure {
    pub(super) fn is_timed(&self) -> bool {
        self.metric.iter().any(|name| is_time(name))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        match self.metric.len() {
            0 => Err("`metric` is empty".into()),
            2.. if self.is_timed() => Err("a time cannot be summed".into()),
            _ => Ok(()),
        }
    }

    /// With the levels of `base` where it names none.
    pub(super) fn inheriting(&self, base: &Self) -> Self {
        let level = |own: &Option<String>, base: &Option<String>| own.clone().or(base.clone());
        Self {
            metric: self.metric.clone(),
            per: self.per.clone(),
            workload: level(&self.workload, &base.workload),
            dispatch: level(&self.dispatch, &base.dispatch),
            gc: level(&self.gc, &base.gc),
            heap: level(&self.heap, &base.heap),
            tier: level(&self.tier, &base.tier),
            disable: level(&self.disable, &base.disable),
        }
    }

    pub(super) fn select(
        &self,
        workload: &str,
        all: &[Configuration],
    ) -> Result<Configuration, String> {
        let wanted = [
            (Axis::Workload, self.workload.as_deref().or(Some(workload))),
            (Axis::Dispatch, self.dispatch.as_deref()),
            (Axis::Gc, self.gc.as_deref()),
            (Axis::Heap, self.heap.as_deref()),
            (Axis::Tier, self.tier.as_deref()),
            (Axis::Disabled, self.disable.as_deref()),
        ];
        let wanted =
            Vec::from_iter(wanted.into_iter().filter_map(|(axis, level)| Some((axis, level?))));
        let fits =
            |one: &&Configuration| wanted.iter().all(|&(axis, level)| one.level(axis) == level);
        match Vec::from_iter(all.iter().filter(fits))[..] {
            [only] => Ok(only.clone()),
            ref found => {
                let levels = Vec::from_iter(wanted.iter().map(|(_, level)| *level)).join(" / ");
                Err(format!(
                    "{levels} must pick one configuration, but picks {}; \
                     `somlab compare FILE --dry-run` spells the levels",
                    found.len()
                ))
            }
        }
    }
}
