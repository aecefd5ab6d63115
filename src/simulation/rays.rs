//! What a ray, or a circle that is swept along one, first meets.

use glam::{DVec2, I64Vec2};

use super::Simulation;
use super::query::{Lookup, PlacedObstacle, Question, images_of, shift_of, surroundings, wrap};
use crate::common::bounds::Bounds;
use crate::common::sort::SortRarely;
use crate::geometry::tree::{Corners, span_in, widened};
use crate::geometry::{RoundEdge, cast_at_disc, cast_at_edges, press_into};
use crate::layout::edits::Place;
use crate::planner::run::Run;
use crate::world::{Edge, World};
use crate::{Error, Party, QueryFilter, Result, Shape, Side};

/// A ray may go round a periodic world this many times.
const MAX_LAPS: f64 = 64.0;

/// Where a ray first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// A particle or an obstacle, or a wall if the filter [sees those](QueryFilter::with_walls).
    pub party: Party,
    /// Along the ray, in m.
    pub distance: f64,
    /// In m; within the world along a periodic axis.
    pub point: [f64; 2],
    /// The unit vector that points out of the surface there.
    pub normal: [f64; 2],
}

struct Ray {
    origin: DVec2,
    direction: DVec2,
    length: f64,
    /// Of the circle that is swept along it.
    radius: f64,
    /// It is cut into legs of at most a period, so that few periodic images come near each.
    legs: u32,
    /// The distance, the party and the normal of the first hit so far.
    nearest: Option<(f64, Party, DVec2)>,
}

impl Ray {
    fn new(world: &World, [from, to]: [[f64; 2]; 2], radius: f64) -> Result<Self> {
        let way = DVec2::from(to) - DVec2::from(from);
        let periods = (0..2).filter(|&axis| world.is_periodic(axis)).map(|axis| way[axis].abs() / world.size[axis]);
        let legs = periods.fold(1.0, f64::max).ceil();
        let direction = way.try_normalize().filter(|_| legs <= MAX_LAPS).ok_or_else(|| {
            Error::Input(format!("a ray needs two different finite points, at most {MAX_LAPS} periods apart"))
        })?;
        Ok(Self { origin: from.into(), direction, length: way.length(), radius, legs: legs as u32, nearest: None })
    }

    /// The periodic images of a box that may lie on the ray.
    fn images(&self, run: &Run, thing: Corners) -> Vec<I64Vec2> {
        let end = |leg: u32| self.origin + self.direction * (self.length * f64::from(leg) / f64::from(self.legs));
        let legs = (0..self.legs).map(|leg| [end(leg).min(end(leg + 1)), end(leg).max(end(leg + 1))]);
        let mut images: Vec<_> = legs.flat_map(|leg| images_of(run, thing, widened(leg, self.radius))).collect();
        images.sort_rarely_by_key(I64Vec2::to_array);
        images.dedup();
        images
    }

    /// How far along it a nearer hit could still be.
    fn reach(&self) -> f64 {
        self.nearest.map_or(self.length, |(distance, ..)| distance)
    }

    fn consider(&mut self, party: Party, (distance, normal): (f64, DVec2)) {
        if distance <= self.length && self.nearest.is_none_or(|best| (distance, party) < (best.0, best.1)) {
            self.nearest = Some((distance, party, normal));
        }
    }

    fn cast_at_particles(&mut self, search: &Lookup) {
        let (direction, swept, step) = (self.direction, self.radius, search.run.units.lattice);
        for laps in self.images(search.run, search.corners()) {
            let origin = search.to_lattice(self.origin, laps);
            let entry = |corners| {
                span_in(widened(corners, swept / step), origin, direction, f64::MAX)
                    .map_or(f64::INFINITY, |span| span[0])
            };
            search.index.chunks.search_by(
                |corners| entry(corners) * entry(corners),
                self.reach() / step,
                |&(own, first)| {
                    if entry(own) * step <= self.reach() {
                        for (slot, centre, radius) in search.chunk(first, laps) {
                            let pressed = || press_into(self.origin - centre, direction, radius, swept);
                            if let Some(hit) =
                                cast_at_disc(self.origin, direction, centre, radius + swept).or_else(pressed)
                                && let Some(party) = search.party(slot)
                            {
                                self.consider(party, hit);
                            }
                        }
                    }
                    self.reach() / step
                },
            );
        }
    }

    /// Each obstacle comes with its number and its box. They are taken together, as a circle may slide from one to another.
    fn cast_at_obstacles(&mut self, run: &Run, obstacles: &[(usize, &Shape, Corners)]) {
        let (mut edges, mut owners) = (Vec::<RoundEdge>::new(), Vec::new());
        for &(index, shape, corners) in obstacles {
            for shift in self.images(run, corners).into_iter().map(|laps| shift_of(run, laps)) {
                if !shape.contains((self.origin - shift).into()) {
                    edges.extend(shape.edges().map(|(edge, radius)| (edge.map(|end| end + shift), radius)));
                    owners.resize(edges.len(), index);
                }
            }
        }
        if let Some((edge, hit)) = cast_at_edges(&edges, self.origin, self.direction, self.radius) {
            self.consider(Party::Obstacle(owners[edge]), hit);
        }
    }

