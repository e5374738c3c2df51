//! What a command that looks at one run is to run: a workload, a program, tests or statements.

use std::path::{Path, PathBuf};

use somlab_strategies::{Registry, SetupError};
use somlab_vm::{Dialect, Error, Options, Vm};
use somlab_workloads::{ITERATE, TestRun, standalone};

use crate::programs::{Machine, Program};

const USUAL_ITERATIONS: u32 = 3;

#[derive(clap::Args, Clone)]
pub struct Subject {
    /// Iterations of a workload, of tests or of --eval [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub iterations: Option<u32>,
    /// Run these statements, and no program
    #[arg(long, value_name = "STATEMENTS", allow_hyphen_values = true, conflicts_with = "program")]
    eval: Option<String>,
    /// Load the file and run its SUnit tests, as for a package
    #[arg(long, conflicts_with = "eval")]
    tests: bool,
    /// A workload such as trees:depth=10, a package of tests, or a program's file and its arguments
    #[arg(required_unless_present = "eval", trailing_var_arg = true, value_names = ["FILE|PACKAGE|WORKLOAD", "ARGS"], num_args = 1..)]
    program: Vec<String>,
}

/// The part of a run that is looked at. Loading and a workload's `setUp` are over.
pub struct Task<'a> {
    work: Work<'a>,
    pub iterations: u32,
}

enum Work<'a> {
    Statements(&'a str),
    Program(Program, &'a [String]),
    Tests,
    Workload,
}

impl Subject {
    /// As the user wrote it.
    pub fn name(&self) -> &str {
        self.eval.as_deref().unwrap_or_else(|| &self.program[0])
    }

    /// Builds a VM and prepares it, for `watch` to run the task in. `base` is as for [`Machine::run_with`].
    pub fn run_with(
        &self,
        mut machine: Machine,
        registry: &Registry,
        mut base: Options,
        watch: impl FnOnce(&mut Vm, &Task) -> Result<(), SetupError>,
    ) -> Result<(), SetupError> {
        let mut set_up = None;
        let work = match &self.eval {
            Some(statements) => Work::Statements(statements),
            None => {
                let (word, arguments) = (&self.program[0], &self.program[1..]);
                match (standalone(word)?.filter(|_| !self.tests), arguments) {
                    (None, _) if !self.tests && !is_package(word.as_ref()) => {
                        let unknown =
                            |error| format!("{error}; nor is it in `somlab list workloads`");
                        Work::Program(machine.program(word).map_err(unknown)?, arguments)
                    }
                    (_, [extra, ..]) => {
                        return Err(format!("{word} takes no `{extra}`; put options before it, and write a workload's parameters as name:key=value").into());
                    }
                    (None, _) => {
                        machine.load_also([PathBuf::from(word)]);
                        Work::Tests
                    }
                    (Some(_), _) if machine.dialect() != Dialect::Som => {
                        return Err(
                            format!("{word} is a SOM program, and takes no Smalltalk-80").into()
                        );
                    }
                    (Some(workload), _) => {
                        (base.sources, set_up) = (workload.sources, Some(workload.set_up));
                        Work::Workload
                    }
                }
            }
        };
        let repeats = !matches!(work, Work::Program(..));
        let iterations = if repeats { self.iterations.unwrap_or(USUAL_ITERATIONS) } else { 1 };
        machine.run_with(registry, base, |vm| {
            set_up.map(|statements| vm.evaluate(&statements)).transpose()?;
            watch(vm, &Task { work, iterations })
        })
    }
}

fn is_package(path: &Path) -> bool {
    path.is_dir() && Dialect::of_path(path) == Some(Dialect::St80)
}

impl Task<'_> {
    /// Only a workload is known to print nothing, and to do the same however often it runs.
    pub fn is_workload(&self) -> bool {
        matches!(self.work, Work::Workload)
    }

    pub fn run(&self, vm: &mut Vm) -> Result<(), Error> {
        (0..self.iterations).try_for_each(|_| self.run_once(vm))
    }

    pub fn run_once(&self, vm: &mut Vm) -> Result<(), Error> {
        match &self.work {
            // Printing the value would run methods that are not the program's.
            Work::Statements(statements) => vm.execute(statements),
            Work::Program(program, arguments) => program.run(vm, arguments),
            Work::Tests => TestRun::default().run(vm).map(drop),
            Work::Workload => match vm.evaluate(ITERATE)?.as_str() {
                "true" => Ok(()),
                other => Err(Error::Program {
                    message: format!("the workload answered {other}, not true"),
                    backtrace: String::new(),
                }),
            },
        }
    }
}
