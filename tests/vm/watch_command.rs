//! `watch` and `--log`, as a user calls them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::command_line::{folder_with, somlab};

fn recording_in(page: &Path) -> Value {
    let html = fs::read_to_string(page).unwrap();
    let json = html.split_once("id=\"recording\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(json).unwrap()
}

/// For each lesson, a sentence that shows its point. The page's last run has it.
const POINTS: &[(&str, &str)] = &[
    ("garbage", "The sweep finds no mark on `Node 2` and `Node 3`"),
    ("boxing", "The program makes `Double 4` (24 bytes)"),
    ("closures", "The slot `count` of `block 1` refers to `cell 1`"),
    ("counting", "The count of `Node 3` is zero"),
    ("cycles", "The sweep finds no mark on `Node 3`"),
    ("stuck-counts", "The sweep finds no mark on `Node 1`"),
    ("mark-sweep", "That has a mark already"),
    ("fragmentation", "is in its `slide` phase"),
    ("copying", "The sweep finds no mark on `Node 3`"),
    ("incremental", "The read barrier copies it"),
    (
        "generations",
        "The slot `next` of `Node 1` refers to `Node 2`. The collector copies it from eden",
    ),
    ("old-space", "is in its `copy` phase"),
    ("train", "So all its cars are freed at once"),
    ("lookup", "The shared table, searched by a hash"),
    ("inline-cache", "The site is relinked to `Triangle`"),
    ("polymorphism", "The site gives up its 3 cases"),
    ("selector-table", "After 4 comparisons"),
    ("not-understood", "the message is not understood"),
    ("lookup-routines", "The site is linked to `StandIn`"),
    ("futures", "The slot `next` of `Node 1` now refers to `Square 1`"),
    ("metaobjects", "The site adds a case for `Square′`"),
    ("invalidation", "`Square>>sides` has been added, replaced or removed"),
    ("compiling", "The program allocates"),
];

#[test]
fn every_lesson_works_in_any_folder_and_shows_its_point() {
    let folder = folder_with(&[]);
    let (_, list, _) = somlab(folder.path(), &["list", "lessons"]);
    let names = Vec::from_iter(list.lines().map(|line| line.split(' ').next().unwrap()));
    assert_eq!(names, Vec::from_iter(POINTS.iter().map(|it| it.0)));
    let mut allocated = BTreeMap::new();
    for (name, point) in POINTS {
        let (status, _, errors) =
            somlab(folder.path(), &["watch", "--lesson", name, "--out", "page.html"]);
        assert_eq!((status, &*errors), (0, ""), "{name}");
        let recording = recording_in(&folder.path().join("page.html"));
        let runs = recording["runs"].as_array().unwrap();
        let steps = match recording["view"].as_str().unwrap() {
            "objects" => "/story/steps",
            "sites" => "/sites/steps",
            _ => "/map/frames",
        };
        assert!(runs.last().unwrap().pointer(steps).unwrap().to_string().contains(point), "{name}");
        let last = |run: &Value| {
            run["map"]["frames"].as_array().unwrap().last().unwrap()["totals"]["allocated"]
                .as_u64()
                .unwrap()
        };
        allocated.insert(*name, Vec::from_iter(runs.iter().map(last)));
    }
    assert!(allocated["compiling"][1] < allocated["compiling"][0] / 2);
}

const FAILING: &str = "Main = ( run = ( 'hello' println. Array new: 3. nil foo ) )";

#[test]
fn a_program_that_fails_is_recorded_up_to_there_and_prints_once() {
    let folder = folder_with(&[("Main.som", FAILING)]);
    let (status, out, _) =
        somlab(folder.path(), &["watch", "--b", "gc=baker", "Main.som", "--out", "new/page.html"]);
    assert_eq!((status, out.matches("hello").count()), (1, 1), "{out}");
    let page = folder.path().join("new/page.html");
    assert_eq!(recording_in(&page)["runs"].as_array().unwrap().len(), 2);
    assert!(fs::read_to_string(page).unwrap().contains("the program ended in an error"));
}

#[test]
fn options_may_follow_the_program_and_its_arguments() {
    let folder = folder_with(&[("Main.som", "Main = ( run: words = ( words last println ) )")]);
    for (words, last) in
        [("Main.som one --out p.html", "one"), ("Main.som --out p.html -- -2", "-2")]
    {
        let arguments = Vec::from_iter(["watch"].into_iter().chain(words.split(' ')));
        let (status, out, errors) = somlab(folder.path(), &arguments);
        assert_eq!((status, out.lines().next()), (0, Some(last)), "{errors}");
    }
}

#[test]
fn a_slip_is_refused_before_anything_runs_or_is_lost() {
    let folder = folder_with(&[("Main.som", FAILING)]);
    for (words, complaint) in [
        ("Main.som --out Main.som", "must name a file that ends in .html"),
        ("Main.som --out Main.som/page.html", "cannot write"),
        ("--b gc=semi Main.som --out p.html", "unknown collector `semi`"),
        ("--a heap=big Main.som --out p.html", "not a size"),
        ("--lesson copy --out p.html", "the lessons are garbage, boxing"),
        ("Other.som --out p.html", "no such file"),
        ("trees --iterations 0 --out p.html", "0 is not in 1.."),
    ] {
        let arguments = Vec::from_iter(["watch"].into_iter().chain(words.split(' ')));
        let (status, out, errors) = somlab(folder.path(), &arguments);
        assert!((status, &*out) == (2, "") && errors.contains(complaint), "{words}: {out}{errors}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("Main.som")).unwrap(), FAILING);
    assert!(!folder.path().join("p.html").exists());
}

#[test]
fn statements_are_read_as_eval_reads_them() {
    let folder = folder_with(&[]);
    let (_, _, expected) = somlab(folder.path(), &["eval", "1 +"]);
    let (_, _, errors) = somlab(folder.path(), &["watch", "--eval", "1 +", "--out", "p.html"]);
    assert!(errors.contains("statements:1:4") && errors == expected, "{errors}");

    let script = "Object subclass: Box [ fill [ ^'full' ] ] Box new fill displayNl";
    let arguments = ["watch", "--dialect", "st80", "--eval", script, "--out", "p.html"];
    let (status, out, errors) = somlab(folder.path(), &arguments);
    assert_eq!((status, out.lines().next()), (0, Some("full")), "{errors}");
}

#[test]
fn a_heap_that_never_fills_is_pointed_out() {
    let folder = folder_with(&[]);
    for (heap, is_pointed_out) in [("16MiB", true), ("16KiB", false)] {
        let statements = "1 to: 1000 do: [ :i | Array new: 5 ]";
        let arguments = ["watch", "--heap", heap, "--eval", statements, "--out", "p.html"];
        let (status, out, _) = somlab(folder.path(), &arguments);
        assert_eq!((status, out.contains("Nothing was collected")), (0, is_pointed_out), "{out}");
    }
}

#[test]
fn the_log_has_each_pause_and_the_misses_and_compilations() {
    let program = "Main = ( get = ( ^ 1 )
        run = ( 1 to: 2 do: [ :round | 1 to: 3000 do: [ :i | Array new: self get ]. Main compile: 'get = ( ^ 2 )' ] ) )";
    let folder = folder_with(&[("Main.som", program)]);
    let run = |words: &str| somlab(folder.path(), &Vec::from_iter(words.split(' '))).2;
    let log = run("run --gc semispace --heap 16KiB --log gc,sites --stats counts.json Main.som");
    let counts: Value =
        serde_json::from_slice(&fs::read(folder.path().join("counts.json")).unwrap()).unwrap();
    assert_eq!(log.matches("s gc] pause ").count() as u64, counts["pauses"].as_u64().unwrap());
    assert_eq!(
        log.matches("s sites] ").count() as u64,
        counts["cache_misses"].as_u64().unwrap() + 2
    );
    assert!(log.contains("Main.som:2:78 invalidated: The method `Main>>get`"), "{log}");
    let log = run("run --tier native:threshold=50 --log native Main.som");
    assert!(log.contains("s native] compiled ") && log.contains("s native] invalidated "), "{log}");
    assert!(!log.contains(" gc] ") && !log.contains(" sites] "), "{log}");
    // A site that always misses must not flood the terminal.
    assert!(
        run("run --dispatch lookup --tier interpreter --log sites Main.som").lines().count() < 100
    );
}
