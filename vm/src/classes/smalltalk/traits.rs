//! A trait is a class whose fields and methods are copied into each class that uses it.

use super::Reshaped;
use crate::base::Error;
use crate::classes::{Body, Classes};
use crate::object::ClassId;
use crate::syntax::{Definition, Name, Source, TraitUse};

impl Classes {
    /// Gives one side of a class what that side of the trait has. Its own methods stay.
    pub(crate) fn use_trait(
        &mut self,
        side: ClassId,
        used: ClassId,
        how: &TraitUse,
        source: &Source,
    ) -> Result<(), Error> {
        let (class, used) =
            (side.instance_side(), if side.is_metaclass() { used.metaclass() } else { used });
        let named = |symbol| Name { symbol, ..how.name };
        let mut definition = Definition { adds_fields: true, ..Definition::default() };
        definition.fields[usize::from(side.is_metaclass())] =
            Some(self.table[used].fields.iter().copied().map(named).collect());
        let amendment = (named(self.table[class].name), &definition, source);
        if let Reshaped::InUse = self.reshape(amendment, Some(class), None, false)? {
            return Err(self.name_error(
                source,
                how.name,
                "has variables, which a class that has been used cannot gain",
            ));
        }

        let own = self.table[used].listed().map(|(selector, _)| [selector; 2]);
        let own: Vec<_> = own.filter(|pair| !how.excluded.contains(&pair[0])).collect();
        for &[selector, original] in own.iter().chain(how.aliases.as_chunks().0) {
            let method =
                self.table[used].methods.get(&original).map(|&it| self.table[it].body.clone());
            let Some(Body::Source(syntax)) = method else { continue };
            let is_met = match syntax.text().contains("explicitRequirement") {
                true => self.table.walk(side, selector).is_some(),
                false => self.table[side].methods.contains_key(&selector),
            };
            if !is_met && self.symbols.arity(selector) == syntax.arity() {
                let method = self.new_method(side, &syntax)?;
                self.set_method(side, selector, Some(method));
            }
        }
        Ok(())
    }
}
