//! Explanations of made-up processes, whose true differences are known.

use fastrand::Rng;
use somlab_reports::explanation::{Explanation, Pair, Side, explain, explain_results, to_text};
use somlab_reports::profile::{CallTree, Form, Frame, Part, Role};
use somlab_reports::stats::Sample;
use somlab_results::Axis;

use crate::fixture::*;

/// The milliseconds of a part at one of the sites of a method.
type Cost = (Part, u32, f64);

fn process(costs: impl IntoIterator<Item = Cost>) -> CallTree {
    let mut tree = CallTree::default();
    for (part, line, time) in costs.into_iter().filter(|cost| cost.2 > 0.0) {
        let frames = [
            ("A>>m".to_owned(), Role::Method),
            (format!("#x A.som:{line}:1"), Role::Site),
            (part.to_string(), Role::Work(part.clone())),
        ];
        let depth = if part == Part::Program { 1 } else { 3 };
        let frames = frames.map(|(name, role)| (Frame { name, role }, Form::Interpreted));
        tree.add(frames.into_iter().take(depth), time * MILLISECOND);
    }
    tree
}

fn explanation(sides: [Vec<CallTree>; 2]) -> Explanation {
    let sides = sides.map(|trees| {
        let mut side = Side::new(String::new());
        trees.iter().for_each(|tree| side.add_sampled(tree, 1));
        side
    });
    let command = ["somlab explain w".into(), String::new()];
    explain(vec![Pair { subject: "w".into(), sides, command, ..Pair::default() }], 0.05).remove(0)
}

/// Five processes whose speeds are `spread` apart.
fn steady(costs: &[Cost], spread: f64) -> Vec<CallTree> {
    let at = |speed: f64| {
        process(costs.iter().map(|(part, line, time)| (part.clone(), *line, time * speed)))
    };
    [-2.0, -1.0, 0.0, 1.0, 2.0].map(|step| at(1.0 + step * spread)).into()
}

#[test]
fn a_difference_has_the_interval_that_scipy_gives() {
    let (b, a) = ([14.1, 15.9, 13.2, 17.5, 16.0, 12.8], [10.2, 9.8, 10.5, 10.1]);
    // scipy.stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    let (low, high) =
        Sample::of(&b).unwrap().minus(&Sample::of(&a).unwrap(), 0.95).interval.unwrap();
    assert!(
        (low - 2.840_950_198_7).abs() < 1e-6 && (high - 6.692_383_134_6).abs() < 1e-6,
        "{low} to {high}"
    );
}

#[test]
fn the_sentence_names_the_sure_parts_and_the_chief_site() {
    let a = [(Part::Program, 0, 10.0), (Part::Guards, 1, 2.0)];
    let b = [(Part::Program, 0, 10.0), (Part::Lookups, 1, 6.0), (Part::Lookups, 2, 2.0)];
    assert_eq!(
        explanation([steady(&a, 0.01), steady(&b, 0.01)]).sentence(),
        "On w, B is slower than A, taking 1.50× [1.47, 1.53] as long: it spends 8.00 ms [7.78, 8.22] more \
         in lookups and misses (6.00 ms of that at #x A.som:1:1, in A>>m) and 2.00 ms [1.94, 2.06] less \
         in dispatch guards."
    );
}

#[test]
fn equal_times_may_hide_parts_that_differ() {
    let [a, b] = [Part::Barriers, Part::Collection("mark".into())]
        .map(|part| [(Part::Program, 0, 10.0), (part, 1, 2.0)]);
    let sentence = explanation([steady(&a, 0.001), steady(&b, 0.001)]).sentence();
    assert_says(&sentence, "take the same time within 5%");
    assert_says(&sentence, "less in barriers");
    assert_says(&sentence, "more in collection (mark)");
}

#[test]
fn what_cannot_be_told_comes_with_what_to_run() {
    let side = |time, spread| steady(&[(Part::Program, 0, time)], spread);
    let sentence = explanation([side(10.0, 0.1), side(11.0, 0.1)]).sentence();
    assert_says(&sentence, "the data cannot tell whether B is faster or slower than A");
    assert_says(&sentence, "to decide, run `somlab explain w --invocations 50`.");
    assert!(!sentence.contains("spends"));

    let lone = explanation([side(10.0, 0.0)[..1].into(), side(30.0, 0.0)[..1].into()]);
    assert!(lone.causes().is_empty() && !lone.differs());

    // The whole is steady, but each process spends it in another way.
    let shifting = |more: f64| {
        [1.0, 9.0, 3.0, 7.0]
            .map(|it| process([(Part::Program, 0, it + more), (Part::Barriers, 1, 10.0 - it)]))
    };
    let sentence = explanation([shifting(0.0).into(), shifting(2.0).into()]).sentence();
    assert_says(&sentence, "B is slower than A");
    assert_says(
        &sentence,
        "cannot tell in which part; to narrow the parts, run `somlab explain w --invocations 16`.",
    );
}

/// Draws 200 samples among common and rare places, on a machine whose speed varies.
fn sampled(random: &mut Rng) -> CallTree {
    let parts = [
        Part::Program,
        Part::Guards,
        Part::Allocation,
        Part::Barriers,
        Part::Lookups,
        Part::Loading,
    ];
    let (mut counts, speed) = ([[0.0; 6]; 6], 1.0 + 0.1 * random.f64());
    for _ in 0..200 {
        let [part, line] = [0; 2].map(|_| (random.u32(..).leading_zeros() as usize).min(5));
        counts[part][line] += speed;
    }
    process(
        parts.iter().zip(counts).flat_map(|(part, lines)| {
            (0..).zip(lines).map(|(line, time)| (part.clone(), line, time))
        }),
    )
}

#[test]
fn a_against_a_seldom_names_anything() {
    const TRIALS: usize = 300;
    let (mut random, mut wrong) = (Rng::with_seed(1), [0; 3]);
    for _ in 0..TRIALS {
        let found = explanation([0; 2].map(|_| (0..6).map(|_| sampled(&mut random)).collect()));
        wrong[0] += usize::from(found.whole.is_sure());
        wrong[1] += usize::from(found.parts.iter().any(|row| row.is_sure()));
        wrong[2] += usize::from(found.sites.iter().any(|row| row.is_sure()));
    }
    // Five in 100 are allowed, and this many trials can show eight.
    assert!(wrong.iter().all(|&count| count <= TRIALS * 8 / 100), "{wrong:?}");
}

#[test]
fn stored_results_are_split_by_their_timers() {
    let folders = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    measure(folders[0].path(), manifest(&["w"], &["pic"], &["semispace"]), |_| 10.0);
    measure(folders[1].path(), manifest(&["w"], &["pic", "lookup"], &["semispace"]), |_| 20.0);
    let wanted = [(Axis::Dispatch, "lookup".to_owned())];
    let found = explain_results([(folders[0].path(), &[]), (folders[1].path(), &wanted)]).unwrap();
    let differences = found[0]
        .parts
        .iter()
        .map(|row| (row.key.clone(), (row.difference.value / MILLISECOND).round()));
    assert_eq!(
        Vec::from_iter(differences),
        [(Part::Collection("rest of pauses".into()), 1.0), (Part::Rest, 9.0)]
    );
    assert_says(
        &to_text(&found, 10),
        "run `somlab explain 'w' --a 'dispatch=pic gc=semispace heap=auto tier=interpreter' --b 'dispatch=lookup",
    );
}
