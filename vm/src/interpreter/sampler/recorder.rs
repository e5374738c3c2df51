//! The timer and its signal handler, which weighs each sample by the time since the last.
//!
//! The handler runs on the VM's own thread, between any two instructions. It allocates nothing, and
//! shares only cells with the rest, which changes them only while the handler is kept from them.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::rc::Rc;
use std::sync::atomic::{Ordering, compiler_fence};
use std::time::Duration;
use std::{io, mem, ptr};

use rustix::time::{ClockId, clock_gettime};

use super::capture::{self, Capture, Watched};
use super::log::{Log, Weight};
use crate::heap::Laps;
use crate::interpreter::Interpreter;

/// The two clocks are not read at one instant, so they may seem to drift apart by this much.
const CLOCK_NOISE_NANOSECONDS: u64 = 20_000;
/// Much oftener, and a slow handler would leave the program no time.
const LEAST_INTERVAL: Duration = Duration::from_micros(50);
/// After a signal that went unheard, the next comes this much later.
const BACKSTOP: Duration = Duration::from_millis(2);

thread_local! {
    static ACTIVE: Cell<*const Recorder> = const { Cell::new(ptr::null()) };
}

pub(super) struct Recorder {
    pub log: Log,
    laps: Laps,
    timer: libc::timer_t,
    interval: Cell<Duration>,
    /// What the timer had left when it was stopped.
    remaining: Cell<Duration>,
    seed: Cell<u64>,
    watched: Cell<Option<Watched>>,
    is_changing: Cell<bool>,
    /// When the program last got its thread back.
    since: Cell<Clocks>,
    /// The program's time that no sample stands for yet.
    unsampled: Cell<Weight>,
    /// How often the thread had blocked, when that was last asked.
    blockings: Cell<i64>,
    elapsed: Cell<u64>,
    overhead: Cell<u64>,
}

/// In nanoseconds.
#[derive(Clone, Copy, Default)]
struct Clocks {
    real: u64,
    processor: u64,
}

fn read(clock: ClockId) -> u64 {
    let time = clock_gettime(clock);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

fn blockings() -> i64 {
    // SAFETY: zeros are a valid `rusage`, which the call fills.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw
    }
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: a recorder takes itself out of `ACTIVE` before it is dropped. With `SA_SIGINFO` the last
    // argument is the context that was interrupted, and `errno` is the thread's own.
    unsafe {
        if let Some(recorder) = ACTIVE.get().as_ref() {
            let errno = *libc::__errno_location();
            recorder.take_sample(&*context.cast());
            *libc::__errno_location() = errno;
        }
    }
}

