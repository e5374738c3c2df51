//! A recording says what the run's own counters say, and the run is the one that would have been anyway.

use std::collections::BTreeMap;

use somlab::conformance::with_classes;
use somlab_strategies::Setup;
use somlab_vm::Counters;
use somlab_vm::recording::{Action, Change, Figure, Outcome, Recording, Story};

use crate::planted;
use crate::support::{collector_names, dispatch_names, setup, smalltalk, with_dispatch, with_gc};

const NODE: &str = "Node = ( | next | next = ( ^ next ) next: node = ( next := node ) )";

/// Keeps a ring of lists, in which some are replaced early and some late, and leaves cycles behind.
const CHURN: &str = "| ring | ring := Array new: 40.
    1 to: 4000 do: [ :i | | head |
        head := Array new: 2.
        head at: 1 put: (Array new: i % 7); at: 2 put: (i % 50 = 0 ifTrue: [ head ] ifFalse: [ nil ]).
        i % 900 = 0 ifTrue: [ head at: 1 put: (Array new: 300) ].
        ring at: (i % 11 = 0 ifTrue: [ i % 37 ] ifFalse: [ 37 + (i % 3) ]) + 1 put: head ].
    system fullGC. 0";

fn run(mut setup: Setup, record: bool, statements: &str) -> (Option<Recording>, Counters) {
    (setup.options.probes, setup.options.record) = (true, record);
    let mut vm = planted::registry().build(&setup).unwrap();
    vm.evaluate_to_data(statements).unwrap_or_else(|error| panic!("{}: {error}", setup.gc));
    let mut counters = vm.counters();
    counters.retain(|name, _| !name.ends_with("_ns") && name != "weak_roots_scanned");
    (vm.finish_recording(), counters)
}

/// Also checks that nothing is counted differently for being watched.
fn record(setup: Setup, statements: &str) -> (Recording, Counters) {
    let (recording, counters) = run(setup.clone(), true, statements);
    assert_eq!(
        counters,
        run(setup.clone(), false, statements).1,
        "{} {}",
        setup.gc,
        setup.dispatch
    );
    (recording.unwrap(), counters)
}

fn total(recording: &Recording, change: Change) -> u64 {
    let cells = recording.map.frames.iter().flat_map(|frame| frame.cells.values());
    cells.map(|cell| cell.changes[change as usize]).sum()
}

fn assert_map_agrees(recording: &Recording, counters: &Counters, name: &str) {
    let (last, counter) =
        (recording.map.frames.last().unwrap(), |it| *counters.get(it).unwrap_or(&0));
    assert_eq!(recording.map.sampled_bytes, None, "{name}");
    assert_eq!(last.totals.collections, counter("collections"), "{name}");
    assert_eq!(last.totals.allocated, counter("bytes_allocated"), "{name}");
    assert_eq!(last.totals.moved, counter("copied_bytes"), "{name}");
    assert_eq!(total(recording, Change::MovedIn), counter("copied_bytes"), "{name}");
    assert_eq!(total(recording, Change::MovedOut), counter("copied_bytes"), "{name}");
    assert_eq!(total(recording, Change::Marked), last.totals.marked, "{name}");
    // An attempt that a collection interrupts leaves objects behind that no counter has.
    let abandoned = total(recording, Change::Allocated) - counter("bytes_allocated");
    assert!(abandoned <= counter("bytes_allocated") / 200, "{name}: {abandoned}");
    assert_eq!(total(recording, Change::Freed) - abandoned, counter("freed_bytes"), "{name}");
    assert_eq!(last.cells.values().map(|cell| cell.bytes).sum::<u64>(), last.totals.used, "{name}");
    let cells = recording.map.frames.iter().flat_map(|frame| frame.cells.values());
    assert!(cells.map(|cell| cell.bytes).max().unwrap() <= recording.map.cell_bytes, "{name}");
}

#[test]
fn the_map_has_every_byte_that_is_allocated_moved_and_freed() {
    let variants =
        ["generational:barrier=card,compact=1", "refcount:cycles=leak", "refcount:bits=2"];
    for gc in collector_names().into_iter().chain(variants) {
        let setup =
            Setup { heap: Some(if gc == "none" { 1 << 20 } else { 48 << 10 }), ..with_gc(gc) };
        let (recording, counters) = record(setup, CHURN);
        assert!(gc == "none" || counters["freed_bytes"] > 100_000, "{gc}");
        assert_map_agrees(&recording, &counters, gc);
    }
}

