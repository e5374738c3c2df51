//! Carries experiments out.
//!
//! Measuring goes in rounds: each configuration gets one process a round, in shuffled order, so a
//! slow spell of the machine falls on all alike. Experiments that are carried out together share
//! their rounds, and a process that several of them call for runs once.

mod agenda;
mod forecast;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use somlab_results::{Folder, Run, RunKind};

use self::agenda::Agenda;
pub use self::forecast::expected_time;
use crate::launch::Task;
use crate::{Error, Launcher, Plan, provenance};

/// The kinds of run that a configuration gets at most once, and what a progress bar calls them.
const UNTIMED: [(RunKind, &str); 3] = [
    (RunKind::Counted, "counting events"),
    (RunKind::Callgrind, "counting instructions"),
    (RunKind::Profiled, "profiling"),
];

pub struct Progress<'a> {
    pub stage: &'a str,
    pub done: usize,
    pub total: usize,
}

/// One process, and the places of the experiments that store its result.
struct Errand<'a> {
    plan: &'a Plan,
    task: Task<'a>,
    wanted_by: Vec<usize>,
}

/// Runs whatever of each plan its folder lacks.
pub fn carry_out(
    experiments: &mut [(&Plan, Folder)],
    launcher: &Launcher,
    progress: &dyn Fn(Progress),
) -> Result<(), Error> {
    let planned =
        Vec::from_iter(experiments.iter().map(|(plan, folder)| {
            plan.experiment.configurations_in(folder.results().manifest.shard)
        }));
    let mut agendas = Vec::new();
    for ((plan, folder), configurations) in experiments.iter_mut().zip(&planned) {
        let mut agenda = Agenda { plan, folder, configurations };
        agenda.find_minimum_heaps(launcher, progress)?;
        agendas.push(agenda);
    }
    let rounds = agendas.iter().map(|it| it.plan.experiment.invocations).max().unwrap_or(0);
    for round in 1.. {
        for done in agendas.extract_if(.., |agenda| !agenda.has_round(round)) {
            done.folder.update_manifest(|manifest| manifest.finished = true)?;
        }
        if agendas.is_empty() {
            break;
        }
        let timing = match round <= rounds {
            true => format!("timing, round {round} of {rounds}"),
            false => format!("timing, extra round {round}"),
        };
        let untimed = UNTIMED.into_iter().filter(|_| round == 1);
        for (kind, stage) in [(RunKind::Timed, &*timing)].into_iter().chain(untimed) {
            let errands = errands(&agendas, kind, round);
            // Timed runs have the machine to themselves.
            let workers = if kind == RunKind::Timed { 1 } else { provenance::cores() };
            let mut done = 0;
            let store = |errand: &Errand, run: Result<Run, Error>| {
                let run = run?;
                for &place in &errand.wanted_by {
                    agendas[place].folder.append(run.clone())?;
                }
                done += 1;
                progress(Progress { stage, done, total: errands.len() });
                Ok(())
            };
            in_parallel(&errands, workers, |errand| launcher.run(errand.plan, errand.task), store)?;
        }
    }
    Ok(())
}

/// The processes of one round that have yet to run, in the order that the seeds give.
fn errands<'a>(agendas: &[Agenda<'a>], kind: RunKind, round: u32) -> Vec<Errand<'a>> {
    let (mut errands, mut places) = (Vec::new(), HashMap::new());
    for (place, agenda @ &Agenda { plan, .. }) in agendas.iter().enumerate() {
        let experiment = &plan.experiment;
        // Two files may give one name to different programs of the user's.
        let programs = (!experiment.inputs.is_empty()).then(|| (&experiment.inputs, plan.folder()));
        let has_vms = experiment.parts.iter().any(|part| !part.outside_vms.is_empty());
        let owner = (programs, has_vms.then_some(place));
        let length =
            (experiment.iterations, experiment.warmup, experiment.timeout_seconds.to_bits());
        for task in agenda.due(kind, round) {
            let process = (owner, length, task.configuration, task.heap_bytes);
            let errand = *places.entry(process).or_insert_with(|| {
                errands.push(Errand { plan, task, wanted_by: Vec::new() });
                errands.len() - 1
            });
            errands[errand].wanted_by.push(place);
        }
    }
    // Each list is shuffled, but their join is not. A placement is a random number from the seed.
    if agendas.len() > 1 {
        errands.sort_by_key(|errand| errand.task.placement);
    }
    errands
}

/// Hands each result to `store` on this thread, as it arrives, and stops at the first error.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> R + Sync,
    mut store: impl FnMut(&T, R) -> Result<(), Error>,
) -> Result<(), Error> {
    // With a thread beside it, a timed run would overlap the storing of the last.
    if workers == 1 {
        return items.iter().try_for_each(|item| store(item, work(item)));
    }
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(move || {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if sender.send((item, work(item))).is_err() {
                        break;
                    }
                }
            });
        }
        results.into_iter().try_for_each(|(item, result)| store(item, result))
    })
}
