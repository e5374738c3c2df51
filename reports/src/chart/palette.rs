//! Colours that stay distinct for colour-blind readers.

use plotters::style::RGBColor;
use somlab_results::{Axis, Configuration, Strategies};

use crate::page::Color;

/// After Okabe and Ito, with a darker yellow that shows on white.
const DISPATCH: [u32; 8] =
    [0x000000, 0xE69F00, 0x56B4E9, 0x009E73, 0xD55E00, 0x0072B2, 0xCC79A7, 0xB8AC1E];
/// Paul Tol's "muted" scheme, black, and then his "vibrant" scheme. So many cannot all be told apart
/// by colour alone, so each line has a marker of its own too.
const COLLECTORS: [u32; 17] = [
    0xCC6677, 0x332288, 0xDDCC77, 0x117733, 0x88CCEE, 0x882255, 0x44AA99, 0x999933, 0xAA4499,
    0x000000, 0xEE7733, 0x0077BB, 0xCC3311, 0xEE3377, 0x999999, 0x33BBEE, 0x009988,
];
/// MMTk's plans are collectors of their own, though they share one name in the registry.
const PLANS: [(&str, u32); 9] = [
    ("semispace", 0xE0A800),
    ("marksweep", 0x7A5CFF),
    ("markcompact", 0x00C46A),
    ("gencopy", 0x8A5A2B),
    ("immix", 0x555555),
    ("genimmix", 0xFFA3C8),
    ("stickyimmix", 0x8FD400),
    ("concurrentimmix", 0x00D0D8),
    ("compressor", 0xC4B0E8),
];
/// Paul Tol's "bright" scheme.
const TIERS: [u32; 7] = [0x4477AA, 0xEE6677, 0x228833, 0xCCBB44, 0x66CCEE, 0xAA3377, 0xBBBBBB];

/// A named line or row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Series {
    pub label: String,
    pub(super) color: RGBColor,
}

impl Series {
    /// A row that stands for no strategy.
    pub fn plain(label: &str) -> Self {
        Self { label: label.into(), color: rgb(0x333333) }
    }

    /// A strategy takes the colour of its place in the registry, so it keeps it in every chart and
    /// every report. A level of any other axis takes the colour of its `place` in its list.
    pub fn new(
        label: &str,
        of: &Configuration,
        axis: Axis,
        place: usize,
        all: &Strategies,
    ) -> Self {
        let name = of.level(axis).split([':', ' ']).next();
        let registered = |names: &[String]| names.iter().position(|known| Some(&**known) == name);
        let (colors, index): (&[u32], _) = match axis {
            Axis::Dispatch => (&DISPATCH, registered(&all.dispatch)),
            Axis::Gc => (&COLLECTORS, registered(&all.gc)),
            Axis::Tier => (&TIERS, Some(place)),
            _ => (&[0x333333, 0x777777, 0xAAAAAA], Some(place)),
        };
        let plan = color_of_plan(&of.gc).filter(|_| axis == Axis::Gc);
        let color = plan.or(index.map(|index| colors[index % colors.len()]));
        Self { label: label.into(), color: rgb(color.unwrap_or(0x777777)) }
    }
}

/// The colour that a dispatch strategy or collector has in every chart, such as `immix:lines=128`.
pub fn strategy_color(axis: Axis, level: &str, all: &Strategies) -> Color {
    let (colors, names): (&[u32], _) = match axis {
        Axis::Gc => (&COLLECTORS, &all.gc),
        _ => (&DISPATCH, &all.dispatch),
    };
    let place = names.iter().position(|name| Some(&**name) == level.split([':', ' ']).next());
    let color = color_of_plan(level).or(place.map(|place| colors[place % colors.len()]));
    Color::legible(color.unwrap_or(0x777777))
}

/// A colour for each of a list of things that are not strategies, such as classes or phases.
pub fn category_color(place: usize) -> Color {
    let RGBColor(r, g, b) = part_color(place + 1);
    Color::legible(u32::from_be_bytes([0, r, g, b]))
}

fn color_of_plan(gc: &str) -> Option<u32> {
    let plan = gc.strip_prefix("mmtk:")?.split(',').find_map(|it| it.strip_prefix("plan="))?;
    PLANS.iter().find(|(name, _)| plan.eq_ignore_ascii_case(name)).map(|known| known.1)
}

/// The parts of a bar: grey for the first, and then colours that darken each time they repeat.
pub(super) fn part_color(place: usize) -> RGBColor {
    let Some(place) = place.checked_sub(1) else { return rgb(0xCCCCCC) };
    let colors = Vec::from_iter(
        COLLECTORS.iter().chain(&DISPATCH).filter(|&&color| color != 0 && color != 0x999999),
    );
    let round = (place / colors.len()) as i32;
    blend(rgb(0x202020), rgb(*colors[place % colors.len()]), 0.5f64.powi(round))
}

/// From pale at 0 to dark at 1.
pub(super) fn shade(depth: f64) -> RGBColor {
    blend(rgb(0xF2F7FC), rgb(0x08306B), depth)
}

/// A colour for each series. Variants of one strategy get ever darker forms of its colour.
pub(super) fn distinct_colors(series: &[Series]) -> Vec<RGBColor> {
    let twins =
        |among: &[Series], of: &Series| among.iter().filter(|s| s.color == of.color).count() as f64;
    let color = |(index, one): (usize, &Series)| {
        blend(one.color, rgb(0x202020), twins(&series[..index], one) / twins(series, one))
    };
    series.iter().enumerate().map(color).collect()
}

fn blend(RGBColor(r0, g0, b0): RGBColor, RGBColor(r1, g1, b1): RGBColor, depth: f64) -> RGBColor {
    let mix = |from: u8, to: u8| (f64::from(from) * (1.0 - depth) + f64::from(to) * depth) as u8;
    RGBColor(mix(r0, r1), mix(g0, g1), mix(b0, b1))
}

pub(super) const fn rgb(hex: u32) -> RGBColor {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}
