//! What a simulation has cost so far.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::Simulation;
use crate::Result;

/// Running totals. Subtract an earlier reading to get the cost of what came between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// The time spent on the broad phase and the neighbour lists. A GPU adds to the four times only while it is asked to
    /// [time the stages](Simulation::time_stages).
    pub lists: Duration,
    /// On resting contacts, on finding impacts, and on moving the particles that have none.
    pub gather: Duration,
    /// On applying impacts, on events and rules, and on moving bodies.
    pub resolve: Duration,
    /// On the frames' statistics and measurements.
    pub reduce: Duration,
    /// How often the host has waited for a GPU.
    pub waits: u64,
    /// The bytes that have passed between the host and a GPU, either way.
    pub bytes: u64,
}

impl Simulation {
    /// What it has cost so far. It never waits.
    pub fn costs(&self) -> Costs {
        let [lists, gather, resolve, reduce] = self.profile().seconds.map(Duration::from_secs_f64);
        let transfers = self.gpu().map(|gpu| [&gpu.context.gpu.transfers.waits, &gpu.context.gpu.transfers.bytes]);
        let [waits, bytes] = transfers.map_or([0; 2], |totals| totals.map(|total| total.load(Ordering::Relaxed)));
        Costs { lists, gather, resolve, reduce, waits, bytes }
    }

    /// Starts or stops timing the stages on a GPU. That slows it, as the host then waits for each frame.
    /// [`record_step`](Self::record_step) stops it. The CPU back end always times them.
    ///
    /// # Errors
    /// [`Error::Device`](crate::Error::Device) if the device has failed.
    pub fn time_stages(&mut self, on: bool) -> Result<()> {
        self.set_clock(on).map(drop)
    }
}
