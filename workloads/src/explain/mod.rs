//! Samples programs under two settings, in fresh processes that take turns.

mod sampling;

use somlab_reports::explanation::{Pair, Side};
use somlab_reports::profile::Part;
use somlab_reports::stats::{Steadiness, steadiness};
use somlab_reports::units::{Unit, counted};
use somlab_results::{Configuration, Failure, Measurement, RunKind, Warmup, metric};

use self::sampling::Sampled;
pub use self::sampling::serve_sampling;
use crate::experiment::Heap;
use crate::job::Timing;
use crate::launch::Task;
use crate::minheap::baseline_heap;
use crate::{Error, Launcher, Plan, Progress};

const SIDES: [&str; 2] = ["A", "B"];
/// Unless they are given, the iterations are as many as make the later half of a process take about this long.
const MEASURED_NANOSECONDS: f64 = 300e6;
const FEWEST_ITERATIONS: u32 = 6;
const MOST_ITERATIONS: u32 = 20_000;
/// Code that has just been compiled shortens the iterations, so the estimate is made again.
const MOST_TRIALS: usize = 3;
/// A process with fewer samples says little of any part.
const FEW_SAMPLES: u64 = 50;
/// A machine that keeps the program waiting for more than this share of the time is busy.
const BUSY_SHARE: f64 = 0.05;
const PAGE_BYTES: u64 = 4096;

/// How long to measure. What is left out is chosen.
#[derive(Clone, Copy)]
pub struct Length {
    pub iterations: Option<u32>,
    pub warmup: Option<u32>,
}

struct Trial<'a> {
    plan: &'a mut Plan,
    configurations: [Configuration; 2],
    /// The bytes of `1x`, if either side needs that.
    minimum_heap: Option<u64>,
}

/// `plan` is [of two settings](Plan::of_two_settings). `sampler` starts processes that call
/// [`serve_sampling`], and `launcher` ordinary ones.
pub fn sample_pairs(
    plan: &mut Plan,
    length: Length,
    [launcher, sampler]: [&Launcher; 2],
    progress: &dyn Fn(Progress),
) -> Result<Vec<Pair>, Error> {
    let [a, b] = [0, 1].map(|side| plan.experiment.parts[side].configurations());
    let rounds = plan.experiment.invocations;
    let (total, mut done, mut pairs) = (a.len() * rounds as usize, 0, Vec::new());
    for (a, b) in a.into_iter().zip(b) {
        progress(Progress { stage: "sizing the run", done, total });
        let mut trial = Trial { plan, configurations: [a, b], minimum_heap: None };
        trial.find_minimum_heap(launcher)?;
        trial.choose_length(length, launcher)?;
        let mut answers = [Vec::new(), Vec::new()];
        for _ in 0..rounds {
            progress(Progress { stage: "sampling", done, total });
            let first = fastrand::usize(..2);
            for side in [first, 1 - first] {
                answers[side].push(Sampled::read(&trial.run(side, sampler)?));
            }
            done += 1;
        }
        pairs.push(trial.pair(&answers));
    }
    Ok(pairs)
}

