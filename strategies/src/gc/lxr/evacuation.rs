//! Moves the old objects out of the candidates, in the pause that ends a trace.
//!
//! The trace and the increments since its start have listed every slot that refers into a candidate. Some of
//! those slots may have been freed since, but one whose memory has been reused has lost its unlogged bit.

use std::sync::Mutex;

use somlab_vm::heap::{Act, Address, Roots, witness};

use super::tables::{CANDIDATE, Tables};
use crate::gc::parts::{Copier, LineSpace, SharedEdge};

/// No decrement may be pending. Answers the words copied.
pub fn evacuate<const TELLS: bool>(
    space: &mut LineSpace,
    tables: &Tables,
    candidates: &[usize],
    slots: &[Address],
    roots: &mut Roots,
) -> usize {
    let (memory, blocks) =
        (tables.heap.memory(), Vec::from_iter(candidates.iter().map(|&it| space.pages.block(it))));
    let space = Mutex::new(space);
    let (mut copier, mut places) = (Copier::new(memory, &space), Vec::new());
    let old = blocks.into_iter().flat_map(|block| tables.old_objects(block));
    for object in old.filter(|&object| tables.marks.bits().get(object)) {
        let (header, extent) = (memory.header(object), memory.extent(object));
        let place = copier.claim::<false>(object, extent.words, [header; 2], true).place;
        if place != object {
            if TELLS {
                witness::tell(Act::Copies { from: object, to: place, words: extent.words });
            }
            tables.set_count(place, tables.count(object));
            tables.set_count(object, 0);
            tables.enter::<false>(place, extent, true);
            tables.remove(object, extent.words);
        }
        places.push(place);
    }

    let moved = |object| {
        tables.has_flag(object, CANDIDATE).then(|| memory.header(object).forwarded()).flatten()
    };
    let update =
        |slot: SharedEdge, target| moved(target).into_iter().for_each(|copy| slot.point_to(copy));
    for slot in slots
        .iter()
        .filter(|&&slot| tables.unlogged.bits().get(slot))
        .map(|&slot| memory.edge(slot))
    {
        slot.target().into_iter().for_each(|target| update(slot, target));
    }
    places.into_iter().for_each(|object| _ = memory.scan(object, update));
    roots.update(|object| moved(object).unwrap_or(object));
    roots.update_weak(|object| moved(object).or(Some(object)));
    copier.copied_words
}
