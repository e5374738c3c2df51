//! The `somlab` command as a library, so that a crate with strategies of its own gets all of it:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     somlab::main(&somlab::strategies::Registry::standard())
//! }
//! ```

pub mod conformance;
mod harness;
mod help;
mod list;
mod profile;
mod programs;
mod repl;
mod subject;
mod testing;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
#[cfg(feature = "mmtk")]
pub use somlab_mmtk as mmtk;
use somlab_strategies::Registry;
pub use {somlab_strategies as strategies, somlab_vm as vm};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingManual;

/// A Smalltalk VM with pluggable dispatch and collectors, and a harness that measures them
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Program(programs::Command),
    /// Load Smalltalk-80 files and packages, and run their SUnit tests
    Test(testing::Arguments),
    /// List strategies, workloads, claims or lessons, one a line
    List { what: list::What },
    /// Show where a program's time goes, with a flame graph, and its call sites and allocation sites
    Profile(profile::Arguments),
    /// Record a run, and write a page that plays its heap and its call sites
    Watch(Box<watch::Arguments>),
    /// Check that strategies give every program its right behaviour
    Conform(conformance::Arguments),
    #[command(flatten)]
    Harness(harness::Command),
    /// Print a script that makes a shell complete somlab's commands and options
    Completions { shell: clap_complete::Shell },
}

/// Carries out the process's command line.
pub fn main(registry: &Registry) -> ExitCode {
    let words = in_clap_form(std::env::args_os().collect());
    let matches = help::with_examples(Cli::command()).get_matches_from(words);
    match Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::Program(command) => programs::run(command, registry),
        Command::Test(arguments) => testing::run(arguments, registry),
        Command::List { what } => list::run(what, registry),
        Command::Profile(arguments) => profile::run(arguments, registry),
        Command::Watch(arguments) => watch::run(*arguments, registry),
        Command::Conform(arguments) => conformance::run(&arguments, registry),
        Command::Harness(command) => harness::run(command, registry),
        Command::Completions { shell } => help::print_completions(shell, Cli::command()),
    }
}

/// SOM's way of calling a VM has no subcommand.
fn in_clap_form(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_source = |word: &OsString| {
        !Path::new(word).is_dir() && somlab_vm::Dialect::of_path(word.as_ref()).is_some()
    };
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let asks_about_us =
        |word: &OsString| ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag);
    if words
        .get(1)
        .is_some_and(|first| is_source(first) || is_option(first) && !asks_about_us(first))
    {
        words.insert(1, "run".into());
    }
    words
}
