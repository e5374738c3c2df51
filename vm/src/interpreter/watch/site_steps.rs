//! Chooses which sends of the program become steps of the recording, and keeps those few.
//!
//! The first sends are a step each. After them, so are the first few links of each site, and invalidations.
//! All other sends show in the totals of the next step, and regular ticks see to it that there is one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use rustc_hash::FxHashMap;

use super::excerpts::{Excerpts, class_name, is_written};
use super::guards::SiteWatch;
use crate::base::counted;
use crate::base::recording::{CallSite, Moment, Outcome, SiteState, SiteStep, SiteTotals, Sites};
use crate::interpreter::Interpreter;
use crate::interpreter::dispatch::Site;
use crate::interpreter::sites::GuardKind;

const SENDS_SHOWN_SINGLY: u64 = 200;
const MISSES_SHOWN_OF_A_SITE: u64 = 6;
const MOST_SINGLE_STEPS: usize = 900;
/// They have an allowance of their own, since they often come late.
const MOST_INVALIDATIONS: usize = 100;
const MOST_TICKS: usize = 100;
const MOST_STATES: usize = 100_000;
const MOST_SITES_FOLLOWED: usize = 4000;
const MOST_SITES_KEPT: usize = 300;
const MOST_CLASSES_NAMED: usize = 8;

/// A place in the source. It may have been compiled more than once, and stands for the site that sent last.
struct Entry {
    call: CallSite,
    site: Option<Site>,
    totals: SiteTotals,
    /// As of the last step.
    state: SiteState,
}

#[derive(Default)]
pub(super) struct SiteSteps {
    entries: Vec<Entry>,
    by_position: FxHashMap<(usize, usize), usize>,
    /// For each site that has sent, its entry if it has one.
    by_site: Vec<Option<Option<usize>>>,
    unfollowed: usize,
    /// Each with its number among the ticks, if it is one.
    steps: Vec<(SiteStep, Option<u64>)>,
    /// The states that went with ticks that have been dropped, and that no later step has taken over.
    unseen: BTreeMap<usize, SiteState>,
    own: SiteTotals,
    states: usize,
    singles: usize,
    invalidations: usize,
    /// A tick comes at each multiple of two to this many sends of the program's.
    tick_shift: u32,
}

impl SiteSteps {
    fn entry_of(&self, site: Site) -> Option<usize> {
        *self.by_site.get(site.index())?.as_ref()?
    }

    pub fn forget(&mut self, site: Site) {
        if let Some(entry) = self.entry_of(site) {
            self.entries[entry].site.take_if(|it| *it == site);
        }
        self.by_site.get_mut(site.index()).map(Option::take);
    }

    pub fn count_send(&mut self, vm: &Interpreter, site: Site, excerpts: &mut Excerpts) {
        if self.by_site.len() <= site.index() {
            self.by_site.resize(site.index() + 1, None);
        }
        if self.by_site[site.index()].is_none() {
            self.by_site[site.index()] = Some(self.add_entry(vm, site, excerpts));
        }
        if let Some(entry) = self.entry_of(site) {
            self.entries[entry].site = Some(site);
            self.entries[entry].totals.0 += 1;
            self.own.0 += 1;
        }
    }

    fn add_entry(
        &mut self,
        vm: &Interpreter,
        site: Site,
        excerpts: &mut Excerpts,
    ) -> Option<usize> {
        let site = vm.site(site);
        let code = Some(&vm.code[site.code]).filter(|_| is_written(vm, site))?;
        let position = excerpts.position(vm, code, site.op as usize);
        let Some(position) = position.filter(|_| self.entries.len() < MOST_SITES_FOLLOWED) else {
            self.unfollowed += 1;
            return None;
        };
        Some(*self.by_position.entry((position.excerpt, position.offset)).or_insert_with(|| {
            let selector = vm.runtime.classes.symbols.text(site.ip.selector().symbol()).to_owned();
            let (call, (totals, state)) = (CallSite { position, selector }, Default::default());
            self.entries.push(Entry { call, site: None, totals, state });
            self.entries.len() - 1
        }))
    }

    /// A send at the one site has been served, or else the sites have been invalidated.
    pub fn note(
        &mut self,
        vm: &Interpreter,
        watch: &SiteWatch,
        outcome: Outcome,
        sites: &[Site],
        sentence: impl FnOnce() -> String,
    ) {
        let mut misses_here = None;
        for &site in sites {
            let Some(entry) = self.entry_of(site) else { continue };
            for totals in [&mut self.own, &mut self.entries[entry].totals] {
                totals.1 += u64::from(matches!(outcome, Outcome::Miss | Outcome::Link));
                totals.2 += u64::from(outcome == Outcome::Link);
                totals.3 += u64::from(outcome == Outcome::Invalidation);
            }
            misses_here = Some(self.entries[entry].totals.1);
        }
        let Some(misses) = misses_here else { return };
        let is_single = self.states < MOST_STATES
            && match outcome {
                Outcome::Invalidation => self.invalidations < MOST_INVALIDATIONS,
                _ if self.own.0 <= SENDS_SHOWN_SINGLY => true,
                _ if self.singles >= MOST_SINGLE_STEPS => false,
                Outcome::Link => misses <= MISSES_SHOWN_OF_A_SITE,
                _ => outcome == Outcome::Miss && misses == 1,
            };
        let moment = || vm.runtime.heap.recorder.as_ref().map(|it| it.moment()).unwrap_or_default();
        if is_single {
            *if outcome == Outcome::Invalidation {
                &mut self.invalidations
            } else {
                &mut self.singles
            } += 1;
            let subjects = sites.iter().filter_map(|&site| self.entry_of(site)).collect();
            let step = SiteStep {
                outcome,
                subjects,
                sentence: sentence(),
                ..self.take_stock(vm, watch, moment())
            };
            self.steps.push((step, None));
        } else if outcome != Outcome::Invalidation && self.own.0.trailing_zeros() >= self.tick_shift
        {
            let step = self.take_stock(vm, watch, moment());
            self.steps.push((step, Some(self.own.0)));
            self.thin();
        }
    }

