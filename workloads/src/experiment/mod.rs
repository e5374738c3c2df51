//! From an experiment file to a plan that can be run. `docs/experiments.md` describes the format.

mod file;
mod heap;
mod programs;
mod resolve;
mod settings;
mod stand_ins;
mod standard;
mod sweep;

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use somlab_results::{
    Configuration, Experiment, GROWING_HEAP, INTERPRETER, NOTHING_DISABLED, RunKind, SOMLAB,
};
use somlab_strategies::Registry;
pub(crate) use stand_ins::has_the_suite;
pub(crate) use sweep::{expand, split};
use toml::Spanned;

use self::file::{ExperimentFile, Mistake};
pub(crate) use self::heap::Heap;
use self::programs::OutsideVm;
pub use self::settings::{Settings, Subject};
use crate::job::{Job, Program, Timing};
use crate::launch::{Task, VALGRIND};
use crate::{Error, provenance, suite};

/// In a list of workloads or strategies, stands for every one.
const ALL: &str = "all";

/// A checked experiment, and the means to run each of its configurations.
pub struct Plan {
    pub experiment: Experiment,
    pub(crate) seed: Option<u64>,
    /// Where the file is: its paths start here, and its programs run here.
    folder: PathBuf,
    workloads: HashMap<String, Program>,
    outside_vms: Vec<OutsideVm>,
    default_dispatch: String,
}

impl Plan {
    /// The survey: which dispatch strategy, and which collector.
    pub fn standard(registry: &Registry) -> Result<Self, Error> {
        let text = standard::experiment(&provenance::strategies(registry));
        let mut plan = Self::parse(&text, Path::new("the standard experiment"), registry)?;
        plan.experiment.notes = vec![standard::NOTE.into()];
        Ok(plan)
    }

    /// What `somlab check` measures unless it is given a file.
    pub fn gate(registry: &Registry) -> Result<Self, Error> {
        let text = include_str!("../../experiments/gate.toml");
        Self::parse(text, Path::new("the standard gate"), registry)
    }

    pub fn load(path: &Path, registry: &Registry) -> Result<Self, Error> {
        Self::parse(&read_file(path)?, path, registry)
    }

    /// Workloads under the given collectors. An empty list stands for all.
    pub fn of_lists(
        workloads: &[String],
        gc: &[String],
        registry: &Registry,
    ) -> Result<Self, Error> {
        Self::of_operands(workloads, &[], gc, registry)
    }

    /// As `of_lists`, with what to load before each workload that is a program's path.
    pub fn of_operands(
        workloads: &[String],
        load: &[PathBuf],
        gc: &[String],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let list = |entries: &[String]| {
            let all = [ALL.to_owned()];
            let entries = if entries.is_empty() { &all } else { entries };
            Some(Spanned::new(
                0..0,
                entries.iter().map(|e| Spanned::new(0..0, e.clone())).collect(),
            ))
        };
        let load = load.iter().map(|path| Spanned::new(0..0, path.clone())).collect();
        let file =
            ExperimentFile { workloads: list(workloads), gc: list(gc), load, ..Default::default() };
        resolve::resolve(&file, ".".into(), registry)
            .map_err(|mistake| Error::BadExperiment(mistake.problem))
    }

    pub(crate) fn parse(text: &str, path: &Path, registry: &Registry) -> Result<Self, Error> {
        Self::resolve(&parse_toml(text, path)?, text, path, registry)
    }

    /// As `parse`, with `stand_in` for each entry that names the whole suite.
    pub(crate) fn with_suite_as(
        stand_in: &str,
        text: &str,
        path: &Path,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let mut file: ExperimentFile = parse_toml(text, path)?;
        let lists = file.part.iter_mut().map(|part| &mut part.workloads);
        let lists = lists.chain([&mut file.workloads]).flatten();
        for entry in lists.flat_map(Spanned::get_mut).map(Spanned::get_mut) {
            if suite::expand(entry.clone()).len() > 1 {
                stand_in.clone_into(entry);
            }
        }
        Self::resolve(&file, text, path, registry)
    }

