//! Files, classes and methods.

use std::rc::Rc;

use super::lexer::{Kind, Lexer};
use super::parser::{Parsed, Parser};
use super::tree::*;
use super::{Notation, Source};
use crate::base::{Dialect, Symbol, Symbols};

pub(crate) fn parse_file(source: &Rc<Source>, symbols: &mut Symbols) -> Parsed<FileSyntax> {
    let mut parser = Parser::new(source, symbols);
    let mut file = FileSyntax::default();
    loop {
        let name = parser.name("the name of a class")?;
        if parser.token.text == "extend" {
            parser.advance();
            file.extensions.push(parser.class_body(name, None)?);
        } else if !parser.accept_operator('=') {
            return Err(parser.expected("`=` or `extend` after the name of a class"));
        } else if file.class.is_some() {
            return Err(parser.error_at(name.position, "a file may define only one class"));
        } else {
            let superclass = (!parser.at(b'(')).then(|| parser.name("a superclass or `(`"));
            file.class = Some(parser.class_body(name, superclass.transpose()?)?);
        }
        // Other VMs read nothing after the class, so files in use have these.
        while parser.accept(b')') || parser.accept(b'.') {}
        if parser.token.kind == Kind::End {
            return Ok(file);
        }
    }
}

pub(crate) fn parse_method(source: &Rc<Source>, symbols: &mut Symbols) -> Parsed<Rc<MethodSyntax>> {
    let mut parser = Parser::new(source, symbols);
    let method = if parser.is_smalltalk() { parser.method_of_any_form() } else { parser.method() }?;
    parser.expect_end().map(|()| method)
}

/// Whether the text starts as a class or an extension does, and not as statements do.
pub(crate) fn is_definition(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 0, Notation::Som);
    let [name, verb, third, fourth] = [(); 4].map(|()| lexer.next_token());
    let opens = third.text == "("
        || verb.text == "=" && third.kind == Kind::Identifier && fourth.text == "(";
    name.text.starts_with(char::is_uppercase) && matches!(verb.text, "=" | "extend") && opens
}

/// The name with which a class's file starts.
pub(crate) fn first_name(text: &str) -> &str {
    Lexer::new(text, 0, Notation::Som).next_token().text
}

/// Whether a bracket, a string or a comment is still open, or a message lacks its argument.
pub(crate) fn is_unfinished(text: &str, dialect: Dialect) -> bool {
    let notation = if dialect == Dialect::Som { Notation::Som } else { Notation::GNU };
    let (mut lexer, mut depth, mut wants_more) = (Lexer::new(text, 0, notation), 0, false);
    loop {
        let token = lexer.next_token();
        match token.kind {
            Kind::End => return depth > 0 || wants_more,
            Kind::Invalid(why) => return why.ends_with("never ends"),
            Kind::ArrayStart | Kind::Mark(b'(' | b'[' | b'{') => depth += 1,
            Kind::BytesStart | Kind::ConstantStart | Kind::BindingStart => depth += 1,
            Kind::Mark(b')' | b']' | b'}') => depth -= 1,
            _ => {}
        }
        wants_more = matches!(token.kind, Kind::Keyword | Kind::Assign | Kind::Mark(b';'))
            || token.kind == Kind::Operator && !token.text.ends_with('|');
    }
}

/// Parses loose statements as a method that answers the value of the last one. If their variables
/// `are_lasting`, those between the first bars are globals, and start as nil.
pub(crate) fn parse_statements(
    source: &Rc<Source>,
    symbols: &mut Symbols,
    are_lasting: bool,
) -> Parsed<Rc<MethodSyntax>> {
    let mut parser = Parser::new(source, symbols);
    parser.builder.open_scope(0);
    if are_lasting {
        parser.lasting_variables()?;
    }
    parser.body()?;
    parser.expect_end()?;
    Ok(parser.finish_statements(0))
}

