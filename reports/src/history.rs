//! One experiment's results across commits, as a page.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use maud::html;
use somlab_results::{Axis, Configuration, Error, Manifest, PAGE, Part, Results};

use crate::Written;
use crate::analysis::{Analysis, Measured, group_by};
use crate::chart::{Datum, Figure, Label, Lines, LinesPanel, Quantity, Series};
use crate::gate::{other_build, other_machine, other_work};
use crate::glossary::{self, glossary};
use crate::html::{contents, heading, page, refuse_results_folder, table, write_file};
use crate::paper::{Listing, Paper};
use crate::stats::Estimate;
use crate::table::Table;
use crate::units::{Unit, counted};

struct Measure {
    name: &'static str,
    unit: Unit,
    guide: &'static str,
    depends_on_machine: bool,
    of: fn(&Measured) -> Option<Estimate>,
}

const MEASURES: [Measure; 2] = [
    Measure {
        name: "instructions",
        unit: Unit::Count,
        guide: "Counted by callgrind, so a step is a change in the code.",
        depends_on_machine: false,
        of: |measured| measured.instructions().map(Estimate::exact),
    },
    Measure {
        name: "time",
        unit: Unit::Nanoseconds,
        guide: "Bars are 95% intervals within one run. They do not cover a change in the \
                machine's load between runs.",
        depends_on_machine: true,
        of: |measured| Some(measured.time.estimate()),
    },
];

/// A run and its place among all of them, oldest first.
type Numbered<'a> = (usize, &'a Analysis<'a>);

/// Charts `folders`, oldest first. Runs that cannot be compared get charts of their own.
pub fn write_history(folders: &[PathBuf], out: &Path) -> Result<Written, Error> {
    refuse_results_folder(out)?;
    let load = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned();
        Ok((name, Results::load(folder)?))
    };
    let mut runs: Vec<(String, Results)> =
        folders.iter().map(load).collect::<Result<_, Error>>()?;
    runs.sort_by(|(_, a), (_, b)| a.manifest.started.cmp(&b.manifest.started));
    let analyses = Vec::from_iter(runs.iter().map(|(_, results)| Analysis::repeatable(results)));
    let newest =
        analyses.last().ok_or_else(|| Error::invalid(out, "there are no results to chart"))?;

    let mut charts = Vec::new();
    for measure in &MEASURES {
        for (age, group) in comparable_groups(&analyses, measure).iter().enumerate() {
            let (last, Analysis { manifest, .. }) = group[group.len() - 1];
            let suffix = if age == 0 { String::new() } else { format!("-to-run-{last}") };
            let mut guide = format!("{} Built by {}.", measure.guide, manifest.build.compiler);
            if measure.depends_on_machine {
                guide += &format!(" Measured on {}.", manifest.machine);
            }
            for (number, part) in (1..).zip(&manifest.experiment.parts) {
                let Some(lines) = lines(group, part, measure) else { continue };
                let stem = format!("history-{number}-{}{suffix}", measure.name);
                let until = if age == 0 { String::new() } else { format!(", to run {last}") };
                let title = format!("{}: {} per iteration{until}", part.title, measure.name);
                let figure = Figure::new(&stem, &title, &guide, lines);
                figure.write_files(out)?;
                charts.push((last, (figure, format!("Workloads: {}.", part.workloads.join(", ")))));
            }
        }
    }
    charts.sort_by_key(|&(last, _)| Reverse(last));
    let mut key =
        Table::new(["run", "name", "measured", "machine", "charted apart from the newest"]);
    for (number, (name, Results { manifest, .. })) in runs.iter().enumerate() {
        let apart = |measure| obstacle(manifest, newest.manifest, measure);
        let in_time = || Some(format!("in time, as {}", apart(&MEASURES[1])?));
        key.rows.push(vec![
            format!("{number}"),
            name.clone(),
            manifest.started.clone(),
            manifest.machine.to_string(),
            apart(&MEASURES[0]).map(|why| format!("as {why}")).or_else(in_time).unwrap_or_default(),
        ]);
    }
    let figures = Vec::from_iter(charts.into_iter().map(|(_, figure)| figure));
    let entries = [("charts", "Further charts"), ("runs", "Runs"), ("names", glossary::TITLE)];
    let entries = entries.map(|(id, text)| (id.to_owned(), text.to_owned()));
    let body = html! {
        @if let Some((first, _)) = figures.first() { (first.html()) }
        (contents(&entries[usize::from(figures.len() < 2)..]))
        @if figures.len() > 1 { (heading(&entries[0])) }
        @for (figure, _) in figures.iter().skip(1) { (figure.html()) }
        (heading(&entries[1]))
        div.wrapped { (table(&key)) }
        p.note { "The newest was measured by " code { (newest.manifest.command) } }
        (heading(&entries[2]))
        (glossary(newest.manifest.experiment.parts.iter(), &newest.manifest.terms))
    };
    let title =
        format!("History of {}, up to {}", counted(runs.len(), "run"), runs[runs.len() - 1].0);
    write_file(&out.join(PAGE), page(&title).render(&body))?;
    let tables = vec![Listing::new("runs", "The runs", "", (&key).into())];
    let paper = Paper { title, figures, tables, ..Paper::default() };
    Ok(Written {
        page: out.join(PAGE),
        text: format!("Charted {}.", counted(runs.len(), "run")),
        paper,
    })
}

