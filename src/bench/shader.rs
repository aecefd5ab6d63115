//! Strategies from outside the crate, in WGSL. See `shaders/broad/guest.wgsl`.

use wgpu::Buffer;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::backend::gpu::search::GpuSearch;
use crate::backend::gpu::shaders::GUEST;
use crate::{Error, Result};

/// Scratch words besides those for each circle.
const SPARE_WORDS: u64 = 64;

pub(super) struct Shader {
    name: String,
    /// The guest's text first, so that line numbers in its errors hold.
    source: String,
    stage_count: usize,
    scratch_words: u32,
}

impl Shader {
    pub fn new(name: &str, source: &str, stages: &[&str], scratch_words: u32) -> Self {
        let entry_point = |(number, stage): (usize, &&str)| {
            format!(
                "@compute @workgroup_size(GROUP_SIZE) fn guest_{number}(thread: Thread) {{
                    if thread_index(thread) < params.count {{ {stage}(thread_index(thread)); end_search(thread, tested); }}
                }}\n"
            )
        };
        let entry_points: String = stages.iter().enumerate().map(entry_point).collect();
        let source = format!("{source}\n{entry_points}{}", GUEST.whole_source());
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

    /// A fault that reached the device would end every later case too.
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
