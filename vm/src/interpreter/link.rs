//! Lays bytecode out as threaded instructions, and chooses a handler for each.

use cranelift_entity::EntityRef;

use super::code::Code;
use super::handlers::{control, data, operators, sends};
use super::mode::Mode;
use super::raw::{Buffer, COUNTER, Case, Handler, SEND, SHORT, WIDE, closure_length};
use super::tiering::Feedback;
use super::{CodeId, Interpreter, NO_HOME, STOPS_UNWINDING, sites};
use crate::base::{Error, block_of, entries_of};
use crate::classes::{Class, Reach, Selector};
use crate::compiler::{Bytecode, Form, Guard, Op, Send, Test, Unit, Version, bytecode_bytes};
use crate::heap::in_mode;
use crate::object::{ClassId, MethodId};

fn length(op: &Op) -> usize {
    match op {
        Op::HotnessCounter => COUNTER,
        Op::Send(_) => SEND,
        Op::Closure { captures, .. } => closure_length(captures.len()),
        Op::Constant { .. }
        | Op::Literal { .. }
        | Op::EnterCount { .. }
        | Op::Count { .. }
        | Op::ReturnConstant { .. } => WIDE,
        _ => SHORT,
    }
}

impl Interpreter {
    pub(super) fn link(
        &mut self,
        method: MethodId,
        unit: Unit,
        version: Version,
        bytecode: Bytecode,
    ) -> Result<CodeId, Error> {
        let mut words = 0;
        let mut starts = Vec::with_capacity(bytecode.ops.len());
        for op in &bytecode.ops {
            starts.push(words as u32);
            words += length(op);
        }
        let bytes = self.code_bytes(&bytecode, words);
        self.report_side_bytes();
        self.runtime.classes.check_footprint(bytes)?;
        self.runtime.classes.footprint.methods += bytes;
        let code = Code {
            bytes,
            method,
            unit,
            version,
            bytecode,
            buffer: Buffer::new(words),
            starts,
            guarded: None,
            stand_ins: Default::default(),
        };
        let id = CodeId::new(self.code.units.vacant_key());
        for index in 0..code.starts.len() {
            self.write_operands(id, &code, index);
        }
        self.code.by_address.insert(code.ip(0).address(), id);
        self.code.units.insert(code);
        let holder = self.runtime.classes[method].holder;
        self.code.by_class.entry(holder).or_default().insert(id);
        self.choose_handlers(id, |_| true);
        Ok(id)
    }

    /// Each site is taken to have a few cases, and each literal its root.
    fn code_bytes(&self, bytecode: &Bytecode, words: usize) -> usize {
        let observed = self.native.options.map_or(0, |_| Feedback::BYTES);
        let site = size_of::<sites::CallSite>() + block_of::<Case>(4) + observed;
        let of_ops = bytecode.ops.iter().map(|op| match op {
            Op::Send(_) => site,
            Op::Literal { .. } => entries_of::<[usize; 2]>(1),
            _ => 0,
        });
        let linked = block_of::<u64>(words) + block_of::<u32>(bytecode.ops.len());
        let indices = entries_of::<(usize, CodeId)>(2);
        size_of::<Code>() + bytecode_bytes(bytecode) + linked + indices + of_ops.sum::<usize>()
    }

    fn write_operands(&mut self, id: CodeId, code: &Code, index: usize) {
        let (ip, frame_size) = (code.ip(index as u32), code.bytecode.frame_size);
        match code.bytecode.ops[index] {
            Op::HotnessCounter => self.start_measuring(ip),
            Op::Move { to, from } | Op::BoxCounter { to, counter: from } => {
                ip.set_operands(&[to, from])
            }
            Op::Constant { to, value } => {
                ip.set_operands(&[to]);
                ip.set_value(value);
            }
            Op::Literal { to, literal } => {
                let root = self.code.literals.entry((code.method, literal));
                ip.set_operands(&[to]);
                ip.set_root(root.or_insert_with(|| self.runtime.heap.new_root()).slot());
            }
            Op::LoadField { to: value, object, slot }
            | Op::StoreField { object, slot, from: value } => {
                ip.set_operands(&[value, object, slot]);
            }
            Op::Share { register } | Op::MarkHome { to: register } => ip.set_operands(&[register]),
            Op::Closure { to, block, ref captures } => {
                let block = &code.bytecode.blocks[block as usize];
                ip.set_operands(&[to, captures.len() as u16]);
                ip.set_closure_header(data::closure_header(block));
                captures
                    .iter()
                    .enumerate()
                    .for_each(|(index, &register)| ip.set_capture(index, register));
            }
            Op::Unpack { first, count } => ip.set_operands(&[first, count]),
            Op::Array { to, first, count } => ip.set_operands(&[to, first, count]),
            Op::Send(send) => self.write_send(id, code, index, send),
            Op::Jump { target } | Op::EnterWhile { condition: target, .. } => {
                ip.set_target(code.ip(target))
            }
            Op::Branch { value, target, .. } => {
                ip.set_operands(&[value]);
                ip.set_target(code.ip(target));
            }
            Op::EnterCount { counter, limit, step, exit: target, .. }
            | Op::Count { counter, limit, step, body: target, .. } => {
                ip.set_operands(&[counter, limit]);
                ip.set_target(code.ip(target));
                // Twice the step moves a tagged integer by the step.
                ip.set_stride(2 * i64::from(step));
            }
            Op::Return { value } => ip.set_operands(&[value, frame_size]),
            Op::ReturnConstant { value } => {
                ip.set_operands(&[0, frame_size]);
                ip.set_value(value);
            }
        }
    }

