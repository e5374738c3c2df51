//! Layer 9: runs bytecode, as direct-threaded code with one function for each kind of instruction.
//!
//! [`Interpreter`] is its state: the stack, linked code and call sites, on top of the [`Runtime`]. No send,
//! block call or `perform:` recurses in Rust. This is the only layer that collects, and the only one that
//! calls the dispatch strategy. It knows the native tier only as a [`Jit`].

mod callee;
mod changed_receivers;
mod code;
mod contexts;
mod deoptimize;
pub(crate) mod dispatch;
mod events;
mod frame_index;
mod frames;
mod frozen;
mod handlers;
pub(crate) mod invocation;
mod invoke;
mod link;
mod mode;
mod overflow;
mod processes;
mod profiler;
pub(crate) mod raw;
mod reclaim;
mod reflective;
pub(crate) mod safepoint;
mod sampler;
pub(crate) mod sites;
mod stack_barrier;
mod stand_ins;
pub(crate) mod tiering;
mod unlinking;
mod unwind;
mod watch;

pub(crate) use code::{Code, CodeId};
pub(crate) use handlers::data::{MAX_OWN_CAPTURES, closure_header};
pub(crate) use handlers::operators::boxed_function;
pub(crate) use handlers::sends::Callee;
pub(crate) use overflow::overflow;
pub(crate) use reclaim::Used;

use crate::base::{Counters, Error, NativeOptions};
use crate::heap::{Outcome, Reason, Root, Trap};
use crate::interpreter::dispatch::Dispatch;
use crate::interpreter::tiering::Jit;
use crate::object::{ClassId, MethodId, Value};
use crate::runtime::Runtime;
use raw::{Buffer, Frame, Ip, Payload, SEND, SHORT, Stack, Step};

/// The value of a send's `home` field when its frame is no block's home.
pub(crate) const NO_HOME: u16 = u16::MAX;
/// Its value when a non-local return must stop at the send, for `ensure:`.
const STOPS_UNWINDING: u16 = u16::MAX - 1;
/// Where the host's frame puts the window of the method that it runs.
const HOST_WINDOW: u16 = 3;

#[repr(C)]
pub(crate) struct Interpreter {
    pub runtime: Runtime,
    pub stack: Stack,
    /// A tagged integer.
    pub last_home_mark: u64,
    /// Calls and loop turns left in the running process's slice.
    pub slice: u32,
    pub native: tiering::Bridge,
    pub table: dispatch::Table,
    /// Taken out while it runs.
    strategy: Option<Box<dyn Dispatch>>,
    epochs: dispatch::Epochs,
    /// `None` if there is only the interpreter. It too is taken out while it runs.
    pub jit: Option<Box<dyn Jit>>,
    pub code: code::CodeTable,
    sites: sites::Sites,
    site_index: unlinking::SiteIndex,
    frozen: frozen::Frozen,
    frame_index: Vec<frame_index::Indexed>,
    /// The send at the bottom of the stack, and the instruction after it, which ends the run.
    host: Buffer,
    /// Kept at hand, since each intercepted send needs it.
    pub message_class: Option<ClassId>,
    counts_steps: bool,
    pub has_processes: bool,
    profiler: Option<Box<profiler::Profiler>>,
    /// Spare room for the values of a window that is being rebuilt.
    operands: Vec<Value>,
    /// The footprint of the methods that the last search for dead code has left.
    bytes_after_reclaiming: usize,
    /// How many such searches there have been.
    pub reclamations: u64,
    tallies: Tallies,
    failure: Option<Error>,
    sampler: Option<Box<sampler::Sampler>>,
    watcher: Option<Box<watch::Watcher>>,
}

/// Counts that slow paths keep. `sends` and what guards did need probes.
#[derive(Default)]
struct Tallies {
    sends: u64,
    misses: u64,
    guard_probes: u64,
    guard_probe_hits: u64,
    messages_reified: u64,
    deoptimizations: u64,
}

impl Interpreter {
    pub fn new(
        mut runtime: Runtime,
        strategy: Box<dyn Dispatch>,
        jit: Option<(Box<dyn Jit>, NativeOptions)>,
    ) -> Result<Self, Error> {
        let no_stack =
            |error| Error::System(format!("the system refused memory for a stack: {error}"));
        let (jit, native_options) = jit.unzip();
        let (watcher, strategy) = watch::Watcher::attach(&runtime, strategy);
        let host = Buffer::new(SEND + SHORT);
        host.at(0).set_window(HOST_WINDOW);
        host.at(0).set_home(NO_HOME);
        host.at(SEND as u32).set_handler(|_, frame, _, _| Step(Ip::HALT, frame));
        let mut interpreter = Self {
            stack: Stack::new().map_err(no_stack)?,
            last_home_mark: Value::count(0).bits(),
            slice: processes::SLICE,
            native: tiering::Bridge::new(native_options),
            table: Default::default(),
            strategy: Some(strategy),
            epochs: dispatch::Epochs::first(),
            jit,
            code: Default::default(),
            sites: Default::default(),
            site_index: Default::default(),
            frozen: frozen::Frozen::new(runtime.heap.new_root()),
            frame_index: Vec::new(),
            host,
            counts_steps: runtime.options.sandbox.is_some(),
            message_class: None,
            has_processes: false,
            profiler: None,
            operands: Vec::new(),
            bytes_after_reclaiming: 0,
            reclamations: 0,
            tallies: Tallies::default(),
            failure: None,
            sampler: None,
            watcher,
            runtime,
        };
        interpreter.deliver_events();
        Ok(interpreter)
    }

