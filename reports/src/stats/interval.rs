//! Confidence intervals over per-process means (Georges, Buytaert and Eeckhout, OOPSLA 2007).

use statrs::distribution::{ContinuousCDF, StudentsT};

pub const CONFIDENCE: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// `None` for an exact value, and where a single process leaves the spread unknown.
    pub interval: Option<(f64, f64)>,
}

/// Independent observations of one quantity that is never negative: one from each process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub count: usize,
    pub mean: f64,
    /// Of one observation.
    variance: Option<f64>,
    /// The degrees of freedom with which the variance is known.
    freedom: f64,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, interval: None }
    }

    /// The estimate of a rising function of this quantity.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self { value: f(self.value), interval: self.interval.map(|(low, high)| (f(low), f(high))) }
    }

    pub fn reciprocal(self) -> Self {
        let interval = self.interval.map(|(low, high)| (high.recip(), low.recip()));
        Self { value: self.value.recip(), interval }
    }

    /// Cut to the range that the quantity can have. That loses no coverage, as the truth is in it.
    pub fn within(self, least: f64, most: f64) -> Self {
        self.map(|value| value.clamp(least, most))
    }

    pub fn excludes(self, value: f64) -> bool {
        self.interval.is_some_and(|(low, high)| value < low || high < value)
    }

    /// How far the interval reaches above the value, as a share of it.
    pub fn relative_error(self) -> Option<f64> {
        self.interval.map(|(_, high)| high / self.value - 1.0)
    }

    fn around(value: f64, half_width: Option<f64>) -> Self {
        Self { value, interval: half_width.map(|half| (value - half, value + half)) }
    }
}

impl Sample {
    pub fn of(values: &[f64]) -> Option<Self> {
        let (count, mean) = (values.len(), super::mean(values));
        let freedom = count.checked_sub(1)? as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self { count, mean, variance: (count > 1).then(|| squares / freedom), freedom })
    }

    /// A quantity that is the same in every process.
    pub fn exact(value: f64) -> Self {
        Self { count: 2, mean: value, variance: Some(0.0), freedom: f64::INFINITY }
    }

    /// The mean, with Student's interval.
    pub fn estimate(&self) -> Estimate {
        self.signed_estimate(CONFIDENCE).within(0.0, f64::INFINITY)
    }

    /// The same for a quantity that can be negative, such as a logarithm.
    pub(super) fn signed_estimate(&self, confidence: f64) -> Estimate {
        let error = self.variance.map(|variance| (variance / self.count as f64).sqrt());
        Estimate::around(self.mean, error.map(|e| e * critical_value(self.freedom, confidence)))
    }

    /// This mean less the other, with Welch's interval.
    pub fn minus(&self, other: &Self, confidence: f64) -> Estimate {
        let term = |it: &Self| Some(it.variance? / it.count as f64);
        let half_width = term(self).zip(term(other)).map(|(own, others)| {
            let squares = own * own / self.freedom + others * others / other.freedom;
            (own + others).sqrt() * critical_value((own + others).powi(2) / squares, confidence)
        });
        Estimate::around(self.mean - other.mean, half_width)
    }

    /// `None` for an exact quantity.
    pub(super) fn processes(&self) -> Option<usize> {
        self.freedom.is_finite().then_some(self.count)
    }

    /// The variance of one observation, over the square of the mean.
    pub(super) fn noise(&self) -> Option<f64> {
        Some(self.variance? / self.mean.powi(2))
    }

    /// With another noise, which is known with `gain` times the degrees of freedom.
    pub(super) fn with_noise(self, noise: f64, gain: f64) -> Self {
        Self { variance: Some(noise * self.mean.powi(2)), freedom: self.freedom * gain, ..self }
    }

    /// What at least `count` observations of the same mean and variance would give.
    pub(super) fn grown_to(self, count: usize) -> Self {
        Self { count: self.count.max(count), freedom: self.freedom.max(count as f64 - 1.0), ..self }
    }
}

