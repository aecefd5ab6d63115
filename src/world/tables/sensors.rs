//! The outlines of sensors and sinks, cut into horizontal bands so that a test reads only the edges at its height.

use glam::DVec2;

use super::grid::group;
use crate::geometry::Shape;
use crate::layout::colliders::{Collider, Segment};
use crate::math::flush_tiny2;
use crate::world::units::Units;

#[derive(Debug, Default)]
pub(crate) struct Sensors {
    /// For each sensor, the index of each band's first segment, and then the end of its last band.
    pub starts: Vec<u32>,
    /// A segment is repeated in each band that it reaches.
    pub segments: Vec<Segment>,
}

impl Sensors {
    pub fn add(&mut self, shape: &Shape, units: &Units, collider: &mut Collider) {
        let [low, high] = shape.corners();
        let local = |point: DVec2| flush_tiny2(((point - low.midpoint(high)) / units.length).as_vec2());
        let mut segments = Vec::new();
        for part in &shape.parts {
            let (radius, closed) = ((part.radius / units.length) as f32, part.closed.into());
            segments.extend(part.edges().map(|[start, end]| Segment {
                start: local(start),
                end: local(end),
                radius,
                closed,
            }));
        }
        let height = ((high.y - low.y) / units.length).max(1.0);
        // Choose the number of bands so that a segment lies in about three.
        let spanned: f64 =
            segments.iter().map(|edge| f64::from((edge.end.y - edge.start.y).abs() + 2.0 * edge.radius)).sum();
        let bands = (2.0 * segments.len() as f64 * height / spanned.max(4.0 * height)).min(height).max(1.0).floor();
        (collider.first_band, collider.bands) = (self.starts.len() as u32, bands as u32);
        collider.inv_band = (bands / height) as f32;

        let mut listings = Vec::new();
        for (index, &Segment { start, end, radius, .. }) in (0..).zip(&segments) {
            let (bottom, top) = (start.y.min(end.y) - radius, start.y.max(end.y) + radius);
            listings.extend((collider.band_at(bottom)..=collider.band_at(top)).map(|band| (band, index)));
        }
        let (starts, items) = group(bands as usize, listings);
        self.starts.extend(starts.into_iter().map(|start| start + self.segments.len() as u32));
        self.segments.extend(items.into_iter().map(|index| segments[index as usize]));
    }
}

impl Collider {
    /// The band of a sensor at a height above its middle. Monotonic in the height, despite rounding.
    #[inline]
    pub fn band_at(&self, height: f32) -> u32 {
        (height * self.inv_band + 0.5 * self.bands as f32).clamp(0.0, (self.bands - 1) as f32) as u32
    }
}
