//! Quantities that rise and fall through time, each in a strip of its own, where lines that shared
//! one plot would merge into a block.

use super::drawing::{Drawing, Label, PAPER, Paint, Point};
use super::rows::{self, Rows, Words};
use super::scale::Scale;
use super::{Chart, Layout, Quantity, Series, data_row, data_table};
use crate::stats::Estimate;
use crate::table::Table;

/// With less room than this for each point, a line cannot be followed.
const LEAST_STEP: f64 = 2.5;
/// The width over which a band takes its least and greatest value.
const BAND_STEP: f64 = 10.0;

pub struct Strips {
    pub x: Quantity,
    pub y: Quantity,
    pub rows: Vec<Series>,
    /// Each title, with a strip for each row or the few words that stand in its place.
    pub panels: Vec<(Label, Vec<Result<Strip, String>>)>,
}

pub struct Strip {
    /// In order of x. There is at least one.
    pub points: Vec<Point>,
    /// Whether no rise or fall lies between two points.
    pub is_complete: bool,
}

impl Strip {
    fn range(&self) -> (f64, f64) {
        range(&self.points)
    }
}

fn range(points: &[Point]) -> (f64, f64) {
    points.iter().fold((f64::MAX, 0.0), |(least, most), &(_, y)| (y.min(least), y.max(most)))
}

impl Strips {
    fn strips(&self, panel: usize) -> impl Iterator<Item = &Strip> {
        self.panels[panel].1.iter().flatten()
    }
}

impl Rows for Strips {
    const PLOT_HEIGHT: f64 = 32.0;

    fn labels(&self) -> Vec<Label> {
        self.rows.iter().map(|row| row.label.clone()).collect()
    }

    fn titles(&self) -> Vec<&Label> {
        self.panels()
    }

    fn words(&self, panel: usize, row: usize) -> Words {
        match &self.panels[panel].1[row] {
            Ok(strip) => Words::Caption(self.y.unit.format(strip.range().1)),
            Err(note) => Words::Note(note.clone()),
        }
    }

    fn scale(&self, panel: usize) -> Scale<'_> {
        Scale::fitting(&self.x, self.strips(panel).flat_map(|it| &it.points).map(|point| point.0))
    }

    fn baseline(&self) -> f64 {
        Self::PLOT_HEIGHT / 2.0
    }

    fn draw_row(&self, panel: usize, row: usize, scale: &Scale, _: &Layout) -> Drawing {
        let (Series { label, color, .. }, strip) = (&self.rows[row], &self.panels[panel].1[row]);
        let Ok(strip) = strip else { return Drawing::default() };
        let [least, most] = <[f64; 2]>::from(strip.range()).map(|it| self.y.unit.format(it));
        let tip = format!("{}: {} from {least} to {most}", label.text, self.y.name);
        let mut drawing = Drawing::with_tip(tip);
        let top = self.strips(panel).map(|it| it.range().1).fold(f64::MIN_POSITIVE, f64::max);
        let y = |value: f64| self.baseline() - value / top * (Self::PLOT_HEIGHT - 2.0);
        let points = Vec::from_iter(strip.points.iter().map(|&(x, value)| (scale.at(x), value)));
        let (start, end) = (points[0].0, points[points.len() - 1].0);
        let pen = Paint::stroke(*color, 1.2);
        if strip.is_complete
            && (points.len() - 2.min(points.len())) as f64 * LEAST_STEP <= end - start
        {
            drawing.line(points.iter().map(|&(x, value)| (x, y(value))), pen);
            return drawing;
        }
        // A step needs several points, or a thinned log would leave it only a high or a low.
        let steps = ((end - start) / BAND_STEP).ceil().max(1.0) as usize;
        let chunks = points.chunks(points.len().div_ceil(steps).next_multiple_of(6));
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for chunk in chunks {
            let (low, high) = range(chunk);
            let from = lows.last().map_or(start, |&(x, _)| x);
            for x in [from, chunk[chunk.len() - 1].0] {
                lows.push((x, y(low)));
                highs.push((x, y(high)));
            }
        }
        let outline = lows.iter().chain(highs.iter().rev()).copied();
        drawing.line(outline, Paint::fill(color.toward(PAPER, 0.8)));
        drawing.lines([lows, highs], pen);
        drawing
    }
}

impl Chart for Strips {
    fn panels(&self) -> Vec<&Label> {
        self.panels.iter().map(|(title, _)| title).collect()
    }

    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        rows::bands(self, layout)
    }

    fn data(&self) -> Table {
        let mut table = data_table(&["panel", "series", "x", "x_unit"]);
        for (title, strips) in &self.panels {
            for (series, strip) in self.rows.iter().zip(strips) {
                let row = |x: f64, datum| {
                    let keys =
                        [&title.text, &series.label.text, &x.to_string(), self.x.unit.name()];
                    data_row(&keys, &datum, self.y.unit)
                };
                match strip {
                    Ok(Strip { points, .. }) => table
                        .rows
                        .extend(points.iter().map(|&(x, y)| row(x, Ok(Estimate::exact(y))))),
                    Err(note) => table.rows.push(row(0.0, Err(note.clone()))),
                }
            }
        }
        table
    }
}
