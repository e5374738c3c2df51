//! The class library inside the binary.
//!
//! A class on the class path comes before the embedded one of that name. So that this cannot break
//! the library, each of its classes also has a private name, and they name one another by those.

use std::collections::BTreeMap;
use std::rc::Rc;

use include_dir::{Dir, File, include_dir};
use rustc_hash::FxHashMap;

use crate::base::{Dialect, Symbol, Symbols};
use crate::object::{ClassId, KERNEL};
use crate::syntax::{Folder, Notation, Source};

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/library");
const PRIVATE_PREFIX: &str = "somlab.";

fn files(folder: Folder) -> impl Iterator<Item = &'static File<'static>> {
    let name = match folder {
        Folder::Kernel => "kernel",
        Folder::Additions => "additions",
        Folder::Runtime => "runtime",
        Folder::Reflection => "reflection",
    };
    LIBRARY.get_dir(name).into_iter().flat_map(Dir::files)
}

fn smalltalk_files() -> Vec<&'static File<'static>> {
    LIBRARY.get_dir("st80").into_iter().flat_map(Dir::dirs).flat_map(Dir::files).collect()
}

fn text(file: &'static File) -> &'static str {
    file.contents_utf8().expect("the library is UTF-8")
}

fn class_name(file: &'static File) -> &'static str {
    file.path().file_stem().and_then(|stem| stem.to_str()).expect("a class has a name")
}

pub(super) fn sources(folder: Folder) -> impl Iterator<Item = Rc<Source>> {
    files(folder).map(move |file| Source::embedded(folder, file.path(), text(file), Notation::Som))
}

struct Entry {
    public: Symbol,
    private: Symbol,
    /// Its file in SOM's library.
    som: Option<(Folder, &'static File<'static>)>,
    /// Its files in Smalltalk-80's.
    parts: Vec<&'static File<'static>>,
}

pub(crate) struct Library {
    dialect: Dialect,
    /// The embedded classes, under both of their names.
    entries: FxHashMap<Symbol, Rc<Entry>>,
}

impl Library {
    pub fn new(symbols: &mut Symbols, dialect: Dialect) -> Self {
        let mut entries = FxHashMap::with_capacity_and_hasher(200, Default::default());
        let mut add = |name: &str, som: Option<(Folder, _)>, parts| {
            let public = symbols.intern(name);
            let is_replaceable =
                matches!(som, Some((Folder::Kernel, _))) && is_known_by_index(name);
            let private = if is_replaceable {
                public
            } else {
                symbols.intern(&[PRIVATE_PREFIX, name].concat())
            };
            let entry = Rc::new(Entry { public, private, som, parts });
            entries.extend([(public, entry.clone()), (private, entry)]);
        };
        let (mut parts, mut folders) = (
            BTreeMap::<_, Vec<_>>::new(),
            &[Folder::Kernel, Folder::Runtime, Folder::Reflection][..],
        );
        if dialect == Dialect::St80 {
            folders = &folders[1..];
            let sources = smalltalk_files()
                .into_iter()
                .filter(|file| file.path().extension() == Some("st".as_ref()));
            sources.for_each(|file| parts.entry(class_name(file)).or_default().push(file));
        }
        for &folder in folders {
            for file in files(folder) {
                let name = class_name(file);
                add(name, Some((folder, file)), parts.remove(name).unwrap_or_default());
            }
        }
        parts.into_iter().for_each(|(name, parts)| add(name, None, parts));
        Self { dialect, entries }
    }

    pub fn private_name(&self, name: Symbol) -> Symbol {
        self.entries.get(&name).map_or(name, |entry| entry.private)
    }

    pub fn public_name(&self, name: Symbol) -> Symbol {
        self.entries.get(&name).map_or(name, |entry| entry.public)
    }

    pub fn public_names(&self) -> impl Iterator<Item = Symbol> {
        self.entries.values().map(|entry| entry.public)
    }

    /// What a global's name means in a source. SOM's core classes see the program's own Vector.
    pub fn name_in(&self, source: &Source, holder: ClassId, name: Symbol) -> Symbol {
        match source.folder {
            None => name,
            Some(Folder::Kernel) if holder.is_kernel() && self.dialect == Dialect::Som => name,
            Some(_) => self.private_name(name),
        }
    }

    /// The class's file in SOM's library.
    pub fn source(&self, name: Symbol) -> Option<Rc<Source>> {
        let (folder, file) = self.entries.get(&name)?.som?;
        let notation =
            if self.dialect == Dialect::Som { Notation::Som } else { Notation::Respelled };
        Some(Source::embedded(folder, file.path(), text(file), notation))
    }

    pub fn block_additions(&self) -> Rc<Source> {
        let file = LIBRARY.get_file("additions/Block.som").expect("it is embedded");
        Source::embedded(Folder::Additions, file.path(), text(file), Notation::Som)
    }

    pub fn has_parts(&self, name: Symbol) -> bool {
        self.entries.get(&name).is_some_and(|entry| !entry.parts.is_empty())
    }

    /// The class's files in Smalltalk-80's library.
    pub fn parts(&self, name: Symbol) -> Vec<Rc<Source>> {
        let sources = self.entries[&name].parts.iter().map(|file| {
            let is_hidden =
                ["st80/runtime", "st80/exceptions"].iter().any(|it| file.path().starts_with(it));
            let folder = if is_hidden { Folder::Runtime } else { Folder::Kernel };
            Source::embedded(folder, file.path(), text(file), Notation::GNU)
        });
        sources.collect()
    }
}

fn is_known_by_index(name: &str) -> bool {
    KERNEL.iter().any(|class| class.1 == name)
}
