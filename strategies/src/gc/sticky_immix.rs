//! Immix with sticky mark bits (Demers and others, POPL 1990; Blackburn and McKinley, PLDI 2008).
//!
//! A mark stays until the next whole collection, so a marked object is old and any other is young. A minor
//! collection is the usual trace, which stops at what is marked. Besides the roots it starts from a log,
//! which has every old object that refers to a young one. For a large object the log has the slot instead.
//!
//! While few young objects survive, they are moved into holes, and the program gets its blocks back empty.
#![allow(unsafe_code)]

use std::ops::Range;

use somlab_vm::Counters;
use somlab_vm::heap::{
    Action, Address, Allocator, Attachment, Barrier, Collector, Demand, Depth, Fragments, Operand,
    Part, Roots, Space, Store, Test, WORD, Walk,
};

use super::immix::{EVACUATE, ImmixHeap, MARKS, THREADS, UNLOGGED};
use super::parts::report_bytes;
use crate::{CollectorEntry, OptionInfo};

pub(super) const NURSERY: OptionInfo = OptionInfo {
    name: "nursery",
    default: "8MiB",
    summary: "the most that is allocated between two collections",
};

pub const ENTRY: CollectorEntry = CollectorEntry {
    name: "sticky-immix",
    summary: "Immix with generations: marks stay, so that most collections trace only new objects",
    options: &[NURSERY, EVACUATE, THREADS],
    build: |settings, budget| {
        let nursery_words = settings.size(NURSERY.name, 512)? as usize / WORD;
        let heap = ImmixHeap::new(settings, budget, nursery_words)?;
        let mut collector = StickyImmix {
            room_after_major: heap.space.room(),
            heap,
            nursery_words,
            objects: Vec::new(),
            slots: Vec::new(),
            most_slots: FEW_SLOTS,
            is_major_due: false,
            promoted_words: 0,
            minors: 0,
            majors: 0,
        };
        collector.open_nursery(Demand { depth: Depth::Usual, words: 0 });
        Ok(Box::new(collector))
    },
};

/// An object with more slots than this is logged by the slot.
const MOST_SLOTS_TO_RESCAN: usize = 32;
const FEW_SLOTS: usize = 1 << 16;

struct StickyImmix {
    heap: ImmixHeap,
    nursery_words: usize,
    objects: Vec<Address>,
    slots: Vec<Address>,
    /// When there are this many, duplicates are taken out.
    most_slots: usize,
    room_after_major: usize,
    is_major_due: bool,
    promoted_words: usize,
    minors: u64,
    majors: u64,
}

impl StickyImmix {
    fn open_nursery(&mut self, demand: Demand) {
        self.heap.space.open_nursery(self.nursery_words, demand.words, self.heap.evacuates);
    }

    /// Answers whether that has made room for the demand.
    fn collect_young(&mut self, roots: &mut Roots, demand: Demand, young_words: usize) -> bool {
        let survived = self.heap.collect_new(roots, &self.objects, &self.slots);
        self.heap.space.note_survival(survived, young_words);
        self.promoted_words += survived;
        self.minors += 1;
        // The smaller the nursery gets, the more of it survives.
        let room = self.heap.space.room();
        self.is_major_due =
            8 * room < self.room_after_major.min(2 * self.nursery_words) || room < survived;
        self.heap.space.has_room_for(demand.words)
    }
}

// SAFETY: as for Immix. A minor trace finds every young object that lives, since each path to one
// comes from a root or passes a logged object or slot; and it moves and frees no old object.
unsafe impl Collector for StickyImmix {
    fn attach(&mut self, attachment: Attachment) {
        if attachment.is_in_step {
            self.heap.work_in_step();
        }
    }

    fn barrier(&self) -> Barrier {
        let tests = [
            Test::IsReference(Operand::New),
            Test::FieldHasAny(Operand::Holder, UNLOGGED),
            Test::FieldHasNone(Operand::New, MARKS),
        ];
        Barrier::Parts(vec![Part::before(tests, Action::CallWithOld)])
    }

    fn before_store(&mut self, Store { holder, slot, old, .. }: Store) {
        let memory = self.heap.space.pages.heap.memory();
        let header = memory.header(holder);
        if memory.extent_with(holder, header).traced_slots <= MOST_SLOTS_TO_RESCAN {
            memory.set_header(holder, header.with_field(header.field() & MARKS));
            return self.objects.push(holder);
        }
        // A slot that holds a young object is in the log already.
        if old.is_none_or(|old| memory.header(old).field() != 0) {
            self.slots.push(slot);
        }
        if self.slots.len() >= self.most_slots {
            self.slots.sort();
            self.slots.dedup();
            self.most_slots = FEW_SLOTS.max(4 * self.slots.len());
        }
    }

    fn allocate(&mut self, allocator: &mut Allocator, words: usize) -> Option<Address> {
        self.heap.space.allocate(allocator, words)
    }

    fn collect(
        &mut self,
        allocator: &mut Allocator,
        roots: &mut Roots,
        demand: Demand,
    ) -> &'static str {
        let young_words = self.heap.space.close(allocator);
        self.heap.space.flag_fresh_blocks();
        let may_be_minor = demand.depth == Depth::Usual && !self.is_major_due;
        let kind = if may_be_minor && self.collect_young(roots, demand, young_words) {
            "minor"
        } else {
            let has_evacuated = self.heap.collect_all(roots, demand);
            (self.room_after_major, self.is_major_due) = (self.heap.space.room(), false);
            self.majors += 1;
            if has_evacuated { "major-evacuating" } else { "major" }
        };
        self.objects.clear();
        self.slots.clear();
        self.open_nursery(demand);
        kind
    }

    fn asks_for_weak_roots(&self) -> bool {
        true
    }

    fn forced_work(&self, kind: &str, used_words: usize) -> usize {
        if kind == "minor" { 0 } else { used_words }
    }

    fn used_words(&self, allocator: &Allocator) -> usize {
        self.heap.live_words + self.heap.space.new_words(allocator)
    }

    fn fragments(&self, allocator: &Allocator) -> Option<Fragments> {
        Some(self.heap.space.pages.fragments(self.used_words(allocator)))
    }

    fn limit(&self) -> u64 {
        self.heap.budget.bytes
    }

    fn touch(&mut self) {
        self.heap.space.pages.touch();
    }

    fn occupied(&self, _: &Allocator) -> Vec<Range<Address>> {
        self.heap.space.occupied()
    }

    fn spaces(&self) -> Vec<Space> {
        self.heap.space.spaces()
    }

    fn walk(&self, _: &Allocator) -> Walk<'_> {
        Walk::Reachable
    }

    fn report(&self, _: &Allocator, counters: &mut Counters) {
        self.heap.report(counters);
        report_bytes(counters, "promoted", self.promoted_words);
        counters.insert("minor_collections".into(), self.minors);
        counters.insert("major_collections".into(), self.majors);
    }
}
