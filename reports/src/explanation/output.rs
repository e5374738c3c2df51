//! An explanation as tables: for a terminal or a page, and unrounded in files.

use std::path::{Path, PathBuf};

use somlab_results::Error;

use super::sentence::{by_difference, summary};
use super::{Explanation, Row, page};
use crate::analysis::group_by;
use crate::table::Table;
use crate::units::{Unit, counted, list};
use crate::write_file;

/// Of several comparisons, a terminal shows this many in full.
const MOST_IN_FULL: usize = 3;
const SIDES: [&str; 2] = ["A", "B"];

/// Writes all the times of an explanation in one unit, so that its columns add up to the eye.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    size: f64,
    unit: &'static str,
    decimals: usize,
}

impl Scale {
    /// The larger of the whole times gets four digits.
    fn of(explanation: &Explanation) -> Self {
        let [a, b] = explanation.whole.means();
        let (size, unit) = Unit::Nanoseconds.magnitude(a.max(b));
        let decimals = (3.0 - (a.max(b) / size).log10().floor()).clamp(0.0, 3.0) as usize;
        Self { size, unit: unit.trim(), decimals }
    }

    fn header(self) -> [String; 4] {
        let unit = self.unit;
        [format!("A, {unit}"), format!("B, {unit}"), format!("B − A, {unit}"), "interval".into()]
    }

    fn cells<K>(self, row: &Row<K>) -> [String; 4] {
        let Self { size, decimals, .. } = self;
        let [a, b] = row.means().map(|time| format!("{:.decimals$}", time / size));
        let signed = |time: f64| format!("{:+.decimals$}", time / size);
        let interval = match row.difference.interval {
            Some((low, high)) => format!("[{}, {}]", signed(low), signed(high)),
            None => "unknown".into(),
        };
        [a, b, signed(row.difference.value), interval]
    }

    /// The row's name comes first, and whatever else is known of it last.
    fn table<'a, K: 'a>(
        self,
        names: &[&str],
        rows: impl Iterator<Item = &'a Row<K>>,
        describe: impl Fn(&Row<K>) -> Vec<String>,
    ) -> Table {
        let around = |mut words: Vec<String>, figures| {
            words.splice(1..1, figures);
            words
        };
        let header = around(names.iter().map(|&name| name.into()).collect(), self.header());
        let rows = rows.map(|row| around(describe(row), self.cells(row))).collect();
        Table { rows, ..Table::new(header) }
    }
}

fn finding<K>(row: &Row<K>) -> String {
    match row.is_sure() {
        true if row.difference.value > 0.0 => "more",
        true => "less",
        false => "cannot tell",
    }
    .into()
}

impl Explanation {
    /// What A and B are, and how they were measured.
    pub(super) fn preamble(&self) -> Vec<String> {
        let sides = SIDES.iter().zip(&self.pair.sides).map(|(name, side)| {
            format!("{name}: {} ({})", side.label, counted(side.processes.len(), "process"))
        });
        sides.chain(self.pair.notes.iter().cloned()).collect()
    }

    /// Each has its title. A table of sites or methods has the `top` rows that surely differ.
    pub(super) fn tables(&self, top: usize) -> Vec<(&'static str, Table)> {
        let scale = Scale::of(self);
        let mut parts = scale.table(&["part", "B spends"], self.parts.iter(), |row| {
            vec![row.key.to_string(), finding(row)]
        });
        let whole = scale
            .table(&[""], [&self.whole].into_iter(), |row| vec!["in all".into(), finding(row)]);
        parts.rows.extend(whole.rows);
        let mut tables = vec![("The time of an iteration, by part", parts)];

        if self.pair.is_sampled() {
            let sites = self.sites.iter().filter(|row| row.is_sure()).take(top);
            let sites = scale.table(&["site", "work", "method"], sites, |Row { key, .. }| {
                vec![key.0.clone(), key.2.into(), key.1.clone()]
            });
            let methods = self.methods.iter().filter(|row| row.is_sure()).take(top);
            let methods = scale.table(&["method"], methods, |row| vec![row.key.clone()]);
            tables.push(("Sites at which the VM's work surely differs", sites));
            tables
                .push(("Methods whose time surely differs, with the VM's work for them", methods));
        }
        if !self.pair.counts.is_empty() {
            let row = |(name, counts): &(String, [f64; 2])| {
                let [a, b] = counts.map(|count| Unit::of(name).format(count));
                vec![name.clone(), a, b]
            };
            let rows = self.pair.counts.iter().map(row).collect();
            let counts = Table { rows, ..Table::new(["counter", "A", "B"]) };
            tables.push(("Counts of an iteration that differ", counts));
        }
        tables
    }

