//! A file of a Tonel package: a class, a trait or an extension, and then its methods.

use std::rc::Rc;

use super::items::{Definition, Script, Step, TraitUse};
use crate::base::Symbols;
use crate::syntax::lexer::{Kind, Lexer, Token};
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{Name, Notation, Source};

/// Each key with the tokens of its value, without brackets and commas.
type Properties<'a> = Vec<(String, Vec<Token<'a>>)>;

pub(super) fn is_tonel(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 0, Notation::TONEL);
    matches!(lexer.next_token().text, "Class" | "Trait" | "Extension" | "Package")
        && lexer.next_token().text == "{"
}

pub(super) fn parse_tonel(source: &Rc<Source>, symbols: &mut Symbols) -> Parsed<Script> {
    let mut parser = Parser::new(source, symbols);
    let kind = parser.advance();
    let properties = parser.properties()?;
    if matches!(kind.text, "Class" | "Trait") {
        parser.tonel_class(kind, properties)?;
    }
    while parser.token.kind != Kind::End {
        let properties = if parser.at(b'{') { parser.properties()? } else { Properties::new() };
        let category = properties.iter().find(|it| it.0 == "category").and_then(|it| it.1.first());
        parser.lone_method_in(category.map(|&it| parser.text_of(it)))?;
    }
    Ok(parser.into_script())
}

impl<'a> Parser<'a> {
    /// `{ #key : value, ... }`, in the notation STON.
    fn properties(&mut self) -> Parsed<Properties<'a>> {
        self.expect(b'{', "to open the properties")?;
        let (mut properties, mut depth, mut wants_key) = (Properties::new(), 0, true);
        while depth > 0 || !self.accept(b'}') {
            match self.token.kind {
                Kind::End | Kind::Invalid(_) => return Err(self.expected("`}`")),
                Kind::Mark(b'[' | b'{') => depth += 1,
                Kind::Mark(b']' | b'}') => depth -= 1,
                Kind::Mark(b':') => {}
                Kind::Operator => wants_key = depth == 0 && self.token.text == ",",
                _ if std::mem::take(&mut wants_key) => {
                    let key = self.text_of(self.token);
                    properties.push((key.trim_end_matches(':').to_owned(), Vec::new()));
                }
                _ => properties.last_mut().into_iter().for_each(|last| last.1.push(self.token)),
            }
            self.advance();
        }
        Ok(properties)
    }

    fn tonel_class(&mut self, kind: Token, properties: Properties) -> Parsed<()> {
        let object = Name { symbol: self.symbols.intern("Object"), position: kind.position };
        let fields = [Some(Vec::new()), Some(Vec::new())];
        let mut definition =
            Definition { superclass: Some(object), fields, ..Definition::default() };
        let (mut class, mut afterwards, mut traits) = (None, Vec::new(), [Vec::new(), Vec::new()]);
        for (key, values) in properties {
            let Some(&first) = values.first() else { continue };
            match &*key {
                "name" => class = Some(self.name_in(first)?),
                "superclass" => definition.superclass = Some(self.name_in(first)?),
                "instVars" => definition.fields[0] = Some(self.variables(&values)?),
                "classInstVars" => definition.fields[1] = Some(self.variables(&values)?),
                "classVars" => definition.variables = self.variables(&values)?,
                "pools" => definition.pools = self.variables(&values)?,
                "type" => definition.shape = self.shape(&self.text_of(first), first.position),
                "category" => {
                    afterwards.push(Step::Note { key: "category", text: self.text_of(first) })
                }
                "traits" => traits[0] = self.trait_composition(first),
                "classTraits" => traits[1] = self.trait_composition(first),
                _ => {}
            }
        }
        let class = class.ok_or_else(|| self.error_at(kind.position, "this has no `#name`"))?;
        let comment = self.source.text[..kind.position as usize].trim().trim_matches('"').trim();
        let text = self.style().characters(&comment.replace("\"\"", "\""));
        if traits[1].is_empty() {
            let whole = |it: &TraitUse| TraitUse {
                name: it.name,
                excluded: Vec::new(),
                aliases: Vec::new(),
            };
            traits[1] = traits[0].iter().map(whole).collect();
        }
        afterwards.extend([
            Step::UseTraits(traits),
            Step::Note { key: "comment", text },
            Step::Initialize,
        ]);
        self.push(Some(class), Step::Define(definition));
        afterwards.into_iter().for_each(|step| self.push(Some(class), step));
        Ok(())
    }

    /// A variable may be a slot, such as `'#name => WeakSlot'`.
    fn variables(&mut self, values: &[Token]) -> Parsed<Vec<Name>> {
        let names = values.iter().map(|&value| {
            let (text, position) = (self.text_of(value), value.position);
            let Some((name, slot)) = text.split_once("=>") else {
                return self.name_in(Token { text: &text, ..value });
            };
            self.warn(
                position,
                format_args!("`{}` is not supported; this is an ordinary variable", slot.trim()),
            );
            self.name_in(Token { text: name.trim(), ..value })
        });
        names.collect()
    }

    /// Such as `'TFirst @ {#newName->#name} + (TSecond - {#size})'`.
    fn trait_composition(&mut self, token: Token) -> Vec<TraitUse> {
        let text = self.text_of(token);
        let (mut lexer, mut uses) = (Lexer::new(&text, 0, Notation::TONEL), Vec::<TraitUse>::new());
        let mut operator = "+";
        loop {
            let part = lexer.next_token();
            match (part.kind, part.text, uses.last_mut()) {
                (Kind::End | Kind::Invalid(_), ..) => return uses,
                (Kind::Identifier, "classTrait" | "class", _) | (Kind::Operator, "->", _) => {}
                (Kind::Identifier, name, _) => {
                    let name = Name { symbol: self.symbols.intern(name), position: token.position };
                    uses.push(TraitUse { name, excluded: Vec::new(), aliases: Vec::new() });
                }
                (Kind::Symbol, _, Some(last)) => {
                    let selector = self.symbols.intern(&self.text_of(part));
                    match operator {
                        "-" => last.excluded.push(selector),
                        "@" => last.aliases.push(selector),
                        _ => {}
                    }
                }
                (Kind::Operator, "+" | "-" | "@", _) => operator = part.text,
                (Kind::Operator, other, _) => {
                    operator = other;
                    self.warn(
                        token.position,
                        format_args!("`{other}` on a trait is not supported, and is left out"),
                    );
                }
                _ => {}
            }
        }
    }
}
