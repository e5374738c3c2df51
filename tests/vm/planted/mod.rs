//! Small collectors with the classic faults planted in them. `conform` must catch each, and say why.
#![allow(unsafe_code)]

mod cells;
mod copying;
mod counting;
mod deaf;
mod marking;

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use copying::Copying;
use counting::Counting;
use deaf::Deaf;
use marking::{Marking, Mode};
use somlab::conformance::Check::{self, Capacity, Graphs, Interleavings};
use somlab::conformance::{Runner, Scope, check_within};
use somlab_strategies::{CollectorEntry, OptionInfo, Registry};
use somlab_vm::heap::RootKind;

use crate::support::with_gc;

/// What a buffer that overflows has room for.
const BUFFER: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    None,
    MissedRoots(RootKind),
    LastSlot,
    LastSlotUnderCover,
    MarkStackOverflows,
    LargeUnscanned,
    LargeFreed,
    WeakNotCleared,
    WeakAlwaysCleared,
    WeakNotUpdated,
    StoreForgotten,
    LogOverflows,
    NilStore,
    BulkCopy,
    WeakRead,
    AllocatesWhite,
    CopiedTwice,
    HashLost,
    ShortCopy,
    BytesScanned,
    CountOverflows,
}

thread_local! {
    static PLANTED: Cell<Fault> = const { Cell::new(Fault::None) };
}

const DEAF: CollectorEntry = CollectorEntry {
    name: "deaf",
    summary: "",
    options: &[OptionInfo { name: "of", default: "", summary: "" }],
    build: |settings, budget| {
        let (spec, heap) = (settings.text("of").parse()?, budget.is_fixed.then_some(budget.bytes));
        // SAFETY: it gets only calls that the VM has made of its wrapper.
        let inner = unsafe { Registry::standard().build_collector(&spec, heap) }?;
        Ok(Box::new(Deaf::new(inner, PLANTED.get())))
    },
};

/// The names of the small collectors. Unless a fault is planted, they are sound.
pub const PLUG_INS: [&str; 5] = ["marking", "sticky", "snapshot", "copying", "counting"];

pub fn registry() -> Registry {
    let entry = |name, build| CollectorEntry { name, summary: "", options: &[], build };
    Registry::standard()
        .with_collector(entry("marking", |_, _| {
            Ok(Box::new(Marking::new(Mode::Whole, PLANTED.get())))
        }))
        .with_collector(entry("sticky", |_, _| {
            Ok(Box::new(Marking::new(Mode::Sticky, PLANTED.get())))
        }))
        .with_collector(entry("snapshot", |_, _| {
            Ok(Box::new(Marking::new(Mode::Snapshot, PLANTED.get())))
        }))
        .with_collector(entry("copying", |_, budget| {
            Ok(Box::new(Copying::new(PLANTED.get(), budget.bytes)))
        }))
        .with_collector(entry("counting", |_, _| Ok(Box::new(Counting::new(PLANTED.get())))))
}

fn conform(gc: &str, fault: Fault, checks: &[Check]) -> Result<(), String> {
    PLANTED.set(fault);
    // A large case has only its size to shrink, which is quick.
    let runner = Runner {
        registry: &registry().with_collector(DEAF),
        executable: None,
        shrinks: checks == [Capacity],
    };
    let seeds = if fault == Fault::None { 0 } else { 6 };
    check_within(runner, &with_gc(gc), Scope { checks, seeds, is_brief: true })
}

/// The words of the command that runs the failure again. The last is the program's file.
fn command_in(report: &str) -> Vec<String> {
    let line = report.split_once("run it again: ").unwrap_or_else(|| panic!("{report}")).1;
    shlex::split(line).unwrap()
}

fn remove_program_of(report: &str) {
    fs::remove_dir_all(Path::new(command_in(report).last().unwrap()).parent().unwrap()).unwrap();
}

fn assert_caught(gc: &str, fault: Fault, check: Check, phrases: &[&str]) {
    let report = conform(gc, fault, &[check]).expect_err("the fault has passed");
    remove_program_of(&report);
    for phrase in phrases.iter().chain(&["collection "]) {
        assert!(report.contains(phrase), "there is no `{phrase}` in: {report}");
    }
}

