//! Finds towers among a world's bodies, as they were placed. A tower needs far stiffer contacts than a heap of its
//! height.

use std::collections::BTreeMap;

use crate::common::sort::SortRarely;
use crate::world::World;

/// The number of free bodies in the tallest column in which each stands on the middle of the one below.
pub(super) fn tallest(world: &World) -> u32 {
    let Some(up) = (-world.gravity).try_normalize() else { return 0 };
    let mut bodies: Vec<_> = (world.bodies().filter(|(_, body)| body.hinge.is_none()))
        .map(|(it, _)| (it.pivot.dot(up), it.pivot.dot(up.perp()), it.half_thickness(), it.arm()))
        .collect();
    bodies.sort_rarely_by(|a, b| a.0.total_cmp(&b.0));
    let grain = 0.1 * bodies.iter().map(|body| body.2).fold(f64::MAX, f64::min);
    // By its place across gravity, each column's top body so far, as its height and its reach, and its number of bodies.
    let mut columns = BTreeMap::<i64, (f64, f64, u32)>::new();
    let mut tallest = 0;
    for (height, across, half_thickness, arm) in bodies {
        let place = |offset: f64| ((across + offset * half_thickness) / grain).round() as i64;
        let mut near = columns.range(place(-0.5)..=place(0.5));
        let below = near.find(|(_, (under, reach, _))| under + reach >= height - arm).map(|(&key, _)| key);
        // Bodies that a program has added at one place, one after another, do not stand on each other.
        let stacked = |(under, _, count): (f64, f64, u32)| count + u32::from(height - under >= 0.5 * half_thickness);
        let count = below.and_then(|key| columns.remove(&key)).map_or(1, stacked);
        columns.insert(place(0.0), (height, arm, count));
        tallest = count.max(tallest);
    }
    tallest
}
