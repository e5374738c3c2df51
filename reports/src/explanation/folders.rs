//! Pairs the configurations of two results folders, and splits their times by the timers that were stored.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use somlab_results::{Axis, Configuration, Error, Manifest, Results, Run, RunKind, metric};

use super::{Explanation, Pair, Process, Side, explain};
use crate::analysis::{Analysis, Measured, cautions};
use crate::profile::Part;
use crate::units::{Unit, list};

/// The counters that may account for what no timer measures.
const COUNTERS: [&str; 12] = [
    metric::SENDS,
    metric::CACHE_MISSES,
    "lookups",
    "messages_reified",
    "barrier_checks",
    "barrier_calls",
    "count_increments",
    "count_decrements",
    "objects_allocated",
    metric::BYTES_ALLOCATED,
    metric::COLLECTIONS,
    metric::COPIED_BYTES,
];

/// The levels that a configuration must have.
type Wanted = [(Axis, String)];

/// One folder, and the configurations in it that are wanted.
struct Source<'a> {
    folder: &'a Path,
    analysis: &'a Analysis<'a>,
    runs: HashMap<&'a Configuration, Vec<&'a Run>>,
    chosen: Vec<(&'a Configuration, &'a Measured<'a>)>,
}

/// One configuration of one folder.
#[derive(Clone, Copy)]
struct Stored<'a> {
    source: &'a Source<'a>,
    configuration: &'a Configuration,
    measured: &'a Measured<'a>,
}

/// Explains each pair of wanted configurations that agree in every axis along which either folder varies.
pub fn explain_results(sides: [(&Path, &Wanted); 2]) -> Result<Vec<Explanation>, Error> {
    let results = [Results::load(sides[0].0)?, Results::load(sides[1].0)?];
    let analyses = results.each_ref().map(Analysis::new);
    let source = |side: usize| Source::new(sides[side], &results[side], &analyses[side]);
    let sources = [source(0)?, source(1)?];

    let varies =
        |&axis: &Axis| axis == Axis::Workload || sources.iter().any(|it| it.levels(axis).len() > 1);
    let shared = Vec::from_iter(Axis::ALL.into_iter().filter(varies));
    let key = |it: &Stored| {
        Vec::from_iter(shared.iter().map(|&axis| it.configuration.level(axis).to_owned()))
    };
    let others = HashMap::<_, _>::from_iter(sources[1].stored().map(|it| (key(&it), it)));
    let matches =
        Vec::from_iter(sources[0].stored().filter_map(|a| Some([a, *others.get(&key(&a))?])));
    if matches.is_empty() {
        let axes = list(&Vec::from_iter(shared.iter().map(|axis| axis.column().to_owned())));
        let problem = format!(
            "none of its configurations has the {axes} of one in {}; choose some with --a and --b",
            sides[0].0.display()
        );
        return Err(Error::invalid(sides[1].0, problem));
    }

    let mut common = general_cautions(&sources);
    let unmatched = sources.iter().map(|it| it.chosen.len() - matches.len()).sum::<usize>();
    if unmatched > 0 {
        common.push(format!(
            "Configurations without a match on the other side are left out: {unmatched}."
        ));
    }
    let pairs = matches.into_iter().map(|sides| pair(sides, &shared, common.clone()));
    Ok(explain(pairs.collect(), results[0].manifest.experiment.margin))
}

impl<'a> Source<'a> {
    fn new(
        (folder, wanted): (&'a Path, &Wanted),
        results: &'a Results,
        analysis: &'a Analysis<'a>,
    ) -> Result<Self, Error> {
        let cells = analysis.cells().iter();
        let chosen =
            cells.filter_map(|cell| Some((&cell.configuration, cell.outcome.as_ref().ok()?)));
        let mut source = Self {
            folder,
            analysis,
            runs: results.runs_by_configuration(),
            chosen: chosen.collect(),
        };
        if source.chosen.is_empty() {
            return Err(Error::invalid(folder, "none of its configurations has a time"));
        }
        for (axis, level) in wanted {
            let levels = Vec::from_iter(source.levels(*axis).into_iter().map(String::from));
            source.chosen.retain(|it| it.0.level(*axis) == level);
            if source.chosen.is_empty() {
                let (key, levels) = (axis.column(), levels.join(", "));
                let problem = format!("it has no time for {key}={level}, only for {levels}");
                return Err(Error::invalid(folder, problem));
            }
        }
        Ok(source)
    }

    fn levels(&self, axis: Axis) -> BTreeSet<&'a str> {
        self.chosen.iter().map(|it| it.0.level(axis)).collect()
    }

    fn stored(&'a self) -> impl Iterator<Item = Stored<'a>> {
        self.chosen.iter().map(|&(configuration, measured)| Stored {
            source: self,
            configuration,
            measured,
        })
    }

    fn manifest(&self) -> &'a Manifest {
        self.analysis.manifest
    }
}

