use std::path::Path;

use somlab_reports::{Choices, rebuild_report, rebuild_report_with};
use somlab_results::*;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;

/// For each collector and workload, the time of each process.
const TIMES: [[[f64; 3]; 3]; 4] = [
    [[10.0, 11.0, 12.0], [20.0, 21.0, 25.0], [5.0, 5.5, 5.2]],
    [[15.0, 14.0, 17.0], [30.0, 33.0, 31.0], [4.0, 4.4, 4.1]],
    [[30.0, 29.0, 33.0], [19.0, 22.0, 20.0], [9.0, 9.9, 9.1]],
    [[12.0, 12.1, 12.2], [40.0, 41.0, 39.0], [6.0, 7.0, 8.0]],
];

fn stored() -> TempDir {
    let (dir, manifest) =
        (tempdir().unwrap(), manifest(&["u", "v", "w"], &["pic"], &["a", "b", "c", "d"]));
    let configurations = manifest.experiment.configurations();
    let mut folder = Folder::open(dir.path(), manifest).unwrap();
    for (place, configuration) in configurations.iter().enumerate() {
        for (invocation, time) in (1..).zip(TIMES[place % 4][place / 4]) {
            folder.append(timed(configuration, invocation, time * MILLISECOND)).unwrap();
        }
    }
    dir
}

/// `options` are as on the command line, with no space inside a value.
fn report(folder: &Path, options: &str) -> Result<String, String> {
    let mut choices = Choices::default();
    for option in options.split("--").skip(1) {
        match option.trim().split_once(' ').map(|(name, value)| (name, value.to_owned())) {
            Some(("only", value)) => choices.only.push(value),
            Some(("without", value)) => choices.without.push(value),
            Some(("baseline", value)) => choices.baseline = Some(value),
            Some(("by", value)) => choices.by = Some(value),
            Some(("sort", value)) => choices.sort = Some(value),
            Some(("part", value)) => choices.part = value.parse().ok(),
            _ => choices.reverse = true,
        }
    }
    rebuild_report_with(folder, &choices, &[]).map(|it| it.text).map_err(|it| it.to_string())
}

#[track_caller]
fn assert_interval(file: &str, opening: &str, expected: [f64; 3]) {
    let row = file.lines().find_map(|line| line.strip_prefix(opening)).expect(file);
    for (found, expected) in row.split(',').zip(expected) {
        assert!((found.parse::<f64>().unwrap() / expected - 1.0).abs() < 1e-7, "{row}");
    }
}

/// The figures are scipy's, by the formulas of `docs/method.md`, for all six pairs of four entries.
#[test]
fn any_pair_over_any_workloads_has_scipys_interval() {
    let dir = stored();
    for (options, row, expected) in [
        ("--baseline c", "b,c", [0.7006589407638512, 0.6302466882075525, 0.7789377722372918]),
        // Hiding entries must not narrow the interval of those that stay.
        (
            "--baseline c --only gc=b,c",
            "b,c",
            [0.7006589407638512, 0.6302466882075525, 0.7789377722372918],
        ),
        (
            "--baseline c --without workload=w",
            "a,c",
            [0.622974265230104, 0.5197660432677649, 0.7466762020447232],
        ),
        ("--only workload=w --without gc=a", "d,b", [1.68, 1.0147561339562507, 2.7813579100983117]),
    ] {
        report(dir.path(), options).unwrap();
        let verdicts = read(dir.path(), "selection/tables/verdicts.csv");
        assert_interval(&verdicts, &format!("Comparison,gc,{row},all,"), expected);
    }
}

#[test]
fn a_chosen_baseline_widens_a_speed_up_to_all_pairs_on_all_workloads() {
    let dir = stored();
    report(dir.path(), "--baseline d --without workload=w").unwrap();
    let expected = [2.5344352617079893, 3.49392594224128, 1.8384368192041278].map(f64::recip);
    assert_interval(&read(dir.path(), "selection/charts/gc-speed-up.csv"), "u,c,", expected);
}

#[test]
fn a_selection_leaves_the_whole_report_alone_and_nothing_of_the_last_selection() {
    let dir = stored();
    rebuild_report(dir.path()).unwrap();
    let page = read(dir.path(), PAGE);
    let text = report(dir.path(), "--without gc=a --baseline d --sort gc --reverse").unwrap();
    assert_says(&text, "The fastest collector of those chosen is b.");
    assert_says(&text, "Against d, faster: b; slower: c.");
    let ranking = read(dir.path(), "selection/tables/ranking.csv");
    let starts = Vec::from_iter(ranking.lines().skip(1).map(|line| &line[..3]));
    assert_eq!(starts, ["3,d", "4,c", "2,b"]);
    assert!(!read(dir.path(), "selection/charts/time.csv").contains(",a,"));

    report(dir.path(), "--only gc=b").unwrap();
    assert!(!dir.path().join("selection/charts/gc-speed-up.svg").exists());
    assert_eq!(read(dir.path(), PAGE), page);
}

#[test]
fn a_baseline_of_several_axes_serves_the_ranking_of_each() {
    let dir = tempdir().unwrap();
    let manifest = manifest(&["v", "w"], &["lookup", "pic"], &["a", "b"]);
    drop(measure(dir.path(), manifest, |c| {
        (c.dispatch.len() * usize::from(c.gc.as_bytes()[0] - 96)) as f64
    }));
    let text = report(dir.path(), "--baseline lookup/b").unwrap();
    for sentence in
        ["Against lookup / b, faster:", "Against lookup, faster: pic.", "Against b, faster: a."]
    {
        assert_says(&text, sentence);
    }
    assert_says(&report(dir.path(), "--baseline b").unwrap(), "rank  gc  time");
    assert_says(&report(dir.path(), "--only gc=b").unwrap(), "rank  dispatch  time");
}

#[test]
fn a_choice_that_cannot_be_met_is_refused_and_writes_nothing() {
    let dir = stored();
    for (options, complaint) in [
        ("--only gc", "`gc` is not AXIS=LEVEL"),
        ("--only collector=a", "`collector` is no axis; the axes are workload, vm,"),
        ("--without gc=a,e", "it has no collector `e`, but a, b, c, d"),
        ("--without workload=u,v,w", "these choices leave nothing"),
        ("--by tier", "nothing that can be ranked by tier"),
        ("--baseline a --without gc=a", "such as b, c and d"),
        ("--sort speed", "there is no column `speed` to sort by, but rank, gc, time"),
        ("--part 2", "there is no part 2"),
    ] {
        assert_says(&report(dir.path(), options).unwrap_err(), complaint);
    }
    assert!(!dir.path().join("selection").exists());
}
