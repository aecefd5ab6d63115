//! What passes between the steering and a back end.

use std::time::Instant;

use crate::cpu::gather::Candidate;
use crate::steer::ListPlan;
use crate::world::params::Params;
use crate::world::state::State;
use crate::world::tally::Tally;

/// The orders for one frame. A frame of no substeps only builds lists and takes the census.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub params: Params,
    pub plan: ListPlan,
    /// A particle now reaches farther in a substep than the present lists allowed for.
    pub reach_grew: bool,
}

/// What a back end reports of a frame. Only the tally is the same on every back end, so only it may steer the physics.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub tally: Tally,
    pub longest_list: u32,
    /// How often the frame was held up because a particle left its bound before the planned rebuild.
    pub escapes: u32,
}

/// What each stage of one substep wrote.
pub(crate) struct Trace {
    pub listed: State,
    pub gathered: State,
    pub choices: Vec<u32>,
    pub candidates: Vec<Candidate>,
    pub resolved: State,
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
