//! The minimum translation that separates two shapes.
//!
//! The translations that leave two convex parts overlapping form their Minkowski difference. The answer is the point
//! nearest the origin that is inside no pair's difference. It lies on one difference's boundary (its *rims*) or where
//! two rims cross. Such points are tried nearest first, and a difference's rims add candidates only once it has
//! contained one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::DVec2;

use super::tree::{BoxTree, Corners};
use super::{Part, Shape, nearest_on};

/// A depth under this share of the greatest coordinate is rounding, and counts as touching.
const SLACK: f64 = 1e-12;

impl Shape {
    /// The shortest move of this shape, in m, after which it at most touches `other`. There is none if they are apart,
    /// and it is zero if they only touch.
    ///
    /// For concave shapes, holes and unions too, no shorter move in any direction will do. Only where the shape ends up
    /// counts: the straight way there may pass through `other`. A line of no thickness ends up just clear, by about
    /// 1e-11 of the greatest coordinate. The work grows quickly with the number of convex pieces that are in the way.
    pub fn minimum_translation(&self, other: &Self) -> Option<[f64; 2]> {
        if !self.overlaps(other) {
            return None;
        }
        let corners = [self.corners(), other.corners()].concat();
        let slack = SLACK * corners.iter().fold(0.0, |most, corner| corner.abs().max_element().max(most));
        let boxed = |part: Part| (Shape::from(part.clone()).corners(), part);
        let moving_parts: Vec<_> = self.convex_parts().into_iter().map(boxed).collect();
        let fixed = other.convex_parts().into_iter().map(boxed).enumerate();
        let fixed = BoxTree::new(fixed.map(|(index, (corners, part))| (corners, (index, part))));

        let mut cache = BTreeMap::new();
        let mut rims_containing = |point: DVec2| {
            let mut found = None;
            for (own, (corners, moving)) in moving_parts.iter().enumerate() {
                let moved: Corners = corners.map(|corner| corner + point);
                fixed.search(moved, 16.0 * slack, |(index, part)| {
                    let difference = cache.entry((own, *index)).or_insert_with(|| Minkowski::new(moving, part, slack));
                    if difference.depth(point) <= slack {
                        return 16.0 * slack;
                    }
                    found = Some(std::mem::take(&mut difference.rims));
                    -1.0
                });
                if found.is_some() {
                    break;
                }
            }
            found
        };

        let (mut points, mut rims) = (vec![DVec2::ZERO], Vec::new());
        // The bits of a number that is not negative are in the same order as its value.
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, index))) = queue.pop() {
            let Some(fresh) = rims_containing(points[index]) else { return Some((points[index] + 0.0).into()) };
            let crossings = fresh.iter().flat_map(|rim| rims.iter().flat_map(|&known| rim.crossings(known)));
            for point in fresh.iter().map(Rim::nearest).chain(crossings).filter(|point| point.is_finite()) {
                queue.push(Reverse((point.length_squared().to_bits(), points.len())));
                points.push(point);
            }
            rims.extend(fresh);
        }
        None
    }
}

/// The Minkowski difference of two convex parts: a convex polygon, anticlockwise, grown by a radius.
struct Minkowski {
    core: Part,
    /// The segments and circles that its boundary lies on. The search takes them when this first contains a candidate.
    rims: Vec<Rim>,
}

#[derive(Clone, Copy)]
enum Rim {
    Straight([DVec2; 2]),
    Round(DVec2, f64),
}

