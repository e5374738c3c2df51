//! Five kinds of chart, drawn as SVG. They know nothing of VMs.

mod canvas;
mod dots;
mod heat_map;
mod lines;
mod palette;
mod scale;
mod scatter;
mod stacks;

pub use dots::{Dots, DotsPanel};
pub use heat_map::HeatMap;
pub use lines::{Lines, LinesPanel};
pub use palette::{Series, category_color, strategy_color};
pub use scale::Quantity;
pub use scatter::Scatter;
pub use stacks::{Bar, Stacks};

use crate::stats::{Contrast, Estimate, Verdict};
use crate::table::Table;
use crate::units::Unit;

/// A number, or the few words that stand in its place.
pub type Datum = Result<Estimate, String>;

/// A datum, with its verdict if it is a comparison.
#[derive(Clone)]
pub struct Mark {
    pub datum: Datum,
    pub verdict: Option<Verdict>,
}

impl From<Datum> for Mark {
    fn from(datum: Datum) -> Self {
        Self { datum, verdict: None }
    }
}

impl From<Contrast> for Mark {
    fn from(Contrast { ratio, verdict }: Contrast) -> Self {
        Self { datum: Ok(ratio), verdict: Some(verdict) }
    }
}

pub trait Chart {
    fn to_svg(&self, title: &str) -> String;

    /// The numbers that the chart shows.
    fn data(&self) -> Table;
}

const DATUM_COLUMNS: [&str; 5] = ["value", "low", "high", "unit", "note"];

fn data_table(keys: &[&str]) -> Table {
    Table::new(keys.iter().chain(&DATUM_COLUMNS))
}

/// A row for each mark and its two keys, with a column of verdicts if some have one.
fn mark_table<'a>(
    keys: [&str; 2],
    marks: impl Iterator<Item = ([&'a str; 2], &'a Mark)> + Clone,
    unit: Unit,
) -> Table {
    let mut table = data_table(&keys);
    let is_judged = marks.clone().any(|(_, mark)| mark.verdict.is_some());
    table.header.extend(is_judged.then(|| "verdict".into()));
    for (keys, mark) in marks {
        let mut row = data_row(&keys, &mark.datum, unit);
        row.extend(is_judged.then(|| mark.verdict.map(|v| v.to_string()).unwrap_or_default()));
        table.rows.push(row);
    }
    table
}

fn data_row(keys: &[&str], datum: &Datum, unit: Unit) -> Vec<String> {
    let estimate = datum.as_ref().ok();
    let interval = estimate.and_then(|estimate| estimate.interval);
    let numbers = [estimate.map(|e| e.value), interval.map(|i| i.0), interval.map(|i| i.1)];
    let numbers = numbers.map(|number| number.map(|n| n.to_string()).unwrap_or_default());
    let note = datum.as_ref().err().cloned().unwrap_or_default();
    keys.iter().map(|&key| key.into()).chain(numbers).chain([unit.name().into(), note]).collect()
}
