//! `somlab test`.

use std::path::PathBuf;
use std::process::ExitCode;

use somlab_strategies::{Registry, SetupError};
use somlab_vm::{Error, Options};
use somlab_workloads::{TestRun, forbid_exit};

use crate::programs::{Machine, report};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: Machine,
    /// Run only the tests whose Class>>selector holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Smalltalk-80 files, or folders of Tonel files, in the order to load them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(Arguments { mut machine, only, paths }: Arguments, registry: &Registry) -> ExitCode {
    if let Some(path) = paths.iter().find(|path| !path.exists()) {
        return report(format!("{}: there is no such file or folder", path.display()).into());
    }
    machine.load_also(paths);
    let mut has_failed = false;
    let outcome = machine.run_with(registry, Options::default(), |vm| {
        vm.stop_recording_pauses();
        has_failed = TestRun { only: only.as_deref(), is_quiet: false }.run(vm)?.failed > 0;
        Ok(())
    });
    match outcome {
        Ok(()) => ExitCode::from(u8::from(has_failed)),
        Err(SetupError::Vm(exit @ Error::Exit(_))) => {
            report(forbid_exit(exit, "its tests had begun").into())
        }
        Err(error) => report(error),
    }
}
