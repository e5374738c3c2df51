//! Tables that know the numbers behind their text.

use std::cmp::Ordering;

use super::Table;
use crate::analysis::UNAVAILABLE;
use crate::stats::Estimate;
use crate::units::Unit;

/// What a cell holds in the place of a value that does not apply.
pub const NO_VALUE: &str = "–";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub number: Option<(Estimate, Unit)>,
}

impl Value {
    pub fn estimate(estimate: Estimate, unit: Unit) -> Self {
        Self { text: unit.format_estimate(estimate), number: Some((estimate, unit)) }
    }

    pub fn exact(value: f64, unit: Unit) -> Self {
        Self::estimate(Estimate::exact(value), unit)
    }

    pub(crate) fn is_blank(&self) -> bool {
        ["", NO_VALUE, UNAVAILABLE].contains(&&*self.text)
    }

    pub fn worded(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self { text, number: None }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Option<Value>> for Value {
    fn from(value: Option<Value>) -> Self {
        value.unwrap_or_else(|| NO_VALUE.into())
    }
}

impl AsRef<str> for Value {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl From<&Table> for Table<Value> {
    fn from(table: &Table) -> Self {
        table.map(|text| text.as_str().into())
    }
}

impl Table<Value> {
    pub fn texts(&self) -> Table {
        self.map(|value| value.text.clone())
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &Value> + Clone {
        self.rows.iter().map(move |row| &row[column])
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.column(column).any(|value| value.number.is_some())
    }

    /// The rows that have a value in `column`, by their places, from the least to the greatest.
    pub(crate) fn order(&self, column: usize) -> Vec<usize> {
        let (is_numeric, value) = (self.is_numeric(column), |row: usize| &self.rows[row][column]);
        let has_value = |&row: &usize| !is_numeric || value(row).number.is_some();
        let mut rows = Vec::from_iter((0..self.rows.len()).filter(has_value));
        rows.sort_by(|&a, &b| match value(a).number.zip(value(b).number) {
            Some(((a, _), (b, _))) => a.value.total_cmp(&b.value),
            None => naturally(&value(a).text, &value(b).text),
        });
        rows
    }

    /// For each row, its place in the `order` of each column, or `-`. A page sorts by these alone.
    pub(crate) fn sort_keys(&self) -> Vec<String> {
        let mut keys = vec![vec!["-".to_owned(); self.header.len()]; self.rows.len()];
        let orders = (0..self.header.len()).map(|column| self.order(column));
        for (column, order) in orders.enumerate() {
            for (place, row) in order.into_iter().enumerate() {
                keys[row][column] = place.to_string();
            }
        }
        keys.iter().map(|row| row.join(" ")).collect()
    }

    /// Rows that have no value in `column` come last in both directions.
    pub(crate) fn sort(&mut self, column: usize, is_reversed: bool) {
        let mut order = self.order(column);
        if is_reversed {
            order.reverse();
        }
        let mut rows = Vec::from_iter(self.rows.drain(..).map(Some));
        self.rows.extend(order.into_iter().filter_map(|row| rows[row].take()));
        self.rows.extend(rows.into_iter().flatten());
    }

    /// For other tools: each number unrounded and unscaled, and each end of an interval in a column
    /// of its own. Words that stand in the place of a number move to a column `note`.
    pub fn numbers(&self) -> Table {
        let mut table = Table { header: Vec::new(), rows: vec![Vec::new(); self.rows.len()] };
        let mut add = |name: String, cells: &mut dyn Iterator<Item = String>| {
            table.header.push(name);
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        };
        let mut notes = vec![Vec::new(); self.rows.len()];
        for (column, heading) in self.header.iter().enumerate() {
            let (name, values) = (heading.replace([' ', '-'], "_"), self.column(column));
            let numbers = values.clone().map(|value| value.number);
            let Some((_, unit)) = numbers.clone().flatten().next() else {
                add(
                    name,
                    &mut values
                        .map(|it| if it.is_blank() { String::new() } else { it.text.clone() }),
                );
                continue;
            };
            let has_one_unit = numbers.clone().flatten().all(|number| number.1 == unit);
            let is_named = matches!(unit, Unit::Nanoseconds | Unit::Bytes) && has_one_unit;
            let suffix = Some(format!("_{}", unit.name()));
            let suffix = suffix.filter(|it| is_named && !name.ends_with(it)).unwrap_or_default();
            let mut add_part = |part: &str, of: fn(Estimate) -> Option<f64>| {
                let cells = numbers.clone().map(|number| of(number?.0));
                if cells.clone().any(|cell| cell.is_some()) {
                    let mut cells = cells.map(|it| it.map(|it| it.to_string()).unwrap_or_default());
                    add(format!("{name}{part}{suffix}"), &mut cells);
                }
            };
            add_part("", |estimate| Some(estimate.value));
            add_part("_low", |estimate| Some(estimate.interval?.0));
            add_part("_high", |estimate| Some(estimate.interval?.1));
            if !has_one_unit {
                let mut units = numbers.map(|it| it.map_or("", |it| it.1.name()).to_owned());
                add(format!("{name}_unit"), &mut units);
            }
            for (note, value) in notes.iter_mut().zip(values) {
                if value.number.is_none() && !value.is_blank() {
                    note.push(format!("{heading}: {}", value.text));
                }
            }
        }
        if notes.iter().any(|note| !note.is_empty()) {
            add("note".into(), &mut notes.iter().map(|note| note.join("; ")));
        }
        table
    }
}

/// Runs of digits count as numbers, so `2x` comes before `10x`.
fn naturally(a: &str, b: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    runs(a).cmp(runs(b))
}
