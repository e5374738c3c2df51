//! The classes and methods themselves. Both live outside the heap and are named by index, so that no
//! cache holds a pointer that a collection could move.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Method, Routine};
use crate::base::{Symbol, entries_of};
use crate::heap::Root;
use crate::object::{ClassId, Family, Format, Header, MethodId, Value};

pub(crate) struct Class {
    pub name: Symbol,
    pub superclass: Option<ClassId>,
    pub subclasses: Vec<ClassId>,
    pub family: Family,
    /// Inherited ones first.
    pub fields: Rc<[Symbol]>,
    pub methods: FxHashMap<Symbol, MethodId>,
    /// The selectors of what `methods` answers, which leaves out the additions to SOM. Each has a
    /// number that puts it in source order.
    pub(super) listed: FxHashMap<Symbol, u64>,

    /// Made when the program first asks for it, so that loading never allocates.
    pub object: Option<Root>,
    pub(super) own_routine: Option<Routine>,
    /// Its own lookup routine, or the one that it inherits.
    pub routine: Option<Routine>,
    /// Whether it, or a superclass below Object, has a `dispatchMessage:` of its own.
    pub intercepts: bool,
    /// Whether Object is among its ancestors, whose `dispatchMessage:` carries a Message out.
    pub can_reify: bool,
    /// What its routine has answered.
    pub(super) answers: FxHashMap<Symbol, MethodId>,
    /// The classes whose routines must be asked again when this one changes.
    pub(super) answered_below: FxHashSet<ClassId>,
    /// Whether any cache may hold one of its keys.
    pub(super) was_resolved: bool,
    pub is_anonymous: bool,
    /// Whether it is the library's.
    pub is_embedded: bool,
    pub(super) shared: Option<Box<Shared>>,
    /// Whether `become:` may have given one of its running methods a receiver of another class.
    pub checks_receivers: bool,
    pub upgrade: UpgradeState,
}

/// What a class of Smalltalk-80 shares with its metaclass.
#[derive(Clone, Default)]
pub(crate) struct Shared {
    /// Each name, with its global.
    pub variables: Vec<(Symbol, Symbol)>,
    /// Each names a class, whose variables are seen, or else a global that holds a Dictionary.
    pub pools: Vec<Symbol>,
    /// Such as its category and its comment.
    pub notes: BTreeMap<String, String>,
}

impl Class {
    pub fn listed(&self) -> impl ExactSizeIterator<Item = (Symbol, MethodId)> {
        let mut selectors: Vec<_> = self.listed.iter().collect();
        selectors.sort_unstable_by_key(|&(_, order)| order);
        selectors.into_iter().map(|(selector, _)| (*selector, self.methods[selector]))
    }

    pub(super) fn new(name: Symbol, family: Family) -> Self {
        Self {
            name,
            superclass: None,
            family,
            fields: Rc::default(),
            methods: FxHashMap::default(),
            listed: FxHashMap::default(),

            object: None,
            own_routine: None,
            routine: None,
            intercepts: false,
            can_reify: false,
            subclasses: Vec::new(),
            answers: FxHashMap::default(),
            answered_below: FxHashSet::default(),
            was_resolved: false,
            is_anonymous: false,
            is_embedded: false,
            shared: None,
            checks_receivers: false,
            upgrade: UpgradeState::default(),
        }
    }

    pub fn is_dispatching(&self) -> bool {
        self.intercepts || self.routine.is_some()
    }

    /// The slot of the first field. An indexed object's length comes before it.
    pub fn first_field(&self) -> usize {
        self.family.leading_slots()
    }
}

#[derive(Default)]
pub(crate) struct ClassTable {
    pub(super) classes: PrimaryMap<ClassId, Class>,
    pub(super) methods: PrimaryMap<MethodId, Method>,
    pub(super) free_methods: Vec<MethodId>,
    /// How many methods there have ever been.
    pub(super) methods_made: u64,
    /// The entries of all classes' `answers` and `answered_below`.
    pub(super) answer_entries: usize,
    pub(super) by_name: FxHashMap<Symbol, ClassId>,
    /// By metaclass, the header for `new`, if instances are plain fixed objects.
    pub(super) plain_headers: SecondaryMap<ClassId, Option<Header>>,
    /// How many selectors have been listed, in all classes.
    pub(super) listings: u64,
    /// How many were loaded at the start.
    pub(super) core_classes: usize,
}

impl ClassTable {
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether it is a class that the VM knows by index, or a superclass of one.
    pub fn is_core(&self, class: ClassId) -> bool {
        class.index() < self.core_classes
    }

    pub fn forget_name(&mut self, name: Symbol) {
        self.by_name.remove(&name);
    }

