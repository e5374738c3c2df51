//! What a file of Smalltalk-80 asks for.

use std::rc::Rc;

use crate::base::Symbol;
use crate::syntax::{MethodSyntax, Name, Source};

#[derive(Default)]
pub(crate) struct Script {
    pub items: Vec<Item>,
    /// What it holds that is not supported, each with its place.
    pub warnings: Vec<String>,
}

impl Script {
    pub(super) fn append(&mut self, other: Self) {
        self.items.extend(other.items);
        self.warnings.extend(other.warnings);
    }
}

pub(crate) struct Item {
    pub source: Rc<Source>,
    /// The class that it defines, or is about.
    pub class: Option<Name>,
    pub step: Step,
}

pub(crate) enum Step {
    Define(Definition),
    /// If it is conditional, it is left out unless the statements before it answered true.
    AddMethods {
        methods: [Vec<Rc<MethodSyntax>>; 2],
        category: Option<String>,
        is_conditional: bool,
    },
    /// Such as the class's category, or its comment.
    Note {
        key: &'static str,
        text: String,
    },
    /// For each side.
    UseTraits([Vec<TraitUse>; 2]),
    /// With the class as `self`, if there is one.
    Run(Rc<MethodSyntax>),
    /// Runs the class's own `initialize`, if it has one.
    Initialize,
}

/// What is `None` stays as it is.
#[derive(Default)]
pub(crate) struct Definition {
    pub superclass: Option<Name>,
    pub shape: Option<Shape>,
    /// Those of the instances, and those of the class.
    pub fields: [Option<Vec<Name>>; 2],
    /// Whether the class keeps the fields that it has, besides these.
    pub adds_fields: bool,
    pub variables: Vec<Name>,
    pub pools: Vec<Name>,
}

/// What the instances of an indexed class hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Pointers,
    Bytes,
    Characters,
}

#[derive(Clone)]
pub(crate) struct TraitUse {
    pub name: Name,
    pub excluded: Vec<Symbol>,
    /// Each new selector, and then the trait's own.
    pub aliases: Vec<Symbol>,
}
