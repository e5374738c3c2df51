//! The operands of a command that takes workloads, programs' paths, or one experiment file.

use std::path::{Path, PathBuf};

use somlab_strategies::Registry;
use somlab_workloads::{Error, Plan};

#[derive(clap::Args)]
pub(super) struct Preload {
    /// An .st file or a package to load before each program that is named by its path; repeat it for more
    #[arg(long, value_name = "PATH")]
    load: Vec<PathBuf>,
}

impl Preload {
    pub(super) fn paths(&self) -> &[PathBuf] {
        &self.load
    }

    pub(super) fn is_empty(&self) -> bool {
        self.load.is_empty()
    }
}

/// `gc` is a list of collectors, and stands for all if it is empty.
pub(super) fn plan(
    operands: &[String],
    Preload { load }: &Preload,
    gc: &[String],
    registry: &Registry,
) -> Result<Plan, Error> {
    let is_toml = |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let Some(file) = operands.iter().map(Path::new).find(is_toml) else {
        return Plan::of_operands(operands, load, gc, registry);
    };
    let problem = match (operands, &load[..], gc) {
        ([_], [], []) => return Plan::load(file, registry),
        ([_], [], _) => "names the collectors; drop --gc",
        ([_], ..) => "says what its programs load; drop --load",
        _ => "is an experiment file, and must stand alone; name other workloads in its `workloads`",
    };
    Err(Error::BadExperiment(format!("{} {problem}", file.display())))
}
