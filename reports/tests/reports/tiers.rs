//! Reports on native code, from made-up runs.

use std::path::Path;

use somlab_reports::gate::{Limits, judge};
use somlab_reports::write_report;
use somlab_results::*;
use tempfile::tempdir;

use crate::fixture::*;

const TRANSLATE: &str = "native:level=translate";
const OPTIMIZE: &str = "native:level=optimize";

/// A run that compiles for `late` of its last iteration's time, and for 9 ms and more in all.
fn with_native_counters(mut run: Run, late: f64) -> Run {
    let scale = if run.configuration.tier == OPTIMIZE { 2.0 } else { 1.0 };
    let compiling = (8.0 + f64::from(run.invocation)) * MILLISECOND;
    let totals = metric::NATIVE.into_iter().zip([compiling, 12.0, 4096.0, 512.0, 7.0, 3.0]);
    let time = run.measurements(metric::TIME).last().unwrap().value;
    let measurements = run.outcome.as_mut().unwrap();
    for (name, total) in totals {
        measurements.push(Measurement::new(0, &format!("final_{name}"), total * scale));
    }
    for (iteration, compiling) in (1..).zip([8.0 * MILLISECOND, 0.0, late * time]) {
        for timer in [metric::COMPILE_TIME, metric::BACKGROUND_TIME] {
            measurements.push(Measurement::new(iteration, timer, compiling / 2.0));
        }
    }
    run
}

/// The tiers take 1, 4 and 8 ms under `pic`, and twice that under `lookup`.
fn store(path: &Path, late: f64) -> Folder {
    let mut manifest = manifest(&["v", "w"], &["pic", "lookup"], &["semispace"]);
    let tiers = [(OPTIMIZE, 1.0), (TRANSLATE, 4.0), (INTERPRETER, 8.0)];
    manifest.experiment.parts[0].tier = names(&tiers.map(|tier| tier.0));
    let configurations = manifest.experiment.configurations();
    let mut folder = Folder::open(path, manifest).unwrap();
    for c in &configurations {
        let time = tiers.iter().find(|tier| tier.0 == c.tier).unwrap().1;
        let time = time * MILLISECOND * if c.dispatch == "pic" { 1.0 } else { 2.0 };
        for (invocation, luck) in (1..).zip([0.99, 1.0, 1.01]) {
            let run = timed(c, invocation, time * luck);
            folder
                .append(if c.is_native() { with_native_counters(run, late) } else { run })
                .unwrap();
        }
        let mut run = counted(c);
        let is_true = |m: &Measurement| c.tier != OPTIMIZE || m.metric == metric::BYTES_ALLOCATED;
        run.outcome.as_mut().unwrap().retain(is_true);
        folder.append(run).unwrap();
    }
    folder
}

#[test]
fn tiers_are_ranked_and_their_totals_include_the_warm_up() {
    let dir = tempdir().unwrap();
    let text = write_report(&store(dir.path(), 0.0)).unwrap().text;
    assert_says(&text, "The fastest tier is native:level=optimize.");
    for (file, expected) in [
        ("charts/dispatch-by-tier.csv", "lookup,native:level=translate,7.99"),
        ("charts/warm-up.csv", "v,native:level=translate,1,count,40000000,"),
        ("charts/warm-up.csv", "v,interpreter,3,count,8000000,"),
        ("charts/compile-time.csv", "w,native:level=optimize,20000000,15"),
        ("charts/code-size.csv", "w,native:level=translate,4096,,,bytes"),
        ("charts/fall-backs.csv", "w,native:level=optimize,14,,,count"),
        ("tables/summary.csv", ",2048,,20000000,8192,14,100000,"),
        ("index.html", "<td>10.0 ms [7.5, 12.5]</td><td>12</td><td>4.00 KiB</td><td>512 B</td>"),
    ] {
        assert_says(&read(dir.path(), file), expected);
    }
    assert!(!read(dir.path(), "charts/code-size.csv").contains(INTERPRETER));
}

#[test]
fn a_counter_that_a_tier_leaves_out_is_unavailable_and_not_zero() {
    let dir = tempdir().unwrap();
    write_report(&store(dir.path(), 0.0)).unwrap();
    let ranking = read(dir.path(), "tables/ranking.csv");
    for row in ranking.lines().skip(1) {
        assert_says(row, if row.contains(OPTIMIZE) { ",unavailable,2.00 KiB" } else { ",75.0%," });
    }
    assert_says(&read(dir.path(), "charts/hit-rate.svg"), "hit rate (native:level=translate)");
}

#[test]
fn compiling_after_the_warm_up_draws_a_caution_but_fails_no_gate() {
    let dirs = [(); 2].map(|()| tempdir().unwrap());
    let [early, late] = [store(dirs[0].path(), 0.08), store(dirs[1].path(), 0.12)];
    let caution = "8 of 12 configurations spent over a twentieth of their measured time compiling";
    assert!(!write_report(&early).unwrap().text.contains("compiling"));
    assert_says(&write_report(&late).unwrap().text, caution);

    let [before, after] = [early, late].map(|folder| {
        let mut results = folder.results().clone();
        results.manifest.finished = true;
        results
    });
    let limits = Limits { counts: 0.0, instructions: None, time: None, more_counters: vec![] };
    assert!(!judge(&before, &after, &limits).unwrap().has_regressed());
}
