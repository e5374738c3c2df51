//! Defines a class, or amends its definition.
//!
//! A file gives a class its fields in several steps. Until the program has touched the class, it is changed
//! where it is. After that it is replaced as in an upgrade, and keeps its methods.

use crate::base::{Dialect, Error, Symbol};
use crate::classes::Classes;
use crate::classes::definition::{MAX_FIELDS, Visibility};
use crate::object::{ClassId, Family};
use crate::syntax::{ClassSyntax, Definition, Name, Shape, SideSyntax, Source, parse_method};

/// What decides the slots of a class's instances, and of its own object.
#[derive(PartialEq, Eq)]
pub(crate) struct Layout {
    pub superclass: Option<ClassId>,
    pub family: Family,
    /// Those that it adds, on each side.
    pub fields: [Vec<Symbol>; 2],
}

impl Layout {
    /// A class of no methods. Errors are reported at its name.
    pub(in crate::classes) fn syntax(&self, name: Name) -> ClassSyntax {
        let [instance_side, class_side] = self.fields.each_ref().map(|fields| SideSyntax {
            fields: fields.iter().map(|&symbol| Name { symbol, ..name }).collect(),
            methods: Vec::new(),
        });
        ClassSyntax { name, superclass: None, instance_side, class_side }
    }
}

pub(crate) enum Reshaped {
    /// The class, and the classes that it leaves behind.
    Done(ClassId, Vec<ClassId>),
    /// Nothing has changed, since the class would have to be replaced.
    InUse,
}

pub(super) fn family_of(shape: Shape) -> Family {
    match shape {
        Shape::Pointers => Family::Array,
        Shape::Bytes => Family::Bytes,
        Shape::Characters => Family::Text,
    }
}

impl Classes {
    pub(in crate::classes) fn layout(&self, class: ClassId) -> Layout {
        let fields = [class, class.metaclass()].map(|side| {
            let inherited = self.table[side].superclass.map_or(0, |it| self.table[it].fields.len());
            self.table[side].fields[inherited..].to_vec()
        });
        Layout {
            superclass: self.table[class].superclass,
            family: self.table[class].family,
            fields,
        }
    }

    /// Without an object, a class can have had no instance, and none of its methods can have run.
    pub(super) fn is_in_use(&self, class: ClassId) -> bool {
        self.table[class].is_embedded
            || self.table.descendants(class).any(|id| self.table[id].object.is_some())
    }

    /// `old` is the class that the name stands for, and `superclass` the one that the definition names.
    pub(crate) fn reshape(
        &mut self,
        (name, definition, source): (Name, &Definition, &Source),
        old: Option<ClassId>,
        superclass: Option<ClassId>,
        may_replace: bool,
    ) -> Result<Reshaped, Error> {
        // A class of the library stays as it is for the library, and only its name is taken over.
        let is_kept = |&old: &ClassId| {
            definition.superclass.is_none()
                || !self.table[old].is_embedded
                || self.table.is_core(old)
        };
        let old = old.filter(is_kept);
        let layout = self.wanted_layout(definition, old, superclass);
        let layout = layout.map_err(|problem| self.name_error(source, name, problem))?;
        let (class, retired) = match old {
            Some(old) if self.layout(old) == layout => (old, Vec::new()),
            Some(old) => {
                self.check_change(old, &layout)
                    .map_err(|why| self.name_error(source, name, &why))?;
                if !self.is_in_use(old) {
                    self.change_in_place(old, layout);
                    (old, Vec::new())
                } else if may_replace {
                    self.replace_keeping_methods(old, &layout, source, name)?
                } else {
                    return Ok(Reshaped::InUse);
                }
            }
            None => {
                let class = self.add_class_of(
                    Some(layout.family),
                    layout.superclass,
                    &layout.syntax(name),
                    source,
                )?;
                self.bind_name(name.symbol, class);
                if layout.superclass.is_none() {
                    self.add_empty_initializer(class)?;
                }
                (class, Vec::new())
            }
        };
        self.note_displaced_fields(class);
        self.add_variables(class, definition).map(|()| Reshaped::Done(class, retired))
    }

    /// `new` sends `initialize`, which a class without a superclass would take for a message to pass on.
    fn add_empty_initializer(&mut self, class: ClassId) -> Result<(), Error> {
        let source = Source::generated("a class without a superclass", "initialize", Dialect::St80);
        let syntax = parse_method(&source, &mut self.symbols)?;
        let method = self.new_method(class, &syntax)?;
        self.install(class, syntax.selector, method, Visibility::Addition);
        Ok(())
    }

