//! What each workload, strategy and parameter of an experiment is.

use maud::{Markup, html};
use somlab_results::{Axis, GROWING_HEAP, NOTHING_DISABLED, Part, SOMLAB, Term, TermParameter};

use crate::analysis::{group_by, levels_of, members};
use crate::page::prose;

pub(crate) const TITLE: &str = "What the names mean";
const HEAP: &str = "A heap size is the collector's whole budget, its own tables included.";

/// What a level is, in a line.
pub(crate) fn summary<'a>(terms: &'a [Term], axis: Axis, level: &str) -> Option<&'a str> {
    let name = Term::names_in(axis, level).next()?;
    Some(&find(terms, axis, name)?.summary)
}

fn find<'a>(terms: &'a [Term], axis: Axis, name: &str) -> Option<&'a Term> {
    terms.iter().find(|term| term.axis == axis && term.name == name)
}

pub(crate) fn glossary<'a>(
    parts: impl Iterator<Item = &'a Part> + Clone,
    terms: &[Term],
) -> Markup {
    let of_axis = |axis: Axis| {
        let levels = parts.clone().flat_map(|part| levels_of(part, axis));
        let levels =
            levels.flat_map(|level| members(axis, level).skip(usize::from(axis == Axis::Dispatch)));
        let named =
            levels.flat_map(|level| Term::names_in(axis, level).map(move |name| (name, level)));
        let named = named.filter(|&(name, _)| {
            ![(Axis::Vm, SOMLAB), (Axis::Disabled, NOTHING_DISABLED)].contains(&(axis, name))
        });
        let names = group_by(named, |&(name, _)| name);
        html! {
            @if !names.is_empty() {
                details open[names.len() <= 3] {
                    summary { (heading(axis)) ": " (Vec::from_iter(names.iter().map(|it| it.0)).join(", ")) }
                    dl { @for (name, levels) in &names {
                        dt { (name) }
                        @match find(terms, axis, name) {
                            Some(term) => (described(term, &Vec::from_iter(levels.iter().map(|it| it.1)))),
                            None => dd { (undescribed(axis, name)) },
                        }
                    } }
                }
            }
        }
    };
    html! { @for axis in Axis::ALL { (of_axis(axis)) } }
}

fn heading(axis: Axis) -> &'static str {
    match axis {
        Axis::Workload => "Workloads",
        Axis::Vm => "Outside VMs",
        Axis::Dispatch => "Dispatch strategies",
        Axis::Gc => "Collectors",
        Axis::Heap => "Heap sizes",
        Axis::Tier => "Tiers",
        Axis::Disabled => "Optimisations that are switched off",
    }
}

/// `levels` are the spellings of the term in this experiment.
fn described(term: &Term, levels: &[&str]) -> Markup {
    html! {
        dd { (prose(&term.summary)) }
        @for parameter in &term.parameters {
            @let given = |level: &&'_ str| {
                let mut settings = level.split([':', ',']).filter_map(|it| it.split_once('='));
                let given = settings.find(|(name, _)| *name == parameter.name).map(|it| it.1.to_owned());
                given.or_else(|| Some(format!("{} (default)", parameter.default.as_ref().filter(|_| !is_set_by_size(level, parameter))?)))
            };
            @let values = Vec::from_iter(group_by(levels.iter().filter_map(given), Clone::clone).into_iter().map(|it| it.0));
            dd.note {
                code { (parameter.name) @if !values.is_empty() { "=" (values.join(", ")) } }
                " " (prose(&parameter.summary))
            }
        }
    }
}

/// The scale of an application is its size's, and the default is only that of the default size.
fn is_set_by_size(level: &str, parameter: &TermParameter) -> bool {
    parameter.name == "scale" && level.contains("size=")
}

fn undescribed(axis: Axis, name: &str) -> String {
    match axis {
        Axis::Heap if name == GROWING_HEAP => "The heap grows as the program needs.".into(),
        Axis::Heap if name.ends_with('x') => {
            format!("That many times the least heap in which the workload ran. {HEAP}")
        }
        Axis::Heap => HEAP.into(),
        Axis::Workload => "A program that is not one of somlab's.".into(),
        Axis::Vm => "Another VM, which the experiment started by its own command.".into(),
        _ => "These results do not say what it is, and this build does not know it.".into(),
    }
}
