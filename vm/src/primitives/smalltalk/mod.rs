//! The primitives that only Smalltalk-80's library has. It uses many of SOM's too.
//!
//! A method names its primitive by a pragma, so one table may serve many classes.

pub(super) mod behavior;
pub(super) mod exact;
pub(super) mod files;
pub(super) mod float;
pub(super) mod image;
pub(super) mod indexed;
pub(super) mod text;
