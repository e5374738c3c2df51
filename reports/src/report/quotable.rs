//! The report's findings as macros, and as prose that uses them.

use somlab_results::{Axis, Manifest};

use crate::analysis::{Ranking, Standing, conclusion};
use crate::paper::Paper;
use crate::table::latex_text;
use crate::units::Unit;

/// The document quotes so many comparisons of a ranking. The macros have all.
const MOST_QUOTED: usize = 12;

pub(super) fn add_experiment(paper: &mut Paper, manifest: &Manifest, cautions: &[String]) {
    let experiment = &manifest.experiment;
    let [machine, date, version, processes, iterations, margin] = [
        ("machine", manifest.machine.to_string()),
        ("date", super::page::date(manifest).into()),
        ("version", manifest.build.version.clone()),
        ("least processes", experiment.invocations.to_string()),
        ("iterations", experiment.iterations.to_string()),
        ("margin", Unit::Share.format_exactly(experiment.margin)),
    ]
    .map(|(name, text)| paper.macros.define(name, &text));
    paper.prose.push(format!(
        "Measured on {date} by somlab {version} on {machine}. The plan was for {processes} or more \
         timed processes of each configuration, of {iterations} iterations with the warm-up. Two \
         times are the same if they surely differ by no more than {margin}."
    ));
    let caution =
        |text: &String| format!("\\textbf{{Caution:}} {}", latex_text(&text.replace('`', "")));
    paper.prose.extend(cautions.iter().map(caution));
}

pub(super) fn add_ranking(paper: &mut Paper, part: usize, ranking: &Ranking, varying: &[Axis]) {
    let Paper { macros, prose, .. } = paper;
    let part = if part == 1 { String::new() } else { format!("part {part}") };
    let stem = match ranking.axes[..] {
        [axis] => format!("{part} {}", axis.column()),
        _ => format!("{part} all"),
    };
    prose.push(
        macros.define(&format!("{stem} finding"), &conclusion(ranking, varying).replace('`', "")),
    );
    let Some((reference, lowest)) = ranking.reference().zip(ranking.lowest()) else { return };
    macros.define(&format!("{stem} lowest"), &lowest.label);
    let baseline = macros.define(&format!("{stem} baseline"), &reference.label);
    // In the experiment's order, so that a name means the same entry however the times come out.
    let mut standings = ranking.standings();
    standings.sort_by_key(|(entry, _)| entry.listed);
    let mut quoted = Vec::new();
    for (entry, standing) in standings {
        let name = format!("{stem} {}", entry.label);
        let (ratio, verdict) = match standing {
            Standing::Compared(contrast) => (contrast.ratio, contrast.verdict),
            Standing::Reference => {
                macros.define(&format!("{name} ratio"), &Unit::Ratio.format(1.0));
                continue;
            }
            Standing::Unranked(_) => continue,
        };
        let ratio = macros.estimate(
            &format!("{name} ratio"),
            ratio,
            Unit::Ratio,
            &ranking.judge.boundaries(),
        );
        let verdict = macros.define(&format!("{name} verdict"), &verdict.to_string());
        quoted.push(format!("{} takes {ratio} as long ({verdict})", latex_text(&entry.label)));
    }
    if (1..=MOST_QUOTED).contains(&quoted.len()) {
        prose.push(format!("Against {baseline},\n{}.", quoted.join(";\n")));
    }
}
