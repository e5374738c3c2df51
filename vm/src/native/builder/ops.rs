//! The graph for each op but a message.

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::{OFTEN, Otherwise, RARELY};
use super::primitives::MAX_FRESH_ELEMENTS;
use super::{Builder, Edge, Ended, Path};
use crate::base::Symbol;
use crate::classes::Assumption;
use crate::compiler::{self as bytecode, Form, Guard, Label, Register, Send};
use crate::interpreter::raw::Ip;
use crate::interpreter::tiering::feedback::ValueType;
use crate::interpreter::{Used, closure_header};
use crate::native::graph::{Arithmetic, Condition, Id, Op, Test, Type};
use crate::native::helpers::helper;
use crate::native::speculation::Speculation;
use crate::object::{ClassId, Header, Slot, Value};
use crate::runtime::array_template;

/// As a share of the calls.
const HARDLY_EVER: f32 = 1.0 / 200.0;

impl Builder<'_> {
    pub(super) fn ip(&self) -> Ip {
        self.code().ip(self.state.top().op)
    }

    fn values(&self, registers: impl Iterator<Item = Register>) -> Vec<Id> {
        registers.map(|register| self.state.get(register)).collect()
    }

    pub(super) fn op(&mut self, op: &bytecode::Op) -> Path {
        use bytecode::Op::*;
        let (to, value) = match *op {
            HotnessCounter => {
                self.offer_fall_back();
                return self.go_on();
            }
            Move { to, from } => (to, self.state.get(from)),
            Constant { to, value } => (to, self.graph.constant(value)),
            Literal { to, literal }
                if self.code().unit.copies_literal(literal, self.vm.runtime.classes.dialect) =>
            {
                (to, self.literal_array(self.ip().root())?)
            }
            Literal { to, .. } => (to, self.literal(self.ip().root())?),
            LoadField { to, object, slot } => {
                let field = self.load_field(object, slot);
                self.guess_target(field)?;
                (to, field)
            }
            StoreField { object, slot, from } => {
                self.store_field(object, slot, self.state.get(from));
                return self.go_on();
            }
            Share { register } => {
                (register, self.new_object(Header::CELL, &[self.state.get(register)])?)
            }
            Closure { to, block, ref captures } => (to, self.closure(block, captures)?),
            Unpack { first, count } => {
                for index in 0..count {
                    let captured = self.load_capture(self.state.get(0), index);
                    self.state.set(first + index, captured);
                }
                return self.go_on();
            }
            Array { to, first, count } => (to, self.new_array(&self.values(first..first + count))?),
            MarkHome { to } => (to, self.emit(Op::NewMark, &[], Type::INTEGER)),
            BoxCounter { to, counter } => {
                (to, self.make_by(helper!(box_counter), &[self.state.get(counter)], Type::Any))
            }
            Send(ref send) => return self.send_op(send),
            Jump { target } => return self.go_to(target),
            EnterWhile { condition, guard } => {
                return self.guarded(guard, |b, _| b.go_to(condition));
            }
            Branch { value, test, target, guard, .. } => {
                let value = self.state.get(value);
                return self.guarded(guard, |b, failed| b.branch_on(value, test, target, failed));
            }
            EnterCount { counter, limit, step, exit, guard } => {
                return self.guarded(guard, |b, failed| {
                    b.enter_count([counter, limit], step, exit, failed)
                });
            }
            Count { counter, limit, step, body, guard } => {
                return self.guarded(guard, |b, _| b.count([counter, limit], step, body));
            }
            Return { value } => {
                return self.return_from(self.scopes.len() - 1, self.state.get(value));
            }
            ReturnConstant { value } => {
                let value = self.graph.constant(value);
                return self.return_from(self.scopes.len() - 1, value);
            }
        };
        self.state.set(to, value);
        self.go_on()
    }

    /// Calls a helper that may allocate, and leaves it to the interpreter if that fails.
    pub(super) fn make_by(&mut self, helper: usize, inputs: &[Id], ty: Type) -> Id {
        let value = self.emit_or_exit(Op::Helper(helper), inputs, ty, Speculation::Nothing);
        self.note_effect();
        value
    }

    pub(super) fn bits(&mut self, bits: usize) -> Id {
        self.graph.floating(Op::Bits(bits as u64), Type::Bits)
    }

    /// Whether the send is guessed not to run. An interceptor sees every message to its objects, so
    /// a path that it hardly ever takes most likely serves other sites, such as those that set up.
    fn is_unreached(&self) -> bool {
        let counter = self.code().ip(self.scope().flow.loops.counter_of(self.state.top().op));
        match self.deopt_history().type_failures {
            0 if self.intercepts(self.state.top().code) => {
                self.feedback().share_of_turns(counter) <= HARDLY_EVER
            }
            0 | 1 => !self.feedback().is_reached(),
            _ => false,
        }
    }

    fn send_op(&mut self, send: &Send) -> Path {
        self.offer_fall_back();
        match send.form {
            Form::Tick => {
                self.emit_or_exit(Op::Tick, &[], Type::Void, Speculation::Nothing);
                self.note_effect();
                let nil = self.graph.constant(Value::NIL);
                self.answer(nil)
            }
            _ if self.speculates && self.is_unreached() => {
                self.give_up(Otherwise::Exit(Speculation::Types))
            }
            Form::Global(name) => {
                let value = self.global(name, self.ip().root())?;
                self.answer(value)
            }
            Form::NonLocalReturn { value, home } => {
                self.non_local_return(self.state.get(value), self.state.get(home))
            }
            Form::Operator(operator, _)
                if self.vm.runtime.classes.intrinsics.validity.allows(operator) =>
            {
                let message = self.message();
                self.operator(operator, message)
            }
            Form::Operator(..) | Form::Plain | Form::Super => {
                let message = self.message();
                self.dispatch(message)
            }
        }
    }

    /// Reads a root that the interpreter fills on first use.
    fn bound_value(&mut self, root: Slot, unbound: Speculation) -> Path<Id> {
        let load = Op::LoadGlobal(self.root_index(root));
        let value = self.emit(load, &[], Type::Any);
        let is_unbound = self.equals(value, Value::UNBOUND);
        self.require(is_unbound.negated(), Otherwise::Exit(unbound))?;
        Ok(value)
    }

    fn literal(&mut self, root: Slot) -> Path<Id> {
        // `become:` can replace even a literal.
        if root.get() == Value::UNBOUND || self.graph.is_volatile {
            return self.bound_value(root, Speculation::Nothing);
        }
        Ok(self.rooted(root))
    }

    fn literal_array(&mut self, root: Slot) -> Path<Id> {
        let elements = array_template(root.get()).filter(|it| it.len() <= MAX_FRESH_ELEMENTS);
        let constant =
            |slot: Slot| slot.get().address().is_none().then(|| self.graph.constant(slot.get()));
        let constants =
            elements.and_then(|it| it.slots().map(constant).collect::<Option<Vec<_>>>());
        // While barriers are tallied, a helper must make it just as the interpreter has it do.
        let is_tallied = self.vm.runtime.heap.shape().is_probed && !self.optimizes;
        if let Some(constants) = constants.filter(|_| !is_tallied) {
            return self.new_array(&constants);
        }
        let root = self.bits(root.address().0);
        Ok(self.make_by(helper!(literal_array), &[root], Type::object(Header::ARRAY)))
    }

    fn global(&mut self, name: Symbol, root: Slot) -> Path<Id> {
        let value = root.get();
        let is_fixed = self.optimizes
            && value != Value::UNBOUND
            && !self.vm.runtime.changed_globals.contains(&name);
        let fixed = match ClassId::described_by(value) {
            _ if !is_fixed => None,
            Some(class) => self.class_object(class),
            None if value.address().is_none() => Some(self.graph.constant(value)),
            None => (!self.graph.is_volatile).then(|| self.rooted(root)),
        };
        let Some(fixed) = fixed else { return self.bound_value(root, Speculation::Compilable) };
        self.dependencies.assumptions.insert(Assumption::Global(name));
        self.dependencies.uses.extend(value.as_method().map(Used::Method));
        Ok(fixed)
    }

    pub(super) fn class_object(&mut self, class: ClassId) -> Option<Id> {
        Some(self.rooted(self.vm.runtime.classes[class].object.as_ref()?.slot()))
    }

    fn closure(&mut self, block: u32, captures: &[Register]) -> Path<Id> {
        let header = closure_header(&self.code().bytecode.blocks[block as usize]);
        let Ok(entry) = self.vm.block_entry(self.state.top().code, self.state.top().op) else {
            return self.give_up(Otherwise::Exit(Speculation::Compilable));
        };
        let slots = [vec![self.graph.constant(entry)], self.values(captures.iter().copied())];
        self.new_object(header, &slots.concat())
    }

    /// Builds an op that stands for a control message, and the way to the real send.
    fn guarded(&mut self, guard: Guard, op: impl FnOnce(&mut Self, Otherwise) -> Path) -> Path {
        let (holds, exit) =
            (self.vm.guard_holds(self.code(), guard), Otherwise::Exit(Speculation::Compilable));
        let Some(real_send) = guard.otherwise else {
            return if holds { op(self, exit) } else { self.give_up(exit) };
        };
        if holds {
            self.attempt(OFTEN, op)?;
        }
        self.go_to(real_send)
    }

    /// Ends the path. It goes to the first op if the condition is met, and else to the second, if it gets past `unmet`.
    fn fork(
        &mut self,
        condition: Condition,
        ways: [Label; 2],
        unmet: impl FnOnce(&mut Self) -> Path,
    ) -> Path {
        let condition = self.graph.plainest(condition);
        match self.decide(condition) {
            Some(true) => return self.go_to(ways[0]),
            Some(false) => {}
            None => {
                let blocks = self.shares(ways).map(|share| self.new_block(share));
                self.branch(condition, blocks[0], blocks[1]);
                let rest = Edge { block: blocks[1], state: self.state.clone() };
                self.block = blocks[0];
                _ = self.go_to(ways[0]);
                self.resume(rest);
            }
        }
        unmet(self)?;
        self.go_to(ways[1])
    }

    fn branch_on(
        &mut self,
        value: Id,
        test: bytecode::Test,
        target: Label,
        failed: Otherwise,
    ) -> Path {
        let ways = |taken, next| if taken { [target, next] } else { [next, target] };
        let next = self.state.top().op + 1;
        match test {
            bytecode::Test::IsNil(taken) => {
                self.check_nil_controls(value, failed)?;
                let is_nil = self.equals(value, Value::NIL);
                self.fork(is_nil, ways(taken, next), |_| Ok(()))
            }
            bytecode::Test::Is(taken) => {
                // The likelier Boolean needs one comparison, and only the other a second.
                let shares = self.shares(ways(taken, next));
                let (likelier, is_boolean) =
                    (shares[0] >= shares[1], Type::Boolean.includes(self.type_of(value)));
                let [first, second] =
                    [likelier, !likelier].map(|it| self.equals(value, Value::boolean(it)));
                let unmet =
                    |b: &mut Self| if is_boolean { Ok(()) } else { b.require(second, failed) };
                self.fork(first, ways(taken == likelier, next), unmet)
            }
        }
    }

    fn check_nil_controls(&mut self, value: Id, failed: Otherwise) -> Path {
        if self.vm.runtime.classes.intrinsics.validity.nil_controls_are_universal {
            return Ok(());
        }
        if let Some(class) = self.type_of(value).exact().map(ValueType::class) {
            let versions = [class, self.vm.runtime.classes.present_version(class)];
            self.dependencies.assumptions.extend(versions.map(Assumption::Dispatch));
            let are_known = self.vm.runtime.classes.has_known_nil_controls(class);
            return if are_known { Ok(()) } else { self.give_up(failed) };
        }
        self.try_op(Op::Helper(helper!(has_known_nil_controls)), &[value], Type::Bits, failed)
            .map(drop)
    }

    fn enter_count(
        &mut self,
        bounds: [Register; 2],
        step: i32,
        exit: Label,
        failed: Otherwise,
    ) -> Path {
        let mut values = bounds.map(|register| self.state.get(register));
        for value in &mut values {
            if !self.vm.runtime.options.optimizations.immediate_integers {
                *value = self.emit(Op::Helper(helper!(unbox_bound)), &[*value], Type::Any);
            }
            self.check(*value, Type::INTEGER, failed)?;
        }
        bounds
            .into_iter()
            .zip(values)
            .for_each(|(register, value)| self.state.set(register, value));
        let within = Condition::compare(within_limit(step), values[0], values[1]);
        self.fork(within, [self.state.top().op + 1, exit], |_| Ok(()))
    }

    fn count(&mut self, [register, limit]: [Register; 2], step: i32, body: Label) -> Path {
        let (counter, limit) = (self.state.get(register), self.state.get(limit));
        let (stride, after) = (self.graph.integer(step.into()), self.state.top().op + 1);
        let step_on = |b: &mut Self, bound, overflows| {
            b.forbid(Test::Overflows(Arithmetic::Add), &[bound, stride], overflows)?;
            let next = b.emit(Op::Integer(Arithmetic::Add), &[counter, stride], Type::INTEGER);
            b.state.set(register, next);
            b.fork(Condition::compare(within_limit(step), next, limit), [body, after], |_| Ok(()))
        };
        // The limit is the same in each turn, so a test of it can be made once, before the loop.
        if self.speculates && !self.deopt_history().is_unusual {
            return step_on(self, limit, Otherwise::Exit(Speculation::Usual));
        }
        self.attempt(RARELY, |b, overflows| step_on(b, counter, overflows))?;
        self.go_to(after)
    }

    /// Returns from the frame at that depth.
    fn return_from(&mut self, depth: usize, value: Id) -> Path {
        if depth == 0 {
            return Err(self.end(Op::Return, &[value], &[]));
        }
        self.state.frames.truncate(depth);
        self.answer(value)
    }

    fn non_local_return(&mut self, value: Id, mark: Id) -> Path {
        let is_home = |frame: &super::Frame| {
            let home = self.vm.code[frame.code].bytecode.home;
            home.is_some_and(|home| frame.registers[usize::from(home)] == Some(mark))
        };
        if let Some(depth) = self.state.frames.iter().position(is_home) {
            return self.return_from(depth, value);
        }
        self.emit_or_exit(Op::ReturnToHome, &[value, mark], Type::Void, Speculation::Compilable);
        Err(Ended)
    }
}

pub(super) fn within_limit(step: i32) -> IntCC {
    if step > 0 { IntCC::SignedLessThanOrEqual } else { IntCC::SignedGreaterThanOrEqual }
}
