//! A claim as its file states it.

use serde::Deserialize;
use somlab_results::{Experiment, Part};

use super::condition::Condition;
use super::measure::{Figure, Measure};
use super::range::Range;
use crate::units::Unit;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// A word that stands for all the built-in claims that have it.
    pub topic: Option<String>,
    pub statement: String,
    pub source: String,
    /// Where in the source it stands.
    pub place: Option<String>,
    pub measured_on: String,
    /// How our set-up differs from the source's.
    pub differences: String,
    /// Shown only beside a verdict that departs from the source. An observation's name in braces
    /// stands for its figure.
    pub explanation: Option<String>,
    /// They apply to every test.
    #[serde(default, rename = "condition")]
    pub conditions: Vec<Condition>,
    #[serde(rename = "test")]
    pub tests: Vec<Test>,
    #[serde(default)]
    pub untested: Vec<Untested>,
    #[serde(default, rename = "observation")]
    pub observations: Vec<Observation>,
    /// Whether a few of its workloads stand in for all. Those are too few to refute it.
    #[serde(skip)]
    pub is_sampled: bool,
}

/// One number that the claim predicts.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub name: String,
    pub published: String,
    /// `published` as a number, or as the two ends of a range, in the unit of `holds`.
    pub published_value: Option<Published>,
    /// The title of the part whose workloads are judged; by default the first.
    pub part: Option<String>,
    pub of: Figure,
    pub over: Option<Figure>,
    /// Judges the greatest workload's figure over the least, and not their mean.
    #[serde(default)]
    pub spread: bool,
    /// The share of the workloads that a spread must cover; by default all.
    pub among: Option<f64>,
    pub control: Option<Control>,
    #[serde(default, rename = "condition")]
    pub conditions: Vec<Condition>,
    pub holds: Range,
    /// Where the effect still points the published way.
    pub direction: Option<Range>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "a number, or a list of two")]
pub enum Published {
    Value(f64),
    Range(f64, f64),
}

/// A part of the claim that no experiment here can test, as for lack of its contestant.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Untested {
    pub name: String,
    pub published: String,
    pub why: String,
}

/// Two configurations that do the same work. Both have the metric of the test's `over`, and its
/// levels where they name none.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub of: Figure,
    #[serde(default)]
    pub over: Figure,
}

/// A number that helps to understand a verdict, and gets none itself.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub name: String,
    pub part: Option<String>,
    pub of: Figure,
    pub over: Option<Figure>,
}

impl Claim {
    /// Finds the mistakes that would otherwise show only after measuring.
    pub fn check(&self, experiment: &Experiment) -> Result<(), String> {
        if self.tests.is_empty() {
            return Err("a claim needs a [[claim.test]]".into());
        }
        for test in &self.tests {
            let checked = test.check(&self.conditions, experiment);
            checked.map_err(|problem| format!("test `{}`: {problem}", test.name))?;
        }
        self.observations.iter().try_for_each(|observation| {
            let checked = observation.measure().check(experiment);
            checked.map_err(|problem| format!("observation `{}`: {problem}", observation.name))
        })
    }

    /// The claim for `other`, which has other workloads in the parts of `own` that `is_kept` accepts,
    /// and lacks the rest. Its criteria and conditions are the same. `None` if no test is left.
    pub fn confined(
        &self,
        own: &Experiment,
        is_kept: impl Fn(&Part) -> bool,
        other: &Experiment,
    ) -> Option<Self> {
        let stays = |measure: Measure| measure.part_in(own).is_ok_and(&is_kept);
        // The explanation speaks of the claim's own workloads.
        let mut claim = Self { explanation: None, ..self.clone() };
        claim.tests.retain(|it| stays(it.measure()) && it.check(&self.conditions, other).is_ok());
        claim.observations.retain(|it| stays(it.measure()) && it.measure().check(other).is_ok());
        (!claim.tests.is_empty()).then_some(claim)
    }

    /// Whether any verdict rests on a clock.
    pub(super) fn is_timed(&self) -> bool {
        self.tests.iter().any(|test| test.of.is_timed())
    }
}

impl Test {
    pub(super) fn measure(&self) -> Measure<'_> {
        Measure {
            part: self.part.as_deref(),
            of: &self.of,
            over: self.over.as_ref(),
            spread: self.spread.then_some(self.among.unwrap_or(1.0)),
        }
    }

    /// What `work` makes of the control's measure, if there is one.
    pub(super) fn with_control<T>(&self, work: impl FnOnce(Measure) -> T) -> Option<T> {
        let (control, base) = self.control.as_ref().zip(self.over.as_ref())?;
        let [of, over] = [&control.of, &control.over]
            .map(|figure| Figure { metric: base.metric.clone(), ..figure.inheriting(base) });
        Some(work(Measure { of: &of, over: Some(&over), ..self.measure() }))
    }

    /// The ends of the published figure, if it has one. Words such as `1.2×` need no `published_value`.
    pub(super) fn published_range(&self) -> Option<(f64, f64)> {
        let written = || {
            let unit = self.measure().unit();
            let (size, suffix) = unit.magnitude(1.0);
            let number = self.published.strip_suffix(suffix)?.parse::<f64>().ok()?;
            let is_plain = matches!(unit, Unit::Ratio | Unit::Share) && number.is_finite();
            is_plain.then_some(Published::Value(number * size))
        };
        Some(match self.published_value.or_else(written)? {
            Published::Value(value) => (value, value),
            Published::Range(low, high) => (low, high),
        })
    }

    /// The figures at which its verdict changes.
    pub(super) fn boundaries(&self) -> Vec<f64> {
        [self.holds].into_iter().chain(self.direction).flat_map(Range::boundaries).collect()
    }

    fn check(&self, shared: &[Condition], experiment: &Experiment) -> Result<(), String> {
        [self.holds].into_iter().chain(self.direction).try_for_each(Range::check)?;
        if self.direction.is_some_and(|direction| !direction.covers(self.holds.bounds())) {
            return Err("`direction` must include all of `holds`".into());
        }
        if self.among.is_some_and(|share| !(self.spread && share > 0.5 && share <= 1.0)) {
            return Err("`among` needs `spread = true`, and a share above 0.5 and up to 1".into());
        }
        self.measure().check(experiment)?;
        if self
            .published_range()
            .is_some_and(|(low, high)| !(low <= high && (high - low).is_finite()))
        {
            return Err("`published_value` must be a number, or two with the lesser first".into());
        }
        self.check_control(experiment).map_err(|problem| format!("`control`: {problem}"))?;
        for pairing in self.measure().pairings(experiment)? {
            let check = |it: &Condition| it.check(&self.of, &pairing.workload, experiment);
            shared.iter().chain(&self.conditions).try_for_each(check)?;
        }
        Ok(())
    }

    fn check_control(&self, experiment: &Experiment) -> Result<(), String> {
        let Some(Control { of, over }) = &self.control else { return Ok(()) };
        if [of, over].iter().any(|it| !it.metric.is_empty() || !it.per.is_empty()) {
            return Err("it takes levels alone, and has the metric of the test's `over`".into());
        }
        let checked = self.with_control(|measure| measure.check(experiment));
        checked.filter(|_| self.of.is_timed()).ok_or("only a ratio of times needs one")?
    }
}

impl Observation {
    pub(super) fn measure(&self) -> Measure<'_> {
        Measure { part: self.part.as_deref(), of: &self.of, over: self.over.as_ref(), spread: None }
    }
}
