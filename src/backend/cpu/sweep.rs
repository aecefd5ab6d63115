//! Continuous collision detection: the time of impact, within a substep. Twin of `shaders/solve/sweep.wgsl`.

use glam::Vec2;

use crate::layout::solver::TUNNELLING_SPEED;
use crate::math::lanes::{Floats, Lanes, Mask, Vector};
use crate::math::{TINY, TINY_SQUARE, inverse_sqrt, reciprocal};

/// A possible impact.
#[derive(Clone, Copy)]
pub(crate) struct Hit<F: Floats = f32> {
    /// As a fraction of the substep. A pair that already overlaps met at a negative time, and so ranks first.
    pub time: F,
    /// From the particle towards what it hits.
    pub normal: F::Vector,
}

impl Default for Hit {
    fn default() -> Self {
        Self { time: 0.0, normal: Vec2::ZERO }
    }
}

/// Sweeps a neighbour's centre from the offset `apart` to `apart + closing`, and returns which of the `wanted` lanes
/// hit. A hit must approach faster than `min_speed`, a distance per substep. An overlap over two substeps old is left
/// to the resting contact, unless the pair is `elastic` or tunnelling.
#[inline(always)]
pub(crate) fn sweep_pairs<F: Floats>(
    [apart, closing]: [F::Vector; 2],
    [radius_sum, min_speed]: [F; 2],
    [wanted, elastic]: [F::Mask; 2],
) -> (F::Mask, Hit<F>) {
    let (distance_squared, along) = (apart.length_squared(), apart.dot(closing));
    let approaches =
        wanted & along.below(0.0) & (along * along).above(min_speed * min_speed * distance_squared + TINY_SQUARE);
    let (mut hits, mut hit) = (approaches, Hit { time: along.zero(), normal: apart });
    if !approaches.any() {
        return (hits, hit);
    }
    let outside = distance_squared - radius_sum * radius_sum;
    let overlaps = approaches & outside.at_most(0.0);
    hits = overlaps;
    if overlaps.any() {
        let inverse = inverse_sqrt(distance_squared);
        let time = (distance_squared * inverse - radius_sum) * reciprocal(-along * inverse);
        hits = overlaps & (elastic | time.at_least(-2.0) | is_tunnelling(-along * inverse, radius_sum));
        hit = Hit { time, normal: apart * inverse };
    }
    // The discriminant, in the form that does not cancel for a bullet many radii away.
    let across = apart.perp_dot(closing);
    let discriminant = closing.length_squared() * (radius_sum * radius_sum) - across * across;
    let aims =
        approaches & !overlaps & discriminant.above(min_speed * min_speed * (radius_sum * radius_sum) + TINY_SQUARE);
    if aims.any() {
        // The lanes that miss would otherwise take roots of negative numbers, which can be slow.
        let discriminant = discriminant.or_else(aims, radius_sum);
        let time = outside * reciprocal(discriminant * inverse_sqrt(discriminant) - along);
        let contact = apart + closing * time;
        let normal = contact * inverse_sqrt(contact.length_squared().larger(TINY_SQUARE));
        hit = Hit { time: time.or_else(aims, hit.time), normal: normal.or_else(aims, hit.normal) };
        hits = hits | (aims & time.at_most(1.0));
    }
    (hits, hit)
}

/// [`sweep_pairs`] for one pair.
#[inline]
pub(crate) fn sweep_pair(apart: Vec2, closing: Vec2, radius_sum: f32, min_speed: f32, elastic: bool) -> Option<Hit> {
    let (hits, hit) = sweep_pairs([apart, closing], [radius_sum, min_speed], [true, elastic]);
    hits.then_some(hit)
}

/// Whether a pair that closes this far in a substep is too fast for a spring to keep its centres from crossing.
#[inline(always)]
pub(crate) fn is_tunnelling<F: Floats>(closing: F, radius_sum: F) -> F::Mask {
    closing.above(radius_sum * TUNNELLING_SPEED)
}

/// Whether a particle, on its parabola, hits a wall `gap` away faster than `min_speed`, and after what fraction of
/// `dt`. `approach` and `accel` are its speed and acceleration towards the wall.
#[inline(always)]
pub(crate) fn sweep_walls<F: Floats>([gap, approach, accel, dt, min_speed]: [F; 5], elastic: F::Mask) -> (F::Mask, F) {
    let overlaps = gap.at_most(0.0);
    let (mut hits, mut time) = (overlaps & approach.above(min_speed.larger(TINY)), gap.zero());
    if hits.any() {
        time = gap * reciprocal((approach * dt).or_else(hits, dt));
        hits = hits & (elastic | time.at_least(-2.0));
    }
    let arrival_squared = approach * approach + accel * 2.0 * gap;
    let arrives = !overlaps & arrival_squared.above(min_speed * min_speed + TINY_SQUARE);
    if arrives.any() {
        let arrival_squared = arrival_squared.or_else(arrives, dt);
        let covered = (approach + arrival_squared * inverse_sqrt(arrival_squared)) * 0.5 * dt;
        let reaches = arrives & gap.at_most(covered);
        if reaches.any() {
            (hits, time) = (hits | reaches, (gap * reciprocal(covered.or_else(reaches, dt))).or_else(reaches, time));
        }
    }
    (hits, time)
}

/// [`sweep_walls`] for one particle.
#[inline]
pub(crate) fn sweep_wall(gap: f32, approach: f32, accel: f32, dt: f32, min_speed: f32, elastic: bool) -> Option<f32> {
    let (hits, time) = sweep_walls([gap, approach, accel, dt, min_speed], elastic);
    hits.then_some(time)
}

/// The direction from a particle towards the wall on a side.
#[inline]
pub(crate) fn wall_normal(side: u32) -> Vec2 {
    let sign = if side & 1 == 0 { -1.0 } else { 1.0 };
    if side < 2 { Vec2::new(sign, 0.0) } else { Vec2::new(0.0, sign) }
}
