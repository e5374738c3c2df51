//! Tells the forms of file apart, and puts the files of a package in order.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file_tree::read_class_folder;
use super::folder::{entries, read, refuse};
use super::items::{Item, Script, Step};
use super::script::parse_script;
use super::tonel::{is_tonel, parse_tonel};
use crate::base::{Dialect, Error, Symbol, Symbols, deeper};
use crate::syntax::notation::{Bang, Style};
use crate::syntax::{Node, Notation, Place, Source};

/// Takes a file of any form, or a package's folder.
pub(crate) fn read_path(path: &Path, symbols: &mut Symbols) -> Result<Script, Error> {
    if !path.is_dir() {
        return read_script(&path.display().to_string(), &read(path)?, symbols, false);
    }
    let (mut package, entries) = (Script::default(), entries(path)?);
    if Dialect::of_path(path).is_none() {
        let inner = entries.iter().find(|path| path.is_dir() && Dialect::of_path(path).is_some());
        let advice = inner.map_or("it has no .st file".to_owned(), |inner| {
            format!("name those within it in order, such as {}", inner.display())
        });
        return Err(refuse(path, format_args!("this is no package: {advice}")));
    }
    for entry in entries {
        if entry.is_dir() {
            package.append(read_class_folder(&entry, symbols)?);
        } else if Dialect::of_extension(&entry) == Some(Dialect::St80) {
            let source =
                Source::smalltalk(entry.display().to_string(), &read(&entry)?, Notation::TONEL);
            if !is_tonel(&source.text) {
                let why =
                    "a package's files must be in Tonel format; give any other by its own name";
                return Err(refuse(&entry, why));
            }
            package.append(parse_tonel(&source, symbols)?);
        }
    }
    name_package(&mut package, path);
    Ok(in_loading_order(package, symbols))
}

/// The classes that a folder defines belong to the package of its name.
fn name_package(package: &mut Script, folder: &Path) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let definitions = package.items.iter().filter(|item| matches!(item.step, Step::Define(_)));
    let notes = definitions.map(|item| Item {
        source: item.source.clone(),
        class: item.class,
        step: Step::Note { key: "package", text: name.trim_end_matches(".package").to_owned() },
    });
    let notes: Vec<Item> = notes.collect();
    package.items.extend(notes);
}

/// Takes the text of a file of any form.
pub(crate) fn read_script(
    name: &str,
    text: &str,
    symbols: &mut Symbols,
    are_lasting: bool,
) -> Result<Script, Error> {
    if is_tonel(text.trim_start_matches('\u{feff}')) {
        let file = parse_tonel(&Source::smalltalk(name, text, Notation::TONEL), symbols)?;
        return Ok(in_loading_order(file, symbols));
    }
    let has_returns = text.split('\r').skip(1).any(|line| !line.starts_with('\n'));
    let style =
        Style { bang: if doubles_bangs(text) { Bang::Doubled } else { Bang::Ends }, has_returns };
    parse_script(&Source::smalltalk(name, text, Notation::Smalltalk(style)), symbols, are_lasting)
}

/// A file-out writes each exclamation mark within a string twice, and GNU Smalltalk does not. So a file
/// of chunks is taken for a file-out unless it has a string with a single one.
fn doubles_bangs(text: &str) -> bool {
    let is_file_out =
        text.starts_with("'From ") || text.contains(" stamp: '") || text.contains("Stamp: '");
    if is_file_out || !text.contains("methodsFor:") {
        return is_file_out;
    }
    let mut lexer = crate::syntax::lexer::Lexer::new(text, 0, Notation::GNU);
    let tokens = std::iter::from_fn(|| Some(lexer.next_token().text).filter(|it| !it.is_empty()));
    let mut literals = tokens.filter(|token| token.starts_with('\''));
    literals.all(|literal| !literal.replace("!!", "").contains('!'))
        && text.matches("$!").count() == text.matches("$!!").count()
}

/// For each class, those that must come before it.
type Bases = FxHashMap<Symbol, Vec<Symbol>>;

/// All definitions come first, and initialisers last. Each class comes after those that it builds on.
fn in_loading_order(mut package: Script, symbols: &Symbols) -> Script {
    let mut bases = Bases::default();
    for Item { class, step, .. } in &package.items {
        let Some(class) = class else { continue };
        let bases = bases.entry(class.symbol).or_default();
        match step {
            Step::Define(definition) => {
                bases.extend(
                    definition.superclass.iter().chain(&definition.pools).map(|it| it.symbol),
                );
            }
            Step::UseTraits(uses) => bases.extend(uses.iter().flatten().map(|it| it.name.symbol)),
            _ => {}
        }
    }
    add_what_initialisers_name(&package, symbols, &mut bases);
    let mut depths = FxHashMap::default();
    package.items.sort_by_cached_key(|item| {
        let phase = match item.step {
            Step::Define(_) => 0,
            Step::UseTraits(_) => 2,
            Step::Initialize => 3,
            _ => 1,
        };
        (phase, item.class.map(|class| depth(class.symbol, &bases, &mut depths)))
    });
    package
}

/// An initialiser that names another class probably needs that one initialised, unless it is needed first itself.
fn add_what_initialisers_name(package: &Script, symbols: &Symbols, bases: &mut Bases) {
    for Item { class, step, .. } in &package.items {
        let (Some(class), Step::AddMethods { methods: [_, methods], .. }) = (class, step) else {
            continue;
        };
        let initialisers = methods.iter().filter(|it| symbols.text(it.selector) == "initialize");
        for expression in initialisers.flat_map(|it| &it.tree.expressions) {
            if let Node::Read(Place::Named(name)) = expression.node
                && !builds_on(name, class.symbol, bases)
            {
                bases.entry(class.symbol).or_default().push(name);
            }
        }
    }
}

fn builds_on(class: Symbol, base: Symbol, bases: &Bases) -> bool {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![class]);
    while let Some(next) = waiting.pop() {
        if seen.insert(next) {
            waiting.extend(bases.get(&next).into_iter().flatten());
        }
    }
    seen.contains(&base)
}

fn depth(class: Symbol, bases: &Bases, known: &mut FxHashMap<Symbol, usize>) -> usize {
    if let Some(&depth) = known.get(&class) {
        return depth;
    }
    // So a circle ends.
    known.insert(class, 0);
    let below = bases.get(&class).into_iter().flatten();
    let answer = below.map(|&base| 1 + deeper(|| depth(base, bases, known))).max().unwrap_or(0);
    known.insert(class, answer);
    answer
}
