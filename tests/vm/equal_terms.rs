//! No strategy gets worse machine code than another, nor a site for its past.

use somlab_strategies::Setup;
use somlab_vm::Vm;

use crate::support::*;

fn count_during(vm: &mut Vm, statements: &str, name: &str) -> u64 {
    let before = vm.counters()[name];
    vm.evaluate(statements).unwrap();
    vm.counters()[name] - before
}

/// One site in one long loop, whose receivers are of one class at first and then of eight.
fn late_change(dispatch: &str, method: &str) -> Vm {
    let spinner = format!(
        "Spinner = ( spin: all = ( 1 to: 4000 do: [ :i | (all at: i % 8 + 1) answer ] )
            kind: i = ( | class | class := Spinner newSubclass. class compile: 'answer = ( {method} )'. ^ class new ) )"
    );
    let setup = in_tier(with_dispatch(dispatch), "native:level=translate,threshold=100");
    let mut vm = vm_with(setup, &[&spinner]);
    let prelude = "| one | one := Spinner new kind: 0.
        system global: #Many put: ((1 to: 8) collect: [ :i | one kind: i ]).
        3 timesRepeat: [ one spin: ((1 to: 8) collect: [ :i | one ]) ]";
    vm.evaluate(prelude).unwrap();
    vm
}

#[test]
fn a_site_that_turns_megamorphic_in_native_code_is_compiled_again() {
    let mut vm = late_change("pic", "self isNil ifTrue: [ ^ 0 ]. ^ 1");
    let outdated =
        |vm: &mut Vm| count_during(vm, "Spinner new spin: Many", "native_outdated_sends");
    // Even the loop that is running leaves the old code.
    assert!((1..400).contains(&outdated(&mut vm)));
    assert!(vm.counters()["native_outdated_pieces"] > 0);
    (0..5).for_each(|_| _ = outdated(&mut vm));
    assert_eq!(outdated(&mut vm), 0);

    // A redefinition gives the site its cases back.
    vm.evaluate("system global: #Many put: ((1 to: 8) collect: [ :i | Many first ])").unwrap();
    vm.evaluate("Many first class compile: 'answer = ( ^ self isNil )'").unwrap();
    (0..8).for_each(|_| _ = outdated(&mut vm));
    assert_eq!(outdated(&mut vm), 0);
}

#[test]
fn a_frameless_method_that_a_site_meets_late_comes_to_run_in_line() {
    for dispatch in dispatch_names() {
        let mut vm = late_change(dispatch, "^ 1");
        let outdated =
            |vm: &mut Vm| count_during(vm, "Spinner new spin: Many", "native_outdated_sends");
        assert!((1..400).contains(&outdated(&mut vm)), "{dispatch}");
        (0..5).for_each(|_| _ = outdated(&mut vm));
        assert_eq!(outdated(&mut vm), 0, "{dispatch}");
    }
}

#[test]
fn every_way_of_the_global_cache_is_probed_in_line() {
    let mut vm = late_change("global-cache:hash=selector,ways=16", "self isNil ifTrue: [ ^ 0 ]");
    assert_eq!(count_during(&mut vm, "Spinner new spin: Many", "native_outdated_sends"), 0);
}

const FLOATS: &str = "Floats = ( | x y next |
    setUp = ( x := 0.999. y := 0.25. next := self )
    next = ( ^ next ) x = ( ^ x )
    spin = ( | sum | sum := 0.5. 1 to: 3000 do: [ :k | sum := sum * x + y ]. ^ sum )
    chase = ( | it sum | it := self. sum := 0.0. 1 to: 3000 do: [ :k | it := it next. sum := sum + it x ]. ^ sum )
    across: n = ( | part | n = 0 ifTrue: [ ^ 0.1 ]. part := x * n. ^ part + (self across: n - 1) + (part // 7) ) )";

/// The instructions of the code that a loop ends up with, apart from the rare paths at its end.
fn code_of(gc: &str, selector: &str) -> String {
    let mut vm = vm_with(in_tier(with_gc(gc), "native:threshold=1000"), &[FLOATS]);
    vm.keep_native_listings();
    vm.evaluate(&format!("Floats new setUp {selector}")).unwrap();
    vm.take_native_listings()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn every_collector_keeps_unboxing_and_hoisting() {
    for selector in ["spin", "chase"] {
        // A double is boxed by a rotation to the left, and unboxed by one to the right.
        let rotations = |gc| {
            let code = code_of(gc, selector);
            ["rol", "ror"].map(|name| code.matches(&format!(" {name}")).count())
        };
        let expected = rotations("none");
        assert!(expected[0] + expected[1] > 0);
        for gc in collector_names() {
            assert_eq!(rotations(gc), expected, "{selector} under {gc}");
        }
    }
}

#[test]
fn a_double_that_waits_on_a_counted_stack_keeps_every_bit() {
    let answer = |setup: Setup| {
        let statements = "| all | all := Floats new setUp. (1 to: 200) inject: 0 into: [ :sum :n | sum + (all across: n) hashcode ]";
        vm_with(setup, &[FLOATS]).evaluate(statements).unwrap()
    };
    let expected = answer(Setup::default());
    for tier in ["native:threshold=20", "native:threshold=20,stress=37"] {
        assert_eq!(answer(in_tier(with_gc("refcount"), tier)), expected, "{tier}");
    }
}

#[test]
fn optimised_code_that_only_reads_counts_no_reference() {
    let mut vm = vm_with(in_tier(with_gc("refcount"), "native:threshold=10"), &[FLOATS]);
    vm.keep_native_listings();
    vm.evaluate("Floats new setUp chase").unwrap();
    let listings = vm.take_native_listings();
    let piece = listings.split_once("loop in Floats>>chase").expect("the loop is hot").1;
    let turn = piece.split("\nblock").find(|block| block.contains("LoadSlot")).unwrap();
    assert!(turn.contains("Branch") && !turn.contains("Retain"), "{piece}");
}

const CALLER: &str = "Caller = ( run = ( | sum | sum := 0. 1 to: 3000 do: [ :i | sum := sum + (self step: i) ]. ^ sum )
    step: i = ( ^ i % 2 ) )";

#[test]
fn in_translated_code_only_a_linked_site_calls_its_method_directly() {
    for (dispatch, is_direct) in [("inline-cache", true), ("pic", true), ("global-cache", false)] {
        let setup = in_tier(with_dispatch(dispatch), "native:level=translate,threshold=100");
        let mut vm = vm_with(setup, &[CALLER]);
        vm.keep_native_listings();
        assert_eq!(vm.evaluate("Caller new run").unwrap(), "1500");
        let listings = vm.take_native_listings();
        assert_eq!(listings.contains("Call(Caller>>step:)"), is_direct, "{dispatch}\n{listings}");
    }
}

#[test]
fn an_unused_barrier_is_tested_and_finds_no_work() {
    let program = "| all | all := Array new: 50. 1 to: 20000 do: [ :i | all at: i % 50 + 1 put: (Array with: (all at: 1) isNil) ]";
    let counters = |gc| counts(Setup { heap: Some(64 << 10), ..with_gc(gc) }, &[], program);
    let plain = counters("semispace");
    assert!(plain["collections"] > 5 && !plain.contains_key("barrier_checks"));
    for gc in ["semispace:barrier=write", "semispace:barrier=read"] {
        let switched = counters(gc);
        assert!(switched["barrier_checks"] >= 20_000, "{gc}");
        assert_eq!(switched["barrier_calls"], 0, "{gc}");
        assert_eq!(switched["copied_bytes"], plain["copied_bytes"], "{gc}");
    }
}
