//! A send whose receiver is not known: a test for each type that the site has seen, commonest first.

use super::checks::{Otherwise, RARELY};
use super::sends::Message;
use super::{Builder, Path};
use crate::interpreter::tiering::feedback::ValueType;
use crate::native::graph::{Condition, Id, Op, Type};
use crate::native::speculation::Speculation;
use crate::object::MethodId;

/// A type with this share of the sends gets a copy of its method, in which `self` is known.
const OWN_COPY: f32 = 0.3;
/// At a megamorphic site, a test is worth making for this share of the sends.
const WORTH_A_TEST: f32 = 0.2;

/// Receivers that go the same way.
struct Case {
    types: Vec<ValueType>,
    method: MethodId,
    share: f32,
}

impl Builder<'_> {
    /// Rare types that have one method share its code.
    fn cases(&mut self, message: &Message) -> Vec<Case> {
        let (seen, mut cases) = (self.seen_types(), Vec::<Case>::new());
        let counts = seen.iter().map(|it| it.1).chain([self.feedback().unlisted_receivers]);
        let total: f32 = counts.map(|count| count as f32).sum();
        let (mut common, start) = (0, self.site().super_start);
        for (ty, count) in seen {
            let Some(method) = self.look_up(start.unwrap_or(ty.class()), message.selector) else {
                continue;
            };
            let share = count as f32 / total;
            common += usize::from(share >= OWN_COPY);
            let can_share = share < OWN_COPY && self.has_source(method);
            match cases.iter_mut().skip(common).find(|it| can_share && it.method == method) {
                Some(case) => {
                    case.types.push(ty);
                    case.share += share;
                }
                None => cases.push(Case { types: vec![ty], method, share }),
            }
        }
        let is_megamorphic = self.feedback().is_megamorphic;
        cases.retain(|it| {
            !is_megamorphic || it.share >= WORTH_A_TEST * (it.types.len() as f32).sqrt()
        });
        cases.sort_by(|left, right| right.share.total_cmp(&left.share));
        cases
    }

    /// Goes on only if the value has one of the types. Answers the node that stands for it from here on.
    fn check_any(&mut self, value: Id, types: &[ValueType], others: Otherwise) -> Path<Id> {
        let is_possible = |ty: &&ValueType| !Type::Of(**ty).excludes(self.type_of(value));
        let types = Vec::from_iter(types.iter().filter(is_possible).map(|&ty| Type::Of(ty)));
        let Some((&last, earlier)) = types.split_last() else { return self.give_up(others) };
        if earlier.is_empty() {
            return self.check(value, last, others).map(|()| value);
        }
        let (met, known) = (self.new_block(1.0), self.state.types.clone());
        for &ty in earlier {
            let [is, is_not] = [0.4, 0.6].map(|share| self.new_block(share));
            self.branch(Condition::is(value, ty), is, is_not);
            self.block = is;
            self.end(Op::Jump, &[], &[met]);
            self.block = is_not;
        }
        self.check(value, last, others)?;
        self.end(Op::Jump, &[], &[met]);
        (self.block, self.state.types) = (met, known);
        Ok(self.emit(Op::Checked, &[value], earlier.iter().copied().fold(last, Type::or)))
    }

    pub(super) fn dispatch_by_cases(&mut self, message: Message) -> Path {
        let (receiver, cases, feedback) =
            (message.operands[0], self.cases(&message), self.feedback());
        // An operator may have had no real send yet, and still be known to need one.
        let has_met_all =
            !feedback.is_megamorphic && (!feedback.types.is_empty() || !feedback.is_reached());
        let is_complete = self.speculates && self.deopt_history().type_failures < 2 && has_met_all;
        let (mut types, unexpected) =
            (cases.iter().flat_map(|it| &it.types), Otherwise::Exit(Speculation::Types));
        if is_complete && types.clone().count() > 1 && types.all(|ty| !ty.is_immediate()) {
            self.check(receiver, Type::Reference, unexpected)?;
        }
        let mut rest = 1.0;
        for (index, case) in cases.iter().enumerate() {
            let send = |b: &mut Self, others| {
                let mut message = Message { share: message.share * case.share, ..message.clone() };
                message.operands[0] = b.check_any(receiver, &case.types, others)?;
                b.call_method(case.method, message)
            };
            if is_complete && index + 1 == cases.len() {
                return send(self, unexpected);
            }
            self.attempt((1.0 - case.share / rest).max(RARELY), send)?;
            rest -= case.share;
        }
        if is_complete { self.give_up(unexpected) } else { self.guarded_send(message) }
    }
}
