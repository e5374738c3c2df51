//! One process and what came of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Configuration;

/// The metrics that reports know by name. Any other counter of the VM is stored as it is named.
pub mod metric {
    pub const TIME: &str = "time";
    pub const GC_TIME: &str = "gc_time";
    pub const CPU_TIME: &str = "cpu_time";
    /// The work of a collector on its own threads, while the program runs.
    pub const CONCURRENT_TIME: &str = "concurrent_ns";
    pub const PAUSE_HISTOGRAM: &str = "pause_histogram";
    pub const PAUSE_TOTAL: &str = "pause_total_ns";
    pub const LONGEST_PAUSE: &str = "longest_pause_ns";
    pub const WORST_WINDOWS: &str = "worst_windows";
    pub const LOGGED_PAUSE: &str = "logged_pause";
    pub const REQUESTS: &str = "requests";
    pub const BUSY_PER_REQUEST: &str = "busy_per_request_ns";
    /// This and the two below have a row for each pause, in version 1.
    pub const PAUSE: &str = "pause";
    pub const HEAP_BEFORE: &str = "heap_before";
    pub const HEAP_AFTER: &str = "heap_after";
    pub const PROCESS_TIME: &str = "process_time";
    pub const INSTRUCTIONS: &str = "instructions";
    pub const COLLECTIONS: &str = "collections";
    pub const SENDS: &str = "sends";
    pub const CACHE_HITS: &str = "cache_hits";
    pub const CACHE_MISSES: &str = "cache_misses";
    pub const BYTES_ALLOCATED: &str = "bytes_allocated";
    pub const FREED_BYTES: &str = "freed_bytes";
    pub const COPIED_BYTES: &str = "copied_bytes";
    pub const COMPILATIONS: &str = "native_compilations";
    pub const COMPILE_TIME: &str = "native_compile_ns";
    /// Compiling on the second thread, which is no part of the program's time.
    pub const BACKGROUND_TIME: &str = "native_background_ns";
    pub const CODE_BYTES: &str = "native_code_bytes";
    pub const FREED_CODE_BYTES: &str = "native_freed_bytes";
    pub const FALLBACKS: &str = "native_fallbacks";
    pub const INVALIDATIONS: &str = "native_invalidations";

    /// The native tier keeps these with probes off too, so timed runs have them.
    pub const NATIVE: [&str; 9] = [
        COMPILE_TIME,
        COMPILATIONS,
        CODE_BYTES,
        FREED_CODE_BYTES,
        FALLBACKS,
        INVALIDATIONS,
        "native_outdated_sends",
        "native_outdated_pieces",
        BACKGROUND_TIME,
    ];

    /// Before a counter's name, stands for its value at the end of the process.
    pub const FINAL: &str = "final_";

    /// The phase of collection whose time the metric is, if it is one.
    pub fn phase(metric: &str) -> Option<&str> {
        metric.strip_prefix("phase_")?.strip_suffix("_ns")
    }

    /// The work of a collector outside its pauses whose estimated time the metric is, if it is one.
    pub fn between_pauses(metric: &str) -> Option<&str> {
        metric.strip_prefix("between_pauses_")?.strip_suffix("_ns")
    }

    /// Whether the metric is a part of the time that memory management takes.
    pub fn is_collector_timer(metric: &str) -> bool {
        phase(metric).or(between_pauses(metric)).is_some() || metric == CONCURRENT_TIME
    }

    /// What a reader calls such a part.
    pub fn timer_label(metric: &str) -> Option<String> {
        let between = between_pauses(metric).map(|work| format!("{work}, between pauses"));
        let concurrent = (metric == CONCURRENT_TIME).then_some("on its own threads");
        between.or(phase(metric).or(concurrent).map(String::from))
    }

    /// Whether the metric sums up a process's pauses.
    pub fn is_pause_summary(metric: &str) -> bool {
        [PAUSE_HISTOGRAM, PAUSE_TOTAL, LONGEST_PAUSE, WORST_WINDOWS].contains(&metric)
    }

    pub fn unit(metric: &str) -> &'static str {
        match metric {
            TIME | CPU_TIME | GC_TIME | PAUSE | LOGGED_PAUSE | PROCESS_TIME => "ns",
            HEAP_BEFORE | HEAP_AFTER => "bytes",
            _ if metric.ends_with("_ns") => "ns",
            _ if metric.split('_').any(|word| word == "bytes") => "bytes",
            _ => "count",
        }
    }
}

/// Probes slow the VM down, so one process gives either timings or counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    Timed,
    Counted,
    /// Under callgrind, with probes off.
    Callgrind,
    /// With the profiler on, which would disturb the other counts.
    Profiled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    /// The program stopped with an error.
    Failed,
    WrongAnswer,
    HeapExhausted,
    Timeout,
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// Counted from 1; 0 for what belongs to the process as a whole.
    pub iteration: u32,
    pub metric: String,
    pub value: f64,
    /// When it began, in nanoseconds since the VM started.
    pub at_ns: Option<f64>,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub configuration: Configuration,
    pub kind: RunKind,
    /// Counted from 1.
    pub invocation: u32,
    pub heap_bytes: Option<u64>,
    /// From spawn to exit, in nanoseconds. It is not stored for a run that failed.
    pub process_ns: f64,
    /// A failed run keeps no measurement, so that none can find its way into a mean.
    pub outcome: Result<Vec<Measurement>, Failure>,
}

impl Measurement {
    pub fn new(iteration: u32, metric: &str, value: f64) -> Self {
        Self { iteration, metric: metric.into(), value, at_ns: None, detail: String::new() }
    }

    pub fn at(self, at_ns: f64) -> Self {
        Self { at_ns: Some(at_ns), ..self }
    }
}

impl Failure {
    /// Keeps the message to one short line, as a table cell needs.
    pub fn new(status: Status, message: &str) -> Self {
        let words = message.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        Self { status, message: line.chars().take(300).collect() }
    }
}

impl Run {
    pub fn measurements<'a>(&'a self, metric: &'a str) -> impl Iterator<Item = &'a Measurement> {
        self.outcome.iter().flatten().filter(move |measurement| measurement.metric == metric)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::WrongAnswer => "wrong answer",
            Self::HeapExhausted => "heap exhausted",
            Self::Timeout => "timed out",
            Self::Crashed => "crashed",
        })
    }
}
