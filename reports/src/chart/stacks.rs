//! Bars that are cut into named parts, in one or more panels under a shared legend.

use super::drawing::{Drawing, INK, Label, PAPER, Paint, Point};
use super::palette::category_color;
use super::rows::{self, Rows, Words};
use super::scale::Scale;
use super::{Chart, Layout, Quantity, data_row, data_table};
use crate::page::Color;
use crate::stats::Estimate;
use crate::table::Table;

const HALF_HEIGHT: f64 = 6.5;
/// The slopes of the lines with which a part is hatched in print. An endless one is upright.
const HATCHINGS: [&[f64]; 6] = [&[], &[1.0], &[f64::INFINITY], &[-1.0], &[0.0], &[1.0, -1.0]];

/// Its parts from left to right, or the few words that stand in its place.
pub type Bar = Result<Vec<(String, Estimate)>, String>;

pub struct Stacks {
    quantity: Quantity,
    rows: Vec<Label>,
    panels: Vec<(Label, Vec<Bar>)>,
    /// The names of the parts, as they first appear. The first is drawn in grey.
    legend: Vec<String>,
}

impl Stacks {
    /// Each panel has a title, and a bar for each row.
    pub fn new(quantity: Quantity, rows: Vec<Label>, panels: Vec<(Label, Vec<Bar>)>) -> Self {
        let mut legend = Vec::new();
        for (name, _) in panels.iter().flat_map(|(_, bars)| bars).flatten().flatten() {
            if !legend.contains(name) {
                legend.push(name.clone());
            }
        }
        Self { quantity, rows, panels, legend }
    }
}

fn total(parts: &[(String, Estimate)]) -> f64 {
    parts.iter().map(|part| part.1.value).sum()
}

/// In print, no two of the first 24 parts have both the same lightness and the same hatching.
fn draw_part(onto: &mut Drawing, (left, right): (f64, f64), place: usize, layout: &Layout) {
    let corners = ((left, -HALF_HEIGHT), (right, HALF_HEIGHT));
    let Some(place) = place.checked_sub(1) else {
        return onto.rectangle(corners.0, corners.1, Paint::fill(Color::pair(0xD6D6D6, 0x565B64)));
    };
    let color = category_color(place);
    if !layout.is_print {
        return onto.rectangle(corners.0, corners.1, Paint::fill(color));
    }
    let (fill, lines) = match (place % HATCHINGS.len() + place / HATCHINGS.len()) % 4 {
        0 => (color.with_luminance(0.03), PAPER),
        1 => (color.with_luminance(0.4), INK),
        2 => (color.with_luminance(0.15), PAPER),
        _ => (PAPER, INK),
    };
    onto.rectangle(corners.0, corners.1, Paint { fill: Some(fill), ..Paint::stroke(INK, 0.4) });
    let hatching = HATCHINGS[place % HATCHINGS.len()].iter();
    onto.lines(hatching.flat_map(|&slope| hatch(left, right, slope)), Paint::stroke(lines, 0.7));
}

fn hatch(left: f64, right: f64, slope: f64) -> Vec<Vec<Point>> {
    if slope == 0.0 {
        return [-3.25, 0.0, 3.25].map(|y| vec![(left, y), (right, y)]).into();
    }
    let reach = HALF_HEIGHT / slope.abs();
    let middles = (0..).map(|n| left - reach + 2.0 + 4.0 * f64::from(n));
    let line = |middle: f64| match slope.is_finite() {
        true => [(middle - reach).max(left), (middle + reach).min(right)]
            .map(|x| (x, (middle - x) * slope)),
        false => [(middle, -HALF_HEIGHT), (middle, HALF_HEIGHT)],
    };
    middles.take_while(|&middle| middle < right + reach).map(|it| line(it).into()).collect()
}

impl Rows for Stacks {
    const PLOT_HEIGHT: f64 = 2.0 * HALF_HEIGHT + 2.0;

    fn labels(&self) -> Vec<Label> {
        self.rows.clone()
    }

    fn titles(&self) -> Vec<&Label> {
        self.panels()
    }

    fn words(&self, panel: usize, row: usize) -> Words {
        match &self.panels[panel].1[row] {
            Ok(parts) => Words::Caption(self.quantity.unit.format(total(parts))),
            Err(note) => Words::Note(note.clone()),
        }
    }

    fn scale(&self, panel: usize) -> Scale<'_> {
        Scale::fitting(&self.quantity, self.panels[panel].1.iter().flatten().map(|it| total(it)))
    }

    fn draw_row(&self, panel: usize, row: usize, scale: &Scale, layout: &Layout) -> Drawing {
        let (mut bar, mut end) = (Drawing::default(), 0.0);
        for (name, part) in self.panels[panel].1[row].iter().flatten() {
            let tip = format!("{}: {}", self.rows[row].text, self.quantity.format(*part));
            let mut drawing = Drawing { tip: Some(tip), ..Drawing::of_series(name) };
            let place = self.legend.iter().position(|it| it == name).unwrap_or(0);
            draw_part(&mut drawing, (scale.at(end), scale.at(end + part.value)), place, layout);
            end += part.value;
            bar.add(drawing);
        }
        bar
    }
}

impl Chart for Stacks {
    fn panels(&self) -> Vec<&Label> {
        self.panels.iter().map(|(title, _)| title).collect()
    }

    fn keys(&self, layout: &Layout) -> Vec<Drawing> {
        let key = |(place, name): (usize, &String)| {
            let mut symbol = Drawing::default();
            draw_part(&mut symbol, (-10.0, 12.0), place, layout);
            layout.key(Drawing::of_series(name), name, symbol)
        };
        self.legend.iter().enumerate().map(key).collect()
    }

    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        rows::bands(self, layout)
    }

    fn data(&self) -> Table {
        let (mut table, unit) = (data_table(&["panel", "row", "part"]), self.quantity.unit);
        for (title, bars) in &self.panels {
            for (label, bar) in self.rows.iter().zip(bars) {
                let row = |part: &str, it| data_row(&[&title.text, &label.text, part], &it, unit);
                match bar {
                    Ok(parts) => table.rows.extend(parts.iter().map(|it| row(&it.0, Ok(it.1)))),
                    Err(note) => table.rows.push(row("", Err(note.clone()))),
                }
            }
        }
        table
    }
}
