//! Layer 7: the objects that programs compute with, and the world outside them.
//!
//! [`Runtime`] owns the heap and the classes, and joins the two: it makes numbers, strings, literals,
//! class objects and globals. It cannot see the stack, so it never collects. When the heap is full,
//! an operation returns a trap and has changed nothing, and the interpreter runs it again.

mod data;
mod expect;
mod file_in;
mod globals;
mod host;
mod identity;
mod literals;
mod numbers;
mod reply;
mod sandbox;
mod sockets;
mod strings;
mod text;

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

pub use data::Data;
pub(crate) use file_in::Request;
pub use host::HostClass;
pub(crate) use identity::Becoming;
pub(crate) use literals::array_template;
pub(crate) use numbers::{Number, too_large};
pub(crate) use reply::Reply;
pub(crate) use sockets::{Connection, Socket};
pub(crate) use text::{Text, view_text};

use crate::base::{Error, Optimizations, Options, Sandbox, Symbol, entries_of};
use crate::classes::{Classes, FindPrimitive};
use crate::heap::{Collector, Heap, Root, Trap};
use crate::object::Value;
use crate::syntax::Source;

#[repr(C)]
pub(crate) struct Runtime {
    pub heap: Heap,
    pub classes: Classes,
    pub options: Switches,
    pub globals: FxHashMap<Symbol, Root>,
    /// Those that have had more than one value, and so cannot be taken for constants.
    pub changed_globals: FxHashSet<Symbol>,
    /// Whether the program has ever changed an object's identity or class.
    pub do_classes_change: bool,
    /// By the entry that their closures hold, for the blocks whose class does not tell it.
    pub block_arities: FxHashMap<Value, usize>,
    /// Likewise, where each block of Smalltalk-80 starts, so that it can print itself.
    pub block_places: FxHashMap<Value, (Rc<Source>, u32)>,
    pub host: host::HostObjects,
    pub sockets: sockets::Sockets,
    pub files: Slab<BufWriter<File>>,
    pub file_ins: file_in::FileIns,
    /// Why the last primitive failed whose statements were then run.
    pub last_failure: String,
    pub output: Box<dyn Write>,
    pub error_output: Box<dyn Write>,
    /// The state of `atRandom`. It starts the same, so that runs repeat.
    pub random: u64,
    /// The calls and loop turns that a sandbox has been charged.
    steps: u64,
    /// Whether the program has changed a file, opened a socket or read standard input.
    pub has_had_effects: bool,
}

/// The options that a running program consults.
pub(crate) struct Switches {
    pub optimizations: Optimizations,
    pub probes: bool,
    pub verify_heap: bool,
    pub sandbox: Option<Sandbox>,
    pub arguments: Vec<String>,
}

impl Runtime {
    pub fn new(
        collector: Box<dyn Collector>,
        options: Options,
        find_primitive: FindPrimitive,
    ) -> Result<Self, Error> {
        let Options { optimizations, probes, verify_heap, sandbox, .. } = options;
        let (stdout, arguments) = (io::stdout(), options.arguments.clone());
        let mut runtime = Self {
            heap: Heap::new(collector, &options),
            classes: Classes::new(options, find_primitive)?,
            options: Switches { optimizations, probes, verify_heap, sandbox, arguments },
            globals: FxHashMap::default(),
            changed_globals: FxHashSet::default(),
            do_classes_change: false,
            block_arities: FxHashMap::default(),
            block_places: FxHashMap::default(),
            host: Default::default(),
            sockets: Default::default(),
            files: Slab::new(),
            file_ins: Default::default(),
            last_failure: String::new(),
            output: if stdout.is_terminal() {
                Box::new(stdout)
            } else {
                Box::new(BufWriter::new(stdout))
            },
            error_output: Box::new(io::stderr()),
            random: 0,
            steps: 0,
            has_had_effects: false,
        };
        for (name, value) in [("nil", Value::NIL), ("true", Value::TRUE), ("false", Value::FALSE)] {
            let name = runtime.classes.symbols.intern(name);
            runtime.set_global(name, value);
        }
        Ok(runtime)
    }

    /// The memory of the globals and of the heap's tables.
    pub fn side_bytes(&self) -> usize {
        entries_of::<[usize; 2]>(self.globals.len()) + self.heap.side_bytes()
    }
}

impl Runtime {
    /// Hands the system what the program has written to files.
    pub(crate) fn flush_files(&mut self) -> io::Result<()> {
        self.files.iter_mut().try_for_each(|(_, file)| file.flush())
    }

    pub(crate) fn print_error(&mut self, text: &str) -> Result<(), Trap> {
        Ok(self.write_error(text.as_bytes())?)
    }

    /// Flushes the program's output first, so that the two streams stay in order.
    pub(crate) fn write_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.flush()?;
        self.error_output.write_all(bytes)
    }
}