    fn write_send(&mut self, id: CodeId, code: &Code, index: usize, send: Send) {
        let ip = code.ip(index as u32);
        let [receiver, first, mut second] = send.operands;
        // What the VM itself sends is no message of the program's, so nothing intercepts it.
        let is_programs = matches!(send.form, Form::Plain | Form::Operator(..))
            && !self.runtime.classes[code.method].sends_directly;
        let reach = if is_programs { Reach::Interceptor } else { Reach::Dictionaries };
        let mut super_start = None;
        match send.form {
            Form::Plain | Form::Tick | Form::Operator(_, None) => {}
            Form::Operator(_, Some(argument)) => ip.set_value(argument),
            Form::Super => {
                // The class of cells has no methods, which is what lies above a class with no parent.
                let method = &self.runtime.classes[code.method];
                let start = if method.is_wrapper {
                    Some(method.holder)
                } else {
                    self.runtime.classes[method.holder].superclass
                };
                super_start = Some(start.unwrap_or(ClassId::CELL));
            }
            Form::Global(name) => ip.set_root(self.runtime.global_root(name).slot()),
            Form::NonLocalReturn { value, home } => {
                second = value;
                ip.set_mark_register(home);
            }
        }
        ip.set_operands(&[send.to, receiver, first, second]);
        ip.set_window(send.window);
        // Both the body and the cleanup are sent `value`.
        let protects = code.unit.protects()
            && matches!(send.form, Form::Plain)
            && self.runtime.classes.symbols.text(send.selector) == "value";
        ip.set_home(if protects { STOPS_UNWINDING } else { code.bytecode.home.unwrap_or(NO_HOME) });
        ip.set_selector(Selector::new(send.selector, reach));
        let mut site = sites::CallSite::new(ip, id, index, send.argument_count, super_start);
        let native = self.native.options.filter(|_| !matches!(send.form, Form::Tick));
        site.feedback = native.map(|options| Feedback::new(send, options).into());
        self.add_site(site);
    }

    /// Chooses again wherever the choice depends on which intrinsics are valid.
    pub(crate) fn relink_shortcuts(&mut self) {
        self.code.ids().into_iter().for_each(|id| self.relink(id));
    }

    pub(crate) fn relink_code_of(&mut self, class: ClassId) {
        self.code.of_class(class).into_iter().for_each(|id| self.relink(id));
    }

    fn relink(&mut self, id: CodeId) {
        self.choose_handlers(id, |op| !matches!(op, Op::Closure { .. }));
    }

    fn choose_handlers(&mut self, id: CodeId, wanted: impl Fn(&Op) -> bool) {
        for index in 0..self.code[id].starts.len() {
            let code = &self.code[id];
            let (ip, op) = (code.ip(index as u32), &code.bytecode.ops[index]);
            if let Op::Send(send) = op {
                let fast_path =
                    in_mode!(self.runtime.heap.shape(), fast_path(self, code, index, send.form));
                self.set_fast_path(ip.site(), fast_path);
            } else if wanted(op) && !matches!(op, Op::HotnessCounter) {
                ip.set_handler(in_mode!(self.runtime.heap.shape(), handler(self, code, index)));
            }
        }
    }

    pub(crate) fn guard_holds(&self, code: &Code, guard: Guard) -> bool {
        let (valid, assumed) =
            (self.runtime.classes.intrinsics.validity.controls, code.unit.inlinable);
        match code.version {
            // Its branches skip the tests of other controls, so it needs them all.
            Version::Fast => {
                valid.includes(assumed) && code.unit.is_preemptive == self.counts_steps
            }
            Version::Guarded => valid.allows(guard.control, assumed.allows(guard.control, true)),
        }
    }
}

fn holder<'a>(vm: &'a Interpreter, code: &Code) -> &'a Class {
    &vm.runtime.classes[vm.runtime.classes[code.method].holder]
}

