//! A drawing as SVG.

use std::fmt::Write;

use maud::{Markup, html};

use super::drawing::{Anchor, Drawing, INK, Paint, Point, Shape};
use super::font::TYPE_SIZE;
use crate::page::Color;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    /// Colours follow dark mode, and the parts say what they are, for `figure.js`.
    Page,
    /// Plain colours on white, which any editor reads.
    File,
}

impl Medium {
    pub fn svg(self, drawing: &Drawing) -> Markup {
        let [width, height] = <[f64; 2]>::from(drawing.size).map(f64::ceil);
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } fill=(self.color(INK)) font-size=(TYPE_SIZE)
                font-family="Arial, Helvetica, 'DejaVu Sans Condensed', sans-serif"
                stroke-linejoin="round" {
                @if self == Self::File { rect width=(width) height=(height) fill="#fff" {} }
                (self.group((0.0, 0.0), drawing))
            }
        }
    }

    fn group(self, corner: Point, drawing: &Drawing) -> Markup {
        let shift = (corner != (0.0, 0.0))
            .then(|| format!("translate({} {})", tenths(corner.0), tenths(corner.1)));
        let of_page = |text: Option<String>| text.filter(|_| self == Self::Page);
        let [series, levels, tip] =
            [drawing.series.clone(), drawing.levels.to_attribute(), drawing.tip.clone()]
                .map(of_page);
        let shapes = html! { @for shape in &drawing.shapes { (self.shape(shape)) } };
        if [&shift, &series, &levels, &tip].iter().all(|attribute| attribute.is_none()) {
            return shapes;
        }
        html! {
            g transform=[shift] data-series=[series] data-levels=[levels] data-tip=[tip] { (shapes) }
        }
    }

    fn shape(self, shape: &Shape) -> Markup {
        let fill = |paint: &Paint| paint.fill.map_or("none".into(), |color| self.color(color));
        let stroke = |paint: &Paint| paint.stroke.map(|(color, _)| self.color(color));
        let width = |paint: &Paint| paint.stroke.map(|(_, width)| width);
        match shape {
            Shape::Group(corner, drawing) => self.group(*corner, drawing),
            Shape::Path(lines, paint) => html! {
                @let dashes = Vec::from_iter(paint.dashes.iter().map(f64::to_string)).join(" ");
                path d=(path(lines, paint.fill.is_some())) fill=(fill(paint)) stroke=[stroke(paint)]
                    stroke-width=[width(paint)] stroke-dasharray=[paint.dashes.first().map(|_| dashes)] {}
            },
            Shape::Circle((x, y), radius, paint) => html! {
                circle cx=(tenths(*x)) cy=(tenths(*y)) r=(radius) fill=(fill(paint))
                    stroke=[stroke(paint)] stroke-width=[width(paint)] {}
            },
            Shape::Text(at, text, style) => {
                let (x, y) = (tenths(at.0), tenths(at.1));
                let anchor = match style.anchor {
                    Anchor::Start => None,
                    Anchor::Middle => Some("middle"),
                    Anchor::End => Some("end"),
                };
                html! {
                    text x=(x) y=(y) text-anchor=[anchor] font-weight=[style.is_bold.then_some("bold")]
                        fill=[(style.color != INK).then(|| self.color(style.color))]
                        transform=[style.is_turned.then(|| format!("rotate(-90 {x} {y})"))] { (text) }
                }
            }
        }
    }

    fn color(self, color: Color) -> String {
        let [light, _] = color.hex();
        if self == Self::Page && color.light != color.dark { color.to_string() } else { light }
    }
}

fn tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0 + 0.0
}

fn path(lines: &[Vec<Point>], is_closed: bool) -> String {
    let mut path = String::new();
    for line in lines {
        for (place, &(x, y)) in line.iter().enumerate() {
            let _ =
                write!(path, "{}{} {}", if place == 0 { 'M' } else { ' ' }, tenths(x), tenths(y));
        }
        path.extend(is_closed.then_some('z'));
    }
    path
}