impl Parser<'_> {
    pub(super) fn lasting_variables(&mut self) -> Parsed<()> {
        for name in self.names_between_bars("the name of a variable")? {
            let (place, nil) = (
                self.builder.resolve(name, true),
                self.builder.add(Node::Literal(Literal::Nil), 0),
            );
            let assignment = self.builder.add(Node::Assign(place, nil), name.position);
            self.builder.end_statement(assignment, self.previous_end);
        }
        Ok(())
    }

    /// Makes the open scope a method that answers the value of its last statement.
    pub(super) fn finish_statements(&mut self, start: u32) -> Rc<MethodSyntax> {
        if let Some(mut last) = self.builder.scope().statements.pop() {
            last.introduces.extend(last.defines.take());
            last.expression = self.builder.add(Node::Return(last.expression), start);
            self.builder.scope().statements.push(last);
        }
        self.finish_method(Symbol::DO_IT, start, false).into()
    }

    pub(super) fn expect_end(&self) -> Parsed<()> {
        if self.token.kind == Kind::End { Ok(()) } else { Err(self.expected("`.` or the end")) }
    }

    fn class_body(&mut self, name: Name, superclass: Option<Name>) -> Parsed<ClassSyntax> {
        self.expect(b'(', "to open the class")?;
        let instance_side = self.side()?;
        let mut class_side = SideSyntax::default();
        if self.at_separator() {
            self.advance_over(self.token.text.bytes().take_while(|&byte| byte == b'-').count());
            class_side = self.side()?;
        }
        self.expect(b')', "to close the class")?;
        Ok(ClassSyntax { name, superclass, instance_side, class_side })
    }

    fn at_separator(&self) -> bool {
        self.token.text.starts_with("----")
    }

    fn side(&mut self) -> Parsed<SideSyntax> {
        let mut side = SideSyntax::default();
        let at_bar_method = || self.peek(1).kind == Kind::Identifier && self.peek(2).text == "=";
        // `|| other = (...)` is a method, but `|| size = (...)` after no fields is rarer still.
        if self.token.text.starts_with('|') && !at_bar_method() {
            side.fields = self.names_between_bars("the name of a field")?;
        }
        while !self.at(b')') && !self.at_separator() {
            side.methods.push(self.method()?);
        }
        Ok(side)
    }

    fn method(&mut self) -> Parsed<Rc<MethodSyntax>> {
        let start = self.token.position;
        self.builder.open_scope(start);
        let selector = self.pattern()?;
        if !self.accept_operator('=') {
            return Err(self.expected("`=` after the method's pattern"));
        }
        let is_primitive = self.token.text == "primitive";
        if is_primitive {
            self.advance();
        } else {
            self.expect(b'(', "or `primitive`")?;
            self.body()?;
            self.expect(b')', "to close the method")?;
        }
        Ok(self.finish_method(selector, start, is_primitive).into())
    }

    pub(super) fn finish_method(
        &mut self,
        selector: Symbol,
        start: u32,
        is_primitive: bool,
    ) -> MethodSyntax {
        MethodSyntax {
            selector,
            source: self.source.clone(),
            range: start..self.previous_end,
            is_primitive,
            tree: self.builder.finish(),
            first_line: Default::default(),
            pragmas: None,
        }
    }

    pub(super) fn pattern(&mut self) -> Parsed<Symbol> {
        let mut selector = String::new();
        match self.token.kind {
            Kind::Identifier => selector += self.advance().text,
            _ if self.at_binary_selector() => {
                selector += self.advance().text;
                self.parameter()?;
            }
            Kind::Keyword => {
                while self.token.kind == Kind::Keyword {
                    selector += self.advance().text;
                    self.parameter()?;
                }
            }
            _ if self.is_smalltalk() => return Err(self.expected("the pattern of a method")),
            _ => return Err(self.expected("a method or `)`")),
        }
        Ok(self.intern_word(&selector))
    }
}
