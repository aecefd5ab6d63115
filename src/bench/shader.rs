//! User-supplied ("guest") broad phases in WGSL. `shaders/broad/guest.wgsl` declares what they may call.

use wgpu::Buffer;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::backend::gpu::search::GpuSearch;
use crate::backend::gpu::shaders;
use crate::layout::features::Features;
use crate::{Error, Result};

const GUEST: &str = "broad/guest";
/// Scratch words besides those for each circle.
const SPARE_WORDS: u64 = 64;

pub(super) struct Shader {
    name: String,
    /// The guest's WGSL comes before Carom's, so that errors give the guest's own line numbers.
    source: String,
    stage_count: usize,
    scratch_words: u32,
}

impl Shader {
    pub fn new(name: &str, source: &str, stages: &[&str], scratch_words: u32) -> Self {
        let (mut own, mut carom) = (format!("{source}\n"), shaders::source(GUEST, Features::default()).text);
        for (number, stage) in stages.iter().enumerate() {
            own += &format!("fn carom_stage_{number}(carom_index: u32) {{ {stage}(carom_index); }}\n");
            carom += &format!(
                "@compute @workgroup_size(GROUP_SIZE) fn guest_{number}(thread: Thread) {{
                    begin_search(thread);
                    if thread_index(thread) < params.count {{ carom_stage_{number}(thread_index(thread)); }}
                    end_search(thread, tested);
                }}\n"
            );
        }
        let source = join(&own, carom);
        Self { name: name.into(), source, stage_count: stages.len(), scratch_words }
    }

    pub fn compile(&self, context: &ComputeContext, domain: &Domain) -> Result<Box<dyn GpuSearch>> {
        self.check().map_err(Error::Input)?;
        let kernel = |number| context.compile(&self.name, &self.source, [&format!("guest_{number}")]).map(|[one]| one);
        let [clear] = context.kernels(GUEST, ["clear_scratch"])?;
        let words = u64::from(self.scratch_words) * u64::from(domain.count) + SPARE_WORDS;
        Ok(Box::new(Guest {
            clear,
            build: (0..self.stage_count - 1).map(kernel).collect::<Result<_>>()?,
            query: kernel(self.stage_count - 1)?,
            scratch: context.storage("scratch words", words.saturating_mul(4))?,
            no_pairs: context.storage("pairs", 0)?,
        }))
    }

    /// Validates on the host: a shader error that reached the device would fail every later case too.
    fn check(&self) -> Result<(), String> {
        let (source, name) = (&self.source, self.name.as_str());
        if self.stage_count == 0 {
            return Err(format!("the shader `{name}` needs at least one stage"));
        }
        let module =
            wgpu::naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string_with_path(source, name))?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        validator.validate(&module).map(drop).map_err(|error| error.emit_to_string_with_path(source, name))
    }
}

/// Joins a guest's source to Carom's. Where both declare a name, Carom's is renamed, so that the names that later
/// releases add break no guest.
fn join(guest: &str, mut carom: String) -> String {
    loop {
        let source = format!("{guest}{carom}");
        let Err(error) = wgpu::naga::front::wgsl::parse_str(&source) else { return source };
        let Some(name) = error.message().strip_prefix("redefinition of `").and_then(|rest| rest.strip_suffix('`'))
        else {
            return source;
        };
        let is_break = |letter: char| !(letter.is_alphanumeric() || letter == '_');
        let rename = |piece: &str| {
            if piece.trim_end_matches(is_break) == name { format!("carom_{piece}") } else { piece.into() }
        };
        let renamed = carom.split_inclusive(is_break).map(rename).collect();
        if std::mem::replace(&mut carom, renamed) == carom {
            return source;
        }
    }
}

struct Guest {
    clear: Kernel,
    build: Vec<Kernel>,
    query: Kernel,
    scratch: Buffer,
    /// Bound in place of the pairs while building.
    no_pairs: Buffer,
}

impl GpuSearch for Guest {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        let buffers = [&self.no_pairs, bounds, &self.scratch];
        recorder.run(&self.clear, &buffers, (self.scratch.size() / 4) as u32);
        self.build.iter().for_each(|stage| recorder.run(stage, &buffers, domain.count));
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer, pairs: &Buffer) {
        recorder.run(&self.query, &[pairs, bounds, &self.scratch], domain.count);
    }

    fn bytes(&self) -> u64 {
        self.scratch.size()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guest_may_declare_any_name_that_carom_uses_inside() {
        let source = "const PRIMITIVE = 1u; struct Thread { a: u32 } fn count(index: u32) { test(index, PRIMITIVE); }";
        assert_eq!(Shader::new("own", source, &["count"], 1).check(), Ok(()));
        let twice = Shader::new("own", &format!("{source} const PRIMITIVE = 2u;"), &["count"], 1);
        assert!(twice.check().unwrap_err().contains("redefinition of `PRIMITIVE`"));
    }
}
