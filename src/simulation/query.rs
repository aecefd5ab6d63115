//! What is at a point, in a region or along a ray.

use std::borrow::Cow;

use glam::DVec2;

use super::Simulation;
use crate::geometry::tree::Corners;
use crate::geometry::{Indexed, Part, Shape, cast_at_disc};
use crate::world::World;
use crate::world::things::{Filter, StrayLayer, layer_bits};
use crate::{Error, Party, Result};

/// A ray may go round a periodic world this many times.
const MAX_LAPS: f64 = 64.0;

/// Which things a query sees. The default is every particle and obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryFilter {
    layers: Option<Result<u16, StrayLayer>>,
    skips_particles: bool,
    skips_obstacles: bool,
}

impl QueryFilter {
    /// Sees only things that have one of these layers, from 0 to 15. A query refuses any other.
    #[must_use]
    pub fn layers(self, layers: impl IntoIterator<Item = u32>) -> Self {
        Self { layers: Some(layer_bits(layers)), ..self }
    }

    /// Sees no particle, which saves reading them all.
    #[must_use]
    pub fn without_particles(self) -> Self {
        Self { skips_particles: true, ..self }
    }

    /// Sees no obstacle, sensor or sink.
    #[must_use]
    pub fn without_obstacles(self) -> Self {
        Self { skips_obstacles: true, ..self }
    }

    fn sees(self, thing: Filter) -> bool {
        self.layers.is_none_or(|layers| layers.is_ok_and(|layers| layers & thing.layers != 0))
    }

    fn check(self) -> Result<()> {
        self.layers.transpose().map(drop).map_err(StrayLayer::error)
    }
}

/// Where a ray first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// A particle or an obstacle.
    pub party: Party,
    /// Along the ray, in m.
    pub distance: f64,
    /// In m; within the world along a periodic axis.
    pub point: [f64; 2],
    /// The unit vector that points out of the surface there.
    pub normal: [f64; 2],
}

/// Each query waits for the frames under way, and then looks once at every particle and obstacle, on the host. Things
/// are seen across periodic edges. The world's own walls are not seen.
impl Simulation {
    /// The particles, obstacles, sensors and sinks that contain a point, in order of id and number.
    ///
    /// # Errors
    /// [`Error::Input`] if the point is not finite; or as for [`step`](Self::step).
    pub fn query_point(&mut self, point: [f64; 2], filter: QueryFilter) -> Result<Vec<Party>> {
        self.query_region(&Part::new(vec![point.into()], false, 0.0).into(), filter)
    }

    /// Like [`query_point`](Self::query_point), for all that overlap or touch a shape.
    ///
    /// # Errors
    /// [`Error::Input`] if the shape is not finite, or spans over 8 periods of a periodic world; or as for
    /// [`step`](Self::step).
    pub fn query_region(&mut self, region: &Shape, filter: QueryFilter) -> Result<Vec<Party>> {
        filter.check()?;
        self.finish()?;
        let (world, corners) = (self.world(), region.corners());
        let too_wide = |axis| world.is_periodic(axis) && (corners[1] - corners[0])[axis] > 8.0 * world.size[axis];
        if !region.is_sound() || (0..2).any(too_wide) {
            return Err(Error::Input("a query's place must be finite, and span at most 8 periods of the world".into()));
        }
        let (indexed, mut found) = (Indexed::new(region), Vec::new());
        self.each_particle(filter, |party, centre, radius| {
            let mut images = shifts(world, [centre - radius, centre + radius], corners);
            found.extend(images.any(|shift| indexed.touches([centre + shift; 2], radius)).then_some(party));
        })?;
        found.sort_unstable();
        for (index, shape) in self.placed_obstacles(filter) {
            let mut images = shifts(world, shape.corners(), corners);
            let overlaps = images.any(|shift| shape.translated(shift.into()).overlaps_indexed(region, &indexed));
            found.extend(overlaps.then_some(Party::Obstacle(index)));
        }
        Ok(found)
    }