    fn take_stock(&mut self, vm: &Interpreter, watch: &SiteWatch, moment: Moment) -> SiteStep {
        let mut states = take(&mut self.unseen);
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let Some(site) = entry.site else { continue };
            // A table changes under sites that do nothing.
            let shares_table =
                matches!(vm.site(site).kind, GuardKind::Hashed | GuardKind::Displaced);
            if entry.totals == entry.state.2
                && !shares_table
                && entry.state.0 == vm.site(site).state()
            {
                continue;
            }
            let held = watch.held(vm, site);
            let name = |&class| class_name(vm, class);
            let mut names = Vec::from_iter(held.iter().take(MOST_CLASSES_NAMED).map(name));
            names.extend((held.len() > names.len()).then(|| "…".to_owned()));
            let state = SiteState(vm.site(site).state(), names, entry.totals);
            if state != entry.state {
                states.insert(index, state.clone());
                entry.state = state;
            }
        }
        self.states += states.len();
        let (sentence, subjects) = Default::default();
        SiteStep {
            moment,
            outcome: Outcome::Run,
            sentence,
            subjects,
            states,
            totals: watch.totals,
            own: self.own,
        }
    }

    /// Keeps the steps that are wanted. The states of each other go to the next that is kept.
    fn retain(&mut self, is_wanted: impl Fn(&SiteStep, Option<u64>) -> bool) {
        let mut unseen = BTreeMap::new();
        self.steps.retain_mut(|(step, tick)| {
            unseen.append(&mut step.states);
            is_wanted(step, *tick).then(|| step.states = take(&mut unseen)).is_some()
        });
        unseen.append(&mut self.unseen);
        self.unseen = unseen;
        self.states = self.steps.iter().map(|it| it.0.states.len()).sum();
    }

    fn thin(&mut self) {
        while self.steps.len() - self.singles - self.invalidations > MOST_TICKS {
            self.tick_shift += 1;
            let shift = self.tick_shift;
            self.retain(|_, tick| tick.is_none_or(|tick| tick.trailing_zeros() >= shift));
        }
    }

    /// The entries of the methods that have missed and sent the most, as far as there is room.
    fn busiest(&self) -> BTreeSet<usize> {
        let mut methods = BTreeMap::<usize, ((u64, u64), Vec<usize>)>::new();
        for (index, Entry { call, totals, .. }) in self.entries.iter().enumerate() {
            let ((troubles, sends), entries) = methods.entry(call.position.excerpt).or_default();
            // Every site misses once.
            *troubles += totals.1.saturating_sub(1) + totals.3;
            *sends += totals.0;
            entries.push(index);
        }
        let mut methods = Vec::from_iter(methods.into_values());
        methods.sort_by_key(|it| Reverse(it.0));
        methods.into_iter().flat_map(|it| it.1).take(MOST_SITES_KEPT).collect()
    }

    pub fn finish(mut self, vm: &Interpreter, watch: &SiteWatch, moment: Moment) -> Sites {
        let (last, kept) = (self.take_stock(vm, watch, moment), self.busiest());
        self.steps.push((last, None));
        self.retain(|step, _| {
            step.outcome == Outcome::Run || step.subjects.iter().any(|it| kept.contains(it))
        });
        let (mut steps, mut earlier) =
            (Vec::from_iter(self.steps.into_iter().map(|it| it.0)), SiteTotals::default());
        let count = steps.len();
        for (index, step) in steps.iter_mut().enumerate() {
            step.states.retain(|site, _| kept.contains(site));
            step.subjects.retain(|site| kept.contains(site));
            let unshown = describe_unshown(step, std::mem::replace(&mut earlier, step.own));
            let end = (index + 1 == count).then_some("The program has ended.");
            let parts =
                [unshown.as_deref(), Some(&*step.sentence).filter(|it| !it.is_empty()), end];
            step.sentence = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        }
        let left_out = self.unfollowed + self.entries.len() - kept.len();
        let sites =
            kept.into_iter().map(|index| (index, self.entries[index].call.clone())).collect();
        Sites { sites, steps, left_out }
    }
}

/// The sends since the step before, but for the one that this step is about.
fn describe_unshown(step: &SiteStep, earlier: SiteTotals) -> Option<String> {
    let is_miss = matches!(step.outcome, Outcome::Miss | Outcome::Link);
    let sends = step.own.0 - earlier.0 - u64::from(is_miss || step.outcome == Outcome::Hit);
    let misses = match step.own.1 - earlier.1 - u64::from(is_miss) {
        0 => "no miss".to_owned(),
        misses => counted(misses, "miss"),
    };
    let then = if step.outcome == Outcome::Run { "." } else { ". Then:" };
    (sends > 0).then(|| {
        format!("The program's methods make {}, with {misses}{then}", counted(sends, "send"))
    })
}
