//! Samples by real time, to find where a program's time goes.
//!
//! A timer interrupts the VM's thread at any instruction, so there is no bias to safepoints. Neither tier
//! does anything for the sampler: they run the same code whether it is on or off. A sample takes three steps.
//!
//! 1. The [`recorder`]'s signal handler copies words from the registers and both stacks into a [`log`].
//! 2. Later, but before any code is freed, [`frames`] finds the methods and ops that those words mean.
//! 3. At the end, [`work`] tells from the addresses in the VM's own code what it was doing for them.

#[cfg(can_sample)]
mod capture;
mod frames;
mod log;
#[cfg_attr(not(can_sample), path = "unsupported.rs")]
mod recorder;
mod work;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use self::frames::{Locations, Stack};
use self::log::Weight;
use self::recorder::{Driver, Recorder};
use self::work::Classifier;
use super::Interpreter;
use super::tiering::Jit;
use crate::base::Error;
use crate::base::profile::{TimeProfile, TimedStack, Work};

pub(super) struct Sampler {
    recorder: Rc<Recorder>,
    locations: Locations,
    samples: Vec<Sample>,
    /// How many of those know their phase.
    named: usize,
}

/// A sample that no longer depends on where Smalltalk's code lies.
struct Sample {
    weight: Weight,
    stack: Stack,
    /// Addresses in the VM's own code, innermost first.
    rust: Vec<usize>,
    lap: Option<usize>,
    /// The kind of pause and its phase.
    pause: Option<(&'static str, String)>,
}

impl Interpreter {
    /// Samples every `interval`, on average, until [`Self::suspend_sampling`].
    pub(crate) fn resume_sampling(&mut self, interval: Duration) -> Result<(), Error> {
        let sampler = match self.sampler.take() {
            Some(sampler) => sampler,
            None => Box::new(Sampler {
                recorder: Recorder::new()
                    .map_err(|why| Error::System(format!("cannot sample by time: {why}")))?,
                locations: Locations::default(),
                samples: Vec::new(),
                named: 0,
            }),
        };
        self.sampler.insert(sampler).recorder.resume(interval);
        Ok(())
    }

    pub(crate) fn suspend_sampling(&mut self) {
        let Some(mut sampler) = self.sampler.take() else { return };
        sampler.recorder.suspend();
        sampler.read_log(self, self.jit.as_deref());
        let names = self.runtime.heap.timesheet.laps.take();
        for sample in &mut sampler.samples[sampler.named..] {
            sample.pause = sample.lap.and_then(|lap| names.get(lap)?.clone());
        }
        sampler.named = sampler.samples.len();
        self.sampler = Some(sampler);
    }

    /// The log holds addresses, which will mean nothing once their code is gone.
    #[inline]
    pub(crate) fn before_freeing_code(&mut self, jit: Option<&dyn Jit>) {
        if let Some(mut sampler) = self.sampler.take() {
            let (recorder, jit) = (sampler.recorder.clone(), jit.or(self.jit.as_deref()));
            recorder.off_the_clock(|| sampler.read_log(self, jit));
            self.sampler = Some(sampler);
        }
    }

    /// Shows the sampler the stack, for as long as the answer is kept in the frame that calls the handlers.
    #[inline]
    pub(super) fn new_driver(&self) -> Option<Driver> {
        self.sampler.as_ref().map(|sampler| Driver::new(sampler.recorder.clone()))
    }

    /// What has been sampled since the last call.
    pub(crate) fn take_time_profile(&mut self) -> TimeProfile {
        self.sampler.take().map(|sampler| sampler.into_profile()).unwrap_or_default()
    }
}

impl Sampler {
    fn read_log(&mut self, vm: &Interpreter, jit: Option<&dyn Jit>) {
        let mut finder = self.locations.finder(vm, jit);
        for record in self.recorder.log.take() {
            let stack = finder.stack_of(&record);
            let (weight, rust, lap) = (record.weight, record.rust, record.lap);
            self.samples.push(Sample { weight, stack, rust, lap, pause: None });
        }
    }

    fn into_profile(self) -> TimeProfile {
        let (mut classifier, mut times) = (Classifier::new(), BTreeMap::<_, f64>::new());
        let count = self.samples.len() as u64;
        for Sample { weight, stack, rust, pause, .. } in self.samples {
            let doing = classifier.classify(&rust, stack.in_line.clone());
            let mut work = match pause {
                Some((kind, phase)) => vec![Work::Pause(kind), Work::Phase(phase)],
                None => doing.work,
            };
            let is_cut_short = stack.is_cut_short;
            let frames = stack.into_frames(doing.is_past_op, !work.is_empty());
            let mut add = |key, nanoseconds: u64| {
                if nanoseconds > 0 {
                    *times.entry(key).or_default() += nanoseconds as f64;
                }
            };
            add((frames.clone(), is_cut_short, work.clone()), weight.running);
            work.push(Work::Blocked);
            add((frames, is_cut_short, work), weight.blocked);
            add((Vec::new(), false, vec![Work::Preempted]), weight.preempted);
        }
        // No sample stands for what came after the last.
        let (elapsed, overhead) = self.recorder.times();
        let scale = elapsed.as_nanos() as f64 / times.values().sum::<f64>();
        let stacks = times.into_iter().map(|((frames, is_cut_short, work), time)| TimedStack {
            frames: self.locations.all_of(&frames),
            is_cut_short,
            work,
            nanoseconds: time * scale,
        });
        let (stacks, detail) = (stacks.collect(), classifier.detail);
        TimeProfile { stacks, samples: count, elapsed, overhead, detail }
    }
}
