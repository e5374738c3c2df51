//! `somlab profile`.
//!
//! Counting takes time, so a program runs twice: once for the sampler, and once with the probes on.

mod tables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use somlab_reports::profile::{CallTree, Section, profile_page, time_sections};
use somlab_reports::units::{Unit, counted};
use somlab_reports::write_file;
use somlab_results::PAGE;
use somlab_strategies::{Registry, SetupError};
use somlab_vm::profile::{Profile, TimeProfile};
use somlab_vm::{Error, Options, Pause, Vm};
use somlab_workloads::{SAMPLING_INTERVAL, call_tree, caution_of};

use crate::harness::measuring::command_line;
use crate::programs::{Machine, report};
use crate::subject::{Subject, Task};

/// A workload is sampled for this long, unless `--iterations` is given.
const ENOUGH_TIME: Duration = Duration::from_secs(1);
/// With fewer samples, a share can be five points out.
const FEW_SAMPLES: u64 = 400;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: Machine,
    /// Rows of each table to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Run once, and either sample the time or count events [default: both, in two runs]
    #[arg(long, value_name = "WHAT")]
    only: Option<Pass>,
    /// A new or empty folder for the flame graph, the whole tables and the folded stacks
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Pass {
    Time,
    Counts,
}

/// What one run found. A program that fails has a profile too, up to its failure.
struct Run<P> {
    profile: P,
    pauses: Vec<Pause>,
    iterations: u32,
    has_had_effects: bool,
    outcome: Result<(), Error>,
}

#[derive(Default)]
struct Findings {
    notes: Vec<String>,
    tree: Option<CallTree>,
    sections: Vec<Section>,
    folded_stacks: String,
}

pub fn run(arguments: Arguments, registry: &Registry) -> ExitCode {
    profile(arguments, registry).map_or_else(report, |()| ExitCode::SUCCESS)
}

fn profile(arguments: Arguments, registry: &Registry) -> Result<(), SetupError> {
    let Arguments { mut machine, top, only, out, subject } = arguments;
    let (is_native, mut findings) = (machine.is_native_by_choice()?, Findings::default());
    let only = only.or((!Vm::CAN_SAMPLE && !is_native).then_some(Pass::Counts));
    if is_native && only == Some(Pass::Counts) {
        return Err("only the interpreter counts events; drop --only counts or --tier"
            .to_owned()
            .into());
    }
    let wants_counts = !is_native && only != Some(Pass::Time);
    if !wants_counts && machine.writes_counts() {
        return Err("--stats belongs to the run that counts, and there is none with --tier native or --only time".to_owned().into());
    }
    out.as_deref().map(claim_folder).transpose()?;

    let sample = |machine: Machine| {
        observe(&subject, machine, registry, false, |vm, task| sample(vm, task, &subject))
    };
    let timed =
        (only != Some(Pass::Counts)).then(|| sample(machine.for_first_run())).transpose()?;
    let may_run_again = !timed.as_ref().is_some_and(|run| run.has_had_effects);
    machine.is_silent = timed.is_some();
    let count = || observe(&subject, machine, registry, true, count);
    let counted = (wants_counts && may_run_again).then(count).transpose()?;

    timed.iter().for_each(|run| findings.add_time(run));
    counted.iter().for_each(|run| findings.add_counts(run));
    if only.is_none() && counted.is_none() {
        findings.notes.push(match is_native {
            true => "Only the interpreter counts sends and objects; profile without --tier for those tables.".into(),
            false => "The program changed a file, opened a socket or read standard input, so it was not run again to count its sends and objects; use `--only counts` for those tables.".into(),
        });
    }
    let pauses = timed.as_ref().map(|run| &run.pauses).or(counted.as_ref().map(|run| &run.pauses));
    findings.sections.extend(pauses.map(|pauses| tables::collections(pauses)));
    if let Some(folder) = &out {
        findings.write(folder, subject.name()).map_err(|error| error.to_string())?;
    }
    findings.print(top, out.as_deref()).map_err(Error::from)?;
    let outcomes = timed.map(|run| run.outcome).into_iter().chain(counted.map(|run| run.outcome));
    Ok(outcomes.collect::<Result<(), _>>()?)
}

/// An instrument's findings, how many iterations it ran, and how they ended.
type Observed<P> = Result<(P, u32, Result<(), Error>), Error>;

