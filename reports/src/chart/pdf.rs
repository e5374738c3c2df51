//! A drawing as a PDF of one page. It embeds the glyphs that it uses, as publishers require.

use std::collections::BTreeMap;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;

use super::drawing::{Anchor, Drawing, Paint, Point, Shape, TextStyle};
use super::font::{BOLD, Font, REGULAR, TYPE_SIZE};
use crate::page::Color;

const FONT_NAMES: [Name; 2] = [Name(b"Regular"), Name(b"Bold")];
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// `scale` is the size of the drawing's unit, in the points of PDF.
pub fn to_pdf(drawing: &Drawing, scale: f64) -> Vec<u8> {
    let [width, height] = [drawing.size.0, drawing.size.1].map(|it| (it * scale) as f32);
    let mut painter = Painter { content: Content::new(), glyphs: Default::default() };
    painter.content.transform([scale as f32, 0.0, 0.0, -scale as f32, 0.0, height]);
    painter.content.set_line_join(LineJoinStyle::RoundJoin);
    painter.draw(drawing, (0.0, 0.0));

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    // An older pdfTeX warns of anything later.
    pdf.set_version(1, 4);
    let [catalog, pages, page, content] = [(); 4].map(|()| next.bump());
    let used = [&REGULAR, &BOLD].into_iter().zip(&painter.glyphs).zip(FONT_NAMES);
    let used = used.filter(|((_, glyphs), _)| !glyphs.characters.is_empty());
    let fonts = Vec::from_iter(
        used.map(|((font, glyphs), name)| (name, glyphs.embed(font, &mut pdf, &mut next))),
    );
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut page = pdf.page(page);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
    page.resources().fonts().pairs(fonts);
    page.finish();
    pdf.stream(content, &deflated(&painter.content.finish())).filter(Filter::FlateDecode);
    pdf.finish()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec_zlib(bytes, 6)
}

struct Painter {
    content: Content,
    glyphs: [Glyphs; 2],
}

impl Painter {
    fn draw(&mut self, drawing: &Drawing, origin: Point) {
        let at = |(x, y): Point| (hundredths(origin.0 + x), hundredths(origin.1 + y));
        for shape in &drawing.shapes {
            match shape {
                Shape::Group((x, y), part) => self.draw(part, (origin.0 + x, origin.1 + y)),
                Shape::Text(point, text, style) => self.write(at(*point), text, style),
                Shape::Path(lines, paint) => self.paint(paint, |content| {
                    for line in lines {
                        for (place, (x, y)) in line.iter().copied().map(at).enumerate() {
                            if place == 0 {
                                content.move_to(x, y)
                            } else {
                                content.line_to(x, y)
                            };
                        }
                    }
                }),
                Shape::Circle(centre, radius, paint) => self.paint(paint, |content| {
                    // Four Bézier curves, whose handles are this share of the radius.
                    const HANDLE: f32 = 0.5523;
                    let ((x, y), r) = (at(*centre), *radius as f32);
                    content.move_to(x + r, y);
                    for (u, v) in [(r, 0.0), (0.0, r), (-r, 0.0), (0.0, -r)] {
                        let (hu, hv) = (HANDLE * u, HANDLE * v);
                        content.cubic_to(
                            x + u - hv,
                            y + v + hu,
                            x - v + hu,
                            y + u + hv,
                            x - v,
                            y + u,
                        );
                    }
                }),
            }
        }
    }

    fn paint(&mut self, paint: &Paint, outline: impl FnOnce(&mut Content)) {
        let content = &mut self.content;
        if let Some([r, g, b]) = paint.fill.map(channels) {
            content.set_fill_rgb(r, g, b);
        }
        if let Some((color, width)) = paint.stroke {
            let [r, g, b] = channels(color);
            content.set_stroke_rgb(r, g, b).set_line_width(width as f32);
            content.set_dash_pattern(paint.dashes.iter().map(|&dash| dash as f32), 0.0);
        }
        outline(content);
        match (paint.fill, paint.stroke) {
            (Some(_), Some(_)) => content.close_fill_nonzero_and_stroke(),
            (Some(_), None) => content.fill_nonzero(),
            (None, _) => content.stroke(),
        };
    }

