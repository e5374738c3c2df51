//! Published claims, judged on stored results. `docs/claims.md` describes the format.

mod charts;
mod claim;
mod condition;
mod evidence;
mod judgement;
mod measure;
mod page;
mod range;
mod reading;
mod scoreboard;
mod tests_table;
mod verdict;

pub use claim::{Claim, Control, Observation, Published, Test};
pub use condition::Condition;
pub use evidence::Evidence;
pub use judgement::{Reproduction, Subject};
pub use measure::Figure;
pub use range::Range;
pub use scoreboard::write_scoreboard;
pub use verdict::Verdict;

/// In the folder of a claim's results.
pub(crate) const CLAIM_PAGE: &str = "claim.html";
