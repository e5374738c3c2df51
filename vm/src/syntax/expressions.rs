//! Statements, blocks and message sends.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::tree::*;
use super::{MAX_ARGUMENTS, Notation};
use crate::base::Symbol;

impl Parser<'_> {
    /// The locals and statements of the open scope, up to a closing bracket or the end.
    pub(super) fn body(&mut self) -> Parsed<()> {
        self.locals()?;
        self.statements()
    }

    pub(super) fn locals(&mut self) -> Parsed<()> {
        let names = self.names_between_bars("the name of a variable")?;
        names.into_iter().try_for_each(|name| self.declare(name, false))
    }

    pub(super) fn statements(&mut self) -> Parsed<()> {
        while !self.at_end_of_body() {
            // Smalltalk-80 allows empty statements, and ones that cannot be reached.
            if self.is_smalltalk() && self.accept(b'.') {
                continue;
            }
            let returns = self.statement()?;
            if !self.accept(b'.') {
                break;
            }
            if returns && !self.at_end_of_body() && !self.is_smalltalk() {
                return Err(self.expected("no statement after a return"));
            }
        }
        Ok(())
    }

    /// Answers whether it is a return.
    #[inline(always)]
    pub(super) fn statement(&mut self) -> Parsed<bool> {
        let position = self.token.position;
        let returns = self.accept(b'^');
        let mut statement = self.expression()?;
        if returns {
            let scope = self.builder.scope();
            (scope.returns, scope.uses_receiver) = (true, true);
            statement = self.builder.add(Node::Return(statement), position);
        }
        self.builder.end_statement(statement, self.previous_end);
        Ok(returns)
    }

    pub(super) fn at_end_of_body(&self) -> bool {
        matches!(self.token.kind, Kind::Mark(b')' | b']' | b'!') | Kind::End)
    }

    pub(super) fn parameter(&mut self) -> Parsed<()> {
        if self.builder.scope().parameters.len() == MAX_ARGUMENTS {
            return Err(self.error(format_args!("more than {MAX_ARGUMENTS} parameters")));
        }
        let name = self.new_name("the name of a parameter")?;
        self.declare(name, true)
    }

    fn declare(&mut self, name: Name, is_parameter: bool) -> Parsed<()> {
        if self.builder.declare(name.symbol, is_parameter) {
            return Ok(());
        }
        let text = self.symbols.text(name.symbol);
        Err(self.error_at(name.position, format_args!("`{text}` is declared twice")))
    }

    pub(super) fn expression(&mut self) -> Parsed<ExpressionId> {
        self.nested(|parser| {
            if parser.token.kind == Kind::Identifier && parser.lexer.is_before_assignment() {
                return parser.assignment();
            }
            let mut receiver = parser.primary()?;
            loop {
                let first = parser.messages(receiver)?;
                let is_cascade = parser.at(b';') && first != receiver;
                receiver = if is_cascade { parser.cascade(first)? } else { first };
                if !parser.accept_chain() {
                    return Ok(receiver);
                }
            }
        })
    }

    fn assignment(&mut self) -> Parsed<ExpressionId> {
        let name = self.new_name("assigned")?;
        let place = self.builder.resolve(name, true);
        self.advance();
        let value = self.expression()?;
        Ok(self.builder.add(Node::Assign(place, value), name.position))
    }

    fn cascade(&mut self, first: ExpressionId) -> Parsed<ExpressionId> {
        let position = self.token.position;
        let Node::Send { operands, .. } = &self.builder.tree[first].node else {
            unreachable!("a cascade follows a message")
        };
        let receiver = operands[0];
        let stand_in = match self.builder.tree[receiver].node {
            Node::Super => receiver,
            _ => self.builder.add(Node::CascadeReceiver(receiver), position),
        };
        if let Node::Send { operands, .. } =
            &mut self.builder.tree.expressions[first.0 as usize].node
        {
            operands[0] = stand_in;
        }
        let mut messages = vec![first];
        while self.accept(b';') {
            match self.messages(stand_in)? {
                message if message == stand_in => return Err(self.expected("a message after `;`")),
                message => messages.push(message),
            }
        }
        Ok(self.builder.add(Node::Cascade { receiver, messages }, position))
    }

    fn messages(&mut self, receiver: ExpressionId) -> Parsed<ExpressionId> {
        let receiver = self.binary_messages(receiver)?;
        if self.token.kind != Kind::Keyword {
            return Ok(receiver);
        }
        let position = self.token.position;
        let (mut selector, mut operands) = (String::with_capacity(32), Vec::with_capacity(4));
        operands.push(receiver);
        while self.token.kind == Kind::Keyword {
            if operands.len() > MAX_ARGUMENTS {
                return Err(self.error(format_args!("more than {MAX_ARGUMENTS} arguments")));
            }
            selector += self.advance().text;
            let argument = self.primary()?;
            operands.push(self.binary_messages(argument)?);
        }
        Ok(self.send(&selector, operands, position))
    }

    fn binary_messages(&mut self, receiver: ExpressionId) -> Parsed<ExpressionId> {
        let mut receiver = self.unary_messages(receiver);
        while self.at_binary_selector() {
            let operator = self.advance();
            let argument = self.primary()?;
            let operands = vec![receiver, self.unary_messages(argument)];
            receiver = self.send(operator.text, operands, operator.position);
        }
        Ok(receiver)
    }

    fn unary_messages(&mut self, mut receiver: ExpressionId) -> ExpressionId {
        while self.token.kind == Kind::Identifier {
            let selector = self.advance();
            let short_loop = self.is_smalltalk().then(|| self.short_loop(selector.text, receiver));
            let (name, operands) =
                short_loop.flatten().unwrap_or_else(|| (selector.text, vec![receiver]));
            receiver = self.send(name, operands, selector.position);
        }
        receiver
    }

    pub(super) fn send(
        &mut self,
        selector: &str,
        operands: Vec<ExpressionId>,
        position: u32,
    ) -> ExpressionId {
        let selector = self.intern_word(selector);
        self.builder.scope().restarts |= selector == Symbol::RESTART;
        self.builder.add(Node::Send { selector, operands }, position)
    }

    fn primary(&mut self) -> Parsed<ExpressionId> {
        let position = self.token.position;
        let node = if self.accept(b'(') {
            let inner = self.expression()?;
            self.expect(b')', "to close the parenthesis")?;
            // In parentheses, `super` is only a value.
            let Node::Super = self.builder.tree[inner].node else { return Ok(inner) };
            Node::Receiver
        } else if self.accept(b'[') {
            self.block(position)?
        } else if self.accept(b'{') {
            self.braces()?
        } else if let Some(literal) = self.literal()? {
            Node::Literal(literal)
        } else if matches!(self.token.text, "self" | "super") {
            self.builder.scope().uses_receiver = true;
            if self.advance().text == "self" { Node::Receiver } else { Node::Super }
        } else if matches!(self.token.kind, Kind::ConstantStart | Kind::BindingStart) {
            self.gnu_primary()?
        } else {
            let name = self.variable()?;
            Node::Read(self.builder.resolve(name, false))
        };
        Ok(self.builder.add(node, position))
    }

    #[inline(always)]
    fn variable(&mut self) -> Parsed<Name> {
        match self.source.notation {
            Notation::Smalltalk(_) => self.skip_namespaces(),
            // A local may be named as a selector is, and must keep its name.
            Notation::Respelled
                if self.token.text == "system"
                    || self.token.text.starts_with(char::is_uppercase) =>
            {
                let token = self.advance();
                return Ok(Name { symbol: self.intern_word(token.text), position: token.position });
            }
            _ => {}
        }
        self.name("an expression")
    }

    fn block(&mut self, position: u32) -> Parsed<Node> {
        self.builder.open_scope(position);
        if self.at(b':') {
            while self.accept(b':') {
                self.parameter()?;
            }
            if !self.accept_operator('|') && !self.at(b']') {
                return Err(self.expected("`|` after the block's parameters"));
            }
        }
        self.body()?;
        self.expect(b']', "to close the block")?;
        Ok(Node::Block(self.builder.close_scope()))
    }

    fn braces(&mut self) -> Parsed<Node> {
        let mut elements = Vec::new();
        while !self.at(b'}') {
            if self.is_smalltalk() && self.accept(b'.') {
                continue;
            }
            elements.push(self.expression()?);
            if !self.accept(b'.') {
                break;
            }
        }
        self.expect(b'}', "to close the array").map(|()| Node::Braces(elements))
    }
}
