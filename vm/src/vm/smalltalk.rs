//! Files code in, for the dialect Smalltalk-80.

use std::path::Path;

use super::Vm;
use crate::base::{Dialect, Error};
use crate::syntax::Script;

impl Vm {
    pub fn dialect(&self) -> Dialect {
        self.interpreter.runtime.classes.dialect
    }

    /// Files in a `.st` file of any form, or a folder of Tonel files: makes its definitions, and runs its
    /// statements and class initialisers. Only Smalltalk-80 has such files.
    pub fn load(&mut self, path: &Path) -> Result<(), Error> {
        self.expect_smalltalk(&path.display().to_string())?;
        let script = self.interpreter.runtime.classes.read_path(path)?;
        self.file_in(script)
    }

    /// As [`load`](Self::load), for the text of a file. Errors call it `name`.
    pub fn load_text(&mut self, name: &str, text: &str) -> Result<(), Error> {
        self.expect_smalltalk(name)?;
        let script = self.interpreter.runtime.classes.read_script(name, text, false)?;
        self.file_in(script)
    }

    /// Sets what `Smalltalk arguments` answers.
    pub fn set_arguments(&mut self, arguments: &[String]) {
        self.interpreter.runtime.options.arguments = arguments.to_vec();
    }

    fn expect_smalltalk(&self, name: &str) -> Result<(), Error> {
        match self.dialect() {
            Dialect::St80 => Ok(()),
            Dialect::Som => {
                Err(Error::Source(format!("{name}: only the dialect st80 can load this")))
            }
        }
    }

    /// Leaves the value of the last statement as the subject.
    pub(super) fn file_in(&mut self, script: Script) -> Result<(), Error> {
        self.clear_subject();
        let handle = self.interpreter.runtime.open_file_in(script)?;
        let loader = self.library_class("FileIn");
        self.run_hidden(&format!("{loader} run: {handle}"))
    }
}
