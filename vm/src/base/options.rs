//! What a user chooses about a VM, apart from its two strategies.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use super::{Dialect, Log};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    /// What `Smalltalk arguments` answers.
    pub arguments: Vec<String>,
    /// Folders that are searched for `Name.som`, in order, before the embedded library.
    pub class_path: Vec<PathBuf>,
    /// Classes given as (name, text). They come before the class path.
    pub sources: Vec<(String, String)>,
    pub tier: Tier,
    pub optimizations: Optimizations,
    /// Count sends and objects. This slows the VM, so never time such a run.
    pub probes: bool,
    /// Have the collector and the compiler work on the program's own thread, so that counts repeat. Probes do that too.
    pub in_step: bool,
    /// Collect at every Nth safepoint.
    pub gc_stress: Option<NonZeroU64>,
    /// With `gc_stress`, draws the gaps at random, with that mean, and leaves each depth to the collector.
    pub stress_seed: Option<u64>,
    /// Check the whole heap before and after each collection.
    pub verify_heap: bool,
    /// With `verify_heap`, checks only each `system fullGC` and the 1st, 2nd, 4th, 16th, 64th... collection after it.
    pub verify_sparsely: bool,
    pub sandbox: Option<Sandbox>,
    pub log: Log,
    /// Make a [recording](crate::recording). It needs probes, and does nothing without them.
    pub record: bool,
}

/// What runs a program's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tier {
    #[default]
    Interpreter,
    /// The interpreter at first, and machine code for what turns out to be hot.
    Native(NativeOptions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NativeOptions {
    pub level: Level,
    /// The calls of a method, or turns of a loop, that are interpreted before it is compiled.
    pub threshold: u32,
    /// Fall back to the interpreter at every Nth chance, as if a guess had failed.
    pub stress: Option<NonZeroU32>,
    /// Whether machine code is made on a second thread, unless the run is in step or has probes.
    pub has_thread: bool,
    /// The passes that are switched off.
    pub without: Passes,
}

impl Default for NativeOptions {
    fn default() -> Self {
        let (level, without) = (Level::Optimize, Passes::default());
        Self { level, threshold: 10_000, stress: None, has_thread: true, without }
    }
}

impl NativeOptions {
    pub fn runs(self, pass: Pass) -> bool {
        self.level == Level::Optimize && !self.without.contains(pass)
    }
}

/// The parts of the optimising compiler that an experiment can switch off. None changes what a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Inlining,
    EscapeAnalysis,
    ValueNumbering,
    CallEffects,
    LoadElimination,
    Hoisting,
    RangeAnalysis,
    Unboxing,
}

impl Pass {
    pub const ALL: [Self; 8] = [
        Self::Inlining,
        Self::EscapeAnalysis,
        Self::ValueNumbering,
        Self::CallEffects,
        Self::LoadElimination,
        Self::Hoisting,
        Self::RangeAnalysis,
        Self::Unboxing,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Inlining => "inlining",
            Self::EscapeAnalysis => "escape-analysis",
            Self::ValueNumbering => "value-numbering",
            Self::CallEffects => "call-effects",
            Self::LoadElimination => "load-elimination",
            Self::Hoisting => "hoisting",
            Self::RangeAnalysis => "range-analysis",
            Self::Unboxing => "unboxing",
        }
    }
}

/// A set of passes. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Passes(u16);

impl Passes {
    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u16 & 1 == 1
    }

    pub fn insert(&mut self, pass: Pass) {
        self.0 |= 1 << pass as u16;
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Pass> for Passes {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        Self(passes.into_iter().fold(0, |set, pass| set | 1 << pass as u16))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Each send stays a send, behind the guard that the dispatch strategy chose.
    Translate,
    /// Guesses that the program goes on as it began, and inlines.
    Optimize,
}

/// Denies a program files and sockets, and bounds what it can use besides the heap.
#[derive(Clone, Copy, Debug)]
pub struct Sandbox {
    /// Calls and loop turns.
    pub max_steps: u64,
}

/// The optimisations that an experiment can switch off. None changes what a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimizations {
    pub inline_control: bool,
    pub primitive_fast_paths: bool,
    pub frameless_methods: bool,
    pub immediate_integers: bool,
    pub immediate_floats: bool,
}

impl Default for Optimizations {
    fn default() -> Self {
        Self {
            inline_control: true,
            primitive_fast_paths: true,
            frameless_methods: true,
            immediate_integers: true,
            immediate_floats: true,
        }
    }
}

impl Optimizations {
    pub const NAMES: [&str; 5] = [
        "inline-control",
        "primitive-fast-paths",
        "frameless-methods",
        "immediate-integers",
        "immediate-floats",
    ];

    pub fn set(&mut self, name: &str, on: bool) -> Result<(), String> {
        let switch = self.switch(name).ok_or_else(|| {
            format!("unknown optimisation `{name}`; the valid ones are {}", Self::NAMES.join(", "))
        })?;
        *switch = on;
        Ok(())
    }

    pub fn get(mut self, name: &str) -> Option<bool> {
        self.switch(name).copied()
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        let switches = [
            &mut self.inline_control,
            &mut self.primitive_fast_paths,
            &mut self.frameless_methods,
            &mut self.immediate_integers,
            &mut self.immediate_floats,
        ];
        Self::NAMES.into_iter().zip(switches).find(|(known, _)| *known == name).map(|pair| pair.1)
    }
}
