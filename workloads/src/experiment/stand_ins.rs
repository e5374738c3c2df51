//! An experiment again, with other programs in the place of the suite.

use std::collections::HashSet;

use somlab_results::{Axis, Experiment, MOST_CONFIGURATIONS, Part};

use super::{Plan, sweep};
use crate::job::Timing;
use crate::{Error, suite};

const UNWARMED_NOTE: &str = "An outside program whose `timing` is `whole` or `rebench` is counted \
    from its start, with empty caches, even where a claim leaves out the suite's first iterations.";

pub(crate) fn has_the_suite(part: &Part) -> bool {
    let names =
        HashSet::<&str>::from_iter(part.workloads.iter().flat_map(|it| it.split(':').next()));
    suite().iter().all(|application| names.contains(&*application.name))
}

impl Plan {
    /// The parts that have the whole suite, with the workloads of `others` instead. Nothing else of
    /// `others` matters but a longer time limit, so that both are measured alike.
    pub(crate) fn with_workloads_of(&self, others: &Self) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        let workloads = others.experiment.parts.iter().flat_map(|part| part.workloads.clone());
        let workloads = Vec::from_iter(workloads.filter(|it| seen.insert(it.clone())));
        let replace = |part: &Part| {
            let kept = part.sweeps.iter().filter(|sweep| sweep.axis != Axis::Workload).cloned();
            let sweeps = sweep::of_options(Axis::Workload, &workloads).into_iter().chain(kept);
            Part { workloads: workloads.clone(), sweeps: sweeps.collect(), ..part.clone() }
        };
        let parts = self.experiment.parts.iter().filter(|part| has_the_suite(part));
        let mut experiment = Experiment {
            parts: parts.map(replace).collect(),
            timeout_seconds: self.experiment.timeout_seconds.max(others.experiment.timeout_seconds),
            inputs: others.experiment.inputs.clone(),
            sources: others.experiment.sources.clone(),
            notes: Vec::new(),
            ..self.experiment.clone()
        };
        if experiment.parts.iter().map(Part::size).sum::<usize>() > MOST_CONFIGURATIONS {
            let problem = format!("the programs make over {MOST_CONFIGURATIONS} configurations");
            return Err(Error::BadExperiment(problem));
        }
        experiment.inputs.retain(|name, _| name.starts_with("program "));
        if others.workloads.values().any(|program| program.timing != Timing::Iterate) {
            experiment.notes.push(UNWARMED_NOTE.into());
        }
        let mut plan = Self {
            experiment,
            seed: self.seed,
            folder: others.folder.clone(),
            workloads: others.workloads.clone(),
            outside_vms: Vec::new(),
            default_dispatch: self.default_dispatch.clone(),
        };
        plan.record_how_whole_programs_are_timed();
        Ok(plan)
    }
}
