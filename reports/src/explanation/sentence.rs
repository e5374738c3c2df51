//! The sentence with which an explanation ends. It names only what an interval is sure of.

use super::{Explanation, Row, largest_first};
use crate::profile::Part;
use crate::stats::{Estimate, Verdict};
use crate::units::{Unit, counted, list};

/// A part is worth naming from this share of the larger time on,
const LEAST_SHARE: f64 = 0.01;
/// and from this share of the largest part's difference.
const LEAST_SHARE_OF_LARGEST: f64 = 0.1;
const MOST_NAMED: usize = 3;
/// With few processes, four times as many make an interval less than half as wide.
const MORE_PROCESSES: usize = 4;

/// The size of a difference, such as `1.20 ms [1.01, 1.39]`.
fn size(difference: Estimate) -> String {
    let is_negative = difference.value < 0.0;
    let interval = difference.interval.map(|(a, b)| if is_negative { (-b, -a) } else { (a, b) });
    Unit::Nanoseconds.format_against(Estimate { value: difference.value.abs(), interval }, &[0.0])
}

fn amount(row: &Row<Part>) -> String {
    let direction = if row.difference.value > 0.0 { "more" } else { "less" };
    format!("{} {direction} in {}", size(row.difference), prose_name(&row.key))
}

fn prose_name(part: &Part) -> String {
    match part {
        Part::Collection(phase) => format!("collection ({phase})"),
        Part::BetweenPauses(work) => format!("work between pauses ({work})"),
        Part::Rest => "what no timer measures".into(),
        _ => part.to_string(),
    }
}

impl Explanation {
    /// The parts that surely differ, by enough to matter, the largest first.
    pub fn causes(&self) -> Vec<Row<Part>> {
        let [a, b] = self.whole.means();
        let mut sure =
            largest_first(self.parts.iter().filter(|it| it.is_sure()).cloned().collect());
        // A longer run waits longer, which explains nothing unless it is the most that differs.
        if let Some(place @ 1..) = sure.iter().position(|row| row.key == Part::Preempted) {
            sure.remove(place);
        }
        let largest = sure.first().map_or(0.0, |row| row.difference.value.abs());
        let least = (LEAST_SHARE * a.max(b)).max(LEAST_SHARE_OF_LARGEST * largest);
        sure.retain(|row| row.difference.value.abs() >= least);
        sure
    }

    /// The largest of those that go the way of the whole, if that surely differs.
    pub(super) fn chief_cause(&self) -> Option<Part> {
        let agrees = |row: &Row<Part>| row.difference.value * self.whole.difference.value > 0.0;
        self.causes().into_iter().find(agrees).filter(|_| self.differs()).map(|row| row.key)
    }

    pub fn differs(&self) -> bool {
        matches!(self.contrast.verdict, Verdict::Faster | Verdict::Slower)
    }

    pub fn sentence(&self) -> String {
        let (ratio, subject) = (self.judge.format(self.contrast.ratio), &self.pair.subject);
        let causes = self.causes();
        let spends = |opening: &str| match &causes[..] {
            [] => String::new(),
            _ => format!("{opening} {}", self.spending(&causes)),
        };
        match self.contrast.verdict {
            Verdict::Same => format!(
                "On {subject}, A and B take the same time within {}, at {ratio}{}.",
                self.judge.margin_text(),
                spends(", though B spends")
            ),
            Verdict::CannotTell { processes } => format!(
                "On {subject}, the data cannot tell whether B is faster or slower than A, at {ratio}{}; {}.",
                spends(", though B surely spends"),
                self.advice(processes.map(|count| count as usize), "to decide")
            ),
            verdict @ (Verdict::Faster | Verdict::Slower) => format!(
                "On {subject}, B is {verdict} than A, taking {ratio} as long{}{}.",
                spends(": it spends"),
                self.what_is_left(&causes)
            ),
        }
    }

