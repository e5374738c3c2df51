//! Ways to run a program in this process, and the configurations to run it under.

use std::fs;

use fastrand::Rng;
use somlab::conformance::with_classes;
pub use somlab::conformance::{every_switch, stressed};
use somlab_strategies::{Registry, Setup, parse_tier};
use somlab_vm::{Counters, Dialect, Vm};

pub fn setup(dispatch: &str, gc: &str) -> Setup {
    Setup { dispatch: dispatch.parse().unwrap(), gc: gc.parse().unwrap(), ..Setup::default() }
}

pub fn with_dispatch(dispatch: &str) -> Setup {
    Setup { dispatch: dispatch.parse().unwrap(), ..Setup::default() }
}

pub fn with_gc(gc: &str) -> Setup {
    Setup { gc: gc.parse().unwrap(), ..Setup::default() }
}

pub fn smalltalk(mut setup: Setup) -> Setup {
    setup.options.dialect = Dialect::St80;
    setup
}

pub fn in_tier(mut setup: Setup, tier: &str) -> Setup {
    setup.options.tier = parse_tier(&tier.parse().unwrap()).unwrap();
    setup
}

/// `FUZZ_ROUNDS=100` gives a hundred times as many.
pub fn seeds(per_round: u64) -> impl Iterator<Item = Rng> {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1, |text| text.parse().unwrap());
    (0..per_round * rounds).map(Rng::with_seed)
}

pub fn dispatch_names() -> Vec<&'static str> {
    Registry::standard().dispatch().iter().map(|entry| entry.name).collect()
}

pub fn collector_names() -> Vec<&'static str> {
    Registry::standard().collectors().iter().map(|entry| entry.name).collect()
}

pub fn every_pair() -> Vec<Setup> {
    let with_each_collector =
        |dispatch| collector_names().into_iter().map(move |gc| setup(dispatch, gc));
    dispatch_names().into_iter().flat_map(with_each_collector).collect()
}

/// Options that take a strategy far from its default.
pub fn unusual_options() -> Vec<Setup> {
    let dispatch = [
        "dnu:all=true",
        "global-cache:size=1",
        "inline-cache:misses=global-cache,size=4",
        "pic:cases=1,size=2",
    ];
    let collectors = [
        "refcount:bits=1",
        "immix:evacuate=false",
        "sticky-immix:nursery=2KiB,threads=2",
        "concurrent-mark:threads=0",
        "regional:pause=100us,tenure=1,threads=0",
        "lxr:survival=512,threads=2",
        "semispace:barrier=write",
        "semispace:barrier=read",
        "refcount:bits=3,cycles=leak",
        "generational:nursery=2KiB,tenure=1,compact=1,barrier=card",
        "generational:nursery=4KiB,survivor=4KiB,tenure=15,compact=1000,barrier=object",
        "deferred-refcount:bits=2,interval=64",
        "baker:increment=64,work=1",
        "train:nursery=1KiB,car=256,length=1,work=1,passes=1",
    ];
    dispatch.map(with_dispatch).into_iter().chain(collectors.map(with_gc)).collect()
}

/// Those that promise to free all garbage.
pub fn complete_collectors() -> Vec<&'static str> {
    collector_names()
        .into_iter()
        .filter(|gc| vm_with(with_gc(gc), &[]).frees_all_garbage())
        .collect()
}

/// A VM that knows `classes`, each of which starts with its name, and that prints nothing.
pub fn vm_with(setup: Setup, classes: &[&str]) -> Vm {
    let mut vm = Registry::standard().build(&with_classes(setup, classes)).unwrap();
    vm.set_output(Box::new(std::io::sink()));
    vm.set_error_output(Box::new(std::io::sink()));
    vm
}

/// The counts of a VM that has run only `statements`.
pub fn counts(mut setup: Setup, classes: &[&str], statements: &str) -> Counters {
    setup.options.probes = true;
    let mut vm = vm_with(setup, classes);
    vm.evaluate(statements).unwrap();
    vm.counters()
}

/// The stem and the text of each such file, in order.
pub fn files_in(folder: &str, extension: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .map(|path| {
            (path.file_stem().unwrap().display().to_string(), fs::read_to_string(&path).unwrap())
        })
        .collect();
    files.sort();
    files
}