/// The logarithm of a geometric mean of ratios, which is a sum of logarithms of means.
///
/// The delta method gives each term's variance, and Welch and Satterthwaite's formula the degrees
/// of freedom of the sum.
pub(super) struct LogRatio {
    value: f64,
    /// The standard error and its degrees of freedom.
    error: Option<(f64, f64)>,
}

impl LogRatio {
    pub fn of(pairs: &[(Sample, Sample)]) -> Self {
        let count = pairs.len() as f64;
        let value = pairs.iter().map(|(a, b)| (a.mean / b.mean).ln()).sum::<f64>() / count;
        let mut samples = pairs.iter().flat_map(|(a, b)| [a, b]);
        let sums = samples.try_fold((0.0, 0.0), |(variance, squares), sample| {
            let term = sample.noise()? / sample.count as f64 / count.powi(2);
            Some((variance + term, squares + term * term / sample.freedom))
        });
        let error =
            sums.map(|(variance, squares)| (variance.sqrt(), variance * variance / squares));
        Self { value, error }
    }

    /// The ratio, with an interval that is `spare` standard errors wider than `confidence` needs.
    pub fn estimate(&self, confidence: f64, spare: f64) -> Estimate {
        let half_width = |(error, freedom)| error * (critical_value(freedom, confidence) + spare);
        Estimate::around(self.value, self.error.map(half_width)).map(f64::exp)
    }
}

/// The geometric mean of the ratios of means of `(numerator, denominator)` pairs, all independent.
pub fn geometric_mean_ratio(pairs: &[(Sample, Sample)], confidence: f64) -> Estimate {
    LogRatio::of(pairs).estimate(confidence, 0.0)
}

/// The greatest of the pairs' ratios of means over the least, among the given share of them that lie
/// closest together.
///
/// Which those are is known only after measuring, so the interval rests on intervals that hold for
/// all the ratios at once.
pub fn spread_of_ratios(pairs: &[(Sample, Sample)], among: f64) -> Estimate {
    let covered = ((among * pairs.len() as f64).ceil() as usize).max(1);
    let confidence = simultaneous_confidence(pairs.len());
    let ratios =
        Vec::from_iter(pairs.iter().map(|&pair| geometric_mean_ratio(&[pair], confidence)));
    let spread = |top: &[f64], bottom: &[f64]| {
        let from = |&least: &f64| {
            let above = top.iter().zip(bottom).filter(|(_, bottom)| **bottom >= least);
            let mut tops = Vec::from_iter(above.map(|(top, _)| *top));
            tops.sort_by(f64::total_cmp);
            Some(tops.get(covered - 1)? / least)
        };
        bottom.iter().filter_map(from).fold(f64::INFINITY, f64::min).max(1.0)
    };
    let values = Vec::from_iter(ratios.iter().map(|ratio| ratio.value));
    let bounds: Option<(Vec<_>, Vec<_>)> = ratios.iter().map(|ratio| ratio.interval).collect();
    Estimate {
        value: spread(&values, &values),
        interval: bounds.map(|(lows, highs)| (spread(&lows, &highs), spread(&highs, &lows))),
    }
}

/// The confidence that each of some intervals needs for all to hold at once (Bonferroni).
pub(super) fn simultaneous_confidence(intervals: usize) -> f64 {
    1.0 - (1.0 - CONFIDENCE) / intervals.max(1) as f64
}

fn critical_value(freedom: f64, confidence: f64) -> f64 {
    // Beyond this the distribution is normal to four digits, and statrs' search loses its way.
    const MOST_FREEDOM: f64 = 1e5;
    // The freedom is 0/0 when nothing varies. `min` then gives a number, for an error of 0.
    StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM))
        .map_or(0.0, |t| t.inverse_cdf(0.5 + confidence / 2.0))
}
