//! `somlab reproduce`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use somlab_reports::claims::{Reproduction, Subject, write_scoreboard};
use somlab_reports::units::counted;
use somlab_results::Folder;
use somlab_strategies::Registry;
use somlab_workloads::{ClaimFile, Effort, Error, built_in_claims, claims_on, new_manifest};

use super::measuring::{command_line, failures, fresh_folder, measure_together};
use super::operands::{Preload, plan};

#[derive(clap::Args)]
pub struct Arguments {
    /// Names from `somlab list claims`, `dispatch` for those on dispatch, or claim files of your own [default: every built-in claim]
    #[arg(value_name = "CLAIM")]
    claims: Vec<String>,
    /// Where to put the results, or to resume them [default: a new folder under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Try the claims out on few small programs and few processes; not for figures to quote
    #[arg(long)]
    quick: bool,
    /// Timed processes for each configuration [default: as each claim says]
    #[arg(long, value_name = "N", conflicts_with = "quick")]
    invocations: Option<u32>,
    /// Judge the claims on these too, in the place of the suite: an experiment file with programs, or
    /// a program's file or a package of tests, which may be repeated
    #[arg(long, value_name = "EXPERIMENT.toml|PATH")]
    programs: Vec<String>,
    #[command(flatten)]
    load: Preload,
    /// Measure only the outside programs, and not the claims' own
    #[arg(long, requires = "programs")]
    outside_only: bool,
    #[command(flatten)]
    paper: super::report::ForPaper,
}

pub fn run(arguments: &Arguments, registry: &Registry) -> Result<u8, Error> {
    arguments.paper.check()?;
    let files = claim_files(arguments, registry)?;
    let launcher = super::launcher()?;
    // The build and the machine are the same for all.
    let first = new_manifest(&files[0].plan, registry, &launcher, command_line(), None)?;
    let out = arguments.out.clone().unwrap_or_else(|| fresh_folder(&first.started));
    let mut experiments = Vec::new();
    for ClaimFile { name, subject, plan, .. } in &files {
        experiments.push((
            plan,
            Folder::open(&out.join(subject.folder(name)), plan.manifest_like(&first, registry))?,
        ));
    }
    let claims = files.chunk_by(|a, b| a.name == b.name).count();
    let _ = writeln!(io::stderr(), "Measuring {}.", counted(claims, "claim"));
    measure_together(&mut experiments, &launcher, &format!("--out {}", out.display()))?;

    let mut reproductions = Vec::new();
    for (ClaimFile { name, subject, claim, .. }, (_, folder)) in files.iter().zip(&experiments) {
        reproductions.push(Reproduction {
            name,
            subject: *subject,
            claim,
            results: folder.results().clone(),
        });
    }
    let scoreboard = write_scoreboard(&reproductions, &out)?;
    // A report links back to its claim's page, so that comes first.
    for (_, folder) in &experiments {
        somlab_reports::write_report(folder)?;
    }
    arguments.paper.announce(&scoreboard)?;
    Ok(super::exit_status(reproductions.iter().flat_map(|claim| failures(&claim.results))))
}

/// Reads them all first, so that a mistake in the last costs no measuring.
fn claim_files(arguments: &Arguments, registry: &Registry) -> Result<Vec<ClaimFile>, Error> {
    let Arguments { claims, quick, invocations, programs, load, outside_only, .. } = arguments;
    let refuse = |problem: &str| Err(Error::BadExperiment(problem.into()));
    if programs.is_empty() && !load.is_empty() {
        return refuse("--load needs --programs");
    }
    let outside =
        (!programs.is_empty()).then(|| plan(programs, load, &[], registry)).transpose()?;
    let effort = if *quick { Effort::Quick } else { Effort::Full };
    let (mut files, mut names) = (Vec::new(), HashSet::new());
    for word in words(claims) {
        let own = ClaimFile::find(&word, effort, registry)?;
        if !names.insert(own.name.clone()) {
            return refuse(&format!("two claims are named `{}`", own.name));
        }
        files.extend(Some(own).filter(|_| !outside_only));
        if let Some(programs) = &outside {
            files.extend(ClaimFile::find_outside(&word, effort, programs, registry)?);
        }
    }
    if outside.is_some() && files.iter().all(|file| file.subject == Subject::Own) {
        return refuse(
            "--programs take the place of the suite, on which these claims make no test",
        );
    }
    if let Some(count) = *invocations {
        files.iter_mut().try_for_each(|file| file.plan.set_invocations(count))?;
    }
    Ok(files)
}

/// A word for each claim, with those that a topic stands for in its place.
fn words(operands: &[String]) -> Vec<String> {
    if operands.is_empty() {
        return built_in_claims().into_iter().map(|(name, _)| name).collect();
    }
    let members = |word: &String| match claims_on(word) {
        members if members.is_empty() => vec![word.clone()],
        members => members,
    };
    operands.iter().flat_map(members).collect()
}
