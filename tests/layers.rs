//! Imports point one way. `docs/architecture.md` says what each layer holds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use syn::visit::Visit;

/// Lowest first. A module may name only itself and the modules of earlier lines. Its tests may name anything.
const LAYERS: &[&[&str]] = &[
    &["common"],
    &["math"],
    &["layout"],
    &["geometry"],
    &["world"],
    &["planner"],
    &["backend::tasks", "backend::report"],
    &["backend::broad"],
    &["backend"],
    &["backend::cpu", "backend::gpu"],
    &["checkpoint"],
    &["formats"],
    &["scene"],
    &["simulation"],
    &["render"],
    &["lab", "viewer"],
    &["bench"],
    &["cli", "browser"],
];

/// The line and the name of the innermost module of [`LAYERS`] that holds a path.
fn layer_of(path: &str) -> (usize, &'static str) {
    let modules = LAYERS.iter().enumerate().flat_map(|(line, modules)| modules.iter().map(move |name| (line, *name)));
    let holders = modules.filter(|(_, name)| format!("{path}::").starts_with(&format!("{name}::")));
    holders.max_by_key(|(_, name)| name.len()).unwrap_or_else(|| panic!("`{path}` is in no layer"))
}

/// Every path that some source names outside its tests, with `use` trees written out.
#[derive(Default)]
struct Paths(Vec<String>);

impl Paths {
    fn of(source: &str) -> Vec<String> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(source).unwrap());
        paths.0
    }

    fn add_tree(&mut self, prefix: &str, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => self.add_tree(&format!("{prefix}{}::", path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(prefix, item)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push(format!("{prefix}{ident}"));
            }
            syn::UseTree::Glob(_) => self.0.push(format!("{prefix}*")),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree("", &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::"));
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            syn::visit::visit_item_mod(self, item);
        }
    }

    /// A macro's body is not parsed, so its paths are picked out of its text.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        // Doc comments and strings are the parts between quotes.
        let text: String = text.replace("\\\"", "").split('"').step_by(2).collect();
        let words = text.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c)));
        self.0.extend(words.filter(|word| word.contains("::")).map(str::to_owned));
    }
}

/// The paths in a module's source that lead to its own layer or a higher one.
fn upward_paths(module: &str, source: &str) -> Vec<String> {
    let root = Paths::of(include_str!("../src/lib.rs"));
    let exports: HashMap<_, _> = root.iter().filter_map(|path| Some((path.rsplit_once("::")?.1, path))).collect();
    let from_root = |path: &str| {
        let (mut parents, mut rest) = (module.split("::").collect::<Vec<_>>(), path);
        while let Some(after) = rest.strip_prefix("super::") {
            (_, rest) = (parents.pop(), after);
        }
        let relative = (rest != path).then(|| [&parents[..], &[rest]].concat().join("::"));
        let path = relative.or_else(|| path.strip_prefix("crate::").map(str::to_owned))?;
        Some(exports.get(path.split("::").next()?).map_or(path.clone(), |&source| source.clone()))
    };
    let own = layer_of(module);
    let paths = Paths::of(source).into_iter().filter_map(|path| from_root(&path));
    paths.filter(|path| layer_of(path) != own && layer_of(path).0 >= own.0).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.file_stem().unwrap() != "tests");
    let all = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn no_import_points_up() {
    let (root, mut faults) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for file in sources(&root).into_iter().filter(|file| !["lib.rs", "main.rs"].map(|it| root.join(it)).contains(file))
    {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let names: Vec<_> = relative.iter().map(|name| name.to_str().unwrap()).filter(|&name| name != "mod").collect();
        let (module, source) = (names.join("::"), std::fs::read_to_string(&file).unwrap());
        faults.extend(upward_paths(&module, &source).iter().map(|path| format!("{module} names {path}")));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn an_upward_import_is_caught_however_it_is_written() {
    for source in [
        "use crate::{math::snap, scene::{Keys as K}};",
        "use super::super::scene::*;",
        "use crate::Scene;",
        "fn f() { crate::Scene::load(1); }",
        "fn f() { assert!(crate::scene::g()); }",
    ] {
        assert_eq!(upward_paths("world::units", source).len(), 1, "{source}");
    }
    assert_eq!(upward_paths("backend::gpu::lists", "use crate::backend::cpu::CpuBackend;").len(), 1);
    assert!(upward_paths("world::units", "use crate::{Error, math::snap}; mod tests { use crate::Scene; }").is_empty());
}
