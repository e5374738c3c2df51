//! A source text, and positions in it as people read them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Notation;
use crate::base::{Dialect, Error};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// How many characters an error shows on each side of its column.
const SHOWN_CONTEXT: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folder {
    /// SOM's classes, or Smalltalk-80's.
    Kernel,
    /// Our methods on top of those.
    Additions,
    /// Exceptions, processes and the other classes that the VM itself calls.
    Runtime,
    Reflection,
}

#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// The folder of the library inside the binary, if the text is from there.
    pub folder: Option<Folder>,
    pub notation: Notation,
}

/// How systems and editors spell the extension of a class's file.
const EXTENSIONS: [&str; 3] = ["som", "SOM", "Som"];

/// Reads UTF-8, up to a bound that holds for devices and pipes too.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bounded = |length: u64| match length {
        ..=MAX_FILE_BYTES => Ok(length as usize),
        _ => Err(io::Error::other("a file may hold at most 256 MiB")),
    };
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(bounded(file.metadata()?.len())?);
    bounded(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        io::Error::other(format!("line {line} is not UTF-8; save the file in that encoding"))
    })
}

fn clean(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Rc<Self> {
        Rc::new(Self {
            name: name.into(),
            text: clean(text),
            folder: None,
            notation: Notation::Som,
        })
    }

    /// There a carriage return alone ends a line too.
    pub fn smalltalk(name: impl Into<String>, text: &str, notation: Notation) -> Rc<Self> {
        let text = clean(text).replace('\r', "\n");
        Rc::new(Self { name: name.into(), text, folder: None, notation })
    }

    /// Text that a program or its host has made.
    pub fn generated(name: impl Into<String>, text: &str, dialect: Dialect) -> Rc<Self> {
        let (name, notation) = (name.into(), Notation::of_methods(dialect));
        match dialect {
            Dialect::Som => Self::new(name, text),
            Dialect::St80 => Self::smalltalk(name, text, notation),
        }
    }

    pub fn embedded(folder: Folder, path: &Path, text: &str, notation: Notation) -> Rc<Self> {
        let name = format!("library/{}", path.display());
        Rc::new(Self { name, text: text.to_owned(), folder: Some(folder), notation })
    }

    pub fn read(path: &Path) -> Result<Rc<Self>, Error> {
        let text =
            read_text(path).map_err(|why| Error::Source(format!("{}: {why}", path.display())))?;
        Ok(Self::new(path.display().to_string(), &text))
    }

    /// The line and the column of a byte offset, both counted from 1.
    pub fn line_and_column(&self, position: u32) -> (usize, usize) {
        let before = &self.text[..position as usize];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        (line, before.chars().rev().take_while(|&letter| letter != '\n').count() + 1)
    }

    pub fn place(&self, position: u32) -> String {
        let (line, column) = self.line_and_column(position);
        format!("{}:{line}:{column}", self.name)
    }

    /// An error that shows the source line, with a mark under `position`.
    pub fn error(&self, position: u32, message: impl Display) -> Error {
        let (line, column) = self.line_and_column(position);
        let skipped = column.saturating_sub(SHOWN_CONTEXT + 1);
        let shown: String = (self.text.split('\n').nth(line - 1).unwrap_or_default().chars())
            .skip(skipped)
            .take(2 * SHOWN_CONTEXT)
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .collect();
        let (place, indent) = (self.place(position), " ".repeat(column - 1 - skipped));
        Error::Source(format!("{place}: {message}\n    {shown}\n    {indent}^"))
    }
}

/// A name or a path without the extension of a class's file, if it has that.
pub(crate) fn without_class_extension(file: &str) -> Option<&str> {
    file.rsplit_once('.').filter(|(_, end)| EXTENSIONS.contains(end)).map(|(stem, _)| stem)
}

/// The file in which a folder has that class.
pub(crate) fn class_file(folder: &Path, class: &str) -> Option<PathBuf> {
    let mut paths = EXTENSIONS.iter().map(|end| folder.join([class, ".", end].concat()));
    paths.find(|path| path.is_file())
}
