//! The interpreter's side of `somlab watch` and of `--log`.
//!
//! A recorded run has probes, so each send comes here before its guard runs. Misses come through a
//! [stand-in](misses) for the strategy. No other run gets here but at a collection or a change to a class.

mod excerpts;
mod guards;
mod misses;
mod narration;
mod scene;
mod site_steps;
mod story;

use std::fmt::Display;

use super::Interpreter;
use super::dispatch::{Dispatch, Site};
use super::raw::{Frame, Ip};
use super::safepoint::Safepoint;
use crate::base::recording::Recording;
use crate::classes::Event;
use crate::heap::Cause;
use crate::object::ClassId;
use crate::runtime::Runtime;

#[derive(Default)]
pub(super) struct Watcher {
    excerpts: excerpts::Excerpts,
    sites: guards::SiteWatch,
    /// These two are there if the interpreter alone runs a recorded program.
    site_steps: Option<site_steps::SiteSteps>,
    story: Option<story::Teller>,
}

impl Watcher {
    /// If the run needs one. Answers the strategy that the VM is to call.
    pub fn attach(
        runtime: &Runtime,
        strategy: Box<dyn Dispatch>,
    ) -> (Option<Box<Self>>, Box<dyn Dispatch>) {
        let is_detailed = runtime.heap.recorder.as_ref().is_some_and(|it| it.is_detailed());
        if !is_detailed && !runtime.heap.timesheet.log.sites {
            return (None, strategy);
        }
        let (site_steps, story) = is_detailed.then(Default::default).unzip();
        (
            Some(Box::new(Self { site_steps, story, ..Self::default() })),
            Box::new(misses::Watched(strategy)),
        )
    }
}

impl Interpreter {
    fn with_watcher<T>(&mut self, work: impl FnOnce(&mut Watcher, &Self) -> T) -> Option<T> {
        let mut watcher = self.watcher.take()?;
        let answer = work(&mut watcher, self);
        self.watcher = Some(watcher);
        Some(answer)
    }

    fn with_story(&mut self, work: impl FnOnce(&mut story::Teller, scene::Stage)) {
        self.with_watcher(|Watcher { story, excerpts, .. }, vm| {
            if let Some((teller, recorder)) =
                story.as_mut().zip(vm.runtime.heap.recorder.as_deref())
                && !teller.is_over()
            {
                work(teller, scene::Stage { vm, recorder, excerpts });
            }
        });
    }

    /// A line for `--log native`.
    #[inline]
    pub(crate) fn log_native<T: Display>(&self, line: impl FnOnce(&Self) -> T) {
        if self.runtime.heap.timesheet.log.native {
            self.runtime.heap.timesheet.log_line("native", line(self));
        }
    }

    /// The send has been counted, and its guard is about to run.
    #[inline(never)]
    pub(super) fn watch_send(&mut self, ip: Ip, frame: Frame) {
        let Some(recorder) = &self.runtime.heap.recorder else { return };
        recorder.set_sends(self.tallies.sends);
        self.with_story(|teller, stage| {
            let operands = stage.vm.send_at(ip).operand_registers().map(|it| frame.slot(it));
            teller.look(stage, Some(Safepoint { ip, frame, window: 0 }), operands.collect());
        });
        let class = ClassId::of(frame.get(ip.operand(1)));
        self.with_watcher(|watcher, vm| watcher.note_send(vm, ip, class));
    }

    /// Runs `collect`, which makes one collection.
    #[cold]
    #[inline(never)]
    pub(super) fn watch_collection<T>(
        &mut self,
        at: Safepoint,
        cause: Cause,
        collect: impl FnOnce(&mut Self) -> T,
    ) -> T {
        // What a counting collector frees at that must not be taken for the collection's work.
        self.release_dead_slots(at);
        self.with_story(|teller, stage| teller.look(stage, Some(at), Vec::new()));
        self.runtime.heap.announce_collection(cause);
        let outcome = collect(self);
        self.with_story(|teller, stage| teller.tell_of_collection(stage, at, cause));
        outcome
    }

    /// Comes before anything that may unlink sites: those that the `cause` may affect, or else any.
    #[inline(always)]
    pub(super) fn suspect_sites(&mut self, cause: Option<&Event>) {
        if self.watcher.is_some() {
            self.with_watcher(|watcher, vm| watcher.sites.suspect(vm, cause));
        }
    }

    /// Comes after that. Without a `cause`, code has been freed.
    #[inline(always)]
    pub(super) fn review_sites(&mut self, cause: Option<&Event>) {
        if self.watcher.is_some() {
            self.with_watcher(|watcher, vm| watcher.note_invalidations(vm, cause));
        }
    }

    pub(super) fn forget_watched_site(&mut self, site: Site) {
        self.with_watcher(|watcher, _| watcher.forget_site(site));
    }

    /// What has been recorded, if anything is.
    pub(crate) fn finish_recording(&mut self) -> Option<Recording> {
        self.with_story(|teller, stage| teller.look(stage, None, Vec::new()));
        let recorder = self.runtime.heap.recorder.clone()?;
        let mut map = self.runtime.heap.finish_map(&recorder);
        recorder.stop_detail();
        let cells = map.frames.iter().flat_map(|frame| frame.cells.values());
        for class in cells.filter(|cell| cell.bytes > 0).map(|cell| cell.class) {
            map.classes
                .entry(class)
                .or_insert_with(|| self.name_of_allocated(ClassId(class)).to_owned());
        }
        let parts = self.with_watcher(|watcher, vm| {
            let story = watcher.story.take().map(story::Teller::finish).unwrap_or_default();
            let steps = watcher.site_steps.take();
            let sites = steps
                .map(|it| it.finish(vm, &watcher.sites, recorder.moment()))
                .unwrap_or_default();
            let positions = story.steps.iter().filter_map(|step| step.position);
            let used = positions.chain(sites.sites.values().map(|site| site.position));
            let excerpts = watcher.excerpts.select(used.map(|position| position.excerpt));
            (story, sites, excerpts)
        });
        let (story, sites, excerpts) = parts.unwrap_or_default();
        Some(Recording { map, story, sites, excerpts })
    }
}
