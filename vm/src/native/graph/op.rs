//! What a node can do, and the effects that passes go by.

use std::ops::BitOr;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

use super::types::Type;
use crate::base::Symbol;
use crate::classes::Selector;
use crate::compiler::Register;
use crate::interpreter::tiering::Target;
use crate::interpreter::tiering::feedback::ValueType;
use crate::object::{Header, MethodId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum Op {
    // These float: they lie in no block.
    Constant(Value),
    Double(u64),
    Bits(u64),
    /// The object in a root that never changes.
    Root(u32),
    /// In a frame state, one of the objects that it leaves out.
    LeftOut(u32),

    Parameter(Register),
    Phi,
    /// Its input, below tests that allow several types. Nothing that uses it can move above those.
    Checked,
    /// On small integers, or the least or greatest of two Booleans. Where its value is used, it has not overflowed.
    Integer(Arithmetic),
    Float(FloatOp),
    IntegerToDouble,
    Unbox,
    /// Fails unless the double fits in a word.
    Box,
    Boolean(Test),
    Not,
    CodePoint,

    Length(Header),
    /// A string's count of characters, or what holds its wide ones.
    Characters(Header),
    LoadSlot(SlotOf),
    StoreSlot(SlotOf, Store),
    /// These take an object and an index that is in bounds.
    LoadElement(Header),
    StoreElement(Header, Store),
    /// The value is what a byte of zero stands for.
    LoadByte(Header, Value),
    StoreByte(Header, Value),
    /// Of two strings and their length, which is from one byte to a word.
    BytesEqual(Header),
    LoadGlobal(u32),

    /// Takes its slots.
    New(Header),
    /// Takes its length, which must be short.
    NewArray(Header),
    /// Takes its one narrow character.
    NewString(Header),
    /// Gives a frame the mark by which a non-local return finds it.
    NewMark,

    /// The function at that address, tried once.
    Primitive(usize, Memory),
    /// The function at that address, on the VM and the inputs.
    Helper(usize),
    /// The class that a strategy's guard tests, and the method that the guard of a site finds for it.
    ClassOf,
    FindMethod(u32),
    Call(Call),
    /// Counts towards the end of a process's slice, and fails there.
    Tick,
    /// Fails at every Nth chance.
    Stress,
    /// Fails unless the test comes out so.
    Guard(Test, bool),
    /// Names a frame state.
    Checkpoint(u32),
    Retain,
    Release,

    // These end a block.
    Jump,
    Branch(Test),
    Return,
    Exit,
    /// Takes a value and a mark. It exits if no frame has that mark.
    ReturnToHome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// These four need a divisor other than zero. The first two truncate, and the others floor.
    Quotient,
    Remainder,
    FloorQuotient,
    Modulo,
    And,
    Or,
    Xor,
    /// These two need a distance from 0 to 63.
    ShiftLeft,
    ShiftRight,
    Maximum,
    Minimum,
}

impl Arithmetic {
    pub fn divides(self) -> bool {
        matches!(self, Self::Quotient | Self::Remainder | Self::FloorQuotient | Self::Modulo)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Absolute,
    SquareRoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum Test {
    Is(Type),
    /// Of two words.
    Compare(IntCC),
    CompareDoubles(FloatCC),
    /// Whether a double that was an integer is large enough to have been rounded, and equals another.
    IsRoundedTie,
    FitsWord,
    Overflows(Arithmetic),
    /// Of an index and a length.
    InBounds,
    HasBits {
        mask: u64,
        bits: u64,
    },
    /// Whether two values are identical only if they are the same word, as two boxed numbers need not be.
    WordsDecide,
    HasFailed,
    /// Whether the link at that address leads from a class to the method.
    HitsLink(usize, MethodId),
}

impl Test {
    /// Whether the same values always give the same outcome. See [`Graph::is_volatile`](super::Graph).
    pub fn is_stable(self, is_volatile: bool) -> bool {
        match self {
            Self::HitsLink(..) => false,
            Self::Is(ty) => !is_volatile || ty.is_immediate(),
            Self::Compare(IntCC::Equal | IntCC::NotEqual) | Self::WordsDecide => !is_volatile,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) struct SlotOf {
    pub index: u16,
    pub variable: Variable,
    /// What makes the access safe. With `None` it is the bytecode's verifier, wherever the access stands.
    pub holder: Option<ValueType>,
}

/// What a slot is to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) enum Variable {
    Field(Symbol),
    /// What a cell holds.
    Shared,
    /// What a closure has captured, which never changes.
    Captured,
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::native) struct Store {
    pub overwrites_immediate: bool,
    /// Whether nothing else can refer to the holder yet, so that the store is no effect.
    pub initializes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) struct Call {
    pub target: Target,
    /// With the method, which comes last, if a guard has found it.
    pub operands: u16,
    pub selector: Selector,
    /// Where the interpreter would put the callee's frame.
    pub window: Register,
    pub state: u32,
    /// All that it changes, if it returns without help from the interpreter.
    pub writes: Memory,
}

/// A set of kinds of location: slots by their index, all elements and bytes, and all globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::native) struct Memory(u64);

impl Memory {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    pub const ELEMENTS: Self = Self(1 << 62);
    pub const GLOBALS: Self = Self(1 << 61);

    pub fn slot(index: u16) -> Self {
        Self(1 << (index % 61))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn includes(self, other: Self) -> bool {
        self | other == self
    }
}

impl BitOr for Memory {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Op {
    pub fn floats(self) -> bool {
        matches!(
            self,
            Self::Constant(_) | Self::Double(_) | Self::Bits(_) | Self::Root(_) | Self::LeftOut(_)
        )
    }

    pub fn ends_block(self) -> bool {
        matches!(
            self,
            Self::Jump | Self::Branch(_) | Self::Return | Self::Exit | Self::ReturnToHome
        )
    }

    pub fn allocates(self) -> bool {
        matches!(self, Self::New(_) | Self::NewArray(_) | Self::NewString(_))
    }

    pub fn test(self) -> Option<Test> {
        match self {
            Self::Boolean(test) | Self::Guard(test, _) | Self::Branch(test) => Some(test),
            _ => None,
        }
    }

    /// How many of a node's inputs are no part of its frame state.
    pub fn operand_count(self, inputs: usize) -> usize {
        match self {
            Self::Checkpoint(_) => 0,
            Self::Call(call) => call.operands.into(),
            _ => inputs,
        }
    }

    pub fn state(self) -> Option<u32> {
        match self {
            Self::Checkpoint(state) | Self::Call(Call { state, .. }) => Some(state),
            _ => None,
        }
    }

    /// For an op whose value depends only on its inputs and on memory: that memory.
    pub fn reads(self, is_volatile: bool) -> Option<Memory> {
        let constant = if is_volatile { Memory::ALL } else { Memory::NONE };
        Some(match self {
            Self::Integer(_) | Self::Float(_) | Self::IntegerToDouble => Memory::NONE,
            Self::Unbox | Self::Box | Self::Not | Self::CodePoint => Memory::NONE,
            Self::Boolean(test) if test.is_stable(is_volatile) => Memory::NONE,
            Self::Boolean(_) => Memory::ALL,
            Self::Length(_) | Self::LoadSlot(SlotOf { variable: Variable::Captured, .. }) => {
                constant
            }
            Self::LoadSlot(slot) => Memory::slot(slot.index),
            Self::LoadElement(_) | Self::LoadByte(..) => Memory::ELEMENTS,
            Self::Characters(_) | Self::BytesEqual(_) => Memory::ELEMENTS,
            Self::LoadGlobal(_) => Memory::GLOBALS,
            _ => return None,
        })
    }

    pub fn writes(self) -> Memory {
        match self {
            Self::StoreSlot(slot, _) => Memory::slot(slot.index),
            Self::StoreElement(..) | Self::StoreByte(..) => Memory::ELEMENTS,
            Self::Primitive(_, writes) | Self::Call(Call { writes, .. }) => writes,
            _ => Memory::NONE,
        }
    }

    /// Whether it may do something that the interpreter must not do again.
    pub fn has_effect(self) -> bool {
        match self {
            Self::StoreSlot(_, store) | Self::StoreElement(_, store) => !store.initializes,
            Self::StoreByte(..) | Self::Call(_) | Self::Tick => true,
            Self::Primitive(..) | Self::Helper(_) | Self::FindMethod(_) => true,
            _ => false,
        }
    }

    /// Whether it serves only to give its value.
    pub fn is_removable(self) -> bool {
        self.reads(false).is_some()
            || self.allocates()
            || matches!(self, Self::Parameter(_) | Self::Phi | Self::Checked)
            || matches!(self, Self::NewMark | Self::ClassOf)
    }
}
