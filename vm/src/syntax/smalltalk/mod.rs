//! Smalltalk-80's tokens, literals and methods, and the forms of file that hold them.
//!
//! Whatever its form, a file becomes a list of [`Item`]s, which are carried out in order.

mod brackets;
mod chunks;
mod file_tree;
mod folder;
mod items;
mod literals;
mod methods;
mod numbers;
mod package;
mod script;
mod tokens;
mod tonel;

pub(crate) use items::{Definition, Item, Script, Shape, Step, TraitUse};
pub(crate) use package::{read_path, read_script};
pub(crate) use script::parse_script;
