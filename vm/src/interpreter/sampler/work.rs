//! Tells what the VM was doing from where it stood in its own code.
//!
//! The executable's line tables say from which function and file each instruction comes, even if the Rust
//! compiler has inlined it into a handler. The VM's files have one job each, so a few [`RULES`] are enough.
//! Code outside the VM, such as a plug-in's, counts as the function that called it does.

use std::ptr;

use rustc_hash::FxHashMap;

use crate::base::profile::{Detail, Work};

/// What it means to be in a function. Each changes the list of work that its callers have made.
#[derive(Clone)]
enum Meaning {
    Adds(Work),
    /// Nothing that it calls says more.
    Is(Work),
    /// The handler has got on to the program's own work.
    Program,
    /// A store that would be made without any barrier too.
    PlainStore,
    /// Has been given the instruction after the one that it works for.
    IsPastOp,
    /// It counts as its caller does.
    Nothing,
}

use Meaning::*;

/// How a path within `src` starts, the names of functions there or none for all, and what they mean.
/// The first rule that fits applies.
const RULES: &[(&str, &[&str], Meaning)] = &[
    ("interpreter/raw", &["next"], Program),
    ("interpreter/handlers/sends", &["call"], Program),
    ("interpreter/handlers/sends", &["miss", "first_send"], Adds(Work::Lookup)),
    ("interpreter/handlers/sends", &["send_with_constant", "go"], Nothing),
    ("interpreter/handlers/sends", &[], Adds(Work::Guard)),
    ("interpreter/sites", &["serve_miss", "find_at", "with_strategy"], Adds(Work::Lookup)),
    ("native/helpers", &["find_method"], Adds(Work::Lookup)),
    ("interpreter/handlers/data", &["finish_store"], IsPastOp),
    ("object/", &["publish"], PlainStore),
    ("heap/barrier/composed", &[], Adds(Work::Barrier)),
    (
        "heap/barrier",
        &["retain", "release", "count_runs_out", "count_overflows", "must_forward", "forward"],
        Adds(Work::Barrier),
    ),
    ("heap/barrier", &["vacate", "clear"], Adds(Work::Barrier)),
    ("interpreter/stack_barrier", &["release_frames"], Adds(Work::Barrier)),
    ("heap/allocation", &["tally"], Nothing),
    ("heap/allocation", &[], Adds(Work::Allocation)),
    ("interpreter/handlers/data", &["closure", "closure_slowly", "share"], Adds(Work::Allocation)),
    ("primitives/", &[], Adds(Work::Primitive)),
    ("interpreter/reflective", &[], Adds(Work::Reflection)),
    ("interpreter/processes", &[], Is(Work::Stacks)),
    ("interpreter/frozen", &[], Is(Work::Stacks)),
    ("interpreter/contexts", &[], Is(Work::Stacks)),
    ("syntax/", &[], Is(Work::Loading)),
    ("classes/loader", &["load_class", "read_path", "read_script"], Is(Work::Loading)),
    ("classes/editing", &[], Is(Work::Loading)),
    ("runtime/file_in", &[], Is(Work::Loading)),
    ("interpreter/code", &["add_code"], Is(Work::Loading)),
    ("interpreter/unlinking", &[], Is(Work::Loading)),
    ("interpreter/tiering/hotness", &["attend_to_hot_code"], Adds(Work::Tiering)),
    ("interpreter/tiering/unwinding", &[], Is(Work::Tiering)),
    ("interpreter/tiering/hotness", &["measure"], Adds(Work::Tiering)),
    ("interpreter/tiering/feedback", &["observe", "record"], Adds(Work::Tiering)),
    ("interpreter/tiering/rebuilding", &["rebuild_top_frame", "rebuild_stack"], Is(Work::Tiering)),
    ("native/helpers", &[], Nothing),
    ("native/transitions", &["fall_back"], Is(Work::Tiering)),
    ("native/transitions", &[], Nothing),
    ("native/machine", &["call"], Nothing),
    ("native/", &[], Is(Work::Compiling)),
];

/// Where this crate's files are, as the compiler was told.
const SOURCES: &str = file!().split_at(file!().len() - "interpreter/sampler/work.rs".len()).0;

/// Code that lies further from ours is another library's, whose tables are not worth reading.
const REACH: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Doing {
    pub work: Vec<Work>,
    pub is_past_op: bool,
}

pub(super) struct Classifier {
    /// For an address, those of the functions that are inlined there, outermost first.
    meanings: FxHashMap<usize, Vec<Meaning>>,
    pub detail: Detail,
}

