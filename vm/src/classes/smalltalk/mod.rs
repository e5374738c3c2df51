//! What Smalltalk-80's classes have that SOM's lack: class variables and pools, a shape of their own,
//! definitions that can be amended, and primitives that fall back to statements.

mod embedded;
mod pragmas;
mod reshape;
mod traits;
mod variables;

pub(crate) use reshape::{Layout, Reshaped};
