//! Makes classes and methods from their syntax.

use std::rc::Rc;

use super::footprint::COMPILED_METHOD_BYTES;
use super::{Body, Class, Classes, Method};
use crate::base::{Dialect, Error, Symbol, block_of, entries_of, shared_bytes};
use crate::object::{ClassId, Family, Header, MethodId};
use crate::syntax::{
    ClassSyntax, MethodSyntax, Name, SideSyntax, Source, source_bytes, tree_bytes,
};

/// A class index must fit a header.
const MAX_CLASS_IDS: usize = 1 << 20;
pub(super) const MAX_FIELDS: usize = Header::MAX_NAMED_SLOTS - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visibility {
    Listed,
    /// Ours on top of SOM: it replaces no method, and `methods` leaves it out.
    Addition,
}

impl Classes {
    pub(super) fn name_error(&self, source: &Source, name: Name, problem: &str) -> Error {
        source.error(name.position, format_args!("`{}` {problem}", self.symbols.text(name.symbol)))
    }

    pub(crate) fn add_class(
        &mut self,
        superclass: Option<ClassId>,
        syntax: &ClassSyntax,
        source: &Source,
    ) -> Result<ClassId, Error> {
        self.add_class_of(None, superclass, syntax, source)
    }

    /// Unless it is given a family, it has its superclass's.
    pub(super) fn add_class_of(
        &mut self,
        family: Option<Family>,
        superclass: Option<ClassId>,
        syntax: &ClassSyntax,
        source: &Source,
    ) -> Result<ClassId, Error> {
        if self.table.len() == MAX_CLASS_IDS {
            let problem = format!("is one class too many: there may be {}", MAX_CLASS_IDS / 2);
            return Err(self.name_error(source, syntax.name, &problem));
        }
        self.check_footprint(0)?;

        let family = family.or(superclass.map(|it| self.table[it].family)).unwrap_or(Family::Plain);
        let [id, _metaclass] = [(); 2]
            .map(|()| self.table.classes.push(Class::new(syntax.name.symbol, Family::Internal)));
        self.define_class(id, superclass, family, syntax, source)?;
        let note = |side| self.intrinsics.note_class(&self.table, &self.symbols, side);
        if [id, id.metaclass()].map(note).contains(&true) {
            self.refresh_intrinsics();
        }
        Ok(id)
    }

    /// Fills in a class and its metaclass, whose indices have been set aside.
    pub(super) fn define_class(
        &mut self,
        id: ClassId,
        superclass: Option<ClassId>,
        family: Family,
        syntax: &ClassSyntax,
        source: &Source,
    ) -> Result<(), Error> {
        let name = syntax.name.symbol;
        let meta_name = format!("{} class", self.symbols.text(name));
        let metaclass = Class {
            superclass: Some(superclass.map_or(ClassId::CLASS, ClassId::metaclass)),
            ..Class::new(self.symbols.intern(&meta_name), Family::Plain)
        };
        self.define_side(
            id,
            Class { superclass, is_embedded: source.folder.is_some(), ..Class::new(name, family) },
            &syntax.instance_side,
            source,
        )?;
        self.define_side(id.metaclass(), metaclass, &syntax.class_side, source)?;
        self.note_plain_header(id);
        Ok(())
    }

    pub(super) fn note_plain_header(&mut self, id: ClassId) {
        let is_plain = self.table[id].family == Family::Plain && id.allows_new();
        self.table.plain_headers[id.metaclass()] = is_plain.then(|| self.table.header(id));
    }

