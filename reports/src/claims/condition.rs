//! What a workload's results must show before a test applies to that workload.

use serde::Deserialize;
use somlab_results::{Configuration, Experiment};

use super::measure::{Figure, is_time};
use super::range::Range;
use super::reading::{Lack, measured, total};
use crate::analysis::Analysis;
use crate::stats::Estimate;
use crate::units::Unit;

/// Its figures take the levels of the test's `of` where they name none.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub name: String,
    pub of: Figure,
    pub over: Option<Figure>,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
}

impl Condition {
    pub(super) fn range(&self) -> Range {
        Range { at_least: self.at_least, at_most: self.at_most }
    }

    pub(super) fn unit(&self) -> Unit {
        match (&self.over, &self.of.per[..]) {
            (Some(_), _) => Unit::Ratio,
            (None, []) if is_time(&self.of.metric[0]) => Unit::Nanoseconds,
            (None, []) => Unit::of(&self.of.metric[0]),
            (None, _) => Unit::Share,
        }
    }

    /// Its name and its range, such as `Collections: 10 or more`.
    pub(super) fn describe(&self) -> String {
        format!("{}: {}", self.name, self.range().describe(self.unit()))
    }

    pub(super) fn format(&self, value: f64) -> String {
        let boundaries = Vec::from_iter(self.range().boundaries());
        self.unit().format_against(Estimate::exact(value), &boundaries)
    }

    pub(super) fn is_met_by(&self, value: f64) -> bool {
        self.range().covers((value, value))
    }

    pub(super) fn admit(&self, value: f64) -> Result<(), Lack> {
        if self.is_met_by(value) {
            return Ok(());
        }
        let wanted = self.range().describe(self.unit());
        Err(Lack::Unfit(format!("{}: {}, not {wanted}", self.name, self.format(value))))
    }

    pub(super) fn check(
        &self,
        base: &Figure,
        workload: &str,
        experiment: &Experiment,
    ) -> Result<(), String> {
        let all = experiment.configurations();
        let check = |figure: &Figure| {
            figure.check()?;
            figure.inheriting(base).select(workload, &all).map(drop)
        };
        let figures = [&self.of].into_iter().chain(&self.over).try_for_each(check);
        let checked = figures.and(self.range().check());
        checked.map_err(|problem| format!("condition `{}`: {problem}", self.name))
    }

    /// Its figure for one workload, from the means of any times.
    pub(super) fn value(
        &self,
        base: &Figure,
        workload: &str,
        all: &[Configuration],
        analysis: &Analysis,
    ) -> Result<f64, Lack> {
        let value = |figure: &Figure| {
            let configuration = figure.inheriting(base).select(workload, all);
            let measured = measured(&configuration.map_err(Lack::NoResult)?, analysis)?;
            let amount = total(&figure.metric, measured)?;
            match figure.per.is_empty() {
                true => Ok(amount),
                false => quotient(amount, total(&figure.per, measured)?),
            }
        };
        match &self.over {
            Some(over) => quotient(value(&self.of)?, value(over)?),
            None => value(&self.of),
        }
    }
}

fn quotient(amount: f64, per: f64) -> Result<f64, Lack> {
    if per == 0.0 { Err(Lack::NoEvents) } else { Ok(amount / per) }
}
