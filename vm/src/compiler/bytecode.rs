//! The instruction set.
//!
//! A frame is a window of registers. Register 0 holds the receiver, or a block's closure; the
//! arguments follow. A callee's window overlaps the end of its caller's, after two link slots.

use cranelift_bitset::ScalarBitSet;
use rustc_hash::FxHashMap;

use super::{Control, Operator, Unit};
use crate::base::{Symbol, block, block_of, entries_of, shared_bytes};
use crate::object::Value;
use crate::syntax::{ExpressionId, VariableId};

pub(crate) type Register = u16;

/// The slots below a window, which say where its caller goes on.
pub(crate) const LINK_SLOTS: Register = 2;

/// The index of an op.
pub(crate) type Label = u32;

pub(crate) type RegisterSet = ScalarBitSet<u128>;

pub(crate) fn set_of(registers: impl IntoIterator<Item = Register>) -> RegisterSet {
    ScalarBitSet(registers.into_iter().fold(0, |set, register| set | 1 << register))
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Counts a call or a loop's turn for the native tier, and enters its code once there is any.
    HotnessCounter,
    Move {
        to: Register,
        from: Register,
    },
    Constant {
        to: Register,
        value: Value,
    },
    /// Loads a literal that lives on the heap, and makes it on first use. In SOM an array is copied.
    Literal {
        to: Register,
        literal: ExpressionId,
    },
    LoadField {
        to: Register,
        object: Register,
        slot: u16,
    },
    StoreField {
        object: Register,
        slot: u16,
        from: Register,
    },
    /// Moves a register's value into a new one-slot cell, which closures can share.
    Share {
        register: Register,
    },
    Closure {
        to: Register,
        block: u32,
        captures: Box<[Register]>,
    },
    /// Copies what the closure in register 0 captured into the registers from `first` on.
    Unpack {
        first: Register,
        count: u16,
    },
    Array {
        to: Register,
        first: Register,
        count: u16,
    },
    /// Gives the frame a serial number, by which a `^` in a block finds it.
    MarkHome {
        to: Register,
    },
    Send(Send),
    Jump {
        target: Label,
    },
    /// Jumps if `value` passes `test`. `is_scratch` says that nothing else reads the register.
    Branch {
        value: Register,
        test: Test,
        target: Label,
        guard: Guard,
        is_scratch: bool,
    },
    /// Jumps to the condition of a while loop.
    EnterWhile {
        condition: Label,
        guard: Guard,
    },
    /// Checks that both bounds are small integers, and jumps if the loop has no turn.
    EnterCount {
        counter: Register,
        limit: Register,
        step: i32,
        exit: Label,
        guard: Guard,
    },
    /// Steps the counter, and jumps back unless it has passed the limit.
    Count {
        counter: Register,
        limit: Register,
        step: i32,
        body: Label,
        guard: Guard,
    },
    /// Gives the loop's variable the counter's value, while integers are not immediate.
    BoxCounter {
        to: Register,
        counter: Register,
    },
    Return {
        value: Register,
    },
    ReturnConstant {
        value: Value,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Send {
    pub to: Register,
    /// Where the receiver and the first two arguments are. The send copies them into the window;
    /// further arguments are there already.
    pub operands: [Register; 3],
    pub window: Register,
    pub argument_count: u16,
    pub selector: Symbol,
    pub form: Form,
}

impl Send {
    /// The registers of the receiver and of the arguments.
    pub fn operand_registers(&self) -> impl Iterator<Item = Register> + use<> {
        self.operands
            .into_iter()
            .chain(self.window + 3..)
            .take(1 + usize::from(self.argument_count))
    }
}

/// What is tried before the message is sent.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Plain,
    Super,
    /// A primitive fast path, perhaps with a constant as the argument.
    Operator(Operator, Option<Value>),
    /// Reads a global. The message is `unknownGlobal:`.
    Global(Symbol),
    /// Counts towards the end of a process's slice, where the scheduler is called.
    Tick,
    /// Returns from the frame with the mark in `home`. The message is `escapedBlock:`.
    NonLocalReturn {
        value: Register,
        home: Register,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    Is(bool),
    IsNil(bool),
}

/// The assumption under which a message was inlined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard {
    pub control: Control,
    pub point: Point,
    /// In the guarded version, the code that sends the message for real.
    pub otherwise: Option<Label>,
}

/// A place in the source that both versions of a unit can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Point {
    Entry(ExpressionId),
    Test(ExpressionId),
    /// The end of a counted loop's turn.
    Step(ExpressionId),
}

/// What a register stands for, in terms that both versions of a unit share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Receiver,
    Closure,
    Home,
    Variable(VariableId),
    /// The value of an expression, which waits for the rest of its message.
    Operand(ExpressionId),
    /// The receiver of an inlined message.
    Tested(ExpressionId),
    Counter(ExpressionId),
    Limit(ExpressionId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Content {
    pub role: Role,
    /// Whether the register holds a cell that holds the value.
    pub is_shared: bool,
}

/// One node in a list of the registers that hold values. Lists share their tails.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    pub register: Register,
    pub content: Content,
    pub rest: HeldList,
}

