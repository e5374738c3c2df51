//! Counters, pauses, profiles and listings.

use std::time::{Duration, Instant};

use super::Vm;
use crate::base::profile::{Profile, Survey, TimeProfile};
use crate::base::recording::Recording;
use crate::base::{Counters, Error};
use crate::classes::Body;
use crate::heap::Pause;

impl Vm {
    /// Counts since the VM started. Those that need probes are left out while probes are off.
    pub fn counters(&self) -> Counters {
        self.interpreter.counters()
    }

    /// The memory that symbols, classes, methods, code and caches take.
    pub fn footprint_bytes(&self) -> usize {
        let classes = &self.interpreter.runtime.classes;
        classes.own_bytes() + self.interpreter.side_bytes()
    }

    /// Makes the system provide every page of the heap now, so that no timed run pays for that.
    pub fn touch_heap(&mut self) {
        self.interpreter.runtime.heap.touch();
    }

    /// Whether `system fullGC` frees everything that the program cannot reach.
    pub fn frees_all_garbage(&self) -> bool {
        self.interpreter.runtime.heap.frees_all_garbage()
    }

    /// The bytes that objects occupy, live or not yet known to be dead.
    pub fn used_bytes(&self) -> u64 {
        self.interpreter.runtime.heap.used_bytes()
    }

    pub fn started(&self) -> Instant {
        self.interpreter.runtime.heap.timesheet.started
    }

    /// The pauses since the last call, in order.
    pub fn take_pauses(&mut self) -> Vec<Pause> {
        self.interpreter
            .runtime
            .heap
            .timesheet
            .pauses
            .get_mut()
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// Stops keeping a record of each pause, which would grow for as long as the program runs.
    pub fn stop_recording_pauses(&mut self) {
        self.interpreter.runtime.heap.timesheet.pauses.take();
    }

    /// The heap's budget is all that the system would reserve, so running out of it is no fault
    /// of the program.
    pub fn note_heap_is_cut_short(&mut self) {
        self.interpreter.runtime.heap.is_cut_short = true;
    }

    /// Starts the instruments. It needs probes, and does nothing without them.
    pub fn start_profile(&mut self) {
        self.assert_consistent();
        self.interpreter.start_profile();
    }

    /// What the instruments have found since [`Self::start_profile`].
    pub fn profile(&mut self) -> Profile {
        self.assert_consistent();
        self.interpreter.profile()
    }

    /// Starts the instruments in their cheap form, for work that allocates about `expected_bytes`;
    /// 0 if that is not known. It needs probes, and does nothing without them.
    pub fn start_survey(&mut self, expected_bytes: u64) {
        self.assert_consistent();
        self.interpreter.start_survey(expected_bytes);
    }

    /// What the instruments have found since [`Self::start_survey`].
    pub fn survey(&mut self) -> Survey {
        self.assert_consistent();
        self.interpreter.survey()
    }

    /// Whether this system can [`sample`](Self::sample).
    pub const CAN_SAMPLE: bool = cfg!(can_sample);

    /// Runs `work`, and looks at what the VM is doing once in each `interval` of real time, on average.
    ///
    /// Probes should be off, since they take time. The process's handler of `SIGPROF` is replaced for good.
    pub fn sample<T>(
        &mut self,
        interval: Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Error> {
        self.interpreter.resume_sampling(interval)?;
        let result = work(self);
        self.interpreter.suspend_sampling();
        Ok(result)
    }

    /// What [`Self::sample`] has found since the last call.
    pub fn take_time_profile(&mut self) -> TimeProfile {
        self.interpreter.take_time_profile()
    }

    /// Whether the program has changed a file, opened a socket or read standard input, so that to run
    /// it again might do harm.
    pub fn has_had_effects(&self) -> bool {
        self.interpreter.runtime.has_had_effects
    }

    /// What has been recorded since the VM started, if [`Options::record`](crate::Options::record) was set.
    /// Call it once, when the program has ended.
    pub fn finish_recording(&mut self) -> Option<Recording> {
        self.assert_consistent();
        self.interpreter.finish_recording()
    }

    /// The bytecode and literals of every method of a class.
    pub fn disassemble(&mut self, name: &str) -> Result<String, Error> {
        let class = self.class_named(name)?;
        let methods = [class, class.metaclass()]
            .into_iter()
            .flat_map(|side| self.interpreter.runtime.classes[side].listed());
        let listings: Result<Vec<_>, _> =
            methods.map(|(_, method)| self.interpreter.disassemble_method(method)).collect();
        Ok(listings?.join("\n"))
    }

    /// The machine code of every method of a class, compiled without having seen any run.
    pub fn disassemble_native(&mut self, name: &str) -> Result<String, Error> {
        let class = self.class_named(name)?;
        self.keep_native_listings();
        for side in [class, class.metaclass()] {
            for (_, method) in self.interpreter.runtime.classes[side].listed().collect::<Vec<_>>() {
                if matches!(self.interpreter.runtime.classes[method].body, Body::Source(_)) {
                    self.interpreter.compile_natively(method)?;
                }
            }
        }
        Ok(self.take_native_listings())
    }

    /// Keeps the machine code of each compilation from now on, as text.
    pub fn keep_native_listings(&mut self) {
        self.interpreter.with_jit(|jit, _| _ = jit.listings().get_or_insert_default());
    }

    /// What has been kept since the last call.
    pub fn take_native_listings(&mut self) -> String {
        let kept = self.interpreter.with_jit(|jit, _| jit.listings().as_mut().map(std::mem::take));
        kept.flatten().unwrap_or_default()
    }
}
