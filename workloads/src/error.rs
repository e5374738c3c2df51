use std::io;
use std::path::Path;

use somlab_results::{Failure, Status};

/// Why measuring could not go on. A workload that fails is not an error but a recorded outcome.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadExperiment(String),
    #[error("cannot run {program}: {source}")]
    Launch { program: String, source: io::Error },
    #[error("the somlab executable changed while it was measuring; two builds must not be mixed")]
    ExecutableChanged,
    /// Only where there is nothing to record it in.
    #[error("{subject}: {}: {}", failure.status, failure.message)]
    Failed { subject: String, failure: Failure },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Results(#[from] somlab_results::Error),
    #[error(transparent)]
    NoBaseline(#[from] somlab_reports::gate::NoBaseline),
}

impl Error {
    pub fn unwritable(path: &Path, source: io::Error) -> Self {
        somlab_results::Error::Io { action: "write", path: path.to_owned(), source }.into()
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::BadExperiment(_) => 2,
            Self::Failed { failure, .. } if failure.status == Status::HeapExhausted => 4,
            Self::Failed { .. } | Self::Launch { .. } | Self::ExecutableChanged => 1,
            // What a shell reports for a command stopped by Ctrl-C.
            Self::Interrupted => 130,
            Self::NoBaseline(error) => error.exit_status(),
            Self::Results(error) => error.exit_status(),
        }
    }
}