#[test]
fn a_collector_that_tells_nothing_is_understood_from_its_contract() {
    for gc in planted::PLUG_INS {
        let setup = with_classes(Setup { heap: Some(48 << 10), ..with_gc(gc) }, &[NODE]);
        let (recording, mut counters) = record(setup.clone(), CHURN);
        assert!(!recording.map.is_told && counters["freed_bytes"] > 100_000, "{gc}");
        // They count no copies, but the one that copies has moved all that is in use after each collection.
        let ends = recording.map.frames.iter().filter(|it| it.pause.is_some() && gc == "copying");
        counters.insert("copied_bytes".into(), ends.map(|frame| frame.totals.used).sum());
        assert_map_agrees(&recording, &counters, gc);
        let (left, _) = replay(&record(setup, GRAPH).0.story, Action::Free);
        let is_left = |name| left.values().any(|it| it.name == name);
        // Counts alone cannot free the cycle.
        let leaks = gc == "counting";
        assert_eq!(["Node 2", "Node 5", "Node 6"].map(is_left), [false, leaks, leaks], "{gc}");
    }
}

#[test]
fn smalltalk_80_is_recorded_too() {
    let statements = "| kept | kept := OrderedCollection new.
        1 to: 1500 do: [ :i | kept add: i printString -> (Array new: 9). kept size > 30 ifTrue: [ kept removeFirst ] ].
        Smalltalk garbageCollect. 0";
    for gc in collector_names().into_iter().filter(|&gc| gc != "none") {
        let (recording, counters) =
            record(smalltalk(Setup { heap: Some(96 << 10), ..with_gc(gc) }), statements);
        assert_map_agrees(&recording, &counters, gc);
        assert!(
            recording.story.steps.iter().any(|step| step.sentence.contains("`Association 1`")),
            "{gc}"
        );
        assert!(recording.sites.sites.values().any(|site| site.selector == "removeFirst"), "{gc}");
    }
}

#[test]
fn a_long_run_in_a_large_heap_is_sampled_and_says_so() {
    let statements = "| all | all := Array new: 150000.
        1 to: 450000 do: [ :i | all at: i % 150000 + 1 put: (Array new: 2) ]. system fullGC. 0";
    for gc in ["generational:nursery=16KiB", "lxr"] {
        let (recording, counters) = run(with_gc(gc), true, statements);
        let Recording { map, story, sites, .. } = recording.unwrap();
        assert!(map.sampled_bytes.is_some() && story.cut_short.is_some(), "{gc}");
        assert!(map.frames.len() <= 301 && map.rows.len() <= 16 && sites.steps.len() < 400, "{gc}");
        let last = map.frames.last().unwrap();
        assert_eq!(last.totals.moved, counters["copied_bytes"], "{gc}");
        assert_eq!(last.totals.collections, counters["collections"], "{gc}");
        // The one collection of its kind is not lost among hundreds of others.
        assert!(
            map.frames.iter().any(|it| it.pause.is_some_and(|it| it.cause == "explicit")),
            "{gc}"
        );
        let estimate: u64 =
            map.frames.iter().flat_map(|it| it.cells.values()).map(|it| it.changes[0]).sum();
        assert!(estimate.abs_diff(last.totals.allocated) < last.totals.allocated / 50, "{gc}");
    }
}

/// The objects after the last step, and the names of those that each action was about, in order.
fn replay(story: &Story, action: Action) -> (BTreeMap<u64, Figure>, Vec<String>) {
    let (mut objects, mut names) = (BTreeMap::<u64, Figure>::new(), Vec::new());
    for step in &story.steps {
        let count = if action == Action::Free { step.subjects.len() } else { 1 };
        let subjects = step.subjects.iter().take(count).filter(|_| step.action == action);
        names.extend(subjects.map(|id| objects[id].name.clone()));
        for (&id, figure) in &step.objects {
            match figure {
                Some(figure) => objects.insert(id, figure.clone()),
                None => objects.remove(&id),
            };
        }
    }
    (objects, names)
}

const GRAPH: &str = "| a b |
    a := Node new. Node new. a next: Node new. a next next: Node new.
    b := Node new. b next: Node new. b next next: b. b := nil.
    system fullGC. a next. 0";

#[test]
fn each_collector_frees_the_garbage_of_a_small_graph_and_no_other_object() {
    for gc in collector_names() {
        let (recording, _) = record(with_classes(with_gc(gc), &[NODE]), GRAPH);
        let (left, mut freed) = replay(&recording.story, Action::Free);
        let left = Vec::from_iter(left.values().map(|it| &*it.name));
        assert_eq!(recording.story.cut_short, None, "{gc}");
        match gc {
            "none" => assert_eq!((left.len(), freed.len()), (6, 0)),
            // Sliding overwrites some, and counting frees the rest once the program has ended.
            "mark-compact" => assert_eq!(left, ["Node 1", "Node 3", "Node 4"]),
            "refcount" => {
                assert_eq!(freed, ["Node 2", "Node 5", "Node 6", "Node 1", "Node 3", "Node 4"])
            }
            _ => {
                freed.sort();
                assert_eq!(freed, ["Node 2", "Node 5", "Node 6"], "{gc}");
                assert_eq!(left, ["Node 1", "Node 3", "Node 4"], "{gc}");
            }
        }
    }
}

