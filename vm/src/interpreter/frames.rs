//! Walks over the stack: for roots, and for backtraces.

use std::ops::Range;

use super::Interpreter;
use super::code::Code;
use super::raw::{Frame, Ip, Step};
use super::safepoint::Safepoint;
use super::tiering::Stub;
use crate::base::{Symbol, hint_for_name};
use crate::compiler::{Form, Op, Role, Send};
use crate::object::{ClassId, Slot, Value};
use crate::syntax::ScopeId;

/// A long backtrace shows this many frames at each end.
const SHOWN_FRAMES: usize = 20;

/// A frame, and the op at which it stands.
pub(super) struct Activation<'a> {
    pub frame: Frame,
    pub code: &'a Code,
    pub op: usize,
}

impl Activation<'_> {
    /// A block that does not use it has none.
    pub fn receiver(&self) -> Option<Value> {
        let held =
            self.code.bytecode.held_at(self.op).find(|held| held.content.role == Role::Receiver);
        held.map(|held| self.frame.get(held.register))
    }

    pub fn position(&self) -> u32 {
        self.code.bytecode.notes[self.op].position
    }
}

/// A frame as it lies on the stack.
enum Record<'a> {
    Interpreted(Activation<'a>),
    Native(Frame, &'a Stub),
}

impl Record<'_> {
    fn slots(&self) -> Range<Frame> {
        let (frame, size) = match *self {
            Self::Interpreted(Activation { frame, code, .. }) => (frame, code.bytecode.frame_size),
            Self::Native(frame, stub) => (frame, stub.frame_size),
        };
        frame..frame.above(size)
    }

    #[inline]
    fn add_live_slots(&self, slots: &mut Vec<Slot>) {
        match *self {
            Self::Interpreted(Activation { frame, code, op }) => {
                slots.extend(code.bytecode.held_at(op).map(|held| frame.slot(held.register)));
            }
            Self::Native(frame, stub) => slots.extend(stub.live_slots(frame)),
        }
    }
}

/// What a backtrace shows of a frame: its unit, its op, and its receiver's class.
type Place<'a> = (&'a Code, usize, Option<ClassId>);

impl Interpreter {
    /// Stores into a register or a root, outside the handlers' fast paths.
    #[inline]
    pub(super) fn write(&mut self, slot: Slot, value: Value) {
        self.runtime.heap.store_root(self.runtime.heap.shape(), slot, value);
    }

    /// Makes `callee` return to the send at `ip` in `frame`.
    pub(crate) fn link_frames(&mut self, ip: Ip, frame: Frame, callee: Frame) {
        let links = frame.link_values(ip, self.runtime.heap.shape().link_tag());
        callee.links().into_iter().zip(links).for_each(|(slot, link)| slot.overwrite(link));
    }

    pub(super) fn send_at(&self, ip: Ip) -> &Send {
        let site = self.site(ip.site());
        match &self.code[site.code].bytecode.ops[site.op as usize] {
            Op::Send(send) => send,
            _ => unreachable!("only sends have sites"),
        }
    }

    /// From the frame that stands at the send `ip` down to the first that is not frozen.
    pub(crate) fn callers(&self, ip: Ip, frame: Frame) -> impl Iterator<Item = Step> + use<> {
        let (tag, bottom) = (self.runtime.heap.shape().link_tag(), self.stack.bottom());
        std::iter::successors(Some(Step(ip, frame)), move |step| {
            (step.1 != bottom).then(|| step.1.caller(tag))
        })
        .take_while(move |step| step.1 != bottom)
    }

