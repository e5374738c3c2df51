//! The native tier: it prints what the interpreter prints, and does what it promises besides.

use std::ops::Range;

use somlab::conformance::{
    Share, every_choice_of_passes, every_native_mode, hot_program, random_program,
    some_known_programs,
};
use somlab_strategies::{Registry, Setup};
use somlab_vm::{Counters, Vm};

use crate::support::*;

fn eager(classes: &[&str]) -> Vm {
    vm_with(in_tier(Setup::default(), "native:threshold=50"), classes)
}

/// Every collector, every strategy, unusual options and every switch, each in every mode.
fn variety() -> Vec<Setup> {
    let (collectors, strategies) = (collector_names(), dispatch_names());
    let pairs =
        collectors.iter().zip(strategies.iter().cycle()).map(|(gc, dispatch)| setup(dispatch, gc));
    let switched =
        ["generational", "refcount"].into_iter().flat_map(|gc| every_switch(&with_gc(gc)));
    pairs
        .chain(unusual_options())
        .chain(switched)
        .flat_map(|setup| every_native_mode(&setup))
        .chain(collectors.iter().flat_map(|gc| every_choice_of_passes(&with_gc(gc))))
        .collect()
}

const STRESS_INTERVALS: [u64; 3] = [29, 101, 7];

fn run_stressed(setup: Setup, interval: u64, share: Share) {
    some_known_programs(&Registry::standard(), &stressed(setup, interval), share)
        .unwrap_or_else(|why| panic!("{why}"));
}

fn run_known_programs(setups: impl Iterator<Item = Setup>) {
    for (setup, interval) in setups.zip(STRESS_INTERVALS.into_iter().cycle()) {
        run_stressed(setup, interval, Share::ALL);
    }
}

fn run_generated_programs(seeds: Range<u64>) {
    let (setups, registry) = (variety(), Registry::standard());
    for seed in seeds {
        // Stress takes the slow path of each allocation, so one run goes without.
        let [first, second] =
            [0, 1].map(|run| setups[(2 * seed as usize + run) * 7 % setups.len()].clone());
        let chosen = [stressed(first, 29), second];
        hot_program(&registry, &chosen, seed)
            .and_then(|()| random_program(&registry, &chosen, seed))
            .unwrap_or_else(|why| panic!("{why}"));
    }
}

/// The collectors share the programs out, differently in each mode. CI also runs `somlab conform`, which
/// compiles every program under every collector.
fn run_in_mode(mode: usize) {
    let collectors = collector_names();
    for (index, gc) in collectors.iter().enumerate() {
        let share = Share { first: index + 4 * mode, of: collectors.len() };
        run_stressed(
            every_native_mode(&with_gc(gc)).swap_remove(mode),
            STRESS_INTERVALS[(index + mode) % 3],
            share,
        );
    }
}

#[test]
fn known_programs_when_optimised() {
    run_in_mode(0);
}

#[test]
fn known_programs_when_translated() {
    run_in_mode(1);
}

#[test]
fn known_programs_when_optimised_early_and_forced_to_fall_back() {
    run_in_mode(2);
}

