//! The measuring process: builds one VM, runs one job and answers on standard error.

mod requests;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{hint, process, thread};

use cpu_time::ProcessTime;
use somlab_results::pauses::{self, Pause};
use somlab_results::queue::Request;
use somlab_results::{Failure, Measurement, RunKind, metric};
use somlab_strategies::{Registry, Setup, Spec, parse_tier};
use somlab_vm::{Optimizations, Options, Vm, with_random_placement};

use self::requests::Clock;
use crate::driver::{Driver, failure, run_failure};
use crate::job::{ANSWER_MARK, Answer, Job, Order, Summary, Timing};
use crate::minheap::CANNOT_START;
use crate::{catalog, profiled};

/// The exit status of a heap that is too small to start in.
const HEAP_EXHAUSTED: u8 = 4;

/// Runs the job that a [`Launcher`](crate::Launcher) passed as an argument.
pub fn serve_job(order: &str, registry: &Registry) -> io::Result<()> {
    serve(order, |Order { job, summary }| match job.is_timed_from_inside() {
        true => with_random_placement(job.placement, || measure(&job, &summary, registry)),
        false => measure(&job, &summary, registry),
    })
}

pub(crate) fn serve(order: &str, answer: impl FnOnce(Order) -> Answer) -> io::Result<()> {
    let order = serde_json::from_str(order)?;
    // The runner holds our standard input open, so its end means that the runner was killed.
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1)
    });
    let answer = serde_json::to_string(&answer(order))?;
    io::stderr().write_all(format!("{ANSWER_MARK}{answer}\n").as_bytes())
}

fn measure(job: &Job, summary: &Summary, registry: &Registry) -> Answer {
    let mut setup = setup(job)?;
    let hooked = requests::hooked_class(&job.program).filter(|_| job.kind != RunKind::Profiled);
    // Runs that count keep the empty hooks, but have the clock too, so that the heap is the same.
    let has_clock = hooked.is_some();
    setup.options.sources.splice(..0, hooked.filter(|_| job.kind == RunKind::Timed));
    let mut vm = start(&setup, registry)?;
    // Otherwise a collector that reuses a small part of its heap would be spared most page faults.
    if setup.heap.is_some() && job.kind == RunKind::Timed && !job.is_timed_as_a_process {
        vm.touch_heap();
    }
    let clock = has_clock.then(|| Clock::install(&mut vm)).transpose().map_err(run_failure)?;
    let mut recorder = Recorder {
        vm,
        job,
        summary,
        clock,
        measurements: Vec::new(),
        iterations: Vec::new(),
        pauses: Vec::new(),
        requests: Vec::new(),
    };
    let program = &job.program;
    let mut driver = Driver::prepare(&mut recorder.vm, program)?;
    if job.kind == RunKind::Profiled {
        recorder.vm.start_profile();
    }
    let iterations = match program.timing {
        Timing::Whole => 1..=1,
        Timing::Rebench => 0..=0,
        Timing::Iterate => 1..=job.iterations,
    };
    for iteration in iterations {
        recorder.record(iteration, |vm| driver.run(vm, iteration))?;
    }
    if job.kind == RunKind::Profiled {
        return Ok(profiled::counts(&recorder.vm.profile(), program));
    }
    recorder.record_final_counts();
    recorder.record_summaries();
    driver.check_checksum(&mut recorder.vm)?;
    Ok(recorder.measurements)
}

pub(crate) fn setup(job: &Job) -> Result<Setup, Failure> {
    let mut optimizations = Optimizations::default();
    for switch in &job.disabled {
        optimizations.set(switch, false).map_err(|error| failure(false, &error))?;
    }
    let spec = |text: &str| text.parse::<Spec>().map_err(|error| failure(false, &error));
    let options = Options {
        dialect: job.program.dialect,
        arguments: job.program.arguments.clone(),
        class_path: job.program.class_path.clone(),
        sources: job.program.embedded.as_deref().map(catalog::sources).unwrap_or_default(),
        tier: parse_tier(&spec(&job.tier)?).map_err(|error| failure(false, &error))?,
        optimizations,
        probes: matches!(job.kind, RunKind::Counted | RunKind::Profiled),
        in_step: job.is_in_step,
        ..Options::default()
    };
    Ok(Setup { dispatch: spec(&job.dispatch)?, gc: spec(&job.gc)?, heap: job.heap_bytes, options })
}

