//! A profile, boiled down to counts that can be stored as rows. `docs/results.md` defines them.

use std::collections::HashSet;

use somlab_results::Measurement;
use somlab_vm::profile::{CallSite, Profile};

use crate::job::{Program, Work};

/// The file of the statements with which the harness starts a program. Their sends are not its own.
const HARNESS: &str = "statements";

pub(crate) fn own_sites<'a>(
    sites: &'a [CallSite],
    program: &Program,
) -> impl Iterator<Item = &'a CallSite> + use<'a> {
    // The statements of an expression are the user's, and the harness adds none.
    let has_own_statements = matches!(program.work, Work::Expression { .. });
    sites.iter().filter(move |site| has_own_statements || site.place.file != HARNESS)
}

pub(crate) fn counts(profile: &Profile, program: &Program) -> Vec<Measurement> {
    let Profile { activations, references, call_sites, .. } = profile;
    let used = || own_sites(call_sites, program);
    let polymorphic = || used().filter(|site| site.receivers.len() > 1);
    let sends = |site: &CallSite| site.sends;
    let receivers = used().flat_map(|site| site.receivers.iter().map(move |it| (site, &it.0)));
    let pairs: HashSet<_> = receivers.map(|(site, class)| (&site.selector, class)).collect();
    let counts = [
        ("class_selector_pairs", pairs.len() as u64),
        ("used_sites", used().count() as u64),
        ("used_site_sends", used().map(sends).sum()),
        ("polymorphic_sites", polymorphic().count() as u64),
        ("polymorphic_site_sends", polymorphic().map(sends).sum()),
        ("method_activations", activations.methods),
        ("plain_activations", activations.methods - activations.with_closure),
        ("closures", activations.closures),
        ("referenced_objects", references.objects),
        ("unshared_objects", references.unshared),
    ];
    counts.map(|(name, count)| Measurement::new(0, name, count as f64)).into()
}
