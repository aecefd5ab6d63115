//! The dispatches of a frame's births and deaths. See `shaders/scenery/turnover.wgsl`.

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

    /// Makes sure that there is one with room for a frame's proposals.
    pub fn prepare(held: &mut Option<Self>, context: &ComputeContext, spawns: &Spawns) -> Result<()> {
        let proposals = spawns.proposals.len() as u32;
        if held.as_ref().is_none_or(|held| held.free.size() < 4 * u64::from(proposals)) {
            let room = (2 * proposals).max(1024);
            *held = Some(Self {
                kernels: Self::kernels(context)?,
                scan: Scan::new(context, room)?,
                free: context.storage("births", 4 * u64::from(room))?,
            });
            context.forget_bind_groups();
        }
        Ok(())
    }

    pub fn run(&self, recorder: &mut Recorder, spawns: &Spawns, solver: &Solver, storage: &Storage, sides: PingPong) {
        let ([expire_and_block, spawn, count_spawns], proposals) = (&self.kernels, spawns.proposals.len() as u32);
        let (discs, bounds) = (&storage.discs[sides.discs], &storage.bounds[sides.lists]);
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
