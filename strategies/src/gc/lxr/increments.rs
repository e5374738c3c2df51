//! A pause's increments. An object whose count leaves zero is young, and has survived: it is moved if it
//! can be, and its own references are counted in turn. What gets no increment is never looked at.

use std::sync::Mutex;

use somlab_vm::heap::{Address, witness};

use super::tables::{CANDIDATE, Tables};
use crate::gc::parts::{
    Copier, Finding, LineSpace, MOVING, Pending, SharedEdge, SharedMemory, Tracer,
};

/// In a header's field: the object is where it is going to stay.
const SETTLED: u32 = 1;

#[derive(Default)]
pub struct Outcome {
    pub promoted_words: usize,
    pub copied_words: usize,
    pub increments: usize,
    /// The slots that have come to refer into a candidate.
    pub remembered: Vec<Address>,
}

#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub tables: &'a Tables,
    /// The slots that the barrier has logged.
    pub slots: &'a [Address],
    /// Whether what survives must be marked.
    pub is_black: bool,
    pub has_candidates: bool,
    pub threads: usize,
}

#[repr(align(128))]
struct Increments<'a, const IS_PARALLEL: bool> {
    memory: SharedMemory<'a>,
    order: Order<'a>,
    copier: Copier<'a>,
    outcome: Outcome,
}

impl<'a, const IS_PARALLEL: bool> Tracer<'a> for Increments<'a, IS_PARALLEL> {
    #[inline(always)]
    fn trace(&mut self, mut object: Address, pending: &mut Pending<'a>) -> Address {
        let (memory, tables) = (self.memory, self.order.tables);
        if tables.has_flag(object, MOVING) {
            let header = memory.header(object);
            if let Some(copy) = header.forwarded() {
                object = copy;
            } else if header.field() != SETTLED {
                let (words, headers) = (
                    memory.extent_with(object, header).words,
                    [header, header.with_field(SETTLED)],
                );
                object = self.copier.claim::<IS_PARALLEL>(object, words, headers, true).place;
            }
        }
        self.outcome.increments += 1;
        if tables.increment::<IS_PARALLEL>(object) {
            let extent = memory.extent(object);
            tables.enter::<IS_PARALLEL>(object, extent, self.order.is_black);
            self.outcome.promoted_words += extent.words;
            pending.push_object(memory, object, extent);
        }
        object
    }

    fn finding(&self, object: Address) -> Finding {
        Finding::Count(self.order.tables.count(object))
    }

    #[inline(always)]
    fn traced(&mut self, slot: SharedEdge<'a>, target: Address) {
        if self.order.has_candidates && self.order.tables.has_flag(target, CANDIDATE) {
            self.outcome.remembered.push(slot.address());
        }
    }
}

/// Counts the roots and the logged slots, and all that they lead to.
pub fn apply(space: &mut LineSpace, roots: &mut [Address], order: Order) -> Outcome {
    if order.threads > 1 {
        apply_with::<true>(space, roots, order)
    } else {
        apply_with::<false>(space, roots, order)
    }
}

fn apply_with<const IS_PARALLEL: bool>(
    space: &mut LineSpace,
    roots: &mut [Address],
    order: Order,
) -> Outcome {
    let (memory, space) = (order.tables.heap.memory(), Mutex::new(space));
    let new = |_| Increments::<IS_PARALLEL> {
        memory,
        order,
        copier: Copier::new(memory, &space),
        outcome: Outcome::default(),
    };
    let (mut tracers, mut pending) =
        (Vec::from_iter((0..order.threads.max(1)).map(new)), Pending::of_young());
    for &slot in order.slots {
        order.tables.unlogged.bits().set(slot);
        pending.push_slot(memory, slot);
    }
    if witness::is_watched() {
        witness::remark(
            || "The collector counts the roots and the slots that the barrier has logged. A new object survives only if it gets a count, and a count of 3 sticks.",
        );
        pending.finish_telling(memory, roots, &mut tracers[0]);
        witness::tell_of_survivors(&|object| order.tables.count(object) != 0);
    } else {
        roots.iter_mut().for_each(|root| *root = tracers[0].trace(*root, &mut pending));
        pending.finish_together(&mut tracers);
    }
    let mut total = Outcome::default();
    for Increments { copier, mut outcome, .. } in tracers {
        total.promoted_words += outcome.promoted_words;
        total.copied_words += copier.copied_words;
        total.increments += outcome.increments;
        total.remembered.append(&mut outcome.remembered);
    }
    total
}
