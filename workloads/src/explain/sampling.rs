//! The process that samples a workload, and the form in which it answers.

use std::io;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use somlab_reports::profile::CallTree;
use somlab_results::{Failure, Measurement, metric};
use somlab_strategies::Registry;
use somlab_vm::{Vm, with_random_placement};

use crate::child;
use crate::driver::{Driver, run_failure};
use crate::job::{Answer, Job, Timing};
use crate::sampled::{SAMPLING_INTERVAL, call_tree, caution_of};

/// The one measurement, whose `detail` is a [`Sampled`] as JSON.
const SAMPLED: &str = "sampled";

#[derive(Serialize, Deserialize)]
pub(super) struct Sampled {
    /// Of the iterations after the warm-up, as are the next three.
    pub tree: CallTree,
    pub samples: u64,
    pub collections: u64,
    /// The bytes that were allocated, less those that were freed.
    pub growth: u64,
    /// The nanoseconds of every iteration, outside pauses.
    pub times: Vec<f64>,
    /// The nanoseconds of the warm-up that went to compiling.
    pub early_compiling: u64,
    pub caution: Option<String>,
}

impl Sampled {
    pub fn read(measurements: &[Measurement]) -> Self {
        let answer = measurements.iter().find(|it| it.metric == SAMPLED);
        serde_json::from_str(&answer.expect("the process has answered").detail)
            .expect("the process is this executable")
    }
}

/// Runs the job that a [`Launcher`](crate::Launcher) passed as an argument.
pub fn serve_sampling(order: &str, registry: &Registry) -> io::Result<()> {
    child::serve(order, |order| {
        with_random_placement(order.job.placement, || sample(&order.job, registry))
    })
}

fn counter(vm: &Vm, name: &str) -> u64 {
    vm.counters().get(name).copied().unwrap_or(0)
}

/// Prepares as a timed process does.
fn sample(job: &Job, registry: &Registry) -> Answer {
    let mut vm = child::start(&child::setup(job)?, registry)?;
    vm.stop_recording_pauses();
    if job.heap_bytes.is_some() {
        vm.touch_heap();
    }
    let mut driver = Driver::prepare(&mut vm, &job.program)?;
    let mut times = Vec::new();
    let mut iterate = |vm: &mut Vm, iteration: u32| -> Result<(), Failure> {
        job.forget_branches_before(iteration);
        let (paused, start) = (counter(vm, "gc_ns"), Instant::now());
        match iteration > job.warmup {
            true => vm
                .sample(SAMPLING_INTERVAL, |vm| driver.run(vm, iteration))
                .map_err(run_failure)??,
            false => driver.run(vm, iteration)?,
        }
        times.push(start.elapsed().as_nanos() as f64 - (counter(vm, "gc_ns") - paused) as f64);
        Ok(())
    };
    let last = if job.program.timing == Timing::Iterate { job.iterations } else { 1 };
    (1..=job.warmup).try_for_each(|iteration| iterate(&mut vm, iteration))?;
    let early_compiling = counter(&vm, metric::COMPILE_TIME);
    let (collections, used) = (counter(&vm, metric::COLLECTIONS), vm.used_bytes());
    (job.warmup + 1..=last).try_for_each(|iteration| iterate(&mut vm, iteration))?;

    let profile = vm.take_time_profile();
    let sampled = Sampled {
        tree: call_tree(&profile),
        samples: profile.samples,
        collections: counter(&vm, metric::COLLECTIONS) - collections,
        growth: vm.used_bytes().saturating_sub(used),
        times,
        early_compiling,
        caution: caution_of(profile.detail),
    };
    driver.check_checksum(&mut vm)?;
    let detail = serde_json::to_string(&sampled).expect("it has no map");
    Ok(vec![Measurement { detail, ..Measurement::new(0, SAMPLED, 0.0) }])
}
