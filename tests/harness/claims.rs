//! `reproduce` and `list claims`.

use somlab_reports::claims::Observation;
use somlab_strategies::Registry;
use somlab_workloads::{ClaimFile, Effort, built_in_claims, suite};

use crate::{Lab, program};

fn claim(degree: u32) -> String {
    format!(
        "workloads = ['polymorphism:degree={degree},sends=1000']\n\
         dispatch = ['inline-cache', 'pic']\ninvocations = 3\niterations = 2\n\
         [claim]\nstatement = 'It <b>hits</b>'\nsource = 's'\nmeasured_on = 'm'\n\
         differences = 'd'\nexplanation = 'The site is polymorphic.'\n\
         [[claim.test]]\nname = '<i>rate'\npublished = '=95%'\nholds = {{ at_least = 0.9 }}\n\
         of = {{ metric = ['cache_hits'], per = ['sends'], dispatch = 'inline-cache' }}\n"
    )
}

/// To stand in place of the line that opens the test.
fn condition(lines: &str) -> String {
    format!(
        "[[claim.condition]]\nname = 'Sends'\nof = {{ metric = ['sends'] }}\n{lines}\n[[claim.test]]"
    )
}

#[test]
fn a_claim_whose_conditions_fail_is_not_tested() {
    let lab = Lab::with(&claim(4).replace("[[claim.test]]", &condition("at_least = 1e6")));
    lab.run("reproduce e.toml --out out").assert(0, "e      not tested\n");
    let ours = &lab.rows("out/scoreboard.csv")[0]["ours"];
    assert!(ours.starts_with("Sends: 20") && ours.ends_with(", not 1M or more"), "{ours}");
    let page = lab.read("out/e/claim.html");
    assert!(page.contains("Sends: 1M or more") && !page.contains("polymorphic."));
}

#[test]
fn a_claim_does_not_hold_while_a_part_of_it_is_untested() {
    let untested = "[[claim.untested]]\nname = 'Other'\npublished = '2'\nwhy = 'we lack it'\n";
    let lab = Lab::with(&(claim(1) + untested));
    lab.run("reproduce e.toml --out out").assert(0, "not tested (holds: 1; not tested: 1)");
    assert_eq!(lab.rows("out/scoreboard.csv")[1]["ours"], "we lack it");
}

#[test]
fn a_quick_sample_of_the_suite_refutes_nothing() {
    let on_suite = claim(1).replace("polymorphism:degree=1,sends=1000", "suite");
    let impossible = on_suite.replace("at_least = 0.9", "at_least = 2").replace(", 'pic'", "");
    let lab = Lab::with(&impossible.replace("invocations = 3", "invocations = 1"));
    lab.run("reproduce e.toml --quick --out out").assert(0, "e      not tested\n");
    assert!(lab.rows("out/scoreboard.csv")[0]["ours"].ends_with('%'));
}

#[test]
fn an_explanation_quotes_its_own_results() {
    let observation = "[[claim.observation]]\nname = 'Hits'\n\
        of = { metric = ['cache_hits'], per = ['sends'], dispatch = 'pic' }\n";
    let lab = Lab::with(&(claim(4).replace("The site is", "{Hits} hit if") + observation));
    lab.run("reproduce e.toml --out out").assert(0, "does not hold");
    let page = lab.read("out/e/claim.html");
    assert!(page.contains("Hits: 100.0%") && page.contains("100.0% hit if polymorphic."));
}

#[test]
fn claims_share_the_processes_that_are_the_same() {
    let lab = Lab::with(&claim(1));
    lab.write("more.toml", &claim(1).replace("invocations = 3", "invocations = 4"));
    lab.write("longer.TOML", &claim(1).replace("iterations = 2", "iterations = 3"));
    lab.run("reproduce e.toml more.toml longer.TOML --out out").assert(0, "holds: 3");
    let [own, more, longer] = ["e", "more", "longer"].map(|it| lab.results(&format!("out/{it}")));
    assert_eq!([own.runs.len(), more.runs.len(), longer.runs.len()], [8, 10, 8]);
    assert!(own.runs.iter().all(|run| more.runs.contains(run) && !longer.runs.contains(run)));
    assert!([own, more, longer].iter().all(|results| results.manifest.finished));
}

#[test]
fn a_users_claim_is_judged_on_its_data_and_a_refuted_one_exits_0() {
    let lab = Lab::with(&claim(1));
    lab.run("reproduce e.toml --out one").assert(0, "e      holds\n");
    lab.write("e.toml", &claim(4));
    lab.run("reproduce e.toml --quick --out four").assert(0, "e      does not hold\n");
    assert_eq!(lab.results("four/e").manifest.experiment.invocations, 2);

    let [held, refuted] = ["one", "four"].map(|out| lab.read(&format!("{out}/e/claim.html")));
    assert!(!held.contains("polymorphic.") && refuted.contains("polymorphic."));
    assert!(held.contains("It &lt;b&gt;hits") && !held.contains("<i>"));
    assert_eq!(lab.rows("one/scoreboard.csv")[0]["published"], "'=95%");
}

