//! Distance and winding queries on one shape, in time logarithmic in its number of edges.

use glam::DVec2;

use super::tree::BoxTree;
use super::{Shape, nearest_on};

/// A shape with an index of its edges, for many queries.
#[derive(Clone, Debug)]
pub(crate) struct Indexed {
    /// Each edge, and its part's radius.
    pub(super) edges: BoxTree<([DVec2; 2], f64)>,
    /// The edges of closed parts, each with the box of the points whose winding it can change: those level with it,
    /// between it and the left of its part. Farther left, the part's crossings cancel.
    crossings: BoxTree<([DVec2; 2], f64)>,
}

impl Indexed {
    pub fn new(shape: &Shape) -> Self {
        let edges = shape.edges().map(|([a, b], radius)| ([a.min(b) - radius, a.max(b) + radius], ([a, b], radius)));
        let crossings = shape.parts.iter().filter(|part| part.closed).flat_map(|part| {
            let left = part.points.iter().fold(f64::INFINITY, |left, point| left.min(point.x));
            let sloping = part.edges().filter(|[a, b]| a.y != b.y);
            sloping.map(move |[a, b]| ([DVec2::new(left, a.y.min(b.y)), a.max(b)], ([a, b], left)))
        });
        Self { edges: BoxTree::new(edges), crossings: BoxTree::new(crossings) }
    }

    /// The distance to the outline, negative inside, clamped to ±`limit`. Where parts overlap, a point may be deeper
    /// than this says.
    pub fn signed_distance(&self, point: DVec2, limit: f64) -> f64 {
        let side = if self.winding(point) != 0 { -1.0 } else { 1.0 };
        let mut least = limit;
        self.edges.search([point; 2], limit, |&(edge, radius)| {
            least = least.min(point.distance(nearest_on(edge, point)) - side * radius);
            least.max(0.0)
        });
        (side * least).max(-limit)
    }

    /// How many times the closed parts wind round the point, anticlockwise.
    pub(super) fn winding(&self, point: DVec2) -> i32 {
        let mut winding = 0;
        self.crossings.search([point; 2], 0.0, |&(edge, left)| {
            winding += if point.x >= left { crossing(edge, point) } else { 0 };
            0.0
        });
        winding
    }
}

/// 1 if the edge passes upwards on the point's right, −1 if downwards, and otherwise 0.
pub(super) fn crossing([a, b]: [DVec2; 2], point: DVec2) -> i32 {
    match (a.y <= point.y, b.y <= point.y) {
        (true, false) => i32::from(crate::geometry::side([a, b], point) > 0.0),
        (false, true) => -i32::from(crate::geometry::side([a, b], point) < 0.0),
        _ => 0,
    }
}
