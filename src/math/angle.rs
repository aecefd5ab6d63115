//! Angles as integers, and rotations as unit complex numbers. Twin of `shaders/common/angle.wgsl`.

use std::f32::consts::TAU;

use glam::Vec2;

use super::flush_tiny2;

#[inline]
pub(crate) fn rotate(turn: Vec2, v: Vec2) -> Vec2 {
    flush_tiny2(v * turn.x + v.perp() * turn.y)
}

#[inline]
pub(crate) fn rotate_back(turn: Vec2, v: Vec2) -> Vec2 {
    rotate(Vec2::new(turn.x, -turn.y), v)
}

pub(crate) const RADIANS_PER_STEP: f32 = TAU / 4_294_967_296.0;
pub(crate) const STEPS_PER_RADIAN: f32 = 4_294_967_296.0 / TAU;

/// An angle as a unit complex number, by Taylor's series about the nearest quarter turn.
pub(crate) fn rotation_of(angle: i32) -> Vec2 {
    let quarters = (angle as u32).wrapping_add(1 << 29) >> 30;
    let x = angle.wrapping_sub((quarters << 30) as i32) as f32 * RADIANS_PER_STEP;
    let series = |divisors: [f32; 4]| divisors.into_iter().fold(1.0, |sum, per| 1.0 - x * x * per * sum);
    let turn = Vec2::new(
        series([1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 0.5]),
        x * series([1.0 / 72.0, 1.0 / 42.0, 0.05, 1.0 / 6.0]),
    );
    flush_tiny2([turn, turn.perp(), -turn, -turn.perp()][quarters as usize])
}
