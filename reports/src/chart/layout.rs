//! The room that a chart gets, and how its legend and bands are put together.

use super::Chart;
use super::drawing::{Drawing, HEADING, LEFT, Label, TextStyle};
use super::font::{self, LINE_HEIGHT};

#[derive(Clone, Copy)]
pub struct Layout {
    pub width: f64,
    /// A band with more rows than fit into this is cut into several.
    pub most_height: f64,
    pub most_columns: usize,
    /// Print has no colour to rely on, and leaves titles and notes to its caption.
    pub is_print: bool,
}

impl Layout {
    pub fn screen(width: f64, most_columns: usize) -> Self {
        Self { width, most_height: f64::INFINITY, most_columns, is_print: false }
    }

    /// How many panels of at least `least` stand side by side in `room`, in bands that are even.
    pub(super) fn columns(&self, panels: usize, room: f64, least: f64) -> usize {
        let most = ((room / least) as usize).clamp(1, self.most_columns);
        panels.div_ceil(panels.div_ceil(most).max(1)).max(1)
    }

    /// What stands above a panel, which is one of so many.
    pub(super) fn heading<'a>(&self, title: &'a Label, panels: usize) -> &'a str {
        if self.is_print && panels == 1 { "" } else { &title.text }
    }

    /// An entry of a legend, whose `symbol` is drawn within 14 of the origin.
    pub(super) fn key(&self, mut key: Drawing, name: &str, symbol: Drawing) -> Drawing {
        const SYMBOL_WIDTH: f64 = 34.0;
        let room = (self.width - SYMBOL_WIDTH - 12.0).min(font::width(name));
        key.place((15.0, 1.0 + LINE_HEIGHT / 2.0), symbol);
        let height = key.paragraph((SYMBOL_WIDTH, 1.0), room, name, LEFT);
        Drawing { size: (SYMBOL_WIDTH + room + 12.0, height + 2.0), ..key }
    }
}

/// The height of the tallest heading, when wrapped to `width`.
pub(super) fn heading_height<'a>(headings: impl Iterator<Item = &'a str>, width: f64) -> f64 {
    headings.map(|text| HEADING.height(text, width)).fold(0.0, f64::max) + 3.0
}

/// The chart with its legend, on as many sheets as the layout's height calls for.
pub fn sheets(chart: &dyn Chart, layout: &Layout) -> Vec<Drawing> {
    let legend = || legend(chart.keys(layout), layout.width);
    let most_height = (layout.most_height - legend().size.1).max(layout.most_height / 2.0);
    let mut sheets: Vec<Drawing> = Vec::new();
    for band in chart.bands(&Layout { most_height, ..*layout }) {
        match sheets.last_mut() {
            Some(sheet) if sheet.size.1 + band.size.1 <= layout.most_height => sheet.append(band),
            _ => {
                let mut sheet = legend();
                sheet.append(band);
                sheets.push(sheet);
            }
        }
    }
    sheets
}

/// The whole chart under its title, for a file of its own.
pub(super) fn titled(title: &str, chart: &dyn Chart, layout: &Layout) -> Drawing {
    const MARGIN: f64 = 12.0;
    let mut body = Drawing::default();
    let style = TextStyle { is_bold: true, ..LEFT };
    body.size = (layout.width, body.paragraph((0.0, 0.0), layout.width, title, style) + 8.0);
    sheets(chart, layout).into_iter().for_each(|sheet| body.append(sheet));
    let size = (body.size.0 + 2.0 * MARGIN, body.size.1 + 2.0 * MARGIN);
    let mut whole = Drawing { size, ..Drawing::default() };
    whole.place((MARGIN, MARGIN), body);
    whole
}

fn legend(keys: Vec<Drawing>, width: f64) -> Drawing {
    let (mut legend, mut x, mut y) =
        (Drawing { size: (width, 0.0), ..Drawing::default() }, 0.0, 0.0);
    for key in keys {
        if x + key.size.0 > width + 0.01 {
            (x, y) = (0.0, legend.size.1);
        }
        legend.size.1 = legend.size.1.max(y + key.size.1);
        let corner = (x, y);
        x += key.size.0;
        legend.place(corner, key);
    }
    legend.size.1 += 4.0;
    legend
}
