//! The loop of a trace within a pause, on one thread or several.
//!
//! What is pending is slots, not objects. Each waits in a short queue while its object is fetched.

use std::sync::atomic::{AtomicU64, Ordering};

use somlab_vm::heap::{Act, Address, Edge, Extent, Header, Memory, Word, witness};

use super::FetchQueue;
use super::threads::Crew;

pub type SharedMemory<'a> = Memory<'a, AtomicU64>;
pub type SharedEdge<'a> = Edge<'a, AtomicU64>;

const YOUNG_QUEUE: usize = 16;
const OLD_QUEUE: usize = 32;
/// A larger object is scanned this many slots at a time.
const CHUNK: usize = 128;
/// Starting a thread takes as long as this many slots do.
const SLOTS_BEFORE_THREADS: usize = 4096;
const SLOTS_BETWEEN_OFFERS: usize = 256;

/// What a collector does with each reference.
pub trait Tracer<'a> {
    /// Answers where the object is from now on. The first time, it adds the object's slots to `pending`.
    fn trace(&mut self, object: Address, pending: &mut Pending<'a>) -> Address;

    /// A slot has been brought up to date.
    #[inline(always)]
    fn traced(&mut self, _slot: SharedEdge<'a>, _target: Address) {}

    /// For a watcher: what the trace has noted of an object that has not been copied.
    fn finding(&self, _object: Address) -> Finding {
        Finding::Ignored
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    /// This trace is not about such objects.
    Ignored,
    Unmarked,
    Marked,
    Count(u64),
}

/// Tells a watcher what another tracer does, from the findings before and after.
struct Telling<'a, 't, T> {
    tracer: &'t mut T,
    memory: SharedMemory<'a>,
    /// Of the last reference: where its object was, whether that was a copy already, and the finding.
    before: (Address, bool, Finding),
}

impl<'a, T: Tracer<'a>> Telling<'a, '_, T> {
    fn tell(&self, slot: Option<Address>, place: Address) {
        let (object, has_moved, finding) = self.before;
        if finding == Finding::Ignored && !has_moved && place == object {
            return;
        }
        witness::tell(Act::Follows { slot, object, has_moved });
        let words = self.memory.extent(place).words;
        if place != object {
            witness::tell(Act::Copies { from: object, to: place, words });
        }
        match (finding, self.tracer.finding(place)) {
            (_, Finding::Count(count)) => witness::tell(Act::Counts { object: place, count }),
            (Finding::Unmarked, Finding::Marked) if place == object => {
                witness::tell(Act::Marks { object, words })
            }
            _ => {}
        }
    }
}

impl<'a, T: Tracer<'a>> Tracer<'a> for Telling<'a, '_, T> {
    fn trace(&mut self, object: Address, pending: &mut Pending<'a>) -> Address {
        let copy = self.memory.header(object).forwarded();
        let present = copy.unwrap_or(object);
        self.before = (present, copy.is_some(), self.tracer.finding(present));
        self.tracer.trace(object, pending)
    }

    fn traced(&mut self, slot: SharedEdge<'a>, target: Address) {
        self.tracer.traced(slot, target);
        self.tell(Some(slot.address()), target);
    }
}

pub struct Pending<'a> {
    queue: usize,
    /// Only those below `top` are pending.
    slots: Vec<SharedEdge<'a>>,
    top: usize,
    runs: Vec<&'a [AtomicU64]>,
}

impl<'a> Pending<'a> {
    /// For a trace of objects that have been used lately, and that it mostly copies.
    pub fn of_young() -> Self {
        Self { queue: YOUNG_QUEUE, slots: Vec::new(), top: 0, runs: Vec::new() }
    }

    pub fn of_old() -> Self {
        Self { queue: OLD_QUEUE, ..Self::of_young() }
    }

    pub fn push_slot(&mut self, memory: SharedMemory<'a>, slot: Address) {
        self.push_few(memory.span(slot, 1));
    }

    #[inline(always)]
    pub fn push_object(&mut self, memory: SharedMemory<'a>, object: Address, extent: Extent) {
        let slots = memory.span(object.plus(1), extent.traced_slots);
        if slots.len() > CHUNK { self.runs.push(slots) } else { self.push_few(slots) }
    }

    /// Programs mostly fill slots in order, so the first is to come off first.
    #[inline(always)]
    fn push_few(&mut self, slots: &'a [AtomicU64]) {
        if self.slots.len() - self.top < slots.len() {
            self.grow(Edge::of(&slots[0]));
        }
        let (room, mut count) = (&mut self.slots[self.top..], 0);
        for slot in slots.iter().rev().map(Edge::of).filter(|slot| slot.target().is_some()) {
            room[count] = slot;
            count += 1;
        }
        self.top += count;
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, filler: SharedEdge<'a>) {
        self.slots.resize(self.top + self.top / 2 + 2 * CHUNK, filler);
    }

