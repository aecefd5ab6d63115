//! Queries against brute force over every image of every particle, and against obstacles whose poses are known.

use carom::{Backend, Party, QueryFilter, Shape, Simulation};

use super::{go_on, near, start};

const SIZE: [f64; 2] = [4.0, 3.0];

/// Particles 0 to 99 are on layer 2. The sink leaves empty slots behind.
fn stirred_gas(backend: Backend) -> Simulation {
    let toml = "world = { size = [4, 3], gravity = [0, 0], edges = 'periodic' }
        fill = [{ count = 100, radius = 0.08, velocity_spread = 1, layers = [2] }, { count = 200, radius = [0.02, 0.06] }]
        obstacle = [{ shape.rect = [3, 1.4, 4, 1.6], velocity = [2, 0], spin = '360 deg' },
                    { shape.circle = [2, 1.5, 0.3], sensor = true, layers = [5] }]
        sink = [{ region.circle = [1, 2.5, 0.3] }]";
    let mut simulation = start(toml, backend);
    go_on(&mut simulation, 15);
    simulation
}

/// Each particle's id, radius and centre in each of the 81 nearest periods.
fn images(simulation: &mut Simulation) -> Vec<(u64, f64, [f64; 2])> {
    let particles = simulation.particles().unwrap();
    assert!(particles.len() < 300);
    let shifts = (0..81).map(|index| [f64::from(index % 9 - 4) * SIZE[0], f64::from(index / 9 - 4) * SIZE[1]]);
    let shifted =
        |[x, y]: [f64; 2]| particles.iter().map(move |p| (p.id, p.radius, [p.position[0] + x, p.position[1] + y]));
    shifts.flat_map(shifted).collect()
}

/// Points spread over the world and a little beyond.
fn places() -> impl Iterator<Item = [f64; 2]> {
    (1..150).map(f64::from).map(|index| [(index * 0.7549).fract() * 5.0 - 0.5, (index * 0.5698).fract() * 4.0 - 0.5])
}

#[test]
fn points_and_regions_find_what_brute_force_does() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = stirred_gas(backend);
        let (images, discs) = (images(&mut simulation), QueryFilter::default().without_obstacles());
        let within = |[x, y]: [f64; 2], [across, up]: [f64; 2], last_id: u64| {
            let gap = |centre: [f64; 2]| {
                ((centre[0] - x).abs() - across).max(0.0).hypot(((centre[1] - y).abs() - up).max(0.0))
            };
            let near = images.iter().filter(|&&(id, radius, centre)| id <= last_id && gap(centre) <= radius);
            Vec::from_iter(near.map(|image| Party::Particle(image.0)).collect::<std::collections::BTreeSet<_>>())
        };
        assert!(places().filter(|&place| !within(place, [0.0; 2], 300).is_empty()).count() > 10);
        for [x, y] in places() {
            assert_eq!(simulation.query_point([x, y], discs).unwrap(), within([x, y], [0.0; 2], 300));
            let region = Shape::rect([x - 0.6, y - 0.2], [x + 0.6, y + 0.2]).unwrap();
            assert_eq!(simulation.query_region(&region, discs).unwrap(), within([x, y], [0.6, 0.2], 300));
            assert_eq!(simulation.query_region(&region, discs.layers([2])).unwrap(), within([x, y], [0.6, 0.2], 99));
        }
    }
}

#[test]
fn rays_hit_what_brute_force_does() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = stirred_gas(backend);
        let images = images(&mut simulation);
        for (index, from) in places().enumerate() {
            let ((sin, cos), length) = ((index as f64).sin_cos(), [0.2, 9.0][index % 2]);
            let entry = |&(id, radius, [x, y]): &(u64, f64, [f64; 2])| {
                let (b, c) = ((x - from[0]) * cos + (y - from[1]) * sin, (x - from[0]).hypot(y - from[1]).powi(2));
                (b - (b * b - c + radius * radius).sqrt(), id, radius, [x, y])
            };
            let hits = images.iter().map(entry).filter(|hit| (0.0..=length).contains(&hit.0));
            let expected = hits.min_by(|a, b| a.0.total_cmp(&b.0));
            let to = [from[0] + length * cos, from[1] + length * sin];
            let hit = simulation.cast_ray(from, to, QueryFilter::default().without_obstacles()).unwrap();
            assert_eq!(hit.map(|hit| hit.party), expected.map(|hit| Party::Particle(hit.1)));
            if let Some((hit, (distance, _, radius, centre))) = hit.zip(expected) {
                near(hit.distance, distance, 1e-9);
                for axis in 0..2 {
                    let reached = from[axis] + distance * [cos, sin][axis];
                    near(hit.point[axis], reached.rem_euclid(SIZE[axis]), 1e-9);
                    near(hit.normal[axis], (reached - centre[axis]) / radius, 1e-7);
                }
            }
        }
    }
}

#[test]
fn obstacles_are_seen_where_they_are_now() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        // The bar has made a quarter turn, and stands across the seam.
        let (mut simulation, solids) = (stirred_gas(backend), QueryFilter::default().without_particles());
        let [bar, sensor, sink] = [0, 1, 2].map(Party::Obstacle);
        for (point, expected) in
            [([0.05, 1.9], &[bar][..]), ([3.95, 1.1], &[bar]), ([3.5, 1.5], &[]), ([1.0, 2.5], &[sink])]
        {
            assert_eq!(simulation.query_point(point, solids).unwrap(), expected);
        }
        let band = Shape::chain(&[[2.0, 1.5], [4.0, 1.5]], 0.0).unwrap();
        assert_eq!(simulation.query_region(&band, solids).unwrap(), [bar, sensor]);
        assert_eq!(simulation.query_region(&band, solids.layers([5])).unwrap(), [sensor]);

        let hit = simulation.cast_ray([1.0, 1.5], [9.0, 1.5], solids).unwrap().unwrap();
        assert_eq!(hit.party, bar);
        near(hit.distance, 2.9, 1e-9);
        near(hit.normal[0], -1.0, 1e-9);
        assert!(simulation.cast_ray([1.0, 1.5], [1e9, 1.5], solids).is_err());
        assert!(simulation.query_point([f64::NAN, 0.0], solids).is_err());
        simulation.remove_obstacle(0).unwrap();
        assert_eq!(simulation.cast_ray([1.0, 1.5], [9.0, 1.5], solids).unwrap(), None);
    }
}

