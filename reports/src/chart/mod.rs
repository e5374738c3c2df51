//! Six kinds of chart. They know nothing of VMs.
//!
//! A chart lays itself out for a given width as a [`Drawing`], which becomes SVG or PDF.

mod dots;
mod drawing;
mod figure;
mod font;
mod heat_map;
mod layout;
mod lines;
mod marker;
mod palette;
mod pdf;
mod rows;
mod scale;
mod scatter;
mod stacks;
mod strips;
mod svg;

pub use dots::{Dots, DotsPanel, Guide, GuideKind};
pub use drawing::{Drawing, Label, Levels};
pub use figure::Figure;
pub(crate) use font::{TYPE_SIZE, width as text_width};
pub use heat_map::HeatMap;
pub use layout::{Layout, sheets};
pub use lines::{Lines, LinesPanel};
pub use palette::{Series, category_color, strategy_color};
pub use pdf::to_pdf;
pub use scale::Quantity;
pub use scatter::Scatter;
pub use stacks::{Bar, Stacks};
pub use strips::{Strip, Strips};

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

impl Mark {
    /// All that it says, such as `1.23× [1.10, 1.38] slower`.
    fn describe(&self, quantity: &Quantity) -> String {
        match (&self.datum, self.verdict) {
            (Ok(estimate), Some(verdict)) => format!("{} {verdict}", quantity.format(*estimate)),
            (Ok(estimate), None) => quantity.format(*estimate),
            (Err(note), _) => note.clone(),
        }
    }
}

pub trait Chart {
    /// The titles of its panels.
    fn panels(&self) -> Vec<&Label> {
        Vec::new()
    }

    /// Whether it can use the whole width of a large screen.
    fn is_wide(&self) -> bool {
        self.panels().len() > 1
    }

    /// The entries of its legend.
    fn keys(&self, _: &Layout) -> Vec<Drawing> {
        Vec::new()
    }

    /// Its panels, some to a band. Each band has the captions of its axes, and can stand alone.
    fn bands(&self, layout: &Layout) -> Vec<Drawing>;

    /// What a screen shows under its panels, and print leaves to the caption.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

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
