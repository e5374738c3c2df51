//! The lessons, which are the folder `lessons` inside the executable.

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use somlab_vm::{Error, Vm};
use somlab_workloads::Settings;

use super::View;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub name: String,
    pub title: String,
    /// The class to run, and then any others that the page lists.
    classes: Vec<String>,
    /// For each run.
    settings: Vec<String>,
    pub(super) view: View,
    /// Paragraphs.
    pub(super) text: String,
    pub(super) question: String,
}

#[derive(Deserialize)]
struct Index {
    lesson: Vec<Lesson>,
}

fn text_of(file: &str) -> &'static str {
    FOLDER.get_file(file).and_then(|it| it.contents_utf8()).expect("the tests open every lesson")
}

pub fn all() -> Vec<Lesson> {
    toml::from_str::<Index>(text_of("lessons.toml")).expect("the tests list the lessons").lesson
}

pub(super) fn find(name: &str) -> Result<Lesson, String> {
    let names = Vec::from_iter(all().into_iter().map(|lesson| lesson.name)).join(", ");
    let found = all().into_iter().find(|lesson| lesson.name.eq_ignore_ascii_case(name.trim()));
    found.ok_or(format!("the lessons are {names}"))
}

/// The classes of all lessons.
pub(super) fn sources() -> Vec<(String, String)> {
    let files = FOLDER.files().filter_map(|file| file.path().to_str());
    files
        .filter_map(|file| {
            Some((Vm::without_class_extension(file)?.to_owned(), text_of(file).to_owned()))
        })
        .collect()
}

impl Lesson {
    pub(super) fn settings(&self) -> Vec<Settings> {
        self.settings.iter().map(|it| it.parse().expect("the tests open every lesson")).collect()
    }

    pub(super) fn run(&self, vm: &mut Vm) -> Result<(), Error> {
        vm.run_class(&self.classes[0], &[])
    }

    /// Each file's name and text.
    pub(super) fn files(&self) -> impl Iterator<Item = (String, &'static str)> {
        self.classes
            .iter()
            .map(|class| format!("{class}.som"))
            .map(|file| (file.clone(), text_of(&file)))
    }
}
