//! A picture as a tree of shapes. Its unit is a pixel of the screen, and y grows downward.

use somlab_results::{Axis, Configuration};

use super::font::{BOLD, Font, LINE_HEIGHT, REGULAR};
use crate::page::Color;

pub type Point = (f64, f64);

pub const PAPER: Color = Color::pair(0xFFFFFF, 0x16181C);
pub const INK: Color = Color::pair(0x222222, 0xE6E6E6);
pub const GRID: Color = Color::pair(0xDEDEDE, 0x383C44);
pub const ALERT: Color = Color::pair(0xA3320B, 0xFFA07A);

/// The levels that a part of a chart stands for. A page hides it if its reader leaves one out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Levels(pub Vec<(Axis, String)>);

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub text: String,
    pub levels: Levels,
}

#[derive(Default)]
pub struct Drawing {
    pub size: Point,
    /// The key of the legend that hides it.
    pub(super) series: Option<String>,
    pub(super) levels: Levels,
    /// What it says when it is pointed at.
    pub(super) tip: Option<String>,
    pub(super) shapes: Vec<Shape>,
}

pub(super) enum Shape {
    /// Filled outlines are closed.
    Path(Vec<Vec<Point>>, Paint),
    Circle(Point, f64, Paint),
    /// The point is on its baseline.
    Text(Point, String, TextStyle),
    Group(Point, Drawing),
}

#[derive(Clone, Copy, Default)]
pub struct Paint {
    pub fill: Option<Color>,
    pub stroke: Option<(Color, f64)>,
    pub dashes: &'static [f64],
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub color: Color,
    pub anchor: Anchor,
    pub is_bold: bool,
    /// Whether it runs from the bottom to the top.
    pub is_turned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub const LEFT: TextStyle =
    TextStyle { color: INK, anchor: Anchor::Start, is_bold: false, is_turned: false };
pub const CENTRED: TextStyle = TextStyle { anchor: Anchor::Middle, ..LEFT };
pub const RIGHT: TextStyle = TextStyle { anchor: Anchor::End, ..LEFT };
pub const HEADING: TextStyle = TextStyle { is_bold: true, ..CENTRED };
pub const NOTE: TextStyle = TextStyle { color: ALERT, ..LEFT };

impl Levels {
    pub fn of(configuration: &Configuration, axes: &[Axis]) -> Self {
        Self(axes.iter().map(|&axis| (axis, configuration.level(axis).to_owned())).collect())
    }

    /// `axis=level`, one to a line.
    pub fn to_attribute(&self) -> Option<String> {
        let lines = self.0.iter().map(|(axis, level)| format!("{}={level}", axis.column()));
        (!self.0.is_empty()).then(|| Vec::from_iter(lines).join("\n"))
    }
}

impl Label {
    pub fn of(configuration: &Configuration, axes: &[Axis]) -> Self {
        Self { text: configuration.label(axes), levels: Levels::of(configuration, axes) }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), levels: Levels::default() }
    }
}

impl Paint {
    pub fn fill(color: Color) -> Self {
        Self { fill: Some(color), ..Self::default() }
    }

    pub fn stroke(color: Color, width: f64) -> Self {
        Self { stroke: Some((color, width)), ..Self::default() }
    }
}

impl TextStyle {
    pub(super) fn font(&self) -> &'static Font {
        if self.is_bold { &BOLD } else { &REGULAR }
    }

    /// The height of `text` when it is wrapped to `width`.
    pub fn height(&self, text: &str, width: f64) -> f64 {
        LINE_HEIGHT * self.font().wrap(text, width).len() as f64
    }
}

impl Drawing {
    pub(super) fn of_levels(levels: &Levels) -> Self {
        Self { levels: levels.clone(), ..Self::default() }
    }

    pub(super) fn of_series(name: &str) -> Self {
        Self { series: Some(name.into()), ..Self::default() }
    }

    pub(super) fn with_tip(tip: String) -> Self {
        Self { tip: Some(tip), ..Self::default() }
    }

    pub(super) fn lines(&mut self, lines: impl IntoIterator<Item = Vec<Point>>, paint: Paint) {
        let lines = Vec::from_iter(lines.into_iter().filter(|line| line.len() > 1));
        if !lines.is_empty() {
            self.shapes.push(Shape::Path(lines, paint));
        }
    }

    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>, paint: Paint) {
        self.lines([Vec::from_iter(points)], paint);
    }

    pub(super) fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, paint: Paint) {
        self.line([(left, top), (right, top), (right, bottom), (left, bottom)], paint);
    }

    pub(super) fn circle(&mut self, centre: Point, radius: f64, paint: Paint) {
        self.shapes.push(Shape::Circle(centre, radius, paint));
    }

    /// One line of text, whose middle is at the height of the point.
    pub(super) fn text(&mut self, (x, y): Point, text: &str, style: TextStyle) {
        const TO_BASELINE: f64 = 4.0;
        let at = if style.is_turned { (x + TO_BASELINE, y) } else { (x, y + TO_BASELINE) };
        // XML has no way to write these.
        let text = text.replace(char::is_control, " ");
        self.shapes.push(Shape::Text(at, text, style));
    }

    /// Text wrapped to `width`, below the point or, if turned, to its right. Answers its height.
    pub(super) fn paragraph(&mut self, at: Point, width: f64, text: &str, style: TextStyle) -> f64 {
        let mut height = 0.0;
        for line in style.font().wrap(text, width) {
            let step = height + LINE_HEIGHT / 2.0;
            let at = if style.is_turned { (at.0 + step, at.1) } else { (at.0, at.1 + step) };
            self.text(at, &line, style);
            height += LINE_HEIGHT;
        }
        height
    }

    /// Text wrapped to `width`, whose middle is at the height of the point.
    pub(super) fn label(&mut self, (x, y): Point, width: f64, text: &str, style: TextStyle) {
        self.paragraph((x, y - style.height(text, width) / 2.0), width, text, style);
    }

    pub(super) fn place(&mut self, corner: Point, part: Drawing) {
        self.shapes.push(Shape::Group(corner, part));
    }

    /// Adds a part that has the same origin.
    pub(super) fn add(&mut self, part: Drawing) {
        self.place((0.0, 0.0), part);
    }

    /// Adds a part below all that it has.
    pub(super) fn append(&mut self, part: Drawing) {
        let top = self.size.1;
        self.size = (self.size.0.max(part.size.0), top + part.size.1);
        self.place((0.0, top), part);
    }

    /// Whether some part of it stands for one level of `axis`.
    pub(super) fn separates(&self, axis: Axis) -> bool {
        let in_part = |shape: &Shape| matches!(shape, Shape::Group(_, it) if it.separates(axis));
        self.levels.0.iter().any(|level| level.0 == axis) || self.shapes.iter().any(in_part)
    }
}
