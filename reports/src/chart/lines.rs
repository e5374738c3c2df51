//! Lines through estimates, in one or more panels under a shared legend.

use super::drawing::{
    CENTRED, Drawing, GRID, HEADING, INK, Label, NOTE, Paint, Point, RIGHT, TextStyle,
};
use super::font::{self, LINE_HEIGHT};
use super::layout::heading_height;
use super::palette::told_apart;
use super::scale::{Scale, extent};
use super::{Chart, Datum, Layout, Quantity, Series, data_row, data_table};
use crate::table::Table;

/// A chart with more points than this on some line is drawn thinly, and with few markers.
const MOST_MARKERS: usize = 24;
/// The least distance between the points of such a line that can be pointed at.
const TIP_STEP: f64 = 3.0;
/// Lines with intervals are set apart by up to this step, and by this much in all.
const DODGE_STEP: f64 = 3.0;
const DODGE_WIDTH: f64 = 14.0;
const RIGHT_MARGIN: f64 = 14.0;

pub struct Lines {
    pub x: Quantity,
    pub y: Quantity,
    pub series: Vec<Series>,
    pub panels: Vec<LinesPanel>,
}

pub struct LinesPanel {
    pub title: Label,
    /// One line for each series, in order of x. A point without a number breaks its line.
    pub lines: Vec<Vec<(f64, Datum)>>,
}

impl Lines {
    /// Drops the panels that have no point to draw. `None` if that is all of them.
    pub fn without_empty_panels(mut self) -> Option<Self> {
        self.panels.retain(|panel| panel.lines.iter().flatten().any(|(_, datum)| datum.is_ok()));
        (!self.panels.is_empty()).then_some(self)
    }

    fn is_dense(&self) -> bool {
        self.panels.iter().flat_map(|panel| &panel.lines).any(|line| line.len() > MOST_MARKERS)
    }

    /// How far a series is moved sideways, so that its bars do not hide those of the others.
    fn dodge(&self, panel: &LinesPanel, place: usize) -> f64 {
        let mut estimates = panel.lines.iter().flatten().flat_map(|(_, datum)| datum);
        if self.is_dense() || estimates.all(|it| it.interval.is_none()) {
            return 0.0;
        }
        let count = self.series.len() as f64;
        (place as f64 - (count - 1.0) / 2.0) * DODGE_STEP.min(DODGE_WIDTH / count)
    }

    fn pen(&self, series: &Series, layout: &Layout) -> Paint {
        let width = if self.is_dense() || layout.is_print { 1.2 } else { 1.8 };
        let dashes = if layout.is_print { series.marker.dashes() } else { &[] };
        Paint { dashes, ..Paint::stroke(series.color, width) }
    }

