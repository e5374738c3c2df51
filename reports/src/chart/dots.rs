//! Rows of estimates with their intervals, in one or more panels.

use super::drawing::{Drawing, INK, Label, Paint};
use super::rows::{self, Rows, Words};
use super::scale::{Scale, extent};
use super::{Chart, Layout, Mark, Quantity, Series, mark_table};
use crate::page::Color;
use crate::table::Table;

pub struct Dots {
    pub quantity: Quantity,
    /// Drawn in this order, behind the rows.
    pub guides: Vec<Guide>,
    pub rows: Vec<Series>,
    pub panels: Vec<DotsPanel>,
}

pub struct DotsPanel {
    pub title: Label,
    /// One for each row.
    pub marks: Vec<Mark>,
}

/// A value or a range to read the marks against. A range may be endless on one side.
pub struct Guide {
    pub kind: GuideKind,
    pub range: (f64, f64),
    /// With a name it is in the legend.
    pub name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GuideKind {
    /// A line, as at a ratio of 1.
    Reference,
    /// A grey range.
    Margin,
    /// A green one, which is darker in print.
    Goal,
    /// A dashed line at each end.
    Target,
}

impl Guide {
    pub fn reference(value: f64) -> Self {
        Self { kind: GuideKind::Reference, range: (value, value), name: None }
    }

    pub fn margin(range: (f64, f64)) -> Self {
        Self { kind: GuideKind::Margin, range, name: None }
    }

    fn draw(&self, onto: &mut Drawing, (left, right): (f64, f64), (top, bottom): (f64, f64)) {
        let mut shade = |color| onto.rectangle((left, top), (right, bottom), Paint::fill(color));
        let paint = match self.kind {
            GuideKind::Margin => return shade(Color::pair(0xEDEDED, 0x2A2E35)),
            GuideKind::Goal => return shade(Color::pair(0xB2DEC6, 0x1B4A35)),
            GuideKind::Reference => Paint::stroke(INK, 0.8),
            GuideKind::Target => {
                Paint { dashes: &[5.0, 3.0], ..Paint::stroke(Color::legible(0x0A58A8), 2.0) }
            }
        };
        let ends = [left].into_iter().chain((left < right).then_some(right));
        onto.lines(ends.map(|x| vec![(x, top), (x, bottom)]), paint);
    }

    fn group(&self) -> Drawing {
        self.name.as_deref().map_or_else(Drawing::default, Drawing::of_series)
    }
}

impl Rows for Dots {
    const PLOT_HEIGHT: f64 = 13.0;

    fn labels(&self) -> Vec<Label> {
        self.rows.iter().map(|row| row.label.clone()).collect()
    }

    fn titles(&self) -> Vec<&Label> {
        self.panels()
    }

    /// One of many panels has no room to print intervals, unless a verdict rests on them.
    fn words(&self, panel: usize, row: usize) -> Words {
        let mark = &self.panels[panel].marks[row];
        match &mark.datum {
            Err(note) => Words::Note(note.clone()),
            Ok(estimate) if mark.verdict.is_none() && self.panels.len() > 1 => {
                Words::Caption(self.quantity.unit.format(estimate.value))
            }
            Ok(_) => Words::Caption(mark.describe(&self.quantity)),
        }
    }

    fn scale(&self, panel: usize) -> Scale<'_> {
        let values = self.panels[panel].marks.iter().flat_map(|mark| &mark.datum).flat_map(extent);
        // An endless range needs some room in which to show.
        let ends = self.guides.iter().flat_map(|guide| match guide.range {
            (low, f64::INFINITY) => [low, low * 1.03],
            (f64::NEG_INFINITY, high) => [high / 1.03, high],
            (low, high) => [low, high],
        });
        Scale::fitting(&self.quantity, values.chain(ends))
    }

    fn draw_ground(&self, plots: &mut Drawing, scale: &Scale, height: f64) {
        for guide in &self.guides {
            let mut group = guide.group();
            guide.draw(
                &mut group,
                (scale.at(guide.range.0), scale.at(guide.range.1)),
                (0.0, height),
            );
            plots.add(group);
        }
    }

    fn draw_row(&self, panel: usize, row: usize, scale: &Scale, _: &Layout) -> Drawing {
        let (series, mark) = (&self.rows[row], &self.panels[panel].marks[row]);
        let tip = format!("{}: {}", series.label.text, mark.describe(&self.quantity));
        let mut drawing = Drawing::with_tip(tip);
        let Ok(estimate) = mark.datum else { return drawing };
        if let Some((low, high)) = estimate.interval {
            // An arrow says that the interval runs off the scale.
            let arrow = |(end, back): (f64, f64)| {
                let x = scale.at(end);
                (!scale.covers(end)).then(|| vec![(x + back, -3.5), (x, 0.0), (x + back, 3.5)])
            };
            let bar = vec![(scale.at(low), 0.0), (scale.at(high), 0.0)];
            let arrows = [(low, 4.0), (high, -4.0)].into_iter().filter_map(arrow);
            drawing.lines(arrows.chain([bar]), Paint::stroke(series.color, 1.8));
        }
        series.marker.draw(&mut drawing, (scale.at(estimate.value), 0.0), series.color);
        drawing
    }
}

impl Chart for Dots {
    fn panels(&self) -> Vec<&Label> {
        self.panels.iter().map(|panel| &panel.title).collect()
    }

    fn keys(&self, layout: &Layout) -> Vec<Drawing> {
        let key = |guide: &Guide| {
            let mut symbol = Drawing::default();
            let reach = if guide.range.0 == guide.range.1 { 0.0 } else { 11.0 };
            guide.draw(&mut symbol, (-reach, reach), (-6.5, 6.5));
            Some(layout.key(guide.group(), guide.name.as_ref()?, symbol))
        };
        self.guides.iter().rev().filter_map(key).collect()
    }

    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        rows::bands(self, layout)
    }

    fn data(&self) -> Table {
        let marks = self.panels.iter().flat_map(|panel| {
            let keys = self.rows.iter().map(|row| [&*panel.title.text, &*row.label.text]);
            keys.zip(&panel.marks)
        });
        mark_table(["panel", "row"], marks, self.quantity.unit)
    }
}
