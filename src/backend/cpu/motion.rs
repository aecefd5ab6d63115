//! Moving a particle over the lattice, within its bound and the speed limit. Twin of `shaders/solve/motion.wgsl`.

use glam::Vec2;

use crate::layout::params::Params;
use crate::layout::particle::{Bound, Disc};
use crate::layout::solver::MAX_STEPS;
use crate::layout::stats::{Counter, FrameStats};
use crate::math::{TINY_SQUARE, flush_tiny, flush_tiny2, inverse_sqrt, larger, reciprocal, rough_length, smaller};

/// How long a particle's next substep lasts: `h`, plus the catch-up time that it spent waiting at an impact.
#[inline]
pub(crate) fn dt_of(params: &Params, disc: &Disc) -> f32 {
    params.h * (1.0 + disc.catch_up())
}

/// Whether a particle that travels this far with no sweep could pass into or through something.
#[inline]
pub(crate) fn is_long(travel: Vec2, radius: f32) -> bool {
    rough_length(travel) > 0.25 * radius
}

/// A fraction that covers [0, 1) evenly over the substeps. Added before rounding down, it lets a particle slower than a
/// lattice step per substep keep its speed. All particles share it, so those that move together stay together.
pub(crate) fn dither(params: &Params, substep: u32) -> f32 {
    let phase = params.frame.wrapping_mul(params.substeps).wrapping_add(substep).wrapping_mul(0x9e37_79b9);
    (phase >> 8) as f32 * (1.0 / 16_777_216.0)
}

/// Moves a particle by `travel`. A wall stops its centre, a periodic side wraps it and an open side removes it.
/// Returns whether it was removed.
#[inline]
pub(crate) fn advance(params: &Params, disc: &mut Disc, travel: Vec2, dither: f32) -> bool {
    let mut removed = false;
    for axis in 0..2 {
        let steps = smaller(larger(travel[axis] * params.inv_step + dither, -MAX_STEPS), MAX_STEPS);
        let steps = steps as i32 - i32::from((steps as i32 as f32) > steps);
        let (at, size) = (disc.position[axis], params.size[axis]);
        disc.position[axis] = if steps >= -at && steps < size - at {
            at + steps
        } else if params.periodic[axis] != 0 {
            (if steps < 0 { at + steps + size } else { at - size + steps }).clamp(0, size - 1)
        } else {
            removed |= params.open & (1 << (2 * axis + usize::from(steps >= 0))) != 0;
            if steps < 0 { 0 } else { size }
        };
    }
    disc.velocity = flush_tiny2(disc.velocity);
    disc.rim = flush_tiny(disc.rim);
    if removed {
        *disc = Disc { position: disc.position, ..Disc::default() };
    }
    removed
}

/// A velocity, less any part of it that is in the direction of `way`.
#[inline]
pub(crate) fn without_part_along(velocity: Vec2, way: Vec2) -> Vec2 {
    let along = velocity.dot(way);
    if along > TINY_SQUARE { velocity - way * (along * reciprocal(way.length_squared())) } else { velocity }
}

/// Takes the outward velocity from a particle whose centre is on a wall, and counts it as crushed.
#[inline]
pub(crate) fn stop_at_walls(params: &Params, disc: &mut Disc, stats: &mut FrameStats) {
    for axis in 0..2 {
        let (at, speed) = (disc.position[axis], disc.velocity[axis]);
        let side = 2 * axis + usize::from(speed > 0.0);
        if params.walls & (1 << side) != 0 && at == if speed > 0.0 { params.size[axis] } else { 0 } {
            disc.velocity[axis] = 0.0;
            stats.count(Counter::Crushed, 1);
        }
    }
}

/// Slows a particle that would pass the speed limit, and counts it.
#[inline]
pub(crate) fn cap_speed(params: &Params, disc: &mut Disc, stats: &mut FrameStats) {
    let (limit, speed_squared) = (params.longest_travel * params.inv_h, disc.velocity.length_squared());
    if speed_squared > limit * limit {
        disc.velocity = flush_tiny2(disc.velocity * (0.999 * limit * inverse_sqrt(speed_squared)));
        stats.count(Counter::Capped, 1);
    }
}

/// How far from its centre a particle can touch anything, in lattice steps, if it coasts for `time`.
#[inline]
pub(crate) fn reach_of(params: &Params, disc: &Disc, time: f32) -> f32 {
    (disc.radius + rough_length(disc.velocity) * time) * params.inv_step
}

/// Whether a particle could, in its next substep, touch something that is not on its list.
#[inline]
pub(crate) fn has_escaped(params: &Params, disc: &Disc, bound: &Bound) -> bool {
    let strayed = rough_length(params.offset(bound.centre, disc.position).as_vec2());
    !disc.is_gone() && strayed + reach_of(params, disc, dt_of(params, disc)) > bound.reach.abs()
}
