//! `somlab profile`.

mod tables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use somlab_reports::table::Table;
use somlab_strategies::{Registry, SetupError};
use somlab_vm::{Dialect, Error, Options, Vm};
use somlab_workloads::{ITERATE, TestRun, standalone};

use crate::programs::{Machine, report};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: Machine,
    /// Rows of each table to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Iterations of a workload, of tests or of --eval
    #[arg(long, value_name = "N", default_value_t = 3)]
    iterations: u32,
    /// A new or empty folder for the whole tables, and for the folded stacks of a flame graph
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Profile these statements, and no program
    #[arg(long, value_name = "STATEMENTS", allow_hyphen_values = true, conflicts_with = "program")]
    eval: Option<String>,
    /// Load the file and profile its SUnit tests, as for a package
    #[arg(long, conflicts_with = "eval")]
    tests: bool,
    /// A workload such as trees:depth=10, a package of tests, or a program's file and its arguments
    #[arg(required_unless_present = "eval", trailing_var_arg = true, value_names = ["FILE|PACKAGE|WORKLOAD", "ARGS"], num_args = 1..)]
    program: Vec<String>,
}

pub fn run(arguments: Arguments, registry: &Registry) -> ExitCode {
    profile(arguments, registry).map_or_else(report, |()| ExitCode::SUCCESS)
}

fn profile(
    Arguments { mut machine, top, iterations, out, eval, tests, program }: Arguments,
    registry: &Registry,
) -> Result<(), SetupError> {
    let base = Options { probes: true, ..Options::default() };
    out.as_deref().map(claim_folder).transpose()?;
    if let Some(statements) = eval {
        // Printing the value would run methods that are not the program's.
        let statements = format!("[{statements}\n] value. nil");
        let once = |vm: &mut Vm| vm.evaluate_to_data(&statements).map(drop);
        return machine.run_with(registry, base, |vm| {
            watch(vm, top, out, |vm| (0..iterations).try_for_each(|_| once(vm)))
        });
    }
    let (word, arguments) = (&program[0], &program[1..]);
    let workload = standalone(word)?.filter(|_| !tests);
    if workload.is_none() && !tests && !is_package(word.as_ref()) {
        let program = machine
            .program(word)
            .map_err(|error| format!("{error}; nor is it in `somlab list workloads`"))?;
        return machine
            .run_with(registry, base, |vm| watch(vm, top, out, |vm| program.run(vm, arguments)));
    }
    if let Some(extra) = arguments.first() {
        return Err(format!("{word} takes no `{extra}`; put options before it, and write a workload's parameters as name:key=value").into());
    }
    let Some(workload) = workload else {
        machine.load_also([PathBuf::from(word)]);
        let once = |vm: &mut Vm| TestRun::default().run(vm).map(drop);
        return machine.run_with(registry, base, |vm| {
            watch(vm, top, out, |vm| (0..iterations).try_for_each(|_| once(vm)))
        });
    };
    if machine.dialect() != Dialect::Som {
        return Err(format!("{word} is a SOM program, and takes no Smalltalk-80").into());
    }
    machine.run_with(registry, Options { sources: workload.sources, ..base }, |vm| {
        vm.evaluate(&workload.set_up)?;
        watch(vm, top, out, |vm| (0..iterations).try_for_each(|_| iterate(vm)))
    })
}

fn is_package(path: &Path) -> bool {
    path.is_dir() && Dialect::of_path(path) == Some(Dialect::St80)
}

fn iterate(vm: &mut Vm) -> Result<(), Error> {
    match vm.evaluate(ITERATE)?.as_str() {
        "true" => Ok(()),
        other => Err(Error::Program {
            message: format!("the workload answered {other}, not true"),
            backtrace: String::new(),
        }),
    }
}

fn claim_folder(folder: &Path) -> Result<(), String> {
    let is_empty = std::fs::create_dir_all(folder)
        .and_then(|()| folder.read_dir())
        .map(|mut entries| entries.next().is_none());
    match is_empty {
        Ok(true) => Ok(()),
        Ok(false) => Err(format!("{} is not empty; give --out a new folder", folder.display())),
        Err(error) => Err(format!("cannot use {}: {error}", folder.display())),
    }
}

/// A program that fails has a profile too, up to its failure.
fn watch(
    vm: &mut Vm,
    top: usize,
    out: Option<PathBuf>,
    work: impl FnOnce(&mut Vm) -> Result<(), Error>,
) -> Result<(), SetupError> {
    vm.start_profile();
    vm.take_pauses();
    let outcome = work(vm);
    let (profile, pauses) = (vm.profile(), vm.take_pauses());
    let sections = tables::sections(&profile, &pauses);

    if let Some(folder) = out {
        let tables = sections
            .iter()
            .map(|section| (format!("{}.csv", section.file), section.table.to_csv()));
        for (name, text) in
            tables.chain([("stacks.folded".to_owned(), tables::folded_stacks(&profile))])
        {
            let path = folder.join(name);
            std::fs::write(&path, text)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
    }
    for section in sections {
        let Table { header, mut rows } = section.table;
        let left_out = rows.split_off(top.min(rows.len())).len();
        let more = if left_out > 0 { format!("and {left_out} more\n") } else { String::new() };
        let body = if rows.is_empty() && left_out == 0 {
            "none\n".to_owned()
        } else {
            Table { header, rows }.to_text()
        };
        write!(io::stdout(), "\n{}\n{body}{more}", section.title).map_err(Error::from)?;
    }
    Ok(outcome?)
}
