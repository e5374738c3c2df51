//! The general way to call a method.
//!
//! A primitive that turns one send into another rebuilds the window where it is and goes round again, so it has no frame.

use super::invocation::{Invocation, Next, wrong_count};
use super::raw::{Ip, SEND, Step};
use super::{Interpreter, overflow};
use crate::base::{Dialect, Error, Symbol};
use crate::classes::{Body, Reach};
use crate::heap::{Cause, Demand, Depth, Outcome, Reason, Trap};
use crate::object::{ClassId, Family, Header, MethodId, Value};
use crate::primitives::{Action, Audit, Function, Instances, Primitive, Transfer};
use crate::runtime::Reply;
use crate::syntax::MAX_ARGUMENTS;

impl Interpreter {
    #[inline(always)]
    pub(crate) fn fill_window(&mut self, call: Invocation) {
        for index in 0..=call.argument_count.min(2) {
            let operand = call.frame.get(call.ip.operand(1 + index));
            self.runtime.heap.store_root(call.shape, call.window().slot(index), operand);
        }
    }

    /// Starts the code at `entry` in the window of the send at `ip`.
    #[inline(always)]
    pub(crate) fn push_frame(
        &mut self,
        Invocation { ip, frame, shape, .. }: Invocation,
        entry: Ip,
    ) -> Step {
        let callee = frame.above(ip.window());
        if callee > self.stack.limit {
            return overflow(ip, frame, self);
        }
        for (link, value) in callee.links().into_iter().zip(frame.link_values(ip, shape.link_tag()))
        {
            self.runtime.heap.store_retained(shape, link, value);
        }
        Step(entry, callee)
    }

    pub(crate) fn run_primitive(&mut self, call: Invocation, function: Function) -> Outcome {
        let outcome = self.redefining(|runtime| function(runtime, call.operands()));
        outcome.or_else(|trap| self.retry_primitive(call, function, trap))
    }

    /// As `run_primitive`, and holds the first attempt to the primitive's declaration.
    #[cold]
    fn audit_primitive(
        &mut self,
        call: Invocation,
        primitive: &'static Primitive,
        function: Function,
    ) -> Outcome {
        let outcome = self.redefining(|runtime| {
            let audit = Audit::before(runtime, primitive, call.operands());
            let answer = function(runtime, call.operands())?;
            audit.after(runtime)?;
            Ok(answer)
        });
        outcome.or_else(|trap| self.retry_primitive(call, function, trap))
    }

    pub(crate) fn retry_primitive(
        &mut self,
        call: Invocation,
        function: Function,
        trap: Trap,
    ) -> Outcome {
        if !trap.needs_memory() {
            return Err(trap);
        }
        self.retry(call.safepoint(), &mut |vm| {
            vm.redefining(|runtime| function(runtime, call.operands()))
        })
    }

    /// Completes a send that made no frame.
    pub(crate) fn finish(&mut self, call: Invocation, outcome: Outcome) -> Step {
        let (value, shape) = match outcome {
            Ok(value) => (value, self.runtime.heap.shape()),
            Err(trap) => return self.fail(call, trap),
        };
        // The window may have outgrown the frame, whose return would then not vacate it.
        self.runtime.heap.hold(shape, value);
        self.runtime.heap.vacate(shape, call.window().slots(1 + call.argument_count));
        self.runtime.heap.store_retained(shape, call.frame.slot(call.ip.operand(0)), value);
        Step(call.ip.skip(SEND), call.frame)
    }

    #[cold]
    pub(crate) fn fail(&mut self, call: Invocation, mut trap: Trap) -> Step {
        if let Reason::Failed { why, .. } = &mut *trap.0 {
            if let Some(method) = self.fallback(call) {
                self.runtime.last_failure = std::mem::take(why);
                return self.invoke(call, method);
            }
            if why.is_empty() {
                "cannot answer for these operands".clone_into(why);
            }
        }
        let (class, why) = match &*trap.0 {
            Reason::Failed { class, why } => {
                let receiver = self.runtime.classes.class_name(ClassId::of(call.operand(0)));
                let selector = self.runtime.classes.symbols.text(call.selector);
                let message = match self.runtime.classes.dialect {
                    Dialect::Som => {
                        format!("{receiver}>>{}: {why}", selector.trim_end_matches(':'))
                    }
                    Dialect::St80 => format!("{receiver}>>{selector} failed: {why}"),
                };
                (*class, message)
            }
            Reason::Stop(Error::Source(why)) if self.may_have_handlers() => ("Error", why.clone()),
            _ => return self.halt(call.ip, call.frame, 1 + call.argument_count, trap),
        };
        self.signal(call, class, why)
    }

