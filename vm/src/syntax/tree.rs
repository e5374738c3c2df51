//! What the parser produces. A method's nodes lie in flat arrays, so nothing recurses to drop them.

use std::cell::OnceCell;
use std::ops::{Index, Range};
use std::rc::Rc;

use num_bigint::BigInt;

use super::Source;
use crate::base::Symbol;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub position: u32,
}

/// A file: at most one class, and any number of extensions of other classes.
#[derive(Default)]
pub(crate) struct FileSyntax {
    pub class: Option<ClassSyntax>,
    pub extensions: Vec<ClassSyntax>,
}

pub(crate) struct ClassSyntax {
    pub name: Name,
    pub superclass: Option<Name>,
    pub instance_side: SideSyntax,
    pub class_side: SideSyntax,
}

#[derive(Default)]
pub(crate) struct SideSyntax {
    pub fields: Vec<Name>,
    pub methods: Vec<Rc<MethodSyntax>>,
}

#[derive(Debug)]
pub(crate) struct MethodSyntax {
    pub selector: Symbol,
    pub source: Rc<Source>,
    pub range: Range<u32>,
    pub is_primitive: bool,
    pub tree: Tree,
    /// The line on which it starts, once someone has asked.
    pub(super) first_line: OnceCell<u32>,
    /// Behind a thin pointer, since few methods have any.
    pub(super) pragmas: Option<Rc<Vec<Pragma>>>,
}

impl MethodSyntax {
    /// The line of a position in this method, without counting those above it again.
    pub fn line_of(&self, position: u32) -> Option<usize> {
        let before =
            self.source.text.as_bytes().get(self.range.start as usize..position as usize)?;
        let first =
            self.first_line.get_or_init(|| self.source.line_and_column(self.range.start).0 as u32);
        Some(*first as usize + memchr::memchr_iter(b'\n', before).count())
    }

    pub fn pragmas(&self) -> &[Pragma] {
        self.pragmas.as_ref().map_or(&[], |all| all)
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.start as usize..self.range.end as usize]
    }

    pub fn arity(&self) -> usize {
        self.tree[ScopeId::METHOD].parameters.len()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub expressions: Vec<Expression>,
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
    /// The assigned names that are not local. In SOM each must be a field of the method's class.
    pub assigned_fields: Vec<Name>,
}

/// Such as `<category: 'printing'>`.
#[derive(Debug)]
pub(crate) struct Pragma {
    pub selector: Symbol,
    pub arguments: Vec<Literal>,
    pub position: u32,
}

macro_rules! node_id {
    ($id:ident, $node:ty, $array:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct $id(pub u32);

        impl Index<$id> for Tree {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$array[id.0 as usize]
            }
        }
    };
}

node_id!(ExpressionId, Expression, expressions);
node_id!(ScopeId, Scope, scopes);
node_id!(VariableId, Variable, variables);

impl ScopeId {
    pub const METHOD: Self = Self(0);
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub node: Node,
    pub position: u32,
    /// Whether it holds an assignment or a block, and so may change a local variable.
    pub may_assign: bool,
}

#[derive(Debug)]
pub(crate) enum Node {
    Literal(Literal),
    Receiver,
    Super,
    Read(Place),
    Assign(Place, ExpressionId),
    Block(ScopeId),
    /// The operands are the receiver and then the arguments.
    Send {
        selector: Symbol,
        operands: Vec<ExpressionId>,
    },
    Cascade {
        receiver: ExpressionId,
        messages: Vec<ExpressionId>,
    },
    /// Stands, in each message of a cascade, for the value of the given expression.
    CascadeReceiver(ExpressionId),
    Braces(Vec<ExpressionId>),
    Return(ExpressionId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Local(VariableId),
    /// A field or a global: only the class can tell which.
    Named(Symbol),
}

#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Nil,
    Boolean(bool),
    Integer(i64),
    BigInteger(Box<BigInt>),
    Double(f64),
    Character(char),
    String(Box<str>),
    Symbol(Symbol),
    Array(Box<[Literal]>),
    Bytes(Box<[u8]>),
    /// A number of a class of the library, with the values of its first fields.
    Instance(Box<(&'static str, [Literal; 2])>),
}

/// The body of a method or of a block.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub position: u32,
    pub parameters: Vec<VariableId>,
    pub locals: Vec<VariableId>,
    pub statements: Vec<Statement>,
    /// The variables of outer scopes that it uses, its inner blocks included.
    pub free: Vec<VariableId>,
    pub uses_receiver: bool,
    /// Whether it or an inner block holds a `^`.
    pub returns: bool,
    /// Whether it sends `restart`, which makes its body a loop.
    pub restarts: bool,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub expression: ExpressionId,
    /// The scope's locals that this statement is the first to use, and that must be nil for it.
    pub introduces: Vec<VariableId>,
    /// The local to which the statement gives a first value, without reading it.
    pub defines: Option<VariableId>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Where the last statement of its own scope that assigns it ends; 0 if none does. A block
    /// that starts later may take a copy, since the variable will not change again.
    pub settled_at: u32,
}

impl Variable {
    pub fn is_assigned(&self) -> bool {
        self.settled_at > 0
    }
}
