//! What a back end reports of its own work, for `conform` and `bench`.

use web_time::Instant;

use crate::layout::impacts::Candidate;
use crate::world::state::State;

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
    Reduce,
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
    /// How many of those a GPU made straight from the grid, and the cells of that grid.
    pub direct_rebuilds: u64,
    pub cells: u32,
    /// The particle-substeps that a GPU queued for its larger kernels, and the impacts between particles among them.
    pub queued: u64,
    pub impacts: u64,
    /// The entries in the current lists.
    pub entries: u64,
    /// The size of an entry on a GPU.
    pub entry_bytes: u32,
    pub dispatches: u64,
    pub submissions: u64,
    /// How often the device sat idle while the host dealt with a full buffer or a particle that left its bound.
    pub stalls: u64,
    /// Host time spent encoding commands.
    pub encode_seconds: f64,
}

impl Profile {
    pub fn stop(&mut self, stage: Stage, clock: Instant) {
        self.seconds[stage as usize] += clock.elapsed().as_secs_f64();
    }
}
