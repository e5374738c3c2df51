//! A page's charts, tables and figures in the forms that a LaTeX paper takes.

mod document;
mod macros;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use somlab_results::Error;

use self::document::Document;
pub(crate) use self::macros::Macros;
use crate::chart::{Figure, Layout, TYPE_SIZE, sheets, to_pdf};
use crate::owned::replace_own_files;
use crate::table::{NO_VALUE, Room, Table, Value, latex_text};

const DOCUMENT: &str = "report.tex";
/// Of a chart or table, in points. It leaves a page room for a long caption.
const MOST_HEIGHT: f64 = 500.0;
/// TeX's point, in those of PDF.
const POINT: f64 = 72.0 / 72.27;
const MOST_NOTES: usize = 12;

/// The measures of the paper, in TeX's points.
#[derive(Clone, Copy)]
pub struct Format {
    pub column_width: f64,
    pub page_width: f64,
    pub type_size: f64,
}

#[derive(Default)]
pub struct Paper {
    pub(crate) title: String,
    /// Each with the sentences that say what was measured.
    pub(crate) figures: Vec<(Figure, String)>,
    pub(crate) tables: Vec<Listing>,
    pub(crate) macros: Macros,
    /// Paragraphs of LaTeX, which take their figures from the macros.
    pub(crate) prose: Vec<String>,
}

/// A table with its words.
pub(crate) struct Listing {
    /// The stem of its file names.
    pub name: String,
    pub title: String,
    pub guide: String,
    pub table: Table<Value>,
    /// Headings for other tools, if those for a reader are not enough.
    pub data_header: Option<Vec<String>>,
}

impl Listing {
    pub fn new(name: &str, title: &str, guide: &str, table: Table<Value>) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            guide: guide.into(),
            table,
            data_header: None,
        }
    }

    /// The columns that vary, and the sentence that has the others.
    fn varying(&self) -> (Table<Value>, String) {
        let table =
            self.table.with_columns(|column| !self.table.column(column).all(Value::is_blank));
        // A row with no result is blank where the others agree, and that is no difference.
        let has_result = |row: &&Vec<Value>| row.iter().any(|it| it.number.is_some());
        let sample = table.rows.iter().find(has_result).or(table.rows.first());
        let varies = |column: usize| {
            let differs = |row: &Vec<Value>| {
                sample.is_some_and(|sample| row[column].text != sample[column].text)
                    && (has_result(&row) || row[column].text != NO_VALUE)
            };
            column == 0 || table.rows.len() == 1 || table.rows.iter().any(differs)
        };
        let constant = (0..table.header.len()).filter(|&column| !varies(column));
        let say =
            |column: usize| Some(format!("{} = {}", table.header[column], sample?[column].text));
        let said = Vec::from_iter(constant.filter_map(say));
        let sentence =
            (!said.is_empty()).then(|| format!(" The same for all: {}.", said.join("; ")));
        (table.with_columns(varies), sentence.unwrap_or_default())
    }

    /// As much of it as varies, for a line of this width and a page of any height.
    pub fn to_latex(&self, width: f64, type_size: f64) -> String {
        let (table, _) = self.varying();
        let room = Room { width, height: f64::INFINITY, type_size };
        let tabulars = table.tabulars(keys(&table), room).into_iter().map(|it| it.latex);
        Vec::from_iter(tabulars).join("\\par\\medskip\n")
    }
}

/// How many leading columns say what a row is about.
fn keys(table: &Table<Value>) -> usize {
    let first_figure = (1..table.header.len()).find(|&column| table.is_numeric(column));
    first_figure.unwrap_or(1)
}

impl Paper {
    /// Answers the path of the document that includes all the other files.
    pub fn write(&self, folder: &Path, format: Format) -> Result<PathBuf, Error> {
        let document = Document::new(self, format);
        let mut files = Files { format, document, stems: HashSet::new(), all: Vec::new() };
        self.tables
            .iter()
            .filter(|it| !it.table.rows.is_empty())
            .for_each(|it| files.add_table(it));
        self.figures.iter().for_each(|(figure, context)| files.add_figure(figure, context));
        files.all.push(("macros.tex".into(), self.macros.to_latex().into()));
        files.all.push((DOCUMENT.into(), files.document.finish().into()));
        replace_own_files(folder, &files.all)?;
        Ok(folder.join(DOCUMENT))
    }
}

