//! Tests that the kernels suit GPUs that this machine does not have.

mod amd;
mod fences;
mod layouts;
mod signs;
mod translation;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::ModuleInfo;

use super::declarations::Declarations;
use super::preprocess::Source;
use super::shaders;
use crate::layout::features::Features;

/// One entry point in naga's IR, as wgpu hands it to a back end.
struct Specialised {
    /// The module and the entry point.
    label: String,
    entry_point: String,
    module: naga::Module,
    info: ModuleInfo,
}

fn parse(source: &str) -> (naga::Module, ModuleInfo) {
    Source::plain("source", source).parse().unwrap_or_else(|error| panic!("{error}"))
}

/// Every module whose results must match the CPU's bits.
fn simulation_modules() -> impl Iterator<Item = &'static str> {
    shaders::all().into_iter().filter(|(name, is_root)| *is_root && !name.starts_with("draw/")).map(|(name, _)| name)
}

/// A module's source with every feature on, and the default contact law.
fn whole_source(module: &str) -> String {
    shaders::source(module, Features::ALL).text
}

/// The modules that a real stiffness changes.
const STIFF_MODULES: [&str; 3] = ["solve/lean", "solve/gather", "solve/reduce"];

/// Every simulation module with every feature and with none, and those above with a real stiffness, by the set's name.
fn variants() -> impl Iterator<Item = (&'static str, &'static str, Features)> {
    let both = |module| [("full", module, Features::ALL), ("plain", module, Features::default())];
    simulation_modules().flat_map(both).chain(STIFF_MODULES.map(|module| ("stiff", module, Features::ALL_STIFF)))
}

/// Every entry point of a module, with some features on and its source passed through `edit`.
fn kernels_of(module: &str, features: Features, edit: impl Fn(String) -> String) -> Vec<Specialised> {
    let (parsed, info) = parse(&edit(shaders::source(module, features).text));
    let constants = Declarations::in_module(&parsed).constants(features).into_iter().collect();
    let specialise = |entry: &naga::EntryPoint| {
        let (ir, info) = process_overrides(&parsed, &info, Some((entry.stage, &entry.name)), &constants).unwrap();
        let label = format!("{}::{}", module, entry.name);
        Specialised { label, entry_point: entry.name.clone(), module: ir.into_owned(), info: info.into_owned() }
    };
    parsed.entry_points.iter().map(specialise).collect()
}
