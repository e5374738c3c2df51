//! What stored results say about a whole claim.

use somlab_results::Results;

use super::claim::{Claim, Observation};
use super::evidence::Evidence;
use super::reading::{Lack, Readings};
use super::verdict::{Verdict, tally};
use crate::chart::Datum;

/// The programs that a claim is judged on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// Those that its file names.
    Own,
    /// The user's, in the place of the suite.
    Outside,
}

impl Subject {
    /// The subfolder that has a claim's results. No claim's name holds a dot.
    pub fn folder(self, claim: &str) -> String {
        match self {
            Self::Own => claim.into(),
            Self::Outside => format!("{claim}.outside"),
        }
    }

    pub(super) fn programs(self) -> &'static str {
        match self {
            Self::Own => "the claim's",
            Self::Outside => "outside",
        }
    }
}

/// A claim, and the results in its subfolder.
pub struct Reproduction<'a> {
    pub name: &'a str,
    pub subject: Subject,
    pub claim: &'a Claim,
    pub results: Results,
}

pub(super) struct Judgement<'a> {
    pub of: &'a Reproduction<'a>,
    pub evidence: Vec<Evidence<'a>>,
    pub observed: Vec<Observed<'a>>,
    pub verdict: Verdict,
}

pub(super) struct Observed<'a> {
    pub observation: &'a Observation,
    pub workloads: Vec<(String, Datum)>,
    pub overall: Datum,
}

impl<'a> Judgement<'a> {
    pub fn new(of: &'a Reproduction) -> Self {
        let Reproduction { claim, results, .. } = of;
        let tests = claim.tests.iter();
        let mut evidence =
            Vec::from_iter(tests.map(|it| Evidence::new(it, &claim.conditions, results)));
        for test in
            evidence.iter_mut().filter(|it| it.verdict == Verdict::DoesNotHold && claim.is_sampled)
        {
            test.verdict = Verdict::NotTested;
        }
        let observe = |observation: &'a Observation| {
            let readings = Readings::new(observation.measure(), results, |_| Ok(()));
            let overall = readings.overall().map_err(Lack::into_reason);
            Observed { observation, workloads: readings.figures(), overall }
        };
        let verdict = Verdict::of_all(verdicts(claim, &evidence));
        Self { of, evidence, observed: claim.observations.iter().map(observe).collect(), verdict }
    }

    /// The verdict, with those of the tests if they differ, and what to run if it is open.
    pub fn summary(&self) -> String {
        let open = self.evidence.iter().filter(|it| it.verdict == Verdict::Inconclusive);
        let hardest = open.max_by_key(|it| it.processes_to_decide.unwrap_or(u32::MAX));
        let advice = hardest.filter(|_| self.verdict == Verdict::Inconclusive);
        let tests = Some(self.tests()).filter(|tests| tests.len() > 1).unwrap_or_default();
        let notes = Vec::from_iter(tests.into_iter().chain(advice.and_then(Evidence::advice)));
        match notes.is_empty() {
            true => self.verdict.to_string(),
            false => format!("{} ({})", self.verdict, notes.join("; ")),
        }
    }

    /// How many of its tests have each verdict.
    pub fn tests(&self) -> Vec<String> {
        tally(verdicts(self.of.claim, &self.evidence))
    }

    /// Empty if there is only one.
    pub fn tests_in_words(&self) -> String {
        match verdicts(self.of.claim, &self.evidence).count() {
            1 => String::new(),
            count => format!("Of {count} tests, {}.", self.tests().join("; ")),
        }
    }

    /// With the figures of these results in it, and only if a test departs from the source.
    pub fn explanation(&self) -> Option<String> {
        let departs =
            |it: &Evidence| matches!(it.verdict, Verdict::AnotherSize | Verdict::DoesNotHold);
        let text =
            self.of.claim.explanation.clone().filter(|_| self.evidence.iter().any(departs))?;
        let fill = |text: String, observed: &Observed| {
            text.replace(&format!("{{{}}}", observed.observation.name), &observed.figure())
        };
        Some(self.observed.iter().fold(text, fill))
    }
}

fn verdicts(claim: &Claim, evidence: &[Evidence]) -> impl Iterator<Item = Verdict> + Clone {
    let untested = std::iter::repeat_n(Verdict::NotTested, claim.untested.len());
    evidence.iter().map(|it| it.verdict).chain(untested)
}

impl Observed<'_> {
    pub fn figure(&self) -> String {
        let unit = self.observation.measure().unit();
        with_coverage(self.overall.clone().map(|it| unit.format_estimate(it)), &self.workloads)
    }
}

impl Evidence<'_> {
    pub(super) fn figure(&self) -> String {
        let (unit, boundaries) = (self.test.measure().unit(), self.test.boundaries());
        let figure = self.overall.clone().map(|it| unit.format_against(it, &boundaries));
        with_coverage(figure, &self.workloads)
    }

    /// What to run to decide the test. `None` unless it is inconclusive.
    pub(super) fn advice(&self) -> Option<String> {
        (self.verdict == Verdict::Inconclusive).then(|| match self.processes_to_decide {
            Some(count) => format!("run with --invocations {count}"),
            None if self.overall.is_ok() => "too near a boundary for any run to decide".into(),
            None => "see the full report for why there is no figure".into(),
        })
    }
}

/// Says on how many workloads a figure rests, unless on all.
fn with_coverage(figure: Result<String, String>, workloads: &[(String, Datum)]) -> String {
    let judged = workloads.iter().filter(|(_, figure)| figure.is_ok()).count();
    match figure {
        Ok(figure) if judged < workloads.len() => {
            format!("{figure} on {judged} of {}", workloads.len())
        }
        Ok(text) | Err(text) => text,
    }
}
