//! The shipped evaluation, and the timing of requests.

use std::fs;
use std::path::Path;

use somlab_strategies::Registry;
use somlab_workloads::{Plan, suite};
use tempfile::TempDir;

use crate::{Row, compare, number, rows};

const EVALUATION: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/experiments/evaluation.toml");

#[test]
fn the_evaluation_has_the_whole_suite_under_every_collector() {
    let registry = Registry::standard();
    let experiment = Plan::load(EVALUATION.as_ref(), &registry).unwrap().experiment;
    let part = &experiment.parts[0];
    assert_eq!(part.workloads.len(), suite().len());
    assert_eq!(part.gc.len(), registry.collectors().len() - 1);
    assert_eq!([&part.tier[0], &experiment.heap_baseline[0]], ["native:threads=0", "mark-compact"]);
    assert_eq!([&part.heap[0], part.heap.last().unwrap()], ["1x", "6x"]);
}

/// Serves 500 requests an iteration, and one in its set-up. The hooks are named by `HOOK`.
const SERVER: &str = "Server = (
    beginHOOK = ( )
    endHOOK = ( )
    serve = ( self beginHOOK. Array new: 100. self endHOOK )
    setUp = ( self serve )
    iterate = ( 500 timesRepeat: [ self serve ]. ^ true ) )";

const EXPERIMENT: &str = "gc = ['semispace']
heap = ['256KiB']
invocations = 2
iterations = 4
warmup = 1
[[program]]
name = 'server'
file = 'Server.som'
timing = 'iterate'";

fn values(results: &[Row], run: &str, metric: &str) -> Vec<f64> {
    let of_metric = results.iter().filter(|row| row["run"] == run && row["metric"] == metric);
    of_metric.map(|row| number(row, "value")).collect()
}

#[test]
fn timing_requests_changes_no_count() {
    let [timed, plain] = ["Request", "Nothing"].map(|hook| {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("Server.som"), SERVER.replace("HOOK", hook)).unwrap();
        fs::write(dir.path().join("e.toml"), EXPERIMENT).unwrap();
        rows(&compare(&dir, "e.toml").0, "results.csv")
    });
    assert_eq!(values(&timed, "timed", "requests"), [1500.0; 2]);
    assert!(values(&plain, "timed", "requests").is_empty());
    for counter in ["sends", "lookups", "objects_allocated", "bytes_allocated"] {
        assert_eq!(values(&timed, "counted", counter), values(&plain, "counted", counter));
    }
    let collections = values(&timed, "counted", "collections");
    assert_eq!(values(&timed, "timed", "collections"), collections.repeat(2));

    // Every pause falls in a request, as nothing else allocates once the first has begun.
    let of_first = |metric| values(&timed, "timed", metric)[0];
    assert!(of_first("latency_max_ns") >= of_first("pause_total_ns") / of_first("pause_histogram"));
    assert!(values(&timed, "timed", "latency_99.99_ns").is_empty());
    assert!(values(&timed, "timed", "cpu_time").iter().filter(|&&time| time > 0.0).count() == 8);
}

#[test]
fn the_suite_has_its_requests_timed() {
    let dir = TempDir::new().unwrap();
    let experiment = "workloads = ['web:scale=4']\ninvocations = 1\niterations = 2\ncounts = false";
    fs::write(dir.path().join("e.toml"), experiment).unwrap();
    let latency = rows(&compare(&dir, "e.toml").0, "tables/latency.csv");
    assert!(latency.iter().any(|row| !row["arrivals_per_s"].is_empty()));
    assert!(latency.iter().all(|row| number(row, "requests") >= 4.0));
}

#[test]
fn every_shipped_experiment_loads() {
    for file in fs::read_dir(Path::new(EVALUATION).parent().unwrap()).unwrap() {
        Plan::load(&file.unwrap().path(), &Registry::standard()).unwrap();
    }
}

/// Its survivors lie all over the heap by the time that it asks for an array.
#[test]
fn a_swept_heap_keeps_room_for_arrays() {
    let dir = TempDir::new().unwrap();
    let experiment = "workloads = ['algebra:size=small']\ngc = ['mark-sweep']\nheap = ['3x']\n\
        heap_baseline = 'mark-compact'\ninvocations = 1\niterations = 3\ncounts = false";
    fs::write(dir.path().join("e.toml"), experiment).unwrap();
    let results = rows(&compare(&dir, "e.toml").0, "results.csv");
    assert!(values(&results, "timed", "collections").iter().all(|&count| count > 10.0));
}
