//! Numbers, strings, symbols and literal arrays.

use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::{Literal, parse_big_integer};

impl Parser<'_> {
    /// The literal that starts here, if one does.
    pub(super) fn literal(&mut self) -> Parsed<Option<Literal>> {
        let token = self.token;
        let literal = match (token.kind, token.text) {
            (Kind::Identifier, "nil") => Literal::Nil,
            (Kind::Identifier, "true") => Literal::Boolean(true),
            (Kind::Identifier, "false") => Literal::Boolean(false),
            _ if self.is_smalltalk() => return self.smalltalk_literal(),
            (Kind::Integer | Kind::Double, digits) => self.number(digits)?,
            (Kind::Operator, "-") if matches!(self.peek(1).kind, Kind::Integer | Kind::Double) => {
                self.advance();
                self.number(&format!("-{}", self.token.text))?
            }
            (Kind::Character, text) => Literal::Character(text.chars().last().unwrap_or('$')),
            (Kind::String, _) => Literal::String(self.unescape(token)?.into()),
            (Kind::Symbol, _) => Literal::Symbol(match token.after_hash() {
                quoted if quoted.text.starts_with('\'') => {
                    let name = self.unescape(quoted)?;
                    self.symbols.intern(&name)
                }
                selector => self.intern_word(selector.text),
            }),
            (Kind::ArrayStart, _) => return self.nested(Self::array).map(Some),
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(literal))
    }

    fn number(&self, text: &str) -> Parsed<Literal> {
        if text.contains('.') {
            // SOM subtracts from zero to negate, so `-0.0` is plain zero.
            return Ok(Literal::Double(
                text.parse::<f64>().expect("the lexer has checked it") + 0.0,
            ));
        }
        let big = |_| parse_big_integer(text).map(|big| Literal::BigInteger(Box::new(big)));
        text.parse().map(Literal::Integer).or_else(big).map_err(|why| self.error(why))
    }

    fn array(&mut self) -> Parsed<Literal> {
        self.advance();
        let mut elements = Vec::new();
        while !self.accept(b')') {
            let element = self.literal()?;
            elements.push(element.ok_or_else(|| self.expected("a literal or `)`"))?);
        }
        Ok(Literal::Array(elements.into()))
    }

    /// The text of a quoted token.
    fn unescape(&self, token: Token) -> Parsed<String> {
        let content = &token.text[1..token.text.len() - 1];
        let mut text = String::with_capacity(content.len());
        let mut letters = content.char_indices();
        while let Some((offset, letter)) = letters.next() {
            if letter != '\\' {
                text.push(letter);
                continue;
            }
            text.push(match letters.next().map(|(_, escaped)| escaped) {
                Some('t') => '\t',
                Some('b') => '\u{8}',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\u{c}',
                Some('0') => '\0',
                Some(escaped @ ('\'' | '\\')) => escaped,
                _ => {
                    let message = r"unknown escape; the valid ones are \t \b \n \r \f \0 \' \\";
                    return Err(self.error_at(token.position + 1 + offset as u32, message));
                }
            });
        }
        Ok(text)
    }
}
