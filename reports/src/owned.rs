//! A folder that is written anew each time, and in which the user may keep files too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use somlab_results::Error;

use crate::html::write_file;

/// Lists the files that somlab wrote.
const LIST: &str = ".somlab-files";

/// Replaces what somlab last wrote into `folder`, so that nothing out of date stays beside the new
/// files. It changes nothing if that would overwrite a file that somlab did not write.
pub(crate) fn replace_own_files(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Error> {
    let listed = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let stays_inside = |name: &&str| {
        PathBuf::from(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let earlier = BTreeSet::from_iter(listed.lines().filter(stays_inside));
    let names = Vec::from_iter(files.iter().map(|(name, _)| name.as_str()));
    if let Some(name) = names.iter().find(|it| !earlier.contains(*it) && folder.join(it).exists()) {
        let problem = format!("it holds {name}, which somlab did not write; choose another folder");
        return Err(Error::invalid(folder, problem));
    }
    for name in earlier {
        let _ = fs::remove_file(folder.join(name));
    }
    write_file(&folder.join(LIST), names.join("\n") + "\n")?;
    files.iter().try_for_each(|(name, contents)| write_file(&folder.join(name), contents))
}