impl Recorder {
    pub fn new() -> io::Result<Rc<Self>> {
        let (log, mut timer) = (Log::new()?, ptr::null_mut());
        capture::prepare();
        // SAFETY: zeros are valid for both structures, and the handler has the form that the flag asks for.
        let has_failed = unsafe {
            let (mut action, mut event): (libc::sigaction, libc::sigevent) = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()) != 0
                || libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0
        };
        if has_failed {
            return Err(io::Error::last_os_error());
        }
        Ok(Rc::new(Self {
            log,
            laps: Laps::of_this_thread(),
            timer,
            interval: Cell::default(),
            remaining: Cell::default(),
            seed: fastrand::u64(..).into(),
            watched: Cell::default(),
            is_changing: Cell::default(),
            since: Cell::default(),
            unsampled: Cell::default(),
            blockings: Cell::default(),
            elapsed: Cell::default(),
            overhead: Cell::default(),
        }))
    }

    /// The program's time, and the sampler's.
    pub fn times(&self) -> (Duration, Duration) {
        (Duration::from_nanos(self.elapsed.get()), Duration::from_nanos(self.overhead.get()))
    }

    /// The timer goes on where it stopped, so that stretches shorter than the interval get their share.
    pub fn resume(&self, interval: Duration) {
        self.interval.set(interval.max(LEAST_INTERVAL));
        self.blockings.set(blockings());
        let remaining = Some(self.remaining.take()).filter(|it| !it.is_zero());
        let wait = remaining.unwrap_or_else(|| self.next_wait());
        self.set_timer(wait);
        self.start_clocks();
        compiler_fence(Ordering::SeqCst);
        ACTIVE.set(self);
    }

    pub fn suspend(&self) {
        ACTIVE.set(ptr::null());
        compiler_fence(Ordering::SeqCst);
        self.stop_clocks();
        self.remaining.set(self.set_timer(Duration::ZERO));
    }

    /// Runs work of the sampler's own.
    pub fn off_the_clock(&self, work: impl FnOnce()) {
        if !ptr::eq(ACTIVE.get(), self) {
            return work();
        }
        self.suspend();
        work();
        self.resume(self.interval.get());
    }

    /// A fixed wait could fall in step with the program. It doubles whenever the log's room halves.
    fn next_wait(&self) -> Duration {
        let mut random = fastrand::Rng::with_seed(self.seed.get());
        let factor = (0.5 + random.f64()) * f64::from(1u32 << self.log.halvings());
        self.seed.set(random.get_seed());
        self.interval.get().min(Duration::from_secs(60)).mul_f64(factor)
    }

    /// Zero stops the timer. Answers what it had left.
    fn set_timer(&self, wait: Duration) -> Duration {
        // SAFETY: zeros are valid times, and the timer lives as long as the recorder.
        let old = unsafe {
            let (mut new, mut old): (libc::itimerspec, libc::itimerspec) = mem::zeroed();
            new.it_value.tv_sec = wait.as_secs() as _;
            new.it_value.tv_nsec = wait.subsec_nanos().into();
            // The handler sets it anew, unless the signal comes just before there is a recorder to hear it.
            new.it_interval.tv_nsec = BACKSTOP.subsec_nanos().into();
            libc::timer_settime(self.timer, 0, &new, &mut old);
            old.it_value
        };
        Duration::new(old.tv_sec as u64, old.tv_nsec as u32)
    }

    fn start_clocks(&self) {
        let processor = read(ClockId::ThreadCPUTime);
        let real = read(ClockId::Monotonic);
        let stopped = self.since.replace(Clocks { real, processor }).real;
        self.overhead.update(|time| time + if ACTIVE.get().is_null() { 0 } else { real - stopped });
    }

    /// Books the time since they were started.
    fn stop_clocks(&self) {
        let now =
            Clocks { real: read(ClockId::Monotonic), processor: read(ClockId::ThreadCPUTime) };
        let (since, mut weight) = (self.since.replace(now), self.unsampled.get());
        let real = now.real - since.real;
        let away = real.saturating_sub(now.processor - since.processor);
        let away = if away > CLOCK_NOISE_NANOSECONDS { away } else { 0 };
        weight.running += real - away;
        if away > 0 && self.blockings.replace(blockings()) != self.blockings.get() {
            weight.blocked += away;
        } else {
            weight.preempted += away;
        }
        self.unsampled.set(weight);
        self.elapsed.update(|time| time + real);
    }

    fn take_sample(&self, context: &libc::ucontext_t) {
        self.stop_clocks();
        if self.log.has_room(Capture::MOST_WORDS) {
            let watched = if self.is_changing.get() { None } else { self.watched.get() };
            let lap = watched.is_some_and(Watched::is_paused).then(|| self.laps.open());
            self.log.push_header(self.unsampled.take(), lap);
            Capture::write(context, watched, &self.log);
        }
        self.set_timer(self.next_wait());
        self.start_clocks();
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if ptr::eq(ACTIVE.get(), self) {
            self.suspend();
        }
        // SAFETY: the timer is this recorder's own.
        unsafe { libc::timer_delete(self.timer) };
    }
}

/// Lies in the frame that calls the interpreter's handlers, and so marks that on the processor's stack.
pub(in crate::interpreter) struct Driver(Rc<Recorder>);

impl Driver {
    pub(super) fn new(recorder: Rc<Recorder>) -> Self {
        Self(recorder)
    }

    /// Neither this nor the interpreter may move until this is dropped.
    pub fn show(&self, vm: &Interpreter) {
        self.watch(Some(Watched::new(vm, ptr::from_ref(self).expose_provenance())));
    }

    fn watch(&self, watched: Option<Watched>) {
        // A sample must not read half of it.
        self.0.is_changing.set(true);
        compiler_fence(Ordering::SeqCst);
        self.0.watched.set(watched);
        compiler_fence(Ordering::SeqCst);
        self.0.is_changing.set(false);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.watch(None);
    }
}
