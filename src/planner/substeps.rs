//! Choosing the number of substeps. This feeds the physics, so it reads only the tally, and uses only arithmetic that
//! IEEE 754 fixes. All quantities are in the solver's units.

use glam::DVec2;

use super::scene_stats::RANDOM_PACKING;
use super::{LAG, SceneStats, Speeds};
use crate::layout::stats::{Counter, FrameStats, STRAIN_PARTS};
use crate::world::limits::{MAX_MACHINE_TRAVEL, MAX_SUBSTEPS};

/// A typical particle moves at most this many radii in a substep, so that few in a gas count as fast.
const MAX_TRAVEL: f64 = 0.15;
/// The fastest moves at most this many, if that takes no more than [`CHEAP_FRAME`] particle-substeps.
const MAX_TRAVEL_OF_FASTEST: f64 = 0.2;
const CHEAP_FRAME: f64 = 16384.0;
/// Impacts per particle and substep. The error in a gas's pressure goes as its square, at any density.
const MAX_IMPACTS: f64 = 0.08;
/// However often particles collide, they may move this many radii in a substep.
const MIN_TRAVEL: f64 = 0.004;
/// Beyond this many substeps, speed is left to the swept tests.
const MAX_FOR_SPEED: f64 = 256.0;
/// A machine moves at most this many radii in a substep, if that takes no more than so many substeps.
const MACHINE_TRAVEL: f64 = 0.15;
const MAX_FOR_MACHINES: f64 = 64.0;
/// A body moves at most this many radii of a small particle in a substep, and this much of its own girth.
const BODY_TRAVEL: f64 = 0.5;
const BODY_PACE: f64 = 0.1;
/// A box sinks twice this times `g·h²` for each weight that it bears.
const BODY_SOFTNESS: f64 = 8.0;
/// Friction is a softer spring than support. With fewer substeps, a box on a slope would give visibly before it held.
const MIN_FOR_BODIES: f64 = 16.0;
/// Frames over which overlap must stay high before contacts stiffen: longer than half a deep pile's wobble.
const STRAIN_FRAMES: u32 = 40;

/// The substeps that a pile needs to keep its mean overlap, if it bears `load` times the lightest particle's weight.
fn substeps_to_bear(scene_stats: &SceneStats, load: f64, acceleration: f64) -> f64 {
    let load = load.max(2.5 * scene_stats.mass_ratio);
    scene_stats.frame_time * (2.0 * load * acceleration / (scene_stats.max_overlap * scene_stats.min_radius)).sqrt()
}

