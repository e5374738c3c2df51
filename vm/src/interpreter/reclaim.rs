//! Frees the methods that no class has any more, with their code, call sites and literals.
//!
//! A replaced method lives on while a frame runs it, a closure has one of its blocks, or the program
//! holds it as a value. Only a trace of the heap can tell, so one is made when as much code has been
//! made since the last as the heap and the living code take. The trace changes nothing in the heap.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::dispatch::Site;
use super::raw::{Ip, Step, entry_of};
use super::safepoint::Safepoint;
use super::{CodeId, Interpreter};
use crate::compiler::Op;
use crate::heap::Cause;
use crate::object::{ClassId, MethodId, Object, Value};

/// Less than this is not worth a trace.
const LEAST_GARBAGE_BYTES: usize = 1 << 20;

/// Something that native code, or other code, keeps alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Used {
    Method(MethodId),
    Code(CodeId),
}

impl Interpreter {
    /// For an instruction that may have left methods behind. `answer` is not on the stack yet.
    pub(super) fn reclaim_code_if_due(&mut self, at: Option<Safepoint>, answer: Value) {
        let (now, before) = (self.runtime.classes.footprint.methods, self.bytes_after_reclaiming);
        let worth = (before + self.runtime.heap.used_bytes() as usize).max(LEAST_GARBAGE_BYTES);
        self.report_side_bytes();
        let is_pressing = self.runtime.classes.is_near_footprint_limit()
            && now > before + 4 * LEAST_GARBAGE_BYTES;
        // A profile names its sites by their addresses.
        if (now > before + worth || is_pressing) && self.profiler.is_none() {
            let stop = self.runtime.heap.start_pause();
            self.reclamations += 1;
            self.thaw_all_in_place();
            let live = self.live_code(at, answer);
            self.free_all_but(&live);
            self.bytes_after_reclaiming = self.runtime.classes.footprint.methods;
            self.runtime.heap.end_other_pause(stop, "code", Cause::Program);
        }
    }

    fn live_code(&self, at: Option<Safepoint>, answer: Value) -> FxHashSet<Used> {
        let mut pending: Vec<_> =
            self.runtime.classes.installed_methods().map(Used::Method).collect();
        let frames = at.iter().flat_map(|at| self.callers(at.ip, at.frame));
        pending.extend(frames.filter_map(|Step(ip, _)| self.code_at(ip.address())).map(Used::Code));
        let stack = at.map(|at| self.live_slots(at)).unwrap_or_default();
        pending.extend(answer.as_method().map(Used::Method));
        self.runtime.heap.visit_reachable(stack, |value| {
            pending.extend(value.as_method().map(Used::Method));
            match (ClassId::of(value), value.as_object()) {
                (ClassId::STACK, Some(saved)) => pending.extend(self.code_of_saved_frames(saved)),
                (class, _) if class.is_closure() => {
                    pending.extend(self.code_at(entry_of(value).address()).map(Used::Code));
                }
                _ => {}
            }
        });

        let mut live = FxHashSet::default();
        while let Some(used) = pending.pop() {
            match used {
                _ if !live.insert(used) => {}
                Used::Method(method) => {
                    pending.extend(self.code.methods[method].code.map(Used::Code))
                }
                Used::Code(code) => self.add_uses_of(code, &mut pending),
            }
        }
        live
    }

    /// A link is an instruction's address tagged as an integer. An integer that only looks like one
    /// keeps code alive for no reason, which does no harm.
    fn code_of_saved_frames(&self, saved: Object) -> impl Iterator<Item = Used> {
        let words =
            saved.traced_slots().slots().map(|slot| slot.get()).filter(|it| it.is_integer());
        words.filter_map(|word| self.code_at(Ip::address_in(word))).map(Used::Code)
    }

    /// The unit that a frame runs if it stands at `address`, which may be any number.
    fn code_at(&self, address: usize) -> Option<CodeId> {
        self.native
            .stubs
            .at(address)
            .map(|stub| stub.unit)
            .or_else(|| self.code.containing(address))
    }

    fn add_uses_of(&self, id: CodeId, pending: &mut Vec<Used>) {
        let code = &self.code[id];
        pending.push(Used::Method(code.method));
        pending.extend(code.guarded.map(Used::Code));
        for (op, label) in code.bytecode.ops.iter().zip(0..) {
            if let Op::Closure { .. } = op {
                pending.extend(self.code.of_closure(code.ip(label).block_entry()).map(Used::Code));
            }
        }
        self.jit.iter().for_each(|jit| jit.add_uses_of(id, pending));
    }

    fn free_all_but(&mut self, live: &FxHashSet<Used>) {
        let is_live = |id: CodeId| live.contains(&Used::Code(id));
        self.before_freeing_code(None);
        self.with_jit(|jit, vm| jit.free_code_unless(vm, &is_live));
        let dead: Vec<_> = self.code.ids().into_iter().filter(|&id| !is_live(id)).collect();
        let mut has_forgotten = true;
        for id in dead {
            for send in self.code[id].sends().collect::<Vec<_>>() {
                let (site, selector) = (send.site(), send.selector());
                has_forgotten &= self.with_strategy(|it, _| it.forget_site(site, selector));
                self.free_site(site);
            }
            let code = self.code.units.remove(id.index());
            self.runtime.classes.footprint.methods -= code.bytes;
            let holder = self.runtime.classes[code.method].holder;
            self.code.by_class.entry(holder).or_default().remove(&id);
        }
        self.code.by_address.retain(|_, &mut id| is_live(id));
        self.site_index.recent.retain(|&site| self.sites.all[site].is_recent);
        self.forget_freed_blocks();
        if !has_forgotten {
            self.unlink_all();
            self.review_sites(None);
        }

        let is_live = |id: MethodId| live.contains(&Used::Method(id));
        self.code.literals.retain(|&(method, _), _| is_live(method));
        self.unlink_methods_unless(is_live);
        let freed = self.runtime.classes.free_methods_unless(is_live);
        self.epochs.end(freed.iter().map(|method| method.0));
        for (id, method) in freed {
            self.code.methods[id] = Default::default();
            self.runtime.host.methods.remove(&id);
            self.runtime.classes.footprint.methods -= method.bytes;
            // A copy that an upgrade has made shares the bindings.
            if Rc::strong_count(&method.bindings) == 1 {
                method
                    .bindings
                    .iter()
                    .for_each(|(_, private)| _ = self.runtime.globals.remove(private));
            }
        }
        self.runtime.heap.drop_unused_roots();
    }

    fn free_site(&mut self, site: Site) {
        self.forget_watched_site(site);
        self.remove_from_index(site);
        self.sites.all[site] = self.vacant_site();
        self.sites.free.push(site);
    }

    /// Among others, the native tier must not guess at a block that is gone.
    fn forget_freed_blocks(&mut self) {
        let exists = |entry| self.code.by_address.contains_key(&Ip::address_in(entry));
        self.runtime.block_arities.retain(|&entry, _| exists(entry));
        self.runtime.block_places.retain(|&entry, _| exists(entry));
        for feedback in self.sites.all.values_mut().filter_map(|site| site.feedback.as_mut()) {
            feedback.keep_blocks(exists);
        }
    }
}
