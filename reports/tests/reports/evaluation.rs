//! Means against heap size, time by phase, and the latency of requests.

use somlab_reports::write_report;
use somlab_results::queue::{Request, percentile, queued_latencies};
use somlab_results::*;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;

/// The report on two collectors at 1x and 2x, with three processes each.
fn sweep(workloads: &[&str], run: impl Fn(&Configuration, u32) -> Run) -> TempDir {
    let mut manifest = manifest(workloads, &["pic"], &["baker", "semispace"]);
    let point = |(level, value): (&str, f64)| SweepPoint {
        level: level.into(),
        family: String::new(),
        value,
    };
    let points = [("1x", 1.0), ("2x", 2.0)].map(point).into();
    let part = &mut manifest.experiment.parts[0];
    part.heap = names(&["1x", "2x"]);
    part.sweeps =
        vec![Sweep { axis: Axis::Heap, quantity: "heap".into(), in_bytes: false, points }];
    let (dir, configurations) = (tempdir().unwrap(), manifest.experiment.configurations());
    let mut folder = Folder::open(dir.path(), manifest).unwrap();
    for configuration in &configurations {
        (1..=3).for_each(|process| folder.append(run(configuration, process)).unwrap());
    }
    write_report(&folder).unwrap();
    dir
}

fn with(mut run: Run, rows: impl IntoIterator<Item = Measurement>) -> Run {
    run.outcome.as_mut().unwrap().extend(rows);
    run
}

/// The number after `keys` in a chart's data.
#[track_caller]
fn charted(dir: &TempDir, chart: &str, keys: &str) -> f64 {
    let data = read(dir.path(), &format!("charts/{chart}.csv"));
    assert_says(&data, keys);
    data.split_once(keys).unwrap().1.split(',').next().unwrap().parse().unwrap()
}

#[test]
fn a_mean_against_heap_size_covers_every_workload_or_has_no_point() {
    let dir = sweep(&["a", "b", "broken"], |c, process| {
        let time = match (&*c.workload, &*c.gc, &*c.heap) {
            ("broken", ..) | ("b", "semispace", "1x") => return failed(c, process, "no"),
            ("a", "baker", "1x") => 4e6,
            ("a", ..) => 1e6,
            _ => 9e6,
        };
        with(
            timed(c, process, time),
            (1..=3).map(|it| Measurement::new(it, "cpu_time", 2.0 * time)),
        )
    });
    for (what, expected) in
        [("time", 6e6), ("processor-time", 12e6), ("lower-bound-overhead", 2.0 / 0.9)]
    {
        let chart = format!("mean-{what}-against-heap");
        let mean = charted(&dir, &chart, "geometric mean of 2 workloads,baker,1,ratio,");
        assert!((mean / expected - 1.0).abs() < 1e-9, "{what}: {mean}");
        assert_says(&read(dir.path(), &format!("charts/{chart}.csv")), "semispace,1,ratio,,,,");
    }
    assert_eq!(charted(&dir, "processor-time-against-heap-heap", "a,baker,1,ratio,"), 8e6);
    assert_says(&read(dir.path(), "index.html"), "Left out, as nothing ran them: broken.");
}

#[test]
fn a_zero_is_not_drawn_on_a_logarithmic_scale() {
    for (least, is_logarithmic) in [(512.0, true), (0.0, false)] {
        let dir = sweep(&["w"], |c, process| {
            let copied = if c.heap == "2x" { least } else { 4096.0 };
            let rows = (1..=3).map(|it| Measurement::new(it, metric::COPIED_BYTES, copied));
            if process == 3 { with(counted(c), rows) } else { timed(c, process, 1e6) }
        });
        let chart = read(dir.path(), "charts/copying-against-heap-heap.svg");
        assert_eq!(chart.contains("(log scale)"), is_logarithmic);
    }
}

#[test]
fn the_parts_of_an_iteration_sum_to_its_time() {
    // The timers stand still in the second iteration, of the two that are measured.
    let timers = [("phase_copy_ns", 16e4), ("between_pauses_free_ns", 4e5)];
    let rows = timers.map(|(name, time)| Measurement::new(3, name, time));
    let dir = sweep(&["w"], |c, process| with(timed(c, process, 1e6), rows.clone()));
    for (part, time) in [
        ("the program", 7e5),
        ("copy", 8e4),
        ("rest of pauses", 2e4),
        ("\"free, between pauses\"", 2e5),
    ] {
        assert_eq!(charted(&dir, "time-by-phase", &format!("w,baker,{part},")), time);
        let row = format!("baker,2x,interpreter,none,{part},{time},");
        assert_says(&read(dir.path(), "tables/phases.csv"), &row);
    }
}

