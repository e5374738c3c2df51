//! Turns a native frame into the interpreted frames that its snapshot describes.

use super::Stub;
use super::snapshot::{Source, Virtualized};
use super::unwinding::bits_at;
use crate::compiler::{LINK_SLOTS, Label, Op, Register, Role};
use crate::heap::Outcome;
use crate::interpreter::invocation::Invocation;
use crate::interpreter::raw::{Frame, Ip, Step};
use crate::interpreter::safepoint::Safepoint;
use crate::interpreter::{CodeId, Interpreter};
use crate::object::{ClassId, Field, Slot, Value};
use crate::primitives::Transfer;

impl Stub {
    fn value(&self, source: Source, frame: Frame, made: &[Value]) -> Value {
        match source {
            Source::Slot(register) => frame.get(register),
            Source::Constant(value) => value,
            Source::Root(index) => self.roots[index as usize].get(),
            Source::Virtualized(index) => made[index],
        }
    }

    /// With those that hold the halves of doubles, which are integers.
    pub fn live_slots(&self, frame: Frame) -> impl Iterator<Item = Slot> {
        frame.slots(self.plan.saved_slots())
    }

    /// Whether it has left out an object that `allInstances` would have to find.
    fn hides_instance(&self) -> bool {
        self.plan.snapshot.virtualized.iter().any(|virtualized| {
            matches!(*virtualized, Virtualized::Object(header, _)
                if header.class() != ClassId::CELL && !header.class().is_closure())
        })
    }

    /// Each frame's unit and op, innermost first.
    pub fn ops(&self) -> impl Iterator<Item = (CodeId, usize)> {
        self.plan.snapshot.frames.iter().rev().map(|saved| (saved.code, saved.op as usize))
    }

    /// For a backtrace, innermost first: each frame's unit, its op, and its receiver's class.
    pub fn places<'a>(
        &'a self,
        vm: &'a Interpreter,
        frame: Frame,
    ) -> impl Iterator<Item = (CodeId, usize, Option<ClassId>)> {
        self.plan.snapshot.frames.iter().rev().map(move |saved| {
            let mut held = vm.code[saved.code].bytecode.held_at(saved.op as usize);
            let receiver = held.find(|held| held.content.role == Role::Receiver);
            let source = saved.registers.iter().find(|(register, _)| {
                receiver.is_some_and(|receiver| receiver.register == *register)
            });
            let class = source.map(|&(_, source)| match source {
                Source::Virtualized(index) => match self.plan.snapshot.virtualized[index] {
                    Virtualized::Object(header, _) => header.class(),
                    Virtualized::Double(_) => ClassId::DOUBLE,
                    Virtualized::HomeMark => ClassId::INTEGER,
                },
                _ => ClassId::of(self.value(source, frame, &[])),
            });
            (saved.code, saved.op as usize, class)
        })
    }
}

impl Interpreter {
    /// Turns the running frame into interpreted ones. With a `window` of one, that holds the answer
    /// to its send. Answers where the innermost frame stands.
    pub(crate) fn rebuild_top_frame(
        &mut self,
        ip: Ip,
        frame: Frame,
        window: usize,
    ) -> Outcome<Step> {
        let made =
            self.with_memory(Safepoint { ip, frame, window }, |vm| vm.make_virtualized(ip, frame))?;
        let shape = self.runtime.heap.shape();
        let answer = (window == 1).then(|| frame.get(ip.window()));
        answer.into_iter().for_each(|answer| self.runtime.heap.hold(shape, answer));
        let step = self.write_frames(ip, frame, &made, self.native.stub_of(ip).frame_size);
        if let Some(answer) = answer {
            self.runtime.heap.store_retained(shape, step.1.slot(step.0.operand(0)), answer);
        }
        Ok(step)
    }

    /// Gives a transfer the frames that it needs, as interpreted ones. `call` becomes a call from those.
    #[inline]
    pub(crate) fn leave_native_code(
        &mut self,
        call: &mut Invocation,
        why: Transfer,
    ) -> Outcome<()> {
        let needs_only_sender = matches!(why, Transfer::Restart | Transfer::ReturnFrom);
        let is_switch = matches!(why, Transfer::SwitchProcess);
        if is_switch {
            self.thaw_all_in_place();
        } else if !needs_only_sender {
            self.thaw_stack();
        }
        match self.native.lowest {
            Some(lowest) if !needs_only_sender || self.native.stub(call.ip).is_some() => {
                self.with_pinned_stack(|vm| vm.rebuild_stack(call, lowest, is_switch))
            }
            _ => Ok(()),
        }
    }

