//! Code for each op but a message.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::assembler::{Ssa, helper};
use super::exits::Otherwise;
use super::primitives::MAX_FRESH_ELEMENTS;
use super::state::Node;
use super::{Compiler, Edge, Ended, Path};
use crate::base::Symbol;
use crate::classes::Assumption;
use crate::compiler::{Form, Guard, Label, Op, Register, Send, Test};
use crate::interpreter::raw::Ip;
use crate::interpreter::tiering::feedback::ValueType;
use crate::interpreter::tiering::snapshot::Snapshot;
use crate::interpreter::{Interpreter, NO_HOME, Used, closure_header};
use crate::native::speculation::Speculation;
use crate::object::{ClassId, FIRST_CAPTURE_SLOT, Header, Slot, Value};
use crate::runtime::array_template;

/// Once in this many calls.
const HARDLY_EVER: u64 = 200;

impl Compiler<'_> {
    pub(super) fn ip(&self) -> Ip {
        self.code().ip(self.state.top().op)
    }

    pub(super) fn op(&mut self, op: &Op) -> Path {
        self.scope_mut().origins = 0;
        self.forget_dead_nodes();
        let (to, node) = match *op {
            Op::HotnessCounter => {
                self.offer_fall_back();
                return self.go_on();
            }
            Op::Move { to, from } => (to, self.state.get(from)),
            Op::Constant { to, value } => (to, Node::Constant(value)),
            Op::Literal { to, literal }
                if self.code().unit.copies_literal(literal, self.vm.runtime.classes.dialect) =>
            {
                (to, self.literal_array(self.ip().root()))
            }
            Op::Literal { to, .. } => (to, self.literal(self.ip().root())),
            Op::LoadField { to, object, slot } => {
                (to, self.load_slot(self.state.get(object), slot.into()))
            }
            Op::StoreField { object, slot, from } => {
                self.store_slot(self.state.get(object), slot.into(), self.state.get(from));
                return self.go_on();
            }
            Op::Share { register } => {
                let cell = Header::CELL;
                (register, self.new_object(cell, vec![self.state.get(register)]))
            }
            Op::Closure { to, block, ref captures } => (to, self.closure(block, captures)?),
            Op::Unpack { first, count } => {
                for index in 0..count {
                    let captured =
                        self.load_slot(self.state.get(0), FIRST_CAPTURE_SLOT + usize::from(index));
                    self.state.set(first + index, captured);
                }
                return self.go_on();
            }
            Op::Array { to, first, count } => {
                let elements: Vec<_> =
                    (first..first + count).map(|at| self.state.get(at)).collect();
                (to, self.new_array(&elements))
            }
            Op::MarkHome { to } => (to, self.mark_home()),
            Op::BoxCounter { to, counter } => {
                let counter = self.word(self.state.get(counter));
                let boxed = self.asm.call(helper!(box_counter), &[counter]);
                self.require(boxed, Otherwise::Exit(Speculation::Nothing));
                self.note_effect();
                (to, self.define(boxed, None))
            }
            Op::Send(ref send) => return self.send_op(send),
            Op::Jump { target } => return self.go_to(target),
            Op::EnterWhile { condition, guard } => {
                return self.guarded(guard, |c, _| c.go_to(condition));
            }
            Op::Branch { value, test, target, guard, .. } => {
                return self.guarded(guard, |c, failed| {
                    c.branch(c.state.get(value), test, target, failed)
                });
            }
            Op::EnterCount { counter, limit, step, exit, guard } => {
                return self.guarded(guard, |c, failed| {
                    c.enter_count([counter, limit], step, exit, failed)
                });
            }
            Op::Count { counter, limit, step, body, guard } => {
                return self.guarded(guard, |c, _| c.count([counter, limit], step, body));
            }
            Op::Return { value } => {
                return self.return_from(self.scopes.len() - 1, self.state.get(value));
            }
            Op::ReturnConstant { value } => {
                return self.return_from(self.scopes.len() - 1, Node::Constant(value));
            }
        };
        self.state.set(to, node);
        self.go_on()
    }

    /// Whether the send is guessed not to run. An interceptor sees every message to its objects, so
    /// a path that it hardly ever takes most likely serves other sites, such as those that set up.
    fn is_unreached(&self) -> bool {
        let (sends, calls) = (u64::from(self.feedback().count), self.code().ip(0).hotness());
        let intercepts = [Symbol::DISPATCH_MESSAGE, Symbol::DOES_NOT_UNDERSTAND]
            .contains(&self.code().unit.syntax.selector);
        match self.deopt_history().type_failures {
            0 if intercepts => sends <= calls / HARDLY_EVER,
            0 | 1 => sends == 0,
            _ => false,
        }
    }

    fn send_op(&mut self, send: &Send) -> Path {
        self.offer_fall_back();
        match send.form {
            Form::Tick => self.tick(),
            _ if self.speculates && self.is_unreached() => {
                self.give_up(Otherwise::Exit(Speculation::Types))
            }
            Form::Global(name) => {
                let value = self.global(name, self.ip().root());
                self.answer(value)
            }
            Form::NonLocalReturn { value, home } => {
                self.non_local_return(self.state.get(value), self.state.get(home))
            }
            Form::Operator(operator, _)
                if self.vm.runtime.classes.intrinsics.validity.allows(operator) =>
            {
                self.operator(operator, self.message())
            }
            Form::Operator(..) | Form::Plain | Form::Super => self.dispatch(self.message()),
        }
    }

    /// Reads a root that the interpreter fills on first use.
    fn bound_value(&mut self, root: Slot, unbound: Speculation) -> Node {
        let value = self.word(Node::Rooted(root));
        let is_unbound = self.asm.compare(IntCC::Equal, value, Value::UNBOUND.bits());
        self.forbid(is_unbound, Otherwise::Exit(unbound));
        self.define_loaded(value)
    }

    fn literal(&mut self, root: Slot) -> Node {
        // `become:` can replace even a literal.
        if root.get() == Value::UNBOUND || self.vm.runtime.do_classes_change {
            return self.bound_value(root, Speculation::Nothing);
        }
        Node::Rooted(root)
    }

    fn literal_array(&mut self, root: Slot) -> Node {
        let elements = array_template(root.get()).filter(|it| it.len() <= MAX_FRESH_ELEMENTS);
        let constant =
            |slot: Slot| slot.get().address().is_none().then(|| Node::Constant(slot.get()));
        let constants =
            elements.and_then(|it| it.slots().map(constant).collect::<Option<Vec<_>>>());
        // Unless barriers go untallied, a helper must make it just as the interpreter has it do.
        if let Some(constants) = constants.filter(|_| !self.shape.is_probed) {
            return self.new_array(&constants);
        }
        let root = self.asm.size(root.address().0);
        let array = self.asm.call(helper!(literal_array), &[root]);
        self.require(array, Otherwise::Exit(Speculation::Nothing));
        self.note_effect();
        self.define(array, Some(ValueType::Object(Header::ARRAY)))
    }

    fn global(&mut self, name: Symbol, root: Slot) -> Node {
        let value = root.get();
        let fixed = match ClassId::described_by(value) {
            Some(class) => self.class_object(class),
            None => (value.address().is_none() && value != Value::UNBOUND)
                .then_some(Node::Constant(value)),
        };
        match fixed.filter(|_| self.optimizes && !self.vm.runtime.changed_globals.contains(&name)) {
            Some(node) => {
                self.metadata.assumptions.insert(Assumption::Global(name));
                self.metadata.uses.extend(value.as_method().map(Used::Method));
                node
            }
            None => self.bound_value(root, Speculation::Compilable),
        }
    }

    pub(super) fn class_object(&self, class: ClassId) -> Option<Node> {
        Some(Node::Rooted(self.vm.runtime.classes[class].object.as_ref()?.slot()))
    }

    fn closure(&mut self, block: u32, captures: &[Register]) -> Path<Node> {
        let header = closure_header(&self.code().bytecode.blocks[block as usize]);
        let Ok(entry) = self.vm.block_entry(self.state.top().code, self.state.top().op) else {
            return self.give_up(Otherwise::Exit(Speculation::Compilable));
        };
        let captured = captures.iter().map(|&register| self.state.get(register));
        let slots = std::iter::once(Node::Constant(entry)).chain(captured).collect();
        Ok(self.new_object(header, slots))
    }

    fn mark_home(&mut self) -> Node {
        let origin = self.scope().origin;
        // A call whose mark escapes is not inlined in the next pass.
        if self.scopes.len() > 1 || self.optimizes && !self.decisions.escapes.contains(&origin) {
            return Node::Mark(origin);
        }
        let mark = self.asm.add_in_vm(offset_of!(Interpreter, last_home_mark), 2);
        self.define_integer(mark)
    }

    fn tick(&mut self) -> Path {
        let slice = offset_of!(Interpreter, slice);
        let left = self.asm.load_half(self.asm.vm, slice);
        self.require(left, Otherwise::Exit(Speculation::Nothing));
        let left = self.asm.plus(left, -1);
        self.asm.store_half(left, self.asm.vm, slice);
        self.note_effect();
        self.answer(Node::Constant(Value::NIL))
    }

    /// Compiles an op that stands for a control message, and the way to the real send.
    fn guarded(&mut self, guard: Guard, op: impl FnOnce(&mut Self, Otherwise) -> Path) -> Path {
        let (holds, exit) =
            (self.vm.guard_holds(self.code(), guard), Otherwise::Exit(Speculation::Compilable));
        let Some(real_send) = guard.otherwise else {
            return if holds { op(self, exit) } else { self.give_up(exit) };
        };
        if holds {
            self.attempt(false, op)?;
        }
        self.go_to(real_send)
    }

    /// Sends the path to `target` if the condition's truth is `taken`, and goes on otherwise.
    fn fork(&mut self, condition: Ssa, taken: bool, target: Label) {
        let block = self.asm.new_block();
        self.asm.jump_if(condition, taken, block, &[]);
        let rest = Edge { block: self.asm.block(), state: self.state.clone() };
        self.asm.switch_to(block);
        _ = self.go_to(target);
        self.resume(rest);
    }

    fn branch(&mut self, value: Node, test: Test, target: Label, failed: Otherwise) -> Path {
        let (tested, taken) = match test {
            Test::Is(taken) => (value, taken),
            Test::IsNil(taken) => {
                self.check_nil_controls(value, failed)?;
                (self.is_nil(value), taken)
            }
        };
        match tested {
            Node::Constant(value) if value == Value::boolean(taken) => return self.go_to(target),
            Node::Constant(value) if value == Value::boolean(!taken) => {}
            _ => {
                let truth = self.truth(tested, failed)?;
                self.fork(truth, taken, target);
            }
        }
        self.go_on()
    }

    fn check_nil_controls(&mut self, value: Node, failed: Otherwise) -> Path {
        if self.vm.runtime.classes.intrinsics.validity.nil_controls_are_universal {
            return Ok(());
        }
        if let Some(class) = self.type_of(value).map(ValueType::class) {
            let versions = [class, self.vm.runtime.classes.present_version(class)];
            self.metadata.assumptions.extend(versions.map(Assumption::Dispatch));
            let are_known = self.vm.runtime.classes.has_known_nil_controls(class);
            return if are_known { Ok(()) } else { self.give_up(failed) };
        }
        let value = self.word(value);
        let are_known = self.asm.call(helper!(has_known_nil_controls), &[value]);
        self.require(are_known, failed);
        Ok(())
    }

    fn is_past(&mut self, counter: Ssa, limit: Ssa, step: i32) -> Ssa {
        let past = if step > 0 { IntCC::SignedGreaterThan } else { IntCC::SignedLessThan };
        self.asm.ins().icmp(past, counter, limit)
    }

    fn enter_count(
        &mut self,
        bounds: [Register; 2],
        step: i32,
        exit: Label,
        failed: Otherwise,
    ) -> Path {
        let mut nodes = bounds.map(|register| self.state.get(register));
        if !self.vm.runtime.options.optimizations.immediate_integers {
            for node in &mut nodes {
                let boxed = self.word(*node);
                let bound = self.asm.call(helper!(unbox_bound), &[boxed]);
                *node = self.define(bound, None);
            }
        }
        let (counter, limit) = (self.integer(nodes[0], failed)?, self.integer(nodes[1], failed)?);
        bounds.into_iter().zip(nodes).for_each(|(register, node)| self.state.set(register, node));
        let is_empty = self.is_past(counter, limit, step);
        self.fork(is_empty, true, exit);
        self.go_on()
    }

    fn count(&mut self, bounds: [Register; 2], step: i32, body: Label) -> Path {
        let [counter, limit] = bounds.map(|register| self.word(self.state.get(register)));
        let (stride, after) =
            (self.asm.word((2 * i64::from(step)) as u64), self.state.top().op + 1);
        let next = if step.abs() == 1 {
            let goes_on = self.is_past(limit, counter, step);
            self.fork(goes_on, false, after);
            self.asm.ins().iadd(counter, stride)
        } else {
            let (next, overflows) = self.asm.ins().sadd_overflow(counter, stride);
            let is_past = self.is_past(next, limit, step);
            let ends = self.asm.ins().bor(overflows, is_past);
            self.fork(ends, true, after);
            next
        };
        let next = self.define_integer(next);
        self.state.set(bounds[0], next);
        self.go_to(body)
    }

    /// Returns from the frame at that depth.
    fn return_from(&mut self, depth: usize, value: Node) -> Path {
        if depth > 0 {
            self.state.frames.truncate(depth);
            return self.answer(value);
        }
        let word = self.word(value);
        self.hand_over(value);
        self.asm.jump(self.ends.answer.0, &[word]);
        Err(Ended)
    }

    fn non_local_return(&mut self, value: Node, mark: Node) -> Path {
        if let Some(depth) = self.scopes.iter().position(|scope| mark == Node::Mark(scope.origin)) {
            return self.return_from(depth, value);
        }
        let operands = [value, mark].map(|node| self.word(node));
        if let Some(own) = self.own_mark().filter(|own| matches!(own, Node::Dynamic(_))) {
            self.attempt(false, |c, elsewhere| {
                let own = c.word(own);
                let is_own = c.asm.ins().icmp(IntCC::Equal, operands[1], own);
                c.require(is_own, elsewhere);
                c.return_from(0, value)
            })?;
        }
        // The frame is never resumed from this stub, so it saves nothing.
        let stub = self.add_stub(Snapshot::default(), 0, NO_HOME);
        let stub = self.asm.size(stub.address());
        let has_home = self
            .asm
            .call(helper!(return_to_home), &[self.asm.frame, stub, operands[0], operands[1]]);
        self.asm.mostly_jump_if(has_home, true, self.ends.unwind, &[]);
        self.give_up(Otherwise::Exit(Speculation::Compilable))
    }
}
