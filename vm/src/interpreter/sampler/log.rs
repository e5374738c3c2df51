//! The samples as a signal handler writes them: bare words, in memory that was reserved beforehand.
#![cfg_attr(not(can_sample), allow(dead_code))]

use std::cell::Cell;
use std::io;

use crate::heap::Mapping;

/// Only the pages that samples fill are ever provided.
const WORDS: std::ops::RangeInclusive<usize> = 1 << 17..=1 << 24;
/// Stands for no lap.
const UNPAUSED: usize = usize::MAX;

/// The nanoseconds for which a sample stands: those since the last.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    pub running: u64,
    pub blocked: u64,
    pub preempted: u64,
}

/// One sample. Its lists are in the order in which they are written.
pub(super) struct Record {
    pub weight: Weight,
    /// In a pause, the number of the [lap](crate::heap::Laps).
    pub lap: Option<usize>,
    /// Addresses in the VM's own code, innermost first. Each is within the instruction that was running.
    pub rust: Vec<usize>,
    /// The same for machine code, if that has called the code above or was itself running.
    pub native: Vec<usize>,
    /// Otherwise, words of which one should be the interpreter's instruction, the likeliest first.
    pub words: Vec<usize>,
    /// For each word that may be the running frame, the sends that led to it, innermost first.
    pub chains: Vec<Vec<usize>>,
}

pub(super) struct Log {
    words: Mapping,
    capacity: usize,
    length: Cell<usize>,
}

impl Log {
    pub fn new() -> io::Result<Self> {
        let capacity = Mapping::available(WORDS);
        Ok(Self { words: Mapping::reserve(capacity)?, capacity, length: Cell::new(0) })
    }

    /// How often the room that is left has halved.
    pub fn halvings(&self) -> u32 {
        (self.capacity / (self.capacity - self.length.get()).max(1)).ilog2()
    }

    pub fn has_room(&self, words: usize) -> bool {
        self.length.get() + words <= self.capacity
    }

    fn push(&self, word: usize) {
        self.words.memory().words()[self.length.get()].set(word as u64);
        self.length.update(|length| length + 1);
    }

    /// Starts a record. Its lists must follow, and then an empty one, which no chain is.
    pub fn push_header(&self, weight: Weight, lap: Option<usize>) {
        let times = [weight.running, weight.blocked, weight.preempted];
        times.into_iter().for_each(|time| self.push(time as usize));
        self.push(lap.unwrap_or(UNPAUSED));
    }

    pub fn push_list(&self, list: &[usize]) {
        self.push(list.len());
        list.iter().for_each(|&word| self.push(word));
    }

    /// Empties the log. Nothing may be written until the records have been read.
    pub fn take(&self) -> impl Iterator<Item = Record> {
        let written = &self.words.memory().words()[..self.length.take()];
        let mut words = written.iter().map(|word| word.get() as usize);
        std::iter::from_fn(move || {
            let mut time = || words.next().map(|word| word as u64);
            let weight = Weight { running: time()?, blocked: time()?, preempted: time()? };
            let lap = words.next().filter(|&lap| lap != UNPAUSED);
            let mut list = || {
                let length = words.next()?;
                Some(Vec::from_iter(words.by_ref().take(length)))
            };
            let (rust, native, words) = (list()?, list()?, list()?);
            let chains = std::iter::from_fn(list).take_while(|chain| !chain.is_empty()).collect();
            Some(Record { weight, lap, rust, native, words, chains })
        })
    }
}
