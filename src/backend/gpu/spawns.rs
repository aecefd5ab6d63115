//! The dispatches that expire and spawn particles as a frame begins. See `shaders/solve/spawns.wgsl`.

use wgpu::Buffer;

use super::context::{ComputeContext, Kernel};
use super::recorder::Recorder;
use super::scan::Scan;
use super::solver::Solver;
use super::storage::{PingPong, Storage};
use crate::Result;
use crate::planner::frame::Spawns;

pub(crate) struct GpuSpawns {
    kernels: [Kernel; 3],
    scan: Scan,
    free: Buffer,
}

impl GpuSpawns {
    /// Asking for these early lets them compile with the rest, and not in the middle of a run.
    pub fn kernels(context: &ComputeContext) -> Result<[Kernel; 3]> {
        context.kernels("solve/spawns", ["expire_and_block", "spawn", "count_spawns"])
    }

    /// Creates or replaces `cached`, so that it has room for a frame's proposals.
    pub fn prepare(cached: &mut Option<Self>, context: &ComputeContext, spawns: &Spawns) -> Result<()> {
        let proposals = spawns.proposals.len() as u32;
        if cached.as_ref().is_none_or(|cached| cached.free.size() < 4 * u64::from(proposals)) {
            let capacity = (2 * proposals).max(1024);
            *cached = Some(Self {
                kernels: Self::kernels(context)?,
                scan: Scan::new(context, capacity)?,
                free: context.storage("spawns", 4 * u64::from(capacity))?,
            });
            context.forget_bind_groups();
        }
        Ok(())
    }

    pub fn run(&self, recorder: &mut Recorder, spawns: &Spawns, solver: &Solver, storage: &Storage, current: PingPong) {
        let ([expire_and_block, spawn, count_spawns], proposals) = (&self.kernels, spawns.proposals.len() as u32);
        let (discs, bounds) = (&storage.discs[current.discs], &storage.bounds[current.lists]);
        let buffers = [&solver.surfaces, discs, bounds, &solver.arena.buffer, &solver.notes, &self.free];
        recorder.context.write(&self.free, &vec![1_u32; proposals as usize]);
        recorder.run(expire_and_block, &buffers, storage.count);
        if proposals > 0 {
            self.scan.run(recorder, &self.free, proposals);
            recorder.run(spawn, &buffers, proposals);
            recorder.run_groups(count_spawns, &buffers, 1);
        }
    }
}
