//! Smalltalk-80's library: its own SUnit tests under the strategies, and its primitives on odd operands.

use std::collections::BTreeSet;
use std::path::Path;

use somlab_strategies::Setup;
use somlab_vm::{Data, Error};

use crate::support::*;

const SUITES: [&str; 3] = ["collections", "kernel", "numbers"];

fn run_suite(suite: &str, setup: Setup) {
    let title = format!("{suite} under {} and {}, {:?}", setup.dispatch, setup.gc, setup.options);
    let (mut vm, folder) = (vm_with(smalltalk(setup), &[]), format!("tests/st80/{suite}"));
    for (name, _) in files_in(&folder, "st") {
        vm.load(Path::new(&format!("{folder}/{name}.st"))).unwrap();
    }
    vm.set_output(Box::new(std::io::stdout()));
    match vm.evaluate_to_data("TestRunner runAll") {
        Ok(Data::Array(counts))
            if counts[0] != Data::Integer(0) && counts[1] == Data::Integer(0) => {}
        other => panic!("{title}: {other:?}"),
    }
}

/// Each setup runs one suite, and the next setup the next.
fn share_out(setups: impl IntoIterator<Item = Setup>) {
    setups
        .into_iter()
        .zip(SUITES.into_iter().cycle())
        .for_each(|(setup, suite)| run_suite(suite, setup));
}

#[test]
fn its_tests_pass_in_both_tiers() {
    for suite in SUITES.into_iter().chain(["outside"]) {
        run_suite(suite, Setup::default());
        run_suite(suite, in_tier(Setup::default(), "native:threshold=60"));
    }
}

#[test]
fn its_tests_pass_under_each_strategy_with_stress() {
    let pairs = collector_names().into_iter().zip(dispatch_names().into_iter().cycle());
    share_out(pairs.map(|(gc, dispatch)| stressed(setup(dispatch, gc), 2003)));
}

#[test]
fn its_tests_pass_with_optimisations_off() {
    share_out(every_switch(&Setup::default()));
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn every_test_under_every_pair_switch_and_native_mode() {
    let native = collector_names()
        .into_iter()
        .flat_map(|gc| somlab::conformance::every_native_mode(&with_gc(gc)));
    for setup in every_pair().into_iter().chain(every_switch(&Setup::default())).chain(native) {
        SUITES.into_iter().for_each(|suite| run_suite(suite, stressed(setup.clone(), 499)));
    }
}

fn library_files() -> Vec<(String, String)> {
    let folders = std::fs::read_dir("vm/library/st80").unwrap().map(|entry| entry.unwrap().path());
    folders.flat_map(|folder| files_in(folder.to_str().unwrap(), "st")).collect()
}

/// A class loads, and a method is compiled, only on first use.
#[test]
fn every_class_loads_and_every_method_compiles() {
    let mut vm = vm_with(smalltalk(Setup::default()), &[]);
    let classes: BTreeSet<_> = library_files().into_iter().map(|file| file.0).collect();
    let listing: String = classes.iter().map(|name| vm.disassemble(name).unwrap()).collect();
    // `disasm` shows a read of a global as `:= global Name`.
    let globals =
        listing.split(":= global ").skip(1).filter_map(|rest| rest.split_whitespace().next());
    let globals: BTreeSet<_> = globals.filter(|name| !name.contains('.')).collect();
    assert!(classes.len() > 150 && !globals.is_empty());
    for name in globals {
        assert!(
            vm.evaluate(&format!("{name}. 0")).is_ok(),
            "the library names {name}, which is not defined"
        );
    }
}

const KINDS: &str = "nil, 0, 1, 2, -3, 300, 1 << 62, -1 << 63, 1 << 2000, 0.5, 1.0e300, Float nan, 1/2, $a, $λ, \
    '', 'text' copy, 'λx' copy, #at:put:, #λ, #(), #(1 2) copy, #[1 200] copy, [ ], Object new, Object, Array, \
    String, Symbol, SmallInteger, Array class, Object >> #isNil, Odd new: 2, OddText new: 2, OddBytes new: 2, OddText";

#[test]
fn every_primitive_takes_every_kind_of_receiver_and_argument() {
    let kinds: Vec<_> = KINDS.split(", ").collect();
    let (mut random, collectors) = (fastrand::Rng::with_seed(1), complete_collectors());
    let (mut tried, mut answered, mut refused) = (BTreeSet::new(), 0, 0);
    for (class, text) in library_files() {
        for (before, after) in
            text.match_indices("<primitive: '").map(|found| text.split_at(found.0))
        {
            let name = after.split('\'').nth(1).unwrap();
            let is_own =
                ["Indexed", "Behavior", "Exact", "Float", "Text", "Letter", "CompiledMethod"]
                    .contains(&name.split(">>").next().unwrap());
            let pattern = before[..before.rfind('[').unwrap()].lines().last().unwrap();
            let (holder, pattern) = pattern
                .split_once("class >>")
                .map_or((class.clone(), pattern), |it| (format!("{class} class"), it.1));
            let words: Vec<_> = pattern.split_whitespace().collect();
            if !is_own || !tried.insert((name.to_owned(), holder.clone())) {
                continue;
            }
            let (selector, arity) =
                (words.iter().copied().step_by(2).collect::<String>(), words.len() / 2);
            let mut setup = smalltalk(with_gc(random.choice(&collectors).unwrap()));
            (setup.heap, setup.options.verify_heap) = (Some(1 << 20), true);
            let mut vm = vm_with(setup, &[]);
            let prelude = format!(
                "Array subclass: Odd [ | a | ] String subclass: OddText [ | a | ] ByteArray subclass: OddBytes [ | a | ]
                 Tried := {holder} >> #'{selector}'. Kinds := [{{{}. {class}}}].
                 (1 to: {}) select: [:each | (Kinds value at: each) isKindOf: {holder}]",
                kinds.join(". "),
                kinds.len() + 1,
            );
            let Data::Array(fitting) = vm.evaluate_to_data(&prelude).unwrap() else {
                panic!("{holder}")
            };
            for turn in 0..if fitting.is_empty() { 0 } else { kinds.len() } {
                let Data::Integer(receiver) = random.choice(&fitting).unwrap() else {
                    panic!("an index")
                };
                let place = random.usize(..arity.max(1));
                let kind_at = |index| {
                    if index == place { turn } else { random.usize(..6).min(random.usize(..12)) }
                };
                let arguments: Vec<_> = (0..arity).map(kind_at).map(|kind| kinds[kind]).collect();
                let call = format!(
                    "Tried valueWithReceiver: (Kinds value at: {receiver}) arguments: {{{}}}. 0",
                    arguments.join(". ")
                );
                match vm.evaluate(&call) {
                    Err(error @ Error::HeapCorrupt(_)) => {
                        panic!("{holder}>>{selector}: {call}: {error}")
                    }
                    Err(error) if error.to_string().contains("has no primitive") => {
                        panic!("{error}")
                    }
                    Err(_) => refused += 1,
                    Ok(_) => answered += 1,
                }
            }
            assert!(vm.evaluate("Smalltalk garbageCollect. 0").is_ok(), "{holder}>>{selector}");
        }
    }
    assert!(
        tried.len() > 80 && answered > 1000 && refused > 300,
        "{}, {answered}, {refused}",
        tried.len()
    );
}
