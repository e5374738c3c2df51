//! The nodes and tests that need no code, since their inputs settle them.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

use super::op::{Arithmetic, Op, Test, Variable};
use super::types::Type;
use super::{Graph, Id};
use crate::object::{ClassId, LENGTH_SLOT, Value};

/// That a test of one or two values comes out so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::native) struct Condition {
    pub test: Test,
    pub outcome: bool,
    pub(super) values: ([Id; 2], usize),
}

impl Condition {
    pub fn new(test: Test, inputs: &[Id], outcome: bool) -> Self {
        Self { test, outcome, values: ([inputs[0], inputs[inputs.len() - 1]], inputs.len()) }
    }

    pub fn compare(code: IntCC, left: Id, right: Id) -> Self {
        Self::new(Test::Compare(code), &[left, right], true)
    }

    pub fn is(value: Id, ty: Type) -> Self {
        Self::new(Test::Is(ty), &[value], true)
    }

    pub fn inputs(&self) -> &[Id] {
        &self.values.0[..self.values.1]
    }

    pub fn negated(self) -> Self {
        Self { outcome: !self.outcome, ..self }
    }
}

impl Arithmetic {
    /// The exact result, if it has one.
    pub fn apply(self, a: i64, b: i64) -> Option<i128> {
        let (distance, a, b) =
            (u32::try_from(b).ok().filter(|&it| it < 64), i128::from(a), i128::from(b));
        let is_inexact_and_negative = || a % b != 0 && (a < 0) != (b < 0);
        Some(match self {
            _ if self.divides() && b == 0 => return None,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Quotient => a / b,
            Self::Remainder => a % b,
            Self::FloorQuotient => a / b - i128::from(is_inexact_and_negative()),
            Self::Modulo => a % b + b * i128::from(is_inexact_and_negative()),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << distance?,
            Self::ShiftRight => a >> distance?,
            Self::Maximum => a.max(b),
            Self::Minimum => a.min(b),
        })
    }

    pub fn commutes(self) -> bool {
        use Arithmetic::*;
        matches!(self, Add | Multiply | And | Or | Xor | Maximum | Minimum)
    }
}

fn small(exact: i128) -> Option<Value> {
    Value::integer(exact.try_into().ok()?)
}

fn compare(code: IntCC, left: u64, right: u64) -> bool {
    let order = match code == code.unsigned() {
        true => left.cmp(&right),
        false => left.cast_signed().cmp(&right.cast_signed()),
    };
    match code.unsigned() {
        IntCC::Equal => order.is_eq(),
        IntCC::NotEqual => order.is_ne(),
        IntCC::UnsignedLessThan => order.is_lt(),
        IntCC::UnsignedLessThanOrEqual => order.is_le(),
        IntCC::UnsignedGreaterThan => order.is_gt(),
        _ => order.is_ge(),
    }
}

impl Graph {
    /// A node that already has the op's value.
    pub fn fold(&mut self, op: Op, inputs: &[Id]) -> Option<Id> {
        let &first = inputs.first()?;
        match (op, self[first].op) {
            (Op::Integer(arithmetic), _) => self.fold_integers(arithmetic, first, inputs[1]),
            (Op::Checked, Op::New(_)) if !self.is_volatile => Some(first),
            (Op::IntegerToDouble, Op::Constant(it)) => Some(self.double(it.as_integer()? as f64)),
            (Op::Unbox, Op::Constant(value)) => Some(self.double(value.as_float()?)),
            (Op::Not, Op::Constant(it)) => Some(self.constant(Value::boolean(!it.as_boolean()?))),
            (Op::CodePoint, Op::Constant(it)) => Some(self.integer(it.as_code_point()?.into())),
            (Op::Unbox, Op::Box) | (Op::Not, Op::Not) => Some(self.resolve(self[first].inputs[0])),
            (Op::Length(header), Op::New(made)) if header == made && !self.is_volatile => {
                Some(self.resolve(self[first].inputs[LENGTH_SLOT]))
            }
            (Op::Length(_), Op::NewArray(_)) if !self.is_volatile => {
                Some(self.resolve(self[first].inputs[0]))
            }
            (Op::LoadSlot(slot), Op::New(_)) if slot.variable == Variable::Captured => {
                Some(self.resolve(*self[first].inputs.get(usize::from(slot.index))?))
            }
            _ => None,
        }
    }

