//! `somlab repl`, and what ends a program that has handlers or processes.

use std::io::Write;
use std::process::{Command, Stdio};

use somlab_strategies::Setup;

use crate::support::*;

#[test]
fn a_pipe_has_lasting_variables_classes_and_errors_that_it_outlives() {
    let input = "\u{feff}| n |\r\nn := 3.\r\n\r\nCounter = (\n | count |\n bump = ( ^ count := (count ifNil: [ 0 ]) + 1 )\n)\n\
        c := Counter new. c bump\nnil frob\n1 +\n n\n#(1) at: 2\n3 + ]\n\
        Counter = ( | step count | bump = ( ^ count := count + 10 ) )\nc bump\n\
        Integer extend ( double = ( ^ self * 2 ) )\nn double printString\n";
    let mut command = Command::new(env!("CARGO_BIN_EXE_somlab"));
    let mut child = command
        .arg("repl")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let expected = "nil\n3\nCounter\n1\n\nERROR: Method frob not found in class Nil\n4\nCounter\n11\nnil\n'6'\n";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        errors.contains("index 2 is out of bounds") && errors.contains("input:1:5: syntax error"),
        "{errors}"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn names_and_selectors_complete() {
    let mut vm = vm_with(Setup::default(), &[]);
    vm.interact("semester := 2").unwrap();
    assert_eq!(
        [vm.completions("Sema"), vm.completions("seme"), vm.completions("downT")],
        [["Semaphore"], ["semester"], ["downTo:"]]
    );
}

#[test]
fn a_wrong_definition_replaces_nothing() {
    let mut vm = vm_with(Setup::default(), &[]);
    for input in ["P = ( | x | x = ( ^ x ) )", "Q = P ( set = ( x := 5 ) )", "q := Q new set"] {
        vm.interact(input).unwrap();
    }
    let refusal = vm.interact("P = ( | y | )").unwrap_err().to_string();
    assert!(refusal.contains("`x` is assigned"), "{refusal}");
    assert_eq!(vm.interact("{ q x. q class == Q. P new x }").unwrap(), "#(5 true nil)");
}

#[test]
fn deadlock_says_who_waits_for_what_and_the_vm_goes_on() {
    let class = "Pair2 = (
        take: first then: second = ( first critical: [ Processor yield. second critical: [ ] ] ) )";
    let statements = "| a b | a := Mutex new. b := Mutex new.
        [ Pair2 new take: a then: b ] fork name: 'left'. [ Pair2 new take: b then: a ] fork name: 'right'.
        (Semaphore named: 'the end') wait";
    for gc in collector_names() {
        let mut vm = vm_with(stressed(with_gc(gc), 5), &[class]);
        let report = vm.evaluate(statements).unwrap_err().to_string();
        let lines = [
            "the main process waits for the end, in Object>>doIt (statements:3:38)",
            "left waits for a Mutex held by right, in Pair2>>take:then: (Pair2.som:2:80)",
            "right waits for a Mutex held by left",
        ];
        assert!(
            report.starts_with("deadlock") && lines.iter().all(|line| report.contains(line)),
            "{report}"
        );
        assert_eq!(
            vm.evaluate("| s | s := Semaphore new. [ s signal ] fork. s wait. 1").unwrap(),
            "1"
        );
    }
}

#[test]
fn preemption_falls_at_the_same_places_under_every_pair() {
    let statements = "| n seen done | n := 0. seen := Vector new. done := Semaphore new.
        2 timesRepeat: [ [ | last | last := n. 1 to: 25000 do: [ :i | n = last ifFalse: [ seen append: i ]. last := n := n + 1 ]. done signal ] fork ].
        done wait; wait. seen asArray printString";
    let schedules: std::collections::HashSet<_> = every_pair()
        .into_iter()
        .map(|setup| vm_with(setup, &[]).evaluate(statements).unwrap())
        .collect();
    assert_eq!(schedules.len(), 1, "{schedules:?}");
    assert!(schedules.iter().all(|schedule| schedule.split(' ').count() >= 4), "{schedules:?}");
}

#[test]
fn a_running_method_cannot_read_fields_that_its_receiver_has_lost() {
    let class = "Shape = Array ( | a b c |
        shrink = ( self become: Object new. ^ c )
        vanish = ( self becomeForward: 3. ^ super at: 1 )
        later = ( ^ [ c := 1 ] ) )";
    let cases = [
        "(Shape new: 1) shrink",
        "(Shape new: 1) vanish",
        "| s b | s := Shape new: 0. b := s later. s become: 'te' + 'xt'. b value",
    ];
    for (gc, statements) in collector_names().into_iter().zip(cases.into_iter().cycle()) {
        let message = vm_with(with_gc(gc), &[class]).evaluate(statements).unwrap_err().to_string();
        assert!(message.contains("lacks this method's fields"), "{gc}: {message}");
    }
}

#[test]
fn reflection_cannot_give_a_method_the_wrong_receiver() {
    let classes = ["Wide = ( | a b c | c = ( ^ c ) )", "Narrow = ( | a | )"];
    let cases = [
        ("Narrow install: (Wide lookup: #c) as: #c", "belongs neither to Narrow"),
        ("Wide install: (Wide lookup: #c) as: #c:", "does not take the arguments"),
        ("(Wide lookup: #c) invokeOn: Narrow new with: #()", "expected a kind of Wide"),
        ("Narrow new perform: #c inSuperclass: Wide", "expected a kind of Wide"),
        (
            "Narrow lookupRoutine: [ :class :selector | Wide lookup: #c ]. Narrow new c",
            "belongs neither to Narrow",
        ),
        ("Mirror setClassOf: Narrow new to: Wide", "does not fit"),
        ("Mirror setClassOf: 3 to: Wide", "cannot be given another class"),
        ("Wide instVarAt: 1 put: 3", "out of bounds"),
        ("Wide become: Narrow", "can change its identity"),
    ];
    for (statements, expected) in cases {
        let message =
            vm_with(Setup::default(), &classes).evaluate(statements).unwrap_err().to_string();
        assert!(message.contains(expected), "{statements}: {message}");
    }
}
