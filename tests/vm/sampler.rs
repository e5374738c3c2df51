//! The sampler, on programs whose time is known to lie in one place.
//!
//! Shares are of the time for which the program had a processor, so a busy machine does not change them.

use std::time::Duration;

use somlab_strategies::Setup;
use somlab_vm::profile::{Detail, FrameForm, TimeProfile, TimedStack, Work};
use somlab_vm::{Counters, Vm};

use crate::support::*;

const INTERVAL: Duration = Duration::from_micros(250);
/// A share's standard error is then under two points.
const ENOUGH_SAMPLES: u32 = 800;

const CLASSES: &[&str] = &[
    "Top = ( m = ( ^ self ) )",
    "Middle = Top ( )",
    "Bottom = Middle ( | other | other: value = ( other := value ) )",
    "Main = ( | kept field |
        turn: n = ( | sum | sum := 0. 1 to: n do: [ :i | sum := sum + i % 7 ]. ^ sum )
        thrice = ( ^ self turn: 3000 )
        once = ( ^ self turn: 1000 )
        loops = ( 1 to: 10 do: [ :i | self thrice. self once ] )
        sends = ( | it | it := Bottom new.
            1 to: 10000 do: [ :i |
                it m. it m. it m ] )
        stores = ( | a b | a := Bottom new. b := Bottom new.
            1 to: 10000 do: [ :i |
                field := a. field := b. field := a. field := b ] )
        allocates = ( 1 to: 2000 do: [ :i |
            kept := Array new: 200 ] )
        multiplies = ( | big | big := 1 << 20000.
            1 to: 20 do: [ :i | big * big ] )
        keeps = ( 1 to: 20000 do: [ :i | kept := Bottom new other: kept ] )
        collects = (
            system fullGC )
        deep: n = ( ^ n = 0 ifTrue: [ self loops ] ifFalse: [ self deep: n - 1 ] ) )",
];

/// Runs the statements until they have had a processor for long enough.
fn sample_in(vm: &mut Vm, statements: &str) -> TimeProfile {
    let start = cpu_time::ThreadTime::now();
    while start.elapsed() < ENOUGH_SAMPLES * INTERVAL {
        vm.sample(INTERVAL, |vm| vm.evaluate(statements)).unwrap().unwrap();
    }
    vm.take_time_profile()
}

fn warm(setup: Setup, statements: &str) -> Vm {
    let mut vm = vm_with(setup, CLASSES);
    vm.evaluate("system global: #It put: Main new. 0").unwrap();
    vm.evaluate(statements).unwrap();
    vm
}

fn sample(setup: Setup, selector: &str) -> TimeProfile {
    let statements = format!("It {selector}. 0");
    sample_in(&mut warm(setup, &statements), &statements)
}

fn time(profile: &TimeProfile, is_wanted: impl Fn(&TimedStack) -> bool) -> f64 {
    profile.stacks.iter().filter(|it| is_wanted(it)).map(|it| it.nanoseconds).sum()
}

fn share(profile: &TimeProfile, is_wanted: impl Fn(&TimedStack) -> bool) -> f64 {
    time(profile, is_wanted) / time(profile, |it| it.work != [Work::Preempted])
}

fn has_methods(stack: &TimedStack, innermost: &[&str]) -> bool {
    Vec::from_iter(stack.frames.iter().map(|it| &*it.place.method)).ends_with(innermost)
}

/// Whether the VM was doing `work` for that line of that method.
fn does(stack: &TimedStack, work: Work, method: &str, line: usize) -> bool {
    stack.work.last() == Some(&work)
        && stack
            .frames
            .last()
            .is_some_and(|it| (&*it.place.method, it.place.line) == (method, line))
}

#[test]
fn a_method_is_charged_to_its_callers_by_their_time() {
    let profile = sample(Setup::default(), "loops");
    let by = |caller| {
        share(&profile, |it| {
            has_methods(it, &["Object>>doIt", "Main>>loops", caller, "Main>>turn:"])
        })
    };
    let (thrice, once) = (by("Main>>thrice"), by("Main>>once"));
    assert!(thrice + once > 0.85, "{thrice} and {once}");
    assert!((0.65..0.85).contains(&(thrice / (thrice + once))), "{thrice} and {once}");
    assert_eq!(profile.detail, Detail::Lines);
    assert!((time(&profile, |_| true) / profile.elapsed.as_nanos() as f64 - 1.0).abs() < 1e-9);
}

#[test]
fn machine_code_is_charged_to_the_methods_inlined_in_it() {
    let setup = in_tier(Setup::default(), "native:threshold=50");
    let mut vm = warm(setup, "60 timesRepeat: [ It deep: 6 ]. 0");
    let profile = sample_in(&mut vm, "20 timesRepeat: [ It deep: 6 ]. 0");
    let by = |caller| {
        share(&profile, |it| {
            let depth = it.frames.iter().filter(|it| it.place.method == "Main>>deep:").count();
            has_methods(it, &["Main>>deep:", "Main>>loops", caller, "Main>>turn:"])
                && depth == 7
                && it.frames.last().is_some_and(|it| it.form != FrameForm::Interpreted)
        })
    };
    let (thrice, once) = (by("Main>>thrice"), by("Main>>once"));
    assert!(thrice + once > 0.85, "{thrice} and {once}");
    assert!((0.65..0.85).contains(&(thrice / (thrice + once))), "{thrice} and {once}");
    assert!(share(&profile, |it| it.frames.iter().any(|it| it.form == FrameForm::Inlined)) > 0.8);
}

