//! Layer 8: the methods that the library declares `primitive`.
//!
//! Each is declared once, as a [`Primitive`] in the table of its class: its selector, the kinds of its
//! operands, its effects, its function and any form of it that a tier runs in line. A function is given
//! the [`Runtime`] alone, so it can neither collect nor see the stack. One that must is a [`Transfer`].
//!
//! To add a primitive, add a line to a table, and `selector = primitive` to the class's source.

mod arithmetic;
mod array;
mod audit;
mod character;
mod class;
mod control;
mod declaration;
mod library;
mod mirror;
mod number_text;
mod object;
mod smalltalk;
mod sockets;
mod string;
mod system;
mod transfer;

use cranelift_entity::EntityRef;

pub(crate) use arithmetic::floored_modulo;
pub(crate) use audit::Audit;
pub(crate) use declaration::{Action, Effects, Function, Inline, Optimized, Primitive};
pub(crate) use smalltalk::exact::floored_quotient;
pub(crate) use transfer::{Instances, Transfer, WhichFrame};

use crate::base::Dialect;
use crate::classes::{Body, INTERNAL_CLASS, Method, PrimitiveId};
use crate::compiler::Operator;

/// Each table, with the names of the classes that it serves. No class has a name that starts with `st80 `.
const TABLES: &[(&[&str], &[Primitive])] = &[
    (&["Object"], object::OBJECT),
    (&["Class"], class::CLASS),
    (&["Method", "Primitive"], class::METHOD),
    (&["Integer", "Double"], arithmetic::NUMBER),
    (&["Integer"], arithmetic::INTEGER),
    (&["Integer class"], arithmetic::INTEGER_CLASS),
    (&["Double"], arithmetic::DOUBLE),
    (&["Double class"], arithmetic::DOUBLE_CLASS),
    (&["String", "Symbol"], string::STRING),
    (&["Array"], array::ARRAY),
    (&["Array class"], array::ARRAY_CLASS),
    (&["Block", "BlockClosure", "Block1", "Block2", "Block3"], control::BLOCK),
    (&["Message"], control::MESSAGE),
    (&["System"], system::SYSTEM),
    (&["Character"], character::CHARACTER),
    (&["Character class"], character::CHARACTER_CLASS),
    (&["Mirror class"], mirror::MIRROR_CLASS),
    (&["Socket class"], sockets::SOCKET_CLASS),
    (&["Clock class"], sockets::CLOCK_CLASS),
    (&["Context"], library::CONTEXT),
    (&["Context class"], library::CONTEXT_CLASS),
    (&["Printer class"], library::PRINTER_CLASS),
    (&["Processor class"], library::PROCESSOR_CLASS),
    (&["Routine class"], library::ROUTINE_CLASS),
    (&["WeakReference"], library::WEAK_REFERENCE),
    (&["WeakReference class"], library::WEAK_REFERENCE_CLASS),
    (&["Upgrade class"], library::UPGRADE_CLASS),
    (&["st80 Indexed"], smalltalk::indexed::INDEXED),
    (&["st80 Behavior"], smalltalk::behavior::BEHAVIOR),
    (&["st80 Closure"], smalltalk::behavior::CLOSURE),
    (&["st80 CompiledMethod"], smalltalk::behavior::COMPILED_METHOD),
    (&["st80 Exact"], smalltalk::exact::EXACT),
    (&["st80 Float"], smalltalk::float::FLOAT),
    (&["st80 Text"], smalltalk::text::TEXT),
    (&["st80 Letter"], smalltalk::text::LETTER),
    (&["st80 Image"], smalltalk::image::IMAGE),
    (&["st80 FileIn"], smalltalk::image::FILE_IN),
    (&["st80 Files"], smalltalk::files::FILES),
    (&[INTERNAL_CLASS], control::INTERNAL),
];

/// The tables end to end, so that a call finds its primitive with one index.
static ALL: [Primitive; start_of(TABLES.len())] = {
    let (mut all, mut table) = ([TABLES[0].1[0]; _], 0);
    while table < TABLES.len() {
        let primitives = TABLES[table].1;
        all.split_at_mut(start_of(table))
            .1
            .split_at_mut(primitives.len())
            .0
            .copy_from_slice(primitives);
        table += 1;
    }
    all
};

const fn start_of(table: usize) -> usize {
    if table == 0 { 0 } else { start_of(table - 1) + TABLES[table - 1].1.len() }
}

pub(crate) fn find(class: &str, selector: &str) -> Option<PrimitiveId> {
    let mut tables = TABLES.iter().enumerate().filter(|(_, table)| table.0.contains(&class));
    tables.find_map(|(number, table)| {
        let index = table.1.iter().position(|primitive| primitive.serves(selector))?;
        Some(PrimitiveId::new(start_of(number) + index))
    })
}

/// The primitive behind an operator, for any two numbers.
pub(crate) fn numeric_function(operator: Operator, dialect: Dialect) -> Option<Function> {
    match dialect {
        Dialect::Som => arithmetic::som_function(operator),
        Dialect::St80 => smalltalk::exact::exact_function(operator),
    }
}

impl Primitive {
    #[inline(always)]
    pub fn at(id: PrimitiveId) -> &'static Self {
        &ALL[id.index()]
    }

    pub fn of(method: &Method) -> Option<&'static Self> {
        if let Body::Primitive(id) = method.body { Some(Self::at(id)) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Symbols;

    #[test]
    fn each_declaration_is_found_and_has_a_kind_for_each_operand() {
        let mut symbols = Symbols::new();
        for (number, &(classes, table)) in TABLES.iter().enumerate() {
            for (primitive, index) in table.iter().zip(start_of(number)..) {
                let (name, selector) = (primitive.selector, symbols.intern(primitive.selector));
                assert_eq!(primitive.operands.len(), 1 + symbols.arity(selector), "{name}");
                for class in classes {
                    assert_eq!(
                        find(class, name).unwrap().index(),
                        index,
                        "{class}>>{name} is hidden"
                    );
                    assert_eq!(Primitive::at(PrimitiveId::new(index)).selector, name);
                }
            }
        }
    }
}
