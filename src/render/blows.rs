//! What each particle has been through lately: whether it collided, and the pressure on it.
//!
//! A lasting contact shows in a particle's load. An impact leaves nothing in the state, so it is told from a change of
//! velocity that gravity and the fields do not explain.

use std::f32::consts::TAU;

use glam::Vec2;
use rayon::prelude::*;

use super::Crowd;
use crate::cpu::field::acceleration;
use crate::world::disc::Disc;
use crate::world::params::Params;

/// The share of a frame's pressure that enters the running mean. Impacts are rare, so a gas needs the longer memory.
const LOAD_WEIGHT: f32 = 0.4;
const IMPACT_WEIGHT: f32 = 0.06;

/// In the solver's units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blow {
    pub colliding: bool,
    /// The forces on its rim over the rim's length.
    pub pressure: f32,
}

#[derive(Default)]
pub(super) struct Blows {
    pub by_slot: Vec<Blow>,
    /// In order of id: the velocity and the pressure after the last frame.
    before: Vec<(u32, Vec2, f32)>,
}

impl Blows {
    /// Takes in the particles one frame, of `frame_time`, after the last call, or for the first time.
    pub fn follow(&mut self, crowd: &Crowd, params: &Params, frame_time: f32) {
        let blow = |(disc, bound): (&Disc, &crate::broad::Bound)| {
            let (load, per_rim) = (disc.load() * params.per_h, disc.mass / (TAU * disc.radius));
            let Ok(index) = self.before.binary_search_by_key(&bound.id, |old| old.0) else {
                return Blow { colliding: load > 0.0, pressure: load * per_rim };
            };
            let (_, velocity, pressure) = self.before[index];
            // Looking back by half a frame samples the fields halfway. What is left of their pull is allowed for.
            let pull = acceleration(params, &Disc { velocity: -disc.velocity, ..*disc }, frame_time);
            let pull = if params.field_count == 0 { pull } else { pull.midpoint(acceleration(params, disc, 0.0)) };
            let doubt = if params.field_count == 0 { 0.02 } else { 1.0 } * pull.length() * frame_time;
            let kick = (disc.velocity - velocity - pull * frame_time).length();
            let struck = kick > doubt + 1e-3 * velocity.length();
            let (push, weight) =
                if load > 0.0 { (load, LOAD_WEIGHT) } else { (f32::from(struck) * kick / frame_time, IMPACT_WEIGHT) };
            Blow { colliding: load > 0.0 || struck, pressure: pressure + (push * per_rim - pressure) * weight }
        };
        self.by_slot = crowd.discs.par_iter().zip(&crowd.bounds).map(blow).collect();
        let slots = crowd.discs.iter().zip(&crowd.bounds).zip(&self.by_slot).filter(|((disc, _), _)| !disc.is_gone());
        self.before = slots.map(|((disc, bound), blow)| (bound.id, disc.velocity, blow.pressure)).collect();
        self.before.par_sort_unstable_by_key(|old| old.0);
    }

    /// The 90th percentile of the pressures above zero.
    pub fn typical_pressure(&self) -> f32 {
        let mut pressures: Vec<_> = self.before.iter().map(|old| old.2).filter(|&pressure| pressure > 0.0).collect();
        let rank = pressures.len() * 9 / 10;
        if pressures.is_empty() { 0.0 } else { *pressures.select_nth_unstable_by(rank, f32::total_cmp).1 }
    }
}
