//! How a source is written. One grammar of expressions serves all, with other tokens and literals.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::Dialect;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Notation {
    Som,
    /// A source of SOM's library that serves in Smalltalk-80, whose names for things differ.
    Respelled,
    Smalltalk(Style),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub bang: Bang,
    /// Whether a line break within a literal stands for a carriage return, as in Squeak and Pharo.
    pub has_returns: bool,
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
    pub const GNU: Self = Self::Smalltalk(Style { bang: Bang::Ends, has_returns: false });
    pub const TONEL: Self = Self::Smalltalk(Style { bang: Bang::Operator, has_returns: true });

    /// That of a method that is compiled from a string.
    pub fn of_methods(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Som => Self::Som,
            Dialect::St80 => Self::Smalltalk(Style { bang: Bang::Operator, has_returns: false }),
        }
    }

    pub fn style(self) -> Option<Style> {
        if let Self::Smalltalk(style) = self { Some(style) } else { None }
    }

    /// What a selector or the name of a global means.
    #[inline(always)]
    pub fn respell(self, word: &str) -> &str {
        if let Self::Respelled = self { respelled(word) } else { word }
    }
}

#[cold]
fn respelled(word: &str) -> &str {
    /// Each line that is no comment has SOM's word, and Smalltalk-80's.
    static SPELLINGS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let lines = include_str!("../../library/st80/shared/spellings.txt").lines();
        let words = lines.filter(|line| !line.starts_with('#')).map(str::split_whitespace);
        words.filter_map(|mut words| words.next().zip(words.next())).collect()
    });
    SPELLINGS.get(word).unwrap_or(&word)
}
