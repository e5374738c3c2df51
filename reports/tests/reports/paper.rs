//! What `--paper` writes. `tests/browser/paper.test.js` also compiles it.

use std::fs;
use std::path::Path;

use somlab_reports::paper::Format;
use somlab_reports::write_report;
use somlab_results::Error;
use tempfile::tempdir;

use crate::fixture::*;

const FORMAT: Format = Format { column_width: 240.0, page_width: 504.0, type_size: 8.0 };

fn write(dispatch: &[&str], paper: &Path) -> Result<(), Error> {
    let dir = tempdir().unwrap();
    let manifest = manifest(&["v", "w_1"], dispatch, &["semispace"]);
    let folder = measure(dir.path(), manifest, |c| if c.dispatch == "pic" { 1.0 } else { 4.0 });
    write_report(&folder).unwrap().paper.write(paper, FORMAT).map(drop)
}

#[test]
fn a_table_has_what_varies_its_caption_the_rest_and_its_data_plain_numbers() {
    let dir = tempdir().unwrap();
    write(&["a|<b>&2", "pic"], dir.path()).unwrap();
    let table = read(dir.path(), "tables/ranking.tex");
    assert_says(
        &table,
        "\\toprule\nrank & dispatch & time & verdict & longest pause \\tabularnewline",
    );
    assert_says(
        &table,
        r"2 & a\textbar{}\textless{}b\textgreater{}\&2 & 4.00\ensuremath{\times} {[}3.95,~4.05{]}",
    );
    let caption = read(dir.path(), "tables/ranking-caption.tex");
    assert_says(&caption, r"Workloads: v, w\_1.");
    assert_says(&caption, r"The same for all: hit rate = 75.0\%; allocated = 2.00 KiB.");
    let data = read(dir.path(), "tables/ranking.csv");
    assert_says(
        &data,
        "rank,dispatch,time,time_low,time_high,verdict,processor_time,hit_rate,allocated_bytes,",
    );
    assert_says(&data, ",slower,,0.75,2048,400000,");
    let macros = read(dir.path(), "macros.tex");
    assert_says(&macros, r"\newcommand{\somlabDispatchABTwoRatioLow}{3.95\ensuremath{\times}}");
    assert_says(&macros, r"\newcommand{\somlabDispatchLowest}{pic}");
    assert_says(
        &read(dir.path(), "figures/time-caption.tex"),
        r"95\% interval. Workloads: v, w\_1.",
    );
}

#[test]
fn writing_again_removes_its_own_old_files_and_never_replaces_the_users() {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("macros.tex"), "mine").unwrap();
    let refusal = write(&["pic"], dir.path()).unwrap_err().to_string();
    assert_says(&refusal, "it holds macros.tex, which somlab did not write");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);

    fs::rename(dir.path().join("macros.tex"), dir.path().join("main.tex")).unwrap();
    write(&["lookup", "pic"], dir.path()).unwrap();
    let ranking = dir.path().join("figures/dispatch-ranking-column.pdf");
    assert!(fs::read(&ranking).unwrap().starts_with(b"%PDF"));
    write(&["pic"], dir.path()).unwrap();
    assert!(!ranking.exists());
    assert_eq!(read(dir.path(), "main.tex"), "mine");
}
