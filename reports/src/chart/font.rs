//! The face by which text is measured, and which a PDF embeds. Arial, which a browser uses, is a
//! little narrower.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

/// Of all text, in the units of a drawing.
pub const TYPE_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 15.0;

pub struct Font {
    pub name: &'static str,
    pub file: &'static [u8],
    pub face: Face<'static>,
    ascii_widths: Vec<f64>,
}

pub static REGULAR: LazyLock<Font> =
    LazyLock::new(|| Font::new("DejaVuSansCondensed", dejavu::sans_condensed::regular()));
pub static BOLD: LazyLock<Font> =
    LazyLock::new(|| Font::new("DejaVuSansCondensed-Bold", dejavu::sans_condensed::bold()));

impl Font {
    fn new(name: &'static str, file: &'static [u8]) -> Self {
        let face = Face::parse(file, 0).expect("the font is sound");
        let mut font = Self { name, file, face, ascii_widths: Vec::new() };
        font.ascii_widths = ('\0'..='~').map(|c| font.advance(c)).collect();
        font
    }

    /// Glyph 0 stands for a character that the font lacks.
    pub fn glyph(&self, character: char) -> GlyphId {
        self.face.glyph_index(character).unwrap_or_default()
    }

    /// In ems. A browser finds a missing character in another font, where it may be square.
    pub fn advance(&self, character: char) -> f64 {
        self.ascii_widths.get(character as usize).copied().unwrap_or_else(|| {
            let glyph = self.face.glyph_index(character);
            let units = glyph.and_then(|glyph| self.face.glyph_hor_advance(glyph));
            units.map_or(1.0, |units| f64::from(units) / f64::from(self.face.units_per_em()))
        })
    }

    pub fn width(&self, text: &str) -> f64 {
        TYPE_SIZE * text.chars().map(|c| self.advance(c)).sum::<f64>()
    }

    /// Breaks text into lines no wider than `width`, after a space or punctuation where it can.
    pub fn wrap(&self, text: &str, width: f64) -> Vec<String> {
        let (mut lines, mut used) = (Vec::<String>::new(), 0.0);
        let mut add = |piece: &str| {
            match lines.last_mut() {
                Some(line) if used + self.width(piece.trim_end()) <= width + 0.01 => {
                    line.push_str(piece);
                }
                _ => {
                    lines.push(piece.into());
                    used = 0.0;
                }
            }
            used += self.width(piece);
        };
        for word in text.split_inclusive([' ', ':', ',', '+', '-', '=']) {
            match self.width(word.trim_end()) <= width + 0.01 {
                true => add(word),
                false => word.split_inclusive(|_| true).for_each(&mut add),
            }
        }
        lines.iter().map(|line| line.trim_end().to_owned()).collect()
    }
}

pub fn width(text: &str) -> f64 {
    REGULAR.width(text)
}

pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}
