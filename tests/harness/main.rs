//! The commands that measure and report, run as a user runs them.

mod characterize;
mod claims;
#[cfg(target_os = "linux")]
mod explain;
mod gate;
mod minheap;
mod outside;
mod st80;
mod suite;
mod tiers;
mod version_1;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use somlab_results::{Results, RunKind};
use somlab_strategies::Registry;
use somlab_workloads::{Plan, catalog};
use tempfile::TempDir;

const QUICK: &str = "invocations = 2\niterations = 3\nwarmup = 1\n";
const SMALL: &str = "polymorphism:sends=100";

type Row = BTreeMap<String, String>;

/// An empty folder to work in.
struct Lab(TempDir);

struct Outcome {
    status: Option<i32>,
    text: String,
}

impl Lab {
    fn with(experiment: &str) -> Self {
        let lab = Self(TempDir::new().unwrap());
        lab.write("e.toml", experiment);
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn start(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_somlab"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.start(arguments))
    }

    fn compare(&self) -> Outcome {
        self.run("compare e.toml --out out")
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// One column of the stored rows that have the given values in other columns.
    fn column(&self, column: &str, having: &[(&str, &str)]) -> Vec<String> {
        let matches = |row: &Row| having.iter().all(|(key, value)| row[*key] == *value);
        self.rows("out/results.csv")
            .into_iter()
            .filter(matches)
            .map(|row| row[column].clone())
            .collect()
    }

    fn results(&self, folder: &str) -> Results {
        Results::load(&self.path(folder)).unwrap()
    }

    fn wait_for(&self, name: &str) {
        let appears = |_| {
            thread::sleep(Duration::from_millis(10));
            self.path(name).exists()
        };
        assert!((0..12_000).any(appears), "{name} never appeared");
    }
}

impl Outcome {
    fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Self { status: output.status.code(), text }
    }

    #[track_caller]
    fn assert(&self, status: i32, says: &str) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        assert!(self.text.contains(says), "`{says}` is not in:\n{}", self.text);
        self
    }
}

/// A `[[program]]` called `name`, in `Name.som`.
fn program(lab: &Lab, class: &str, body: &str, timing: &str) -> String {
    lab.write(&format!("{class}.som"), &format!("{class} = ( {body} )"));
    let name = class.to_lowercase();
    format!("[[program]]\nname = '{name}'\nfile = '{class}.som'\ntiming = '{timing}'\n")
}

/// An experiment that runs a program which claims 2 ms, beside each of the given shell scripts.
fn beside_scripts(settings: &str, scripts: &[(&str, &str)]) -> Lab {
    let lab = Lab::with("");
    let claim = "run = ( 2 timesRepeat: [ 'Claim: iterations=1 runtime: 2000us' println ] )";
    let mut experiment = format!("{settings}{}", program(&lab, "Claim", claim, "rebench"));
    for (name, script) in scripts {
        experiment += &format!("[[vm]]\nname = '{name}'\ncommand = ['sh', '-c', '''{script}''']\n");
    }
    lab.write("e.toml", &experiment);
    lab
}

#[test]
fn compare_measures_the_product_and_keeps_counts_and_timings_apart() {
    let lab = Lab::with(&format!(
        "{QUICK}workloads = ['polymorphism:degree={{1,2}},sends=1000']\n\
         dispatch = ['lookup', 'inline-cache']\ngc = ['semispace', 'mark-sweep']"
    ));
    lab.compare().assert(0, "rank  dispatch").assert(0, "Optimisations on: inline-control");
    assert_eq!(lab.column("value", &[("metric", "time")]).len(), 8 * 2 * 3);
    let metrics = |run| BTreeSet::from_iter(lab.column("metric", &[("run", run)]));
    assert!(!metrics("timed").contains("sends") && metrics("counted").contains("sends"));
    assert!(!metrics("counted").contains("time") && !metrics("counted").contains("gc_ns"));

    // A site that alternates two classes misses an inline cache on each of its 1,000 sends.
    let misses = |degree: u32| -> u32 {
        let workload = format!("polymorphism:degree={degree},sends=1000");
        let having = [
            ("workload", &*workload),
            ("dispatch", "inline-cache"),
            ("iteration", "2"),
            ("metric", "cache_misses"),
        ];
        lab.column("value", &having)[0].parse().unwrap()
    };
    assert!(misses(1) < 20 && (1000..1020).contains(&misses(2)), "{} {}", misses(1), misses(2));

    // The summary's counts are per iteration, as the stored ones are.
    let summary = &lab.rows("out/tables/summary.csv")[0];
    let having = [("workload", &*summary["workload"]), ("dispatch", "lookup"), ("metric", "sends")];
    assert_eq!(lab.column("value", &having)[2], summary["sends"]);

    let page = lab.read("out/index.html");
    assert!(page.contains("Hit rate against degree"));
    fs::remove_dir_all(lab.path("out/charts")).unwrap();
    lab.run("report out").assert(0, "Report: out/index.html");
    assert_eq!(lab.read("out/index.html"), page);
    assert!(lab.read("out/charts/dispatch-by-gc.svg").starts_with("<svg"));
}

