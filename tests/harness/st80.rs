//! Smalltalk-80 files and packages as programs, and `test`.

use std::fs;

use crate::{Lab, QUICK};

const COUNTER: &str = "Class { #name : #Counter, #superclass : #Object, #instVars : [ 'count' ] }\n\
    Counter >> initialize [ count := 0 ]\nCounter >> next [ ^ count := count + 1 ]\n";
const COUNTER_TEST: &str = "Class { #name : #CounterTest, #superclass : #TestCase }\n\
    CounterTest >> testFirst [ self assert: Counter new next equals: 1 ]\n\
    CounterTest >> testSecond [ self assert: (Counter new next; next) equals: 2 ]\n";
const BROKEN: &str = "TestCase subclass: BrokenTest [ testSum [ self assert: 3 + 4 equals: 8 ] ]";

/// It has the packages `Core` and `Tests`, and `Broken.st`.
fn lab() -> Lab {
    let lab = Lab::with("");
    for (package, class, text) in
        [("Core", "Counter", COUNTER), ("Tests", "CounterTest", COUNTER_TEST)]
    {
        fs::create_dir(lab.path(package)).unwrap();
        lab.write(&format!("{package}/package.st"), &format!("Package {{ #name : #{package} }}"));
        lab.write(&format!("{package}/{class}.class.st"), text);
    }
    lab.write("Broken.st", BROKEN);
    lab
}

impl Lab {
    /// Each entry is a name and the rest of its table.
    fn write_programs(&self, settings: &str, programs: &[(&str, &str)]) {
        let table = |(name, keys): &(&str, &str)| format!("[[program]]\nname = '{name}'\n{keys}\n");
        let tables = String::from_iter(programs.iter().map(table));
        self.write("e.toml", &format!("invocations = 1\niterations = 3\n{settings}\n{tables}"));
    }

    fn outcome_of(&self, workload: &str) -> String {
        let having = [("workload", workload), ("run", "timed")];
        let [status, detail] = ["status", "detail"].map(|name| self.column(name, &having));
        format!("{}: {}", status.last().unwrap(), detail.last().unwrap())
    }

    fn counted(&self, workload: &str, metric: &str) -> Vec<String> {
        self.column("value", &[("workload", workload), ("run", "counted"), ("metric", metric)])
    }
}

#[test]
fn test_counts_passes_and_failures_and_exits_by_them() {
    let lab = lab();
    let passing = lab.run("test --gc semispace --stats counts.json Core Tests");
    assert_eq!((passing.status, &*passing.text), (Some(0), "2 passed, 0 failed\n"));
    assert!(lab.read("counts.json").contains("\"sends\""));
    let failing = lab.run("test Core Tests Broken.st");
    assert!(failing.assert(1, "BrokenTest>>testSum: ").text.ends_with("\n2 passed, 1 failed\n"));
    lab.run("test Core Tests Broken.st --only Test>>testS").assert(1, "1 passed, 1 failed");
}

#[test]
fn test_never_succeeds_without_running_the_tests() {
    let lab = lab();
    lab.write("Quits.st", "Smalltalk exit: 0");
    lab.write("QuitTest.st", "TestCase subclass: QuitTest [ testIt [ Smalltalk exit: 0 ] ]");
    lab.run("test Core").assert(1, "no test ran");
    lab.run("test Core Tests --only it's")
        .assert(1, "no test ran whose Class>>selector holds `it's`");
    lab.run("test Core Tests Quits.st").assert(1, "status 0 before its tests had begun");
    lab.run("test QuitTest.st").assert(1, "status 0 before its tests had ended");
    lab.run("test Gone").assert(2, "Gone");
}

#[test]
fn every_kind_of_program_is_measured_and_its_loading_is_not() {
    let lab = lab();
    lab.write("Costly.st", "50000 timesRepeat: [ Object new ]");
    lab.write("Script.st", "Smalltalk arguments first asNumber timesRepeat: [ Counter new ]");
    lab.write(
        "Bench.st",
        "Object subclass: Bench [ | n | n: count [ n := count ] setUp [ ] \
         iterate [ n timesRepeat: [ Counter new ]. ^true ] ]",
    );
    lab.write("Old.som", "Old = ( setUp = ( ) iterate = ( ^ (7 // 2) = 3 and: [ 1 / 2 > 0 ] ) )");
    let with_core = |keys: &str| format!("load = ['Core', 'Costly.st']\n{keys}");
    lab.write_programs(
        "workloads = ['{whole,again,class,named,sum}:n={100,300}', 'tests', 'old']",
        &[
            ("whole", &with_core("file = 'Script.st'\narguments = ['{n}']")),
            ("again", &with_core("script = 'Script.st'\narguments = ['{n}']")),
            ("class", &with_core("file = 'Bench.st'\ntiming = 'iterate'")),
            ("named", "load = ['Core', 'Bench.st']\nclass = 'Bench'"),
            (
                "sum",
                &with_core(
                    "set_up = 'Smalltalk at: #Size put: {n}'\nexpect = [1, 'two']\n\
                     expression = 'Size timesRepeat: [ Counter new ]. {Counter new next. #two}'",
                ),
            ),
            ("tests", &with_core("file = 'Tests'")),
            ("old", "file = 'Old.som'\ndialect = 'st80'\ntiming = 'iterate'"),
        ],
    );
    lab.compare().assert(0, "Report:");
    for (name, iterations) in [("whole", 1), ("again", 3), ("class", 3), ("named", 3), ("sum", 3)] {
        let [few, many] = [100, 300].map(|n| {
            let counts = lab.counted(&format!("{name}:n={n}"), "objects_allocated");
            assert_eq!(counts.len(), iterations, "{name}");
            counts.last().unwrap().parse::<u32>().unwrap()
        });
        assert!(few < 5000 && many - few == 200, "{name}: {few} and {many}");
    }
    let sources = lab.results("out").manifest.experiment.sources;
    let names = Vec::from_iter(sources["whole"].files.iter().map(|file| &*file.name));
    assert_eq!(names, ["Counter.class.st", "package.st", "Costly.st", "Script.st"]);
    assert_eq!([&sources["whole"].dialect, &sources["old"].dialect], ["st80"; 2]);
}

