//! One point of an experiment, and the axes along which points differ.

use serde::{Deserialize, Serialize};

/// The `vm` of a configuration that somlab runs itself.
pub const SOMLAB: &str = "somlab";
/// The `heap` of a configuration without a fixed budget.
pub const GROWING_HEAP: &str = "auto";
/// The `tier` of a configuration that compiles nothing to machine code.
pub const INTERPRETER: &str = "interpreter";
/// The `disabled` of a configuration with every optimisation on.
pub const NOTHING_DISABLED: &str = "none";

/// A workload and the system that runs it. An outside VM leaves somlab's own axes empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Configuration {
    pub workload: String,
    pub vm: String,
    pub dispatch: String,
    pub gc: String,
    pub heap: String,
    pub tier: String,
    /// The optimisations that are off, joined by `+`.
    pub disabled: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Workload,
    Vm,
    Dispatch,
    Gc,
    Heap,
    Tier,
    Disabled,
}

impl Axis {
    pub const ALL: [Self; 7] = [
        Self::Workload,
        Self::Vm,
        Self::Dispatch,
        Self::Gc,
        Self::Heap,
        Self::Tier,
        Self::Disabled,
    ];

    /// The axis's column in `results.csv`.
    pub fn column(self) -> &'static str {
        self.names().0
    }

    /// What a sentence calls one level of the axis.
    pub fn noun(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Workload => ("workload", "workload"),
            Self::Vm => ("vm", "VM"),
            Self::Dispatch => ("dispatch", "dispatch strategy"),
            Self::Gc => ("gc", "collector"),
            Self::Heap => ("heap", "heap size"),
            Self::Tier => ("tier", "tier"),
            Self::Disabled => ("disabled", "set of optimisations"),
        }
    }

    /// A level of this axis, worded so that it makes sense without a column heading.
    pub fn describe(self, level: &str) -> String {
        match (self, level) {
            (Self::Heap, GROWING_HEAP) => "growing heap".into(),
            (Self::Heap, size) => format!("{size} heap"),
            (Self::Disabled, NOTHING_DISABLED) => "all optimisations".into(),
            (Self::Disabled, switches) => format!("without {switches}"),
            _ => level.into(),
        }
    }
}

impl Configuration {
    pub fn level(&self, axis: Axis) -> &str {
        match axis {
            Axis::Workload => &self.workload,
            Axis::Vm => &self.vm,
            Axis::Dispatch => &self.dispatch,
            Axis::Gc => &self.gc,
            Axis::Heap => &self.heap,
            Axis::Tier => &self.tier,
            Axis::Disabled => &self.disabled,
        }
    }

    /// The level of each axis, in the order of [`Axis::ALL`].
    pub fn levels(&self) -> Vec<String> {
        Axis::ALL.map(|axis| self.level(axis).to_owned()).into()
    }

    pub fn with(mut self, axis: Axis, level: &str) -> Self {
        let slot = match axis {
            Axis::Workload => &mut self.workload,
            Axis::Vm => &mut self.vm,
            Axis::Dispatch => &mut self.dispatch,
            Axis::Gc => &mut self.gc,
            Axis::Heap => &mut self.heap,
            Axis::Tier => &mut self.tier,
            Axis::Disabled => &mut self.disabled,
        };
        level.clone_into(slot);
        self
    }

    pub fn is_outside(&self) -> bool {
        self.vm != SOMLAB
    }

    pub fn is_native(&self) -> bool {
        !self.is_outside() && self.tier != INTERPRETER
    }

    /// As `somlab explain` takes them, such as `dispatch=pic gc=semispace heap=auto tier=native`.
    pub fn settings(&self) -> String {
        let Self { vm, dispatch, gc, heap, tier, disabled, .. } = self;
        let usual = format!("dispatch={dispatch} gc={gc} heap={heap} tier={tier}");
        match &**disabled {
            _ if self.is_outside() => format!("vm={vm}"),
            NOTHING_DISABLED => usual,
            _ => format!("{usual} disable={disabled}"),
        }
    }

    /// The levels of the given axes in words, such as `pic / semispace`.
    pub fn label(&self, axes: &[Axis]) -> String {
        let set = axes.iter().filter(|&&axis| !self.level(axis).is_empty());
        set.map(|&axis| axis.describe(self.level(axis))).collect::<Vec<_>>().join(" / ")
    }
}
