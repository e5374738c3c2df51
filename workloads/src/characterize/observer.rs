//! The process that watches one iteration of a workload, and the form in which it answers.

use std::io;

use somlab_reports::characteristics::{Counts, NURSERY_BYTES};
use somlab_results::{Failure, Measurement, metric};
use somlab_strategies::Registry;
use somlab_vm::profile::Survey;
use somlab_vm::{Counters, Vm};

use crate::child;
use crate::driver::Driver;
use crate::job::{Answer, Job, Program, Timing};
use crate::profiled::own_sites;

// The launcher shares counts out among the iterations of a program that times itself, unless their
// names begin with `final_`. Those of the last four kinds have a key in their `detail`.
const POINTER_STORES: &str = "count_increments";
const OLD_TO_YOUNG_STORES: &str = "barrier_calls";
const SURVIVAL: &str = "final_survival";
const METHODS: &str = "final_methods";
const CLASSES_RUN: &str = "final_classes_run";
const CLASSES_ALLOCATED: &str = "final_classes_allocated";
const LIVE_BY_TIME: &str = "final_live";
const OBJECTS_BY_SIZE: &str = "objects";
const SITES_BY_DEGREE: &str = "final_sites";
const SENDS_BY_DEGREE: &str = "site_sends";

/// The number of the iteration that is watched, for a message about it.
const WATCHED: u32 = 2;

/// Under it, an object is old once it has survived one collection of the nursery.
pub(super) fn collector() -> String {
    format!("generational:nursery={NURSERY_BYTES},tenure=1")
}

/// Runs the job that a [`Launcher`](crate::Launcher) passed as an argument.
pub fn serve_observation(order: &str, registry: &Registry) -> io::Result<()> {
    child::serve(order, |order| observe(&order.job, registry))
}

/// A VM that is ready for the iteration to be watched.
fn prepare<'a>(job: &'a Job, registry: &Registry) -> Result<(Vm, Driver<'a>), Failure> {
    let mut vm = child::start(&child::setup(job)?, registry)?;
    let mut driver = Driver::prepare(&mut vm, &job.program)?;
    if job.program.timing == Timing::Iterate {
        driver.run_without_printing(&mut vm, WATCHED - 1)?;
    }
    Ok((vm, driver))
}

/// The pointer stores of an iteration, and the bytes that it allocates. A generational barrier
/// skips some stores into young objects, but a count misses none.
fn count_stores(job: &Job, registry: &Registry) -> Result<[u64; 2], Failure> {
    let job = Job { gc: "deferred-refcount".into(), ..job.clone() };
    let (mut vm, mut driver) = prepare(&job, registry)?;
    vm.stop_recording_pauses();
    // The launcher must read the times of only one run.
    vm.set_output(Box::new(io::sink()));
    vm.set_error_output(Box::new(io::sink()));
    let before = vm.counters();
    driver.run_without_printing(&mut vm, WATCHED)?;
    Ok([POINTER_STORES, metric::BYTES_ALLOCATED].map(|name| growth(&before, &vm.counters(), name)))
}

fn observe(job: &Job, registry: &Registry) -> Answer {
    let [pointer_stores, expected_bytes] = count_stores(job, registry)?;
    let (mut vm, mut driver) = prepare(job, registry)?;
    // This empties the nursery, so that what survives it was made while we watched.
    driver.collect_garbage(&mut vm)?;
    vm.take_pauses();
    let (before, used) = (vm.counters(), vm.used_bytes());
    vm.start_survey(expected_bytes);
    driver.run_without_printing(&mut vm, WATCHED)?;

    let after = vm.counters();
    let grown = |name: &str| growth(&before, &after, name) as f64;
    let mut answer = Vec::from(
        [metric::BYTES_ALLOCATED, OLD_TO_YOUNG_STORES]
            .map(|name| Measurement::new(0, name, grown(name))),
    );
    answer.push(Measurement::new(0, POINTER_STORES, pointer_stores as f64));
    // What was allocated after the last collection has had no chance to die or to survive.
    let (_, collected) = vm.take_pauses().iter().fold((used, 0), |(used, total), pause| {
        (pause.used_after, total + pause.used_before.saturating_sub(used))
    });
    if grown(metric::COLLECTIONS) > 0.0 && collected > 0 {
        answer.push(Measurement::new(0, SURVIVAL, grown("promoted_bytes") / collected as f64));
    }
    answer.extend(measurements(&vm.survey(), &job.program));
    driver.check_checksum(&mut vm)?;
    Ok(answer)
}

fn growth(before: &Counters, after: &Counters, name: &str) -> u64 {
    after[name] - before[name]
}

fn measurements(survey: &Survey, program: &Program) -> Vec<Measurement> {
    let keyed = |name, key: u64, value: u64| Measurement {
        detail: key.to_string(),
        ..Measurement::new(0, name, value as f64)
    };
    let distinct = [
        (METHODS, &survey.methods),
        (CLASSES_RUN, &survey.classes_run),
        (CLASSES_ALLOCATED, &survey.classes_allocated),
    ];
    let mut all =
        Vec::from(distinct.map(|(name, set)| Measurement::new(0, name, set.len() as f64)));
    all.extend(survey.live.iter().map(|live| keyed(LIVE_BY_TIME, live.allocated, live.bytes)));
    all.extend(survey.sizes.iter().map(|(&size, &count)| keyed(OBJECTS_BY_SIZE, size, count)));
    for site in own_sites(&survey.call_sites, program) {
        let degree = site.receivers.len() as u64;
        all.extend([keyed(SITES_BY_DEGREE, degree, 1), keyed(SENDS_BY_DEGREE, degree, site.sends)]);
    }
    all
}

pub(super) fn read(measurements: &[Measurement]) -> Counts {
    let mut counts = Counts::default();
    for &Measurement { ref metric, ref detail, value, .. } in measurements {
        let key = detail.parse().unwrap_or(0);
        match metric.as_str() {
            metric::BYTES_ALLOCATED => counts.allocated_bytes = value,
            POINTER_STORES => counts.pointer_stores = value,
            OLD_TO_YOUNG_STORES => counts.old_to_young_stores = value,
            SURVIVAL => counts.survival = Some(value),
            METHODS => counts.methods_run = value,
            CLASSES_RUN => counts.classes_run = value,
            CLASSES_ALLOCATED => counts.classes_allocated = value,
            LIVE_BY_TIME => counts.live.push((key as f64, value)),
            OBJECTS_BY_SIZE => *counts.objects_by_size.entry(key).or_default() += value,
            SITES_BY_DEGREE => *counts.sites_by_degree.entry(key).or_default() += value,
            SENDS_BY_DEGREE => *counts.sends_by_degree.entry(key).or_default() += value,
            _ => {}
        }
    }
    counts
}