    fn cast_at_walls(&mut self, world: &World) {
        for (index, side) in Side::ALL.into_iter().enumerate().filter(|&(index, _)| world.edges[index] == Edge::Wall) {
            let (axis, is_far) = (index / 2, index % 2 == 1);
            let normal = DVec2::AXES[axis] * if is_far { -1.0 } else { 1.0 };
            let at = world.origin[axis] + if is_far { world.size[axis] } else { 0.0 };
            let to_wall = (at - self.origin[axis]) / self.direction[axis];
            let distance = (to_wall - self.radius / self.direction[axis].abs()).max(0.0);
            let along = (self.origin + distance * self.direction - world.origin)[1 - axis];
            let is_beside = world.is_periodic(1 - axis) || (0.0..=world.size[1 - axis]).contains(&along);
            if self.direction.dot(normal) < 0.0 && to_wall >= 0.0 && is_beside {
                self.consider(Party::Wall(side), (distance, normal));
            }
        }
    }
}

pub(super) struct Rays {
    rays: Vec<Ray>,
    sees_walls: bool,
}

impl Rays {
    pub fn new(world: &World, paths: &[[[f64; 2]; 2]], radius: f64, filter: QueryFilter) -> Result<Self> {
        let wrong_radius = |fault| Error::Input(format!("a swept circle's radius {fault}"));
        Bounds(0.0, world.size.min_element()).check(radius).map_err(wrong_radius)?;
        let rays = paths.iter().map(|&ends| Ray::new(world, ends, radius)).collect::<Result<_>>()?;
        Ok(Self { rays, sees_walls: filter.sees_walls })
    }
}

impl Question for Rays {
    type Answer = Vec<Option<RayHit>>;

    fn places(&self, run: &Run) -> Vec<Place> {
        let (surroundings, mut places) = (surroundings(&run.world), Vec::new());
        for ray @ &Ray { direction, length, radius, .. } in &self.rays {
            for origin in ray.images(run, surroundings).into_iter().map(|laps| ray.origin - shift_of(run, laps)) {
                places.extend(span_in(widened(surroundings, radius), origin, direction, length).map(
                    |[enters, leaves]| {
                        let half = DVec2::new(0.5 * (leaves - enters), 0.0) + radius;
                        run.place(origin + direction * enters.midpoint(leaves), direction, half)
                    },
                ));
            }
        }
        places
    }

    fn see_particles(&mut self, search: &Lookup) {
        self.rays.iter_mut().for_each(|ray| ray.cast_at_particles(search));
    }

    fn answer(self, run @ Run { world, .. }: &Run, obstacles: &[PlacedObstacle]) -> Self::Answer {
        let blocking = obstacles.iter().filter(|&&(index, _)| world.obstacles[index].blocks());
        let obstacles: Vec<_> = blocking.map(|(index, shape)| (*index, &**shape, shape.corners())).collect();
        let hit = |mut ray: Ray| {
            ray.cast_at_obstacles(run, &obstacles);
            if self.sees_walls {
                ray.cast_at_walls(world);
            }
            let (distance, party, normal) = ray.nearest?;
            let point = wrap(run, ray.origin + distance * ray.direction - ray.radius * normal).into();
            Some(RayHit { party, distance, point, normal: normal.into() })
        };
        self.rays.into_iter().map(hit).collect()
    }
}

impl Simulation {
    /// The first particle or blocking obstacle on the segment between two points. It ignores sensors, sinks and
    /// whatever contains the starting point. A one-way chain stops a ray from either side.
    ///
    /// # Errors
    /// [`Error::Input`] if the points are not finite or are the same, or lie over 64 periods apart in a periodic world;
    /// or as for [`step`](Self::step).
    pub fn cast_ray(&mut self, from: [f64; 2], to: [f64; 2], filter: QueryFilter) -> Result<Option<RayHit>> {
        Ok(self.cast_rays(&[[from, to]], filter)?[0])
    }

    /// Like [`cast_ray`](Self::cast_ray), for many pairs of points at once, with one wait for a GPU.
    ///
    /// # Errors
    /// As for [`cast_ray`](Self::cast_ray), if any ray is wrong.
    pub fn cast_rays(&mut self, rays: &[[[f64; 2]; 2]], filter: QueryFilter) -> Result<Vec<Option<RayHit>>> {
        self.cast_circles(rays, 0.0, filter)
    }

    /// Like [`cast_rays`](Self::cast_rays), for a circle of this radius whose centre goes along each. A hit has how far
    /// the centre gets, and the circle's point of contact. Something that the circle overlaps at the start stops it at once,
    /// unless it is moving out or along, or has its centre inside.
    ///
    /// # Errors
    /// [`Error::Input`] if the radius is negative or over the world's shorter side; or as for
    /// [`cast_ray`](Self::cast_ray), if any path is wrong.
    pub fn cast_circles(
        &mut self,
        paths: &[[[f64; 2]; 2]],
        radius: f64,
        filter: QueryFilter,
    ) -> Result<Vec<Option<RayHit>>> {
        self.ask(Rays::new(self.world(), paths, radius, filter)?, filter)
    }
}
