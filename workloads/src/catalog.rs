//! The built-in workloads, embedded from `programs/`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use somlab_vm::Dialect;

use crate::suite;

static PROGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/programs");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workload {
    pub name: String,
    pub class: String,
    pub kind: Kind,
    pub summary: String,
    #[serde(default, rename = "parameter")]
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A whole program, fit to rank systems by.
    Program,
    /// A probe, built to pull dispatch strategies apart.
    Dispatch,
    /// A probe, built to pull collectors apart.
    Gc,
    /// A use of one family of the reflective facilities.
    Reflection,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub name: String,
    pub default: i64,
    pub min: i64,
    pub max: i64,
    pub summary: String,
}

pub fn catalog() -> &'static [Workload] {
    #[derive(Deserialize)]
    struct Catalog {
        workload: Vec<Workload>,
    }
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        toml::from_str(include_str!("../programs/catalog.toml")).expect("the catalog is valid")
    });
    &CATALOG.workload
}

/// A built-in workload or an application of the suite, with its options applied.
pub(crate) struct BuiltIn {
    pub class: String,
    pub parameters: Vec<(String, i64)>,
    /// What it must answer to `checksum` after an iteration, if that is known.
    pub checksum: Option<u64>,
}

/// `None` if there is none of that name.
pub(crate) fn built_in(name: &str, options: &[(&str, &str)]) -> Result<Option<BuiltIn>, String> {
    let Some(workload) = catalog().iter().find(|workload| workload.name == name) else {
        return suite::application(name).map(|application| application.with(options)).transpose();
    };
    let parameters = workload.arguments(options)?;
    Ok(Some(BuiltIn { class: workload.class.clone(), parameters, checksum: None }))
}

pub(crate) fn sources(workload: &str) -> Vec<(String, String)> {
    suite::sources(workload).unwrap_or_else(|| classes_in(&PROGRAMS, workload))
}

/// The `(class name, text)` of a workload's own classes and of those that all beside it share.
pub(crate) fn classes_in(root: &Dir, workload: &str) -> Vec<(String, String)> {
    let folders = [workload, "common"].into_iter().filter_map(|name| root.get_dir(name));
    let class = |file: &include_dir::File| {
        let name = file.path().file_name()?.to_str()?.strip_suffix(".som")?;
        Some((name.to_owned(), file.contents_utf8()?.to_owned()))
    };
    folders.flat_map(Dir::files).filter_map(class).collect()
}

pub(crate) fn integer_in(key: &str, text: &str, range: RangeInclusive<i64>) -> Result<i64, String> {
    let (min, max) = (range.start(), range.end());
    let value = text.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("`{key}` must be an integer from {min} to {max}, not `{text}`"))
}

/// A built-in workload, for a VM that the caller makes.
pub struct Standalone {
    pub sources: Vec<(String, String)>,
    /// Statements to run once, before any of [`ITERATE`].
    pub set_up: String,
}

/// The statements for one iteration. They answer `true` if its check passes.
pub const ITERATE: &str = "MeasuredWorkload iterate";
pub(crate) const CHECKSUM: &str = "MeasuredWorkload checksum";

/// `None` if `spec`, such as `trees:depth=10`, names no built-in workload.
pub fn standalone(spec: &str) -> Result<Option<Standalone>, String> {
    let name = spec.split(':').next().unwrap_or_default().trim();
    if catalog().iter().all(|workload| workload.name != name) && suite::application(name).is_none()
    {
        return Ok(None);
    }
    Ok(built_in(name, &crate::experiment::split(spec)?.1)?.map(|workload| Standalone {
        sources: sources(name),
        set_up: set_up_statements(&workload.class, &workload.parameters, Dialect::Som),
    }))
}

pub(crate) fn set_up_statements(
    class: &str,
    parameters: &[(String, i64)],
    dialect: Dialect,
) -> String {
    let setters: String =
        parameters.iter().map(|(name, value)| format!("w {name}: {value}. ")).collect();
    let bind = if dialect == Dialect::Som { "system global:" } else { "Smalltalk at:" };
    format!("| w | w := {class} new. {setters}w setUp. {bind} #MeasuredWorkload put: w. nil")
}

impl Workload {
    /// A value for every parameter: the one in `options`, or its default.
    pub(crate) fn arguments(&self, options: &[(&str, &str)]) -> Result<Vec<(String, i64)>, String> {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| &*parameter.name).collect();
        if let Some((key, _)) = options.iter().find(|(key, _)| !names.contains(key)) {
            return Err(format!(
                "{} has no parameter `{key}`; it has {}",
                self.name,
                names.join(", ")
            ));
        }
        let argument = |Parameter { name, default, min, max, .. }: &Parameter| {
            let Some((_, text)) = options.iter().find(|(key, _)| key == name) else {
                return Ok((name.clone(), *default));
            };
            Ok((name.clone(), integer_in(name, text, *min..=*max)?))
        };
        self.parameters.iter().map(argument).collect()
    }
}
