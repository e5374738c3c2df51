//! Settings as one word of a command line, such as `gc=semispace heap=16MiB`.

use std::path::PathBuf;
use std::str::FromStr;

use somlab_results::Axis;
use somlab_strategies::Registry;
use toml::Spanned;

use super::file::{ExperimentFile, List, PartTable};
use super::{Plan, resolve};
use crate::Error;

/// An experiment's keys, and those by which `results.csv` tells configurations apart besides.
const KEYS: [(&str, Axis); 8] = [
    ("dispatch", Axis::Dispatch),
    ("gc", Axis::Gc),
    ("heap", Axis::Heap),
    ("tier", Axis::Tier),
    ("disable", Axis::Disabled),
    ("disabled", Axis::Disabled),
    ("workload", Axis::Workload),
    ("vm", Axis::Vm),
];

#[derive(Clone, Debug, Default)]
pub struct Settings(pub Vec<(Axis, String)>);

impl FromStr for Settings {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut levels = Vec::new();
        for word in text.split_whitespace() {
            let (key, level) = word.split_once('=').unwrap_or_default();
            let found =
                KEYS.iter().find(|known| known.0.eq_ignore_ascii_case(key) && !level.is_empty());
            let Some(&(key, axis)) = found else {
                return Err(format!(
                    "`{word}` is not a setting; write such as 'gc=semispace heap=16MiB', with the keys \
                     dispatch, gc, heap, tier and disable"
                ));
            };
            if levels.iter().any(|&(other, _)| other == axis) {
                return Err(format!("`{key}` is set twice"));
            }
            levels.push((axis, level.to_owned()));
        }
        Ok(Self(levels))
    }
}

fn list(entry: &str) -> List {
    Some(Spanned::new(0..0, vec![Spanned::new(0..0, entry.to_owned())]))
}

impl Settings {
    fn part(&self) -> Result<PartTable, String> {
        let mut part = PartTable::default();
        for (axis, level) in &self.0 {
            *match axis {
                Axis::Dispatch => &mut part.dispatch,
                Axis::Gc => &mut part.gc,
                Axis::Heap => &mut part.heap,
                Axis::Tier => &mut part.tier,
                Axis::Disabled => &mut part.disable,
                Axis::Workload | Axis::Vm => {
                    return Err(format!(
                        "`{}` is a setting only for a results folder",
                        axis.column()
                    ));
                }
            } = list(level);
        }
        Ok(part)
    }
}

/// A workload, or a program's path and what it needs to run.
pub struct Subject<'a> {
    pub name: &'a str,
    pub load: &'a [PathBuf],
    pub class_path: &'a [PathBuf],
    pub arguments: &'a [String],
}

impl Plan {
    /// A part for each of the settings, with one configuration for each workload.
    pub fn of_two_settings(
        subject: &Subject,
        settings: [&Settings; 2],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let part = settings.map(Settings::part).into_iter().collect::<Result<_, _>>();
        let file = ExperimentFile {
            workloads: list(subject.name),
            part: part.map_err(Error::BadExperiment)?,
            load: subject.load.iter().map(|path| Spanned::new(0..0, path.clone())).collect(),
            ..Default::default()
        };
        let mut plan = resolve::resolve(&file, ".".into(), registry)
            .map_err(|mistake| Error::BadExperiment(mistake.problem))?;
        let refuse = |problem: &str| Err(Error::BadExperiment(problem.into()));
        if plan.experiment.parts.iter().any(|part| part.size() > part.workloads.len()) {
            return refuse(
                "--a and --b take one value for each key; `somlab compare` measures more",
            );
        }
        for program in plan.workloads.values_mut() {
            if program.embedded.is_some() && subject.arguments.len() + subject.class_path.len() > 0
            {
                return refuse(
                    "a workload takes no arguments and no class path; write its parameters as name:key=value",
                );
            }
            program.arguments.extend_from_slice(subject.arguments);
            program.class_path.extend_from_slice(subject.class_path);
        }
        Ok(plan)
    }
}