    /// `size` has room for the labels of the ticks.
    fn draw_panel(&self, panel: &LinesPanel, size: Point, layout: &Layout) -> Drawing {
        let points = || panel.lines.iter().flatten();
        let heights = points().flat_map(|(_, datum)| datum).flat_map(extent);
        let height = size.1 - LINE_HEIGHT - 8.0;
        let up = Scale::fitting(&self.y, heights).along(height);
        let ticks = up.ticks(|_| 1.6 * LINE_HEIGHT);
        let left = font::widest(ticks.iter().map(|tick| &tick.1)).max(36.0) + 8.0;
        let width = size.0 - left - RIGHT_MARGIN;
        let across = Scale::fitting(&self.x, points().map(|(x, _)| *x)).along(width);

        let mut plot = Drawing::default();
        let rule = |&(y, _): &(f64, String)| vec![(-2.0, height - y), (width, height - y)];
        plot.lines(ticks.iter().map(rule), Paint::stroke(GRID, 0.8));
        ticks.iter().for_each(|(y, label)| plot.text((-5.0, height - y), label, RIGHT));
        across.draw_across(&mut plot, height, -left..width + RIGHT_MARGIN);
        plot.line([(0.0, 0.0), (0.0, height), (width, height)], Paint::stroke(INK, 0.8));
        let is_dense = self.is_dense();
        for (place, (series, line)) in told_apart(&self.series).iter().zip(&panel.lines).enumerate()
        {
            let dodge = self.dodge(panel, place);
            let at = |x: f64, y: f64| (across.at(x) + dodge, height - up.at(y));
            let mut group = group(series);
            let path = |stretch: &[(f64, Datum)]| {
                let points = stretch.iter().flat_map(|(x, y)| y.iter().map(|y| at(*x, y.value)));
                thinned(&Vec::from_iter(points))
            };
            group
                .lines(line.split(|(_, datum)| datum.is_err()).map(path), self.pen(series, layout));
            // The few markers of one dense line fall between those of the others.
            let spacing = width / 3.0;
            let mut next_marker = spacing * (place as f64 + 0.5) / self.series.len() as f64;
            let mut next_tip = 0.0;
            for (x, datum) in line {
                let Ok(estimate) = datum else { continue };
                let point = at(*x, estimate.value);
                if is_dense && point.0 < next_tip {
                    continue;
                }
                next_tip = point.0 + TIP_STEP;
                let (y, x_text) = (self.y.format(*estimate), across.format_tick(*x));
                let mut mark = Drawing::with_tip(format!("{y} at {x_text}"));
                if let Some((low, high)) = estimate.interval.filter(|_| !is_dense) {
                    mark.line([at(*x, low), at(*x, high)], Paint::stroke(series.color, 1.0));
                }
                if is_dense && point.0 < next_marker {
                    mark.circle(point, 0.6, Paint::fill(series.color));
                } else {
                    series.marker.draw(&mut mark, point, series.color);
                    next_marker = point.0 + spacing;
                }
                group.add(mark);
            }
            plot.add(group);
        }
        let mut drawing = Drawing::default();
        drawing.place((left, 5.0), plot);
        drawing
    }

    /// Says which lines of a panel lack points, and why.
    fn gap_notes<'a>(&'a self, panel: &LinesPanel) -> Vec<(&'a Series, String)> {
        let note = |(series, line): (&'a Series, &Vec<(f64, Datum)>)| {
            let gaps: Vec<&String> = line.iter().filter_map(|(_, y)| y.as_ref().err()).collect();
            let mut reasons: Vec<&str> = gaps.iter().map(|reason| reason.as_str()).collect();
            reasons.sort_unstable();
            reasons.dedup();
            let share = if gaps.len() < line.len() {
                format!(" at {} of {}", gaps.len(), line.len())
            } else {
                String::new()
            };
            let note = format!("{}: {}{share}", series.label.text, reasons.join(", "));
            (!gaps.is_empty()).then_some((series, note))
        };
        self.series.iter().zip(&panel.lines).filter_map(note).collect()
    }

    fn band(&self, panels: &[LinesPanel], columns: usize, layout: &Layout) -> Drawing {
        let slope = if layout.is_print && self.panels.len() > 1 { 0.42 } else { 0.62 };
        let height = (slope * layout.width / columns as f64).clamp(160.0, 330.0);
        let (turned, y_caption) = (TextStyle { is_turned: true, ..CENTRED }, self.y.caption());
        let left = turned.height(&y_caption, height) + 2.0;
        let width = (layout.width - left) / columns as f64;
        let heading = |panel| layout.heading(panel, self.panels.len());
        let top = heading_height(panels.iter().map(|panel| heading(&panel.title)), width - 40.0);
        let mut band = match panels {
            [only] => Drawing::of_levels(&only.title.levels),
            _ => Drawing::default(),
        };
        band.paragraph((0.0, top + height / 2.0), height, &y_caption, turned);
        let (span, below) = (width * panels.len() as f64 - 30.0, top + height - 2.0);
        let centre = (left + 30.0 + span / 2.0, below);
        let below = below + band.paragraph(centre, span, &self.x.caption(), CENTRED);
        let mut bottom = below;
        for (column, panel) in panels.iter().enumerate() {
            let x = left + width * column as f64;
            band.paragraph(
                (x + 18.0 + width / 2.0, 0.0),
                width - 40.0,
                heading(&panel.title),
                HEADING,
            );
            band.place((x, top), self.draw_panel(panel, (width, height), layout));
            let mut y = below;
            for (series, text) in self.gap_notes(panel).into_iter().filter(|_| !layout.is_print) {
                let mut note = group(series);
                y += note.paragraph((x, y), width - 6.0, &text, NOTE);
                band.add(note);
            }
            bottom = bottom.max(y);
        }
        Drawing { size: (layout.width, bottom + 6.0), ..band }
    }
}

