//! A ranking in words.

use somlab_results::Axis;

use super::{Entry, Ranking, Standing, group_by};
use crate::stats::{Contrast, Verdict};
use crate::units::{Unit, list};

/// A need for this many is a sign of noise.
const MANY_PROCESSES: u32 = 100;

/// What won, by how much and how surely. `varying` are the axes on which settings may differ.
pub fn conclusion(ranking: &Ranking, varying: &[Axis]) -> String {
    let noun = ranking.noun();
    let (mut lowest, mut compared, mut unranked) = (None, Vec::new(), Vec::new());
    for (entry, standing) in ranking.standings_against(ranking.lowest()) {
        match standing {
            Standing::Reference => lowest = Some(entry),
            Standing::Compared(contrast) => compared.push((entry, contrast)),
            Standing::Unranked(gap) => unranked.push(format!("{} ({gap})", entry.label)),
        }
    }
    let mut sentences = match lowest {
        None => vec![format!("No {noun} has a result for every workload, so none is ranked.")],
        Some(only) if ranking.entries.len() == 1 => {
            vec![format!("There is one {noun}, {}, so nothing is ranked.", only.label)]
        }
        Some(only) if compared.is_empty() => {
            vec![format!("Only {} has a result for every workload.", only.label)]
        }
        Some(lowest) => {
            let among = match (unranked.is_empty(), ranking.hides_entries) {
                (false, _) => " of those ranked",
                (true, true) => " of those chosen",
                (true, false) => "",
            };
            verdicts(ranking, (noun, among), lowest, &compared)
        }
    };
    let of_settings = of_settings(ranking, varying);
    if ranking.axes.iter().any(|axis| [Axis::Gc, Axis::Heap].contains(axis)) {
        sentences.extend(lowest.and_then(|lowest| unpaid_garbage(lowest, &of_settings)));
    }
    sentences.extend(lowest.and_then(|lowest| other_threads(lowest, ranking.judge.margin)));
    let [heaps, left_out] = limits(ranking, varying);
    sentences.extend(heaps);
    if !unranked.is_empty() {
        sentences.push(format!("Not ranked: {}.", list(&unranked)));
    }
    sentences.extend(left_out);
    sentences.join(" ")
}

fn of_settings(ranking: &Ranking, varying: &[Axis]) -> Vec<Axis> {
    let others = varying.iter().copied().filter(|axis| !ranking.axes.contains(axis));
    [Axis::Workload].into_iter().chain(others).collect()
}

/// The heap sizes and the other settings that the means leave out, if any.
pub fn limits(ranking: &Ranking, varying: &[Axis]) -> [Option<String>; 2] {
    let why = |(size, entries): &(String, Vec<String>)| format!("{size} for {}", list(entries));
    let heaps = ranking.heaps.as_ref().map(|heaps| {
        format!(
            "This is over the heap sizes at which all that are ranked ran: {}. Too small: {}.",
            heaps.kept.join(", "),
            Vec::from_iter(heaps.dropped.iter().map(why)).join("; ")
        )
    });
    let axes = of_settings(ranking, varying);
    let settings = Vec::from_iter(ranking.left_out.iter().map(|it| it.label(&axes)));
    let left_out = (!settings.is_empty())
        .then(|| format!("Left out, as no {} has a result: {}.", ranking.noun(), list(&settings)));
    [heaps, left_out]
}

/// How the others stand to the baseline, if one was chosen.
pub fn against_baseline(ranking: &Ranking) -> Option<String> {
    let compared = ranking.standings().into_iter().filter_map(|(entry, standing)| match standing {
        Standing::Compared(contrast) => Some((entry.label.clone(), contrast.verdict)),
        _ => None,
    });
    let compared = Vec::from_iter(compared);
    let mut said = Vec::new();
    for (verdict, group) in group_by(&compared, |(_, verdict)| verdict.to_string()) {
        let names = Vec::from_iter(group.into_iter().map(|(name, _)| name.clone()));
        said.push(format!("{verdict}: {}", list(&names)));
    }
    said.first()?;
    let advice = advice(compared.iter().map(|&(_, verdict)| verdict));
    let advice = advice.map(|advice| format!(" {advice}")).unwrap_or_default();
    Some(format!("Against {}, {}.{advice}", ranking.baseline.as_ref()?, said.join("; ")))
}

