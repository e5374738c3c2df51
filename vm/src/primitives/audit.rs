//! Checks a call of a primitive against its declaration. Native code trusts declarations, so a wrong
//! one could make it compute a wrong result.

use super::declaration::Kind;
use super::{Effects, Primitive};
use crate::base::Error;
use crate::heap::present;
use crate::object::{CHARACTERS_SLOT, ClassId, Family, Object, Slot, Value};
use crate::runtime::Runtime;

/// So that a call on a long array stays quick.
const MAX_WATCHED_SLOTS: usize = 64;

/// What a primitive's operands were before it ran.
pub(crate) struct Audit {
    primitive: &'static Primitive,
    misfit: Option<Kind>,
    /// Each slot that it must not change, with what that held.
    watched: Vec<(Slot, Value)>,
}

impl Kind {
    fn admits(self, rt: &Runtime, value: Value) -> bool {
        match self {
            Self::Any => true,
            Self::Integer => rt.classes.is_integer(ClassId::of(value)),
            Self::Number => rt.number(value).is_some(),
            Self::Text => rt.text(value).is_some(),
            Self::Symbol => value.as_symbol().is_some(),
            Self::Character => value.as_code_point().is_some(),
            Self::Array => rt.expect_array(value).is_ok(),
            Self::Block => rt.classes.is_kind_of(value, ClassId::BLOCK),
            Self::Class => ClassId::described_by(value).is_some(),
            Self::Method => value.as_method().is_some(),
        }
    }
}

impl Audit {
    pub fn before(rt: &Runtime, primitive: &'static Primitive, operands: &[Value]) -> Self {
        let mut kinds = primitive.operands.iter().zip(operands);
        let misfit = kinds.find(|&(kind, &value)| !kind.admits(rt, value)).map(|pair| *pair.0);
        let fixed_slots = |object: Object| {
            let count = match primitive.effects {
                Effects::Pure => MAX_WATCHED_SLOTS,
                Effects::Elements => object.header().named_slots(),
                Effects::Fields | Effects::Definitions => 0,
            };
            // A string's second slot leads to its elements, once they are wide.
            let is_text = rt.classes[object.header().class()].family == Family::Text;
            let is_fixed = move |&(index, _): &(usize, Slot)| !is_text || index != CHARACTERS_SLOT;
            object.traced_slots().slots().take(count).enumerate().filter(is_fixed).map(|it| it.1)
        };
        let slots = operands.iter().filter_map(|operand| operand.as_object()).flat_map(fixed_slots);
        Self { primitive, misfit, watched: slots.map(|slot| (slot, slot.get())).collect() }
    }

    /// Follows a call that has answered, with no collection since [`before`](Self::before).
    pub fn after(self, rt: &Runtime) -> Result<(), Error> {
        // A read barrier may have pointed a slot to a copy of the same object.
        let identity = |value| present(value).map_or(value, Object::value);
        let has_changed = |&(slot, old): &(Slot, Value)| identity(slot.get()) != identity(old);
        let Primitive { selector, effects, .. } = *self.primitive;
        let fault = match self.misfit {
            Some(kind) => format!("answered for an operand that is no {kind:?}"),
            None if self.watched.iter().any(has_changed) => {
                format!("wrote a slot, but is declared {effects:?}")
            }
            None if rt.classes.has_events() && effects < Effects::Definitions => {
                format!("changed a definition, but is declared {effects:?}")
            }
            None => return Ok(()),
        };
        Err(Error::HeapCorrupt(format!("the primitive #{selector} {fault}")))
    }
}

#[cfg(test)]
#[allow(unsafe_code)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::base::Options;
    use crate::heap::{Allocator, Collector, Demand, Mapping, Memory, Roots};
    use crate::object::Address;
    use crate::primitives::{Action, find};

    struct Arena(Mapping);

    // SAFETY: each word is handed out once, and nothing is ever collected.
    unsafe impl Collector for Arena {
        fn memory(&self) -> Memory<'_> {
            self.0.memory()
        }

        fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
            if allocator.cursor == Address::NULL {
                allocator.set_region(self.memory().range());
            }
            allocator.bump(words)
        }

        fn collect(&mut self, _: &mut Allocator, _: &mut Roots, _: Demand) -> &'static str {
            "none"
        }

        fn used_words(&self, allocator: &Allocator) -> usize {
            self.memory().words().len() - allocator.region_words()
        }

        fn limit(&self) -> u64 {
            u64::MAX
        }

        fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
            Vec::from([self.memory().range().start..allocator.cursor])
        }
    }

    /// Audits a real primitive, with `spoil` applied to its declaration.
    fn audit(class: &str, selector: &str, spoil: fn(&mut Primitive)) -> Result<(), String> {
        let arena = Box::new(Arena(Mapping::reserve(100).unwrap()));
        let mut rt = Runtime::new(arena, Options::default(), find).unwrap();
        rt.classes.take_events();
        let array = rt.heap.new_array([Value::NIL].into_iter()).unwrap();
        let global = Value::symbol(rt.classes.symbols.intern("true"));
        let operands = [array, if class == "Array" { Value::count(1) } else { global }, array];

        let primitive = Box::leak(Box::new(*Primitive::at(find(class, selector).unwrap())));
        spoil(primitive);
        let Action::Plain(function) = primitive.action else { panic!("it is plain") };
        let audit = Audit::before(&rt, primitive, &operands);
        function(&mut rt, &operands).unwrap();
        audit.after(&rt).map_err(|error| error.to_string())
    }

    #[test]
    fn each_kind_of_wrong_declaration_is_caught() {
        let fault = |class, selector, spoil| {
            assert_eq!(audit(class, selector, |_| {}), Ok(()));
            audit(class, selector, spoil).unwrap_err()
        };
        assert!(
            fault("Array", "at:put:", |it| it.effects = Effects::Pure).contains("wrote a slot")
        );
        assert!(fault("Array", "at:put:", |it| it.operands = &[Kind::Text]).contains("no Text"));
        assert!(
            fault("System", "global:put:", |it| it.effects = Effects::Fields)
                .contains("changed a definition")
        );
    }
}
