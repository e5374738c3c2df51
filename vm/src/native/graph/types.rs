//! What is known of a node's value. The types form a tree, so two either nest or have no value in common.

use crate::interpreter::tiering::feedback::ValueType;
use crate::object::{Header, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum Type {
    /// Any Smalltalk value, in a word.
    Any,
    /// An object on the heap.
    Reference,
    Boolean,
    Of(ValueType),
    /// These are no Smalltalk values: an unboxed double, a word of the VM's own, and nothing.
    Double,
    Bits,
    Void,
}

impl Type {
    pub const INTEGER: Self = Self::Of(ValueType::Integer);
    pub const FLOAT: Self = Self::Of(ValueType::Float);

    pub fn object(header: Header) -> Self {
        Self::Of(ValueType::Object(header))
    }

    pub fn exact(self) -> Option<ValueType> {
        if let Self::Of(exact) = self { Some(exact) } else { None }
    }

    fn parent(self) -> Option<Self> {
        let is_boolean = |tag| Value::from_bits(u64::from(tag)).as_boolean().is_some();
        Some(match self {
            Self::Any | Self::Double | Self::Bits | Self::Void => return None,
            Self::Of(ValueType::Closure(class, Some(_))) => {
                Self::Of(ValueType::Closure(class, None))
            }
            Self::Of(ValueType::Closure(..) | ValueType::Object(_)) => Self::Reference,
            Self::Of(ValueType::Special(tag)) if is_boolean(tag) => Self::Boolean,
            Self::Of(_) | Self::Reference | Self::Boolean => Self::Any,
        })
    }

    fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |ty| ty.parent())
    }

    pub fn includes(self, other: Self) -> bool {
        other.ancestry().any(|ty| ty == self)
    }

    pub fn excludes(self, other: Self) -> bool {
        !self.includes(other) && !other.includes(self)
    }

    /// The type of a value that is of one or the other.
    pub fn or(self, other: Self) -> Self {
        self.ancestry().find(|ty| ty.includes(other)).unwrap_or(Self::Any)
    }

    /// The type of a value that is of both.
    pub fn and(self, other: Self) -> Self {
        if self.includes(other) { other } else { self }
    }

    pub fn is_immediate(self) -> bool {
        self == Self::Boolean || self.exact().is_some_and(ValueType::is_immediate)
    }

    pub fn may_be_reference(self) -> bool {
        !Self::Reference.excludes(self)
    }

    /// What is still known after something like `become:`.
    pub fn after_change(self) -> Self {
        match self {
            Self::Reference | Self::Of(ValueType::Object(_)) => Self::Any,
            _ => self,
        }
    }
}
