//! `somlab list`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ValueEnum;
use somlab_strategies::{Entry, Registry, TIERS};
use somlab_workloads::Application;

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

fn strategy<Build>(entry: &Entry<Build>) -> Item {
    let options = entry
        .options
        .iter()
        .map(|option| (format!("{}={}", option.name, option.default), option.summary.to_owned()));
    Item {
        name: entry.name.to_owned(),
        summary: entry.summary.to_owned(),
        options: options.collect(),
    }
}

fn application(application: &Application) -> Item {
    let scale = format!("scale={}", application.sizes.default.scale);
    let options = [
        ("size=default", "small, default or large"),
        (&scale, &application.scale),
        ("seed=1", "Decides the input"),
    ];
    Item {
        name: application.name.clone(),
        summary: application.summary.clone(),
        options: options.map(|(option, meaning)| (option.to_owned(), meaning.to_owned())).into(),
    }
}

pub fn run(what: What, registry: &Registry) -> ExitCode {
    let items: Vec<_> = match what {
        What::Dispatch => registry.dispatch().iter().map(strategy).collect(),
        What::Gc => registry.collectors().iter().map(strategy).collect(),
        What::Tiers => TIERS.iter().map(strategy).collect(),
        What::Claims => (somlab_workloads::built_in_claims().into_iter())
            .map(|(name, summary)| Item { name, summary, options: Vec::new() })
            .collect(),
        What::Lessons => (crate::watch::lessons::all().into_iter())
            .map(|lesson| Item { name: lesson.name, summary: lesson.title, options: Vec::new() })
            .collect(),
        What::Workloads => (somlab_workloads::catalog().iter())
            .map(|workload| Item {
                name: workload.name.clone(),
                summary: workload.summary.clone(),
                options: (workload.parameters.iter())
                    .map(|parameter| {
                        (
                            format!("{}={}", parameter.name, parameter.default),
                            parameter.summary.clone(),
                        )
                    })
                    .collect(),
            })
            .chain(somlab_workloads::suite().iter().map(application))
            .collect(),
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