    pub fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        self.classes.keys()
    }

    pub fn named(&self, name: Symbol) -> Option<ClassId> {
        self.by_name.get(&name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.by_name.keys().copied()
    }

    pub fn set_name(&mut self, name: Symbol, class: ClassId) {
        self.by_name.insert(name, class);
    }

    pub fn method_value(&self, method: MethodId) -> Value {
        Value::method(method, !matches!(self[method].body, Body::Source(_)))
    }

    /// Those that a lookup can answer.
    pub fn installed_methods(&self) -> impl Iterator<Item = MethodId> {
        let of_classes =
            self.classes.values().flat_map(|it| it.methods.values().chain(it.answers.values()));
        of_classes.copied().chain(MethodId::OF_THE_VM.map(|method| method.0))
    }

    /// Answers the methods that it has taken out. Their indices will be used again.
    pub fn free_methods_unless(
        &mut self,
        is_live: impl Fn(MethodId) -> bool,
    ) -> Vec<(MethodId, Method)> {
        let vacant = || Method::new(Symbol::DO_IT, ClassId::CELL, None, Body::Freed);
        let dead = self
            .methods
            .iter_mut()
            .filter(|(id, it)| !matches!(it.body, Body::Freed) && !is_live(*id));
        let freed: Vec<_> =
            dead.map(|(id, method)| (id, std::mem::replace(method, vacant()))).collect();
        self.free_methods.extend(freed.iter().map(|it| it.0));
        freed
    }

    pub fn answer_bytes(&self) -> usize {
        entries_of::<(Symbol, MethodId)>(self.answer_entries)
    }

    /// The class and its superclasses.
    #[inline]
    pub fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self[class].superclass)
    }

    /// The class and all below it, each after its superclass.
    pub fn descendants(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let mut waiting = VecDeque::from([self[class].subclasses.iter()]);
        std::iter::once(class).chain(std::iter::from_fn(move || {
            loop {
                if let Some(&next) = waiting.front_mut()?.next() {
                    waiting.push_back(self[next].subclasses.iter());
                    return Some(next);
                }
                waiting.pop_front();
            }
        }))
    }

    /// Whether the methods of `class` find in `value` the slots that they expect.
    pub fn has_layout_of(&self, value: Value, class: ClassId) -> bool {
        let (actual, wanted) = (&self[ClassId::of(value)], &self[class]);
        let is_alike = actual.family == wanted.family && actual.fields.len() >= wanted.fields.len();
        is_alike && wanted.family != Family::Builtin || self.is_kind_of(value, class)
    }

    pub fn is_kind_of(&self, value: Value, class: ClassId) -> bool {
        self.ancestry(ClassId::of(value)).any(|ancestor| ancestor == class)
    }

    /// Searches the method dictionaries from `class` upward.
    #[inline]
    pub fn walk(&self, class: ClassId, selector: Symbol) -> Option<MethodId> {
        self.ancestry(class).find_map(|class| self[class].methods.get(&selector).copied())
    }

    #[inline(always)]
    pub fn plain_header(&self, metaclass: ClassId) -> Option<Header> {
        *self.plain_headers.get(metaclass)?
    }

    /// The header of an instance that has the class's fields.
    pub fn header(&self, id: ClassId) -> Header {
        let class = &self[id];
        let slots = class.first_field() + class.fields.len();
        match class.family {
            Family::Array => Header::new(id, Format::Indexed, slots),
            Family::Bytes | Family::Text => Header::traced_bytes(id, slots),
            _ => Header::new(id, Format::Fixed, slots),
        }
    }

    /// For the heap verifier: whether the VM could have made an object with this header.
    pub fn could_have_made(&self, header: Header) -> bool {
        let shape = (header.format(), header.named_slots());
        match header.class() {
            ClassId::CELL => shape.1 == 1 && !header.is_traced_bytes(),
            ClassId::STACK => shape == (Format::Indexed, 1),
            class if class.index() >= self.len() => false,
            ClassId::STRING if self[ClassId::STRING].family == Family::Plain => {
                shape.0 == Format::Bytes
            }
            class if class.is_closure() => shape.0 == Format::Fixed && shape.1 > 0,
            class if self[class].family == Family::Builtin => shape.0 == Format::Bytes,
            class => header.shape() == self.header(class).shape(),
        }
    }
}

impl Index<ClassId> for ClassTable {
    type Output = Class;

    #[inline]
    fn index(&self, id: ClassId) -> &Class {
        &self.classes[id]
    }
}

impl IndexMut<ClassId> for ClassTable {
    #[inline]
    fn index_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.classes[id]
    }
}

impl Index<MethodId> for ClassTable {
    type Output = Method;

    #[inline]
    fn index(&self, id: MethodId) -> &Method {
        &self.methods[id]
    }
}

impl IndexMut<MethodId> for ClassTable {
    #[inline]
    fn index_mut(&mut self, id: MethodId) -> &mut Method {
        &mut self.methods[id]
    }
}

#[derive(Default)]
pub(crate) struct UpgradeState {
    /// The present version, which all the versions of a class share.
    pub(super) present: Option<Rc<Cell<ClassId>>>,
    /// Its instances have this class's size, and wait to be converted to it.
    pub(super) placeholder: Option<ClassId>,
    pub is_placeholder: bool,
    /// Whether an upgrade may have moved the fields of a receiver of one of its running methods.
    pub finds_fields_by_name: bool,
}
