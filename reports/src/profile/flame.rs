//! The flame graph. Its script draws it from the call tree, so that it can zoom.

use maud::{Markup, html};
use serde::Serialize;

use super::{CallTree, Form, Role};
use crate::page::{Color, Page};

/// By [`Form`].
const FORMS: [(&str, Color); 3] = [
    ("interpreted", Color::pair(0xB5D3F2, 0x28507E)),
    ("native code", Color::pair(0x9FDCB4, 0x1F6140)),
    ("inlined", Color::pair(0xC4EEE8, 0x1C5E63)),
];
const NEUTRAL: Color = Color::pair(0xE6E6E6, 0x3A3E45);

/// The parent or -1, the name, the kind, the nanoseconds of its own, and for a method those of each form.
type Node = (isize, usize, usize, f64, Option<[f64; 3]>);

/// The data of `flame.js`.
#[derive(Serialize)]
struct Graph<'a> {
    names: Vec<&'a str>,
    /// What a box can be, with its colour as CSS.
    kinds: Vec<(&'static str, String)>,
    nodes: Vec<Node>,
}

impl<'a> Graph<'a> {
    fn of(tree: &'a CallTree) -> Self {
        let (mut kinds, mut nodes) = (Vec::new(), Vec::new());
        for node in &tree.nodes {
            let (role, by_form) = (&tree.frames[node.frame].role, node.by_form);
            let forms = [Form::Interpreted, Form::Native, Form::Inlined].map(|form| form as usize);
            let chief = forms.into_iter().max_by(|&a, &b| by_form[a].total_cmp(&by_form[b]));
            let (label, color) = match role {
                Role::Method => FORMS[chief.unwrap_or_default()],
                Role::Gap => ("not known", NEUTRAL),
                Role::Site => ("site", NEUTRAL),
                Role::Work(part) => (part.family(), part.color()),
            };
            let kind =
                kinds.iter().position(|kind: &(&str, _)| kind.0 == label).unwrap_or_else(|| {
                    kinds.push((label, color.to_string()));
                    kinds.len() - 1
                });
            let parent = node.parent.map_or(-1, |parent| parent as isize);
            let by_form = (*role == Role::Method).then(|| by_form.map(f64::round));
            nodes.push((parent, node.frame, kind, node.own.round(), by_form));
        }
        Self { names: tree.frames.iter().map(|frame| &*frame.name).collect(), kinds, nodes }
    }
}

pub(crate) fn with_flame_graphs(page: Page, trees: &[&CallTree]) -> Page {
    let graphs = Vec::from_iter(trees.iter().map(|tree| Graph::of(tree)));
    page.style(include_str!("flame.css")).script(include_str!("flame.js")).data("flames", &graphs)
}

/// The place for the page's tree of that number.
pub(crate) fn flame_graph(number: usize, title: &str) -> Markup {
    html! {
        figure.flame data-graph=(number) aria-label=(title) {
            div.controls {
                strong { (title) }
                label { "Find " input type="search" autocomplete="off"; }
                output.found {}
                label { input.inverted type="checkbox" autocomplete="off"; " Innermost first" }
                button.reset type="button" disabled { "Show all" }
            }
            ul.legend {}
            p.details aria-live="polite" {}
            div.window { div.boxes {} }
            figcaption {
                "A box is as wide as its share of the time, and what it called lies below it. "
                "With the innermost first, its callers lie there, so all work of one kind is one box. "
                "Click one, or press Enter, to zoom in; the arrow keys move, and Escape shows all."
                noscript { " The graph needs JavaScript." }
            }
        }
    }
}
