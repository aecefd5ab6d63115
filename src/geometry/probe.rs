//! Questions about a shape: what it holds, what it overlaps, where a ray meets it and which way its edges face.

use std::cmp::Ordering;

use glam::DVec2;

use super::indexed::crossing;
use super::{Indexed, Shape, nearest_on, segments_meet};

/// A straight piece of a shape's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facet {
    /// In m. The shape is on the left of the way from the first to the second.
    pub ends: [[f64; 2]; 2],
    /// The unit vector that points straight out of the shape.
    pub normal: [f64; 2],
}

impl Shape {
    /// The lower left and upper right corners of the smallest box round it, in m.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        self.corners().map(Into::into)
    }

    /// Whether the point is in the shape or on its outline.
    pub fn contains(&self, point: [f64; 2]) -> bool {
        let point = DVec2::from(point);
        let closed = self.parts.iter().filter(|part| part.closed).flat_map(|part| part.edges());
        closed.map(|edge| crossing(edge, point)).sum::<i32>() != 0
            || self.edges().any(|(edge, radius)| within(edge, [point; 2], radius))
    }

    /// Whether the two shapes share a point. Touching counts.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.overlaps_indexed(other, &Indexed::new(other))
    }

    pub(crate) fn overlaps_indexed(&self, other: &Self, index_of_other: &Indexed) -> bool {
        self.edges().any(|(edge, radius)| index_of_other.touches(edge, radius))
            || other.parts.iter().any(|part| self.contains(part.points[0].into()))
    }

    /// The straight pieces of the outline, with their normals. A chain or a capsule has one along each side of each of
    /// its edges, and a circle has none. Each shape of a [union](Self::union) keeps all of its own.
    pub fn facets(&self) -> Vec<Facet> {
        let mut facets = Vec::new();
        for part in &self.parts {
            let backs = part.edges().filter(|_| !part.closed).map(|[a, b]| [b, a]);
            facets.extend(part.edges().chain(backs).filter_map(|[a, b]| {
                let normal = (a - b).perp().try_normalize()?;
                Some(Facet { ends: [a, b].map(|end| (end + part.radius * normal).into()), normal: normal.into() })
            }));
        }
        facets
    }
}

/// An edge, and the radius by which it is grown.
pub(crate) type RoundEdge = ([DVec2; 2], f64);

/// Sweeps a circle of radius `swept`, whose centre is outside, along a unit `direction`. Returns the index of the first
/// edge that it meets, the distance, and the normal there.
pub(crate) fn cast_at_edges(
    edges: &[RoundEdge],
    origin: DVec2,
    direction: DVec2,
    swept: f64,
) -> Option<(usize, (f64, DVec2))> {
    let cast = |(edge, own): RoundEdge, swept: f64| {
        let (outward, radius) = (origin - nearest_on(edge, origin), own + swept);
        if outward.length_squared() <= radius * radius {
            return press_into(outward, direction, own, swept);
        }
        let ends = edge.map(|end| cast_at_disc(origin, direction, end, radius));
        [cast_at_flank(origin, direction, edge, radius)].into_iter().chain(ends).flatten().min_by(by_distance)
    };
    let gap_at = |distance: f64| {
        let centre = origin + distance * direction;
        edges.iter().map(|&(edge, own)| centre.distance(nearest_on(edge, centre)) - own).fold(f64::MAX, f64::min)
    };
    let mut hits: Vec<_> = edges.iter().enumerate().filter_map(|(at, &edge)| Some((at, cast(edge, swept)?))).collect();
    hits.sort_by(|a, b| by_distance(&a.1, &b.1));
    // A circle that rests a little way in must not catch on the corners that it slides over. So while it still touches
    // something, only an edge that it would sink farther into stops it.
    let (touching, first_gap) = ((1.0 + 1e-9) * swept, if swept > 0.0 { gap_at(0.0) } else { f64::MAX });
    hits.into_iter().find(|&(at, (distance, _))| {
        first_gap > touching
            || cast(edges[at], (1.0 - 1e-6) * first_gap).is_some()
            || gap_at((distance - 1e-3 * swept).max(0.0)) > touching
    })
}

fn by_distance(a: &(f64, DVec2), b: &(f64, DVec2)) -> Ordering {
    a.0.total_cmp(&b.0)
}

impl Indexed {
    /// Whether the shape shares a point with an edge that is grown by a radius.
    pub fn touches(&self, [a, b]: [DVec2; 2], radius: f64) -> bool {
        let mut found = false;
        self.edges.search([a.min(b), a.max(b)], radius, |&(edge, own)| {
            found = within(edge, [a, b], radius + own);
            if found { -1.0 } else { radius }
        });
        found || self.winding(a) != 0
    }
}

/// Whether two edges come within `reach` of each other.
fn within(first: [DVec2; 2], second: [DVec2; 2], reach: f64) -> bool {
    let near = |edge, ends: [DVec2; 2]| ends.iter().any(|&end| end.distance(nearest_on(edge, end)) <= reach);
    segments_meet(first, second) || (reach > 0.0 && (near(first, second) || near(second, first)))
}

/// The distance along a ray to a disc, and the normal there. A ray that starts in it or on it misses.
pub(crate) fn cast_at_disc(origin: DVec2, direction: DVec2, centre: DVec2, radius: f64) -> Option<(f64, DVec2)> {
    let offset = centre - origin;
    let (along, aside) = (offset.dot(direction), direction.perp_dot(offset));
    let half_chord = (aside.abs() <= radius).then(|| (radius * radius - aside * aside).sqrt())?;
    let normal = (-half_chord * direction - aside * direction.perp()).normalize_or(-direction);
    (along > half_chord).then_some((along - half_chord, normal))
}

/// The hit of a circle of radius `swept` that overlaps a disc and is moving further in. Its centre is at `outward` from
/// the disc's, and must be outside the disc.
pub(crate) fn press_into(outward: DVec2, direction: DVec2, radius: f64, swept: f64) -> Option<(f64, DVec2)> {
    let squared = outward.length_squared();
    let overlaps = squared <= (radius + swept) * (radius + swept) && squared > radius * radius;
    // The margin keeps rounding from stopping a circle that slides along.
    (overlaps && outward.dot(direction) < -1e-9 * swept).then(|| (0.0, outward.normalize()))
}

/// Like [`cast_at_disc`], for the flat side of a capsule that faces the ray.
fn cast_at_flank(origin: DVec2, direction: DVec2, [a, b]: [DVec2; 2], radius: f64) -> Option<(f64, DVec2)> {
    let normal = (b - a).perp().try_normalize()?;
    let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
    // Adjacent edges compute the same value for their shared end, so no ray slips between them.
    let [from, to] = [a, b].map(|end| direction.perp_dot(end + radius * normal - origin));
    let distance = (normal.dot(a - origin) + radius) / normal.dot(direction);
    (from.min(to) <= 0.0 && from.max(to) >= 0.0 && from != to && distance >= 0.0).then_some((distance, normal))
}
