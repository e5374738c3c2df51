//! Native frames in the frozen part of a stack. They stay as they are, and keep their code alive.

use crate::interpreter::Interpreter;
use crate::interpreter::raw::Step;

impl Interpreter {
    pub(crate) fn note_frozen_native_frames(&mut self, frames: &[Step]) {
        for stub in frames.iter().filter_map(|step| self.native.stub(step.0)) {
            stub.frozen_frames.update(|count| count + 1);
        }
    }

    /// For the frames from `innermost` down to the barrier.
    pub(crate) fn note_thawed_native_frames(&mut self, innermost: Step) {
        if self.native.stubs.is_empty() {
            return;
        }
        for Step(ip, frame) in self.callers(innermost.0, innermost.1) {
            if let Some(stub) = self.native.stub(ip) {
                stub.frozen_frames.update(|count| count - 1);
                self.native.lowest = Some(frame);
            }
        }
    }
}
