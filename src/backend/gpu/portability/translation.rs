//! Translates every kernel to HLSL for Windows and MSL for macOS, as wgpu does there.
//!
//! With `CAROM_TRANSLATIONS` set to a folder, the results are kept in it, for the platforms' own compilers to try.

use naga::back::{hlsl, msl};

use super::{Features, Specialised, kernels_of, shaders, variants};

fn to_hlsl(kernel: &Specialised) -> Result<String, hlsl::Error> {
    // wgpu passes `num_workgroups` in a constant buffer of its own.
    let special_constants_binding = Some(hlsl::BindTarget { space: 2, ..Default::default() });
    let options = hlsl::Options {
        // The oldest that wgpu asks for, with FXC.
        shader_model: hlsl::ShaderModel::V5_1,
        special_constants_binding,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let written =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(&kernel.module, &kernel.info, None)?;
    assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{}: {:?}", kernel.label, written.entry_point_names);
    Ok(text)
}

fn to_msl(kernel: &Specialised) -> Result<String, msl::Error> {
    let options = msl::Options { lang_version: (2, 0), force_loop_bounding: false, ..Default::default() };
    let (text, written) = msl::write_string(&kernel.module, &kernel.info, &options, &Default::default())?;
    assert!(matches!(written.entry_point_names[..], [Ok(_)]), "{}: {:?}", kernel.label, written.entry_point_names);
    Ok(text)
}

#[test]
fn every_kernel_translates_to_hlsl_and_msl() {
    for (set, module, features) in variants() {
        for kernel in kernels_of(module, features, |source| source) {
            let hlsl = to_hlsl(&kernel).unwrap_or_else(|error| panic!("{}: {error}", kernel.label));
            let msl = to_msl(&kernel).unwrap_or_else(|error| panic!("{}: {error}", kernel.label));
            assert!(hlsl.contains("[numthreads(") && msl.contains("kernel void"), "{}", kernel.label);
            if let Some(folder) = std::env::var_os("CAROM_TRANSLATIONS") {
                let name = format!("{set}-{}", kernel.label.replace("::", "-").replace('/', "-"));
                for (extension, text) in [("hlsl", hlsl), ("metal", msl)] {
                    std::fs::write(std::path::Path::new(&folder).join(format!("{name}.{extension}")), text).unwrap();
                }
            }
        }
    }
}

/// A browser's compiler is stricter than naga, so `web/tests/gpu.test.js` gives it these.
#[test]
#[ignore = "scripts/test-web runs it"]
fn write_every_module_for_a_browser() {
    let folder = std::path::PathBuf::from(std::env::var_os("CAROM_TRANSLATIONS").unwrap());
    let sets = [("full", Features::ALL), ("stiff", Features::ALL_STIFF), ("plain", Features::default())];
    for (module, _) in shaders::all().into_iter().filter(|&(_, is_root)| is_root) {
        for (set, features) in sets {
            let name = format!("{set}-{}.wgsl", module.replace('/', "-"));
            std::fs::write(folder.join(name), shaders::source(module, features).text).unwrap();
        }
    }
}
