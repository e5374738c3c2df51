//! An axis whose ticks fall on numbers that are round in its unit.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::drawing::{CENTRED, Drawing, GRID, Paint};
use super::font::{self, LINE_HEIGHT};
use crate::stats::Estimate;
use crate::units::Unit;

/// What an axis shows.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub name: String,
    pub unit: Unit,
    pub logarithmic: bool,
    /// Whether a linear scale begins at zero, as it must where lengths are compared.
    pub from_zero: bool,
    /// Ticks and their labels, where round numbers will not do.
    pub ticks: Vec<(f64, String)>,
    /// Values at which a verdict changes. No number is rounded onto or across one.
    pub boundaries: Vec<f64>,
}

impl Quantity {
    /// Places in a sequence, which have no ticks between them.
    pub fn ordinal(name: &str, places: Range<usize>) -> Self {
        let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|step| step * 10usize.pow(power)));
        let step = steps.find(|step| places.len() <= 6 * step).unwrap_or(1);
        let round = places.filter(|place| place.is_multiple_of(step));
        let ticks = round.map(|place| (place as f64, place.to_string())).collect();
        Self { ticks, ..Self::linear(name, Unit::Count) }
    }

    pub fn linear(name: &str, unit: Unit) -> Self {
        Self {
            name: name.into(),
            unit,
            logarithmic: false,
            from_zero: true,
            ticks: Vec::new(),
            boundaries: Vec::new(),
        }
    }

    pub fn logarithmic(name: &str, unit: Unit) -> Self {
        Self { logarithmic: true, ..Self::linear(name, unit) }
    }

    pub(super) fn format(&self, estimate: Estimate) -> String {
        self.unit.format_against(estimate, &self.boundaries)
    }

    pub(super) fn caption(&self) -> String {
        format!("{}{}", self.name, if self.logarithmic { " (log scale)" } else { "" })
    }
}

/// The room that an estimate gets. A very wide interval runs off the edge, or it would squeeze
/// all the others.
pub(super) fn extent(&Estimate { value, interval }: &Estimate) -> [f64; 2] {
    let (low, high) = interval.unwrap_or((value, value));
    [low.max(value / 2.0), high.min(value * 2.0)]
}

#[derive(Clone)]
pub(super) struct Scale<'a> {
    quantity: &'a Quantity,
    low: f64,
    high: f64,
    length: f64,
    /// Such values give no range, so any other tick would be made up.
    is_all_zero: bool,
}

impl<'a> Scale<'a> {
    /// A scale with room for `values`.
    pub fn fitting(quantity: &'a Quantity, values: impl Iterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        let is_all_zero = !values.is_empty() && values.iter().all(|&it| it == 0.0);
        // Near the ends of the range of doubles, plotters' search for ticks never ends.
        let shown = values.into_iter().filter(|value| (1e-100..1e100).contains(value));
        let extent = shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = extent.unwrap_or((1.0, 1.0));
        let (low, high) = if quantity.logarithmic {
            let room = (most / least).powf(0.05).max(1.05);
            (least / room, most * room)
        } else if quantity.from_zero {
            (0.0, most * 1.05)
        } else {
            let room = (0.06 * (most - least)).max(0.01 * most);
            ((least - room).max(0.0), most + room)
        };
        Self { quantity, low, high, length: 1.0, is_all_zero }
    }

    pub fn along(self, length: f64) -> Self {
        Self { length, ..self }
    }

    /// The distance of `value` from the low end. Clamping keeps a wide interval on the chart.
    pub fn at(&self, value: f64) -> f64 {
        let warp = |value: f64| if self.quantity.logarithmic { value.ln() } else { value };
        let share = (warp(value.clamp(self.low, self.high)) - warp(self.low))
            / (warp(self.high) - warp(self.low));
        if share.is_nan() { 0.0 } else { share * self.length }
    }

