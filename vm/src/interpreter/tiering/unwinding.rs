//! Moves native frames from the processor's stack to the VM's, and back.
//!
//! As each function returns for the VM's sake, it has its saved values copied to a list. Only the outermost knows
//! where its frame belongs, so once all have returned they are laid out from there up. From then on they are
//! frames like any other, until a callee returns to one, and its values are copied back. This is continuation
//! capture by stack inspection (Pettyjohn and others, ICFP 2005).

use super::{Action, Content, StubKey};
use crate::compiler::Register;
use crate::interpreter::Interpreter;
use crate::interpreter::raw::{Frame, Ip, Step};
use crate::object::Value;

/// How much of the processor's stack native code may use, and how much it leaves if there is less.
const STACK_BUDGET: usize = 4 << 20;
const STACK_RESERVE: usize = 256 << 10;
const STUB_BITS: u32 = 16;

/// How machine code says where it was left, and why.
pub(crate) fn exit_word(stub: usize, deopt_point: usize) -> u64 {
    assert!(stub < 1 << STUB_BITS, "a piece is limited in size");
    (deopt_point as u64) << STUB_BITS | stub as u64
}

/// Answers what the function is to answer: zero, unless it is the home of a non-local return.
pub(crate) extern "C" fn save_frame(
    vm: &mut Interpreter,
    table: usize,
    exit: u64,
    machine: Frame,
) -> u64 {
    let (native, heap) = (&mut vm.native, &mut vm.runtime.heap);
    let (key, shape) = (StubKey::new(table, exit as usize % (1 << STUB_BITS)), heap.shape());
    let stub = &native.stubs[key];
    if native.unwound.is_empty() {
        (native.deopt_point, native.is_returning) =
            ((exit >> STUB_BITS) as usize, stub.plan.action == Action::ReturnToHome);
    }
    native.unwound.push((key, native.saved.len()));
    for saved in &stub.plan.saved {
        let word = machine.get(saved.slot);
        match saved.content {
            Content::Bits => native.saved.extend(
                [word.bits() >> 32, word.bits() & u64::from(u32::MAX)]
                    .map(|half| Value::count(half as usize)),
            ),
            Content::Counted => native.saved.push(word),
            Content::Borrowed => {
                heap.hold(shape, word);
                native.saved.push(word);
            }
        }
    }
    let [value, mark] = [0, 1].map(|index| native.operands[index]);
    if !native.is_returning || stub.saved_home.is_none_or(|home| machine.get(home) != mark) {
        return 0;
    }
    heap.hold(shape, value);
    native.saved.drain(..).for_each(|value| heap.let_go(shape, value));
    native.unwound.clear();
    value.bits()
}

/// The bits that two slots of a native frame hold.
pub(super) fn bits_at(frame: Frame, first: Register) -> u64 {
    (frame.get(first).as_count() << 32 | frame.get(first + 1).as_count()) as u64
}

/// Answers the number of the call after which the code goes on.
pub(crate) extern "C" fn restore_frame(vm: &mut Interpreter, machine: Frame) -> usize {
    let (frame, key, mut next) =
        (vm.native.entered, StubKey(std::mem::take(&mut vm.native.resumed)), 0);
    vm.native.stack_floor = vm.stack_floor_for(frame);
    let plan = &vm.native.stubs[key].plan;
    for saved in &plan.saved {
        let word = if saved.content == Content::Bits {
            Value::from_bits(bits_at(frame, next))
        } else {
            frame.get(next)
        };
        machine.slot(saved.slot).overwrite(word);
        if saved.content == Content::Counted {
            frame.slot(next).overwrite(Value::NIL);
        }
        next += saved.content.slots();
    }
    let Action::Call { resumption: Some(number), .. } = plan.action else {
        unreachable!("only a call is resumed")
    };
    number
}

impl Interpreter {
    /// How low native code may go on the processor's stack, so that its frames will fit above `frame` too.
    #[inline]
    pub(crate) fn stack_floor_for(&mut self, frame: Frame) -> usize {
        let (top, budget) = *self.native.machine_stack.get_or_insert_with(|| {
            let (here, left) = (0u8, stacker::remaining_stack().unwrap_or(STACK_RESERVE));
            ((&raw const here).addr(), (left - STACK_RESERVE.min(left / 2)).min(STACK_BUDGET))
        });
        top - budget.min(self.stack.bytes_above(frame) >> self.native.growth)
    }

    /// Puts the frames that have been saved in place of `frame`, of which the code has had `owned` slots.
    /// Answers where the innermost stands, and what it is waiting for.
    pub(crate) fn lay_out_frames(
        &mut self,
        mut frame: Frame,
        owned: Register,
    ) -> Option<(Step, Action)> {
        let (native, heap) = (&mut self.native, &mut self.runtime.heap);
        let (shape, action) = (heap.shape(), native.stubs[native.unwound.first()?.0].plan.action);
        let operands = &native.operands[..match action {
            Action::Call { operands, .. } => operands.into(),
            Action::ReturnToHome => 1,
            Action::FallBack => 0,
        }];
        operands.iter().for_each(|&operand| heap.hold(shape, operand));
        heap.vacate(shape, frame.slots(owned));
        native.lowest = Some(native.lowest.map_or(frame, |lowest| lowest.min(frame)));
        let mut caller: Option<Ip> = None;
        while let Some((key, first)) = native.unwound.pop() {
            if let Some(send) = caller {
                let callee = frame.above(send.window());
                let links =
                    callee.links().into_iter().zip(frame.link_values(send, shape.link_tag()));
                links.for_each(|(slot, link)| heap.store_retained(shape, slot, link));
                frame = callee;
            }
            let values = native.saved.drain(first..).enumerate();
            values.for_each(|(index, value)| heap.store_retained(shape, frame.slot(index), value));
            caller = Some(native.stubs[key].ip());
        }
        let stub = caller?;
        if let Action::Call { .. } = action {
            let window = frame.above(stub.window()).slots(operands.len());
            window
                .zip(operands)
                .for_each(|(slot, &operand)| heap.store_retained(shape, slot, operand));
        }
        Some((Step(stub, frame), action))
    }

    /// For a frame that has just been laid out, and has had its value held.
    pub(crate) fn return_to_home(
        &mut self,
        stub: Ip,
        frame: Frame,
        value: Value,
        mark: Value,
    ) -> Option<Step> {
        let step = self.unwind(stub, frame, value, mark);
        self.runtime.heap.let_go(self.runtime.heap.shape(), value);
        step
    }
}
