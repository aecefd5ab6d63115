//! What passes between the steering and a back end.

use std::sync::Arc;

use super::ListPlan;
use crate::layout::bodies::{BodyState, Grip, Tug};
use crate::layout::colliders::{Feature, Stance};
use crate::layout::events::{Order, Record};
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::stats::Tally;
use crate::world::tables::Scenery;
use crate::world::tables::cover::Cover;

/// The orders for one frame. A frame of no substeps only builds lists and takes the census.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub params: Params,
    pub plan: ListPlan,
    /// A particle now reaches farther in a substep than the present lists allowed for.
    pub reach_grew: bool,
    /// Every machine's stance at each substep, and then as the frame ends.
    pub stances: Arc<[Stance]>,
    /// One for each body, or none at all.
    pub tugs: Arc<[Tug]>,
    pub turnover: Option<Arc<Turnover>>,
}

/// Stands for a substep past the last of any frame.
pub(crate) const FRAME_END: u32 = u32::MAX;

impl Frame {
    /// The stances of one substep. Past the last, those of the frame's end.
    pub fn stances_at(&self, substep: u32, scenery: &Scenery) -> &[Stance] {
        let movers = scenery.movers.len();
        &self.stances[(substep as usize * movers).min(self.stances.len() - movers)..][..movers]
    }
}

/// The deaths and births with which a frame begins.
#[derive(Debug, Default)]
pub(crate) struct Turnover {
    /// For each kind, the least id whose time is not up. Empty if no time is up.
    pub expired_below: Vec<u32>,
    /// One for each emitter.
    pub orders: Vec<Order>,
    /// Particles that overlap no obstacle and not each other, emitter by emitter. The first that are free are born.
    pub proposals: Vec<Disc>,
    /// The room that each needs, as a circle, and a grid over those.
    pub places: Vec<Feature>,
    pub cover: Cover,
}

/// What a back end keeps besides particles and lists. The host follows it from the ledger.
#[derive(Clone, Debug, Default)]
pub(crate) struct Registers {
    pub next_id: u32,
    /// How many particles each emitter has made, wrapping.
    pub emitted: Vec<u32>,
    pub solid_kinds: Vec<u32>,
    pub bodies: Vec<BodyState>,
    /// The host reads these only when it reads the lists.
    pub grips: Vec<Grip>,
}

/// What a back end reports of a frame. Only the tally is the same on every back end, so only it may steer the physics.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub tally: Tally,
    pub longest_list: u32,
    /// How often the frame was held up because a particle left its bound before the planned rebuild.
    pub escapes: u32,
    /// In no order.
    pub records: Vec<Record>,
}