pub(crate) fn start(setup: &Setup, registry: &Registry) -> Result<Vm, Failure> {
    registry.build(setup).map_err(|error| {
        failure(error.exit_status() == HEAP_EXHAUSTED, &format!("{CANNOT_START}{error}"))
    })
}

struct Recorder<'a> {
    vm: Vm,
    job: &'a Job,
    summary: &'a Summary,
    clock: Option<Clock>,
    measurements: Vec<Measurement>,
    /// The start and the length of each.
    iterations: Vec<(f64, f64)>,
    pauses: Vec<Pause>,
    /// Those of the iterations that every report keeps.
    requests: Vec<Request>,
}

impl Recorder<'_> {
    /// Measures `work` as one iteration. Iteration 0 stands for a program that times itself.
    fn record(
        &mut self,
        iteration: u32,
        work: impl FnOnce(&mut Vm) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.job.kind == RunKind::Callgrind {
            let is_warmup = (1..=self.job.warmup).contains(&iteration);
            return if is_warmup {
                work(&mut self.vm)
            } else {
                count_instructions_of(work, &mut self.vm)
            };
        }
        self.job.forget_branches_before(iteration);
        // What the set-up left belongs to no iteration.
        self.vm.take_pauses();
        self.take_requests(self.pauses.len());
        let before = self.vm.counters();
        let processor_before = ProcessTime::now();
        let start = Instant::now();
        work(&mut self.vm)?;
        let elapsed = nanoseconds(start.elapsed());
        let processor = nanoseconds(processor_before.elapsed());

        let mut counts = self.counts_since(&before, iteration);
        if self.job.kind == RunKind::Timed {
            // A share of all compiling would be no measure of one iteration's.
            counts.retain(|Measurement { metric: name, value, .. }| {
                name == metric::COLLECTIONS
                    || (metric::is_collector_timer(name) && *value > 0.0)
                    || ([metric::COMPILE_TIME, metric::BACKGROUND_TIME].contains(&&**name)
                        && iteration > 0)
            });
            let paused = self.record_pauses_and_requests(iteration);
            if iteration > 0 {
                let start = nanoseconds(start - self.vm.started());
                self.iterations.push((start, elapsed));
                counts.push(Measurement::new(iteration, metric::TIME, elapsed).at(start));
                counts.push(Measurement::new(iteration, metric::GC_TIME, paused));
            }
            if iteration > 0 && self.job.is_timed_from_inside() {
                counts.push(Measurement::new(iteration, metric::CPU_TIME, processor));
            }
        }
        self.measurements.extend(counts);
        Ok(())
    }

    fn counts_since(&self, before: &BTreeMap<String, u64>, iteration: u32) -> Vec<Measurement> {
        let growth = |(name, now): (String, u64)| {
            let count = now.saturating_sub(before.get(&name).copied().unwrap_or(0));
            Measurement::new(iteration, &name, count as f64)
        };
        // A counted run's clock includes the probes, so no timer may leave it.
        let is_true = |name: &str| self.job.kind == RunKind::Timed || metric::unit(name) != "ns";
        self.vm.counters().into_iter().filter(|(name, _)| is_true(name)).map(growth).collect()
    }

    /// Some counters are levels, such as a table's size, whose growth in an iteration says little;
    /// and most compiling is over before the warm-up is.
    fn record_final_counts(&mut self) {
        let is_wanted = |count: &Measurement| match self.job.kind {
            RunKind::Timed => metric::NATIVE.contains(&&*count.metric),
            RunKind::Counted => self.job.program.timing != Timing::Rebench,
            RunKind::Callgrind | RunKind::Profiled => false,
        };
        for count in self.counts_since(&BTreeMap::new(), 0).into_iter().filter(is_wanted) {
            let metric = [metric::FINAL, &count.metric].concat();
            self.measurements.push(Measurement { metric, ..count });
        }
    }

    /// Answers the total length of the pauses.
    fn record_pauses_and_requests(&mut self, iteration: u32) -> f64 {
        let first = self.pauses.len();
        self.pauses.extend(self.vm.take_pauses().into_iter().map(|pause| Pause {
            iteration,
            start: nanoseconds(pause.start),
            duration: nanoseconds(pause.duration),
            label: format!("{} ({})", pause.kind, pause.cause),
            bytes_before: pause.used_before as f64,
            bytes_after: pause.used_after as f64,
        }));
        let requests = self.take_requests(first);
        if iteration > *self.summary.warmups.end() {
            self.requests.extend(requests);
        }
        self.pauses[first..].iter().fold(0.0, |total, pause| total + pause.duration)
    }

    fn take_requests(&self, first_pause: usize) -> Vec<Request> {
        let take = |clock: &Clock| clock.take(self.vm.started(), &self.pauses[first_pause..]);
        self.clock.as_ref().map(take).unwrap_or_default()
    }

    fn record_summaries(&mut self) {
        let Summary { warmups, most_logged_pauses } = self.summary;
        self.measurements.extend(pauses::summarize(&self.pauses, &self.iterations, warmups));
        self.measurements
            .extend(somlab_results::requests::summarize(&self.requests, warmups.end() + 1));
        if self.job.trace_heap {
            self.measurements.extend(pauses::log(&self.pauses, *most_logged_pauses));
        }
    }
}

