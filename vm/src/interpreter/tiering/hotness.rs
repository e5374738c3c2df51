//! The counters at the start of each unit and at the head of each loop, which tell when to sample and when to compile.

use crate::base::Error;
use crate::interpreter::Interpreter;
use crate::interpreter::raw::{COUNTER, Frame, Handler, Ip, Payload, Step, next};
use crate::object::MethodId;

/// The hotness at which a counter's sends are first sampled. Each further sample comes at four times the last.
const FIRST_SAMPLE: u32 = 200;
/// The last sample starts this many turns before compiling.
const LAST_SAMPLE: u32 = 150;

/// Native code that calls interpreted code loses the time of many calls, so the threshold is lower there by this factor.
const HASTE: u32 = 8;

#[inline(never)]
fn measure(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    if ip.hotness() >= ip.hotness_limit().into() {
        return vm.attend_to_hot_code(ip, frame);
    }
    ip.set_hotness(ip.hotness() + 1);
    next(ip.skip(COUNTER), frame, vm)
}

fn ignore(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    next(ip.skip(COUNTER), frame, vm)
}

pub(crate) fn interpret_for(ip: Ip, turns: u32) {
    ip.set_hotness_limit((ip.hotness() as u32).saturating_add(turns));
    ip.set_machine_code(0);
    ip.set_handler(measure);
}

pub(crate) fn interpret_for_good(ip: Ip) {
    ip.set_handler(ignore);
}

/// Whether sends are sampled. With a lower threshold they are observed from their first until they are compiled.
pub(super) fn samples(threshold: u32) -> bool {
    threshold > FIRST_SAMPLE + LAST_SAMPLE
}

fn turns_until_due(hotness: u32, threshold: u32) -> u32 {
    let due = match samples(threshold) && hotness < threshold - LAST_SAMPLE {
        true => hotness.saturating_mul(4).clamp(FIRST_SAMPLE, threshold - LAST_SAMPLE),
        false => threshold,
    };
    due - hotness
}

impl Interpreter {
    pub(in crate::interpreter) fn start_measuring(&mut self, ip: Ip) {
        interpret_for(ip, turns_until_due(0, self.native.threshold()));
    }

    /// For the instruments, which only the interpreter has.
    pub(in crate::interpreter) fn stop_compiling(&mut self) {
        self.with_jit(|jit, vm| jit.invalidate_all(vm));
        self.native.options = None;
    }

    #[cold]
    #[inline(never)]
    fn attend_to_hot_code(&mut self, ip: Ip, frame: Frame) -> Step {
        let threshold = self.native.threshold();
        let has_tried = self.jit.as_ref().is_some_and(|jit| jit.has_tried(ip));
        match u32::try_from(ip.hotness()).ok().filter(|&it| it < threshold && !has_tried) {
            Some(hotness) => {
                self.sample_sends_of(ip, hotness);
                interpret_for(ip, turns_until_due(hotness, threshold));
            }
            None => _ = self.with_jit(|jit, vm| jit.compile(vm, ip, Some(frame))),
        }
        Step(ip, frame)
    }

    /// Native code has had to leave for the interpreter, which is to go on at `step`.
    #[inline]
    pub(crate) fn note_call_from_native_code(&mut self, Step(ip, frame): Step) {
        let is_counter = ip != Ip::HALT && std::ptr::fn_addr_eq(ip.handler(), measure as Handler);
        let threshold = self.native.threshold();
        let early = (threshold / HASTE).max(FIRST_SAMPLE + LAST_SAMPLE);
        if is_counter && (early.into()..threshold.into()).contains(&ip.hotness()) {
            self.with_jit(|jit, vm| (!jit.has_tried(ip)).then(|| jit.compile(vm, ip, Some(frame))));
        }
    }

    /// Compiles a method now, however cold it is.
    pub(crate) fn compile_natively(&mut self, method: MethodId) -> Result<(), Error> {
        let entry = self.entry(method)?;
        self.with_jit(|jit, vm| (!jit.has_tried(entry)).then(|| jit.compile(vm, entry, None)));
        Ok(())
    }
}
