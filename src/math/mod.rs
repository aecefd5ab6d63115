//! Arithmetic that gives the same bits on every device. Twin of `shaders/common/math.wgsl`.
//!
//! Rust rounds each `+`, `-` and `*` once and never fuses them, so they need no fence here. Roots and reciprocals are
//! Newton steps from an integer guess, because a GPU's own are not exactly specified.

pub(crate) mod angle;
pub(crate) mod random;

use glam::Vec2;

/// 2⁻⁴⁰. Smaller stored values become zero, so that no product of two is subnormal: GPUs may flush those.
pub(crate) const TINY: f32 = 1.0 / (1u64 << 40) as f32;

/// 1/√x for a normal, positive x.
#[inline]
pub(crate) fn inverse_sqrt(x: f32) -> f32 {
    let half = 0.5 * x;
    let mut y = f32::from_bits(0x5f37_5a86 - (x.to_bits() >> 1));
    y *= 1.5 - half * y * y;
    y *= 1.5 - half * y * y;
    // Adding a small correction rounds more evenly than a last product would, so that energy does not drift.
    y + y * (0.5 - half * y * y)
}

/// 1/x for a normal, positive x.
#[inline]
pub(crate) fn reciprocal(x: f32) -> f32 {
    let mut y = f32::from_bits(0x7ef3_11c7 - x.to_bits());
    y *= 2.0 - x * y;
    y *= 2.0 - x * y;
    y + y * (1.0 - x * y)
}

/// Between 1 and 1.083 times a vector's length, with no root.
#[inline]
pub(crate) fn rough_length(v: Vec2) -> f32 {
    let (x, y) = (v.x.abs(), v.y.abs());
    larger(x, y) + 0.4143 * smaller(x, y)
}

/// `f32::max` without its handling of NaN, which costs three more instructions.
#[inline]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn flush_tiny(x: f32) -> f32 {
    if x.abs() < TINY { 0.0 } else { x }
}

#[inline]
pub(crate) fn flush_tiny2(v: Vec2) -> Vec2 {
    Vec2::new(flush_tiny(v.x), flush_tiny(v.y))
}

/// The indices of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// Mixes the bits of an integer, one to one.
pub(crate) fn hash_u32(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x9e37_79b1);
    let x = (x ^ (x >> 15)).wrapping_mul(0x85eb_ca77);
    x ^ (x >> 16)
}

/// Added to squared thresholds, to keep them clear of subnormal numbers.
pub(crate) const TINY_SQUARE: f32 = TINY * TINY;

pub(crate) const LANES: usize = 8;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_and_reciprocals_are_within_two_units_in_the_last_place() {
        for x in (0x0d00_0000..0x7200_0000).step_by(40_009).map(f32::from_bits) {
            assert!((f64::from(inverse_sqrt(x)) * f64::from(x).sqrt() - 1.0).abs() < 1.2e-7, "{x}");
            assert!((f64::from(reciprocal(x)) * f64::from(x) - 1.0).abs() < 1.2e-7, "{x}");
        }
    }

    #[test]
    fn rough_length_is_never_short() {
        for degrees in 0..3600 {
            let length = rough_length(Vec2::from_angle((degrees as f32 / 10.0).to_radians()));
            assert!((0.999_999..1.083).contains(&length));
        }
    }
}
