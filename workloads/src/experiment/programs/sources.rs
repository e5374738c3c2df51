//! Digests of a program of the user's. They cover what it is and not where it is, so that shards may
//! keep it in different places.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use somlab_results::{SourceFile, Sources};
use somlab_vm::Dialect;

use crate::job::{Program, Work};
use crate::launch::with_iterations;
use crate::provenance::digest;

/// `folder` is where the program runs.
pub(super) fn sources_of(program: &Program, folder: &Path) -> Sources {
    let mut reader = Reader { folder, seen: HashSet::new(), files: Vec::new() };
    for file in program.class_path.iter().flat_map(|folder| files_in(folder, Dialect::Som)) {
        reader.record(&file);
    }
    let script = if let Work::Script(path) = &program.work { Some(path) } else { None };
    for path in program.load.iter().chain(script) {
        let files = if path.is_dir() { files_in(path, Dialect::St80) } else { vec![path.clone()] };
        for file in files {
            reader.record_with_file_ins(file);
        }
    }
    for named in program.statements().flat_map(|text| named_files(text, &[folder])) {
        reader.record_with_file_ins(named);
    }
    Sources { dialect: program.dialect.to_string(), files: reader.files }
}

/// One digest of the sources and of what is done with them.
pub(super) fn digest_of(program: &Program, sources: &Sources, iterations: u32) -> String {
    let arguments = with_iterations(&program.arguments, iterations);
    let mut contents = format!("{} {:?} {arguments:?}", program.class, program.timing);
    contents.extend(sources.files.iter().map(|file| file.digest.as_str()));
    // A SOM class keeps the digest that stored baselines have for it.
    if program.dialect != Dialect::Som || program.statements().next().is_some() {
        let work = match &program.work {
            Work::Script(_) => "script".into(),
            work => serde_json::to_string(work).expect("only a script has a path"),
        };
        let set_up = program.set_up.as_deref().unwrap_or_default();
        contents += &format!(" {} {} {work} {set_up}", program.dialect, program.load.len());
    }
    digest(contents.as_bytes())
}

struct Reader<'a> {
    folder: &'a Path,
    seen: HashSet<PathBuf>,
    files: Vec<SourceFile>,
}

impl Reader<'_> {
    /// Answers the contents. A file that cannot be read is left for the run to report.
    fn record(&mut self, file: &Path) -> Vec<u8> {
        let Ok(contents) = fs::read(file) else { return Vec::new() };
        let name = file.file_name().unwrap_or_default().to_string_lossy().into();
        self.files.push(SourceFile { name, digest: digest(&contents) });
        contents
    }

    fn record_with_file_ins(&mut self, file: PathBuf) {
        self.seen.extend(file.canonicalize());
        let mut waiting = vec![file];
        while let Some(file) = waiting.pop() {
            let contents = self.record(&file);
            let folders = [self.folder, file.parent().unwrap_or(self.folder)];
            let named = named_files(&String::from_utf8_lossy(&contents), &folders);
            let mut is_new = |it: &PathBuf| it.canonicalize().is_ok_and(|it| self.seen.insert(it));
            waiting.extend(named.into_iter().filter(|it| is_new(it)));
        }
    }
}

/// The `.st` files that string literals in `text` name, as in `FileStream fileIn: 'More.st'`.
fn named_files(text: &str, folders: &[&Path]) -> Vec<PathBuf> {
    let names = text.split('\'').filter(|name| name.ends_with(".st"));
    let paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    paths.filter(|path| path.is_file()).collect()
}

fn files_in(folder: &Path, dialect: Dialect) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && Dialect::of_path(file) == Some(dialect));
    files.sort();
    files
}
