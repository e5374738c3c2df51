//! What the names in an experiment stand for, in the words of the build that measured it.

use serde::{Deserialize, Serialize};

use crate::Axis;

/// A workload, strategy, tier or optimisation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub axis: Axis,
    pub name: String,
    pub summary: String,
    pub parameters: Vec<TermParameter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermParameter {
    pub name: String,
    pub default: Option<String>,
    pub summary: String,
}

impl Term {
    /// The names in a level, without their parameters.
    pub fn names_in(axis: Axis, level: &str) -> impl Iterator<Item = &str> {
        let names = level.split(move |c| c == '+' && axis == Axis::Disabled);
        names.map(|name| name.split(':').next().unwrap_or(name))
    }

    #[must_use]
    pub fn without_defaults(mut self) -> Self {
        self.parameters.iter_mut().for_each(|parameter| parameter.default = None);
        self
    }
}
