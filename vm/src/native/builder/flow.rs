//! What is worked out from a unit's bytecode before its graph is built.

use rustc_hash::FxHashMap;

use crate::compiler::{Bytecode, Form, Label, Op, Register, RegisterSet, Send, set_of};
use crate::interpreter::tiering::loops::{Loops, successors};
use crate::interpreter::{CodeId, Interpreter, MAX_OWN_CAPTURES};

/// Beyond this, compiling would take longer than it is likely to save.
const MAX_OPS: usize = 3000;

fn can_compile(vm: &Interpreter, code: CodeId) -> bool {
    let code = &vm.code[code];
    let checks_receivers =
        vm.runtime.classes[vm.runtime.classes[code.method].holder].checks_receivers;
    let is_simple = |op: &Op| match *op {
        Op::Closure { ref captures, .. } => captures.len() <= MAX_OWN_CAPTURES,
        Op::Unpack { count, .. } | Op::Array { count, .. } => {
            usize::from(count) <= MAX_OWN_CAPTURES
        }
        Op::LoadField { .. } | Op::StoreField { .. } | Op::Send(Send { form: Form::Super, .. }) => {
            !checks_receivers
        }
        _ => true,
    };
    code.bytecode.frame_size <= RegisterSet::capacity().into()
        && code.bytecode.ops.len() <= MAX_OPS
        && !code.unit.protects()
        && code.bytecode.ops.iter().all(is_simple)
}

pub(super) struct Flow {
    pub loops: Loops,
    /// When each op starts: what is read later, and what a collection would keep.
    live: Vec<RegisterSet>,
    /// By a loop's header, the registers that its ops write, apart from its own counting.
    assigned: FxHashMap<Label, RegisterSet>,
    /// By the header of a counted loop, its counter, its limit and its step.
    pub counting: FxHashMap<Label, (Register, Register, i32)>,
}

pub(super) fn held(code: &Bytecode, op: Label) -> RegisterSet {
    set_of(code.held_at(op as usize).map(|held| held.register))
}

impl Flow {
    /// `None` if the unit must be left to the interpreter.
    pub fn new(vm: &Interpreter, code: CodeId) -> Option<Self> {
        let code = can_compile(vm, code).then_some(&vm.code[code].bytecode)?;
        let (loops, mut live) = (Loops::new(code)?, vec![RegisterSet::new(); code.ops.len()]);
        let (mut assigned, mut counting) =
            (FxHashMap::<_, RegisterSet>::default(), FxHashMap::default());
        let mut uses = Vec::with_capacity(code.ops.len());
        for &op in &loops.postorder {
            let (reads, mut writes) = code.ops[op].reads_and_writes();
            uses.push((op, reads.0 | held(code, op as Label).0, writes.0));
            let mut own = None;
            match code.ops[op] {
                Op::Share { register } => writes = set_of([register]),
                Op::EnterCount { counter, limit, .. } => writes = set_of([counter, limit]),
                Op::Count { counter, limit, step, body, .. } => {
                    (writes, own) = (set_of([counter]), Some(body));
                    counting.insert(body, (counter, limit, step));
                }
                _ => {}
            }
            for header in loops.around(op as Label).filter(|&header| Some(header) != own) {
                assigned.entry(header).or_default().0 |= writes.0;
            }
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &(op, needed, written) in &uses {
                let later = successors(code, op).fold(0, |later, next| later | live[next].0);
                let now = RegisterSet::from(later & !written | needed);
                has_grown |= std::mem::replace(&mut live[op], now) != now;
            }
        }
        Some(Self { loops, live, assigned, counting })
    }

    pub fn live(&self, op: Label) -> RegisterSet {
        self.live[op as usize]
    }

    pub fn is_assigned(&self, header: Label, register: Register) -> bool {
        self.assigned.get(&header).is_some_and(|assigned| assigned.contains(register as u8))
    }
}
