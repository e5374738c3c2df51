//! Messages whose usual meaning the VM knows, and whether they still have it.
//!
//! Inlined control and primitive fast paths stand in for methods. That is invisible only while
//! lookup would find a method that is known to do the same: one of the embedded library, or one
//! that is token for token that of SOM's library. Whenever a definition could change this, it is
//! worked out again and all code is relinked.

use cranelift_bitset::ScalarBitSet;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::known::Meaning;
use super::{ClassTable, known};
use crate::base::{Dialect, Optimizations, Symbol, Symbols};
use crate::compiler::{Control, Controls, Domain, Operator, SpecialSelectors, Structure, Test};
use crate::object::{ClassId, Family};

/// What the known methods of any class may call.
const CORE: [(&[ClassId], &[&str]); 3] = [
    (&[ClassId::TRUE, ClassId::FALSE], &["ifTrue:", "ifFalse:", "and:", "or:", "not", "value"]),
    (&[ClassId::BLOCK1], &["value", "whileTrue:", "restart"]),
    (&[ClassId::BLOCK2], &["value:"]),
];

/// What the known methods of numbers may call, and what `to:do:` and its kin are built on.
const ARITHMETIC: [&str; 7] = ["+", "-", "=", "<", ">", "<=", ">="];
const COUNTING: [&str; 3] = ["to:do:", "to:by:do:", "downTo:by:do:"];

/// How often lost shortcuts come back at once. After that they do so ever more rarely.
const FREE_RECOVERIES: u64 = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Validity {
    pub controls: Controls,
    /// Whether no class has its own `ifNil:` or kin, and none intercepts messages.
    pub nil_controls_are_universal: bool,
    operators: ScalarBitSet<u32>,
}

impl Validity {
    fn shared_with(self, other: Self) -> Self {
        Self {
            controls: self.controls.shared_with(other.controls),
            nil_controls_are_universal: self.nil_controls_are_universal
                && other.nil_controls_are_universal,
            operators: ScalarBitSet(self.operators.0 & other.operators.0),
        }
    }

    pub fn allows(&self, operator: Operator) -> bool {
        self.operators.contains(operator as u8)
    }
}

pub(crate) struct Intrinsics {
    pub selectors: SpecialSelectors,
    /// The selectors whose shortcuts apply to receivers of every class.
    universal: Vec<Symbol>,
    /// The classes for which a universal selector has a meaning of their own, with a bit for each.
    exceptions: FxHashMap<ClassId, u32>,
    /// How many such classes each universal selector has.
    exception_counts: Vec<u32>,
    nil_controls: Vec<Symbol>,
    pub validity: Validity,
    /// How often a shortcut that was not valid could have become so.
    recoveries: u64,
    /// For each class asked about so far, whether its nil controls are the known ones.
    has_known_nil_controls: SecondaryMap<ClassId, Option<bool>>,
}

fn is_nil_control(control: Control) -> bool {
    matches!(control.structure(), Structure::Conditional { runs_block_if: Test::IsNil(_), .. })
}

impl Intrinsics {
    pub fn new(symbols: &mut Symbols, dialect: Dialect) -> Self {
        let selectors = SpecialSelectors::new(symbols, dialect);
        let nil_controls: Vec<_> = selectors
            .controls
            .iter()
            .filter(|entry| is_nil_control(*entry.1))
            .map(|entry| *entry.0)
            .collect();
        let universal: Vec<_> = (selectors.operators.iter())
            .filter(|entry| entry.1.domain() == Domain::Everything)
            .map(|entry| *entry.0)
            .chain(nil_controls.iter().copied())
            .chain([Symbol::DISPATCH_MESSAGE])
            .collect();
        let validity = Validity::default();
        Self {
            selectors,
            exceptions: FxHashMap::default(),
            exception_counts: vec![0; universal.len()],
            universal,
            nil_controls,
            validity,
            recoveries: 0,
            has_known_nil_controls: SecondaryMap::new(),
        }
    }

    /// Takes note of a class that is new or has changed. Answers whether the validity may have too.
    pub fn note_class(&mut self, classes: &ClassTable, symbols: &Symbols, id: ClassId) -> bool {
        self.has_known_nil_controls.get_mut(id).and_then(Option::take);
        // A replaced class is as its present version is, and one that inherits both the method and
        // its way of dispatch is as its superclass is.
        let class = &classes[id];
        let counts = class.family != Family::Internal && classes.successor(id).is_none();
        let is_exception = |selector| {
            let inherits = class.superclass.is_some() && !class.methods.contains_key(&selector);
            (!inherits || class.is_dispatching())
                && known::meaning(classes, symbols, id, selector) == Meaning::Unknown
        };
        let bits = self.universal.iter().enumerate().filter(|&(_, &it)| counts && is_exception(it));
        let new = bits.fold(0, |bits, (index, _)| bits | 1 << index);
        let old = match new {
            0 => self.exceptions.remove(&id),
            _ => self.exceptions.insert(id, new),
        };
        let old = old.unwrap_or(0);
        for (index, count) in self.exception_counts.iter_mut().enumerate() {
            *count = *count + (new >> index & 1) - (old >> index & 1);
        }
        new != old
    }

    pub fn is_universal(&self, selector: Symbol) -> bool {
        self.universal.contains(&selector)
    }

