//! What `somlab report` was asked to show, checked against the experiment.

use somlab_results::{Axis, Experiment, Part};

use crate::analysis::{Selection, levels_of, members};

/// The word for a ranking of all the axes that vary.
pub(super) const ALL_AXES: &str = "all";

/// The same choices as the page's controls. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// From 1.
    pub part: Option<usize>,
    /// The axis to rank, or `all`.
    pub by: Option<String>,
    /// Each as `axis=level`, or with several levels between commas.
    pub only: Vec<String>,
    pub without: Vec<String>,
    pub baseline: Option<String>,
    /// The heading of a column of the ranking.
    pub sort: Option<String>,
    pub reverse: bool,
}

/// Levels of the experiment that were named.
type Named<'a> = Vec<(Axis, &'a str)>;

/// The choices, with each name found in the experiment.
pub(super) struct Chosen<'a> {
    pub choices: &'a Choices,
    /// `Some(None)` for all axes.
    pub by: Option<Option<Axis>>,
    only: Named<'a>,
    without: Named<'a>,
}

impl<'a> Chosen<'a> {
    pub fn new(choices: &'a Choices, experiment: &'a Experiment) -> Result<Self, String> {
        let count = experiment.parts.len();
        if let Some(part) = choices.part.filter(|part| !(1..=count).contains(part)) {
            return Err(format!("there is no part {part}; the experiment has {count}"));
        }
        let by = match choices.by.as_deref() {
            None => None,
            Some(ALL_AXES) => Some(None),
            Some(name) => Some(Some(axis(name)?)),
        };
        let named = |words: &'a [String]| {
            let all = words.iter().map(|word| levels(word, experiment));
            Ok::<_, String>(all.collect::<Result<Vec<_>, _>>()?.concat())
        };
        Ok(Self { choices, by, only: named(&choices.only)?, without: named(&choices.without)? })
    }

    /// `part` may show several strategies as one, which is chosen or left out as a whole.
    pub fn selection(&self, part: &Part) -> Selection {
        let mut selection = Selection::default();
        selection.baseline.clone_from(&self.choices.baseline);
        for axis in Axis::ALL {
            let is_limited = self.only.iter().any(|named| named.0 == axis);
            for level in levels_of(part, axis) {
                let is_in =
                    |named: &Named| members(axis, level).any(|it| named.contains(&(axis, it)));
                if is_in(&self.without) || (is_limited && !is_in(&self.only)) {
                    selection.leave_out(axis, level);
                }
            }
        }
        selection
    }

    /// The options again, as they were given.
    pub fn words(&self) -> String {
        let Choices { part, by, only, without, baseline, sort, reverse } = self.choices;
        let mut words = Vec::from_iter(part.map(|part| format!("--part {part}")));
        let options = [
            ("by", by.as_slice()),
            ("only", only),
            ("without", without),
            ("baseline", baseline.as_slice()),
            ("sort", sort.as_slice()),
        ];
        for (name, values) in options {
            words.extend(values.iter().map(|value| format!("--{name} {value}")));
        }
        words.extend(reverse.then(|| "--reverse".into()));
        words.join(" ")
    }
}

fn axis(name: &str) -> Result<Axis, String> {
    let is_named = |axis: &Axis| axis.column().eq_ignore_ascii_case(name.trim());
    Axis::ALL.into_iter().find(is_named).ok_or_else(|| {
        format!("`{name}` is no axis; the axes are {}", Axis::ALL.map(Axis::column).join(", "))
    })
}

/// A name without parameters stands for all its variants, unless it is a level itself.
fn levels<'a>(word: &str, experiment: &'a Experiment) -> Result<Named<'a>, String> {
    let (name, wanted) = word
        .split_once('=')
        .ok_or_else(|| format!("`{word}` is not AXIS=LEVEL, such as gc=semispace"))?;
    let axis = axis(name)?;
    let mut known = Vec::new();
    for level in experiment.parts.iter().flat_map(|part| levels_of(part, axis)) {
        if !known.contains(&level) {
            known.push(level);
        }
    }
    let find = |wanted: &str| {
        let those = |fits: &dyn Fn(&str) -> bool| {
            let found = Vec::from_iter(known.iter().filter(|it| fits(it)).map(|&it| (axis, it)));
            Some(found).filter(|found| !found.is_empty())
        };
        those(&|level| members(axis, wanted).any(|it| it == level))
            .or_else(|| those(&|level| level.split(':').next() == Some(wanted)))
            .ok_or_else(|| {
                format!("it has no {} `{wanted}`, but {}", axis.noun(), known.join(", "))
            })
    };
    let each = || wanted.split(',').map(|it| find(it.trim())).collect::<Result<Vec<_>, _>>();
    find(wanted).or_else(|_| Ok(each()?.concat()))
}
