//! Layer 4: syntax trees to verified register bytecode, one method or block at a time.
//!
//! It keeps no state and never touches the heap. All that it knows of classes is in its [`Environment`].
//!
//! Control messages with literal blocks are inlined, yet stay messages. Each unit has two
//! versions. The fast one assumes that every inlined receiver is of the usual class. When one is
//! not, the running frame moves to the guarded version, which keeps variables where a real block
//! can reach them and can send each message for real.

mod bytecode;
mod control;
mod disassemble;
mod expressions;
mod generator;
mod inlinable;
mod operator;
mod plan;
mod sends;
mod special;
mod verifier;

use std::rc::Rc;

pub(crate) use bytecode::*;
pub(crate) use disassemble::disassemble;
pub(crate) use generator::compile;
pub(crate) use inlinable::{Control, Controls, Otherwise, Structure};
pub(crate) use operator::{Domain, Operator};
pub(crate) use special::SpecialSelectors;

use crate::base::{Dialect, Optimizations, Symbol};
use crate::syntax::{ExpressionId, Literal, MethodSyntax, Node, ScopeId};

/// A method, or a block that is not inlined.
#[derive(Clone)]
pub(crate) struct Unit {
    pub syntax: Rc<MethodSyntax>,
    pub scope: ScopeId,
    /// What a closure of this block holds, in order.
    pub captures: Rc<[Content]>,
    /// The controls that may be inlined. Both versions must agree on them.
    pub inlinable: Controls,
    /// Whether calls and loop turns are counted, as they are once a process has been made.
    pub is_preemptive: bool,
}

impl Unit {
    pub fn arity(&self) -> usize {
        self.syntax.tree[self.scope].parameters.len()
    }

    /// What an `Op::Literal` names.
    pub fn literal(&self, id: ExpressionId) -> &Literal {
        match &self.syntax.tree[id].node {
            Node::Literal(literal) => literal,
            _ => unreachable!("the verifier saw a literal"),
        }
    }

    /// Whether it is the library's method at which a non-local return stops, for `ensure:`.
    pub(crate) fn protects(&self) -> bool {
        self.syntax.selector == Symbol::UNWIND_PROTECT
            && self.syntax.source.folder.is_some()
            && self.scope == ScopeId::METHOD
    }

    /// In SOM a literal array is a new one at each evaluation.
    pub fn copies_literal(&self, id: ExpressionId, dialect: Dialect) -> bool {
        dialect == Dialect::Som && matches!(self.literal(id), Literal::Array(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Fast,
    Guarded,
}

/// How a name that is no variable or field is given a value.
pub(crate) enum Assignment {
    /// By `global:put:` to the global `system`.
    Global { system: Symbol, name: Symbol },
    /// By that message to `self`, with the name and the value.
    ByReceiver(Symbol),
}

/// What the compiler must know of the world around a unit.
pub(crate) struct Environment<'a> {
    pub fields: &'a [Symbol],
    /// The slot of the first field.
    pub first_field: usize,
    /// The global that a name stands for.
    pub global: &'a dyn Fn(Symbol) -> Symbol,
    pub assignment: &'a dyn Fn(Symbol) -> Assignment,
    pub arity: &'a dyn Fn(Symbol) -> usize,
    /// Whether a call of this unit is a step.
    pub counts_calls: bool,
    pub counts_hotness: bool,
    pub special: &'a SpecialSelectors,
    pub optimizations: Optimizations,
}
