//! Where one run's time went: as tables, and as a flame graph.

mod flame;
mod part;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use maud::html;

pub(crate) use self::flame::{flame_graph, with_flame_graphs};
pub use self::part::Part;
pub use self::tree::{CallTree, Form, Frame, Role, Stack};
use crate::html_table;
use crate::page::{Page, prose};
use crate::table::Table;

/// A page shows this many rows of a table. Its file has all.
const SHOWN_ROWS: usize = 20;

pub struct Section {
    pub title: &'static str,
    /// The name of its CSV file, without the extension.
    pub file: &'static str,
    pub table: Table,
}

impl Section {
    pub fn new<const N: usize>(
        title: &'static str,
        file: &'static str,
        header: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let table = Table { rows: rows.map(Vec::from).collect(), ..Table::new(header) };
        Self { title, file, table }
    }

    /// Its first rows, and how many more there are.
    pub fn top(&self, count: usize) -> (Table, usize) {
        let rows = Vec::from_iter(self.table.rows.iter().take(count).cloned());
        let left_out = self.table.rows.len() - rows.len();
        (Table { rows, ..Table::new(&self.table.header) }, left_out)
    }
}

/// The time of the stacks that have each key, the most first.
fn totals<'a, K: Ord, I: IntoIterator<Item = K>>(
    tree: &'a CallTree,
    keys: impl Fn(&Stack<'a>) -> I,
) -> Vec<(K, f64)> {
    let mut totals = BTreeMap::<K, f64>::new();
    for stack in tree.stacks() {
        keys(&stack)
            .into_iter()
            .for_each(|key| *totals.entry(key).or_default() += stack.nanoseconds);
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by(|left, right| right.1.total_cmp(&left.1));
    totals
}

/// The parts, the methods and the sites, each by its time.
pub fn time_sections(tree: &CallTree) -> [Section; 3] {
    let all = tree.nanoseconds();
    let percent = |time: f64| format!("{:.1}", 100.0 * time / all);
    let milliseconds = |time: f64| format!("{:.2}", time / 1e6);

    let parts = totals(tree, |stack| [stack.part()]).into_iter();
    let parts = parts.map(|(part, time)| [percent(time), milliseconds(time), part.to_string()]);

    let own = BTreeMap::from_iter(totals(tree, |stack| stack.methods().next_back()));
    let in_vm = |stack: &Stack<'_>| stack.part() != Part::Program;
    let in_vm =
        BTreeMap::from_iter(totals(tree, |it| it.methods().next_back().filter(|_| in_vm(it))));
    let of = |times: &BTreeMap<&str, f64>, name: &str| times.get(name).copied().unwrap_or(0.0);
    let mut methods = totals(tree, |stack| BTreeSet::from_iter(stack.methods()));
    methods.sort_by(|left, right| of(&own, right.0).total_cmp(&of(&own, left.0)));
    let methods = methods.into_iter().map(|(name, total)| {
        let (own, in_vm) = (of(&own, name), of(&in_vm, name));
        [percent(own), percent(total), name.to_owned(), milliseconds(own), milliseconds(in_vm)]
    });

    let sites = totals(tree, |stack| Some((stack.site()?, stack.part().family()))).into_iter();
    let sites = sites.map(|(((site, method), work), time)| {
        [percent(time), milliseconds(time), work.to_owned(), site.to_owned(), method.to_owned()]
    });
    [
        Section::new("Where the time goes", "parts", ["%", "ms", "part"], parts),
        Section::new(
            "Hot methods, by their share of the time",
            "methods",
            ["own %", "with callees %", "method", "own ms", "of that, VM ms"],
            methods,
        ),
        Section::new(
            "Sites for which the VM works most",
            "work-sites",
            ["%", "ms", "work", "site", "method"],
            sites,
        ),
    ]
}

/// The flame graph above the tables, whose CSV files lie beside the page.
pub fn profile_page(
    title: &str,
    notes: &[String],
    tree: &CallTree,
    sections: &[Section],
) -> String {
    with_flame_graphs(Page::new(title), &[tree]).render(&html! {
        @for note in notes { p.note { (prose(note)) } }
        (flame_graph(0, "Flame graph"))
        @for section in sections.iter().filter(|section| !section.table.rows.is_empty()) {
            h2 { (section.title) }
            (html_table(&section.top(SHOWN_ROWS).0))
            p.files { a href={ (section.file) ".csv" } { "All " (section.table.rows.len()) " as CSV" } }
        }
    })
}
