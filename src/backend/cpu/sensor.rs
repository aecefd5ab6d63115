//! Finds when a particle enters a sensor or a sink. Twin of `shaders/colliders/sensor.wgsl`.

use glam::Vec2;

use super::nearby::images;
use super::primitive::{Colliders, Placed};
use super::sweep::{Hit, sweep_pair};
use crate::layout::colliders::Segment;
use crate::layout::params::Params;
use crate::math::angle::{rotate, rotate_back};
use crate::math::{TINY_SQUARE, inverse_sqrt, larger, reciprocal, smaller};

impl Colliders<'_> {
    /// Sweeps a circle from `from` to `to`, both offsets from the particle's starting position, and returns its first
    /// overlap with a sensor. If it starts overlapping, the time and the normal are zero.
    pub(crate) fn enter(&self, params: &Params, sensor: &Placed, [from, to]: [Vec2; 2], radius: f32) -> Option<Hit> {
        let (collider, sensors) = (&self.tables.colliders[sensor.collider as usize], &self.tables.sensors);
        let travel = rotate_back(sensor.first, to - from);
        let mut earliest: Option<Hit> = None;
        for shift in images(params) {
            let start = rotate_back(sensor.first, from - sensor.offset + shift);
            let (low, high) = (start.min(start + travel) - radius, start.max(start + travel) + radius);
            if low.cmpgt(sensor.second).any() || high.cmplt(-sensor.second).any() {
                continue;
            }
            let (start_band, mut winding) = (collider.band_at(start.y), 0);
            for band in collider.band_at(low.y)..=collider.band_at(high.y) {
                let at = (collider.first_band + band) as usize;
                for segment in &sensors.segments[sensors.starts[at] as usize..sensors.starts[at + 1] as usize] {
                    winding += if band == start_band { crossings(segment, start) } else { 0 };
                    let hit = sweep_segment(segment, start, travel, radius);
                    earliest = hit.filter(|hit| earliest.is_none_or(|first| hit.time < first.time)).or(earliest);
                }
            }
            if winding != 0 {
                return Some(Hit::default());
            }
        }
        earliest.map(|hit| Hit { normal: rotate(sensor.first, hit.normal), ..hit })
    }
}

/// A segment's contribution to the winding number of a point.
fn crossings(segment: &Segment, point: Vec2) -> i32 {
    let (from_below, to_below) = (segment.start.y <= point.y, segment.end.y <= point.y);
    let on_left = (segment.end - segment.start).perp_dot(point - segment.start) > 0.0;
    let crosses = segment.closed != 0 && from_below != to_below && on_left == from_below;
    i32::from(crosses) * if on_left { 1 } else { -1 }
}

/// Sweeps a circle at `point` by `travel` against a segment: first its side, then its two ends.
fn sweep_segment(segment: &Segment, point: Vec2, travel: Vec2, radius: f32) -> Option<Hit> {
    let (edge, apart, radii) = (segment.end - segment.start, segment.start - point, radius + segment.radius);
    let inverse = inverse_sqrt(larger(edge.length_squared(), TINY_SQUARE));
    let (direction, length) = (edge * inverse, edge.length_squared() * inverse);
    let along = -apart.dot(direction);
    if (apart + direction * smaller(larger(along, 0.0), length)).length_squared() <= radii * radii {
        return Some(Hit::default());
    }
    let normal = if apart.dot(direction.perp()) < 0.0 { -direction.perp() } else { direction.perp() };
    let (gap, closing) = (apart.dot(normal) - radii, travel.dot(normal));
    if gap > TINY_SQUARE && gap <= closing {
        let time = smaller(gap * reciprocal(closing), 1.0);
        if (0.0..=length).contains(&(along + travel.dot(direction) * time)) {
            return Some(Hit { time, normal });
        }
    }
    let [first, second] = [apart, apart + edge].map(|end| sweep_pair(end, -travel, radii, 0.0, true));
    second.filter(|second| first.is_none_or(|first| second.time < first.time)).or(first)
}
