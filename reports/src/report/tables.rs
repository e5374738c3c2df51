//! The tables that have a row for each configuration.

use somlab_results::{Axis, metric};

use crate::analysis::{Analysis, Cell, Costs, Gap, Measured, UNAVAILABLE};
use crate::stats::{Estimate, Sample, Steadiness, mean};
use crate::table::{NO_VALUE, Table, Value};
use crate::units::Unit;

pub(super) const COST_COLUMNS: [&str; 3] = ["hit rate", "allocated", "longest pause"];
pub(super) const CONFIGURATIONS_LEGEND: &str = "Means over processes, each with its own 95% \
    interval. Hit rate and allocation per iteration are exact counts. Warm-up is the number of \
    iterations discarded.";
pub(super) const NATIVE_LEGEND: &str = "Totals of a timed process, with start-up and warm-up \
    included. Brackets are 95% intervals.";

pub(super) fn push_padded(table: &mut Table<Value>, cells: impl IntoIterator<Item = Value>) {
    let padding = std::iter::repeat_with(|| NO_VALUE.into());
    table.rows.push(cells.into_iter().chain(padding).take(table.header.len()).collect());
}

/// The `COST_COLUMNS` of some cells. A column is blank unless every cell has its number.
pub(super) fn costs(cells: &[&Cell]) -> [Value; 3] {
    fn of_all<T>(cells: &[&Cell], get: impl Fn(&Costs) -> Option<T>) -> Option<Vec<T>> {
        cells.iter().map(|cell| get(cell.outcome.as_ref().ok()?.costs())).collect()
    }
    let longest = of_all(cells, |it| it.longest_pause)
        .and_then(|pauses| pauses.into_iter().max_by(|a, b| a.mean.total_cmp(&b.mean)))
        .map(
            |pause| {
                if pause.mean == 0.0 { duration(pause).worded("none") } else { duration(pause) }
            },
        );
    let hit_rate =
        of_all(cells, |it| it.hit_rate).map(|rates| Value::exact(mean(&rates), Unit::Share));
    let mut measured = cells.iter().flat_map(|cell| &cell.outcome);
    let hit_rate = hit_rate.or(measured.any(|m| m.costs().lacks_sends).then(|| UNAVAILABLE.into()));
    let bytes =
        of_all(cells, |it| it.bytes_allocated).map(|bytes| Value::exact(mean(&bytes), Unit::Bytes));
    [hit_rate, bytes, longest].map(Value::from)
}

fn duration(sample: Sample) -> Value {
    Value::estimate(sample.estimate(), Unit::Nanoseconds)
}

/// A row for each cell: the levels that tell it from the others, then `columns` or why it has none.
/// `among` are all the cells of its part.
fn by_configuration(
    cells: &[&Cell],
    among: &[&Cell],
    columns: &[&str],
    values: impl Fn(&Cell, &Measured) -> Vec<Value>,
) -> Table<Value> {
    let differs = |&axis: &Axis| {
        let is_other =
            |cell: &&Cell| cell.configuration.level(axis) != among[0].configuration.level(axis);
        axis == Axis::Workload || among.iter().any(is_other)
    };
    let axes: Vec<Axis> = Axis::ALL.into_iter().filter(differs).collect();
    let mut table =
        Table::with_header(axes.iter().map(|axis| axis.column()).chain(columns.to_vec()));
    for cell in cells {
        let levels = axes.iter().map(|&axis| cell.configuration.level(axis).into());
        let values = match &cell.outcome {
            Ok(measured) => values(cell, measured),
            Err(gap) => vec![gap.to_string().into()],
        };
        push_padded(&mut table, levels.chain(values));
    }
    table
}

/// A row for each configuration, for reading.
pub(super) fn configurations(analysis: &Analysis, cells: &[&Cell]) -> Table<Value> {
    let columns = [
        &["time per iteration", "processor time"][..],
        &COST_COLUMNS,
        &["processes", "warm-up", "settled"],
    ]
    .concat();
    by_configuration(cells, cells, &columns, |cell, measured| {
        let settled = match measured.steadiness(analysis.cells().len()) {
            Steadiness::Settled => "yes",
            Steadiness::Drifting => "no",
            Steadiness::Unknown => "cannot tell",
        };
        let method = [measured.time.count as f64, measured.warmup.into()];
        let times = [duration(measured.time), measured.costs().processor_time.map(duration).into()];
        let method = method.map(|count| Value::exact(count, Unit::Count));
        times.into_iter().chain(costs(&[cell])).chain(method).chain([settled.into()]).collect()
    })
}

