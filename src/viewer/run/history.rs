//! Rewinding: a snapshot for each of the last few seconds, and the user's edits after it. A replay is bit-exact.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::{Result, Simulation, Snapshot};

/// Snapshots are a simulated second apart, but at least and at most this many frames.
const SPACING: [f64; 2] = [10.0, 600.0];
/// Taking a snapshot stalls a frame, so above this many particles the spacing grows in proportion to the count.
const PARTICLES_A_SECOND: f64 = 100_000.0;
const MAX_KEYFRAMES: usize = 30;
/// The keyframes' memory budget. At least four are kept regardless.
const MAX_BYTES: u64 = 1 << 30;

/// A change to a simulation, whose effect depends only on that simulation's state.
pub(super) type Edit = Arc<dyn Fn(&mut Simulation) -> Result<()> + Send + Sync>;

struct Keyframe {
    frame: u64,
    snapshot: Snapshot,
    /// The edits made since the snapshot, each with the frame that it followed.
    edits: Vec<(u64, Edit)>,
}

pub(super) struct History {
    keyframes: VecDeque<Keyframe>,
    /// The index of the current keyframe, and how many of its edits have been applied.
    now: usize,
    made: usize,
    /// The farthest frame reached.
    end: u64,
}

impl History {
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        Ok(Self { keyframes: [Keyframe::new(simulation)?].into(), now: 0, made: 0, end: simulation.frame() })
    }

    /// Call this after every frame.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        let rarity = (simulation.latest_count() as f64 / PARTICLES_A_SECOND).max(1.0);
        let spacing = (simulation.world().frame_rate.clamp(SPACING[0], SPACING[1]) * rarity) as u64;
        let next = self.keyframes.get(self.now + 1).map_or(self.keyframes[self.now].frame + spacing, |next| next.frame);
        self.end = self.end.max(simulation.frame());
        if simulation.frame() < next {
            return Ok(());
        }
        (self.now, self.made) = (self.now + 1, 0);
        if self.now == self.keyframes.len() {
            self.keyframes.push_back(Keyframe::new(simulation)?);
            let max = ((MAX_BYTES / simulation.bytes().max(1)) as usize).clamp(4, MAX_KEYFRAMES);
            self.keyframes.drain(..self.keyframes.len().saturating_sub(max));
            self.now = self.keyframes.len() - 1;
        }
        Ok(())
    }

    /// Records an edit that has been applied, and discards any history after it.
    pub fn record(&mut self, frame: u64, edit: Edit) {
        self.keyframes.truncate(self.now + 1);
        let edits = &mut self.keyframes[self.now].edits;
        edits.truncate(self.made);
        edits.push((frame, edit));
        (self.made, self.end) = (edits.len(), frame);
    }

    /// The edits that a replay must make before it goes on from a frame.
    pub fn due(&mut self, frame: u64) -> Vec<Edit> {
        let waiting = self.keyframes[self.now].edits[self.made..].iter();
        let due: Vec<_> = waiting.take_while(|edit| edit.0 <= frame).map(|edit| edit.1.clone()).collect();
        self.made += due.len();
        due
    }

    pub fn is_replaying(&self, frame: u64) -> bool {
        frame < self.end || self.made < self.keyframes[self.now].edits.len()
    }

    /// Seeks to the latest snapshot at or before `frame`, or else the earliest. The caller must restore that snapshot.
    pub fn rewind(&mut self, frame: u64) -> &Snapshot {
        (self.now, self.made) =
            (self.keyframes.partition_point(|keyframe| keyframe.frame <= frame).saturating_sub(1), 0);
        &self.keyframes[self.now].snapshot
    }
}

impl Keyframe {
    fn new(simulation: &mut Simulation) -> Result<Self> {
        Ok(Self { frame: simulation.frame(), snapshot: simulation.snapshot()?, edits: Vec::new() })
    }
}
