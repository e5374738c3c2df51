//! Smalltalk-80's literals.

use super::numbers::Numeral;
use crate::syntax::Literal;
use crate::syntax::lexer::{Kind, Token, is_identifier_character};
use crate::syntax::notation::{Bang, Style};
use crate::syntax::parser::{Parsed, Parser};

impl Style {
    /// The characters that a run of the source stands for.
    pub(super) fn characters(self, run: &str) -> String {
        let text = if self.bang == Bang::Doubled { run.replace("!!", "!") } else { run.to_owned() };
        if self.has_returns { text.replace('\n', "\r") } else { text }
    }
}

impl Parser<'_> {
    pub(super) fn style(&self) -> Style {
        self.source.notation.style().expect("only Smalltalk-80 is parsed so")
    }

    /// The literal that starts here, if one does.
    pub(in crate::syntax) fn smalltalk_literal(&mut self) -> Parsed<Option<Literal>> {
        let token = self.token;
        let literal = match (token.kind, token.text) {
            (Kind::Integer, _) => self.numeral(false)?,
            (Kind::Operator, "-")
                if self.peek(1).kind == Kind::Integer && self.is_next_adjacent() =>
            {
                self.advance();
                self.numeral(true)?
            }
            (Kind::Character, text) => Literal::Character(self.character(&text[1..])?),
            (Kind::String, _) => Literal::String(self.text_of(token).into()),
            (Kind::Symbol, _) => {
                let name = self.text_of(token);
                Literal::Symbol(self.symbols.intern(&name))
            }
            (Kind::ArrayStart, _) => return self.nested(Self::literal_array).map(Some),
            (Kind::BytesStart, _) => return self.byte_array().map(Some),
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(literal))
    }

    /// The characters of a string, a symbol or a name.
    pub(super) fn text_of(&self, token: Token) -> String {
        match token.text.trim_start_matches('#') {
            quoted if quoted.starts_with('\'') => {
                self.style().characters(&quoted[1..quoted.len() - 1].replace("''", "'"))
            }
            bare => bare.to_owned(),
        }
    }

    /// Whether no blank lies between this token and the next.
    pub(in crate::syntax) fn is_next_adjacent(&self) -> bool {
        self.peek(1).position as usize == self.token.position as usize + self.token.text.len()
    }

    fn numeral(&self, has_minus: bool) -> Parsed<Literal> {
        let end = self.token.position as usize + self.token.text.len();
        let rest = &self.source.text[end..];
        let has_radix = self.token.text.contains('r');
        let is_radix = !has_radix && rest.strip_prefix('r').is_some_and(is_in_digits);
        if is_radix || has_radix && is_in_digits(rest) {
            return Err(self.error("a radix must be from 2 to 36, and each digit less than it"));
        }
        Numeral::scan(self.token.text).value(has_minus).map_err(|why| self.error(why))
    }

    fn character(&self, text: &str) -> Parsed<char> {
        let Some(number) = text.strip_prefix('<').filter(|rest| !rest.is_empty()) else {
            return Ok(self.style().characters(text).chars().next().unwrap_or_default());
        };
        let code = match Numeral::scan(number).value(false) {
            Ok(Literal::Integer(code)) => u32::try_from(code).ok().and_then(char::from_u32),
            _ => None,
        };
        code.ok_or_else(|| self.error("no character has this number"))
    }

    /// Within it, a symbol and an array need no hash sign.
    fn literal_array(&mut self) -> Parsed<Literal> {
        self.advance();
        let mut elements = Vec::new();
        while !self.accept(b')') {
            elements.push(match (self.literal()?, self.token.kind) {
                (Some(literal), _) => literal,
                (None, Kind::Mark(b'(')) => self.nested(Self::literal_array)?,
                (None, Kind::Keyword) => {
                    let mut selector = String::new();
                    while self.peek(1).kind == Kind::Keyword && self.is_next_adjacent() {
                        selector += self.advance().text;
                    }
                    selector += self.advance().text;
                    Literal::Symbol(self.symbols.intern(&selector))
                }
                (None, Kind::Identifier | Kind::Operator | Kind::Assign | Kind::Mark(_))
                    if !self.at(b'!') =>
                {
                    let word = self.advance().text;
                    Literal::Symbol(self.symbols.intern(word))
                }
                _ => return Err(self.expected("a literal or `)`")),
            });
        }
        Ok(Literal::Array(elements.into()))
    }

    fn byte_array(&mut self) -> Parsed<Literal> {
        self.advance();
        let mut bytes = Vec::new();
        while !self.accept(b']') {
            match (self.token.kind == Kind::Integer).then(|| self.numeral(false)).transpose()? {
                Some(Literal::Integer(byte @ 0..=255)) => bytes.push(byte as u8),
                _ => return Err(self.expected("an integer from 0 to 255, or `]`")),
            }
            self.advance();
        }
        Ok(Literal::Bytes(bytes.into()))
    }
}

fn is_in_digits(rest: &str) -> bool {
    rest.starts_with(|next: char| is_identifier_character(next) && !next.is_lowercase())
}
