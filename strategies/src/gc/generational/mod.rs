//! Generation scavenging (Ungar, 1984), laid out as in HotSpot's serial collector.
//!
//! ```text
//! | permanent | old | eden | survivor | survivor |
//! ```
//!
//! Every slot outside the young spaces that refers into them is remembered. A minor
//! collection copies what is live in eden and one survivor space to the other, or into the old
//! space once it is old enough. It starts only when the old space has room for all that it might
//! promote, so it cannot fail half-way. A major collection marks the whole heap, sweeps the old
//! space or now and then compacts it, and ends with a minor one. Class objects and `system` are
//! permanent: they never move or die.
#![allow(unsafe_code)]

mod cards;
mod layout;
mod remembering;
mod scavenge;

use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Address, Allocator, Barrier, Collector, Demand, Depth, Mapping, Memory, RootKind, Roots, Space,
    Store, witness,
};

use super::parts::{
    Budget, Compactor, Marker, Phases, RememberedSet, SweptSpace, objects, report_bytes,
    report_side_tables, total_words,
};
use crate::{CollectorEntry, OptionInfo, Settings, SetupError};
use layout::{Layout, NURSERY, SURVIVOR};
use remembering::{BARRIER, Remembering, log_object};
use scavenge::{MAX_AGE, Scavenge, Survival};

/// Every barrier has the same, so that they are compared in equal spaces.
const OVERHEAD: usize = Marker::OVERHEAD + RememberedSet::OVERHEAD + Compactor::OVERHEAD;

const TENURE: OptionInfo = OptionInfo {
    name: "tenure",
    default: "2",
    summary: "an object is promoted by the Nth scavenge that it survives",
};
const COMPACT: OptionInfo = OptionInfo {
    name: "compact",
    default: "4",
    summary: "every Nth major collection compacts; others when they must",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "generational",
    summary: "Eden and two survivor spaces, over an old space that is swept and at times compacted",
    options: &[NURSERY, SURVIVOR, TENURE, COMPACT, BARRIER],
    build: |settings, budget| Ok(Box::new(Generational::new(settings, budget)?)),
};

struct Generational {
    mapping: Mapping,
    budget: Budget,
    tenure: u32,
    compaction_interval: u64,
    layout: Layout,
    /// The filled parts of the permanent space, and of the first of the layout's survivor spaces.
    permanent: Range<Address>,
    survivors: Range<Address>,
    old: SweptSpace,
    old_allocator: Allocator,
    /// A major collection is due when the old space would hold more than this.
    old_allowance: usize,
    /// What the program may allocate in the old space whatever the allowance says.
    granted: usize,
    last_promoted: usize,
    /// What eden and its reserve have when the old space is as full as it may be.
    least_free: usize,
    remembered: Remembering,
    /// Whether the permanent space has ever been too full for a class.
    has_other_classes: bool,
    marker: Marker,
    survival: Survival,
    phases: Phases,
    /// Summed over the sweeps that no compaction followed.
    fragment_words: usize,
    compacted_words: usize,
    minors: u64,
    majors: u64,
    compactions: u64,
}

impl Generational {
    fn new(settings: &Settings, budget: Budget) -> Result<Self, SetupError> {
        let tenure = settings.number(TENURE.name, 1..=MAX_AGE)? as u32;
        let compaction_interval = settings.number(COMPACT.name, 1..=1_000_000)? as u64;
        let words = budget.object_words(OVERHEAD);
        let mapping = Budget::reserve_heap(words)?;
        let layout = Layout::new(settings, mapping.memory().range())?;
        let mut collector = Self {
            budget,
            tenure,
            compaction_interval,
            permanent: layout.permanent.start..layout.permanent.start,
            survivors: layout.survivors[0].start..layout.survivors[0].start,
            old: SweptSpace::new(layout.old.clone()),
            old_allocator: Allocator::default(),
            old_allowance: 0,
            granted: 0,
            last_promoted: 0,
            least_free: 0,
            remembered: Remembering::new(settings, mapping.memory())?,
            has_other_classes: false,
            marker: Marker::covering(mapping.memory())?,
            survival: Survival::default(),
            phases: Phases::new(&["scavenge", "mark", "sweep", "compact"]),
            fragment_words: 0,
            compacted_words: 0,
            minors: 0,
            majors: 0,
            compactions: 0,
            layout,
            mapping,
        };
        collector.set_old_allowance(0);
        Ok(collector)
    }