#[test]
fn a_few_generated_programs() {
    run_generated_programs(0..24);
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn known_programs_in_every_variety() {
    run_known_programs(variety().into_iter());
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn many_generated_programs() {
    run_generated_programs(24..2000);
}

const SHAPES: [&str; 3] = [
    "Square = ( | side | side: length = ( side := length ) area = ( ^ side * side ) grown = ( ^ self class new side: side + 1 ) )",
    "Circle = Square ( area = ( ^ 3.14 * super area ) )",
    "Wrapper = ( | inner | inner: shape = ( inner := shape )
        doesNotUnderstand: selector arguments: arguments = ( ^ inner perform: selector withArguments: arguments ) )",
];

const MIXED_SENDS: &str = "| shapes total |
    shapes := { Square new side: 1. Circle new side: 2. Wrapper new inner: (Square new side: 3) }. total := 0.
    1 to: 300 do: [ :turn | shapes do: [ :shape | total := total + shape grown area + turn printString length ] ].
    total";

#[test]
fn translated_code_counts_what_the_interpreter_counts() {
    // The stack is not counted as the interpreter counts it, since values stay in registers.
    let collectors = collector_names().into_iter().filter(|&gc| gc != "refcount");
    for (gc, dispatch) in collectors.zip(dispatch_names().into_iter().cycle()) {
        let [interpreted, translated] = ["interpreter", "native:level=translate,threshold=5"]
            .map(|tier| counts(in_tier(setup(dispatch, gc), tier), &SHAPES, MIXED_SENDS));
        assert!(translated["native_compilations"] > 5 && interpreted["sends"] > 5000);
        for (name, count) in interpreted.iter().filter(|(name, _)| !name.ends_with("_ns")) {
            assert_eq!(translated.get(name), Some(count), "{name} under {dispatch} and {gc}");
        }
    }
}

#[test]
fn optimised_code_reports_no_count_that_it_does_not_keep() {
    let counters = counts(in_tier(Setup::default(), "native:threshold=5"), &SHAPES, MIXED_SENDS);
    for name in ["sends", "cache_hits", "lookups", "messages_reified", "barrier_checks"] {
        assert_eq!(counters.get(name), None, "{name}");
    }
    assert!(counters["objects_allocated"] > 0 && counters["native_code_bytes"] > 0);
}

/// What `statements` add to each counter.
fn added(vm: &mut Vm, statements: &str) -> (String, Counters) {
    let before = vm.counters();
    let answer = vm.evaluate(statements).unwrap();
    let growth = |(name, count): (String, u64)| (name.clone(), count.saturating_sub(before[&name]));
    (answer, vm.counters().into_iter().map(growth).collect())
}

#[test]
fn closures_messages_and_objects_that_do_not_escape_are_not_made() {
    let user = "User = ( sum: shape times: count = ( | total few | total := 0. few := #(1 2 3).
        1 to: count do: [ :turn | few do: [ :each | total := total + each + shape grown area ] ]. ^ total ) )";
    let relay =
        "Relay = Square ( dispatchMessage: message = ( ^ super dispatchMessage: message ) )";
    for shape in
        ["(Square new side: 1)", "(Wrapper new inner: (Square new side: 1))", "(Relay new side: 1)"]
    {
        let mut vm = eager(&[&SHAPES[..], &[user, relay]].concat());
        let (answer, counters) = added(&mut vm, &format!("User new sum: {shape} times: 100000"));
        assert_eq!(answer, "1800000");
        assert!(counters["bytes_allocated"] < 100_000, "{shape}: {counters:?}");
    }
}

#[test]
fn a_perform_of_a_few_selectors_is_seen_through() {
    let mut vm = eager(&SHAPES);
    let statements = "| square made unary others | square := Square new side: 2. made := 0.
        unary := #(#area #grown #yourself). others := #(#side: #=).
        1 to: 100000 do: [ :turn |
            (square perform: (unary at: turn % 3 + 1)) == square ifFalse: [ made := made + 1 ].
            square perform: (others at: turn % 2 + 1) withArguments: { 2 } ]. made";
    let (answer, counters) = added(&mut vm, statements);
    assert_eq!(answer, "66667");
    // The grown squares take 0.5 MB, and the arrays would take 2.4 more.
    assert!(counters["bytes_allocated"] < 1_000_000, "{counters:?}");
}

#[test]
fn a_site_tells_apart_the_many_forms_of_one_class() {
    let probes = [
        "Probe = ( ) Integer extend ( probe = ( ^ self % 7 ) ) String extend ( probe = ( ^ self length ) )",
    ];
    for (forms, total) in [("1. 1 << 62. 1 << 70", 1 + 4 + 2), ("'a'. 'abc'. 'αβ'", 1 + 3 + 2)] {
        let statements = format!(
            "| forms total | Probe new. forms := {{ {forms} }}. total := 0.
            1 to: 3000 do: [ :turn | total := total + (forms at: turn % 3 + 1) probe ]. total"
        );
        assert_eq!(eager(&probes).evaluate(&statements).unwrap(), (1000 * total).to_string());
    }
}

