//! Turns stored measurements into reports. Nothing here runs a VM.
//!
//! Each layer uses only those before it: `stats`; `analysis`; `page`, `chart` and `table`; `figures`;
//! `html` and `paper`; `report`, `gate`, `claims`, `characteristics` and `history`.

pub mod analysis;
pub mod characteristics;
mod chart;
pub mod claims;
pub mod explanation;
mod figures;
pub mod gate;
mod glossary;
mod history;
mod html;
mod owned;
pub mod page;
pub mod paper;
pub mod profile;
mod report;
pub mod stats;
pub mod table;
pub mod units;

pub use chart::{category_color, strategy_color};
pub use history::write_history;
pub use html::{refuse_results_folder, sortable_table, table as html_table, write_file};
pub use report::{Choices, Written, rebuild_report, rebuild_report_with, write_report};
