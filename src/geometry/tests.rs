//! Shapes against an oracle that shares no code with them: it sums angles, searches along edges and counts samples.

use std::f64::consts::{PI, TAU};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// By ternary search, for the distance is convex along an edge.
fn edge_distance([a, b]: [DVec2; 2], point: DVec2) -> f64 {
    let (mut low, mut high) = (a, b);
    for _ in 0..60 {
        let (first, second) = (low.lerp(high, 1.0 / 3.0), low.lerp(high, 2.0 / 3.0));
        if first.distance_squared(point) < second.distance_squared(point) { high = second } else { low = first }
    }
    low.distance(point)
}

fn is_wound_round(shape: &Shape, point: DVec2) -> bool {
    let edges = shape.parts.iter().filter(|part| part.closed).flat_map(Part::edges);
    edges.map(|[a, b]| (a - point).perp_dot(b - point).atan2((a - point).dot(b - point))).sum::<f64>().abs() > PI
}

/// The distance to the shape, and something negative inside.
fn distance(shape: &Shape, point: DVec2) -> f64 {
    let to_rim = shape.edges().map(|(edge, radius)| edge_distance(edge, point) - radius).fold(f64::MAX, f64::min);
    if is_wound_round(shape, point) { -to_rim.abs().max(1e-3) } else { to_rim }
}

/// The distance between two shapes, and something negative if they overlap.
fn gap(first: &Shape, second: &Shape) -> f64 {
    let one_way = |a: &Shape, b: &Shape| {
        let corners = a.parts.iter().flat_map(|part| part.points.iter().map(|&point| distance(b, point) - part.radius));
        corners.fold(f64::MAX, f64::min)
    };
    let cross = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        let shares = glam::DMat2::from_cols(b - a, c - d).inverse() * (c - a);
        shares.cmpgt(DVec2::ZERO).all() && shares.cmplt(DVec2::ONE).all()
    };
    let crossed = first.edges().any(|(a, _)| second.edges().any(|(b, _)| cross(a, b)));
    if crossed { -1.0 } else { one_way(first, second).min(one_way(second, first)) }
}

fn point() -> impl Strategy<Value = [f64; 2]> {
    [-2.0..2.0, -2.0..2.0]
}

fn star(centre: [f64; 2], radii: &[f64]) -> Vec<[f64; 2]> {
    let corner = |(index, radius)| DVec2::from(centre) + radius * turn(TAU * index as f64 / radii.len() as f64);
    radii.iter().copied().enumerate().map(corner).map(Into::into).collect()
}

fn simple_shape() -> impl Strategy<Value = Shape> {
    let rect = (point(), 0.2..2.0, 0.2..2.0).prop_map(|([x, y], w, h)| Shape::rect([x, y], [x + w, y + h]).unwrap());
    prop_oneof![
        (rect, -4.0..4.0, prop_oneof![Just(0.0), Just(0.1)])
            .prop_map(|(rect, angle, round)| rect.rounded(round).unwrap().rotated(angle, [0.0; 2])),
        (point(), 0.1..1.5).prop_map(|(centre, radius)| Shape::circle(centre, radius).unwrap()),
        (point(), point(), 0.05..0.6).prop_map(|(from, to, radius)| Shape::capsule(from, to, radius).unwrap()),
        (vec(point(), 2..5), prop_oneof![Just(0.0), 0.05..0.3])
            .prop_map(|(points, thickness)| Shape::chain(&points, thickness).unwrap()),
        (point(), vec(0.3..2.0, 3..10)).prop_map(|(centre, radii)| Shape::polygon(&star(centre, &radii)).unwrap()),
        (point(), vec(1.5..2.5, 6..10), vec(0.3..1.1, 3..7)).prop_map(|(centre, outer, hole)| {
            Shape::polygon_with_holes(&star(centre, &outer), &[&star(centre, &hole)]).unwrap()
        }),
    ]
}