    fn resolve(
        file: &ExperimentFile,
        text: &str,
        path: &Path,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let mut folder = path::absolute(path).map_err(|error| unreadable(path, error))?;
        folder.pop();
        resolve::resolve(file, folder, registry)
            .map_err(|mistake| Error::BadExperiment(describe(&mistake, text, path)))
    }

    /// Gives every configuration exactly `count` timed processes, whatever the file says.
    pub fn set_invocations(&mut self, count: u32) -> Result<(), Error> {
        let experiment = &mut self.experiment;
        let configurations = experiment.configurations().len().max(1);
        let most = (resolve::MOST_INVOCATIONS as usize).min(resolve::MOST_RUNS / configurations);
        if !(1..=most).contains(&(count as usize)) {
            let problem = format!("--invocations must be from 1 to {most} for this experiment");
            return Err(Error::BadExperiment(problem));
        }
        (experiment.invocations, experiment.max_invocations) = (count, count);
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn program(&self, workload: &str) -> &Program {
        &self.workloads[workload]
    }

    /// The configuration under which to search for a workload's `1x`.
    pub(crate) fn heap_baseline(&self, workload: &str, gc: &str) -> Configuration {
        Configuration {
            workload: workload.into(),
            vm: SOMLAB.into(),
            dispatch: self.default_dispatch.clone(),
            gc: gc.into(),
            heap: GROWING_HEAP.into(),
            tier: INTERPRETER.into(),
            disabled: NOTHING_DISABLED.into(),
        }
    }

    pub(crate) fn job(&self, task: Task) -> Job {
        let Task { configuration, kind, is_in_step, invocation, heap_bytes, placement } = task;
        let switches =
            configuration.disabled.split('+').filter(|&switch| switch != NOTHING_DISABLED);
        let program = self.program(&configuration.workload).clone();
        let warmup =
            if program.timing == Timing::Iterate { self.experiment.fixed_warmup() } else { 0 };
        Job {
            program,
            dispatch: configuration.dispatch.clone(),
            gc: configuration.gc.clone(),
            heap_bytes,
            tier: configuration.tier.clone(),
            disabled: switches.map(String::from).collect(),
            kind,
            is_in_step: is_in_step || kind != RunKind::Timed,
            iterations: self.experiment.iterations,
            warmup,
            trace_heap: invocation == 1,
            is_timed_as_a_process: self.is_timed_as_a_process(&configuration.workload),
            placement,
        }
    }

    /// `None` if somlab itself runs the configuration.
    pub(crate) fn outside_command(
        &self,
        configuration: &Configuration,
        job: &Job,
    ) -> Option<Command> {
        Some(self.outside_vms.iter().find(|vm| vm.name == configuration.vm)?.command(job))
    }
}

/// Whether instructions can be counted here.
pub fn has_valgrind() -> bool {
    programs::find_on_path(VALGRIND).is_some()
}

pub(crate) fn read_file(path: &Path) -> Result<String, Error> {
    let text = somlab_vm::read_text(path).map_err(|error| unreadable(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, Error> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let mistake =
            Mistake { span: error.span().unwrap_or(0..0), problem: error.message().into() };
        Error::BadExperiment(describe(&mistake, text, path))
    })
}

fn unreadable(path: &Path, error: std::io::Error) -> Error {
    Error::BadExperiment(format!("cannot read {}: {error}", path.display()))
}

/// The mistake with its file, line and column, and the line itself.
fn describe(Mistake { span, problem }: &Mistake, text: &str, path: &Path) -> String {
    let path = path.display();
    let Some(before) = text.get(..span.start).filter(|_| *span != (0..0)) else {
        return format!("{path}: {problem}");
    };
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let line = before.matches('\n').count() + 1;
    let column = before[line_start..].chars().count() + 1;
    // The mistake may be a character that cannot be seen, such as a no-break space.
    let visible = |letter: char| match letter {
        ' ' | '\t' => letter.to_string(),
        _ if letter.is_control() || letter.is_whitespace() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    let source = text[line_start..].lines().next().unwrap_or_default();
    let source: String = source.chars().take(200).map(visible).collect();
    format!("{path}:{line}:{column}: {problem}\n    {source}")
}
