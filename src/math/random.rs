//! Random numbers as a hash of a seed and an index: the same on every platform, in whatever order they are drawn.

use std::f64::consts::TAU;

use glam::DVec2;

/// An endless sequence of random numbers, any of which can be looked up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Self(seed).bits(0))
    }

    /// An independent sequence for each `index`.
    pub fn branch(self, index: u64) -> Self {
        Self(self.bits(index))
    }

    /// Uniform in [0, 1).
    pub fn uniform(self, index: u64) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in the unit square.
    pub fn in_square(self, index: u64) -> DVec2 {
        DVec2::new(self.uniform(2 * index), self.uniform(2 * index + 1))
    }

    /// Uniform in the unit disc.
    pub fn in_disc(self, index: u64) -> DVec2 {
        let draws = self.branch(index);
        let mut points = (0..).map(|attempt| draws.in_square(attempt) * 2.0 - 1.0);
        points.find(|point| point.length_squared() < 1.0).unwrap_or_default()
    }

    /// Two independent normal numbers of standard deviation 1, by the Box-Muller transform.
    pub fn normal_pair(self, index: u64) -> DVec2 {
        let point = self.in_square(index);
        let (sin, cos) = libm::sincos(TAU * point.x);
        DVec2::new(cos, sin) * (-2.0 * libm::log(1.0 - point.y)).sqrt()
    }

    /// The `index`th output of SplitMix64.
    fn bits(self, index: u64) -> u64 {
        let z = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
}
