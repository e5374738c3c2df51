//! What a ranking covers, and which entries it shows as one.

use somlab_reports::write_report;
use somlab_results::*;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;

/// `tight` takes 1 ms, and the others 2 ms, in heaps of 1x, 2x and 4x.
fn report_where(failure: impl Fn(&Configuration) -> Option<Status>) -> (TempDir, String) {
    let dir = tempdir().unwrap();
    let mut manifest = manifest(&["v", "w"], &["pic"], &["tight", "roomy", "leaky"]);
    manifest.experiment.parts[0].heap = names(&["1x", "2x", "4x"]);
    let configurations = manifest.experiment.configurations();
    let mut folder = measure(dir.path(), manifest, |c| match (&*c.gc, &*c.heap) {
        ("tight", "1x") => 50.0,
        ("tight", _) => 1.0,
        _ => 2.0,
    });
    for c in &configurations {
        let Some(status) = failure(c) else { continue };
        folder.append(Run { outcome: Err(Failure::new(status, "")), ..failed(c, 4, "") }).unwrap();
    }
    let text = write_report(&folder).unwrap().text;
    (dir, text)
}

#[test]
fn a_ranking_covers_the_heap_sizes_at_which_all_ran() {
    let (dir, text) = report_where(|c| match (&*c.gc, &*c.heap, &*c.workload) {
        ("roomy", "1x", "w") | ("leaky", _, "v") => Some(Status::HeapExhausted),
        _ => None,
    });
    assert_says(
        &text,
        "The fastest collector of those ranked is tight. The next, roomy, takes 2.00×",
    );
    assert_says(&text, "ran: 2x, 4x. Too small: 1x for roomy. Not ranked: leaky (heap exhausted).");
    assert_says(&read(dir.path(), "tables/verdicts.csv"), ",gc,roomy,tight,2x 4x,");
    let speed_up = read(dir.path(), "charts/gc-speed-up.csv");
    let row = speed_up.lines().find_map(|line| line.strip_prefix("v,roomy,")).unwrap();
    assert!((row.split(',').next().unwrap().parse::<f64>().unwrap() - 0.5).abs() < 1e-9);
    assert_says(&read(dir.path(), "index.html"), "Only these heap sizes count: 2x, 4x.");
}

#[test]
fn a_size_too_small_for_all_is_left_out_but_hides_no_wrong_answer() {
    let (_, text) = report_where(|c| match (&*c.gc, &*c.heap, &*c.workload) {
        (_, "1x", "v") => Some(Status::HeapExhausted),
        ("leaky", "1x", "w") => Some(Status::WrongAnswer),
        _ => None,
    });
    assert_says(
        &text,
        "2x, 4x. Too small: 1x for tight, roomy and leaky. Not ranked: leaky (wrong answer).",
    );
}

/// The report on runs that `edit` has changed. Without edits all take 1 ms and count the same.
fn report_of(
    manifest: Manifest,
    edit: impl Fn(&Configuration, &mut Measurement),
) -> (TempDir, String) {
    let dir = tempdir().unwrap();
    let configurations = manifest.experiment.configurations();
    let mut folder = Folder::open(dir.path(), manifest).unwrap();
    for c in &configurations {
        let runs = (1..).zip([0.99, 1.0, 1.01]).map(|(n, luck)| timed(c, n, luck * MILLISECOND));
        for mut run in runs.chain([counted(c)]) {
            run.outcome.iter_mut().flatten().for_each(|measurement| edit(c, measurement));
            folder.append(run).unwrap();
        }
    }
    let text = write_report(&folder).unwrap().text;
    (dir, text)
}

