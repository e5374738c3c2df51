//! Methods and their pragmas, and the expressions that only Smalltalk-80 has.

use std::fmt::Display;
use std::rc::Rc;

use crate::syntax::lexer::Kind;
use crate::syntax::notation::Bang;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{ExpressionId, Literal, MethodSyntax, Node, Pragma};

/// The pragmas by which other systems have the VM or foreign code run a method.
const FOREIGN_CALLS: [&str; 6] =
    ["primitive:", "cCall:", "asyncCCall:", "cdecl:", "apicall:", "sandboxPrimitive:"];

impl Parser<'_> {
    /// `pattern [ statements ]`.
    pub(super) fn bracketed_method(&mut self) -> Parsed<Rc<MethodSyntax>> {
        self.method_within(|parser| parser.expect(b'[', "to open the method").map(|()| Some(b']')))
    }

    /// `pattern statements`.
    pub(super) fn bare_method(&mut self) -> Parsed<Rc<MethodSyntax>> {
        self.method_within(|_| Ok(None))
    }

    /// A method in either of those forms or in SOM's, which is all of the source.
    pub(in crate::syntax) fn method_of_any_form(&mut self) -> Parsed<Rc<MethodSyntax>> {
        self.method_within(|parser| {
            if parser.accept_operator('=') {
                return parser.expect(b'(', "to open the method").map(|()| Some(b')'));
            }
            Ok((parser.is_last_block() && parser.accept(b'[')).then_some(b']'))
        })
    }

    /// Whether all that is left is one block without parameters.
    fn is_last_block(&self) -> bool {
        let (mut lexer, mut token, mut depth) = (self.lexer.clone(), self.token, 0);
        while self.at(b'[') && !matches!(token.kind, Kind::End | Kind::Invalid(_)) {
            depth += i32::from(matches!(token.kind, Kind::Mark(b'[') | Kind::BytesStart));
            depth -= i32::from(token.kind == Kind::Mark(b']'));
            token = lexer.next_token();
            if depth == 0 {
                return token.kind == Kind::End && self.peek(1).kind != Kind::Mark(b':');
            }
        }
        false
    }

    /// `open` takes what follows the pattern, and answers the bracket that must close the method.
    fn method_within(
        &mut self,
        open: impl FnOnce(&mut Self) -> Parsed<Option<u8>>,
    ) -> Parsed<Rc<MethodSyntax>> {
        let start = self.token.position;
        self.builder.open_scope(start);
        let selector = self.pattern()?;
        let closer = open(self)?;
        let mut pragmas = self.pragmas()?;
        self.locals()?;
        pragmas.extend(self.pragmas()?);
        self.statements()?;
        closer.map_or(Ok(()), |closer| self.expect(closer, "to close the method"))?;

        let is_foreign = |pragma: &&Pragma| {
            let selector = self.symbols.text(pragma.selector);
            self.source.folder.is_none() && FOREIGN_CALLS.iter().any(|it| selector.starts_with(it))
        };
        if let Some(pragma) = pragmas.iter().find(is_foreign) {
            let what = "another system's primitive is not supported, so it always fails";
            let failure = self.unsupported(pragma.position, what);
            if self.builder.scope().statements.is_empty() {
                let failure = self.builder.add(failure, pragma.position);
                self.builder.end_statement(failure, self.previous_end);
            }
        }
        let pragmas = (!pragmas.is_empty()).then(|| pragmas.into());
        Ok(MethodSyntax { pragmas, ..self.finish_method(selector, start, false) }.into())
    }

    /// Squeak and Cuis let `^` be a selector. Elsewhere that is likelier to be a missing period.
    pub(in crate::syntax) fn at_binary_selector(&self) -> bool {
        self.token.kind == Kind::Operator
            || self.token.text == "^" && self.is_smalltalk() && self.style().bang == Bang::Doubled
    }

    /// Cuis's `a max: b :: negated` sends what follows to the answer of all that came before.
    #[inline]
    pub(in crate::syntax) fn accept_chain(&mut self) -> bool {
        self.at(b':')
            && self.is_smalltalk()
            && self.is_before(&[Kind::Mark(b':')])
            && self.accept(b':')
            && self.accept(b':')
    }

    pub(super) fn pragmas(&mut self) -> Parsed<Vec<Pragma>> {
        let mut pragmas = Vec::new();
        while self.token.text == "<" {
            pragmas.push(self.pragma()?);
        }
        Ok(pragmas)
    }

    pub(super) fn pragma(&mut self) -> Parsed<Pragma> {
        let position = self.advance().position;
        let (mut selector, mut arguments) = (String::new(), Vec::new());
        if self.token.kind == Kind::Identifier {
            selector += self.advance().text;
        }
        while self.token.kind == Kind::Keyword {
            selector += self.advance().text;
            arguments.push(match self.literal()? {
                Some(literal) => literal,
                None => Literal::Symbol(self.qualified_name("a literal")?.symbol),
            });
        }
        // The declaration of a foreign function has a grammar of its own.
        while FOREIGN_CALLS.contains(&&*selector)
            && !self.token.text.starts_with('>')
            && !matches!(self.token.kind, Kind::End | Kind::Invalid(_))
        {
            self.advance();
        }
        if selector.is_empty() || !self.accept_operator('>') {
            return Err(self.expected("a message with literal arguments, and `>`"));
        }
        Ok(Pragma { selector: self.symbols.intern(&selector), arguments, position })
    }

    /// Passes over the namespaces in GNU Smalltalk's `SystemExceptions.NotFound`, since there is only one
    /// space of names here. In Squeak and Pharo that would be two statements.
    pub(in crate::syntax) fn skip_namespaces(&mut self) {
        while self.token.text.starts_with(char::is_uppercase)
            && self.token.kind == Kind::Identifier
            && self.style().bang != Bang::Doubled
            && !self.style().has_returns
            && let rest = &self.source.text[self.token.position as usize + self.token.text.len()..]
            && rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_uppercase))
        {
            self.advance();
            self.advance();
        }
    }

    /// GNU Smalltalk's `##(expression)` and `#{Name}`.
    pub(in crate::syntax) fn gnu_primary(&mut self) -> Parsed<Node> {
        let opener = self.advance();
        if opener.kind == Kind::BindingStart {
            while self.token.kind == Kind::Identifier || self.at(b'.') {
                self.advance();
            }
            self.expect(b'}', "to close the binding")?;
            return Ok(self.unsupported(opener.position, "a binding, `#{Name}`, is not supported"));
        }
        // It is evaluated each time, as the block that it is parsed as.
        self.builder.open_scope(opener.position);
        self.body()?;
        self.expect(b')', "to close the expression")?;
        let block = Node::Block(self.builder.close_scope());
        let operands = vec![self.builder.add(block, opener.position)];
        self.warn(opener.position, "`##(...)` is evaluated each time, and not once");
        Ok(Node::Send { selector: self.symbols.intern("value"), operands })
    }

    /// Smalltalk-80's compilers inline `whileTrue`, `whileFalse` and `repeat` to a literal block.
    /// Each is made the loop of two blocks that it is short for.
    pub(in crate::syntax) fn short_loop(
        &mut self,
        selector: &str,
        block: ExpressionId,
    ) -> Option<(&'static str, Vec<ExpressionId>)> {
        let Node::Block(scope) = self.builder.tree[block].node else { return None };
        let (loop_selector, answer) = match selector {
            _ if !self.builder.tree[scope].parameters.is_empty() => return None,
            "whileTrue" => ("whileTrue:", Literal::Nil),
            "whileFalse" => ("whileFalse:", Literal::Nil),
            "repeat" => ("whileTrue:", Literal::Boolean(true)),
            _ => return None,
        };
        let position = self.previous_end;
        self.builder.open_scope(position);
        let answer = self.builder.add(Node::Literal(answer), position);
        self.builder.end_statement(answer, position);
        let other = Node::Block(self.builder.close_scope());
        let other = self.builder.add(other, position);
        Some((
            loop_selector,
            if selector == "repeat" { vec![other, block] } else { vec![block, other] },
        ))
    }

    pub(super) fn warn(&mut self, position: u32, what: impl Display) {
        self.warnings.push(format!("{}: {what}", self.source.place(position)));
    }

    /// Warns of it now. Answers an expression that signals an Error when it is reached.
    fn unsupported(&mut self, position: u32, what: &str) -> Node {
        self.warn(position, what);
        let operands = [Literal::Nil, Literal::String(what.into())];
        let operands = operands.map(|it| self.builder.add(Node::Literal(it), position)).into();
        Node::Send { selector: self.symbols.intern("error:"), operands }
    }
}
