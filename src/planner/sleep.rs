//! Puts a settled world to sleep. Like the choice of substeps, this reads only the frame statistics.
//!
//! The whole world sleeps or none of it does. There are no islands, so no load is lost at the edge of one, and nothing
//! can hit a sleeping particle.

use super::SceneStats;
use crate::layout::stats::{Counter, FrameStats};

/// A particle is still if it would take 10,000 frames to cover its radius.
const STILL_RADII_PER_FRAME: f64 = 1e-4;
/// It must also be under this share of the speed gained in a frame of free fall, or a slow fall would pass for rest.
const STILL_SHARE_OF_FALL: f64 = 2e-3;
/// Calm frames in a row before sleep: longer than a deep pile's slowest oscillation takes to reverse.
const CALM_FRAMES: u32 = 40;

/// The speed under which a particle is still, in the solver's units.
pub(super) fn still_speed(scene_stats: &SceneStats, accel: f64) -> f32 {
    let by_size = STILL_RADII_PER_FRAME * scene_stats.small_radius / scene_stats.frame_time;
    by_size.min(STILL_SHARE_OF_FALL * accel * scene_stats.frame_time) as f32
}

/// Whether nine in ten particles are still, none is unsupported or creeping, and nothing happened in the frame.
pub(crate) fn is_calm(stats: &FrameStats, still_speed: f32) -> bool {
    let disturbances = [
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
    let few_glide = 1000 * stats.get(Counter::Gliding) <= stats.get(Counter::Alive);
    disturbances.into_iter().all(|counter| stats.get(counter) == 0)
        && few_glide
        && stats.typical_speed() < f64::from(still_speed)
}

/// Counts calm frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct SleepTimer {
    pub frames: u32,
    /// The top speed at the last check.
    pub top_speed: f64,
}

impl SleepTimer {
    /// Counts one more frame, and returns whether enough in a row have been calm.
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