fn group(Series { label, .. }: &Series) -> Drawing {
    Drawing { levels: label.levels.clone(), ..Drawing::of_series(&label.text) }
}

/// The same picture from at most four points in each column of pixels.
fn thinned(path: &[Point]) -> Vec<Point> {
    let outline = |column: &[Point]| {
        let by_height = |a: &&Point, b: &&Point| a.1.total_cmp(&b.1);
        let (top, bottom) = (column.iter().min_by(by_height), column.iter().max_by(by_height));
        [column.first(), top, bottom, column.last()].map(Option::<&_>::copied)
    };
    let columns = path.chunk_by(|a, b| a.0.floor() == b.0.floor());
    let mut points = Vec::from_iter(columns.flat_map(outline).flatten());
    points.dedup();
    points
}

impl Chart for Lines {
    fn panels(&self) -> Vec<&Label> {
        self.panels.iter().map(|panel| &panel.title).collect()
    }

    fn keys(&self, layout: &Layout) -> Vec<Drawing> {
        let key = |(place, series): (usize, &Series)| {
            self.panels.iter().find(|it| it.lines.get(place).is_some_and(|it| !it.is_empty()))?;
            let mut symbol = Drawing::default();
            symbol.line([(-14.0, 0.0), (14.0, 0.0)], self.pen(series, layout));
            series.marker.draw(&mut symbol, (0.0, 0.0), series.color);
            Some(layout.key(group(series), &series.label.text, symbol))
        };
        told_apart(&self.series).iter().enumerate().filter_map(key).collect()
    }

    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        let least = if layout.is_print { 230.0 } else { 320.0 };
        let columns = layout.columns(self.panels.len(), layout.width, least);
        self.panels.chunks(columns).map(|panels| self.band(panels, columns, layout)).collect()
    }

    fn notes(&self) -> Vec<String> {
        let of_panel = |panel: &LinesPanel| {
            let notes = self.gap_notes(panel).into_iter();
            Vec::from_iter(notes.map(|(_, note)| format!("{}, {note}", panel.title.text)))
        };
        self.panels.iter().flat_map(of_panel).collect()
    }

    fn data(&self) -> Table {
        let mut table = data_table(&["panel", "series", "x", "x_unit"]);
        for panel in &self.panels {
            for (Series { label, .. }, line) in self.series.iter().zip(&panel.lines) {
                for (x, datum) in line {
                    let keys = [&panel.title.text, &label.text, &x.to_string(), self.x.unit.name()];
                    table.rows.push(data_row(&keys, datum, self.y.unit));
                }
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Estimate;
    use crate::units::Unit;

    fn offsets(interval: Option<(f64, f64)>) -> Vec<f64> {
        let line = vec![(1.0, Ok(Estimate { value: 2.0, interval }))];
        let chart = Lines {
            x: Quantity::linear("", Unit::Count),
            y: Quantity::linear("", Unit::Count),
            series: Vec::from(["a", "b", "c"].map(Series::plain)),
            panels: vec![LinesPanel { title: Label::default(), lines: vec![line; 3] }],
        };
        (0..3).map(|place| chart.dodge(&chart.panels[0], place)).collect()
    }

    #[test]
    fn only_lines_with_bars_are_set_apart() {
        assert_eq!(offsets(Some((1.0, 3.0))), [-DODGE_STEP, 0.0, DODGE_STEP]);
        assert_eq!(offsets(None), [0.0; 3]);
    }
}
