//! Tests that the kernels suit GPUs that this machine does not have.

mod amd;
mod fences;
mod signs;
mod translation;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::context::Features;
use super::shaders::Module;

const EVERY_FEATURE: Features = Features {
    periodic: true,
    fields: true,
    friction: true,
    measure: true,
    colliders: true,
    machines: true,
    bodies: true,
    filters: true,
    watch: true,
    count_tests: true,
};

/// One entry point in naga's IR, as wgpu hands it to a back end.
struct Specialised {
    /// The module and the entry point.
    label: String,
    entry_point: String,
    module: naga::Module,
    info: ModuleInfo,
}

fn parse(source: &str) -> (naga::Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

/// Every entry point of a module, with some features on and its source passed through `edit`.
fn kernels_of(module: &Module, features: Features, edit: impl Fn(String) -> String) -> Vec<Specialised> {
    let (parsed, info) = parse(&edit(module.source_for(&features)));
    let constants = features.constants(&parsed).into_iter().map(|(name, value)| (name.into(), value)).collect();
    let specialise = |entry: &naga::EntryPoint| {
        let (ir, info) = process_overrides(&parsed, &info, Some((entry.stage, &entry.name)), &constants).unwrap();
        let label = format!("{}::{}", module.name, entry.name);
        Specialised { label, entry_point: entry.name.clone(), module: ir.into_owned(), info: info.into_owned() }
    };
    parsed.entry_points.iter().map(specialise).collect()
}