    pub(super) fn sender(&self, Step(ip, frame): Step) -> Activation<'_> {
        let site = self.site(ip.site());
        Activation { frame, code: &self.code[site.code], op: site.op as usize }
    }

    /// As `callers`, for a stack that has no native frame.
    pub(super) fn senders(&self, ip: Ip, frame: Frame) -> impl Iterator<Item = Activation<'_>> {
        self.callers(ip, frame).map(|step| self.sender(step))
    }

    /// From the running frame, which may stand at any instruction, down to the first.
    fn records(&self, ip: Ip, top: Frame) -> impl Iterator<Item = Record<'_>> {
        self.callers(ip, top).map(move |step @ Step(ip, frame)| match self.native.stub(ip) {
            Some(stub) => Record::Native(frame, stub),
            None if frame == top => {
                let (code, op) = self.locate(ip);
                Record::Interpreted(Activation { frame, code: &self.code[code], op })
            }
            None => Record::Interpreted(self.sender(step)),
        })
    }

    /// The frames that are interpreted, from the running one down.
    pub(super) fn activations(&self, at: Safepoint) -> impl Iterator<Item = Activation<'_>> {
        self.records(at.ip, at.frame).filter_map(|record| match record {
            Record::Interpreted(activation) => Some(activation),
            Record::Native(..) => None,
        })
    }

    /// The slots of each frame, from the running one down.
    pub(super) fn extents(&self, ip: Ip, frame: Frame) -> impl Iterator<Item = Range<Frame>> {
        self.records(ip, frame).map(|record| record.slots())
    }

    fn places(&self, ip: Ip, frame: Frame) -> impl Iterator<Item = Place<'_>> {
        self.records(ip, frame).flat_map(|record| match record {
            Record::Interpreted(it) => vec![(it.code, it.op, it.receiver().map(ClassId::of))],
            Record::Native(frame, stub) => (stub.places(self, frame))
                .map(|(code, op, class)| (&self.code[code], op, class))
                .collect(),
        })
    }

    /// The slots that hold values, from the highest down.
    pub(crate) fn live_slots(&self, at: Safepoint) -> Vec<Slot> {
        let mut slots = Vec::with_capacity(64);
        slots.extend((0..at.window).rev().map(|index| at.frame.above(at.ip.window()).slot(index)));
        self.records(at.ip, at.frame).for_each(|record| record.add_live_slots(&mut slots));
        slots
    }

    /// Adds the slots that hold values in a frame that stands at a send.
    pub(super) fn add_slots_of_caller(&self, step: Step, slots: &mut Vec<Slot>) {
        let native = self.native.stub(step.0).map(|stub| Record::Native(step.1, stub));
        native.unwrap_or_else(|| Record::Interpreted(self.sender(step))).add_live_slots(slots);
    }

    pub(super) fn is_reporting_error(&self, ip: Ip, frame: Frame) -> bool {
        self.places(ip, frame).next().is_some_and(|(code, ..)| {
            let method = &self.runtime.classes[code.method];
            method.holder == ClassId::OBJECT
                && self.runtime.classes.symbols.text(method.selector) == "error:"
        })
    }

    /// If the error that is being reported is for a name of Smalltalk-80 that SOM lacks.
    pub(super) fn hint_for_error(&self, ip: Ip, frame: Frame) -> Option<String> {
        let classes = &self.runtime.classes;
        let mut has_failed = false;
        for (code, op, _) in self.places(ip, frame) {
            let method = &classes[code.method];
            if let (true, &Op::Send(send)) = (has_failed, &code.bytecode.ops[op])
                && code.unit.syntax.source.folder.is_none()
            {
                let name = if let Form::Global(name) = send.form { name } else { send.selector };
                return hint_for_name(classes.symbols.text(name));
            }
            if !method.holder.is_kernel() && !method.is_hidden {
                return None;
            }
            has_failed |=
                matches!(method.selector, Symbol::DOES_NOT_UNDERSTAND | Symbol::UNKNOWN_GLOBAL);
        }
        None
    }

    /// One line for each frame, innermost first, each after a line break.
    pub(super) fn backtrace(&self, ip: Ip, frame: Frame) -> String {
        let shown = || {
            self.places(ip, frame).filter(|place| !self.runtime.classes[place.0.method].is_hidden)
        };
        let left_out = SHOWN_FRAMES..shown().count().saturating_sub(SHOWN_FRAMES);
        let lines =
            shown().enumerate().filter_map(|(depth, place)| match left_out.contains(&depth) {
                false => Some(format!("\n  at {}", self.describe(place))),
                true => (depth == left_out.start)
                    .then(|| format!("\n  ... {} more frames", left_out.len())),
            });
        lines.collect()
    }

    fn describe(&self, (code, op, receiver_class): Place) -> String {
        let (holder, name) = (
            self.runtime.classes[code.method].holder,
            self.runtime.classes.method_name(code.method),
        );
        let name = match receiver_class {
            Some(class) if class != holder => {
                format!(
                    "{}({}",
                    self.runtime.classes.class_name(class),
                    name.replacen(">>", ")>>", 1)
                )
            }
            _ => name,
        };
        let kind = if code.unit.scope == ScopeId::METHOD { "" } else { "[] in " };
        format!(
            "{kind}{name} ({})",
            code.unit.syntax.source.place(code.bytecode.notes[op].position)
        )
    }
}
