//! What all pages share. A page is one file, and needs no network.

mod color;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

pub use color::Color;

/// All of a page but its body. `page.css` names the colours, which follow dark mode.
#[must_use]
pub struct Page {
    title: String,
    back: Option<(String, String)>,
    styles: Vec<&'static str>,
    scripts: Vec<&'static str>,
    data: Vec<(&'static str, String)>,
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            back: None,
            styles: vec![include_str!("page.css")],
            scripts: vec![include_str!("page.js"), include_str!("table.js")],
            data: Vec::new(),
        }
    }

    /// A link above the title to the page that leads to this one.
    pub fn back(self, href: &str, label: &str) -> Self {
        Self { back: Some((href.into(), label.into())), ..self }
    }

    pub fn style(mut self, css: &'static str) -> Self {
        self.styles.push(css);
        self
    }

    /// A page's scripts are joined into one module, so each comes after those that it imports.
    /// An `import` takes one line, and renames nothing.
    pub fn script(mut self, module: &'static str) -> Self {
        assert!(!module.contains("</script") && !module.contains("<!--"), "it would end its tag");
        self.scripts.push(module);
        self
    }

    /// A value for the scripts to read with `pageData(id)`. It may hold users' text.
    pub fn data(mut self, id: &'static str, value: &impl Serialize) -> Self {
        let json = serde_json::to_string(value).expect("a page's data has strings for keys");
        self.data.push((id, json.replace('<', "\\u003c")));
        self
    }

    pub fn render(&self, body: &Markup) -> String {
        let lines = self.scripts.iter().flat_map(|module| module.lines());
        let module = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(self.styles.concat())) }
                }
                body {
                    header {
                        @if let Some((href, label)) = &self.back { a.back href=(href) { (label) } }
                        h1 { (self.title) }
                    }
                    main { (body) }
                    @for (id, json) in &self.data {
                        script type="application/json" id=(id) { (PreEscaped(json)) }
                    }
                    script type="module" { (PreEscaped(module)) }
                }
            }
        };
        page.into_string()
    }
}

/// Text in which backquotes set off what a reader would type.
pub fn prose(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! {
        @for (place, piece) in text.split('`').enumerate() {
            @if place % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}
