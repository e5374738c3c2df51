//! What a `[[program]]` table asks for.

use std::path::{Path, PathBuf};

use somlab_vm::{Dialect, Vm};
use toml::Spanned;

use super::{is_identifier, locate};
use crate::driver::Expected;
use crate::experiment::file::{Mistake, ProgramTable};
use crate::job::{Program, Tests, Timing, Work};

impl ProgramTable {
    pub(super) fn program(&self, folder: &Path) -> Result<Program, Mistake> {
        let file = self.file.as_ref().map(|file| self.locate_file(file, folder)).transpose()?;
        let class_file = file.as_ref().filter(|file| !is_st80(file));
        let mut class_path = Vec::from_iter(class_file.and_then(|it| Some(it.parent()?.into())));
        for entry in &self.class_path {
            class_path.push(locate(entry, folder, "folder", Path::is_dir)?);
        }
        let load = self.load.iter().map(|path| locate_st80(path, folder));
        let mut load = load.collect::<Result<Vec<_>, _>>()?;

        let named = self.named_work(folder)?;
        let timing = self.timing(named.is_some() || file.as_ref().is_some_and(|it| it.is_dir()))?;
        let is_named = named.is_some();
        let work = match (named, &file) {
            (Some(work), _) => work,
            (None, Some(package)) if package.is_dir() => Work::Tests(Tests::default()),
            (None, Some(script)) if is_st80(script) && timing != Timing::Iterate => {
                Work::Script(script.clone())
            }
            (None, Some(_)) => Work::Class,
            (None, None) => {
                let problem = "a program needs `file`, `class`, `expression`, `script` or `tests`";
                return Err(Mistake::at(&self.name, problem));
            }
        };
        let is_run_itself = !is_named && matches!(work, Work::Script(_));
        load.extend(file.clone().filter(|file| is_st80(file) && !is_run_itself));

        let needs_st80 = !load.is_empty() || matches!(work, Work::Script(_) | Work::Tests(_));
        let dialect = self.dialect(needs_st80)?;
        if let (Dialect::Som, Timing::Iterate, [first, ..]) = (dialect, timing, &self.arguments[..])
        {
            let problem = "a SOM program with timing = \"iterate\" takes no arguments";
            return Err(Mistake::at(first, problem));
        }
        Ok(Program {
            class: if matches!(work, Work::Class) { self.class()? } else { String::new() },
            file: file.unwrap_or_default(),
            class_path,
            timing,
            arguments: self.arguments.iter().map(|text| text.get_ref().clone()).collect(),
            dialect,
            load,
            set_up: self.set_up.clone(),
            work,
            ..Program::default()
        })
    }

    fn locate_file(&self, file: &Spanned<PathBuf>, folder: &Path) -> Result<PathBuf, Mistake> {
        let located = locate(file, folder, "file", Path::exists)?;
        match Dialect::of_path(&located) {
            Some(_) => Ok(located),
            None => Err(Mistake::at(
                file,
                "this must be a file named ClassName.som, an .st file, or a folder of Tonel files",
            )),
        }
    }

    /// What an iteration does, if a key says so.
    fn named_work(&self, folder: &Path) -> Result<Option<Work>, Mistake> {
        if let (Some(expect), None) = (&self.expect, &self.expression) {
            return Err(Mistake::at(expect, "this needs `expression`"));
        }
        let expected =
            self.expect.as_ref().map_or(Expected::Boolean(true), |it| it.get_ref().clone());
        let mut all = Vec::new();
        all.extend(self.class.as_ref().map(|class| (class.span(), Work::Class)));
        all.extend(self.expression.as_ref().map(|text| {
            (text.span(), Work::Expression { statements: text.get_ref().clone(), expected })
        }));
        if let Some(script) = &self.script {
            all.push((script.span(), Work::Script(locate_st80(script, folder)?)));
        }
        all.extend(self.tests.as_ref().map(|it| (it.span(), Work::Tests(it.get_ref().clone()))));
        if let Some((span, _)) = all.get(1) {
            let problem = "give only one of `class`, `expression`, `script` and `tests`".into();
            return Err(Mistake { span: span.clone(), problem });
        }
        Ok(all.pop().map(|(_, work)| work))
    }

    fn timing(&self, must_iterate: bool) -> Result<Timing, Mistake> {
        match &self.timing {
            Some(key) if must_iterate && *key.get_ref() != Timing::Iterate => Err(Mistake::at(
                key,
                "a package, `class`, `expression`, `script` and `tests` have timing = \"iterate\"",
            )),
            Some(key) => Ok(*key.get_ref()),
            None => Ok(if must_iterate { Timing::Iterate } else { Timing::Whole }),
        }
    }

    fn dialect(&self, needs_st80: bool) -> Result<Dialect, Mistake> {
        let Some(key) = &self.dialect else {
            return Ok(if needs_st80 { Dialect::St80 } else { Dialect::Som });
        };
        match key.get_ref().parse().map_err(|problem| Mistake::at(key, problem))? {
            Dialect::Som if needs_st80 => {
                Err(Mistake::at(key, ".st files, packages and `tests` need the dialect st80"))
            }
            dialect => Ok(dialect),
        }
    }

    /// The one that `class` names, or else the one that the file is named after.
    fn class(&self) -> Result<String, Mistake> {
        if let Some(class) = &self.class {
            let name = Some(class.get_ref().clone()).filter(|name| is_identifier(name));
            return name.ok_or(Mistake::at(class, "this must be the name of a class"));
        }
        let file = self.file.as_ref().expect("only `class` and `file` ask for a class");
        let name = file.get_ref().file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let class = Vm::without_class_extension(name).or_else(|| Some(name.rsplit_once('.')?.0));
        let class = class.filter(|class| is_identifier(class)).map(String::from);
        class.ok_or(Mistake::at(file, "the file must be named after its class"))
    }
}

fn is_st80(path: &Path) -> bool {
    Dialect::of_path(path) == Some(Dialect::St80)
}

fn locate_st80(path: &Spanned<PathBuf>, folder: &Path) -> Result<PathBuf, Mistake> {
    let located = locate(path, folder, "file or folder", Path::exists)?;
    let problem = format!(
        "{} is neither an .st file nor a folder of Tonel files; .som files go on the class path",
        path.get_ref().display()
    );
    if is_st80(&located) { Ok(located) } else { Err(Mistake::at(path, problem)) }
}
