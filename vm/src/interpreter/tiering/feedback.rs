//! What the interpreter sees at each send, whatever the dispatch strategy keeps of it.
//!
//! To observe a send costs more than the send, so a site is only sampled: at first, and again each time that
//! its method or loop has become several times as hot. A type that the samples miss is a guess that fails.

use super::hotness::samples;
use super::loops::Loops;
use crate::base::{NativeOptions, Symbol, View};
use crate::compiler::{Domain, Form, Op, Send};
use crate::interpreter::raw::{Case, Frame, Handler, Ip, Payload, Step};
use crate::interpreter::{CodeId, Interpreter};
use crate::object::{ClassId, ENTRY_SLOT, Header, MethodId, Value};

/// A site that sees more types of receiver is left to the strategy's guard.
const MAX_TYPES: usize = 6;
/// Past this many, a site no longer tells blocks apart.
const MAX_BLOCKS: usize = 2;
/// A reflective send with more selectors or receivers than this is not seen through.
const MAX_TARGETS: usize = 4;
/// A site is observed this many times after a guess fails there.
const WATCH: u32 = 200;
/// It is observed this many times at first. A later sample has one observation for each so many turns before it, up to a limit.
const FIRST_LOOK: u32 = 2;
const TURNS_FOR_EACH: u32 = 16;
const LARGEST_SAMPLE: u32 = 100;

/// A set of values of one class that a few instructions can recognise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ValueType {
    Integer,
    Float,
    /// The other immediates, by their lowest byte.
    Special(u8),
    /// By the upper half of the header: class, format and number of slots.
    Object(Header),
    /// Perhaps only those of the block with that entry.
    Closure(ClassId, Option<Value>),
}

impl ValueType {
    #[inline]
    pub fn of(value: Value) -> Self {
        match value.as_object() {
            Some(object) => Self::of_object(object.header(), || object.named(ENTRY_SLOT).get()),
            None if value.is_integer() => Self::Integer,
            None if value.is_special() => Self::Special(value.bits() as u8),
            None => Self::Float,
        }
    }

    #[inline]
    pub fn of_object(header: Header, entry: impl FnOnce() -> Value) -> Self {
        match header.class() {
            class if class.is_closure() => Self::Closure(class, Some(entry())),
            _ => Self::Object(Header(0).with_shape_of(header)),
        }
    }

    pub fn class(self) -> ClassId {
        match self {
            Self::Integer => ClassId::INTEGER,
            Self::Float => ClassId::DOUBLE,
            Self::Special(tag) => ClassId::of(Value::from_bits(tag.into())),
            Self::Object(header) => header.class(),
            Self::Closure(class, _) => class,
        }
    }

    pub fn is_immediate(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Special(_))
    }

    /// Whether every value of the other type is of this one.
    pub fn includes(self, other: Self) -> bool {
        match (self, other) {
            (Self::Closure(class, None), Self::Closure(other, _)) => class == other,
            _ => self == other,
        }
    }
}

/// The values that have come, if they are few.
#[derive(Clone, Copy)]
pub(crate) struct SmallSet<T>([Option<T>; MAX_TARGETS + 1]);

impl<T: Copy + PartialEq> SmallSet<T> {
    const NONE: Self = Self([None; _]);

    fn add(&mut self, seen: T) {
        if let Some(slot) = self.0.iter_mut().find(|slot| slot.is_none_or(|old| old == seen)) {
            *slot = Some(seen);
        }
    }

    /// Empty if there were too many.
    pub fn all(&self) -> Vec<T> {
        self.0.into_iter().flatten().filter(|_| self.0[MAX_TARGETS].is_none()).collect()
    }
}

/// The operands for which an operator's fast path has answered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operands {
    pub two_integers: bool,
    /// For each side, whether it was an integer while the other was a double.
    pub mixed_integer: [bool; 2],
    pub float: [bool; 2],
    pub booleans: bool,
    /// Whether there were others too.
    pub others: bool,
}

/// A case of a site in one word, so that one comparison tests both its class and its method.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Link(pub u64);

