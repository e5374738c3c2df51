//! The selectors that the compiler treats specially: control messages and operators.

use rustc_hash::FxHashMap;

use super::{Control, Operator};
use crate::base::{Dialect, Symbol, Symbols};

pub(crate) struct SpecialSelectors {
    pub dialect: Dialect,
    pub controls: FxHashMap<Symbol, Control>,
    pub operators: FxHashMap<Symbol, Operator>,
}

impl SpecialSelectors {
    pub fn new(symbols: &mut Symbols, dialect: Dialect) -> Self {
        let controls =
            Control::all(dialect).map(|it| (symbols.intern(it.selector()), it)).collect();
        let spelled = Operator::ALL.iter().map(|&operator| (operator.selector(dialect), operator));
        let operators =
            spelled.filter(|it| !it.0.is_empty()).map(|it| (symbols.intern(it.0), it.1));
        Self { dialect, controls, operators: operators.collect() }
    }

    pub fn control(&self, selector: Symbol) -> Option<Control> {
        self.controls.get(&selector).copied()
    }

    pub fn operator(&self, selector: Symbol) -> Option<Operator> {
        self.operators.get(&selector).copied()
    }
}
