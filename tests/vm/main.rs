//! The VM under every strategy. One binary, because each test binary takes seconds to link.

mod changes;
mod command_line;
mod conformance;
mod counters;
mod equal_terms;
mod exhaustion;
mod faults;
mod fuzz;
mod heap;
mod listener;
mod mechanisms;
mod native;
mod native_operands;
mod native_passes;
mod pauses;
mod planted;
mod plug_ins;
mod primitives;
mod profile;
mod remote;
#[cfg(target_os = "linux")]
mod sampler;
mod sandbox;
mod seam;
mod smalltalk_files;
mod smalltalk_library;
mod soak;
mod stacks;
mod support;
#[cfg(target_os = "linux")]
mod system;
mod termination;
mod watch;
mod watch_command;
mod weak;