    /// The statements of the primitive that has failed, if it has any.
    fn fallback(&self, call: Invocation) -> Option<MethodId> {
        let (classes, mut start) = (&self.runtime.classes, ClassId::of(call.operand(0)));
        if classes.dialect == Dialect::St80 && call.selector == call.ip.selector().symbol() {
            start = self.key_at(call.ip.site(), start).class;
        }
        let method = classes.fallback(start, call.selector)?;
        let fits = classes[method].arity == Some(call.argument_count as u16)
            && classes.is_kind_of(call.operand(0), classes[method].holder);
        fits.then_some(method)
    }

    /// Turns the send into the signal of an exception of the library's `class`.
    pub(super) fn signal(&mut self, mut call: Invocation, class: &str, why: String) -> Step {
        let raised = match self.may_have_handlers() {
            true => self.call_library(&mut call, (class, "primitiveFailed:"), |vm| {
                Ok(vec![vm.runtime.new_string(&why)?])
            }),
            false => Err(Trap::abort(why)),
        };
        self.go_on(call, raised)
    }

    pub(super) fn may_have_handlers(&self) -> bool {
        self.runtime.classes.loaded_library_class("Handler").is_some()
    }

    pub(crate) fn go_on(&mut self, call: Invocation, next: Outcome<Next>) -> Step {
        match next {
            Ok(Next::Method(method)) => self.invoke(call, method),
            Ok(Next::Step(step)) => step,
            Ok(Next::Answer(value)) => self.finish(call, Ok(value)),
            Err(trap) => self.fail(call, trap),
        }
    }

    /// Does one transfer, in line, and enters the method that it leads to.
    #[inline(always)]
    pub(crate) fn transfer_and_invoke(&mut self, mut call: Invocation, transfer: Transfer) -> Step {
        let id = match self.transfer(&mut call, transfer) {
            Ok(Next::Method(id)) => id,
            other => return self.go_on(call, other),
        };
        let method = &self.runtime.classes[id];
        match self.code.methods[id].callee.and_then(|callee| callee.entry) {
            Some(entry) if method.arity == Some(call.argument_count as u16) => {
                self.push_frame(call, entry)
            }
            _ => self.invoke(call, id),
        }
    }

    #[inline(never)]
    pub(crate) fn invoke(&mut self, mut call: Invocation, mut id: MethodId) -> Step {
        loop {
            let method = &self.runtime.classes[id];
            let next = match method.body {
                _ if method
                    .arity
                    .is_some_and(|arity| usize::from(arity) != call.argument_count) =>
                {
                    Err(wrong_count(method.arity.unwrap_or(0).into(), call))
                }
                Body::Source(_) => match self.callee(id).entry.map_or_else(|| self.entry(id), Ok) {
                    Ok(entry) => return self.push_frame(call, entry),
                    Err(error) => Err(error.into()),
                },
                Body::Primitive(primitive) => {
                    self.call_primitive(&mut call, Primitive::at(primitive))
                }
                Body::Host => {
                    let method = self.runtime.host.methods[&id].clone();
                    let reply = method(&mut self.runtime, call.operands());
                    self.deliver(call, reply)
                }
                Body::Broken(ref why) => Err(Trap::failed(&**why)),
                Body::Freed => unreachable!("nothing leads to a freed method"),
            };
            match next {
                Ok(Next::Method(following)) => match self.charge_steps(1) {
                    Ok(()) => id = following,
                    Err(trap) => return self.fail(call, trap),
                },
                other => return self.go_on(call, other),
            }
        }
    }

    #[inline(always)]
    fn call_primitive(
        &mut self,
        call: &mut Invocation,
        primitive: &'static Primitive,
    ) -> Outcome<Next> {
        match primitive.action {
            Action::Plain(function) if self.runtime.options.verify_heap => {
                self.audit_primitive(*call, primitive, function).map(Next::Answer)
            }
            Action::Plain(function) => self.run_primitive(*call, function).map(Next::Answer),
            Action::Allocating(function) => {
                let attempt = |vm: &mut Interpreter| {
                    vm.redefining(|runtime| function(runtime, call.operands()))
                };
                self.with_memory(call.safepoint(), attempt).map(Next::Answer)
            }
            Action::Once(function) => {
                let reply = self.redefining(|runtime| function(runtime, call.operands()));
                self.deliver(*call, reply)
            }
            Action::Control(transfer) => self.transfer(call, transfer),
        }
    }

