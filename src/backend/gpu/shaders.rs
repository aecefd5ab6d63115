//! The shaders' source: the files of `shaders/`, and the modules that are generated from `src/layout/`.

use include_dir::{Dir, include_dir};
#[cfg(not(target_arch = "wasm32"))]
use wgpu::naga::TypeInner;

use super::preprocess::Source;
use crate::layout;
use crate::layout::control::PLAIN_UNLESS;
use crate::layout::features::Features;

#[cfg(not(target_arch = "wasm32"))]
static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");
/// As `build.rs` leaves them.
#[cfg(target_arch = "wasm32")]
static FILES: Dir = include_dir!("$OUT_DIR/shaders");

/// A shader with its imports. `name` is its path in `shaders/`, without the extension.
pub(crate) fn source(name: &str, features: Features) -> Source {
    source_with_force(name, features, "fn user_acceleration(it: ForceInput) -> vec2f { return it.values[0].xy; }")
}

/// `force` is a program's own WGSL force, which is appended if the shader calls it.
pub(super) fn source_with_force(name: &str, features: Features, force: &str) -> Source {
    // Tests assemble every shader, so no user meets this panic.
    let source = Source::assemble(name, &flags(features), read).unwrap_or_else(|error| panic!("{error}"));
    if source.text.contains("user_acceleration(") { source.followed_by(Source::plain("force", force)) } else { source }
}

/// Says what is wrong with a program's own WGSL force, if anything. Its names must all start with "user", which none of
/// Carom's do, and it may bind nothing.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn check_force(force: &str) -> Result<(), String> {
    let caller = Source::plain("Carom's call", "fn carom_call() -> vec2f { return user_acceleration(ForceInput()); }");
    let input = source("solve/force_input", Features::default());
    let (module, _) = input.followed_by(caller).followed_by(Source::plain("force", force)).parse()?;
    if !(module.entry_points.is_empty() && module.global_variables.is_empty() && module.overrides.is_empty()) {
        return Err("it may declare only functions, constants and types".into());
    }
    let functions = module.functions.iter().map(|(_, it)| &it.name);
    let (constants, types) = (module.constants.iter().map(|(_, it)| &it.name), module.types.iter());
    let structs = types.filter(|(_, it)| matches!(it.inner, TypeInner::Struct { .. })).map(|(_, it)| &it.name);
    // Built-in functions return structs whose names start with two underscores.
    let is_allowed = |name: &&String| {
        name.to_lowercase().starts_with("user")
            || name.starts_with("__")
            || ["carom_call", "ForceInput"].contains(&&name[..])
    };
    match functions.chain(constants).chain(structs).flatten().find(|name| !is_allowed(name)) {
        Some(name) => Err(format!("the name `{name}` must start with \"user\", so that it cannot clash with Carom's")),
        None => Ok(()),
    }
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn check_force(_: &str) -> Result<(), String> {
    Err("it cannot be checked in a browser".into())
}

/// Like [`source`], for a shader that is not a file.
#[cfg(test)]
pub(crate) fn source_of_text(text: &str, features: Features) -> Source {
    let read = |name: &str| if name == "text" { Some(text.into()) } else { read(name) };
    Source::assemble("text", &flags(features), read).unwrap_or_else(|error| panic!("{error}"))
}

fn flags(features: Features) -> Vec<(String, bool)> {
    let switches =
        PLAIN_UNLESS.iter().map(|&(switch, _)| switch).chain(["WRITES_ARENA"]).map(|switch| (switch.into(), false));
    features.flags().into_iter().chain(switches).collect()
}

fn read(name: &str) -> Option<String> {
    match name.strip_prefix("layout/") {
        Some(name) => layout::wgsl_module(name),
        None => FILES.get_file(format!("{name}.wgsl"))?.contents_utf8().map(Into::into),
    }
}

/// The name of every file, and whether it is a root module: one that no other imports.
#[cfg(test)]
pub(crate) fn all() -> Vec<(&'static str, bool)> {
    let files: Vec<_> = FILES.dirs().flat_map(Dir::files).chain(FILES.files()).collect();
    let is_imported =
        |name| files.iter().any(|file| file.contents_utf8().unwrap().contains(&format!("#import {name}\n")));
    let names = files.iter().map(|file| file.path().to_str().unwrap().trim_end_matches(".wgsl"));
    names.map(|name| (name, !is_imported(name))).collect()
}
