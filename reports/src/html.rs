//! The tables and the contents of a page, and the files beside it.

use std::fs;
use std::path::Path;

use maud::{Markup, html};
use somlab_results::Error;

use crate::chart::text_width;
use crate::page::Page;
use crate::table::{Table, Value};

/// The width of a phone's screen, as `text_width` measures the type of a table.
const PHONE: f64 = 290.0;

/// A page that has charts, and tables to sort.
pub(crate) fn page(title: &str) -> Page {
    Page::new(title).style(include_str!("chart/figure.css")).script(include_str!("chart/figure.js"))
}

/// On a narrow screen, each row of a wide table becomes a card.
pub fn table(table: &Table) -> Markup {
    sortable_table(&table.into())
}

/// As [`table`]. If it has numbers, a reader can sort it by any column.
pub fn sortable_table(table: &Table<Value>) -> Markup {
    let columns = 0..table.header.len();
    let width = |column: usize| {
        let texts = table.column(column).map(|it| &it.text).chain([&table.header[column]]);
        texts.map(|text| text_width(text)).fold(0.0, f64::max) + 16.0
    };
    let is_wide = columns.clone().map(width).sum::<f64>() > PHONE;
    let is_sortable = table.rows.len() > 1 && columns.clone().any(|it| table.is_numeric(it));
    let keys = if is_sortable { table.sort_keys() } else { Vec::new() };
    html! {
        div.scroll {
            table.cards[is_wide] {
                thead { tr { @for name in &table.header { th { (name) } } } }
                tbody {
                    @for (place, row) in table.rows.iter().enumerate() {
                        tr data-order=[keys.get(place)] { @for cell in row { td { (cell.text) } } }
                    }
                }
            }
        }
    }
}

/// Each entry is the `id` of a heading, and its text.
pub(crate) fn contents(entries: &[(String, String)]) -> Markup {
    html! {
        nav #contents {
            h2 { "Contents" }
            ol { @for (id, text) in entries { li { a href={ "#" (id) } { (text) } } } }
        }
    }
}

/// A heading that the contents list, with the way back to them.
pub(crate) fn heading((id, text): &(String, String)) -> Markup {
    html! { div.heading id=(id) { h2 { (text) } a href="#contents" { "Contents" } } }
}

/// The path of a file, as a link spells it.
pub(crate) fn url_path(path: &str) -> String {
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F").replace(':', "%3A")
}

/// Makes the file's folder if need be.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    }
    fs::write(path, contents).map_err(Error::io("write", path))
}

/// Keeps a page of another kind from replacing the report in a results folder.
pub fn refuse_results_folder(folder: &Path) -> Result<(), Error> {
    match folder.join(somlab_results::MANIFEST_FILE).exists() {
        true => {
            Err(Error::invalid(folder, "it holds results and their report; choose another folder"))
        }
        false => Ok(()),
    }
}
