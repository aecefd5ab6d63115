//! The narrow phase for two rounded convex hulls: a separating-axis test, and then clipping of the facing edges to a
//! manifold. Twin of `shaders/body/hull.wgsl`.

use glam::{Vec2, Vec4};

use crate::layout::bodies::{BodyContact, HullVertex, SAME_AXIS};
use crate::math::angle::{rotate, rotate_back};
use crate::math::{TINY, TINY_SQUARE, flush_tiny2, inverse_sqrt, larger, reciprocal, smaller};

/// A convex part of a body, an edge or a circle, placed relative to the pivot of the searching body.
#[derive(Clone, Copy)]
pub(super) struct Hull<'a> {
    pub vertices: &'a [HullVertex],
    pub offset: Vec2,
    pub turn: Vec2,
    /// Scales the vertices.
    pub stretch: f32,
    pub radius: f32,
    /// For a one-sided edge, the direction into its collider, in which it never pushes a body. Otherwise zero.
    pub back: Vec2,
}

/// One or two points at which two hulls face each other.
#[derive(Clone, Copy, Default)]
pub(super) struct Manifold {
    /// From the first hull towards the second.
    pub normal: Vec2,
    /// The greatest along any axis; negative if they overlap.
    pub separation: f32,
    pub count: usize,
    pub points: [Vec2; 2],
    pub gaps: [f32; 2],
    /// The reduced radius if either hull is a circle, and otherwise zero: only circles roll.
    pub rolling_radius: f32,
}

impl Hull<'_> {
    #[inline]
    pub fn vertex(&self, index: usize) -> Vec2 {
        self.offset + rotate(self.turn, self.vertices[index].point * self.stretch)
    }

    /// The vertex that lies farthest along an axis, and how far the hull reaches that way, radius included.
    #[inline]
    fn extreme(&self, axis: Vec2) -> (usize, f32) {
        let local = rotate_back(self.turn, axis);
        let heights = self.vertices.iter().map(|vertex| vertex.point.dot(local)).enumerate();
        let (index, height) = heights.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best });
        (index, self.offset.dot(axis) + (height * self.stretch + self.radius))
    }

    /// The outward normals of up to four edges from `first` on, as their x and their y. The last edge fills the rest.
    #[inline]
    fn normals(&self, first: usize) -> [Vec4; 2] {
        let [a, b, c, d] = [0, 1, 2, 3].map(|lane| self.vertices[(first + lane).min(self.vertices.len() - 1)].normal);
        rotate_four(self.turn, [Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y)])
    }

    /// The reach of [`extreme`](Self::extreme) along each of four axes.
    #[inline]
    fn reaches(&self, [x, y]: [Vec4; 2]) -> Vec4 {
        let [local_x, local_y] = rotate_four(Vec2::new(self.turn.x, -self.turn.y), [x, y]);
        let heights = self.vertices.iter().map(|vertex| vertex.point.x * local_x + vertex.point.y * local_y);
        (self.offset.x * x + self.offset.y * y) + (heights.fold(Vec4::MIN, Vec4::max) * self.stretch + self.radius)
    }

    /// The edge that best faces along `axis`, from the farthest vertex. Each end is (across `normal`, along `normal`).
    fn facing_edge(&self, axis: Vec2, normal: Vec2) -> [Vec2; 2] {
        let (index, count, local) = (self.extreme(axis).0, self.vertices.len(), rotate_back(self.turn, axis));
        let before = (index + count - 1) % count;
        let onward = self.vertices[index].normal.dot(local) >= self.vertices[before].normal.dot(local);
        [index, if onward { (index + 1) % count } else { before }]
            .map(|end| Vec2::new(self.vertex(end).dot(normal.perp()), self.vertex(end).dot(normal)))
    }
}

/// [`rotate`] for four vectors, given as their x and their y.
#[inline]
fn rotate_four(turn: Vec2, [x, y]: [Vec4; 2]) -> [Vec4; 2] {
    let flush = |value: Vec4| Vec4::select(value.abs().cmplt(Vec4::splat(TINY)), Vec4::ZERO, value);
    [flush(x * turn.x - y * turn.y), flush(y * turn.x + x * turn.y)]
}

/// Fills `axes` with each axis that could separate two hulls, from `a` towards `b`, and their separation along it. The
/// edges' normals come first. Returns how many those are, or None if the hulls are more than `margin` apart.
#[inline]
fn separations(a: &Hull, b: &Hull, margin: f32, axes: &mut Vec<(Vec2, f32)>) -> Option<usize> {
    axes.clear();
    for (hull, sign) in [(a, 1.0), (b, -1.0)].into_iter().filter(|(hull, _)| hull.vertices.len() > 1) {
        for first in (0..hull.vertices.len()).step_by(4) {
            let [x, y] = hull.normals(first).map(|part| part * sign);
            let apart = -b.reaches([-x, -y]) - a.reaches([x, y]);
            if apart.cmpgt(Vec4::splat(margin)).any() {
                return None;
            }
            axes.extend((0..4.min(hull.vertices.len() - first)).map(|lane| (Vec2::new(x[lane], y[lane]), apart[lane])));
        }
    }
    let edges = axes.len();
    if let Some(axis) = (a.radius + b.radius > 0.0).then(|| between_vertices(a, b)).flatten() {
        axes.push((axis, -b.extreme(-axis).1 - a.extreme(axis).1));
    }
    axes[edges..].iter().all(|&(_, apart)| apart <= margin).then_some(edges)
}

