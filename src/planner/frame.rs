//! What passes between the steering and a back end.

use std::sync::Arc;

use super::ListPlan;
use crate::layout::bodies::{BodyContact, BodyState, DragTarget};
use crate::layout::colliders::{KinematicPose, Primitive};
use crate::layout::events::{EventRecord, SpawnOrder};
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::stats::FrameStats;
use crate::world::tables::SceneTables;
use crate::world::tables::grid::ColliderGrid;

/// The orders for one frame. A frame of no substeps only builds lists and takes the census.
#[derive(Clone, Debug)]
pub(crate) struct FrameInput {
    pub params: Params,
    pub plan: ListPlan,
    /// A particle now reaches farther in a substep than the present lists allowed for.
    pub reach_grew: bool,
    /// Every machine's stance at each substep, and then as the frame ends.
    pub poses: Arc<[KinematicPose]>,
    /// One for each body, or none at all.
    pub drag_targets: Arc<[DragTarget]>,
    pub spawns: Option<Arc<Spawns>>,
}

/// Stands for a substep past the last of any frame.
pub(crate) const FRAME_END: u32 = u32::MAX;

impl FrameInput {
    /// The stances of one substep. Past the last, those of the frame's end.
    pub fn poses_at(&self, substep: u32, tables: &SceneTables) -> &[KinematicPose] {
        let movers = tables.movers.len();
        &self.poses[(substep as usize * movers).min(self.poses.len() - movers)..][..movers]
    }
}

/// The deaths and births with which a frame begins.
#[derive(Debug, Default)]
pub(crate) struct Spawns {
    /// For each kind, the least id whose time is not up. Empty if no time is up.
    pub expired_below: Vec<u32>,
    /// One for each emitter.
    pub orders: Vec<SpawnOrder>,
    /// Particles that overlap no obstacle and not each other, emitter by emitter. The first that are free are born.
    pub proposals: Vec<Disc>,
    /// The room that each needs, as a circle, and a grid over those.
    pub places: Vec<Primitive>,
    pub grid: ColliderGrid,
}

/// What a back end keeps besides particles and lists. The host follows it from the ledger.
#[derive(Clone, Debug, Default)]
pub(crate) struct SolverState {
    pub next_id: u32,
    /// How many particles each emitter has made, wrapping.
    pub emitted: Vec<u32>,
    pub collider_kinds: Vec<u32>,
    pub bodies: Vec<BodyState>,
    /// The host reads these only when it reads the lists.
    pub body_contacts: Vec<BodyContact>,
}

/// What a back end reports of a frame. Only the tally is the same on every back end, so only it may steer the physics.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameResult {
    pub stats: FrameStats,
    pub longest_list: u32,
    /// How often the frame was held up because a particle left its bound before the planned rebuild.
    pub escapes: u32,
    /// In no order.
    pub records: Vec<EventRecord>,
}
