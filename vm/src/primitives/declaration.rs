//! What is declared of a primitive. Both tiers know a primitive only by this.

use crate::heap::Outcome;
use crate::object::Value;
use crate::primitives::transfer::Transfer;
use crate::runtime::{Reply, Runtime};

/// Takes the receiver and then the arguments.
pub(crate) type Function = fn(&mut Runtime, &[Value]) -> Outcome;

#[derive(Clone, Copy)]
pub(crate) struct Primitive {
    pub selector: &'static str,
    /// Whether it also serves every longer selector that starts so.
    pub is_prefix: bool,
    /// The receiver and then the arguments. It answers for no operand of another kind.
    pub operands: &'static [Kind],
    pub effects: Effects,
    pub action: Action,
    pub inline: Option<Inline>,
}

/// How a primitive is run. None but a transfer ever collects.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// Allocates at most one object, and before it changes anything. If the heap refuses that, it is run
    /// again after a collection.
    Plain(Function),
    /// As `Plain`, but may allocate several. Those of a refused attempt are taken off the counters.
    Allocating(Function),
    /// Does something that must not happen twice. Its answer is allocated afterwards.
    Once(fn(&mut Runtime, &[Value]) -> Outcome<Reply>),
    Control(Transfer),
}

/// What an operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Any,
    Integer,
    /// An integer or a double.
    Number,
    /// A string or a symbol.
    Text,
    Symbol,
    Character,
    Array,
    Block,
    Class,
    Method,
}

/// The most that a primitive does besides answering. Each level includes those before it, so to
/// declare too high a level costs only speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effects {
    /// It reads its operands, and may allocate.
    Pure,
    /// It may write the elements of an array or a string.
    Elements,
    /// It may read and write any field, inspect the VM's tables, and do input and output.
    Fields,
    /// It may load or change classes, change an object's class, or assign a global. Native code leaves only these to the interpreter.
    Definitions,
}

/// A usual case that a tier does in line, after the send's guard. The function serves all other cases,
/// and a tier that lacks a form simply calls it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inline {
    At,
    AtPut,
    Length,
    New,
    StringLength,
    StringEqual,
    /// Of one character.
    Substring,
    /// As `At`, `AtPut` and `Length`, for a receiver of any kind. A store answers its value.
    Element,
    ElementPut,
    Size,
    /// Of two symbols, or of two strings that differ in length or are short.
    TextEqual,
    /// Only optimised native code has these, so that translated code does the interpreter's work.
    Optimized(Optimized),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Optimized {
    Identical,
    ClassOf,
    SquareRoot,
    Absolute,
    AsDouble,
    /// An integer is its own hash.
    NumberHash,
    Maximum,
    Minimum,
    NewArray,
    CodePoint,
    StringOfCharacter,
    /// Of a global that has changed before, so that nothing need hear of it.
    AssignGlobal,
}

impl Primitive {
    const fn new(
        selector: &'static str,
        operands: &'static [Kind],
        effects: Effects,
        action: Action,
    ) -> Self {
        Self { selector, is_prefix: false, operands, effects, action, inline: None }
    }

    pub(super) const fn inline(self, form: Inline) -> Self {
        Self { inline: Some(form), ..self }
    }

    pub(super) const fn optimized(self, form: Optimized) -> Self {
        self.inline(Inline::Optimized(form))
    }

    pub(super) const fn and_longer_selectors(self) -> Self {
        Self { is_prefix: true, ..self }
    }

    pub(super) fn serves(&self, selector: &str) -> bool {
        selector == self.selector || self.is_prefix && selector.starts_with(self.selector)
    }
}

pub(super) const fn plain(
    selector: &'static str,
    operands: &'static [Kind],
    effects: Effects,
    function: Function,
) -> Primitive {
    Primitive::new(selector, operands, effects, Action::Plain(function))
}

pub(super) const fn allocating(
    selector: &'static str,
    operands: &'static [Kind],
    effects: Effects,
    function: Function,
) -> Primitive {
    Primitive::new(selector, operands, effects, Action::Allocating(function))
}

pub(super) const fn once(
    selector: &'static str,
    operands: &'static [Kind],
    effects: Effects,
    function: fn(&mut Runtime, &[Value]) -> Outcome<Reply>,
) -> Primitive {
    Primitive::new(selector, operands, effects, Action::Once(function))
}

/// A transfer may go on to run any method, and so may have any effect.
pub(super) const fn control(
    selector: &'static str,
    operands: &'static [Kind],
    transfer: Transfer,
) -> Primitive {
    Primitive::new(selector, operands, Effects::Definitions, Action::Control(transfer))
}

/// What a file of declarations needs.
pub(super) mod words {
    pub(crate) use super::Effects::*;
    pub(crate) use super::Kind::{self, Any, Array, Block, Character, Class, Integer, Method};
    pub(crate) use super::{Inline, Optimized, Primitive};
    pub(in crate::primitives) use super::{allocating, control, once, plain};
}
