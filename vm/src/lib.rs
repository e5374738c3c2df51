//! A virtual machine for SOM and Smalltalk-80, whose message dispatch and garbage collector are plugged in.
//!
//! Build a [`Vm`] from a [`dispatch::Dispatch`] and a [`heap::Collector`]. This crate names no
//! strategy: `somlab-strategies` has them.

// The layers, from the lowest up. Each may use only those before it, and `tests/vm/layers.rs` checks that.
// The blank lines keep the formatter from sorting them.
mod base;

mod object;

mod syntax;

mod compiler;

pub mod heap;

mod classes;

mod runtime;

mod primitives;

mod interpreter;

mod native;

mod vm;

pub mod dispatch;

pub use base::placement::with_random_placement;
pub use base::{
    Counters, Dialect, Error, Level, Log, NativeOptions, Optimizations, Options, Pass, Passes,
    Sandbox, Tier, clear_branch_history, profile, recording,
};
pub use classes::{Answer, LookupRoutine, Request};
pub use heap::{Cause, Pause};
pub use object::Value;
pub use runtime::{Data, HostClass};
pub use syntax::read_text;
pub use vm::Vm;
