//! The two languages that the VM runs.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

/// The language of a run: its class library, and what its arithmetic and literals mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    #[default]
    Som,
    /// Smalltalk-80.
    St80,
}

impl Dialect {
    pub const NAMES: [&str; 2] = ["som", "st80"];

    /// The dialect that a file's extension implies. A folder of `.st` files is a package, and so is one
    /// whose name ends in `.package`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let Ok(entries) = path.read_dir() else { return Self::of_extension(path) };
        if path.extension().is_some_and(|end| end == "package") {
            return Some(Self::St80);
        }
        let mut dialects = entries.flatten().filter_map(|entry| Self::of_extension(&entry.path()));
        dialects.find(|&dialect| dialect == Self::St80)
    }

    pub(crate) fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "som" => Some(Self::Som),
            // A change set is a file-out too.
            "st" | "cs" => Some(Self::St80),
            _ => None,
        }
    }
}

impl Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        [Self::Som, Self::St80]
            .into_iter()
            .find(|dialect| name.eq_ignore_ascii_case(&dialect.to_string()))
            .ok_or_else(|| {
                format!("unknown dialect `{name}`; the valid ones are {}", Self::NAMES.join(", "))
            })
    }
}
