//! The dispatches of a frame's births and deaths. See `shaders/scenery/turnover.wgsl`.

use wgpu::Buffer;

use super::recorder::Recorder;
use super::scan::Scan;
use super::shaders::TURNOVER;
use super::solver::Solver;
use super::storage::{Sides, Storage};
use super::workshop::{Kernel, Workshop};
use crate::Result;
use crate::planner::frame::Turnover;

pub(crate) struct GpuTurnover {
    kernels: [Kernel; 3],
    scan: Scan,
    free: Buffer,
}

impl GpuTurnover {
    /// Asking for these early lets them compile with the rest, and not in the middle of a run.
    pub fn kernels(workshop: &Workshop) -> Result<[Kernel; 3]> {
        workshop.kernels(TURNOVER, ["make_way", "bear", "count_births"])
    }

    /// Makes sure that there is one with room for a frame's proposals.
    pub fn prepare(held: &mut Option<Self>, workshop: &Workshop, turnover: &Turnover) -> Result<()> {
        let proposals = turnover.proposals.len() as u32;
        if held.as_ref().is_none_or(|held| held.free.size() < 4 * u64::from(proposals)) {
            let room = (2 * proposals).max(1024);
            *held = Some(Self {
                kernels: Self::kernels(workshop)?,
                scan: Scan::new(workshop, room)?,
                free: workshop.storage("births", 4 * u64::from(room))?,
            });
            workshop.forget_bind_groups();
        }
        Ok(())
    }

    pub fn run(&self, recorder: &mut Recorder, turnover: &Turnover, solver: &Solver, storage: &Storage, sides: Sides) {
        let ([make_way, bear, count_births], proposals) = (&self.kernels, turnover.proposals.len() as u32);
        let (discs, bounds) = (&storage.discs[sides.discs], &storage.bounds[sides.lists]);
        let buffers = [&solver.surfaces, discs, bounds, &solver.scenery.buffer, &solver.notes, &self.free];
        recorder.workshop.write(&self.free, &vec![1_u32; proposals as usize]);
        recorder.run(make_way, &buffers, storage.count);
        if proposals > 0 {
            self.scan.run(recorder, &self.free, proposals);
            recorder.run(bear, &buffers, proposals);
            recorder.run_groups(count_births, &buffers, 1);
        }
    }
}
