//! What a report says of the experiment as a whole.

use somlab_results::{Manifest, NOTHING_DISABLED, metric};

use super::{Analysis, Cell, Gap, Measured, provenance};
use crate::stats::Steadiness;
use crate::units::counted;

/// Which optimisation switches were on.
pub fn optimizations(manifest: &Manifest) -> String {
    let sets = manifest.experiment.parts.iter().flat_map(|part| &part.disabled);
    let sets: Vec<&String> = sets.collect();
    let (mut on, mut off, mut varied) = (Vec::new(), Vec::new(), Vec::new());
    for switch in &manifest.strategies.optimizations {
        let disables =
            |set: &&&String| **set != NOTHING_DISABLED && set.split('+').any(|s| s == switch);
        match sets.iter().filter(disables).count() {
            0 => on.push(&**switch),
            count if count == sets.len() => off.push(&**switch),
            _ => varied.push(&**switch),
        }
    }
    let groups = [("Optimisations on", on), ("Optimisations off", off), ("Varied", varied)];
    let used = groups.iter().filter(|(_, switches)| !switches.is_empty());
    let sentences = used.map(|(state, switches)| format!("{state}: {}.", switches.join(", ")));
    sentences.collect::<Vec<_>>().join(" ")
}

/// What a reader must know before quoting a number.
pub fn cautions(analysis: &Analysis) -> Vec<String> {
    let manifest = analysis.manifest;
    let mut cautions = Vec::new();
    if !manifest.finished {
        cautions.push("The experiment is unfinished. Repeat its command to resume it.".into());
    }
    if let Some(alteration) = &analysis.alteration {
        cautions.push(format!("{alteration}, so any figure may be wrong."));
    }
    if let Some(shard) = manifest.shard {
        cautions.push(format!("This is shard {shard}: its means cover only its own workloads."));
    }
    if manifest.build.profile != "release" {
        cautions.push("somlab was not built with --release, so its times mean little.".into());
    }
    cautions.extend(provenance::cautions(manifest));
    let mut tally = |what: &str, applies: &dyn Fn(&Cell) -> bool| {
        let count = analysis.cells().iter().filter(|cell| applies(cell)).count();
        if count > 0 {
            let total = counted(analysis.cells().len(), "configuration");
            cautions.push(format!("{count} of {total} {what}."));
        }
    };
    let measured = |test: fn(&Measured, &Manifest) -> bool| {
        move |cell: &Cell| cell.outcome.as_ref().is_ok_and(|measured| test(measured, manifest))
    };
    tally("failed", &|cell| matches!(cell.outcome, Err(Gap::Failed(_))));
    tally("printed only times of 0: give each iteration more work", &|cell| {
        matches!(cell.outcome, Err(Gap::TooFast))
    });
    tally("went unmeasured", &|cell| matches!(cell.outcome, Err(Gap::NotMeasured)));
    tally("did not settle after warm-up: raise `iterations`, and `warmup` if it is set", &|cell| {
        cell.outcome
            .as_ref()
            .is_ok_and(|m| m.steadiness(analysis.cells().len()) == Steadiness::Drifting)
    });
    tally(
        "had fewer processes than planned",
        &measured(|m, manifest| m.time.count < manifest.experiment.invocations as usize),
    );
    tally("fell short of the wanted precision", &measured(is_imprecise));
    tally(
        "allocated but never collected while measured; under a tracing collector, such a time \
         leaves out collecting and includes touching fresh memory",
        &measured(|m, _| m.never_collected()),
    );
    tally(
        "spent over a twentieth of their measured time compiling; for a warmed-up time, raise \
         `iterations` and `warmup`",
        &measured(|m, _| is_still_compiling(m)),
    );
    cautions
}

/// The second thread counts too, since the program is interpreted while it waits for that.
fn is_still_compiling(measured: &Measured) -> bool {
    let timers = [metric::COMPILE_TIME, metric::BACKGROUND_TIME].into_iter();
    let compiling = timers.filter_map(|timer| measured.per_iteration(timer));
    compiling.map(|it| it.mean).sum::<f64>() > measured.time.mean / 20.0
}

fn is_imprecise(measured: &Measured, manifest: &Manifest) -> bool {
    manifest.experiment.precision.is_some_and(|wanted| !measured.is_within(wanted))
}
