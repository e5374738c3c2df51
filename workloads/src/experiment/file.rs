//! An experiment as the user wrote it.

use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::driver::Expected;
use crate::job::{Tests, Timing};

pub(super) type Text = Spanned<String>;
pub(super) type List = Option<Spanned<Vec<Text>>>;

/// A mistake, and the bytes of the file that hold it.
pub(super) struct Mistake {
    pub span: Range<usize>,
    pub problem: String,
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, problem: impl ToString) -> Self {
        Self { span: place.span(), problem: problem.to_string() }
    }
}

/// The keys of a part appear twice because serde's `flatten` loses both spans and unknown keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ExperimentFile {
    pub title: Option<Text>,
    pub workloads: List,
    pub dispatch: List,
    pub gc: List,
    pub heap: List,
    pub tier: List,
    pub disable: List,
    pub heap_baseline: Option<Text>,
    pub invocations: Option<Spanned<u32>>,
    pub max_invocations: Option<Spanned<u32>>,
    pub precision: Option<Spanned<f64>>,
    pub budget_seconds: Option<Spanned<f64>>,
    pub iterations: Option<Spanned<u32>>,
    pub warmup: Option<Spanned<u32>>,
    pub timeout_seconds: Option<Spanned<f64>>,
    pub counts: Option<bool>,
    pub instructions: Option<Spanned<bool>>,
    pub profile: bool,
    pub margin: Option<Spanned<f64>>,
    pub fold_alike: Option<Spanned<bool>>,
    pub seed: Option<u64>,
    pub part: Vec<PartTable>,
    pub program: Vec<ProgramTable>,
    pub vm: Vec<VmTable>,
    /// From the command line: what to load before each workload that is a path.
    #[serde(skip)]
    pub load: Vec<Spanned<PathBuf>>,
    /// For `somlab reproduce` to read.
    #[serde(rename = "claim")]
    pub _claim: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PartTable {
    pub title: Option<Text>,
    pub workloads: List,
    pub dispatch: List,
    pub gc: List,
    pub heap: List,
    pub tier: List,
    pub disable: List,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProgramTable {
    pub name: Text,
    pub file: Option<Spanned<PathBuf>>,
    pub dialect: Option<Text>,
    #[serde(default)]
    pub load: Vec<Spanned<PathBuf>>,
    pub set_up: Option<String>,
    pub class: Option<Text>,
    pub expression: Option<Text>,
    pub expect: Option<Spanned<Expected>>,
    pub script: Option<Spanned<PathBuf>>,
    pub tests: Option<Spanned<Tests>>,
    #[serde(default)]
    pub class_path: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    pub arguments: Vec<Text>,
    pub timing: Option<Spanned<Timing>>,
}

impl ProgramTable {
    /// What a path stands for in a list of workloads.
    pub fn of_path(path: Text, load: &[Spanned<PathBuf>]) -> Self {
        Self {
            file: Some(Spanned::new(path.span(), path.get_ref().into())),
            name: path,
            dialect: None,
            load: load.to_vec(),
            set_up: None,
            class: None,
            expression: None,
            expect: None,
            script: None,
            tests: None,
            class_path: Vec::new(),
            arguments: Vec::new(),
            timing: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VmTable {
    pub name: Text,
    pub command: Spanned<Vec<Text>>,
    pub directory: Option<Spanned<PathBuf>>,
    pub programs: List,
    #[serde(default)]
    pub ignore_lines: Vec<Text>,
}

impl ExperimentFile {
    /// Each `[[part]]`, with the top-level lists for those it lacks; or else the top level alone.
    pub fn parts(&self) -> Vec<PartTable> {
        let inherit = |part: &PartTable| PartTable {
            title: part.title.clone().or(self.title.clone()),
            workloads: part.workloads.clone().or(self.workloads.clone()),
            dispatch: part.dispatch.clone().or(self.dispatch.clone()),
            gc: part.gc.clone().or(self.gc.clone()),
            heap: part.heap.clone().or(self.heap.clone()),
            tier: part.tier.clone().or(self.tier.clone()),
            disable: part.disable.clone().or(self.disable.clone()),
        };
        match &self.part[..] {
            [] => vec![inherit(&PartTable::default())],
            parts => parts.iter().map(inherit).collect(),
        }
    }
}

/// Text that can stand in a table cell or on a chart.
pub(super) fn label(text: &Text) -> Result<String, Mistake> {
    let label = text.get_ref();
    if label.trim().is_empty() || label.chars().count() > 200 || label.contains(char::is_control) {
        return Err(Mistake::at(text, "this must be one line of 1 to 200 characters"));
    }
    Ok(label.clone())
}
