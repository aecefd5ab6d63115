//! What is nearest to a point.

use glam::DVec2;

use super::Simulation;
use super::query::{Lookup, PlacedObstacle, Question, images_of, shift_of, wrap};
use crate::common::bounds::Bounds;
use crate::common::sort::SortRarely;
use crate::geometry::nearest_on;
use crate::geometry::tree::{Corners, gap_squared};
use crate::layout::edits::Place;
use crate::planner::run::Run;
use crate::world::{Edge, World};
use crate::{Error, Party, QueryFilter, Result, Shape, Side};

/// The thing that is nearest to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// A particle or an obstacle, or a wall if the filter [sees those](QueryFilter::with_walls).
    pub party: Party,
    /// To its surface, in m; zero if it contains the point.
    pub distance: f64,
    /// Its nearest point, in m; within the world along a periodic axis.
    pub point: [f64; 2],
}

/// The search from one point.
struct Probe {
    point: DVec2,
    /// The box that holds all that it could find.
    corners: Corners,
    /// How far off a nearer thing could still be.
    reach: f64,
    nearest: Option<Nearest>,
}

impl Probe {
    fn new(run: &Run, point: [f64; 2], within: f64) -> Self {
        let world = &run.world;
        // Some image of everything is within a period.
        let half = [0, 1].map(|axis| if world.is_periodic(axis) { within.min(world.size[axis]) } else { within });
        let (point, half) = (wrap(run, point.into()), DVec2::from(half));
        Self { point, corners: [point - half, point + half], reach: within, nearest: None }
    }

    /// Considers an edge that is grown by a radius.
    fn consider(&mut self, party: Party, edge: [DVec2; 2], radius: f64) {
        let core = nearest_on(edge, self.point);
        let distance = (core.distance(self.point) - radius).max(0.0);
        if distance <= self.reach && self.nearest.is_none_or(|best| (distance, party) < (best.distance, best.party)) {
            let point = (self.point + distance * (core - self.point).normalize_or_zero()).into();
            (self.reach, self.nearest) = (distance, Some(Nearest { party, distance, point }));
        }
    }

    fn consider_particles(&mut self, search: &Lookup) {
        let step = search.run.units.lattice;
        let mut images: Vec<_> = images_of(search.run, search.corners(), self.corners).collect();
        // The world itself goes first, as it most likely leaves the others out of reach.
        images.sort_rarely_by_key(|laps| laps.length_squared());
        for laps in images {
            let place = [search.to_lattice(self.point, laps); 2];
            search.index.chunks.search(place, self.reach / step, |&(own, first)| {
                if gap_squared(own, place).sqrt() * step <= self.reach {
                    for (slot, centre, radius) in search.chunk(first, laps) {
                        search.party(slot).into_iter().for_each(|party| self.consider(party, [centre; 2], radius));
                    }
                }
                self.reach / step
            });
        }
    }

    fn consider_obstacle(&mut self, run: &Run, party: Party, shape: &Shape, corners: Corners) {
        for shift in images_of(run, corners, self.corners).map(|laps| shift_of(run, laps)) {
            if shape.contains((self.point - shift).into()) {
                self.consider(party, [self.point; 2], 0.0);
            }
            shape.edges().for_each(|(edge, radius)| self.consider(party, edge.map(|end| end + shift), radius));
        }
    }

    fn consider_walls(&mut self, world: &World) {
        for (index, side) in Side::ALL.into_iter().enumerate().filter(|&(index, _)| world.edges[index] == Edge::Wall) {
            let mut ends = [world.origin, world.origin + world.size];
            let (axis, kept) = (index / 2, index % 2);
            ends[1 - kept][axis] = ends[kept][axis];
            self.consider(Party::Wall(side), ends, 0.0);
        }
    }
}

pub(super) struct Probes {
    probes: Vec<Probe>,
    sees_walls: bool,
}

impl Probes {
    pub fn new(run: &Run, points: &[[f64; 2]], within: f64, filter: QueryFilter) -> Result<Self> {
        if let Some(fault) = points.as_flattened().iter().find_map(|&number| Bounds::ANY.check(number).err()) {
            return Err(Error::Input(format!("each coordinate of a query's point {fault}")));
        }
        if within.is_nan() || within < 0.0 {
            return Err(Error::Input(format!("the nearest thing must be sought within 0 m or more, not {within}")));
        }
        let probes = points.iter().map(|&point| Probe::new(run, point, within)).collect();
        Ok(Self { probes, sees_walls: filter.sees_walls })
    }
}

impl Question for Probes {
    type Answer = Vec<Option<Nearest>>;

    fn places(&self, run: &Run) -> Vec<Place> {
        self.probes.iter().flat_map(|probe| run.places_of(probe.corners)).collect()
    }

    fn see_particles(&mut self, search: &Lookup) {
        self.probes.iter_mut().for_each(|probe| probe.consider_particles(search));
    }

    fn answer(mut self, run @ Run { world, .. }: &Run, obstacles: &[PlacedObstacle]) -> Self::Answer {
        for (index, shape) in obstacles.iter().filter(|&&(index, _)| world.obstacles[index].blocks()) {
            let (party, corners) = (Party::Obstacle(*index), shape.corners());
            self.probes.iter_mut().for_each(|probe| probe.consider_obstacle(run, party, shape, corners));
        }
        self.probes.iter_mut().filter(|_| self.sees_walls).for_each(|probe| probe.consider_walls(world));
        let wrapped = |found: Nearest| Nearest { point: wrap(run, found.point.into()).into(), ..found };
        self.probes.iter().map(|probe| probe.nearest.map(wrapped)).collect()
    }
}

impl Simulation {
    /// For each point, the nearest particle or blocking obstacle that is at most `within` m away. That may be infinite,
    /// but a GPU sends back every particle so near. A tie goes to the lowest id or number.
    ///
    /// # Errors
    /// [`Error::Input`] if a point is not finite, or `within` is negative; or as for [`step`](Self::step).
    pub fn nearest(&mut self, points: &[[f64; 2]], within: f64, filter: QueryFilter) -> Result<Vec<Option<Nearest>>> {
        self.ask(Probes::new(&self.run, points, within, filter)?, filter)
    }
}
