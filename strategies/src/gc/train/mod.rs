//! The train algorithm (Hudson and Moss, IWMM 1992; Seligmann and Grarup, ECOOP 1995).
//!
//! Under a nursery, the old space is cars of a fixed size, coupled into trains. Each step collects
//! only the first car, and moves each live object to a train that refers to it. So a dead structure
//! gathers in one train, however many cars it spans, and that train is then freed whole.
//!
//! A pause is one scavenge, and steps in proportion to what that promoted. A step is bounded by the
//! car's size, by the references into it, and by the slots of a large object. Only `fullGC` and a
//! heap that is about to run out stop the program for a whole round, which starts with a trace.
#![allow(unsafe_code)]

mod cars;
mod evacuation;
mod step;

use std::ops::Range;

use somlab_vm::heap::{
    Address, Allocator, Barrier, Collector, Demand, Depth, Fragments, Mapping, Memory, Roots,
    Space, WORD, witness,
};
use somlab_vm::{Counters, Value};

use super::parts::{Budget, Marker, Phases, RememberedSet, objects, report_bytes};
use crate::{CollectorEntry, OptionInfo, Settings, SetupError};
use cars::Cars;
use evacuation::{Evacuation, RESERVE_FRAMES};

const NURSERY: OptionInfo = OptionInfo {
    name: "nursery",
    default: "auto",
    summary: "its size; auto is 1/16 of the heap, up to 256KiB",
};
const CAR: OptionInfo = OptionInfo {
    name: "car",
    default: "auto",
    summary: "a car's size, a power of two; auto is about 1/64 of the heap, up to 64KiB",
};
const LENGTH: OptionInfo = OptionInfo {
    name: "length",
    default: "8",
    summary: "cars after which promotion starts a new train",
};
const WORK: OptionInfo = OptionInfo {
    name: "work",
    default: "4",
    summary: "old words collected for each word promoted",
};

const PASSES: OptionInfo = OptionInfo {
    name: "passes",
    default: "4",
    summary: "passes over one train before its rest goes to the back",
};

const OVERHEAD: usize = RememberedSet::OVERHEAD + Marker::OVERHEAD;

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "train",
    summary: "A nursery over an old space that is collected one car at a time",
    options: &[NURSERY, CAR, LENGTH, WORK, PASSES],
    build: |settings, budget| Ok(Box::new(Train::new(settings, budget)?)),
};

struct Train {
    mapping: Mapping,
    budget: Budget,
    /// Comes before the cars in memory.
    nursery: Range<Address>,
    /// The old slots that have been stored into since the last collection.
    written: RememberedSet,
    cars: Cars,
    newest_train: u64,
    train_length: usize,
    work: usize,
    passes: usize,
    front: Front,
    marker: Marker,
    /// An extra root that guarantees progress.
    anchor: Option<Address>,
    /// A round of steps is under way until this train has gone.
    round: Option<Round>,
    /// The next round starts when the cars hold this many words.
    round_at: usize,
    /// Words of large objects since the last collection, and how many more may come before the next.
    large_words: usize,
    granted: usize,
    /// The work of the last collection beyond its pace.
    forced_words: usize,
    phases: Phases,
    tallies: Tallies,
}

/// The first train.
#[derive(Default)]
struct Front {
    train: Option<u64>,
    steps_left: usize,
    /// Zero while what only the train itself refers to stays in it.
    rest_goes_to: u64,
}

struct Round {
    last_train: u64,
    words_added: usize,
    /// Whether the program stands still until it is over.
    is_whole: bool,
}

#[derive(Default)]
struct Tallies {
    promoted_words: usize,
    copied_words: usize,
    cars_collected: u64,
    trains_freed: u64,
    futile_steps: u64,
    trains_put_back: u64,
}

impl Train {
    fn new(settings: &Settings, budget: Budget) -> Result<Self, SetupError> {
        let words = |name| {
            settings.unless(name, "auto", || {
                settings.size(name, 256).map(|bytes| bytes as usize / WORD)
            })
        };
        let total = budget.object_words(OVERHEAD);
        let nursery_words = words(NURSERY.name)?.unwrap_or((total / 16).min((256 << 10) / WORD));
        let car_words =
            words(CAR.name)?.unwrap_or(1 << (total / 64).clamp(32, (64 << 10) / WORD).ilog2());
        if !car_words.is_power_of_two() {
            return Err(
                format!("`car` must be a power of two, not `{}`", settings.text(CAR.name)).into()
            );
        }
        let (train_length, work) =
            (settings.number(LENGTH.name, 1..=1 << 20)?, settings.number(WORK.name, 1..=1000)?);
        let frames = total.saturating_sub(nursery_words) / (car_words + Cars::WORDS_FOR_A_FRAME);
        if frames <= frames_to_promote(nursery_words, car_words) {
            return Err(SetupError::Heap(format!(
                "{frames} cars cannot take what the nursery may promote"
            )));
        }

        let mapping = Budget::reserve_heap(nursery_words + frames * car_words)?;
        let start = mapping.memory().range().start;
        Ok(Self {
            written: RememberedSet::covering(mapping.memory())?,
            marker: Marker::covering(mapping.memory())?,
            mapping,
            budget,
            nursery: start..start.plus(nursery_words),
            cars: Cars::new(start.plus(nursery_words), car_words, frames),
            newest_train: 0,
            train_length,
            work,
            passes: settings.number(PASSES.name, 1..=1_000_000)?,
            front: Front::default(),
            anchor: None,
            round: None,
            round_at: budget.allowance(0, frames * car_words) / 2,
            large_words: 0,
            granted: 0,
            forced_words: 0,
            phases: Phases::new(&["scavenge", "mark", "steps"]),
            tallies: Tallies::default(),
        })
    }