#[test]
fn mistakes_in_a_claim_are_found_before_measuring() {
    let lab = Lab::with("");
    for (right, wrong, message) in [
        ("holds =", "hold =", "e.toml:14:1: unknown field `hold`"),
        (", dispatch = 'inline-cache'", "", "but picks 2"),
        ("dispatch = 'inline-cache'", "dispatch = 'dnu'", "but picks 0"),
        ("at_least = 0.9", "at_least = 2, at_most = 1", "a range needs"),
        ("holds =", "direction = { at_least = 1 }\nholds =", "must include all of `holds`"),
        ("['cache_hits'], per = ['sends']", "['time']", "only as a ratio"),
        ("holds =", "part = 'x'\nholds =", "no part has the title"),
        ("holds =", "spread = true\nholds =", "need each other"),
        ("['cache_hits']", "['gc_time']", "need each other"),
        ("['sends']", "['time']", "only counters"),
        ("holds =", "among = 0.7\nholds =", "`among` needs"),
        ("holds =", "control.of = { dispatch = 'pic' }\nholds =", "only a ratio of times"),
        ("[[claim.test]]", &condition("at_least = 2\nat_most = 1"), "condition `Sends`: a range"),
        ("[[claim.test]]", &condition("over = { metric = [] }"), "`metric` is empty"),
    ] {
        lab.write("e.toml", &claim(1).replace(right, wrong));
        lab.run("reproduce e.toml --out out").assert(2, message);
    }
    lab.run("reproduce nonsense --out out").assert(2, "inline-cache-hits");
    lab.run("reproduce boxing boxing --out out").assert(2, "two claims");
    assert!(!lab.path("out").exists());
}

#[test]
fn every_built_in_claim_is_listed_and_sound() {
    let listed = Lab::with("").run("list claims");
    assert_eq!(listed.text.lines().count(), built_in_claims().len());
    for (name, statement) in built_in_claims() {
        listed.assert(0, &statement);
        let find = |effort| ClaimFile::find(&name, effort, &Registry::standard()).unwrap();
        let (ClaimFile { claim, plan, .. }, quick) = (find(Effort::Full), find(Effort::Quick).plan);
        let names_suite = plan.experiment.parts[0].workloads.len() == suite().len();
        assert_eq!(quick.experiment.notes.len(), usize::from(names_suite), "{name}");
        assert!(claim.place.is_some(), "{name}");
        for test in &claim.tests {
            assert!(claim.conditions.len() + test.conditions.len() > 0, "{name}");
            let is_small = test.holds.at_most.is_some_and(|most| (0.8..1.5).contains(&most));
            let is_time = test.of.metric[0].starts_with("time");
            assert!(test.control.is_some() || !(is_small && is_time), "{name}");
        }
        let fill = |text: String, it: &Observation| text.replace(&format!("{{{}}}", it.name), "");
        let words = claim.observations.iter().fold(claim.explanation.unwrap_or_default(), fill);
        assert!(!words.contains(|c: char| c.is_ascii_digit() || c == '{'), "{name}: {words}");
    }
}

#[test]
fn a_profiled_run_counts_sites_activations_and_references() {
    let lab = Lab::with("");
    // Each turn calls three methods. One makes two closures, and one has a site that sees two classes.
    let body = "| kept | setUp = ( | one | one := Object new. \
            kept := Array new: 3000. 1 to: 3000 do: [ :i | \
                kept at: i put: (i <= 1000 ifTrue: [ Array with: one ] ifFalse: [ kept at: i - 1000 ]) ]. \
            1 to: 3000 by: 4 do: [ :i | i > 1000 ifTrue: [ kept at: i put: nil ] ] ) \
        plain = ( ^ 1 ) blocks = ( [ 1 ] value. ^ [ self ] value ) classOf: x = ( ^ x class ) \
        iterate = ( 1 to: 10 do: [ :i | self plain. self blocks. \
            self classOf: (i < 5 ifTrue: [ i ] ifFalse: [ nil ]) ]. ^ true )";
    let settings = "invocations = 1\niterations = 2\nprofile = true\ntier = ['all']\n";
    lab.write("e.toml", &format!("{settings}{}", program(&lab, "Known", body, "iterate")));
    lab.compare().assert(0, "Report:");
    let count = |name| -> f64 {
        let rows = lab.column("value", &[("run", "profiled"), ("metric", name)]);
        assert_eq!(rows.len(), 1, "only the interpreter is profiled");
        rows[0].parse().unwrap()
    };
    assert_eq!(["used_sites", "used_site_sends"].map(count), [6.0, 120.0]);
    assert_eq!(["polymorphic_sites", "polymorphic_site_sends"].map(count), [1.0, 20.0]);
    assert_eq!(count("closures"), 40.0);
    assert_eq!(count("method_activations") - count("plain_activations"), 20.0);
    // In each iteration the harness sends iterate, and asString to the answer.
    assert_eq!(count("method_activations"), 64.0);
    // A quarter of the thousand small arrays are in one slot, and the rest in three.
    let unshared = count("unshared_objects") / count("referenced_objects");
    assert!((0.245..0.255).contains(&unshared), "{unshared}");
}