    pub fn covers(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn caption(&self) -> String {
        self.quantity.caption()
    }

    /// The place and label of as many ticks as fit, if each label takes so much `room`.
    pub fn ticks(&self, room: fn(&str) -> f64) -> Vec<(f64, String)> {
        if self.is_all_zero {
            return vec![(0.0, self.format_tick(0.0))];
        }
        let at_most = |most: usize| {
            let ticks = self.key_points(most).into_iter();
            Vec::from_iter(ticks.map(|tick| (self.at(tick), self.format_tick(tick))))
        };
        let are_apart =
            |a: &(f64, String), b: &(f64, String)| b.0 - a.0 >= (room(&a.1) + room(&b.1)) / 2.0;
        let fits = |ticks: &Vec<_>| ticks.len() > 1 && ticks.is_sorted_by(are_apart);
        (2..=10).rev().map(at_most).find(fits).unwrap_or_else(|| {
            // One tick gives no scale, so uneven steps are better.
            let mut ticks = at_most(10);
            ticks.dedup_by(|next, last| !are_apart(last, next));
            ticks
        })
    }

    /// Grid lines down a plot of this height, and below it their labels, which stay within `room`.
    pub fn draw_across(&self, plot: &mut Drawing, height: f64, room: Range<f64>) {
        let ticks = self.ticks(|label| font::width(label) + 9.0);
        let lines = ticks.iter().map(|&(x, _)| vec![(x, 0.0), (x, height + 2.0)]);
        plot.lines(lines, Paint::stroke(GRID, 0.8));
        for (x, label) in &ticks {
            let half = font::width(label) / 2.0;
            let x = x.min(room.end - half).max(room.start + half);
            plot.text((x, height + 2.0 + LINE_HEIGHT / 2.0), label, CENTRED);
        }
    }

    fn round_ticks(&self, most: usize) -> Vec<f64> {
        let (size, _) = self.quantity.unit.magnitude(self.high);
        let scaled = RangedCoordf64::from(self.low / size..self.high / size);
        let ticks = scaled.key_points(most).into_iter().map(|tick| tick * size);
        ticks
            .filter(|&tick| self.quantity.unit != Unit::Share || tick < 1.001 || self.high > 1.2)
            .collect()
    }

    fn logarithmic_ticks(&self, most: usize) -> Vec<f64> {
        let decades = self.low.log10().floor() as i32 - 1..=self.high.log10().ceil() as i32;
        // After 100 bytes comes 1 KiB.
        let decade = |power: i32| match self.quantity.unit {
            Unit::Bytes if power > 0 => 1024f64.powi(power / 3) * 10f64.powi(power % 3),
            _ => 10f64.powi(power),
        };
        let ticks_at = |steps: &[f64]| -> Vec<f64> {
            let all = decades.clone().flat_map(|d| steps.iter().map(move |s| s * decade(d)));
            all.filter(|&tick| self.covers(tick)).collect()
        };
        match ticks_at(&[1.0, 2.0, 5.0]) {
            ticks if ticks.len() < 3 => self.round_ticks(most),
            ticks if ticks.len() <= most => ticks,
            ticks => Some(ticks_at(&[1.0])).filter(|it| it.len() > 1).unwrap_or(ticks),
        }
    }

    fn key_points(&self, most: usize) -> Vec<f64> {
        let given = self.quantity.ticks.iter().map(|tick| tick.0);
        let ticks = match (self.quantity.ticks.is_empty(), self.quantity.logarithmic) {
            (false, _) => given.filter(|&tick| self.covers(tick)).collect(),
            (true, true) => self.logarithmic_ticks(most),
            (true, false) => self.round_ticks(most),
        };
        let step = ticks.len().div_ceil(most).max(1);
        ticks.into_iter().step_by(step).collect()
    }

    pub fn format_tick(&self, value: f64) -> String {
        match self.quantity.ticks.iter().find(|tick| tick.0 == value) {
            Some((_, label)) => label.clone(),
            None if value == 0.0 => "0".into(),
            None => self.quantity.unit.format_tick(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(unit: Unit, values: [f64; 2], length: f64) -> Vec<String> {
        let quantity = Quantity::logarithmic("", unit);
        let scale = Scale::fitting(&quantity, values.into_iter()).along(length);
        scale.ticks(|_| 24.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn logarithmic_ticks_of_bytes_are_round_in_their_unit() {
        let expected = ["200 KiB", "500 KiB", "1 MiB", "2 MiB"];
        assert_eq!(labels(Unit::Bytes, [150e3, 3e6], 300.0), expected);
    }

    #[test]
    fn a_short_logarithmic_axis_has_more_than_one_tick() {
        assert_eq!(labels(Unit::Nanoseconds, [2.3e6, 9e6], 100.0), ["3 ms", "5 ms", "8 ms"]);
    }

    #[test]
    fn zeros_on_a_logarithmic_axis_are_labelled_zero() {
        assert_eq!(labels(Unit::Bytes, [0.0, 0.0], 100.0), ["0"]);
    }
}