    fn define_side(
        &mut self,
        id: ClassId,
        mut class: Class,
        side: &SideSyntax,
        source: &Source,
    ) -> Result<(), Error> {
        let inherited = class.superclass.map(|parent| self.table[parent].fields.clone());
        class.fields = inherited.unwrap_or_default();
        // A class that adds no field shares its superclass's list.
        let mut fields = if side.fields.is_empty() { Vec::new() } else { class.fields.to_vec() };
        // In Smalltalk-80 a field may hide one of a superclass, which another library may not have.
        let hidden = if self.dialect == Dialect::St80 { fields.len() } else { 0 };
        let most = MAX_FIELDS.min(Header::MAX_NAMED_SLOTS - class.first_field());
        for &field in &side.fields {
            let problem = if id.has_fixed_layout() {
                "cannot be a field: the VM fixes the layout of this class".to_owned()
            } else if fields[hidden..].contains(&field.symbol) {
                "is already a field of this class or of a superclass".to_owned()
            } else if fields.len() >= most {
                format!("is one field too many: a class may have {most}")
            } else {
                fields.push(field.symbol);
                continue;
            };
            return Err(self.name_error(source, field, &problem));
        }
        self.footprint.classes += size_of::<Class>() + size_of::<[u64; 4]>();
        if !fields.is_empty() {
            self.footprint.classes += block_of::<Symbol>(fields.len() + 4);
            class.fields = fields.into();
        }
        if class.fields.len() > most {
            return Err(source.error(0, format_args!("an indexed class may have {most} fields")));
        }
        class.methods.reserve(side.methods.len());
        class.listed.reserve(side.methods.len());
        // A kernel class may have subclasses before it is defined.
        class.subclasses = std::mem::take(&mut self.table[id].subclasses);
        class.superclass.into_iter().for_each(|parent| self.table[parent].subclasses.push(id));
        self.table[id] = class;
        for method in &side.methods {
            if self.table[id].methods.contains_key(&method.selector) {
                let name = Name { symbol: method.selector, position: method.range.start };
                return Err(self.name_error(&method.source, name, "is defined twice"));
            }
            let defined = self.new_method(id, method)?;
            self.install(id, method.selector, defined, Visibility::Listed);
        }
        self.table.inherit_dispatch(id);
        Ok(())
    }

    /// A class with no fields or methods of its own.
    pub(crate) fn add_empty_class(
        &mut self,
        name: Symbol,
        superclass: ClassId,
    ) -> Result<ClassId, Error> {
        let (name, [instance_side, class_side]) =
            (Name { symbol: name, position: 0 }, Default::default());
        let syntax = ClassSyntax { name, superclass: None, instance_side, class_side };
        self.add_class(Some(superclass), &syntax, &Source::new("a new class", ""))
    }

    /// A method that no dictionary holds yet.
    pub(crate) fn new_method(
        &mut self,
        holder: ClassId,
        syntax: &Rc<MethodSyntax>,
    ) -> Result<MethodId, Error> {
        self.check_footprint(0)?;
        let class = &self.table[holder];
        if self.dialect == Dialect::Som
            && let Some(&name) =
                syntax.tree.assigned_fields.iter().find(|name| !class.fields.contains(&name.symbol))
        {
            return Err(self.name_error(
                &syntax.source,
                name,
                "is assigned, but is neither a variable nor a field",
            ));
        }
        let mut method = Method::from_source(holder, syntax.clone());
        if syntax.is_primitive {
            let found = (self.find_primitive)(
                self.symbols.text(class.name),
                self.symbols.text(syntax.selector),
            );
            // A primitive may trust the layout that its class has in SOM.
            let found =
                found.filter(|_| self.dialect == Dialect::Som || syntax.source.folder.is_some());
            method.body = found.map(Body::Primitive).unwrap_or_else(|| {
                Body::Broken("declared `primitive`, but the VM has no such primitive".into())
            });
        } else if !syntax.pragmas().is_empty() && syntax.source.folder.is_some() {
            method = self.obey_pragmas(method, syntax);
        }
        Ok(self.add_method(method))
    }

    pub(crate) fn add_method(&mut self, mut method: Method) -> MethodId {
        method.bytes = size_of::<Method>() + COMPILED_METHOD_BYTES + entries_of::<[u64; 3]>(1);
        if let Body::Source(syntax) = &method.body {
            method.bytes += shared_bytes(syntax) + tree_bytes(&syntax.tree);
        }
        self.footprint.methods += method.bytes;
        let classes = &mut self.table;
        (method.serial, classes.methods_made) = (classes.methods_made, classes.methods_made + 1);
        let Some(id) = classes.free_methods.pop() else { return classes.methods.push(method) };
        classes[id] = method;
        id
    }

    /// For a method that has its source to itself, and so frees that too.
    pub(crate) fn charge_source_to(&mut self, method: MethodId, source: &Rc<Source>) {
        self.table[method].bytes += source_bytes(source);
        self.footprint.methods += source_bytes(source);
    }

    pub(super) fn install(
        &mut self,
        class: ClassId,
        selector: Symbol,
        method: MethodId,
        visibility: Visibility,
    ) {
        self.table[class].methods.insert(selector, method);
        if visibility == Visibility::Listed {
            self.table.listings += 1;
            let order = self.table.listings;
            self.table[class].listed.entry(selector).or_insert(order);
        }
    }
}