    #[inline]
    pub fn has_known_nil_controls(
        &mut self,
        classes: &ClassTable,
        symbols: &Symbols,
        class: ClassId,
    ) -> bool {
        if let Some(answer) = self.has_known_nil_controls[class] {
            return answer;
        }
        if let Some(present) = classes.successor(class) {
            return self.has_known_nil_controls(classes, symbols, present);
        }
        let is_known =
            |&selector| known::meaning(classes, symbols, class, selector) != Meaning::Unknown;
        let answer = self.nil_controls.iter().all(is_known);
        self.has_known_nil_controls[class] = Some(answer);
        answer
    }

    /// Works out the validity again. Answers whether it changed.
    pub fn refresh(
        &mut self,
        classes: &ClassTable,
        symbols: &Symbols,
        optimizations: Optimizations,
    ) -> bool {
        let survey = Survey::new(classes, symbols, self);
        let mut validity = Validity::default();
        for (&selector, &control) in
            self.selectors.controls.iter().filter(|_| optimizations.inline_control)
        {
            match survey.control(control, selector) {
                Meaning::Unknown => {}
                meaning => validity.controls.insert(control, meaning != Meaning::KnownEffect),
            }
        }
        validity.nil_controls_are_universal =
            self.nil_controls.iter().all(|&selector| survey.is_universal(selector));
        for (&selector, &operator) in
            self.selectors.operators.iter().filter(|_| optimizations.primitive_fast_paths)
        {
            if survey.operator(operator, selector) {
                validity.operators.insert(operator as u8);
            }
        }
        // Each change relinks all code, so a program that keeps losing a shortcut soon stays without.
        let kept = validity.shared_with(self.validity);
        self.recoveries += u64::from(kept != validity);
        if self.recoveries > FREE_RECOVERIES && !self.recoveries.is_power_of_two() {
            validity = kept;
        }
        std::mem::replace(&mut self.validity, validity) != validity
    }
}

/// Asks what the classes make of each intrinsic at one moment.
struct Survey<'a> {
    classes: &'a ClassTable,
    symbols: &'a Symbols,
    intrinsics: &'a Intrinsics,
    has_core: bool,
    has_arithmetic: bool,
}

impl<'a> Survey<'a> {
    fn new(classes: &'a ClassTable, symbols: &'a Symbols, intrinsics: &'a Intrinsics) -> Self {
        let mut survey =
            Self { classes, symbols, intrinsics, has_core: false, has_arithmetic: false };
        survey.has_core = survey.knows_all(&CORE);
        let (numbers, unequal) = (
            &[ClassId::INTEGER, ClassId::DOUBLE],
            Operator::Unequal.selector(intrinsics.selectors.dialect),
        );
        survey.has_arithmetic =
            survey.has_core && survey.knows_all(&[(numbers, &ARITHMETIC), (numbers, &[unequal])]);
        survey
    }

    /// The least that is known of the selector's method in any of the classes.
    fn meaning(&self, classes: &[ClassId], selector: Symbol) -> Meaning {
        let meanings = classes
            .iter()
            .map(|&class| known::meaning(self.classes, self.symbols, class, selector));
        meanings.min().unwrap_or(Meaning::Unknown)
    }

    fn knows_all(&self, groups: &[(&[ClassId], &[&str])]) -> bool {
        groups.iter().all(|(classes, selectors)| {
            let meaning =
                |text| self.symbols.find(text).map(|selector| self.meaning(classes, selector));
            selectors.iter().all(|text| meaning(text) > Some(Meaning::Unknown))
        })
    }

    fn is_universal(&self, selector: Symbol) -> bool {
        let Intrinsics { universal, exception_counts, .. } = self.intrinsics;
        universal.iter().zip(exception_counts).any(|(&it, &count)| it == selector && count == 0)
    }

    fn control(&self, control: Control, selector: Symbol) -> Meaning {
        let (receivers, has_basis): (&[_], _) = match control.structure() {
            _ if is_nil_control(control) => (&[ClassId::NIL, ClassId::OBJECT], self.has_core),
            Structure::Conditional { .. } => (&[ClassId::TRUE, ClassId::FALSE], self.has_core),
            Structure::While { .. } => (&[ClassId::BLOCK1], self.has_core),
            Structure::Count { .. } | Structure::Repeat => {
                let has_down_to = self.intrinsics.selectors.dialect == Dialect::Som;
                let counting = &COUNTING[..2 + usize::from(has_down_to)];
                (
                    &[ClassId::INTEGER],
                    self.has_arithmetic && self.knows_all(&[(&[ClassId::INTEGER], counting)]),
                )
            }
        };
        if has_basis { self.meaning(receivers, selector) } else { Meaning::Unknown }
    }

    fn operator(&self, operator: Operator, selector: Symbol) -> bool {
        let (receivers, has_basis): (&[_], _) = match operator.domain() {
            Domain::Integers => (&[ClassId::INTEGER], self.has_arithmetic),
            Domain::Numbers => (&[ClassId::INTEGER, ClassId::DOUBLE], self.has_arithmetic),
            Domain::Booleans => (&[ClassId::TRUE, ClassId::FALSE], self.has_core),
            Domain::Everything => {
                let has_identity =
                    || self.symbols.find("==").is_some_and(|same| self.is_universal(same));
                let has_basis = matches!(operator, Operator::IsNil | Operator::NotNil)
                    || self.has_arithmetic && has_identity();
                return has_basis && self.is_universal(selector);
            }
        };
        match self.meaning(receivers, selector) {
            Meaning::Primitive => true,
            meaning => has_basis && meaning != Meaning::Unknown,
        }
    }
}
