//! `somlab explain`.

use std::path::{Path, PathBuf};

use clap::value_parser;
use somlab_reports::explanation::{
    Explanation, explain, explain_results, to_text, write_explanations,
};
use somlab_results::MANIFEST_FILE;
use somlab_strategies::Registry;
use somlab_vm::Vm;
use somlab_workloads::{Error, Length, Plan, Settings, Subject, sample_pairs};

use super::measuring::command_line_without;
use super::operands::Preload;

#[derive(clap::Args)]
pub struct Arguments {
    /// A workload, a program's file, a package of tests, or a results folder
    #[arg(value_name = "WORKLOAD|FILE|RESULTS")]
    subject: String,
    /// The results folder for B, if it is not that for A
    #[arg(value_name = "RESULTS")]
    other: Option<PathBuf>,
    /// The keys of an experiment, such as 'gc=semispace heap=16MiB'; of results, those to choose
    #[arg(long, value_name = "SETTINGS")]
    a: Option<Settings>,
    /// The same for B, whose time is explained
    #[arg(long, value_name = "SETTINGS")]
    b: Option<Settings>,
    /// Rows of sites and of methods to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// A new or empty folder for a page with flame graphs, and for the whole tables
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
}

/// What has no meaning for stored results.
#[derive(clap::Args)]
struct Running {
    /// Processes for each of A and B [default: 10]
    #[arg(long, value_name = "N")]
    invocations: Option<u32>,
    /// Iterations in each process, warm-up included [default: enough to measure for 0.3 s]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    iterations: Option<u32>,
    /// Leading iterations to leave out [default: half]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(0..100_000))]
    warmup: Option<u32>,
    /// Stop if a process takes longer than this [default: 60]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    timeout_seconds: Option<u32>,
    #[command(flatten)]
    load: Preload,
    /// Folders to search for a program's classes
    #[arg(long, value_name = "A:B", value_delimiter = ':')]
    class_path: Vec<String>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

impl Running {
    fn is_default(&self) -> bool {
        let counts = [self.invocations, self.iterations, self.warmup, self.timeout_seconds];
        counts == [None; 4]
            && self.load.is_empty()
            && self.class_path.is_empty()
            && self.arguments.is_empty()
    }
}

fn refuse<T>(problem: &str) -> Result<T, Error> {
    Err(Error::BadExperiment(problem.into()))
}

pub fn run(arguments: &Arguments, registry: &Registry) -> Result<u8, Error> {
    let Arguments { subject, other, a, b, top, out, running } = arguments;
    let is_stored = other.is_some() || Path::new(subject).join(MANIFEST_FILE).exists();
    if other.is_none() && a.is_none() && b.is_none() {
        return refuse("say what to compare: --a SETTINGS --b SETTINGS, or two results folders");
    }
    let [a, b] = [a, b].map(|settings| settings.clone().unwrap_or_default());
    out.as_deref().map(crate::profile::claim_folder).transpose().map_err(Error::BadExperiment)?;
    let explanations = match is_stored {
        true => read(
            [subject.as_ref(), other.as_deref().unwrap_or(subject.as_ref())],
            [&a, &b],
            running,
        )?,
        false => measure(subject, [&a, &b], running, registry)?,
    };
    let page = out.as_ref().map(|out| write_explanations(&explanations, out)).transpose();
    if let Ok(Some(page)) = &page {
        super::print(&format!("Page: {}\n\n", page.display()));
    }
    super::print(&to_text(&explanations, *top));
    Ok(page.map(|_| 0)?)
}

fn read(
    folders: [&Path; 2],
    [a, b]: [&Settings; 2],
    running: &Running,
) -> Result<Vec<Explanation>, Error> {
    if let Some(folder) = folders.iter().find(|folder| !folder.join(MANIFEST_FILE).exists()) {
        return refuse(&format!(
            "{} is not a results folder; give two such folders, or one program, whose arguments follow `--`",
            folder.display()
        ));
    }
    if !running.is_default() {
        return refuse(
            "stored results are not run again, so they take only --a, --b, --top and --out",
        );
    }
    Ok(explain_results([(folders[0], &a.0), (folders[1], &b.0)])?)
}

fn measure(
    name: &str,
    settings: [&Settings; 2],
    running: &Running,
    registry: &Registry,
) -> Result<Vec<Explanation>, Error> {
    let &Running { invocations, iterations, warmup, timeout_seconds, .. } = running;
    if !Vm::CAN_SAMPLE {
        return refuse(
            "sampling needs Linux; run `somlab compare`, and explain its results folder",
        );
    }
    if warmup.zip(iterations).is_some_and(|(warmup, iterations)| warmup >= iterations) {
        return refuse("--warmup must be less than --iterations, which includes it");
    }
    let class_path = Vec::from_iter(running.class_path.iter().map(PathBuf::from));
    let subject = Subject {
        name,
        load: running.load.paths(),
        class_path: &class_path,
        arguments: &running.arguments,
    };
    let mut plan = Plan::of_two_settings(&subject, settings, registry)?;
    invocations.map(|count| plan.set_invocations(count)).transpose()?;
    if let Some(seconds) = timeout_seconds {
        plan.experiment.timeout_seconds = seconds.into();
    }

    let (launcher, sampler) = (super::launcher()?, super::launcher_of(super::SAMPLER_COMMAND)?);
    let (bar, length) = (super::progress_bar(), Length { iterations, warmup });
    let mut pairs =
        sample_pairs(&mut plan, length, [&launcher, &sampler], &|it| super::show(&bar, it))?;
    drop(bar);
    let command = command_line_without(&["--invocations", "--out"]);
    pairs.iter_mut().for_each(|pair| pair.command.clone_from(&command));
    Ok(explain(pairs, plan.experiment.margin))
}
