//! The control messages that the compiler can inline.

use cranelift_bitset::ScalarBitSet;

use super::Test;
use crate::base::Dialect;
use crate::object::Value;

/// One of [`CONTROLS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Control(pub(crate) u8);

#[derive(Clone, Copy)]
pub(crate) enum Structure {
    /// Runs the first block if the receiver passes a test.
    Conditional {
        runs_block_if: Test,
        otherwise: Otherwise,
    },
    While {
        goes_on_if: bool,
    },
    /// Counts from the receiver to a limit, perhaps by a step.
    Count {
        direction: i32,
    },
    Repeat,
}

#[derive(Clone, Copy)]
pub(crate) enum Otherwise {
    Block,
    Constant(Value),
    Receiver,
}

const fn when(runs_block_if: Test, otherwise: Otherwise) -> Structure {
    Structure::Conditional { runs_block_if, otherwise }
}

pub(crate) const CONTROLS: [(&str, Structure); 19] = [
    ("ifTrue:", when(Test::Is(true), Otherwise::Constant(Value::NIL))),
    ("ifFalse:", when(Test::Is(false), Otherwise::Constant(Value::NIL))),
    ("ifTrue:ifFalse:", when(Test::Is(true), Otherwise::Block)),
    ("ifFalse:ifTrue:", when(Test::Is(false), Otherwise::Block)),
    ("and:", when(Test::Is(true), Otherwise::Constant(Value::FALSE))),
    ("&&", when(Test::Is(true), Otherwise::Constant(Value::FALSE))),
    ("or:", when(Test::Is(false), Otherwise::Constant(Value::TRUE))),
    ("||", when(Test::Is(false), Otherwise::Constant(Value::TRUE))),
    ("ifNil:", when(Test::IsNil(true), Otherwise::Receiver)),
    ("ifNotNil:", when(Test::IsNil(false), Otherwise::Constant(Value::NIL))),
    ("ifNil:ifNotNil:", when(Test::IsNil(true), Otherwise::Block)),
    ("ifNotNil:ifNil:", when(Test::IsNil(false), Otherwise::Block)),
    ("whileTrue:", Structure::While { goes_on_if: true }),
    ("whileFalse:", Structure::While { goes_on_if: false }),
    ("to:do:", Structure::Count { direction: 1 }),
    ("to:by:do:", Structure::Count { direction: 1 }),
    ("downTo:do:", Structure::Count { direction: -1 }),
    ("downTo:by:do:", Structure::Count { direction: -1 }),
    ("timesRepeat:", Structure::Repeat),
];

impl Control {
    pub(crate) fn all(dialect: Dialect) -> impl Iterator<Item = Self> {
        let is_soms =
            |it: &Self| matches!(it.selector(), "&&" | "||" | "downTo:do:" | "downTo:by:do:");
        (0..CONTROLS.len() as u8)
            .map(Self)
            .filter(move |it| dialect == Dialect::Som || !is_soms(it))
    }

    pub fn selector(self) -> &'static str {
        CONTROLS[usize::from(self.0)].0
    }

    pub fn structure(self) -> Structure {
        CONTROLS[usize::from(self.0)].1
    }

    /// If the operand at `index` must be a literal block, its number of parameters.
    pub fn block_arity(self, index: usize) -> Option<usize> {
        match self.structure() {
            Structure::While { .. } => Some(0),
            Structure::Conditional { .. } | Structure::Repeat => (index > 0).then_some(0),
            Structure::Count { .. } => (index == self.selector().matches(':').count()).then_some(1),
        }
    }

    /// Whether that block runs for a receiver that is not nil. Smalltalk-80 lets it take the receiver.
    pub fn is_not_nil_arm(self, index: usize) -> bool {
        let if_nil = index != 1;
        matches!(self.structure(), Structure::Conditional { runs_block_if, .. } if runs_block_if == Test::IsNil(if_nil))
    }

    pub fn uses_block_value(self, index: usize, is_wanted: bool) -> bool {
        match self.structure() {
            Structure::Conditional { .. } => is_wanted,
            Structure::While { .. } => index == 0,
            Structure::Count { .. } | Structure::Repeat => false,
        }
    }
}

/// A set of controls whose methods do what their inlined code does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Controls {
    same_effect: ScalarBitSet<u32>,
    /// SOM's own `whileFalse:` answers its receiver, which inlined code never makes.
    same_answer: ScalarBitSet<u32>,
}

impl Controls {
    #[cfg(test)]
    pub const ALL: Self =
        Self { same_effect: ScalarBitSet(u32::MAX), same_answer: ScalarBitSet(u32::MAX) };

    pub(crate) fn insert(&mut self, control: Control, has_same_answer: bool) {
        self.same_effect.insert(control.0);
        if has_same_answer {
            self.same_answer.insert(control.0);
        }
    }

    pub fn allows(self, control: Control, is_wanted: bool) -> bool {
        if is_wanted { self.same_answer } else { self.same_effect }.contains(control.0)
    }

    pub(crate) fn shared_with(self, other: Self) -> Self {
        Self {
            same_effect: ScalarBitSet(self.same_effect.0 & other.same_effect.0),
            same_answer: ScalarBitSet(self.same_answer.0 & other.same_answer.0),
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self.shared_with(other) == other
    }
}
