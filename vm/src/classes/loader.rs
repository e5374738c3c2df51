//! Finds and parses classes.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Classes;
use super::definition::Visibility;
use crate::base::{Dialect, Error, Symbol, deeper};
use crate::object::ClassId;
use crate::syntax::{
    ClassSyntax, FileSyntax, Script, Source, class_file, first_name, parse_file, read_path,
    read_script, source_bytes,
};

const NOT_FOUND: &str = "is not a class on the class path or in the library";

/// One load, which may take in superclasses too.
#[derive(Default)]
pub(super) struct Load {
    waiting: FxHashSet<Symbol>,
    /// Applied at the end, since one may extend a class that is still waiting.
    pub extensions: Vec<(ClassSyntax, Rc<Source>)>,
}

impl Classes {
    /// The class of that name, loaded if need be; `None` if no source has it.
    pub(crate) fn load_class(&mut self, name: Symbol) -> Result<Option<ClassId>, Error> {
        let mut load = Load::default();
        let class = self.load_with_ancestors(name, &mut load)?;
        self.finish_load(load).map(|()| class)
    }

    pub(super) fn finish_load(&mut self, load: Load) -> Result<(), Error> {
        let mut extensions = load.extensions.iter();
        extensions.try_for_each(|(syntax, source)| {
            deeper(|| self.extend_class(syntax, source, Visibility::Listed))
        })
    }

    /// An embedded class, whatever the class path holds.
    pub(crate) fn library_class(&mut self, name: &str) -> Result<ClassId, Error> {
        let private = self.library.private_name(self.symbols.intern(name));
        self.load_class(private)?.ok_or_else(|| Error::Source(format!("the library lacks {name}")))
    }

    pub(crate) fn loaded_library_class(&self, name: &str) -> Option<ClassId> {
        self.table.named(self.library.private_name(self.symbols.find(name)?))
    }

    fn load_with_ancestors(
        &mut self,
        name: Symbol,
        load: &mut Load,
    ) -> Result<Option<ClassId>, Error> {
        if let Some(class) = self.table.named(name) {
            return Ok(Some(class));
        }
        let source = self.find_source(name)?;
        let is_embedded = source.as_ref().is_none_or(|source| source.folder.is_some());
        let private = if is_embedded { self.library.private_name(name) } else { name };
        let class = match (self.table.named(private), source) {
            (Some(class), _) => class,
            (None, shared) if is_embedded && self.library.has_parts(name) => {
                load.waiting.insert(private);
                self.load_parts(name, shared, load)?
            }
            (None, None) => return Ok(None),
            (None, Some(source)) => {
                let (syntax, extensions) =
                    self.parse_class(&source, self.library.public_name(name))?;
                load.waiting.insert(private);
                let superclass = self.load_superclass(&syntax, &source, load)?;
                load.extensions
                    .extend(extensions.into_iter().map(|extension| (extension, source.clone())));
                self.add_class(superclass, &syntax, &source)?
            }
        };
        self.table.by_name.extend([(name, class), (private, class)]);
        Ok(Some(class))
    }

    pub(super) fn load_superclass(
        &mut self,
        syntax: &ClassSyntax,
        source: &Source,
        load: &mut Load,
    ) -> Result<Option<ClassId>, Error> {
        let Some(parent) = syntax.superclass else { return Ok(Some(ClassId::OBJECT)) };
        let name = if source.folder.is_some() {
            self.library.private_name(parent.symbol)
        } else {
            parent.symbol
        };
        if self.symbols.text(name) == "nil" {
            return Ok(None);
        }
        if load.waiting.contains(&name) {
            return Err(self.name_error(source, parent, "inherits from itself"));
        }
        let loaded = deeper(|| self.load_with_ancestors(name, load))?;
        loaded.map(Some).ok_or_else(|| self.name_error(source, parent, NOT_FOUND))
    }

