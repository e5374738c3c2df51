//! The instruments, on a program whose profile is known by reasoning.

use somlab_strategies::Setup;
use somlab_vm::profile::Profile;

use crate::support::*;

/// Each turn makes a Link of 24 bytes, of which a quarter are kept, and sends `m` to an A or a B.
const CLASSES: &[&str] = &[
    "A = ( m = ( ^ 1 ) )",
    "B = ( m = ( 1 to: 40 do: [ :i | i + 1 ] ) )",
    "Link = ( | next spare | next: link = ( next := link ) )",
    "Main = ( run = ( | both kept | both := { A new. B new }.
        1 to: 20000 do: [ :i | | link |
            (both at: i % 2 + 1) m.
            link := Link new.
            i % 4 = 0 ifTrue: [ kept := link next: kept ] ].
        system global: #Kept put: kept ) )",
];

fn profile(mut setup: Setup) -> Profile {
    setup.options.probes = true;
    let mut vm = vm_with(setup, CLASSES);
    vm.start_profile();
    vm.evaluate("Main new run. 0").unwrap();
    vm.profile()
}

#[test]
fn a_site_has_its_place_receivers_misses_and_state() {
    let expected = [
        ("inline-cache", 20_000, "monomorphic"),
        ("pic", 2, "polymorphic"),
        ("global-cache", 2, "hashed"),
        ("lookup", 20_000, "unlinked"),
    ];
    for (dispatch, misses, state) in expected {
        let site = profile(with_dispatch(dispatch))
            .call_sites
            .into_iter()
            .find(|site| site.selector == "m")
            .unwrap();
        assert_eq!((site.sends, site.misses, site.state), (20_000, misses, state), "{dispatch}");
        assert_eq!(
            (&*site.place.file, site.place.line, &*site.place.method),
            ("Main.som", 3, "Main>>run")
        );
        assert_eq!(site.receivers, [("A".to_owned(), 10_000), ("B".to_owned(), 10_000)]);
    }
}

#[test]
fn the_method_that_loops_is_the_hot_one() {
    let stacks = profile(Setup::default()).stacks;
    let in_loop = stacks[&["Object>>doIt", "Main>>run", "B>>m"].map(str::to_owned)[..]];
    // 400,000 loop turns in B>>m, beside about 100,000 other steps.
    assert!(
        (0.75..0.85).contains(&(in_loop as f64 / stacks.values().sum::<u64>() as f64)),
        "{stacks:?}"
    );
}

#[test]
fn allocation_and_lifetimes_are_the_same_under_every_collector() {
    let profiles = collector_names().into_iter().map(|gc| profile(stressed(with_gc(gc), 3001)));
    let profiles: Vec<_> = profiles.collect();
    for profile in &profiles {
        let site = &profile.allocation_sites[0];
        assert_eq!(
            (&*site.class, site.place.line, site.objects, site.bytes),
            ("Link", 4, 20_000, 480_000)
        );
        assert_eq!(profile.sizes[&24], 20_000);
        assert_eq!(
            (&profile.lifetimes, profile.survivors),
            (&profiles[0].lifetimes, profiles[0].survivors)
        );
    }
    let dead: u64 = profiles[0].lifetimes.values().sum();
    assert!(
        (0.2..0.3)
            .contains(&(profiles[0].survivors as f64 / (dead + profiles[0].survivors) as f64))
    );
}

#[test]
fn the_command_shows_each_table_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_somlab"));
    command.current_dir(&folder).args([
        "profile",
        "--only",
        "counts",
        "--out",
        "out",
        "trees:trees=20,kept=2",
    ]);
    let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
    for expected in [
        "Call sites",
        "NumberedTree>>number:depth:",
        "Allocation sites",
        "Object sizes",
        "Lifetimes",
        "Collections",
    ] {
        assert!(text.contains(expected), "{expected} is not in\n{text}");
    }
    assert!(
        std::fs::read_to_string(folder.path().join("out/stacks.folded"))
            .unwrap()
            .contains("TreesWorkload>>iterate;")
    );
    assert_eq!(command.output().unwrap().status.code(), Some(2));
}

fn profile_in(folder: &tempfile::TempDir, arguments: &str) -> String {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_somlab"));
    let output =
        command.current_dir(folder).arg("profile").args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_site_is_called_by_its_receivers_and_not_by_its_guard() {
    let folder = tempfile::tempdir().unwrap();
    let source = "Three = ( run = ( #(1 'one' 1.5) do: [ :each | each class ] ) )";
    std::fs::write(folder.path().join("Three.som"), source).unwrap();
    profile_in(&folder, "--dispatch inline-cache --only counts --out out Three.som");
    let sites = std::fs::read_to_string(folder.path().join("out/call-sites.csv")).unwrap();
    let site = sites.lines().find(|line| line.contains(",class,Three.som")).unwrap();
    assert!(site.starts_with("3,0,3,polymorphic,3,") && site.ends_with(",one class"), "{site}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_stacks_have_the_work_of_the_vm_under_its_site() {
    let folder = tempfile::tempdir().unwrap();
    let text = profile_in(&folder, "--dispatch lookup --out out richards:jobs=50");
    assert!(text.contains("Where the time goes") && text.contains("Call sites"), "{text}");
    let stacks = std::fs::read_to_string(folder.path().join("out/stacks.folded")).unwrap();
    let has_lookup = |line: &str| {
        line.contains("TaskScheduler>>runUntilIdle;#isReady TaskScheduler.som:")
            && line.contains(";[lookups and misses] ")
    };
    assert!(stacks.lines().any(has_lookup), "{stacks}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_prints_once_and_changes_a_file_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("Prints.som", "Prints = ( run = ( 'greeting' println ) )");
    let text = profile_in(&folder, "Prints.som");
    assert!(text.matches("greeting").count() == 1 && text.contains("Call sites"), "{text}");

    write(
        "Saves.som",
        "Saves = ( run = ( system saveFile: 'log' contents: (system loadFile: 'log') + '+' ) )",
    );
    write("log", "");
    assert!(profile_in(&folder, "Saves.som").contains("use `--only counts`"));
    assert_eq!(std::fs::read_to_string(folder.path().join("log")).unwrap(), "+");
}
