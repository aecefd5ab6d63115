//! What each particle has been through lately: whether it collided, and the pressure on it.
//!
//! A lasting contact shows in a particle's load. An impact leaves nothing in the state, so it is told from a change of
//! velocity that gravity and the fields do not explain.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::HostParticles;
use super::palette::Tint;
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::world::field::acceleration;

/// The share of a frame's pressure that enters the running mean. Impacts are rare, so a gas needs the longer memory.
const LOAD_WEIGHT: f32 = 0.4;
const IMPACT_WEIGHT: f32 = 0.06;

/// In the solver's units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Impact {
    id: u32,
    position: IVec2,
    velocity: Vec2,
    pub colliding: bool,
    /// The forces on its rim over the rim's length.
    pub pressure: f32,
}

/// In order of id.
#[derive(Default)]
pub(super) struct ContactPressures(Vec<Impact>);

impl ContactPressures {
    /// Those of the particles one frame, of `frame_time`, later.
    pub fn next(&self, host_particles: &HostParticles, params: &Params, frame_time: f32) -> Self {
        let blow = |id: u32, disc: &Disc| {
            let (load, per_rim) = (disc.load() * params.inv_h, disc.mass / (TAU * disc.radius));
            let fresh = Impact {
                id,
                position: disc.position,
                velocity: disc.velocity,
                colliding: load > 0.0,
                pressure: load * per_rim,
            };
            let Some(&Impact { position, velocity, pressure, .. }) = self.of(id) else { return fresh };
            // A field's pull is known only as well as it has stayed the same along the way.
            let pull = acceleration(params, &Disc { position, velocity, ..*disc }, frame_time) * frame_time;
            let change = pull.distance(acceleration(params, &Disc { velocity, ..*disc }, 0.0) * frame_time);
            let doubt = 2.0 * change + 0.02 * pull.length() + 1e-3 * velocity.length();
            let kick = (disc.velocity - velocity - pull).length();
            let impacts = if kick > doubt { kick / frame_time } else { 0.0 };
            let (push, weight) = if load > 0.0 { (load, LOAD_WEIGHT) } else { (impacts, IMPACT_WEIGHT) };
            Impact { colliding: push > 0.0, pressure: pressure + (push * per_rim - pressure) * weight, ..fresh }
        };
        let present = host_particles.discs.par_iter().zip(&host_particles.bounds).filter(|(disc, _)| !disc.is_gone());
        let mut pressures: Vec<_> = present.map(|(disc, bound)| blow(bound.id, disc)).collect();
        pressures.par_sort_unstable_by_key(|blow| blow.id);
        Self(pressures)
    }

    fn of(&self, id: u32) -> Option<&Impact> {
        let in_place = self.0.get(id as usize).filter(|blow| blow.id == id);
        in_place.or_else(|| self.0.binary_search_by_key(&id, |blow| blow.id).ok().map(|index| &self.0[index]))
    }

    /// A tint for each slot.
    pub fn tints(&self, host_particles: &HostParticles, tint: impl Fn(Impact) -> Tint + Sync) -> Arc<[Tint]> {
        let pressures = host_particles.bounds.par_iter().map(|bound| self.of(bound.id).copied().unwrap_or_default());
        pressures.map(&tint).collect::<Vec<_>>().into()
    }

    /// The 90th percentile of the pressures above zero.
    pub fn typical_pressure(&self) -> f32 {
        let mut pressures: Vec<_> =
            self.0.iter().map(|blow| blow.pressure).filter(|&pressure| pressure > 0.0).collect();
        let rank = pressures.len() * 9 / 10;
        if pressures.is_empty() { 0.0 } else { *pressures.select_nth_unstable_by(rank, f32::total_cmp).1 }
    }
}
