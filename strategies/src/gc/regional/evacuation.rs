//! One pause's copying, out of the young regions and some of the candidates.
//!
//! An object stays where it is if it is large or finds no room. Its region then becomes old.

use std::ops::Range;

use somlab_vm::heap::{Address, Allocator, Header, Roots, witness};

use super::job::MarkAndRebuild;
use super::regions::{CANDIDATE, CONDEMNED, Flags, LARGE, OLD, Regions, YOUNG};
use crate::gc::parts::{
    Finding, Pending, RememberedSet, SharedEdge, SharedMemory, Tracer, Watcher, total_words,
};

/// In a header's field, above the age.
const STAYS: u32 = 1 << 9;
const SURVIVORS: usize = 0;
const PROMOTED: usize = 1;

pub struct Order<'a> {
    pub candidates: &'a [usize],
    /// The age at which an object is promoted.
    pub tenure: u32,
    pub survivor_regions: usize,
    /// How many words of pages may be taken.
    pub ceiling: usize,
    /// Whether a trace is under way, for which what becomes old must be marked.
    pub is_marking: bool,
}

/// In words, apart from the slots.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub young_before: usize,
    pub young_survived: usize,
    pub promoted: usize,
    pub old_copied: usize,
    pub stayed: usize,
    pub slots: usize,
    pub has_failed: bool,
}

struct Evacuation<'a> {
    memory: SharedMemory<'a>,
    flags: &'a Flags,
    destinations: [Allocator; 2],
    /// Where the old objects begin that have yet to be marked.
    unmarked: Address,
    order: Order<'a>,
    regions: &'a mut Regions,
    remembered: &'a mut RememberedSet,
    job: &'a mut MarkAndRebuild,
    staying: Vec<Address>,
    outcome: Outcome,
}

/// `promotion` is what is left of the last old region, from one pause to the next.
pub fn evacuate(
    regions: &mut Regions,
    remembered: &mut RememberedSet,
    job: &mut MarkAndRebuild,
    promotion: &mut Range<Address>,
    roots: &mut Roots,
    order: Order,
) -> Outcome {
    let (heap, flags, mut outcome) =
        (regions.pages.heap.clone(), regions.flags.clone(), Outcome::default());
    let (memory, mut pending) = (heap.memory(), Pending::of_young());
    let (young, large) =
        (std::mem::take(&mut regions.young), std::mem::take(&mut regions.young_large));
    outcome.young_before =
        young.iter().map(|&it| regions.words[it]).sum::<usize>() + total_words(large.clone());
    let condemned = [&young, order.candidates].concat();
    for &region in &condemned {
        regions.set_flags_of_region(region, regions.flags_of_region(region) | CONDEMNED);
        regions.set_words(region, 0);
    }
    large.iter().for_each(|object| regions.set_flags(object, YOUNG | LARGE | CONDEMNED));

    let mut push = |slot| {
        pending.push_slot(memory, slot);
        outcome.slots += 1;
    };
    order.candidates.iter().for_each(|&region| job.sets.take(region).for_each(&mut push));
    remembered.retain(|slot| {
        if flags.of(slot) & CONDEMNED == 0 {
            push(slot);
        }
        false
    });
    let mut destinations: [Allocator; 2] = Default::default();
    destinations[PROMOTED].set_region(promotion.clone());
    let (unmarked, staying) = (promotion.start, Vec::new());
    let mut evacuation = Evacuation {
        memory,
        flags: &flags,
        destinations,
        unmarked,
        order,
        regions,
        remembered,
        job,
        staying,
        outcome,
    };
    if witness::is_watched() {
        let (young, old) = (young.len(), evacuation.order.candidates.len());
        witness::remark(|| {
            format!(
                "The collector evacuates regions, {young} young and {old} old. It starts from the roots and from the slots that it has remembered."
            )
        });
        pending.finish_telling(memory, &mut roots.strong, &mut evacuation);
    } else {
        roots.update(|object| evacuation.trace(object, &mut pending));
        pending.finish(&mut evacuation);
    }
    evacuation.mark_promoted();
    evacuation.close(SURVIVORS);
    *promotion = evacuation.destinations[PROMOTED].cursor..evacuation.destinations[PROMOTED].limit;

    let Evacuation { regions, staying, outcome, .. } = evacuation;
    let survivor = |object| {
        let header = memory.header(object);
        header.forwarded().or((header.field() & STAYS != 0).then_some(object))
    };
    // Once the weak roots are in a list, each range would cost a pass over it.
    if roots.weak.is_empty() {
        let ranges =
            condemned.iter().map(|&region| regions.pages.block(region)).chain(large.clone());
        ranges.for_each(|range| roots.update_weak_within(&range, survivor));
    } else {
        roots.update_weak(|it| if flags.of(it) & CONDEMNED == 0 { Some(it) } else { survivor(it) });
    }
    staying
        .into_iter()
        .for_each(|object| memory.set_header(object, memory.header(object).with_field(0)));
    for region in condemned {
        if regions.words[region] == 0 {
            regions.release(region)
        } else {
            regions.set_flags_of_region(region, OLD)
        }
    }
    for object in large {
        if flags.of(object.start) & OLD == 0 {
            regions.release_large(object);
        } else {
            regions.set_flags(&object, OLD | LARGE);
            regions.old_large.push(object);
        }
    }
    outcome
}

