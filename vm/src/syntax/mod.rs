//! Layer 3: source text to syntax trees, with local variables already resolved.
//!
//! It keeps no state but the symbols that it interns. A tree does not depend on any class, so a name
//! that is not local is left for the compiler to take as a field or as a global.

mod definitions;
mod digits;
mod expressions;
mod footprint;
mod lexer;
mod literals;
mod notation;
mod parser;
mod scopes;
mod smalltalk;
mod source;
mod tree;

pub(crate) use definitions::{
    first_name, is_definition, is_unfinished, parse_file, parse_method, parse_statements,
};
pub(crate) use digits::{MAX_INTEGER_BITS, parse_big_integer, parse_digits};
pub(crate) use footprint::{source_bytes, tree_bytes};
pub(crate) use lexer::fingerprint;
pub(crate) use notation::Notation;
pub(crate) use smalltalk::{
    Definition, Item, Script, Shape, Step, TraitUse, parse_script, read_path, read_script,
};
pub use source::read_text;
pub(crate) use source::{Folder, Source, class_file, without_class_extension};
pub(crate) use tree::*;

/// How deep brackets of any kind may nest.
const MAX_NESTING: usize = 1000;
pub(crate) const MAX_ARGUMENTS: usize = 255;
