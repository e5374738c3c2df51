//! The figures, each defined once for the file, the terminal and the page.

use super::{Characteristics, Counts, MEGAMORPHIC, ratio, share_from, total_from};
use crate::table::{Table, Value};
use crate::units::Unit::{self, Bytes, Count, Nanoseconds, Ratio, Share};

/// Its name in the file, its heading for a reader, its unit, and its value.
type Column = (&'static str, &'static str, Unit, fn(&Characteristics, &Counts) -> Option<f64>);

pub(super) struct Group {
    pub title: &'static str,
    /// What its headings leave unsaid.
    pub guide: &'static str,
    columns: &'static [Column],
}

pub(super) const GROUPS: [Group; 5] = [
    Group {
        title: "Heap",
        guide: "The minimum heap is that of `mark-compact`, and turnover is allocation over it. \
                Survival is the share of bytes that outlive one collection of the nursery.",
        columns: &[
            ("min_heap_bytes", "minimum heap", Bytes, |row, _| Some(row.minimum_heap? as f64)),
            ("live_bytes", "peak live", Bytes, |_, it| Some(it.peak_live())),
            ("mean_live_bytes", "mean live", Bytes, |_, it| Some(it.mean_live().round())),
            ("allocated_bytes", "allocated", Bytes, |_, it| Some(it.allocated_bytes)),
            ("turnover", "turnover", Ratio, |row, it| {
                ratio(it.allocated_bytes, row.minimum_heap? as f64)
            }),
            ("nursery_survival", "survival", Share, |_, it| it.survival),
        ],
    },
    Group {
        title: "Objects and stores",
        guide: "Sizes include the header. A pointer store puts a reference into an object, and an \
                old-to-young store puts one to the nursery into an object outside it.",
        columns: &[
            ("objects_allocated", "objects", Count, |_, it| Some(it.objects())),
            ("mean_object_bytes", "mean size", Bytes, |_, it| it.mean_size()),
            ("median_object_bytes", "median size", Bytes, |_, it| it.size_quantile(0.5)),
            ("p99_object_bytes", "99th percentile", Bytes, |_, it| it.size_quantile(0.99)),
            ("pointer_stores", "pointer stores", Count, |_, it| Some(it.pointer_stores)),
            ("pointer_stores_per_1000_sends", "per 1000 sends", Count, |_, it| {
                it.per_thousand_sends(it.pointer_stores)
            }),
            ("old_to_young_stores", "old to young", Count, |_, it| Some(it.old_to_young_stores)),
            ("old_to_young_stores_per_1000_sends", "per 1000 sends", Count, |_, it| {
                it.per_thousand_sends(it.old_to_young_stores)
            }),
        ],
    },
    Group {
        title: "Code",
        guide: "Distinct classes, methods and call sites, the library's included, and all sends.",
        columns: &[
            ("classes_run", "classes run", Count, |_, it| Some(it.classes_run)),
            ("classes_allocated", "classes allocated", Count, |_, it| Some(it.classes_allocated)),
            ("methods_run", "methods run", Count, |_, it| Some(it.methods_run)),
            ("sites_run", "sites run", Count, |_, it| Some(total_from(&it.sites_by_degree, 0))),
            ("sends", "sends", Count, |_, it| Some(it.sends())),
        ],
    },
    Group {
        title: "Polymorphism",
        guide: "The share of sites that saw so many classes of receiver, and their share of sends.",
        columns: &[
            ("polymorphic_site_share", "sites of 2+ classes", Share, |_, it| {
                share_from(&it.sites_by_degree, 2)
            }),
            ("polymorphic_send_share", "their sends", Share, |_, it| {
                share_from(&it.sends_by_degree, 2)
            }),
            ("megamorphic_site_share", "sites of 5+ classes", Share, |_, it| {
                share_from(&it.sites_by_degree, MEGAMORPHIC)
            }),
            ("megamorphic_send_share", "their sends", Share, |_, it| {
                share_from(&it.sends_by_degree, MEGAMORPHIC)
            }),
            ("greatest_degree", "most classes", Count, |_, it| {
                it.sites_by_degree.keys().last().map(|&degree| degree as f64)
            }),
        ],
    },
    Group {
        title: "Sensitivity to heap size",
        guide: "An iteration in native code, at 2 and 6 times the minimum heap. Each time is from \
                one process, and has no interval; for a verdict, use `somlab compare`. A nursery \
                that is at its greatest size fills as often in both heaps.",
        columns: &[
            ("collections_at_2x", "collections at 2x", Count, |row, _| {
                Some(row.tight?.collections)
            }),
            ("collections_at_6x", "at 6x", Count, |row, _| Some(row.roomy?.collections)),
            ("pause_share_at_2x", "in pauses at 2x", Share, |row, _| {
                ratio(row.tight?.paused_ns?, row.tight?.time_ns)
            }),
            ("pause_share_at_6x", "at 6x", Share, |row, _| {
                ratio(row.roomy?.paused_ns?, row.roomy?.time_ns)
            }),
            ("time_at_6x_ns", "time at 6x", Nanoseconds, |row, _| Some(row.roomy?.time_ns.round())),
            ("time_at_2x_over_6x", "2x over 6x", Ratio, |row, _| {
                ratio(row.tight?.time_ns, row.roomy?.time_ns)
            }),
        ],
    },
];

