//! Writes `characteristics.csv` and the page, and words the same for a terminal.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use maud::{Markup, html};
use somlab_results::{Error, Part, Term};

use super::columns::{self, GROUPS, Group};
use super::diversity::{Component, Diversity, TRAITS};
use super::{Characteristics, Counts, NURSERY_BYTES, share_from};
use crate::chart::{Figure, Label, Lines, LinesPanel, Quantity, Scatter, Series};
use crate::glossary::{self, glossary};
use crate::page::prose;
use crate::paper::{Listing, Paper};
use crate::stats::Estimate;
use crate::table::{Table, Value, latex_text};
use crate::units::{Unit, counted};
use crate::{Written, html};

const FILE: &str = "characteristics.csv";
const PAGE: &str = "index.html";
/// With fewer programs, standard deviations say nothing.
const LEAST_FOR_DISTANCES: usize = 3;
const CHARTS: [&str; 4] = ["live-size", "object-sizes", "polymorphism", "principal-components"];
const SIZES: [u64; 9] = [8, 16, 32, 64, 128, 256, 1 << 10, 4 << 10, 16 << 10];
const DEGREES: [u64; 5] = [2, 3, 5, 9, 17];

/// Refuses a folder in which the page would replace another, or that cannot be made.
pub fn check_folder(folder: &Path) -> Result<(), Error> {
    html::refuse_results_folder(folder)?;
    if folder.join(PAGE).exists() && !folder.join(FILE).exists() {
        return Err(Error::invalid(folder, "it holds another index.html; choose another folder"));
    }
    fs::create_dir_all(folder).map_err(Error::io("create", folder))
}

/// `gc` is the collector under which the workloads were timed.
pub fn write_characteristics(
    all: &[Characteristics],
    gc: &str,
    terms: &[Term],
    command: &str,
    folder: &Path,
) -> Result<Written, Error> {
    html::write_file(&folder.join(FILE), columns::file(all).to_csv())?;
    let (rows, counts): (Vec<_>, Vec<_>) =
        all.iter().filter_map(|row| Some((row, row.counts.as_ref()?))).unzip();
    let names = Vec::from_iter(rows.iter().map(|row| row.workload.as_str()));
    let diversity = Diversity::of(&counts);

    let groups = GROUPS.iter().filter(|_| !rows.is_empty());
    let section = |it: &Group| Listing {
        data_header: Some(it.data_header()),
        ..Listing::new(&it.title.to_lowercase(), it.title, it.guide, it.table(&rows))
    };
    let mut sections = Vec::from_iter(groups.map(section));
    remove_earlier_charts(folder);
    let [live, sizes, degrees, differences] = CHARTS;
    let mut charts = Vec::new();
    if !rows.is_empty() {
        let guide = "What the roots reach, found by traces that change nothing. A brief peak \
                     between two traces is missed. Each panel has its own scale.";
        charts.push(Figure::new(
            live,
            "Live size through an iteration",
            guide,
            live_size(&names, &counts),
        ));
        let guide = "Sizes include the header. Where the line of bytes stays low, a few large \
                     objects make up much of what is allocated.";
        charts.push(Figure::new(sizes, "Object sizes", guide, object_sizes(&names, &counts)));
        let guide = "A site's degree is the number of classes of receiver that it saw. Each \
                     panel has its own scale.";
        charts.push(Figure::new(
            degrees,
            "Degrees of polymorphism",
            guide,
            polymorphism(&names, &counts),
        ));
    }
    if rows.len() >= LEAST_FOR_DISTANCES {
        let (chart, guide) = components(&names, diversity.principal_components());
        charts.insert(0, Figure::new(differences, "How far the programs differ", &guide, chart));
        sections.push(neighbours(&names, &diversity));
    }

    let notes = all.iter().map(|row| (&row.workload, columns::note(row)));
    let notes = notes.filter(|(_, note)| !note.is_empty());
    let remarks = likeness(&names, &diversity).into_iter();
    let remarks = Vec::from_iter(remarks.chain(notes.map(|(name, it)| format!("{name}: {it}"))));
    charts.iter().try_for_each(|figure| figure.write_files(folder))?;
    let part =
        Part { workloads: all.iter().map(|it| it.workload.clone()).collect(), ..Part::default() };
    let body = html! {
        (page(&method(gc), &remarks, &sections, &charts))
        (html::heading(&names_entry()))
        (glossary([&part].into_iter(), terms))
        p.note { "Measured by " code { (command) } }
    };
    let title = match all {
        [only] => format!("Characteristics of {}", only.workload),
        _ => format!("Characteristics of {}", counted(all.len(), "workload")),
    };
    let page = folder.join(PAGE);
    html::write_file(&page, html::page(&title).render(&body))?;

    let opening = (!sections.is_empty()).then(|| format!("{}\n\n", method(gc)));
    let as_text =
        |it: &Listing| format!("{}\n{}\n\n{}\n", it.title, it.guide, it.table.texts().to_text());
    let remarks = remarks.iter().map(|remark| format!("{remark}\n"));
    let text =
        String::from_iter(opening.into_iter().chain(sections.iter().map(as_text)).chain(remarks));
    let context = format!("Workloads: {}.", names.join(", "));
    let figures = charts.into_iter().map(|figure| (figure, context.clone())).collect();
    let prose = vec![latex_text(&method(gc).replace('`', ""))];
    let mut paper = Paper { title, figures, tables: sections, prose, ..Paper::default() };
    for (workload, name, value) in columns::every_value(all) {
        paper.macros.define(&format!("{workload} {name}"), &value.text);
    }
    Ok(Written {
        page,
        text: format!("{text}\nEvery figure: {}", folder.join(FILE).display()),
        paper,
    })
}

