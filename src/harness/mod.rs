//! The commands that measure and report.

mod characterize;
mod check;
mod compare;
mod explain;
pub(crate) mod measuring;
mod minheap;
mod operands;
mod report;
mod reproduce;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Subcommand;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use somlab_reports::Written;
use somlab_results::{Failure, Status, merge};
use somlab_strategies::Registry;
use somlab_workloads::{
    Error, Exported, Launcher, Progress, serve_job, serve_observation, serve_sampling,
};

const CHILD_COMMAND: &str = "measure-job";
const OBSERVER_COMMAND: &str = "observe-job";
const SAMPLER_COMMAND: &str = "sample-job";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Measure dispatch strategies and collectors, and write a report
    Compare(compare::Arguments),
    /// Rebuild the report from stored results, or report on some of them, or write it for a paper
    Report(report::Arguments),
    /// Say why a program takes another time under two settings, or in two results folders
    Explain(explain::Arguments),
    /// Find the smallest heap in which each workload runs under each collector
    Minheap(minheap::Arguments),
    /// Tabulate what kind of program each workload is, and how far they differ
    Characterize(characterize::Arguments),
    /// Write applications of the suite as plain .som files, for any SOM VM
    Export {
        /// Such as suite, database or compiler:size=small
        #[arg(required = true, value_name = "WORKLOAD")]
        workloads: Vec<String>,
        /// Where to put a folder for each
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Join the shards of one experiment, and write its report
    Merge {
        /// The folders written by `compare --shard`
        #[arg(required = true, value_name = "SHARD")]
        shards: Vec<PathBuf>,
        /// Where to put the joined results
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Measure published claims again, and write a scoreboard
    Reproduce(reproduce::Arguments),
    /// Compare this build with a stored baseline, and exit with 3 if it regressed
    Check(check::Arguments),
    /// Chart stored results across commits
    History {
        /// Folders written by `check` or `compare`, each named after its commit
        #[arg(required = true, value_name = "RESULTS")]
        folders: Vec<PathBuf>,
        /// Where to put the page
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        paper: report::ForPaper,
    },
    #[command(name = CHILD_COMMAND, hide = true)]
    MeasureJob { job: String },
    #[command(name = OBSERVER_COMMAND, hide = true)]
    ObserveJob { job: String },
    #[command(name = SAMPLER_COMMAND, hide = true)]
    SampleJob { job: String },
}

pub fn run(command: Command, registry: &Registry) -> ExitCode {
    let status = execute(command, registry).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        error.exit_status()
    });
    ExitCode::from(status)
}

/// Answers the exit status.
fn execute(command: Command, registry: &Registry) -> Result<u8, Error> {
    let unserved = |source| Error::Launch { program: "the job".into(), source };
    match command {
        Command::Compare(arguments) => return compare::run(&arguments, registry),
        Command::Explain(arguments) => return explain::run(&arguments, registry),
        Command::Minheap(arguments) => return minheap::run(&arguments, registry),
        Command::Characterize(arguments) => return characterize::run(&arguments, registry),
        Command::Reproduce(arguments) => return reproduce::run(&arguments, registry),
        Command::Check(arguments) => return check::run(&arguments, registry),
        Command::History { folders, out, paper } => {
            paper.check()?;
            paper.announce(&somlab_reports::write_history(&folders, &out)?)?;
        }
        Command::Export { workloads, out } => {
            for Exported { main, checksum } in somlab_workloads::export(&workloads, &out)? {
                let ending = checksum.map(|sum| format!(" should end with `checksum {sum}`"));
                print(&format!("{}{}\n", main.display(), ending.unwrap_or_default()));
            }
        }
        Command::Report(arguments) => report::run(arguments, registry)?,
        Command::Merge { shards, out } => {
            announce(&somlab_reports::write_report(&merge(&shards, &out)?)?)
        }
        Command::MeasureJob { job } => serve_job(&job, registry).map_err(unserved)?,
        Command::ObserveJob { job } => serve_observation(&job, registry).map_err(unserved)?,
        Command::SampleJob { job } => serve_sampling(&job, registry).map_err(unserved)?,
    }
    Ok(0)
}

fn launcher() -> Result<Launcher, Error> {
    launcher_of(CHILD_COMMAND)
}

/// A launcher that stops its processes on Ctrl-C, and when a batch system ends the job.
fn launcher_of(child_command: &'static str) -> Result<Launcher, Error> {
    let interrupted = Arc::default();
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&interrupted)).expect("these can be caught");
    }
    Launcher::new(child_command, interrupted)
}

/// Drawn on standard error, only if that is a terminal, and only between processes.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:26} {wide_bar} {pos}/{len} {elapsed:>4}");
    ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

fn show(bar: &ProgressBar, progress: Progress) {
    bar.set_length(progress.total as u64);
    bar.set_position(progress.done as u64);
    bar.set_message(progress.stage.to_owned());
}

fn announce(report: &Written) {
    print(&format!("{}\nReport: {}\n", report.text, report.page.display()));
}

/// The results are on disk whether or not anyone reads this, so a closed pipe is no error.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

/// 0 without failures, 4 if each is an exhausted heap, and otherwise 1.
fn exit_status<'a>(failures: impl Iterator<Item = &'a Failure>) -> u8 {
    let status = |failure: &Failure| if failure.status == Status::HeapExhausted { 4 } else { 1 };
    failures.map(status).min().unwrap_or(0)
}