    fn wanted_layout(
        &self,
        definition: &Definition,
        old: Option<ClassId>,
        superclass: Option<ClassId>,
    ) -> Result<Layout, &'static str> {
        let fresh = Layout { superclass, family: Family::Plain, fields: Default::default() };
        let mut layout = old.map_or(fresh, |old| self.layout(old));
        let is_whole = definition.superclass.is_some();
        if is_whole {
            layout.superclass = superclass;
        }
        let inherited = layout.superclass.map_or(Family::Plain, |parent| self.table[parent].family);
        layout.family = match (definition.shape.map(family_of), inherited) {
            _ if old.is_some_and(|old| self.table.is_core(old)) => layout.family,
            (None, Family::Plain) if !is_whole => layout.family,
            (None, _) | (Some(Family::Bytes), Family::Text) => inherited,
            (Some(own), _) if own == inherited || inherited == Family::Plain => own,
            _ => return Err("cannot be indexed in another way than its superclass"),
        };
        for (fields, given) in layout.fields.iter_mut().zip(&definition.fields) {
            if given.is_some() && !definition.adds_fields {
                fields.clear();
            }
            for name in given.iter().flatten() {
                if !fields.contains(&name.symbol) && fields.len() <= MAX_FIELDS {
                    fields.push(name.symbol);
                }
            }
        }
        Ok(layout)
    }

    fn check_change(&self, class: ClassId, layout: &Layout) -> Result<(), String> {
        let parent = layout.superclass;
        let is_too_wide = |side: usize| {
            let count = |id: ClassId| self.table[[id, id.metaclass()][side]].fields.len();
            let below = self.table.descendants(class).map(count).max().unwrap_or(0) - count(class);
            parent.map_or(0, count) + layout.fields[side].len() + below >= MAX_FIELDS
        };
        let is_alone = !self.is_in_use(class) && self.table[class].subclasses.is_empty();
        Err(if self.table[class].is_embedded {
            "is a class of the library, whose superclass and instance variables cannot change"
                .into()
        } else if parent.is_some_and(|parent| self.table.ancestry(parent).any(|id| id == class)) {
            "inherits from itself".into()
        } else if layout.family != self.table[class].family && !is_alone {
            "has been used, and so cannot be indexed in another way now".into()
        } else if is_too_wide(0) || is_too_wide(1) {
            format!("or a subclass would have {MAX_FIELDS} instance variables or more")
        } else {
            return Ok(());
        })
    }

    fn change_in_place(&mut self, class: ClassId, layout: Layout) {
        let below = self.table.descendants(class).skip(1).map(|id| (id, self.layout(id)));
        let layouts: Vec<_> = std::iter::once((class, layout)).chain(below).collect();
        for (id, Layout { superclass, family, fields }) in layouts {
            let parents = [superclass, Some(superclass.map_or(ClassId::CLASS, ClassId::metaclass))];
            for ((side, parent), own) in [id, id.metaclass()].into_iter().zip(parents).zip(fields) {
                let old = std::mem::replace(&mut self.table[side].superclass, parent);
                if old != parent {
                    old.into_iter()
                        .for_each(|old| self.table[old].subclasses.retain(|&it| it != side));
                    parent.into_iter().for_each(|parent| self.table[parent].subclasses.push(side));
                }
                let inherited =
                    parent.into_iter().flat_map(|parent| self.table[parent].fields.iter().copied());
                self.table[side].fields = inherited.chain(own).collect();
            }
            self.table[id].family = family;
            self.note_plain_header(id);
        }
        [class, class.metaclass()].into_iter().for_each(|side| self.class_changed(side));
    }

    /// An indexed object starts with its length, where a fixed superclass has its first field. So the
    /// methods of such a superclass must find their fields by name.
    fn note_displaced_fields(&mut self, class: ClassId) {
        let indexed =
            self.table.descendants(class).filter(|&id| self.table[id].family.is_indexed());
        let is_displaced =
            |&id: &ClassId| self.table[id].first_field() == 0 && !self.table[id].fields.is_empty();
        let displaced: Vec<_> =
            indexed.flat_map(|id| self.table.ancestry(id)).filter(is_displaced).collect();
        displaced.into_iter().for_each(|class| self.find_fields_by_name(class));
    }
}
