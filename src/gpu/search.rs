//! The broad phase on the device: its interface, the counting sort into cells, and the uniform grid.

use wgpu::Buffer;

use super::recorder::Recorder;
use super::scan::Scan;
use super::shaders::{CELLS, GRID};
use super::workshop::{Kernel, Workshop};
use crate::Result;
use crate::broad::{Bound, Domain};

/// A broad phase on the device. Its kernels report pairs with `emit`, from `shaders/broad/pairs.wgsl`.
pub(crate) trait GpuSearch: Send {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer);

    fn query(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer, pairs: &Buffer);

    /// The memory that the structure holds.
    fn bytes(&self) -> u64;
}

/// Bounds sorted by cell. Clones share their buffers. See `shaders/broad/cells.wgsl`.
#[derive(Clone, Debug)]
pub(crate) struct GpuCells {
    kernels: [Kernel; 3],
    pub scan: Scan,
    pub starts: Buffer,
    pub sorted: Buffer,
}

impl GpuCells {
    pub fn new(workshop: &Workshop, domain: &Domain) -> Result<Self> {
        let keys = domain.most_cells() + 1;
        Ok(Self {
            kernels: workshop.kernels(CELLS, ["clear_cells", "count_cells", "scatter_cells"])?,
            scan: Scan::new(workshop, keys)?,
            starts: workshop.storage("grid cells", 4 * u64::from(keys))?,
            sorted: workshop.storage("sorted bounds", size_of::<Bound>() as u64 * u64::from(domain.count))?,
        })
    }

    pub fn sort(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        let ([clear, count, scatter], buffers) = (&self.kernels, [bounds, &self.starts, &self.sorted]);
        let keys = domain.grid().cell_count() + 1;
        recorder.run(clear, &buffers, keys);
        recorder.run(count, &buffers, domain.count);
        self.scan.run(recorder, &self.starts, keys);
        recorder.run(scatter, &buffers, domain.count);
    }
}

/// See `shaders/broad/grid.wgsl`.
pub(crate) struct GpuGrid {
    cells: GpuCells,
    kernels: [Kernel; 2],
    wide: Buffer,
}

impl GpuGrid {
    pub fn new(workshop: &Workshop, domain: &Domain, cells: GpuCells) -> Result<Self> {
        let kernels = workshop.kernels(GRID, ["query_grid", "query_wide"])?;
        Ok(Self { cells, kernels, wide: workshop.storage("wide bounds", 4 * u64::from(domain.count))? })
    }
}

impl GpuSearch for GpuGrid {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.cells.sort(recorder, domain, bounds);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        let ([query, query_wide], cells) = (&self.kernels, &self.cells);
        let buffers = [&cells.starts, &cells.sorted, pairs, &self.wide];
        recorder.run(query, &buffers, domain.count);
        // The workgroups share out however many wide bounds there are.
        recorder.run_groups(query_wide, &buffers, domain.count.div_ceil(256));
    }

    fn bytes(&self) -> u64 {
        self.cells.starts.size() + self.cells.sorted.size() + self.wide.size()
    }
}
