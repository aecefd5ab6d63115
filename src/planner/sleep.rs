//! Putting a settled world to sleep. Like the choice of substeps, this reads only the tally.
//!
//! The whole world sleeps or none of it does, so no weight can be lost at the edge of a sleeping region, and nothing
//! can arrive before it wakes.

use super::SceneStats;
use crate::layout::stats::{Counter, FrameStats};

/// A particle is still if it would take 10,000 frames to cover its radius.
const STILL_RADII_PER_FRAME: f64 = 1e-4;
/// It must also be slower than this share of what a frame of free fall gives, or weak gravity would pass for rest.
const STILL_SHARE_OF_FALL: f64 = 2e-3;
/// Longer than the slowest wobble of a deep pile takes to turn round.
const CALM_FRAMES: u32 = 40;

/// The speed under which a particle is still, in the solver's units.
pub(super) fn still_speed(scene_stats: &SceneStats, acceleration: f64) -> f32 {
    let by_size = STILL_RADII_PER_FRAME * scene_stats.small_radius / scene_stats.frame_time;
    by_size.min(STILL_SHARE_OF_FALL * acceleration * scene_stats.frame_time) as f32
}

/// Whether nine in ten particles are still, and the census has found none restless.
pub(crate) fn is_calm(stats: &FrameStats, still_speed: f32) -> bool {
    let events = [
        Counter::Restless,
        Counter::Wedged,
        Counter::Impacts,
        Counter::Delayed,
        Counter::Capped,
        Counter::Removed,
        Counter::Crushed,
        Counter::Unreported,
    ];
    // Under a large pile, some grain on the floor is always free to drift across its gap.
    let caged = 1000 * stats.get(Counter::Gliding) <= stats.get(Counter::Alive);
    events.into_iter().all(|counter| stats.get(counter) == 0) && caged && stats.typical_speed() < f64::from(still_speed)
}

/// Counts calm frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct SleepTimer {
    pub frames: u32,
    /// The top speed at the last check.
    pub top_speed: f64,
}

impl SleepTimer {
    /// Notes one more frame, and says whether there have been enough calm ones in a row.
    pub fn observe(&mut self, stats: &FrameStats, still_speed: f32) -> bool {
        if !is_calm(stats, still_speed) {
            self.frames = 0;
            return false;
        }
        if self.frames <= CALM_FRAMES && self.frames.is_multiple_of(CALM_FRAMES / 2) {
            // A particle that is still speeding up is not at rest, however slow it is so far. Rounding alone
            // makes speeds flicker, but well under the still speed.
            let top_speed = stats.speed_exceeded_by(0);
            if top_speed > self.top_speed.max(0.1 * f64::from(still_speed)) {
                self.frames = 0;
            }
            self.top_speed = top_speed;
        }
        self.frames = self.frames.saturating_add(1);
        self.frames > CALM_FRAMES
    }
}
