//! Every load and store of a reference. The barrier performs the access, so nobody can forget it.
//!
//! Each operation takes the barrier's [`BarrierShape`]. The interpreter passes a constant, which leaves
//! only that shape's code; the rest of the VM passes the heap's own.

mod composed;
mod parts;
mod static_shape;

use std::cell::Cell;
use std::ops::Range;

use super::timesheet::{Meter, PAUSE_WORDS};
use super::{Cause, Heap};
use crate::base::Counters;
use crate::object::{Address, Elements, Field, Header, Object, Slot, Value};
use composed::Check::*;
use composed::Gate;
pub(crate) use composed::{Check, Program, Step};
use parts::Operand::{Holder, New};
pub use parts::{Action, Operand, Part, Store, Table, Test, When};
use static_shape::barrier_kinds;

/// What the program does for the collector when it loads or stores a reference. Both tiers run the test
/// in line, and call the collector only when it finds work.
///
/// A generational collector whose nursery is the upper half of its memory would answer this:
///
/// ```
/// # use somlab_vm::heap::{Barrier, Mapping};
/// # let mapping = Mapping::reserve(2048).unwrap();
/// let all = mapping.memory().range();
/// let nursery = all.start.plus(1024)..all.end;
/// let barrier = Barrier::Remembering { young: nursery.clone(), watched: nursery };
/// ```
///
/// It is then told of each old slot that comes to refer to a young object, and treats those slots as roots
/// of its next minor collection: [`Memory::edge`](super::Memory::edge) reads and updates one.
/// Any other write barrier is composed of [parts](Part).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Barrier {
    None,
    /// A write barrier. It calls [`remember`](super::Collector::remember) with each slot outside `young` that
    /// comes to refer into `watched`, perhaps more than once. What the [`Allocator`](super::Allocator) hands
    /// out must be young.
    Remembering {
        young: Range<Address>,
        watched: Range<Address>,
    },
    /// A write barrier of up to [`Part::MOST`] parts, which run in this order.
    Parts(Vec<Part>),
    /// A read barrier. When the program loads from an object a reference into `from_space`, it calls
    /// [`forward`](super::Collector::forward), and stores the answer in the slot.
    Forwarding {
        from_space: Range<Address>,
    },
    /// Keeps in each header's [`field`](Header::field) the number of references from objects and weak roots, and
    /// with `counts_stack` from the stack and globals too. It calls
    /// [`count_runs_out`](super::Collector::count_runs_out) in place of taking a count from 1 to 0. A count that
    /// reaches `ceiling` stays there if it is `sticky`, and otherwise
    /// [`count_overflows`](super::Collector::count_overflows) is called in place of passing it.
    Counting {
        ceiling: u32,
        sticky: bool,
        counts_stack: bool,
    },
}

impl Barrier {
    /// Whether a part is switched on that shows the collector what is overwritten.
    pub(super) fn is_logging(&self) -> bool {
        let Self::Parts(parts) = self else { return false };
        parts
            .iter()
            .any(|it| it.action == Action::CallWithOld && it.tests.contains(&Test::Switch(true)))
    }
}

// A handler that touches only registers, or that stores into no existing object, runs in a simpler mode.
barrier_kinds! {
    $
    None: registers as modes::None<false>, loads as modes::None<false>;
    Ungated: registers as modes::None<false>, loads as modes::None<false>;
    Forwarding: registers as modes::None<false>, loads as Self;
    HeapCounting: registers as modes::None<false>, loads as Self;
    FullCounting: registers as Self, loads as Self;
    @gated
    ByRange: [Gate(&[Within(New), Outside(Operand::Slot), IsReference(New)], false)];
    ByCard: [Gate(&[IsReference(New)], true)];
    ByTwoHeaders: [Gate(&[IsReference(New), FieldHasAny(Holder), FieldHasNone(New)], false)];
    ByHeader: [Gate(&[IsReference(New), FieldHasAny(Holder)], false)];
    ByBitOfHolder: [Gate(&[IsReference(New), BitIsSet(Holder)], false)];
    ByBitOfAnyHolder: [Gate(&[BitIsSet(Holder)], false)];
    ByBitOfSlot: [Gate(&[BitIsSet(Operand::Slot), EitherIsReference], false)];
    BySwitch: [Gate(&[Switch, IsReference(Operand::Old)], false)];
    BySwitchAndBytes: [
        Gate(&[Switch, IsReference(Operand::Old)], false),
        Gate(&[IsReference(New), ByteHasAny(Holder), ByteHasAny(New)], false),
    ];
}