    fn fold_integers(&mut self, arithmetic: Arithmetic, left: Id, right: Id) -> Option<Id> {
        use Arithmetic::*;
        match (arithmetic, self.as_integer(left), self.as_integer(right)?) {
            (_, Some(a), b) => Some(self.constant(small(arithmetic.apply(a, b)?)?)),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _, 0) => Some(left),
            (Multiply | Quotient | FloorQuotient, _, 1) => Some(left),
            _ => None,
        }
    }

    /// The same condition, on the test that a Boolean came from, and with any constant on the right.
    pub fn plainest(&self, condition: Condition) -> Condition {
        let (Test::Compare(code), &[left, right]) = (condition.test, condition.inputs()) else {
            return condition;
        };
        if self[left].op.floats() && !self[right].op.floats() {
            let swapped = Condition::compare(code.swap_args(), right, left);
            return self.plainest(Condition { outcome: condition.outcome, ..swapped });
        }
        let truth = self.as_constant(right).and_then(Value::as_boolean);
        let (IntCC::Equal | IntCC::NotEqual, Some(truth)) = (code, truth) else { return condition };
        let inputs: super::Inputs = self[left].inputs.iter().map(|&it| self.resolve(it)).collect();
        match self[left].op {
            Op::Boolean(test) if test.is_stable(self.is_volatile) => {
                let outcome = truth == (condition.outcome == (code == IntCC::Equal));
                self.plainest(Condition::new(test, &inputs, outcome))
            }
            Op::Not => self.plainest(Condition::new(
                condition.test,
                &[inputs[0], right],
                !condition.outcome,
            )),
            _ => condition,
        }
    }

    /// Whether the condition is met, if its inputs and their types tell.
    pub fn decide(&self, condition: Condition, type_of: impl Fn(Id) -> Type) -> Option<bool> {
        let [left, right] = condition.values.0;
        let bits = |id| self.as_constant(id).map(Value::bits);
        let holds = match condition.test {
            Test::Is(ty) => match type_of(left) {
                known if ty.includes(known) => true,
                known if ty.excludes(known) => false,
                _ => return None,
            },
            Test::Compare(code) if left == right => compare(code, 0, 0),
            Test::Compare(code @ (IntCC::Equal | IntCC::NotEqual))
                if type_of(left).excludes(type_of(right)) && self[right].ty != Type::Bits =>
            {
                code == IntCC::NotEqual
            }
            Test::Compare(code) => compare(code, bits(left)?, bits(right)?),
            Test::HasBits { mask, bits: wanted } => bits(left)? & mask == wanted,
            Test::InBounds => (1..=self.as_integer(right)?).contains(&self.as_integer(left)?),
            Test::Overflows(arithmetic) => {
                use Arithmetic::*;
                match (arithmetic, self.as_integer(left), self.as_integer(right)?) {
                    (_, Some(a), b) => small(arithmetic.apply(a, b)?).is_none(),
                    (Add | Subtract | ShiftLeft, _, 0) | (Multiply, _, 0 | 1) => false,
                    (Quotient, _, divisor) if divisor != -1 => false,
                    _ => return None,
                }
            }
            Test::WordsDecide => {
                let types = [left, right].map(&type_of);
                let is_no_number = |ty: &Type| {
                    *ty == Type::Boolean
                        || ty.exact().is_some_and(|it| it.class() > ClassId::DOUBLE)
                };
                (types.iter().any(is_no_number) || types == [Type::INTEGER; 2]).then_some(true)?
            }
            _ => return None,
        };
        Some(holds == condition.outcome)
    }
}