    #[inline(never)]
    fn open_run(&mut self) {
        let Some(run) = self.runs.pop() else { return };
        let (chunk, rest) = run.split_at(run.len().min(CHUNK));
        self.runs.extend((!rest.is_empty()).then_some(rest));
        self.push_few(chunk);
    }

    /// Takes about half, of what has waited longest.
    fn split(&mut self) -> Option<Self> {
        let count = self.top.div_ceil(2).min(8 * CHUNK);
        let mut half = Self {
            slots: self.slots[..count].to_vec(),
            top: count,
            runs: Vec::new(),
            queue: self.queue,
        };
        // The last take their place, so that the rest need not move.
        let last = (self.top - count).max(count)..self.top;
        self.slots.copy_within(last, 0);
        self.top -= count;
        if let Some(run) = self.runs.first_mut().filter(|run| run.len() > 1) {
            half.runs.push(run.split_off(run.len() / 2..).expect("it is within the run"));
        }
        (half.top > 0 || !half.runs.is_empty()).then_some(half)
    }

    /// Answers whether it has got to the end within about `budget` slots.
    #[inline(never)]
    fn drain(&mut self, tracer: &mut impl Tracer<'a>, mut budget: usize) -> bool {
        static NOWHERE: AtomicU64 = AtomicU64::new(0);
        let mut queue = FetchQueue::new((Edge::of(&NOWHERE), Address::NULL), self.queue);
        loop {
            if self.top > 0 && budget > 0 {
                (self.top, budget) = (self.top - 1, budget - 1);
                let slot = self.slots[self.top];
                // It held a reference when it was pushed, and a trace stores nothing else.
                let target = Address(slot.word().get() as usize);
                if queue.push((slot, target), target) {
                    continue;
                }
            } else if budget > 0 && !self.runs.is_empty() {
                self.open_run();
                budget -= 1;
                continue;
            }
            let Some((slot, target)) = queue.pop() else {
                return self.top == 0 && self.runs.is_empty();
            };
            let place = tracer.trace(target, self);
            if place != target {
                slot.point_to(place);
            }
            tracer.traced(slot, place);
        }
    }

    /// Traces all that is pending, and all that it leads to.
    pub fn finish(&mut self, tracer: &mut impl Tracer<'a>) {
        self.drain(tracer, usize::MAX);
    }

    /// Traces the roots and then finishes, for a watcher.
    #[cold]
    #[inline(never)]
    pub fn finish_telling(
        &mut self,
        memory: SharedMemory<'a>,
        roots: &mut [Address],
        tracer: &mut impl Tracer<'a>,
    ) {
        let mut telling =
            Telling { tracer, memory, before: (Address::NULL, false, Finding::Ignored) };
        for root in roots {
            *root = telling.trace(*root, self);
            telling.tell(None, *root);
        }
        self.finish(&mut telling);
    }

    /// As `finish`, with a thread for each tracer. The first is the caller's own.
    pub fn finish_together(mut self, tracers: &mut [impl Tracer<'a> + Send]) {
        let (own, others) = tracers.split_first_mut().expect("there is a tracer");
        if self.drain(own, if others.is_empty() { usize::MAX } else { SLOTS_BEFORE_THREADS }) {
            return;
        }
        let crew = &Crew::new();
        std::thread::scope(|scope| {
            for tracer in others {
                // If the system has no thread to give, the others do its share.
                let _ = std::thread::Builder::new()
                    .spawn_scoped(scope, move || Self::serve(crew.take(false), tracer, crew));
            }
            Self::serve(Some(self), own, crew);
        });
    }

    fn serve(mut work: Option<Self>, tracer: &mut impl Tracer<'a>, crew: &Crew<Self>) {
        while let Some(mut pending) = work {
            while !pending.drain(tracer, SLOTS_BETWEEN_OFFERS) {
                if let Some(half) = crew.is_hungry().then(|| pending.split()).flatten() {
                    crew.offer(half);
                }
            }
            work = crew.take(true);
        }
    }
}

/// Changes a header that was `old`. If another thread has been first, answers what that made of it.
#[inline(always)]
pub fn replace_header<const IS_PARALLEL: bool>(
    memory: SharedMemory,
    object: Address,
    old: Header,
    new: Header,
) -> Result<(), Header> {
    let word = memory.word(object);
    if IS_PARALLEL {
        return word
            .compare_exchange(old.0, new.0, Ordering::AcqRel, Ordering::Acquire)
            .map(drop)
            .map_err(Header);
    }
    word.set(new.0);
    Ok(())
}
