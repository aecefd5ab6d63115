//! Continuous collision detection: the time of impact, within a substep. Twin of `shaders/solve/sweep.wgsl`.

use glam::Vec2;

use crate::layout::solver::TUNNELLING_SPEED;
use crate::math::{TINY, TINY_SQUARE, inverse_sqrt, larger, reciprocal};

/// A possible impact.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hit {
    /// As a fraction of the substep. A pair that already overlaps met at a negative time, and so ranks first.
    pub time: f32,
    /// From the particle towards what it hits.
    pub normal: Vec2,
}

/// Sweeps a neighbour's centre from the offset `apart` to `apart + closing`. A hit must approach faster than
/// `min_speed`, a distance per substep. An overlap over two substeps old is left to the resting contact, unless the
/// pair is `elastic` or tunnelling.
#[inline]
pub(crate) fn sweep_pair(apart: Vec2, closing: Vec2, radius_sum: f32, min_speed: f32, elastic: bool) -> Option<Hit> {
    let (distance_squared, along) = (apart.length_squared(), apart.dot(closing));
    if along >= 0.0 || along * along <= min_speed * min_speed * distance_squared + TINY_SQUARE {
        return None;
    }
    let outside = distance_squared - radius_sum * radius_sum;
    if outside <= 0.0 {
        let inverse = inverse_sqrt(distance_squared);
        let time = (distance_squared * inverse - radius_sum) * reciprocal(-along * inverse);
        return (elastic || time >= -2.0 || is_tunnelling(-along * inverse, radius_sum))
            .then_some(Hit { time, normal: apart * inverse });
    }
    // The discriminant, in the form that does not cancel for a bullet many radii away.
    let across = apart.perp_dot(closing);
    let discriminant = closing.length_squared() * (radius_sum * radius_sum) - across * across;
    if discriminant <= min_speed * min_speed * (radius_sum * radius_sum) + TINY_SQUARE {
        return None;
    }
    let time = outside * reciprocal(discriminant * inverse_sqrt(discriminant) - along);
    if time > 1.0 {
        return None;
    }
    let contact = apart + closing * time;
    Some(Hit { time, normal: contact * inverse_sqrt(larger(contact.length_squared(), TINY_SQUARE)) })
}

/// Whether a pair that closes this far in a substep is too fast for a spring to keep its centres from crossing.
#[inline]
pub(crate) fn is_tunnelling(closing: f32, radius_sum: f32) -> bool {
    closing > TUNNELLING_SPEED * radius_sum
}

/// The fraction of `dt` after which a particle, on its parabola, hits a wall `gap` away faster than `min_speed`.
/// `approach` and `accel` are its speed and acceleration towards the wall.
pub(crate) fn sweep_wall(gap: f32, approach: f32, accel: f32, dt: f32, min_speed: f32, elastic: bool) -> Option<f32> {
    if gap <= 0.0 {
        if approach <= larger(min_speed, TINY) {
            return None;
        }
        let time = gap * reciprocal(approach * dt);
        return (elastic || time >= -2.0).then_some(time);
    }
    let arrival_squared = approach * approach + 2.0 * accel * gap;
    if arrival_squared <= min_speed * min_speed + TINY_SQUARE {
        return None;
    }
    let covered = 0.5 * (approach + arrival_squared * inverse_sqrt(arrival_squared)) * dt;
    (gap <= covered).then(|| gap * reciprocal(covered))
}

/// The direction from a particle towards the wall on a side.
#[inline]
pub(crate) fn wall_normal(side: u32) -> Vec2 {
    let sign = if side & 1 == 0 { -1.0 } else { 1.0 };
    if side < 2 { Vec2::new(sign, 0.0) } else { Vec2::new(0.0, sign) }
}