    pub(super) fn find_source(&self, symbol: Symbol) -> Result<Option<Rc<Source>>, Error> {
        let name = self.symbols.text(symbol);
        if !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            return Ok(self.library.source(symbol));
        }
        let file = format!("{name}.som");
        if let Some((_, text)) = self.sources.iter().find(|(class, _)| class == name) {
            return Ok(Some(Source::new(file, text)));
        }
        let path = self.class_path.iter().find_map(|folder| class_file(folder, name));
        match path.or_else(|| self.misnamed_file(name)) {
            Some(path) => Source::read(&path).map(Some),
            None => Ok(self.library.source(symbol)),
        }
    }

    /// A Smalltalk-80 system reads whole folders of `.som` files, so there one need not bear its class's name.
    fn misnamed_file(&self, class: &str) -> Option<PathBuf> {
        let folders = self.class_path.iter().filter(|_| self.dialect == Dialect::St80);
        let files = self.files_by_class.get_or_init(|| {
            let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
            let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
            paths.retain(|path| Dialect::of_extension(path) == Some(Dialect::Som));
            paths.sort();
            let named = |path: PathBuf| {
                Some((first_name(&Source::read(&path).ok()?.text).to_owned(), path))
            };
            paths.into_iter().filter_map(named).collect()
        });
        files.get(class).cloned()
    }

    pub(super) fn parse_file(&mut self, source: &Rc<Source>) -> Result<FileSyntax, Error> {
        self.check_room_to_parse(source.text.len())?;
        let file = self.compiling(|classes| parse_file(source, &mut classes.symbols))?;
        self.footprint.classes += source_bytes(source);
        Ok(file)
    }

    /// Takes a file of Smalltalk-80 in any form, or a package.
    pub(crate) fn read_path(&mut self, path: &Path) -> Result<Script, Error> {
        self.check_room_to_parse(path.metadata().map_or(0, |file| file.len() as usize))?;
        self.compiling(|classes| read_path(path, &mut classes.symbols))
    }

    /// If variables `are_lasting`, those between bars at the top are globals.
    pub(crate) fn read_script(
        &mut self,
        name: &str,
        text: &str,
        are_lasting: bool,
    ) -> Result<Script, Error> {
        self.check_room_to_parse(text.len())?;
        self.footprint.classes += text.len();
        self.compiling(|classes| read_script(name, text, &mut classes.symbols, are_lasting))
    }

    pub(super) fn parse_class(
        &mut self,
        source: &Rc<Source>,
        name: Symbol,
    ) -> Result<(ClassSyntax, Vec<ClassSyntax>), Error> {
        let file = self.parse_file(source)?;
        match file.class {
            Some(class) if class.name.symbol == name => Ok((class, file.extensions)),
            other => {
                let message =
                    format!("this file must define the class {}", self.symbols.text(name));
                Err(source.error(other.map_or(0, |class| class.name.position), message))
            }
        }
    }

    pub(super) fn extend_class(
        &mut self,
        syntax: &ClassSyntax,
        source: &Source,
        visibility: Visibility,
    ) -> Result<(), Error> {
        let class = self.load_class(syntax.name.symbol)?;
        let class = class.ok_or_else(|| self.name_error(source, syntax.name, NOT_FOUND))?;
        for (id, side) in [(class, &syntax.instance_side), (class.metaclass(), &syntax.class_side)]
        {
            if let Some(&field) = side.fields.first() {
                return Err(self.name_error(
                    source,
                    field,
                    "cannot be added: `extend` adds only methods",
                ));
            }
            for method in &side.methods {
                let selector = method.selector;
                if visibility == Visibility::Listed {
                    let method = self.new_method(id, method)?;
                    self.set_method(id, selector, Some(method));
                } else if !self.table[id].methods.contains_key(&selector) {
                    let method = self.new_method(id, method)?;
                    self.install(id, selector, method, visibility);
                }
            }
        }
        Ok(())
    }
}
