//! The pragmas of the library's methods: `<hidden>`, `<direct>` and `<primitive: 'Table>>selector'>`.
//!
//! The statements after a primitive are a method of their own. It lies in the same dictionary, under a
//! selector that no source can spell, and is looked up only when the primitive has failed.

use crate::base::Symbol;
use crate::classes::{Body, Classes, Method};
use crate::object::{ClassId, MethodId};
use crate::syntax::{Literal, MethodSyntax, ScopeId};

impl Classes {
    pub(in crate::classes) fn obey_pragmas(
        &mut self,
        mut method: Method,
        syntax: &MethodSyntax,
    ) -> Method {
        let pragma =
            |name| syntax.pragmas().iter().find(|it| self.symbols.text(it.selector) == name);
        method.is_hidden |= pragma("hidden").is_some();
        method.sends_directly = pragma("direct").is_some();
        let Some([Literal::String(name)]) = pragma("primitive:").map(|it| &it.arguments[..]) else {
            return method;
        };
        let (table, selector) = name.split_once(">>").unwrap_or_default();
        let selector_symbol = self.symbols.intern(selector);
        let found = (self.find_primitive)(&format!("st80 {table}"), selector)
            .or_else(|| (self.find_primitive)(table, selector))
            .filter(|_| self.symbols.arity(selector_symbol) == syntax.arity());
        let missing =
            || Body::Broken(format!("the VM has no primitive {name} of these arguments").into());
        let body = found.map_or_else(missing, Body::Primitive);
        let primitive = Method::new(method.selector, method.holder, method.arity, body);
        if found.is_some() && !syntax.tree[ScopeId::METHOD].statements.is_empty() {
            let hidden =
                self.symbols.intern(&format!("failed.{}", self.symbols.text(method.selector)));
            self.fallback_selectors.insert(method.selector, hidden);
            let (holder, fallback) = (method.holder, self.add_method(method));
            self.table[holder].methods.insert(hidden, fallback);
        }
        primitive
    }

    /// What runs when the primitive that a class has for the selector fails.
    pub(crate) fn fallback(&self, class: ClassId, selector: Symbol) -> Option<MethodId> {
        let hidden = self.fallback_selectors.get(&selector)?;
        let is_primitive =
            |&method: &MethodId| matches!(self.table[method].body, Body::Primitive(_));
        let mut ancestors = self.table.ancestry(class).map(|class| &self.table[class].methods);
        ancestors.find(|it| it.get(&selector).is_some_and(is_primitive))?.get(hidden).copied()
    }
}
