//! What somlab needs of the system that it runs on.

use std::fs;
use std::process::{Command, Output};

use crate::support::*;

/// Runs somlab in place of a shell that has run `before`, and so with its number.
fn after(before: &str, arguments: &[&str]) -> Output {
    let script = format!("{before}\nexec \"$0\" \"$@\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_somlab")]).args(arguments).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn a_limit_on_address_space_makes_the_default_heap_smaller() {
    for (gc, limit) in collector_names().into_iter().zip([4_000_000, 600_000].into_iter().cycle()) {
        let output = after(
            &format!("ulimit -v {limit}"),
            &["eval", "--gc", gc, "(Array new: 1000000) length + 7"],
        );
        assert_eq!(text(&output.stdout), "1000007\n", "{gc}: {}", text(&output.stderr));
    }
}

#[test]
fn a_refused_mapping_is_not_an_exhausted_heap() {
    for arguments in [&["eval", "--heap", "2GiB", "3+4"][..], &["eval", "Array new: 200000000"]] {
        let output = after("ulimit -v 1000000", arguments);
        let message = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(
            message.contains("the system refused") && !message.contains("exhausted"),
            "{message}"
        );
    }
}

const REDEFINES: &str = "| class | class := Object newSubclass.
    1 to: 8 do: [ :round | class compile: 'step = ( ^ self isNil )'. 1 to: 3000 do: [ :i | class new step ] ]. 0";

/// Answers the output, and the path of the map.
fn under_perf(before: &str) -> (Output, String) {
    let script =
        format!("export PERF_BUILDID_DIR=unused; map=/tmp/perf-$$.map; echo $map; {before}");
    let output = after(&script, &["eval", "--tier", "native:threshold=10", REDEFINES]);
    assert!(output.status.success(), "{}", text(&output.stderr));
    let path = text(&output.stdout).lines().next().unwrap().to_owned();
    (output, path)
}

#[test]
fn the_perf_map_follows_no_link_and_gives_each_function_its_own_addresses() {
    let other = tempfile::NamedTempFile::new().unwrap();
    let (_, path) = under_perf(&format!("ln -sf {} $map", other.path().display()));
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert_eq!(fs::read_to_string(other).unwrap(), "");

    let range = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        let [start, size] =
            [(); 2].map(|()| u64::from_str_radix(fields.next().unwrap(), 16).unwrap());
        let name = fields.next().unwrap();
        assert!(name.contains(">>") || ["gate", "stand-in", "detour"].contains(&name), "{line}");
        (start, start + size)
    };
    let mut ranges: Vec<_> = map.lines().map(range).collect();
    ranges.sort_unstable();
    assert!(ranges.len() > 5 && ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{map}");
}

#[test]
fn a_perf_map_that_cannot_be_made_is_one_warning() {
    let (output, path) = under_perf("rm -f $map; mkdir $map");
    fs::remove_dir(&path).unwrap();
    assert_eq!(text(&output.stderr).matches(&path).count(), 1);
}
