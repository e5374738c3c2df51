//! The instruments for call sites, hot methods and allocation sites.
//!
//! Stacks are sampled by a count of steps, not by a timer. A step is a send, a loop turn or a call.
//! So a profile repeats exactly, and the cost of the instruments does not show in it.

mod survey;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use self::survey::Surveyor;
use super::raw::{Frame, Ip};
use super::safepoint::Safepoint;
use super::{CodeId, Interpreter};
use crate::base::profile::{Activations, AllocationSite, CallSite, Place, Profile};
use crate::classes::Body;
use crate::object::{ClassId, MethodId};

/// A prime, so that it does not fall in step with a loop.
const STEPS_BETWEEN_SAMPLES: u64 = 101;
/// Of a deeper stack, only the innermost frames are kept.
const MAX_SAMPLED_FRAMES: usize = 128;

#[derive(Default)]
pub(super) struct Profiler {
    sends: FxHashMap<(Ip, ClassId), u64>,
    misses: FxHashMap<Ip, u64>,
    /// Objects and bytes.
    allocations: FxHashMap<(Ip, ClassId), (u64, u64)>,
    sizes: BTreeMap<u64, u64>,
    stacks: FxHashMap<Vec<CodeId>, u64>,
    activations: Activations,
    /// The frames of methods that have made no closure yet.
    plain_frames: BTreeSet<Frame>,
    steps: u64,
    /// While the latest instruction is in Smalltalk-80's `new`, the send of `new`, which says more of an allocation.
    client: Option<Ip>,
    /// The instruction that is charged with whatever has happened since it was noted.
    latest: Option<Ip>,
    misses_so_far: u64,
    /// With one, only `sends` of the above is kept.
    surveyor: Option<Surveyor>,
}

impl Interpreter {
    /// Starts the instruments. It needs probes, and does nothing without them.
    pub(crate) fn start_profile(&mut self) {
        if self.runtime.options.probes {
            self.profiler =
                Some(Profiler { misses_so_far: self.tallies.misses, ..Profiler::default() }.into());
            self.runtime.heap.census = Some(Default::default());
            self.count_steps();
            self.stop_compiling();
        }
    }

    #[inline(always)]
    pub(super) fn note_instruction(&mut self, ip: Option<Ip>) {
        if self.profiler.is_some() {
            self.charge_latest(ip);
        }
    }

    /// Charges the instruction noted last, and notes another.
    #[inline(never)]
    fn charge_latest(&mut self, ip: Option<Ip>) {
        let (Some(profiler), Some(census)) = (&mut self.profiler, &mut self.runtime.heap.census)
        else {
            return;
        };
        if let Some(surveyor) = &mut profiler.surveyor {
            census.log.drain(..).for_each(|kind| *surveyor.objects.entry(kind).or_default() += 1);
            return;
        }
        let Some(latest) = std::mem::replace(&mut profiler.latest, ip).or(ip) else { return };
        if self.tallies.misses > profiler.misses_so_far {
            *profiler.misses.entry(latest).or_default() +=
                self.tallies.misses - profiler.misses_so_far;
            profiler.misses_so_far = self.tallies.misses;
        }
        let latest = profiler.client.take().unwrap_or(latest);
        for (class, bytes) in census.log.drain(..) {
            let total = profiler.allocations.entry((latest, class)).or_default();
            *total = (total.0 + 1, total.1 + bytes);
            *profiler.sizes.entry(bytes).or_default() += 1;
        }
    }

    #[inline(never)]
    pub(super) fn profile_send(&mut self, ip: Ip, frame: Frame) {
        self.note_instruction(Some(ip));
        let class = ClassId::of(frame.get(ip.operand(1)));
        if self.is_surveying() {
            self.survey_send(ip, class);
            return self.profile_step(ip, frame);
        }
        let method = self.source_method_at(ip, class);
        let is_in_new =
            self.runtime.classes[self.code[self.site(ip.site()).code].method].sends_directly;
        let client =
            is_in_new.then(|| self.callers(ip, frame).nth(1)).flatten().map(|caller| caller.0);
        let client = client.filter(|send| self.code.op_at(send.address()).is_some());
        if let Some(profiler) = &mut self.profiler {
            profiler.client = client;
            *profiler.sends.entry((ip, class)).or_default() += 1;
            let callee = frame.above(ip.window());
            if method.is_some() {
                profiler.activations.methods += 1;
                profiler.plain_frames.insert(callee);
            } else {
                profiler.plain_frames.remove(&callee);
            }
        }
        self.profile_step(ip, frame);
    }

    /// What the send finds for a receiver of `class`, if that is written in Smalltalk.
    fn source_method_at(&mut self, ip: Ip, class: ClassId) -> Option<MethodId> {
        let method =
            self.runtime.classes.walk(self.key_at(ip.site(), class).class, ip.selector().symbol());
        method.filter(|&method| matches!(self.runtime.classes[method].body, Body::Source(_)))
    }

