//! The user's own programs, and the outside VMs that run them.

mod outside;
mod sources;
mod table;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use somlab_results::Sources;
use somlab_vm::Dialect;
use toml::Spanned;

pub(super) use self::outside::OutsideVm;
use self::sources::{digest_of, sources_of};
use super::file::{ExperimentFile, Mistake, ProgramTable, label};
use super::sweep;
use crate::catalog::{BuiltIn, built_in, catalog};
use crate::job::{Program, Timing, Work};
use crate::launch::ITERATIONS;
use crate::suite::{self, suite};

/// Every program that an experiment can name.
#[derive(Default)]
pub(super) struct Programs {
    own: Vec<(String, Program)>,
    /// How many of those have a table. The rest are paths in a list of workloads.
    tables: usize,
    /// A digest of each program of the user's.
    pub inputs: BTreeMap<String, String>,
    pub sources: BTreeMap<String, Sources>,
}

impl Programs {
    pub fn new(file: &ExperimentFile, folder: &Path, iterations: u32) -> Result<Self, Mistake> {
        let mut programs = Self { tables: file.program.len(), ..Self::default() };
        for table in &file.program {
            programs.add(table, folder, iterations)?;
        }
        let lists = file.parts().into_iter().filter_map(|part| part.workloads);
        for entry in lists.flat_map(Spanned::into_inner) {
            // A bad pattern is reported with the rest of its list.
            for path in sweep::expand(entry.get_ref().trim()).unwrap_or_default() {
                if programs.is_new_path(&path, folder) {
                    let table = ProgramTable::of_path(Spanned::new(entry.span(), path), &file.load);
                    programs.add(&table, folder, iterations)?;
                }
            }
        }
        match file.load.first().filter(|_| programs.own.is_empty()) {
            Some(path) => {
                Err(Mistake::at(path, "--load needs a program that is named by its path"))
            }
            None => Ok(programs),
        }
    }

    fn add(&mut self, table: &ProgramTable, folder: &Path, iterations: u32) -> Result<(), Mistake> {
        let name = label(&table.name)?;
        if name.contains([':', '{', '}']) {
            return Err(Mistake::at(&table.name, "a name cannot hold `:`, `{` or `}`"));
        }
        if name == super::ALL || self.all_names().any(|taken| taken == name) {
            return Err(Mistake::at(&table.name, format!("the name `{name}` is taken")));
        }
        let program = table.program(folder)?;
        let sources = sources_of(&program, folder);
        self.inputs.insert(format!("program {name}"), digest_of(&program, &sources, iterations));
        self.sources.insert(name.clone(), sources);
        self.own.push((name, program));
        Ok(())
    }

    /// A name comes first, so a folder that has a workload's name must be written `./name`.
    fn is_new_path(&self, entry: &str, folder: &Path) -> bool {
        let names = self.all_names().chain([super::ALL]).chain(suite_names());
        let is_name = entry.contains(':') || names.into_iter().any(|name| name == entry);
        let is_folder = entry.contains('/') && folder.join(entry).is_dir();
        !is_name && (is_folder || Dialect::of_path(&folder.join(entry)).is_some())
    }

    fn all_names(&self) -> impl Iterator<Item = &str> {
        let built_in = catalog().iter().map(|workload| &*workload.name);
        built_in.chain(self.own.iter().map(|(name, _)| &**name))
    }

    /// The programs that another VM could run: it has neither our workloads nor our `iterate`.
    pub fn portable_names(&self) -> Vec<String> {
        let portable = self.own.iter().filter(|(_, program)| program.timing != Timing::Iterate);
        portable.map(|(name, _)| name.clone()).collect()
    }

    /// The user's programs if there are any, else the built-in ones.
    pub fn default_names(&self) -> Vec<String> {
        let (skipped, taken) =
            if self.tables == 0 { (0, catalog().len()) } else { (catalog().len(), self.tables) };
        self.all_names().skip(skipped).take(taken).map(String::from).collect()
    }

    /// The levels that an entry stands for. A program of the user's comes before the suite.
    pub fn expand(&self, entry: String) -> Vec<String> {
        let is_own =
            self.own.iter().any(|(own, _)| entry.split(':').next().map(str::trim) == Some(own));
        if is_own { vec![entry] } else { suite::expand(entry) }
    }

    /// The program that a level of the workload axis stands for.
    pub fn find(&self, level: &str) -> Result<Program, String> {
        let (name, options) = sweep::split(level)?;
        let Some((_, program)) = self.own.iter().find(|(own, _)| own == name) else {
            let Some(BuiltIn { class, parameters, checksum }) = built_in(name, &options)? else {
                let names: Vec<&str> = self.all_names().chain(suite_names()).collect();
                return Err(format!("unknown workload `{name}`; there are {}", names.join(", ")));
            };
            return Ok(Program {
                class,
                embedded: Some(name.into()),
                timing: Timing::Iterate,
                parameters,
                checksum,
                ..Program::default()
            });
        };
        let mut program = program.clone();
        for (key, value) in options {
            set(&mut program, key, value)?;
        }
        let is_unset = |argument: &&String| {
            let argument = argument.replace(ITERATIONS, "");
            argument.contains('{') && argument.contains('}')
        };
        match program.arguments.iter().find(is_unset) {
            Some(unset) => {
                Err(format!("the argument `{unset}` needs a value: write {name}:KEY=VALUE"))
            }
            None => Ok(program),
        }
    }
}

fn suite_names<'a>() -> impl Iterator<Item = &'a str> {
    ["suite"].into_iter().chain(suite().iter().map(|application| &*application.name))
}

fn set(program: &mut Program, key: &str, value: &str) -> Result<(), String> {
    let placeholder = format!("{{{key}}}");
    let iterates_a_class = program.iterates_a_class();
    let mut texts = Vec::from_iter(program.arguments.iter_mut().chain(&mut program.set_up));
    match &mut program.work {
        Work::Expression { statements, .. } => texts.push(statements),
        Work::Tests(tests) => texts.extend(&mut tests.only),
        Work::Class | Work::Script(_) => {}
    }
    texts.retain(|text| text.contains(&placeholder));
    if texts.is_empty() && iterates_a_class {
        let number = value.parse().ok().filter(|_| is_identifier(key));
        let number = number.ok_or(format!("`{key}={value}` must be a selector and an integer"))?;
        program.parameters.push((key.into(), number));
        return Ok(());
    }
    if texts.is_empty() {
        return Err(format!("the program's arguments and statements hold no {placeholder}"));
    }
    for text in texts {
        *text = text.replace(&placeholder, value);
    }
    Ok(())
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn locate(
    path: &Spanned<PathBuf>,
    folder: &Path,
    what: &str,
    is_right: fn(&Path) -> bool,
) -> Result<PathBuf, Mistake> {
    let located = folder.join(path.get_ref());
    if !is_right(&located) || located.to_str().is_none() {
        return Err(Mistake::at(path, format!("there is no {what} {}", located.display())));
    }
    Ok(located)
}

pub(super) fn find_on_path(command: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(command))
        .find(|path| path.is_file())
}
