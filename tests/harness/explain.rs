//! `somlab explain`, on differences whose cause is known.
//!
//! A busy machine adds only to the part "waiting for a processor", on which nothing here depends.

use super::*;

const SHORT_RUN: &str = "--invocations 3 --iterations 4 --warmup 1 --out why";
/// Its fourth line sends, and its sixth stores. Then it checks that it was given its argument.
const PROGRAM: &str = "Busy = ( | field |
    yourself = ( )
    sends = ( 1 to: 200000 do: [ :i |
        self yourself. self yourself. self yourself ] )
    stores = ( 1 to: 1000000 do: [ :i |
        field := self. field := self. field := self ] )
    run: arguments = ( self perform: (arguments at: 2) asSymbol ) )";

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// The row of a file in which B's time most exceeds A's.
fn largest(lab: &Lab, file: &str) -> Row {
    let mut rows = lab.rows(&format!("why/{file}.csv"));
    rows.retain(|row| row.get("part").is_none_or(|part| part != "waiting for a processor"));
    let difference = |row: &Row| number(row, "difference_ns");
    rows.into_iter().max_by(|a, b| difference(a).total_cmp(&difference(b))).unwrap()
}

fn explained(arguments: &str) -> Lab {
    let lab = Lab::with("");
    lab.write("Busy.som", PROGRAM);
    let Outcome { status, text } = lab.run(&format!("explain {arguments}"));
    assert_eq!(status, Some(0), "{text}");
    assert!(text.lines().last().unwrap().starts_with("On "), "{text}");
    let sum: f64 = lab.rows("why/parts.csv").iter().map(|row| number(row, "difference_ns")).sum();
    assert!((sum - number(&lab.rows("why/whole.csv")[0], "difference_ns")).abs() < 1.0);
    lab
}

#[test]
fn the_lack_of_a_cache_is_found_at_its_sites() {
    let lab = explained(
        "Busy.som --a dispatch=pic --b dispatch=lookup --invocations 3 --out why -- sends",
    );
    assert_eq!(largest(&lab, "parts")["part"], "lookups and misses");
    assert!(largest(&lab, "sites")["site"].starts_with("#yourself Busy.som:4:"));
    assert_eq!(largest(&lab, "methods")["method"], "Busy>>sends");
}

#[test]
fn a_barrier_that_finds_no_work_is_found_at_its_stores() {
    let lab = explained(
        "Busy.som --a gc=semispace --b gc=deferred-refcount --invocations 3 --out why -- stores",
    );
    let parts = lab.rows("why/parts.csv");
    let barriers = parts.iter().find(|row| row["part"] == "barriers").unwrap();
    assert!(number(barriers, "b_ns") > 10.0 * number(barriers, "a_ns"));
    let mut sites = lab.rows("why/sites.csv");
    sites.retain(|row| row["work"] == "barriers" && row["site"].starts_with("Busy.som:6:"));
    let at_stores: f64 = sites.iter().map(|row| number(row, "b_ns")).sum();
    assert!(at_stores > 0.5 * number(barriers, "b_ns"), "{sites:?}");
}

#[test]
fn a_tiny_nursery_is_found_in_collection() {
    let lab = explained(&format!(
        "trees --a gc=generational --b gc=generational:nursery=1KiB,tenure=15 {SHORT_RUN}"
    ));
    let parts = lab.rows("why/parts.csv");
    let sum = |start: &str, column| -> f64 {
        let wanted = parts.iter().filter(|row| row["part"].starts_with(start));
        wanted.map(|row| number(row, column)).sum()
    };
    let (few, many) = (sum("collection: ", "a_ns"), sum("collection: ", "b_ns"));
    assert!(many > 3.0 * few && many > 0.2 * sum("the program's", "b_ns"), "{parts:?}");
}

#[test]
fn compiling_everything_is_found_in_compiling() {
    let lab = explained(
        "richards:jobs=50 --b tier=native:threshold=0 --invocations 2 --iterations 2 --warmup 0 --out why",
    );
    assert_eq!(largest(&lab, "parts")["part"], "compiling");
}

#[test]
fn two_results_folders_are_paired_by_what_they_share() {
    let workloads = "workloads = ['trees', 'richards:jobs=50']\n";
    let lab = Lab::with(&format!("{QUICK}{workloads}gc = ['generational']"));
    lab.write(
        "f.toml",
        &format!("{QUICK}{workloads}gc = ['generational:nursery=1KiB', 'semispace']"),
    );
    lab.compare();
    lab.run("compare f.toml --out other");
    let text = lab.run("explain out other --b gc=generational:nursery=1KiB --out why").text;
    assert!(text.lines().last().unwrap().starts_with("Of 2 comparisons, "), "{text}");
    let summary = lab.rows("other/tables/summary.csv");
    let stored =
        summary.iter().find(|row| row["workload"] == "trees" && row["gc"] != "semispace").unwrap();
    let whole =
        lab.rows("why/whole.csv").into_iter().find(|row| row["comparison"] == "trees").unwrap();
    assert!((number(&whole, "b_ns") - number(stored, "time_ns")).abs() < 1.0);

    assert!(lab.run("explain out other").text.contains("choose some with --a and --b"));
    assert!(
        lab.run("explain other --a gc=baker")
            .text
            .contains("only for generational:nursery=1KiB, semispace")
    );
}

#[test]
fn mistakes_and_failures_are_named() {
    let lab = Lab::with("");
    lab.write("Quits.som", "Quits = ( run = ( system exit: 7 ) )");
    lab.write("Brief.som", "Brief = ( run = ( ) )");
    let cases = [
        ("Brief.som --a gc=baker --invocations 1", 0, "cannot tell"),
        ("richards", 2, "say what to compare"),
        ("richards --a pic", 2, "`pic` is not a setting"),
        ("richards --a gc=nonesuch", 2, "nonesuch"),
        ("richards --a gc=all", 2, "one value for each key"),
        ("richards --a workload=trees", 2, "only for a results folder"),
        ("nonesuch --a gc=baker", 2, "unknown workload"),
        ("richards trees", 2, "richards is not a results folder"),
        ("richards --a gc=baker --iterations 2 --warmup 2", 2, "--warmup must be less"),
        ("richards --a gc=baker -- 5", 2, "takes no arguments"),
        ("Quits.som --a gc=baker --iterations 2", 2, "runs once in each process"),
        ("Quits.som --a gc=baker", 1, "Quits.som under "),
        ("trees --b heap=32KiB", 4, "trees under B: heap exhausted"),
    ];
    for (arguments, expected_status, expected) in cases {
        lab.run(&format!("explain {arguments}")).assert(expected_status, expected);
    }
}
