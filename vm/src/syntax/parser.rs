//! The parser's state, and its moves over tokens.

use std::fmt::Display;
use std::rc::Rc;

use super::lexer::{Kind, Lexer, Token};
use super::scopes::TreeBuilder;
use super::{Item, MAX_NESTING, Name, Source};
use crate::base::{Error, Symbol, Symbols, deeper, dialect_hint};

pub(super) type Parsed<T> = Result<T, Error>;

pub(super) struct Parser<'a> {
    pub source: &'a Rc<Source>,
    pub symbols: &'a mut Symbols,
    pub token: Token<'a>,
    /// Where the token before this one ended.
    pub previous_end: u32,
    pub builder: TreeBuilder,
    pub lexer: Lexer<'a>,
    nesting: usize,
    /// What has been read of a file of Smalltalk-80.
    pub items: Vec<Item>,
    pub warnings: Vec<String>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Rc<Source>, symbols: &'a mut Symbols) -> Self {
        let mut lexer = Lexer::new(&source.text, 0, source.notation);
        let token = lexer.next_token();
        Self {
            source,
            symbols,
            token,
            previous_end: 0,
            builder: TreeBuilder::default(),
            lexer,
            nesting: 0,
            items: Vec::new(),
            warnings: Vec::new(),
        }
    }

    #[inline]
    pub fn is_smalltalk(&self) -> bool {
        self.source.notation.style().is_some()
    }

    /// Interns a selector, or the name of a global.
    #[inline]
    pub fn intern_word(&mut self, word: &str) -> Symbol {
        self.symbols.intern(self.source.notation.respell(word))
    }

    /// Reads on from that offset in the text.
    pub fn go_to(&mut self, offset: usize) {
        self.lexer.offset = offset;
        (self.token, self.previous_end) = (self.lexer.next_token(), offset as u32);
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.previous_end = self.token.position + self.token.text.len() as u32;
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    /// The token that comes `distance` after the current one.
    pub fn peek(&self, distance: usize) -> Token<'a> {
        let mut lexer = self.lexer.clone();
        (0..distance).fold(self.token, |_, _| lexer.next_token())
    }

    pub fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    pub fn accept(&mut self, mark: u8) -> bool {
        let found = self.at(mark);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, mark: u8, purpose: &str) -> Parsed<()> {
        if self.accept(mark) {
            return Ok(());
        }
        Err(self.expected(format_args!("`{}` {purpose}", mark as char)))
    }

    /// Takes one character off the front of an operator: `||` may be two bars.
    pub fn accept_operator(&mut self, character: char) -> bool {
        let found = self.token.kind == Kind::Operator && self.token.text.starts_with(character);
        if found {
            self.advance_over(1);
        }
        found
    }

    /// Takes the first bytes of an operator, and reads the rest again.
    pub fn advance_over(&mut self, length: usize) {
        self.go_to(self.token.position as usize + length);
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        // Where no assignment can stand, Smalltalk-80's `_` is a name.
        if self.token.kind != Kind::Identifier && self.token.text != "_" {
            return Err(self.expected(what));
        }
        let token = self.advance();
        Ok(Name { symbol: self.symbols.intern(token.text), position: token.position })
    }

    /// The name of a new variable or field.
    pub fn new_name(&mut self, what: &str) -> Parsed<Name> {
        if matches!(self.token.text, "self" | "super" | "nil" | "true" | "false") {
            return Err(self.error(format_args!("`{}` cannot be {what}", self.token.text)));
        }
        self.name(what)
    }

    /// The names between two bars, if a bar comes next.
    pub fn names_between_bars(&mut self, what: &str) -> Parsed<Vec<Name>> {
        let mut names = Vec::new();
        if self.accept_operator('|') {
            while !self.accept_operator('|') {
                if self.token.kind != Kind::Identifier {
                    return Err(self.expected(format_args!("{what} or `|`")));
                }
                names.push(self.new_name(what)?);
            }
        }
        Ok(names)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.error(format_args!("nested more than {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let result = deeper(|| parse(self));
        self.nesting -= 1;
        result
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.error_at(self.token.position, message)
    }

    pub fn error_at(&self, position: u32, message: impl Display) -> Error {
        self.source.error(position, format_args!("syntax error: {message}"))
    }

    pub fn expected(&self, what: impl Display) -> Error {
        match (self.unexpected(what), self.hint()) {
            (Error::Source(text), Some(hint)) => Error::Source(format!("{text}\n{hint}")),
            (error, _) => error,
        }
    }

    /// If what SOM cannot read here looks like Smalltalk-80.
    fn hint(&self) -> Option<String> {
        let (before, rest) = self.source.text.split_at(self.token.position as usize);
        let is_in_array = || before.rfind("#(").is_some_and(|start| !before[start..].contains(')'));
        let (what, spelling) = match self.token.kind {
            _ if self.is_smalltalk() => return None,
            Kind::String if before.ends_with('\'') => ("a quote that is written twice", r"`\'`"),
            Kind::Identifier | Kind::Keyword | Kind::Mark(b'(') if is_in_array() => {
                ("a bare name or array within a literal array", "a `#` before each")
            }
            _ if rest.starts_with("#[") => ("a literal of bytes", ""),
            _ if rest.starts_with('!') => ("a chunk that ends in `!`", ""),
            _ if rest.starts_with("subclass:")
                || self.at(b'[') && before.contains(" subclass: ") =>
            {
                ("a definition by `subclass:`", "`Name = Superclass ( ... )`")
            }
            _ => return None,
        };
        Some(dialect_hint(what, spelling))
    }

    fn unexpected(&self, what: impl Display) -> Error {
        match self.token.kind {
            Kind::Invalid(why) => self.error(why),
            Kind::End => {
                self.error_at(self.previous_end, format_args!("expected {what}, but the text ends"))
            }
            Kind::String => self.error(format_args!("expected {what}, but found a string")),
            _ => self.error(format_args!("expected {what}, but found `{:.40}`", self.token.text)),
        }
    }
}
