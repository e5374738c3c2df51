//! `somlab minheap`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use somlab_reports::table::Table;
use somlab_reports::units::{Unit, counted};
use somlab_results::{Axis, Configuration, Failure};
use somlab_strategies::Registry;
use somlab_vm::heap::THRASHING_RULE;
use somlab_workloads::{Below, Error, Journal, MinimumHeap, new_manifest};

use super::measuring::{command_line, fresh_folder};
use super::operands::{Preload, plan};

const TABLE_FILE: &str = "minheap.csv";
/// What a heap's minimum depends on. The dispatch strategy keeps nothing there.
const AXES: [Axis; 4] = [Axis::Workload, Axis::Gc, Axis::Tier, Axis::Disabled];
const HEADER: [&str; 7] = ["workload", "gc", "tier", "disabled", "bytes", "size", "note"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Workloads such as trees:depth=10, programs' files, packages of tests, or one experiment file [default: every workload]
    #[arg(value_name = "WORKLOAD|PATH|EXPERIMENT.toml")]
    workloads: Vec<String>,
    #[command(flatten)]
    load: Preload,
    /// A collector; repeat it for more [default: every collector]
    #[arg(long, value_name = "SPEC")]
    gc: Vec<String>,
    /// Where to keep what is found, or to resume the search [default: a new folder under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

pub fn run(arguments: &Arguments, registry: &Registry) -> Result<u8, Error> {
    let plan = plan(&arguments.workloads, &arguments.load, &arguments.gc, registry)?;
    let mut searches = plan.experiment.configurations();
    let mut seen = HashSet::new();
    searches.retain(|search| !search.is_outside() && seen.insert(search.label(&AXES)));

    let launcher = super::launcher()?;
    let manifest = new_manifest(&plan, registry, &launcher, command_line(), None)?;
    let out = arguments.out.clone().unwrap_or_else(|| fresh_folder(&manifest.started));
    if out.join(TABLE_FILE).exists() && !out.join(Journal::FILE).exists() {
        let problem =
            format!("it holds {TABLE_FILE} but no {}; choose another folder", Journal::FILE);
        return Err(somlab_results::Error::Invalid { path: out, problem }.into());
    }
    let mut journal = Journal::open(&out, &manifest)?;
    if journal.stored() > 0 {
        tell(&format!("Resuming after {}.", counted(journal.stored(), "stored run")));
    }
    let mut rows = Rows::begin(&searches, out.join(TABLE_FILE), arguments.csv)?;

    let bar = super::progress_bar();
    bar.set_length(searches.len() as u64);
    let mut failures = Vec::new();
    let searched = (1..).zip(&searches).try_for_each(|(number, search)| {
        let name = format!("{} under {}", search.workload, search.gc);
        if bar.is_hidden() {
            tell(&format!("Search {number} of {}: {name}", searches.len()));
        }
        let found = journal.minimum_heap(&plan, &launcher, search, |heap| {
            let heap = heap.map_or("a growing heap".into(), |it| Unit::Bytes.format(it as f64));
            bar.set_message(format!("{name} in {heap}"));
        })?;
        bar.suspend(|| rows.add(&row(search, &found)))?;
        bar.inc(1);
        failures.extend(found.err());
        Ok(())
    });
    drop(bar);
    tell(&format!("\n{THRASHING_RULE}\nKept in {}", rows.path.display()));
    if searched.is_err() {
        tell(&format!("To resume, repeat the command with --out {}", out.display()));
    }
    searched.map(|()| super::exit_status(failures.iter()))
}

fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Only a minimum that was measured has `bytes`.
fn row(search: &Configuration, found: &Result<MinimumHeap, Failure>) -> Vec<String> {
    let findings = match found {
        Ok(MinimumHeap { bytes, below }) => {
            let size = Unit::Bytes.format(*bytes as f64);
            let bound = |why| {
                [
                    String::new(),
                    format!("at most {size}"),
                    format!("not found: it runs in {bytes} bytes, {why}"),
                ]
            };
            match below {
                Below::Exhausted => [bytes.to_string(), size, "a smaller heap is exhausted".into()],
                Below::Thrashes => {
                    [bytes.to_string(), size, "a smaller heap is exhausted by thrashing".into()]
                }
                Below::TimesOut => bound("and times out in less"),
                Below::CannotStart => bound("and the collector takes no less"),
            }
        }
        Err(Failure { status, message }) => {
            [String::new(), String::new(), format!("{status}: {message}")]
        }
    };
    AXES.map(|axis| search.level(axis).to_owned()).into_iter().chain(findings).collect()
}

/// Prints and stores each row as soon as it is known.
struct Rows {
    path: PathBuf,
    file: File,
    /// Of each column but the last. `None` prints CSV.
    widths: Option<Vec<usize>>,
}

impl Rows {
    fn begin(searches: &[Configuration], path: PathBuf, csv: bool) -> Result<Self, Error> {
        let width = |axis: Axis| {
            let levels = searches.iter().map(|search| search.level(axis)).chain([axis.column()]);
            levels.map(|level| level.chars().count()).max().unwrap_or(0)
        };
        let widths =
            AXES.map(width).into_iter().chain(["1234567890", "at most 1.23 MiB"].map(str::len));
        let file = File::create(&path).map_err(|source| Error::unwritable(&path, source))?;
        let mut rows = Self { path, file, widths: (!csv).then(|| widths.collect()) };
        rows.add(&HEADER.map(String::from))?;
        Ok(rows)
    }

    fn add(&mut self, cells: &[String]) -> Result<(), Error> {
        let csv = Table::new(cells).to_csv();
        let aligned = |widths: &Vec<usize>| {
            let cells = cells.iter().zip(widths.iter().chain(&[0]));
            Vec::from_iter(cells.map(|(cell, &width)| format!("{cell:width$}"))).join("  ") + "\n"
        };
        super::print(&self.widths.as_ref().map_or(csv.clone(), aligned));
        self.file.write_all(csv.as_bytes()).map_err(|source| Error::unwritable(&self.path, source))
    }
}
