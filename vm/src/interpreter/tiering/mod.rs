//! What the interpreter does for a native tier, and all that it knows of one.
//!
//! It counts how hot code is, notes the types that sends meet, and walks and rebuilds native frames. It
//! calls the tier only through [`Jit`]. Machine code and the interpreter pass state through [`Bridge`].
//!
//! Invariant: the VM's stack describes the whole program whenever the interpreter runs. Native frames lie
//! on the processor's stack only while native code runs, and are [moved](unwinding) before anything else does. On the
//! VM's stack each stands at a [`Stub`], whose snapshot says which interpreted frames that one frame stands for. When
//! control comes back to it, its code is resumed, or else it turns into those frames.

pub(crate) mod feedback;
mod frozen;
pub(crate) mod hotness;
pub(crate) mod loops;
mod rebuilding;
pub(crate) mod snapshot;
mod stubs;
pub(crate) mod unwinding;

use std::ops::Range;

use cranelift_entity::SecondaryMap;

pub(crate) use feedback::Feedback;
pub(crate) use stubs::{Action, Content, Saved, Stub, StubKey, StubPlan, Stubs, Target};

use super::raw::{Frame, Ip};
use super::sites::GuardKind;
use super::{CodeId, Interpreter, Used};
use crate::base::{Counters, Level, NativeOptions, View};
use crate::classes::Event;
use crate::heap::Trap;
use crate::object::{MethodId, Value};

/// The most operands of a call in native code, and the most slots of an object that it makes.
pub(crate) const MAX_OPERANDS: usize = 130;
/// How many of a call's operands go in registers.
pub(crate) const IN_REGISTERS: usize = 6;

/// By method, the address of its first instruction, or zero to have a helper call it.
#[derive(Default)]
pub(crate) struct Entries {
    pub addresses: SecondaryMap<MethodId, usize>,
    pub view: View,
}

impl Entries {
    fn set(&mut self, method: MethodId, entry: Option<Ip>) {
        self.addresses[method] = entry.map_or(0, Ip::address);
        self.view = View::of(self.addresses.as_values_slice());
    }
}

/// The state that machine code and the interpreter share.
pub(crate) struct Bridge {
    /// `None` while there is only the interpreter.
    pub options: Option<NativeOptions>,
    /// The address by which the interpreter enters machine code, and all that such code may have.
    pub gate: usize,
    pub code_space: Range<usize>,
    /// The frame for which machine code was last entered.
    pub entered: Frame,
    /// The lowest address on the processor's stack at which a piece starts.
    pub stack_floor: usize,
    /// Where this run stands on that stack, and how much of it native code may use.
    pub machine_stack: Option<(usize, usize)>,
    /// No piece takes more than two to this power times as much of the VM's stack as of the processor's.
    growth: u32,
    /// What does not go in registers: of a call that the interpreter is to make, of a primitive, or for a new object.
    pub operands: [Value; MAX_OPERANDS],
    /// The index of the method that a guard has last found.
    pub found: usize,
    /// The answer of a helper that has kept all registers, or of the call after which code is being resumed.
    pub result: Value,
    /// The [`StubKey`] at which it is, or else zero.
    pub resumed: u64,
    /// The frames that have left the processor's stack, innermost first, each with where its values start in `saved`.
    unwound: Vec<(StubKey, usize)>,
    saved: Vec<Value>,
    /// Whether the innermost is making a non-local return, and why it has fallen back: an index into its deopt points.
    is_returning: bool,
    pub deopt_point: usize,
    /// Whether the heap has just refused native code, which is no fault of a guess.
    pub was_refused: bool,
    /// Why a primitive that native code has just tried has failed.
    pub failure: Option<Trap>,
    /// No native frame lies below this one.
    pub lowest: Option<Frame>,
    pub until_stress: u64,
    pub entries: Entries,
    /// Without the methods that need no frame.
    pub framed_entries: Entries,
    /// The guard that the strategy gave a site last, as it will probably give the next.
    pub usual_guard: GuardKind,
    /// What the site's guard found, for a send whose guard in line is out of date.
    pub detoured: Option<MethodId>,
    pub stubs: Stubs,
}