macro_rules! planted {
    ($($name:ident: $gc:literal, $fault:expr, $check:ident => $phrases:expr;)*) => {
        $(#[test] fn $name() { assert_caught($gc, $fault, $check, &$phrases) })*
    };
}

planted! {
    missed_stack: "marking", Fault::MissedRoots(RootKind::Stack), Graphs
        => ["(sweep)", "held by: a stack root", "this kind of root was not traced"];
    missed_globals: "marking", Fault::MissedRoots(RootKind::Global), Graphs
        => ["global root", "this kind of root was not traced"];
    last_slot: "marking", Fault::LastSlot, Graphs => ["path: a stack root -> element 1 of Array", "the last slot"];
    loss_inside_a_cover: "marking", Fault::LastSlotUnderCover, Capacity
        => ["was handed out again", "the last slot"];
    mark_stack_overflow: "marking", Fault::MarkStackOverflows, Capacity
        => ["of Array -> field right of Capacity", "a mark stack or queue may have overflowed"];
    large_object_not_scanned: "marking", Fault::LargeUnscanned, Capacity
        => ["held by: element 1 of Array", "a large object was kept, but not scanned"];
    large_object_freed: "marking", Fault::LargeFreed, Capacity
        => ["Array (1024 words)", "a large object was freed while live"];
    weak_root_not_cleared: "marking", Fault::WeakNotCleared, Graphs
        => ["held by: a weak root", "was not cleared when its object was freed"];
    weak_root_cleared_early: "marking", Fault::WeakAlwaysCleared, Graphs
        => ["held by: a weak root", "cleared though its object is live"];
    weak_root_not_updated: "copying", Fault::WeakNotUpdated, Graphs
        => ["held by: a weak root", "not updated when its object moved"];
    store_not_remembered: "sticky", Fault::StoreForgotten, Interleavings
        => ["(minor)", "stored into an older object", "the barrier missed the store"];
    remembered_set_overflow: "sticky", Fault::LogOverflows, Capacity
        => ["(minor)", "field right of Capacity", "a remembered set or log may have overflowed", "oldHolders: 4097"];
    snapshot_log_overflow: "snapshot", Fault::LogOverflows, Capacity
        => ["marking began in", "its log dropped it", "overwrites: 409"];
    snapshot_misses_nil: "snapshot", Fault::NilStore, Interleavings => ["by a store of nil"];
    snapshot_misses_bulk_copy: "snapshot", Fault::BulkCopy, Interleavings => ["as by a bulk copy"];
    snapshot_misses_weak_read: "snapshot", Fault::WeakRead, Interleavings
        => ["instance of Shells", "read from a weak reference"];
    allocation_is_white: "snapshot", Fault::AllocatesWhite, Interleavings => ["and left white"];
    object_copied_twice: "copying", Fault::CopiedTwice, Graphs => ["has become two", "copied twice"];
    hash_lost: "copying", Fault::HashLost, Graphs => ["another identity hash", "header was made anew"];
    short_copy: "copying", Fault::ShortCopy, Interleavings => ["instance of String", "last word"];
    bytes_scanned: "copying", Fault::BytesScanned, Capacity => ["panicked", "has scanned bytes"];
    count_overflow: "counting", Fault::CountOverflows, Capacity
        => ["its count has overflowed", "the ceiling is 1023"];
    // These show that the cases reach the buffers and the cycles of the built-in collectors too.
    generational_drops_slots: "deaf:of=generational", Fault::LogOverflows, Capacity
        => ["element 4097 of Array", "a remembered set or log may have overflowed"];
    concurrent_mark_misses_nil: "deaf:of=concurrent-mark", Fault::NilStore, Interleavings
        => ["by a store of nil"];
    regional_misses_weak_read: "deaf:of=regional", Fault::WeakRead, Interleavings
        => ["read from a weak reference"];
    lxr_misses_weak_read: "deaf:of=lxr", Fault::WeakRead, Interleavings
        => ["read from a weak reference"];
}

/// Between them they use roots by kind, each `Walk`, two mappings, and barriers before and after a store.
#[test]
fn without_their_faults_they_conform() {
    for gc in ["marking", "sticky", "snapshot", "copying", "counting"] {
        conform(gc, Fault::None, &[Graphs, Interleavings, Capacity])
            .unwrap_or_else(|why| panic!("{gc}: {why}"));
    }
}

#[test]
fn a_child_that_crashes_is_reported_with_a_command_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let crasher = folder.path().join("crasher");
    fs::write(&crasher, "#!/bin/sh\nkill -KILL $$\n").unwrap();
    fs::set_permissions(&crasher, fs::Permissions::from_mode(0o755)).unwrap();
    let runner =
        Runner { registry: &Registry::standard(), executable: Some(&crasher), shrinks: true };
    let scope = Scope { checks: &[Interleavings], seeds: 0, is_brief: true };
    let report = check_within(runner, &with_gc("semispace"), scope).unwrap_err();
    assert!(
        report.contains("crashed (signal: 9") && report.contains("(2 lines of 1202)"),
        "{report}"
    );

    let sound = Command::new(env!("CARGO_BIN_EXE_somlab")).args(&command_in(&report)[1..]).status();
    remove_program_of(&report);
    assert!(sound.unwrap().success());
}
