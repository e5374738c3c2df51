use std::fs;

use somlab_reports::analysis::Analysis;
use somlab_reports::stats::Estimate;
use somlab_reports::table::Table;
use somlab_reports::units::Unit;
use somlab_reports::write_report;
use somlab_results::*;
use tempfile::tempdir;

use crate::fixture::*;

#[test]
fn a_summary_leaves_the_warmup_out_of_every_figure() {
    let dir = tempdir().unwrap();
    let folder = measure(dir.path(), manifest(&["w"], &["pic"], &["semispace"]), |_| 5.0);
    let analysis = Analysis::new(folder.results());
    let measured = analysis.cells()[0].outcome.as_ref().unwrap();
    assert_eq!((measured.time.count, measured.time.mean), (3, 5e6));
    assert_eq!(measured.time_outside_pauses().unwrap().mean, 4.5e6);
    assert_eq!((measured.hit_rate(), measured.bytes_allocated()), (Some(0.75), Some(2048.0)));
    assert_eq!(measured.longest_pause().unwrap().mean, 5e5);
    assert_eq!(measured.pause_histogram().len(), 6);
    // Any 2 ms hold at most one pause, of 0.5 ms.
    let utilization = measured.utilization().into_iter().find(|it| it.0 == 2e6).unwrap().1;
    assert!((utilization.mean - 0.75).abs() < 1e-9);
}

#[test]
fn the_log_and_the_timeline_show_the_first_process() {
    let dir = tempdir().unwrap();
    write_report(&measure(dir.path(), manifest(&["w"], &["pic"], &["semispace"]), |_| 1.0))
        .unwrap();
    let log = read(dir.path(), "tables/collections.csv");
    assert_eq!(log.lines().count(), 1 + 3);
    assert_says(&log, "none,2,40095000,99000,,4000000,1000000");
    let trace: serde_json::Value =
        serde_json::from_str(&read(dir.path(), "timeline.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let second = events.iter().find(|event| event["name"] == "iteration 2").unwrap();
    assert_eq!((second["ts"].as_f64(), second["dur"].as_f64()), (Some(39600.0), Some(990.0)));
    assert_eq!(events.len(), 1 + 3 * 4);
}

#[test]
fn the_ranking_is_a_geometric_mean_and_names_those_that_are_the_same() {
    let dir = tempdir().unwrap();
    let manifest = manifest(&["a", "b"], &["lookup", "pic", "dnu"], &["semispace"]);
    let folder = measure(dir.path(), manifest, |c| match (&*c.dispatch, &*c.workload) {
        ("lookup", "a") => 2.0,
        ("lookup", _) => 800.0,
        ("pic", "a") => 1.0,
        ("dnu", "a") => 1.005,
        _ => 100.0,
    });
    let text = write_report(&folder).unwrap().text;
    assert_says(&text, "the lowest time is pic. The same within 5%: dnu. Slower: lookup.");
    assert_says(&text, "lookup, takes 4.00× [3.93, 4.07] as long.");
    assert_says(&text, "Optimisations on: inline-control, immediate-floats.");
    assert_says(
        &read(dir.path(), "tables/ranking.csv"),
        "3,lookup,\"4.00× [3.93, 4.07]\",slower,–,75.0%,2.00 KiB",
    );
    assert_says(&read(dir.path(), "charts/dispatch-speed-up.csv"), "a,pic,2,");
}

#[test]
fn a_failure_is_never_a_number_and_never_silently_left_out() {
    let dir = tempdir().unwrap();
    let manifest = manifest(&["fine", "flaky", "broken"], &["lookup", "pic"], &["semispace"]);
    let configurations = manifest.experiment.configurations();
    let mut folder = measure(dir.path(), manifest, |c| if c.dispatch == "pic" { 1.0 } else { 2.0 });
    for c in &configurations {
        if c.workload == "broken" || (c.workload == "flaky" && c.dispatch == "pic") {
            folder.append(failed(c, 4, "check failed")).unwrap();
        }
    }
    let text = write_report(&folder).unwrap().text;
    assert_says(&text, "Not ranked: pic (wrong answer).");
    assert_says(&text, "Left out, as no dispatch strategy has a result: broken.");
    assert_says(&text, "3 of 6 configurations failed.");
    assert_says(&read(dir.path(), "tables/ranking.csv"), "–,pic,failed,no result in 1 of 2,–,–,–");
    assert_says(&read(dir.path(), "charts/time.csv"), "flaky,pic,,,,ns,wrong answer");
    assert_says(&read(dir.path(), "tables/summary.csv"), "interpreter,none,wrong answer,,,,,,");
}

#[test]
fn a_folder_with_no_runs_still_gets_a_report() {
    let dir = tempdir().unwrap();
    let manifest = Manifest { finished: false, ..manifest(&["v", "w"], &["a", "b"], &["c", "d"]) };
    let text = write_report(&Folder::open(dir.path(), manifest).unwrap()).unwrap().text;
    assert_says(&text, "The experiment is unfinished.");
    assert_says(&text, "8 of 8 configurations went unmeasured.");
}

#[test]
fn names_stay_text_in_every_chart_and_on_the_page() {
    const NAME: &str = "<script>&\"'";
    let dir = tempdir().unwrap();
    let manifest = manifest(&[NAME, "w"], &["lookup", "pic"], &["refcount", "semispace"]);
    write_report(&measure(dir.path(), manifest, |_| 1.0)).unwrap();
    let mut charts_with_name = 0;
    for entry in fs::read_dir(dir.path().join("charts")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "svg" {
            assert!(path.with_extension("csv").exists());
            let svg = fs::read_to_string(&path).unwrap();
            let document = roxmltree::Document::parse(&svg).unwrap();
            let is_name = |node: roxmltree::Node| node.text().is_some_and(|t| t.trim() == NAME);
            charts_with_name += usize::from(document.descendants().any(is_name));
        }
    }
    assert_eq!(charts_with_name, 11);
    let page = read(dir.path(), "index.html");
    assert_eq!(page.matches("<script>").count(), 0);
    assert!(!page.contains("src=\"http") && !page.contains("href=\"http"));
}

#[test]
fn tables_escape_what_each_format_treats_specially() {
    let mut table = Table::new(["name", "time"]);
    table.rows.push(names(&["=a|b_<c>", "[1] 5% & 2×"]));
    assert_eq!(table.to_csv(), "name,time\n'=a|b_<c>,[1] 5% & 2×\n");
    assert_says(&table.to_markdown(), r"| =a\|b\_\<c\> | \[1] 5% \& 2× |");
}

#[test]
fn a_huge_bound_stays_short() {
    let estimate = Estimate { value: 156.0, interval: Some((1.0, 1.8e40)) };
    assert_eq!(Unit::Ratio.format_estimate(estimate), "156× [1, 2e40]");
}
