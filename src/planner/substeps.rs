//! Chooses the number of substeps. This affects the physics, so it reads only the frame statistics, and uses only
//! arithmetic that IEEE 754 fixes. All quantities are in the solver's units.

use glam::DVec2;

use super::scene_stats::RANDOM_PACKING;
use super::{LAG, SceneStats, Speeds};
use crate::layout::stats::{Counter, FrameStats, STRAIN_PARTS};
use crate::world::limits::{MAX_MACHINE_TRAVEL, MAX_SUBSTEPS};

/// A typical particle moves at most this many radii in a substep, so that few in a gas count as fast.
const MAX_TRAVEL: f64 = 0.15;
/// The fastest particle moves at most this many radii, if that costs at most [`CHEAP_FRAME`] particle-substeps.
const MAX_TRAVEL_OF_FASTEST: f64 = 0.2;
const CHEAP_FRAME: f64 = 16384.0;
/// The most impacts per particle and substep. The error in a gas's pressure goes as its square, at any density.
const MAX_IMPACTS: f64 = 0.08;
/// However often particles collide, the substep is long enough for a typical one to move this many radii.
const MIN_TRAVEL: f64 = 0.004;
/// Beyond this many substeps, speed is left to the swept tests.
const MAX_FOR_SPEED: f64 = 256.0;
/// A machine moves at most this many radii in a substep, if that takes at most [`MAX_FOR_MACHINES`] substeps.
const MACHINE_TRAVEL: f64 = 0.15;
const MAX_FOR_MACHINES: f64 = 64.0;
/// In a substep, a body moves at most this many radii of a small particle, and this share of its half thickness.
const BODY_TRAVEL: f64 = 0.5;
const BODY_SELF_TRAVEL: f64 = 0.1;
/// A box sinks by twice this times `g·h²` for each of its own weights that it bears.
const BODY_SOFTNESS: f64 = 8.0;
/// Friction springs are softer than normal ones. With fewer substeps, a box on a slope would visibly slip at first.
const MIN_FOR_BODIES: f64 = 16.0;
/// Contacts stiffen after this many frames of high overlap: over half the period of a deep pile's oscillation.
const STRAIN_FRAMES: u32 = 40;

/// The substeps that a pile needs to keep its mean overlap, if it bears `load` times the lightest particle's weight.
fn substeps_to_bear(scene: &SceneStats, load: f64, accel: f64) -> f64 {
    let load = load.max(2.5 * scene.mass_ratio);
    scene.frame_time * (2.0 * load * accel / (scene.max_overlap * scene.min_radius)).sqrt()
}

/// The substeps that the particles' speeds need. Each may have gained the speed `gained` since `stats` was taken.
fn for_speed(scene: &SceneStats, frame: u64, gained: f64, stats: &FrameStats) -> f64 {
    let radii_per_frame = |speed: f64| (speed + gained) * scene.frame_time / scene.small_radius;
    let (typical, count) = (radii_per_frame(stats.typical_speed()), stats.get(Counter::Alive).max(1) as f64);
    let impacts = if frame > LAG {
        2.0 * stats.get(Counter::NotableImpacts) as f64 / count
    } else {
        // No impacts have been counted yet. Use Enskog's rate for a uniform gas, with Henderson's equation of state.
        let fraction = (RANDOM_PACKING * scene.packed_area / scene.size.element_product()).min(0.9);
        let excess_pressure = (1.0 + fraction * fraction / 8.0) / ((1.0 - fraction) * (1.0 - fraction)) - 1.0;
        0.45 * excess_pressure * (typical - radii_per_frame(0.0))
    };
    let for_impacts = (impacts / MAX_IMPACTS).min(typical / MIN_TRAVEL);

    // In a small world even the fastest particle can be followed closely, as a cue ball among still ones must be.
    let for_fastest = (radii_per_frame(stats.speed_exceeded_by(0)) / MAX_TRAVEL_OF_FASTEST).min(CHEAP_FRAME / count);
    // A bullet's list grows as the square of its travel. This many substeps balance that cost against all other work.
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
    /// The substeps that recent speeds needed. It decays slowly, because each change of stiffness shakes a pile.
    pub demand: f64,
    /// The substeps that measured overlap needs.
    pub stiffening: f64,
    /// The current sampling window: its frames so far, and its least and greatest strain (mean overlap over the limit).
    pub window: (u32, f64, f64),
}

