//! `brute`. See `shaders/broad/brute.wgsl`.

use wgpu::Buffer;

use super::{GpuSearch, constant};
use crate::Result;
use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::{MAX_WORK, Recorder};
use crate::layout::broad::{BRUTE_TILE, BruteBatch};
use crate::layout::control::GROUP_SIZE;

/// A workgroup's work, in the recorder's unit of visits. A test from workgroup memory costs about an eighth of a visit.
const GROUP_WORK: u64 = (GROUP_SIZE * BRUTE_TILE / 8) as u64;
/// Workgroups in a dispatch: as many as one submission may hold.
const GROUPS_IN_A_BATCH: u32 = (MAX_WORK / GROUP_WORK) as u32;

pub(super) struct GpuBrute {
    query: [Kernel; 1],
    /// The uniform and the workgroups of each dispatch.
    batches: Vec<(Buffer, u32)>,
}

impl GpuBrute {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        let all_tiles = domain.count.div_ceil(BRUTE_TILE);
        let per_batch = (GROUPS_IN_A_BATCH.min(context.max_groups) / domain.count.div_ceil(GROUP_SIZE).max(1)).max(1);
        let batch = |first: u32| {
            let tiles = per_batch.min(all_tiles - first);
            // A bound is tested only against later bounds, so those past the batch need no threads.
            let rows = ((first + tiles) * BRUTE_TILE).min(domain.count).div_ceil(GROUP_SIZE);
            (constant(context, "batch", BruteBatch { first_tile: first, tiles, rows }), tiles * rows)
        };
        let batches = (0..all_tiles).step_by(per_batch as usize).map(batch).collect();
        Ok(Self { query: context.kernels("broad/brute", ["query"])?, batches })
    }
}

impl GpuSearch for GpuBrute {
    fn build(&self, _: &mut Recorder, _: &Domain, _: &Buffer) {}

    fn query(&self, recorder: &mut Recorder, _: &Domain, bounds: &Buffer, pairs: &Buffer) {
        for (batch, groups) in &self.batches {
            recorder.expect_visits(u64::from(*groups) * GROUP_WORK);
            recorder.run_groups(&self.query[0], &[pairs, bounds, batch], *groups);
        }
    }

    fn bytes(&self) -> u64 {
        0
    }
}
