//! What the trace does with each object: marks it and its lines, having moved it if its block says so.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use somlab_vm::heap::{Address, witness};

use crate::gc::parts::{
    Claim, Copier, Finding, IS_BLOCK, LINE_WORDS, LineSpace, MOVING, Pending, SharedMemory, Tracer,
};

/// The two marks in a header's field. Whole traces take turns with them, so nothing need clear one.
pub const MARKS: u32 = 0b11;
/// Set with the mark. It is for a write barrier to use.
pub const UNLOGGED: u32 = 0b100;

#[repr(align(128))]
struct Mark<'a, const IS_PARALLEL: bool> {
    memory: SharedMemory<'a>,
    lines: &'a [AtomicU8],
    flags: &'a [AtomicU8],
    /// This thread's count for each block.
    live_words: &'a mut [u16],
    block_shift: u32,
    mark: u32,
    copier: Copier<'a>,
}

impl<'a, const IS_PARALLEL: bool> Tracer<'a> for Mark<'a, IS_PARALLEL> {
    #[inline(always)]
    fn trace(&mut self, object: Address, pending: &mut Pending<'a>) -> Address {
        let (memory, mark) = (self.memory, self.mark);
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        if header.field() & mark != 0 {
            return object;
        }
        let extent = memory.extent_with(object, header);
        let should_move =
            self.flags[memory.index(object) >> self.block_shift].load(Relaxed) & MOVING != 0;
        let headers = [header, header.with_field(mark | UNLOGGED)];
        let Claim { place, is_first } =
            self.copier.claim::<IS_PARALLEL>(object, extent.words, headers, should_move);
        if is_first {
            self.mark_lines(memory.index(place), extent.words);
            pending.push_object(memory, place, extent);
        }
        place
    }

    fn finding(&self, object: Address) -> Finding {
        if self.memory.header(object).field() & self.mark == 0 {
            Finding::Unmarked
        } else {
            Finding::Marked
        }
    }
}

impl<const IS_PARALLEL: bool> Mark<'_, IS_PARALLEL> {
    /// The paper marks only a small object's first line, and takes the next for used. These marks are exact.
    #[inline(always)]
    fn mark_lines(&mut self, start: usize, words: usize) {
        let (first, last, mark) =
            (start / LINE_WORDS, (start + words - 1) / LINE_WORDS, self.mark as u8);
        if words > LINE_WORDS {
            if self.flags[start >> self.block_shift].load(Relaxed) & IS_BLOCK == 0 {
                return;
            }
            self.lines[first..last].iter().for_each(|line| line.store(mark, Relaxed));
        }
        self.lines[first].store(mark, Relaxed);
        self.lines[last].store(mark, Relaxed);
        self.live_words[start >> self.block_shift] += words as u16;
    }
}

/// Where a trace starts.
pub struct Sources<'a> {
    pub roots: &'a mut [Address],
    /// Marked objects and slots of marked objects, that may refer to others.
    pub objects: &'a [Address],
    pub slots: &'a [Address],
    pub is_whole: bool,
}

/// Marks all that the sources reach without passing a marked object. There is a thread for each of
/// `live_words`, which counts by block. Answers the words copied.
pub fn trace(
    space: &mut LineSpace,
    mark: u32,
    live_words: &mut [Vec<u16>],
    sources: Sources,
) -> usize {
    match live_words.len() {
        1 => trace_with::<false>(space, mark, live_words, sources),
        _ => trace_with::<true>(space, mark, live_words, sources),
    }
}

fn trace_with<const IS_PARALLEL: bool>(
    space: &mut LineSpace,
    mark: u32,
    live_words: &mut [Vec<u16>],
    sources: Sources,
) -> usize {
    let (heap, lines, flags) =
        (space.pages.heap.clone(), space.lines.bytes.clone(), space.flags.clone());
    let (memory, block_words, space) = (heap.memory(), space.pages.block_words, Mutex::new(space));
    let mut tracers = Vec::from_iter(live_words.iter_mut().map(|live_words| Mark::<IS_PARALLEL> {
        memory,
        lines: &lines,
        flags: &flags,
        live_words,
        block_shift: block_words.ilog2(),
        mark,
        copier: Copier::new(memory, &space),
    }));
    let mut pending = if sources.is_whole { Pending::of_old() } else { Pending::of_young() };
    sources.slots.iter().for_each(|&slot| pending.push_slot(memory, slot));
    for &object in sources.objects {
        memory.set_header(object, memory.header(object).with_field(mark | UNLOGGED));
        pending.push_object(memory, object, memory.extent(object));
    }
    if witness::is_watched() {
        witness::remark(|| match sources.is_whole {
            true => {
                "The trace marks each object and its lines. It moves an object only out of a block that has been chosen to be emptied."
            }
            false => {
                "Old objects have kept their marks. So this trace, which starts from the roots and the barrier's log, stops at them."
            }
        });
        pending.finish_telling(memory, sources.roots, &mut tracers[0]);
    } else {
        sources.roots.iter_mut().for_each(|root| *root = tracers[0].trace(*root, &mut pending));
        pending.finish_together(&mut tracers);
    }
    tracers.iter().map(|tracer| tracer.copier.copied_words).sum()
}
