//! Bytecode as text.

use super::Unit;
use super::bytecode::*;
use crate::base::Symbols;
use crate::object::Value;
use crate::syntax::Literal;

/// One line for each op, with the source line that it came from.
pub(crate) fn disassemble(unit: &Unit, code: &Bytecode, symbols: &Symbols) -> String {
    let (text, start) = (&unit.syntax.source.text, unit.syntax.range.start as usize);
    let first_line = unit.syntax.source.line_and_column(start as u32).0;
    let line_ends: Vec<_> = (text[start..unit.syntax.range.end as usize].match_indices('\n'))
        .map(|(offset, _)| (start + offset) as u32)
        .collect();
    let lines = code.ops.iter().zip(&code.notes).enumerate().map(|(index, (op, note))| {
        let line = first_line + line_ends.partition_point(|&end| end < note.position);
        format!("  {index:>4}  {:<64} line {line}\n", describe(op, unit, symbols))
    });
    lines.collect()
}

fn describe(op: &Op, unit: &Unit, symbols: &Symbols) -> String {
    match *op {
        Op::HotnessCounter => "count hotness".into(),
        Op::Move { to, from } => format!("r{to} := r{from}"),
        Op::Constant { to, value } => format!("r{to} := {}", constant(value, symbols)),
        Op::Literal { to, literal: id } => {
            format!("r{to} := literal {}", literal(unit.literal(id), symbols))
        }
        Op::LoadField { to, object, slot } => format!("r{to} := r{object}[{slot}]"),
        Op::StoreField { object, slot, from } => format!("r{object}[{slot}] := r{from}"),
        Op::Share { register } => format!("r{register} := cell r{register}"),
        Op::Closure { to, block, ref captures } => {
            format!("r{to} := closure of block {block} ({})", registers(captures.iter().copied()))
        }
        Op::Unpack { first, count } => format!("unpack ({})", registers(first..first + count)),
        Op::Array { to, first, count } => {
            format!("r{to} := array ({})", registers(first..first + count))
        }
        Op::MarkHome { to } => format!("r{to} := mark home"),
        Op::Send(ref send) => describe_send(send, symbols),
        Op::Jump { target } => format!("jump {target}"),
        Op::Branch { value, test: Test::Is(truth), target, .. } => {
            format!("jump {target} if r{value} is {truth}")
        }
        Op::Branch { value, test: Test::IsNil(is_nil), target, .. } => {
            format!("jump {target} if r{value} is {}nil", if is_nil { "" } else { "not " })
        }
        Op::EnterWhile { condition, .. } => format!("enter loop at {condition}"),
        Op::EnterCount { counter, limit, step, exit, .. } => {
            format!("count r{counter} to r{limit} by {step}, or jump {exit}")
        }
        Op::Count { counter, limit, step, body, .. } => {
            format!("step r{counter} by {step}, jump {body} until r{limit}")
        }
        Op::BoxCounter { to, counter } => format!("r{to} := box r{counter}"),
        Op::Return { value } => format!("return r{value}"),
        Op::ReturnConstant { value } => format!("return {}", constant(value, symbols)),
    }
}

fn describe_send(send: &Send, symbols: &Symbols) -> String {
    let Send { to, operands, selector, form, .. } = *send;
    let selector = symbols.text(selector);
    let sources = send.operand_registers();
    match form {
        Form::Plain => format!("r{to} := send #{selector} ({})", registers(sources)),
        Form::Super => format!("r{to} := super send #{selector} ({})", registers(sources)),
        Form::Operator(_, None) => {
            format!("r{to} := operator #{selector} ({})", registers(sources))
        }
        Form::Operator(_, Some(value)) => {
            format!(
                "r{to} := operator #{selector} (r{}, {})",
                operands[0],
                constant(value, symbols)
            )
        }
        Form::Tick => "count towards preemption".to_owned(),
        Form::Global(name) => format!("r{to} := global {}", symbols.text(name)),
        Form::NonLocalReturn { value, home } => format!("return r{value} from home r{home}"),
    }
}

fn registers(registers: impl Iterator<Item = Register>) -> String {
    registers.map(|register| format!("r{register}")).collect::<Vec<_>>().join(", ")
}

fn constant(value: Value, symbols: &Symbols) -> String {
    let letter = value.as_letter().and_then(char::from_u32);
    let parsed = (value.as_boolean().map(Literal::Boolean))
        .or(value.as_integer().map(Literal::Integer))
        .or(value.as_float().map(Literal::Double))
        .or(value.as_character().map(Literal::Character))
        .or(value.as_symbol().map(Literal::Symbol))
        .or(letter.map(|letter| Literal::String(letter.to_string().into())));
    literal(&parsed.unwrap_or(Literal::Nil), symbols)
}

fn literal(value: &Literal, symbols: &Symbols) -> String {
    match value {
        Literal::Nil => "nil".to_owned(),
        Literal::Boolean(truth) => truth.to_string(),
        Literal::Integer(number) => number.to_string(),
        Literal::BigInteger(number) => number.to_string(),
        Literal::Double(number) => format!("{number:?}"),
        Literal::Character(character) => format!("${}", character.escape_debug()),
        Literal::String(text) => format!("'{}'", text.escape_debug()),
        Literal::Symbol(symbol) => format!("#{}", symbols.text(*symbol).escape_debug()),
        Literal::Bytes(bytes) => format!("#{bytes:?}").replace(',', ""),
        Literal::Instance(instance) => {
            let (class, parts) = &**instance;
            format!("{class}({} {})", literal(&parts[0], symbols), literal(&parts[1], symbols))
        }
        Literal::Array(elements) => {
            let elements: Vec<_> =
                elements.iter().map(|element| literal(element, symbols)).collect();
            format!("#({})", elements.join(" "))
        }
    }
}
