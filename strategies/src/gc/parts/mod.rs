//! Spaces and algorithms that more than one collector uses, or that stand alone.

pub mod audit;
mod bitmap;
mod budget;
mod compactor;
mod concurrent;
mod copier;
mod counts;
mod fetch_queue;
mod lines;
mod marker;
mod pacer;
mod pages;
mod phases;
mod remembered;
mod snapshot;
mod swept_heap;
mod swept_space;
mod threads;
mod tracer;

use std::ops::Range;

pub use bitmap::{Bitmap, Bits, SharedBitmap};
pub use budget::Budget;
pub use compactor::Compactor;
pub use concurrent::{Concurrent, ONE_THREAD, SLICE, TOKEN_SLICE};
pub use copier::{
    copy_object, copy_telling, forward, forward_roots, forward_telling, scan_copies, scan_telling,
};
pub use counts::{BITS, Counts};
use fetch_queue::FetchQueue;
pub use lines::{Block, Claim, Copier, IS_BLOCK, LINE_WORDS, LineSpace, Lines, MOVING, State};
pub use marker::Marker;
pub use pacer::Pacer;
pub use pages::Pages;
pub use phases::Phases;
pub use remembered::RememberedSet;
pub use snapshot::{Snapshot, SnapshotLog, Watcher};
use somlab_vm::Counters;
use somlab_vm::heap::{Address, Fragments, Memory, Space, WORD};
pub use swept_heap::SweptHeap;
pub use swept_space::SweptSpace;
pub use threads::{Background, Crew, Held, Job};
pub use tracer::{Finding, Pending, SharedEdge, SharedMemory, Tracer, replace_header};

pub fn total_words(runs: impl IntoIterator<Item = Range<Address>>) -> usize {
    runs.into_iter().map(|run| run.end.words_from(run.start)).sum()
}

/// The gaps that `occupied` leaves, for a collector that can put an object in any that it fits.
pub fn fragments(memory: Memory, occupied: &[Range<Address>]) -> Fragments {
    let mut runs = occupied.to_vec();
    runs.sort_unstable_by_key(|run| run.start);
    let gaps = without(Vec::from([memory.range()]), runs)
        .into_iter()
        .map(|gap| gap.end.words_from(gap.start));
    let (free_words, longest_run) =
        gaps.fold((0, 0), |(sum, most), gap| (sum + gap, gap.max(most)));
    Fragments { free_words, longest_run }
}

/// The two halves of a copying collector, named by their order in memory.
pub fn halves(memory: Memory) -> Vec<Space> {
    let (start, words) = (memory.range().start, memory.words().len() / 2);
    let half = |index| start.plus(index * words)..start.plus((index + 1) * words);
    [0, 1].map(|index| Space::numbered("half", index as u64 + 1, half(index))).into()
}

/// Reports the side tables that `heap_words` of objects need, at `overhead` words for each 128.
pub fn report_side_tables(counters: &mut Counters, heap_words: usize, overhead: usize) {
    report_bytes(counters, "side_table", heap_words * overhead / 128);
}

pub fn report_bytes(counters: &mut Counters, name: &str, words: usize) {
    counters.insert(format!("{name}_bytes"), (words * WORD) as u64);
}

/// Every object in runs that objects fill without a gap.
pub fn objects(memory: Memory, runs: &[Range<Address>]) -> impl Iterator<Item = Address> {
    runs.iter().filter(|run| !run.is_empty()).flat_map(move |run| {
        let following = move |&object: &Address| {
            Some(object.plus(memory.extent(object).words)).filter(|&next| next < run.end)
        };
        std::iter::successors(Some(run.start), following)
    })
}

/// Takes up to `words` from the start of the last run, so that a long one is done a piece at a time.
#[inline]
pub fn pop_piece(runs: &mut Vec<Range<Address>>, words: usize) -> Option<Range<Address>> {
    let run = runs.pop()?;
    let end = run.start.plus(words).min(run.end);
    runs.extend((end < run.end).then_some(end..run.end));
    Some(run.start..end)
}

/// Makes one of runs that follow each other without a gap.
pub fn joined<T: PartialEq>(runs: impl IntoIterator<Item = Range<T>>) -> Vec<Range<T>> {
    let mut joined: Vec<Range<T>> = Vec::new();
    for run in runs {
        match joined.last_mut().filter(|last| last.end == run.start) {
            Some(last) => last.end = run.end,
            None => joined.push(run),
        }
    }
    joined
}

/// What is left of `runs` without `holes`, each of which lies within one. Both are in order of address.
pub fn without(
    runs: Vec<Range<Address>>,
    holes: impl IntoIterator<Item = Range<Address>>,
) -> Vec<Range<Address>> {
    let (mut holes, mut left) =
        (holes.into_iter().filter(|hole| !hole.is_empty()).peekable(), Vec::new());
    for mut run in runs {
        while let Some(hole) = holes.next_if(|hole| hole.start < run.end) {
            left.push(std::mem::replace(&mut run.start, hole.end)..hole.start);
        }
        left.push(run);
    }
    left.retain(|run| !run.is_empty());
    left
}
