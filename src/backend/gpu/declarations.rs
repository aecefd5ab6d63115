//! What the host must know of a shader to make its pipelines.

use wgpu::BufferBindingType;
#[cfg(not(target_arch = "wasm32"))]
use wgpu::naga;

use super::preprocess::Source;
use crate::common::sort::SortRarely;
use crate::layout::features::Features;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Declarations {
    /// The bindings of group 1, in order.
    pub buffers: Vec<(u32, BufferBindingType)>,
    /// The names of the `override` constants, in order.
    overrides: Vec<String>,
}

impl Declarations {
    /// This also checks the shader.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn of(source: &Source) -> Result<Self, String> {
        source.parse().map(|(module, _)| Self::in_module(&module))
    }

    /// A browser checks the shader itself, which spares every visitor the download of a parser.
    #[cfg(target_arch = "wasm32")]
    pub fn of(source: &Source) -> Result<Self, String> {
        Ok(Self::in_lines(&source.text))
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn in_module(module: &naga::Module) -> Self {
        let buffer = |(_, global): (_, &naga::GlobalVariable)| {
            let ty = match global.space {
                naga::AddressSpace::Storage { access } => {
                    BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
                }
                _ => BufferBindingType::Uniform,
            };
            global.binding.filter(|binding| binding.group == 1).map(|binding| (binding.binding, ty))
        };
        let overrides = module.overrides.iter().filter_map(|(_, constant)| constant.name.clone());
        Self::sorted(module.global_variables.iter().filter_map(buffer).collect(), overrides.collect())
    }

    /// Reads Carom's own shaders, which start each declaration on a line of its own.
    #[cfg(any(test, target_arch = "wasm32"))]
    fn in_lines(text: &str) -> Self {
        let buffer = |line: &str| {
            let (binding, rest) = line.strip_prefix("@group(1) @binding(")?.split_once(") var<")?;
            let storage = BufferBindingType::Storage { read_only: !rest.starts_with("storage, read_write>") };
            Some((
                binding.parse().ok()?,
                if rest.starts_with("storage") { storage } else { BufferBindingType::Uniform },
            ))
        };
        let name = |line: &str| Some(line.strip_prefix("override ")?.split([':', ' ']).next()?.to_owned());
        let lines = text.lines().map(str::trim_start);
        Self::sorted(lines.clone().filter_map(buffer).collect(), lines.filter_map(name).collect())
    }

    fn sorted(mut buffers: Vec<(u32, BufferBindingType)>, mut overrides: Vec<String>) -> Self {
        buffers.sort_rarely_by_key(|&(binding, _)| binding);
        overrides.sort_rarely_by(String::cmp);
        Self { buffers, overrides }
    }

    /// The values of the `override` constants.
    pub fn constants(&self, features: Features) -> Vec<(String, f64)> {
        let declared = features.flags().into_iter().filter(|(name, _)| self.overrides.contains(name));
        declared.map(|(name, on)| (name, on.into())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::gpu::shaders;

    #[test]
    fn a_browser_finds_in_every_kernel_what_the_parser_does() {
        let roots = shaders::all().into_iter().filter(|&(_, is_root)| is_root);
        let drawn = |name: &str| cfg!(feature = "render") || !name.starts_with("draw/");
        let mut compared = 0;
        for (name, _) in roots.filter(|(name, _)| drawn(name)) {
            for source in [Features::ALL, Features::default()].map(|features| shaders::source(name, features)) {
                if source.text.contains("@compute") {
                    assert_eq!(Ok(Declarations::in_lines(&source.text)), Declarations::of(&source), "{name}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 50, "{compared}");
    }
}
