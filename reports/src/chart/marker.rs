//! Shapes and dashes, which tell series apart where colour does not.

use super::drawing::{Drawing, PAPER, Paint, Point};
use crate::page::Color;

/// The first is a circle.
#[rustfmt::skip]
const OUTLINES: [&[Point]; 13] = [
    &[],
    &[(-3.3, -3.3), (3.3, -3.3), (3.3, 3.3), (-3.3, 3.3)],
    &[(0.0, -5.0), (4.6, 3.4), (-4.6, 3.4)],
    &[(0.0, -5.0), (4.5, 0.0), (0.0, 5.0), (-4.5, 0.0)],
    &[(0.0, 5.0), (4.6, -3.4), (-4.6, -3.4)],
    &[(-4.0, -4.0), (4.0, 4.0), (4.0, -4.0), (-4.0, 4.0)],
    &[(5.0, 0.0), (-3.4, 4.6), (-3.4, -4.6)],
    &[(-1.5, -5.0), (1.5, -5.0), (1.5, -1.5), (5.0, -1.5), (5.0, 1.5), (1.5, 1.5),
      (1.5, 5.0), (-1.5, 5.0), (-1.5, 1.5), (-5.0, 1.5), (-5.0, -1.5), (-1.5, -1.5)],
    &[(-5.0, 0.0), (3.4, 4.6), (3.4, -4.6)],
    &[(-4.0, -4.0), (4.0, 4.0), (-4.0, 4.0), (4.0, -4.0)],
    &[(0.0, -5.6), (1.4, -1.9), (5.3, -1.7), (2.3, 0.7), (3.3, 4.5),
      (0.0, 2.4), (-3.3, 4.5), (-2.3, 0.7), (-5.3, -1.7), (-1.4, -1.9)],
    &[(-1.9, -5.0), (1.9, -5.0), (1.9, 5.0), (-1.9, 5.0)],
    &[(-4.6, -4.6), (0.0, -1.8), (4.6, -4.6), (1.8, 0.0),
      (4.6, 4.6), (0.0, 1.8), (-4.6, 4.6), (-1.8, 0.0)],
];
const DASHES: [&[f64]; 5] = [&[], &[6.0, 2.5], &[1.5, 2.0], &[7.0, 2.0, 1.5, 2.0], &[3.5, 3.5]];

/// Filled and hollow shapes alternate, and the first 26 all differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker(pub usize);

impl Marker {
    pub fn draw(self, onto: &mut Drawing, (x, y): Point, color: Color) {
        let paint = match self.0 % 2 {
            0 => Paint::fill(color),
            _ => Paint { fill: Some(PAPER), ..Paint::stroke(color, 1.4) },
        };
        match OUTLINES[self.0 % OUTLINES.len()] {
            [] => onto.circle((x, y), 3.8, paint),
            outline => onto.line(outline.iter().map(|(dx, dy)| (x + dx, y + dy)), paint),
        }
    }

    /// Those of a line that has this marker, in print.
    pub fn dashes(self) -> &'static [f64] {
        DASHES[self.0 % DASHES.len()]
    }
}
