//! `run`, `eval`, `disasm` and `list`, as a user calls them.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{collector_names, dispatch_names};

/// The exit status, standard output and standard error.
pub fn somlab(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_somlab"))
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

pub fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn a_program_gets_its_class_path_and_its_arguments() {
    let folder = folder_with(&[
        (
            "app/Main.som",
            "\u{feff}Main = (\r\n run: all = ( Helper name println. all do: [ :each | each println ] ) )\r\n",
        ),
        ("lib/Helper.som", "Helper = ( )"),
    ]);
    let expected = (0, "#Helper\nMain\n-cp\nit's\\\n--gc\n".to_owned(), String::new());
    for start in [
        &["run", "-cp", "none::lib", "app/Main.som"][..],
        &["-cp", "lib:app", "Main"],
        &["-cp", "lib", "app/Main.som"],
    ] {
        assert_eq!(
            somlab(folder.path(), &[start, &["-cp", "it's\\", "--gc"]].concat()),
            expected,
            "{start:?}"
        );
    }
}

#[test]
fn the_extension_may_be_in_capitals() {
    let folder = folder_with(&[
        ("Hello.SOM", "Hello = Polite ( )"),
        ("Polite.SOM", "Polite = ( run = ( 'hello' println ) )"),
    ]);
    for name in ["Hello.SOM", "./Hello.SOM", "Hello"] {
        assert_eq!(somlab(folder.path(), &["run", name]), (0, "hello\n".into(), String::new()));
    }
}

/// The release that knew only version 1 wrote this store.
#[test]
fn a_store_of_version_1_opens_whole() {
    let statements = "| cons all | cons := ObjectStore load: 'tests/vm/fixtures/version-1.store'.
        all := cons tail.
        { all first == cons. cons head = (all at: 2). all copyFrom: 2 to: 10. (all at: 11) first == cons.
          (all at: 12) contains: cons. ((all at: 13) at: 'key') == cons. (all at: 14) get: cons.
          all last colour } printString";
    let atoms = "#('café r1\n' '' 1180591620717411303424 -0.5 $c #at:put: Cons nil true)";
    assert_eq!(
        somlab(Path::new("."), &["eval", "-cp", "tests/language/support", statements]),
        (0, format!("#(true true {atoms} true true true 2 #red)\n"), String::new())
    );
}

#[test]
fn a_kernel_class_on_the_class_path_comes_first_and_is_obeyed() {
    let contrary = "True = Boolean ( ifTrue: block = ( ^ 'contrary' ) ifFalse: block = ( ^ nil ) )";
    let folder = folder_with(&[("True.som", contrary)]);
    assert_eq!(
        somlab(folder.path(), &["eval", "-cp", ".", "(1 < 2 ifTrue: [ 'usual' ]) yourself"]).1,
        "contrary\n"
    );
}

#[test]
fn each_ending_has_its_exit_status() {
    let cases: [(&[&str], i32, &str); 10] = [
        (&["eval", "-3 abs"], 0, ""),
        (&["eval", "system exit: 42"], 42, ""),
        (&["eval", "nil frob"], 1, "at Nil(Object)>>doesNotUnderstand:arguments:"),
        (&["eval", "1 / 0"], 1, "division by zero"),
        (&["eval", "3 +"], 1, "statements:1:4: syntax error"),
        (&["run", "Missing.som"], 2, "Missing.som: there is no such file"),
        (&["eval", "--gc", "copying", "1"], 2, "the valid ones are refcount, mark-sweep"),
        (
            &["eval", "--dispatch", "pic:depth=2", "1"],
            2,
            "pic: unknown option `depth`; the valid ones are cases",
        ),
        (
            &["eval", "--gc", "refcount:bits=11", "1"],
            2,
            "`bits` must be a number from 1 to 10 or `exact`, not `11`",
        ),
        (&["eval", "--heap", "1MiB", "Array new: 1000000"], 4, "heap exhausted"),
    ];
    for (arguments, status, message) in cases {
        let (actual, _, errors) = somlab(Path::new("."), arguments);
        assert!(actual == status && errors.contains(message), "{arguments:?}: {actual} {errors}");
    }
}

#[test]
fn statistics_are_written_even_if_the_program_fails() {
    let folder = folder_with(&[]);
    assert_eq!(
        somlab(folder.path(), &["eval", "--stats", "counts.json", "system fullGC. #() at: 1"]).0,
        1
    );
    let counts: somlab_vm::Counters =
        serde_json::from_slice(&fs::read(folder.path().join("counts.json")).unwrap()).unwrap();
    let expected = [
        ("sends", 2),
        ("cache_hits", 0),
        ("cache_misses", 2),
        ("lookups", 2),
        ("messages_reified", 0),
    ];
    // The system, the literal's template, and its copy.
    let heap = [("objects_allocated", 3), ("bytes_allocated", 40), ("collections", 1)];
    expected
        .into_iter()
        .chain(heap)
        .for_each(|(name, count)| assert_eq!(counts[name], count, "{name}"));
}

#[test]
fn disassembly_shows_ops_literals_and_blocks() {
    let folder =
        folder_with(&[("X.som", "X = (\n m: a = ( a < 2 ifTrue: [ ^ 'small' ].\n ^ [ a ] ) )")]);
    let listing = somlab(folder.path(), &["disasm", "X.som"]).1;
    let lines: Vec<_> =
        listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "0 r2 := operator #< (r1, 2) line 2",
        "2 r2 := literal 'small' line 2",
        "X>>m: block 0: 2 registers",
    ] {
        assert!(lines.iter().any(|line| line == expected), "{expected} is not in\n{listing}");
    }
}

