//! Good input, damaged at random.

use fastrand::Rng;
use somlab_strategies::{Registry, Setup};
use somlab_vm::{Error, Sandbox, Vm};
use somlab_workloads::ClaimFile;

use crate::support::*;

/// Drops, repeats, swaps or replaces a few words, or cuts the text short.
fn damage(text: &str, spare_words: &str, random: &mut Rng) -> String {
    let spare: Vec<_> = spare_words.split_inclusive(' ').collect();
    let mut words: Vec<_> =
        text.split_inclusive([' ', '\n']).filter(|word| !word.trim().is_empty()).collect();
    for _ in 0..random.usize(1..4) {
        let [here, there] = [(); 2].map(|()| random.usize(..words.len()));
        match random.u8(..12) {
            0 => words.truncate(here + 1),
            1 => words[here] = &words[here][..words[here].floor_char_boundary(there % 8)],
            2 => words[here] = "",
            3 => words.insert(here, words[there]),
            4 => words.swap(here, there),
            5..8 => words[here] = words[there],
            8 => words.insert(here, random.choice(&spare).unwrap()),
            _ => words[here] = random.choice(&spare).unwrap(),
        }
    }
    words.concat()
}

#[test]
fn a_damaged_program_is_refused_with_its_place_or_runs_soundly() {
    const SPARE: &str = "[ ] ( ) { } | || ^ . ; := : # #( $ ' \" \\ - ---- é \0 :x self super nil \
        thisContext primitive restart extend 1.5e 99999999999999999999 ifTrue: whileTrue: to: do: ";
    let (programs, collectors) = (files_in("tests/language", "som"), complete_collectors());
    let (mut refused, mut ran) = (0, 0);
    for mut random in seeds(600) {
        let (name, good) = random.choice(&programs).unwrap();
        let text = damage(good, SPARE, &mut random);
        let mut setup =
            Setup { heap: Some(1 << 20), ..with_gc(random.choice(&collectors).unwrap()) };
        setup.dispatch = random.choice(dispatch_names()).unwrap().parse().unwrap();
        setup.options.class_path.push("tests/language/support".into());
        setup.options.sources.push((name.clone(), text.clone()));
        setup.options.sandbox = Some(Sandbox { max_steps: 50_000 });
        let mut vm = vm_with(stressed(setup, 97), &[]);
        match vm.disassemble(name).and_then(|_| vm.run_class(name, &[])) {
            Err(Error::Source(why)) if why.contains("\n    ") && !why.contains("verifier") => {
                refused += 1
            }
            Err(error @ (Error::Source(_) | Error::HeapCorrupt(_))) => panic!("{error}\n{text}"),
            _ => ran += 1,
        }
    }
    assert!(refused > 50 && ran > 50, "{refused} were refused, and {ran} ran");
}

#[test]
fn a_damaged_file_of_smalltalk_is_refused_with_its_place_or_runs_soundly() {
    const SPARE: &str = "[ ] ( ) { } | || ^ . ; := _ : # #( #[ ##( #{ $ $< ' \" ! !! < > >> - é \0 :x self super nil \
        class extend subclass: methodsFor: commentStamp: Eval Class 16r 2r1.1e 1s 1e99999999999 ifNotNil: repeat ";
    let folders = ["tests/st80/language", "tests/st80/files", "tests/st80/files/Shapes"];
    let programs: Vec<_> = folders.into_iter().flat_map(|folder| files_in(folder, "st")).collect();
    let (collectors, mut refused, mut ran) = (complete_collectors(), 0, 0);
    for mut random in seeds(200) {
        let text = damage(&random.choice(&programs).unwrap().1, SPARE, &mut random);
        let mut setup =
            Setup { heap: Some(1 << 20), ..with_gc(random.choice(&collectors).unwrap()) };
        setup.options.sandbox = Some(Sandbox { max_steps: 50_000 });
        match vm_with(smalltalk(stressed(setup, 97)), &[]).load_text("damaged", &text) {
            Err(Error::Source(why)) if why.starts_with("damaged:") && !why.contains("verifier") => {
                refused += 1
            }
            Err(error @ (Error::Source(_) | Error::HeapCorrupt(_))) => panic!("{error}\n{text}"),
            _ => ran += 1,
        }
    }
    assert!(refused > 20 && ran > 20, "{refused} were refused, and {ran} ran");
}

const SPARE_TOKENS: &str = "0 1 2 99999999999999999999 -1 n t i- i7 d1e999 dNaN c55296 c0 s0: s9:a y1:é \
    a0 a1 a999999 r0 r1 r2 r9 x5:tally k5:Class k3:nil Array Set Dictionary Hashtable Vector ObjectTable \
    Symbol Object Pair MethodList Message Error WeakReference Proxy nil system first storage ";

