//! Says what each send comes to, from what the VM can see of any strategy: the site's guard before and
//! after a miss, the lookups that were made meanwhile, and the target that was answered.

use super::Watcher;
use super::excerpts::{class_name, is_written};
use super::guards::describe_change;
use crate::base::recording::Outcome;
use crate::base::{Counters, counted, listed};
use crate::classes::{Change, Event, Key, Selector};
use crate::interpreter::Interpreter;
use crate::interpreter::dispatch::{Dispatch, Linker, Site, Target};
use crate::interpreter::raw::Ip;
use crate::interpreter::sites::GuardKind;
use crate::object::{ClassId, MethodId};

/// After this many misses at a site, the log has only each that doubles their number.
const MISSES_LOGGED_SINGLY: u64 = 8;

/// Stands between the VM and a strategy, so that neither pays for being watched unless it is.
pub(super) struct Watched(pub Box<dyn Dispatch>);

/// How things stood as a miss began.
struct Before {
    kind: GuardKind,
    cases: Vec<ClassId>,
    /// Lookups, runs of a routine, and readings of a routine's answer.
    searches: [u64; 3],
}

fn searches(vm: &Interpreter) -> [u64; 3] {
    let tallies = &vm.runtime.classes.tallies;
    [tallies.lookups, tallies.routine_runs, tallies.routine_answers_read]
}

impl Dispatch for Watched {
    fn prepare(&mut self, site: Site, selector: Selector, linker: &mut Linker) {
        self.0.prepare(site, selector, linker);
    }

    fn miss(&mut self, site: Site, key: Key, linker: &mut Linker) -> Target {
        let guard = linker.0.site(site);
        let (kind, cases) = (guard.kind, guard.case_classes().collect());
        let before = Before { kind, cases, searches: searches(linker.0) };
        let target = self.0.miss(site, key, linker);
        let method = linker.0.method_of(target, key);
        linker
            .0
            .with_watcher(|watcher, vm| watcher.note_miss(vm, site, key, Some((&before, method))));
        target
    }

    fn find(&mut self, key: Key, linker: &mut Linker) -> Target {
        self.0.find(key, linker)
    }

    fn forget(&mut self, change: &Change, linker: &mut Linker) -> bool {
        self.0.forget(change, linker)
    }

    fn forget_site(&mut self, site: Site, selector: Selector) -> bool {
        self.0.forget_site(site, selector)
    }

    fn invalidate(&mut self) {
        self.0.invalidate();
    }

    fn report(&self, counters: &mut Counters) {
        self.0.report(counters);
    }
}

impl Watcher {
    pub(super) fn note_send(&mut self, vm: &Interpreter, ip: Ip, class: ClassId) {
        let Self { site_steps: Some(steps), sites, excerpts, .. } = self else { return };
        let (site, key) = (ip.site(), vm.key_at(ip.site(), class));
        sites.totals.0 += 1;
        steps.count_send(vm, site, excerpts);
        match vm.linked_at(ip, class) {
            Some(method) => {
                sites.meet(site, key.class);
                steps
                    .note(vm, sites, Outcome::Hit, &[site], || describe_hit(vm, site, key, method));
            }
            // No strategy hears of it.
            None if vm.runtime.classes.must_ask_routine(key) => self.note_miss(vm, site, key, None),
            None => {}
        }
    }

    fn note_miss(
        &mut self,
        vm: &Interpreter,
        id: Site,
        key: Key,
        served: Option<(&Before, MethodId)>,
    ) {
        let (site, (seen, has_met)) = (vm.site(id), self.sites.meet(id, key.class));
        seen.misses += 1;
        let misses = seen.misses;
        let is_link = served.is_some_and(|(before, _)| {
            before.kind != site.kind || vm.linked_at(site.ip, key.class).is_some()
        });
        self.sites.totals.1 += 1;
        self.sites.totals.2 += u64::from(is_link);
        let describe = || {
            let start = format!("{} misses", describe_send(vm, id, key));
            let Some((before, method)) = served else {
                return format!("{start}. The class has a lookup routine, which must run first.");
            };
            let (why, found) =
                (describe_failure(vm, before, has_met), describe_search(vm, key, before, method));
            format!("{start}: {why}. {found} {}", describe_linking(vm, id, key, before))
        };
        let sheet = &vm.runtime.heap.timesheet;
        let changes_kind = served.is_some_and(|(before, _)| before.kind != site.kind);
        if sheet.log.sites
            && (misses <= MISSES_LOGGED_SINGLY || misses.is_power_of_two() || changes_kind)
        {
            sheet
                .log_line("sites", format_args!("{} miss {misses}: {}", place(vm, id), describe()));
        }
        if let Some(steps) = &mut self.site_steps {
            steps.note(
                vm,
                &self.sites,
                if is_link { Outcome::Link } else { Outcome::Miss },
                &[id],
                describe,
            );
        }
    }