    #[inline(always)]
    pub fn new_home_mark(&mut self) -> Value {
        self.last_home_mark += 2;
        Value::from_bits(self.last_home_mark)
    }
}

impl Interpreter {
    /// Runs a method of no arguments. `subject` holds its receiver, and then its answer.
    pub(crate) fn run(&mut self, method: MethodId, subject: &Root) -> Result<(), Error> {
        let driver = self.new_driver();
        driver.iter().for_each(|driver| driver.show(self));
        self.deliver_events();
        let entry = self.entry(method)?;
        self.stack.fit_limit_to(Frame::NONE);
        self.native.machine_stack = None;
        let (send, host) = (self.host.at(0), self.stack.bottom());
        self.write(host.slot(HOST_WINDOW), subject.get().unwrap_or(Value::NIL));
        let mut step = self.push_frame(
            invocation::Invocation::new(send, host, 0, self.runtime.heap.shape()),
            entry,
        );
        while step.0 != Ip::HALT {
            step = self.execute(step);
        }
        self.with_jit(|jit, vm| jit.free_retired_code(vm, None));
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        self.runtime.heap.set_root(subject, host.get(0usize));
        self.write(host.slot(0usize), Value::NIL);
        self.reclaim_code_if_due(None, Value::NIL);
        Ok(())
    }

    /// Runs instructions until a handler returns to its driver.
    #[inline(always)]
    pub(crate) fn execute(&mut self, Step(ip, frame): Step) -> Step {
        debug_assert!(
            !self.runtime.classes.has_events(),
            "code runs that has not heard of a change"
        );
        ip.handler()(ip, frame, self, Payload::NONE)
    }

    /// The memory of roots, caches and native code. The classes count the rest themselves.
    pub(crate) fn side_bytes(&self) -> usize {
        let caches = self.table.bytes() + self.site_index.bytes();
        let native = self.native.bytes() + self.jit.as_ref().map_or(0, |jit| jit.bytes());
        self.runtime.side_bytes() + caches + native
    }

    /// Brings up to date what the sandbox's limit on memory is checked against.
    fn report_side_bytes(&mut self) {
        if self.runtime.options.sandbox.is_some() {
            self.runtime.classes.footprint.elsewhere = self.side_bytes();
        }
    }

    #[inline]
    fn charge_steps(&mut self, steps: u32) -> Outcome<()> {
        if self.runtime.options.sandbox.is_none() {
            return Ok(());
        }
        self.runtime.spend_steps(steps)?;
        self.report_side_bytes();
        Ok(self.runtime.classes.check_footprint(0)?)
    }

    pub(crate) fn counters(&self) -> Counters {
        let (Runtime { heap, classes, options, .. }, tallies) = (&self.runtime, &self.tallies);
        let mut counters = Counters::new();
        // Optimised code leaves out sends and barriers, and keeps no count of them.
        let counts_all = options.probes && !self.native.optimizes();
        if counts_all {
            let dispatch = [
                ("sends", tallies.sends),
                ("cache_hits", tallies.sends - tallies.misses),
                ("cache_misses", tallies.misses),
                ("lookups", classes.tallies.lookups),
                ("routine_runs", classes.tallies.routine_runs),
                ("routine_answers_read", classes.tallies.routine_answers_read),
                ("messages_reified", tallies.messages_reified),
                ("deoptimizations", tallies.deoptimizations),
            ];
            counters.extend(dispatch.map(|(name, count)| (name.to_owned(), count)));
            self.strategy.iter().for_each(|strategy| strategy.report(&mut counters));
            let in_line = [
                ("global_cache_probes", tallies.guard_probes),
                ("global_cache_hits", tallies.guard_probe_hits),
            ];
            for (name, count) in in_line.into_iter().filter(|_| tallies.guard_probes > 0) {
                *counters.entry(name.to_owned()).or_default() += count;
            }
        }
        heap.report(&mut counters, options.probes);
        if counts_all {
            heap.report_barrier(&mut counters);
        }
        if let (Some(jit), Some(_)) = (&self.jit, self.native.options) {
            jit.report(&mut counters);
        }
        counters
    }

    /// Ends the run at the instruction `ip`, whose window holds `window` values.
    #[cold]
    #[inline(never)]
    pub(crate) fn halt(&mut self, ip: Ip, frame: Frame, window: usize, trap: Trap) -> Step {
        self.thaw_stack();
        let error = match *trap.0 {
            // SOM's `error:` ends with `system exit: 1`, but a listener must outlive that.
            Reason::Stop(Error::Exit(1)) if self.is_reporting_error(ip, frame) => {
                if let Some(hint) = self.hint_for_error(ip, frame) {
                    _ = self.runtime.print_error(&format!("{hint}\n"));
                }
                Error::Reported
            }
            Reason::Stop(Error::Program { message, backtrace }) if backtrace.is_empty() => {
                Error::Program { message, backtrace: self.backtrace(ip, frame) }
            }
            Reason::Stop(error) => error,
            Reason::Failed { why: message, .. } | Reason::Abort(message) => {
                Error::Program { message, backtrace: self.backtrace(ip, frame) }
            }
            Reason::NeedMemory => {
                let (message, backtrace) =
                    (self.runtime.heap.explain_exhaustion(), self.backtrace(ip, frame));
                match self.runtime.heap.is_cut_short {
                    true => Error::System(format!(
                        "the system refused a larger heap (see `ulimit -v`): {message}{backtrace}"
                    )),
                    false => Error::HeapExhausted { message, backtrace },
                }
            }
        };
        self.release_stack(safepoint::Safepoint { ip, frame, window }, &[]);
        self.failure = Some(error);
        Step(Ip::HALT, frame)
    }
}
