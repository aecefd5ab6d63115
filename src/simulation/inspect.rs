//! What the commands, the window and the tests need of a simulation besides its public methods. None of it waits.

use super::{Engine, Simulation};
use crate::Result;
use crate::engine::{Frame, Profile};
use crate::gpu::recorder::Clock;
use crate::world::disc::Disc;
use crate::world::state::Bound;
use crate::world::tally::{Counter, Tally};
use crate::world::units::Units;

/// Where the particles can be drawn from.
pub(crate) enum Picture<'a> {
    Device { discs: &'a wgpu::Buffer, bounds: &'a wgpu::Buffer, count: u32 },
    Host { discs: &'a [Disc], bounds: &'a [Bound] },
}

impl Simulation {
    /// The orders of the latest frame.
    pub(crate) fn orders(&self) -> Frame {
        self.orders
    }

    pub(crate) fn latest_tally(&self) -> &Tally {
        &self.outcomes[self.outcomes.len() - 1].tally
    }

    pub(crate) fn latest_count(&self) -> usize {
        self.latest_tally().get(Counter::Alive) as usize
    }

    /// The 90th percentile of speed, in m/s.
    pub(crate) fn typical_speed(&self) -> f64 {
        self.latest_tally().typical_speed() * self.units.speed()
    }

    /// The top of the fastest particle's bin of speed, in m/s.
    pub(crate) fn top_speed(&self) -> f64 {
        let bin = self.latest_tally().speed_counts().iter().rposition(|&count| count > 0);
        bin.map_or(0.0, |bin| Tally::speed_at(bin + 1) * self.units.speed())
    }

    pub(crate) fn units(&self) -> Units {
        self.units
    }

    pub(crate) fn picture(&self) -> Picture<'_> {
        match &self.engine {
            Engine::Cpu(cpu) => Picture::Host { discs: cpu.view().discs, bounds: cpu.view().bounds },
            Engine::Gpu(gpu) => {
                Picture::Device { discs: gpu.discs(), bounds: gpu.bounds(), count: self.steering.params.count }
            }
        }
    }

    /// The memory that grows with the scene: the device's on a GPU.
    pub(crate) fn bytes(&self) -> u64 {
        match &self.engine {
            Engine::Cpu(cpu) => cpu.bytes() as u64,
            Engine::Gpu(gpu) => gpu.bytes(),
        }
    }

    /// Makes a GPU time its stages from now on, as the CPU always does. Returns the clock's name.
    pub(crate) fn time_stages(&mut self) -> Result<&'static str> {
        let Engine::Gpu(gpu) = &mut self.engine else { return Ok(Clock::Wall.name()) };
        gpu.clock = Clock::best(&gpu.workshop)?;
        Ok(gpu.clock.name())
    }

    pub(crate) fn profile(&self) -> Profile {
        match &self.engine {
            Engine::Cpu(cpu) => cpu.profile,
            Engine::Gpu(gpu) => gpu.profile,
        }
    }
}

#[cfg(test)]
impl Simulation {
    pub(crate) fn cpu_engine(&mut self) -> Option<&mut crate::cpu::CpuEngine> {
        if let Engine::Cpu(cpu) = &mut self.engine { Some(cpu) } else { None }
    }

    pub(crate) fn gpu_engine(&mut self) -> Option<&mut crate::gpu::GpuEngine> {
        if let Engine::Gpu(gpu) = &mut self.engine { Some(gpu) } else { None }
    }
}