/// A function of this crate.
struct Function {
    /// Within `src`.
    path: String,
    name: String,
    is_from_lines: bool,
}

/// Innermost first.
fn functions_at(address: usize) -> Vec<Function> {
    let mut functions = Vec::new();
    if address.abs_diff((functions_at as *const ()).addr()) > REACH {
        return functions;
    }
    // It takes an address for one to return to, and looks up the byte before.
    backtrace::resolve(ptr::without_provenance_mut(address.wrapping_add(1)), |symbol| {
        let name = symbol.name().map(|name| format!("{name:#}")).unwrap_or_default();
        let path = match symbol.filename() {
            Some(file) => file.to_str().and_then(|it| Some(it.rsplit_once(SOURCES)?.1.to_owned())),
            None => name.split_once("somlab_vm::").map(|(_, module)| module.replace("::", "/")),
        };
        let (name, is_from_lines) = (plain_name(&name), symbol.filename().is_some());
        functions.extend(path.map(|path| Function { path, name, is_from_lines }));
    });
    functions
}

/// Without modules, types and type arguments. A closure has no name.
fn plain_name(name: &str) -> String {
    let mut depth = 0;
    let is_outside_brackets = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>' && depth > 0);
        depth == 0 && letter != '>'
    };
    let plain = String::from_iter(name.replace("->", "").chars().filter(is_outside_brackets));
    plain.rsplit("::").find(|part| !part.is_empty()).unwrap_or_default().to_owned()
}

fn meaning_of(Function { path, name, .. }: &Function) -> Option<Meaning> {
    let fits = |(start, names, _): &&(&str, &[&str], _)| {
        path.starts_with(start) && (names.is_empty() || names.contains(&&**name))
    };
    RULES.iter().find(fits).map(|rule| rule.2.clone())
}

impl Classifier {
    pub fn new() -> Self {
        let own = functions_at((Self::new as *const ()).addr());
        let detail = match own.last() {
            Some(function) if function.is_from_lines => Detail::Lines,
            Some(_) => Detail::Functions,
            None => Detail::Nothing,
        };
        Self { meanings: FxHashMap::default(), detail }
    }

    /// `addresses` are innermost first. `in_line` is what the machine code that called them was doing.
    pub fn classify(&mut self, addresses: &[usize], in_line: Option<Work>) -> Doing {
        let mut doing = Doing { work: Vec::from_iter(in_line), is_past_op: false };
        for &address in addresses.iter().rev() {
            let look_up = || functions_at(address).iter().rev().filter_map(meaning_of).collect();
            for meaning in self.meanings.entry(address).or_insert_with(look_up) {
                match meaning {
                    Adds(work) => doing.add(work),
                    Is(work) => {
                        doing.add(work);
                        return doing;
                    }
                    Program => doing = Doing::default(),
                    PlainStore => _ = doing.work.pop_if(|work| *work == Work::Barrier),
                    IsPastOp => doing.is_past_op = true,
                    Nothing => {}
                }
            }
        }
        doing
    }
}

impl Doing {
    /// A guard that has failed is over, though its code may still be on the processor's stack.
    fn add(&mut self, work: &Work) {
        self.work.pop_if(|last| *last == Work::Guard);
        if self.work.last() != Some(work) {
            self.work.push(work.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The text of the files whose paths start so.
    fn sources(folder: &Path, start: &str) -> String {
        let text = |path: std::path::PathBuf| match path.is_dir() {
            true => sources(&path, start),
            false if path.to_string_lossy().starts_with(&format!("src/{start}")) => {
                std::fs::read_to_string(path).unwrap()
            }
            false => String::new(),
        };
        folder.read_dir().unwrap().map(|entry| text(entry.unwrap().path())).collect()
    }

    #[test]
    fn every_rule_names_code_that_exists() {
        for (start, names, _) in RULES {
            let text = sources("src".as_ref(), start);
            assert!(!text.is_empty(), "{start}");
            for name in *names {
                let is_defined =
                    ["(", "<"].iter().any(|it| text.contains(&format!("fn {name}{it}")));
                assert!(is_defined, "{start} has no {name}");
            }
        }
    }

    #[test]
    fn a_name_is_read_in_each_spelling() {
        for name in [
            "retain",
            "retain<somlab_vm::heap::None<false>, fn() -> u8>",
            "somlab_vm::heap::barrier::<impl somlab_vm::heap::Heap>::retain",
            "<somlab_vm::heap::Heap>::retain::<u8>",
        ] {
            assert_eq!(plain_name(name), "retain");
        }
    }
}
