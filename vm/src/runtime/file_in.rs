//! Carries out a file of Smalltalk-80, an item at a time.
//!
//! This layer runs no Smalltalk. It makes the definitions, and stops whenever there is a method to run.
//! The library's FileIn runs that, and asks for more. What needs a class that is missing lies dormant
//! until the class is defined.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

use super::Runtime;
use crate::base::{Error, Symbol};
use crate::classes::Reshaped;
use crate::heap::{Outcome, Root, Trap};
use crate::object::{ClassId, MethodId};
use crate::syntax::{Definition, Item, MethodSyntax, Name, Script, Step};

#[derive(Default)]
pub(crate) struct FileIns {
    open: Slab<FileIn>,
    /// By the name of the class that they lack.
    dormant: FxHashMap<Symbol, Vec<Item>>,
    /// The missing names that the library has had its chance to bind.
    sought: FxHashSet<Symbol>,
    pub last_defined: Option<ClassId>,
}

struct FileIn {
    items: VecDeque<Item>,
    /// Each class that it has found missing.
    lacked: Vec<Symbol>,
}

/// What the library must do before a file can go on.
pub(crate) enum Request {
    Run(MethodId),
    /// Read this global, which may be another name for a class.
    Seek(Symbol),
    /// Have `Upgrade` carry out the next item, since instances must be converted.
    Upgrade,
    End,
}

enum Progress {
    Done(Option<MethodId>),
    Lacks(Name),
    NeedsUpgrade,
}

fn no_such_file() -> Trap {
    Trap::failed("that file is not being read")
}

impl Runtime {
    /// Answers a handle for it.
    pub(crate) fn open_file_in(&mut self, script: Script) -> Result<usize, Error> {
        script.warnings.iter().try_for_each(|warning| self.warn(warning))?;
        Ok(self.file_ins.open.insert(FileIn { items: script.items.into(), lacked: Vec::new() }))
    }

    /// `was_true` tells what the last method that was run answered.
    pub(crate) fn advance_file_in(&mut self, handle: usize, was_true: bool) -> Outcome<Request> {
        loop {
            let file = self.file_ins.open.get_mut(handle).ok_or_else(no_such_file)?;
            let Some(mut item) = file.items.pop_front() else {
                let lacked = self.file_ins.open.remove(handle).lacked;
                lacked.into_iter().try_for_each(|name| self.warn_of_dormant(name))?;
                return Ok(Request::End);
            };
            if let Step::AddMethods { is_conditional, .. } = &mut item.step
                && std::mem::take(is_conditional)
                && !was_true
            {
                continue;
            }
            let request = match self.carry_out(handle, &item)? {
                Progress::Done(None) => continue,
                Progress::Done(Some(method)) => return Ok(Request::Run(method)),
                Progress::NeedsUpgrade => Request::Upgrade,
                Progress::Lacks(name) if self.file_ins.sought.insert(name.symbol) => {
                    Request::Seek(name.symbol)
                }
                Progress::Lacks(name) => {
                    let dormant = self.file_ins.dormant.entry(name.symbol).or_default();
                    self.file_ins.open[handle]
                        .lacked
                        .extend(dormant.is_empty().then_some(name.symbol));
                    dormant.push(item);
                    continue;
                }
            };
            self.file_ins.open[handle].items.push_front(item);
            return Ok(request);
        }
    }

    /// Carries out the item that needed an upgrade. Answers its class, and the classes that it leaves behind.
    pub(crate) fn upgrade_in_file(
        &mut self,
        handle: usize,
    ) -> Outcome<(Option<ClassId>, Vec<ClassId>)> {
        let item = self.file_ins.open.get_mut(handle).and_then(|file| file.items.pop_front());
        let Some(item @ Item { class: Some(_), step: Step::Define(_), .. }) = item else {
            return Err(no_such_file());
        };
        match self.define_item(&item, true)? {
            Ok(Reshaped::Done(class, retired)) => Ok((Some(class), retired)),
            _ => Err(no_such_file()),
        }
    }

    fn class_called(&mut self, name: Name) -> Result<Option<ClassId>, Error> {
        let value = self.globals.get(&name.symbol).and_then(Root::get);
        let class =
            match value.and_then(ClassId::described_by).filter(|class| !class.is_metaclass()) {
                Some(class) => Some(class),
                None => self.classes.load_class(name.symbol)?,
            };
        Ok(class.map(|class| self.classes.present_version(class)))
    }

