//! Colouring each particle by the part of a picture that it will end on.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec4, UVec2};

use super::camera::flip;
use super::palette::Tint;
use crate::world::picture;
use crate::{Error, Particle, Result};

/// A particle's colour is the mean of this many samples each way.
const SAMPLES: u32 = 4;
/// The fraction of particles on each side that count as outliers, which the picture need not cover.
const OUTLIERS: f64 = 0.005;

pub(crate) struct Painting {
    size: UVec2,
    /// Row by row from the top.
    pixels: Vec<Tint>,
}

impl Painting {
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|source| Error::File { path: path.into(), source })?;
        let decoded = picture::decode(BufReader::new(file));
        let (size, pixels) = decoded.map_err(|fault| Error::Input(format!("{} {fault}", path.display())))?;
        Ok(Self { size, pixels })
    }

    /// A tint for each id. The picture is stretched over `area`, or else keeps its shape and just covers the particles.
    pub fn tints(&self, ends: &[Particle], area: Option<[DVec2; 2]>) -> Arc<[Tint]> {
        let Some(last) = ends.iter().map(|particle| particle.id).max() else { return Arc::default() };
        let [low, high] = area.unwrap_or_else(|| self.covering(ends));
        let (top_left, per_metre) = (low.with_y(high.y), self.size.as_dvec2() / (high - low));
        let mut tints = vec![Tint::default(); last as usize + 1];
        for particle in ends {
            let centre = flip(DVec2::from(particle.position) - top_left) * per_metre;
            tints[particle.id as usize] = self.mean_around(centre, 1.6 * particle.radius * per_metre);
        }
        tints.into()
    }

    fn covering(&self, ends: &[Particle]) -> [DVec2; 2] {
        let extent = |axis: usize, sign: f64| {
            let mut rims: Vec<_> = ends.iter().map(|end| sign * end.position[axis] + end.radius).collect();
            let rank = ends.len() - 1 - (OUTLIERS * ends.len() as f64) as usize;
            sign * *rims.select_nth_unstable_by(rank, f64::total_cmp).1
        };
        let [low, high] = [-1.0, 1.0].map(|sign| DVec2::new(extent(0, sign), extent(1, sign)));
        let half = self.size.as_dvec2() * ((high - low) / self.size.as_dvec2()).max_element() / 2.0;
        [low.midpoint(high) - half, low.midpoint(high) + half]
    }

    /// The mean colour over a box given in pixels. Its alpha is zero where the picture is mostly transparent.
    fn mean_around(&self, centre: DVec2, size: DVec2) -> Tint {
        let sample = |index: u32| {
            let offset = (UVec2::new(index % SAMPLES, index / SAMPLES).as_dvec2() + 0.5) / f64::from(SAMPLES) - 0.5;
            let place = (centre + offset * size).as_uvec2().min(self.size - 1);
            let pixel = DVec4::from(self.pixels[(place.y * self.size.x + place.x) as usize].map(f64::from));
            pixel.with_w(255.0) * pixel.w / 255.0
        };
        let sum: DVec4 = (0..SAMPLES * SAMPLES).map(sample).sum();
        let opaque = sum.w >= 128.0 * f64::from(SAMPLES * SAMPLES);
        if opaque { (sum / sum.w * 255.0).round().as_u8vec4().into() } else { Tint::default() }
    }
}