impl Minkowski {
    fn new(moving: &Part, fixed: &Part, slack: f64) -> Self {
        // Both outlines are walked from their lowest points, taking next whichever edge has turned less.
        let [first, second] = [(fixed, 1.0), (moving, -1.0)].map(|(part, sign)| {
            let mut points: Vec<_> = part.points.iter().map(|&point| sign * point + 0.0).collect();
            let lower = |a: DVec2, b: DVec2| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x));
            let lowest = (0..points.len()).min_by(|&a, &b| lower(points[a], points[b]));
            points.rotate_left(lowest.unwrap_or(0));
            points.push(points[0]);
            points
        });
        let (mut points, mut i, mut j) = (Vec::new(), 0, 0);
        while i + 1 < first.len() || j + 1 < second.len() {
            points.push(first[i] + second[j]);
            let heading = |outline: &[DVec2], at: usize| {
                let edge = outline.get(at + 1).map(|&next| next - outline[at]);
                edge.map_or(f64::INFINITY, |edge| libm::atan2(edge.y + 0.0, edge.x).rem_euclid(std::f64::consts::TAU))
            };
            if heading(&first, i) <= heading(&second, j) { i += 1 } else { j += 1 }
        }
        // Without some width, a thin line could lie along the seam between two parts and be inside neither.
        let is_thin = |part: &Part| !part.closed && part.radius == 0.0;
        let radius = moving.radius + fixed.radius + if is_thin(moving) || is_thin(fixed) { 8.0 * slack } else { 0.0 };
        let core = Part { closed: true, ..Part::new(points, true, radius) };
        let flanks = core.edges().filter_map(|[a, b]| {
            let normal = (a - b).perp().try_normalize()?;
            Some(Rim::Straight([a + radius * normal, b + radius * normal]))
        });
        let arcs = core.points.iter().filter(|_| radius > 0.0).map(|&corner| Rim::Round(corner, radius));
        Self { rims: flanks.chain(arcs).collect(), core }
    }

    /// How far inside a point is; negative outside.
    fn depth(&self, point: DVec2) -> f64 {
        let distance =
            self.core.edges().map(|edge| point.distance(nearest_on(edge, point))).fold(f64::INFINITY, f64::min);
        let winding: i32 = self.core.edges().map(|edge| crate::geometry::indexed::crossing(edge, point)).sum();
        self.core.radius + if winding != 0 { distance } else { -distance }
    }
}

impl Rim {
    /// Its point nearest the origin.
    fn nearest(&self) -> DVec2 {
        match *self {
            Self::Straight(edge) => nearest_on(edge, DVec2::ZERO),
            Self::Round(centre, radius) => centre + radius * (-centre).normalize_or(DVec2::Y),
        }
    }

    /// Where two rims meet. A point that is not finite means no crossing. A spurious point is only one more candidate.
    fn crossings(self, other: Self) -> [DVec2; 2] {
        let along = |[a, b]: [DVec2; 2], share: f64| {
            if (-1e-9..=1.0 + 1e-9).contains(&share) { a + share * (b - a) } else { DVec2::NAN }
        };
        // Rounding can part two rims that touch.
        let half_chord = |radius: f64, rise: f64| {
            if rise.abs() <= radius * (1.0 + 1e-9) { (radius * radius - rise * rise).max(0.0).sqrt() } else { f64::NAN }
        };
        match (self, other) {
            (Self::Straight([a, b]), Self::Straight([c, d])) => {
                let turn = (b - a).perp_dot(d - c);
                let on_second = along([c, d], (c - a).perp_dot(b - a) / turn).is_finite();
                [along([a, b], if on_second { (c - a).perp_dot(d - c) / turn } else { f64::NAN }), DVec2::NAN]
            }
            (Self::Straight([a, b]), Self::Round(centre, radius))
            | (Self::Round(centre, radius), Self::Straight([a, b])) => {
                let (direction, length) = (b - a).normalize_and_length();
                let half = half_chord(radius, direction.perp_dot(centre - a));
                [-half, half].map(|half| along([a, b], (direction.dot(centre - a) + half) / length))
            }
            (Self::Round(centre, radius), Self::Round(other, other_radius)) => {
                let (direction, apart) = (other - centre).normalize_and_length();
                let rise = (apart * apart + (radius - other_radius) * (radius + other_radius)) / (2.0 * apart);
                let half = half_chord(radius, rise);
                [-half, half].map(|half| centre + rise * direction + half * direction.perp())
            }
        }
    }
}