fn observe<P>(
    subject: &Subject,
    machine: Machine,
    registry: &Registry,
    probes: bool,
    instrument: impl FnOnce(&mut Vm, &Task) -> Observed<P>,
) -> Result<Run<P>, SetupError> {
    let mut run = None;
    subject.run_with(machine, registry, Options { probes, ..Options::default() }, |vm, task| {
        vm.take_pauses();
        let (profile, iterations, outcome) = instrument(vm, task)?;
        let (pauses, has_had_effects) = (vm.take_pauses(), vm.has_had_effects());
        run = Some(Run { profile, pauses, iterations, has_had_effects, outcome });
        Ok(())
    })?;
    Ok(run.expect("the task has run"))
}

fn sample(vm: &mut Vm, task: &Task, subject: &Subject) -> Observed<TimeProfile> {
    let mut iterations = task.iterations;
    let may_go_on = task.is_workload() && subject.iterations.is_none();
    let outcome = vm.sample(SAMPLING_INTERVAL, |vm| {
        let start = Instant::now();
        task.run(vm)?;
        while may_go_on && start.elapsed() < ENOUGH_TIME {
            match task.run_once(vm) {
                // Nobody asked for these iterations, so `--gc none` must not fail by them.
                Err(Error::HeapExhausted { .. }) => break,
                outcome => outcome?,
            }
            iterations += 1;
        }
        Ok(())
    })?;
    Ok((vm.take_time_profile(), iterations, outcome))
}

fn count(vm: &mut Vm, task: &Task) -> Observed<Profile> {
    vm.start_profile();
    let outcome = task.run(vm);
    Ok((vm.profile(), task.iterations, outcome))
}

pub fn claim_folder(folder: &Path) -> Result<(), String> {
    let is_empty = std::fs::create_dir_all(folder)
        .and_then(|()| folder.read_dir())
        .map(|mut entries| entries.next().is_none());
    match is_empty {
        Ok(true) => Ok(()),
        Ok(false) => Err(format!("{} is not empty; give --out a new folder", folder.display())),
        Err(error) => Err(format!("cannot use {}: {error}", folder.display())),
    }
}

impl Findings {
    fn add_time(&mut self, Run { profile, iterations, .. }: &Run<TimeProfile>) {
        self.notes.push(format!(
            "Times and collections are of {}, which took {} and gave {}.",
            counted(*iterations as usize, "iteration"),
            Unit::Nanoseconds.format(profile.elapsed.as_nanos() as f64),
            counted(profile.samples as usize, "sample"),
        ));
        if profile.samples < FEW_SAMPLES {
            self.notes.push("So few samples give only rough shares; run it for longer.".into());
        }
        self.notes.extend(caution_of(profile.detail));
        let tree = self.tree.insert(call_tree(profile));
        self.sections.extend(time_sections(tree));
        self.folded_stacks = tree.folded();
    }

    fn add_counts(&mut self, Run { profile, iterations, .. }: &Run<Profile>) {
        self.sections.push(tables::call_sites(profile));
        if self.tree.is_some() {
            let iterations = counted(*iterations as usize, "iteration");
            self.notes.push(format!("Counts are of {iterations}, in a second run."));
        } else {
            self.sections.push(tables::methods_by_steps(profile));
            self.folded_stacks = tables::folded_stacks(profile);
        }
        self.sections.extend(tables::of_objects(profile));
    }

    fn write(&self, folder: &Path, name: &str) -> Result<(), somlab_results::Error> {
        for Section { file, table, .. } in &self.sections {
            write_file(&folder.join(format!("{file}.csv")), table.to_csv())?;
        }
        if let Some(tree) = &self.tree {
            let notes = [&[format!("`{}`", command_line())], &self.notes[..]].concat();
            let page = profile_page(&format!("Profile of {name}"), &notes, tree, &self.sections);
            write_file(&folder.join(PAGE), &page)?;
        }
        write_file(&folder.join("stacks.folded"), &self.folded_stacks)
    }

    fn print(&self, top: usize, out: Option<&Path>) -> io::Result<()> {
        let mut stdout = io::stdout();
        for section in &self.sections {
            let (table, left_out) = section.top(top);
            let more = if left_out > 0 { format!("and {left_out} more\n") } else { String::new() };
            let body =
                if section.table.rows.is_empty() { "none\n".to_owned() } else { table.to_text() };
            write!(stdout, "\n{}\n{body}{more}", section.title)?;
        }
        if self.tree.is_none() {
            return Ok(());
        }
        let graph = match out {
            Some(folder) => format!("Flame graph: {}", folder.join(PAGE).display()),
            None => "For a flame graph, add --out DIR.".into(),
        };
        writeln!(stdout, "\n{}\n{graph}", self.notes.join("\n"))
    }
}
