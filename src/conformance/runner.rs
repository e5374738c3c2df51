//! Runs a case: in this process, or in a child, whose crash or hang is then a failure like any other.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::rc::Rc;
use std::time::Duration;

use somlab_strategies::{Registry, SetupError};
use somlab_vm::Dialect;
use somlab_vm::heap::take_unfinished_collection;

use super::case::Case;

/// No case takes more than a few seconds.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(1);
/// How a Rust program ends that panics and unwinds.
const PANIC_STATUS: i32 = 101;
const MOST_ERROR_LINES: usize = 16;

/// Where cases run. A [`Registry`] converts to a runner in this process.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub registry: &'a Registry,
    /// A command that calls [`main`](crate::main) with that registry, to run each case as a child.
    pub executable: Option<&'a Path>,
    /// Whether to make a failing program smaller, which may take half a minute.
    pub shrinks: bool,
}

impl<'a> From<&'a Registry> for Runner<'a> {
    fn from(registry: &'a Registry) -> Self {
        Self { registry, executable: None, shrinks: true }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symptom {
    Verification,
    Crash,
    Hang,
    Error,
    Output,
}

pub(super) struct Failure {
    pub symptom: Symptom,
    pub message: String,
}

impl Failure {
    /// Whether they seem to be one fault, whatever the numbers in them are.
    pub fn is_like(&self, other: &Self) -> bool {
        let cause = |failure: &Self| {
            let cause = failure.message.split_once("likely cause:").unwrap_or_default().1;
            cause.replace(|it: char| it.is_ascii_digit(), "")
        };
        self.symptom == other.symptom && cause(self) == cause(other)
    }

    fn of_error(error: &str, printed: &str) -> Self {
        let error = error.strip_prefix("error: ").unwrap_or(error);
        match (error.starts_with("heap verification failed"), printed.lines().last()) {
            (true, _) => Self { symptom: Symptom::Verification, message: error.to_owned() },
            (_, last) => {
                let after = last.map_or(String::new(), |line| format!("after `{line:.200}`, "));
                Self { symptom: Symptom::Error, message: format!("{after}{error}") }
            }
        }
    }
}

impl Runner<'_> {
    pub(super) fn expect(self, case: &Case, expected: &str) -> Result<(), Failure> {
        let actual = self.output(case)?;
        let lines = |text| str::lines(text).map(Some).chain([None]);
        let mut pairs = lines(&actual).zip(lines(expected)).zip(1..);
        let Some(((actual, expected), line)) = pairs.find(|(pair, _)| pair.0 != pair.1) else {
            return Ok(());
        };
        let [actual, expected] = [actual, expected].map(|text| text.unwrap_or("the end"));
        let message = format!("line {line} is `{actual:.200}`, not `{expected:.200}`");
        Err(Failure { symptom: Symptom::Output, message })
    }

    pub(super) fn output(self, case: &Case) -> Result<String, Failure> {
        let Some(executable) = self.executable else { return run_here(self.registry, case) };
        run_child(executable, case).unwrap_or_else(|error| {
            let message = format!("cannot run {}: {error}", executable.display());
            Err(Failure { symptom: Symptom::Error, message })
        })
    }

    pub(super) fn command_line(self, case: &Case, folder: &Path) -> String {
        let command = self.executable.map_or("somlab".into(), Path::to_string_lossy);
        let arguments = case.arguments(folder);
        let words = [&*command].into_iter().chain(arguments.iter().map(String::as_str));
        shlex::try_join(words).unwrap_or_default()
    }
}

#[derive(Clone, Default)]
struct Captured(Rc<RefCell<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn run_here(registry: &Registry, case: &Case) -> Result<String, Failure> {
    let output = Captured::default();
    let run = || {
        let mut vm = registry.build(&case.setup)?;
        vm.set_output(Box::new(output.clone()));
        vm.set_error_output(Box::new(io::sink()));
        match vm.dialect() {
            Dialect::Som => vm.run_class(&case.main, &[]),
            Dialect::St80 => vm.load_text(&case.file_name(&case.main), case.text()),
        }
        .map_err(SetupError::from)
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        let message = format!("panicked: {text}\n{}", note_on_panic(text));
        Failure { symptom: Symptom::Crash, message: message.trim_end().to_owned() }
    })?;
    let printed = String::from_utf8_lossy(&output.0.take()).into_owned();
    outcome.map_err(|error| Failure::of_error(&error.to_string(), &printed)).map(|()| printed)
}

fn note_on_panic(text: &str) -> String {
    let Some(number) = take_unfinished_collection() else { return String::new() };
    let cause = if text.contains("index") {
        "the collector has followed a word that is no reference: it has scanned bytes, an immediate \
         value or a dead object"
    } else {
        "what the panic says"
    };
    format!("  in collection {number}, before which the heap was sound\n  likely cause: {cause}\n")
}

/// Has a panic in a verified collection say which one that is.
pub(crate) fn explain_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        usual(panic);
        _ = write!(io::stderr(), "{}", note_on_panic(panic.payload_as_str().unwrap_or_default()));
    }));
}

fn run_child(executable: &Path, case: &Case) -> io::Result<Result<String, Failure>> {
    let folder = case.save()?;
    let [out, err] = ["stdout", "stderr"].map(|name| folder.path().join(name));
    let mut command = Command::new(executable);
    command.args(case.arguments(folder.path())).env("RUST_BACKTRACE", "0").stdin(Stdio::null());
    let status = wait(command.stdout(File::create(&out)?).stderr(File::create(&err)?).spawn()?)?;
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (printed, errors) = (read(out)?, read(err)?);
    let lines = errors.trim().lines().filter(|line| !line.contains("RUST_BACKTRACE"));
    let errors = lines.take(MOST_ERROR_LINES).collect::<Vec<_>>().join("\n");
    Ok(match status {
        Some(status) if status.success() => Ok(printed),
        Some(status) if status.code().is_none_or(|code| code == PANIC_STATUS) => {
            let message = format!("crashed ({status}) {errors}").trim_end().to_owned();
            Err(Failure { symptom: Symptom::Crash, message })
        }
        Some(_) => Err(Failure::of_error(&errors, &printed)),
        None => {
            let message = format!("did not end within {} seconds", TIME_LIMIT.as_secs());
            Err(Failure { symptom: Symptom::Hang, message })
        }
    })
}

/// Counts polls, so that being suspended is no time-out.
fn wait(mut child: Child) -> io::Result<Option<ExitStatus>> {
    for _ in 0..TIME_LIMIT.div_duration_f64(POLL) as u64 {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}