#[test]
fn a_pause_delays_every_request_that_arrives_before_the_queue_is_gone() {
    let request = |(stall, service)| Request { stall, service };
    let within = [(0, 4), (0, 24), (0, 4), (0, 4), (0, 4), (0, 4)].map(request);
    assert_eq!(queued_latencies(&within, 10), [4, 24, 18, 12, 6, 4]);
    // Idle time hides the first stall, and 6 of the second.
    let between = [(0, 4), (6, 4), (20, 4), (0, 4), (0, 4), (0, 4)].map(request);
    assert_eq!(queued_latencies(&between, 10), [4, 4, 18, 12, 6, 4]);
    let sorted = Vec::from_iter(1..=200);
    assert_eq!([2, 100, 1000].map(|it| percentile(&sorted, it)), [Some(100), Some(198), None]);
}

#[test]
fn all_are_compared_at_one_stated_rate_and_only_as_far_as_the_requests_reach() {
    let dir = sweep(&["w"], |c, process| {
        let service = |place| match (&*c.gc, &*c.heap) {
            ("baker", "1x") => 60_000,
            ("baker", _) => 20_000,
            // One request in 400 takes 2 ms, so the mean is 15 µs.
            _ if place % 400 == 0 => 2_010_000,
            _ => 10_000,
        };
        let served = (0..2000).map(|place| Request { stall: 0, service: service(place) });
        with(timed(c, process, 1e6), requests::summarize(&Vec::from_iter(served), 2))
    });
    assert_eq!(charted(&dir, "latency-as-served", "w,semispace,100,count,"), 10e3);
    // The queue loses 40 µs with each request, and a hundredth of them are the first 4 in it.
    let tail =
        |keys| charted(&dir, "latency-against-heap", &format!("w at 20000 requests/s,{keys}"));
    assert_eq!(tail("semispace,2,ratio,"), 2010e3 - 4.0 * 40e3);
    assert_eq!(tail("baker,2,ratio,"), 20e3);
    let queued = read(dir.path(), "charts/latency-queued.csv");
    assert_says(&queued, "w at 20000 requests/s,baker,0,count,,,,ns,cannot keep up");
    // Only six requests lie beyond the 99.9th percentile.
    assert_says(&read(dir.path(), "results.csv"), "latency_99.9_ns");
    let table = read(dir.path(), "tables/latency.csv");
    assert!(!table.contains(",99.9,") && !queued.contains(",1000,count"));
    assert_says(&table, "semispace,2x,interpreter,none,2000,20000,0.3,99,1850000,");
}

#[test]
fn a_collector_with_a_thread_of_its_own_does_not_look_free() {
    // A tenth of each elapsed time is a pause.
    let dir = sweep(&["w"], |c, process| {
        let (time, processor) = if c.gc == "baker" { (1e6, 1.9e6) } else { (1.2e6, 1.2e6) };
        let rows = (1..=3).flat_map(|it| {
            [("cpu_time", processor), ("concurrent_ns", processor - time)]
                .map(|(name, time)| Measurement::new(it, name, time))
        });
        with(timed(c, process, time), rows)
    });
    for (chart, expected) in
        [("lower-bound-overhead", 1.0 / 0.9), ("lower-bound-processor-overhead", 1.9 / 1.08)]
    {
        let overhead = charted(&dir, chart, "w,baker,1,ratio,");
        assert!((overhead / expected - 1.0).abs() < 1e-9, "{chart}: {overhead}");
    }
    assert_says(&read(dir.path(), "tables/ranking.csv"), ",slower,\"0.632×");
    assert_says(&read(dir.path(), "index.html"), "its processor time is 1.90× its elapsed time");
    assert_eq!(charted(&dir, "phases", "w,baker: on its own threads,"), 9e5);
    assert!(!read(dir.path(), "charts/time-by-phase.csv").contains("own threads"));
}

#[test]
fn waiting_for_a_processor_does_not_lower_the_base() {
    // Baker waits for longer than its pauses last, so they may have taken no processor time.
    let dir = sweep(&["w"], |c, process| {
        let (time, processor) = if c.gc == "baker" { (5e6, 1e6) } else { (2e6, 2e6) };
        with(timed(c, process, time), (1..=3).map(|it| Measurement::new(it, "cpu_time", processor)))
    });
    let overhead = charted(&dir, "lower-bound-processor-overhead", "w,semispace,1,ratio,");
    assert!((overhead - 2.0).abs() < 1e-9, "{overhead}");
}