    fn write(&mut self, (x, y): (f32, f32), text: &str, style: &TextStyle) {
        let (font, which) = (style.font(), usize::from(style.is_bold));
        let back = font.width(text) as f32
            * match style.anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => 0.5,
                Anchor::End => 1.0,
            };
        // The page is upside down, so text must be turned over again.
        let matrix = match style.is_turned {
            true => [0.0, -1.0, -1.0, 0.0, x, y + back],
            false => [1.0, 0.0, 0.0, -1.0, x - back, y],
        };
        let codes = text.chars().flat_map(|c| self.glyphs[which].code(font, c).to_be_bytes());
        let (codes, [r, g, b]) = (Vec::from_iter(codes), channels(style.color));
        self.content
            .set_fill_rgb(r, g, b)
            .begin_text()
            .set_font(FONT_NAMES[which], TYPE_SIZE as f32);
        self.content.set_text_matrix(matrix).show(Str(&codes)).end_text();
    }
}

fn hundredths(number: f64) -> f32 {
    ((number * 100.0).round() / 100.0) as f32
}

fn channels(color: Color) -> [f32; 3] {
    color.light.map(|channel| f32::from(channel) / 255.0)
}

/// Those of one font that a page uses, numbered afresh.
#[derive(Default)]
struct Glyphs {
    numbers: GlyphRemapper,
    characters: BTreeMap<u16, char>,
}

impl Glyphs {
    fn code(&mut self, font: &Font, character: char) -> u16 {
        let code = self.numbers.remap(font.glyph(character).0);
        self.characters
            .insert(code, if code == 0 { char::REPLACEMENT_CHARACTER } else { character });
        code
    }

    fn embed(&self, font: &Font, pdf: &mut Pdf, next: &mut Ref) -> Ref {
        let [whole, descendant, descriptor, file, to_unicode] = [(); 5].map(|()| next.bump());
        let name = format!("{}+{}", self.tag(), font.name);
        let name = Name(name.as_bytes());
        (pdf.type0_font(whole).base_font(name).encoding_predefined(Name(b"Identity-H")))
            .descendant_font(descendant)
            .to_unicode(to_unicode);

        let mut glyphs = pdf.cid_font(descendant);
        glyphs.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY);
        glyphs.font_descriptor(descriptor).cid_to_gid_map_predefined(Name(b"Identity"));
        let (mut widths, mut map) = (glyphs.widths(), UnicodeCmap::new(Name(b"Custom"), IDENTITY));
        for (&code, &character) in &self.characters {
            widths.consecutive(code, [1000.0 * font.advance(character) as f32]);
            map.pair(code, character);
        }
        widths.finish();
        glyphs.finish();
        pdf.cmap(to_unicode, &map.finish());

        let (face, bounds) = (&font.face, font.face.global_bounding_box());
        let em = |units: i16| 1000.0 * f32::from(units) / f32::from(face.units_per_em());
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(em);
        (pdf.font_descriptor(descriptor).name(name).flags(FontFlags::SYMBOLIC))
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(em(face.ascender()))
            .descent(em(face.descender()))
            .cap_height(em(face.capital_height().unwrap_or(face.ascender())))
            .stem_v(80.0)
            .font_file2(file);
        let subset = subsetter::subset(font.file, 0, &self.numbers).expect("the font is sound");
        (pdf.stream(file, &deflated(&subset)).filter(Filter::FlateDecode))
            .pair(Name(b"Length1"), subset.len() as i32);
        whole
    }

    /// Six capitals that differ between subsets, or a document of several charts could mix them up.
    fn tag(&self) -> String {
        let digest = self.characters.values().fold(0u64, |sum, &c| {
            (sum ^ u64::from(c)).wrapping_mul(0x100_0000_01B3).rotate_left(17)
        });
        (0..6).map(|place| char::from(b'A' + (digest / 26u64.pow(place) % 26) as u8)).collect()
    }
}
