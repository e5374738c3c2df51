//! Source text to tokens.

use std::hash::Hasher;
use std::ops::Range;

use super::notation::{Bang, Notation};
use crate::base::is_operator_character;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Identifier,
    /// An identifier and its colon.
    Keyword,
    /// A run of operator characters. The bar, the equals sign and the separator are among them.
    Operator,
    /// In Smalltalk-80, any number.
    Integer,
    Double,
    String,
    /// A dollar sign and the character after it.
    Character,
    /// A hash sign and the selector or the string after it. Blanks may come between.
    Symbol,
    ArrayStart,
    /// `#[`, `##(` and `#{`, which SOM lacks.
    BytesStart,
    ConstantStart,
    BindingStart,
    Assign,
    /// One of `( ) [ ] { } . ; ^ :`, or the `!` that ends a chunk.
    Mark(u8),
    End,
    Invalid(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub position: u32,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    pub offset: usize,
    /// `None` in SOM.
    bang: Option<Bang>,
}

pub(super) fn is_identifier_character(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// For each byte, whether it is an ASCII character that passes the test.
macro_rules! ascii_table {
    (|$byte:ident| $test:expr) => {{
        let (mut table, mut $byte) = ([false; 256], 0_u8);
        while $byte < 128 {
            table[$byte as usize] = $test;
            $byte += 1;
        }
        table
    }};
}

static BLANKS: [bool; 256] = ascii_table!(|byte| (byte as char).is_whitespace());
static IN_NAMES: [bool; 256] = ascii_table!(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
static OPERATORS: [bool; 256] = ascii_table!(|byte| is_operator_character(byte as char));

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, offset: usize, notation: Notation) -> Self {
        Self { text, offset, bang: notation.style().map(|style| style.bang) }
    }

    pub fn next_token(&mut self) -> Token<'a> {
        let comments_closed = self.skip_blanks();
        let start = self.offset;
        let kind =
            if comments_closed { self.scan() } else { Kind::Invalid("this comment never ends") };
        Token { kind, text: &self.text[start..self.offset], position: start as u32 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.offset += self.rest().find(|letter| !wanted(letter)).unwrap_or(self.rest().len());
    }

    /// As `skip_while`, with the answers for ASCII in a table. Start-up is mostly this.
    #[inline(always)]
    fn skip_run(&mut self, ascii: &[bool; 256], wanted: fn(char) -> bool) {
        let (bytes, mut end) = (self.text.as_bytes(), self.offset);
        while end < bytes.len() && ascii[usize::from(bytes[end])] {
            end += 1;
        }
        self.offset = end;
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            self.skip_while(wanted);
        }
    }

    /// Whether `:=` is next, apart from blanks.
    pub fn is_before_assignment(&self) -> bool {
        let mut ahead = self.clone();
        ahead.skip_blanks();
        ahead.accept(":=")
            || self.bang.is_some()
                && ahead.rest().starts_with(['_', '←'])
                && ahead.next_token().kind == Kind::Assign
    }

    #[inline(always)]
    fn skip_blanks(&mut self) -> bool {
        loop {
            self.skip_run(&BLANKS, char::is_whitespace);
            let [b'"', comment @ ..] = &self.text.as_bytes()[self.offset..] else { return true };
            let Some(length) = memchr::memchr(b'"', comment) else { return false };
            self.offset += length + 2;
        }
    }

    #[inline(always)]
    fn accept(&mut self, prefix: &str) -> bool {
        let found = self.text.as_bytes()[self.offset..].starts_with(prefix.as_bytes());
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    /// Takes `prefix` and the digits after it, if there are any.
    fn accept_digits_after(&mut self, prefix: &str) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let found = self.rest().strip_prefix(prefix).is_some_and(|rest| rest.starts_with(is_digit));
        if found {
            self.offset += prefix.len();
            self.skip_while(is_digit);
        }
        found
    }

    #[inline(always)]
    fn scan(&mut self) -> Kind {
        let first = match self.text.as_bytes().get(self.offset) {
            None => return Kind::End,
            Some(&byte) if byte.is_ascii() => char::from(byte),
            Some(_) => self.rest().chars().next().unwrap_or_default(),
        };
        match first {
            'a'..='z' | 'A'..='Z' => self.name(),
            _ if let Some(bang) = self.bang => self.scan_smalltalk(first, bang),
            '_' => self.name(),
            '0'..='9' => self.number(),
            '\'' => self.string(Kind::String),
            '#' => self.symbol(),
            '$' if self.rest().len() > 1 => {
                self.offset += 1 + self.rest()[1..].chars().next().map_or(0, char::len_utf8);
                Kind::Character
            }
            ':' if self.accept(":=") => Kind::Assign,
            '(' | ')' | '[' | ']' | '{' | '}' | '.' | ';' | '^' | ':' => {
                self.offset += 1;
                Kind::Mark(first as u8)
            }
            _ if is_operator_character(first) => {
                self.skip_run(&OPERATORS, is_operator_character);
                Kind::Operator
            }
            _ if first.is_alphabetic() => self.name(),
            _ => Kind::Invalid("this character has no meaning here"),
        }
    }

    #[inline(always)]
    pub fn name(&mut self) -> Kind {
        self.skip_run(&IN_NAMES, is_identifier_character);
        let is_keyword =
            !self.text.as_bytes()[self.offset..].starts_with(b":=") && self.accept(":");
        if is_keyword { Kind::Keyword } else { Kind::Identifier }
    }

    fn number(&mut self) -> Kind {
        self.accept_digits_after("");
        if !self.accept_digits_after(".") {
            return Kind::Integer;
        }
        if !self.accept_digits_after("e") {
            self.accept_digits_after("e-");
        }
        Kind::Double
    }

    fn string(&mut self, kind: Kind) -> Kind {
        let mut bytes = self.rest().bytes().enumerate().skip(1);
        while let Some((index, byte)) = bytes.next() {
            if byte == b'\\' {
                bytes.next();
            } else if byte == b'\'' {
                self.offset += index + 1;
                return kind;
            }
        }
        Kind::Invalid("this string never ends")
    }

    fn symbol(&mut self) -> Kind {
        self.offset += 1;
        if !self.skip_blanks() {
            return Kind::Invalid("this comment never ends");
        }
        match self.rest().chars().next() {
            Some('(') => {
                self.offset += 1;
                return Kind::ArrayStart;
            }
            Some('\'') => return self.string(Kind::Symbol),
            Some(first) if is_operator_character(first) => self.skip_while(is_operator_character),
            Some(first) if first.is_alphabetic() || first == '_' => {
                self.skip_while(|letter| is_identifier_character(letter) || letter == ':');
            }
            _ => return Kind::Invalid("expected a selector, a string or `(` after `#`"),
        }
        Kind::Symbol
    }
}

impl<'a> Token<'a> {
    /// Of a symbol, the part after the hash sign and any blanks.
    pub fn after_hash(self) -> Self {
        let mut lexer = Lexer::new(self.text, 1, Notation::Som);
        lexer.skip_blanks();
        Self { text: lexer.rest(), position: self.position + lexer.offset as u32, ..self }
    }
}

/// A hash of the tokens in a range of valid source, so that layout and comments do not count.
pub(crate) fn fingerprint(text: &str, range: Range<u32>) -> u64 {
    let mut lexer = Lexer::new(&text[..range.end as usize], range.start as usize, Notation::Som);
    let mut hasher = fnv::FnvHasher::default();
    loop {
        let token = lexer.next_token();
        if token.kind == Kind::End {
            return hasher.finish();
        }
        hasher.write(token.text.as_bytes());
        hasher.write_u8(b' ');
    }
}