    fn young(&self, allocator: &Allocator) -> Range<Address> {
        self.nursery.start..allocator.cursor.max(self.nursery.start)
    }

    /// Frames for a full nursery and the reserve, and for a large object of `words`.
    fn frames_needed(&self, words: usize) -> usize {
        let (frame_words, large) =
            (self.cars.frame_words(), if self.cars.is_large(words) { words } else { 0 });
        frames_to_promote(self.nursery.end.words_from(self.nursery.start), frame_words)
            + large.div_ceil(frame_words)
    }

    fn train_for_new_objects(&mut self) -> u64 {
        let newest = self.cars.trains.get(&self.newest_train);
        self.newest_train +=
            u64::from(newest.is_some_and(|train| train.cars.len() >= self.train_length));
        self.newest_train
    }

    /// Promotes all that is live in the nursery, and answers how many words that was.
    fn scavenge<const TELLS: bool>(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
    ) -> usize {
        if TELLS {
            witness::remark(
                || "A scavenge promotes all that is alive in the nursery, starting from the roots and from the old slots that have been stored into.",
            );
        }
        let (young, train, memory) =
            (self.young(allocator), self.train_for_new_objects(), self.mapping.memory());
        let mut evacuation = Evacuation::<TELLS>::new(memory, &mut self.cars, young, train);
        roots.update(|object| evacuation.follow(None, object, train));
        self.written.retain(|slot| {
            let edge = memory.edge(slot);
            if let Some(target) = edge.target() {
                let target = evacuation.follow(Some(slot), target, train);
                evacuation.update(edge, target);
            }
            false
        });
        evacuation.drain();
        evacuation.update_weak(roots);
        allocator.set_region(self.nursery.start..self.nursery.start);
        self.tallies.promoted_words += evacuation.copied_words;
        evacuation.copied_words
    }

    /// Once no dead object refers to anything, one pass over the cars frees all garbage.
    fn empty_the_dead(&mut self, roots: &Roots) {
        let memory = self.mapping.memory();
        self.marker.mark(memory, roots.strong.iter().copied());
        for car in self.cars.all() {
            for dead in objects(memory, std::slice::from_ref(&car.objects))
                .filter(|&object| !self.marker.marks().get(object))
            {
                memory.scan(dead, |edge, _| memory.word(edge.address()).set(Value::NIL.bits()));
            }
            self.marker.marks().clear_run(car.objects.clone());
        }
        self.phases.end("mark");
    }

    fn start_round(&mut self, is_whole: bool) {
        self.round = Some(Round { last_train: self.newest_train, words_added: 0, is_whole });
        self.newest_train += 1;
    }

    /// Takes steps until the round is over, or `has_done_enough` with so many words of work.
    /// Answers the work.
    fn go_on(
        &mut self,
        roots: &mut Roots,
        has_done_enough: impl Fn(&Self, usize) -> bool,
    ) -> usize {
        let step = if witness::is_watched() { Self::step::<true> } else { Self::step::<false> };
        let mut done = 0;
        while let Some(round) = &self.round {
            if self.cars.trains.first_key_value().is_none_or(|first| *first.0 > round.last_train) {
                let live = self.cars.object_words.saturating_sub(round.words_added);
                let allowance =
                    self.budget.allowance(live, self.cars.total_frames() * self.cars.frame_words());
                (self.round, self.round_at) = (None, live + allowance.saturating_sub(live) / 3);
            } else if has_done_enough(self, done) || self.cars.free_frames() < RESERVE_FRAMES - 1 {
                break;
            } else {
                done += step(self, roots) + roots.strong.len();
            }
        }
        done
    }
}

/// A car may end up only half full.
fn frames_to_promote(nursery_words: usize, frame_words: usize) -> usize {
    2 * nursery_words.div_ceil(frame_words) + 1 + RESERVE_FRAMES
}

