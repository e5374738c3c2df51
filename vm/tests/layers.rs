//! The VM's modules form layers, and what one file should know is known only there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

type ModulePath = Vec<String>;

/// What one file of the crate mentions, with comments and strings left out.
#[derive(Default)]
struct Module {
    /// Every path that starts at `crate`, `super` or a child, made absolute.
    paths: BTreeSet<ModulePath>,
    children: Vec<String>,
    words: BTreeSet<String>,
    defines: BTreeSet<String>,
    /// The types that it gives methods of their own.
    extends: BTreeSet<String>,
}

fn word(token: Option<&TokenTree>) -> String {
    token.map(TokenTree::to_string).unwrap_or_default()
}

/// The paths at the start of `tokens`, which may branch as in a `use`.
fn expand(prefix: &[String], tokens: &[TokenTree], paths: &mut BTreeSet<ModulePath>) {
    let mut path = prefix.to_vec();
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let branches = inner.split(|token| token.to_string() == ",");
            return branches.filter(|it| !it.is_empty()).for_each(|it| expand(prefix, it, paths));
        }
        Some(TokenTree::Ident(name)) if name == "crate" => path.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => _ = path.pop(),
        Some(TokenTree::Ident(name)) if name != "self" => path.push(name.to_string()),
        _ => {}
    }
    if starts_path(tokens) { expand(&path, &tokens[3..], paths) } else { _ = paths.insert(path) }
}

fn starts_path(tokens: &[TokenTree]) -> bool {
    word(tokens.get(1)) == ":" && word(tokens.get(2)) == ":"
}

impl Module {
    fn scan(&mut self, own: &[String], stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let before = |distance| word(index.checked_sub(distance).map(|at| &tokens[at]));
            match token {
                TokenTree::Group(group) if before(2) == "mod" => {
                    self.scan(&[own, &[before(1)]].concat(), group.stream())
                }
                TokenTree::Group(group) => self.scan(own, group.stream()),
                TokenTree::Ident(name) => {
                    let (name, rest) = (name.to_string(), &tokens[index..]);
                    let is_root = ["crate", "super", "self"].contains(&&*name)
                        || self.children.contains(&name);
                    if is_root && starts_path(rest) && before(2) != ":" {
                        expand(own, rest, &mut self.paths);
                    }
                    match (&*before(1), rest.get(1)) {
                        ("mod", Some(TokenTree::Punct(_))) => self.children.push(name.clone()),
                        ("struct" | "enum" | "union", _) => _ = self.defines.insert(name.clone()),
                        ("impl", Some(TokenTree::Group(body)))
                            if body.delimiter() == Delimiter::Brace =>
                        {
                            _ = self.extends.insert(name.clone())
                        }
                        _ => {}
                    }
                    self.words.insert(name);
                }
                _ => {}
            }
        }
    }
}

fn read(own: ModulePath, file: &Path, all: &mut BTreeMap<ModulePath, Module>) {
    let mut module = Module::default();
    module.scan(&own, fs::read_to_string(file).unwrap().parse().unwrap());
    for child in &module.children {
        let place = Path::new("src").join(own.join("/")).join(child);
        let files = [place.with_extension("rs"), place.join("mod.rs")];
        read(
            [&own[..], std::slice::from_ref(child)].concat(),
            files.iter().find(|it| it.exists()).unwrap(),
            all,
        );
    }
    all.insert(own, module);
}

fn modules() -> BTreeMap<ModulePath, Module> {
    let mut all = BTreeMap::new();
    read(Vec::new(), Path::new("src/lib.rs"), &mut all);
    assert!(all.len() > 100);
    all
}

#[test]
fn each_layer_uses_only_those_below() {
    let all = modules();
    let layers = &all[&Vec::new()].children;
    let height = |name: &String| layers.iter().position(|layer| layer == name);
    for (own, module) in all.iter().filter(|(own, _)| !own.is_empty()) {
        for path in module.paths.iter().filter(|path| !path.is_empty()) {
            // The crate's own exports are above every layer.
            let is_below = height(&path[0]).is_some_and(|used| Some(used) <= height(&own[0]));
            assert!(is_below, "{} uses {}", own.join("::"), path.join("::"));
        }
        // A method that a higher layer added could be called from below without any path.
        for name in &module.extends {
            let is_its_own = |(other, it): (&ModulePath, &Module)| {
                other.first() == own.first() && it.defines.contains(name)
            };
            let is_known = all.values().any(|it| it.defines.contains(name));
            assert!(
                !is_known || all.iter().any(is_its_own),
                "{} adds methods to {name}",
                own.join("::")
            );
        }
    }
}

/// The file that a path leads into, through any re-exports.
fn home(all: &BTreeMap<ModulePath, Module>, path: &[String]) -> ModulePath {
    let length = (0..=path.len()).rfind(|&length| all.contains_key(&path[..length])).unwrap();
    let (module, name) = (&path[..length], path.get(length));
    let exports = |other: &&ModulePath| {
        other.len() > length + 1 && other.starts_with(module) && other.last() == name
    };
    match all[module].paths.iter().find(exports) {
        Some(inner) if inner != path && all.contains_key(&inner[..=length]) => home(all, inner),
        _ => module.to_vec(),
    }
}

/// A module's files may all name what their parent defines, since they are its parts.
#[test]
fn no_file_imports_itself_by_way_of_others() {
    let all = modules();
    let imports = |(own, module): (&ModulePath, &Module)| -> Vec<_> {
        let homes = module.paths.iter().map(|path| home(&all, path));
        homes.filter(|used| !own.starts_with(used)).map(|used| (own.clone(), used)).collect()
    };
    let mut edges: BTreeSet<_> = all.iter().flat_map(imports).collect();
    // Whatever is left, once every edge that leads from or to an end has gone, leads to a circle.
    loop {
        let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| targets.contains(from) && sources.contains(to));
        if edges.len() == before {
            break;
        }
    }
    let Some((start, _)) = edges.first() else { return };
    let mut way = vec![start];
    while !way[..way.len() - 1].contains(&way[way.len() - 1]) {
        way.extend(edges.iter().find(|edge| Some(&&edge.0) == way.last()).map(|edge| &edge.1));
    }
    panic!("this ends in a circle: {:#?}", Vec::from_iter(way.iter().map(|it| it.join("::"))));
}

#[test]
fn only_these_files_outside_the_heap_tell_barriers_apart() {
    let all = modules();
    let mentioning = |word: &str| -> Vec<_> {
        let outside =
            all.iter().filter(|(own, _)| own.first().is_some_and(|layer| layer != "heap"));
        outside
            .filter(|(_, module)| module.words.contains(word))
            .map(|(own, _)| own.join("::"))
            .collect()
    };
    assert_eq!(mentioning("BarrierKind"), ["native::lowering::memory"]);
    assert_eq!(
        mentioning("covers_stack"),
        ["interpreter::stack_barrier", "native::passes::stack_barrier"]
    );
}
