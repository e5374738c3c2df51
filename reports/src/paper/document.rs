//! The document that includes every file of a paper's folder, and so shows how to.

use std::fmt::Write;

use super::{Format, Paper};
use crate::table::latex_text;

/// LaTeX can keep only so many floats waiting.
const FLOATS_BETWEEN_BREAKS: usize = 24;

pub(super) struct Document {
    latex: String,
    floats: usize,
}

impl Document {
    pub fn new(paper: &Paper, Format { column_width, page_width, .. }: Format) -> Self {
        let gutter = page_width - 2.0 * column_width;
        let (options, columns) = match gutter > 0.0 {
            true => ("[twocolumn]", format!(",columnsep={gutter:.3}pt")),
            false => ("", String::new()),
        };
        let (title, prose) = (latex_text(&paper.title), paper.prose.join("\n\n"));
        let latex = format!(
            "% Compile this with pdflatex, and copy what you need into your paper.\n\
             \\documentclass{options}{{article}}\n\
             \\usepackage[paperwidth={sheet}pt,paperheight=795pt,textwidth={page_width}pt,\
             textheight=700pt,centering{columns}]{{geometry}}\n\
             \\usepackage{{booktabs,graphicx}}\n\
             \\input{{macros}}\n\
             \\sloppy\n\
             \\renewcommand\\topfraction{{1}}\\renewcommand\\dbltopfraction{{1}}\
             \\renewcommand\\textfraction{{0}}\n\
             \\begin{{document}}\n\
             \\section*{{\\raggedright {title}}}\n\n{prose}\n",
            sheet = page_width + 110.0,
        );
        Self { latex, floats: 0 }
    }

    /// `place` counts the earlier pieces of the same table.
    pub fn table(&mut self, file: &str, stem: &str, place: usize, is_wide: bool) {
        let caption = caption("table", stem, place, "");
        self.float("table", is_wide, &format!("{caption}\n\\smallskip\n\\input{{{file}}}"));
    }

    pub fn figure(&mut self, file: &str, stem: &str, place: usize, is_wide: bool) {
        let caption = caption("figure", stem, place, if is_wide { "-page" } else { "-column" });
        self.float("figure", is_wide, &format!("\\includegraphics{{{file}}}\n{caption}"));
    }

    fn float(&mut self, kind: &str, is_wide: bool, body: &str) {
        let star = if is_wide { "*" } else { "" };
        let _ = write!(
            self.latex,
            "\n\\begin{{{kind}{star}}}[tp]\n\\centering\\small\n{body}\n\\end{{{kind}{star}}}\n"
        );
        self.floats += 1;
        if self.floats.is_multiple_of(FLOATS_BETWEEN_BREAKS) {
            self.latex += "\\clearpage\n";
        }
    }

    pub fn finish(self) -> String {
        self.latex + "\n\\end{document}\n"
    }
}

fn caption(kind: &str, stem: &str, place: usize, size: &str) -> String {
    match place {
        0 => format!("\\caption[]{{\\input{{{stem}-caption}}}}\\label{{{stem}{size}}}"),
        _ => format!("\\caption{{This continues {kind}~\\ref{{{stem}{size}}}.}}"),
    }
}
