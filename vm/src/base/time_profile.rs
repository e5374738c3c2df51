//! Where the sampler found that a program's time goes.

use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct TimeProfile {
    /// Each once, in no order. Their times add up to `elapsed`, unless there is none.
    pub stacks: Vec<TimedStack>,
    pub samples: u64,
    /// The real time for which the sampler was on, without `overhead`.
    pub elapsed: Duration,
    /// The time that the sampler's signal handler took.
    pub overhead: Duration,
    pub detail: Detail,
}

#[derive(Clone, Debug)]
pub struct TimedStack {
    /// Outermost first. It is empty for what the VM did outside any method.
    pub frames: Vec<Rc<Location>>,
    /// Whether there were frames below those, which were too many or frozen.
    pub is_cut_short: bool,
    /// What the VM was doing for the innermost frame, outermost first. It is empty while the program itself ran.
    pub work: Vec<Work>,
    pub nanoseconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub method: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// The op at which a frame stood.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub place: Place,
    /// Of the message that the op sends, if it sends one.
    pub selector: Option<String>,
    pub form: FrameForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FrameForm {
    Interpreted,
    Native,
    /// Compiled into the machine code of its caller.
    Inlined,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// The test that a send runs in line.
    Guard,
    /// All that a send does when its guard has no answer.
    Lookup,
    Barrier,
    Allocation,
    /// A method written in Rust, but for the usual cases that a tier runs in line.
    Primitive,
    /// Turning one send into another, as `perform:` does.
    Reflection,
    /// Switching processes, thawing frames and making contexts.
    Stacks,
    /// Parsing source, making bytecode and changing classes.
    Loading,
    /// Making machine code.
    Compiling,
    /// Counting calls, noting types, and passing between the tiers.
    Tiering,
    /// A pause of that kind. Its phase follows.
    Pause(&'static str),
    Phase(String),
    /// The thread slept, or waited for input or for another thread.
    Blocked,
    /// The system gave the processor to something else. No frame is charged with that.
    Preempted,
}

/// What the executable says of its own code, by which the VM's work is told from the program's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// It is stripped. Only pauses and machine code are told apart.
    Nothing,
    /// It has no line tables. What the interpreter does without a call counts as its handler does.
    Functions,
    #[default]
    Lines,
}