impl Link {
    const NONE: Self = Self(u64::MAX);
    /// Where the halves lie, in bytes.
    pub const CLASS: usize = 0;
    pub const METHOD: usize = 4;

    #[inline]
    pub fn new(class: ClassId, method: MethodId) -> Self {
        Self(u64::from(class.0) | u64::from(method.0) << 32)
    }
}

pub(crate) struct Feedback {
    /// The site's first cases, and all of them, for its guard in native code.
    pub(crate) links: [Link; MAX_TYPES],
    pub(crate) cases: View,
    send: Send,
    /// What the instruction would run if it were not observed.
    handler: Handler,
    /// The count at which observing stops, until a guess fails here.
    watched_until: u32,
    count: u32,
    real_sends: u32,
    /// The hotness counter in whose turns it runs, once it has been sampled.
    counter: Option<Ip>,
    /// The count before the samples that tell how often it runs, the turns that those took, and when the present one began.
    unsampled: u32,
    sampled_turns: u64,
    sampled_since: u64,
    /// The signatures of the operands that came last, and which of the types that added to, if any.
    last: Option<([u64; 2], usize)>,
    /// The receivers of real sends, and how often each came.
    pub(crate) types: Vec<(ValueType, u32)>,
    pub(crate) is_megamorphic: bool,
    /// How often it has had a receiver for which that list had no room.
    pub(crate) unlisted_receivers: u32,
    pub(crate) operands: Operands,
    /// The first argument, which a reflective send makes a selector or a receiver.
    pub(crate) argument_symbols: SmallSet<Symbol>,
    pub(crate) argument_types: SmallSet<ValueType>,
}

impl Feedback {
    /// With its list of types.
    pub const BYTES: usize = size_of::<Self>() + 4 * size_of::<(ValueType, u32)>() + 32;

    pub fn new(send: Send, options: NativeOptions) -> Self {
        Self {
            links: [Link::NONE; _],
            cases: View::default(),
            send,
            handler: observe,
            watched_until: if samples(options.threshold) { FIRST_LOOK } else { WATCH },
            real_sends: 0,
            counter: None,
            unsampled: 0,
            sampled_turns: 0,
            sampled_since: 0,
            last: None,
            count: 0,
            types: Vec::new(),
            is_megamorphic: false,
            unlisted_receivers: 0,
            operands: Operands::default(),
            argument_symbols: SmallSet::NONE,
            argument_types: SmallSet::NONE,
        }
    }

    /// Takes note of the site's new guard, and stays in front of it.
    pub fn follow(&mut self, ip: Ip, cases: &[Case]) {
        self.handler = ip.handler();
        if self.is_watched() {
            ip.set_handler(observe);
        }
        let link = |index: usize| {
            cases.get(index).map_or(Link::NONE, |case| Link::new(case.class, case.method))
        };
        // Every miss of an inline cache comes here, and changes only the first.
        match self.cases.length.max(cases.len()) {
            ..=1 => self.links[0] = link(0),
            _ => self.links = std::array::from_fn(link),
        }
        self.cases = View::of(cases);
    }

    /// Forgets the blocks whose entries do not pass.
    pub fn keep_blocks(&mut self, exists: impl Fn(Value) -> bool) {
        let is_kept =
            |ty: &ValueType| !matches!(*ty, ValueType::Closure(_, Some(entry)) if !exists(entry));
        self.last = None;
        self.types.retain(|seen| is_kept(&seen.0));
        if !self.argument_types.0.iter().flatten().all(is_kept) {
            self.argument_types = SmallSet::NONE;
        }
    }

    pub(crate) fn is_reached(&self) -> bool {
        self.count > 0
    }

    /// In how many turns of its hotness counter the send runs. Where nothing tells, in all.
    pub(crate) fn share_of_turns(&self, counter: Ip) -> f32 {
        let turns = self.sampled_turns
            + if self.is_watched() { counter.hotness() - self.sampled_since } else { 0 };
        if turns == 0 {
            1.0
        } else {
            ((self.count - self.unsampled) as f32 / turns as f32).min(1.0)
        }
    }

    /// How many of an operator's sends its fast path has not answered.
    pub(crate) fn share_of_real_sends(&self) -> f32 {
        self.real_sends as f32 / self.count.max(1) as f32
    }

