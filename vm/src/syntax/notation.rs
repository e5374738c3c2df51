//! How a source is written. One grammar of expressions serves all, with other tokens and literals.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::Dialect;

#[derive(Clone, Debug)]
pub(crate) enum Notation {
    Som,
    /// A source of SOM's library that serves in Smalltalk-80, whose names for things differ.
    Respelled(Rc<Spellings>),
    Smalltalk(Style),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub bang: Bang,
    /// What a line break within a literal stands for. Squeak and Pharo use a carriage return.
    pub line_end: char,
}

/// What an exclamation mark is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bang {
    /// The end of a chunk, unless it is within a literal or a comment. So GNU Smalltalk reads it.
    Ends,
    /// The end of a chunk. Within a literal or a comment it is written twice.
    Doubled,
    Operator,
}

impl Notation {
    pub const GNU: Self = Self::Smalltalk(Style { bang: Bang::Ends, line_end: '\n' });
    pub const TONEL: Self = Self::Smalltalk(Style { bang: Bang::Operator, line_end: '\r' });

    /// That of a method that is compiled from a string.
    pub fn of_methods(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Som => Self::Som,
            Dialect::St80 => Self::Smalltalk(Style { bang: Bang::Operator, line_end: '\n' }),
        }
    }

    pub fn style(&self) -> Option<Style> {
        if let &Self::Smalltalk(style) = self { Some(style) } else { None }
    }

    /// What a selector or the name of a global means.
    #[inline]
    pub fn respell<'a>(&'a self, word: &'a str) -> &'a str {
        let Self::Respelled(spellings) = self else { return word };
        spellings.0.get(word).unwrap_or(&word)
    }
}

/// Smalltalk-80's words for SOM's.
#[derive(Debug)]
pub(crate) struct Spellings(FxHashMap<&'static str, &'static str>);

impl Spellings {
    /// Takes a pair of words on each line. A line that starts with `#` is a comment.
    pub fn read(table: &'static str) -> Self {
        let lines = table.lines().filter(|line| !line.starts_with('#'));
        let words = lines.map(str::split_whitespace);
        Self(words.filter_map(|mut words| words.next().zip(words.next())).collect())
    }
}
