//! Globals and class objects: the objects that the VM makes when they are first used.

use std::rc::Rc;

use super::Runtime;
use crate::base::{Dialect, Error, Symbol};
use crate::classes::Event;
use crate::heap::{Outcome, Root};
use crate::object::{ClassId, Value};
use crate::syntax::Source;

impl Runtime {
    pub(crate) fn global_root(&mut self, name: Symbol) -> Root {
        self.globals.entry(name).or_insert_with(|| self.heap.new_root()).clone()
    }

    pub(crate) fn set_global(&mut self, name: Symbol, value: Value) {
        let root = self.global_root(name);
        if root.get().is_some_and(|old| old != value) && self.changed_globals.insert(name) {
            self.classes.post(Event::Global(name));
        }
        self.heap.set_root(&root, value);
    }

    pub(crate) fn global(&mut self, name: Symbol) -> Outcome<Option<Value>> {
        if let Some(value) = self.globals.get(&name).and_then(Root::get) {
            return Ok(Some(value));
        }
        // SOM loads a class by a message, which a program can override.
        let loads =
            self.classes.dialect == Dialect::St80 || self.classes.library.public_name(name) != name;
        let value =
            match if loads { self.classes.load_class(name)? } else { self.classes.named(name) } {
                Some(class) => self.class_object(class)?,
                None if self.classes.class_variables.contains(&name) => Value::NIL,
                None if name == self.classes.system => {
                    self.heap.new_permanent(self.classes.header(ClassId::SYSTEM))?.value()
                }
                None => return Ok(None),
            };
        self.set_global(name, value);
        Ok(Some(value))
    }

    /// Defines or replaces the source's class. Answers that class, and the classes that it leaves behind.
    pub(crate) fn define(
        &mut self,
        source: &Rc<Source>,
    ) -> Result<(Option<ClassId>, Vec<ClassId>), Error> {
        let defined = self.classes.define_or_replace(source);
        self.rebind_names();
        defined
    }

    /// Each global is bound again, to the new class's object, when it is next read.
    pub(super) fn rebind_names(&mut self) {
        for name in std::mem::take(&mut self.classes.rebound_names) {
            self.set_global(name, Value::UNBOUND);
        }
    }

    /// Those that are bound, and those of the classes that are or can be loaded. Some come twice.
    pub(crate) fn global_names(&self) -> impl Iterator<Item = Symbol> {
        let bound =
            self.globals.iter().filter(|global| global.1.get().is_some()).map(|global| *global.0);
        bound.chain(self.classes.names()).chain(self.classes.library.public_names())
    }

    #[inline]
    pub(crate) fn class_object(&mut self, class: ClassId) -> Outcome {
        if let Some(object) = self.classes[class].object.as_ref().and_then(Root::get) {
            return Ok(object);
        }
        let object =
            self.heap.new_permanent(self.classes.header(class.metaclass()).with_hash(class.0))?;
        self.classes[class].object = Some(self.heap.new_class_root(object));
        Ok(object.value())
    }
}