impl BarrierKind {
    /// The kind of pause that its slow path may cause, and the name of that path's time between pauses.
    pub(super) fn slow_path(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::FullCounting => Some(("cascade", "free")),
            Self::HeapCounting => Some(("zero-count-table", "free")),
            Self::Forwarding => Some(("barrier-copy", "copy")),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BarrierShape {
    pub kind: BarrierKind,
    /// Whether each operation is tallied.
    pub is_probed: bool,
}

impl BarrierShape {
    /// Whether the barrier must see every store into the stack, and every slot that goes out of use.
    #[inline(always)]
    pub const fn covers_stack(self) -> bool {
        matches!(self.kind, BarrierKind::FullCounting)
    }

    /// Added to the two links of a frame. Where the barrier sees them, they must not look like objects.
    #[inline(always)]
    pub const fn link_tag(self) -> u64 {
        self.covers_stack() as u64
    }

    #[inline(always)]
    pub const fn counts_heap(self) -> bool {
        matches!(self.kind, BarrierKind::FullCounting | BarrierKind::HeapCounting)
    }
}

/// A shape as a type, so that a function can be compiled once for each.
pub(crate) trait StaticShape: 'static {
    const SHAPE: BarrierShape;
    /// The mode for code that touches only the stack.
    type Registers: StaticShape;
    /// The mode for code that reads objects or makes them in line, but changes none.
    type Loads: StaticShape;
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u64,
    bytes: u64,
}

impl Span {
    fn of(range: Range<Address>) -> Self {
        Self { start: range.start.0 as u64, bytes: (range.end.0 - range.start.0) as u64 }
    }

    #[inline(always)]
    fn contains(self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }
}

/// A [`Barrier`] laid out for the code that runs it.
pub(super) struct Parameters {
    pub shape: BarrierShape,
    /// The references that send a load to the collector.
    watched: Span,
    ceiling: u32,
    /// The count that never falls, or one that no header can hold.
    stuck: u32,
    programs: [Program; Part::MOST],
    program_count: usize,
}

/// Where native code finds the parameters, in bytes from the start of the heap's state.
pub(crate) mod offsets {
    use std::mem::offset_of;

    use super::{Program, Step};
    use crate::heap::Heap;

    /// A start and a length.
    pub const WATCHED: [usize; 2] =
        [offset_of!(Heap, barrier.watched.start), offset_of!(Heap, barrier.watched.bytes)];
    pub const CEILING: usize = offset_of!(Heap, barrier.ceiling);
    pub const STUCK: usize = offset_of!(Heap, barrier.stuck);

    /// The base and the extent of one step of one part.
    pub fn step(program: usize, step: usize) -> [usize; 2] {
        let program = offset_of!(Heap, barrier.programs) + program * size_of::<Program>();
        let step = program + offset_of!(Program, steps) + step * size_of::<Step>();
        [step + offset_of!(Step, base), step + offset_of!(Step, extent)]
    }
}

impl Parameters {
    pub fn new(barrier: Barrier, is_probed: bool) -> Self {
        let of_kind = |kind| Self {
            shape: BarrierShape { kind, is_probed: is_probed && kind != BarrierKind::None },
            watched: Span::default(),
            ceiling: 0,
            stuck: 0,
            programs: [Program::UNUSED; Part::MOST],
            program_count: 0,
        };
        let of_parts = |parts: &[Part]| {
            assert!(parts.len() <= Part::MOST, "a barrier has too many parts");
            let mut programs = [Program::UNUSED; Part::MOST];
            programs
                .iter_mut()
                .zip(parts)
                .for_each(|(program, part)| *program = Program::new(part));
            // Only that kind keeps tallies.
            let kind = if is_probed {
                BarrierKind::Ungated
            } else {
                BarrierKind::opening(&programs[..parts.len()])
            };
            Self { programs, program_count: parts.len(), ..of_kind(kind) }
        };
        match barrier {
            Barrier::None => of_kind(BarrierKind::None),
            Barrier::Remembering { young, watched } => {
                let tests = [
                    Test::Within(New, watched),
                    Test::Outside(Operand::Slot, young),
                    Test::IsReference(New),
                ];
                of_parts(&[Part::after(tests, Action::Call)])
            }
            Barrier::Parts(parts) => of_parts(&parts),
            Barrier::Forwarding { from_space } => {
                Self { watched: Span::of(from_space), ..of_kind(BarrierKind::Forwarding) }
            }
            Barrier::Counting { ceiling, sticky, counts_stack } => {
                let stuck = if sticky { ceiling } else { Header::MAX_FIELD + 1 };
                Self {
                    ceiling,
                    stuck,
                    ..of_kind(if counts_stack {
                        BarrierKind::FullCounting
                    } else {
                        BarrierKind::HeapCounting
                    })
                }
            }
        }
    }

