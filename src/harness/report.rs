//! `somlab report`, and the options with which a command also writes for a paper.

use std::path::PathBuf;

use somlab_reports::paper::Format;
use somlab_reports::{Choices, Written, rebuild_report_with};
use somlab_strategies::Registry;
use somlab_workloads::{Error, terms};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder written by `compare` or `merge`
    folder: PathBuf,
    /// Keep only these levels of an axis, such as gc=semispace,immix. With any choice, the report
    /// goes to FOLDER/selection
    #[arg(long, value_name = "AXIS=LEVELS")]
    only: Vec<String>,
    /// Leave these levels out, such as workload=xml. The axes are workload, vm, dispatch, gc, heap,
    /// tier and disabled
    #[arg(long, value_name = "AXIS=LEVELS")]
    without: Vec<String>,
    /// Keep only the experiment's Nth part
    #[arg(long, value_name = "N")]
    part: Option<usize>,
    /// Rank this axis, as a mean over the others; or `all`, for every combination
    #[arg(long, value_name = "AXIS")]
    by: Option<String>,
    /// Compare with this entry, such as semispace or 'pic / semispace' [default: the lowest time]
    #[arg(long, value_name = "ENTRY")]
    baseline: Option<String>,
    /// Sort the ranking by this column, such as longest-pause
    #[arg(long, value_name = "COLUMN")]
    sort: Option<String>,
    /// Put the greatest first
    #[arg(long)]
    reverse: bool,
    #[command(flatten)]
    paper: ForPaper,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For a paper")]
pub struct ForPaper {
    /// Also write each chart as PDF, each table as LaTeX and CSV, macros for the figures, and a
    /// document that includes them all
    #[arg(long, value_name = "DIR")]
    paper: Option<PathBuf>,
    /// The paper's \columnwidth
    #[arg(long, value_name = "POINTS", default_value = "240", value_parser = width, requires = "paper")]
    column_width: f64,
    /// The paper's \textwidth
    #[arg(long, value_name = "POINTS", default_value = "504", value_parser = width, requires = "paper")]
    page_width: f64,
    /// Of the text in charts and tables
    #[arg(long, value_name = "POINTS", default_value = "8", requires = "paper")]
    #[arg(value_parser = clap::value_parser!(u8).range(6..=12))]
    type_size: u8,
}

/// As `\the\columnwidth` prints it, or without the unit.
fn width(text: &str) -> Result<f64, &'static str> {
    let points = text.trim().trim_end_matches("pt").parse().ok();
    points.filter(|it| (150.0..=1000.0).contains(it)).ok_or("a width is from 150 to 1000 points")
}

impl ForPaper {
    /// Call it before measuring, so that a mistake costs none.
    pub fn check(&self) -> Result<(), Error> {
        /// In a narrower chart, the labels leave no room for the plot.
        const LEAST_EMS: f64 = 22.0;
        let least = LEAST_EMS * f64::from(self.type_size);
        let problem = if self.column_width > self.page_width {
            "--column-width must not exceed --page-width".into()
        } else if self.column_width < least {
            format!("type of {} points needs a --column-width of {least} or more", self.type_size)
        } else {
            return Ok(());
        };
        Err(Error::BadExperiment(problem))
    }

    pub fn announce(&self, report: &Written) -> Result<(), Error> {
        super::announce(report);
        if let Self { paper: Some(folder), column_width, page_width, type_size } = self {
            let (column_width, page_width) = (*column_width, *page_width);
            let format = Format { column_width, page_width, type_size: (*type_size).into() };
            super::print(&format!(
                "For a paper: {}\n",
                report.paper.write(folder, format)?.display()
            ));
        }
        Ok(())
    }
}

pub fn run(arguments: Arguments, registry: &Registry) -> Result<(), Error> {
    let Arguments { folder, only, without, part, by, baseline, sort, reverse, paper } = arguments;
    paper.check()?;
    let choices = Choices { part, by, only, without, baseline, sort, reverse };
    paper.announce(&rebuild_report_with(&folder, &choices, &terms(registry))?)
}
