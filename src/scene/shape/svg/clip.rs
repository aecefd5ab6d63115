//! A region outside which nothing is shown: the page, a viewport, a clipping path, or where a paint has any ink.

use glam::DVec2;

use crate::geometry::tree::{BoxTree, Corners, gap_squared};
use crate::geometry::{Indexed, Part, Shape};

/// The parser works in f32, so what is drawn flush with a clip may cross it by this share of its coordinates.
const ROUNDING: f64 = 1e-6;

pub(super) struct Clip {
    /// Closed and merged.
    pub region: Shape,
    indexed: Indexed,
    /// The box round each edge.
    edges: BoxTree<Corners>,
}

impl Clip {
    pub fn new(parts: Vec<Part>) -> Self {
        let region = Shape { parts };
        let edges = BoxTree::new(region.edges().map(|([a, b], _)| ([a.min(b), a.max(b)], [a.min(b), a.max(b)])));
        Self { indexed: Indexed::new(&region), edges, region }
    }

    pub fn rect(corners: Corners) -> Self {
        Self::new(vec![rect(corners)])
    }

    /// Whether all of a box is shown, or none of it. There is no answer if the clip's outline may cross the box.
    pub fn shows(&self, [low, high]: Corners) -> Option<bool> {
        let (middle, slack) = (low.midpoint(high), ROUNDING * low.abs().max(high.abs()).max_element());
        let (inner, mut is_crossed) = ([middle.min(low + slack), middle.max(high - slack)], false);
        self.edges.search(inner, 0.0, |&edge| {
            is_crossed = gap_squared(edge, inner) == 0.0;
            if is_crossed { -1.0 } else { 0.0 }
        });
        (!is_crossed).then(|| self.indexed.touches([middle; 2], 0.0))
    }

    /// Whether a point is shown, or is on the outline.
    pub fn reaches(&self, point: DVec2) -> bool {
        self.indexed.touches([point; 2], ROUNDING * point.abs().max_element())
    }
}

/// A box's outline, anticlockwise.
pub(super) fn rect([low, high]: Corners) -> Part {
    Part::new(vec![low, low.with_x(high.x), high, low.with_y(high.y)], true, 0.0)
}