fn verdicts(
    ranking: &Ranking,
    (noun, among): (&str, &str),
    lowest: &Entry,
    others: &[(&Entry, Contrast)],
) -> Vec<String> {
    let (name, judge) = (&lowest.label, &ranking.judge);
    let those = |has: fn(Verdict) -> bool| {
        let chosen = others.iter().filter(|(_, contrast)| has(contrast.verdict));
        Vec::from_iter(chosen.map(|(entry, _)| entry.label.clone()))
    };
    let same = those(|verdict| verdict == Verdict::Same);
    let open = those(|verdict| matches!(verdict, Verdict::CannotTell { .. }));
    let slower = those(|verdict| verdict == Verdict::Slower);
    let is_clear = slower.len() == others.len();
    let mut sentences = vec![match is_clear {
        true => format!("The fastest {noun}{among} is {name}."),
        false => format!("The {noun} with the lowest time{among} is {name}."),
    }];
    if !same.is_empty() {
        sentences.push(format!("The same within {}: {}.", judge.margin_text(), list(&same)));
    }
    if let Some(advice) = advice(others.iter().map(|(_, contrast)| contrast.verdict)) {
        sentences.push(format!("Cannot tell whether it beats {}. {advice}", list(&open)));
    }
    if !is_clear && !slower.is_empty() {
        sentences.push(format!("Slower: {}.", list(&slower)));
    }
    let behind = |role: &str, (entry, contrast): &(&Entry, Contrast)| {
        let ratio = judge.format(contrast.ratio);
        (contrast.verdict == Verdict::Slower)
            .then(|| format!("{role}, {}, takes {ratio} as long.", entry.label))
    };
    sentences.extend(behind("The next", &others[0]));
    sentences.extend(others[1..].last().and_then(|last| behind("The furthest behind", last)));
    sentences
}

/// What to run to decide the verdicts that are open. `None` if none is.
pub fn advice(verdicts: impl IntoIterator<Item = Verdict>) -> Option<String> {
    let needs = verdicts.into_iter().filter_map(|verdict| match verdict {
        Verdict::CannotTell { processes } => Some(processes),
        _ => None,
    });
    Some(match needs.max_by_key(|processes| processes.unwrap_or(u32::MAX))? {
        Some(count) => {
            let or_fewer =
                if count < MANY_PROCESSES { "" } else { ", or fewer on a quieter machine" };
            format!(
                "To find out, run `somlab compare` again with `--invocations {count}`{or_fewer}."
            )
        }
        None => "To find out, measure again on a quieter machine.".into(),
    })
}

/// A collector can also win by having other processors do its work.
fn other_threads(winner: &Entry, margin: f64) -> Option<String> {
    let used = Unit::Ratio.format(winner.processors_used().filter(|&used| used > 1.0 + margin)?);
    Some(format!(
        "But {} also works on other threads: its processor time is {used} its elapsed time.",
        winner.label
    ))
}

/// A collector that never collects wins by leaving its work undone.
fn unpaid_garbage(winner: &Entry, axes: &[Axis]) -> Option<String> {
    let idle =
        winner.cells.iter().filter(|c| c.outcome.as_ref().is_ok_and(|m| m.costs().never_collected));
    let settings = Vec::from_iter(idle.map(|cell| cell.configuration.label(axes)));
    (!settings.is_empty()).then(|| {
        let (name, settings) = (&winner.label, list(&settings));
        format!("But {name} never collected while measured on {settings}, so its time leaves that work out.")
    })
}