/// An edge's height along the normal, at a coordinate across the normal.
fn height_at([from, to]: [Vec2; 2], across: f32, slop: f32) -> f32 {
    let width = to.x - from.x;
    if width.abs() <= slop {
        return from.y;
    }
    from.y + (to.y - from.y) * smaller((across - from.x).abs() * reciprocal(width.abs()), 1.0)
}

/// The direction from `a` to `b` between their nearest vertices: the axis that separates rounded vertices.
fn between_vertices(a: &Hull, b: &Hull) -> Option<Vec2> {
    let ways =
        (0..a.vertices.len()).flat_map(|from| (0..b.vertices.len()).map(move |to| b.vertex(to) - a.vertex(from)));
    let way = ways.reduce(|best, way| if way.length_squared() < best.length_squared() { way } else { best })?;
    let is_lone = a.vertices.len() + b.vertices.len() == 2;
    (way.length_squared() > TINY_SQUARE)
        .then(|| flush_tiny2(way * inverse_sqrt(way.length_squared())))
        .or(is_lone.then_some(Vec2::Y))
}

/// The manifold of two hulls, unless they are more than `margin` apart. Separations under `slop` count as zero.
///
/// A body sinks a little into what it rests on, and would catch on the side of the next tile. So an axis is favoured
/// over all others if it is the normal of an old contact and `b` is not much deeper along it than that contact was, or
/// if the hulls barely overlap along it and `drift`, the relative motion of `b` in the substep, does not close them.
/// With no favoured axis, a hull that is level with a resting contact is ignored, unless an old contact has its `key`.
/// `axes` is scratch space.
pub(super) fn manifold(
    a: &Hull,
    b: &Hull,
    (body_contacts, key): (&[BodyContact], u32),
    drift: Vec2,
    [margin, slop]: [f32; 2],
    axes: &mut Vec<(Vec2, f32)>,
) -> Option<Manifold> {
    let (mut best, mut score, mut favoured) =
        (Manifold { separation: f32::MIN, ..Manifold::default() }, f32::MIN, false);
    let edges = separations(a, b, margin, axes)?;
    for (index, &(axis, separation)) in axes.iter().enumerate() {
        best.separation = larger(best.separation, separation);
        if axis.dot(b.back) < -0.05 {
            continue;
        }
        if favoured && separation <= score {
            continue;
        }
        let rests = |contact: &BodyContact| {
            contact.normal.dot(axis) >= SAME_AXIS && separation >= -(2.0 * contact.depth + slop)
        };
        let grazes = separation >= -slop && drift.dot(axis) >= -0.1 * slop;
        let is_favoured = index < edges && (grazes || body_contacts.iter().any(rests));
        if (is_favoured && !favoured) || (is_favoured == favoured && separation > score) {
            (best.normal, score, favoured) = (axis, separation, is_favoured);
        }
    }

    let is_under = |contact: &BodyContact| {
        -b.extreme(-contact.normal).1 - a.extreme(contact.normal).1 >= -(2.0 * contact.depth + slop)
    };
    if !favoured
        && body_contacts.iter().all(|contact| contact.key != key)
        && body_contacts.iter().any(|contact| contact.springs != Vec2::ZERO && is_under(contact))
    {
        return None;
    }
    best.normal = flush_tiny2(best.normal);
    let normal = best.normal;
    // Clip the two facing edges to the range that they share across the normal. Its ends are the contact points.
    let (near, far) = (a.facing_edge(normal, normal), b.facing_edge(-normal, normal));
    let low = larger(smaller(near[0].x, near[1].x), smaller(far[0].x, far[1].x));
    let high = smaller(larger(near[0].x, near[1].x), larger(far[0].x, far[1].x));
    best.count = usize::from(low <= high + slop) + usize::from(low < high - slop);
    for (index, across) in [low, high].into_iter().enumerate().take(best.count) {
        let surface = height_at(near, across, slop) + a.radius;
        best.gaps[index] = height_at(far, across, slop) - b.radius - surface;
        best.points[index] = flush_tiny2(normal.perp() * across + normal * (surface + 0.5 * best.gaps[index]));
    }
    let [mine, theirs] = [a, b].map(|hull| if hull.vertices.len() == 1 { hull.radius } else { 0.0 });
    best.rolling_radius =
        if smaller(mine, theirs) > 0.0 { mine * theirs * reciprocal(mine + theirs) } else { mine + theirs };
    Some(best)
}