/// A VM with the language tests' classes, after `statements`.
fn prepared(statements: &str) -> Vm {
    let mut setup = Setup::default();
    setup.options.class_path.push("tests/language/support".into());
    let mut vm = vm_with(setup, &[]);
    vm.evaluate(statements).unwrap();
    vm
}

/// Damages one of `samples` for each seed, and has `statements` read it from the global Text. They
/// answer whether it was accepted, and must not fail.
fn read_damaged(vm: &mut Vm, samples: &[&str], statements: &str) {
    let mut verdicts = [0, 0];
    for mut random in seeds(1500) {
        let text = damage(random.choice(samples).unwrap(), SPARE_TOKENS, &mut random);
        vm.evaluate(&format!("system global: #Text put: '{text}'")).unwrap();
        let verdict = vm.evaluate(statements).unwrap_or_else(|error| panic!("{error}\n{text}"));
        verdicts[usize::from(verdict.parse::<bool>().unwrap())] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}

#[test]
fn a_damaged_request_gets_a_reply() {
    let mut vm = prepared(
        "system global: #Table put: (ExportTable new export: Tally new as: 'tally' allowing: nil)",
    );
    let requests = [
        "somlab/1 call s5:tally s5:echo: a1 a6 i-1 s3:a b y2:+  a2 c100 d2.5 x5:tally n",
        "somlab/1 call s5:tally s4:add: a1 i2",
    ];
    let statements = "| reply | reply := Table replyTo: Text.
        (reply beginsWith: 'error s') ifTrue: [ false ] ifFalse: [ (reply beginsWith: 'ok ') or: [ reply ] ]";
    read_damaged(&mut vm, &requests, statements);
}

#[test]
fn a_damaged_reply_is_a_remote_error() {
    let replies = ["ok a5 i-1 s3:a b a2 c100 d2.5 x1:p t", "error s10:ZeroDivide s2:no"];
    let statements =
        "[ (RemoteConnection over: (ScriptedSocket new replies: { Text })) at: 'p'. true ]
        on: RemoteError do: [ :error | false ]";
    read_damaged(&mut prepared("nil"), &replies, statements);
}

#[test]
fn a_damaged_store_with_a_right_checksum_is_a_store_error() {
    let mut vm = prepared("nil");
    let store = vm
        .evaluate(
            "| cons | cons := Cons new.
            ObjectStore encode: (cons head: 'a b' tail: { cons. 1 << 70. 0.5. $c. Cons. Vector with: #d.
                Set new add: cons; add: 1; yourself. Dictionary new at: 'key' put: cons; yourself.
                Hashtable new at: cons put: 2; yourself. DynamicObject new colour: #red })",
        )
        .unwrap();
    let statements = "| text | text := Text + '\\n'.
        text := text + 'checksum ' + (ObjectStore checksumOf: text upTo: text length) + '\\n'.
        [ ObjectStore decode: text. true ] on: StoreError do: [ :error | false ]";
    read_damaged(&mut vm, &[store.split_once("\nchecksum").unwrap().0], statements);
}

#[test]
fn keys_of_any_class_load_or_are_a_store_error() {
    let key = "Key = ( | name | name: text = ( name := text ) hashcode = ( ^ name length ) )";
    let mut vm = vm_with(Setup::default(), &[key]);
    assert_eq!(vm.evaluate("Set new = Key new").unwrap(), "false");
    let statements = "| key table | key := Key new name: 'a'. table := Hashtable new at: key put: 1; yourself.
        key name: nil.
        [ ObjectStore decode: (ObjectStore encode: table) ] on: StoreError do: [ :error | error messageText ]";
    assert!(vm.evaluate(statements).unwrap().contains("a key cannot be compared: Nil does not"));
}

#[test]
fn a_damaged_claim_or_experiment_is_refused_with_its_name_or_planned() {
    const SPARE: &str = r#"0 -1 1e999 nan 4294967296 [ ] [] { } {} , = " "" \ é true "all" "{,}" "{1,2}x" "a:" ["time"] ["pause"] [[part]] [[claim.test]] "#;
    let (claims, registry) = (files_in("workloads/claims", "toml"), Registry::standard());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml").display().to_string();
    let mut verdicts = [0, 0];
    for mut random in seeds(1000) {
        std::fs::write(&path, damage(&random.choice(&claims).unwrap().1, SPARE, &mut random))
            .unwrap();
        let refusal = ClaimFile::find(&path, somlab_workloads::Effort::Quick, &registry).err();
        verdicts[usize::from(refusal.is_some())] += 1;
        assert!(
            refusal.is_none_or(
                |error| error.exit_status() == 2 && error.to_string().starts_with(&path)
            )
        );
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}
