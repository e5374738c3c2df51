//! The suite that every strategy must pass. It knows strategies only through a [`Registry`].

mod capacity;
mod case;
mod hot_programs;
mod programs;
mod random_heaps;
mod random_programs;
mod runner;
mod shrink;

use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroU64};
use std::process::ExitCode;

use clap::ValueEnum;
pub use programs::{Share, known_programs, some_known_programs};
use random_heaps::Subject;
pub use random_heaps::heap_model;
pub use random_programs::{hot_program, random_program};
pub use runner::Runner;
pub(crate) use runner::explain_panics;
use somlab_strategies::{Registry, Setup, Spec};
use somlab_vm::{Level, NativeOptions, Optimizations, Pass, Passes, Tier};

/// An error says what went wrong, and how to run it again.
pub type Verdict<T = ()> = Result<T, String>;

/// However few seeds are asked for, a collector meets this many random heaps of each kind.
const LEAST_HEAP_SEEDS: u64 = 6;
const LEAST_BRIEF_SEEDS: u64 = 2;

#[derive(clap::Args)]
pub struct Arguments {
    /// Check only this dispatch strategy
    #[arg(long, value_name = "SPEC")]
    dispatch: Option<Spec>,
    /// Check only this collector
    #[arg(long, value_name = "SPEC")]
    gc: Option<Spec>,
    /// Random programs and random heaps for each strategy
    #[arg(long, value_name = "N", default_value_t = 20)]
    seeds: u64,
    /// Run only these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    only: Vec<Check>,
    /// Leave out the native tier, which takes most of the time
    #[arg(long)]
    no_native: bool,
    /// Start no child for each case, as for a debugger. A crash then ends the suite
    #[arg(long)]
    in_process: bool,
    /// Report a failing program at once, as it is
    #[arg(long)]
    no_shrink: bool,
}

/// The parts of the suite, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Check {
    /// Random changes to a graph of objects
    Graphs,
    /// References that move while a collection is under way
    Interleavings,
    /// Enough objects to overflow a buffer, and large objects
    Capacity,
    /// Known and random programs
    Programs,
    /// The same in native code
    Native,
}

/// How much of the suite to run.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub checks: &'a [Check],
    pub seeds: u64,
    /// Makes the large cases smaller, and compiles only some of the known programs.
    pub is_brief: bool,
}

/// Runs the whole suite on one pair of strategies.
pub fn check<'a>(runner: impl Into<Runner<'a>>, setup: &Setup, seeds: u64) -> Verdict {
    check_within(runner, setup, Scope { checks: Check::value_variants(), seeds, is_brief: false })
}

/// As [`check`], but [brief](Scope::is_brief) enough for a debug build.
pub fn check_briefly<'a>(runner: impl Into<Runner<'a>>, setup: &Setup, seeds: u64) -> Verdict {
    check_within(runner, setup, Scope { checks: Check::value_variants(), seeds, is_brief: true })
}

pub fn check_within<'a>(runner: impl Into<Runner<'a>>, setup: &Setup, scope: Scope) -> Verdict {
    run_checks(Subject::new(runner.into(), setup).map_err(|error| error.to_string())?, scope)
}

fn run_checks(subject: Subject, scope: Scope) -> Verdict {
    let Scope { checks, seeds, is_brief } = scope;

    let heap_seeds = || 0..seeds.max(if is_brief { LEAST_BRIEF_SEEDS } else { LEAST_HEAP_SEEDS });
    let size = if is_brief { capacity::BRIEF_SIZE } else { capacity::FULL_SIZE };
    // The heap is verified in all that comes first, so a broken collector is caught, and does not
    // merely crash.
    for check in Check::value_variants().iter().filter(|check| checks.contains(check)) {
        match check {
            Check::Graphs => heap_seeds().try_for_each(|seed| subject.check_random_graph(seed)),
            Check::Interleavings => {
                heap_seeds().try_for_each(|seed| subject.check_interleaving(seed))
            }
            // With seeds to spare, each case runs both in step and with threads.
            Check::Capacity => {
                (0..=u64::from(seeds >= 10)).try_for_each(|seed| subject.check_capacity(size, seed))
            }
            Check::Programs => check_interpreted(subject, seeds),
            Check::Native => check_compiled(subject, seeds, is_brief),
        }?;
    }
    if checks.contains(&Check::Graphs) {
        subject.check_garbage_is_freed(0)?;
    }
    Ok(())
}

fn check_interpreted(Subject { runner, setup, .. }: Subject, seeds: u64) -> Verdict {
    let mut in_step = setup.clone();
    in_step.options.in_step = true;
    known_programs(runner, &stressed(in_step.clone(), 1))?;
    known_programs(runner, setup)?;
    (0..seeds).zip(every_switch(setup).into_iter().cycle()).try_for_each(|(seed, switched)| {
        random_program(runner, &[stressed(in_step.clone(), 7), stressed(switched, 29)], seed)
    })
}

