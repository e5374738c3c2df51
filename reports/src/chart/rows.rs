//! The frame of the charts that have a named row for each thing, and a horizontal scale.

use std::ops::Range;

use super::drawing::{CENTRED, Drawing, GRID, HEADING, LEFT, Label, NOTE, Paint, RIGHT};
use super::font::{self, LINE_HEIGHT};
use super::layout::{Layout, heading_height};
use super::scale::Scale;

const LEAST_PLOT_WIDTH: f64 = 110.0;
const GAP: f64 = 10.0;
/// Room for half a marker or a tick's label, where a plot has the whole width.
const INSET: f64 = 14.0;

/// What a row says in one panel.
pub(super) enum Words {
    /// Beside its plot.
    Caption(String),
    /// In the place of its plot.
    Note(String),
}

pub(super) trait Rows {
    /// The room that a row's plot needs.
    const PLOT_HEIGHT: f64;

    fn labels(&self) -> Vec<Label>;
    fn titles(&self) -> Vec<&Label>;
    fn words(&self, panel: usize, row: usize) -> Words;
    fn scale(&self, panel: usize) -> Scale<'_>;

    /// How far below the middle of a row its rule lies.
    fn baseline(&self) -> f64 {
        0.0
    }

    /// Draws what lies behind the rows. The origin is at the top left of the plots.
    fn draw_ground(&self, _: &mut Drawing, _: &Scale, _height: f64) {}

    /// The origin is at the left of the row's plot, and half way up.
    fn draw_row(&self, panel: usize, row: usize, scale: &Scale, layout: &Layout) -> Drawing;
}

/// Where the parts of a row go. If a line has no room for all, its words stand above its plot.
struct Frame<'a, R> {
    chart: &'a R,
    layout: &'a Layout,
    labels: Vec<Label>,
    titles: Vec<&'a Label>,
    words: Vec<Vec<Words>>,
    is_stacked: bool,
    columns: usize,
    label_width: f64,
    panel_width: f64,
    plot_width: f64,
}

pub(super) fn bands<R: Rows>(chart: &R, layout: &Layout) -> Vec<Drawing> {
    let frame = Frame::new(chart, layout);
    let heights = Vec::from_iter((0..frame.labels.len()).map(|row| frame.row_height(row)));
    let mut bands = Vec::new();
    for first in (0..frame.titles.len()).step_by(frame.columns) {
        let panels = first..frame.titles.len().min(first + frame.columns);
        let room = layout.most_height - 7.0 * LINE_HEIGHT;
        let mut start = 0;
        while start < heights.len() {
            let mut used = 0.0;
            let fits = heights[start..].iter().take_while(|&height| {
                used += height;
                used <= room
            });
            let end = start + fits.count().max(1);
            bands.push(frame.band(panels.clone(), start..end, &heights));
            start = end;
        }
    }
    bands
}

impl<'a, R: Rows> Frame<'a, R> {
    fn new(chart: &'a R, layout: &'a Layout) -> Self {
        let (labels, titles) = (chart.labels(), chart.titles());
        let of_panel = |panel| Vec::from_iter((0..labels.len()).map(|row| chart.words(panel, row)));
        let words = Vec::from_iter((0..titles.len()).map(of_panel));
        let captions = words.iter().flatten().filter_map(|words| match words {
            Words::Caption(text) => Some(text),
            Words::Note(_) => None,
        });
        let caption_width = font::widest(captions) + 2.0 * GAP;
        let label_width = font::widest(labels.iter().map(|it| &it.text)).min(0.42 * layout.width);
        let room = layout.width - label_width - GAP;
        let least = LEAST_PLOT_WIDTH + caption_width;
        let is_stacked = room < least;
        let columns = layout.columns(titles.len(), room, least + 20.0);
        let (label_width, panel_width, plot_width) = match is_stacked {
            true => (INSET - GAP, layout.width - INSET, layout.width - 2.0 * INSET),
            false => (label_width, room / columns as f64, room / columns as f64 - caption_width),
        };
        Self {
            chart,
            layout,
            labels,
            titles,
            words,
            is_stacked,
            columns,
            label_width,
            panel_width,
            plot_width,
        }
    }

    /// The room for a stacked row's label, and whether its caption needs a line of its own.
    fn stacked_label(&self, row: usize) -> (f64, bool) {
        let caption = |words: &Vec<Words>| match &words[row] {
            Words::Caption(text) => font::width(text),
            Words::Note(_) => 0.0,
        };
        let caption = self.words.iter().map(caption).fold(0.0, f64::max);
        let room = self.layout.width - 4.0;
        (room, font::width(&self.labels[row].text) + GAP + caption > room)
    }

