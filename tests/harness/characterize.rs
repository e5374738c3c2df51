//! `characterize`, on a program whose figures can be worked out by hand.

use crate::{Lab, Row};

/// An iteration makes `count` arrays of 8 words. It keeps every fourth in an old table, which it
/// empties at the end. One of its sites sees five classes.
const KNOWN: &str = "Known = ( | count table mixed |
    count: n = ( count := n )
    setUp = ( table := Array new: count / 4. mixed := #(1 'a' #b 2.5 #()) )
    iterate = (
        1 to: count do: [ :i | | made |
            made := Array new: 6.
            (mixed at: i % 5 + 1) hashcode.
            i % 4 = 0 ifTrue: [ self keep: made at: i / 4 ] ].
        1 to: count / 4 do: [ :i | table at: i put: 0 ].
        ^ true )
    keep: made at: index = ( table at: index put: made )
    neverSent = ( ^ self ) )";

fn lab(workloads: &str) -> Lab {
    let program = "[[program]]\nname = 'known'\nfile = 'Known.som'\ntiming = 'iterate'";
    let lab = Lab::with(&format!("workloads = [{workloads}]\n{program}"));
    lab.write("Known.som", KNOWN);
    lab
}

#[test]
fn the_figures_are_those_of_the_program_and_repeat() {
    let lab = lab("'known:count=60000', 'known:count=60004', 'trees:trees=40'");
    let outcome = lab.run("characterize e.toml --out out");
    outcome.assert(0, "or a share by ten points: known:count=60000 and known:count=60004.");
    let rows = lab.rows("out/characteristics.csv");
    let figure = |name: &str| rows[0][name].parse::<f64>().unwrap();
    for (name, right, tolerance) in [
        ("allocated_bytes", 60_000.0 * 64.0, 0.001),
        ("objects_allocated", 60_000.0, 0.001),
        ("median_object_bytes", 64.0, 0.0),
        ("live_bytes", 15_000.0 * (64.0 + 8.0), 0.03),
        ("mean_live_bytes", 15_000.0 * (32.0 + 8.0), 0.03),
        ("min_heap_bytes", 15_000.0 * (64.0 + 8.0) / 0.97, 0.05),
        ("nursery_survival", 0.25, 0.01),
        ("pointer_stores", 15_000.0, 0.001),
        ("old_to_young_stores", 15_000.0, 0.001),
        ("greatest_degree", 5.0, 0.0),
    ] {
        assert!((figure(name) / right - 1.0).abs() <= tolerance, "{name}: {}", figure(name));
    }
    assert!((2.0..6.0).contains(&figure("methods_run")), "{:?}", rows[0]);
    assert!(figure("collections_at_2x") > figure("collections_at_6x"));
    assert_eq!(lab.read("out/index.html").matches("<figure").count(), 4);

    lab.run("characterize trees:trees=40 --out out").assert(0, "Report:");
    assert!(!lab.path("out/charts/principal-components.svg").exists());
    let counted = |mut row: Row| {
        row.retain(|name, _| !name.starts_with("time_") && !name.starts_with("pause_"));
        row
    };
    assert_eq!(counted(lab.rows("out/characteristics.csv").remove(0)), counted(rows[2].clone()));
}

#[test]
fn a_program_that_times_itself_is_counted_by_the_iteration_and_a_failure_has_a_row() {
    let lab = Lab::with(
        "[[program]]\nname = 'own'\nfile = 'Own.som'\ntiming = 'rebench'\n\
         [[program]]\nname = 'broken'\nfile = 'Broken.som'\n",
    );
    lab.write(
        "Own.som",
        "Own = ( run = ( 3 timesRepeat: [ 10 timesRepeat: [ Array new: 9998 ]. \
         'Own: iterations=1 runtime: 5us' println ] ) )",
    );
    lab.write("Broken.som", "Broken = ( run = ( system exit: 7 ) )");
    lab.run("characterize e.toml --out out").assert(1, "broken: failed");
    let rows = lab.rows("out/characteristics.csv");
    let allocated: f64 = rows[0]["allocated_bytes"].parse().unwrap();
    assert!((800_000.0..810_000.0).contains(&allocated), "{allocated}");
    assert!(rows[1]["live_bytes"].is_empty() && rows[1]["note"].contains("status 7"));
}

#[test]
fn a_mistake_is_named_and_no_other_page_is_replaced() {
    let lab = lab("'known:count=4'");
    lab.run("characterize nonesuch --out out").assert(2, "unknown workload `nonesuch`");
    lab.run("characterize Gone.som --out out").assert(2, "there is no file");
    lab.run("characterize richards E.TOML --out out").assert(2, "must stand alone");
    lab.write("index.html", "mine");
    lab.run("characterize e.toml --out .").assert(2, "choose another folder");
    assert_eq!(lab.read("index.html"), "mine");
}
