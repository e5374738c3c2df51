//! A chart with its words, as a page shows it and as the files beside that page.

use std::path::Path;

use maud::{Markup, html};
use somlab_results::{Axis, CHARTS, Error};

use super::layout::titled;
use super::svg::Medium;
use super::{Chart, Drawing, Layout, Levels, Series};
use crate::html::{url_path, write_file};
use crate::page::prose;

/// What a screen of 390 pixels leaves, and a third of a large one.
const NARROW: f64 = 358.0;
const HALF: f64 = 544.0;
const LARGE: f64 = 760.0;
const WHOLE: f64 = 1104.0;

pub struct Figure {
    /// The stem of its file names.
    pub name: String,
    pub title: String,
    /// How to read it, in a line.
    pub guide: String,
    /// What to run next, which has no place in a paper's caption.
    pub advice: Option<String>,
    /// The levels that were picked from axes that it does not show.
    pub held: Levels,
    pub chart: Box<dyn Chart>,
}

impl Figure {
    pub fn new(name: &str, title: &str, guide: &str, chart: impl Chart + 'static) -> Self {
        Self {
            name: name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
            title: title.into(),
            guide: guide.into(),
            advice: None,
            held: Levels::default(),
            chart: Box::new(chart),
        }
    }

    /// Its SVG and its data, each with its path from the page's folder.
    pub fn files(&self) -> [(String, String); 2] {
        let layout = Layout::screen(if self.chart.is_wide() { WHOLE } else { LARGE }, 3);
        let svg = Medium::File.svg(&titled(&self.title, &*self.chart, &layout)).into_string();
        [(self.file("svg"), svg + "\n"), (self.file("csv"), self.chart.data().to_csv())]
    }

    pub fn write_files(&self, folder: &Path) -> Result<(), Error> {
        self.files().iter().try_for_each(|(name, text)| write_file(&folder.join(name), text))
    }

    fn file(&self, extension: &str) -> String {
        format!("{CHARTS}/{}.{extension}", self.name)
    }

    /// Under its title.
    pub fn html(&self) -> Markup {
        self.markup("", Some(&self.title))
    }

    /// `to_folder` leads from the page to the folder of `write_files`.
    pub fn html_without_title(&self, to_folder: &str) -> Markup {
        self.markup(to_folder, None)
    }

    /// Folded away under its title, with what is shown `instead` while it is out of date.
    pub fn folded_html(&self, is_open: bool, instead: &Markup) -> Markup {
        html! {
            details id={ "chart-" (self.name) } open[is_open] {
                summary { (self.title) }
                div.replaceable { (self.markup("", None)) (instead) }
            }
        }
    }

    /// Each panel is a picture of its own, so that they flow to fill any screen. A few panels are
    /// also drawn larger, for a screen that has the room.
    fn markup(&self, to_folder: &str, heading: Option<&str>) -> Markup {
        let narrow = Layout::screen(NARROW, 1);
        let bands = self.chart.bands(&narrow);
        let larger = match self.chart.panels().len() {
            0 | 1 if self.chart.is_wide() => Some(WHOLE),
            0 | 1 => Some(LARGE),
            2..=4 => Some(HALF),
            _ => None,
        };
        let follows = Axis::ALL.into_iter().filter(|&axis| {
            self.held.0.iter().any(|it| it.0 == axis) || bands.iter().any(|it| it.separates(axis))
        });
        let panels = |class: &str, bands: &[Drawing]| {
            html! {
                div.panels.(class) tabindex="0" role="group"
                    aria-label={ (self.title) ". The arrow keys read its values." } {
                    @for band in bands { (Medium::Page.svg(band)) }
                }
            }
        };
        let keys = self.chart.keys(&narrow);
        html! {
            figure.chart data-title=(self.title) data-held=[self.held.to_attribute()]
                data-follows=(Vec::from_iter(follows.map(Axis::column)).join(" ")) {
                @if let Some(heading) = heading { h3 { (heading) } }
                @if !keys.is_empty() {
                    div.legend role="group" aria-label="Show or hide a series" {
                        @for key in &keys {
                            button type="button" aria-pressed="true" value=[&key.series]
                                aria-label=[&key.series] { (Medium::Page.svg(key)) }
                        }
                    }
                }
                @if let Some(width) = larger {
                    @let screen = if width == WHOLE { "wide" } else { "large" };
                    (panels(&format!("if-{screen}"), &self.chart.bands(&Layout::screen(width, 1))))
                    (panels(&format!("unless-{screen}"), &bands))
                } @else {
                    (panels("", &bands))
                }
                figcaption {
                    (prose(&self.guide))
                    @if let Some(advice) = &self.advice { " " (prose(advice)) }
                    p.files {
                        a href={ (to_folder) (url_path(&self.file("svg"))) } { "SVG" }
                        button type="button" data-png={ (self.name) ".png" } { "PNG" }
                        a href={ (to_folder) (url_path(&self.file("csv"))) } { "Data" }
                    }
                }
            }
        }
    }
}

impl Series {
    pub fn marker_html(&self) -> Markup {
        Medium::Page.svg(&self.symbol())
    }

    pub fn css_color(&self) -> String {
        self.color.to_string()
    }
}