#[test]
fn a_changed_answer_or_count_of_tests_is_wrong() {
    let lab = lab();
    lab.write(
        "Fickle.st",
        "TestCase subclass: FickleTest [ Runs := 0. testIt [ self assert: (Runs := Runs + 1) < 3 ] ]",
    );
    lab.write("Quits.st", "Smalltalk exit: 0");
    let all = |tests: &str| format!("load = ['Core', 'Tests', 'Broken.st']\ntests = {tests}");
    lab.write_programs(
        "counts = false",
        &[
            ("known", &all("{ passed = 2, failed = 1 }")),
            ("some", &all("{ only = 'CounterTest' }")),
            ("fewer", &all("{ passed = 3, failed = 1 }")),
            ("failing", &all("{}")),
            ("fickle", "file = 'Fickle.st'\ntests = {}"),
            ("text", "dialect = 'st80'\nexpression = \"'true'\""),
            ("som", "expression = '7 / 2'\nexpect = 4"),
            ("quits", "load = ['Quits.st']\nexpression = 'true'"),
        ],
    );
    lab.compare().assert(1, "6 of 8 configurations failed");
    for (workload, outcome) in [
        ("known", "ok: "),
        ("some", "ok: "),
        (
            "fewer",
            "wrong-answer: in iteration 1 the tests gave `2 passed, 1 failed`, not `3 passed,",
        ),
        ("failing", "wrong-answer: in iteration 1 the tests gave `2 passed, 1 failed`"),
        ("fickle", "wrong-answer: in iteration 3 the tests gave `0 passed, 1 failed`"),
        ("text", "wrong-answer: iteration 1 answered 'true', not true"),
        ("som", "wrong-answer: iteration 1 answered 3, not 4"),
        ("quits", "failed: the program exited with status 0 before "),
    ] {
        assert!(lab.outcome_of(workload).starts_with(outcome), "{}", lab.outcome_of(workload));
    }
}

#[test]
fn mistakes_in_a_program_are_found_before_measuring() {
    let lab = lab();
    lab.write("Old.som", "Old = ( )");
    lab.write("not-a-class.st", "");
    for (keys, complaint) in [
        ("load = ['Core']", "needs `file`, `class`, `expression`, `script` or `tests`"),
        ("load = ['Gone']\ntests = {}", "e.toml:6:9: there is no file or folder"),
        ("load = ['Old.som']\ntests = {}", ".som files go on the class path"),
        ("file = 'e.toml'", "an .st file, or a folder of Tonel files"),
        ("file = 'Tests'\ndialect = 'som'", "need the dialect st80"),
        ("file = 'Old.som'\ndialect = 'pharo'", "st80"),
        ("file = 'Tests'\ntiming = 'whole'", "have timing = \"iterate\""),
        ("file = 'not-a-class.st'\ntiming = 'iterate'", "named after its class"),
        ("class = 'A'\nexpression = '1'", "only one of"),
        ("class = 'A new'", "the name of a class"),
        ("file = 'Tests'\nexpect = 3", "this needs `expression`"),
        ("expression = '1'\nexpect = 1.5", "a Boolean, an integer, a string or an array"),
        ("file = 'Tests'\ntests = true", "{ passed = 30, failed = 2 }"),
    ] {
        lab.write_programs("", &[("p", keys)]);
        lab.compare().assert(2, complaint);
    }
    lab.run("minheap trees --load Core").assert(2, "--load needs a program");
    lab.run("minheap Gone.st").assert(2, "there is no file ./Gone.st");
    assert!(!lab.path("out").exists());
}

