//! `sweep`. See `shaders/broad/sweep.wgsl`.

use wgpu::Buffer;

use super::radix::Ordered;
use super::{GpuSearch, Query};
use crate::Result;
use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;

pub(super) struct GpuSweep {
    kernels: [Kernel; 2],
    axis: Buffer,
    ordered: Ordered,
    query: Query,
}

impl GpuSweep {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        Ok(Self {
            kernels: context.kernels("broad/sweep_build", ["choose_axis", "make_keys"])?,
            axis: context.storage("sweep axis", 4)?,
            ordered: Ordered::new(context, domain, 3)?,
            query: Query::new(context, domain, "broad/sweep")?,
        })
    }
}

impl GpuSearch for GpuSweep {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        let ([choose_axis, make_keys], buffers) = (&self.kernels, [bounds, self.ordered.sort.input(), &self.axis]);
        recorder.run_groups(choose_axis, &buffers, 1);
        recorder.run(make_keys, &buffers, domain.count);
        self.ordered.run(recorder, domain, bounds);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        self.query.run(recorder, domain, pairs, &[self.ordered.sort.output(), &self.ordered.sorted, &self.axis]);
    }

    fn bytes(&self) -> u64 {
        self.ordered.bytes() + self.query.bytes()
    }
}
