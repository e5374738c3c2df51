//! Neither a pause nor a process switch costs the depth of the stack, and frozen frames lose nothing.

use somlab_strategies::Setup;

use crate::support::*;

const TIERS: [&str; 3] =
    ["interpreter", "native:threshold=20", "native:threshold=20,level=translate"];

const DEEP: &[&str] = &[
    "Box = ( | item | item = ( ^ item ) item: value = ( item := value ) )",
    "Deep = ( | last log |
    churn: count = ( count timesRepeat: [ last := Array new: 4 ] )
    at: depth do: block = ( depth = 0 ifTrue: [ ^ block value ]. ^ (self at: depth - 1 do: block) + 1 )
    walk: box do: block = ( box isNil ifTrue: [ ^ block value ]. ^ (self walk: box item do: block) + (box item isNil ifTrue: [ 0 ] ifFalse: [ 1 ]) )

    \"Each frame keeps an object, a double and a shared variable across its call.\"
    mixed: depth step: block = ( | box part shared |
        depth = 0 ifTrue: [ ^ 0 ].
        box := Box new item: depth. last := box. part := depth // 7. shared := 0.
        block value: depth.
        ^ (self mixed: depth - 1 step: block) + part + box item + ([ shared := shared + 1. block value: depth. shared ] value) )

    escape: depth step: block = ( ^ self guard: depth step: block exit: [ ^ log ] )
    guard: depth step: block exit: exit = (
        log ifNil: [ log := 0 ].
        block value: depth.
        depth = 0 ifTrue: [ exit value ].
        depth % 100 = 0 ifTrue: [ ^ [ self guard: depth - 1 step: block exit: exit ] ensure: [ block value: depth. log := log + 1 ] ].
        ^ (self guard: depth - 1 step: block exit: exit) + 1 )
    log = ( ^ log )
    hide = ( | box | box := Box new item: 5. self pause. ^ box item )
    pause = ( 1 to: 3 do: [ :i | self at: 2 do: [ Processor yield. 0 ] ] )
    answer = ( ^ 1 )
    total: depth = ( depth = 0 ifTrue: [ self pause. ^ 0 ]. ^ (self total: depth - 1) + self answer ) )",
];

fn small(gc: &str, tier: &str) -> Setup {
    Setup { heap: Some(8 << 20), ..in_tier(with_gc(gc), tier) }
}

const PARTIAL: [&str; 4] = [
    "generational:nursery=64KiB",
    "train:nursery=64KiB",
    "baker",
    "deferred-refcount:interval=64KiB",
];

#[test]
fn only_the_first_pauses_look_at_a_deep_stack() {
    const DEPTH: u64 = 20_000;
    let descents = [
        format!("deep at: {DEPTH} do: work"),
        format!("{DEPTH} timesRepeat: [ list := Box new item: list ]. deep walk: list do: work"),
    ];
    for (gc, tier) in PARTIAL.into_iter().flat_map(|gc| [(gc, TIERS[0]), (gc, TIERS[1])]) {
        for descent in &descents {
            let [short, long] = [300_000, 600_000].map(|count| {
                let statements = format!(
                    "| deep list work | deep := Deep new. work := [ deep churn: {count}. 0 ]. {descent}"
                );
                let mut vm = vm_with(small(gc, tier), DEEP);
                vm.evaluate(&statements).unwrap();
                vm.counters()
            });
            let added = |name: &str| long[name] - short[name];
            assert!(short["stack_slots_scanned"] < 12 * DEPTH, "{gc}, {tier}: {short:?}");
            assert!(added("collections") > 2);
            assert!(added("stack_slots_scanned") < 100 * added("collections"), "{gc}, {tier}");
        }
    }
}

#[test]
fn a_recursion_that_never_rests_is_seldom_frozen() {
    let statements = "| deep | deep := Deep new. 600 timesRepeat: [ deep at: 900 do: [ deep churn: 1400. 0 ] ]. 0";
    let mut vm = vm_with(small(PARTIAL[0], TIERS[1]), DEEP);
    vm.evaluate(statements).unwrap();
    let freezes = vm.take_pauses().iter().filter(|pause| pause.kind == "freeze-stack").count();
    assert!(vm.counters()["collections"] > 500 && (1..20).contains(&freezes), "{freezes}");
}

/// What the statements answer, which must be the same under every collector and tier.
fn everywhere(statements: &str) -> String {
    let answer =
        |setup| vm_with(setup, DEEP).evaluate(statements).unwrap_or_else(|why| why.to_string());
    let expected = answer(with_gc("none"));
    for gc in collector_names() {
        for (tier, interval) in TIERS.into_iter().zip([211, 97, 401]) {
            let setup = stressed(in_tier(with_gc(gc), tier), interval);
            assert_eq!(answer(setup), expected, "{gc}, {tier}");
        }
    }
    expected
}

