//! The heap's side of a profile: a log of allocations, and the lifetimes of a sample of them.
//!
//! A death is found by a trace that changes nothing, so it does not depend on when the collector
//! runs. Time is counted in bytes allocated.

use std::cell::Cell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Heap;
use super::visited::Visited;
use crate::base::profile::References;
use crate::object::{ClassId, Object, Slot, Value, WORD};

/// About one object in this many is followed.
const SAMPLED_ONE_IN: u64 = 16;
const LEAST_BYTES_BETWEEN_TRACES: u64 = 16 << 10;

#[derive(Default)]
pub(crate) struct Census {
    /// The class and the bytes of each object since the profiler last looked.
    pub log: Vec<(ClassId, u64)>,
    /// Weak references, each with the time of its object's birth.
    pub(super) samples: Vec<(Cell<Value>, u64)>,
    /// Whether it leaves lifetimes alone, and takes no samples.
    pub follows_none: bool,
    random: u64,
    /// In bytes allocated.
    pub next_trace: u64,
    pub lifetimes: BTreeMap<u64, u64>,
    pub references: References,
}

impl Census {
    pub fn survivors(&self) -> u64 {
        self.samples.len() as u64
    }
}

/// A collector may have moved an object that some slot still names by its old address.
pub(crate) fn present(value: Value) -> Option<Object> {
    let object = value.as_object()?;
    object.header().forwarded().map_or(Some(object), |copy| Value::from_address(copy).as_object())
}

impl Heap {
    pub(super) fn enter_in_census(&mut self, object: Object, words: usize) {
        let now = self.bytes_allocated();
        let Some(census) = &mut self.census else { return };
        if let Some(recorder) = &self.recorder {
            return self.record_birth(recorder, object, words);
        }
        census.log.push((object.header().class(), (words * WORD) as u64));
        if census.follows_none {
            return;
        }
        // A fixed stride could fall in step with a loop.
        census.random = census.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        if (census.random >> 33).is_multiple_of(SAMPLED_ONE_IN) {
            census.samples.push((object.value().into(), now));
            self.retain(self.shape(), object.value());
        }
    }

    pub fn is_census_due(&self) -> bool {
        self.census.as_ref().is_some_and(|census| self.bytes_allocated() >= census.next_trace)
    }

    /// The bytes that `stack` and the roots reach.
    pub fn live_bytes(&self, stack: Vec<Slot>) -> u64 {
        let mut pending: Vec<_> =
            self.references(stack).iter().filter_map(|slot| present(slot.get())).collect();
        let (mut seen, mut live_words) = (Visited::default(), 0);
        while let Some(object) = pending.pop() {
            if seen.insert(object.address()) {
                live_words += object.extent().words;
                pending
                    .extend(object.traced_slots().slots().filter_map(|slot| present(slot.get())));
            }
        }
        (live_words * WORD) as u64
    }

    /// Notes which samples have died. The next look is due after half as much as is live.
    pub fn take_census(&mut self, stack: Vec<Slot>) {
        let mut pending: Vec<_> =
            self.references(stack).iter().filter_map(|slot| present(slot.get())).collect();
        let (mut live, mut live_words) = (FxHashSet::default(), 0);
        let mut is_shared = FxHashMap::default();
        while let Some(object) = pending.pop() {
            if live.insert(object.address()) {
                live_words += object.extent().words;
                for child in object.traced_slots().slots().filter_map(|slot| present(slot.get())) {
                    is_shared.entry(child.address()).and_modify(|is| *is = true).or_insert(false);
                    pending.push(child);
                }
            }
        }
        let now = self.bytes_allocated();
        let Some(census) = &mut self.census else { return };
        census.references.objects += is_shared.len() as u64;
        census.references.unshared += is_shared.values().filter(|&&is| !is).count() as u64;
        census.next_trace = now + LEAST_BYTES_BETWEEN_TRACES.max((live_words * WORD / 2) as u64);
        let is_dead = |sample: &mut (Cell<Value>, u64)| {
            !present(sample.0.get()).is_some_and(|object| live.contains(&object.address()))
        };
        let dead: Vec<_> = census.samples.extract_if(.., is_dead).collect();
        for (_, birth) in &dead {
            *census
                .lifetimes
                .entry((now - birth).max(LEAST_BYTES_BETWEEN_TRACES).next_power_of_two())
                .or_default() += 1;
        }
        dead.into_iter().for_each(|(sample, _)| self.release(self.shape(), sample.get()));
    }
}