    pub(super) fn profile_closure(&mut self, frame: Frame) {
        if let Some(profiler) = &mut self.profiler {
            profiler.activations.closures += 1;
            profiler.activations.with_closure += u64::from(profiler.plain_frames.remove(&frame));
        }
    }

    /// The instruction is a send whose window is not filled yet.
    #[inline(never)]
    pub(super) fn profile_step(&mut self, ip: Ip, frame: Frame) {
        if self.runtime.heap.is_census_due() {
            let mut stack = self.live_slots(Safepoint { ip, frame, window: 0 });
            stack.extend(self.send_at(ip).operand_registers().map(|register| frame.slot(register)));
            match self.is_surveying() {
                true => self.weigh_heap(stack),
                false => self.runtime.heap.take_census(stack),
            }
        }
        if self.is_surveying() {
            return;
        }
        let Some(mut profiler) = self.profiler.take() else { return };
        profiler.steps += 1;
        if profiler.steps.is_multiple_of(STEPS_BETWEEN_SAMPLES) {
            let frames = self.senders(ip, frame).take(MAX_SAMPLED_FRAMES);
            *profiler
                .stacks
                .entry(frames.map(|frame| self.locate(frame.code.ip(0)).0).collect())
                .or_default() += 1;
        }
        self.profiler = Some(profiler);
    }

    fn place(&self, ip: Ip) -> Place {
        let (id, op) = self.locate(ip);
        self.place_of(id, op)
    }

    pub(super) fn place_of(&self, id: CodeId, op: usize) -> Place {
        let source = &self.code[id].unit.syntax.source;
        let (line, column) = source.line_and_column(self.code[id].bytecode.notes[op].position);
        Place { method: self.unit_name(id), file: source.name.clone(), line, column }
    }

    /// What the instruments have found so far. One place in the source may have been compiled more
    /// than once, and is listed once.
    pub(crate) fn profile(&mut self) -> Profile {
        self.note_instruction(None);
        self.runtime.heap.take_census(Vec::new());
        let (Some(profiler), Some(census)) = (&self.profiler, &self.runtime.heap.census) else {
            return Profile::default();
        };

        let mut stacks = BTreeMap::new();
        for (frames, count) in &profiler.stacks {
            *stacks
                .entry(frames.iter().rev().map(|&code| self.unit_name(code)).collect())
                .or_default() += count;
        }
        let mut allocations = BTreeMap::<_, (u64, u64)>::new();
        for (&(ip, class), (objects, bytes)) in &profiler.allocations {
            let class = self.name_of_allocated(class);
            let total = allocations.entry((self.place(ip), class.to_owned())).or_default();
            *total = (total.0 + objects, total.1 + bytes);
        }
        let allocations = allocations.into_iter().map(|((place, class), (objects, bytes))| {
            AllocationSite { place, class, objects, bytes }
        });
        let mut allocation_sites: Vec<_> = allocations.collect();
        allocation_sites.sort_by_key(|site| Reverse(site.bytes));

        let (sizes, lifetimes, survivors) =
            (profiler.sizes.clone(), census.lifetimes.clone(), census.survivors());
        Profile {
            call_sites: self.call_sites(profiler),
            allocation_sites,
            stacks,
            sizes,
            lifetimes,
            survivors,
            activations: profiler.activations,
            references: census.references,
        }
    }

    pub(super) fn name_of_allocated(&self, class: ClassId) -> &str {
        match class {
            ClassId::CELL => "(cell)",
            ClassId::STACK => "(saved stack)",
            _ => self.runtime.classes.class_name(class),
        }
    }

    fn call_sites(&self, profiler: &Profiler) -> Vec<CallSite> {
        let mut sends: Vec<_> = profiler.sends.iter().collect();
        sends.sort_by_key(|((ip, class), _)| (ip.site().index(), *class));
        let mut sites = BTreeMap::<Place, CallSite>::new();
        for by_class in sends.chunk_by(|left, right| left.0.0 == right.0.0) {
            let ip = by_class[0].0.0;
            let site = sites.entry(self.place(ip)).or_default();
            site.selector = self.runtime.classes.symbols.text(ip.selector().symbol()).to_owned();
            site.state = self.site(ip.site()).state();
            site.misses += profiler.misses.get(&ip).unwrap_or(&0);
            for &(&(_, class), &count) in by_class {
                site.sends += count;
                match site
                    .receivers
                    .iter_mut()
                    .find(|receiver| receiver.0 == self.runtime.classes.class_name(class))
                {
                    Some(receiver) => receiver.1 += count,
                    None => site
                        .receivers
                        .push((self.runtime.classes.class_name(class).to_owned(), count)),
                }
            }
            site.receivers.sort_by_key(|receiver| Reverse(receiver.1));
        }
        let mut sites: Vec<_> =
            sites.into_iter().map(|(place, site)| CallSite { place, ..site }).collect();
        sites.sort_by_key(|site| Reverse(site.sends));
        sites
    }
}