fn value((.., of): &Column, row: &Characteristics) -> Option<f64> {
    of(row, row.counts.as_ref()?)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

impl Group {
    /// Its headings as the file has them.
    pub fn data_header(&self) -> Vec<String> {
        ["workload"]
            .into_iter()
            .chain(self.columns.iter().map(|it| it.0))
            .map(String::from)
            .collect()
    }

    /// Rounded for a reader, with the median of three rows or more.
    pub fn table(&self, rows: &[&Characteristics]) -> Table<Value> {
        let mut table =
            Table::with_header(["workload"].into_iter().chain(self.columns.iter().map(|it| it.1)));
        let mut add = |label: &str, of: &dyn Fn(&Column) -> Option<f64>| {
            let cell = |column: &Column| of(column).map(|it| Value::exact(it, column.2)).into();
            table
                .rows
                .push([label.into()].into_iter().chain(self.columns.iter().map(cell)).collect());
        };
        for row in rows {
            add(&row.workload, &|column| value(column, row));
        }
        if rows.len() >= 3 {
            add("(median)", &|column| {
                median(rows.iter().filter_map(|row| value(column, row)).collect())
            });
        }
        table
    }
}

/// Why the row lacks figures, if it does.
pub(super) fn note(row: &Characteristics) -> String {
    let failure = row.failure.iter().map(|it| format!("{}: {}", it.status, it.message));
    let unfilled = row.counts.iter().filter(|counts| counts.survival.is_none());
    let unfilled =
        unfilled.map(|_| "it never fills the nursery, so survival is unknown".to_owned());
    Vec::from_iter(failure.chain(unfilled).chain(row.notes.iter().cloned())).join("; ")
}

/// Each workload's figures, with their names in the file.
pub(super) fn every_value(rows: &[Characteristics]) -> impl Iterator<Item = (&str, &str, Value)> {
    rows.iter().flat_map(|row| {
        let columns = GROUPS.iter().flat_map(|group| group.columns);
        columns.filter_map(|it| Some((&*row.workload, it.0, Value::exact(value(it, row)?, it.2))))
    })
}

/// Every figure, unrounded.
pub(super) fn file(rows: &[Characteristics]) -> Table {
    let columns = || GROUPS.iter().flat_map(|group| group.columns);
    let mut table =
        Table::new(["workload"].into_iter().chain(columns().map(|it| it.0)).chain(["note"]));
    for row in rows {
        let cells = columns().map(|it| value(it, row).map(|it| it.to_string()).unwrap_or_default());
        table
            .rows
            .push([row.workload.clone()].into_iter().chain(cells).chain([note(row)]).collect());
    }
    table
}
