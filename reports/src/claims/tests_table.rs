//! A claim's tests as a table.

use maud::{Markup, html};

use super::evidence::Evidence;
use super::judgement::{Judgement, Subject};
use super::verdict::Verdict;
use crate::table::{Table, Value};
use crate::units::Unit;

const TEST_COLUMNS: [&str; 8] =
    ["test", "published", "holds if", "programs", "ours", "control", "verdict", "to find out"];
pub(super) const PROGRAMS_COLUMN: &str = TEST_COLUMNS[3];

/// A row for each test of one claim, and for each part of it that is not tested. A test's row for
/// outside programs follows that for its own.
pub(super) fn tests(judgements: &[Judgement]) -> Table<Value> {
    let first = judgements[0].of.claim;
    let mut rows = Vec::from_iter(judgements.iter().flat_map(|judgement| {
        judgement.evidence.iter().map(|evidence| test_row(evidence, judgement.of.subject))
    }));
    rows.sort_by_key(|row| first.tests.iter().position(|test| test.name == row[0].text));
    rows.extend(first.untested.iter().map(|part| {
        let verdict = Verdict::NotTested.to_string();
        [&*part.name, &part.published, "", "", &part.why, "", &verdict, ""].map(Value::from).into()
    }));
    Table { rows, ..Table::with_header(TEST_COLUMNS) }
}

fn test_row(evidence: &Evidence, subject: Subject) -> Vec<Value> {
    let Evidence { test, overall, control, verdict, .. } = evidence;
    let unit = test.measure().unit();
    let control = control.iter().flatten().next().map(|&ratio| {
        Value::estimate(ratio, Unit::Ratio).worded(Unit::Ratio.format_against(ratio, &[1.0]))
    });
    vec![
        test.name.clone().into(),
        test.published.clone().into(),
        test.holds.describe(unit).into(),
        subject.programs().into(),
        Value { text: evidence.figure(), number: overall.clone().ok().map(|it| (it, unit)) },
        control.unwrap_or_default(),
        verdict.to_string().into(),
        evidence.advice().unwrap_or_default().into(),
    ]
}

pub(super) fn badge(verdict: Verdict) -> Markup {
    let class = match verdict {
        Verdict::Holds => "holds",
        Verdict::AnotherSize | Verdict::InPart => "resized",
        Verdict::NotTested | Verdict::Inconclusive => "open",
        Verdict::DoesNotHold => "refuted",
    };
    html! { span.verdict.(class) { (verdict) } }
}