#[test]
fn the_steps_come_in_the_order_of_the_algorithm() {
    let tree = "| top | top := Array new: 2.
        1 to: 2 do: [ :i | top at: i put: Node new. (top at: i) next: Node new ]. system fullGC. top length";
    let story = |gc| record(with_classes(with_gc(gc), &[NODE]), tree).0.story;
    // Cheney's goes breadth first, and the marker looks at the last slot first.
    assert_eq!(
        replay(&story("semispace"), Action::Move).1,
        ["Array 1", "Node 1", "Node 3", "Node 2", "Node 4"]
    );
    assert_eq!(replay(&story("mark-sweep"), Action::Mark).1[..3], ["Array 1", "Node 3", "Node 1"]);
    let cycle = record(
        with_classes(with_gc("mark-sweep"), &[NODE]),
        "| a | a := Node new. a next: a. system fullGC. 0",
    );
    let sentences = Vec::from_iter(cycle.0.story.steps.iter().map(|step| &*step.sentence));
    assert!(sentences.contains(&"The slot `next` of `Node 1` refers to `Node 1`. That has a mark already, so there is nothing to do."));
    let sentence = "The slot `[2]` of `Array 1` refers to `Node 3`. The collector copies it from half 1 to half 2";
    assert!(story("semispace").steps.iter().any(|step| step.sentence.starts_with(sentence)));
}

#[test]
fn sites_have_every_send_miss_link_and_invalidation() {
    let statements = "| all | all := Array new: 6.
        1 to: 6 do: [ :i | all at: i put: Node newSubclass new ].
        1 to: 2 do: [ :round |
            1 to: 600 do: [ :i | (all at: i % 6 + 1) next. (all at: 1) next ].
            Node compile: 'next = ( ^ nil )' ]. 0";
    for dispatch in dispatch_names() {
        let (recording, counters) =
            record(with_classes(with_dispatch(dispatch), &[NODE]), statements);
        let (sites, last) = (&recording.sites.sites, recording.sites.steps.last().unwrap());
        assert_eq!(
            (last.totals.0, last.totals.1),
            (counters["sends"], counters["cache_misses"]),
            "{dispatch}"
        );
        let states =
            BTreeMap::from_iter(recording.sites.steps.iter().flat_map(|step| &step.states));
        assert_eq!(states.values().map(|state| state.2.0).sum::<u64>(), last.own.0, "{dispatch}");
        let of_next = sites.iter().filter(|it| it.1.selector == "next").map(|it| states[it.0].2);
        let found = Vec::from_iter(of_next.map(|it| [it.0, it.1, it.2, it.3]));
        // Where the first site uses a shared table, it finds there the class that the second has met.
        let expected = match dispatch {
            "lookup" => [[1200, 1200, 0, 0]; 2],
            "global-cache" | "selector-table" | "pic" => [[1200, 10, 10, 2], [1200, 2, 2, 2]],
            _ => [[1200, 1200, 1200, 2], [1200, 2, 2, 2]],
        };
        assert_eq!(found, expected, "{dispatch}");
        let invalidations =
            recording.sites.steps.iter().filter(|it| it.outcome == Outcome::Invalidation);
        assert_eq!(invalidations.count(), if dispatch == "lookup" { 0 } else { 2 }, "{dispatch}");
        for site in sites.values() {
            let text = &recording.excerpts[&site.position.excerpt].text;
            let rest = String::from_iter(text.chars().skip(site.position.offset));
            assert!(rest.starts_with(site.selector.split_inclusive(':').next().unwrap()), "{rest}");
        }
    }
}

#[test]
fn a_send_that_waits_for_a_routine_is_a_miss_too() {
    let statements = "Node lookupRoutine: [ :class :selector | class lookup: selector ]. 1 to: 3 do: [ :i | Node new next ]. 0";
    let (recording, counters) =
        record(with_classes(setup("class-routine", "none"), &[NODE]), statements);
    assert_eq!(recording.sites.steps.last().unwrap().totals.1, counters["cache_misses"]);
    assert!(recording.sites.steps.iter().any(|step| step.sentence.contains("must run first")));
}
