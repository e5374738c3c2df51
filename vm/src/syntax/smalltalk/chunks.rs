//! The definitions of a file-out, in which an exclamation mark ends each chunk.
//!
//! A class is defined by a message. When its arguments are literals, it is read here and not sent. So a
//! class can wait for its superclass, and can be given fields on its own side before it has an object.

use super::items::{Definition, Shape, Step};
use super::script::Part;
use crate::syntax::lexer::{Kind, Token, is_identifier_character};
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{Literal, Name, Node};

const SUBCLASSING: [&str; 6] = [
    "subclass:",
    "variableSubclass:",
    "variableByteSubclass:",
    "variableWordSubclass:",
    "weakSubclass:",
    "ephemeronSubclass:",
];
const DETAILS: [&str; 6] = [
    "instanceVariableNames:",
    "classVariableNames:",
    "classInstanceVariableNames:",
    "poolDictionaries:",
    "category:",
    "package:",
];

impl<'a> Parser<'a> {
    /// Looks at what follows the name of a class.
    pub(super) fn chunk_ahead(&self, is_class_side: bool) -> Option<Part<'a>> {
        Some(match self.token.text {
            "methodsFor:" | "privateMethodsFor:" | "publicMethodsFor:" => Self::method_chunks,
            "methodsFor" | "methods" if self.is_reader() => Self::method_chunks,
            "commentStamp:" => Self::comment_chunk,
            "reorganize" if self.is_before(&[Kind::Mark(b'!')]) => Self::organisation_chunk,
            "instanceVariableNames:" | "classVariableNames:" | "poolDictionaries:"
                if self.is_literal_message() =>
            {
                Self::amendment
            }
            "comment:" | "category:" if self.is_reader() && self.is_literal_message() => {
                Self::amendment
            }
            first
                if SUBCLASSING.contains(&first) && !is_class_side && self.is_literal_message() =>
            {
                Self::subclassing
            }
            _ => return None,
        })
    }

    /// Whether the chunk ends within two tokens, as one does that is about a class.
    fn is_reader(&self) -> bool {
        [1, 2].into_iter().any(|distance| self.peek(distance).kind == Kind::Mark(b'!'))
    }

    /// Whether this keyword starts the rest of a statement, of known keywords with literal arguments.
    fn is_literal_message(&self) -> bool {
        let mut lexer = self.lexer.clone();
        loop {
            let (argument, next) = (lexer.next_token(), lexer.next_token());
            if !matches!(argument.kind, Kind::String | Kind::Symbol) && argument.text != "nil" {
                return false;
            }
            if !DETAILS.contains(&next.text) {
                return matches!(next.kind, Kind::Mark(b'!' | b'.' | b']') | Kind::End);
            }
        }
    }

    /// The names within a string or a symbol.
    pub(super) fn names_in(&mut self, token: Token) -> Parsed<Vec<Name>> {
        let text = if token.text == "nil" { String::new() } else { self.text_of(token) };
        let names = text.split_whitespace().map(|word| {
            let is_name = word.chars().all(is_identifier_character)
                && !word.starts_with(|first: char| first.is_ascii_digit())
                && !matches!(word, "self" | "super" | "true" | "false" | "thisContext");
            if !is_name {
                return Err(
                    self.error_at(token.position, format_args!("`{word}` cannot be a name"))
                );
            }
            Ok(Name { symbol: self.symbols.intern(word), position: token.position })
        });
        names.collect()
    }

    pub(super) fn name_in(&mut self, token: Token) -> Parsed<Name> {
        match self.names_in(token)?[..] {
            [name] => Ok(name),
            _ => Err(self.error_at(token.position, "expected one name")),
        }
    }

    /// Takes the name of a kind of class, as any system spells it.
    pub(super) fn shape(&mut self, kind: &str, position: u32) -> Option<Shape> {
        match kind.to_ascii_lowercase().trim_end_matches("subclass:") {
            "" | "normal" | "inherit" => None,
            "variable" | "pointer" => Some(Shape::Pointers),
            "variablebyte" | "byte" | "bytes" => Some(Shape::Bytes),
            "character" => Some(Shape::Characters),
            "ephemeron" | "immediate" => {
                self.warn(
                    position,
                    format_args!("`{kind}` is not supported; this is an ordinary class"),
                );
                None
            }
            _ => {
                let what = "its instances hold ordinary references, which start as nil";
                self.warn(position, format_args!("`{kind}` is not supported; {what}"));
                Some(Shape::Pointers)
            }
        }
    }

    fn subclassing(&mut self) -> Parsed<()> {
        let superclass = Some(self.qualified_name("a class")?);
        let (kind, name) = (self.advance(), self.advance());
        let (shape, name) = (self.shape(kind.text, kind.position), self.name_in(name)?);
        self.details(name, Definition { superclass, shape, ..Definition::default() }, false)
    }

    fn amendment(&mut self) -> Parsed<()> {
        let (name, is_class_side) = self.class_side("a class")?;
        self.details(name, Definition::default(), is_class_side)
    }

    fn details(
        &mut self,
        class: Name,
        mut definition: Definition,
        is_class_side: bool,
    ) -> Parsed<()> {
        let mut notes = Vec::new();
        while self.token.kind == Kind::Keyword {
            let (keyword, argument) = (self.advance().text, self.advance());
            let side = usize::from(is_class_side || keyword == "classInstanceVariableNames:");
            match keyword {
                "comment:" => {
                    notes.push(Step::Note { key: "comment", text: self.text_of(argument) })
                }
                "category:" | "package:" => {
                    notes.push(Step::Note { key: "category", text: self.text_of(argument) });
                }
                "classVariableNames:" => definition.variables = self.names_in(argument)?,
                "poolDictionaries:" => definition.pools = self.names_in(argument)?,
                _ => definition.fields[side] = Some(self.names_in(argument)?),
            }
        }
        self.push(Some(class), Step::Define(definition));
        notes.into_iter().for_each(|note| self.push(Some(class), note));
        Ok(())
    }

    /// Passes over the rest of a chunk that says how to read the next. GNU Smalltalk's may have a
    /// condition, which is made a step of its own. Answers whether it has.
    pub(super) fn reader_chunk(&mut self) -> Parsed<bool> {
        while !self.at(b'!') && self.token.text != "ifTrue:" {
            if matches!(self.token.kind, Kind::End | Kind::Invalid(_)) {
                return Err(self.expected("`!`"));
            }
            self.advance();
        }
        if self.at(b'!') {
            return Ok(false);
        }
        let start = self.advance().position;
        self.builder.open_scope(start);
        let condition = self.expression()?;
        let truth = self.builder.add(Node::Literal(Literal::Boolean(true)), start);
        let test = self.send("==", vec![condition, truth], start);
        self.builder.end_statement(test, self.previous_end);
        let statements = self.finish_statements(start);
        self.push(None, Step::Run(statements));
        Ok(true)
    }

    fn method_chunks(&mut self) -> Parsed<()> {
        let (class, is_class_side) = self.class_side("a class")?;
        let category = Some(self.peek(1)).filter(|it| it.kind == Kind::String);
        let category = category.map(|it| self.text_of(it));
        let (is_conditional, mut methods) = (self.reader_chunk()?, [Vec::new(), Vec::new()]);
        self.expect(b'!', "before the methods")?;
        while !self.accept(b'!') && self.token.kind != Kind::End {
            methods[usize::from(is_class_side)].push(self.bare_method()?);
            if self.token.kind != Kind::End {
                self.expect(b'!', "to end the method")?;
            }
        }
        self.push(Some(class), Step::AddMethods { methods, category, is_conditional });
        Ok(())
    }

    /// The chunk after the present one, which may hold anything.
    fn raw_chunk(&mut self) -> Parsed<String> {
        self.reader_chunk()?;
        let start = self.token.position as usize + 1;
        let (text, mut end) = (&self.source.text, start);
        loop {
            end += text[end..].find('!').unwrap_or(text.len() - end);
            if !text[end..].starts_with("!!") {
                self.go_to(end);
                return Ok(self.style().characters(text[start..end].trim()));
            }
            end += 2;
        }
    }

    fn comment_chunk(&mut self) -> Parsed<()> {
        let (class, _) = self.class_side("a class")?;
        let text = self.raw_chunk()?;
        self.push(Some(class), Step::Note { key: "comment", text });
        Ok(())
    }

    /// It lists the categories that the methods have been given already.
    fn organisation_chunk(&mut self) -> Parsed<()> {
        self.raw_chunk().map(drop)
    }
}
