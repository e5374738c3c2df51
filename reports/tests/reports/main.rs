//! The reports crate, tested on made-up measurements whose right answers are known.

mod choices;
mod claims;
mod damage;
mod evaluation;
mod explanations;
mod fixture;
mod gate;
mod paper;
mod pauses;
mod rankings;
mod report;
mod statistics;
mod storage;
mod tiers;
mod verdicts;
