//! Read access to the running stack.

use super::Interpreter;
use super::frames::Activation;
use super::invocation::Invocation;
use super::raw::Step;
use crate::heap::Outcome;
use crate::object::{ClassId, Value};
use crate::primitives::WhichFrame;
use crate::syntax::{Node, ScopeId};

/// The fields of a Context that name its frame: how high it lies, and the send that called it.
const FRAME_FIELDS: [usize; 2] = [4, 5];

/// Up to this many frames are quicker to walk than to index.
const NEAR_FRAMES: usize = 32;

impl Interpreter {
    pub(super) fn is_control(&self, activation: &Activation) -> bool {
        let method = &self.runtime.classes[activation.code.method];
        let selector = method.selector;
        self.runtime.classes.is_core(method.holder)
            && (self.runtime.classes.intrinsics.selectors.control(selector).is_some()
                || selector.resumes_loop())
    }

    /// Whether it runs a literal block of a control message, as the compiler might have inlined it.
    pub(super) fn is_control_block(&self, activation: &Activation) -> bool {
        let (tree, scope) = (&activation.code.unit.syntax.tree, activation.code.unit.scope);
        tree.expressions.iter().any(|expression| match &expression.node {
            Node::Send { selector, operands }
                if self.runtime.classes.intrinsics.selectors.control(*selector).is_some() =>
            {
                operands.iter().any(
                    |&operand| matches!(tree[operand].node, Node::Block(block) if block == scope),
                )
            }
            _ => false,
        })
    }

    /// The frames as they would be with all control inlined, each with its position in the source.
    fn visible_frames(&self, Step(ip, frame): Step) -> impl Iterator<Item = (Activation<'_>, u32)> {
        let frames = self.senders(ip, frame);
        let mut frames = frames
            .filter(|frame| {
                self.is_control(frame) || !self.runtime.classes[frame.code.method].is_hidden
            })
            .peekable();
        std::iter::from_fn(move || {
            let mut position = None;
            loop {
                let frame = frames.find(|frame| !self.is_control(frame))?;
                let position = *position.get_or_insert(frame.position());
                if !(frames.peek().is_some_and(|caller| self.is_control(caller))
                    && self.is_control_block(&frame))
                {
                    return Some((frame, position));
                }
            }
        })
    }

    fn identify(&self, activation: &Activation) -> [Value; 2] {
        let send = activation.frame.caller(self.runtime.heap.shape().link_tag()).0;
        let site = if send == self.host.at(0) { 0 } else { 1 + self.real_op(send).site().index() };
        [self.stack.height(activation.frame), site].map(Value::count)
    }

    /// The frame that a Context names, unless it has returned.
    fn frame_named(&mut self, top: Step, name: [Value; 2]) -> Option<Step> {
        let height = usize::try_from(name[0].as_integer()?).ok()?;
        let is_below = |vm: &Interpreter, step: &Step| vm.stack.height(step.1) <= height;
        let near = self.callers(top.0, top.1).take(NEAR_FRAMES).find(|step| is_below(self, step));
        let step = near.or_else(|| {
            self.index_frames(top);
            let index = &self.frame_index;
            index[..index.partition_point(|known| is_below(self, &known.step))]
                .last()
                .map(|it| it.step)
        })?;
        self.visible_frames(step)
            .next()
            .filter(|(frame, _)| self.identify(frame) == name)
            .map(|_| step)
    }

    /// A frame at or above the wanted one, and how many visible frames lie between them.
    fn find_frame(
        &mut self,
        call: Invocation,
        which: WhichFrame,
        class: ClassId,
    ) -> Outcome<Option<(Step, usize)>> {
        let top = Step(call.ip, call.frame);
        Ok(match which {
            WhichFrame::Current => Some((top, 0)),
            WhichFrame::AtDepth => {
                match usize::try_from(
                    self.runtime.expect_integer(call.operand(1))?.saturating_sub(1),
                ) {
                    Ok(depth @ ..NEAR_FRAMES) => Some((top, depth)),
                    Ok(depth) => {
                        let index = self.index_frames(top);
                        let left = index[index.len() - 1].visible.saturating_sub(depth);
                        index[..index.partition_point(|known| known.visible <= left)]
                            .last()
                            .map(|it| (it.step, 0))
                    }
                    Err(_) => None,
                }
            }
            WhichFrame::Sender => {
                self.runtime.expect_kind_of(call.operand(0), class)?;
                let name = FRAME_FIELDS.map(|field| call.operand(0).named(field).get());
                self.frame_named(top, name).map(|step| (step, 1))
            }
        })
    }

    pub(super) fn new_context(&mut self, call: Invocation, which: WhichFrame) -> Outcome {
        let class = self.load_library_class("Context")?;
        let Some((start, skipped)) = self.find_frame(call, which, class)? else {
            return Ok(Value::NIL);
        };
        self.with_memory(call.safepoint(), |vm| {
            let Some((frame, position)) = vm.visible_frames(start).nth(skipped) else {
                return Ok(Value::NIL);
            };
            let is_block = Value::boolean(frame.code.unit.scope != ScopeId::METHOD);
            let (receiver, method) =
                (frame.receiver().unwrap_or(Value::NIL), Value::method(frame.code.method, false));
            let (position, [height, caller]) =
                (Value::count(position as usize), vm.identify(&frame));
            Ok(vm
                .runtime
                .heap
                .new_fixed(
                    class,
                    [receiver, method, is_block, position, height, caller].into_iter(),
                )?
                .value())
        })
    }
}