pub(crate) type HeldList = Option<u32>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    pub position: u32,
    /// The registers that hold values when the op starts, apart from a send's window.
    pub held: HeldList,
}

#[derive(Default)]
pub(crate) struct Bytecode {
    pub ops: Vec<Op>,
    /// One for each op.
    pub notes: Vec<Note>,
    pub held: Vec<Held>,
    pub blocks: Vec<Unit>,
    pub frame_size: Register,
    /// The register that `MarkHome` fills.
    pub home: Option<Register>,
    /// Where `restart` goes.
    pub restart: Option<Label>,
    /// In the guarded version, the op at which a frame of the fast version goes on.
    pub points: FxHashMap<Point, Label>,
}

impl Bytecode {
    /// The ops that do the unit's work.
    pub fn body(&self) -> &[Op] {
        &self.ops[usize::from(matches!(self.ops[0], Op::HotnessCounter))..]
    }

    pub fn held_at(&self, op: usize) -> impl Iterator<Item = &Held> {
        let node = |list: HeldList| list.map(|index| &self.held[index as usize]);
        std::iter::successors(node(self.notes[op].held), move |held| node(held.rest))
    }
}

impl Op {
    pub fn guard(&self) -> Option<Guard> {
        match self {
            Self::Branch { guard, .. }
            | Self::EnterWhile { guard, .. }
            | Self::EnterCount { guard, .. }
            | Self::Count { guard, .. } => Some(*guard),
            _ => None,
        }
    }

    /// The registers that it reads, and those that it writes. Each must fit the set.
    pub fn reads_and_writes(&self) -> (RegisterSet, RegisterSet) {
        let (reads, writes): (&[Register], &[Register]) = match *self {
            Self::HotnessCounter
            | Self::Jump { .. }
            | Self::EnterWhile { .. }
            | Self::ReturnConstant { .. } => (&[], &[]),
            Self::Constant { to, .. } | Self::Literal { to, .. } | Self::MarkHome { to } => {
                (&[], &[to])
            }
            Self::Move { to, from }
            | Self::LoadField { to, object: from, .. }
            | Self::BoxCounter { to, counter: from } => (&[from], &[to]),
            Self::StoreField { object, from, .. } => (&[object, from], &[]),
            Self::Share { register: value }
            | Self::Branch { value, .. }
            | Self::Return { value } => (&[value], &[]),
            Self::EnterCount { counter, limit, .. } | Self::Count { counter, limit, .. } => {
                (&[counter, limit], &[])
            }
            Self::Closure { to, ref captures, .. } => (captures, &[to]),
            Self::Unpack { first, count } => return (set_of([0]), set_of(first..first + count)),
            Self::Array { to, first, count } => {
                return (set_of(first..first + count), set_of([to]));
            }
            Self::Send(Send { to, operands: [receiver, closure, _], form, .. }) => match form {
                Form::Operator(_, Some(_)) | Form::Global(_) | Form::Tick => (&[receiver], &[to]),
                Form::NonLocalReturn { value, home } => (&[receiver, closure, value, home], &[to]),
                _ => {
                    let Self::Send(send) = self else { unreachable!() };
                    return (set_of(send.operand_registers()), set_of([to]));
                }
            },
        };
        (set_of(reads.iter().copied()), set_of(writes.iter().copied()))
    }

    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump { .. }
                | Self::EnterWhile { .. }
                | Self::Return { .. }
                | Self::ReturnConstant { .. }
        )
    }

    /// Every op that it may jump to.
    pub fn targets(&self) -> impl Iterator<Item = Label> + use<> {
        let target = match *self {
            Self::Jump { target }
            | Self::Count { body: target, .. }
            | Self::Branch { target, .. }
            | Self::EnterWhile { condition: target, .. }
            | Self::EnterCount { exit: target, .. } => Some(target),
            _ => None,
        };
        target.into_iter().chain(self.guard().and_then(|guard| guard.otherwise))
    }

    pub(super) fn for_each_label(&mut self, mut visit: impl FnMut(&mut Label)) {
        match self {
            Self::Jump { target } => visit(target),
            Self::Branch { target, guard, .. }
            | Self::EnterWhile { condition: target, guard }
            | Self::EnterCount { exit: target, guard, .. }
            | Self::Count { body: target, guard, .. } => {
                visit(target);
                guard.otherwise.iter_mut().for_each(visit);
            }
            _ => {}
        }
    }
}

pub(crate) fn bytecode_bytes(code: &Bytecode) -> usize {
    let registers = code.ops.iter().map(|op| match op {
        Op::Closure { captures, .. } => block_of::<u16>(captures.len()),
        _ => 0,
    });
    let captures = code.blocks.iter().map(|unit| shared_bytes(&unit.captures));
    let lists = block(&code.ops) + block(&code.notes) + block(&code.held) + block(&code.blocks);
    lists + entries_of::<[u32; 3]>(code.points.len()) + registers.chain(captures).sum::<usize>()
}