    /// What the parts cost, and where the first costs most.
    fn spending(&self, causes: &[Row<Part>]) -> String {
        let mut amounts = Vec::from_iter(causes.iter().take(MOST_NAMED).map(amount));
        if let Some(place) = self.place_of(&causes[0]) {
            amounts[0] += &format!(" ({place})");
        }
        if causes.len() > MOST_NAMED {
            let others = counted(causes.len() - MOST_NAMED, "other part");
            return format!("{}, and differs in {others}", amounts.join(", "));
        }
        list(&amounts)
    }

    /// The site or the method whose sure difference is largest, of those that bear on the part.
    fn place_of(&self, part: &Row<Part>) -> Option<String> {
        let agrees = |it: Estimate| it.excludes(0.0) && it.value * part.difference.value > 0.0;
        // A collection is charged to whichever allocation finds the heap full, and a method's time has all parts.
        if matches!(part.key, Part::Collection(_) | Part::Program) {
            return None;
        }
        let site =
            self.sites.iter().find(|it| it.key.2 == part.key.family() && agrees(it.difference))?;
        let time = Unit::Nanoseconds.format(site.difference.value.abs());
        Some(format!("{time} of that at {}, in {}", site.key.0, site.key.1))
    }

    /// What to run, if the sure parts leave most of a difference open.
    fn what_is_left(&self, causes: &[Row<Part>]) -> String {
        if let (Some(Part::Rest), Some(command)) = (self.chief_cause(), &self.pair.sampling_command)
        {
            return format!("; to split what no timer measures, run `{command}`");
        }
        let placed: f64 = causes.iter().map(|row| row.difference.value).sum();
        let open = match causes {
            [] => ", but the data cannot tell in which part",
            _ if placed / self.whole.difference.value < 0.5 => {
                ", but the data cannot tell where most of the difference lies"
            }
            _ => return String::new(),
        };
        let processes = self.pair.sides.iter().map(|side| side.processes.len()).max();
        let advice =
            self.advice(processes.map(|count| MORE_PROCESSES * count), "to narrow the parts");
        format!("{open}; {advice}")
    }

    fn advice(&self, processes: Option<usize>, purpose: &str) -> String {
        let [start, end] = &self.pair.command;
        match processes {
            Some(count) => format!("{purpose}, run `{start} --invocations {count}{end}`"),
            None => format!("{purpose}, run it on a quieter machine"),
        }
    }
}

/// For several explanations.
pub(super) fn summary(all: &[Explanation]) -> String {
    let count = |is: fn(Verdict) -> bool| all.iter().filter(|it| is(it.contrast.verdict)).count();
    let tallies = [
        ("B is slower than A in", count(|verdict| verdict == Verdict::Slower)),
        ("B is faster than A in", count(|verdict| verdict == Verdict::Faster)),
        ("the two take the same time in", count(|verdict| verdict == Verdict::Same)),
        ("the data cannot tell in", count(|verdict| matches!(verdict, Verdict::CannotTell { .. }))),
    ];
    let tallies =
        tallies.iter().filter(|it| it.1 > 0).map(|(what, count)| format!("{what} {count}"));
    let mut text = format!("Of {} comparisons, {}", all.len(), list(&Vec::from_iter(tallies)));
    if let Some(largest) = by_difference(all).first() {
        let ratio = largest.judge.format(largest.contrast.ratio);
        text += &format!("; the largest difference is on {}, at {ratio}", largest.pair.subject);
        text.extend(
            largest
                .chief_cause()
                .map(|it| format!(", where the largest sure part is {}", prose_name(&it))),
        );
    }
    let advised = all.iter().filter_map(|it| match it.contrast.verdict {
        Verdict::CannotTell { processes } => processes.map(|count| (count as usize, it)),
        _ => None,
    });
    if let Some((count, open)) = advised.min_by_key(|it| it.0) {
        text += &format!("; {}", open.advice(Some(count), "to decide more"));
    }
    text + "."
}

/// Those that surely differ, by the greatest factor first.
pub(super) fn by_difference(all: &[Explanation]) -> Vec<&Explanation> {
    let mut differing = Vec::from_iter(all.iter().filter(|it| it.differs()));
    let factor = |it: &Explanation| it.contrast.ratio.value.ln().abs();
    differing.sort_by(|left, right| factor(right).total_cmp(&factor(left)));
    differing
}
