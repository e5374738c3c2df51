//! The indices by which values and headers name classes and methods, and the fixed ones among them.

use cranelift_entity::entity_impl;

/// A class has an even index, and its metaclass the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct ClassId(pub u32);

entity_impl!(ClassId);

/// How a class's instances are made. A subclass inherits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Plain,
    Array,
    /// Smalltalk-80's classes of bytes, and its strings.
    Bytes,
    Text,
    /// Only the VM makes instances: numbers, nil and blocks.
    Builtin,
    /// No program ever sees an instance.
    Internal,
}

impl Family {
    /// The slots before the first field: the length, and a string's wide characters.
    pub fn leading_slots(self) -> usize {
        match self {
            Self::Array | Self::Bytes => 1,
            Self::Text => 2,
            Self::Plain | Self::Builtin | Self::Internal => 0,
        }
    }

    pub fn is_indexed(self) -> bool {
        self.leading_slots() > 0
    }
}

macro_rules! kernel_classes {
    ($($constant:ident = $index:literal, $name:literal, $superclass:literal, $family:ident;)*) => {
        impl ClassId {
            $(pub const $constant: Self = Self($index);)*
        }

        /// As SOM has them. Each comes after its superclass.
        pub(crate) const KERNEL: &[(ClassId, &str, &str, Family)] =
            &[$((ClassId::$constant, $name, $superclass, Family::$family)),*];
    };
}

// The numbers come first, so that one comparison tells any other class from them.
kernel_classes! {
    OBJECT = 6, "Object", "nil", Plain;
    INTEGER = 2, "Integer", "Object", Builtin;
    DOUBLE = 4, "Double", "Object", Builtin;
    CLASS = 8, "Class", "Object", Plain;
    METACLASS = 10, "Metaclass", "Class", Plain;
    NIL = 12, "Nil", "Object", Builtin;
    BOOLEAN = 14, "Boolean", "Object", Plain;
    TRUE = 16, "True", "Boolean", Plain;
    FALSE = 18, "False", "Boolean", Plain;
    BLOCK = 20, "Block", "Object", Builtin;
    BLOCK1 = 22, "Block1", "Block", Builtin;
    BLOCK2 = 24, "Block2", "Block", Builtin;
    BLOCK3 = 26, "Block3", "Block", Builtin;
    STRING = 28, "String", "Object", Plain;
    SYMBOL = 30, "Symbol", "String", Plain;
    METHOD = 32, "Method", "Object", Plain;
    PRIMITIVE = 34, "Primitive", "Object", Plain;
    ARRAY = 36, "Array", "Object", Array;
    SYSTEM = 38, "System", "Object", Plain;
    CHARACTER = 40, "Character", "Object", Builtin;
}

impl ClassId {
    /// The class of what the VM keeps out of a program's sight: the cells through which closures
    /// share variables, the cells of weak references, and the templates of literal arrays.
    pub const CELL: Self = Self(0);
    /// The class of the frames of a process that is not running.
    pub const STACK: Self = Self(1);

    pub fn is_kernel(self) -> bool {
        self.index() < 2 + 2 * KERNEL.len()
    }

    /// Whether the VM fixes the layout of the instances, which leaves no room for fields.
    pub(crate) fn has_fixed_layout(self) -> bool {
        self.is_kernel() && !self.is_metaclass() && self != Self::ARRAY && self != Self::SYSTEM
    }

    /// Whether `new` can make an instance of this very class, given that its family allows it.
    pub fn allows_new(self) -> bool {
        !self.is_metaclass()
            && (!self.has_fixed_layout() || self == Self::OBJECT || self == Self::BOOLEAN)
    }

    #[inline]
    pub fn is_closure(self) -> bool {
        matches!(self, Self::BLOCK | Self::BLOCK1 | Self::BLOCK2 | Self::BLOCK3)
    }

    pub fn of_block(arity: usize) -> Self {
        [Self::BLOCK1, Self::BLOCK2, Self::BLOCK3].get(arity).copied().unwrap_or(Self::BLOCK)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_metaclass(self) -> bool {
        self.0 & 1 == 1
    }

    /// The class itself, or the one whose metaclass it is.
    pub fn instance_side(self) -> Self {
        Self(self.0 & !1)
    }

    /// The class of this class's object.
    pub fn metaclass(self) -> Self {
        if self.is_metaclass() { Self::METACLASS } else { Self(self.0 + 1) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MethodId(pub u32);

entity_impl!(MethodId);

impl MethodId {
    /// The answer of a lookup that finds nothing: it sends `doesNotUnderstand:arguments:`.
    pub const NOT_UNDERSTOOD: Self = Self(0);
    /// The answer for a class that intercepts: it builds a Message and sends `dispatchMessage:`.
    pub const REIFY: Self = Self(1);
    /// The answer of a routine in Smalltalk that has yet to be asked: it asks.
    pub const ASK_ROUTINE: Self = Self(2);
    /// Those three, each with the name of its primitive.
    pub const OF_THE_VM: [(Self, &str); 3] = [
        (Self::NOT_UNDERSTOOD, "notUnderstood"),
        (Self::REIFY, "reify"),
        (Self::ASK_ROUTINE, "askRoutine"),
    ];
}
