//! Class variables and pools. Each such variable is a global whose name no source can spell.

use crate::base::{Dialect, Error, Symbol, entries_of};
use crate::classes::table::Shared;
use crate::classes::{Classes, Event, Method};
use crate::compiler::Assignment;
use crate::object::ClassId;
use crate::syntax::{Definition, Source};

impl Classes {
    pub(crate) fn shared(&self, class: ClassId) -> Option<&Shared> {
        self.table[class.instance_side()].shared.as_deref()
    }

    fn shared_mut(&mut self, class: ClassId) -> &mut Shared {
        self.table[class.instance_side()].shared.get_or_insert_default()
    }

    fn inherited(&self, class: ClassId) -> impl Iterator<Item = &Shared> {
        self.table.ancestry(class.instance_side()).filter_map(|class| self.shared(class))
    }

    pub(crate) fn set_note(&mut self, class: ClassId, key: &str, text: &str) -> Result<(), Error> {
        self.check_footprint(key.len() + text.len())?;
        self.footprint.classes += key.len() + text.len() + entries_of::<[String; 2]>(1);
        self.shared_mut(class).notes.insert(key.to_owned(), text.to_owned());
        Ok(())
    }

    /// Variables and pools are only ever added, since running code may use them.
    pub(super) fn add_variables(
        &mut self,
        class: ClassId,
        definition: &Definition,
    ) -> Result<(), Error> {
        let count = |classes: &Self| {
            classes.shared(class).map_or(0, |it| it.variables.len() + it.pools.len())
        };
        let before = count(self);
        for name in definition.variables.iter().map(|name| name.symbol) {
            if self.shared_mut(class).variables.iter().all(|known| known.0 != name) {
                let text =
                    format!("{}.{}.{}", self.class_name(class), self.symbols.text(name), class.0);
                let global = self.symbols.intern(&text);
                self.class_variables.insert(global);
                self.shared_mut(class).variables.push((name, global));
            }
        }
        for pool in definition.pools.iter().map(|name| name.symbol) {
            self.load_class(pool)?;
            if !self.shared_mut(class).pools.contains(&pool) {
                self.shared_mut(class).pools.push(pool);
            }
        }
        // Code that was compiled before took the new names for globals.
        if count(self) > before && self.is_in_use(class) {
            self.post(Event::InlinedControl);
        }
        Ok(())
    }

    /// The global behind a class variable or a pool's variable that the class's methods see.
    pub(crate) fn shared_variable(&self, class: ClassId, name: Symbol) -> Option<Symbol> {
        let own = |shared: &Shared| shared.variables.iter().find(|it| it.0 == name).map(|it| it.1);
        let of_pool = |&pool: &Symbol| self.inherited(self.table.named(pool)?).find_map(own);
        self.inherited(class).find_map(|it| own(it).or_else(|| it.pools.iter().find_map(of_pool)))
    }

    /// The global that a name in a method's source stands for.
    pub(crate) fn global_in(&self, method: &Method, source: &Source, name: Symbol) -> Symbol {
        let bound = method.bindings.iter().find(|binding| binding.0 == name).map(|it| it.1);
        (bound.or_else(|| self.shared_variable(method.holder, name)))
            .unwrap_or_else(|| self.library.name_in(source, method.holder, name))
    }

    pub(crate) fn assignment_in(
        &self,
        method: &Method,
        source: &Source,
        name: Symbol,
    ) -> Assignment {
        if self.dialect == Dialect::Som {
            return Assignment::Global { system: self.system, name };
        }
        let global = self.global_in(method, source, name);
        let mut pools = self.inherited(method.holder).flat_map(|shared| &shared.pools);
        match self.symbols.find("assignGlobal:put:") {
            Some(selector) if global == name && pools.any(|&it| self.table.named(it).is_none()) => {
                Assignment::ByReceiver(selector)
            }
            _ => Assignment::Global { system: self.system, name: global },
        }
    }
}