struct Files {
    format: Format,
    document: Document,
    stems: HashSet<String>,
    all: Vec<(String, Vec<u8>)>,
}

impl Files {
    /// One that LaTeX can name, and that no other has.
    fn stem(&mut self, folder: &str, name: &str) -> String {
        let mut stem =
            format!("{folder}/{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        while !self.stems.insert(stem.to_lowercase()) {
            stem += "-again";
        }
        stem
    }

    fn add_caption(&mut self, stem: &str, title: &str, text: &str) {
        let stop = if title.ends_with(['.', '?', '!']) { "" } else { "." };
        let caption = latex_text(format!("{title}{stop} {text}").replace('`', "").trim_end());
        self.all.push((format!("{stem}-caption.tex"), format!("{caption}%\n").into()));
    }

    fn add_table(&mut self, listing: &Listing) {
        let (stem, (table, constant)) = (self.stem("tables", &listing.name), listing.varying());
        self.add_caption(&stem, &listing.title, &(listing.guide.clone() + &constant));
        let header = listing.data_header.as_ref().unwrap_or(&listing.table.header).clone();
        let numbers = Table { header, ..listing.table.clone() }.numbers();
        self.all.push((format!("{stem}.csv"), numbers.to_csv().into()));
        let Format { column_width, page_width, type_size } = self.format;
        let room = Room { width: page_width, height: MOST_HEIGHT, type_size };
        for (place, tabular) in table.tabulars(keys(&table), room).into_iter().enumerate() {
            let file = format!("{stem}{}.tex", continuation(place));
            self.document.table(&file, &stem, place, tabular.width > column_width);
            self.all.push((file, tabular.latex.into()));
        }
    }

    fn add_figure(&mut self, figure: &Figure, context: &str) {
        let (stem, data) = (self.stem("figures", &figure.name), figure.chart.data());
        self.add_caption(&stem, &figure.title, &explanation(figure, &data, context));
        self.all.push((format!("{stem}.csv"), data.to_csv().into()));
        let Format { column_width, page_width, type_size } = self.format;
        let unit = type_size / TYPE_SIZE;
        for (size, width) in [("page", page_width), ("column", column_width)] {
            let (width, most_height) = (width / unit, MOST_HEIGHT / unit);
            let layout = Layout { width, most_height, most_columns: 4, is_print: true };
            for (place, sheet) in sheets(&*figure.chart, &layout).iter().enumerate() {
                let file = format!("{stem}-{size}{}.pdf", continuation(place));
                self.document.figure(&file, &stem, place, size == "page");
                self.all.push((file, to_pdf(sheet, unit * POINT)));
            }
        }
    }
}

fn continuation(place: usize) -> String {
    if place == 0 { String::new() } else { format!("-continued-{place}") }
}

/// All that a caption says after the title.
fn explanation(figure: &Figure, data: &Table, context: &str) -> String {
    let mut sentences = vec![figure.guide.clone()];
    let low = data.header.iter().position(|name| name == "low");
    if !figure.guide.contains("interval") {
        sentences.push(
            match low.is_some_and(|low| data.rows.iter().any(|it| !it[low].is_empty())) {
                true => "Intervals are 95%, each on its own.".into(),
                false => "These values have no intervals.".into(),
            },
        );
    }
    if let [only] = figure.chart.panels()[..]
        && !only.text.is_empty()
    {
        sentences.push(format!("Shown: {}.", only.text));
    }
    let mut notes = figure.chart.notes();
    if notes.len() > MOST_NOTES {
        let more = notes.split_off(MOST_NOTES).len();
        notes.push(format!("and {more} more"));
    }
    sentences.extend((!notes.is_empty()).then(|| format!("Not drawn: {}.", notes.join("; "))));
    sentences.push(context.into());
    sentences.join(" ")
}
