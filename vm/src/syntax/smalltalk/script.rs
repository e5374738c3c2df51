//! A file of statements and definitions, be it in chunks, in GNU Smalltalk's brackets, or in both.

use std::rc::Rc;

use super::items::{Item, Script, Step};
use crate::base::Symbols;
use crate::syntax::lexer::Kind;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{Name, Source};

/// If variables `are_lasting`, those between bars at the top are globals.
pub(crate) fn parse_script(
    source: &Rc<Source>,
    symbols: &mut Symbols,
    are_lasting: bool,
) -> Parsed<Script> {
    let mut parser = Parser::new(source, symbols);
    if source.text.starts_with("#!") {
        parser.go_to(source.text.find('\n').unwrap_or(source.text.len()));
    }
    parser.parts(are_lasting)?;
    parser.expect_end()?;
    Ok(parser.into_script())
}

/// Parses one definition.
pub(super) type Part<'a> = fn(&mut Parser<'a>) -> Parsed<()>;

impl<'a> Parser<'a> {
    pub(super) fn into_script(self) -> Script {
        Script { items: self.items, warnings: self.warnings }
    }

    pub(super) fn push(&mut self, class: Option<Name>, step: Step) {
        self.items.push(Item { source: self.source.clone(), class, step });
    }

    /// Up to the end, or to a bracket that closes a namespace.
    pub(super) fn parts(&mut self, are_lasting: bool) -> Parsed<()> {
        loop {
            while self.accept(b'!') || self.accept(b'.') {}
            match self.definition_ahead() {
                Some(part) => part(self)?,
                None if self.at_end_of_body() => return Ok(()),
                None => self.loose_statements(are_lasting)?,
            }
        }
    }

    fn definition_ahead(&mut self) -> Option<Part<'a>> {
        // Cuis announces packages and classes in chunks that mean nothing here.
        if matches!(self.token.text, "provides:" | "requires:" | "classDefinition:") {
            return Some(|parser| parser.reader_chunk().map(drop));
        }
        if self.token.kind != Kind::Identifier {
            return None;
        }
        let start = self.token.position;
        let part = self.class_side("").ok().and_then(|(name, is_class_side)| {
            let name = self.symbols.text(name.symbol);
            self.brackets_ahead(name).or_else(|| self.chunk_ahead(is_class_side))
        });
        self.go_to(start as usize);
        part
    }

    /// Whether the tokens after this one are of those kinds.
    pub(super) fn is_before(&self, kinds: &[Kind]) -> bool {
        let mut lexer = self.lexer.clone();
        kinds.iter().all(|&kind| lexer.next_token().kind == kind)
    }

    pub(super) fn qualified_name(&mut self, what: &str) -> Parsed<Name> {
        self.skip_namespaces();
        self.name(what)
    }

    /// `Name`, or `Name class`.
    pub(super) fn class_side(&mut self, what: &str) -> Parsed<(Name, bool)> {
        let name = self.qualified_name(what)?;
        let is_class_side = matches!(self.token.text, "class" | "classSide" | "classTrait");
        if is_class_side {
            self.advance();
        }
        Ok((name, is_class_side))
    }

    /// Statements up to the next definition. Their variables are local unless others may follow
    /// before the chunk ends, since a global is much slower.
    fn loose_statements(&mut self, are_lasting: bool) -> Parsed<()> {
        let (start, has_variables) = (self.token.position, self.token.text.starts_with('|'));
        let warnings = self.warnings.len();
        self.builder.open_scope(start);
        if are_lasting { self.lasting_variables() } else { self.locals() }?;
        let mut has_period = true;
        while has_period
            && !self.at_end_of_body()
            && !self.token.text.starts_with('|')
            && self.definition_ahead().is_none()
        {
            self.statement()?;
            has_period = self.accept(b'.');
            while self.accept(b'.') {}
        }
        if !has_period && !self.at_end_of_body() {
            return Err(self.expected("`.` or the end"));
        }
        let statements = self.finish_statements(start);
        if has_variables && !are_lasting && !self.at_end_of_body() {
            self.go_to(start as usize);
            self.warnings.truncate(warnings);
            return self.loose_statements(true);
        }
        self.push(None, Step::Run(statements));
        Ok(())
    }
}
