//! Interned names. A symbol is an index, so it never moves and no cache holds a pointer.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{block_of, entries_of, shared_bytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(pub u32);
entity_impl!(Symbol);

macro_rules! known_symbols {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant),* }

        impl Symbol {
            $(pub const $constant: Self = Self(Known::$constant as u32);)*
        }

        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_symbols! {
    DISPATCH_MESSAGE "dispatchMessage:"
    DOES_NOT_UNDERSTAND "doesNotUnderstand:arguments:"
    DO_IT "doIt"
    ESCAPED_BLOCK "escapedBlock:"
    CONTEXT "somlab.Context"
    CURRENT "current"
    THIS_CONTEXT "thisContext"
    GLOBAL_PUT "global:put:"
    PREEMPT "preempt"
    DOES_NOT_UNDERSTAND_MESSAGE "doesNotUnderstand:"
    UNWIND_PROTECT "valueThen:always:unwindingTo:"
    PERFORM_WITH_ARGUMENTS "perform:withArguments:"
    RESTART "restart"
    RESUME_DOWN_TO "resumeDownTo:do:"
    RESUME_DOWN_TO_BY "resumeDownTo:by:do:"
    RESUME_REPEAT "resumeTo:repeat:"
    RESUME_TO "resumeTo:do:"
    RESUME_TO_BY "resumeTo:by:do:"
    RESUME_WHILE_FALSE "resumeWhileFalse:"
    RESUME_WHILE_TRUE "resumeWhileTrue:"
    SYSTEM "system"
    UNKNOWN_GLOBAL "unknownGlobal:"
    WHILE_FALSE_PRIMED "whileFalse:primedWith:"
    WHILE_TRUE_PRIMED "whileTrue:primedWith:"
}

impl Symbol {
    /// Whether it names one of the methods through which a loop goes on that began inlined.
    pub fn resumes_loop(self) -> bool {
        let counted = Self::RESUME_DOWN_TO..=Self::RESUME_TO_BY;
        let primed = [Self::WHILE_FALSE_PRIMED, Self::WHILE_TRUE_PRIMED];
        let resumed = [Self::RESUME_WHILE_FALSE, Self::RESUME_WHILE_TRUE];
        counted.contains(&self) || primed.contains(&self) || resumed.contains(&self)
    }
}

struct Entry {
    text: Rc<str>,
    /// The code points, kept only when the text is not ASCII.
    wide: Option<Box<[u32]>>,
}

pub(crate) struct Symbols {
    entries: PrimaryMap<Symbol, Entry>,
    by_text: FxHashMap<Rc<str>, Symbol>,
    text_bytes: usize,
}

impl Symbols {
    pub fn new() -> Self {
        let by_text = FxHashMap::with_capacity_and_hasher(1024, Default::default());
        let mut symbols = Self { entries: PrimaryMap::with_capacity(1024), by_text, text_bytes: 0 };
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(symbol) = self.find(text) {
            return symbol;
        }
        let symbol = self.entries.next_key();
        let wide: Option<Box<[u32]>> =
            (!text.is_ascii()).then(|| text.chars().map(u32::from).collect());
        let text = Rc::<str>::from(text);
        self.text_bytes +=
            shared_bytes(&text) + block_of::<u32>(wide.as_ref().map_or(0, |it| it.len()));
        self.by_text.insert(text.clone(), symbol);
        self.entries.push(Entry { text, wide });
        symbol
    }

    pub fn bytes(&self) -> usize {
        let count = self.entries.len();
        self.text_bytes + block_of::<Entry>(count) + entries_of::<(Rc<str>, Symbol)>(count)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.entries[symbol].text
    }

    /// The selector with a parameter after each part, as a method's pattern or as a send.
    pub fn pattern(&self, selector: Symbol, prefix: &str) -> String {
        let text = self.text(selector);
        let parts = text
            .split_inclusive(':')
            .zip(1..)
            .map(|(part, index)| format!("{part} {prefix}{index}"));
        if self.arity(selector) == 0 {
            text.to_owned()
        } else {
            parts.collect::<Vec<_>>().join(" ")
        }
    }

    pub fn arity(&self, selector: Symbol) -> usize {
        let text = self.text(selector);
        let is_binary =
            text.starts_with(is_operator_character) || text.starts_with(['?', '!', '^']);
        if is_binary { 1 } else { text.matches(':').count() }
    }

    pub fn wide_text(&self, symbol: Symbol) -> Option<&[u32]> {
        self.entries[symbol].wide.as_deref()
    }
}

pub(crate) const fn is_operator_character(letter: char) -> bool {
    matches!(letter, '~' | '&' | '|' | '*' | '/' | '\\' | '+' | '=' | '>' | '<')
        || matches!(letter, ',' | '@' | '%' | '-')
}
