//! Objects and their slots.

use super::checks::Otherwise;
use super::state::FreshSlot;
use super::{Builder, Path};
use crate::compiler::{Content, Register, Role};
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Id, Op, SlotOf, Store, Type, Variable};
use crate::native::speculation::Speculation;
use crate::object::{FIRST_CAPTURE_SLOT, Header, LENGTH_SLOT, Slot};

const MAX_FRESH_SLOTS: usize = 48;

impl Builder<'_> {
    pub(super) fn root_index(&mut self, root: Slot) -> u32 {
        let roots = &mut self.dependencies.roots;
        let index = roots.iter().position(|&it| it == root).unwrap_or_else(|| {
            self.graph.roots.push(root.address().0);
            roots.push(root);
            roots.len() - 1
        });
        index as u32
    }

    /// The object in a root that never changes.
    pub(super) fn rooted(&mut self, root: Slot) -> Id {
        let index = self.root_index(root);
        self.graph.floating(Op::Root(index), Type::Of(ValueType::of(root.get())))
    }

    /// If the heap refuses, the interpreter collects.
    pub(super) fn new_object(&mut self, header: Header, slots: &[Id]) -> Path<Id> {
        self.new_object_or(header, slots, Otherwise::Exit(Speculation::Nothing))
    }

    pub(super) fn new_object_or(
        &mut self,
        header: Header,
        slots: &[Id],
        refused: Otherwise,
    ) -> Path<Id> {
        let entry = || self.graph.as_constant(slots[0]).expect("a closure starts with its entry");
        let ty = Type::Of(ValueType::of_object(header, entry));
        let object = self.try_op(Op::New(header), slots, ty, refused)?;
        if !self.optimizes {
            // To make it again would be to count it twice.
            self.note_effect();
        } else if !header.class().is_closure() {
            slots
                .iter()
                .enumerate()
                .for_each(|(index, &value)| self.remember(object, index, value));
        }
        Ok(object)
    }

    pub(super) fn new_array(&mut self, elements: &[Id]) -> Path<Id> {
        let length = self.graph.integer(elements.len() as i64);
        self.new_object(Header::ARRAY, &[&[length], elements].concat())
    }

    fn remember(&mut self, object: Id, index: usize, value: Id) {
        let slots = &mut self.state.fresh_slots;
        if slots.len() == MAX_FRESH_SLOTS {
            slots.remove(0);
        }
        slots.push(FreshSlot { object, index, value });
    }

    pub(super) fn recall(&self, object: Id, index: usize) -> Option<Id> {
        let mut slots = self.state.fresh_slots.iter();
        slots.find(|slot| (slot.object, slot.index) == (object, index)).map(|slot| slot.value)
    }

    /// For a store at an index of the object's slots, or with `None` at any.
    fn note_store(&mut self, object: Id, index: Option<usize>, value: Id) {
        let (is_fresh, ty) = (matches!(self.graph[object].op, Op::New(_)), self.type_of(object));
        let graph = &self.graph;
        self.state.fresh_slots.retain(|slot| {
            let is_other = slot.object != object && is_fresh && !graph.is_volatile
                || ty.excludes(graph.lasting_type(slot.object));
            is_other || index.is_some_and(|index| index != slot.index)
        });
        if let Some(index) = index.filter(|_| is_fresh && self.optimizes) {
            self.remember(object, index, value);
        }
        self.note_effect();
    }

    fn slot(&self, object: Id, index: u16, variable: Variable) -> SlotOf {
        SlotOf { index, variable, holder: self.type_of(object).exact() }
    }

    /// The object in the register, which is the receiver or a cell, and one of its slots.
    fn field(&self, register: Register, index: u16) -> (Id, SlotOf) {
        let (code, classes) = (self.code(), &self.vm.runtime.classes);
        let holder = &classes[classes[code.method].holder];
        let name = usize::from(index)
            .checked_sub(holder.first_field())
            .and_then(|it| holder.fields.get(it));
        let mut held = code.bytecode.held_at(self.state.top().op as usize);
        let variable =
            match (held.find(|held| held.register == register).map(|held| held.content), name) {
                (Some(Content { is_shared: true, .. }), _) => Variable::Shared,
                (Some(Content { role: Role::Receiver, .. }), Some(&name))
                    if !self.graph.is_volatile =>
                {
                    Variable::Field(name)
                }
                _ => Variable::Unknown,
            };
        let object = self.state.get(register);
        (object, self.slot(object, index, variable))
    }

    pub(super) fn load_field(&mut self, register: Register, index: u16) -> Id {
        let (object, slot) = self.field(register, index);
        let known = self.recall(object, index.into());
        known.unwrap_or_else(|| self.emit(Op::LoadSlot(slot), &[object], Type::Any))
    }

    pub(super) fn load_capture(&mut self, closure: Id, index: u16) -> Id {
        let slot = self.slot(closure, FIRST_CAPTURE_SLOT as u16 + index, Variable::Captured);
        self.emit(Op::LoadSlot(slot), &[closure], Type::Any)
    }

    pub(super) fn store_field(&mut self, register: Register, index: u16, value: Id) {
        let (object, slot) = self.field(register, index);
        self.emit(Op::StoreSlot(slot, Store::default()), &[object, value], Type::Void);
        self.note_store(object, Some(index.into()), value);
    }

    pub(super) fn length_of(&mut self, object: Id, header: Header) -> Id {
        let length = self.recall(object, LENGTH_SLOT);
        length.unwrap_or_else(|| self.emit(Op::Length(header), &[object], Type::INTEGER))
    }

    pub(super) fn load_element(&mut self, array: Id, header: Header, index: Id) -> Id {
        let known =
            self.graph.slot_of_element(header, index).and_then(|slot| self.recall(array, slot));
        known.unwrap_or_else(|| self.emit(Op::LoadElement(header), &[array, index], Type::Any))
    }

    pub(super) fn store_element(&mut self, array: Id, header: Header, index: Id, value: Id) {
        self.emit(Op::StoreElement(header, Store::default()), &[array, index, value], Type::Void);
        self.note_store(array, self.graph.slot_of_element(header, index), value);
    }
}
