//! What the commands, the window and the tests need of a simulation besides its public methods.

use std::any::Any;

use super::Simulation;
use crate::backend::Slots;
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::device::Gpu;
use crate::backend::report::{Profile, Trace};
use crate::layout::bodies::BodyContact;
use crate::layout::particle::Disc;
use crate::layout::stats::{Counter, FrameStats};
use crate::planner::frame::FrameInput;
use crate::planner::overlap_watch::Cause;
use crate::world::World;
use crate::world::tables::kinds::Kind;
use crate::world::units::Units;
use crate::{Particle, Result};

/// The GPU buffers that hold the particles and their bounds.
pub(crate) struct OnDevice<'a> {
    pub gpu: &'a Gpu,
    pub discs: &'a wgpu::Buffer,
    pub bounds: &'a wgpu::Buffer,
    pub count: u32,
}

impl Simulation {
    pub(crate) fn frame_input(&self) -> FrameInput {
        self.frame_input.clone()
    }

    /// Rebuilds the lists and runs one substep of a frame, with no spawns, and keeps what each stage wrote. That leaves
    /// the run in the middle of a frame, so only further traces may follow.
    pub(crate) fn trace(&mut self, frame: &FrameInput, substep: u32) -> Result<Trace> {
        // With a horizon of zero, neither back end has cause to change the plan, so their lists must match.
        let mut frame = FrameInput { spawns: None, ..frame.clone() };
        (frame.plan.horizon, frame.params.count) = (0.0, self.run.planner.params.count);
        self.backend.trace(&frame, substep)
    }

    /// The world as edited so far, with no particles.
    pub(crate) fn world(&self) -> &World {
        &self.run.world
    }

    /// The contacts of bodies, as the state was last read.
    pub(crate) fn body_contacts(&self) -> &[Vec<BodyContact>] {
        &self.run.body_contacts
    }

    /// The cause that [`overlap_warning`](Self::overlap_warning) gives.
    pub(crate) fn overlap_cause(&self) -> Option<Cause> {
        self.run.overlap_watch.worst.map(|excess| excess.cause)
    }

    /// The table of kinds, which the low bits of a particle's status index.
    pub(crate) fn kinds(&self) -> &[Kind] {
        &self.run.kinds.0
    }

    /// Every slot's particle and its bound, which has its id. It does not read the lists. No frame may be queued.
    pub(crate) fn read_slots(&self) -> Result<Slots<'_>> {
        self.backend.read_slots()
    }

    pub(crate) fn particle(&self, disc: &Disc, id: u32) -> Particle {
        Particle {
            material: self.kinds()[disc.kind()].material.unwrap_or(0),
            ..self.run.units.particle(id as usize, disc)
        }
    }

    pub(crate) fn latest_stats(&self) -> &FrameStats {
        &self.run.reports[self.run.reports.len() - 1].result.stats
    }

    pub(crate) fn latest_count(&self) -> usize {
        self.latest_stats().get(Counter::Alive) as usize
    }

    /// The 90th percentile of speed, in m/s.
    pub(crate) fn typical_speed(&self) -> f64 {
        self.latest_stats().typical_speed() * self.run.units.speed()
    }

    /// The upper edge of the speed histogram's highest occupied bin, in m/s.
    pub(crate) fn top_speed(&self) -> f64 {
        let bin = self.latest_stats().speed_counts().iter().rposition(|&count| count > 0);
        bin.map_or(0.0, |bin| FrameStats::speed_at(bin + 1) * self.run.units.speed())
    }

    pub(crate) fn units(&self) -> Units {
        self.run.units
    }

    /// The back end, if it is a GPU, for what only a GPU can do.
    pub(crate) fn gpu(&self) -> Option<&GpuBackend> {
        (&*self.backend as &dyn Any).downcast_ref()
    }

    pub(crate) fn gpu_mut(&mut self) -> Option<&mut GpuBackend> {
        (&mut *self.backend as &mut dyn Any).downcast_mut()
    }

    #[cfg(test)]
    pub(crate) fn cpu_mut(&mut self) -> Option<&mut crate::backend::cpu::CpuBackend> {
        (&mut *self.backend as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn slots_on_device(&self) -> Option<OnDevice<'_>> {
        let (gpu, count) = (self.gpu()?, self.run.planner.params.count);
        Some(OnDevice { gpu: &gpu.context.gpu, discs: gpu.discs(), bounds: gpu.bounds(), count })
    }

    /// The memory that grows with the scene: the device's on a GPU.
    pub(crate) fn bytes(&self) -> u64 {
        self.backend.bytes()
    }

    /// Starts or stops timing the stages, which slows a GPU. Returns the clock's name.
    pub(crate) fn time_stages(&mut self, on: bool) -> Result<&'static str> {
        self.backend.time_stages(on)
    }

    pub(crate) fn profile(&self) -> Profile {
        self.backend.profile()
    }
}