    /// The end of the old space is kept clear for as long as may be: it is the reserve for promotion.
    fn set_old_allowance(&mut self, needed: usize) {
        let shared = self.layout.eden.end.words_from(self.layout.old.start);
        self.least_free = self.layout.least_free_words(shared.saturating_sub(needed));
        self.old_allowance = self.budget.allowance(needed, shared.saturating_sub(self.least_free));
    }

    fn young_runs(&self, allocator: &Allocator) -> [Range<Address>; 2] {
        let eden = &self.layout.eden;
        [eden.start..allocator.cursor.max(eden.start), self.survivors.clone()]
    }

    fn old_words(&self) -> usize {
        self.old.used_words(&self.old_allocator)
    }

    /// Answers how many young words are live, and whether it compacted.
    fn collect_old(
        &mut self,
        young: &[Range<Address>; 2],
        roots: &mut Roots,
        depth: Depth,
        wanted: usize,
    ) -> (usize, bool) {
        let memory = self.mapping.memory();
        let permanent = std::slice::from_ref(&self.permanent);
        witness::remark(
            || "A major collection marks all that is alive, young and old, but sweeps only the old space.",
        );
        self.marker.mark(memory, roots.strong.iter().copied().chain(objects(memory, permanent)));
        let (marks, old) = (self.marker.marks(), self.old.touched());
        roots.update_weak(|object| marks.get(object).then_some(object));
        self.phases.end("mark");
        let everything = [self.permanent.clone(), old.clone(), young[0].clone(), young[1].clone()];
        let live_young: usize =
            young.iter().map(|space| total_words(marks.runs(space.clone()))).sum();
        self.remembered.forget_dead(marks);
        self.old.sweep(memory, &mut self.old_allocator, marks);
        self.majors += 1;
        self.phases.end("sweep");

        let (tail, gaps) =
            (self.old.tail_words(), old.end.words_from(old.start) - self.old_words());
        let needs_tail =
            tail < live_young + wanted || tail < self.layout.wanted_tail_words() && gaps > tail / 8;
        let is_due = needs_tail
            || depth == Depth::LastResort
            || self.majors.is_multiple_of(self.compaction_interval);
        if is_due {
            let compactor = Compactor::new(marks, old.clone());
            roots.update(|object| compactor.destination(object));
            roots.update_weak(|object| Some(compactor.destination(object)));
            everything.iter().for_each(|space| compactor.update_references(memory, space.clone()));
            self.remembered
                .relocate(&(memory.range().start..old.end), |it| compactor.destination(it));
            self.old.reset(&mut self.old_allocator, compactor.slide(memory));
            self.compacted_words += self.old.frontier.words_from(compactor.space.start);
            self.compactions += 1;
            self.phases.end("compact");
        }
        self.fragment_words += self.old_allocator.free_lists.words;
        everything.into_iter().for_each(|space| marks.clear_run(space));
        self.set_old_allowance(self.old_words() + live_young + wanted);
        (live_young, is_due)
    }

    fn collect_young(&mut self, allocator: &mut Allocator, roots: &mut Roots, wanted: usize) {
        self.layout.survivors.swap(0, 1);
        let promoted_before = self.survival.promoted;
        let scavenge = Scavenge {
            memory: self.mapping.memory(),
            young: self.layout.young(),
            to_space: self.layout.survivors[0].clone(),
            old: &mut self.old,
            old_allocator: &mut self.old_allocator,
            tenure: self.tenure,
            survival: &mut self.survival,
        };
        self.survivors = match witness::is_watched() {
            true => scavenge.run::<true>(roots, &mut self.remembered),
            false => scavenge.run::<false>(roots, &mut self.remembered),
        };
        self.last_promoted = self.survival.promoted - promoted_before;
        self.layout
            .fit_eden(self.old.frontier.plus(total_words([self.survivors.clone()]) + wanted));
        self.old.range.end = self.layout.old.end;
        allocator.set_region(self.layout.eden.clone());
        self.phases.end("scavenge");
    }
}

