//! Named points on two axes of one scale, so that distances can be read off.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::drawing::{CENTRED, Drawing, GRID, INK, LEFT, Paint, Point, RIGHT, TextStyle};
use super::font::{self, LINE_HEIGHT};
use super::{Chart, Layout, Series};
use crate::table::Table;

/// Of the square in which the points lie.
const LONGEST_SIDE: f64 = 580.0;
const LEFT_MARGIN: f64 = 46.0;

pub struct Scatter {
    pub captions: [String; 2],
    pub points: Vec<(String, Point)>,
}

impl Scatter {
    fn draw_points(&self, plot: &mut Drawing, side: f64, at: impl Fn(Point) -> Point) {
        let Series { color, marker, .. } = Series::nth("", 0);
        let marks = Vec::from_iter(self.points.iter().map(|&(_, point)| at(point)));
        // The left, right and middle height of each mark and label, which no label may cover.
        let mut taken = Vec::from_iter(marks.iter().map(|&(x, y)| (x - 4.0, x + 4.0, y)));
        for ((name, point), &(x, y)) in self.points.iter().zip(&marks) {
            let mut mark = Drawing::with_tip(format!("{name}: {:.2}, {:.2}", point.0, point.1));
            marker.draw(&mut mark, (x, y), color);
            plot.add(mark);
            let width = font::width(name);
            let sides = [x + 8.0, x - 8.0 - width].map(|left| left.min(side - width).max(2.0));
            let places = [0.0, -1.0, 1.0, -2.0, 2.0, -3.0, 3.0]
                .map(|up| sides.map(|left| (left, left + width, y + up * LINE_HEIGHT)));
            let is_free = |&(from, to, y): &(f64, f64, f64)| {
                taken.iter().all(|it| to < it.0 || it.1 < from || (it.2 - y).abs() >= 12.0)
            };
            let place = places.into_iter().flatten().find(is_free).unwrap_or(places[0][0]);
            plot.text((place.0, place.2), name, LEFT);
            if place.2 != y {
                let edge = if place.0 > x { place.0 } else { place.1 };
                plot.line([(x, y), (edge, place.2)], Paint::stroke(color, 0.8));
            }
            taken.push(place);
        }
    }
}

impl Chart for Scatter {
    fn bands(&self, layout: &Layout) -> Vec<Drawing> {
        let side = LONGEST_SIDE.min(layout.width - LEFT_MARGIN - 6.0);
        let extents = self.points.iter().map(|(_, (x, y))| x.abs().max(y.abs()));
        let reach = 1.15 * extents.fold(1.0, f64::max);
        let along = |value: f64| (value + reach) / (2.0 * reach) * side;
        let mut plot = Drawing::default();
        for tick in RangedCoordf64::from(-reach..reach).key_points(8) {
            let (x, y, label) = (along(tick), along(-tick), (tick + 0.0).to_string());
            let rules = [vec![(x, 0.0), (x, side)], vec![(0.0, y), (side, y)]];
            plot.lines(rules, Paint::stroke(GRID, 0.8));
            plot.text((x, side + 10.0), &label, CENTRED);
            plot.text((-5.0, y), &label, RIGHT);
        }
        plot.line([(0.0, 0.0), (0.0, side), (side, side)], Paint::stroke(INK, 0.8));
        self.draw_points(&mut plot, side, |(x, y)| (along(x), along(-y)));
        let [across, up] = &self.captions;
        let below = plot.paragraph((side / 2.0, side + 18.0), side, across, CENTRED);
        let turned = TextStyle { is_turned: true, ..CENTRED };
        plot.paragraph((-LEFT_MARGIN, side / 2.0), side, up, turned);
        let mut band = Drawing { size: (layout.width, side + below + 30.0), ..Drawing::default() };
        band.place((LEFT_MARGIN, 6.0), plot);
        vec![band]
    }

    fn data(&self) -> Table {
        let row =
            |(name, (x, y)): &(String, Point)| vec![name.clone(), x.to_string(), y.to_string()];
        Table { rows: self.points.iter().map(row).collect(), ..Table::new(["workload", "x", "y"]) }
    }
}
