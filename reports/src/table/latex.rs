//! Text as LaTeX, and tables in the style of booktabs that fit a given room.

use std::fmt::Write;

use super::{Table, Value};
use crate::chart::{TYPE_SIZE, text_width};

/// Between two columns, in points.
const GAP: f64 = 7.0;
/// A longer word may be broken after its punctuation, or failing that after so many characters.
const LONGEST_WORD: usize = 16;
/// In ems. Numbers wrap before words are given less.
const NARROWEST_PROSE: f64 = 9.0;
const NO_BREAK: char = '\u{A0}';
/// The letters beyond ASCII that pdfLaTeX sets with no package.
const ACCENTED: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž";

/// In points.
#[derive(Clone, Copy)]
pub struct Room {
    pub width: f64,
    pub height: f64,
    pub type_size: f64,
}

/// One table, or as much of one as fits.
pub struct Tabular {
    pub latex: String,
    /// In points, and rather too much than too little.
    pub width: f64,
}

/// Text that LaTeX prints as it is. A character that pdfLaTeX lacks is given by its code.
pub fn latex_text(text: &str) -> String {
    let mut latex = String::new();
    for piece in pieces(text) {
        let mut characters = piece.chars().peekable();
        if !latex.is_empty() && !latex.ends_with([' ', '-']) {
            latex += r"\allowbreak{}";
        } else if latex.ends_with('-') && characters.peek() == Some(&'-') {
            latex += "{}";
        }
        characters.for_each(|character| escape(character, &mut latex));
    }
    latex
}

fn escape(character: char, latex: &mut String) {
    let _ = match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => write!(latex, "\\{character}"),
        // Braces keep a command from taking these as its arguments, and a font from joining them.
        '[' | ']' | '*' | '`' | '\'' => write!(latex, "{{{character}}}"),
        '\\' => latex.write_str(r"\textbackslash{}"),
        '~' => latex.write_str(r"\textasciitilde{}"),
        '^' => latex.write_str(r"\textasciicircum{}"),
        '<' => latex.write_str(r"\textless{}"),
        '>' => latex.write_str(r"\textgreater{}"),
        '|' => latex.write_str(r"\textbar{}"),
        '"' if latex.is_empty() || latex.ends_with([' ', '(']) => latex.write_str("``"),
        '"' => latex.write_str("''"),
        '×' => latex.write_str(r"\ensuremath{\times}"),
        'µ' => latex.write_str(r"\ensuremath{\mu}"),
        '–' => latex.write_str("--"),
        NO_BREAK => latex.write_char('~'),
        _ if character.is_control() => latex.write_char(' '),
        _ if character.is_ascii() || ACCENTED.contains(character) => latex.write_char(character),
        _ => write!(latex, "(U+{:04X})", u32::from(character)),
    };
}

/// The text, cut wherever a line may end.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for word in text.split_inclusive([' ', '-']) {
        if word.contains(NO_BREAK) || word.chars().count() <= LONGEST_WORD {
            pieces.push(word);
            continue;
        }
        for mut rest in word.split_inclusive([':', ',', '=', '/', '+', '_']) {
            while let Some((end, _)) = rest.char_indices().nth(LONGEST_WORD) {
                pieces.push(&rest[..end]);
                rest = &rest[end..];
            }
            pieces.push(rest);
        }
    }
    pieces
}

/// In ems. Computer Modern is among the widest faces that papers use, and this allows for it.
fn ems(text: &str) -> f64 {
    let extra = |character: char| match character {
        'A'..='Z' | '×' | '<' | '>' | '@' | '&' | '#' => 0.2,
        _ if character.is_ascii() || "µ–\u{A0}".contains(character) => 0.0,
        _ if ACCENTED.contains(character) => 0.2,
        _ => 5.0,
    };
    1.08 * text_width(text) / TYPE_SIZE + text.chars().map(extra).sum::<f64>()
}

fn widest_piece(text: &str) -> f64 {
    pieces(text).iter().map(|piece| ems(piece.trim_end())).fold(0.0, f64::max)
}

fn count_lines(text: &str, width: f64) -> usize {
    let (mut lines, mut used) = (1, 0.0);
    for piece in pieces(text) {
        if used > 0.0 && used + ems(piece.trim_end()) > width + 0.001 {
            (lines, used) = (lines + 1, 0.0);
        }
        used += ems(piece);
    }
    lines
}

/// Its heading and then its cells. Widths are in ems.
struct Column {
    texts: Vec<String>,
    is_numeric: bool,
    least: f64,
    of_cells: f64,
    of_all: f64,
}

impl Column {
    fn new(table: &Table<Value>, column: usize) -> Self {
        // A number may part from its interval, and from nothing else.
        let text = |value: &Value| match (value.number, value.text.split_once(']')) {
            (Some(_), Some((figure, rest))) => {
                figure.replace(' ', "\u{A0}").replace("\u{A0}[", " [") + "]" + rest
            }
            (Some(_), None) => value.text.replacen(' ', "\u{A0}", 1),
            (None, _) => value.text.clone(),
        };
        let cells = table.column(column).map(text);
        let texts = Vec::from_iter([table.header[column].clone()].into_iter().chain(cells));
        let most = |texts: &[String], of: fn(&str) -> f64| {
            texts.iter().map(|text| of(text)).fold(0.0, f64::max)
        };
        let least = most(&texts, widest_piece);
        let (of_cells, of_all) = (most(&texts[1..], ems).max(least), most(&texts, ems));
        Self { is_numeric: table.is_numeric(column), texts, least, of_cells, of_all }
    }
}

