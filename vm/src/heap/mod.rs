//! Layer 5: allocation, barriers and roots, and the trait that a collector implements.
//!
//! The heap owns the collector, and is the only layer that calls it. It knows nothing of classes but
//! their indices, and nothing of frames: when it collects, it is handed the stack's slots.
//!
#![doc = include_str!("writing_a_collector.md")]

mod allocation;
mod barrier;
mod census;
mod collector;
mod exhaustion;
mod laps;
mod memory;
mod root;
mod safepoint;
mod shared;
mod timesheet;
mod trap;
mod verify;
mod visited;
mod walk;
mod watch;
mod weak;

pub use crate::object::{Address, Extent, Format, Header, WORD};
pub(crate) use allocation::offsets as allocator_offsets;
pub use barrier::{Action, Barrier, Operand, Part, Store, Table, Test, When};
pub(crate) use barrier::{
    BarrierKind, BarrierShape, Check, Program, StaticShape, Step, in_mode, modes,
    offsets as barrier_offsets,
};
pub(crate) use census::present;
pub use collector::{Allocator, BRIEF_WORDS, Collector, Demand, Depth, Fragments, FreeLists, Walk};
pub use exhaustion::THRASHING_RULE;
pub use laps::Laps;
pub use memory::{Edge, Mapping, Memory, Word, prefetch};
pub(crate) use root::Root;
pub use safepoint::{Attachment, SafepointRequest};
pub use shared::{Atomic, Shared};
pub(crate) use timesheet::PauseStart;
pub use timesheet::{Cause, Pause};
pub(crate) use trap::{Outcome, Reason, Trap};
pub(crate) use verify::Names;
pub use verify::take_unfinished_collection;
pub(crate) use walk::Pass;
pub use watch::{Act, Freeing, Space, witness};
pub(crate) use watch::{Deed, Followed, Moving, Recorder, SlotOf};
pub use weak::{RootKind, Roots};

use crate::base::{Counters, Options, Tier, block_of};
use crate::object::{Collected, Object, Slot, Value};

#[repr(C)]
pub(crate) struct Heap {
    /// Allocation in line uses the first. While objects are counted or stress is on, the collector
    /// fills the second instead, so every allocation takes the slow path and the fast one needs no
    /// test.
    allocators: [Allocator; 2],
    active: usize,
    /// Whether the second is active only until the collector has had the safepoint that it asked for.
    is_closed: bool,
    safepoint: SafepointRequest,
    is_concurrent: bool,
    barrier: barrier::Parameters,
    collector: Box<dyn Collector>,
    roots: Vec<Root>,
    /// Their objects hold nothing and cannot `become:`, so only a collection need look at them.
    inert_roots: Vec<Root>,
    weak: weak::WeakTable,
    pub census: Option<census::Census>,
    tallies: barrier::Tallies,
    collections_by_cause: [u64; 4],
    ledger: allocation::Ledger,
    effort: exhaustion::Effort,
    stack_slots_scanned: u64,
    last_hash: u32,
    verifier: Option<Box<verify::Verifier>>,
    pub timesheet: timesheet::Timesheet,
    pub collections: u64,
    /// Whether the budget is less than usual, because the system would reserve no more.
    pub is_cut_short: bool,
    pub recorder: Option<std::rc::Rc<Recorder>>,
}

impl Heap {
    pub fn new(mut collector: Box<dyn Collector>, options: &Options) -> Self {
        let (safepoint, mut recorder) = (SafepointRequest::default(), None);
        if options.record && options.probes {
            let watched = Recorder::wrap(collector, options.tier == Tier::Interpreter);
            (collector, recorder) = (watched.0, Some(watched.1));
        }
        let is_in_step = options.in_step || options.probes;
        collector.attach(Attachment { safepoint: safepoint.clone(), is_in_step });
        let barrier = barrier::Parameters::new(collector.barrier(), options.probes);
        Self {
            timesheet: timesheet::Timesheet::new(
                barrier.shape.kind.slow_path().map(|path| path.0),
                options.log,
            ),
            allocators: Default::default(),
            active: usize::from(options.probes || options.gc_stress.is_some()),
            is_closed: false,
            safepoint,
            is_concurrent: collector.is_concurrent(),
            barrier,
            collector,
            roots: Vec::new(),
            inert_roots: Vec::new(),
            weak: Default::default(),
            // Allocation looks for a recorder only where it has found a census.
            census: recorder.as_ref().map(|_| Default::default()),
            tallies: Default::default(),
            collections_by_cause: [0; 4],
            ledger: allocation::Ledger::new(options.gc_stress, options.stress_seed),
            verifier: verify::Verifier::for_options(options),
            effort: Default::default(),
            stack_slots_scanned: 0,
            last_hash: 0,
            collections: 0,
            is_cut_short: false,
            recorder,
        }
    }

    pub fn new_root(&mut self) -> Root {
        self.roots.push(Root::unbound());
        self.roots[self.roots.len() - 1].clone()
    }

    /// A root that holds a class's object for good.
    pub fn new_class_root(&mut self, class: Object) -> Root {
        let (root, is_inert) = (Root::unbound(), class.header().named_slots() == 0);
        self.set_root(&root, class.value());
        if is_inert { &mut self.inert_roots } else { &mut self.roots }.push(root.clone());
        root
    }

    pub fn inert_slots(&self) -> impl Iterator<Item = Slot> {
        self.inert_roots.iter().map(Root::slot)
    }

    /// Lets go of the roots that nothing but the heap holds.
    pub fn drop_unused_roots(&mut self) {
        for root in self.roots.extract_if(.., |root| !root.is_shared()).collect::<Vec<_>>() {
            self.set_root(&root, Value::NIL);
        }
    }