impl<'a> Tracer<'a> for Evacuation<'a> {
    #[inline(always)]
    fn trace(&mut self, object: Address, pending: &mut Pending<'a>) -> Address {
        let (memory, flags) = (self.memory, self.flags.of(object));
        if flags & CONDEMNED == 0 {
            return object;
        }
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        if header.field() & STAYS != 0 {
            return object;
        }
        let (extent, age) = (memory.extent_with(object, header), header.field() + 1);
        let to = if flags & YOUNG != 0 && age < self.order.tenure { SURVIVORS } else { PROMOTED };
        let room = (flags & LARGE == 0).then(|| {
            self.destinations[to].bump(extent.words).or_else(|| self.refill(to, extent.words))
        });
        let Some(copy) = room.flatten() else {
            self.let_stay(object, extent.words, flags);
            pending.push_object(memory, object, extent);
            return object;
        };
        memory.copy(object, copy, extent.words);
        memory.set_header(copy, header.with_field(age.min(self.order.tenure)));
        memory.set_header(object, Header::forwarding_to(copy));
        *if flags & YOUNG != 0 {
            &mut self.outcome.young_survived
        } else {
            &mut self.outcome.old_copied
        } += extent.words;
        pending.push_object(memory, copy, extent);
        copy
    }

    fn finding(&self, object: Address) -> Finding {
        match self.flags.of(object) & CONDEMNED {
            0 => Finding::Ignored,
            _ if self.memory.header(object).field() & STAYS == 0 => Finding::Unmarked,
            _ => Finding::Marked,
        }
    }

    #[inline(always)]
    fn traced(&mut self, slot: SharedEdge<'a>, target: Address) {
        let (slot, kind) = (slot.address(), self.flags.of(target) & (YOUNG | CANDIDATE));
        if kind != 0 && self.flags.of(slot) & OLD != 0 {
            if kind == YOUNG {
                self.remembered.insert(slot)
            } else {
                self.job.sets.insert(slot, target)
            }
        }
    }
}

impl Evacuation<'_> {
    #[inline(never)]
    fn refill(&mut self, to: usize, words: usize) -> Option<Address> {
        if to == SURVIVORS {
            let is_allowed = self.regions.young.len() < self.order.survivor_regions;
            if let Some(region) =
                is_allowed.then(|| self.regions.take(YOUNG, self.order.ceiling)).flatten()
            {
                self.close(SURVIVORS);
                self.destinations[SURVIVORS].set_region(region);
                return self.destinations[SURVIVORS].bump(words);
            }
            self.order.tenure = 1;
        }
        self.destinations[PROMOTED].bump(words).or_else(|| {
            let region = self.regions.take(OLD, self.order.ceiling)?;
            self.mark_promoted();
            self.close(PROMOTED);
            self.unmarked = region.start;
            self.destinations[PROMOTED].set_region(region);
            self.destinations[PROMOTED].bump(words)
        })
    }

    fn close(&mut self, destination: usize) {
        self.regions
            .give_back(self.destinations[destination].cursor..self.destinations[destination].limit);
    }

    fn mark_promoted(&mut self) {
        let words = self.destinations[PROMOTED].cursor.words_from(self.unmarked);
        self.note_old(self.unmarked, words);
    }

    fn note_old(&mut self, start: Address, words: usize) {
        self.outcome.promoted += words;
        if self.order.is_marking && words > 0 {
            self.job.snapshot.marks.bits().set_run(start, words);
            self.job.liveness.saw_object(start, words);
        }
    }

    #[cold]
    #[inline(never)]
    fn let_stay(&mut self, object: Address, words: usize, flags: u8) {
        self.memory.set_header(object, self.memory.header(object).with_field(STAYS));
        self.staying.push(object);
        // From now on its slots are remembered as those of any old object.
        let flags = flags & !CANDIDATE | OLD;
        if flags & LARGE == 0 {
            let region = self.flags.region_of(object);
            self.regions.set_flags_of_region(region, flags);
            self.regions.set_words(region, self.regions.words[region] + words);
            self.outcome.has_failed = true;
        } else {
            self.regions.set_flags(&(object..object.plus(words)), flags);
        }
        self.outcome.stayed += words;
        self.note_old(object, words);
    }
}
