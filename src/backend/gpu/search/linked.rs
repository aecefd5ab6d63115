//! `linked`. See `shaders/broad/linked.wgsl`.

use wgpu::Buffer;

use super::{GpuSearch, Query, per_bound};
use crate::Result;
use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;

pub(super) struct GpuLinked {
    kernels: [Kernel; 2],
    heads: Buffer,
    next: Buffer,
    query: Query,
}

impl GpuLinked {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        Ok(Self {
            kernels: context.kernels("broad/linked_build", ["clear_heads", "push_bounds"])?,
            heads: context.storage("grid cells", 4 * u64::from(domain.max_cells()))?,
            next: per_bound::<u32>(context, domain, "links")?,
            query: Query::new(context, domain, "broad/linked")?,
        })
    }
}

impl GpuSearch for GpuLinked {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        let ([clear, push], buffers) = (&self.kernels, [bounds, &self.heads, &self.next]);
        recorder.run(clear, &buffers, domain.grid().cell_count());
        recorder.run(push, &buffers, domain.count);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer, pairs: &Buffer) {
        self.query.run(recorder, domain, pairs, &[bounds, &self.heads, &self.next]);
    }

    fn bytes(&self) -> u64 {
        self.heads.size() + self.next.size() + self.query.bytes()
    }
}
