//! Layer 10: machine code, for the methods and loops that turn out to be hot.
//!
//! [`NativeTier`] is its state: the cache of code, and what has been learnt from failed guesses. The
//! interpreter calls it as a [`Jit`](crate::interpreter::tiering::Jit). Its code must do just what the
//! interpreter would, and must have a snapshot of the interpreter's frames wherever it can be left.
//!
//! The [`builder`] turns bytecode into a [`graph`], the [`passes`] improve that, and the [`lowering`] hands it to Cranelift.

mod assembly;
mod backend;
mod builder;
mod cache;
mod code_space;
mod graph;
mod helpers;
mod lowering;
mod machine;
mod origins;
mod pace;
mod passes;
mod perf_map;
mod policy;
mod speculation;
mod transitions;

pub(crate) use policy::NativeTier;
