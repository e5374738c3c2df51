//! Checks an experiment file and fills in its defaults.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use somlab_results::{
    Axis, Experiment, GROWING_HEAP, INTERPRETER, MOST_CONFIGURATIONS, NOTHING_DISABLED, Part,
    Strategies, Warmup,
};
use somlab_strategies::{Registry, SetupError, Spec, TIERS, parse_tier};
use somlab_vm::Optimizations;
use toml::Spanned;

use super::file::{ExperimentFile, List, Mistake, PartTable, Text, label};
use super::programs::{OutsideVm, Programs};
use super::{ALL, Heap, Plan, has_valgrind, sweep};
use crate::job::Program;
use crate::launch::VALGRIND;
use crate::provenance;

pub(super) const MOST_INVOCATIONS: u32 = 10_000;
pub(super) const MOST_RUNS: usize = 1_000_000;
const SECONDS: RangeInclusive<f64> = 0.01..=1e7;

pub(super) fn resolve(
    file: &ExperimentFile,
    folder: PathBuf,
    registry: &Registry,
) -> Result<Plan, Mistake> {
    let strategies = provenance::strategies(registry);
    let mut experiment = settings(file, registry)?;
    let programs = Programs::new(file, &folder, experiment.iterations)?;
    experiment.inputs = programs.inputs.clone();
    experiment.sources = programs.sources.clone();
    let mut outside_vms = Vec::new();
    for table in &file.vm {
        let vm = OutsideVm::new(table, &folder, programs.portable_names())?;
        if experiment.inputs.insert(format!("vm {}", vm.name), vm.digest()).is_some() {
            return Err(Mistake::at(&table.name, format!("the name `{}` is taken", vm.name)));
        }
        outside_vms.push(vm);
    }

    let mut resolver = Resolver { registry, strategies, programs, workloads: HashMap::new() };
    let mut configurations = 0usize;
    for table in file.parts() {
        let part = resolver.part(&table, &outside_vms)?;
        configurations = configurations.saturating_add(part.size());
        if configurations > MOST_CONFIGURATIONS
            || configurations * experiment.invocations as usize > MOST_RUNS
        {
            let problem = format!(
                "the experiment has {configurations} configurations; the limits are \
                 {MOST_CONFIGURATIONS} configurations and {MOST_RUNS} invocations in all"
            );
            return Err(Mistake { span: 0..0, problem });
        }
        experiment.parts.push(part);
    }
    for (table, vm) in file.vm.iter().zip(&outside_vms) {
        if !experiment.parts.iter().any(|part| part.outside_vms.contains(&vm.name)) {
            let problem = "an outside VM needs a part in which it can run every workload: each a \
                           [[program]] with timing = \"whole\" or timing = \"rebench\", and among \
                           its `programs`";
            return Err(Mistake::at(&table.name, problem));
        }
    }
    if experiment.heap_baseline.is_empty() {
        experiment.heap_baseline = collectors_with_multiples(&experiment.parts);
    }
    let Resolver { strategies, workloads, .. } = resolver;
    let mut plan = Plan {
        experiment,
        seed: file.seed,
        folder,
        workloads,
        outside_vms,
        default_dispatch: strategies.default_dispatch,
    };
    plan.record_how_whole_programs_are_timed();
    Ok(plan)
}

fn collectors_with_multiples(parts: &[Part]) -> Vec<String> {
    let is_multiple = |level: &String| matches!(level.parse(), Ok(Heap::Multiple(_)));
    let parts = parts.iter().filter(|part| part.heap.iter().any(is_multiple));
    BTreeSet::from_iter(parts.flat_map(|part| part.gc.clone())).into_iter().collect()
}

