//! The counting sort by bucket, and `grid`.

use wgpu::Buffer;

use super::{GpuSearch, Query, per_bound};
use crate::Result;
use crate::backend::broad::{Bound, Domain};
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::backend::gpu::scan::Scan;

/// Bounds sorted by bucket. Clones share their buffers. See `shaders/broad/cells.wgsl`.
#[derive(Clone, Debug)]
pub(crate) struct GpuCells {
    kernels: [Kernel; 3],
    pub scan: Scan,
    pub starts: Buffer,
    pub sorted: Buffer,
}

impl GpuCells {
    /// A sort into the cells of the domain's grid.
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        Self::with_buckets(context, domain, "broad/grid_build", domain.max_cells())
    }

    pub(super) fn with_buckets(
        context: &ComputeContext,
        domain: &Domain,
        module: &'static str,
        max_buckets: u32,
    ) -> Result<Self> {
        Ok(Self {
            kernels: context.kernels(module, ["clear_cells", "count_cells", "scatter_cells"])?,
            scan: Scan::new(context, max_buckets + 1)?,
            starts: context.storage("grid cells", 4 * u64::from(max_buckets + 1))?,
            sorted: per_bound::<Bound>(context, domain, "sorted bounds")?,
        })
    }

    pub fn sort(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.sort_into(recorder, domain, domain.grid().cell_count(), &[bounds, &self.starts, &self.sorted]);
    }

    pub(super) fn sort_into(&self, recorder: &mut Recorder, domain: &Domain, buckets: u32, buffers: &[&Buffer]) {
        // One extra bucket takes the empty slots.
        let ([clear, count, scatter], keys) = (&self.kernels, buckets + 1);
        recorder.run(clear, buffers, keys);
        recorder.run(count, buffers, domain.count);
        self.scan.run(recorder, &self.starts, keys);
        recorder.run(scatter, buffers, domain.count);
    }

    pub fn bytes(&self) -> u64 {
        self.starts.size() + self.sorted.size()
    }
}

pub(super) struct GpuGrid {
    cells: GpuCells,
    query: Query,
}

impl GpuGrid {
    pub fn new(context: &ComputeContext, domain: &Domain, spare: Option<&GpuCells>) -> Result<Self> {
        let cells = spare.cloned().map_or_else(|| GpuCells::new(context, domain), Ok)?;
        Ok(Self { cells, query: Query::new(context, domain, "broad/grid")? })
    }
}

impl GpuSearch for GpuGrid {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.cells.sort(recorder, domain, bounds);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        self.query.run(recorder, domain, pairs, &[&self.cells.starts, &self.cells.sorted]);
    }

    fn bytes(&self) -> u64 {
        self.cells.bytes() + self.query.bytes()
    }
}