fn general_cautions([a, b]: &[Source; 2]) -> Vec<String> {
    let own = |source: &Source| {
        let of_folder = |caution| format!("{}: {caution}", source.folder.display());
        Vec::from_iter(cautions(source.analysis).into_iter().map(of_folder))
    };
    let (first, second) = (a.manifest(), b.manifest());
    if (&first.started, first.seed) == (&second.started, second.seed) {
        return own(a);
    }
    let mut all = [own(a), own(b)].concat();
    all.push(match first.machine.is_like(&second.machine) {
        true => "The two folders were measured apart, and no interval covers a change in the machine's speed between them.".into(),
        false => format!("The machines differ: ({}) and ({}).", first.machine, second.machine),
    });
    if first.build.fingerprint != second.build.fingerprint {
        all.push("The executables differ, and so does the luck of their layout.".into());
    }
    all
}

fn pair(sides @ [a, b]: [Stored; 2], shared: &[Axis], mut cautions: Vec<String>) -> Pair {
    let workload = &a.configuration.workload;
    let input = format!("program {}", workload.split(':').next().unwrap_or_default());
    let [first, second] = sides.map(|it| it.source.manifest().experiment.inputs.get(&input));
    if first != second {
        cautions.push("The program's source or its arguments differ between the folders.".into());
    }
    let [first, second] = sides.map(|it| it.measured.first_process().heap_bytes);
    if let (Some((first, second)), true) =
        (first.zip(second), a.configuration.heap == b.configuration.heap)
        && first != second
    {
        let [first, second] = [first, second].map(|bytes| Unit::Bytes.format(bytes as f64));
        cautions.push(format!("The heap is {first} under A, but {second} under B."));
    }
    // Otherwise all of one side's pauses would pass for a difference.
    let has_timers = sides.iter().all(|it| it.measured.per_iteration(metric::GC_TIME).is_some());
    let count = |name: &&str| {
        Some(((*name).to_owned(), [a.measured.count(name)?, b.measured.count(name)?]))
    };
    let instructions = a.measured.instructions().zip(b.measured.instructions());
    let instructions = instructions.map(|counts| (metric::INSTRUCTIONS.to_owned(), counts.into()));
    let counts = instructions.into_iter().chain(COUNTERS.iter().filter_map(count));
    let [first, second] = sides.map(|it| it.configuration.settings());
    let command = format!("somlab explain '{workload}' --a '{first}' --b '{second}'");
    let is_alike = first == second || sides.iter().any(|it| it.configuration.is_outside());
    Pair {
        subject: a.configuration.label(shared),
        sides: sides.map(|it| it.side(has_timers)),
        notes: vec![
            "A results folder has the timers of pauses and of compiling, but no samples. So dispatch, and \
             barriers and allocation in line, are part of the rest, and no site is named."
                .into(),
        ],
        cautions,
        counts: counts.filter(|(_, [a, b])| a != b).collect(),
        command: ["somlab compare EXPERIMENT.toml".into(), String::new()],
        sampling_command: Some(command).filter(|_| !is_alike),
    }
}

impl Stored<'_> {
    fn side(self, has_timers: bool) -> Side {
        let timed =
            self.source.runs[self.configuration].iter().filter(|it| it.kind == RunKind::Timed);
        let label = format!("{}, {}", self.source.folder.display(), self.configuration.settings());
        let processes = timed.map(|run| process(run, self.measured.warmup, has_timers)).collect();
        Side { processes, ..Side::new(label) }
    }
}

fn process(run: &Run, warmup: u32, has_timers: bool) -> Process {
    let measured = || run.outcome.iter().flatten().filter(|it| it.iteration > warmup);
    let iterations = measured().filter(|it| it.metric == metric::TIME).count() as f64;
    let (mut parts, unnamed) = (BTreeMap::new(), Part::Collection("rest of pauses".into()));
    let mut add =
        |part: &Part, time: f64| *parts.entry(part.clone()).or_insert(0.0) += time / iterations;
    for measurement in measured() {
        let (name, time) = (&*measurement.metric, measurement.value);
        // Each timer moves its time out of the part that holds it.
        let (part, within) = match (metric::phase(name), metric::between_pauses(name)) {
            _ if name == metric::TIME => (Part::Rest, None),
            _ if !has_timers => continue,
            (Some(phase), _) => (Part::Collection(phase.replace('_', "-")), Some(&unnamed)),
            (_, Some(work)) => (Part::BetweenPauses(work.into()), Some(&Part::Rest)),
            _ if name == metric::GC_TIME => (unnamed.clone(), Some(&Part::Rest)),
            _ if name == metric::COMPILE_TIME => (Part::Compiling, Some(&Part::Rest)),
            _ => continue,
        };
        if time > 0.0 {
            add(&part, time);
            within.into_iter().for_each(|whole| add(whole, -time));
        }
    }
    Process { parts, ..Process::default() }
}
