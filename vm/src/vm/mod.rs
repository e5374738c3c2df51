//! Layer 11: the VM as its users see it. It assembles the layers, and offers their work as methods.

mod listener;
mod measuring;
mod smalltalk;

use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::base::{Dialect, Error, Options, Tier};
use crate::classes::LookupRoutine;
use crate::heap::{Collector, Root};
use crate::interpreter::Interpreter;
use crate::interpreter::dispatch::Dispatch;
use crate::interpreter::tiering::Jit;
use crate::native::NativeTier;
use crate::object::{ClassId, MethodId, Value};
use crate::primitives;
use crate::runtime::{Data, HostClass, Runtime};
use crate::syntax::{Item, Source, class_file, parse_statements, without_class_extension};

/// A Smalltalk virtual machine. It belongs to the thread that made it.
///
/// It can go on after an `Err`. If a plug-in or a host method panics and the panic is caught, the
/// program was stopped at no consistent point, and every later attempt to run it panics too.
pub struct Vm {
    /// Machine code has its address, so it must not move.
    interpreter: Box<Interpreter>,
    /// Statements that have been compiled, by their text and by whether they are the VM's own.
    statements: FxHashMap<(String, bool), MethodId>,
    /// The interpreter's count of reclamations when those were compiled. A later one may have freed them.
    statements_since: u64,
    /// The value of the statements that ran last.
    subject: Root,
    needs_recovery: bool,
    /// Still set afterwards only if the run has panicked.
    is_running: bool,
}

impl Vm {
    /// Loads the kernel classes. The program's output goes to standard output.
    pub fn new(
        strategy: Box<dyn Dispatch>,
        collector: Box<dyn Collector>,
        options: Options,
    ) -> Result<Self, Error> {
        let jit = match options.tier {
            Tier::Interpreter => None,
            Tier::Native(mut native) => {
                native.has_thread &= !options.in_step && !options.probes;
                Some((Box::new(NativeTier::default()) as Box<dyn Jit>, native))
            }
        };
        let mut runtime = Runtime::new(collector, options, primitives::find)?;
        Ok(Self {
            subject: runtime.heap.new_root(),
            interpreter: Box::new(Interpreter::new(runtime, strategy, jit)?),
            statements: FxHashMap::default(),
            statements_since: 0,
            needs_recovery: false,
            is_running: false,
        })
    }

    pub fn set_output(&mut self, output: Box<dyn Write>) {
        self.interpreter.runtime.output = output;
    }

    pub fn set_error_output(&mut self, output: Box<dyn Write>) {
        self.interpreter.runtime.error_output = output;
    }

    /// Runs statements, which may start with `| locals |`, and answers the `asString` of the last.
    /// Smalltalk-80 takes definitions among them too, and answers the `displayString`.
    pub fn evaluate(&mut self, statements: &str) -> Result<String, Error> {
        self.run_statements(statements)?;
        self.subject_as(if self.dialect() == Dialect::Som { "asString" } else { "displayString" })
    }

    /// As [`evaluate`](Self::evaluate), but sends nothing to the value.
    pub fn execute(&mut self, statements: &str) -> Result<(), Error> {
        self.run_statements(statements)
    }

    /// As [`evaluate`](Self::evaluate), but answers a copy of the value itself.
    pub fn evaluate_to_data(&mut self, statements: &str) -> Result<Data, Error> {
        self.run_statements(statements)?;
        self.interpreter.runtime.to_data(self.subject.get().unwrap_or(Value::NIL)).map_err(|_| {
            plain_error(
                "the value is not nil, a Boolean, a 64-bit number, a string or an Array of those",
            )
        })
    }

    /// Runs a program as SOM does: sends `run:` or `run` to a new instance of the class.
    pub fn run_class(&mut self, name: &str, arguments: &[String]) -> Result<(), Error> {
        self.class_named(name)?;
        let words = std::iter::once(name).chain(arguments.iter().map(String::as_str));
        let words = words.map(|word| self.quoted(word)).collect::<Vec<_>>().join(" ");
        self.set_arguments(arguments);
        self.run_hidden(&match self.dialect() {
            Dialect::Som => format!("system initialize: #({words})"),
            Dialect::St80 => {
                format!("Smalltalk runClass: #{} arguments: #({words})", self.quoted(name))
            }
        })
    }

    /// Defines a class whose instances each own a `T`. A `T` is dropped some time after its object
    /// can no longer be reached, and at the latest with the VM.
    pub fn host_class<T: 'static>(&mut self, name: &str) -> Result<HostClass<'_, T>, Error> {
        self.assert_consistent();
        self.interpreter.runtime.host_class(name)
    }

    /// Lets programs ask for a routine as `#name`.
    pub fn add_lookup_routine(&mut self, name: &str, routine: impl LookupRoutine + 'static) {
        self.interpreter.runtime.classes.add_lookup_routine(name, routine);
    }

