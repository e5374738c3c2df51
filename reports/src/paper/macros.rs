//! LaTeX commands for the figures that prose quotes, so that measuring again updates the prose.

use std::collections::HashSet;

use crate::stats::Estimate;
use crate::table::latex_text;
use crate::units::Unit;

const DIGITS: [&str; 10] =
    ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

#[derive(Default)]
pub(crate) struct Macros {
    names: HashSet<String>,
    definitions: String,
}

impl Macros {
    /// Names a command after `words`, and answers how to use it.
    pub fn define(&mut self, words: &str, text: &str) -> String {
        let mut name = format!("\\somlab{}", letters(words));
        while !self.names.insert(name.clone()) {
            name += "Again";
        }
        self.definitions += &format!("\\newcommand{{{name}}}{{{}}}\n", latex_text(text));
        name + "{}"
    }

    /// Defines the value, and its interval whole and by its ends. Answers how to use the first two.
    pub fn estimate(
        &mut self,
        words: &str,
        it: Estimate,
        unit: Unit,
        boundaries: &[f64],
    ) -> String {
        let unbroken = |text: &str| text.replace(' ', "\u{A0}");
        let (value, interval) = unit.format_apart(it, boundaries);
        let value = self.define(words, &unbroken(&value));
        let Some(interval) = interval else { return value };
        let (_, suffix) = unit.magnitude(it.value);
        for (name, end) in ["low", "high"].iter().zip(interval.trim_matches(['[', ']']).split(", "))
        {
            self.define(&format!("{words} {name}"), &unbroken(&format!("{end}{suffix}")));
        }
        format!("{value} {}", self.define(&format!("{words} interval"), &unbroken(&interval)))
    }

    pub(super) fn to_latex(&self) -> String {
        format!("% The report's figures, rounded as it rounds them.\n{}", self.definitions)
    }
}

/// A command's name has letters alone: `gc 1.5x` becomes `GcOnePointFiveX`.
fn letters(words: &str) -> String {
    let (mut name, mut last) = (String::new(), ' ');
    for character in words.chars() {
        match character {
            '0'..='9' => name += DIGITS[character as usize - '0' as usize],
            '.' if last.is_ascii_digit() => name += "Point",
            'a'..='z' | 'A'..='Z' if last.is_ascii_alphabetic() => name.push(character),
            'a'..='z' | 'A'..='Z' => name.push(character.to_ascii_uppercase()),
            _ => {}
        }
        last = character;
    }
    name
}