// SAFETY: a scavenge starts from the roots and from every old slot that refers to a young object,
// and updates them all; a major collection frees and moves only by the marks of a whole trace.
unsafe impl Collector for Generational {
    fn memory(&self) -> Memory<'_> {
        self.mapping.memory()
    }

    fn barrier(&self) -> Barrier {
        self.remembered.barrier(self.layout.young())
    }

    fn remember(&mut self, slot: Address) {
        if let Remembering::Slots(slots) = &mut self.remembered {
            slots.insert(slot);
        }
    }

    fn after_store(&mut self, store: Store) {
        match &mut self.remembered {
            Remembering::Objects(log) => log_object(self.mapping.memory(), log, store.holder),
            _ => self.remember(store.slot),
        }
    }

    fn needs_roots(&self, kind: RootKind, _: Depth) -> bool {
        kind != RootKind::Class || self.permanent.is_empty() || self.has_other_classes
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        if allocator.cursor == Address::NULL {
            allocator.set_region(self.layout.eden.clone());
        }
        if let Some(object) = allocator.bump(words) {
            return Some(object);
        }
        if words <= self.granted {
            self.granted -= words;
        } else if !self.layout.is_large(words)
            || self.old_words() + words > self.old_allowance
            || self.old.tail_words() < self.layout.most_young_words() + words
        {
            return None;
        }
        let object = self.old.allocate(self.mapping.memory(), &mut self.old_allocator, words)?;
        self.remembered.note_old_object(object);
        Some(object)
    }

    fn allocate_permanent(&mut self, words: usize) -> Option<Address> {
        let object = self.permanent.end;
        if object.plus(words) > self.layout.permanent.end {
            self.has_other_classes = true;
            return None;
        }
        self.permanent.end = object.plus(words);
        self.remembered.note_old_object(object);
        Some(object)
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        self.phases.start();
        let young = self.young_runs(allocator);
        let wanted = if self.layout.is_large(demand.words) { demand.words } else { 0 };
        self.old.retire_region(self.mapping.memory(), &mut self.old_allocator);
        self.granted = wanted;

        let is_safe = self.old.tail_words() >= total_words(young.clone());
        let has_room = self.old_words() + self.last_promoted + wanted <= self.old_allowance
            && self.old.tail_words() + self.layout.eden_words() >= self.least_free / 2 + wanted;
        if demand.depth == Depth::Usual && is_safe && has_room {
            self.minors += 1;
            self.collect_young(allocator, roots, wanted);
            return "minor";
        }
        let (live_young, has_compacted) = self.collect_old(&young, roots, demand.depth, wanted);
        if live_young <= self.old.tail_words() {
            self.collect_young(allocator, roots, wanted);
        }
        if has_compacted { "major-compact" } else { "major" }
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, kind: &str, used_words: usize) -> usize {
        if kind == "minor" { 0 } else { used_words }
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        total_words(self.young_runs(allocator))
            + total_words([self.permanent.clone()])
            + self.old_words()
    }

    fn limit(&self) -> u64 {
        self.budget.bytes
    }

    fn occupied(&self, allocator: &Allocator) -> Vec<Range<Address>> {
        let mut runs = self.old.occupied(self.memory(), &self.old_allocator);
        runs.push(self.permanent.clone());
        runs.extend(self.young_runs(allocator));
        runs
    }

    fn spaces(&self) -> Vec<Space> {
        let Layout { permanent, old, eden, survivors, .. } = &self.layout;
        let number = |space: &Range<Address>| 1 + u64::from(space.end == self.layout.young().end);
        let named = [("permanent space", permanent), ("old space", old), ("eden", eden)];
        let survivors =
            survivors.iter().map(|it| Space::numbered("survivor space", number(it), it.clone()));
        named
            .into_iter()
            .map(|(name, range)| Space::named(name, range.clone()))
            .chain(survivors)
            .collect()
    }

    fn verify(&self, allocator: &Allocator, _: &Roots) -> Result<(), String> {
        let (memory, young, runs) = (self.memory(), self.layout.young(), self.occupied(allocator));
        let mut forgotten = None;
        for object in objects(memory, &runs).filter(|object| !young.contains(object)) {
            memory.scan(object, |edge, target| {
                if young.contains(&target)
                    && !self.remembered.covers(memory, object, edge.address())
                {
                    forgotten = Some(edge.address());
                }
            });
        }
        forgotten.map_or(Ok(()), |slot| {
            Err(format!("the old slot at {:#x} is young but not remembered", slot.0))
        })
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        counters.insert("minor_collections".into(), self.minors);
        counters.insert("major_collections".into(), self.majors);
        self.phases.report(counters);
        report_side_tables(counters, self.old_allowance + self.layout.most_young_words(), OVERHEAD);
        report_bytes(counters, "fragmented_after_sweep", self.fragment_words);
        counters.insert("compactions".into(), self.compactions);
        report_bytes(counters, "promoted", self.survival.promoted);
        let scavenged: usize = self.survival.by_age.iter().sum();
        report_bytes(counters, "copied", scavenged + self.compacted_words);
        for age in 1..=self.tenure as usize {
            report_bytes(counters, &format!("survived_age_{age}"), self.survival.by_age[age]);
        }
    }
}
