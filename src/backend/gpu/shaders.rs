//! The shaders' source: the files of `shaders/`, and the modules that are generated from `src/layout/`.

use include_dir::{Dir, include_dir};

use super::preprocess::Source;
use crate::layout;
use crate::layout::control::PLAIN_UNLESS;
use crate::layout::features::Features;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// A shader with its imports. `name` is its path in `shaders/`, without the extension.
pub(crate) fn source(name: &str, features: Features) -> Source {
    // Tests assemble every shader, so no user meets this panic.
    Source::assemble(name, &flags(features), read).unwrap_or_else(|error| panic!("{error}"))
}

/// The same for a shader that is not a file.
#[cfg(test)]
pub(crate) fn source_of_text(text: &str, features: Features) -> Source {
    let read = |name: &str| if name == "text" { Some(text.into()) } else { read(name) };
    Source::assemble("text", &flags(features), read).unwrap_or_else(|error| panic!("{error}"))
}

fn flags(features: Features) -> Vec<(String, bool)> {
    let switches = PLAIN_UNLESS.iter().map(|&(switch, _)| (switch.into(), false));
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