    /// The first particle or blocking obstacle on the segment between two points. It ignores sensors, sinks and
    /// whatever contains the starting point. A one-way chain stops a ray from either side.
    ///
    /// # Errors
    /// [`Error::Input`] if the points are not finite or are the same, or lie over 64 periods apart in a periodic world;
    /// or as for [`step`](Self::step).
    pub fn cast_ray(&mut self, from: [f64; 2], to: [f64; 2], filter: QueryFilter) -> Result<Option<RayHit>> {
        filter.check()?;
        self.finish()?;
        let (world, ray) = (self.world(), DVec2::from(to) - DVec2::from(from));
        let laps = (0..2).filter(|&axis| world.is_periodic(axis)).map(|axis| ray[axis].abs() / world.size[axis]);
        let legs = laps.fold(1.0, f64::max).ceil();
        let Some(direction) = ray.try_normalize().filter(|_| legs <= MAX_LAPS) else {
            let message = format!("a ray needs two different finite points, at most {MAX_LAPS} periods apart");
            return Err(Error::Input(message));
        };
        let origin = DVec2::from(from);
        // Cut the ray into legs of at most a period, so that few periodic images come near each.
        let leg = |index: u32| {
            let [start, end] = [index, index + 1].map(|index| origin + ray * (f64::from(index) / legs));
            [start.min(end), start.max(end)]
        };
        let images = |corners| (0..legs as u32).flat_map(move |index| shifts(world, corners, leg(index)));
        let mut nearest: Option<(f64, Party, DVec2)> = None;
        let mut consider = |party, hit: Option<(f64, DVec2)>| {
            if let Some((distance, normal)) = hit.filter(|hit| hit.0 <= ray.length())
                && nearest.is_none_or(|best| (distance, party) < (best.0, best.1))
            {
                nearest = Some((distance, party, normal));
            }
        };
        self.each_particle(filter, |party, centre, radius| {
            for shift in images([centre - radius, centre + radius]) {
                consider(party, cast_at_disc(origin, direction, centre + shift, radius));
            }
        })?;
        for (index, shape) in self.placed_obstacles(filter).filter(|&(index, _)| world.obstacles[index].blocks()) {
            for start in images(shape.corners()).map(|shift| origin - shift) {
                consider(
                    Party::Obstacle(index),
                    shape.cast(start, direction).filter(|_| !shape.contains(start.into())),
                );
            }
        }
        Ok(nearest.map(|(distance, party, normal)| RayHit {
            party,
            distance,
            point: world.wrap(origin + distance * direction).into(),
            normal: normal.into(),
        }))
    }

    /// Visits the centre and radius of each particle that the filter sees, in no fixed order.
    fn each_particle(&self, filter: QueryFilter, mut visit: impl FnMut(Party, DVec2, f64)) -> Result<()> {
        if filter.skips_particles {
            return Ok(());
        }
        let (discs, bounds) = self.read_slots()?;
        for (disc, bound) in discs.iter().zip(bounds.iter()) {
            if disc.radius > 0.0 && filter.sees(self.kinds()[disc.kind()].traits.filter) {
                let particle = self.particle(disc, bound.id);
                visit(Party::Particle(particle.id), particle.position.into(), particle.radius);
            }
        }
        Ok(())
    }

    /// The number of each obstacle that the filter sees, and its shape where it is now.
    fn placed_obstacles(&self, filter: QueryFilter) -> impl Iterator<Item = (usize, Cow<'_, Shape>)> {
        let states = if filter.skips_obstacles { Vec::new() } else { self.obstacle_states() };
        let all = self.world().obstacles.iter().zip(states).enumerate();
        let seen = all.filter(move |(_, (obstacle, state))| state.present && filter.sees(obstacle.filter));
        seen.map(|(index, (obstacle, state))| match obstacle.motion {
            None => (index, Cow::Borrowed(&*obstacle.shape)),
            Some(_) => (index, Cow::Owned(obstacle.shape.mapped(1.0, |point| state.pose.place(obstacle.pivot, point)))),
        })
    }
}

/// The shifts by whole periods that make the box `thing` overlap the box `place`.
fn shifts(world: &World, thing: Corners, place: Corners) -> impl Iterator<Item = DVec2> + use<> {
    let (least, greatest, size) = (place[0] - thing[1], place[1] - thing[0], world.size);
    let [across, up] = [0, 1].map(|axis| match world.is_periodic(axis) {
        true => (least[axis] / size[axis]).ceil() as i64..=(greatest[axis] / size[axis]).floor() as i64,
        false => i64::from(least[axis] > 0.0 || greatest[axis] < 0.0)..=0,
    });
    across.flat_map(move |x| up.clone().map(move |y| DVec2::new(x as f64, y as f64) * size))
}
