//! A table, and the formats that it is exported in.

mod latex;
mod value;

use std::borrow::Cow;

use somlab_results::as_spreadsheet_text;

pub(crate) use self::latex::{Room, latex_text};
pub use self::value::{NO_VALUE, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table<Cell = String> {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl<Cell: AsRef<str> + Clone> Table<Cell> {
    pub fn with_header<S: ToString>(header: impl IntoIterator<Item = S>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    fn map<Other>(&self, cell: impl Fn(&Cell) -> Other) -> Table<Other> {
        let rows = self.rows.iter().map(|row| row.iter().map(&cell).collect()).collect();
        Table { header: self.header.clone(), rows }
    }

    /// A copy with only the columns that pass `is_kept`.
    pub(crate) fn with_columns(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let kept = Vec::from_iter((0..self.header.len()).filter(|&column| is_kept(column)));
        let narrow = |row: &Vec<Cell>| kept.iter().map(|&column| row[column].clone()).collect();
        let header = kept.iter().map(|&column| self.header[column].clone()).collect();
        Self { header, rows: self.rows.iter().map(narrow).collect() }
    }

    /// A copy without the columns that hold `text` in every row.
    pub(crate) fn without_columns_of(&self, text: &str) -> Self {
        self.with_columns(|column| self.rows.iter().any(|row| row[column].as_ref() != text))
    }

    pub(crate) fn remove_column(&mut self, name: &str) {
        *self = self.with_columns(|column| self.header[column] != name);
    }
}

impl Table {
    pub fn new<S: ToString>(header: impl IntoIterator<Item = S>) -> Self {
        Self::with_header(header)
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.header].into_iter().chain(&self.rows)
    }

    /// Aligned columns, for a terminal.
    pub fn to_text(&self) -> String {
        let width = |column: usize| self.lines().map(|line| line[column].chars().count()).max();
        let widths: Vec<usize> = (0..self.header.len()).filter_map(width).collect();
        let align = |line: &Vec<String>| {
            let cells = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
            cells.collect::<String>().trim_end().to_owned() + "\n"
        };
        self.lines().map(align).collect()
    }

    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in self.lines() {
            let guarded = line.iter().map(|cell| match cell.parse::<f64>() {
                Ok(_) => Cow::from(cell),
                Err(_) => as_spreadsheet_text(cell),
            });
            writer.write_record(guarded.map(Cow::into_owned)).expect("rows match the header");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into()
    }

    pub fn to_markdown(&self) -> String {
        let mut lines = self.lines().map(|line| {
            format!("| {} |\n", Vec::from_iter(line.iter().map(|it| markdown_text(it))).join(" | "))
        });
        let header = lines.next().unwrap_or_default();
        format!("{header}|{}\n{}", "---|".repeat(self.header.len()), lines.collect::<String>())
    }
}

/// Text that Markdown shows as it is, on one line.
pub(crate) fn markdown_text(text: &str) -> String {
    text.chars().map(markdown_character).collect()
}

fn markdown_character(c: char) -> String {
    match c {
        '\\' | '|' | '*' | '_' | '`' | '<' | '>' | '&' | '[' | '~' | '$' => format!("\\{c}"),
        '\n' | '\r' => " ".into(),
        _ => c.to_string(),
    }
}
