//! Colours that show on both a light and a dark page.

use std::fmt;

use serde::{Serialize, Serializer};

type Rgb = [u8; 3];

const WHITE: Rgb = [0xFF; 3];
/// `--paper` in dark mode.
const DARK_PAPER: Rgb = [0x16, 0x18, 0x1C];
/// What WCAG asks of a graphic against its background.
const LEAST_CONTRAST: f64 = 3.0;

/// It prints as CSS that follows dark mode. In JSON it is `[light, dark]`, for a canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    pub light: Rgb,
    pub dark: Rgb,
}

impl Color {
    pub const fn pair(light: u32, dark: u32) -> Self {
        Self { light: rgb(light), dark: rgb(dark) }
    }

    /// The colour `0xRRGGBB`, darkened or lightened just enough to stand out from each page.
    pub fn legible(hex: u32) -> Self {
        let against = |paper: Rgb, toward: Rgb, least: f64| {
            let mut steps = (0..50).map(|step| blend(rgb(hex), toward, f64::from(step) / 50.0));
            steps.find(|&color| contrast(color, paper) >= least).unwrap_or(toward)
        };
        // Thin lines fade more on a dark page than the ratio says.
        let dark = against(DARK_PAPER, WHITE, 1.6 * LEAST_CONTRAST);
        Self { light: against(WHITE, [0; 3], LEAST_CONTRAST), dark }
    }

    /// This colour, moved a `share` of the way to `other`.
    #[must_use]
    pub fn toward(self, other: Self, share: f64) -> Self {
        Self {
            light: blend(self.light, other.light, share),
            dark: blend(self.dark, other.dark, share),
        }
    }

    /// Its hue on a light page, as light as a grey of this luminance, from 0 to 1.
    #[must_use]
    pub fn with_luminance(self, wanted: f64) -> Self {
        let toward = if luminance(self.light) < wanted { WHITE } else { [0; 3] };
        let steps = (0..=50).map(|step| blend(self.light, toward, f64::from(step) / 50.0));
        let error = |&color: &Rgb| (luminance(color) - wanted).abs();
        Self { light: steps.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(toward), ..self }
    }

    /// The lesser of its contrast ratios with `other`, on a light page and on a dark one.
    pub fn contrast_with(self, other: Self) -> f64 {
        contrast(self.light, other.light).min(contrast(self.dark, other.dark))
    }

    /// `#rrggbb` on a light page, and on a dark one.
    pub fn hex(self) -> [String; 2] {
        [self.light, self.dark].map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [light, dark] = self.hex();
        write!(f, "light-dark({light},{dark})")
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.hex().serialize(serializer)
    }
}

const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

fn blend(from: Rgb, to: Rgb, share: f64) -> Rgb {
    [0, 1, 2].map(|c| (f64::from(from[c]) * (1.0 - share) + f64::from(to[c]) * share).round() as u8)
}

/// As WCAG 2 defines it.
fn contrast(a: Rgb, b: Rgb) -> f64 {
    let [a, b] = [a, b].map(luminance);
    (a.max(b) + 0.05) / (a.min(b) + 0.05)
}

fn luminance(color: Rgb) -> f64 {
    let [r, g, b] = color.map(|channel| match f64::from(channel) / 255.0 {
        low if low <= 0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * r + 0.7152 * g + 0.0722 * b
}