#[test]
fn redefinition_reaches_inlined_code_that_is_running() {
    let runner = r"Runner = ( step = ( ^ 1 )
        run = ( | total | total := 0.
            1 to: 2000 do: [ :turn | self at: turn. total := total + self step ]. ^ total )
        at: turn = ( turn % 10 = 0 ifTrue: [
            (turn = 1000 ifTrue: [ Runner ] ifFalse: [ Other ]) compile: 'step = ( ^ 100 )' ] ) )";
    let (answer, counters) = added(&mut eager(&[runner, "Other = ( )"]), "Runner new run");
    assert_eq!(answer, (999 + 1001 * 100).to_string());
    assert!(counters["native_invalidations"] > 0);
}

#[test]
fn dead_code_is_freed_and_constant_redefinition_settles_down() {
    let changer = "Changer = ( step = ( ^ 1 ) work = ( | total | total := 0.
        1 to: 300 do: [ :turn | total := total + self step ]. ^ total ) )";
    let statements = "1 to: 300 do: [ :round | Changer compile: 'step = ( ^ 2 )'. Changer new work ]. Changer new work";
    let (answer, counters) = added(&mut eager(&[changer]), statements);
    assert_eq!(answer, "600");
    assert!((5..60).contains(&counters["native_compilations"]), "{counters:?}");
    assert!(
        counters["native_freed_bytes"] * 10 > counters["native_code_bytes"] * 7,
        "{counters:?}"
    );
}

#[test]
fn a_method_that_keeps_failing_its_guesses_settles_down() {
    let fickle = "Fickle = ( ifTrue: block = ( ^ 0 )
        mix: value = ( (value == self ifTrue: [ self ] ifFalse: [ value isNil ]) ifTrue: [ ^ 1 ]. ^ value hashcode )
        run = ( | values | values := { 1. 2.5. 1 << 80. 1.0e300. 'text'. #name. nil. true. $c. self. #(). Object new }.
            1 to: 30000 do: [ :turn | self mix: (values at: turn % 12 + 1) ] ) )";
    let mut vm = eager(&[fickle]);
    assert!(added(&mut vm, "Fickle new run. Fickle new run. 0").1["native_fallbacks"] > 0);
    added(&mut vm, "1 to: 12 do: [ :round | Fickle new run ]");
    let (_, later) = added(&mut vm, "Fickle new run. 0");
    assert_eq!((later["native_compilations"], later["native_fallbacks"]), (0, 0));
}

#[test]
fn backtraces_show_inlined_frames_as_the_interpreter_does() {
    let failing = "Failing = ( divide: number = ( ^ 100 / number )
        each: numbers = ( numbers do: [ :number | Failing new divide: number ] )
        run = ( 1000 downTo: 0 do: [ :turn | self each: { 1. turn } ] ) )";
    let error = |tier| {
        vm_with(in_tier(Setup::default(), tier), &[failing])
            .evaluate("Failing new run")
            .unwrap_err()
            .to_string()
    };
    assert!(error("interpreter").contains("[] in Failing>>each:"));
    for tier in ["native:threshold=0", "native:threshold=20", "native:threshold=20,level=translate"]
    {
        assert_eq!(error(tier), error("interpreter"), "{tier}");
    }
}

#[test]
fn recursion_is_bounded_by_the_stack_of_the_vm_and_not_the_processor() {
    let deep =
        "Deep = ( depth: left = ( left = 0 ifTrue: [ ^ 0 ]. ^ 1 + (self depth: left - 1) ) )";
    let mut vm = eager(&[deep]);
    assert_eq!(vm.evaluate("Deep new depth: 500000").unwrap(), "500000");
    let error = vm.evaluate("Deep new depth: -1").unwrap_err().to_string();
    assert!(error.contains("stack overflow"), "{error}");
    assert_eq!(vm.evaluate("Deep new depth: 1000").unwrap(), "1000");
}

#[cfg(target_os = "linux")]
#[test]
fn no_memory_is_writable_and_executable() {
    let mut vm = eager(&SHAPES);
    assert!(added(&mut vm, MIXED_SENDS).1["native_compilations"] > 0);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let anonymous =
        |rights| maps.lines().any(|line| line.contains(rights) && line.trim_end().ends_with(" 0"));
    assert!(anonymous(" r-xp ") && !maps.contains(" rwx"), "{maps}");
}