fn handler<M: Mode>(vm: &Interpreter, code: &Code, index: usize) -> Handler {
    let op = &code.bytecode.ops[index];
    if op.guard().is_some_and(|guard| !vm.guard_holds(code, guard)) {
        return control::guard_failed;
    }
    match *op {
        Op::Move { .. } => data::copy::<M::Registers>,
        Op::Constant { .. } => data::constant::<M::Registers>,
        Op::Literal { literal, .. }
            if code.unit.copies_literal(literal, vm.runtime.classes.dialect) =>
        {
            data::literal_array
        }
        Op::Literal { .. } => data::literal::<M::Registers>,
        Op::LoadField { .. } if holder(vm, code).upgrade.finds_fields_by_name => {
            data::by_name::<false>
        }
        Op::StoreField { .. } if holder(vm, code).upgrade.finds_fields_by_name => {
            data::by_name::<true>
        }
        Op::LoadField { .. } if holder(vm, code).checks_receivers => {
            data::checked::<M::Loads, false>
        }
        Op::StoreField { .. } if holder(vm, code).checks_receivers => data::checked::<M, true>,
        Op::LoadField { .. } => data::load_field::<M::Loads>,
        Op::StoreField { .. } => data::store_field::<M>,
        Op::Share { .. } => data::share::<M::Loads>,
        Op::Closure { .. } => data::prepare_closure::<M::Loads>,
        Op::Unpack { count, .. } => data::unpack_handler::<M::Loads>(count),
        Op::Array { .. } => data::array,
        Op::MarkHome { .. } => data::mark_home::<M::Registers>,
        Op::BoxCounter { .. } => data::box_counter,
        Op::Jump { .. } | Op::EnterWhile { .. } => control::jump,
        Op::Branch { test: Test::Is(true), .. } => control::branch::<true>,
        Op::Branch { test: Test::Is(false), .. } => control::branch::<false>,
        Op::Branch { test: Test::IsNil(is_nil), .. } => {
            match (is_nil, vm.runtime.classes.intrinsics.validity.nil_controls_are_universal) {
                (true, true) => control::branch_on_nil::<true>,
                (false, true) => control::branch_on_nil::<false>,
                (true, false) => control::branch_on_nil_checked::<true>,
                (false, false) => control::branch_on_nil_checked::<false>,
            }
        }
        Op::EnterCount { step, .. } if step > 0 => control::enter_count::<true>,
        Op::EnterCount { .. } => control::enter_count::<false>,
        Op::Count { step: 1, .. } => control::count_by_one,
        Op::Count { step, .. } if step > 0 => control::count::<true>,
        Op::Count { .. } => control::count::<false>,
        Op::Return { .. } => control::return_register::<M::Registers>,
        Op::ReturnConstant { .. } => control::return_constant::<M::Registers>,
        Op::Send(_) | Op::HotnessCounter => unreachable!("it chooses its own handler"),
    }
}

/// What runs before a send's guard.
fn fast_path<M: Mode>(vm: &Interpreter, code: &Code, index: usize, form: Form) -> sites::FastPath {
    let handler: Handler = match form {
        Form::Super if holder(vm, code).checks_receivers => sends::checked_super,
        Form::Tick => control::tick,
        Form::Plain | Form::Super => return sites::FastPath::None,
        Form::Global(_) => data::global::<M::Registers>,
        Form::NonLocalReturn { .. } if vm.native.options.is_some() => control::unwind,
        Form::NonLocalReturn { .. } => control::return_to_home::<M::Registers>,
        Form::Operator(operator, constant)
            if vm.runtime.classes.intrinsics.validity.allows(operator) =>
        {
            let optimizations = vm.runtime.options.optimizations;
            let jump_if = fusable_branch(vm, code, index);
            let handler =
                operators::handler::<M::Registers>(operator, constant, jump_if, optimizations);
            let is_boxing = !optimizations.immediate_integers || !optimizations.immediate_floats;
            return if is_boxing {
                sites::FastPath::Boxing(handler)
            } else {
                sites::FastPath::Immediate(handler)
            };
        }
        Form::Operator(_, None) => return sites::FastPath::None,
        Form::Operator(_, Some(_)) => sends::send_with_constant::<M::Registers>,
    };
    sites::FastPath::Immediate(handler)
}

/// If the op after a send only branches on the send's answer, the answer on which it jumps.
fn fusable_branch(vm: &Interpreter, code: &Code, send: usize) -> Option<bool> {
    match code.bytecode.ops[send..] {
        [
            Op::Send(Send { to, .. }),
            Op::Branch { value, test: Test::Is(truth), guard, is_scratch: true, .. },
            ..,
        ] if to == value && vm.guard_holds(code, guard) => Some(truth),
        _ => None,
    }
}