    #[cold]
    pub(super) fn note_invalidations(&mut self, vm: &Interpreter, cause: Option<&Event>) {
        let invalidated = self.sites.take_invalidated(vm);
        if invalidated.is_empty() {
            return;
        }
        let (sheet, change) = (&vm.runtime.heap.timesheet, describe_change(vm, cause));
        for (site, lost) in invalidated.iter().filter(|_| sheet.log.sites) {
            let (place, lost) = (place(vm, *site), names(vm, lost));
            sheet.log_line(
                "sites",
                format_args!("{place} invalidated: {change}, so the guard loses {lost}."),
            );
        }
        let Some(steps) = &mut self.site_steps else { return };
        let sites = Vec::from_iter(invalidated.iter().map(|it| it.0));
        steps.note(vm, &self.sites, Outcome::Invalidation, &sites, || {
            let own = sites.iter().filter(|&&it| is_written(vm, vm.site(it))).count();
            let sites = counted(own, "site");
            format!("{change}. That invalidates what was kept for {sites} of the program.")
        });
    }

    pub(super) fn forget_site(&mut self, site: Site) {
        self.sites.forget(site);
        self.site_steps.iter_mut().for_each(|steps| steps.forget(site));
    }
}

fn place(vm: &Interpreter, site: Site) -> String {
    let site = vm.site(site);
    let code = &vm.code[site.code];
    code.unit.syntax.source.place(code.bytecode.notes[site.op as usize].position)
}

fn names(vm: &Interpreter, classes: &[ClassId]) -> String {
    listed(classes.iter().map(|&class| format!("`{}`", class_name(vm, class))))
}

fn describe_send(vm: &Interpreter, site: Site, key: Key) -> String {
    let (selector, class) =
        (vm.runtime.classes.symbols.text(key.selector.symbol()), names(vm, &[key.class]));
    match vm.site(site).super_start {
        Some(_) => format!("`super {selector}`, which starts at {class},"),
        None if key.class.is_metaclass() => {
            format!("`{selector}` to the class {}", names(vm, &[key.class.instance_side()]))
        }
        None => format!("`{selector}` to an instance of {class}"),
    }
}

fn describe_target(vm: &Interpreter, method: MethodId) -> String {
    match method {
        MethodId::REIFY => {
            "an order to pack the send into a Message, for `dispatchMessage:`".to_owned()
        }
        MethodId::NOT_UNDERSTOOD => {
            "that there is no method, so the message is not understood".to_owned()
        }
        _ if vm.runtime.classes[method].is_wrapper => "a method made for the purpose".to_owned(),
        _ => {
            let method = &vm.runtime.classes[method];
            format!(
                "`{}>>{}`",
                class_name(vm, method.holder),
                vm.runtime.classes.symbols.text(method.selector)
            )
        }
    }
}

fn describe_hit(vm: &Interpreter, id: Site, key: Key, method: MethodId) -> String {
    let site = vm.site(id);
    let how = match (site.kind, site.case_classes().position(|class| class == key.class)) {
        (GuardKind::Hashed, _) => {
            "The shared table, searched by a hash of the class and the selector, has".to_owned()
        }
        (GuardKind::Displaced, _) => {
            "The selector's row of the table, read at the class's number, has".to_owned()
        }
        _ if site.super_start.is_some() => "It needs no comparison, and the site has".to_owned(),
        (_, index) => {
            format!("After {}, the site has", counted(index.unwrap_or(0) + 1, "comparison"))
        }
    };
    format!(
        "{} hits. {how} the answer: {}.",
        describe_send(vm, id, key),
        describe_target(vm, method)
    )
}

fn describe_failure(vm: &Interpreter, before: &Before, has_met: bool) -> String {
    match before.kind {
        GuardKind::Hashed | GuardKind::Displaced => {
            format!("the table has no entry for the pair{}", if has_met { " now" } else { "" })
        }
        _ if before.cases.is_empty() => "the site holds no class".to_owned(),
        _ => format!("the site holds only {}", names(vm, &before.cases)),
    }
}

fn describe_search(vm: &Interpreter, key: Key, before: &Before, method: MethodId) -> String {
    let ([lookups, runs, readings], target) = (searches(vm), describe_target(vm, method));
    if runs > before.searches[1] {
        format!("The class's lookup routine answers {target}.")
    } else if readings > before.searches[2] {
        format!("The class has kept its routine's answer: {target}.")
    } else if lookups > before.searches[0] {
        let path = Vec::from_iter(vm.runtime.classes.lookup_path(key.class, key.selector.symbol()));
        format!("A lookup searches {}, and finds {target}.", names(vm, &path))
    } else {
        format!("With no lookup, the strategy answers {target}.")
    }
}

fn describe_linking(vm: &Interpreter, id: Site, key: Key, before: &Before) -> String {
    let (site, class) = (vm.site(id), names(vm, &[key.class]));
    let (cases, has_class) =
        (site.case_classes().count(), vm.linked_at(site.ip, key.class).is_some());
    match site.kind {
        GuardKind::Hashed | GuardKind::Displaced if before.kind != site.kind => {
            match before.cases.len() {
                0 => "From now on the site uses the shared table.".to_owned(),
                cases => format!(
                    "The site gives up its {}, and from now on uses the shared table.",
                    counted(cases, "case")
                ),
            }
        }
        _ if !has_class => "The site's guard does not learn that.".to_owned(),
        GuardKind::Hashed | GuardKind::Displaced => "That goes into the table.".to_owned(),
        _ if cases > 1 => format!("The site adds a case for {class}, and now has {cases}."),
        _ if before.cases.is_empty() => format!("The site is linked to {class}."),
        _ => format!("The site is relinked to {class}."),
    }
}