fn check_compiled(subject: Subject, seeds: u64, is_brief: bool) -> Verdict {
    let (runner, modes) = (subject.runner, every_native_mode(subject.setup));
    // Native code has barriers of its own.
    let compiled = Subject { setup: &modes[0], ..subject };
    (0..seeds.div_ceil(4).max(LEAST_BRIEF_SEEDS))
        .try_for_each(|seed| compiled.check_interleaving(seed))?;
    compiled.check_random_graph(0)?;
    if !is_brief {
        compiled.check_capacity(capacity::BRIEF_SIZE, 1)?;
    }
    // To compile all of every program at once takes long, and the generated ones do that.
    for (first, mode) in modes[..2].iter().enumerate() {
        let share = Share { first, of: if is_brief { 4 } else { 1 } };
        some_known_programs(runner, &stressed(mode.clone(), 101), share)?;
    }
    let modes = [modes, every_choice_of_passes(subject.setup)].concat();
    (0..seeds).zip(modes.into_iter().cycle()).try_for_each(|(seed, mode)| {
        let mode = [stressed(mode, 29)];
        hot_program(runner, &mode, seed)?;
        random_program(runner, &mode, seed)
    })
}

pub(crate) fn run(arguments: &Arguments, registry: &Registry) -> ExitCode {
    let Arguments { dispatch, gc, seeds, only, no_native, in_process, no_shrink } = arguments;
    let pair = |dispatch: Option<Spec>, gc: Option<Spec>| {
        let usual = Setup::default();
        Setup { dispatch: dispatch.unwrap_or(usual.dispatch), gc: gc.unwrap_or(usual.gc), ..usual }
    };
    let setups: Vec<_> = match (dispatch, gc) {
        (None, None) => (registry
            .dispatch()
            .iter()
            .map(|entry| pair(entry.name.parse().ok(), None)))
        .chain(registry.collectors().iter().map(|entry| pair(None, entry.name.parse().ok())))
        .collect(),
        _ => vec![pair(dispatch.clone(), gc.clone())],
    };
    let mut checks = if only.is_empty() { Check::value_variants() } else { only }.to_vec();
    checks.retain(|&check| !(*no_native && check == Check::Native));
    let executable = match (!in_process).then(std::env::current_exe).transpose() {
        Ok(executable) => executable,
        Err(error) => {
            let why =
                format!("cannot find this program, to start it again: {error}; try --in-process");
            return crate::programs::report(why.into());
        }
    };
    let runner = Runner { registry, executable: executable.as_deref(), shrinks: !no_shrink };
    let (scope, mut status) =
        (Scope { checks: &checks, seeds: *seeds, is_brief: false }, ExitCode::SUCCESS);
    for setup in setups {
        let verdict = match Subject::new(runner, &setup) {
            Ok(subject) => run_checks(subject, scope),
            Err(error) => return crate::programs::report(error),
        };
        let verdict = verdict.inspect_err(|_| status = ExitCode::FAILURE);
        let outcome = verdict.map_or_else(|why| format!("FAILED: {why}"), |()| "ok".to_owned());
        _ = writeln!(io::stdout(), "{} / {}: {outcome}", setup.dispatch, setup.gc);
    }
    status
}

pub fn stressed(mut setup: Setup, interval: u64) -> Setup {
    setup.options.gc_stress = NonZeroU64::new(interval);
    setup.options.verify_heap = true;
    setup
}

/// Each optimisation off alone, and then all of them off.
pub fn every_switch(base: &Setup) -> Vec<Setup> {
    let without = |names: &[&str]| {
        let mut setup = base.clone();
        names.iter().for_each(|name| {
            setup.options.optimizations.set(name, false).expect("it is one of them")
        });
        setup
    };
    Optimizations::NAMES.chunks(1).chain([&Optimizations::NAMES[..]]).map(without).collect()
}

/// Both levels of the native tier: compiling at once or after a few runs, and with forced fall-backs.
pub fn every_native_mode(base: &Setup) -> Vec<Setup> {
    let modes = [
        (Level::Optimize, 3, 0),
        (Level::Translate, 3, 5),
        (Level::Optimize, 1, 7),
        (Level::Optimize, 0, 0),
        (Level::Translate, 0, 0),
    ];
    let in_mode = |(level, threshold, stress)| {
        let mut setup = base.clone();
        setup.options.tier = Tier::Native(NativeOptions {
            level,
            threshold,
            stress: NonZeroU32::new(stress),
            has_thread: false,
            ..NativeOptions::default()
        });
        setup
    };
    modes.map(in_mode).into()
}

/// The optimising compiler without each pass, with each alone, and with none. Every other one falls back.
pub fn every_choice_of_passes(base: &Setup) -> Vec<Setup> {
    let all_but = |kept| Pass::ALL.into_iter().filter(|&pass| Some(pass) != kept).collect();
    let pairs = Pass::ALL.map(|pass| [Passes::from_iter([pass]), all_but(Some(pass))]);
    let in_mode = |(index, without): (u32, _)| {
        let mut setup = base.clone();
        setup.options.tier = Tier::Native(NativeOptions {
            threshold: 3,
            stress: NonZeroU32::new(index / 2 % 2 * 11),
            has_thread: false,
            without,
            ..NativeOptions::default()
        });
        setup
    };
    (0..).zip(pairs.into_iter().flatten().chain([all_but(None)])).map(in_mode).collect()
}

/// Adds classes, each of whose texts starts with its name.
pub fn with_classes(mut setup: Setup, classes: &[&str]) -> Setup {
    let named = |text: &&str| {
        (text.split_whitespace().next().unwrap_or_default().to_owned(), text.to_string())
    };
    setup.options.sources.extend(classes.iter().map(named));
    setup
}
