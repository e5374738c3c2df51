//! The messages that have a primitive fast path.

use crate::base::Dialect;

/// The receivers for which a fast path answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Domain {
    Integers,
    Numbers,
    Booleans,
    Everything,
}

macro_rules! operators {
    ($($operator:ident $som:literal $st80:literal $domain:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Operator { $($operator),* }

        impl Operator {
            pub const ALL: &[Self] = &[$(Self::$operator),*];

            /// Empty if the dialect lacks it.
            pub const fn selector(self, dialect: Dialect) -> &'static str {
                match (self, dialect) {
                    $((Self::$operator, Dialect::Som) => $som, (Self::$operator, Dialect::St80) => $st80),*
                }
            }

            pub fn domain(self) -> Domain {
                match self { $(Self::$operator => Domain::$domain),* }
            }
        }
    };
}

// Each with its selector in SOM, and in Smalltalk-80.
operators! {
    Add "+" "+" Numbers
    Subtract "-" "-" Numbers
    Multiply "*" "*" Numbers
    FloatDivide "//" "" Numbers
    ExactDivide "" "/" Numbers
    Divide "/" "quo:" Integers
    FloorDivide "" "//" Integers
    Modulo "%" "\\\\" Integers
    Remainder "rem:" "rem:" Integers
    BitAnd "&" "bitAnd:" Integers
    BitOr "" "bitOr:" Integers
    BitXor "bitXor:" "bitXor:" Integers
    ShiftLeft "<<" "<<" Integers
    ShiftRight ">>>" ">>" Integers
    Shift "" "bitShift:" Integers
    Less "<" "<" Numbers
    Greater ">" ">" Numbers
    AtMost "<=" "<=" Numbers
    AtLeast ">=" ">=" Numbers
    Equal "=" "=" Numbers
    Unequal "<>" "~=" Numbers
    Identical "==" "==" Everything
    Distinct "~=" "~~" Everything
    IsNil "isNil" "isNil" Everything
    NotNil "notNil" "notNil" Everything
    Not "not" "not" Booleans
    And "&&" "&" Booleans
    Or "||" "|" Booleans
}
