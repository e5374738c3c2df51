//! `somlab repl`.

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal, Write};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};
use somlab_vm::{Error, Vm};

const HISTORY_FILE: &str = ".somlab_history";

pub fn listen(vm: &mut Vm) -> Result<(), Error> {
    if io::stdin().is_terminal() { converse(vm) } else { read_pipe(vm) }
}

/// Answers whether the input ran without an error.
fn respond(vm: &mut Vm, input: &str) -> Result<bool, Error> {
    match vm.interact(input) {
        Ok(value) => writeln!(io::stdout(), "{value}").map(|()| true).map_err(Into::into),
        Err(Error::Reported) => Ok(false),
        Err(error @ (Error::Exit(_) | Error::Output(_) | Error::HeapCorrupt(_))) => Err(error),
        Err(error) => writeln!(io::stderr(), "error: {error}").map(|()| false).map_err(Into::into),
    }
}

/// Goes on after an error, as at a terminal, but then ends with status 1.
fn read_pipe(vm: &mut Vm) -> Result<(), Error> {
    let (mut input, mut has_failed) = (String::new(), false);
    for line in io::stdin().lock().lines() {
        input += &line.map_err(|error| Error::Source(format!("standard input: {error}")))?;
        input.push('\n');
        if input.trim_start_matches('\u{feff}').trim().is_empty() {
            input.clear();
        } else if !vm.needs_more(&input) {
            has_failed |= !respond(vm, &std::mem::take(&mut input))?;
        }
    }
    has_failed |= !input.is_empty() && !respond(vm, &input)?;
    if has_failed { Err(Error::Exit(1)) } else { Ok(()) }
}

fn converse(vm: &mut Vm) -> Result<(), Error> {
    let terminal = |error: ReadlineError| Error::Source(format!("the terminal: {error}"));
    let config =
        Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::<_, FileHistory>::with_config(config).map_err(terminal)?;
    let prompt = format!("{}> ", vm.dialect());
    let vm = RefCell::new(vm);
    editor.set_helper(Some(Helper(&vm)));
    // History is a convenience: a first run has none, and a home may be read-only.
    let history = std::env::home_dir().unwrap_or_default().join(HISTORY_FILE);
    _ = editor.load_history(&history);
    writeln!(
        io::stdout(),
        "somlab {}. Type statements or a class; Tab completes, and Ctrl-D ends.",
        env!("CARGO_PKG_VERSION")
    )?;
    loop {
        match editor.readline(&prompt) {
            Ok(input) if input.trim().is_empty() => {}
            Ok(input) => {
                _ = editor.append_history(&history);
                respond(&mut vm.borrow_mut(), &input)?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(terminal(error)),
        }
    }
}

struct Helper<'a, 'vm>(&'a RefCell<&'vm mut Vm>);

impl Completer for Helper<'_, '_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..end]
            .trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_')
            .len();
        Ok((
            start,
            if start == end { Vec::new() } else { self.0.borrow().completions(&line[start..end]) },
        ))
    }
}

impl Validator for Helper<'_, '_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if self.0.borrow().needs_more(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::hint::Hinter for Helper<'_, '_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Helper<'_, '_> {}
impl rustyline::Helper for Helper<'_, '_> {}
