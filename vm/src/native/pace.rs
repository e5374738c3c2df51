//! How much of the program's own thread compiling may take, when machine code is made on another.
//!
//! A graph costs time now, and pays only if the program goes on. How long it has run is the best guide to
//! that, so the share starts small and grows. Meanwhile each hot place asks again every so many turns, which
//! gives the next graph to the hottest most often.

use std::time::{Duration, Instant};

/// The share of the time that is allowed from the start, and what each second of the run adds to it.
const FIRST_SHARE: f64 = 0.03;
const GROWTH_PER_SECOND: f64 = 1.0;
/// A place that runs this often takes a few percent of the time, so its graph soon pays.
const URGENT_TURNS_PER_SECOND: f64 = 500_000.0;
/// More graphs than this would only wait for the second thread, and grow stale.
const MOST_PENDING: usize = 3;

pub(super) struct Pace {
    start: Instant,
}

impl Default for Pace {
    fn default() -> Self {
        Self { start: Instant::now() }
    }
}

impl Pace {
    /// For a place that has had so many turns.
    pub fn allows_graph(&self, turns: u64, spent: Duration, pending: usize) -> bool {
        let age = self.start.elapsed().as_secs_f64();
        let is_affordable = spent.as_secs_f64() <= age * (FIRST_SHARE + age * GROWTH_PER_SECOND);
        turns as f64 >= age * URGENT_TURNS_PER_SECOND || is_affordable && pending < MOST_PENDING
    }
}