    fn sample(&mut self, ip: Ip, count: u32) {
        if let (Some(counter), false) = (self.counter, self.is_watched()) {
            self.sampled_since = counter.hotness();
        }
        self.watched_until = self.watched_until.max(self.count.saturating_add(count));
        ip.set_handler(observe);
    }

    fn end_sample(&mut self, ip: Ip) {
        match self.counter {
            Some(counter) => self.sampled_turns += counter.hotness() - self.sampled_since,
            None => self.unsampled = self.count,
        }
        ip.set_handler(self.handler);
    }

    fn is_watched(&self) -> bool {
        self.count < self.watched_until
    }

    fn watch_again(&mut self, ip: Ip) {
        if !self.is_watched() {
            // What comes now matters more than what came long ago.
            let counts = self.types.iter_mut().map(|seen| &mut seen.1);
            let counts = counts.chain([&mut self.unlisted_receivers]);
            counts.for_each(|count| *count = count.div_ceil(4).min(WATCH));
        }
        self.last = None;
        self.sample(ip, WATCH);
    }

    /// Answers the type's place in the list, if it has one.
    #[inline(always)]
    pub(crate) fn add_receiver(&mut self, ty: ValueType) -> Option<usize> {
        let place = |types: &[(ValueType, u32)]| types.iter().position(|seen| seen.0.includes(ty));
        match place(&self.types) {
            Some(index) => {
                self.types[index].1 = self.types[index].1.saturating_add(1);
                return Some(index);
            }
            None if self.is_megamorphic => {
                self.unlisted_receivers = self.unlisted_receivers.saturating_add(1);
                return None;
            }
            None => self.add_new_receiver(ty),
        }
        place(&self.types)
    }

    #[cold]
    fn add_new_receiver(&mut self, ty: ValueType) {
        self.last = None;
        let any_block = ValueType::Closure(ty.class(), None);
        let blocks = || self.types.iter().filter(|seen| any_block.includes(seen.0));
        if blocks().count() == MAX_BLOCKS {
            let count = blocks().fold(1, |total: u32, seen| total.saturating_add(seen.1));
            self.types.retain(|seen| !any_block.includes(seen.0));
            self.types.push((any_block, count));
        } else if self.types.len() == MAX_TYPES {
            self.is_megamorphic = true;
        } else {
            self.types.push((ty, 1));
        }
    }

    /// Answers whether the operands are in the fast path's domain.
    #[inline(always)]
    fn add_operands(&mut self, domain: Domain, [left, right]: [Value; 2]) -> bool {
        let is_number = |value: Value| value.is_integer() || value.as_float().is_some();
        let seen = &mut self.operands;
        match domain {
            Domain::Booleans if left.as_boolean().and(right.as_boolean()).is_some() => {
                seen.booleans = true;
            }
            Domain::Booleans => return false,
            _ if left.is_integer() && right.is_integer() => seen.two_integers = true,
            Domain::Numbers if is_number(left) && is_number(right) => {
                for (side, value) in [left, right].into_iter().enumerate() {
                    seen.mixed_integer[side] |= value.is_integer();
                    seen.float[side] |= !value.is_integer();
                }
            }
            _ => return false,
        }
        true
    }
}

impl Interpreter {
    /// Visits each send of the unit, with the hotness counter in whose turns it runs.
    fn for_each_feedback(&mut self, code: CodeId, mut visit: impl FnMut(&mut Feedback, Ip, Ip)) {
        let code = &self.code[code];
        let Some(loops) = Loops::new(&code.bytecode) else { return };
        let sends = (0..).zip(&code.bytecode.ops).filter(|it| matches!(it.1, Op::Send(_)));
        for (send, counter) in
            Vec::from_iter(sends.map(|(op, _)| (code.ip(op), code.ip(loops.counter_of(op)))))
        {
            if let Some(feedback) = &mut self.site_mut(send.site()).0.feedback {
                visit(feedback, send, counter);
            }
        }
    }