    fn to_text(&self, top: usize) -> String {
        let mut text = format!("{}\n{}\n", self.pair.subject, self.preamble().join("\n"));
        for (title, table) in self.tables(top) {
            let body = if table.rows.is_empty() { "none\n".into() } else { table.to_text() };
            text += &format!("\n{title}\n{body}");
        }
        let cautions =
            String::from_iter(self.pair.cautions.iter().map(|it| format!("Caution: {it}\n")));
        format!("{text}\n{cautions}{}\n", self.sentence())
    }
}

/// A row for each of several explanations.
pub(super) fn overview(all: &[Explanation]) -> Table {
    let row = |it: &Explanation| {
        let [a, b] = it.whole.means().map(|time| Unit::Nanoseconds.format(time));
        let (ratio, verdict) =
            (it.judge.format(it.contrast.ratio), it.judge.describe(it.contrast.verdict));
        let cause = it.chief_cause().map(|part| part.to_string()).unwrap_or_default();
        vec![it.pair.subject.clone(), a, b, ratio, verdict, cause]
    };
    let header = ["comparison", "A", "B", "B / A", "B is", "largest sure part"];
    Table { rows: all.iter().map(row).collect(), ..Table::new(header) }
}

/// For a terminal. Its last line is the sentence.
pub fn to_text(all: &[Explanation], top: usize) -> String {
    if let [only] = all {
        return only.to_text(top);
    }
    let shown = Vec::from_iter(by_difference(all).into_iter().take(MOST_IN_FULL));
    let in_full = String::from_iter(shown.iter().map(|it| it.to_text(top) + "\n"));
    let cautioned = all
        .iter()
        .flat_map(|it| it.pair.cautions.iter().map(|caution| (caution, &it.pair.subject)));
    let caution = |(caution, group): (&String, Vec<(_, &String)>)| match group.len() == all.len() {
        true => format!("Caution: {caution}\n"),
        false => {
            let subjects = Vec::from_iter(group.iter().map(|it| it.1.clone()));
            format!("Caution, for {}: {caution}\n", list(&subjects))
        }
    };
    let cautions = String::from_iter(group_by(cautioned, |it| it.0).into_iter().map(caution));
    format!("{in_full}{}\n{cautions}{}\n", overview(all).to_text(), summary(all))
}

/// A file with the rows that `rows` picks from each explanation, which `names` describe.
fn data<K>(
    all: &[Explanation],
    names: &[&str],
    rows: impl Fn(&Explanation) -> &[Row<K>],
    describe: impl Fn(&K) -> Vec<String>,
) -> Table {
    let figures = ["a_ns", "b_ns", "difference_ns", "low_ns", "high_ns"];
    let mut table = Table::new(["comparison"].iter().chain(names).chain(&figures));
    for explanation in all {
        for row in rows(explanation) {
            let ([a, b], (low, high)) = (row.means(), row.difference.interval.unzip());
            let figures = [Some(a), Some(b), Some(row.difference.value), low, high];
            let figures = figures.map(|it| it.map(|time| time.to_string()).unwrap_or_default());
            let subject = [explanation.pair.subject.clone()];
            table.rows.push([&subject[..], &describe(&row.key), &figures].concat());
        }
    }
    table
}

/// What every interval rests on.
fn processes(all: &[Explanation]) -> Table {
    let mut table = Table::new(["comparison", "side", "process", "part", "time_ns"]);
    for Explanation { pair, parts, .. } in all {
        for (name, side) in SIDES.iter().zip(&pair.sides) {
            for (number, process) in (1..).zip(&side.processes) {
                table.rows.extend(parts.iter().map(|Row { key, .. }| {
                    let time = process.parts.get(key).unwrap_or(&0.0).to_string();
                    vec![
                        pair.subject.clone(),
                        (*name).into(),
                        format!("{number}"),
                        key.to_string(),
                        time,
                    ]
                }));
            }
        }
    }
    table
}

/// Answers the path of the page.
pub fn write_explanations(all: &[Explanation], folder: &Path) -> Result<PathBuf, Error> {
    let site =
        |(site, method, work): &super::Site| vec![site.clone(), method.clone(), (*work).into()];
    let files = [
        ("whole", data(all, &[], |it| std::slice::from_ref(&it.whole), |()| Vec::new())),
        ("parts", data(all, &["part"], |it| &it.parts, |part| vec![part.to_string()])),
        ("sites", data(all, &["site", "method", "work"], |it| &it.sites, site)),
        ("methods", data(all, &["method"], |it| &it.methods, |name| vec![name.clone()])),
        ("processes", processes(all)),
    ];
    for (name, table) in &files {
        write_file(&folder.join(format!("{name}.csv")), table.to_csv())?;
    }
    let path = folder.join(somlab_results::PAGE);
    write_file(&path, page::render(all, &files.map(|file| file.0)))?;
    Ok(path)
}
