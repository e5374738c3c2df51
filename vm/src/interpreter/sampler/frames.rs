//! Finds the frames that the words of a sample stand for.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::log::Record;
use crate::base::profile::{FrameForm, Location, Work};
use crate::compiler::Op;
use crate::interpreter::raw::SEND;
use crate::interpreter::tiering::{InLine, Jit};
use crate::interpreter::{CodeId, Interpreter};
use crate::object::WORD;
use crate::syntax::ScopeId;

/// An op of a unit, and how that runs.
type Position = (CodeId, usize, FrameForm);

/// Each location that a sample has met, once.
#[derive(Default)]
pub(super) struct Locations {
    all: Vec<Rc<Location>>,
    numbers: BTreeMap<Rc<Location>, u32>,
}

#[derive(Default)]
pub(super) struct Stack {
    /// Numbers of locations, innermost first.
    frames: Vec<u32>,
    /// That of the op before the innermost frame's.
    previous: Option<u32>,
    /// Whether the innermost method is Smalltalk-80's `new`, whose sender says more of an allocation.
    is_in_new: bool,
    pub is_cut_short: bool,
    /// What the machine code was doing, if it was not running the program.
    pub in_line: Option<Work>,
}

impl Stack {
    /// Outermost first. `is_past_op` says that the interpreter had moved on from the op that it worked for.
    pub fn into_frames(mut self, is_past_op: bool, has_work: bool) -> Vec<u32> {
        self.frames.reverse();
        if let Some((innermost, previous)) = self.frames.last_mut().zip(self.previous) {
            *innermost = if is_past_op { previous } else { *innermost };
        }
        if self.is_in_new && has_work && self.frames.len() > 1 {
            self.frames.pop();
        }
        self.frames
    }
}

impl Locations {
    pub fn all_of(&self, numbers: &[u32]) -> Vec<Rc<Location>> {
        numbers.iter().map(|&number| self.all[number as usize].clone()).collect()
    }

    /// No code may be freed while it is in use.
    pub fn finder<'a>(&'a mut self, vm: &'a Interpreter, jit: Option<&'a dyn Jit>) -> Finder<'a> {
        Finder { locations: self, vm, jit, known: FxHashMap::default() }
    }
}

pub(super) struct Finder<'a> {
    locations: &'a mut Locations,
    vm: &'a Interpreter,
    jit: Option<&'a dyn Jit>,
    known: FxHashMap<Position, u32>,
}

/// The frames of one piece of machine code, innermost first.
fn compiled(ops: Vec<(CodeId, usize)>) -> Vec<Position> {
    let outermost = ops.len().saturating_sub(1);
    let form = |depth| if depth == outermost { FrameForm::Native } else { FrameForm::Inlined };
    ops.into_iter().enumerate().map(|(depth, (code, op))| (code, op, form(depth))).collect()
}

impl Finder<'_> {
    pub fn stack_of(&mut self, record: &Record) -> Stack {
        let mut stack = Stack::default();
        let origins = record.native.iter().filter_map(|&address| self.jit?.origin(address));
        let origins = Vec::from_iter(origins);
        stack.in_line = origins.first().and_then(|origin| match origin.work {
            InLine::Program => None,
            InLine::Guard => Some(Work::Guard),
            InLine::Barrier => Some(Work::Barrier),
            InLine::Allocation => Some(Work::Allocation),
        });
        let (mut positions, sends) = match record.native.is_empty() {
            true => self.running(record).unwrap_or_default(),
            false => (
                origins.into_iter().flat_map(|origin| compiled(origin.frames)).collect(),
                record.chains.first().map_or(&[][..], Vec::as_slice),
            ),
        };
        let callers = sends.iter().map_while(|&send| self.frames_at(send));
        positions.extend(callers.flatten());
        if let Some(&(code, op, form)) = positions.first() {
            stack.is_cut_short = sends.last() != Some(&self.vm.host.at(0).address());
            stack.is_in_new = self.vm.runtime.classes[self.vm.code[code].method].sends_directly;
            stack.previous = op.checked_sub(1).map(|op| self.number_of((code, op, form)));
        }
        // The VM's own statements start every program, and are none of its business.
        positions.pop_if(|it| self.vm.runtime.classes[self.vm.code[it.0].method].is_hidden);
        stack.frames = positions.into_iter().map(|position| self.number_of(position)).collect();
        stack
    }

    /// The interpreter's frame, and the sends that led to it.
    ///
    /// A handler that calls or returns changes the instruction and the frame one after the other, and a
    /// register may hold one of either that is stale. So a pair is sought whose send fits its method.
    fn running<'r>(&self, record: &'r Record) -> Option<(Vec<Position>, &'r [usize])> {
        let found = Vec::from_iter(record.words.iter().filter_map(|&word| self.frames_at(word)));
        let chains = || record.chains.iter().flat_map(|chain| [&chain[..], &chain[1..]]);
        let mut pairs = found.iter().flat_map(|frames| chains().map(move |chain| (frames, chain)));
        let first = pairs.clone().next();
        let fits = |(frames, chain): &(&Vec<Position>, &[usize])| {
            frames.last().zip(chain.first()).is_some_and(|(it, &send)| self.calls(send, it.0))
        };
        pairs.find(fits).or(first).map(|(frames, chain)| (frames.clone(), chain))
    }

    /// What a frame stands for whose instruction is at `address`, which may be any word.
    fn frames_at(&self, address: usize) -> Option<Vec<Position>> {
        let (stubs, code) = (&self.vm.native.stubs, &self.vm.code);
        let stub = stubs.at(address).or_else(|| stubs.at(address.wrapping_sub(SEND * WORD)));
        if let Some(stub) = stub {
            return Some(compiled(stub.ops().collect()));
        }
        let (id, op) = code.op_at(address)?;
        let is_start = op < code[id].bytecode.ops.len()
            && (!code[id].buffer.contains(address) || code[id].ip(op as u32).address() == address);
        is_start.then(|| vec![(id, op, FrameForm::Interpreted)])
    }

    /// Whether the send at `address` could have called the unit. One that `perform:` or an interception
    /// has turned into another message could have called any.
    fn calls(&self, address: usize, unit: CodeId) -> bool {
        let (classes, unit) = (&self.vm.runtime.classes, &self.vm.code[unit]);
        let selector = match self.vm.native.stubs.at(address) {
            Some(stub) => Some(stub.buffer.at(0).selector().symbol()),
            None => self.vm.code.op_at(address).and_then(|(id, op)| {
                match self.vm.code[id].bytecode.ops.get(op)? {
                    Op::Send(send) => Some(send.selector),
                    _ => None,
                }
            }),
        };
        let Some(selector) = selector else { return false };
        let (text, own) = (classes.symbols.text(selector), classes[unit.method].selector);
        match unit.unit.scope {
            ScopeId::METHOD => own == selector || text.starts_with("perform:"),
            _ => text.starts_with("value"),
        }
    }

    fn number_of(&mut self, position @ (code, op, form): Position) -> u32 {
        let (vm, Locations { all, numbers }) = (self.vm, &mut *self.locations);
        *self.known.entry(position).or_insert_with(|| {
            let selector = match vm.code[code].bytecode.ops[op] {
                Op::Send(send) => Some(vm.runtime.classes.symbols.text(send.selector).to_owned()),
                _ => None,
            };
            let location = Rc::new(Location { place: vm.place_of(code, op), selector, form });
            *numbers.entry(location).or_insert_with_key(|location| {
                all.push(location.clone());
                all.len() as u32 - 1
            })
        })
    }
}