    fn carry_out(&mut self, handle: usize, item: &Item) -> Result<Progress, Error> {
        let class = match (item.class, &item.step) {
            (None, _) => ClassId::NIL,
            (Some(name), Step::Define(_)) => {
                return Ok(match self.define_item(item, false)? {
                    Err(missing) => Progress::Lacks(missing),
                    Ok(Reshaped::InUse) => Progress::NeedsUpgrade,
                    Ok(Reshaped::Done(..)) => {
                        let woken = self.file_ins.dormant.remove(&name.symbol).unwrap_or_default();
                        let items = &mut self.file_ins.open[handle].items;
                        woken.into_iter().rev().for_each(|item| items.push_front(item));
                        Progress::Done(None)
                    }
                });
            }
            (Some(name), _) => match self.class_called(name)? {
                Some(class) => class,
                None => return Ok(Progress::Lacks(name)),
            },
        };
        Ok(Progress::Done(match &item.step {
            Step::Define(_) => None,
            Step::Note { key, text } => self.classes.set_note(class, key, text).map(|()| None)?,
            Step::AddMethods { methods, category, .. } => {
                for (side, methods) in [class, class.metaclass()].into_iter().zip(methods) {
                    for syntax in methods {
                        self.add_method(side, syntax)?;
                        category.iter().try_for_each(|it| self.classify(side, syntax, it))?;
                    }
                }
                None
            }
            Step::UseTraits(uses) => {
                for (side, uses) in [class, class.metaclass()].into_iter().zip(uses) {
                    for used in uses {
                        let Some(source) = self.class_called(used.name)? else {
                            return Ok(Progress::Lacks(used.name));
                        };
                        self.classes.use_trait(side, source, used, &item.source)?;
                    }
                }
                None
            }
            Step::Run(statements) => {
                let holder = if item.class.is_some() { class.metaclass() } else { class };
                Some(self.classes.new_method(holder, statements)?)
            }
            Step::Initialize => {
                let selector = self.classes.symbols.intern("initialize");
                self.classes[class.metaclass()].methods.get(&selector).copied()
            }
        }))
    }

    /// The inner error is the name of a class that is missing.
    fn define_item(
        &mut self,
        item: &Item,
        may_replace: bool,
    ) -> Result<Result<Reshaped, Name>, Error> {
        let (Some(name), Step::Define(definition)) = (item.class, &item.step) else {
            unreachable!("it is a definition")
        };
        let is_class = |parent: &Name| self.classes.symbols.text(parent.symbol) != "nil";
        let needed =
            definition.superclass.map_or(Some(name), |parent| Some(parent).filter(is_class));
        let found = needed.map(|needed| Ok::<_, Error>(self.class_called(needed)?.ok_or(needed)));
        let found = match found.transpose()?.transpose() {
            Ok(found) => found,
            Err(missing) => return Ok(Err(missing)),
        };
        let old =
            if definition.superclass.is_some() { self.classes.named(name.symbol) } else { found };
        let reshaped =
            self.classes.reshape((name, definition, &item.source), old, found, may_replace);
        self.rebind_names();
        if let Ok(Reshaped::Done(class, _)) = reshaped {
            self.file_ins.last_defined = Some(class);
        }
        reshaped.map(Ok)
    }

    fn add_method(&mut self, class: ClassId, syntax: &Rc<MethodSyntax>) -> Result<(), Error> {
        for name in &syntax.tree.assigned_fields {
            let text = self.classes.symbols.text(name.symbol);
            if !text.starts_with(char::is_uppercase)
                && !self.classes[class].fields.contains(&name.symbol)
                && self.classes.shared_variable(class, name.symbol).is_none()
            {
                let place = syntax.source.place(name.position);
                self.warn(&format!("{place}: `{text}` is not declared, and so is a global"))?;
            }
        }
        let method = self.classes.new_method(class, syntax)?;
        self.classes.set_method(class, syntax.selector, Some(method));
        Ok(())
    }

    /// The library's ClassDescription reads these notes, of which both sides share one table.
    fn classify(
        &mut self,
        side: ClassId,
        method: &MethodSyntax,
        category: &str,
    ) -> Result<(), Error> {
        let prefix = if side.is_metaclass() { "class>>" } else { ">>" };
        let key = format!("{prefix}{}", self.classes.symbols.text(method.selector));
        self.classes.set_note(side, &key, category)
    }

    /// Says why a class that some file defines is not there.
    pub(crate) fn why_missing(&self, class: Symbol) -> Option<String> {
        self.file_ins.dormant.values().flatten().find_map(|item| {
            let Step::Define(Definition { superclass: Some(parent), .. }) = item.step else {
                return None;
            };
            let (place, parent) =
                (item.source.place(parent.position), self.classes.symbols.text(parent.symbol));
            (item.class?.symbol == class)
                .then(|| format!("{place}: its superclass {parent} is not defined"))
        })
    }

    fn warn_of_dormant(&mut self, missing: Symbol) -> Result<(), Error> {
        let is_defined = self.why_missing(missing).is_some();
        let items = self.file_ins.dormant.get(&missing).into_iter().flatten();
        let mut warnings: Vec<(String, String)> = Vec::new();
        for (item, class) in items.filter_map(|item| Some((item, item.class?))) {
            let [name, missing] = [class.symbol, missing].map(|it| self.classes.symbols.text(it));
            let what = match &item.step {
                Step::Define(Definition { superclass: Some(_), .. }) => {
                    format!("{name} is left out until its superclass {missing} is defined")
                }
                Step::UseTraits(_) if name != missing => {
                    format!("{name} lacks the trait {missing}, which is not defined")
                }
                _ if is_defined => continue,
                _ => format!("the additions to {missing} are left out until it is defined"),
            };
            if warnings.last().is_none_or(|last| last.1 != what) {
                warnings.push((item.source.place(class.position), what));
            }
        }
        warnings.iter().try_for_each(|(place, what)| self.warn(&format!("{place}: {what}")))
    }

    fn warn(&mut self, text: &str) -> Result<(), Error> {
        Ok(self.write_error(format!("warning: {text}\n").as_bytes())?)
    }
}