#[test]
fn strategies_are_one_only_if_all_counts_are_equal_and_time_does_not_deny_it() {
    let mut manifest = manifest(&["v", "w"], &["a", "b", "other", "slow"], &["gc"]);
    let case = Part {
        title: "Case".into(),
        workloads: names(&["odd"]),
        ..manifest.experiment.parts[0].clone()
    };
    manifest.experiment.parts.push(case);
    let edit =
        |c: &Configuration, m: &mut Measurement| match (&*c.dispatch, &*c.workload, &*m.metric) {
            ("other", "w", metric::CACHE_HITS) if m.iteration == 1 => m.value += 1.0,
            ("b", "odd", metric::CACHE_MISSES) => m.value += 2.0,
            ("other", "odd", metric::CACHE_MISSES) => m.value += 3.0,
            ("slow", _, metric::TIME) => m.value *= 2.0,
            _ => {}
        };
    assert!(!report_of(manifest.clone(), edit).1.contains("shown as one"));

    manifest.experiment.fold_alike = true;
    let (dir, text) = report_of(manifest, edit);
    assert_says(&text, "a and b have equal counts on all 2 workloads, so they are shown as one");
    assert_says(&text, "Their counts differ on odd: see \"Case\".");
    assert_eq!(text.matches("shown as one").count(), 1);
    assert_eq!(read(dir.path(), "tables/ranking.csv").lines().count(), 1 + 3);
    assert_says(&read(dir.path(), "charts/dispatch-ranking.csv"), ",a = b,");
}

#[test]
fn a_winner_that_never_collected_is_said_to_have_left_that_out() {
    let manifest = manifest(&["v", "w"], &["pic"], &["idle", "busy"]);
    let (_, text) = report_of(manifest, |c, m| match (&*c.gc, &*c.workload, &*m.metric) {
        ("idle", "w", metric::COLLECTIONS) => m.value = 0.0,
        ("idle", _, metric::TIME) => m.value /= 2.0,
        (_, _, metric::BYTES_ALLOCATED) => m.value = 1e6,
        _ => {}
    });
    assert_says(&text, "But idle never collected while measured on w,");
}

#[test]
fn a_warmup_that_is_set_is_still_checked() {
    let (dir, text) = report_of(manifest(&["steady", "slowing"], &["pic"], &["gc"]), |c, m| {
        if (&*c.workload, &*m.metric, m.iteration) == ("slowing", metric::TIME, 3) {
            m.value *= 1.5;
        }
    });
    assert_says(&text, "1 of 2 configurations did not settle");
    let summary = read(dir.path(), "tables/summary.csv");
    let settled = Vec::from_iter(summary.lines().map(|line| line.split(',').nth(8).unwrap()));
    assert_eq!(settled, ["settled", "true", "false"]);
}

#[test]
fn a_program_too_fast_for_its_clock_has_no_ratio() {
    let (dir, text) = report_of(manifest(&["w"], &["zero", "coarse", "fine"], &["gc"]), |c, m| {
        let is_zero = c.dispatch == "zero" || (c.dispatch == "coarse" && m.iteration == 2);
        if is_zero && m.metric == metric::TIME {
            m.value = 0.0;
        }
    });
    assert_says(&text, "Not ranked: zero (too fast for its clock).");
    assert_says(&text, "The next, fine, takes 2.00×");
    assert!(!read(dir.path(), "index.html").split("<script").next().unwrap().contains("NaN"));
}

#[test]
fn phases_and_work_between_pauses_are_charted_and_summed() {
    let manifest = manifest(&["w"], &["pic"], &["baker", "semispace"]);
    let (dir, _) = report_of(manifest, |c, m| {
        let (name, value) = match (&*c.gc, &*m.metric) {
            ("baker", metric::HEAP_BEFORE) => ("phase_flip_ns", 7e4),
            ("baker", metric::HEAP_AFTER) => ("between_pauses_copy_ns", 2e5),
            ("semispace", metric::HEAP_BEFORE) => ("phase_idle_ns", 0.0),
            _ => return,
        };
        *m = Measurement::new(m.iteration, name, value);
    });
    let phases = read(dir.path(), "charts/phases.csv");
    assert_says(&phases, "w,baker: flip,70000,");
    assert_says(&phases, "w,\"baker: copy, between pauses\",200000,");
    assert!(!phases.contains("idle"));
    assert_says(&read(dir.path(), "charts/pause-time.csv"), "w,baker,100000,");
    assert_says(&read(dir.path(), "charts/memory-management.csv"), "w,baker,300000,");
}