/// The experiment without its parts.
fn settings(file: &ExperimentFile, registry: &Registry) -> Result<Experiment, Mistake> {
    let default = Experiment::default();
    let invocations =
        within(&file.invocations, 1..=MOST_INVOCATIONS)?.unwrap_or(default.invocations);
    let iterations = within(&file.iterations, 1..=100_000)?.unwrap_or(default.iterations);
    let precision = within(&file.precision, 0.0001..=0.5)?;
    let budget_seconds = within(&file.budget_seconds, SECONDS)?;
    let most = within(&file.max_invocations, invocations..=MOST_INVOCATIONS)?;
    let max_invocations = match (&file.max_invocations, precision.or(budget_seconds)) {
        (_, Some(_)) => most.unwrap_or(invocations.max(50)),
        (None, None) => invocations,
        (Some(key), None) => {
            return Err(Mistake::at(key, "this needs `precision` or `budget_seconds`"));
        }
    };
    let check_baseline = |text: &Text| {
        check_spec(text.get_ref(), |spec| registry.check_collector(spec))
            .map_err(|problem| Mistake::at(text, problem))
    };
    let heap_baseline = file.heap_baseline.iter().map(check_baseline).collect::<Result<_, _>>()?;
    let instructions = file.instructions.as_ref().filter(|key| *key.get_ref());
    if let Some(key) = instructions.filter(|_| !has_valgrind()) {
        return Err(Mistake::at(key, format!("this needs {VALGRIND}, which is not on the PATH")));
    }
    let counts = file.counts.unwrap_or(default.counts);
    let fold_alike = file.fold_alike.as_ref().filter(|key| *key.get_ref());
    if let Some(key) = fold_alike.filter(|_| !counts) {
        return Err(Mistake::at(key, "this needs the counts that `counts = false` turns off"));
    }
    Ok(Experiment {
        invocations,
        max_invocations,
        precision,
        budget_seconds,
        iterations,
        warmup: within(&file.warmup, 0..=iterations - 1)?.map_or(Warmup::Detect, Warmup::Discard),
        timeout_seconds: within(&file.timeout_seconds, SECONDS)?.unwrap_or(default.timeout_seconds),
        counts,
        instructions: instructions.is_some(),
        profile: file.profile,
        margin: within(&file.margin, Experiment::MARGINS)?.unwrap_or(default.margin),
        fold_alike: fold_alike.is_some(),
        heap_baseline,
        ..default
    })
}

fn within<T: Copy + PartialOrd + Display>(
    key: &Option<Spanned<T>>,
    range: RangeInclusive<T>,
) -> Result<Option<T>, Mistake> {
    match key {
        Some(key) if !range.contains(key.get_ref()) => {
            Err(Mistake::at(key, format!("this must be from {} to {}", range.start(), range.end())))
        }
        _ => Ok(key.as_ref().map(|key| *key.get_ref())),
    }
}

struct Resolver<'a> {
    registry: &'a Registry,
    strategies: Strategies,
    programs: Programs,
    workloads: HashMap<String, Program>,
}

