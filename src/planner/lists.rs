//! Chooses the skin of the neighbour lists and how long they last. This sets the speed of a run, never its result.

use super::frame::FrameResult;
use super::{SceneStats, Speeds};
use crate::layout::params::Params;
use crate::layout::stats::Counter;

/// Rebuilds between sorts of the storage by cell. Particles stray less than a cell from one rebuild to the next.
pub(crate) const SORT_EVERY: u64 = 8;
/// A longer list belongs to a fast particle, and its thread delays the whole pass.
pub(crate) const LONG_LIST: u32 = 2048;
/// The cost of a rebuild over the cost that one more radius of skin adds to a substep.
const REBUILD_COST: f64 = 4.0;

/// The margins of one frame's neighbour lists, in the solver's units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ListPlan {
    /// The margin that every particle's bound gets.
    pub skin: f32,
    /// How long the lists should last after their first substep. A fast particle's bound grows to last that long.
    pub horizon: f32,
    /// The highest speed expected of a particle whose margin is only the skin.
    pub top_speed: f32,
    /// The highest speed expected of any particle.
    pub max_speed: f32,
    /// These two include the margin for bridges.
    pub ordinary_radius: f32,
    pub small_radius: f32,
    /// The farthest that any point of a machine, or a sheared image, goes in a substep.
    pub machine_travel: f32,
    /// How far machines may go before the lists are stale.
    pub machine_room: f32,
}

impl ListPlan {
    /// Gives machines a margin that lasts the horizon: at most two small radii, but always one substep's `travel`.
    pub fn allow_for_machines(&mut self, travel: f32, h: f32) {
        let wanted = (travel * (1.0 + self.horizon / h)).min(2.0 * self.small_radius);
        (self.machine_travel, self.machine_room) = (travel, 1.01 * wanted.max(travel));
    }

    /// Narrows the skin to at most `most`, and shortens the life of the lists in proportion.
    pub fn limit_skin(&mut self, most: f32, h: f32) {
        if self.skin > most {
            (self.skin, self.horizon) = (most, ((self.horizon + h) * most / self.skin - h).max(0.0));
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ListPlanner {
    /// The last estimate of the top speed, if it came from a frame that ran.
    last_speed: Option<f64>,
    /// A safety factor on the top speed. It rises in each frame in which a particle leaves its bound, and then decays.
    caution: f64,
    /// A cap on the horizon, halved whenever a list is longer than [`LONG_LIST`].
    max_horizon: f64,
    horizon: f64,
}

impl Default for ListPlanner {
    fn default() -> Self {
        Self { last_speed: None, caution: 1.0, max_horizon: f64::INFINITY, horizon: 0.0 }
    }
}

impl ListPlanner {
    /// `result` is from two frames ago.
    pub fn plan(
        &mut self,
        scene_stats: &SceneStats,
        params: &Params,
        (accel, speeds): (f64, Speeds),
        result: &FrameResult,
    ) -> ListPlan {
        // A skin sized for the largest particles would give each small one among them thousands of neighbours.
        let radius = scene_stats.ordinary_radius.min(1.3 * scene_stats.small_radius);
        let (stats, h) = (&result.stats, f64::from(params.h));
        // In a gas, one particle in 2,000 is faster than this, and the fastest of millions is not 1.5 times as fast.
        let speed = stats.speed_exceeded_by(stats.get(Counter::Alive).div_ceil(2000).saturating_sub(1));
        let free_fall = accel * scene_stats.frame_time;
        let speed_gain = self.last_speed.map_or(free_fall, |last| (speed - last).clamp(0.0, free_fall));
        self.last_speed = (params.frame > 2).then_some(speed);
        let wedged = stats.get(Counter::Wedged) > 0 || params.frame <= 2;
        let parting = if wedged { f64::from(params.parting) * radius / h } else { 0.0 };
        self.caution = if result.escapes > 0 { (1.5 * self.caution).min(1e4) } else { (0.98 * self.caution).max(1.0) };
        let driven =
            (2.0 * speeds.machine.max(speeds.body).max(speeds.demands.speed)).max(params.shear.slide.abs().into());
        let top_speed = (self.caution * ((1.5 * speed).max(driven) + 3.0 * speed_gain + parting))
            .max(1e-3 * radius / scene_stats.frame_time);

        // This skin minimises the cost of longer lists plus that of more rebuilds.
        let skin = (REBUILD_COST * top_speed * h * radius).sqrt().clamp(0.02 * radius, radius);
        self.max_horizon =
            if result.longest_list > LONG_LIST { 0.5 * self.horizon } else { 1.05 * self.max_horizon.max(0.1 * h) };
        let fastest = stats.speed_exceeded_by(0).max(top_speed);
        self.horizon = (skin / top_speed - h).min(200.0 * radius / fastest).min(self.max_horizon).max(0.0);
        let (horizon, top_speed) = (self.horizon as f32, top_speed as f32);
        ListPlan {
            skin: skin as f32,
            horizon,
            top_speed,
            max_speed: fastest as f32,
            ordinary_radius: params.wet_radius(scene_stats.ordinary_radius as f32),
            small_radius: params.wet_radius(scene_stats.small_radius as f32),
            ..ListPlan::default()
        }
    }
}
