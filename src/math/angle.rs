//! Angles as integers, and rotations as unit complex numbers. Twin of `shaders/common/angle.wgsl`.

use std::f32::consts::TAU;

use glam::Vec2;

use super::flush_tiny2;

#[inline]
pub(crate) fn rotate(rotation: Vec2, v: Vec2) -> Vec2 {
    flush_tiny2(v * rotation.x + v.perp() * rotation.y)
}

#[inline]
pub(crate) fn rotate_back(rotation: Vec2, v: Vec2) -> Vec2 {
    rotate(Vec2::new(rotation.x, -rotation.y), v)
}

pub(crate) const RADIANS_PER_STEP: f32 = TAU / 4_294_967_296.0;
pub(crate) const STEPS_PER_RADIAN: f32 = 4_294_967_296.0 / TAU;

/// An angle, in 2³² steps to a turn, as (cos, sin), by Taylor series about the nearest quarter turn.
pub(crate) fn rotation_of(angle: i32) -> Vec2 {
    let quarters = (angle as u32).wrapping_add(1 << 29) >> 30;
    let x = angle.wrapping_sub((quarters << 30) as i32) as f32 * RADIANS_PER_STEP;
    let series = |factors: [f32; 4]| factors.into_iter().fold(1.0, |sum, factor| 1.0 - x * x * factor * sum);
    let rotation = Vec2::new(
        series([1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 0.5]),
        x * series([1.0 / 72.0, 1.0 / 42.0, 0.05, 1.0 / 6.0]),
    );
    flush_tiny2([rotation, rotation.perp(), -rotation, -rotation.perp()][quarters as usize])
}