#[test]
fn the_nearest_particle_and_a_swept_circle_agree_with_brute_force() {
    const SWEPT: f64 = 0.03;
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = stirred_gas(backend);
        let (images, discs) = (images(&mut simulation), QueryFilter::default().without_obstacles());
        let least = |hits: &mut dyn Iterator<Item = (f64, u64)>| hits.min_by(|a, b| a.partial_cmp(b).unwrap());
        let check = |found: Option<(f64, Party)>, expected: Option<(f64, u64)>| {
            assert_eq!(found.map(|it| it.1), expected.map(|it| Party::Particle(it.1)));
            found.zip(expected).into_iter().for_each(|(found, expected)| near(found.0, expected.0, 1e-9));
        };
        // A GPU selects for a few places, and sends every particle for many.
        for (count, within) in [(30, 0.05), (150, f64::INFINITY)] {
            let points: Vec<_> = places().take(count).collect();
            for (&[x, y], found) in points.iter().zip(simulation.nearest(&points, within, discs).unwrap()) {
                let gaps =
                    images.iter().map(|&(id, radius, at)| (((at[0] - x).hypot(at[1] - y) - radius).max(0.0), id));
                check(found.map(|it| (it.distance, it.party)), least(&mut gaps.filter(|gap| gap.0 <= within)));
            }
            let paths: Vec<_> = points.iter().map(|&[x, y]| [[x, y], [x + 0.6, y - 0.8]]).collect();
            for (&[x, y], hit) in points.iter().zip(simulation.cast_circles(&paths, SWEPT, discs).unwrap()) {
                let mut entries = images.iter().filter_map(|&(id, radius, at)| {
                    let (along, apart) = (0.6 * (at[0] - x) - 0.8 * (at[1] - y), (at[0] - x).hypot(at[1] - y));
                    let entry = along - (along * along - apart * apart + (radius + SWEPT).powi(2)).sqrt();
                    (along > 0.0 && apart > radius && entry <= 1.0).then_some((entry.max(0.0), id))
                });
                check(hit.map(|it| (it.distance, it.party)), least(&mut entries));
            }
        }
    }
}

#[test]
fn the_nearest_point_and_a_swept_circle_meet_obstacles_and_walls() {
    let mut simulation = start("world.size = [8, 6]\nobstacle = [{ shape.rect = [2, 1, 5, 2] }]", Backend::Cpu);
    let (all, block, floor) =
        (QueryFilter::default().with_walls(), Party::Obstacle(0), Party::Wall(carom::Side::Bottom));
    for (from, party, distance, point) in [
        ([5.3, 2.4], block, 0.5, [5.0, 2.0]),
        ([3.0, 1.5], block, 0.0, [3.0, 1.5]),
        ([3.0, 0.25], floor, 0.25, [3.0, 0.0]),
    ] {
        let found = simulation.nearest(&[from], 1.0, all).unwrap()[0].unwrap();
        assert_eq!(found.party, party);
        near(found.distance + (found.point[0] - point[0]).hypot(found.point[1] - point[1]), distance, 1e-9);
    }
    for (path, expected) in [
        ([[3.0, 4.0], [3.0, 0.0]], Some((block, 1.5, [3.0, 2.0]))),
        ([[5.3, 4.0], [5.3, 0.0]], Some((block, 1.6, [5.0, 2.0]))),
        ([[6.0, 4.0], [6.0, 0.0]], Some((floor, 3.5, [6.0, 0.0]))),
        // One that rests a little way in is stopped from sinking, and is free to slide off or to rise.
        ([[3.0, 2.49], [3.0, 0.0]], Some((block, 0.0, [3.0, 1.99]))),
        ([[3.0, 2.49], [6.0, 2.49]], None),
        ([[3.0, 2.49], [3.0, 4.0]], None),
    ] {
        let hit = simulation.cast_circles(&[path], 0.5, all).unwrap()[0];
        assert_eq!(hit.map(|hit| hit.party), expected.map(|it| it.0), "{path:?}");
        for (hit, (_, distance, point)) in hit.into_iter().zip(expected) {
            near(hit.distance, distance, 1e-9);
            near((hit.point[0] - point[0]).hypot(hit.point[1] - point[1]), 0.0, 1e-9);
        }
    }
    assert!(simulation.nearest(&[[1.0, f64::NAN]], 1.0, all).is_err() && simulation.nearest(&[], -1.0, all).is_err());
    assert!(simulation.cast_circles(&[], f64::NAN, all).is_err());
}

#[test]
fn a_swept_circle_slides_along_one_edge_and_meets_the_next() {
    let corner = "world.size = [9, 9]\nobstacle = [{ shape.polygon = [[0, 0], [8, 0], [8, 4], [6, 4], [6, 1], [3, 1], [0, 1]] }]";
    let hits =
        start(corner, Backend::Cpu).cast_circles(&[[[1.0, 1.5], [9.0, 1.5]]], 0.5, QueryFilter::default()).unwrap();
    near(hits[0].unwrap().distance, 4.5, 1e-9);
}