    /// A name or a path without the extension of a class's file, if it has that.
    pub fn without_class_extension(file: &str) -> Option<&str> {
        without_class_extension(file)
    }

    /// The file in which a folder has that class.
    pub fn class_file(folder: &Path, class: &str) -> Option<PathBuf> {
        class_file(folder, class)
    }

    fn class_named(&mut self, name: &str) -> Result<ClassId, Error> {
        self.assert_consistent();
        let symbol = self.interpreter.runtime.classes.symbols.intern(name);
        self.interpreter
            .redefining(|runtime| runtime.classes.load_class(symbol))?
            .ok_or_else(|| Error::Source(format!("no class `{name}` is on the class path")))
    }

    fn compile_statements(&mut self, text: &str, is_hidden: bool) -> Result<MethodId, Error> {
        let reclamations = self.interpreter.reclamations;
        if std::mem::replace(&mut self.statements_since, reclamations) != reclamations {
            self.statements.clear();
        }
        let key = (text.to_owned(), is_hidden);
        if let Some(&method) = self.statements.get(&key) {
            return Ok(method);
        }
        self.interpreter.runtime.classes.check_room_to_parse(text.len())?;
        let source = Source::generated("statements", text, self.dialect());
        let syntax =
            parse_statements(&source, &mut self.interpreter.runtime.classes.symbols, false)?;
        let holder = if is_hidden || self.dialect() == Dialect::Som {
            ClassId::OBJECT
        } else {
            ClassId::NIL
        };
        let method = self.interpreter.runtime.classes.new_method(holder, &syntax)?;
        self.interpreter.runtime.classes[method].is_hidden = is_hidden;
        self.interpreter.runtime.classes.charge_source_to(method, &syntax.source);
        self.statements.insert(key, method);
        Ok(method)
    }

    /// Must come before anything reads or writes an object.
    fn assert_consistent(&self) {
        assert!(!self.is_running, "this VM cannot go on: a panic has interrupted its program");
    }

    fn clear_subject(&mut self) {
        self.assert_consistent();
        self.interpreter.runtime.heap.set_root(&self.subject, Value::NIL);
    }

    fn run_statements(&mut self, text: &str) -> Result<(), Error> {
        self.clear_subject();
        // Plain statements are compiled once, however often they are run.
        if self.dialect() == Dialect::St80
            && !self.statements.contains_key(&(text.to_owned(), false))
        {
            let script = self.interpreter.runtime.classes.read_script("statements", text, false)?;
            let is_plain = matches!(script.items[..], [Item { class: None, .. }])
                && script.warnings.is_empty();
            if !is_plain || self.compile_statements(text, false).is_err() {
                return self.file_in(script);
            }
        }
        self.run_to_end(|vm| vm.compile_statements(text, false))
    }

    /// Runs statements of the VM's own, with the last value as `self`.
    fn run_hidden(&mut self, text: &str) -> Result<(), Error> {
        self.run_to_end(|vm| vm.compile_statements(text, true))
    }

    fn subject_as(&mut self, selector: &str) -> Result<String, Error> {
        self.run_hidden(&format!("self {selector}"))?;
        let answer = self.subject.get().and_then(|value| self.interpreter.runtime.text(value));
        answer
            .map(|text| text.to_string())
            .ok_or_else(|| plain_error(&format!("{selector} did not answer a String")))
    }

    /// Source for a class of the library, whatever the program has given its name to.
    fn library_class(&mut self, class: &str) -> String {
        let classes = &mut self.interpreter.runtime.classes;
        let name = classes.library.private_name(classes.symbols.intern(class));
        format!(
            "({} global: #'{}')",
            classes.symbols.text(classes.system),
            classes.symbols.text(name)
        )
    }

    /// Source for a string.
    fn quoted(&self, text: &str) -> String {
        match self.dialect() {
            Dialect::Som => {
                format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'").replace('\r', r"\r"))
            }
            Dialect::St80 => format!("'{}'", text.replace('\'', "''")),
        }
    }

    /// The method is made last, since recovering may free one that nothing holds.
    fn run_to_end(
        &mut self,
        compile: impl FnOnce(&mut Self) -> Result<MethodId, Error>,
    ) -> Result<(), Error> {
        self.assert_consistent();
        if std::mem::take(&mut self.needs_recovery) {
            // The frames of the last run were dropped without unwinding.
            for class in ["Handler", "Processor"] {
                if self.interpreter.runtime.classes.loaded_library_class(class).is_some() {
                    let class = self.library_class(class);
                    self.run_hidden(&format!("{class} recover. self"))?;
                }
            }
        }
        let method = compile(self)?;
        self.is_running = true;
        let result = self.interpreter.run(method, &self.subject);
        self.is_running = false;
        self.needs_recovery = result.is_err();
        self.interpreter.runtime.flush_files()?;
        self.interpreter.runtime.output.flush()?;
        result
    }
}

fn plain_error(message: &str) -> Error {
    Error::Program { message: message.to_owned(), backtrace: String::new() }
}
