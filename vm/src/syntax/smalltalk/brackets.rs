//! GNU Smalltalk's definitions: `Object subclass: Name [ ... ]`, `extend`, `Eval` and namespaces.

use std::rc::Rc;

use super::items::{Definition, Step};
use super::script::Part;
use crate::syntax::lexer::Kind;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{ExpressionId, Literal, MethodSyntax, Name, Node};

const OPENER: Kind = Kind::Mark(b'[');

/// What lies between a class's brackets.
struct Body {
    class: Name,
    definition: Definition,
    methods: [Vec<Rc<MethodSyntax>>; 2],
    /// Its notes, and the first values of its variables.
    afterwards: Vec<Step>,
}

impl<'a> Parser<'a> {
    /// Looks at what follows the name of a class.
    pub(super) fn brackets_ahead(&self, name: &str) -> Option<Part<'a>> {
        Some(match self.token.text {
            "subclass:" if self.is_before(&[Kind::Identifier, OPENER]) => Self::bracketed_class,
            "extend" if self.is_before(&[OPENER]) => Self::bracketed_class,
            "current:"
                if name == "Namespace"
                    && self.peek(1).kind == Kind::Identifier
                    && self.is_before_body() =>
            {
                Self::namespace
            }
            "[" if name == "Eval" => Self::evaluation,
            ">>" if self.is_before_body() => Self::lone_method,
            _ => return None,
        })
    }

    /// Whether only a pattern or a name lies between this token and an opening bracket.
    fn is_before_body(&self) -> bool {
        let (mut lexer, mut last) = (self.lexer.clone(), self.token.kind);
        loop {
            match lexer.next_token().kind {
                kind @ (Kind::Identifier | Kind::Keyword | Kind::Operator) => last = kind,
                kind => return kind == OPENER && last == Kind::Identifier,
            }
        }
    }

    fn namespace(&mut self) -> Parsed<()> {
        while !self.accept(b'[') {
            self.advance();
        }
        self.nested(|parser| parser.parts(false))?;
        self.expect(b']', "to close the namespace")
    }

    fn evaluation(&mut self) -> Parsed<()> {
        let [_, opener] = [(); 2].map(|()| self.advance());
        self.builder.open_scope(opener.position);
        self.pragmas()?;
        self.body()?;
        let statements = self.finish_statements(opener.position);
        self.push(None, Step::Run(statements));
        self.expect(b']', "to close the statements")
    }

    /// `Name >> pattern [ statements ]`.
    fn lone_method(&mut self) -> Parsed<()> {
        self.lone_method_in(None)
    }

    pub(super) fn lone_method_in(&mut self, category: Option<String>) -> Parsed<()> {
        let ((class, is_class_side), mut methods) =
            (self.method_holder()?, [Vec::new(), Vec::new()]);
        methods[usize::from(is_class_side)].push(self.bracketed_method()?);
        self.push(Some(class), Step::AddMethods { methods, category, is_conditional: false });
        Ok(())
    }

    fn method_holder(&mut self) -> Parsed<(Name, bool)> {
        let holder = self.class_side("the name of a class")?;
        if !self.token.text.starts_with(">>") {
            return Err(self.expected("`>>`"));
        }
        self.advance_over(2);
        Ok(holder)
    }

    fn bracketed_class(&mut self) -> Parsed<()> {
        let (mut class, is_class_side) = self.class_side("a class")?;
        let extends = self.advance().text == "extend";
        let mut definition = Definition { adds_fields: extends, ..Definition::default() };
        if !extends {
            definition.superclass = Some(class);
            class = self.new_name("the name of a class")?;
        }
        let mut body =
            Body { class, definition, methods: Default::default(), afterwards: Vec::new() };
        self.members(&mut body, is_class_side)?;
        let Body { definition, methods, afterwards, .. } = body;
        self.push(Some(class), Step::Define(definition));
        self.push(Some(class), Step::AddMethods { methods, category: None, is_conditional: false });
        afterwards.into_iter().for_each(|step| self.push(Some(class), step));
        Ok(())
    }

    fn members(&mut self, body: &mut Body, is_class_side: bool) -> Parsed<()> {
        self.expect(b'[', "to open the class")?;
        while !self.accept(b']') {
            let is_operator_method = || self.is_before(&[Kind::Identifier, OPENER]);
            let next = if self.token.kind == Kind::Identifier { self.peek(1) } else { self.token };
            match (self.token.kind, next.text) {
                (Kind::Operator, "|" | "||") if !is_operator_method() => {
                    let names = self.names_between_bars("the name of an instance variable")?;
                    let fields = &mut body.definition.fields[usize::from(is_class_side)];
                    fields.get_or_insert_default().extend(names);
                }
                (Kind::Operator, "<") if !is_operator_method() => self.class_pragma(body)?,
                (Kind::Identifier, _) if next.kind == Kind::Assign => self.class_variable(body)?,
                (Kind::Identifier, "class") if self.peek(2).kind == OPENER => {
                    let (name, _) = self.class_side("a class")?;
                    self.expect_own_name(body, name)?;
                    self.nested(|parser| parser.members(body, true))?;
                }
                (Kind::Identifier, word) if word == "class" || word.starts_with(">>") => {
                    let (name, is_class_side) = self.method_holder()?;
                    self.expect_own_name(body, name)?;
                    body.methods[usize::from(is_class_side)].push(self.bracketed_method()?);
                }
                (Kind::Mark(b'.'), _) => _ = self.advance(),
                (Kind::Identifier | Kind::Keyword | Kind::Operator, _) => {
                    body.methods[usize::from(is_class_side)].push(self.bracketed_method()?);
                }
                _ => return Err(self.expected("a method, or `]` to close the class")),
            }
        }
        Ok(())
    }

    fn expect_own_name(&self, body: &Body, name: Name) -> Parsed<()> {
        if name.symbol == body.class.symbol {
            return Ok(());
        }
        let own = self.symbols.text(body.class.symbol);
        Err(self
            .error_at(name.position, format_args!("expected `{own}`, whose brackets these are")))
    }

    fn class_variable(&mut self, body: &mut Body) -> Parsed<()> {
        let start = self.token.position;
        body.definition
            .variables
            .push(Name { symbol: self.symbols.intern(self.token.text), position: start });
        self.builder.open_scope(start);
        let assignment = self.expression()?;
        let tree = &self.builder.tree;
        let is_nil = |value: ExpressionId| matches!(tree[value].node, Node::Literal(Literal::Nil));
        let has_value = !matches!(tree[assignment].node, Node::Assign(_, value) if is_nil(value));
        self.builder.end_statement(assignment, self.previous_end);
        let statements = self.finish_statements(start);
        body.afterwards.extend(has_value.then_some(Step::Run(statements)));
        Ok(())
    }

    fn class_pragma(&mut self, body: &mut Body) -> Parsed<()> {
        let pragma = self.pragma()?;
        let text = match pragma.arguments.first() {
            Some(Literal::String(text)) => text.to_string(),
            Some(&Literal::Symbol(symbol)) => self.symbols.text(symbol).to_owned(),
            _ => String::new(),
        };
        match self.symbols.text(pragma.selector) {
            "comment:" => body.afterwards.push(Step::Note { key: "comment", text }),
            "category:" => body.afterwards.push(Step::Note { key: "category", text }),
            "shape:" => body.definition.shape = self.shape(&text, pragma.position),
            "import:" => {
                let symbol = self.symbols.intern(&text);
                body.definition.pools.push(Name { symbol, position: pragma.position });
            }
            other => {
                let what =
                    format!("the pragma `{other}` of a class is not supported, and is left out");
                self.warn(pragma.position, what);
            }
        }
        Ok(())
    }
}