    #[inline(always)]
    fn transfer(&mut self, call: &mut Invocation, transfer: Transfer) -> Outcome<Next> {
        if transfer.needs_interpreted_frames() {
            self.leave_native_code(call, transfer)?;
        }
        let receiver = call.operand(0);
        match transfer {
            Transfer::Perform { spreads_array, in_superclass } => {
                self.perform(call, spreads_array, in_superclass)
            }
            Transfer::NotUnderstood => self.not_understood(call),
            Transfer::Reify => self.reify(call),
            Transfer::DispatchMessage => {
                self.send_message(call, receiver, call.operand(1), Reach::Routine)
            }
            Transfer::SendTo => {
                self.send_message(call, call.operand(1), receiver, Reach::Interceptor)
            }
            Transfer::InvokeOn => self.invoke_on(call),
            Transfer::CallBlock => self.call_block(*call),
            Transfer::CallBlockWithArray => {
                self.spread(call, receiver, call.operand(1))?;
                self.call_block(*call)
            }
            Transfer::Restart => {
                let code = &self.code[self.site(call.ip.site()).code];
                let start = code
                    .bytecode
                    .restart
                    .filter(|_| call.ip.selector().symbol() == Symbol::RESTART);
                let start = start
                    .ok_or_else(|| Trap::failed("only a plain send of it can restart a method"))?;
                Ok(Next::Step(Step(code.ip(start), call.frame)))
            }
            Transfer::EnablePreemption => {
                self.enable_preemption();
                Ok(Next::Answer(receiver))
            }
            Transfer::PlaceOfStack => {
                let place = self.place_of_stack(call.operand(1)).unwrap_or_default();
                self.with_one_object(call.safepoint(), |vm| vm.runtime.new_string(&place))
                    .map(Next::Answer)
            }

            Transfer::AskRoutine => self.ask_routine(call),
            Transfer::SendWithArguments => self.send_with_arguments(call),
            Transfer::ReturnFrom => {
                let step = self.unwind(call.ip, call.frame, call.operand(1), call.operand(2));
                step.map(Next::Step).ok_or_else(|| Trap::failed("that frame has returned"))
            }
            Transfer::Become(kind) => {
                let stack = self.live_slots(call.safepoint());
                let pair = [call.operand(1), call.operand(2)];
                self.redefining(|runtime| runtime.become_other(kind, pair, &stack))?;
                Ok(Next::Answer(call.operand(1)))
            }
            Transfer::AllInstances(which) => self.all_instances(*call, which).map(Next::Answer),
            Transfer::Context(which) => self.new_context(*call, which).map(Next::Answer),
            Transfer::SwitchProcess => self.switch_process(*call).map(Next::Step),
            Transfer::FullCollection => {
                self.collect(
                    call.safepoint(),
                    Cause::Explicit,
                    Demand { depth: Depth::Whole, words: 0 },
                )?;
                Ok(Next::Answer(Value::TRUE))
            }
            Transfer::PrintStackTrace => {
                self.thaw_stack();
                let backtrace = self.backtrace(call.ip, call.frame);
                self.runtime.print_error(&format!("{}\n", backtrace.trim_start_matches('\n')))?;
                Ok(Next::Answer(receiver))
            }
        }
    }

    fn all_instances(&mut self, call: Invocation, which: Instances) -> Outcome {
        let wanted = match which {
            Instances::OfClass => Some(self.runtime.expect_class(call.operand(1))?),
            Instances::Outgrown => None,
        };
        self.with_memory(call.safepoint(), |vm| {
            let is_wanted = |header: Header| match wanted {
                // Which numbers and blocks are on the heap depends on the optimisations.
                Some(class) => {
                    header.class() == class && vm.runtime.classes[class].family != Family::Builtin
                }
                None => vm.runtime.classes.is_outgrown(header.class()),
            };
            let mut slots = vm.live_slots(call.safepoint());
            if wanted.is_some() {
                slots.extend(vm.runtime.heap.inert_slots());
            }
            let instances = vm.runtime.heap.reachable(slots, is_wanted);
            vm.runtime.heap.new_array(instances.into_iter())
        })
    }

    /// Makes the value for a primitive that has had its effect, and so cannot run again.
    fn deliver(&mut self, call: Invocation, reply: Outcome<Reply>) -> Outcome<Next> {
        let reply = reply?;
        let value = self.with_memory(call.safepoint(), |vm| {
            vm.redefining(|runtime| runtime.new_reply(&reply, call.operand(0)))
        })?;
        if self.runtime.host.has_grown() {
            let stack = self.live_slots(call.safepoint());
            self.runtime.drop_unreachable_host_objects(stack, value);
        }
        self.reclaim_code_if_due(Some(call.safepoint()), value);
        Ok(Next::Answer(value))
    }

    /// Replaces the window's values.
    #[inline(always)]
    pub(crate) fn set_operands(
        &mut self,
        call: &mut Invocation,
        receiver: Value,
        arguments: impl ExactSizeIterator<Item = Value>,
    ) {
        let (window, old_count) = (call.window(), call.argument_count);
        call.argument_count = arguments.len();
        let operands = std::iter::once(receiver).chain(arguments);
        self.refill_window(call.shape, window, 1 + old_count, operands);
    }

    #[inline(always)]
    pub(crate) fn spread(
        &mut self,
        call: &mut Invocation,
        receiver: Value,
        arguments: Value,
    ) -> Outcome<()> {
        let arguments = self.runtime.expect_array(arguments)?;
        if arguments.len() > MAX_ARGUMENTS {
            return Err(Trap::failed(format!(
                "a message can have at most {MAX_ARGUMENTS} arguments"
            )));
        }
        self.set_operands(call, receiver, self.runtime.heap.load_all(arguments));
        Ok(())
    }
}