// SAFETY: a scavenge follows the roots and every old slot written since the last. A step follows
// the roots and the first car's remembered set, and every other car is later than that one.
unsafe impl Collector for Train {
    fn memory(&self) -> Memory<'_> {
        self.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        Barrier::Remembering { young: self.nursery.clone(), watched: self.memory().range() }
    }

    fn remember(&mut self, slot: Address) {
        self.written.insert(slot);
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        if self.cars.spare_frames() < self.frames_needed(words) {
            return None;
        }
        if !self.cars.is_large(words) {
            // The VM's region is never so long that a large object would fit it.
            let cursor = self.young(allocator).end;
            allocator
                .set_region(cursor..cursor.plus(self.cars.frame_words() / 2).min(self.nursery.end));
            if let Some(object) = allocator.bump(words) {
                return Some(object);
            }
        }
        let is_within_pace = self.cars.is_large(words)
            && self.nursery.start.plus(self.large_words + words) <= self.nursery.end;
        if !is_within_pace && words > self.granted {
            return None;
        }
        let train = self.train_for_new_objects();
        let car =
            (!self.cars.is_large(words)).then(|| self.cars.car_with_room(train, words)).flatten();
        let car = car.or_else(|| self.cars.add_car(train, words))?;
        self.granted = self.granted.saturating_sub(words);
        self.large_words += words;
        Some(self.cars.bump(car, words))
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.phases.start();
        self.forced_words = 0;
        let scavenge =
            if witness::is_watched() { Self::scavenge::<true> } else { Self::scavenge::<false> };
        let added = scavenge(self, allocator, roots) + std::mem::take(&mut self.large_words);
        self.phases.end("scavenge");
        let fits_nursery = self.nursery.start.plus(2 * demand.words) <= self.nursery.end;
        self.granted =
            if fits_nursery && !self.cars.is_large(demand.words) { 0 } else { demand.words };
        self.round.iter_mut().for_each(|round| round.words_added += added);

        let lacks_room =
            |train: &Self| train.cars.spare_frames() < train.frames_needed(demand.words);
        let kind = if demand.depth > Depth::Usual {
            // The anchor may be garbage, and would keep what it refers to.
            self.anchor = None;
            witness::remark(
                || "A whole round starts with a trace, and empties the slots of what has no mark. Then it collects every car.",
            );
            self.empty_the_dead(roots);
            self.start_round(true);
            self.go_on(roots, |_, _| false);
            "whole-round"
        } else if self.round.is_some()
            || self.cars.object_words >= self.round_at
            || lacks_room(self)
        {
            if self.round.is_none() {
                self.start_round(false);
            }
            let (pace, is_forced) = (self.work * added, lacks_room(self));
            let done = self.go_on(roots, |train, done| done > pace && !lacks_room(train));
            self.forced_words = if is_forced { done.saturating_sub(pace) } else { 0 };
            "minor-and-steps"
        } else {
            return "minor";
        };
        self.phases.end("steps");
        kind
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, _: &str, _: usize) -> usize {
        self.forced_words
    }

    fn fragments(&self, _: &Allocator) -> Option<Fragments> {
        Some(self.cars.fragments())
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.cars.object_words + self.young(allocator).end.words_from(self.nursery.start)
    }

    fn limit(&self) -> u64 {
        self.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        self.cars.all().map(|car| car.objects.clone()).chain([self.young(allocator)]).collect()
    }

    fn spaces(&self) -> Vec<Space> {
        let cars = self.cars.all().map(|car| self.cars.space(car));
        cars.chain([Space::named("nursery", self.nursery.clone())]).collect()
    }

    fn verify(&self, allocator: &Allocator, _: &Roots) -> Result<(), String> {
        let (memory, is_remembered, mut forgotten) =
            (self.memory(), self.cars.remembered_slots(), None);
        for object in objects(memory, &self.occupied(allocator))
            .filter(|object| !self.nursery.contains(object))
        {
            memory.scan(object, |edge, target| {
                let slot = edge.address();
                if !self.written.contains(slot)
                    && (self.nursery.contains(&target) || !is_remembered(slot, target))
                {
                    forgotten = Some(slot);
                }
            });
        }
        forgotten.map_or(Ok(()), |slot| {
            Err(format!("the slot at {:#x} is in no remembered set", slot.0))
        })
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        let Tallies {
            promoted_words,
            copied_words,
            cars_collected,
            trains_freed,
            futile_steps,
            trains_put_back,
        } = self.tallies;
        let (frames, frame_words) = (self.cars.used_frames, self.cars.frame_words());
        let tables = frames * (Cars::WORDS_FOR_A_FRAME + frame_words * OVERHEAD / 128);
        report_bytes(counters, "promoted", promoted_words);
        report_bytes(counters, "survived_age_1", promoted_words);
        report_bytes(counters, "copied", promoted_words + copied_words);
        report_bytes(counters, "side_table", tables + self.cars.entries);
        report_bytes(counters, "unused_in_cars", frames * frame_words - self.cars.object_words);
        let events = [
            ("cars_collected", cars_collected),
            ("trains_freed", trains_freed),
            ("futile_steps", futile_steps),
            ("trains_put_back", trains_put_back),
        ];
        counters.extend(events.map(|(name, count)| (name.to_owned(), count)));
        self.phases.report(counters);
    }
}
