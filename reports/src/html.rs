//! The charts and tables of a page, and the files beside it.

use std::fs;
use std::path::Path;

use maud::{Markup, PreEscaped, html};
use somlab_results::Error;

use crate::chart::Chart;
use crate::page::Page;
pub(crate) use crate::page::prose;
use crate::table::Table;

pub(crate) fn document(title: &str, body: &Markup) -> String {
    Page::new(title).script(include_str!("chart/figure.js")).render(body)
}

/// A chart whose files are `stem.svg` and `stem.csv`, and the command that measured it.
pub(crate) fn chart(stem: &str, title: &str, svg: &str, guide: &str, command: &str) -> Markup {
    html! {
        figure {
            // plotters has escaped the text inside the SVG.
            div.scroll role="img" aria-label=(title) { (PreEscaped(svg)) }
            figcaption {
                (prose(guide))
                p.files {
                    a href={ (stem) ".svg" } { "SVG" }
                    button type="button" data-png={ (stem) ".png" } { "PNG" }
                    a href={ (stem) ".csv" } { "Data" }
                    code { (command) }
                }
            }
        }
    }
}

pub fn table(table: &Table) -> Markup {
    html! {
        div.scroll {
            table {
                thead { tr { @for name in &table.header { th { (name) } } } }
                tbody { @for row in &table.rows { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

/// Writes the files that [`chart`] links to, and answers the SVG.
pub(crate) fn write_chart(
    folder: &Path,
    stem: &str,
    title: &str,
    chart: &dyn Chart,
) -> Result<String, Error> {
    let svg = chart.to_svg(title);
    write_file(&folder.join(format!("{stem}.svg")), &svg)?;
    write_file(&folder.join(format!("{stem}.csv")), &chart.data().to_csv())?;
    Ok(svg)
}

/// Makes the file's folder if need be.
pub fn write_file(path: &Path, contents: &str) -> Result<(), Error> {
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
