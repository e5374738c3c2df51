//! What each name that an experiment can use stands for.

use somlab_results::{Axis, Experiment, Term, TermParameter};
use somlab_strategies::{Entry, Registry, TIERS};
use somlab_vm::Optimizations;

use crate::{Application, Workload, catalog, suite};

/// What each of `Optimizations::NAMES` does while it is on.
const OPTIMIZATIONS: [&str; Optimizations::NAMES.len()] = [
    "Compiles conditionals and loops to jumps, if their blocks are written in place",
    "Does arithmetic and comparison without a send, if the receiver is of the usual kind",
    "Runs getters, setters and constant methods without a frame on the stack",
    "Holds an integer of 63 bits in the reference itself, with no object on the heap",
    "Holds most doubles in the reference itself, with no object on the heap",
];

/// All that this build knows.
pub fn terms(registry: &Registry) -> Vec<Term> {
    let mut terms = Vec::from_iter(catalog().iter().map(workload));
    terms.extend(suite().iter().map(application));
    terms.extend(registry.dispatch().iter().map(|entry| strategy(Axis::Dispatch, entry)));
    terms.extend(registry.collectors().iter().map(|entry| strategy(Axis::Gc, entry)));
    terms.extend(TIERS.iter().map(|entry| strategy(Axis::Tier, entry)));
    let switches = Optimizations::NAMES.into_iter().zip(OPTIMIZATIONS);
    terms.extend(switches.map(|(name, summary)| term(Axis::Disabled, name, summary, Vec::new())));
    terms
}

/// Those that `experiment` uses. A program of the user's may have a built-in workload's name.
pub fn terms_of(experiment: &Experiment, registry: &Registry) -> Vec<Term> {
    let is_used = |term: &Term| {
        let mut levels = experiment.parts.iter().flat_map(|part| part.levels(term.axis));
        levels.any(|level| Term::names_in(term.axis, level).any(|name| name == term.name))
            && !(term.axis == Axis::Workload && experiment.sources.contains_key(&term.name))
    };
    terms(registry).into_iter().filter(is_used).collect()
}

fn term(axis: Axis, name: &str, summary: &str, parameters: Vec<TermParameter>) -> Term {
    Term { axis, name: name.into(), summary: summary.into(), parameters }
}

fn parameter(name: &str, default: impl ToString, summary: &str) -> TermParameter {
    TermParameter { name: name.into(), default: Some(default.to_string()), summary: summary.into() }
}

fn strategy<Build>(axis: Axis, entry: &Entry<Build>) -> Term {
    let options = entry.options.iter().map(|it| parameter(it.name, it.default, it.summary));
    term(axis, entry.name, entry.summary, options.collect())
}

fn workload(workload: &Workload) -> Term {
    let parameters =
        workload.parameters.iter().map(|it| parameter(&it.name, it.default, &it.summary));
    term(Axis::Workload, &workload.name, &workload.summary, parameters.collect())
}

fn application(application: &Application) -> Term {
    let parameters = vec![
        parameter("size", "default", "small, default or large"),
        parameter("scale", application.sizes.default.scale, &application.scale),
        parameter("seed", 1, "Decides the input"),
    ];
    term(Axis::Workload, &application.name, &application.summary, parameters)
}
