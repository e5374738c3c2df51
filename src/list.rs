//! `somlab list`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ValueEnum;
use somlab_results::{Axis, Term, TermParameter};
use somlab_strategies::Registry;

#[derive(Clone, Copy, ValueEnum)]
pub enum What {
    Dispatch,
    Gc,
    Tiers,
    Workloads,
    Claims,
    Lessons,
}

struct Item {
    name: String,
    summary: String,
    /// Each as `key=default`, with what it means.
    options: Vec<(String, String)>,
}

fn item(Term { name, summary, parameters, .. }: Term) -> Item {
    let option = |TermParameter { name, default, summary }| {
        (format!("{name}={}", default.unwrap_or_default()), summary)
    };
    Item { name, summary, options: parameters.into_iter().map(option).collect() }
}

pub fn run(what: What, registry: &Registry) -> ExitCode {
    let terms = somlab_workloads::terms(registry).into_iter();
    let of = |axis: Axis| terms.filter(|term| term.axis == axis).map(item).collect();
    let items: Vec<_> = match what {
        What::Dispatch => of(Axis::Dispatch),
        What::Gc => of(Axis::Gc),
        What::Tiers => of(Axis::Tier),
        What::Claims => (somlab_workloads::built_in_claims().into_iter())
            .map(|(name, summary)| Item { name, summary, options: Vec::new() })
            .collect(),
        What::Lessons => (crate::watch::lessons::all().into_iter())
            .map(|lesson| Item { name: lesson.name, summary: lesson.title, options: Vec::new() })
            .collect(),
        What::Workloads => of(Axis::Workload),
    };
    let width = items.iter().map(|item| item.name.len()).max().unwrap_or(0);
    let is_terminal = io::stdout().is_terminal();
    let lines = items.iter().map(|Item { name, summary, options }| {
        let options = options.iter().map(|(option, meaning)| match is_terminal {
            true => format!("\n{:width$}    {option:20} {meaning}", ""),
            false => format!(" [{option}: {meaning}]"),
        });
        format!("{name:width$}  {summary}{}\n", options.collect::<String>())
    });
    crate::programs::conclude(
        io::stdout().write_all(lines.collect::<String>().as_bytes()).map_err(Into::into),
    )
}
