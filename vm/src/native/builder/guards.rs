//! A send that stays a send. Its guard is the one that the dispatch strategy gave the site, and
//! reads the same cases or the same table as the interpreter's, so the code outlives relinking.
//! Once the site has a guard of another kind, a helper notices and has the code compiled again.
//!
//! In translated code, a hit on a case that the site has had is one comparison and a direct call, as
//! in Deutsch and Schiffman's system. They rewrote the code on each miss. Today that would empty the
//! processor's pipeline, so the code has a call for each method, and a miss rewrites a word of data.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::{OFTEN, RARELY};
use super::sends::Message;
use super::{Builder, Path};
use crate::classes::{Body, Key};
use crate::interpreter::sites::GuardKind;
use crate::interpreter::tiering::feedback::{Link, ValueType};
use crate::interpreter::tiering::{Feedback, Target};
use crate::native::graph::{Condition, Id, Op, Site, Test, Type};
use crate::native::helpers::helper;
use crate::object::{ClassId, MethodId};

impl Builder<'_> {
    pub(super) fn guarded_send(&mut self, message: Message) -> Path {
        let class = match self.site().super_start {
            Some(start) => self.bits(start.0 as usize),
            None => self.emit(Op::ClassOf, &message.operands[..1], Type::Bits),
        };
        if !self.optimizes {
            if self.vm.runtime.options.probes {
                let send = self.bits(self.ip().address());
                self.emit(Op::Helper(helper!(count_send)), &[send, class], Type::Void);
            }
            // The interpreter would count the send again.
            self.note_effect();
            self.linked_methods(class, &message)?;
        }
        let site = self.describe_site(&message);
        self.graph.sites.push(site);
        let method =
            self.emit(Op::FindMethod(self.graph.sites.len() as u32 - 1), &[class], Type::Bits);
        if !self.optimizes {
            self.expected_methods(method, &message)?;
        }
        let expects = self.expects() && !self.feedback().is_megamorphic;
        self.call(Target::Found { expects }, &message, Some(method))
    }

    fn describe_site(&self, message: &Message) -> Site {
        let kind = match self.site().kind {
            GuardKind::Unprepared => self.vm.native.usual_guard,
            kind => kind,
        };
        Site {
            send: self.ip().address(),
            feedback: std::ptr::from_ref(self.feedback()).expose_provenance(),
            selector: message.selector,
            kind,
            cases: self.feedback().cases.length,
            expects: self.expects(),
        }
    }

    fn expects(&self) -> bool {
        !self.optimizes && self.request.expects
    }

    /// The methods that the site has met, each with the type that led to it, commonest first.
    fn seen_methods(&self, message: &Message) -> Vec<(ValueType, ClassId, MethodId)> {
        let with_method = |(ty, _): (ValueType, u32)| {
            let class = self.site().super_start.unwrap_or(ty.class());
            let method =
                self.vm.runtime.classes.known_method(Key { class, selector: message.selector })?;
            Some((ty, class, method))
        };
        self.seen_types().into_iter().filter_map(with_method).collect()
    }

    pub(super) fn has_source(&self, method: MethodId) -> bool {
        matches!(self.vm.runtime.classes[method].body, Body::Source(_))
    }

    /// Runs the method if `condition` holds. One with a source serves any receiver.
    fn call_if(
        &mut self,
        condition: Condition,
        (ty, method): (ValueType, MethodId),
        failing_share: f32,
        message: &Message,
    ) -> Path {
        self.attempt(failing_share, |b, other| {
            b.require(condition, other)?;
            if !b.has_source(method) {
                b.check(message.operands[0], Type::Of(ty), other)?;
            }
            b.call_method(method, message.clone())
        })
    }

    /// The hits of a site that has cases.
    fn linked_methods(&mut self, class: Id, message: &Message) -> Path {
        let (links, case_count) = (self.feedback().links, self.feedback().cases.length);
        let seen = self.seen_methods(message);
        let mut hits: Vec<(usize, ValueType, MethodId)> = Vec::new();
        for &(ty, class, method) in &seen {
            // A site with one case may have had each of its methods there in turn.
            let place = match case_count {
                1 => Some(0),
                _ => links.iter().position(|&link| link == Link::new(class, method)),
            };
            let is_new = |&place: &usize| match self.has_source(method) {
                true => !hits.iter().any(|hit| (hit.0, hit.2) == (place, method)),
                false => self.vm.runs_in_line(method),
            };
            hits.extend(place.filter(is_new).map(|place| (place, ty, method)));
        }
        hits.sort_by_key(|hit| hit.0);
        let has_relinked =
            seen.iter().any(|&(_, class, method)| !links.contains(&Link::new(class, method)));
        let feedback = std::ptr::from_ref(self.feedback()).expose_provenance();
        for (index, &(place, ty, method)) in hits.iter().enumerate() {
            let link = feedback + offset_of!(Feedback, links) + place * size_of::<Link>();
            let is_hit = Condition::new(Test::HitsLink(link, method), &[class], true);
            let share = if index + 1 == hits.len() && !has_relinked { RARELY } else { OFTEN };
            self.call_if(is_hit, (ty, method), share, message)?;
        }
        Ok(())
    }

    /// After its guard, the interpreter runs some methods in line. So does this, for those that the
    /// site has met.
    fn expected_methods(&mut self, found: Id, message: &Message) -> Path {
        let mut for_any_receiver = Vec::new();
        for (ty, _, method) in self.seen_methods(message) {
            if self.vm.runs_in_line(method) && !for_any_receiver.contains(&method) {
                for_any_receiver.extend(self.has_source(method).then_some(method));
                let is_expected =
                    Condition::compare(IntCC::Equal, found, self.bits(method.0 as usize));
                self.call_if(is_expected, (ty, method), OFTEN, message)?;
            }
        }
        Ok(())
    }
}