/// Why a step in `measure` from one run to another need not come from the code, if so.
fn obstacle(old: &Manifest, new: &Manifest, measure: &Measure) -> Option<String> {
    let machine = || other_machine(old, new).filter(|_| measure.depends_on_machine);
    other_work(old, new).or_else(|| other_build(old, new)).or_else(machine)
}

/// Runs that can be compared with the newest of their group. The newest group comes first.
fn comparable_groups<'a>(runs: &'a [Analysis], measure: &Measure) -> Vec<Vec<Numbered<'a>>> {
    let mut groups: Vec<Vec<Numbered>> = Vec::new();
    for (number, run) in runs.iter().enumerate().rev() {
        let fits = |group: &&mut Vec<Numbered>| {
            obstacle(run.manifest, group[0].1.manifest, measure).is_none()
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push((number, run)),
            None => groups.push(vec![(number, run)]),
        }
    }
    groups.iter_mut().for_each(|group| group.reverse());
    groups
}

fn lines(runs: &[Numbered], part: &Part, measure: &Measure) -> Option<Lines> {
    let (&(first, _), &(last, newest)) = (runs.first()?, runs.last()?);
    let datum = |run: &Analysis, configuration: &Configuration| -> Datum {
        let cell = run.cell(configuration).ok_or("not measured")?;
        let measured = cell.outcome.as_ref().map_err(ToString::to_string)?;
        (measure.of)(measured).ok_or("not measured".into())
    };
    let line = |configuration: &Configuration| {
        runs.iter().map(|&(number, run)| (number as f64, datum(run, configuration))).collect()
    };
    let workloads = group_by(part.configurations(), |configuration| configuration.workload.clone());
    let axes = Some(part.varying_axes()).filter(|axes| !axes.is_empty()).unwrap_or(vec![Axis::Vm]);
    let series = workloads
        .first()?
        .1
        .iter()
        .enumerate()
        .map(|(place, system)| Series::new(system, &axes, place, &newest.manifest.strategies));
    let lines = Lines {
        x: Quantity::ordinal("run, oldest first", first..last + 1),
        y: Quantity::logarithmic(measure.name, measure.unit),
        series: series.collect(),
        panels: (workloads.iter())
            .map(|(title, systems)| LinesPanel {
                title: Label::plain(title),
                lines: systems.iter().map(line).collect(),
            })
            .collect(),
    };
    lines.without_empty_panels()
}
