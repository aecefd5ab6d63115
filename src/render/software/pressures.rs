//! The `pressure`, `colliding` and `stress` colourings on the host, as `shaders/draw/stresses.wgsl` has them.

use std::collections::HashMap;
use std::f32::consts::TAU;

use crate::Simulation;
use crate::render::pressures::{Gauge, pressure_unit};
use crate::render::scale::Scale;
use crate::render::{HostParticles, measured};

/// A picture's weight in the running mean of a pressure. Impacts are rare, so a gas needs a longer average.
const LOAD_WEIGHT: f32 = 0.4;
const IMPACT_WEIGHT: f32 = 0.06;

#[derive(Default)]
pub(crate) struct HostPressures {
    /// The running means by id, in the solver's units.
    means: HashMap<u32, f32>,
    /// Of the last picture: its frame, what it showed, and its scale in N/m.
    last: Option<(u64, Gauge, Scale)>,
}

impl HostPressures {
    /// The top of the scale, in N/m.
    pub fn top(&self) -> f64 {
        self.last.map_or(0.0, |(.., scale)| scale.top)
    }

    /// Each slot's value, which is negative if its particle has touched anything in the latest frame.
    pub fn measure(&mut self, simulation: &Simulation, all: &HostParticles, gauge: Gauge) -> Vec<f32> {
        let last = self.last.filter(|&(_, shown, _)| shown == gauge);
        let frames = last.map_or(1, |(frame, ..)| simulation.frame().saturating_sub(frame));
        let (frame_time, unit) = (1.0 / simulation.world().frame_rate, pressure_unit(simulation));
        let (span, inv_h) = ((frame_time / simulation.units().time) as f32, simulation.frame_input().params.inv_h);
        let (old, mut values) = (std::mem::take(&mut self.means), vec![0.0; all.discs.len()]);
        for (slot, disc) in all.discs.iter().enumerate().filter(|(_, disc)| !disc.is_gone()) {
            let stress = |part: usize| {
                f32::from_bits(all.virials[part * all.discs.len() + slot]) / (TAU * disc.radius * disc.radius * span)
            };
            let (now, weight) = match gauge {
                Gauge::Load => (disc.load() * inv_h * disc.mass / (TAU * disc.radius), LOAD_WEIGHT),
                Gauge::MeanStress => (stress(0), if disc.load() > 0.0 { LOAD_WEIGHT } else { IMPACT_WEIGHT }),
                Gauge::ShearStress => (stress(1).hypot(stress(2)), 1.0),
            };
            let (id, weight) = (all.bounds[slot].id, if frames == 0 { 0.0 } else { weight });
            let before = old.get(&id).filter(|_| last.is_some());
            let mean = before.map_or(now.max(0.0), |before| before + weight * (now.max(0.0) - before));
            self.means.insert(id, mean);
            values[slot] = mean.copysign(if now == 0.0 { 1.0 } else { -1.0 });
        }
        let typical = measured::typical(&self.means.values().copied().collect::<Vec<_>>()) * unit;
        let mut scale = last.map_or(Scale::new(1e-9 * unit, typical), |(.., scale)| scale);
        scale.follow(typical, frames as f64 * frame_time);
        self.last = Some((simulation.frame(), gauge, scale));
        values
    }
}