#[test]
fn a_hot_loop_is_compiled_unless_instruments_need_the_interpreter() {
    let program = "X = ( run = ( | sum | sum := 0.\n 1 to: 50000 do: [ :n | sum := sum + n ]. sum println ) )";
    let folder = folder_with(&[("X.som", program)]);
    let run = |words: &str| somlab(folder.path(), &Vec::from_iter(words.split(' ')));
    assert!(run("disasm --tier native X.som").1.starts_with("X>>run: "));
    let (status, listing, _) = run("disasm --run X.som");
    assert!(
        status == 0 && listing.starts_with("1250025000\nloop in X>>run, line 2: "),
        "{listing}"
    );
    for (options, is_compiled) in [("", false), ("--tier native ", true)] {
        assert_eq!(run(&format!("run {options}--stats counts.json X.som")).1, "1250025000\n");
        let counts = fs::read_to_string(folder.path().join("counts.json")).unwrap();
        assert_eq!(counts.contains("\"native_compilations\": 1"), is_compiled, "{counts}");
    }
    let (status, _, refusal) = run("profile --tier native --only counts X.som");
    assert!(status == 2 && refusal.contains("only the interpreter"), "{refusal}");
}

#[test]
fn lists_have_one_name_a_line() {
    let names = |what| {
        somlab(Path::new("."), &["list", what])
            .1
            .lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names("dispatch"), dispatch_names());
    assert_eq!(names("gc"), collector_names());
    assert!(names("workloads").len() >= 12 && names("workloads").contains(&"richards".to_owned()));
}

#[test]
fn the_version_help_and_completions_are_plain_text_in_a_pipe() {
    let version = format!("somlab {}\n", env!("CARGO_PKG_VERSION"));
    let cases = [
        (&["--version"][..], version.as_str()),
        (&["--help"], "Examples:\n  somlab run"),
        (&["minheap", "--help"], "Examples:\n  somlab minheap"),
        (&["completions", "bash"], "--gc-stress"),
        (&["completions", "zsh"], "#compdef somlab"),
        (&["completions", "fish"], "complete -c somlab"),
    ];
    for (arguments, expected) in cases {
        let (status, text, _) = somlab(Path::new("."), arguments);
        assert!(
            status == 0 && text.contains(expected) && !text.contains('\x1b'),
            "{arguments:?}: {text}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let commands = [
        &["--help"][..],
        &["list", "workloads"],
        &["completions", "bash"],
        &["eval", "[ true ] whileTrue: [ 'again' println ]"],
        &["disasm", "vm/library/runtime/Printer.som"],
        &["profile", "richards:jobs=50"],
        &["minheap", "richards:jobs=50", "--gc", "semispace"],
    ];
    for arguments in commands {
        let (_, writer) = std::io::pipe().unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_somlab"))
            .args(arguments)
            .stdout(writer)
            .output()
            .unwrap();
        // `minheap` tells of its progress there.
        let said = String::from_utf8_lossy(&output.stderr);
        let is_quiet = said.is_empty() || arguments[0] == "minheap" && !said.contains("error");
        assert!(output.status.success() && is_quiet, "{arguments:?}: {output:?}");
    }
}

#[test]
fn a_source_in_another_encoding_is_refused_with_its_line() {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("X.som"), b"X = (\r\n run = ( 'caf\xe9' println ) )").unwrap();
    let (status, _, errors) = somlab(folder.path(), &["X.som"]);
    assert_eq!(
        (status, &*errors),
        (1, "error: X.som: line 2 is not UTF-8; save the file in that encoding\n")
    );
}

#[test]
fn an_endless_file_is_not_read_to_its_end() {
    assert_eq!(somlab(Path::new("."), &["eval", "system loadFile: '/dev/zero'"]).1, "nil\n");
}
