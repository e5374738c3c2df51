//! Reads files and folders, with errors that name them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::base::Error;
use crate::syntax::read_text;

pub(super) fn refuse(path: &Path, why: impl Display) -> Error {
    Error::Source(format!("{}: {why}", path.display()))
}

pub(super) fn read(file: &Path) -> Result<String, Error> {
    read_text(file).map_err(|why| refuse(file, why))
}

/// In order.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|why| refuse(folder, why))?;
    paths.sort();
    Ok(paths)
}