#[test]
fn every_workload_passes_its_check_in_the_standard_heap() {
    let registry = Registry::standard();
    let collectors: Vec<_> = registry
        .collectors()
        .iter()
        .map(|entry| entry.name)
        .filter(|&name| name != "none")
        .collect();
    let lab = Lab::with(&format!(
        "invocations = 1\niterations = 1\ncounts = false\nheap = ['2MiB']\ngc = {collectors:?}"
    ));
    lab.run("compare e.toml").assert(0, "Report: results/");
    let folder = fs::read_dir(lab.path("results")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(Results::load(&folder).unwrap().runs.len(), catalog().len() * collectors.len());
}

#[test]
fn the_shipped_experiments_are_valid() {
    let registry = Registry::standard();
    let shipped = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/experiments"));
    for entry in shipped.unwrap() {
        let plan = Plan::load(&entry.unwrap().path(), &registry).unwrap();
        assert!(plan.experiment.configurations().len() > 1);
    }
}

#[test]
fn a_switch_that_is_turned_off_reaches_the_vm_and_the_report() {
    let lab =
        Lab::with(&format!("{QUICK}workloads = ['{SMALL}']\ndisable = ['none', 'inline-control']"));
    lab.compare().assert(0, "Varied: inline-control.");
    let sends = |disabled| -> u64 {
        lab.column("value", &[("disabled", disabled), ("metric", "sends")])[0].parse().unwrap()
    };
    assert!(sends("inline-control") > sends("none"));
}

#[test]
fn each_way_of_failing_is_recorded_and_none_is_a_number() {
    let lab = Lab::with("");
    let iterating = |class, body| {
        program(&lab, class, &format!("| n | setUp = ( n := 0 ) iterate = ( {body} )"), "iterate")
    };
    let programs = [
        iterating("Wrong", "n := n + 1. ^n < 2"),
        iterating("Erring", "^self missing"),
        iterating("Greedy", "[ true ] whileTrue: [ n := Array with: n with: n ]"),
        program(&lab, "Quitting", "run = ( system exit: 4 )", "whole"),
        program(&lab, "Fine", "run = ( system exit: 0 )", "whole"),
    ];
    lab.write("e.toml", &format!("{QUICK}heap = ['4MiB']\n{}", programs.concat()));
    lab.compare().assert(1, "4 of 5 configurations failed");
    let expected = [
        ("wrong", "wrong-answer"),
        ("erring", "failed"),
        ("greedy", "heap-exhausted"),
        ("quitting", "failed"),
    ];
    for (workload, status) in expected {
        assert_eq!(lab.column("status", &[("workload", workload)]), [status]);
        assert_eq!(lab.column("value", &[("workload", workload)]), [""]);
    }
    assert_eq!(lab.column("value", &[("workload", "fine"), ("metric", "time")]).len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_memory_that_is_met_is_a_failure_and_no_exhausted_heap() {
    let lab =
        Lab::with(&format!("{QUICK}workloads = ['{SMALL}']\nheap = ['auto', '2MiB', '8GiB']"));
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 4000000 && exec \"$0\" compare e.toml --out out"]);
    limited.arg(env!("CARGO_BIN_EXE_somlab")).current_dir(&lab.0);
    assert_eq!(limited.output().unwrap().status.code(), Some(1));
    let statuses =
        |heap| Vec::from_iter(BTreeSet::from_iter(lab.column("status", &[("heap", heap)])));
    assert_eq!(["auto", "2MiB", "8GiB"].map(statuses), [["ok"], ["ok"], ["failed"]]);
}

#[test]
fn an_endless_program_times_out() {
    let lab = Lab::with("");
    let endless = program(&lab, "Endless", "run = ( [ true ] whileTrue: [] )", "whole");
    lab.write("e.toml", &format!("timeout_seconds = 0.2\n{endless}"));
    lab.compare().assert(1, "timed out");
    assert_eq!(lab.column("status", &[]), ["timeout"]);
}

#[test]
fn outside_vms_are_ranked_by_the_times_they_print() {
    let scripts = [
        ("slow", "echo Claim: iterations=1 runtime: 6ms; echo Claim: total: 6ms"),
        ("liar", "echo Claim: iterations=1 runtime: 1us; echo result is incorrect"),
        ("silent", "true"),
        ("dying", "kill -KILL $$"),
    ];
    let lab = beside_scripts(QUICK, &scripts);
    lab.compare().assert(1, "The next, slow, takes 3.00× [3.00, 3.00] as long.");
    for (vm, status) in [("liar", "wrong-answer"), ("silent", "failed"), ("dying", "crashed")] {
        assert_eq!(lab.column("status", &[("vm", vm)]), [status]);
    }
}

#[test]
fn rounds_repeat_only_where_the_precision_is_not_reached() {
    let erratic = "echo >> calls; yes Claim: total: $(($(wc -l < calls) % 2 + 1))ms | head -2";
    let lab = beside_scripts(
        &format!("{QUICK}precision = 0.01\nmax_invocations = 5\n"),
        &[("erratic", erratic)],
    );
    lab.compare().assert(0, "1 of 2 configurations fell short of the wanted precision");
    let invocations =
        |vm| lab.column("invocation", &[("vm", vm), ("run", "timed"), ("metric", "process_time")]);
    assert_eq!((invocations("somlab").len(), invocations("erratic").len()), (2, 5));
}

#[test]
fn a_stopped_experiment_resumes_with_no_run_lost_or_doubled() {
    // Its second call waits until the test lets it go.
    let gate = "if [ -e called ]; then touch waiting; while [ -e hold ]; do sleep 0.05; done; fi; \
                touch called; yes Claim: total: 1ms | head -2";
    for (signal, status) in [("-INT", Some(130)), ("-KILL", None)] {
        let lab = beside_scripts("invocations = 3\n", &[("gated", gate)]);
        lab.write("hold", "");
        let running = lab.start("compare e.toml --out out");
        lab.wait_for("waiting");
        lab.compare().assert(2, "another somlab is writing to this folder");
        Command::new("kill").args([signal, &running.id().to_string()]).status().unwrap();
        assert_eq!(Outcome::of(running).status, status);
        let before = lab.results("out").runs;
        lab.run("report out").assert(0, "The experiment is unfinished");

        fs::remove_file(lab.path("hold")).unwrap();
        lab.compare().assert(0, "Resuming after");
        let after = lab.results("out").runs;
        assert!(after.starts_with(&before) && before.len() >= 3);
        assert_eq!(after.iter().filter(|run| run.kind == RunKind::Timed).count(), 6);
        assert_eq!(after.len(), 7);
    }
}

#[test]
fn results_of_an_edited_program_are_not_mixed_with_the_old() {
    let lab = beside_scripts(QUICK, &[]);
    lab.compare().assert(0, "Report:");
    let stored = lab.read("out/results.csv");
    lab.compare().assert(0, "Resuming after 3 stored runs.");
    lab.write("Helper.SOM", "Helper = ()");
    lab.compare().assert(2, "programs that have since changed");
    fs::remove_file(lab.path("Helper.SOM")).unwrap();
    lab.write("Claim.som", &lab.read("Claim.som").replace("2000", "1000"));
    lab.compare().assert(2, "programs that have since changed");
    assert_eq!(lab.read("out/results.csv"), stored);
}

#[test]
fn a_seed_fixes_the_order_of_runs() {
    let order = |seed: u32| {
        let lab = Lab::with(&format!(
            "{QUICK}counts = false\nseed = {seed}\nworkloads = ['{SMALL}']\ndispatch = ['all']"
        ));
        lab.compare().assert(0, "Report:");
        lab.column("dispatch", &[("metric", "process_time")])
    };
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
}

#[test]
fn shards_merge_into_the_whole_experiment() {
    let lab = Lab::with(&format!(
        "{QUICK}workloads = ['{SMALL}', 'hierarchy:rounds=10']\ndispatch = ['lookup', 'inline-cache']"
    ));
    for shard in 1..=3 {
        lab.run(&format!("compare e.toml --shard {shard}/3 --out {shard}"))
            .assert(0, "This is shard");
    }
    lab.run("merge 1 2 --out all").assert(2, "cannot merge without shard 3/3");
    lab.run("merge 3 2 1 --out all").assert(0, "rank");
    assert_eq!(lab.results("all").runs, [lab.results("1").runs, lab.results("2").runs].concat());
    assert_eq!(lab.results("all").runs.len(), 4 * 3);
    lab.run("compare e.toml --shard 4/3").assert(2, "K from 1 to N");
}

#[test]
fn instructions_are_those_of_the_iterations_alone_where_valgrind_is_installed() {
    let lab = Lab::with(&format!(
        "{QUICK}instructions = true\nworkloads = ['polymorphism:sends={{1000,2000,3000}}']"
    ));
    if Command::new("valgrind").arg("--version").output().is_err() {
        lab.compare().assert(2, "this needs valgrind");
        return;
    }
    lab.compare().assert(0, "Report:");
    let [one, two, three] = [1000, 2000, 3000].map(|sends| -> f64 {
        let workload = format!("polymorphism:sends={sends}");
        lab.column("value", &[("workload", &workload), ("metric", "instructions")])[0]
            .parse()
            .unwrap()
    });
    assert!(((three - two) / (two - one) - 1.0).abs() < 0.05, "{one} {two} {three}");
    assert!(one < 2.0 * (two - one), "starting the VM is counted: {one} {two}");
}

#[test]
fn a_dry_run_prints_the_plan_and_stores_nothing() {
    let lab = Lab::with(&format!("workloads = ['{SMALL}']\ngc = ['semispace', 'mark-sweep']"));
    let outcome = lab.run("compare e.toml --dry-run");
    outcome.assert(0, "2 configurations: 20 timed processes of 10 iterations.\nExpected time");
    assert!(!lab.path("results").exists());
}

#[test]
fn a_bad_experiment_is_refused_with_its_cause_and_place() {
    let huge = "{1,2,3,4,5,6,7,8,9}";
    let too_many =
        format!("workloads = ['trees:trees={huge}{huge}{huge}']\nheap = ['{huge}{huge}{huge}MiB']");
    let cases = [
        ("\nworkload = ['trees']", "e.toml:2:1: unknown field `workload`, expected one of `title`"),
        (
            "workloads = ['trees', 'tress']",
            "e.toml:1:23: unknown workload `tress`; there are richards",
        ),
        ("workloads = ['trees:deep=3']", "no parameter `deep`; it has trees, depth"),
        ("workloads = ['trees:depth=99']", "`depth` must be an integer from 1 to 18, not `99`"),
        ("workloads = ['trees:depth={1,2']", "a `{` has no `}`"),
        ("gc =\u{a0}['none']", r"gc =\u{a0}['none']"),
        ("dispatch = ['pick']", "inline-cache"),
        ("gc = ['semispace', 'semispace']", "e.toml:1:20: `semispace` is listed twice"),
        ("tier = ['jit']", "interpreter, native"),
        ("tier = ['native:level=3']", "translate, optimize"),
        ("gc = []", "the list is empty"),
        ("gc = 'semispace'", "e.toml:1:6: invalid type"),
        ("heap = ['nanx']", "`nanx` is not a heap size"),
        ("disable = ['inlining']", "inline-control"),
        ("invocations = 0", "e.toml:1:15: this must be from 1 to 10000"),
        ("iterations = 3\nwarmup = 3", "e.toml:2:10: this must be from 0 to 2"),
        ("timeout_seconds = nan", "this must be from"),
        ("max_invocations = 20", "this needs `precision` or `budget_seconds`"),
        ("[[program]]\nname = 'p'\nfile = 'Gone.som'", "e.toml:3:8: there is no file"),
        ("[[vm]]\nname = 'v'\ncommand = ['./gone']", "there is no command `./gone`"),
        ("[[vm]]\nname = 'v'\ncommand = ['sh']", "timing = \"rebench\""),
        ("[[vm]]\nname = 'v'\ncommand = ['sh']\nprograms = ['p']", "4:13: no [[program]] `p`"),
        (&too_many, "the limits are 100000 configurations"),
    ];
    for (experiment, complaint) in cases {
        let lab = Lab::with(experiment);
        lab.compare().assert(2, complaint);
        assert!(!lab.path("out").exists());
    }
    Lab::with("").run("compare gone.toml").assert(2, "cannot read gone.toml");
    Lab::with("").run("compare /dev/zero").assert(2, "a file may hold at most 256 MiB");
    Lab::with("").run("report gone").assert(2, "cannot read gone/manifest.json");
}
