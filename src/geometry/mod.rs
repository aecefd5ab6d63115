//! Shapes in the plane, in f64, on the host.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A region of the plane, or some thin lines: the outline of an obstacle, or where a fill, an emitter or a sink acts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// A point is in the shape if the closed parts wind round it, or if it is within some part's radius.
    pub(crate) parts: Vec<Part>,
}

/// A run of straight edges, grown by a radius. No two points in a row are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    /// One point is a circle, and two that are not closed are a capsule. A closed part does not repeat its first.
    pub points: Vec<DVec2>,
    /// A closed part is solid on its left: an outer outline runs anticlockwise, and a hole clockwise. One that is not
    /// closed is a chain, solid from both sides.
    pub closed: bool,
    pub radius: f64,
}

/// Where something is: turned about its pivot, and then moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// Where the pivot is, in m.
    pub position: [f64; 2],
    /// The turn since the start, in rad, anticlockwise.
    pub angle: f64,
}

impl Part {
    /// Each edge's ends. A circle has one edge of no length.
    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let count = if self.closed { self.points.len() } else { self.points.len().saturating_sub(1).max(1) };
        (0..count).map(|index| [self.points[index], self.points[(index + 1) % self.points.len()]])
    }
}

impl Shape {
    /// The lower left and upper right corners of the smallest box round it.
    pub(crate) fn corners(&self) -> [DVec2; 2] {
        let circles = self.parts.iter().flat_map(|part| part.points.iter().map(|&point| (point, part.radius)));
        circles.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], (point, radius)| {
            [low.min(point - radius), high.max(point + radius)]
        })
    }
}

impl Pose {
    /// Where a point of a shape is now, if the shape started with its pivot at `pivot`.
    pub(crate) fn place(&self, pivot: DVec2, point: DVec2) -> DVec2 {
        DVec2::from(self.position) + turn(self.angle).rotate(point - pivot)
    }

    /// The inverse of [`place`](Self::place).
    pub(crate) fn unplace(&self, pivot: DVec2, point: DVec2) -> DVec2 {
        pivot + turn(-self.angle).rotate(point - DVec2::from(self.position))
    }
}

/// An angle as a unit complex number, with the same bits on every machine.
pub(crate) fn turn(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

/// A shape with an index of its edges, for many queries.
#[derive(Clone, Debug)]
pub(crate) struct Indexed {
    shape: Shape,
}

impl Indexed {
    pub fn new(shape: &Shape) -> Self {
        Self { shape: shape.clone() }
    }

    /// The distance to the shape's rim, negative inside, and no farther from zero than `most`.
    pub fn signed_distance(&self, point: DVec2, most: f64) -> f64 {
        let (mut winding, mut gap, mut depth) = (0, f64::INFINITY, f64::INFINITY);
        for part in &self.shape.parts {
            for [a, b] in part.edges() {
                let along = ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
                let distance = point.distance(a.lerp(b, along));
                (gap, depth) = (gap.min(distance - part.radius), depth.min(distance + part.radius));
                if part.closed && (a.y <= point.y) != (b.y <= point.y) {
                    let left = (b - a).perp_dot(point - a) > 0.0;
                    winding += i32::from(left && b.y > a.y) - i32::from(!left && b.y < a.y);
                }
            }
        }
        if winding != 0 { -depth } else { gap }.clamp(-most, most)
    }
}