/// The substeps that speeds ask for. Every particle may have gained `gained` since the tally.
fn for_speed(scene_stats: &SceneStats, frame: u64, gained: f64, stats: &FrameStats) -> f64 {
    let radii_per_frame = |speed: f64| (speed + gained) * scene_stats.frame_time / scene_stats.small_radius;
    let (typical, count) = (radii_per_frame(stats.typical_speed()), stats.get(Counter::Alive).max(1) as f64);
    let impacts = if frame > LAG {
        2.0 * stats.get(Counter::NotableImpacts) as f64 / count
    } else {
        // None have been counted yet. This is Enskog's rate, with Henderson's pressure, for an even gas.
        let fraction = (RANDOM_PACKING * scene_stats.packed_area / scene_stats.size.element_product()).min(0.9);
        let excess_pressure = (1.0 + fraction * fraction / 8.0) / ((1.0 - fraction) * (1.0 - fraction)) - 1.0;
        0.45 * excess_pressure * (typical - radii_per_frame(0.0))
    };
    let for_impacts = (impacts / MAX_IMPACTS).min(typical / MIN_TRAVEL);

    // In a small world even the fastest particle can be followed closely, as a cue ball among still ones must be.
    let for_fastest = (radii_per_frame(stats.speed_exceeded_by(0)) / MAX_TRAVEL_OF_FASTEST).min(CHEAP_FRAME / count);
    // A bullet's list grows as the square of its travel. This many substeps balance that against the rest's work.
    let bins = stats.speed_counts().iter().enumerate().filter(|(_, particles)| **particles > 0);
    let squares: f64 = bins
        .map(|(bin, &particles)| (radii_per_frame(FrameStats::speed_at(bin)), particles as f64))
        .map(|(radii, particles)| particles * radii * radii)
        .sum();
    let for_lists = (2.0 * squares / count).sqrt();
    (typical / MAX_TRAVEL).max(for_impacts).max(for_fastest).max(for_lists)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SubstepChooser {
    pub substeps: u32,
    /// What speeds have lately asked for. It fades slowly, because each change of stiffness shakes a pile.
    pub demand: f64,
    /// What measured overlap has asked for.
    pub stiffening: f64,
    /// The frames, least strain and greatest strain of the window being watched.
    pub window: (u32, f64, f64),
}

impl SubstepChooser {
    /// `gravity` is the part that presses particles onto a wall, and `stats` that of two frames ago.
    pub fn choose(
        &mut self,
        scene_stats: &SceneStats,
        frame: u64,
        gravity: DVec2,
        (acceleration, speeds): (f64, Speeds),
        stats: &FrameStats,
    ) -> u32 {
        let pile_load =
            1.8 * scene_stats.min_radius * scene_stats.total_over_min_mass / scene_stats.width_across(gravity);
        let for_load = substeps_to_bear(scene_stats, pile_load, gravity.length()).max(substeps_to_bear(
            scene_stats,
            0.0,
            scene_stats.mean_field,
        ));
        self.watch_strain(scene_stats, pile_load, gravity.length() + scene_stats.peak_field, stats);

        // The tally is two frames old, and this frame is a third.
        let gained = 3.0 * acceleration * scene_stats.frame_time;
        let for_speed = for_speed(scene_stats, frame, gained, stats);
        // An impact can triple a speed.
        let for_limit =
            (3.0 * stats.speed_exceeded_by(0) + gained) * scene_stats.frame_time / scene_stats.longest_travel;
        let stride = speeds.machine * scene_stats.frame_time;
        let for_machines = (stride / (MACHINE_TRAVEL * scene_stats.small_radius))
            .min(MAX_FOR_MACHINES)
            .max(stride / (MAX_MACHINE_TRAVEL * scene_stats.min_radius));
        let among_particles =
            if stats.get(Counter::Alive) > 0 { speeds.body / (BODY_TRAVEL * scene_stats.small_radius) } else { 0.0 };
        let for_bodies =
            (among_particles.max(speeds.pace / BODY_PACE) * scene_stats.frame_time).min(MAX_SUBSTEPS.into());
        self.demand =
            for_speed.min(MAX_FOR_SPEED).max(for_limit).max(for_machines).max(for_bodies).max(0.97 * self.demand);

        let for_stacks = scene_stats.frame_time
            * (BODY_SOFTNESS * scene_stats.body_load * acceleration / scene_stats.max_overlap).sqrt();
        let for_stacks = if for_stacks > 0.0 || speeds.pulled { for_stacks.max(MIN_FOR_BODIES) } else { 0.0 };
        let floor = for_load.max(self.stiffening).max(for_stacks);
        let (needed, roomy) = (floor.max(self.demand), floor.max(1.1 * self.demand).ceil());
        let now = f64::from(self.substeps);
        if now < needed || roomy <= 0.9 * now || (roomy < now && roomy == floor.ceil()) {
            self.substeps = roomy.min(MAX_SUBSTEPS.into()) as u32;
        }
        self.substeps = self.substeps.max(1);
        self.substeps
    }

    /// Stiffens contacts while their overlap stays over the scene's limit, as under an attractor or in a corner.
    fn watch_strain(&mut self, scene_stats: &SceneStats, pile_load: f64, acceleration: f64, stats: &FrameStats) {
        let settled = stats.get(Counter::Settled).max(1) as f64;
        let strain = stats.get(Counter::Strain) as f64 / f64::from(STRAIN_PARTS) / settled / scene_stats.max_overlap;
        if 50 * stats.get(Counter::Impacts) > stats.get(Counter::Alive) + 50
            && !scene_stats.has_colliders
            && scene_stats.newborn.is_none()
        {
            // A pile that is still landing is squeezed by more than its weight, and not for long. A pour never ends.
            self.window.0 = 0;
            return;
        }
        let (frames, least, greatest) = self.window;
        self.window =
            if frames == 0 { (1, strain, strain) } else { (frames + 1, least.min(strain), greatest.max(strain)) };
        let (STRAIN_FRAMES, least, greatest) = self.window else { return };
        self.window.0 = 0;
        if least > 0.97 {
            // Overlap goes as the square of the substep. Weight cannot explain more than the deepest pile would need;
            // the rest is a jam, which no stiffness relieves.
            let heap_load = 2.0 * (scene_stats.total_over_min_mass * scene_stats.mass_ratio).sqrt();
            let most = substeps_to_bear(scene_stats, heap_load.max(4.0 * pile_load), acceleration);
            self.stiffening = (f64::from(self.substeps) * (least / 0.88).sqrt()).min(most);
        } else if greatest < 0.5 {
            self.stiffening *= 0.9;
        }
    }
}
