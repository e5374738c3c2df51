//! A table of text, and the formats that it is exported in.

use std::borrow::Cow;

use somlab_results::as_spreadsheet_text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<S: ToString>(header: impl IntoIterator<Item = S>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.header].into_iter().chain(&self.rows)
    }

    /// A copy without the columns that hold `text` in every row.
    pub(crate) fn without_columns_of(&self, text: &str) -> Self {
        let says_more = |&column: &usize| self.rows.iter().any(|row| row[column] != text);
        let kept = Vec::from_iter((0..self.header.len()).filter(says_more));
        let narrow = |line: &Vec<String>| kept.iter().map(|&column| line[column].clone()).collect();
        Self { header: narrow(&self.header), rows: self.rows.iter().map(narrow).collect() }
    }

    pub(crate) fn remove_column(&mut self, name: &str) {
        if let Some(column) = self.header.iter().position(|it| it == name) {
            for line in [&mut self.header].into_iter().chain(&mut self.rows) {
                line.remove(column);
            }
        }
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
        let mut lines = self.joined(" | ", markdown_character).map(|line| format!("| {line} |\n"));
        let header = lines.next().unwrap_or_default();
        format!("{header}|{}\n{}", "---|".repeat(self.header.len()), lines.collect::<String>())
    }

    /// A `tabular` that needs no package.
    pub fn to_latex(&self) -> String {
        let escape = |c: char| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            // Braces keep `\\` on the line before from taking these as its arguments.
            '[' | '*' => format!("{{{c}}}"),
            '\\' => r"\textbackslash{}".into(),
            '~' => r"\textasciitilde{}".into(),
            '^' => r"\textasciicircum{}".into(),
            '<' => r"\textless{}".into(),
            '>' => r"\textgreater{}".into(),
            '|' => r"\textbar{}".into(),
            '×' => r"$\times$".into(),
            'µ' => r"$\mu$".into(),
            '–' => "--".into(),
            _ => c.to_string(),
        };
        let mut lines = self.joined(" & ", escape).map(|line| format!("{line} \\\\\n"));
        let header = lines.next().unwrap_or_default();
        format!(
            "\\begin{{tabular}}{{{}}}\n\\hline\n{header}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            "l".repeat(self.header.len()),
            lines.collect::<String>()
        )
    }

    fn joined(&self, separator: &str, escape: fn(char) -> String) -> impl Iterator<Item = String> {
        let escaped = move |cell: &String| cell.chars().map(escape).collect::<String>();
        self.lines().map(move |line| line.iter().map(escaped).collect::<Vec<_>>().join(separator))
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
