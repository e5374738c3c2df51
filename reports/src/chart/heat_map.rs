//! A grid of numbers, shaded by size.

use std::ops::Range;

use super::drawing::{ALERT, CENTRED, Drawing, HEADING, Label, Paint, Point, RIGHT, TextStyle};
use super::font::{self, LINE_HEIGHT};
use super::layout::heading_height;
use super::{Chart, Layout, Mark, Quantity, mark_table};
use crate::page::Color;
use crate::table::Table;

const PALE: Color = Color::pair(0xF2F7FC, 0xC5D3E3);
const DARK: Color = Color::pair(0x08306B, 0x0F3A7A);
const BLANK: Color = Color::pair(0xEEEAE4, 0x2A2724);
const WIDEST_CELL: f64 = 130.0;

pub struct HeatMap {
    pub quantity: Quantity,
    /// Shades low values dark, for a quantity of which more is better.
    pub reversed: bool,
    pub columns: Vec<Label>,
    /// Each row's label, and a mark for each column.
    pub rows: Vec<(Label, Vec<Mark>)>,
}

impl HeatMap {
    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.rows.iter().flat_map(|(_, marks)| marks)
    }

    /// Maps a value to a depth of shade from 0 to 1.
    fn shading(&self) -> impl Fn(f64) -> f64 {
        let warp = |value: f64| if self.quantity.logarithmic { value.ln() } else { value };
        let values = self.marks().flat_map(|mark| &mark.datum);
        let values = values.map(|estimate| warp(estimate.value)).filter(|value| value.is_finite());
        let (least, most) = values.fold((f64::MAX, f64::MIN), |(a, b), v| (v.min(a), v.max(b)));
        move |value| {
            let distance = if self.reversed { most - warp(value) } else { warp(value) - least };
            // The floor keeps differences of a percent or two from looking like a gulf.
            (distance / (most - least).max(0.25)).clamp(0.0, 1.0)
        }
    }

    fn lines(&self, mark: &Mark) -> Vec<String> {
        let Quantity { unit, boundaries, .. } = &self.quantity;
        match &mark.datum {
            Ok(estimate) => {
                let (value, interval) = unit.format_apart(*estimate, boundaries);
                let verdict = mark.verdict.map(|verdict| verdict.to_string());
                [value].into_iter().chain(interval).chain(verdict).collect()
            }
            Err(note) => CENTRED.font().wrap(note, 72.0),
        }
    }

    fn cell(&self, mark: &Mark, (width, height): Point, depth: impl Fn(f64) -> f64) -> Drawing {
        let (ground, color) = match &mark.datum {
            Ok(estimate) => {
                let ground = PALE.toward(DARK, depth(estimate.value));
                let [black, white] = [0, 0xFFFFFF].map(|ink| Color::pair(ink, ink));
                let is_pale = black.contrast_with(ground) > white.contrast_with(ground);
                (ground, if is_pale { black } else { white })
            }
            Err(_) => (BLANK, ALERT),
        };
        let mut cell = Drawing::default();
        cell.rectangle((1.0, 1.0), (width - 1.0, height - 1.0), Paint::fill(ground));
        let lines = self.lines(mark);
        let top = (height - LINE_HEIGHT * (lines.len() as f64 - 1.0)) / 2.0;
        for (place, line) in lines.iter().enumerate() {
            let at = (width / 2.0, top + LINE_HEIGHT * place as f64);
            cell.text(at, line, TextStyle { color, ..CENTRED });
        }
        cell
    }

    fn band(&self, columns: Range<usize>, rows: Range<usize>, left: f64, cell: Point) -> Drawing {
        let headings = self.columns[columns.clone()].iter().map(|label| &*label.text);
        let top = heading_height(headings, cell.0 - 3.0);
        let size = (left + cell.0 * columns.len() as f64, top + cell.1 * rows.len() as f64 + 8.0);
        let (mut band, depth) = (Drawing { size, ..Drawing::default() }, self.shading());
        let x = |column: usize| left + cell.0 * (column - columns.start) as f64;
        for column in columns.clone() {
            let Label { text, levels } = &self.columns[column];
            let mut heading = Drawing::of_levels(levels);
            let y = top - 3.0 - HEADING.height(text, cell.0 - 3.0);
            heading.paragraph((x(column) + cell.0 / 2.0, y), cell.0 - 3.0, text, HEADING);
            band.add(heading);
        }
        for (place, (label, marks)) in self.rows[rows].iter().enumerate() {
            let mut row = Drawing::of_levels(&label.levels);
            row.label((left - 6.0, cell.1 / 2.0), left - 6.0, &label.text, RIGHT);
            let cells = self.columns.iter().zip(marks).enumerate();
            for (column, (Label { text, levels }, mark)) in
                cells.take(columns.end).skip(columns.start)
            {
                let tip =
                    Some(format!("{}, {text}: {}", label.text, mark.describe(&self.quantity)));
                let drawn =
                    Drawing { tip, levels: levels.clone(), ..self.cell(mark, cell, &depth) };
                row.place((x(column), 0.0), drawn);
            }
            band.place((0.0, top + cell.1 * place as f64), row);
        }
        band
    }
}

impl Chart for HeatMap {
    fn is_wide(&self) -> bool {
        self.columns.len() > 7
    }

    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        let labels = || self.rows.iter().map(|(label, _)| &label.text);
        let left = font::widest(labels()).min(0.3 * layout.width) + 6.0;
        let lines = Vec::from_iter(self.marks().map(|mark| self.lines(mark)));
        // A heading breaks at its hyphens, but a long word of it need not be kept whole.
        let words =
            self.columns.iter().flat_map(|it| it.text.split_inclusive([' ', '-', ':', ',']));
        let heading = words.map(|word| HEADING.font().width(word)).fold(0.0, f64::max).min(84.0);
        let least = (font::widest(lines.iter().flatten()) + 8.0).max(heading + 3.0);
        let room = layout.width - left;
        let across = Layout { most_columns: usize::MAX, ..*layout };
        let across = across.columns(self.columns.len(), room, least);
        let tallest = lines.iter().map(|lines| LINE_HEIGHT * lines.len() as f64);
        let tallest = tallest.chain(labels().map(|text| RIGHT.height(text, left - 6.0)));
        let cell = ((room / across as f64).min(WIDEST_CELL), tallest.fold(0.0, f64::max) + 7.0);
        let down = ((layout.most_height - 5.0 * LINE_HEIGHT) / cell.1).max(1.0) as usize;
        let ranges = |count: usize, step: usize| {
            (0..count).step_by(step).map(move |start| start..count.min(start.saturating_add(step)))
        };
        let of_rows = |rows: Range<usize>| {
            ranges(self.columns.len(), across)
                .map(move |it| self.band(it, rows.clone(), left, cell))
        };
        ranges(self.rows.len(), down).flat_map(of_rows).collect()
    }

    fn data(&self) -> Table {
        let marks = self.rows.iter().flat_map(|(row, marks)| {
            self.columns.iter().map(move |column| [&*row.text, &*column.text]).zip(marks)
        });
        mark_table(["row", "column"], marks, self.quantity.unit)
    }
}
