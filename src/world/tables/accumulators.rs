//! The layout of the ledger: the totals of a frame whose number depends on the scene.

use bytemuck::{Pod, Zeroable};

use super::rules::Rules;
use crate::layout::bodies::{BodyState, SUM_WORDS};
use crate::layout::colliders::COLLIDER_STAT_WORDS;
use crate::world::World;

/// Where each run of words starts.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AccumulatorLayout {
    /// What rules added to each counter.
    pub counters: u32,
    /// The particles that each emitter made.
    pub spawns: u32,
    /// If rules change obstacles, two words for each: the change in its kind, and on a GPU the kind to come.
    pub changes: u32,
    /// The state of each body, and then on a GPU the sums of each.
    pub bodies: u32,
    pub words: u32,
}

impl AccumulatorLayout {
    pub fn of(world: &World, rules: &Rules) -> Self {
        let counters = COLLIDER_STAT_WORDS * world.names.len() as u32;
        let spawns = counters + world.counters.len() as u32;
        let changes = spawns + world.emitters.len() as u32;
        let bodies = changes + 2 * u32::from(rules.change_colliders) * world.obstacles.len() as u32;
        let count = world.obstacles.iter().filter(|obstacle| obstacle.body.is_some()).count();
        Self {
            counters,
            spawns,
            changes,
            bodies,
            words: bodies + (count * (size_of::<BodyState>() / 8 + SUM_WORDS)) as u32,
        }
    }
}
