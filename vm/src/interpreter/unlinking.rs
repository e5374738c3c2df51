//! Finds the call sites that a change to a class makes stale.
//!
//! An inline cache may relink at every send, so linking only puts a site on a list. What the site
//! depends on is worked out when a class next changes.

use super::Interpreter;
use super::dispatch::Site;
use super::sites::CallSite;
use crate::classes::{Assumption, Dependents};
use crate::object::MethodId;

#[derive(Default)]
pub(crate) struct SiteIndex {
    /// The sites that have been given a case since a class last changed.
    pub recent: Vec<Site>,
    dependents: Dependents<Site>,
}

impl SiteIndex {
    pub fn bytes(&self) -> usize {
        self.dependents.bytes()
    }
}

impl Interpreter {
    /// Brings the index up to date. It must see the dictionaries as the sites' lookups did.
    fn index_recent_sites(&mut self) {
        for id in std::mem::take(&mut self.site_index.recent) {
            self.remove_from_index(id);
            let site = &mut self.sites.all[id];
            let selector = site.ip.selector().symbol();
            let of_case = |class| self.runtime.classes.lookup_assumptions(class, selector);
            site.assumptions = site.case_classes().flat_map(of_case).collect();
            site.is_recent = false;
            self.site_index.dependents.add(id, site.assumptions.iter().copied());
        }
    }

    pub(super) fn remove_from_index(&mut self, id: Site) {
        let assumptions = std::mem::take(&mut self.sites.all[id].assumptions);
        self.site_index.dependents.remove(id, assumptions);
    }

    pub(crate) fn unlink_dependents(&mut self, broken: &[Assumption]) {
        self.index_recent_sites();
        for &assumption in broken {
            for id in self.site_index.dependents.take(assumption) {
                self.remove_from_index(id);
                self.sites.all[id].unlink(self.runtime.options.probes);
            }
        }
    }

    /// A strategy that has not forgotten a replaced method must still not lead to its freed code.
    pub(super) fn unlink_methods_unless(&mut self, is_live: impl Fn(MethodId) -> bool) {
        self.table.keep_methods(&is_live);
        for site in self.sites.all.values_mut().filter(|site| !site.case_methods().all(&is_live)) {
            site.unlink(self.runtime.options.probes);
        }
    }

    pub(crate) fn unlink_all(&mut self) {
        self.suspect_sites(None);
        let unlink = |site: &mut CallSite| {
            site.unlink(self.runtime.options.probes);
            (site.assumptions, site.is_recent) = Default::default();
        };
        self.sites.all.values_mut().for_each(unlink);
        self.site_index = SiteIndex::default();
        self.table.clear();
        self.with_strategy(|strategy, _| strategy.invalidate());
    }
}
