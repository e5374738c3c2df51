//! What a class's dictionary holds.

use std::rc::Rc;

use cranelift_entity::entity_impl;

use crate::base::Symbol;
use crate::object::ClassId;
use crate::syntax::{Folder, MethodSyntax};

/// Where a primitive is among the declarations, which a higher layer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PrimitiveId(u32);
entity_impl!(PrimitiveId);

#[derive(Clone)]
pub(crate) enum Body {
    Source(Rc<MethodSyntax>),
    Primitive(PrimitiveId),
    /// A method of a Rust type. The runtime keeps its function.
    Host,
    /// Fails, and says why.
    Broken(Rc<str>),
    /// The index is vacant.
    Freed,
}

pub(crate) struct Method {
    pub selector: Symbol,
    pub holder: ClassId,
    /// `None` if it takes any number of arguments.
    pub arity: Option<u16>,
    pub body: Body,
    /// Whether backtraces leave it out.
    pub is_hidden: bool,
    /// Whether nothing intercepts the messages that it sends.
    pub sends_directly: bool,
    /// Whether `super` in it starts at the holder itself.
    pub is_wrapper: bool,
    /// Names in it, and the private globals that they stand for.
    pub bindings: Rc<[(Symbol, Symbol)]>,
    /// How many methods were made before it. An index is used again at no set time, and must not show.
    pub serial: u64,
    /// Its share of the footprint.
    pub bytes: usize,
}

impl Method {
    pub fn new(selector: Symbol, holder: ClassId, arity: Option<u16>, body: Body) -> Self {
        Self {
            selector,
            holder,
            arity,
            body,
            is_hidden: false,
            sends_directly: false,
            is_wrapper: false,
            bindings: Rc::default(),
            serial: 0,
            bytes: 0,
        }
    }

    pub fn from_source(holder: ClassId, syntax: Rc<MethodSyntax>) -> Self {
        let is_hidden = matches!(syntax.source.folder, Some(Folder::Additions | Folder::Runtime));
        Self {
            is_hidden,
            ..Self::new(syntax.selector, holder, Some(syntax.arity() as u16), Body::Source(syntax))
        }
    }
}
