//! Where a collector's time goes.

use std::time::{Duration, Instant};

use somlab_vm::Counters;
use somlab_vm::heap::{Act, Laps, witness};

/// A stopwatch whose laps have names. Each is reported as `phase_NAME_ns`.
pub struct Phases {
    totals: Vec<(&'static str, Duration)>,
    lap_start: Instant,
    laps: Laps,
}

impl Phases {
    pub fn new(names: &[&'static str]) -> Self {
        Self {
            totals: names.iter().map(|&name| (name, Duration::ZERO)).collect(),
            lap_start: Instant::now(),
            laps: Laps::of_this_thread(),
        }
    }

    pub fn start(&mut self) {
        self.lap_start = Instant::now();
    }

    /// Ends a phase, and starts the next.
    pub fn end(&mut self, name: &str) {
        self.laps.end_phase(name);
        let lap_start = std::mem::replace(&mut self.lap_start, Instant::now());
        let phase =
            self.totals.iter_mut().find(|phase| phase.0 == name).expect("the phase was declared");
        phase.1 += self.lap_start - lap_start;
        if witness::is_watched() {
            witness::tell(Act::EndsPhase(phase.0));
        }
    }

    pub fn report(&self, counters: &mut Counters) {
        counters.extend(
            self.totals
                .iter()
                .map(|(name, total)| (format!("phase_{name}_ns"), total.as_nanos() as u64)),
        );
    }
}