    /// All linked code and machine code has the first barrier built in, apart from a few numbers.
    pub fn renew(&mut self, barrier: Barrier) {
        let now = Self::new(barrier, self.shape.is_probed);
        let (first, second) = (self.shape.kind, now.shape.kind);
        assert!(
            first == second,
            "the collector has changed its barrier from {first:?} to {second:?}"
        );
        let mut pairs = self.programs.iter().zip(&now.programs).take(self.program_count);
        assert!(
            self.program_count == now.program_count
                && pairs.all(|(first, second)| second.has_code_of(first)),
            "the collector has changed its barrier in more than its ranges and switches"
        );
        *self = now;
    }
}

/// What the barrier did, while probes are on.
#[derive(Default)]
pub(super) struct Tallies {
    checks: Cell<u64>,
    calls: Cell<u64>,
    increments: Cell<u64>,
    decrements: Cell<u64>,
}

#[inline(always)]
fn tally(shape: BarrierShape, count: &Cell<u64>) {
    if shape.is_probed {
        count.update(|count| count + 1);
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn shape(&self) -> BarrierShape {
        self.barrier.shape
    }

    /// Reads a slot of an object.
    #[inline(always)]
    pub(crate) fn load(&self, shape: BarrierShape, slot: Slot) -> Value {
        if self.must_forward(shape, slot) { self.forward(slot) } else { slot.get() }
    }

    /// As `load`, outside the handlers.
    #[inline]
    pub(crate) fn read(&self, slot: Slot) -> Value {
        self.load(self.shape(), slot)
    }

    #[inline(always)]
    pub(crate) fn must_forward(&self, shape: BarrierShape, slot: Slot) -> bool {
        shape.kind == BarrierKind::Forwarding && {
            tally(shape, &self.tallies.checks);
            self.barrier.watched.contains(slot.get().bits()) && slot.get().address().is_some()
        }
    }

    /// Points the slot to the copy of its object.
    #[cold]
    #[inline(never)]
    pub(crate) fn forward(&self, slot: Slot) -> Value {
        tally(self.shape(), &self.tallies.calls);
        let Some(object) = slot.get().as_object() else { return slot.get() };
        let is_long = object.header().forwarded().is_none() && object.extent().words >= PAUSE_WORDS;
        let copy = Value::from_address(match is_long || self.timesheet.barrier.is_due() {
            true => self.forward_timed(object.address(), is_long),
            false => self.collector.forward(object.address()),
        });
        slot.overwrite(copy);
        copy
    }

    #[cold]
    #[inline(never)]
    fn forward_timed(&self, object: Address, is_long: bool) -> Address {
        if self.timesheet.is_paused.get() {
            self.timesheet.barrier.skip();
            self.collector.forward(object)
        } else if is_long {
            let (stop, copy) = (self.start_pause(), self.collector.forward(object));
            self.end_other_pause(stop, "barrier-copy", Cause::Barrier);
            copy
        } else {
            let (start, copy) = (Meter::start(), self.collector.forward(object));
            self.timesheet.barrier.stop(start);
            copy
        }
    }

    /// Whether the program must not be given this address, because the object is being moved.
    pub(super) fn is_in_from_space(&self, object: Address) -> bool {
        self.shape().kind == BarrierKind::Forwarding
            && self.barrier.watched.contains(object.0 as u64)
    }

    /// Reads a run of slots.
    #[inline(always)]
    pub(crate) fn load_all(
        &self,
        run: Elements,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        if self.shape().kind == BarrierKind::Forwarding {
            run.slots().for_each(|slot| _ = self.load(self.shape(), slot));
        }
        run.slots().map(Slot::get)
    }

    /// Stores into an object.
    #[inline(always)]
    pub(crate) fn store(&mut self, shape: BarrierShape, field: Field, value: Value) {
        if !self.try_store(shape, field, value) {
            self.finish_store(shape, field, value);
        }
    }

    /// As `store`, outside the handlers.
    #[inline(never)]
    pub(crate) fn write(&mut self, field: Field, value: Value) {
        fn store<M: StaticShape>(heap: &mut Heap, field: Field, value: Value) {
            heap.store(M::SHAPE, field, value);
        }
        in_mode!(self.shape(), store(self, field, value));
    }

    /// The usual case of a store. If it answers false it has done nothing, and `finish_store` must follow.
    #[inline(always)]
    pub(crate) fn try_store(&mut self, shape: BarrierShape, field: Field, value: Value) -> bool {
        if shape.kind.has_parts() {
            return self.store_unless_gated(shape, field, value);
        }
        self.store_counted(shape, field.slot, value);
        true
    }

    /// Stores into a slot whose reference counts, if any do.
    #[inline(always)]
    pub(super) fn store_counted(&mut self, shape: BarrierShape, slot: Slot, value: Value) {
        // Retaining first keeps alive a value that only the old one referred to.
        self.retain(shape, value);
        let old = if shape.counts_heap() { slot.get() } else { Value::NIL };
        slot.overwrite(value);
        self.release(shape, old);
    }

    /// Stores into a register or a global.
    #[inline(always)]
    pub(crate) fn store_root(&mut self, shape: BarrierShape, slot: Slot, value: Value) {
        if shape.covers_stack() {
            self.store_counted(shape, slot, value)
        } else {
            slot.overwrite(value)
        }
    }

    /// As `store_root`, for an immediate or a reference that has been counted already.
    #[inline(always)]
    pub(crate) fn store_retained(&mut self, shape: BarrierShape, slot: Slot, value: Value) {
        let old = if shape.covers_stack() { slot.get() } else { Value::NIL };
        slot.overwrite(value);
        self.release(shape, old);
    }

    /// Where the stack is counted, releases a slot of it that is no longer needed.
    #[inline(always)]
    pub(crate) fn clear(&mut self, shape: BarrierShape, slot: Slot) {
        if slot.get().address().is_some() {
            self.store_retained(shape, slot, Value::NIL);
        }
    }

    /// Keeps a value alive while the slots of the stack that have it are vacated. It must then go to
    /// `store_retained`.
    #[inline(always)]
    pub(crate) fn hold(&mut self, shape: BarrierShape, value: Value) {
        if shape.covers_stack() {
            self.retain(shape, value);
        }
    }

    /// Gives up a value that has been held.
    #[inline(always)]
    pub(crate) fn let_go(&mut self, shape: BarrierShape, value: Value) {
        if shape.covers_stack() {
            self.release(shape, value);
        }
    }

    /// Tells the barrier that slots of the stack are no longer in use.
    #[inline(always)]
    pub(crate) fn vacate(&mut self, shape: BarrierShape, slots: impl Iterator<Item = Slot>) {
        if shape.covers_stack() {
            // A closure might not be inlined, and would then keep a return from ending in a jump.
            for slot in slots {
                self.clear(shape, slot);
            }
        }
    }

    /// Stores into a slot of a new object, which holds no value yet.
    #[inline(always)]
    pub(crate) fn initialize(&mut self, field: Field, value: Value) {
        self.initialize_young(self.shape(), field.slot, value);
        if self.shape().kind.has_parts() && !self.was_allocated_in_line(field.holder) {
            self.note_first_value(field, value);
        }
    }

    /// As `initialize`, for an object that was allocated in line.
    #[inline(always)]
    pub(crate) fn initialize_young(&mut self, shape: BarrierShape, slot: Slot, value: Value) {
        self.retain(shape, value);
        slot.overwrite(value);
    }

    /// Copies a run of slots to one of the same length in `holder`. They may overlap.
    pub(crate) fn copy(&mut self, from: Elements, holder: Object, to: Elements) {
        fn store_each<M: StaticShape>(
            heap: &mut Heap,
            from: Elements,
            holder: Object,
            to: Elements,
        ) {
            let goes_down = to.get(0).map(Slot::address) < from.get(0).map(Slot::address);
            let pairs = from.slots().zip(to.slots());
            let store = |(from, slot): (Slot, Slot)| {
                heap.store(M::SHAPE, Field { holder, slot }, from.get())
            };
            if goes_down { pairs.for_each(store) } else { pairs.rev().for_each(store) }
        }
        let Some((first, last)) = to.slots().next().zip(to.slots().next_back()) else { return };
        _ = self.load_all(from);
        let [first, last] = [first, last].map(|slot| Field { holder, slot });
        if self.shape().counts_heap() || !self.ignores_stores_into(first, last) {
            in_mode!(self.shape(), store_each(self, from, holder, to));
        } else if self.is_concurrent {
            to.publish_from(from);
        } else {
            to.overwrite_from(from);
        }
    }

    #[inline(always)]
    pub(crate) fn retain(&mut self, shape: BarrierShape, value: Value) {
        if let (true, Some(object)) = (shape.counts_heap(), value.as_object()) {
            tally(shape, &self.tallies.increments);
            let header = object.header();
            if header.field() != self.barrier.ceiling {
                object.set_header(header.field_plus(1));
            } else if header.field() != self.barrier.stuck {
                self.count_overflows(object);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, shape: BarrierShape, value: Value) {
        // A slot of the stack that was never written is zero.
        if let (true, Some(object), 1..) = (shape.counts_heap(), value.as_object(), value.bits()) {
            tally(shape, &self.tallies.decrements);
            let header = object.header();
            if header.field() == self.barrier.stuck {
                return;
            }
            if header.field() == 1 {
                self.count_runs_out(object);
            } else {
                object.set_header(header.field_plus(-1));
            }
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn count_overflows(&mut self, object: Object) {
        self.collector.count_overflows(object.address());
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn count_runs_out(&mut self, object: Object) {
        let is_timed = self.timesheet.barrier.is_due();
        if if is_timed { self.release_timed(object) } else { self.release_briefly(object) } {
            self.finish_release();
        }
    }

    #[inline(always)]
    fn release_briefly(&mut self, object: Object) -> bool {
        let free_lists = &mut self.allocators[self.active].free_lists;
        self.collector.release_briefly(free_lists, object.address())
    }

    #[cold]
    #[inline(never)]
    fn release_timed(&mut self, object: Object) -> bool {
        let (start, has_stopped) = (Meter::start(), self.release_briefly(object));
        let meter = &self.timesheet.barrier;
        if self.timesheet.is_paused.get() {
            meter.skip()
        } else {
            meter.stop(start)
        }
        has_stopped
    }

    #[cold]
    #[inline(never)]
    fn finish_release(&mut self) {
        let stop = (!self.timesheet.is_paused.get()).then(|| self.start_pause());
        let (words, kind) =
            self.collector.finish_release(&mut self.allocators[self.active].free_lists);
        match stop {
            Some(stop) if words >= PAUSE_WORDS => self.end_other_pause(stop, kind, Cause::Barrier),
            Some(stop) => {
                self.timesheet.barrier.add(stop.since.elapsed().as_nanos() as i64);
                self.timesheet.is_paused.set(false);
                self.timesheet.laps.end_pause(None);
            }
            None => {}
        }
    }

    pub(crate) fn report_barrier(&self, counters: &mut Counters) {
        let Tallies { checks, calls, increments, decrements } = &self.tallies;
        let named = match self.shape().kind {
            _ if !self.shape().is_probed => return,
            BarrierKind::HeapCounting | BarrierKind::FullCounting => [
                ("count_increments", increments.get()),
                ("count_decrements", decrements.get() + self.collector.decrements_in_freeing()),
            ],
            _ => [("barrier_checks", checks.get()), ("barrier_calls", calls.get())],
        };
        counters.extend(named.map(|(name, count)| (name.to_owned(), count)));
    }
}