/// Callgrind knows this function by name, and counts while it runs.
#[inline(never)]
fn count_instructions_of<T>(work: impl FnOnce(&mut Vm) -> T, vm: &mut Vm) -> T {
    // `black_box` keeps the call from becoming a jump, after which callgrind would see no return.
    hint::black_box(work(vm))
}

fn nanoseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64
}

#[cfg(test)]
mod tests {
    use somlab_vm::{Level, NativeOptions, Tier};

    use super::*;
    use crate::Plan;
    use crate::launch::Task;

    #[test]
    fn only_a_timed_run_lets_the_collector_use_its_threads() {
        let plan = Plan::parse("", "e.toml".as_ref(), &Registry::standard()).unwrap();
        let configuration = &plan.experiment.configurations()[0];
        let in_step = |kind| {
            let task = Task {
                configuration,
                kind,
                is_in_step: false,
                invocation: 1,
                heap_bytes: None,
                placement: 0,
            };
            setup(&plan.job(task)).unwrap().options.in_step
        };
        let kinds = [RunKind::Timed, RunKind::Counted, RunKind::Callgrind, RunKind::Profiled];
        assert_eq!(kinds.map(in_step), [false, true, true, true]);
    }

    #[test]
    fn the_vm_gets_the_tier_of_its_configuration() {
        let tier = |line: &str| {
            let plan = Plan::parse(line, "e.toml".as_ref(), &Registry::standard()).unwrap();
            let configuration = &plan.experiment.configurations()[0];
            let task = Task {
                is_in_step: false,
                configuration,
                kind: RunKind::Timed,
                invocation: 1,
                heap_bytes: None,
                placement: 0,
            };
            setup(&plan.job(task)).unwrap().options.tier
        };
        assert_eq!(tier(""), Tier::Interpreter);
        assert_eq!(
            tier("tier = ['native:level=translate,threshold=7']"),
            Tier::Native(NativeOptions {
                level: Level::Translate,
                threshold: 7,
                has_thread: false,
                ..NativeOptions::default()
            })
        );
    }
}
