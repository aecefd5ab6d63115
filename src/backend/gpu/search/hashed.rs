//! `hash` and `levels`, which share a hash table. See `shaders/broad/table.wgsl`.

use encase::ShaderType;
use glam::UVec4;
use wgpu::Buffer;

use super::{GpuCells, GpuSearch, Query};
use crate::Result;
use crate::backend::broad::Domain;
use crate::backend::broad::table::Table;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::layout::broad::{MAX_LEVELS, PackedTable};

impl PackedTable {
    pub fn of(table: &Table) -> Self {
        let grid_on = |level| {
            table
                .grids
                .get(level)
                .map_or(UVec4::ONE, |grid: &crate::layout::control::Grid| (grid.cell, grid.extent).into())
        };
        Self {
            grids: std::array::from_fn(grid_on),
            base_reach: table.base_reach,
            last_level: table.grids.len() as u32 - 1,
            bucket_count: table.bucket_count,
            hash_shift: table.bucket_count.leading_zeros() + 1,
        }
    }
}

pub(super) struct GpuHash {
    table: Buffer,
    cells: GpuCells,
    query: Query,
}

impl GpuHash {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        Self::searched_by(context, domain, "broad/hash")
    }

    fn searched_by(context: &ComputeContext, domain: &Domain, module: &'static str) -> Result<Self> {
        Ok(Self {
            table: context.storage("hash table", PackedTable::min_size().get())?,
            cells: GpuCells::with_buckets(context, domain, "broad/table_build", Table::flat(domain).bucket_count)?,
            query: Query::new(context, domain, module)?,
        })
    }

    fn sort(&self, recorder: &mut Recorder, domain: &Domain, table: &Table, bounds: &Buffer) {
        recorder.context.write_uniform(&self.table, &PackedTable::of(table));
        let buffers = [bounds, &self.cells.starts, &self.cells.sorted, &self.table];
        self.cells.sort_into(recorder, domain, table.bucket_count, &buffers);
    }
}

impl GpuSearch for GpuHash {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.sort(recorder, domain, &Table::flat(domain), bounds);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        self.query.run(recorder, domain, pairs, &[&self.cells.starts, &self.cells.sorted, &self.table]);
    }

    fn bytes(&self) -> u64 {
        self.cells.bytes() + self.query.bytes()
    }
}

pub(super) struct GpuLevels {
    hash: GpuHash,
    kernels: [Kernel; 2],
    counts: Buffer,
    targets: Buffer,
}

impl GpuLevels {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        Ok(Self {
            hash: GpuHash::searched_by(context, domain, "broad/levels")?,
            kernels: context.kernels("broad/levels_build", ["count_levels", "plan_levels"])?,
            counts: context.storage("level counts", 4 * MAX_LEVELS as u64)?,
            targets: context.storage("level targets", 4 * MAX_LEVELS as u64)?,
        })
    }
}

impl GpuSearch for GpuLevels {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.hash.sort(recorder, domain, &Table::layered(domain), bounds);
        let ([count, plan], buffers) = (&self.kernels, [bounds, &self.hash.table, &self.counts, &self.targets]);
        recorder.run(count, &buffers, domain.count);
        recorder.run_groups(plan, &buffers, 1);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        let GpuHash { table, cells, query } = &self.hash;
        query.run(recorder, domain, pairs, &[&cells.starts, &cells.sorted, table, &self.targets]);
    }

    fn bytes(&self) -> u64 {
        self.hash.bytes()
    }
}