/// They would pass for this run's, if it has too few programs to draw them again.
fn remove_earlier_charts(folder: &Path) {
    for file in CHARTS.iter().flat_map(|name| ["svg", "csv"].map(|kind| format!("{name}.{kind}"))) {
        let _ = fs::remove_file(folder.join("charts").join(file));
    }
}

fn method(gc: &str) -> String {
    format!(
        "Counts are of one iteration in the interpreter with a nursery of {}, and are the same in \
         every run. Only the table of sensitivity depends on the machine; its collector is `{gc}`.",
        Unit::Bytes.format_exactly(NURSERY_BYTES as f64)
    )
}

fn names_entry() -> (String, String) {
    ("names".into(), glossary::TITLE.into())
}

fn page(method: &str, remarks: &[String], sections: &[Listing], charts: &[Figure]) -> Markup {
    let entry = |it: &Listing| (it.name.replace(' ', "-"), it.title.clone());
    let further = (charts.len() > 1).then(|| ("charts".to_owned(), "Further charts".to_owned()));
    let entries = sections.iter().map(entry).chain(further.clone()).chain([names_entry()]);
    html! {
        @if !remarks.is_empty() { div.answer { @for remark in remarks { p { (remark) } } } }
        p { (prose(method)) " " a href=(FILE) { (FILE) } " has every figure." }
        @if let Some(first) = charts.first() { (first.html()) }
        (html::contents(&Vec::from_iter(entries)))
        @for it in sections {
            (html::heading(&entry(it))) p { (prose(&it.guide)) } div.wrapped { (html::sortable_table(&it.table)) }
        }
        @if let Some(further) = &further { (html::heading(further)) }
        @for chart in charts.iter().skip(1) { (chart.html()) }
    }
}

/// A panel for each program, with a line for each label.
fn panels<const N: usize>(
    (names, counts): (&[&str], &[&Counts]),
    [x, y]: [Quantity; 2],
    labels: [&str; N],
    lines: impl Fn(&Counts) -> [Vec<(f64, f64)>; N],
) -> Lines {
    let series = |(place, label)| Series::nth(label, place);
    let exact = |line: Vec<_>| line.into_iter().map(|(x, y)| (x, Ok(Estimate::exact(y)))).collect();
    let panel = |(name, counts): (&&str, &&Counts)| LinesPanel {
        title: Label::plain(*name),
        lines: lines(counts).map(exact).into(),
    };
    Lines {
        x,
        y,
        series: labels.into_iter().enumerate().map(series).collect(),
        panels: names.iter().zip(counts).map(panel).collect(),
    }
}

fn live_size(names: &[&str], counts: &[&Counts]) -> Lines {
    let axes = ["allocated so far", "live"].map(|name| Quantity::linear(name, Unit::Bytes));
    panels((names, counts), axes, ["live size"], |counts| [counts.live.clone()])
}

