//! Layer 6: classes and methods. It loads them, looks selectors up in them, and changes them.
//!
//! [`Classes`] is its state. It allocates nothing on the heap, and runs no Smalltalk. It keeps no
//! cache and no compiled code either: whoever does so listens for the [`Event`]s that it posts.

mod assumptions;
mod change;
mod definition;
mod editing;
mod footprint;
mod intrinsics;
mod kernel;
mod key;
mod known;
mod library;
mod loader;
mod lookup;
mod method;
mod routines;
mod smalltalk;
mod table;
mod upgrade;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(crate) use assumptions::{Assumption, Dependents};
pub use change::Change;
pub(crate) use change::Event;
pub(crate) use footprint::COMPILED_METHOD_BYTES;
pub(crate) use kernel::INTERNAL_CLASS;
pub(crate) use key::Reach;
pub use key::{Key, Selector};
pub(crate) use method::{Body, Method, PrimitiveId};
pub(crate) use routines::Routine;
pub use routines::{Answer, LookupRoutine, Request};
pub(crate) use smalltalk::Reshaped;
pub(crate) use table::{Class, ClassTable};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Dialect, Error, Optimizations, Options, Symbol, Symbols};
use crate::object::{ClassId, Family, MethodId};

/// Takes the names of a class and of a method that it declares `primitive`.
pub(crate) type FindPrimitive = fn(&str, &str) -> Option<PrimitiveId>;

/// The [`ClassTable`], with all that is needed to add to it and to change it.
pub(crate) struct Classes {
    table: ClassTable,
    pub dialect: Dialect,
    pub symbols: Symbols,
    /// The name of the program's link to the VM: `system`, or `Smalltalk`.
    pub system: Symbol,
    /// The classes of the integers beyond 63 bits, positive and negative.
    pub large_integers: [ClassId; 2],
    /// The globals that stand for them.
    pub class_variables: FxHashSet<Symbol>,
    /// For the selector of a primitive, the one under which its statements lie.
    fallback_selectors: FxHashMap<Symbol, Symbol>,
    pub intrinsics: intrinsics::Intrinsics,
    pub library: library::Library,
    pub routines: BTreeMap<String, Rc<dyn LookupRoutine>>,
    pub footprint: footprint::Footprint,
    pub tallies: Tallies,
    /// Posted, and not yet handed to the listeners.
    events: Vec<Event>,
    /// The names that have come to stand for another class, and whose globals are still the old one.
    pub rebound_names: Vec<Symbol>,
    sources: Vec<(String, String)>,
    class_path: Vec<PathBuf>,
    files_by_class: OnceCell<FxHashMap<String, PathBuf>>,
    optimizations: Optimizations,
    find_primitive: FindPrimitive,
}

#[derive(Default)]
pub(crate) struct Tallies {
    pub lookups: u64,
    pub routine_runs: u64,
    pub routine_answers_read: u64,
    /// What `system totalCompilationTime` answers.
    pub compile_time: Duration,
}

impl Classes {
    /// Loads the kernel classes.
    pub fn new(options: Options, find_primitive: FindPrimitive) -> Result<Self, Error> {
        let (mut symbols, dialect) = (Symbols::new(), options.dialect);
        let mut classes = Self {
            table: ClassTable::default(),
            intrinsics: intrinsics::Intrinsics::new(&mut symbols, dialect),
            library: library::Library::new(&mut symbols, dialect),
            dialect,
            system: if dialect == Dialect::Som {
                Symbol::SYSTEM
            } else {
                symbols.intern("Smalltalk")
            },
            large_integers: [ClassId::INTEGER; 2],
            class_variables: FxHashSet::default(),
            fallback_selectors: FxHashMap::default(),
            symbols,
            routines: BTreeMap::new(),
            footprint: footprint::Footprint {
                is_limited: options.sandbox.is_some(),
                ..Default::default()
            },
            tallies: Tallies::default(),
            events: Vec::new(),
            rebound_names: Vec::new(),
            sources: options.sources,
            files_by_class: OnceCell::new(),
            class_path: options.class_path,
            optimizations: options.optimizations,
            find_primitive,
        };
        // A symbol's index is its hash, so the order of interning shows in programs.
        for name in ["nil", "true", "false"] {
            classes.symbols.intern(name);
        }
        classes.add_standard_routines();
        classes.load_kernel()?;
        Ok(classes)
    }

    pub fn post(&mut self, event: Event) {
        self.events.push(event);
    }

    #[inline(always)]
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Whether `ifNil:` and its kin mean for the class what their inlined code does.
    #[inline]
    pub fn has_known_nil_controls(&mut self, class: ClassId) -> bool {
        self.intrinsics.has_known_nil_controls(&self.table, &self.symbols, class)
    }
}

impl Classes {
    pub(crate) fn class_name(&self, class: ClassId) -> &str {
        self.symbols.text(self.table[class].name)
    }

    /// Runs `work`, and adds its time to what `system totalCompilationTime` answers.
    pub(crate) fn compiling<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.tallies.compile_time += start.elapsed();
        result
    }

    pub(crate) fn method_name(&self, method: MethodId) -> String {
        let method = &self.table[method];
        format!("{}>>{}", self.class_name(method.holder), self.symbols.text(method.selector))
    }

    /// Whether its instances are nothing but their fields and elements.
    pub(crate) fn is_ordinary(&self, class: ClassId) -> bool {
        match self.table[class].family {
            Family::Plain | Family::Array => class.allows_new() && class != ClassId::SYSTEM,
            Family::Bytes | Family::Text => true,
            Family::Builtin | Family::Internal => false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_integer(&self, class: ClassId) -> bool {
        class == ClassId::INTEGER || self.large_integers.contains(&class)
    }

    /// Whether a program can reach the class by its name.
    pub(crate) fn is_named(&self, class: ClassId) -> bool {
        let name = self.table[class].name;
        [name, self.library.private_name(name)]
            .into_iter()
            .any(|it| self.table.named(it) == Some(class))
    }
}

impl Deref for Classes {
    type Target = ClassTable;

    #[inline(always)]
    fn deref(&self) -> &ClassTable {
        &self.table
    }
}

impl DerefMut for Classes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut ClassTable {
        &mut self.table
    }
}