impl Resolver<'_> {
    fn part(&mut self, table: &PartTable, outside_vms: &[OutsideVm]) -> Result<Part, Mistake> {
        let Self { registry, strategies, programs, workloads: known } = self;
        let names = programs.default_names();
        let workloads = grouped_levels(
            &table.workloads,
            &names,
            &names,
            |entry| programs.expand(entry),
            |level| programs.find(level).map(|_| level.into()),
        )?;
        let dispatch = levels(
            &table.dispatch,
            &[&strategies.default_dispatch],
            &strategies.dispatch,
            |level| check_spec(level, |spec| registry.check_dispatch(spec)),
        )?;
        let gc = levels(&table.gc, &[&strategies.default_gc], &strategies.gc, |level| {
            check_spec(level, |spec| registry.check_collector(spec))
        })?;
        let heap = levels(&table.heap, &[GROWING_HEAP], &[], |level| {
            level.parse::<Heap>().map(|_| level.into())
        })?;
        let tiers = TIERS.map(|entry| entry.name.to_owned());
        let tier = levels(&table.tier, &[INTERPRETER], &tiers, |level| {
            check_spec(level, |spec| parse_tier(spec).map(drop))
        })?;
        let disabled = levels(&table.disable, &[NOTHING_DISABLED], &[], check_switches)?;

        let found =
            workloads.iter().filter_map(|level| Some((level.clone(), programs.find(level).ok()?)));
        known.extend(found);
        let joining = outside_vms.iter().filter(|vm| workloads.iter().all(|level| vm.runs(level)));
        let outside_vms = joining.map(|vm| vm.name.clone()).collect();
        let swept = [
            (Axis::Workload, &workloads),
            (Axis::Dispatch, &dispatch),
            (Axis::Gc, &gc),
            (Axis::Tier, &tier),
        ];
        let sweeps = swept.into_iter().flat_map(|(axis, levels)| sweep::of_options(axis, levels));
        let sweeps = sweeps.chain(sweep::of_heaps(&heap)).collect();
        let title = table.title.as_ref().map(label).transpose()?.unwrap_or("Comparison".into());
        Ok(Part { title, workloads, dispatch, gc, heap, tier, disabled, outside_vms, sweeps })
    }
}

/// The levels of one list. `all` is what that word stands for, and `check` spells a level canonically.
fn levels(
    list: &List,
    default: &[impl AsRef<str>],
    all: &[String],
    check: impl Fn(&str) -> Result<String, String>,
) -> Result<Vec<String>, Mistake> {
    grouped_levels(list, default, all, |level| vec![level], check)
}

/// As `levels`, for a list in which a name may stand for the several that `members` gives.
fn grouped_levels(
    list: &List,
    default: &[impl AsRef<str>],
    all: &[String],
    members: impl Fn(String) -> Vec<String>,
    check: impl Fn(&str) -> Result<String, String>,
) -> Result<Vec<String>, Mistake> {
    let Some(list) = list else {
        let checked = default.iter().map(|level| check(level.as_ref()));
        return checked
            .collect::<Result<_, _>>()
            .map_err(|problem| Mistake { span: 0..0, problem });
    };
    if list.get_ref().is_empty() {
        return Err(Mistake::at(list, "the list is empty; leave the key out for its default"));
    }
    let (mut levels, mut seen) = (Vec::new(), HashSet::new());
    for entry in list.get_ref() {
        let mistake = |problem: String| Mistake::at(entry, problem);
        let expansions = match label(entry)?.trim() {
            ALL if !all.is_empty() => all.to_vec(),
            pattern => sweep::expand(pattern).map_err(mistake)?,
        };
        for expansion in expansions.into_iter().flat_map(&members) {
            let level = check(&expansion).map_err(mistake)?;
            if !seen.insert(level.clone()) {
                return Err(mistake(format!("`{level}` is listed twice")));
            }
            levels.push(level);
        }
        if levels.len() > MOST_CONFIGURATIONS {
            return Err(mistake(format!("the list has more than {MOST_CONFIGURATIONS} entries")));
        }
    }
    Ok(levels)
}

fn check_spec(
    text: &str,
    check: impl Fn(&Spec) -> Result<(), SetupError>,
) -> Result<String, String> {
    let spec = text.parse::<Spec>().map_err(|error| error.to_string())?;
    check(&spec).map_err(|error| error.to_string())?;
    Ok(spec.to_string())
}

/// Spells a set of switches in the VM's own order, so that equal sets are equal text.
fn check_switches(level: &str) -> Result<String, String> {
    if level == NOTHING_DISABLED {
        return Ok(level.into());
    }
    let switches: Vec<&str> = level.split('+').map(str::trim).collect();
    switches.iter().try_for_each(|switch| Optimizations::default().set(switch, false))?;
    Ok(Vec::from_iter(Optimizations::NAMES.into_iter().filter(|name| switches.contains(name)))
        .join("+"))
}
