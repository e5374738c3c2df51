//! What an interactive listener needs of the VM.

use std::collections::BTreeSet;

use super::Vm;
use crate::base::{Dialect, Error};
use crate::classes::Method;
use crate::object::ClassId;
use crate::syntax::{Source, is_definition, is_unfinished, parse_statements};

impl Vm {
    /// Whether more lines must follow before the text can mean anything.
    pub fn is_unfinished(input: &str) -> bool {
        is_unfinished(input, Dialect::Som)
    }

    /// The same, in this VM's dialect.
    pub fn needs_more(&self, input: &str) -> bool {
        is_unfinished(input, self.dialect())
    }

    /// Takes statements, whose variables last, or a class or extensions, which may replace what is
    /// there. Answers the `printString` of the value.
    pub fn interact(&mut self, input: &str) -> Result<String, Error> {
        self.clear_subject();
        if self.dialect() == Dialect::St80 {
            let script = self.interpreter.runtime.classes.read_script("input", input, true)?;
            self.file_in(script)?;
        } else if is_definition(input) {
            let upgrade = self.library_class("Upgrade");
            self.run_hidden(&format!("{upgrade} replace: {}", self.quoted(input)))?;
        } else {
            self.interpreter.runtime.classes.check_room_to_parse(input.len())?;
            let syntax = parse_statements(
                &Source::new("input", input),
                &mut self.interpreter.runtime.classes.symbols,
                true,
            )?;
            self.run_to_end(|vm| {
                Ok(vm
                    .interpreter
                    .runtime
                    .classes
                    .add_method(Method::from_source(ClassId::OBJECT, syntax)))
            })?;
        }
        self.subject_as("printString")
    }

    /// The names of globals, classes and selectors that start with `prefix`, in order.
    pub fn completions(&self, prefix: &str) -> Vec<String> {
        let selectors = self
            .interpreter
            .runtime
            .classes
            .ids()
            .flat_map(|class| self.interpreter.runtime.classes[class].methods.keys().copied());
        let symbols = self.interpreter.runtime.global_names().chain(selectors);
        let names = symbols
            .map(|symbol| self.interpreter.runtime.classes.symbols.text(symbol))
            .filter(|name| name.starts_with(prefix) && !name.contains('.'));
        // A selector is typed one keyword at a time.
        let first_words = names.filter_map(|name| name.split_inclusive(':').next());
        first_words.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }
}
