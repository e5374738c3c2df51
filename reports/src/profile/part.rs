//! The parts into which a program's time is split. `docs/profiling.md` says what each holds.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::page::Color;

/// In the order in which tables list them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Part {
    Guards,
    Lookups,
    Barriers,
    Allocation,
    /// A phase of the pauses.
    Collection(String),
    /// What a collector's own timer has estimated, where nothing was sampled.
    BetweenPauses(String),
    Compiling,
    Tiering,
    Loading,
    Primitives,
    Reflection,
    Stacks,
    Program,
    /// All that no timer measures, where nothing was sampled.
    Rest,
    /// A run that ended before its first sample.
    Unsampled,
    Blocked,
    Preempted,
}

impl Part {
    /// Its name, but one for all the phases of collection.
    pub fn family(&self) -> &'static str {
        match self {
            Self::Guards => "dispatch guards",
            Self::Lookups => "lookups and misses",
            Self::Barriers => "barriers",
            Self::Allocation => "allocation",
            Self::Collection(_) => "collection",
            Self::BetweenPauses(_) => "between pauses",
            Self::Compiling => "compiling",
            Self::Tiering => "feedback and tier changes",
            Self::Loading => "loading code",
            Self::Primitives => "primitives",
            Self::Reflection => "reflective sends",
            Self::Stacks => "processes and contexts",
            Self::Program => "the program's own code",
            Self::Rest => "the rest",
            Self::Unsampled => "runs too short to sample",
            Self::Blocked => "sleep and other waits",
            Self::Preempted => "waiting for a processor",
        }
    }

    /// A background for the page's ink. Kindred parts share a hue.
    pub fn color(&self) -> Color {
        match self {
            Self::Guards => Color::pair(0xF9DF8B, 0x6B5712),
            Self::Lookups => Color::pair(0xF6B15C, 0x8A4E0B),
            Self::Barriers => Color::pair(0xD9B3F0, 0x623A82),
            Self::Allocation => Color::pair(0xF7BFDA, 0x803659),
            Self::Collection(_) | Self::BetweenPauses(_) => Color::pair(0xF4978E, 0x96302A),
            Self::Compiling | Self::Tiering | Self::Loading => Color::pair(0xC9D87A, 0x525E16),
            Self::Primitives | Self::Reflection | Self::Stacks => Color::pair(0xDCC3A6, 0x64503A),
            Self::Program | Self::Rest => Color::pair(0xB5D3F2, 0x28507E),
            Self::Unsampled | Self::Blocked | Self::Preempted => Color::pair(0xCDCDCD, 0x505050),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Collection(name) | Self::BetweenPauses(name) => {
                write!(f, "{}: {name}", self.family())
            }
            _ => f.write_str(self.family()),
        }
    }
}