    /// Takes another sample at each send that runs in the turns of this hotness counter.
    pub(super) fn sample_sends_of(&mut self, counter: Ip, hotness: u32) {
        self.for_each_feedback(self.locate(counter).0, |feedback, send, own| {
            if own == counter {
                feedback.counter = Some(counter);
                feedback.sample(send, (hotness / TURNS_FOR_EACH).min(LARGEST_SAMPLE));
            }
        });
    }

    /// Guesses have kept failing in the unit, so its paths may no longer be taken as often as they were.
    pub(crate) fn sample_afresh(&mut self, code: CodeId) {
        self.for_each_feedback(code, |feedback, send, counter| {
            (feedback.counter, feedback.unsampled) = (Some(counter), feedback.count);
            (feedback.sampled_turns, feedback.sampled_since) = (0, counter.hotness());
            feedback.sample(send, LARGEST_SAMPLE);
        });
    }

    /// A guess has failed at the send.
    pub(crate) fn watch_again(&mut self, send: Ip) {
        self.site_mut(send.site()).0.feedback.iter_mut().for_each(|it| it.watch_again(send));
    }
}

/// The same for two values only if they add the same to a site's feedback.
#[inline(always)]
fn signature(value: Value) -> u64 {
    match value.as_object() {
        Some(closure) if closure.header().class().is_closure() => {
            closure.named(ENTRY_SLOT).get().bits()
        }
        Some(object) => u64::from(object.header().shape()) << 3,
        None if value.is_integer() => 1,
        None if value.as_symbol().is_some() => value.bits(),
        None if value.is_special() => (value.bits() as u8).into(),
        None => 2,
    }
}

fn observe(ip: Ip, frame: Frame, vm: &mut Interpreter, _: Payload) -> Step {
    let feedback = vm.site_mut(ip.site()).0.feedback.as_mut().expect("it is observed");
    let Send { operands, argument_count, form, .. } = feedback.send;
    let receiver = frame.get(operands[0]);
    let argument = match form {
        Form::Operator(_, Some(constant)) => constant,
        Form::Operator(..) | Form::Plain | Form::Super if argument_count > 0 => {
            frame.get(operands[1])
        }
        _ => receiver,
    };
    feedback.count = feedback.count.saturating_add(1);
    match feedback.last {
        Some((last, index))
            if feedback.is_watched() && last == [signature(receiver), signature(argument)] =>
        {
            if let Some(seen) = feedback.types.get_mut(index) {
                (seen.1, feedback.real_sends) =
                    (seen.1.saturating_add(1), feedback.real_sends.saturating_add(1));
            }
            (feedback.handler)(ip, frame, vm, Payload::NONE)
        }
        _ => record(ip, vm, receiver, argument)(ip, frame, vm, Payload::NONE),
    }
}

#[inline(never)]
fn record(ip: Ip, vm: &mut Interpreter, receiver: Value, argument: Value) -> Handler {
    let operands = [receiver, argument];
    let validity = vm.runtime.classes.intrinsics.validity;
    let feedback = vm.site_mut(ip.site()).0.feedback.as_mut().expect("it is observed");
    if !feedback.is_watched() {
        feedback.end_sample(ip);
    }
    let Send { argument_count, form, .. } = feedback.send;
    let is_sent = match form {
        Form::Operator(operator, _) => {
            let is_answered =
                validity.allows(operator) && feedback.add_operands(operator.domain(), operands);
            feedback.operands.others |= !is_answered;
            !is_answered
        }
        Form::Plain | Form::Super => {
            if argument_count > 0 {
                feedback.argument_types.add(ValueType::of(argument));
                if let Some(symbol) = argument.as_symbol() {
                    feedback.argument_symbols.add(symbol);
                }
            }
            true
        }
        Form::Global(_) | Form::Tick | Form::NonLocalReturn { .. } => false,
    };
    feedback.real_sends = feedback.real_sends.saturating_add(is_sent.into());
    let index = is_sent.then(|| feedback.add_receiver(ValueType::of(receiver))).flatten();
    let last = ([signature(receiver), signature(argument)], index.unwrap_or(usize::MAX));
    feedback.last = Some(last).filter(|_| index.is_some() == is_sent);
    feedback.handler
}
