//! What passes between the steering and a back end.

use std::sync::Arc;
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::cpu::feature::Solids;
use crate::cpu::gather::Candidate;
use crate::cpu::watch::Record;
use crate::scenery::bodies::{BodyState, Grip, Tug};
use crate::scenery::cover::Cover;
use crate::scenery::{Feature, Scenery, Stance};
use crate::steer::ListPlan;
use crate::world::disc::Disc;
use crate::world::params::Params;
use crate::world::state::State;
use crate::world::tally::Tally;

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

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Order {
    /// Where the emitter's proposals end.
    pub end: u32,
    /// How many particles it should have made by now, wrapping.
    pub due: u32,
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

impl Registers {
    pub fn solids<'a>(&'a self, frame: &'a Frame, substep: u32, scenery: &'a Scenery) -> Solids<'a> {
        Solids::during(frame, substep, scenery, &self.solid_kinds, &self.bodies)
    }
}

/// What a back end reports of a frame. Only the tally is the same on every back end, so only it may steer the physics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub tally: Tally,
    #[serde(skip)]
    pub longest_list: u32,
    /// How often the frame was held up because a particle left its bound before the planned rebuild.
    #[serde(skip)]
    pub escapes: u32,
    /// In no order.
    #[serde(skip)]
    pub records: Vec<Record>,
}

/// What each stage of one substep wrote.
pub(crate) struct Trace {
    pub listed: State,
    pub gathered: State,
    pub choices: Vec<u32>,
    pub candidates: Vec<Candidate>,
    pub resolved: State,
    pub watched: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Lists,
    Gather,
    Resolve,
    Census,
}

impl Stage {
    pub const NAMES: [&str; 4] = ["lists", "gather", "resolve", "census"];
}

/// Running totals of a back end's work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    /// Time in each [`Stage`]. The GPU fills it only when asked, because timing splits its passes.
    pub seconds: [f64; 4],
    pub substeps: u64,
    pub rebuilds: u64,
    /// The entries of the present lists.
    pub entries: u64,
    /// The size of each on a GPU.
    pub entry_bytes: u32,
    pub dispatches: u64,
    pub submissions: u64,
    /// Times that the device ran dry while the host mended a full buffer or an escape.
    pub stalls: u64,
    /// Host time spent encoding commands.
    pub encode_seconds: f64,
}

impl Profile {
    pub fn stop(&mut self, stage: Stage, clock: Instant) {
        self.seconds[stage as usize] += clock.elapsed().as_secs_f64();
    }
}