    /// The height of the words above a row's plot.
    fn words_height(&self, row: usize) -> f64 {
        if !self.is_stacked {
            return 0.0;
        }
        let (room, has_own_line) = self.stacked_label(row);
        LEFT.height(&self.labels[row].text, room) + if has_own_line { LINE_HEIGHT } else { 0.0 }
    }

    fn row_height(&self, row: usize) -> f64 {
        let note = |words: &Vec<Words>| match &words[row] {
            Words::Note(text) => NOTE.height(text, self.panel_width - GAP),
            Words::Caption(_) => 0.0,
        };
        let label = match self.is_stacked {
            true => 0.0,
            false => RIGHT.height(&self.labels[row].text, self.label_width),
        };
        let padding = if self.layout.is_print && !self.is_stacked { 1.0 } else { 5.0 };
        let plot = self.words.iter().map(note).fold(R::PLOT_HEIGHT.max(label), f64::max);
        self.words_height(row) + plot + padding
    }

    fn band(&self, panels: Range<usize>, rows: Range<usize>, heights: &[f64]) -> Drawing {
        let heading = |panel: usize| self.layout.heading(self.titles[panel], self.titles.len());
        let top = heading_height(panels.clone().map(heading), self.panel_width - GAP);
        let height: f64 = heights[rows.clone()].iter().sum();
        let left = self.label_width + GAP;
        let mut band = match panels.len() {
            1 => Drawing::of_levels(&self.titles[panels.start].levels),
            _ => Drawing::default(),
        };
        for (column, panel) in panels.clone().enumerate() {
            let x = left + self.panel_width * column as f64;
            let room = self.panel_width - GAP;
            let half = HEADING.font().width(heading(panel)).min(room) / 2.0;
            let centre = x + (self.plot_width / 2.0).max(half);
            band.paragraph((centre, 0.0), room, heading(panel), HEADING);
            let scale = self.chart.scale(panel).along(self.plot_width);
            let mut plots = Drawing::default();
            self.chart.draw_ground(&mut plots, &scale, height);
            let room = -x..self.layout.width - x;
            scale.draw_across(&mut plots, height, room);
            let mut y = 0.0;
            for row in rows.clone() {
                let above = self.words_height(row);
                // A plot stays nearer to its own words than to the next row's.
                let lift = if self.is_stacked { 2.0 } else { 0.0 };
                let middle = y + above + (heights[row] - above) / 2.0 - lift;
                plots.place((0.0, middle), self.row(panel, row, &scale, column == 0, y - middle));
                y += heights[row];
            }
            band.place((x, top), plots);
        }
        let caption = self.chart.scale(panels.start).caption();
        let span = self.panel_width * (panels.len() - 1) as f64 + self.plot_width;
        let half = font::width(&caption).min(self.layout.width) / 2.0;
        let centre = (left + span / 2.0).min(self.layout.width - half).max(half);
        let bottom = top + height + LINE_HEIGHT + 3.0;
        let below = band.paragraph((centre, bottom), self.layout.width, &caption, CENTRED);
        Drawing { size: (self.layout.width, bottom + below + 6.0), ..band }
    }

    /// `top` is where the row begins, above the middle of its plot.
    fn row(&self, panel: usize, row: usize, scale: &Scale, is_first: bool, top: f64) -> Drawing {
        let label = &self.labels[row];
        let mut drawing = Drawing::of_levels(&label.levels);
        let mut caption_at = ((self.plot_width + GAP, 0.0), LEFT);
        if self.is_stacked {
            let corner = (2.0 - INSET, top + 2.0);
            let (room, _) = self.stacked_label(row);
            drawing.paragraph(corner, room, &label.text, LEFT);
            let last_line = corner.1 + self.words_height(row) - LINE_HEIGHT / 2.0;
            caption_at = ((corner.0 + room, last_line), RIGHT);
        } else if is_first {
            drawing.label((-GAP, 0.0), self.label_width, &label.text, RIGHT);
        }
        match &self.words[panel][row] {
            Words::Note(note) => drawing.label((3.0, 0.0), self.panel_width - GAP, note, NOTE),
            Words::Caption(caption) => {
                let y = self.chart.baseline();
                drawing.line([(0.0, y), (self.plot_width, y)], Paint::stroke(GRID, 0.6));
                drawing.add(self.chart.draw_row(panel, row, scale, self.layout));
                drawing.text(caption_at.0, caption, caption_at.1);
            }
        }
        drawing
    }
}
