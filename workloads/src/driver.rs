//! Takes a program through its steps in one VM: loading, setting up, and iterations that are checked.

use std::fmt;

use serde::{Deserialize, Serialize};
use somlab_results::{Failure, Status};
use somlab_vm::{Data, Dialect, Error, Vm};

use crate::catalog;
use crate::job::{Program, Timing, Work};

/// What an expression must answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "this must be a Boolean, an integer, a string or an array of those")]
pub(crate) enum Expected {
    Boolean(bool),
    Integer(i64),
    Text(String),
    Array(Vec<Expected>),
}

impl Expected {
    fn to_data(&self) -> Data {
        match self {
            Self::Boolean(value) => Data::Boolean(*value),
            Self::Integer(value) => Data::Integer(*value),
            Self::Text(text) => Data::String(text.clone()),
            Self::Array(all) => Data::Array(all.iter().map(Self::to_data).collect()),
        }
    }

    fn matches(&self, answer: &Data) -> bool {
        match (self, answer) {
            (Self::Text(text), Data::Symbol(name)) => text == name,
            (Self::Array(all), Data::Array(answers)) => {
                all.len() == answers.len() && all.iter().zip(answers).all(|(a, b)| a.matches(b))
            }
            _ => self.to_data() == *answer,
        }
    }
}

/// As a Smalltalk literal.
fn literal(data: &Data) -> String {
    match data {
        Data::Nil => "nil".into(),
        Data::Boolean(value) => value.to_string(),
        Data::Integer(value) => value.to_string(),
        Data::Double(value) => format!("{value:?}"),
        Data::String(text) => quoted(text),
        Data::Symbol(name) => format!("#{name}"),
        Data::Array(all) => format!("#({})", Vec::from_iter(all.iter().map(literal)).join(" ")),
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
}

impl fmt::Display for TestCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)
    }
}

/// The SUnit tests of the classes that a program has defined.
#[derive(Clone, Copy, Default)]
pub struct TestRun<'a> {
    /// Leaves out the tests whose `Class>>selector` lacks this text.
    pub only: Option<&'a str>,
    /// Whether to print neither the failures nor the counts.
    pub is_quiet: bool,
}

impl TestRun<'_> {
    /// It is an error if there are no tests, or if one of them ends the program.
    pub fn run(self, vm: &mut Vm) -> Result<TestCounts, Error> {
        let only = self.only.map(|text| format!("only: {}; ", quoted(text))).unwrap_or_default();
        let quiet = if self.is_quiet { "beQuiet; " } else { "" };
        let answer = vm.evaluate_to_data(&format!("TestRunner new {only}{quiet}run"));
        let answer = answer.map_err(|error| forbid_exit(error, "its tests had ended"))?;
        let elements = if let Data::Array(elements) = &answer { &elements[..] } else { &[] };
        match (elements, self.only) {
            ([Data::Integer(0), Data::Integer(0)], None) => Err(program_error(
                "no test ran: a test is a method `test...` of a subclass of TestCase".into(),
            )),
            ([Data::Integer(0), Data::Integer(0)], Some(text)) => {
                Err(program_error(format!("no test ran whose Class>>selector holds `{text}`")))
            }
            (&[Data::Integer(passed @ 0..), Data::Integer(failed @ 0..)], _) => {
                Ok(TestCounts { passed: passed as u64, failed: failed as u64 })
            }
            _ => Err(program_error(format!("TestRunner answered {}", literal(&answer)))),
        }
    }
}

fn program_error(message: String) -> Error {
    Error::Program { message, backtrace: String::new() }
}

/// A program that quits early must not pass for one that succeeded.
pub fn forbid_exit(error: Error, before: &str) -> Error {
    match error {
        Error::Exit(_) => program_error(format!("{error} before {before}")),
        other => other,
    }
}

pub(crate) struct Driver<'a> {
    program: &'a Program,
    /// How many tests must pass. If the experiment does not say, the first iteration does.
    passes: Option<u64>,
}

