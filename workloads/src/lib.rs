//! The programs that somlab measures, and the runner that measures them.
//!
//! An experiment file becomes a [`Plan`]. [`carry_out`] turns the plan into jobs, hands each to a
//! fresh process through a [`Launcher`], and stores what comes back. [`serve_job`] is that process.

mod catalog;
mod characterize;
mod child;
mod claims;
mod driver;
mod error;
mod experiment;
mod explain;
mod export;
mod job;
mod launch;
mod minheap;
mod profiled;
mod provenance;
mod runner;
mod sampled;
mod suite;
mod terms;

pub use catalog::{ITERATE, Kind, Parameter, Standalone, Workload, catalog, standalone};
pub use characterize::{characterize, serve_observation};
pub use child::serve_job;
pub use claims::{ClaimFile, Effort, built_in_claims, claims_on};
pub use driver::{TestCounts, TestRun, forbid_exit};
pub use error::Error;
pub use experiment::{Plan, Settings, Subject, has_valgrind};
pub use explain::{Length, sample_pairs, serve_sampling};
pub use export::{Exported, export};
pub use launch::Launcher;
pub use minheap::*;
pub use provenance::new_manifest;
pub use runner::{Progress, carry_out, expected_time};
pub use sampled::{SAMPLING_INTERVAL, call_tree, caution_of};
pub use suite::{Application, Size, Sizes, suite};
pub use terms::{terms, terms_of};
