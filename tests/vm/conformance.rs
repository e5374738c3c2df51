//! The conformance suite on every registered strategy, and proof that it can fail.

use std::ops::Range;

use somlab::conformance::{Share, check_briefly, heap_model, random_program, some_known_programs};
use somlab_strategies::{DispatchEntry, Registry, Setup};
use somlab_vm::dispatch::{Dispatch, Key, Linker, Site, Target};

use crate::support::*;

/// Each setup runs one in `of` of the programs, and the next setup the next share.
fn run_known_programs(setups: impl IntoIterator<Item = Setup>, of: usize) {
    for (first, setup) in setups.into_iter().enumerate() {
        some_known_programs(&Registry::standard(), &setup, Share { first, of })
            .unwrap_or_else(|why| panic!("{why}"));
    }
}

#[test]
fn known_programs_under_each_strategy() {
    let pairs = collector_names().into_iter().zip(dispatch_names().into_iter().cycle());
    run_known_programs(pairs.map(|(gc, dispatch)| setup(dispatch, gc)), 1);
}

/// Every program meets every strategy and every collector, and every pair runs some programs.
#[test]
#[ignore = "slow; .ci/run runs it"]
fn known_programs_under_every_pair_with_stress_and_verification() {
    let (registry, of) = (Registry::standard(), 4);
    for (row, dispatch) in dispatch_names().into_iter().enumerate() {
        for (column, gc) in collector_names().into_iter().enumerate() {
            let (setup, share) =
                (stressed(setup(dispatch, gc), 101), Share { first: row + column, of });
            some_known_programs(&registry, &setup, share).unwrap_or_else(|why| panic!("{why}"));
        }
    }
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn every_known_program_under_every_pair_and_every_switch() {
    let switched = collector_names().into_iter().flat_map(|gc| every_switch(&with_gc(gc)));
    run_known_programs(
        every_pair().into_iter().chain(switched).map(|setup| stressed(setup, 101)),
        1,
    );
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn known_programs_with_a_collection_at_every_allocation() {
    run_known_programs(collector_names().into_iter().map(|gc| stressed(with_gc(gc), 1)), 1);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn known_programs_under_unusual_options() {
    run_known_programs(unusual_options().into_iter().map(|setup| stressed(setup, 23)), 1);
}

/// Every program meets every switch, under one of three kinds of barrier.
#[test]
fn known_programs_with_optimisations_off() {
    let [counting, remembering, forwarding] =
        ["refcount", "generational", "baker"].map(|gc| every_switch(&with_gc(gc)));
    for (turn, ((first, second), third)) in
        counting.into_iter().zip(remembering).zip(forwarding).enumerate()
    {
        let mut setups = [first, second, third];
        setups.rotate_left(turn % 3);
        run_known_programs(setups.map(|setup| stressed(setup, 499)), 3);
    }
}

fn run_heap_models(seeds: Range<u64>) {
    let unusual = unusual_options().into_iter().filter(|setup| setup.gc != Setup::default().gc);
    for setup in collector_names().into_iter().map(with_gc).chain(unusual) {
        seeds
            .clone()
            .try_for_each(|seed| heap_model(&Registry::standard(), &setup, seed))
            .unwrap_or_else(|why| panic!("{why}"));
    }
}

fn run_random_programs(seeds: Range<u64>) {
    let switched = collector_names().into_iter().flat_map(|gc| every_switch(&with_gc(gc)));
    let setups = every_pair().into_iter().chain(unusual_options()).chain(switched);
    let setups: Vec<_> = setups.map(|setup| stressed(setup, 29)).collect();
    for seed in seeds {
        let some = setups.iter().cycle().skip(seed as usize * 5 % setups.len()).take(5).cloned();
        let chosen: Vec<_> = some.chain([Setup::default()]).collect();
        random_program(&Registry::standard(), &chosen, seed).unwrap_or_else(|why| panic!("{why}"));
    }
}

#[test]
fn a_few_heap_models() {
    run_heap_models(0..3);
}

#[test]
fn a_few_random_programs() {
    run_random_programs(0..150);
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn many_heap_models() {
    run_heap_models(3..150);
}

#[test]
#[ignore = "a long campaign; run it with --release"]
fn many_random_programs() {
    run_random_programs(150..10_000);
}

#[derive(Default)]
struct Forgetful(std::collections::HashMap<Key, Target>);

impl Dispatch for Forgetful {
    fn miss(&mut self, _: Site, key: Key, linker: &mut Linker) -> Target {
        self.find(key, linker)
    }

    fn find(&mut self, key: Key, linker: &mut Linker) -> Target {
        *self.0.entry(key).or_insert_with(|| linker.resolve(key))
    }
}

#[test]
fn a_cache_that_is_never_invalidated_is_caught() {
    let entry = DispatchEntry {
        name: "forgetful",
        summary: "",
        options: &[],
        build: |_| Ok(Box::<Forgetful>::default()),
    };
    let why =
        check_briefly(&Registry::standard().with_dispatch(entry), &with_dispatch("forgetful"), 1)
            .unwrap_err();
    assert!(why.contains(".som: ") && why.contains("run --dispatch forgetful"), "{why}");
}
