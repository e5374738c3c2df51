//! `somlab watch`: records a run, or two, and writes a page that plays them.

mod layers;
pub mod lessons;
mod page;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use somlab_reports::units::{Unit, counted};
use somlab_strategies::{Registry, SetupError};
use somlab_vm::recording::{Recording, Totals};
use somlab_vm::{Error, Options, Vm};
use somlab_workloads::Settings;

use self::lessons::Lesson;
use crate::programs::{Machine, report};
use crate::subject::Subject;

#[derive(clap::Args)]
// `--out` may follow the program, so an argument of the program's that starts with a hyphen follows `--`.
#[command(mut_arg("program", |it| it.required_unless_present("lesson").trailing_var_arg(false)))]
#[command(mut_arg("iterations", |it| it.help("Iterations of a workload, of tests or of --eval [default: 1]")))]
pub struct Arguments {
    /// The page to write
    #[arg(long, value_name = "PAGE.html")]
    out: PathBuf,
    /// Watch a built-in program, with a text about it; see `somlab list lessons`
    #[arg(long, value_name = "NAME", value_parser = lessons::find, conflicts_with_all = ["program", "eval", "tests", "iterations", "load", "dialect"])]
    lesson: Option<Lesson>,
    /// Settings for the run, such as 'gc=semispace heap=16KiB'; they override the options
    #[arg(long, value_name = "SETTINGS")]
    a: Option<Settings>,
    /// Settings for a second run, which is shown beside the first
    #[arg(long, value_name = "SETTINGS", conflicts_with = "stats")]
    b: Option<Settings>,
    /// What the page shows first [default: objects for a small program, and else map]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    view: Option<View>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Objects,
    Map,
    Sites,
}

struct Run {
    /// Its settings, and what its strategies are.
    label: String,
    summaries: [String; 2],
    recording: Recording,
    failure: Option<Error>,
}

pub fn run(arguments: Arguments, registry: &Registry) -> ExitCode {
    watch(arguments, registry).map_or_else(report, |()| ExitCode::SUCCESS)
}

fn watch(arguments: Arguments, registry: &Registry) -> Result<(), SetupError> {
    let Arguments { out, lesson, a, b, view, machine, mut subject } = arguments;
    subject.iterations.get_or_insert(1);
    let settings = match &lesson {
        Some(lesson) if a.is_none() && b.is_none() && !machine.has_own_strategies() => {
            lesson.settings()
        }
        _ => [Some(a.unwrap_or_default()), b].into_iter().flatten().collect(),
    };
    let machines =
        settings.iter().map(|settings| machine.clone().with_settings(settings, registry));
    let machines = machines.collect::<Result<Vec<_>, _>>()?;
    check_destination(&out)?;

    let mut runs = Vec::new();
    let count = machines.len();
    for (index, mut machine) in machines.into_iter().enumerate() {
        // Both runs print the same.
        (machine.is_silent, machine.is_followed) = (index > 0, index + 1 < count);
        let (label, summaries) = (machine.label(), machine.summaries(registry));
        let mut must_not_repeat = false;
        let keep = |vm: &mut Vm, outcome: Result<(), Error>| {
            let recording = vm.finish_recording().expect("the options ask for one");
            let failure = outcome.err().filter(|error| !matches!(error, Error::Exit(0)));
            runs.push(Run { label, summaries, recording, failure });
            must_not_repeat = vm.has_had_effects();
            Ok(())
        };
        let base = Options { probes: true, record: true, ..Options::default() };
        match &lesson {
            Some(lesson) => machine.run_with(
                registry,
                Options { sources: lessons::sources(), ..base },
                |vm| {
                    let outcome = lesson.run(vm);
                    keep(vm, outcome)
                },
            )?,
            None => subject.run_with(machine, registry, base, |vm, task| {
                vm.stop_recording_pauses();
                let outcome = task.run(vm);
                keep(vm, outcome)
            })?,
        }
        if must_not_repeat && index + 1 < count {
            _ = writeln!(
                io::stderr(),
                "warning: the program has changed a file, used a socket or read its input, so it is not run again for --b"
            );
            break;
        }
    }

    // A program that could not even be read has nothing to show.
    if let Some(error) = runs[0].failure.take_if(|error| matches!(error, Error::Source(_))) {
        return Err(error.into());
    }
    let title = lesson.as_ref().map_or_else(|| subject.name(), |lesson| &lesson.title);
    let view = view.or(lesson.as_ref().map(|lesson| lesson.view));
    let html = page::render(title, lesson.as_ref(), view, &runs);
    somlab_reports::write_file(&out, &html).map_err(|error| error.to_string())?;
    let mut lines: String = runs.iter().map(summarize).collect();
    let is_idle =
        |run: &Run| totals(run).collections == 0 && totals(run).used == totals(run).allocated;
    if lesson.is_none() && view != Some(View::Sites) && runs.iter().all(is_idle) {
        lines += "Nothing was collected. To see a collection, give a smaller --heap.\n";
    }
    let size = Unit::Bytes.format(html.len() as f64);
    writeln!(io::stdout(), "{lines}Open {} ({size}) in a browser.", out.display())
        .map_err(Error::from)?;
    runs.into_iter().find_map(|run| run.failure).map_or(Ok(()), |error| Err(error.into()))
}

/// Comes before the run, which may be long. A slip must not put the page in place of a program.
fn check_destination(page: &Path) -> Result<(), String> {
    let is_html = page
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
    if !is_html || page.is_dir() {
        return Err(format!("{}: --out must name a file that ends in .html", page.display()));
    }
    let folder = page.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let trial = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    trial.map(drop).map_err(|error| format!("cannot write {}: {error}", page.display()))
}

fn totals(run: &Run) -> Totals {
    run.recording.map.frames.last().map(|frame| frame.totals).unwrap_or_default()
}

fn summarize(run @ Run { label, recording, .. }: &Run) -> String {
    let totals = totals(run);
    let (allocated, collections) =
        (layers::bytes(totals.allocated), counted(totals.collections as usize, "collection"));
    let sends = recording.sites.steps.last().map(|step| {
        format!(
            ", {}, {}",
            counted(step.totals.0 as usize, "send"),
            counted(step.totals.1 as usize, "miss")
        )
    });
    format!("{label}: {allocated} allocated, {collections}{}\n", sends.unwrap_or_default())
}
