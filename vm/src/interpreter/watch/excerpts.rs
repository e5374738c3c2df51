//! The text of the program's own methods, and places in it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::recording::{Excerpt, Position};
use crate::compiler::{Form, Op};
use crate::interpreter::sites::CallSite;
use crate::interpreter::{Code, Interpreter};
use crate::object::ClassId;
use crate::syntax::MethodSyntax;

const MOST_BYTES_OF_ONE: usize = 32 << 10;
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Excerpts {
    /// Each with its method, which keeps that address from being used again, and with where it starts.
    all: Vec<(Excerpt, Rc<MethodSyntax>, usize)>,
    by_address: FxHashMap<*const MethodSyntax, usize>,
    bytes: usize,
}

/// Whether it is neither the library's nor the VM's.
pub(super) fn is_programs(vm: &Interpreter, code: &Code) -> bool {
    code.unit.syntax.source.folder.is_none() && !vm.runtime.classes[code.method].is_hidden
}

/// Whether the program's text has that send. The VM adds others, as for a class that is not loaded yet.
pub(super) fn is_written(vm: &Interpreter, site: &CallSite) -> bool {
    let code = &vm.code[site.code];
    let Op::Send(send) = code.bytecode.ops[site.op as usize] else { return false };
    is_programs(vm, code) && matches!(send.form, Form::Plain | Form::Super | Form::Operator(..))
}

/// Tells apart the classes that share a name: an old version, and a subclass that a program has made.
pub(super) fn class_name(vm: &Interpreter, class: ClassId) -> String {
    let classes = &vm.runtime.classes;
    let name = classes.class_name(class);
    let namesakes =
        classes.ancestry(class).skip(1).take_while(|&it| classes.class_name(it) == name);
    let old = if classes.successor(class).is_some() { "old " } else { "" };
    format!("{old}{name}{}", "′".repeat(namesakes.count()))
}

impl Excerpts {
    /// `None` if there is no room for the method's text.
    pub fn position(&mut self, vm: &Interpreter, code: &Code, op: usize) -> Option<Position> {
        let known = self.by_address.get(&Rc::as_ptr(&code.unit.syntax)).copied();
        let excerpt = known.or_else(|| self.add(vm, code))?;
        let (Excerpt { text, .. }, _, start) = &self.all[excerpt];
        let before = (code.bytecode.notes[op].position as usize).checked_sub(*start)?;
        Some(Position { excerpt, offset: text.get(..before)?.chars().count() })
    }

    fn add(&mut self, vm: &Interpreter, code: &Code) -> Option<usize> {
        let syntax = &code.unit.syntax;
        let (source, length) = (&syntax.source, syntax.text().len());
        if length > MOST_BYTES_OF_ONE || self.bytes + length > MOST_BYTES {
            return None;
        }
        // The indentation of the first line belongs to it.
        let start = source.text[..syntax.range.start as usize].trim_end_matches([' ', '\t']).len();
        let excerpt = Excerpt {
            method: vm.runtime.classes.method_name(code.method),
            file: source.name.clone(),
            first_line: syntax.line_of(syntax.range.start)?,
            text: source.text[start..syntax.range.end as usize].trim_end().to_owned(),
        };
        self.bytes += length;
        self.by_address.insert(Rc::as_ptr(syntax), self.all.len());
        self.all.push((excerpt, syntax.clone(), start));
        Some(self.all.len() - 1)
    }

    pub fn select(&self, wanted: impl Iterator<Item = usize>) -> BTreeMap<usize, Excerpt> {
        let mut selected = BTreeMap::new();
        wanted.for_each(|it| _ = selected.entry(it).or_insert_with(|| self.all[it].0.clone()));
        selected
    }
}
