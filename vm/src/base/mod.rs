//! Layer 1: what every other layer uses. Errors, options, symbols and estimates of memory.
//!
//! Nothing here knows of values, objects or classes.

mod dialect;
mod error;
mod footprint;
mod hints;
mod log;
mod options;
pub(crate) mod placement;
mod predictor;
pub mod profile;
pub mod recording;
mod symbols;
mod time_profile;

use std::collections::BTreeMap;

pub use dialect::Dialect;
pub use error::Error;
pub(crate) use footprint::{block, block_of, entries_of, shared_bytes};
pub(crate) use hints::{dialect_hint, hint_for_name};
pub use log::Log;
pub(crate) use log::{counted, listed, log_line};
pub use options::{Level, NativeOptions, Optimizations, Options, Pass, Passes, Sandbox, Tier};
pub use predictor::clear_branch_history;
pub(crate) use symbols::{Symbol, Symbols, is_operator_character};

/// Counts of events, by name.
pub type Counters = BTreeMap<String, u64>;

/// A slice as native code reads it. Its owner renews it whenever the slice changes.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    pub start: usize,
    pub length: usize,
}

impl View {
    pub fn of<T>(slice: &[T]) -> Self {
        Self { start: slice.as_ptr().expose_provenance(), length: slice.len() }
    }
}

/// Runs one level of a walk over a tree, on a longer native stack if the tree needs it.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
