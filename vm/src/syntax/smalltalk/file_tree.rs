//! A package in FileTree format, which Pharo had before Tonel: a folder for each class, and a file for each method.

use std::path::Path;

use serde_json::Value;

use super::folder::{entries, read, refuse};
use super::items::{Script, Step};
use super::tonel::parse_tonel;
use crate::base::{Error, Symbols};
use crate::syntax::parser::Parser;
use crate::syntax::{Name, Notation, Source};

/// Its key for each property of a class, with Tonel's.
const KEYS: [(&str, &str); 10] = [
    ("name", "name"),
    ("super", "superclass"),
    ("type", "type"),
    ("instvars", "instVars"),
    ("classinstvars", "classInstVars"),
    ("classvars", "classVars"),
    ("pools", "pools"),
    ("category", "category"),
    ("traitcomposition", "traits"),
    ("classtraitcomposition", "classTraits"),
];

/// Takes a folder `Name.class`, `Name.trait` or `Name.extension`. Any other holds nothing.
pub(super) fn read_class_folder(folder: &Path, symbols: &mut Symbols) -> Result<Script, Error> {
    let kind = match folder.extension().and_then(|end| end.to_str()) {
        Some("class") => "Class",
        Some("trait") => "Trait",
        Some("extension") => "Extension",
        _ => return Ok(Script::default()),
    };
    let path = folder.join("properties.json");
    let properties: Value = serde_json::from_str(read(&path)?.trim_start_matches('\u{feff}'))
        .map_err(|why| refuse(&path, why))?;
    let comment = read(&folder.join("README.md")).unwrap_or_default().replace('"', "\"\"");
    let pairs = KEYS.map(|(own, tonel)| format!("#{tonel} : [ {} ]", quoted(&properties[own])));
    let header = format!("\"{comment}\" {kind} {{ {} }}", pairs.join(", "));
    let source = Source::smalltalk(path.display().to_string(), &header, Notation::TONEL);
    let mut script = parse_tonel(&source, symbols)?;

    let name = properties["name"].as_str().ok_or_else(|| refuse(&path, "this has no name"))?;
    let class = Some(Name { symbol: symbols.intern(name), position: 0 });
    for (side, side_name) in ["instance", "class"].into_iter().enumerate() {
        let side_folder = folder.join(side_name);
        for file in if side_folder.is_dir() { entries(&side_folder)? } else { Vec::new() } {
            if file.extension().is_none_or(|end| end != "st") {
                continue;
            }
            let source =
                Source::smalltalk(file.display().to_string(), &read(&file)?, Notation::TONEL);
            let (mut parser, mut methods) =
                (Parser::new(&source, symbols), [Vec::new(), Vec::new()]);
            let first_line = source.text.split('\n').next().unwrap_or_default();
            let category = Some(first_line.trim().to_owned());
            parser.go_to(first_line.len());
            methods[side].push(parser.bare_method()?);
            parser.expect_end()?;
            parser.push(class, Step::AddMethods { methods, category, is_conditional: false });
            script.append(parser.into_script());
        }
    }
    Ok(script)
}

fn quoted(value: &Value) -> String {
    match value {
        Value::String(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Array(all) => all.iter().map(quoted).collect::<Vec<_>>().join(", "),
        _ => String::new(),
    }
}
