//! Builds a method's tree, and resolves local variables as the parser meets them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::*;
use crate::base::Symbol;

#[derive(Default)]
pub(super) struct TreeBuilder {
    pub tree: Tree,
    open: Vec<OpenScope>,
    bindings: FxHashMap<Symbol, Binding>,
    /// How often each variable has been named. A parameter starts at 1: it has a value already.
    mentions: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Binding {
    variable: VariableId,
    depth: usize,
}

#[derive(Default)]
struct OpenScope {
    id: u32,
    scope: Scope,
    free: FxHashSet<VariableId>,
    shadowed: Vec<(Symbol, Option<Binding>)>,
    /// Of its own variables, those that the current statement names first, and those it assigns.
    introduced: Vec<VariableId>,
    assigned: Vec<VariableId>,
}

impl TreeBuilder {
    pub fn open_scope(&mut self, position: u32) {
        let id = self.tree.scopes.len() as u32;
        self.tree.scopes.push(Scope::default());
        let scope = Scope { position, ..Scope::default() };
        self.open.push(OpenScope { id, scope, ..OpenScope::default() });
    }

    pub fn close_scope(&mut self) -> ScopeId {
        let OpenScope { id, scope, shadowed, .. } = self.open.pop().expect("a scope is open");
        for (name, outer) in shadowed.into_iter().rev() {
            match outer {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(&name),
            };
        }
        if scope.restarts {
            for variable in scope.parameters.iter().chain(&scope.locals) {
                let variable = &mut self.tree.variables[variable.0 as usize];
                variable.settled_at = if variable.is_assigned() { u32::MAX } else { 0 };
            }
        }
        if let Some(outer) = self.open.last_mut() {
            outer.scope.uses_receiver |= scope.uses_receiver;
            outer.scope.returns |= scope.returns;
        }
        self.tree.scopes[id as usize] = scope;
        ScopeId(id)
    }

    pub fn finish(&mut self) -> Tree {
        self.close_scope();
        self.mentions.clear();
        // The working arrays stay for the next method, and the tree gets ones of the exact size.
        let Tree { expressions, scopes, variables, assigned_fields } = &mut self.tree;
        Tree {
            expressions: expressions.split_off(0),
            scopes: scopes.split_off(0),
            variables: variables.split_off(0),
            assigned_fields: assigned_fields.split_off(0),
        }
    }

    pub fn scope(&mut self) -> &mut Scope {
        &mut self.innermost().scope
    }

    fn innermost(&mut self) -> &mut OpenScope {
        self.open.last_mut().expect("a scope is open")
    }

    /// Answers false if the scope has a parameter of this name already, and this is another. As in
    /// SOM, a local hides any earlier variable.
    pub fn declare(&mut self, name: Symbol, is_parameter: bool) -> bool {
        let (variable, depth) = (VariableId(self.mentions.len() as u32), self.open.len() - 1);
        self.tree.variables.push(Variable { settled_at: 0 });
        self.mentions.push(is_parameter.into());
        let outer = self.bindings.insert(name, Binding { variable, depth });
        let OpenScope { scope, shadowed, .. } = self.innermost();
        shadowed.push((name, outer));
        if is_parameter { &mut scope.parameters } else { &mut scope.locals }.push(variable);
        !is_parameter || outer.is_none_or(|outer| outer.depth != depth)
    }

    pub fn resolve(&mut self, name: Name, is_assigned: bool) -> Place {
        let Some(&Binding { variable, depth }) = self.bindings.get(&name.symbol) else {
            // A global needs the receiver too, to send it `unknownGlobal:`.
            self.scope().uses_receiver = true;
            self.tree.assigned_fields.extend(is_assigned.then_some(name));
            return Place::Named(name.symbol);
        };
        for inner in self.open[depth + 1..].iter_mut().rev() {
            if !inner.free.insert(variable) {
                break;
            }
            inner.scope.free.push(variable);
        }
        let (owner, mentions) = (&mut self.open[depth], &mut self.mentions[variable.0 as usize]);
        owner.introduced.extend((*mentions == 0).then_some(variable));
        owner.assigned.extend(is_assigned.then_some(variable));
        *mentions += 1;
        Place::Local(variable)
    }

    pub fn add(&mut self, node: Node, position: u32) -> ExpressionId {
        let any_assigns = |parts: &[ExpressionId]| parts.iter().any(|&id| self.tree[id].may_assign);
        let may_assign = match &node {
            Node::Assign(..) | Node::Block(_) | Node::Cascade { .. } | Node::Return(_) => true,
            Node::Send { operands: parts, .. } | Node::Braces(parts) => any_assigns(parts),
            _ => false,
        };
        self.tree.expressions.push(Expression { node, position, may_assign });
        ExpressionId(self.tree.expressions.len() as u32 - 1)
    }

    pub fn end_statement(&mut self, expression: ExpressionId, end: u32) {
        let open = self.open.last_mut().expect("a scope is open");
        for variable in open.assigned.drain(..) {
            self.tree.variables[variable.0 as usize].settled_at = end;
        }
        let mut introduces = std::mem::take(&mut open.introduced);
        let defines = match self.tree[expression].node {
            Node::Assign(Place::Local(variable), _)
                if introduces.first() == Some(&variable)
                    && self.mentions[variable.0 as usize] == 1 =>
            {
                Some(introduces.swap_remove(0))
            }
            _ => None,
        };
        open.scope.statements.push(Statement { expression, introduces, defines });
    }
}
