//! A graph as text, for `somlab disasm`.

use super::op::{Op, Test};
use super::order::Order;
use super::types::Type;
use super::{Graph, Id, LeftOut};
use crate::interpreter::CodeId;
use crate::interpreter::tiering::Target;
use crate::interpreter::tiering::feedback::ValueType;
use crate::object::{ClassId, Value};

/// Gives the names that only the VM knows.
pub(in crate::native) trait Names {
    fn of_unit(&self, code: CodeId) -> String;
    fn of_class(&self, class: ClassId) -> String;
}

struct Printer<'a> {
    graph: &'a Graph,
    names: &'a dyn Names,
}

impl Graph {
    pub fn print(&self, names: &dyn Names) -> String {
        let (printer, mut text) = (Printer { graph: self, names }, String::new());
        for block in Order::new(self).blocks {
            let phis =
                self[block].phis.iter().map(|&phi| format!("{phi}: {}", printer.ty(self[phi].ty)));
            let warmth = if self[block].is_cold { "  cold" } else { "" };
            text += &format!("{block}({}):{warmth}\n", Vec::from_iter(phis).join(", "));
            for &id in &self[block].body {
                text += &format!("  {}", printer.node(id));
                if id == self.end(block) {
                    self[block].successors.iter().for_each(|next| text += &format!(" -> {next}"));
                }
                text += "\n";
            }
        }
        text
    }
}

impl Printer<'_> {
    fn ty(&self, ty: Type) -> String {
        match ty {
            Type::Of(ValueType::Integer) => "small integer".into(),
            Type::Of(ValueType::Float) => "immediate double".into(),
            Type::Of(exact) => self.names.of_class(exact.class()),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    fn constant(&self, value: Value) -> String {
        let number = value.as_integer().map(|it| it.to_string());
        let shown = number.or(value.as_float().map(|it| format!("{it:?}")));
        match shown.or(value.as_boolean().map(|it| it.to_string())) {
            Some(shown) => shown,
            None if value == Value::NIL => "nil".into(),
            None => format!("{:#x}", value.bits()),
        }
    }

    fn values(&self, ids: &[Id]) -> String {
        let shown = ids.iter().map(|&id| match self.graph[id].op {
            Op::Constant(value) => self.constant(value),
            Op::Double(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Bits(bits) => format!("{bits:#x}"),
            Op::Root(_) => format!("the {}", self.ty(self.graph[id].ty)),
            Op::LeftOut(index) => format!("object{index}"),
            _ => id.to_string(),
        });
        Vec::from_iter(shown).join(", ")
    }

    fn test(&self, test: Test) -> String {
        match test {
            Test::Is(ty) => format!("is {}", self.ty(ty)),
            Test::Compare(code) => code.to_string(),
            Test::CompareDoubles(code) => format!("f{code}"),
            Test::HitsLink(..) => "HitsLink".into(),
            other => format!("{other:?}"),
        }
    }

    fn op(&self, op: Op) -> String {
        match op {
            Op::Boolean(test) => format!("Boolean({})", self.test(test)),
            Op::Branch(test) => format!("Branch({})", self.test(test)),
            Op::Guard(test, true) => format!("Guard({})", self.test(test)),
            Op::Guard(test, false) => format!("Guard(not {})", self.test(test)),
            Op::LoadSlot(slot) => format!("LoadSlot({})", slot.index),
            Op::StoreSlot(slot, _) => format!("StoreSlot({})", slot.index),
            Op::Call(call) => match call.target {
                Target::Unit(code) => format!("Call({})", self.names.of_unit(code)),
                Target::Closure => "Call(a closure)".into(),
                Target::Found { .. } => "Call(what the guard has found)".into(),
                Target::Method(_) => "Call(by way of the interpreter)".into(),
            },
            Op::Parameter(_) | Op::Integer(_) | Op::Float(_) => format!("{op:?}"),
            _ => format!("{op:?}").split('(').take(1).collect(),
        }
    }

    fn node(&self, id: Id) -> String {
        let node = &self.graph[id];
        let name = if node.ty == Type::Void {
            String::new()
        } else {
            format!("{id}: {} = ", self.ty(node.ty))
        };
        let mut text = format!("{name}{} {}", self.op(node.op), self.values(node.operands()));
        if let Some(state) = node.op.state().map(|state| &self.graph.states[state as usize]) {
            let mut rest = node.state_values();
            let mut take = |count| self.values(rest.split_off(..count).unwrap_or_default());
            for frame in state.frames.iter() {
                let (unit, values) =
                    (self.names.of_unit(frame.code), take(frame.registers.len().into()));
                text += &format!(" [{unit} at {}: {values}]", frame.op);
            }
            for (index, left_out) in state.left_out.iter().enumerate() {
                text += &match *left_out {
                    LeftOut::Object { header, slots } => {
                        format!(
                            " object{index} = {}({})",
                            self.names.of_class(header.class()),
                            take(slots)
                        )
                    }
                    LeftOut::HomeMark => format!(" object{index} = a mark"),
                };
            }
        }
        text.trim_end().to_owned()
    }
}