impl<'a> Driver<'a> {
    /// Does all that comes before the first iteration, and is not measured.
    pub fn prepare(vm: &mut Vm, program: &'a Program) -> Result<Self, Failure> {
        for path in &program.load {
            let before = format!("{} had loaded", path.display());
            vm.load(path).map_err(|error| run_failure(forbid_exit(error, &before)))?;
        }
        if let Some(statements) = &program.set_up {
            // The value is not wanted, and may be costly to print.
            let statements = format!("[{statements}\n] value. nil");
            vm.evaluate_to_data(&statements).map_err(run_failure)?;
        }
        if program.iterates_a_class() {
            let Program { class, parameters, dialect, .. } = program;
            vm.evaluate(&catalog::set_up_statements(class, parameters, *dialect))
                .map_err(run_failure)?;
        }
        let passes = if let Work::Tests(tests) = &program.work { tests.passed } else { None };
        Ok(Self { program, passes })
    }

    /// One iteration, or the whole of a program that has none of ours.
    pub fn run(&mut self, vm: &mut Vm, iteration: u32) -> Result<(), Failure> {
        // Stored counts of SOM's workloads include the send of `asString` to the answer.
        if self.program.iterates_a_class() && self.program.dialect == Dialect::Som {
            return match vm.evaluate(catalog::ITERATE).map_err(run_failure)?.as_str() {
                "true" => Ok(()),
                other => Err(wrong_answer(iteration, other, "true")),
            };
        }
        self.run_without_printing(vm, iteration)
    }

    /// As `run`, but the check runs no method.
    pub fn run_without_printing(&mut self, vm: &mut Vm, iteration: u32) -> Result<(), Failure> {
        let Program { class, arguments, timing, work, .. } = self.program;
        let mut check = |statements: &str, expected: &Expected| {
            let answer = vm.evaluate_to_data(statements).map_err(run_failure)?;
            match expected.matches(&answer) {
                true => Ok(()),
                false => {
                    Err(wrong_answer(iteration, &literal(&answer), &literal(&expected.to_data())))
                }
            }
        };
        match work {
            Work::Class if *timing == Timing::Iterate => {
                check(catalog::ITERATE, &Expected::Boolean(true))
            }
            Work::Expression { statements, expected } => check(statements, expected),
            Work::Class => may_exit(vm.run_class(class, arguments)),
            Work::Script(path) => may_exit(vm.load(path)),
            Work::Tests(tests) => {
                let run = TestRun { only: tests.only.as_deref(), is_quiet: true };
                let counts = run.run(vm).map_err(run_failure)?;
                let passed = *self.passes.get_or_insert(counts.passed);
                let right = TestCounts { passed, failed: tests.failed };
                if counts == right {
                    return Ok(());
                }
                let message = format!(
                    "in iteration {iteration} the tests gave `{counts}`, not `{right}`; `somlab \
                     test` names the failures, and a program's `tests` says what to expect"
                );
                Err(Failure::new(Status::WrongAnswer, &message))
            }
        }
    }

    pub fn check_checksum(&self, vm: &mut Vm) -> Result<(), Failure> {
        let Some(right) = self.program.checksum else { return Ok(()) };
        let given = vm.evaluate(catalog::CHECKSUM).map_err(run_failure)?;
        if given == right.to_string() {
            return Ok(());
        }
        Err(Failure::new(Status::WrongAnswer, &format!("the checksum is {given}, not {right}")))
    }

    pub fn collect_garbage(&self, vm: &mut Vm) -> Result<(), Failure> {
        let statements = match self.program.dialect {
            Dialect::Som => "system fullGC",
            Dialect::St80 => "Smalltalk garbageCollect",
        };
        vm.evaluate(statements).map(drop).map_err(run_failure)
    }
}

fn wrong_answer(iteration: u32, given: &str, right: &str) -> Failure {
    let message = format!("iteration {iteration} answered {given}, not {right}");
    Failure::new(Status::WrongAnswer, &message)
}

fn may_exit(outcome: Result<(), Error>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.exit_status() != 0 => Err(run_failure(error)),
        _ => Ok(()),
    }
}

pub(crate) fn run_failure(error: Error) -> Failure {
    failure(matches!(error, Error::HeapExhausted { .. }), &error)
}

pub(crate) fn failure(heap_exhausted: bool, error: &impl ToString) -> Failure {
    let status = if heap_exhausted { Status::HeapExhausted } else { Status::Failed };
    Failure::new(status, &error.to_string())
}