    /// A process that waits keeps its native frames, but no object may be missing from the heap.
    fn rebuild_stack(
        &mut self,
        call: &mut Invocation,
        lowest: Frame,
        is_switch: bool,
    ) -> Outcome<()> {
        let (shape, mut callee, mut found) = (self.runtime.heap.shape(), call.window(), Vec::new());
        for Step(ip, frame) in self.callers(call.ip, call.frame).take_while(|step| step.1 >= lowest)
        {
            let stub = self.native.stub(ip).filter(|stub| !is_switch || stub.hides_instance());
            found.extend(stub.map(|_| (ip, frame, callee)));
            callee = frame;
        }
        if is_switch && found.is_empty() {
            return Ok(());
        }
        let made: Vec<_> = self.with_memory(call.safepoint(), |vm| {
            found.iter().map(|&(ip, frame, _)| vm.make_virtualized(ip, frame)).collect()
        })?;
        // A dead slot might lie beyond every frame that is left.
        self.release_dead_slots(call.safepoint());
        for (&(ip, frame, callee), made) in found.iter().zip(made) {
            let Step(send, caller) = self.write_frames(ip, frame, &made, ip.window() - LINK_SLOTS);
            if frame == call.frame {
                (call.ip, call.frame) = (send, caller);
                for index in 0..=call.argument_count {
                    let operand = callee.get(index);
                    callee.slot(index).overwrite(Value::NIL);
                    self.runtime.heap.store_retained(shape, call.window().slot(index), operand);
                }
            } else {
                self.link_frames(send, caller, callee);
            }
            if !is_switch {
                self.with_jit(|jit, vm| jit.count_failure(vm, vm.native.stub_of(ip).owner));
            }
        }
        self.native.lowest = is_switch.then_some(lowest);
        Ok(())
    }

    /// The objects are blank where they hold references, since they may refer to each other.
    fn make_virtualized(&mut self, stub: Ip, frame: Frame) -> Outcome<Vec<Value>> {
        let count = self.native.stub_of(stub).plan.snapshot.virtualized.len();
        let make = |index| match self.native.stub_of(stub).plan.snapshot.virtualized[index] {
            Virtualized::Object(header, ref slots) => {
                let blank = |slot: &Source| match *slot {
                    Source::Constant(value) => value,
                    _ => Value::NIL,
                };
                Ok(self.runtime.heap.new_object(header, slots.iter().map(blank))?.value())
            }
            Virtualized::Double(first) => {
                self.runtime.new_double(f64::from_bits(bits_at(frame, first)))
            }
            Virtualized::HomeMark => Ok(self.new_home_mark()),
        };
        (0..count).map(make).collect()
    }

    /// Overwrites the first `size` slots of a native frame.
    fn write_frames(&mut self, stub: Ip, frame: Frame, made: &[Value], size: Register) -> Step {
        let (shape, stub) = (self.runtime.heap.shape(), self.native.stub_of(stub));
        let snapshot = &stub.plan.snapshot;
        for (virtualized, &object) in snapshot.virtualized.iter().zip(made) {
            let Virtualized::Object(_, slots) = virtualized else { continue };
            let object = object.as_object().expect("it has just been made");
            for (slot, source) in object.traced_slots().slots().zip(slots) {
                self.runtime
                    .heap
                    .initialize(Field { holder: object, slot }, stub.value(*source, frame, made));
            }
        }
        let sizes = snapshot.frames.iter().map(|it| it.registers.len() + usize::from(LINK_SLOTS));
        let (mut values, mut caller) = (Vec::with_capacity(sizes.sum()), None);
        for saved in &snapshot.frames {
            let (code, base) = (&self.code[saved.code], frame.above(saved.base));
            if let Some(Step(send, caller)) = caller {
                values.extend(
                    base.links().into_iter().zip(caller.link_values(send, shape.link_tag())),
                );
            }
            let registers = saved.registers.iter();
            values.extend(
                registers.map(|&(to, from)| (base.slot(to), stub.value(from, frame, made))),
            );
            // To go on at a hotness counter would be to enter the same code again.
            let is_counter = matches!(code.bytecode.ops[saved.op as usize], Op::HotnessCounter);
            caller = Some(Step(
                code.ip(saved.op + Label::from(is_counter && !snapshot.enters_counter)),
                base,
            ));
        }
        values.iter().for_each(|&(_, value)| self.runtime.heap.hold(shape, value));
        self.runtime.heap.vacate(shape, frame.slots(size));
        values
            .into_iter()
            .for_each(|(slot, value)| self.runtime.heap.store_retained(shape, slot, value));
        caller.expect("a snapshot has a frame")
    }
}
