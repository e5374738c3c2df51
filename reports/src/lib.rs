//! Turns stored measurements into reports. Nothing here runs a VM.
//!
//! Each layer uses only those before it: `stats`; `analysis`; `chart`; `figures`;
//! `html`; `report`, `gate`, `claims`, `characteristics` and `history`.

pub mod analysis;
pub mod characteristics;
mod chart;
pub mod claims;
pub mod explanation;
mod figures;
pub mod gate;
mod history;
mod html;
pub mod page;
pub mod profile;
mod report;
pub mod stats;
pub mod table;
pub mod units;

pub use chart::{category_color, strategy_color};
pub use history::write_history;
pub use html::{refuse_results_folder, table as html_table, write_file};
pub use report::{Written, rebuild_report, write_report};
