//! Smalltalk-80's forms of file, and what is said of those that are wrong or lack something.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use somlab_strategies::Setup;
use somlab_vm::Vm;

use crate::support::*;

#[derive(Clone, Default)]
struct Warnings(Rc<RefCell<Vec<u8>>>);

impl Write for Warnings {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Warnings {
    fn take(&self) -> String {
        String::from_utf8(self.0.take()).unwrap()
    }
}

fn fresh() -> (Vm, Warnings) {
    let (mut vm, warnings) = (vm_with(smalltalk(Setup::default()), &[]), Warnings::default());
    vm.set_error_output(Box::new(warnings.clone()));
    (vm, warnings)
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("tests/st80/files/{name}")).unwrap()
}

fn first_line_of_error(text: &str) -> String {
    fresh().0.load_text("file", text).unwrap_err().to_string().lines().next().unwrap().to_owned()
}

#[test]
fn a_file_out_reads_the_same_however_its_lines_end() {
    for (start, line_end) in [("", "\r"), ("", "\n"), ("\u{feff}", "\r\n")] {
        let (mut vm, warnings) = fresh();
        vm.load_text("file", &(start.to_owned() + &sample("FileOut.st").replace('\n', line_end)))
            .unwrap();
        assert_eq!(vm.evaluate("Greeter usual greeting").unwrap(), "Hello! you!");
        assert_eq!(vm.evaluate("Greeter category").unwrap(), "Samples-Greeting");
        assert_eq!(
            vm.evaluate("Greeter comment").unwrap(),
            "It's a \"comment that holds anything! Even this: ]"
        );
        assert_eq!(warnings.take(), "");
    }
}

#[test]
fn an_exclamation_mark_is_doubled_only_in_a_file_out() {
    let answer = |literals: &str| {
        fresh().0.evaluate(&format!("!Object methodsFor: 'x'!\nsay ^{literals}! !\n3 say")).unwrap()
    };
    assert_eq!(answer("'a!!', 'b'"), "a!b");
    assert_eq!(answer("'a!!', 'b!'"), "a!!b!");
    assert_eq!(fresh().0.evaluate("'a!!'").unwrap(), "a!!");
}

#[test]
fn brackets_define_and_extend_and_a_scripts_variables_outlast_that() {
    let (mut vm, warnings) = fresh();
    vm.load_text("file", &sample("Brackets.st")).unwrap();
    assert_eq!(
        vm.evaluate("Report printString").unwrap(),
        "#('nobody!' false #either 1 true #ours)"
    );
    assert_eq!(vm.evaluate("Evaluated and: [Account comment = 'Holds money!']").unwrap(), "true");
    assert_eq!(warnings.take(), "");
    let redefined =
        "Object subclass: Account [ | limit balance | ] {account balance. Account instVarNames}";
    assert_eq!(vm.evaluate(redefined).unwrap(), "#(0 #(#limit #balance))");
}

#[test]
fn a_package_loads_in_order_and_an_extension_waits_for_its_class() {
    let (mut vm, warnings) = fresh();
    vm.load(Path::new("tests/st80/files/Shapes")).unwrap();
    let waiting =
        "Morph.extension.st:4:1: the additions to Morph are left out until it is defined\n";
    assert_eq!(warnings.take(), format!("warning: tests/st80/files/Shapes/{waiting}"));
    for (statements, answer) in [
        ("Shape order asArray", "#(#shape #circle)"),
        (
            "{3 asCircle radius. 3 asCircle label. 3 asCircle respondsTo: #rank}",
            "#(93 #Circle false)",
        ),
        ("(Shape new perform: #'!' with: 1) = ('two', String cr, 'lines!!')", "true"),
        ("3 asCircle place", "1"),
        ("{Circle package name. (Circle >> #radius) protocol}", "#(#Shapes #measuring)"),
        ("Shape class protocolNames", "#(#'class initialization' #accessing)"),
        ("Circle comment", "Its superclass comes later in the alphabet. It is \"round\"."),
        ("Object subclass: Morph [ ] Morph new asCircle radius", "200"),
    ] {
        assert_eq!(vm.evaluate(statements).unwrap(), answer);
    }
}