    /// The memory of the roots and of the weak table.
    pub fn side_bytes(&self) -> usize {
        (self.roots.len() + self.inert_roots.len())
            * (size_of::<Root>() + block_of::<[Value; 3]>(1))
            + self.weak.bytes()
    }

    pub fn set_root(&mut self, root: &Root, value: Value) {
        self.store_root(self.shape(), root.slot(), value);
    }

    /// Hashes are given out in the order in which they are asked for, so runs repeat.
    pub fn identity_hash(&mut self, object: Object) -> u32 {
        while object.header().hash() == 0 {
            // An odd step visits every hash once before any comes again.
            self.last_hash = (self.last_hash + 648_055) & Header::MAX_HASH;
            object.publish_header(object.header().with_hash(self.last_hash));
        }
        object.header().hash()
    }

    pub fn touch(&mut self) {
        self.collector.touch();
    }

    pub fn limit(&self) -> u64 {
        self.collector.limit()
    }

    pub fn used_bytes(&self) -> u64 {
        (self.collector.used_words(&self.allocators[self.active]) * WORD) as u64
    }

    /// The slots that refer to objects, among `stack` and the heap's own roots.
    pub fn references(&self, mut stack: Vec<Slot>) -> Vec<Slot> {
        stack.extend(self.inert_slots());
        self.active_references(stack)
    }

    /// As `references`, without the inert roots.
    fn active_references(&self, mut stack: Vec<Slot>) -> Vec<Slot> {
        stack.extend(self.roots.iter().map(Root::slot));
        stack.retain(|slot| slot.get().address().is_some());
        stack
    }

    /// The slots of the wanted kinds that refer to objects, and where each kind ends among them.
    fn root_slots(
        &self,
        stack: Vec<Slot>,
        is_wanted: impl Fn(RootKind) -> bool,
    ) -> (Vec<Slot>, [usize; 3]) {
        let is_reference = |slot: &Slot| slot.get().address().is_some();
        let mut slots = stack;
        let ends = RootKind::ALL.map(|kind| {
            match kind {
                RootKind::Stack if is_wanted(kind) => slots.retain(is_reference),
                RootKind::Stack => slots.clear(),
                _ if !is_wanted(kind) => {}
                RootKind::Global => {
                    slots.extend(self.roots.iter().map(Root::slot).filter(is_reference))
                }
                RootKind::Class => slots.extend(self.inert_slots()),
            }
            slots.len()
        });
        (slots, ends)
    }

    /// A copy of all roots, which changes nothing.
    fn all_roots(&self, stack: Vec<Slot>) -> Roots {
        let (slots, ends) = self.root_slots(stack, |_| true);
        let weak = self.weak_slots().map(|slot| slot.get().address()).collect();
        Roots::new(&slots, ends, weak, Default::default())
    }

    pub fn needs_stack(&self, demand: Demand) -> bool {
        self.collector.needs_roots(RootKind::Stack, demand.depth)
    }

    pub fn frees_all_garbage(&self) -> bool {
        self.collector.frees_all_garbage()
    }

    /// Collects, given the live slots of the stack, and ends the pause. Answers its kind.
    pub fn collect(
        &mut self,
        stack: Vec<Slot>,
        cause: Cause,
        demand: Demand,
        stop: PauseStart,
    ) -> &'static str {
        self.stack_slots_scanned += stack.len() as u64;
        self.answer_safepoint_request();
        let (slots, ends) =
            self.root_slots(stack, |kind| self.collector.needs_roots(kind, demand.depth));
        let mut roots = self.lend_weak_table(&slots, ends);
        self.timesheet.laps.end_phase(laps::ROOTS);
        let entered = stop.since.elapsed();
        let kind = self.with_collector(|collector, allocator| {
            collector.collect(allocator, &mut roots, demand)
        });
        let in_collector = stop.since.elapsed() - entered;
        self.timesheet.laps.end_phase(laps::UNNAMED);
        assert!(
            roots.strong.len() == slots.len(),
            "the collector has added or removed strong roots"
        );
        slots
            .iter()
            .zip(roots.strong)
            .for_each(|(slot, object)| slot.overwrite(Value::from_address(object)));
        self.barrier.renew(self.collector.barrier());
        self.take_back_weak_table(roots.weak, roots.table);
        if cause == Cause::Allocation {
            let used = self.used_bytes();
            let forced = self.collector.forced_work(kind, used as usize / WORD) * WORD;
            self.effort.add(if demand.depth > Depth::Usual { used } else { forced as u64 }, used);
        }

        self.collections += 1;
        self.collections_by_cause[cause as usize] += 1;
        let duration = self.end_pause(stop, kind, cause);
        self.timesheet.add_to_phase(laps::ROOTS, duration - in_collector);
        kind
    }

    pub fn report(&self, counters: &mut Counters, probes: bool) {
        counters.insert("bytes_allocated".into(), self.bytes_allocated());
        counters.insert("collections".into(), self.collections);
        counters
            .insert("freed_bytes".into(), self.bytes_allocated().saturating_sub(self.used_bytes()));
        counters.insert("stack_slots_scanned".into(), self.stack_slots_scanned);
        counters.insert("weak_roots_scanned".into(), self.weak.scanned);
        for cause in [Cause::Allocation, Cause::Explicit, Cause::Stress, Cause::Collector] {
            counters.insert(
                format!("collections_for_{cause}"),
                self.collections_by_cause[cause as usize],
            );
        }
        if probes {
            counters.insert("objects_allocated".into(), self.ledger.objects);
        }
        self.collector.report(&self.allocators[self.active], counters);
        self.timesheet.report(self.shape().kind.slow_path().map(|path| path.1), counters);
    }
}

impl Collected for Heap {}
