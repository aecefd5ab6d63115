//! For colouring: whether each particle collided in the last frame, and a running mean of the pressure on it.
//!
//! A resting contact shows in a particle's load. An impact leaves no trace in the state, so it is inferred from a
//! change of velocity that gravity and the fields do not explain.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::HostParticles;
use super::palette::Tint;
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::world::field::acceleration;

/// A frame's weight in the running mean. Impacts are rare, so a gas needs a longer average.
const LOAD_WEIGHT: f32 = 0.4;
const IMPACT_WEIGHT: f32 = 0.06;

/// One particle's last state and pressure, in the solver's units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    id: u32,
    position: IVec2,
    velocity: Vec2,
    pub colliding: bool,
    /// The sum of the contact forces, divided by the circumference.
    pub pressure: f32,
}

/// In order of id.
#[derive(Default)]
pub(super) struct ContactPressures(Vec<Sample>);

impl ContactPressures {
    /// The pressures after one more frame, which lasted `frame_time`.
    pub fn next(&self, host_particles: &HostParticles, params: &Params, frame_time: f32) -> Self {
        let sample = |id: u32, disc: &Disc| {
            let (load, per_rim) = (disc.load() * params.inv_h, disc.mass / (TAU * disc.radius));
            let fresh = Sample {
                id,
                position: disc.position,
                velocity: disc.velocity,
                colliding: load > 0.0,
                pressure: load * per_rim,
            };
            let Some(&Sample { position, velocity, pressure, .. }) = self.of(id) else { return fresh };
            // The fields' acceleration is known only at the two ends of the path, so the difference is its uncertainty.
            let field_dv = acceleration(params, &Disc { position, velocity, ..*disc }, frame_time) * frame_time;
            let change = field_dv.distance(acceleration(params, &Disc { velocity, ..*disc }, 0.0) * frame_time);
            let uncertainty = 2.0 * change + 0.02 * field_dv.length() + 1e-3 * velocity.length();
            let unexplained = (disc.velocity - velocity - field_dv).length();
            let impacts = if unexplained > uncertainty { unexplained / frame_time } else { 0.0 };
            let (accel, weight) = if load > 0.0 { (load, LOAD_WEIGHT) } else { (impacts, IMPACT_WEIGHT) };
            Sample { colliding: accel > 0.0, pressure: pressure + (accel * per_rim - pressure) * weight, ..fresh }
        };
        let present = host_particles.discs.par_iter().zip(&host_particles.bounds).filter(|(disc, _)| !disc.is_gone());
        let mut pressures: Vec<_> = present.map(|(disc, bound)| sample(bound.id, disc)).collect();
        pressures.par_sort_unstable_by_key(|sample| sample.id);
        Self(pressures)
    }

    fn of(&self, id: u32) -> Option<&Sample> {
        let in_place = self.0.get(id as usize).filter(|sample| sample.id == id);
        in_place.or_else(|| self.0.binary_search_by_key(&id, |sample| sample.id).ok().map(|index| &self.0[index]))
    }

    /// A tint for each slot.
    pub fn tints(&self, host_particles: &HostParticles, tint: impl Fn(Sample) -> Tint + Sync) -> Arc<[Tint]> {
        let pressures = host_particles.bounds.par_iter().map(|bound| self.of(bound.id).copied().unwrap_or_default());
        pressures.map(&tint).collect::<Vec<_>>().into()
    }

    /// The 90th percentile of the pressures above zero.
    pub fn typical_pressure(&self) -> f32 {
        let mut pressures: Vec<_> =
            self.0.iter().map(|sample| sample.pressure).filter(|&pressure| pressure > 0.0).collect();
        let rank = pressures.len() * 9 / 10;
        if pressures.is_empty() { 0.0 } else { *pressures.select_nth_unstable_by(rank, f32::total_cmp).1 }
    }
}