impl Table<Value> {
    /// Headings wrap first, and then the widest cells. If that is not enough, the columns are shared
    /// among several tables, each of which begins with the first `keys` of them.
    pub fn tabulars(&self, keys: usize, room: Room) -> Vec<Tabular> {
        let all = Vec::from_iter((0..self.header.len()).map(|column| Column::new(self, column)));
        let (keys, others) = all.split_at(keys.min(all.len()));
        let mut groups = vec![Vec::from_iter(keys)];
        for column in others {
            let last = groups.len() - 1;
            let needed = span(groups[last].iter().chain([&column]).map(|it| it.least), room);
            if groups[last].len() > keys.len() && needed > room.width {
                groups.push(Vec::from_iter(keys));
            }
            let last = groups.len() - 1;
            groups[last].push(column);
        }
        groups.iter().flat_map(|columns| by_height(columns, self.rows.len(), room)).collect()
    }
}

/// The points that columns of these widths take.
fn span(widths: impl Iterator<Item = f64>, room: Room) -> f64 {
    widths.map(|width| width * room.type_size + GAP).sum::<f64>() - GAP
}

/// The first choice that fits: nothing wraps; then headings; then words; then numbers too.
fn widths(columns: &[&Column], room: Room) -> Vec<f64> {
    let capped = |cap: f64, numbers_too: bool| {
        let width = |it: &&Column| match numbers_too || !it.is_numeric {
            true => it.of_cells.min(cap).max(it.least),
            false => it.of_cells,
        };
        Vec::from_iter(columns.iter().map(width))
    };
    let caps = (0..=2 * (room.width / room.type_size) as u32).rev().map(|it| f64::from(it) / 2.0);
    let of_words = caps.clone().filter(|&cap| cap >= NARROWEST_PROSE).map(|cap| capped(cap, false));
    let whole = Vec::from_iter(columns.iter().map(|it| it.of_all));
    let mut choices = [whole].into_iter().chain(of_words).chain(caps.map(|cap| capped(cap, true)));
    let fitting = choices.find(|widths| span(widths.iter().copied(), room) <= room.width);
    fitting.unwrap_or_else(|| capped(0.0, true))
}

fn by_height(columns: &[&Column], rows: usize, room: Room) -> Vec<Tabular> {
    let widths = widths(columns, room);
    let height = |line: usize| {
        let cells = columns.iter().zip(&widths);
        let lines = cells.map(|(column, &width)| count_lines(&column.texts[line], width)).max();
        1.2 * room.type_size * lines.unwrap_or(1) as f64
    };
    let (mut chunks, mut used) = (vec![Vec::new()], height(0));
    for line in 1..=rows {
        if used + height(line) > room.height && line > 1 {
            chunks.push(Vec::new());
            used = height(0);
        }
        used += height(line);
        let last = chunks.len() - 1;
        chunks[last].push(line);
    }
    let width = span(widths.iter().copied(), room);
    chunks
        .iter()
        .map(|lines| Tabular { latex: tabular(columns, &widths, lines, room), width })
        .collect()
}

fn tabular(columns: &[&Column], widths: &[f64], lines: &[usize], room: Room) -> String {
    let cells = || {
        columns.iter().zip(widths).map(|(it, &width)| (it, (width < it.of_all).then_some(width)))
    };
    let format = String::from_iter(cells().map(|(column, wrapped)| match wrapped {
        Some(width) => format!("p{{{:.1}pt}}", width * room.type_size),
        None => if column.is_numeric { "r" } else { "l" }.into(),
    }));
    let line = |&line: &usize| {
        let cells = cells().map(|(column, wrapped)| {
            let alignment = match (wrapped, column.is_numeric) {
                (None, _) => "",
                (Some(_), true) => r"\raggedleft ",
                (Some(_), false) => r"\raggedright ",
            };
            alignment.to_owned() + &latex_text(&column.texts[line])
        });
        Vec::from_iter(cells).join(" & ") + " \\tabularnewline\n"
    };
    let (size, half_gap) = (room.type_size, GAP / 2.0);
    format!(
        "% Needs booktabs. With graphicx too, it shrinks to a line that is narrower than {width}pt.\n\
         {{\\fontsize{{{size}}}{{{leading:.1}}}\\selectfont\\setlength\\tabcolsep{{{half_gap}pt}}%\n\
         \\providecommand\\resizebox[3]{{#3}}\\noindent\n\
         \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
         \\begin{{tabular}}{{@{{}}{format}@{{}}}}\n\\toprule\n{header}\\midrule\n{body}\\bottomrule\n\
         \\end{{tabular}}}}}}%\n",
        width = room.width,
        leading = 1.2 * size,
        header = line(&0),
        body = String::from_iter(lines.iter().map(line)),
    )
}