#[test]
fn lookups_lie_under_their_site_and_only_without_a_cache() {
    let profile = sample(with_dispatch("lookup"), "sends");
    let (all, here) = (
        share(&profile, |it| it.work == [Work::Lookup]),
        share(&profile, |it| does(it, Work::Lookup, "Main>>sends", 8)),
    );
    assert!(all > 0.4 && here > 0.95 * all, "{here} of {all}");
    let cached = sample(with_dispatch("pic"), "sends");
    assert!(share(&cached, |it| it.work == [Work::Lookup]) < 0.02);
    assert!(share(&cached, |it| does(it, Work::Guard, "Main>>sends", 8)) > 0.01);
}

#[test]
fn a_barrier_in_line_is_told_from_its_store() {
    let barrier = |gc| {
        share(&sample(with_gc(gc), "stores"), |it| does(it, Work::Barrier, "Main>>stores", 11))
    };
    let shares = ["semispace", "generational:barrier=card", "deferred-refcount"].map(barrier);
    // How long a few instructions seem to take depends on the processor.
    assert!(shares[0] == 0.0 && shares[1] > 0.0 && shares[2] > 0.02, "{shares:?}");
}

#[test]
fn allocation_and_primitives_lie_under_their_sites() {
    let allocating = share(&sample(with_gc("semispace"), "allocates"), |it| {
        does(it, Work::Allocation, "Main>>allocates", 13)
    });
    let multiplying = share(&sample(Setup::default(), "multiplies"), |it| {
        does(it, Work::Primitive, "Main>>multiplies", 15)
    });
    assert!(allocating > 0.4 && multiplying > 0.8, "{allocating} and {multiplying}");
}

#[test]
fn each_phase_takes_what_the_collector_has_timed() {
    let mut vm = warm(with_gc("mark-compact"), "It keeps; collects. 0");
    let before = vm.counters();
    let profile = sample_in(&mut vm, "It collects. 0");
    let timed = |after: &Counters, name: &str| (after[name] - before[name]) as f64;
    // The collector's clock also runs while the sampler does, and while another program has the processor.
    let lost =
        time(&profile, |it| it.work == [Work::Preempted]) + profile.overhead.as_nanos() as f64;
    let tolerance = 0.1 * time(&profile, |it| it.work != [Work::Preempted]);
    for phase in ["roots", "mark", "update", "slide"] {
        let sampled =
            time(&profile, |it| does(it, Work::Phase(phase.into()), "Main>>collects", 18));
        let timed = timed(&vm.counters(), &format!("phase_{phase}_ns"));
        assert!(
            (timed - lost - tolerance..timed + tolerance).contains(&sampled),
            "{phase}: {sampled} for {timed}"
        );
    }
    assert!(share(&profile, |it| matches!(it.work[..], [Work::Pause(_), Work::Phase(_)])) > 0.7);
}

#[test]
fn a_deep_stack_keeps_its_innermost_frames() {
    let profile = sample(Setup::default(), "deep: 400");
    let in_loop = |it: &TimedStack| it.is_cut_short && has_methods(it, &["Main>>turn:"]);
    assert!(share(&profile, in_loop) > 0.7);
}

#[test]
fn a_sleep_ends_and_counts_as_a_wait() {
    let mut vm = warm(Setup::default(), "Clock sleep: 1. 0");
    vm.sample(INTERVAL, |vm| vm.evaluate("Clock sleep: 200000. 0")).unwrap().unwrap();
    let blocked = time(&vm.take_time_profile(), |it| it.work == [Work::Primitive, Work::Blocked]);
    assert!(blocked > 50e6, "{blocked}");
}

#[test]
fn smalltalk_80_has_its_methods_and_blocks() {
    let mut vm = vm_with(smalltalk(Setup::default()), &[]);
    let statements = "(1 to: 20000) inject: 0 into: [:sum :each | sum + each \\\\ 7]";
    vm.evaluate(statements).unwrap();
    let is_within = |it: &TimedStack| {
        it.frames.iter().any(|frame| frame.place.method.ends_with(">>inject:into:"))
    };
    let profile = sample_in(&mut vm, statements);
    assert!(share(&profile, is_within) > 0.8);
    assert!(share(&profile, |it| has_methods(it, &["[] in UndefinedObject>>doIt"])) > 0.05);
}

#[test]
fn sampling_changes_no_answer_and_no_count() {
    let statements = "It keeps; allocates; stores; loops; deep: 300. It turn: 1000";
    for gc in collector_names() {
        let run = |is_sampled: bool| {
            let mut setup = in_tier(with_gc(gc), "native:threshold=50");
            (setup.options.in_step, setup.heap) = (true, Some(4 << 20));
            let mut vm = warm(setup, "0");
            let answer = match is_sampled {
                true => vm.sample(INTERVAL, |vm| vm.evaluate(statements)).unwrap(),
                false => vm.evaluate(statements),
            };
            let mut counters = vm.counters();
            counters.retain(|name, _| ["bytes_allocated", "collections"].contains(&&**name));
            (answer.unwrap(), counters)
        };
        assert_eq!(run(true), run(false), "{gc}");
    }
}