/// What the native tier did in each of the cells that has it.
pub(super) fn native_code(cells: &[&Cell]) -> Table<Value> {
    let columns = [
        ("compile time", metric::COMPILE_TIME),
        ("compilations", metric::COMPILATIONS),
        ("code emitted", metric::CODE_BYTES),
        ("code freed", metric::FREED_CODE_BYTES),
        ("fall-backs", metric::FALLBACKS),
        ("invalidations", metric::INVALIDATIONS),
    ];
    let native =
        Vec::from_iter(cells.iter().copied().filter(|cell| cell.configuration.is_native()));
    by_configuration(&native, cells, &columns.map(|column| column.0), |_, measured| {
        let value = |(_, counter): (&str, &str)| match measured.total(counter) {
            Some(total) => Value::estimate(total, Unit::of(counter)),
            None => UNAVAILABLE.into(),
        };
        columns.map(value).into()
    })
}

pub(super) fn failures(analysis: &Analysis) -> Table {
    let mut table = Table::new(["failed configuration", "outcome", "message"]);
    for cell in analysis.cells() {
        if let Err(Gap::Failed(failure)) = cell.outcome {
            let label = cell.configuration.label(&Axis::ALL);
            table.rows.push(vec![label, failure.status.to_string(), failure.message.clone()]);
        }
    }
    table
}

/// A row for each configuration, unrounded, for other tools.
pub(super) fn summary(analysis: &Analysis) -> Table {
    let axes = Axis::ALL.map(Axis::column);
    let mut table =
        Table::new(axes.into_iter().chain(["outcome", "settled"]).chain(NUMBERS.map(|n| n.0)));
    for cell in analysis.cells() {
        let mut row = cell.configuration.levels();
        match &cell.outcome {
            Ok(measured) => {
                let settled = match measured.steadiness(analysis.cells().len()) {
                    Steadiness::Settled => "true",
                    Steadiness::Drifting => "false",
                    Steadiness::Unknown => "unknown",
                };
                row.extend(["ok", settled].map(String::from));
                let text = |number: Option<f64>| number.map(|n| n.to_string()).unwrap_or_default();
                row.extend(NUMBERS.map(|(_, number)| text(number(measured))));
            }
            Err(gap) => row.push(gap.to_string()),
        }
        row.resize(table.header.len(), String::new());
        table.rows.push(row);
    }
    table
}

type Column = (&'static str, fn(&Measured) -> Option<f64>);

const NUMBERS: [Column; 21] = [
    ("heap_bytes", |m| m.first_process().heap_bytes.map(|bytes| bytes as f64)),
    ("processes", |m| Some(m.time.count as f64)),
    ("warmup_iterations", |m| Some(m.warmup.into())),
    ("time_ns", |m| Some(m.time.mean)),
    ("time_low_ns", |m| Some(time(m).interval?.0)),
    ("time_high_ns", |m| Some(time(m).interval?.1)),
    ("gc_time_ns", |m| Some(m.per_iteration(metric::GC_TIME)?.mean)),
    ("longest_pause_ns", |m| Some(m.longest_pause()?.mean)),
    ("collections", |m| Some(m.per_iteration(metric::COLLECTIONS)?.mean)),
    ("sends", |m| m.count(metric::SENDS)),
    ("hit_rate", |m| m.hit_rate()),
    ("bytes_allocated", |m| m.bytes_allocated()),
    ("instructions", |m| m.instructions()),
    ("total_compile_ns", |m| Some(m.total(metric::COMPILE_TIME)?.value)),
    ("total_code_bytes", |m| Some(m.total(metric::CODE_BYTES)?.value)),
    ("total_fallbacks", |m| Some(m.total(metric::FALLBACKS)?.value)),
    ("memory_management_ns", |m| Some(m.memory_management()?.mean)),
    ("cpu_time_ns", |m| Some(m.per_iteration(metric::CPU_TIME)?.mean)),
    ("cpu_time_low_ns", |m| Some(m.per_iteration(metric::CPU_TIME)?.estimate().interval?.0)),
    ("cpu_time_high_ns", |m| Some(m.per_iteration(metric::CPU_TIME)?.estimate().interval?.1)),
    ("concurrent_ns", |m| Some(m.per_iteration(metric::CONCURRENT_TIME)?.mean)),
];

fn time(measured: &Measured) -> Estimate {
    measured.time.estimate()
}