fn object_sizes(names: &[&str], counts: &[&Counts]) -> Lines {
    let ticks = [8.0, 64.0, 1024.0, 16384.0].map(|size| (size, Unit::Bytes.format_tick(size)));
    let x = Quantity { ticks: ticks.into(), ..Quantity::logarithmic("size", Unit::Bytes) };
    let y = Quantity::linear("share of this size or less", Unit::Share);
    panels((names, counts), [x, y], ["objects", "bytes"], |Counts { objects_by_size, .. }| {
        let bytes = objects_by_size.iter().map(|(&size, count)| (size, size as f64 * count));
        [objects_by_size, &bytes.collect()].map(|by_size: &BTreeMap<u64, f64>| {
            let point = |size: u64| Some((size as f64, 1.0 - share_from(by_size, size + 1)?));
            SIZES.into_iter().filter_map(point).collect()
        })
    })
}

fn polymorphism(names: &[&str], counts: &[&Counts]) -> Lines {
    let ticks = DEGREES.map(|degree| (degree as f64, degree.to_string())).into();
    let x = Quantity { ticks, ..Quantity::logarithmic("degree", Unit::Count) };
    let y = Quantity::linear("share of this degree or more", Unit::Share);
    panels((names, counts), [x, y], ["sites", "sends"], |counts| {
        [&counts.sites_by_degree, &counts.sends_by_degree].map(|by_degree| {
            let point = |degree: u64| Some((degree as f64, share_from(by_degree, degree)?));
            DEGREES.into_iter().filter_map(point).collect()
        })
    })
}

/// The chart, and how to read it.
fn components(names: &[&str], [first, second]: [Component; 2]) -> (Scatter, String) {
    let heaviest = |component: &Component| {
        let mut weights = Vec::from_iter(TRAITS.iter().zip(&component.loadings));
        weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let named =
            weights.iter().take(3).map(|((name, _), weight)| format!("{name} ({weight:+.2})"));
        Vec::from_iter(named).join(", ")
    };
    let guide = format!(
        "The first two principal components of {} counted traits, each in standard deviations \
         among these programs. The first weighs most: {}. The second: {}. Two programs that are \
         close here may differ in what the chart leaves out; the nearest neighbours are by all \
         traits.",
        TRAITS.len(),
        heaviest(&first),
        heaviest(&second)
    );
    let captions = [("first", &first), ("second", &second)].map(|(which, component)| {
        format!("{which} component, {} of the variance", Unit::Share.format(component.share))
    });
    let positions = first.positions.into_iter().zip(second.positions);
    let points = names.iter().map(|&name| name.to_owned()).zip(positions).collect();
    (Scatter { captions, points }, guide)
}

fn neighbours(names: &[&str], diversity: &Diversity) -> Listing {
    let row = |a: usize| {
        let b = diversity.nearest(a)?;
        let marked = diversity.marked_differences(a, b);
        let marked = if marked.is_empty() { "nothing".into() } else { marked.join(", ") };
        let distance = diversity.distance(a, b);
        let distance = Value::exact(distance, Unit::Count).worded(format!("{distance:.2}"));
        Some(vec![names[a].into(), names[b].into(), distance, marked.into()])
    };
    let rows = (0..names.len()).filter_map(row).collect();
    let header = ["workload", "nearest", "distance", "they differ markedly in"];
    let guide = "A distance is the root mean square of the differences in the counted traits, in \
                 standard deviations among these programs.";
    Listing::new(
        "neighbours",
        "Nearest neighbours",
        guide,
        Table { rows, ..Table::with_header(header) },
    )
}

fn likeness(names: &[&str], diversity: &Diversity) -> Option<String> {
    const MOST_NAMED: usize = 20;
    let pairs = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| (a, b)));
    let alike = pairs.filter(|&(a, b)| diversity.marked_differences(a, b).is_empty());
    let mut alike = Vec::from_iter(alike.map(|(a, b)| format!("{} and {}", names[a], names[b])));
    if alike.len() > MOST_NAMED {
        let more = alike.split_off(MOST_NAMED).len();
        alike.push(format!("{more} more"));
    }
    let marked = "by a factor of two, or a share by ten points";
    (names.len() > 1).then(|| match alike.is_empty() {
        true => format!("No two are alike: in every pair some trait differs {marked}."),
        false => format!("Alike, with no trait that differs {marked}: {}.", alike.join("; ")),
    })
}