impl Trial<'_> {
    fn workload(&self) -> &str {
        &self.configurations[0].workload
    }

    fn iterates(&self) -> bool {
        self.plan.program(self.workload()).timing == Timing::Iterate
    }

    fn failed(&self, circumstance: &str, failure: Failure) -> Error {
        Error::Failed { subject: format!("{} {circumstance}", self.workload()), failure }
    }

    fn find_minimum_heap(&mut self, launcher: &Launcher) -> Result<(), Error> {
        if self.configurations.iter().any(|it| matches!(Heap::of(it), Heap::Multiple(_))) {
            self.set_length(FEWEST_ITERATIONS, 0);
            let found = baseline_heap(self.plan, launcher, self.workload())?;
            let heap =
                found.map_err(|why| self.failed("in the search for its minimum heap", why))?;
            self.minimum_heap = Some(heap.bytes);
        }
        Ok(())
    }

    fn heap_bytes(&self, side: usize) -> Option<u64> {
        Heap::of(&self.configurations[side]).bytes(self.minimum_heap)
    }

    fn run(&self, side: usize, launcher: &Launcher) -> Result<Vec<Measurement>, Error> {
        let task = Task {
            configuration: &self.configurations[side],
            kind: RunKind::Timed,
            is_in_step: false,
            // The first would log its pauses.
            invocation: 2,
            heap_bytes: self.heap_bytes(side),
            placement: fastrand::u64(..),
        };
        let outcome = launcher.run(self.plan, task)?.outcome;
        outcome.map_err(|why| self.failed(&format!("under {}", SIDES[side]), why))
    }

    fn set_length(&mut self, iterations: u32, warmup: u32) {
        let experiment = &mut self.plan.experiment;
        (experiment.iterations, experiment.warmup) = (iterations, Warmup::Discard(warmup));
    }

    /// Both sides get the same.
    fn choose_length(&mut self, length: Length, launcher: &Launcher) -> Result<(), Error> {
        if !self.iterates() {
            if length.iterations.or(length.warmup).is_some() {
                let workload = self.workload();
                let problem = format!(
                    "{workload} runs once in each process, so it takes neither --iterations nor --warmup"
                );
                return Err(Error::BadExperiment(problem));
            }
            self.set_length(1, 0);
            return Ok(());
        }
        let iterations = match length.iterations {
            Some(iterations) => iterations,
            None => {
                let half = self.enough_iterations(launcher)? / 2;
                length.warmup.unwrap_or(half).saturating_add(half)
            }
        };
        self.set_length(iterations, length.warmup.unwrap_or(iterations / 2));
        Ok(())
    }

    fn enough_iterations(&mut self, launcher: &Launcher) -> Result<u32, Error> {
        let mut iterations = FEWEST_ITERATIONS;
        for _ in 0..MOST_TRIALS {
            self.set_length(iterations, iterations / 2);
            let runs = [self.run(0, launcher)?, self.run(1, launcher)?];
            let is_late =
                |it: &&Measurement| it.metric == metric::TIME && it.iteration > iterations / 2;
            let time = runs.iter().flatten().filter(is_late).map(|it| it.value).sum::<f64>() / 2.0;
            let (tried, wanted) = (iterations, f64::from(iterations) * MEASURED_NANOSECONDS / time);
            iterations = (wanted as u32).clamp(tried, MOST_ITERATIONS).next_multiple_of(2);
            if iterations < 2 * tried {
                break;
            }
        }
        Ok(iterations)
    }

    fn pair(&self, answers: &[Vec<Sampled>; 2]) -> Pair {
        let (iterations, warmup) =
            (self.plan.experiment.iterations, self.plan.experiment.fixed_warmup());
        let sides = [0, 1].map(|index| {
            let mut label = self.configurations[index].settings();
            if let (Heap::Multiple(_), Some(bytes)) =
                (Heap::of(&self.configurations[index]), self.heap_bytes(index))
            {
                label += &format!(", which is a heap of {}", Unit::Bytes.format(bytes as f64));
            }
            let mut side = Side::new(label);
            answers[index].iter().for_each(|it| side.add_sampled(&it.tree, iterations - warmup));
            side
        });
        let mut cautions = Vec::from_iter(answers[0][0].caution.clone());
        if cfg!(debug_assertions) {
            cautions.push("somlab was not built with --release, so its times mean little.".into());
        }
        for ((name, side), answers) in SIDES.iter().zip(&sides).zip(answers) {
            cautions.extend(
                flaws(side, answers, warmup).into_iter().map(|it| format!("Under {name}, {it}.")),
            );
        }
        let (subject, notes) = (self.workload().to_owned(), self.notes(answers));
        Pair { subject, sides, notes, cautions, ..Pair::default() }
    }

    fn notes(&self, answers: &[Vec<Sampled>; 2]) -> Vec<String> {
        let (iterations, warmup) =
            (self.plan.experiment.iterations, self.plan.experiment.fixed_warmup());
        let samples: u64 = answers.iter().flatten().map(|answer| answer.samples).sum();
        let mut notes = vec![match self.iterates() {
            true => format!(
                "Each process measured {}, after a warm-up of {warmup}. There are {samples} samples in all.",
                counted((iterations - warmup) as usize, "iteration")
            ),
            false => {
                format!("An iteration is the whole program. There are {samples} samples in all.")
            }
        }];
        let early = answers.each_ref().map(|side| {
            side.iter().map(|answer| answer.early_compiling as f64).sum::<f64>() / side.len() as f64
        });
        if warmup > 0 && early.iter().any(|&time| time > 0.0) {
            let [a, b] = early.map(|time| Unit::Nanoseconds.format(time));
            notes.push(format!(
                "Before that, A compiled for {a} and B for {b}; `--warmup 0` includes the warm-up."
            ));
        }
        notes
    }
}

/// What is wrong with one side's measurement.
fn flaws(side: &Side, answers: &[Sampled], warmup: u32) -> Vec<String> {
    let times = Vec::from_iter(answers.iter().map(|answer| answer.times.clone()));
    let all = || side.processes.iter().flat_map(|process| &process.parts);
    let waiting: f64 = all().filter(|it| *it.0 == Part::Preempted).map(|it| it.1).sum();
    let share = waiting / all().map(|it| it.1).sum::<f64>();
    let checks = [
        (
            warmup > 0 && steadiness(&times, warmup as usize, SIDES.len()) == Steadiness::Drifting,
            "the iterations had not settled; raise --iterations".to_owned(),
        ),
        (
            answers.iter().all(|answer| answer.collections == 0 && answer.growth > PAGE_BYTES),
            "the heap grew and was never collected, so its garbage cost nothing; run longer, or in a smaller heap".to_owned(),
        ),
        (
            answers.iter().all(|answer| answer.samples < FEW_SAMPLES),
            format!("no process had {FEW_SAMPLES} samples, so small parts may be missed; run longer"),
        ),
        (
            share > BUSY_SHARE,
            format!("the program waited for a processor {} of the time; the machine was busy", Unit::Share.format(share)),
        ),
    ];
    checks.into_iter().filter(|check| check.0).map(|check| check.1).collect()
}
