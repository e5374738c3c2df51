//! The memory that sources and syntax trees take.

use std::rc::Rc;

use super::{Literal, Node, Scope, Source, Tree};
use crate::base::{block, block_of, deeper, shared_bytes};

fn literal_bytes(literal: &Literal) -> usize {
    match literal {
        Literal::BigInteger(number) => block_of::<u8>(number.bits() as usize / 8 + 64),
        Literal::String(text) => block_of::<u8>(text.len()),
        Literal::Bytes(bytes) => block_of::<u8>(bytes.len()),
        Literal::Instance(instance) => instance.1.iter().map(literal_bytes).sum(),
        Literal::Array(elements) => {
            let nested: usize = elements.iter().map(|it| deeper(|| literal_bytes(it))).sum();
            block_of::<Literal>(elements.len()) + nested
        }
        _ => 0,
    }
}

fn scope_bytes(scope: &Scope) -> usize {
    let introduced: usize = scope.statements.iter().map(|it| block(&it.introduces)).sum();
    let variables = block(&scope.parameters) + block(&scope.locals) + block(&scope.free);
    variables + block(&scope.statements) + introduced
}

pub(crate) fn tree_bytes(tree: &Tree) -> usize {
    let nodes = tree.expressions.iter().map(|expression| match &expression.node {
        Node::Literal(literal) => literal_bytes(literal),
        Node::Send { operands: parts, .. }
        | Node::Cascade { messages: parts, .. }
        | Node::Braces(parts) => block(parts),
        _ => 0,
    });
    let lists = block(&tree.expressions) + block(&tree.scopes) + block(&tree.variables);
    lists
        + block(&tree.assigned_fields)
        + nodes.chain(tree.scopes.iter().map(scope_bytes)).sum::<usize>()
}

pub(crate) fn source_bytes(source: &Rc<Source>) -> usize {
    shared_bytes(source)
        + block_of::<u8>(source.name.capacity())
        + block_of::<u8>(source.text.capacity())
}
