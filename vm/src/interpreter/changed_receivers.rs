//! Fields of a receiver that has left the class of the running method.
//!
//! After `become:` a field is whatever the new receiver has in its place. After an upgrade it is the
//! field of that name, wherever the instance keeps it at the moment.

use super::Interpreter;
use super::code::Purpose;
use super::invocation::Invocation;
use super::raw::{Frame, Ip, Step};
use crate::base::Symbol;
use crate::heap::Root;
use crate::object::{ClassId, Field, Value};

impl Interpreter {
    /// The slot of `object` that the instruction at `ip` means, or why there is none.
    pub(super) fn upgraded_slot(&self, ip: Ip, object: Value) -> Result<Field, String> {
        let (class, index) = (ClassId::of(object), usize::from(ip.operand(2)));
        if let Some(cell) = object.as_object().filter(|_| class == ClassId::CELL) {
            return Ok(Field { holder: cell, slot: cell.named(index) });
        }
        let method = self.code[self.locate(ip).0].method;
        let holder = &self.runtime.classes[self.runtime.classes[method].holder];
        let name = holder.fields[index - holder.first_field()];
        self.slot_named(object, name).ok_or_else(|| {
            let (class, field) =
                (self.runtime.classes.class_name(class), self.runtime.classes.symbols.text(name));
            format!("{class} has been replaced, and no longer has the field `{field}`")
        })
    }

    fn slot_named(&self, object: Value, name: Symbol) -> Option<Field> {
        // The fields of a class's own side move to the new class at once.
        let successor =
            ClassId::described_by(object).and_then(|class| self.runtime.classes.successor(class));
        let moved = successor
            .and_then(|class| self.runtime.classes[class].object.as_ref())
            .and_then(Root::get);
        let object = moved.unwrap_or(object);

        let (id, object) = (ClassId::of(object), object.as_object()?);
        let class = &self.runtime.classes[id];
        self.runtime.classes[self.runtime.classes.present_version(id)]
            .fields
            .iter()
            .find(|&&field| field == name)?;
        let placed = class.fields.len().checked_sub(class.upgrade.is_placeholder.into())?;
        if let Some(index) = class.fields[..placed].iter().rposition(|&field| field == name) {
            return Some(Field { holder: object, slot: object.named(class.first_field() + index) });
        }
        // A placeholder's last field holds the old names, and the values that have no place yet.
        let rest =
            class.upgrade.is_placeholder.then(|| object.named(class.first_field() + placed))?;
        let array = |slot| self.runtime.expect_array(self.runtime.heap.read(slot)).ok();
        let rest = array(rest)?;
        let (names, values) = (array(rest.get(0)?)?, array(rest.get(1)?)?);
        let slot = values.get(names.slots().position(|slot| slot.get() == Value::symbol(name))?)?;
        Some(Field::of(self.runtime.heap.read(rest.get(1)?), slot))
    }

    /// Whether the methods that a lookup from `start` finds can run on `receiver`.
    pub(super) fn can_send_super(&self, receiver: Value, start: ClassId) -> bool {
        let by_place = |&class: &ClassId| !self.runtime.classes[class].upgrade.finds_fields_by_name;
        let family = |class: ClassId| self.runtime.classes[class].family;
        match self.runtime.classes.ancestry(start).find(by_place) {
            Some(class) if class == start => self.runtime.classes.has_layout_of(receiver, start),
            class => {
                (family(ClassId::of(receiver)) == family(start)
                    || self.runtime.classes.is_kind_of(receiver, start))
                    && class.is_none_or(|class| self.runtime.classes.has_layout_of(receiver, class))
            }
        }
    }

    #[cold]
    pub(super) fn signal_lack_of_fields(&mut self, ip: Ip, frame: Frame) -> Step {
        self.signal_at(
            ip,
            frame,
            "self has become an object that lacks this method's fields".into(),
        )
    }

    /// Signals an Error from an instruction that need be no send. The frame never goes on from there.
    #[cold]
    pub(super) fn signal_at(&mut self, ip: Ip, frame: Frame, why: String) -> Step {
        let send = self.stand_in(self.locate(ip), Purpose::Signal);
        let call = Invocation::new(send, frame, 0, self.runtime.heap.shape());
        self.write(call.window().slot(0usize), Value::NIL);
        self.signal(call, "Error", why)
    }
}