/// A step that makes collections likely, and one that switches to a process with a deep stack too.
const STEPS: [&str; 2] = [
    "step := [ :depth | deep churn: 2 ]",
    "step := [ :depth | depth % 17 < 2 ifTrue: [ Processor yield ] ].
        [ [ true ] whileTrue: [ Deep new mixed: 40 step: step ] ] fork",
];

#[test]
fn frozen_frames_keep_their_values() {
    let answers = STEPS.map(|step| {
        everywhere(&format!("| deep step | deep := Deep new. {step}. deep mixed: 700 step: step"))
    });
    // 245,350 from the boxes, a seventh of that from the doubles, and 700.
    assert!(answers.iter().all(|it| (it.parse::<f64>().unwrap() - 281_100.0).abs() < 1e-6));
}

#[test]
fn a_return_passes_frozen_frames_and_runs_their_ensure_blocks() {
    for step in STEPS {
        let statements = format!(
            "| deep step | deep := Deep new. {step}. deep escape: 650 step: step. deep log"
        );
        assert_eq!(everywhere(&statements), "6");
    }
}

#[test]
fn reflection_sees_frozen_frames() {
    let statements = "| deep kept | deep := Deep new. kept := Box new. [ 0 ] fork.
        (deep at: 400 do: [ | context count |
            deep churn: 500. Processor yield. kept becomeForward: (Box new item: 1000000).
            context := thisContext. count := 0.
            3 timesRepeat: [ context := context sender. count := count + 1 ].
            count + (1000 * (Mirror allInstancesOf: Deep) length) ]) + kept item";
    assert_eq!(everywhere(statements), "1001403");
    let failure = everywhere(
        "| deep | deep := Deep new. deep at: 400 do: [ deep churn: 500. Processor yield. #() at: 1 ]",
    );
    assert!(failure.contains("363 more frames"), "{failure}");
}

#[test]
fn a_waiting_process_shows_its_objects_and_its_place() {
    let statements = "| found | [ 300 timesRepeat: [ Deep new hide ] ] fork.
        found := 0. 890 timesRepeat: [ Processor yield ]. (Mirror allInstancesOf: Box) length";
    assert_eq!(everywhere(statements), "1");
    let statements = "| deep | deep := Deep new.
        [ Semaphore new wait ] fork. 50 timesRepeat: [ deep at: 50 do: [ 0 ] ]. deep at: 50 do: [ Semaphore new wait ]";
    assert!(everywhere(statements).contains("main process waits for a Semaphore, in Object>>doIt"));
}

#[test]
fn a_redefinition_reaches_the_native_frames_of_a_waiting_process() {
    let statements = "| deep done sum | deep := Deep new. done := Semaphore new.
        [ 30 timesRepeat: [ sum := deep total: 60 ]. done signal ] fork.
        88 timesRepeat: [ Processor yield ]. Deep compile: 'answer = ( ^ 2 )'.
        200 timesRepeat: [ deep at: 50 do: [ deep answer ] ]. done wait. sum";
    assert_eq!(everywhere(statements), "120");
}

#[test]
fn a_switch_copies_as_much_at_any_depth() {
    for tier in TIERS {
        let bytes = |depth, switches| {
            let statements = format!(
                "[ [ true ] whileTrue: [ Processor yield ] ] fork.
                Deep new at: {depth} do: [ {switches} timesRepeat: [ Processor yield ]. 0 ]"
            );
            counts(in_tier(Setup::default(), tier), DEEP, &statements)["bytes_allocated"]
        };
        let for_each = |depth| (bytes(depth, 2000) - bytes(depth, 1000)) / 1000;
        let (shallow, deep) = (for_each(100), for_each(50_000));
        assert!(deep < 2 * shallow && deep < 3000, "{tier}: {shallow} and {deep}");
    }
}

#[test]
fn a_native_frame_goes_on_as_native_code_after_a_switch() {
    // Only the interpreter would make the array.
    let counter = "Counter = ( run = ( | sum | sum := 0.
        1 to: 3000 do: [ :turn | Processor yield. sum := sum + ({ turn. 1 } at: 2) ]. ^ sum ) )";
    let objects = |tier| {
        let statements = "[ [ true ] whileTrue: [ Processor yield ] ] fork. Counter new run";
        counts(in_tier(Setup::default(), tier), &[counter], statements)["objects_allocated"]
    };
    assert!(objects(TIERS[1]) + 2500 < objects(TIERS[0]));
}

#[test]
fn a_saved_stack_runs_only_once() {
    let twin = "Twin = ( | stack | stack: saved = ( stack := saved ) )";
    let spy = "Spy = ( ) Process extend ( saved = ( ^ stack ) )";
    let statements = "| other twin | Spy new. other := [ Processor yield ] fork. Processor yield.
        twin := Twin new stack: other saved. Processor yield. Processor save: nil andResume: twin";
    let error = vm_with(Setup::default(), &[twin, spy]).evaluate(statements).unwrap_err();
    assert!(error.to_string().contains("cannot be resumed"), "{error}");
}
