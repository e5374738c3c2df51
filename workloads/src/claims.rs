//! Claim files: an experiment, and a `[claim]` table that says how to judge it.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use somlab_reports::claims::{Claim, Subject};
use somlab_strategies::Registry;

use crate::experiment::{has_the_suite, parse_toml, read_file};
use crate::{Error, Plan};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/claims");

/// The fewest processes that still give an interval.
const QUICK_INVOCATIONS: u32 = 2;
/// Two applications that are unlike, and cheap to compile.
const QUICK_SUITE: &str = "{graph,cache}:size=small";
const QUICK_NOTE: &str = "This is a quick run. Where a claim names the suite, two of its programs \
    at the small size stand in for it. They are too few to refute a claim, so a test that they fail is \
    called not tested. Run without `--quick` for verdicts to quote.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    Quick,
}

pub struct ClaimFile {
    pub name: String,
    pub subject: Subject,
    pub claim: Claim,
    pub plan: Plan,
}

/// The name and statement of each built-in claim.
pub fn built_in_claims() -> Vec<(String, String)> {
    let describe = |(name, text): (&str, &str)| {
        let claim = parse_claim(text, Path::new(name)).expect("the built-in claims are valid");
        (name.to_owned(), claim.statement)
    };
    built_in().map(describe).collect()
}

/// The names of the built-in claims that have that topic.
pub fn claims_on(topic: &str) -> Vec<String> {
    let has_it = |(name, text): &(&str, &str)| {
        parse_claim(text, Path::new(name)).is_ok_and(|it| it.topic.as_deref() == Some(topic))
    };
    built_in().filter(has_it).map(|(name, _)| name.to_owned()).collect()
}

fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.files().filter_map(|file| {
        Some((file.path().to_str()?.strip_suffix(".toml")?, file.contents_utf8()?))
    })
}

impl ClaimFile {
    /// `word` is the name of a built-in claim, or the path of a `.toml` file.
    pub fn find(word: &str, effort: Effort, registry: &Registry) -> Result<Self, Error> {
        let path = Path::new(word);
        if let Some((name, text)) = built_in().find(|(name, _)| *name == word) {
            return Self::parse(name, text, path, effort, registry);
        }
        let is_toml = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        let Some(name) = path.file_stem().and_then(|name| name.to_str()).filter(|_| is_toml) else {
            let names = Vec::from_iter(built_in().map(|(name, _)| name)).join(", ");
            let problem =
                format!("unknown claim `{word}`; give a .toml file, `dispatch`, or one of {names}");
            return Err(Error::BadExperiment(problem));
        };
        let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
        if name == "charts" || !name.chars().all(is_plain) {
            return Err(Error::BadExperiment(format!(
                "{word}: the file's name becomes a folder's and a link's, so it may hold only \
                 letters, digits, - and _, and may not be `charts`"
            )));
        }
        Self::parse(name, &read_file(path)?, path, effort, registry)
    }

    fn parse(
        name: &str,
        text: &str,
        path: &Path,
        effort: Effort,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let (mut claim, mut plan) = (parse_claim(text, path)?, Plan::parse(text, path, registry)?);
        let mistake = |problem| Error::BadExperiment(format!("{}: {problem}", path.display()));
        claim.check(&plan.experiment).map_err(mistake)?;
        if effort == Effort::Quick {
            // A test may name one of the applications that this would leave out.
            let sampled = Plan::with_suite_as(QUICK_SUITE, text, path, registry).ok();
            let suits =
                |it: &Plan| it.experiment != plan.experiment && claim.check(&it.experiment).is_ok();
            if let Some(sampled) = sampled.filter(suits) {
                (plan, claim.is_sampled) = (sampled, true);
                plan.experiment.notes.push(QUICK_NOTE.into());
            }
        }
        limit_invocations(&mut plan, effort)?;
        Ok(Self { name: name.into(), subject: Subject::Own, claim, plan })
    }

    /// The claim with the workloads of `programs` in the place of the suite, and with only the tests
    /// that it makes on the suite. `None` if it makes none.
    pub fn find_outside(
        word: &str,
        effort: Effort,
        programs: &Plan,
        registry: &Registry,
    ) -> Result<Option<Self>, Error> {
        let Self { name, claim, plan: own, .. } = Self::find(word, Effort::Full, registry)?;
        let mut plan = own.with_workloads_of(programs)?;
        limit_invocations(&mut plan, effort)?;
        let claim = claim.confined(&own.experiment, has_the_suite, &plan.experiment);
        Ok(claim.map(|claim| Self { name, subject: Subject::Outside, claim, plan }))
    }
}

fn limit_invocations(plan: &mut Plan, effort: Effort) -> Result<(), Error> {
    match effort {
        Effort::Quick => plan.set_invocations(plan.experiment.invocations.min(QUICK_INVOCATIONS)),
        Effort::Full => Ok(()),
    }
}

fn parse_claim(text: &str, path: &Path) -> Result<Claim, Error> {
    #[derive(Deserialize)]
    struct File {
        claim: Claim,
    }
    parse_toml::<File>(text, path).map(|file| file.claim)
}
