//! The counts of a profile, and its pauses, as tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use somlab_reports::characteristics::MEGAMORPHIC;
use somlab_reports::profile::Section;
use somlab_vm::Pause;
use somlab_vm::profile::{CallSite, Place, Profile};

/// How many of a site's receivers are named.
const NAMED_RECEIVERS: usize = 3;

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}", 100.0 * part as f64 / whole.max(1) as f64)
}

fn place(Place { file, line, column, .. }: &Place) -> String {
    format!("{file}:{line}:{column}")
}

pub fn of_objects(profile: &Profile) -> [Section; 3] {
    [allocation_sites(profile), sizes(profile), lifetimes(profile)]
}

/// By the receivers that it had. Its guard may hold fewer classes, or none.
fn state(site: &CallSite) -> &'static str {
    match site.receivers.len() as u64 {
        ..=1 => "monomorphic",
        MEGAMORPHIC.. => "megamorphic",
        _ => "polymorphic",
    }
}

fn guard(site: &CallSite) -> &'static str {
    match site.state {
        "unlinked" => "none",
        "monomorphic" => "one class",
        "polymorphic" => "several classes",
        table => table,
    }
}

pub fn call_sites(profile: &Profile) -> Section {
    let rows = profile.call_sites.iter().map(|site| {
        let named = site
            .receivers
            .iter()
            .take(NAMED_RECEIVERS)
            .map(|(class, sends)| format!("{class} {}%", percent(*sends, site.sends)));
        [
            site.sends.to_string(),
            (site.sends - site.misses).to_string(),
            site.misses.to_string(),
            state(site).to_owned(),
            site.receivers.len().to_string(),
            site.selector.clone(),
            place(&site.place),
            named.collect::<Vec<_>>().join(", "),
            guard(site).to_owned(),
        ]
    });
    Section::new(
        "Call sites",
        "call-sites",
        ["sends", "hits", "misses", "state", "classes", "selector", "place", "receivers", "guard"],
        rows,
    )
}

pub fn methods_by_steps(profile: &Profile) -> Section {
    let mut methods = BTreeMap::<&str, (u64, u64)>::new();
    for (frames, samples) in &profile.stacks {
        frames
            .last()
            .into_iter()
            .for_each(|method| methods.entry(method).or_default().0 += samples);
        BTreeSet::from_iter(frames)
            .into_iter()
            .for_each(|method| methods.entry(method).or_default().1 += samples);
    }
    let (mut methods, all) = (Vec::from_iter(methods), profile.stacks.values().sum());
    methods.sort_by_key(|method| Reverse(method.1));
    let rows = methods
        .into_iter()
        .map(|(name, (own, total))| [percent(own, all), percent(total, all), name.to_owned()]);
    Section::new(
        "Hot methods, by their share of sends, calls and loop turns",
        "methods",
        ["own %", "with callees %", "method"],
        rows,
    )
}

fn allocation_sites(profile: &Profile) -> Section {
    let rows = profile.allocation_sites.iter().map(|site| {
        [
            site.bytes.to_string(),
            site.objects.to_string(),
            site.class.clone(),
            place(&site.place),
            site.place.method.clone(),
        ]
    });
    Section::new(
        "Allocation sites",
        "allocation-sites",
        ["bytes", "objects", "class", "place", "method"],
        rows,
    )
}

fn sizes(profile: &Profile) -> Section {
    let (mut sizes, all) = (Vec::from_iter(&profile.sizes), profile.sizes.values().sum());
    sizes.sort_by_key(|size| Reverse(size.1));
    let rows = sizes
        .into_iter()
        .map(|(bytes, objects)| [bytes.to_string(), objects.to_string(), percent(*objects, all)]);
    Section::new("Object sizes", "sizes", ["bytes", "objects", "%"], rows)
}

fn lifetimes(profile: &Profile) -> Section {
    let (all, mut dead) = (profile.survivors + profile.lifetimes.values().sum::<u64>(), 0);
    let rows = profile.lifetimes.iter().map(|(bytes, objects)| {
        dead += objects;
        [bytes.to_string(), dead.to_string(), percent(dead, all)]
    });
    Section::new(
        "Lifetimes of sampled objects",
        "lifetimes",
        ["within bytes allocated", "known dead", "%"],
        rows,
    )
}

pub fn collections(pauses: &[Pause]) -> Section {
    let mut longest: Vec<_> = pauses.iter().zip(1..).collect();
    longest.sort_by_key(|(pause, _)| Reverse(pause.duration));
    let rows = longest.into_iter().map(|(pause, number): (_, u64)| {
        let [number, microseconds, before, after] =
            [number, pause.duration.as_micros() as u64, pause.used_before, pause.used_after]
                .map(|figure| figure.to_string());
        [number, pause.kind.to_owned(), pause.cause.to_string(), microseconds, before, after]
    });
    Section::new(
        "Collections, longest first",
        "collections",
        ["number", "kind", "cause", "µs", "bytes before", "bytes after"],
        rows,
    )
}

/// The input of flamegraph.pl, inferno and speedscope.
pub fn folded_stacks(profile: &Profile) -> String {
    profile
        .stacks
        .iter()
        .map(|(frames, samples)| format!("{} {samples}\n", frames.join(";")))
        .collect()
}
