//! Stands in for the recorder on a system whose timers and registers it does not know.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use super::log::Log;
use crate::interpreter::Interpreter;

/// None is ever made.
pub(super) struct Recorder {
    pub log: Log,
}

impl Recorder {
    pub fn new() -> io::Result<Rc<Self>> {
        Err(io::Error::other("that needs Linux, on x86-64 or aarch64"))
    }

    pub fn resume(&self, _: Duration) {}

    pub fn suspend(&self) {}

    pub fn off_the_clock(&self, _: impl FnOnce()) {}

    pub fn times(&self) -> (Duration, Duration) {
        Default::default()
    }
}

pub(in crate::interpreter) struct Driver;

impl Driver {
    pub(super) fn new(_: Rc<Recorder>) -> Self {
        Self
    }

    pub fn show(&self, _: &Interpreter) {}
}
