//! Carries out a plan into a results folder, for every command that measures.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use somlab_reports::units::counted;
use somlab_results::{Failure, Folder, Manifest, Results};
use somlab_workloads::{Error, Launcher, Plan, Progress, carry_out};

/// A stage with fewer is over too soon to be worth a line.
const MANY_PROCESSES: usize = 50;

/// Runs whatever of the plan `path` does not hold yet. `resume` is the option that leads back there.
pub fn measure(
    plan: &Plan,
    launcher: &Launcher,
    manifest: Manifest,
    path: &Path,
    resume: &str,
) -> Result<Folder, Error> {
    let mut experiment = [(plan, Folder::open(path, manifest)?)];
    measure_together(&mut experiment, launcher, resume)?;
    let [(_, folder)] = experiment;
    Ok(folder)
}

/// The same for several plans, each with its folder.
pub fn measure_together(
    experiments: &mut [(&Plan, Folder)],
    launcher: &Launcher,
    resume: &str,
) -> Result<(), Error> {
    let stored = |experiments: &[(&Plan, Folder)]| {
        experiments.iter().map(|(_, folder)| folder.results().runs.len()).sum()
    };
    if let runs @ 1.. = stored(experiments) {
        let _ = writeln!(io::stderr(), "Resuming after {}.", counted(runs, "stored run"));
    }

    let bar = super::progress_bar();
    // A long run must show life in a log too.
    let is_logged = bar.is_hidden() && experiments.len() > 1;
    let measured = carry_out(experiments, launcher, &|Progress { stage, done, total }| {
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(stage.to_owned());
        if is_logged && done == 1 && total >= MANY_PROCESSES {
            let _ = writeln!(io::stderr(), "{stage}: {total} processes");
        }
    });
    drop(bar);
    if measured.is_err() {
        let stored = counted(stored(experiments), "run");
        let _ =
            writeln!(io::stderr(), "{stored} stored. To resume, repeat the command with {resume}");
    }
    measured
}

pub fn failures(results: &Results) -> impl Iterator<Item = &Failure> {
    results.runs.iter().filter_map(|run| run.outcome.as_ref().err())
}

/// The command as the user could type it again.
pub fn command_line() -> String {
    command_line_without(&[]).concat()
}

/// The same without those options and their values, in two halves between which others can go.
pub fn command_line_without(options: &[&str]) -> [String; 2] {
    let mut words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let (mut halves, mut half) = (["somlab".to_owned(), String::new()], 0);
    while let Some(word) = words.next() {
        half |= usize::from(word == "--");
        let (option, has_value) = word.split_once('=').map_or((&*word, false), |it| (it.0, true));
        if half == 1 || !options.contains(&option) {
            halves[half] += &format!(" {}", shlex::try_quote(&word).unwrap_or_default());
        } else if !has_value {
            words.next();
        }
    }
    halves
}

pub fn fresh_folder(started: &str) -> PathBuf {
    let stem = started.replace(':', "-");
    let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
    let mut paths = names.map(|name| Path::new("results").join(name));
    paths.find(|path| !path.exists()).expect("the names never end")
}
