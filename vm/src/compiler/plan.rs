//! Decides which messages a unit inlines, and so which of its variables need a cell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Control, SpecialSelectors, Unit, Version};
use crate::base::{Dialect, deeper};
use crate::syntax::{ExpressionId, Literal, Node, ScopeId, Tree, VariableId};

#[derive(Default)]
pub(super) struct Plan {
    pub inlined: FxHashMap<ExpressionId, Control>,
    /// The variables that may change after a closure has captured them.
    pub shared: FxHashSet<VariableId>,
    pub has_returning_closure: bool,
}

struct Planner<'a> {
    unit: &'a Unit,
    tree: &'a Tree,
    special: &'a SpecialSelectors,
    version: Version,
    plan: Plan,
}

pub(super) fn plan(unit: &Unit, version: Version, special: &SpecialSelectors) -> Plan {
    let tree = &unit.syntax.tree;
    let mut planner = Planner { unit, tree, special, version, plan: Plan::default() };
    planner.scope(unit.scope, unit.scope != ScopeId::METHOD);
    planner.plan
}

/// The step of a loop, if it is a literal that takes the counter towards the limit. Only Smalltalk-80
/// counts down by a negative one.
pub(super) fn literal_step(tree: &Tree, step: ExpressionId, dialect: Dialect) -> Option<i32> {
    match tree[step].node {
        Node::Literal(Literal::Integer(step))
            if step > 0 || step < 0 && dialect == Dialect::St80 =>
        {
            step.try_into().ok()
        }
        _ => None,
    }
}

impl Planner<'_> {
    fn scope(&mut self, scope: ScopeId, is_wanted: bool) {
        let statements = &self.tree[scope].statements;
        for (index, statement) in statements.iter().enumerate() {
            self.expression(statement.expression, is_wanted && index + 1 == statements.len());
        }
    }

    fn expression(&mut self, id: ExpressionId, is_wanted: bool) {
        let tree = self.tree;
        if !tree[id].may_assign {
            return;
        }
        deeper(|| match &tree[id].node {
            Node::Assign(_, value) | Node::Return(value) => self.expression(*value, true),
            Node::Block(scope) => self.closure(*scope),
            Node::Braces(parts) => parts.iter().for_each(|&part| self.expression(part, true)),
            Node::Cascade { receiver, messages } => {
                self.expression(*receiver, true);
                for message in messages {
                    self.expression(*message, is_wanted && Some(message) == messages.last());
                }
            }
            Node::Send { selector, operands } => {
                let control = self.special.control(*selector);
                let control = control.filter(|&control| self.fits(control, operands, is_wanted));
                self.plan.inlined.extend(control.map(|control| (id, control)));
                for (index, &operand) in operands.iter().enumerate() {
                    match (control, &tree[operand].node) {
                        (Some(control), &Node::Block(scope))
                            if control.block_arity(index).is_some() =>
                        {
                            self.inlined_block(scope, control.uses_block_value(index, is_wanted));
                        }
                        _ => self.expression(operand, true),
                    }
                }
            }
            _ => {}
        });
    }

    fn fits(&self, control: Control, operands: &[ExpressionId], is_wanted: bool) -> bool {
        let dialect = self.special.dialect;
        let operand_fits = |(index, &operand): (usize, &ExpressionId)| match (
            control.block_arity(index),
            &self.tree[operand].node,
        ) {
            (Some(arity), &Node::Block(scope)) => {
                let may_take_receiver = dialect == Dialect::St80 && control.is_not_nil_arm(index);
                let arities = arity..=arity + usize::from(may_take_receiver);
                arities.contains(&self.tree[scope].parameters.len()) && !self.tree[scope].restarts
            }
            (Some(_), _) | (None, Node::Super) => false,
            (None, _) => index != 2 || literal_step(self.tree, operand, dialect).is_some(),
        };
        self.unit.inlinable.allows(control, is_wanted)
            && operands.iter().enumerate().all(operand_fits)
    }

    fn inlined_block(&mut self, scope: ScopeId, is_wanted: bool) {
        if self.version == Version::Guarded {
            self.closure(scope);
        }
        self.scope(scope, is_wanted);
    }

    fn closure(&mut self, scope: ScopeId) {
        let (tree, scope) = (self.tree, &self.tree[scope]);
        let may_change = |variable: &&VariableId| scope.position < tree[**variable].settled_at;
        self.plan.shared.extend(scope.free.iter().filter(may_change));
        self.plan.has_returning_closure |= scope.returns;
    }
}
