//! Replaces a class by a new version (ENative's upgrade-for-prototyping).
//!
//! The old class keeps its index and its instances, and gets a lookup routine that converts the
//! receiver. The new class has another index. So the class check that a call site makes anyway tells
//! old instances from new, and no send pays for upgrade. Only methods of the old class, which may
//! still be running, pay: they look for their fields by name.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::Visibility;
use super::loader::Load;
use super::smalltalk::Layout;
use super::{Body, ClassTable, Classes, Event};
use crate::base::{Error, Symbol};
use crate::object::{ClassId, Family, MethodId};
use crate::syntax::{ClassSyntax, Name, Source};

impl ClassTable {
    pub fn present_version(&self, class: ClassId) -> ClassId {
        self[class].upgrade.present.as_ref().map_or(class, |present| present.get())
    }

    /// The present version, if the class has been replaced.
    pub fn successor(&self, class: ClassId) -> Option<ClassId> {
        Some(self.present_version(class)).filter(|&present| present != class)
    }

    /// Whether its instances must move before they can be converted.
    pub fn is_outgrown(&self, class: ClassId) -> bool {
        self.successor(class).is_some_and(|new| self[new].fields.len() != self[class].fields.len())
    }

    /// Makes two classes versions of one, of which `present` is the newest.
    fn join_versions(&mut self, [known, other]: [ClassId; 2], present: ClassId) {
        let shared = self[known].upgrade.present.get_or_insert_with(|| Cell::new(known).into());
        shared.set(present);
        self[other].upgrade.present = self[known].upgrade.present.clone();
    }
}

impl Classes {
    /// Defines or replaces the source's class, and applies its extensions. Answers that class, and
    /// the classes that it leaves behind. If the source is wrong, no class is replaced.
    pub(crate) fn define_or_replace(
        &mut self,
        source: &Rc<Source>,
    ) -> Result<(Option<ClassId>, Vec<ClassId>), Error> {
        let file = self.parse_file(source)?;
        let mut load = Load::default();
        let mut versions = Vec::new();
        let class = file
            .class
            .map(|syntax| self.new_version(&syntax, source, &mut load, &mut versions))
            .transpose()?;
        self.retire(&versions);
        load.extensions
            .extend(file.extensions.into_iter().map(|extension| (extension, source.clone())));
        self.finish_load(load).map(|()| (class, versions.iter().map(|version| version.0).collect()))
    }

