//! What the runner asks of a child process, and what the child answers.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use somlab_results::{Failure, Measurement, RunKind};
use somlab_vm::{Dialect, clear_branch_history};

use crate::driver::Expected;

/// Begins the line of a child's standard error that holds its [`Answer`] as JSON.
pub(crate) const ANSWER_MARK: &str = "\nsomlab-answer ";

pub(crate) type Answer = Result<Vec<Measurement>, Failure>;

/// What a child is started with.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub job: Job,
    pub summary: Summary,
}

/// How a timed process sums up its pauses and requests, which are too many to store.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    /// How many iterations a report may discard.
    pub warmups: RangeInclusive<u32>,
    pub most_logged_pauses: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub program: Program,
    pub dispatch: String,
    pub gc: String,
    pub heap_bytes: Option<u64>,
    pub tier: String,
    pub disabled: Vec<String>,
    pub kind: RunKind,
    /// Whether the collector works on the program's thread, so that counts repeat.
    pub is_in_step: bool,
    pub iterations: u32,
    /// How many leading iterations callgrind leaves out. Other runs record every one.
    pub warmup: u32,
    /// Whether to log pauses, with the heap's occupancy at each. One process of a kind is enough.
    pub trace_heap: bool,
    /// Whether the clock runs from spawn to exit, so that no preparation is outside it.
    pub is_timed_as_a_process: bool,
    /// The seed from which a timed process places its heap, stacks and code.
    pub placement: u64,
}

impl Job {
    /// Whether a clock runs, and what prepares the process is outside it.
    pub fn is_timed_from_inside(&self) -> bool {
        self.kind == RunKind::Timed && !self.is_timed_as_a_process
    }

    /// Set-up and a first iteration run code that never runs again, which must not slow the rest.
    pub fn forget_branches_before(&self, iteration: u32) {
        if self.is_timed_from_inside() && (iteration <= 2 || iteration == self.warmup + 1) {
            clear_branch_history();
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Program {
    #[serde(with = "DialectName")]
    pub dialect: Dialect,
    /// Smalltalk-80 files and packages, which are loaded before anything is measured.
    pub load: Vec<PathBuf>,
    /// Statements to run after that, and not to measure either.
    pub set_up: Option<String>,
    pub work: Work,
    /// For [`Work::Class`].
    pub class: String,
    /// The built-in workload whose embedded classes it needs.
    pub embedded: Option<String>,
    /// The file of a user's program.
    pub file: PathBuf,
    pub class_path: Vec<PathBuf>,
    pub timing: Timing,
    /// For [`Timing::Iterate`]: sent as keyword messages before `setUp`.
    pub parameters: Vec<(String, i64)>,
    /// Passed to `run:`, and what `Smalltalk arguments` answers.
    pub arguments: Vec<String>,
    /// What an application of the suite must sum its results up to.
    pub checksum: Option<u64>,
}

impl Program {
    /// Whether it has the protocol of `new`, `setUp` and `iterate`.
    pub fn iterates_a_class(&self) -> bool {
        matches!(self.work, Work::Class) && self.timing == Timing::Iterate
    }

    /// The Smalltalk that the experiment file itself holds.
    pub fn statements(&self) -> impl Iterator<Item = &String> {
        let each = match &self.work {
            Work::Expression { statements, .. } => Some(statements),
            _ => None,
        };
        self.set_up.iter().chain(each)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Dialect")]
enum DialectName {
    Som,
    St80,
}

/// What is measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Work {
    /// An instance of the program's class.
    #[default]
    Class,
    /// The filing in of Smalltalk-80 source.
    Script(PathBuf),
    Expression {
        statements: String,
        expected: Expected,
    },
    Tests(Tests),
}

/// Which SUnit tests to run, and how many of them must pass and fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { passed = 30, failed = 2 }")]
pub(crate) struct Tests {
    pub only: Option<String>,
    pub passed: Option<u64>,
    pub failed: u64,
}

/// Who decides what an iteration is, and times it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Timing {
    /// The whole program is one iteration.
    #[default]
    Whole,
    /// The harness repeats the work in one VM, and checks each result.
    Iterate,
    /// The program times itself and prints ReBench's log lines.
    Rebench,
}
