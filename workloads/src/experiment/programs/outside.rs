//! Other VMs, which run the user's programs beside somlab.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use somlab_results::{Configuration, Part, SOMLAB};
use somlab_strategies::Setup;

use super::{find_on_path, locate};
use crate::experiment::file::{Mistake, Text, VmTable, label};
use crate::experiment::{Plan, sweep};
use crate::job::{Job, Timing};
use crate::provenance::digest;

/// Another VM, run as a command.
pub(in crate::experiment) struct OutsideVm {
    pub name: String,
    executable: PathBuf,
    arguments: Vec<String>,
    directory: PathBuf,
    programs: Vec<String>,
    /// A line of output that begins with one of these is not compared.
    ignored_lines: Vec<String>,
}

impl OutsideVm {
    /// `portable` names the programs that it may run.
    pub(in crate::experiment) fn new(
        table: &VmTable,
        folder: &Path,
        portable: Vec<String>,
    ) -> Result<Self, Mistake> {
        let name = label(&table.name)?;
        if name == SOMLAB {
            return Err(Mistake::at(&table.name, format!("the name `{name}` is taken")));
        }
        let [first, arguments @ ..] = &table.command.get_ref()[..] else {
            return Err(Mistake::at(&table.command, "the command is empty"));
        };
        let executable = if first.get_ref().contains('/') {
            Some(folder.join(first.get_ref())).filter(|path| path.is_file())
        } else {
            find_on_path(first.get_ref())
        };
        let executable =
            executable.ok_or(Mistake::at(first, format!("there is no command `{first}`")))?;
        let directory =
            table.directory.as_ref().map(|path| locate(path, folder, "folder", Path::is_dir));
        let known = |name: &Text| {
            let problem = format!("no [[program]] `{name}` has timing = \"whole\" or \"rebench\"");
            portable
                .iter()
                .find(|it| *it == name.get_ref())
                .cloned()
                .ok_or(Mistake::at(name, problem))
        };
        let programs = match &table.programs {
            Some(names) => names.get_ref().iter().map(known).collect::<Result<_, _>>()?,
            None => portable,
        };
        Ok(Self {
            name,
            executable,
            arguments: arguments.iter().map(|argument| argument.get_ref().clone()).collect(),
            directory: directory.transpose()?.unwrap_or(folder.to_owned()),
            programs,
            ignored_lines: table.ignore_lines.iter().map(label).collect::<Result<_, _>>()?,
        })
    }

    pub fn runs(&self, workload: &str) -> bool {
        sweep::split(workload).is_ok_and(|(name, _)| self.programs.iter().any(|it| it == name))
    }

    pub fn digest(&self) -> String {
        let executable = digest(&fs::read(&self.executable).unwrap_or_default());
        let ignored = String::from_iter(self.ignored_lines.iter().map(|line| format!(" {line:?}")));
        digest(format!("{executable} {:?}{ignored}", self.arguments).as_bytes())
    }

    pub fn command(&self, Job { program, .. }: &Job) -> Command {
        let class_path: Vec<_> =
            program.class_path.iter().map(|path| path.to_string_lossy()).collect();
        let mut command = Command::new(&self.executable);
        for argument in &self.arguments {
            if argument == "{arguments}" {
                command.args(&program.arguments);
            } else if argument == "{load}" {
                command.args(&program.load);
            } else {
                let argument = argument.replace("{class_path}", &class_path.join(":"));
                command.arg(argument.replace("{file}", &program.file.to_string_lossy()));
            }
        }
        command.current_dir(&self.directory).stdin(Stdio::null());
        command
    }
}

impl Plan {
    /// Whether the workload is a whole program that an outside VM runs too. All that can be seen of
    /// that VM is its process, so somlab is then timed from spawn to exit as well.
    pub(crate) fn is_timed_as_a_process(&self, workload: &str) -> bool {
        self.workloads[workload].timing == Timing::Whole && self.shared_part(workload).is_some()
    }

    /// The configuration whose output an outside VM's is held to. It has the experiment's first
    /// tier, since the time limit was chosen with that in mind.
    pub(crate) fn reference(&self, workload: &str) -> Configuration {
        let plain = self.heap_baseline(workload, &Setup::default().gc.to_string());
        let tier = self.shared_part(workload).map_or(&plain.tier, |part| &part.tier[0]).clone();
        Configuration { tier, ..plain }
    }

    pub(crate) fn ignored_lines(&self, vm: &str) -> &[String] {
        self.outside_vms.iter().find(|it| it.name == vm).map_or(&[], |vm| &vm.ignored_lines)
    }

    /// Tells the reader, and keeps `check` from comparing times of the two kinds.
    pub(in crate::experiment) fn record_how_whole_programs_are_timed(&mut self) {
        let whole = self.workloads.iter().filter(|(_, program)| program.timing == Timing::Whole);
        let timings =
            Vec::from_iter(whole.map(|(it, _)| (it.clone(), self.is_timed_as_a_process(it))));
        if timings.iter().any(|&(_, as_a_process)| as_a_process) {
            self.experiment.notes.push(
                "A whole program that an outside VM runs is timed from spawn to exit on every VM, \
                 so its time includes starting the VM."
                    .into(),
            );
        }
        for (workload, as_a_process) in timings {
            let timing = if as_a_process { "process" } else { "run" };
            self.experiment.inputs.insert(format!("timing of {workload}"), timing.into());
        }
    }

    fn shared_part(&self, workload: &str) -> Option<&Part> {
        let mut shared = self.experiment.parts.iter().filter(|part| !part.outside_vms.is_empty());
        shared.find(|part| part.workloads.iter().any(|level| level == workload))
    }
}
