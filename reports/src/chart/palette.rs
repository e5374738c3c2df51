//! The colour and marker of each strategy. The colours stay distinct for colour-blind readers.

use somlab_results::{Axis, Configuration, INTERPRETER, Strategies};

use super::drawing::{Drawing, INK, Label, Levels};
use super::marker::Marker;
use crate::page::Color;

/// After Okabe and Ito.
const DISPATCH: [u32; 8] =
    [0x000000, 0xE69F00, 0x56B4E9, 0x009E73, 0xD55E00, 0x0072B2, 0xCC79A7, 0xB8AC1E];
/// After Paul Tol's "muted" scheme, black, and then his "vibrant" scheme.
/// So many cannot all be told apart
/// by colour alone, so each line has a marker of its own too.
const COLLECTORS: [u32; 17] = [
    0xCC6677, 0x332288, 0xC98A00, 0x117733, 0x88CCEE, 0x882255, 0x44AA99, 0x6E7B00, 0xAA4499,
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
/// Paul Tol's "bright" scheme, for tiers and for lines that stand for no strategy.
const OTHERS: [u32; 7] = [0x4477AA, 0xEE6677, 0x228833, 0xCCBB44, 0x66CCEE, 0xAA3377, 0xBBBBBB];

/// A named line or row.
#[derive(Clone, Debug)]
pub struct Series {
    pub label: Label,
    pub(super) color: Color,
    pub(super) marker: Marker,
}

impl Series {
    /// A row that stands for no strategy.
    pub fn plain(label: &str) -> Self {
        Self { label: Label::plain(label), color: INK, marker: Marker(0) }
    }

    /// A row that sums up the plain ones.
    pub fn summary(label: &str) -> Self {
        Self { marker: Marker(3), ..Self::plain(label) }
    }

    /// One of several lines that stand for no strategy.
    pub fn nth(label: &str, place: usize) -> Self {
        let color = Color::legible(OTHERS[place % OTHERS.len()]);
        Self { color, marker: Marker(place), ..Self::plain(label) }
    }

    /// The levels of `of` along `axes`. It looks like the first strategy or tier among them, in
    /// every chart and every report. Without one, it takes the look of its `place` in its list.
    pub fn new(of: &Configuration, axes: &[Axis], place: usize, all: &Strategies) -> Self {
        let look = Self::axis_of_look(axes).and_then(|axis| look(axis, of.level(axis), all));
        let plain = Self::nth("", place);
        let (color, marker) = look.unwrap_or((plain.color, plain.marker));
        Self { label: Label::of(of, axes), color, marker }
    }

    pub fn axis_of_look(axes: &[Axis]) -> Option<Axis> {
        axes.iter().copied().find(|axis| matches!(axis, Axis::Dispatch | Axis::Gc | Axis::Tier))
    }

    /// With the same look, but standing for no level that a reader can leave out.
    pub fn renamed(self, text: &str) -> Self {
        Self { label: Label { text: text.into(), levels: Levels::default() }, ..self }
    }

    /// Its marker alone.
    pub(super) fn symbol(&self) -> Drawing {
        let mut symbol = Drawing { size: (14.0, 14.0), ..Drawing::default() };
        self.marker.draw(&mut symbol, (7.0, 7.0), self.color);
        symbol
    }
}

/// A strategy's place in the registry decides both.
fn look(axis: Axis, level: &str, all: &Strategies) -> Option<(Color, Marker)> {
    let name = level.split([':', ' ']).next().filter(|name| !name.is_empty())?;
    let registered = |names: &[String]| names.iter().position(|known| known == name);
    let (colors, place): (&[u32], _) = match (axis, plan(level)) {
        (Axis::Gc, Some(plan)) => {
            return Some((Color::legible(PLANS[plan].1), Marker(COLLECTORS.len() + plan)));
        }
        (Axis::Gc, None) => (&COLLECTORS, registered(&all.gc)?),
        (Axis::Tier, _) => (&OTHERS, usize::from(name != INTERPRETER)),
        _ => (&DISPATCH, registered(&all.dispatch)?),
    };
    let color = match colors[place % colors.len()] {
        0 => INK,
        hex => Color::legible(hex),
    };
    Some((color, Marker(place)))
}

fn plan(gc: &str) -> Option<usize> {
    let plan = gc.strip_prefix("mmtk:")?.split(',').find_map(|it| it.strip_prefix("plan="))?;
    PLANS.iter().position(|(name, _)| plan.eq_ignore_ascii_case(name))
}

/// The colour that a dispatch strategy or collector has in every chart, such as `immix:lines=128`.
pub fn strategy_color(axis: Axis, level: &str, all: &Strategies) -> Color {
    look(axis, level, all).map_or(Color::legible(0x777777), |(color, _)| color)
}

/// A colour for each of a list of things that are not strategies, such as classes or phases. The
/// colours fade toward ink each time that they repeat.
pub fn category_color(place: usize) -> Color {
    let all = COLLECTORS.iter().chain(&DISPATCH);
    let colors = Vec::from_iter(all.filter(|&&color| color != 0 && color != 0x999999));
    let round = (place / colors.len()) as i32;
    INK.toward(Color::legible(*colors[place % colors.len()]), 0.5f64.powi(round))
}

/// The same series, but where one looks like an earlier one, as a strategy's variants do, it takes
/// another shade of its colour and a marker that no other has.
pub(super) fn told_apart(series: &[Series]) -> Vec<Series> {
    let twins = |among: &[Series], of: &Series| {
        among.iter().filter(|it| (it.color, it.marker) == (of.color, of.marker)).count() as f64
    };
    let mut spare = (0..).map(Marker).filter(|&marker| series.iter().all(|it| it.marker != marker));
    let distinct = |(index, one): (usize, &Series)| match twins(&series[..index], one) {
        0.0 => one.clone(),
        earlier => Series {
            color: one.color.toward(INK, earlier / twins(series, one)),
            marker: spare.next().unwrap_or(one.marker),
            ..one.clone()
        },
    };
    series.iter().enumerate().map(distinct).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::drawing::PAPER;

    #[test]
    fn every_colour_stands_out_from_a_light_and_a_dark_page() {
        let strategies = COLLECTORS.iter().chain(&DISPATCH).chain(&OTHERS).copied();
        let colors = strategies.chain(PLANS.map(|plan| plan.1)).map(Color::legible);
        for color in colors.chain((0..60).map(category_color)) {
            assert!(color.contrast_with(PAPER) >= 3.0, "{color}");
        }
        // WCAG's own example of a grey that just passes for text.
        let grey = Color::pair(0x767676, 0xFFFFFF).contrast_with(PAPER);
        assert!((grey - 4.54).abs() < 0.01);
    }
}
