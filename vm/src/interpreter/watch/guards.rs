//! What a site's guard holds, under any strategy, and which guards a change to a class has emptied.

use std::collections::BTreeMap;

use crate::base::recording::SiteTotals;
use crate::classes::{Assumption, Event};
use crate::interpreter::Interpreter;
use crate::interpreter::dispatch::Site;
use crate::interpreter::sites::GuardKind;
use crate::object::ClassId;

const MOST_CLASSES: usize = 64;

/// A site that has sent.
#[derive(Default)]
pub(super) struct Seen {
    /// The first few for which it has missed or hit.
    pub classes: Vec<ClassId>,
    pub misses: u64,
}

#[derive(Default)]
pub(super) struct SiteWatch {
    seen: Vec<Option<Seen>>,
    /// What these held before the change that is under way, by the index of the site.
    suspects: BTreeMap<u32, Vec<ClassId>>,
    pub totals: SiteTotals,
}

impl SiteWatch {
    /// Answers whether the site has met that class before.
    pub fn meet(&mut self, site: Site, class: ClassId) -> (&mut Seen, bool) {
        if self.seen.len() <= site.index() {
            self.seen.resize_with(site.index() + 1, || None);
        }
        let seen = self.seen[site.index()].get_or_insert_default();
        let is_known = seen.classes.contains(&class);
        if !is_known && seen.classes.len() < MOST_CLASSES {
            seen.classes.push(class);
        }
        (seen, is_known)
    }

    pub fn forget(&mut self, site: Site) {
        self.seen.get_mut(site.index()).map(Option::take);
    }

    /// The classes that the site's guard would pass, in the order in which it tries them. Of a
    /// table, that is those which the site has met.
    pub fn held(&self, vm: &Interpreter, id: Site) -> Vec<ClassId> {
        let site = vm.site(id);
        match (site.kind, self.seen.get(id.index())) {
            (GuardKind::Hashed | GuardKind::Displaced, Some(Some(seen))) => {
                let met = seen.classes.iter().copied();
                met.filter(|&class| vm.linked_at(site.ip, class).is_some()).collect()
            }
            _ => site.case_classes().collect(),
        }
    }

    #[cold]
    pub fn suspect(&mut self, vm: &Interpreter, cause: Option<&Event>) {
        let selector = match cause {
            Some(Event::Lookups(change)) => change.selectors().map(|it| it[0].symbol()),
            Some(Event::InlinedControl) | None => None,
            Some(_) => return,
        };
        for site in (0..).map(Site).zip(&self.seen).filter(|it| it.1.is_some()).map(|it| it.0) {
            if selector.is_none_or(|it| vm.site(site).ip.selector().symbol() == it) {
                let held = self.held(vm, site);
                self.suspects.entry(site.0).or_insert(held);
            }
        }
    }

    /// The suspects that have lost a class, each with those that it has lost.
    pub fn take_invalidated(&mut self, vm: &Interpreter) -> Vec<(Site, Vec<ClassId>)> {
        let losses = std::mem::take(&mut self.suspects).into_iter().map(|(site, mut lost)| {
            let held = self.held(vm, Site(site));
            lost.retain(|class| !held.contains(class));
            (Site(site), lost)
        });
        let invalidated = Vec::from_iter(losses.filter(|it| !it.1.is_empty()));
        self.totals.3 += invalidated.len() as u64;
        invalidated
    }
}

/// What has changed, as the start of a sentence.
pub(super) fn describe_change(vm: &Interpreter, cause: Option<&Event>) -> String {
    let classes = &vm.runtime.classes;
    let Some(Event::Lookups(change)) = cause else {
        return match cause {
            Some(_) => "The VM starts to compile all methods anew".to_owned(),
            None => "Replaced methods have been freed".to_owned(),
        };
    };
    let mut names = Vec::new();
    for broken in change.broken_assumptions() {
        match broken {
            Assumption::Entry(class, selector) => {
                let (class, selector) = (classes.class_name(class), classes.symbols.text(selector));
                return format!(
                    "The method `{class}>>{selector}` has been added, replaced or removed"
                );
            }
            Assumption::Dispatch(class) => names.push(format!("`{}`", classes.class_name(class))),
            _ => {}
        }
    }
    names.sort();
    format!("The way in which methods are found has changed for {}", crate::base::listed(names))
}
