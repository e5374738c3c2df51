//! Switches between processes. The scheduler itself is Smalltalk: see Processor.
//!
//! There is one stack. A process that stops running has the frames that it has used since it last
//! stopped [frozen](super::frozen) as copies. So a waiting process costs only its frames, is no root,
//! and needs nothing of a collector.

use super::invocation::{Invocation, Next};
use super::raw::{Frame, Ip, SEND, Step, entry_of};
use super::{HOST_WINDOW, Interpreter};
use crate::classes::Event;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, Field, Value};

/// How many calls and loop turns a process runs before it is preempted.
pub(super) const SLICE: u32 = 10_000;

impl Interpreter {
    /// Code counts nothing until a program makes its first process.
    pub(crate) fn enable_preemption(&mut self) {
        self.has_processes = true;
        self.count_steps();
    }

    pub(super) fn count_steps(&mut self) {
        if !std::mem::replace(&mut self.counts_steps, true) {
            // All code must be compiled again, as if other control messages were inlined.
            self.announce(&Event::InlinedControl);
        }
    }

    #[inline(never)]
    pub(super) fn end_slice(&mut self, ip: Ip, frame: Frame) -> Step {
        self.slice = SLICE;
        let mut call = Invocation::at(ip, frame, self);
        self.fill_window(call);
        let next = self.charge_steps(SLICE).and_then(|()| match self.has_processes {
            true => self.call_library(&mut call, ("Processor", "preempt"), |_| Ok(Vec::new())),
            false => Ok(Next::Answer(Value::NIL)),
        });
        self.go_on(call, next)
    }

    /// The field of a process that holds its frames, or the block that it starts with.
    fn stack_field(&self, process: Value) -> Outcome<Field> {
        let class = &self.runtime.classes[ClassId::of(process)];
        let has_fields = class.first_field() == 0 && !class.fields.is_empty();
        let object = process.as_object().filter(|_| has_fields);
        object
            .map(|holder| Field { holder, slot: holder.named(0) })
            .ok_or_else(|| self.runtime.wrong_kind("a Process", process))
    }

    pub(super) fn switch_process(&mut self, call: Invocation) -> Outcome<Step> {
        let can_run = |stack| Self::can_resume(stack) || ClassId::of(stack) == ClassId::BLOCK1;
        if !can_run(self.runtime.heap.read(self.stack_field(call.operand(2))?.slot))
            || call.operand(1) == call.operand(2)
        {
            return Err(Trap::failed("that process cannot be resumed"));
        }
        let shape = self.runtime.heap.shape();
        if call.operand(1) != Value::NIL {
            self.stack_field(call.operand(1))?;
            let saved = self.with_pinned_stack(|vm| vm.freeze_process(call.safepoint()))?;
            self.runtime.heap.write(self.stack_field(call.operand(1))?, saved);
        }
        let field = self.stack_field(call.operand(2))?;
        let resumed = self.runtime.heap.read(field.slot);
        self.runtime.heap.retain(shape, resumed);
        self.runtime.heap.write(field, Value::NIL);
        self.release_stack(call.safepoint(), &[]);
        let step = match self.replace_stack(resumed) {
            Some(Step(send, frame)) => {
                self.write(frame.slot(send.operand(0)), Value::NIL);
                Step(send.skip(SEND), frame)
            }
            None => {
                let (send, host) = (self.host.at(0), self.stack.bottom());
                self.write(host.slot(HOST_WINDOW), resumed);
                self.push_frame(Invocation::new(send, host, 0, shape), entry_of(resumed))
            }
        };
        self.runtime.heap.release(shape, resumed);
        self.stack.fit_limit_to(step.1);
        self.frame_index.clear();
        Ok(step)
    }

    /// The innermost frame of a saved stack that is the program's own.
    pub(crate) fn place_of_stack(&self, stack: Value) -> Option<String> {
        let places = self.sends_of_chain(stack).flat_map(|send| match self.native.stubs.at(send) {
            Some(stub) => stub.ops().collect(),
            None => Vec::from_iter(self.code.op_at(send)),
        });
        let mut places = places.map(|(code, op)| (&self.code[code], op));
        let (code, op) = places.find(|(code, _)| code.unit.syntax.source.folder.is_none())?;
        let place = code.unit.syntax.source.place(code.bytecode.notes[op].position);
        Some(format!(", in {} ({place})", self.runtime.classes.method_name(code.method)))
    }
}
