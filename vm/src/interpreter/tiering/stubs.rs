//! The points at which native code can be left. A native frame on the VM's stack stands at one.

use std::cell::Cell;
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use slab::Slab;

use super::CompiledId;
use super::snapshot::Snapshot;
use crate::base::{block_of, entries_of};
use crate::classes::Selector;
use crate::compiler::{LINK_SLOTS, Register};
use crate::interpreter::CodeId;
use crate::interpreter::raw::{Buffer, Ip, SEND, SHORT};
use crate::object::{MethodId, Slot};

/// What native code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Unit(CodeId),
    /// The receiver, which takes the arguments.
    Closure,
    /// The method that a guard has found. One that `expects` has run in line all such methods that it knew of.
    Found {
        expects: bool,
    },
    /// One that only the interpreter can run.
    Method(MethodId),
}

/// What the interpreter does for the innermost frame that has been left.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    FallBack,
    /// Its operands are a value and a mark. It falls back if no frame has that mark.
    ReturnToHome,
    Call {
        target: Target,
        operands: Register,
        selector: Selector,
        /// Where the interpreter would put the callee's frame.
        window: Register,
        /// The call's number in its piece, if that can be resumed after it.
        resumption: Option<usize>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// A value. Where the stack is counted, the code holds a count of it or does not.
    Counted,
    Borrowed,
    /// No value. On the VM's stack each half of it is a small integer.
    Bits,
}

impl Content {
    pub fn slots(self) -> Register {
        if self == Self::Bits { 2 } else { 1 }
    }
}

/// A slot of the machine's frame.
#[derive(Clone, Copy)]
pub(crate) struct Saved {
    pub slot: Register,
    pub content: Content,
}

/// All of a stub that the compiler works out.
pub(crate) struct StubPlan {
    pub snapshot: Snapshot,
    /// In the order in which they lie on the VM's stack.
    pub saved: Vec<Saved>,
    /// Where the frame's mark lies there, if it has drawn one.
    pub home: Option<Register>,
    pub action: Action,
}

impl StubPlan {
    pub(super) fn saved_slots(&self) -> Register {
        self.saved.iter().map(|saved| saved.content.slots()).sum()
    }

    /// Below it there must be room for the interpreted frames too.
    pub fn window(&self) -> Register {
        let least = if let Action::Call { window, .. } = self.action { window } else { 0 };
        least.max(self.saved_slots() + LINK_SLOTS)
    }
}

pub(crate) struct Stub {
    /// While its code can be resumed here, the instruction holds the address of that code.
    pub buffer: Buffer,
    pub owner: CompiledId,
    /// The unit that its owner was compiled for.
    pub unit: CodeId,
    /// How many slots a frame that stands here has written.
    pub frame_size: Register,
    /// As the snapshot numbers them.
    pub roots: Rc<[Slot]>,
    pub plan: StubPlan,
    /// The slot of the machine's frame that has the mark.
    pub saved_home: Option<Register>,
    pub frozen_frames: Cell<usize>,
}

impl Stub {
    pub fn new(
        buffer: Buffer,
        (owner, unit): (CompiledId, CodeId),
        roots: Rc<[Slot]>,
        plan: StubPlan,
    ) -> Self {
        let frame_size = match plan.action {
            Action::Call { operands, .. } => plan.window() + operands,
            _ => plan.saved_slots(),
        };
        let mut next = 0;
        let is_home = |saved: &&Saved| {
            next += saved.content.slots();
            Some(next - saved.content.slots()) == plan.home
        };
        let saved_home = plan.saved.iter().find(is_home).map(|saved| saved.slot);
        Self {
            buffer,
            owner,
            unit,
            frame_size,
            roots,
            plan,
            saved_home,
            frozen_frames: Cell::new(0),
        }
    }

    #[inline]
    pub fn ip(&self) -> Ip {
        self.buffer.at(0)
    }

    pub fn bytes(&self) -> usize {
        let instruction = entries_of::<Self>(1) + block_of::<u64>(SEND + SHORT);
        instruction + block_of::<Saved>(self.plan.saved.len()) + self.plan.snapshot.bytes()
    }
}

/// A table, and an index into it. As a word it is never zero.
#[derive(Clone, Copy)]
pub(crate) struct StubKey(pub u64);

impl StubKey {
    #[inline]
    pub fn new(table: usize, index: usize) -> Self {
        Self((table as u64 + 1) << 32 | index as u64)
    }
}

/// Each piece has a table. Its machine code names a stub by that table and an index, and a frame by its address.
#[derive(Default)]
pub(crate) struct Stubs {
    tables: Slab<Vec<Stub>>,
    by_address: FxHashMap<usize, StubKey>,
}

impl Index<StubKey> for Stubs {
    type Output = Stub;

    #[inline]
    fn index(&self, StubKey(key): StubKey) -> &Stub {
        &self.tables[(key >> 32) as usize - 1][key as u32 as usize]
    }
}

impl Stubs {
    pub fn reserve(&mut self) -> usize {
        self.tables.insert(Vec::new())
    }

    /// They belong to the machine code at `code`.
    pub fn fill(&mut self, table: usize, stubs: Vec<Stub>, code: usize) {
        for (index, stub) in stubs.iter().enumerate() {
            let key = StubKey::new(table, index);
            self.by_address.insert(stub.ip().address(), key);
            if let Action::Call { resumption: Some(_), .. } = stub.plan.action {
                stub.ip().set_resumption(key.0);
                stub.ip().set_machine_code(code);
            }
        }
        self.tables[table] = stubs;
    }

    pub fn free(&mut self, table: usize) {
        self.tables
            .remove(table)
            .iter()
            .for_each(|stub| _ = self.by_address.remove(&stub.ip().address()));
    }

    pub fn of(&self, table: usize) -> &[Stub] {
        &self.tables[table]
    }

    /// Takes any address at all.
    #[inline]
    pub fn at(&self, address: usize) -> Option<&Stub> {
        self.by_address.get(&address).map(|&key| &self[key])
    }

    pub fn is_empty(&self) -> bool {
        self.by_address.is_empty()
    }
}