    fn new_version(
        &mut self,
        syntax: &ClassSyntax,
        source: &Source,
        load: &mut Load,
        versions: &mut Vec<(ClassId, ClassId)>,
    ) -> Result<ClassId, Error> {
        let name = syntax.name.symbol;
        // A class of the library stays as it is for the library, and only its name is taken over.
        let is_programs = |&old: &ClassId| {
            self.table.is_core(old)
                || self.table.named(self.library.private_name(name)) != Some(old)
                || self.library.private_name(name) == name
        };
        let old = self.table.named(name).filter(is_programs);
        let superclass = self.load_superclass(syntax, source, load)?;
        let family = superclass.map_or(Family::Plain, |parent| self.table[parent].family);
        let problem = match old {
            Some(old) if self.table.is_core(old) => {
                Some("is a kernel class; change it with `extend`")
            }
            Some(old) if self.table[old].family != family => {
                Some("cannot start or stop being an Array")
            }
            Some(old)
                if superclass
                    .is_some_and(|parent| self.table.ancestry(parent).any(|id| id == old)) =>
            {
                Some("inherits from itself")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(self.name_error(source, syntax.name, problem));
        }

        let class = self.add_class(superclass, syntax, source)?;
        let Some(old) = old else {
            self.bind_name(name, class);
            return Ok(class);
        };
        *versions = self.rebuild_below(old, class, source, syntax.name)?;
        Ok(class)
    }

    /// Gives a class another layout. Answers its new version, and the classes that it leaves behind.
    pub(super) fn replace_keeping_methods(
        &mut self,
        old: ClassId,
        layout: &Layout,
        source: &Source,
        at: Name,
    ) -> Result<(ClassId, Vec<ClassId>), Error> {
        let class = self.rebuild(old, layout, source, at)?;
        let versions = self.rebuild_below(old, class, source, at)?;
        self.retire(&versions);
        Ok((class, versions.iter().map(|version| version.0).collect()))
    }

    /// Answers each class with its new version, the given one first.
    fn rebuild_below(
        &mut self,
        old: ClassId,
        class: ClassId,
        source: &Source,
        at: Name,
    ) -> Result<Vec<(ClassId, ClassId)>, Error> {
        let (mut rebuilt, mut newer) = (vec![(old, class)], FxHashMap::from_iter([(old, class)]));
        let is_present = |&id: &ClassId| self.table.successor(id).is_none();
        for below in self.table.descendants(old).skip(1).filter(is_present).collect::<Vec<_>>() {
            let parent = self.table[below].superclass.and_then(|parent| newer.get(&parent));
            let Some(&parent) = parent else { continue };
            let layout = Layout { superclass: Some(parent), ..self.layout(below) };
            let new = self.rebuild(below, &layout, source, at)?;
            rebuilt.push((below, new));
            newer.insert(below, new);
        }
        Ok(rebuilt)
    }

    /// The same methods and class variables with that layout. Errors are reported at `at`.
    fn rebuild(
        &mut self,
        old: ClassId,
        layout: &Layout,
        source: &Source,
        at: Name,
    ) -> Result<ClassId, Error> {
        let syntax = layout.syntax(Name { symbol: self.table[old].name, ..at });
        let new = self.add_class_of(Some(layout.family), layout.superclass, &syntax, source)?;
        self.table[new].shared = self.table[old].shared.clone();
        for (old, new) in [(old, new), (old.metaclass(), new.metaclass())] {
            let mut methods: Vec<_> = self.table[old]
                .methods
                .iter()
                .map(|(&selector, &method)| (selector, method))
                .collect();
            methods
                .sort_unstable_by_key(|&(selector, method)| (self.table[method].serial, selector));
            for (selector, method) in methods {
                let copy = self.copy_method(method, new)?;
                self.install(new, selector, copy, Visibility::Listed);
            }
            self.table[new].is_anonymous = self.table[old].is_anonymous;
        }
        Ok(new)
    }

    fn copy_method(&mut self, method: MethodId, holder: ClassId) -> Result<MethodId, Error> {
        let Body::Source(syntax) = self.table[method].body.clone() else { return Ok(method) };
        let copy = self.new_method(holder, &syntax)?;
        self.table[copy].bindings = self.table[method].bindings.clone();
        self.table[copy].is_wrapper = self.table[method].is_wrapper;
        Ok(copy)
    }

    pub(super) fn bind_name(&mut self, name: Symbol, class: ClassId) {
        self.table.set_name(name, class);
        self.rebound_names.push(name);
    }

    /// The first pair is the class that was given; the others lie below it.
    fn retire(&mut self, versions: &[(ClassId, ClassId)]) {
        let Some(&(old_root, new_root)) = versions.first() else { return };
        for &(old, new) in versions {
            if self.table.named(self.table[old].name) == Some(old) {
                self.bind_name(self.table[old].name, new);
            }
            for (old, new) in [(old, new), (old.metaclass(), new.metaclass())] {
                self.table[new].own_routine = self.table[old].own_routine.clone();
            }
            self.table.join_versions([old, new], new);
        }
        [new_root, new_root.metaclass(), old_root]
            .into_iter()
            .for_each(|id| self.class_changed(id));

        // The instances keep the fields of a superclass that stays, and keep them in their places.
        // A class's own fields go to another object, so that no method of its side is spared.
        let kept: FxHashSet<_> = self.table.ancestry(new_root).collect();
        let left = self.table.ancestry(old_root).filter(|id| !kept.contains(id));
        let replaced = versions.iter().skip(1).flat_map(|&(old, _)| [old, old.metaclass()]);
        let class_side = self.table.ancestry(old_root.metaclass());
        let has_fields = |&id: &ClassId| !self.table[id].fields.is_empty();
        let moved: Vec<_> = left.chain(replaced).chain(class_side).filter(has_fields).collect();
        moved.into_iter().for_each(|class| self.find_fields_by_name(class));
    }

    pub(super) fn find_fields_by_name(&mut self, class: ClassId) {
        if std::mem::replace(&mut self.table[class].upgrade.finds_fields_by_name, true) {
            return;
        }
        self.check_receivers_of(class);
        self.post(Event::FieldsMoved(class));
        self.class_changed(class);
    }

    pub(crate) fn placeholder_class(&mut self, class: ClassId) -> Result<ClassId, Error> {
        if let Some(placeholder) = self.table[class].upgrade.placeholder {
            return Ok(placeholder);
        }
        let placeholder = self.add_empty_class(self.table[class].name, class)?;
        self.table[placeholder].upgrade.is_placeholder = true;
        self.table.join_versions([class, placeholder], self.table.present_version(class));
        self.class_changed(placeholder);
        Ok(*self.table[class].upgrade.placeholder.insert(placeholder))
    }

    /// Object's identity and nil tests read no field. Letting them through keeps their fast paths.
    pub(super) fn needs_no_upgrade(&self, class: ClassId, selector: Symbol) -> bool {
        let is_objects = |class| {
            self.table
                .walk(class, selector)
                .is_some_and(|method| self.table[method].holder == ClassId::OBJECT)
        };
        let present = self.table.present_version(class);
        self.intrinsics.is_universal(selector)
            && is_objects(class)
            && is_objects(present)
            && !self.table[present].is_dispatching()
    }
}