#[test]
fn a_file_tree_and_a_package_of_cuis_load() {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("Pens.package");
    for (path, text) in [
        (
            "Pen.class/properties.json",
            r#"{ "name": "Pen", "super": "Object", "type": "normal", "instvars": ["ink"] }"#,
        ),
        ("Pen.class/README.md", "It's a \"pen\"."),
        ("Pen.class/instance/ink..st", "it's private\nink: amount\n\t^ink := amount"),
        ("Integer.extension/properties.json", r#"{ "name": "Integer" }"#),
        ("Integer.extension/class/filled.st", "*Pens\nfilled\n\t^Pen new ink: 3"),
    ] {
        std::fs::create_dir_all(package.join(path).parent().unwrap()).unwrap();
        std::fs::write(package.join(path), text).unwrap();
    }
    let (mut vm, _) = fresh();
    vm.load(&package).unwrap();
    assert_eq!(vm.evaluate("Pen comment, Integer filled printString").unwrap(), "It's a \"pen\".3");
    let notes = "{Pen package name. (Pen >> #ink:) category size}";
    assert_eq!(vm.evaluate(notes).unwrap(), "#(#Pens 12)");
    let cuis = "'From Cuis'!\n!provides: 'Caps' 1 2!\n!classDefinition: #Cap category: #Caps!\nPen subclass: #Cap!";
    vm.load_text("file", cuis).unwrap();
    assert_eq!(vm.evaluate("Cap new ink: 4").unwrap(), "4");
    let power = "'From Cuis'!\n!Cap methodsFor: 'powers'!\n^ n ^ 2 raisedTo: n! !\n";
    let uses = "{Cap new ^ 3. (Cap >> #^) category}";
    assert_eq!(vm.evaluate(&format!("{power}{uses}")).unwrap(), "#(8 #powers)");
}

#[test]
fn an_initialiser_runs_after_those_of_the_classes_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    for (name, superclass, named) in
        [("A", "Object", "B. C"), ("B", "A", "C"), ("C", "Object", "3")]
    {
        let text = format!(
            "Class {{ #name : #{name}, #superclass : #{superclass} }}
             {name} class >> initialize [ {named}. Order add: #{name} ]"
        );
        std::fs::write(folder.path().join(format!("{name}.class.st")), text).unwrap();
    }
    let (mut vm, _) = fresh();
    vm.evaluate("Order := OrderedCollection new").unwrap();
    vm.load(folder.path()).unwrap();
    assert_eq!(vm.evaluate("Order asArray").unwrap(), "#(#C #A #B)");
}

#[test]
fn what_is_missing_or_unsupported_is_named_and_fails_only_when_reached() {
    let (mut vm, warnings) = fresh();
    let text = "Morph subclass: Button [ press [ ^1 ] ]
Object subclass: Tool [
  <shape: #word>
  absent [ ^Absent new ]
  binding [ ^#{Tool} ]
  numbered [ <primitive: 60> ^#statements ]
  foreign [ <cCall: 'puts' returning: #int args: #(#string)> ]
  sloppy [ ^total := 2 ]
]";
    vm.load_text("file", text).unwrap();
    let places: Vec<_> =
        warnings.take().lines().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect();
    assert_eq!(
        places,
        ["file:3:3:", "file:5:14:", "file:6:14:", "file:7:13:", "file:8:13:", "file:1:17:"]
    );
    assert_eq!(vm.evaluate("{Tool new numbered. Tool new sloppy}").unwrap(), "#(#statements 2)");
    for (statements, why) in [
        ("Button new", "file:1:1: its superclass Morph is not defined"),
        ("Tool new absent", "Absent is not defined"),
        ("Tool new binding", "a binding, `#{Name}`, is not supported"),
        ("Tool new foreign", "another system's primitive is not supported"),
    ] {
        let error = vm.evaluate(statements).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    assert_eq!(vm.evaluate("Object subclass: Morph [ ] Button new press").unwrap(), "1");
}

#[test]
fn a_wrong_file_is_refused_with_its_place() {
    let many_fields: String = (0..1100).map(|number| format!("f{number} ")).collect();
    for (text, error) in [
        ("1 printNl.\r2 +", "2:4: syntax error: expected an expression, but the text ends"),
        ("x := 'open", "1:6: syntax error: this string never ends"),
        ("8r19", "1:1: syntax error: a radix must be from 2 to 36, and each digit less than it"),
        ("37r1", "1:1: syntax error: a radix must be from 2 to 36, and each digit less than it"),
        ("1e99999999", "1:1: syntax error: `99999999` is too large an exponent or scale"),
        (
            "#[1 256]",
            "1:5: syntax error: expected an integer from 0 to 255, or `]`, but found `256`",
        ),
        (
            "Object subclass: A [ B class >> b [ ] ]",
            "1:22: syntax error: expected `A`, whose brackets these are",
        ),
        (
            "Object subclass: #A instanceVariableNames: 'a, b'!",
            "1:44: syntax error: `a,` cannot be a name",
        ),
        (
            "!Object methodsFor: 'x'!\na ^1 ]! !",
            "2:6: syntax error: expected `!` to end the method, but found `]`",
        ),
        ("Class { #superclass : #Object }", "1:1: syntax error: this has no `#name`"),
        (
            "Object extend [ | a | ]",
            "1:1: `Object` is a class of the library, whose superclass and instance variables cannot change",
        ),
        (
            "Array subclass: A [ <shape: #byte> ]",
            "1:17: `A` cannot be indexed in another way than its superclass",
        ),
        (
            "Object subclass: A [ ] A subclass: B [ ] B subclass: A [ ]",
            "1:54: `A` inherits from itself",
        ),
        (
            &format!("Object subclass: A [ | {many_fields} | ]"),
            "1:18: `f1022` is one field too many: a class may have 1022",
        ),
        (&"#(".repeat(2000), "1:1999: syntax error: nested more than 1000 deep"),
    ] {
        assert_eq!(first_line_of_error(text), format!("file:{error}"));
    }
}

#[test]
fn a_program_may_take_over_the_name_of_a_class_that_the_library_goes_on_using() {
    let text = "Object subclass: Association [ ] Object subclass: Error [ ]
        {(Dictionary new at: 1 put: 2; yourself) at: 1. Association new respondsTo: #key. [nil foo] on: Exception do: [:e | 3]}";
    assert_eq!(fresh().0.evaluate(text).unwrap(), "#(2 false 3)");
}

#[test]
fn the_listener_keeps_variables_and_takes_definitions() {
    let (mut vm, _) = fresh();
    assert!(
        vm.needs_more("Object subclass: Pen [")
            && vm.needs_more("'it''s")
            && !vm.needs_more("'\\'")
    );
    for (input, answer) in [
        ("| a | a := 1/2", "1/2"),
        ("Fraction extend [ twice [ ^self * 2 ] ]", "nil"),
        ("a twice", "1"),
    ] {
        assert_eq!(vm.interact(input).unwrap(), answer);
    }
}

/// What it prints on each stream.
fn somlab(arguments: &[&str]) -> [String; 2] {
    let output = Command::new(env!("CARGO_BIN_EXE_somlab")).args(arguments).output().unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn the_command_line_takes_its_dialect_from_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let script = write("a script.ST", "(Smalltalk arguments copyWith: 7 / 2) printNl");
    let class = write("Half.som", "Half = ( run: words = ( (words size / 4) printNl ) )");
    assert_eq!(somlab(&["run", &script, "it's"])[0], somlab(&[&script, "it's"])[0]);
    assert_eq!(somlab(&["run", &script, "it's"])[0], "an Array('it''s' 7/2)\n");
    assert_eq!(somlab(&["run", "--dialect", "st80", &class, "it's"])[0], "1/2\n");
    assert_eq!(
        somlab(&["eval", "--load", "tests/st80/files/FileOut.st", "Greeter usual greeting"])[0],
        "Hello! you!\n"
    );
    write("Misnamed.som", "Quarter = Half ( )");
    let class_path = folder.path().to_str().unwrap();
    assert_eq!(somlab(&["run", "--dialect", "st80", "-cp", class_path, "Quarter"])[0], "1/4\n");
    assert_eq!(somlab(&["eval", "--dialect", "st80", "| a | a _ [:_ | 4]. a value: 3"])[0], "4\n");
    assert_eq!(somlab(&["eval", "7 / 2"])[0], "3\n");
    assert!(somlab(&["run", "--dialect", "som", &script])[1].contains("--dialect som cannot run"));
    assert!(somlab(&["run", "tests/st80/files"])[1].contains("must be in Tonel format"));
    assert!(somlab(&["run", "docs"])[1].contains("this is no package"));
}

#[test]
fn som_says_how_it_spells_a_name_of_smalltalk_80() {
    for (statements, spelling) in [
        ("#(1 2) size", "`length`"),
        (r"7 \\ 2", "`%`"),
        ("OrderedCollection new", "`Vector`"),
        ("1 to: 2 do: [ :each | Transcript showCr: 'a' ]", "`println`"),
        ("'it''s'", r"`\'`"),
        ("16r1F", "decimal digits"),
        ("#(a b)", "a `#` before each"),
        ("WriteStream on: ''", "`WriteStream` is Smalltalk-80; run with"),
    ] {
        let [_, errors] = somlab(&["eval", statements]);
        assert!(errors.contains(spelling) && errors.contains("--dialect st80"), "{errors}");
    }
    for unrelated in ["3 frobnicate", "nil error: 'size'", "3 +"] {
        assert!(!somlab(&["eval", unrelated])[1].contains("st80"));
    }
}
