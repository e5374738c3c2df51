//! The tiers by name.

use std::num::NonZeroU32;

use somlab_vm::{Level, NativeOptions, Pass, Tier};

use crate::registry::build;
use crate::{Entry, OptionInfo, Settings, SetupError, Spec};

pub type TierEntry = Entry<fn(&Settings) -> Result<Tier, SetupError>>;

const MAX_COUNT: usize = 1_000_000_000;
/// Whoever asks for a lower threshold wants machine code at once.
const LEAST_THREADED: u32 = 200;

const fn switch(pass: Pass, summary: &'static str) -> OptionInfo {
    OptionInfo { name: pass.name(), default: "true", summary }
}

pub const TIERS: [TierEntry; 2] = [
    Entry {
        name: "interpreter",
        summary: "Interprets bytecode, and compiles nothing",
        options: &[],
        build: |_| Ok(Tier::Interpreter),
    },
    Entry {
        name: "native",
        summary: "Compiles hot methods and loops to machine code",
        options: &[
            OptionInfo {
                name: "level",
                default: "optimize",
                summary: "translate keeps each send and its guard; optimize guesses and inlines",
            },
            OptionInfo {
                name: "threshold",
                default: "10000",
                summary: "calls or loop turns that are interpreted before compiling",
            },
            OptionInfo {
                name: "stress",
                default: "0",
                summary: "fall back to the interpreter at every Nth chance; 0 for never",
            },
            OptionInfo {
                name: "threads",
                default: "1",
                summary: "0 makes machine code on the program's own thread, as a threshold under 200 does",
            },
            switch(Pass::Inlining, "put callees in line, best first"),
            switch(Pass::EscapeAnalysis, "make an object only on the paths that need it"),
            switch(Pass::ValueNumbering, "compute and test nothing twice"),
            switch(Pass::CallEffects, "remember across a call what the callee does not write"),
            switch(Pass::LoadElimination, "read no field or element twice"),
            switch(Pass::Hoisting, "do before a loop what each turn does alike"),
            switch(Pass::RangeAnalysis, "leave out checks of bounds and overflow that cannot fail"),
            switch(Pass::Unboxing, "keep doubles unboxed"),
        ],
        build: |settings| {
            let threshold = settings.number("threshold", 0..=MAX_COUNT)? as u32;
            let levels = [("translate", Level::Translate), ("optimize", Level::Optimize)];
            let unless_on = |pass: Pass| Ok((!settings.flag(pass.name())?).then_some(pass));
            let without: Result<Vec<_>, String> = Pass::ALL.into_iter().map(unless_on).collect();
            Ok(Tier::Native(NativeOptions {
                without: without?.into_iter().flatten().collect(),
                level: settings.choice("level", &levels)?,
                threshold,
                has_thread: settings.number("threads", 0..=1)? == 1 && threshold >= LEAST_THREADED,
                stress: NonZeroU32::new(settings.number("stress", 0..=MAX_COUNT)? as u32),
            }))
        },
    },
];

/// The tier that `interpreter` or `native:key=value` stands for.
pub fn parse_tier(spec: &Spec) -> Result<Tier, SetupError> {
    build(&TIERS, "tier", spec, |build, settings| build(settings))
}
