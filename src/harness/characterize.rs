//! `somlab characterize`.

use std::path::PathBuf;

use somlab_reports::characteristics::{check_folder, write_characteristics};
use somlab_strategies::{Registry, Setup};
use somlab_workloads::{Error, characterize, terms_of};

use super::measuring::command_line;
use super::operands::{Preload, plan};

#[derive(clap::Args)]
pub struct Arguments {
    /// Workloads such as suite:size=small, programs' files, packages of tests, or one experiment file
    #[arg(value_name = "WORKLOAD|PATH|EXPERIMENT.toml", default_value = "suite")]
    workloads: Vec<String>,
    #[command(flatten)]
    load: Preload,
    /// Where to put characteristics.csv and the page
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    paper: super::report::ForPaper,
}

pub fn run(
    Arguments { workloads, load, out, paper }: &Arguments,
    registry: &Registry,
) -> Result<u8, Error> {
    let plan = plan(workloads, load, &[], registry)?;
    paper.check()?;
    check_folder(out)?;
    let terms = terms_of(&plan.experiment, registry);

    let (launcher, observer) = (super::launcher()?, super::launcher_of(super::OBSERVER_COMMAND)?);
    let (bar, gc) = (super::progress_bar(), Setup::default().gc.to_string());
    let rows = characterize(plan, &gc, [&launcher, &observer], &|it| super::show(&bar, it))?;
    drop(bar);
    paper.announce(&write_characteristics(&rows, &gc, &terms, &command_line(), out)?)?;
    Ok(super::exit_status(rows.iter().filter_map(|row| row.failure.as_ref())))
}
