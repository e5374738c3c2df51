//! Smalltalk-80's tokens, where they differ from SOM's.

use crate::base::is_operator_character;
use crate::syntax::Source;
use crate::syntax::lexer::{Kind, Lexer, is_identifier_character};
use crate::syntax::notation::Bang;

use super::numbers::Numeral;

impl Lexer<'_> {
    #[inline(never)]
    pub(in crate::syntax) fn scan_smalltalk(&mut self, first: char, bang: Bang) -> Kind {
        let after = &self.rest()[first.len_utf8()..];
        let (length, kind) = match first {
            '_' if after.starts_with(|next: char| next.is_alphabetic() || next == '_') => {
                return self.name();
            }
            '_' if bang == Bang::Operator
                && after.starts_with(|next: char| next.is_ascii_digit()) =>
            {
                return self.name();
            }
            '_' | '←' => (first.len_utf8(), Kind::Assign),
            '↑' => (first.len_utf8(), Kind::Mark(b'^')),
            '0'..='9' => (Numeral::scan(self.rest()).length, Kind::Integer),
            '\'' => return self.quoted(Kind::String),
            '#' => return self.hashed(bang),
            '$' if bang == Bang::Doubled && after.starts_with("!!") => (3, Kind::Character),
            '$' => match after.chars().next() {
                Some(letter) => {
                    (1 + code_point_length(after).max(letter.len_utf8()), Kind::Character)
                }
                None => return Kind::Invalid("expected a character after `$`"),
            },
            ':' if after.starts_with('=') => (2, Kind::Assign),
            '!' if bang != Bang::Operator => (1, Kind::Mark(b'!')),
            '(' | ')' | '[' | ']' | '{' | '}' | '.' | ';' | '^' | ':' => {
                (1, Kind::Mark(first as u8))
            }
            _ if is_binary(first, bang) => (operator_length(self.rest(), bang), Kind::Operator),
            _ if first.is_alphabetic() => return self.name(),
            _ => return Kind::Invalid("this character has no meaning here"),
        };
        self.offset += length;
        kind
    }

    /// A quote within it is written twice.
    fn quoted(&mut self, kind: Kind) -> Kind {
        let start = self.offset;
        while self.rest().starts_with('\'') {
            let Some(length) = self.rest()[1..].find('\'') else {
                self.offset = start;
                return Kind::Invalid("this string never ends");
            };
            self.offset += length + 2;
        }
        kind
    }

    fn hashed(&mut self, bang: Bang) -> Kind {
        let hashes = self.rest().bytes().take_while(|&byte| byte == b'#').count();
        self.offset += hashes;
        let kind = match self.rest().chars().next() {
            Some('(') if hashes > 1 => Kind::ConstantStart,
            Some('(') => Kind::ArrayStart,
            Some('[') => Kind::BytesStart,
            Some('{') => Kind::BindingStart,
            Some('\'') => return self.quoted(Kind::Symbol),
            Some(first) if is_binary(first, bang) => {
                self.skip_while(|letter| is_binary(letter, bang));
                return Kind::Symbol;
            }
            Some('^') => Kind::Symbol,
            Some(first) if is_identifier_character(first) || first == ':' => {
                self.skip_while(|letter| is_identifier_character(letter) || letter == ':');
                return Kind::Symbol;
            }
            _ => {
                self.offset -= hashes;
                return Kind::Invalid("expected a selector, a string, `(` or `[` after `#`");
            }
        };
        self.offset += 1;
        kind
    }
}

impl Source {
    /// The text of the block that starts here. One that the parser made up has none.
    pub(crate) fn block_at(&self, position: u32) -> Option<&str> {
        let start = position as usize;
        let (mut lexer, mut depth) = (Lexer::new(&self.text, start, self.notation), 0);
        loop {
            let token = lexer.next_token();
            match token.kind {
                Kind::Mark(b'[') | Kind::BytesStart => depth += 1,
                Kind::Mark(b']') if depth == 1 => {
                    return Some(&self.text[start..=token.position as usize]);
                }
                Kind::End | Kind::Invalid(_) => return None,
                _ if depth == 0 => return None,
                Kind::Mark(b']') => depth -= 1,
                _ => {}
            }
        }
    }
}

fn is_binary(letter: char, bang: Bang) -> bool {
    is_operator_character(letter) || letter == '?' || letter == '!' && bang == Bang::Operator
}

/// In `3--2` and `0@-1` the last minus belongs to the number.
fn operator_length(text: &str, bang: Bang) -> usize {
    let length = text.find(|letter| !is_binary(letter, bang)).unwrap_or(text.len());
    let (operator, rest) = text.split_at(length);
    let has_sign = operator.ends_with('-') && rest.starts_with(|next: char| next.is_ascii_digit());
    length - usize::from(has_sign && length > 1)
}

/// GNU Smalltalk writes a character by its number as `$<10>`. Answers 0 for anything else.
fn code_point_length(text: &str) -> usize {
    let is_number = |rest: &&str| rest.starts_with(|first: char| first.is_ascii_digit());
    let Some(rest) = text.strip_prefix('<').filter(is_number) else { return 0 };
    let length = Numeral::scan(rest).length;
    if rest[length..].starts_with('>') { length + 2 } else { 0 }
}