impl SubstepChooser {
    /// `gravity` is the part that presses particles onto a wall. `stats` is from two frames ago.
    pub fn choose(
        &mut self,
        scene: &SceneStats,
        frame: u64,
        gravity: DVec2,
        (accel, speeds): (f64, Speeds),
        stats: &FrameStats,
    ) -> u32 {
        let pile_load = 1.8 * scene.min_radius * scene.total_over_min_mass / scene.width_across(gravity);
        let for_load =
            substeps_to_bear(scene, pile_load, gravity.length()).max(substeps_to_bear(scene, 0.0, scene.mean_field));
        self.track_strain(scene, pile_load, gravity.length() + scene.peak_field, stats);

        // The statistics are two frames old, and this frame adds a third.
        let gained = 3.0 * accel * scene.frame_time;
        let for_speed = for_speed(scene, frame, gained, stats);
        // An impact can triple a speed.
        let for_limit = (3.0 * stats.speed_exceeded_by(0) + gained) * scene.frame_time / scene.longest_travel;
        let machine_travel = speeds.machine * scene.frame_time;
        let for_machines = (machine_travel / (MACHINE_TRAVEL * scene.small_radius))
            .min(MAX_FOR_MACHINES)
            .max(machine_travel / (MAX_MACHINE_TRAVEL * scene.min_radius));
        let among_particles =
            if stats.get(Counter::Alive) > 0 { speeds.body / (BODY_TRAVEL * scene.small_radius) } else { 0.0 };
        let for_bodies =
            (among_particles.max(speeds.body_rate / BODY_SELF_TRAVEL) * scene.frame_time).min(MAX_SUBSTEPS.into());
        self.demand =
            for_speed.min(MAX_FOR_SPEED).max(for_limit).max(for_machines).max(for_bodies).max(0.97 * self.demand);

        let for_stacks = scene.frame_time * (BODY_SOFTNESS * scene.body_load * accel / scene.max_overlap).sqrt();
        let for_stacks = if for_stacks > 0.0 || speeds.dragging { for_stacks.max(MIN_FOR_BODIES) } else { 0.0 };
        let floor = for_load.max(self.stiffening).max(for_stacks);
        let (needed, padded) = (floor.max(self.demand), floor.max(1.1 * self.demand).ceil());
        let current = f64::from(self.substeps);
        if current < needed || padded <= 0.9 * current || (padded < current && padded == floor.ceil()) {
            self.substeps = padded.min(MAX_SUBSTEPS.into()) as u32;
        }
        self.substeps = self.substeps.max(1);
        self.substeps
    }

    /// Stiffens contacts while their overlap stays over the scene's limit, as under an attractor or in a corner.
    fn track_strain(&mut self, scene: &SceneStats, pile_load: f64, accel: f64, stats: &FrameStats) {
        let settled = stats.get(Counter::Settled).max(1) as f64;
        let strain = stats.get(Counter::Strain) as f64 / f64::from(STRAIN_PARTS) / settled / scene.max_overlap;
        if 50 * stats.get(Counter::Impacts) > stats.get(Counter::Alive) + 50
            && !scene.has_colliders
            && scene.per_spawn.is_none()
        {
            // Skip a pile that is still landing, as its extra squeeze is brief. A pour never ends, so it counts.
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
            let heap_load = 2.0 * (scene.total_over_min_mass * scene.mass_ratio).sqrt();
            let most = substeps_to_bear(scene, heap_load.max(4.0 * pile_load), accel);
            self.stiffening = (f64::from(self.substeps) * (least / 0.88).sqrt()).min(most);
        } else if greatest < 0.5 {
            self.stiffening *= 0.9;
        }
    }
}