fn shape() -> impl Strategy<Value = Shape> {
    vec(simple_shape(), 1..3).prop_map(Shape::union)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn containment_and_distance_agree_with_the_oracle(shape in shape(), points in vec(point(), 30)) {
        let (indexed, parts) = (Indexed::new(&shape), shape.convex_parts());
        prop_assert!(parts.iter().all(|part| part.points.len() < 3 || convex::is_convex(&part.points)));
        for point in points {
            let expected = distance(&shape, point.into());
            prop_assert_eq!(shape.contains(point), expected < 0.0);
            prop_assert_eq!(parts.iter().any(|part| Shape::from(part.clone()).contains(point)), expected < 0.0);
            for most in [0.2, f64::INFINITY] {
                let found = indexed.signed_distance(point.into(), most);
                prop_assert!(found.max(expected) < 0.0 || (found - expected.min(most)).abs() < 1e-7);
            }
        }
    }

    #[test]
    fn the_minimum_translation_parts_shapes_and_no_shorter_move_does(a in shape(), b in shape()) {
        let translation = a.minimum_translation(&b);
        prop_assert_eq!([a.overlaps(&b), b.overlaps(&a), translation.is_some()], [gap(&a, &b) < 0.0; 3]);
        let Some(translation) = translation.map(DVec2::from) else { return Ok(()) };
        // It ends on the edge of the moves that leave them apart. That can be the tip of a narrow wedge.
        let moved = |offset: DVec2| a.translated(offset.into());
        let mut around = (0..3600).map(|step| moved(translation + 1e-6 * turn(TAU * f64::from(step * 7 % 3600) / 3600.0)));
        let clear = around.find(|moved| !moved.overlaps(&b));
        prop_assert!(clear.is_some_and(|clear| (-1e-7..3e-6).contains(&gap(&clear, &b))));
        for step in 0..240 {
            let shorter = translation.length() * [0.999, 0.8, 0.5][step % 3] * turn(TAU * step as f64 / 240.0);
            prop_assert!(moved(shorter).overlaps(&b), "{shorter} is enough, and shorter than {translation}");
        }
        let opposite = DVec2::from(b.minimum_translation(&a).unwrap());
        prop_assert!((opposite.length() - translation.length()).abs() < 1e-9);
    }

    #[test]
    fn normals_point_straight_out(shape in simple_shape()) {
        for Facet { ends: [a, b], normal } in shape.facets() {
            let (a, b, normal) = (DVec2::from(a), DVec2::from(b), DVec2::from(normal));
            prop_assert!((normal.perp() - (b - a).normalize()).length() < 1e-9);
            prop_assert!(distance(&shape, a.midpoint(b)) < 1e-7);
            prop_assert!(!shape.parts[0].closed || distance(&shape, a.midpoint(b) + 1e-4 * normal) > 0.0);
        }
    }

    #[test]
    fn a_ray_stops_where_marching_does(shape in shape(), origin in point(), angle in 0.0..TAU) {
        let (origin, direction) = (2.0 * DVec2::from(origin), turn(angle));
        prop_assume!(distance(&shape, origin) > 0.0);
        let (mut marched, mut step) = (0.0, 1.0);
        while marched < 20.0 && step > 1e-8 {
            step = distance(&shape, origin + marched * direction);
            marched += step;
        }
        let hit = super::cast_at_edges(&Vec::from_iter(shape.edges()), origin, direction, 0.0).map(|(_, hit)| hit);
        prop_assert_eq!(hit.is_some(), marched < 20.0);
        if let Some((found, normal)) = hit {
            prop_assert!((found - marched).abs() < 1e-5 && normal.dot(direction) < 0.0);
            prop_assert!((distance(&shape, origin + found * direction + 1e-4 * normal) - 1e-4).abs() < 1e-6);
        }
    }

    /// Whole coordinates make every kind of touch and overlap common.
    #[test]
    fn the_sweep_finds_a_crossing_when_some_pair_has_one(polygons in vec(vec([0..5, 0..5], 3..8), 50)) {
        for corners in polygons {
            let part = Part::new(corners.iter().map(|&at| glam::IVec2::from(at).as_dvec2()).collect(), true, 0.0);
            let edges: Vec<_> = part.edges().collect();
            let on = |[a, b]: [DVec2; 2], p: DVec2| (b - a).perp_dot(p - a) == 0.0 && (a - p).dot(b - p) <= 0.0;
            let splits = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
            let clash = |i: usize, j: usize| {
                let touches = (i + 1) % edges.len() != j && on(edges[i], edges[j][0]);
                i != j && (touches || (splits(edges[i], edges[j]) && splits(edges[j], edges[i])))
            };
            let expected = (0..edges.len()).any(|i| (0..edges.len()).any(|j| clash(i, j)));
            prop_assert!(!part.closed || simple::find_crossing(&[part]).is_some() == expected, "{corners:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn moments_agree_with_counting(shape in shape()) {
        let ([low, high], found, indexed) = (shape.corners(), shape.moments(), Indexed::new(&shape));
        let cell = (high - low) / 250.0;
        let samples = (0..250 * 250).map(|index| low + cell * (DVec2::new((index % 250).into(), (index / 250).into()) + 0.5));
        let inside: Vec<_> = samples.filter(|&point| indexed.signed_distance(point, 1e-3) < 0.0).collect();
        let sum = |term: &dyn Fn(DVec2) -> f64| inside.iter().map(|&at| term(at - found.centroid)).sum::<f64>() * cell.x * cell.y;
        prop_assert!((sum(&|_| 1.0) - found.area).abs() <= 0.02 * found.area);
        prop_assert!(sum(&|arm| arm.x).hypot(sum(&|arm| arm.y)) <= 0.02 * found.area);
        prop_assert!((sum(&DVec2::length_squared) - found.second).abs() <= 0.02 * found.second);
    }
}

#[test]
fn moments_match_closed_forms() {
    let rect = Shape::rect([1.0, 1.0], [4.0, 3.0]).unwrap();
    let cases = [
        (Shape::union([rect.clone(), rect.clone()]), 6.0, Some(6.5), 1e-14),
        (Shape::circle([2.5, 2.0], 2.0).unwrap(), 4.0 * PI, Some(8.0 * PI), 1e-5),
        (Shape::capsule([1.5, 2.0], [3.5, 2.0], 1.0).unwrap(), 4.0 + PI, Some(16.0 / 3.0 + 1.5 * PI), 1e-5),
        (rect.rounded(0.5).unwrap(), 5.0 + PI / 4.0, None, 1e-5),
    ];
    for (shape, area, second, error) in cases {
        let found = shape.moments();
        assert!(
            (found.area / area - 1.0).abs() < error && found.centroid.distance([2.5, 2.0].into()) < error,
            "{found:?}"
        );
        assert!(second.is_none_or(|second| (found.second / second - 1.0).abs() < error), "{found:?}");
    }
}

fn cup() -> Shape {
    let outline = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    Shape::polygon(&outline.map(|corner| corner.map(f64::from))).unwrap()
}

#[test]
fn touching_counts_and_needs_no_move() {
    let rect = |low, high| Shape::rect(low, high).unwrap();
    let touching =
        [rect([1.0, 1.0], [2.0, 2.0]), rect([3.0, 3.0], [4.0, 4.0]), Shape::circle([1.5, 1.5], 0.5).unwrap()];
    for shape in touching {
        assert_eq!(shape.minimum_translation(&cup()), Some([0.0; 2]));
    }
    assert!(cup().contains([1.0, 2.0]) && cup().contains([3.0, 3.0]) && !cup().contains([1.0 + 1e-15, 2.0]));
    assert_eq!(rect([3.0 + 1e-15, 0.0], [4.0, 1.0]).minimum_translation(&cup()), None);
}

#[test]
fn a_ball_too_wide_for_a_notch_leaves_by_its_mouth() {
    let [x, y] = Shape::circle([1.5, 2.75], 0.625).unwrap().minimum_translation(&cup()).unwrap();
    assert!(x.abs() < 1e-12 && (y - 0.625).abs() < 1e-12, "{x} {y}");
    assert_eq!(cup().convex_parts().len(), 3);
}

#[test]
fn rounding_keeps_the_outer_size_and_inner_corners() {
    let rounded = cup().rounded(0.25).unwrap();
    assert!(rounded.corners().iter().zip(cup().corners()).all(|(a, b)| a.distance(b) < 1e-9));
    for (point, expected) in [([0.0, 0.0], 0.25 * (2f64.sqrt() - 1.0)), ([1.1, 1.1], 0.1), ([1.5, 2.0], 0.5)] {
        assert!((distance(&rounded, point.into()) - expected).abs() < 1e-7);
    }
    assert!(cup().rounded(0.8).is_err());
    let pill = Shape::rect([0.0, 0.0], [3.0, 1.0]).unwrap().rounded(0.5).unwrap();
    assert_eq!(pill, Shape::capsule([0.5, 0.5], [2.5, 0.5], 0.5).unwrap());
}

#[test]
fn a_spiky_polygon_of_100_000_edges_is_checked() {
    let radii: Vec<_> = (0..100_000).map(|index| 1.0 + f64::from(index * 7919 % 1000)).collect();
    let mut points = star([0.0; 2], &radii);
    assert!(Shape::polygon(&points).is_ok());
    points.swap(70_000, 70_500);
    assert!(Shape::polygon(&points).unwrap_err().to_string().contains("crosses"));
}