impl Bridge {
    pub fn new(options: Option<NativeOptions>) -> Self {
        Self {
            options,
            gate: 0,
            code_space: 0..0,
            entered: Frame::NONE,
            stack_floor: 0,
            machine_stack: None,
            growth: 0,
            operands: [Value::NIL; _],
            found: 0,
            result: Value::NIL,
            resumed: 0,
            unwound: Vec::new(),
            saved: Vec::new(),
            is_returning: false,
            deopt_point: 0,
            was_refused: false,
            failure: None,
            lowest: None,
            until_stress: options.and_then(|it| it.stress).map_or(0, |nth| nth.get().into()),
            entries: Entries::default(),
            framed_entries: Entries::default(),
            usual_guard: GuardKind::Cases,
            detoured: None,
            stubs: Stubs::default(),
        }
    }

    /// A new piece has frames of that many bytes on the VM's stack, and on the processor's.
    pub fn note_frame_sizes(&mut self, own: usize, machine: usize) {
        self.growth = self.growth.max(own.div_ceil(machine).next_power_of_two().ilog2());
    }

    pub fn threshold(&self) -> u32 {
        self.options.map_or(0, |options| options.threshold)
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(self.entries.addresses.as_values_slice())
    }

    pub fn optimizes(&self) -> bool {
        self.options.is_some_and(|options| options.level == Level::Optimize)
    }

    #[inline]
    pub fn stub(&self, ip: Ip) -> Option<&Stub> {
        self.stubs.at(ip.address())
    }

    /// For an instruction that is known to be a stub.
    pub fn stub_of(&self, ip: Ip) -> &Stub {
        self.stub(ip).expect("it is a stub")
    }

    /// Every method is noted before any guard can answer it.
    pub fn note_entry(&mut self, method: MethodId, entry: Option<Ip>, is_frameless: bool) {
        if self.options.is_some() {
            self.entries.set(method, entry);
            self.framed_entries.set(method, entry.filter(|_| !is_frameless));
        }
    }
}

/// Names one piece of machine code. It is never used for another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CompiledId(pub u64);

/// What an instruction of machine code is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InLine {
    Program,
    /// A strategy's guard, or a test of a receiver's class.
    Guard,
    Barrier,
    Allocation,
}

pub(crate) struct Origin {
    /// Each unit and its op, innermost first.
    pub frames: Vec<(CodeId, usize)>,
    pub work: InLine,
}

/// A compiler to machine code, with its cache of that code.
pub(crate) trait Jit {
    /// Compiles from the hotness counter at `entry` on, and gives that its next handler. If `top` is the
    /// frame that stands there, the code may come later.
    fn compile(&mut self, vm: &mut Interpreter, entry: Ip, top: Option<Frame>);

    /// Whether it has ever been asked to compile from there.
    fn has_tried(&self, entry: Ip) -> bool;

    /// Stops the code that the change has made wrong, even while it runs.
    fn on_event(&mut self, vm: &mut Interpreter, event: &Event);

    fn invalidate_all(&mut self, vm: &mut Interpreter);

    /// Code has given up at `stub`, for the reason that it left in the bridge.
    fn note_fall_back(&mut self, vm: &mut Interpreter, stub: Ip);

    /// The call at `stub` needs the interpreter, though its code cannot be resumed after that.
    fn note_interrupted(&mut self, vm: &mut Interpreter, stub: Ip);

    /// A frame of the code had to become interpreted. Answers whether that has retired the code.
    fn count_failure(&mut self, vm: &mut Interpreter, id: CompiledId) -> bool;

    /// The send at `stub` has gone the long way round, because its site has changed since it was compiled.
    fn note_outdated(&mut self, vm: &mut Interpreter, stub: Ip);

    /// Frees retired code, unless a frozen frame or a caller of the interpreted frame `top` runs it.
    fn free_retired_code(&mut self, vm: &mut Interpreter, top: Option<Frame>);

    /// Adds what the machine code of a unit needs to stay.
    fn add_uses_of(&self, code: CodeId, uses: &mut Vec<Used>);

    /// Drops all that is kept for the units that are about to be freed.
    fn free_code_unless(&mut self, vm: &mut Interpreter, is_live: &dyn Fn(CodeId) -> bool);

    /// `None` unless the address lies in a piece.
    fn origin(&self, address: usize) -> Option<Origin>;

    /// The text of each compilation, which is kept while this is `Some`.
    fn listings(&mut self) -> &mut Option<String>;

    fn bytes(&self) -> usize;

    fn report(&self, counters: &mut Counters);
}

impl Interpreter {
    /// `None` if there is only the interpreter.
    pub(crate) fn with_jit<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Jit, &mut Self) -> T,
    ) -> Option<T> {
        let mut jit = self.jit.take()?;
        let result = call(&mut *jit, self);
        self.jit = Some(jit);
        Some(result)
    }
}