#[test]
fn the_gate_notices_an_edit_to_anything_that_is_loaded() {
    let lab = lab();
    lab.write("First.st", "FileStream fileIn: 'Second.st'");
    lab.write("Second.st", "\"'First.st' files this in.\" Smalltalk at: #Answer put: 1");
    lab.write_programs("", &[("p", "load = ['Core', 'First.st']\nexpression = 'Answer = 1'")]);
    let check = "check e.toml --no-instructions --baseline base";
    lab.run(&format!("{check} --save")).assert(0, "Stored a baseline");
    lab.run(check).assert(0, "no regression");
    for (file, old, new) in
        [("Core/Counter.class.st", "0", "00"), ("Second.st", "1", "01"), ("e.toml", "= 1'", "> 0'")]
    {
        let text = lab.read(file);
        lab.write(file, &text.replace(old, new));
        lab.run(check).assert(5, "`program p` has changed");
        lab.write(file, &text);
    }
}

#[test]
fn a_path_is_a_workload() {
    let lab = lab();
    lab.write("Keeps.st", "| all | all := (1 to: 5000) collect: [ :i | Counter new ]");
    lab.run("characterize --load Core Keeps.st Tests --out traits").assert(0, "Report:");
    let rows = lab.rows("traits/characteristics.csv");
    let figure = |row: usize, name: &str| rows[row][name].parse::<f64>().unwrap();
    assert_eq!([&rows[0]["workload"], &rows[1]["workload"]], ["Keeps.st", "Tests"]);
    assert!(figure(0, "min_heap_bytes") > 5000.0 * 16.0 && figure(1, "methods_run") > 10.0);

    lab.write("Plain.st", "3 + 4");
    lab.write("e.toml", &format!("{QUICK}workloads = ['Plain.st']"));
    lab.compare().assert(0, "Report:");
    assert_eq!(lab.outcome_of("Plain.st"), "ok: ");
}

#[test]
fn profile_leaves_loading_out() {
    let lab = lab();
    lab.write("Loads.st", "Object subclass: Early [ ]. Early new");
    lab.write("Script.st", "Smalltalk arguments size timesRepeat: [ Counter new next ]");
    for (words, sends) in
        [("Script.st a b c d", 4), ("--iterations 5 --eval Counter\tnew\tnext", 5), ("Tests", 9)]
    {
        let out = format!("out{sends}");
        lab.run(&format!("profile --load Core --load Loads.st --out {out} {words}")).assert(0, "");
        let sites = lab.rows(&format!("{out}/call-sites.csv"));
        let of_next = sites.iter().filter(|site| site["selector"] == "next");
        assert_eq!(of_next.map(|site| site["sends"].parse::<u32>().unwrap()).sum::<u32>(), sends);
        assert!(!lab.read(&format!("{out}/allocation-sites.csv")).contains("Early"));
    }
    lab.run("profile --tests Broken.st").assert(0, "0 passed, 1 failed");
    lab.run("profile --load Core richards").assert(2, "is a SOM program");
}

#[test]
fn a_claim_is_judged_on_outside_programs_beside_its_own() {
    let lab = lab();
    let hits = "of = { metric = ['cache_hits'], per = ['sends'] }\nholds = { at_least = 0.6 }";
    lab.write(
        "c.toml",
        &format!(
            "invocations = 1\niterations = 2\ndispatch = ['inline-cache']\n\
             [[part]]\nworkloads = ['suite:size=small']\n\
             [[part]]\ntitle = 'Probe'\nworkloads = ['polymorphism:degree=1,sends=1000']\n\
             [claim]\nstatement = 's'\nsource = 's'\nmeasured_on = 'm'\ndifferences = 'd'\n\
             [[claim.condition]]\nname = 'Sends'\nof = {{ metric = ['sends'] }}\nat_least = 500\n\
             [[claim.test]]\nname = 'Programs'\npublished = 'p'\n{hits}\n\
             [[claim.test]]\nname = 'Probe'\npart = 'Probe'\npublished = 'p'\n{hits}\n"
        ),
    );
    let misses = "dialect = 'st80'\n\
        expression = '1 to: {n} do: [ :i | (i \\\\ 2 = 0 ifTrue: [ 1 ]) yourself ]. true'";
    lab.write_programs("workloads = ['misses:n={10,1000,2000}']", &[("misses", misses)]);
    let outcome = lab.run("reproduce c.toml --quick --programs e.toml --out out");
    outcome
        .assert(0, "Of 1 claim, holds: 1.\nOn the outside programs, of 1 claim, does not hold: 1.");
    let rows = lab.rows("out/scoreboard.csv");
    let row = |row: &crate::Row| ["test", "programs", "verdict"].map(|it| &*row[it]).join(", ");
    assert_eq!(
        Vec::from_iter(rows.iter().map(row)),
        [
            "Programs, the claim's, holds",
            "Programs, outside, does not hold",
            "Probe, the claim's, holds"
        ]
    );
    assert!(rows[1]["ours"].ends_with("on 2 of 3"), "{}", rows[1]["ours"]);
    assert!(lab.read("out/index.html").contains("href=\"c.outside/claim.html\""));

    // This script makes too few sends for the claim's condition.
    lab.write("Few.st", "3 + 4");
    lab.run("reproduce c.toml --programs Few.st --outside-only --out few")
        .assert(0, "not tested: 1");
    assert!(!lab.path("few/c").exists());
    lab.run("reproduce free-upgrade --programs e.toml").assert(2, "make no test");
}
