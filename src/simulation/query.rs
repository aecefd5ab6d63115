//! What is at a point or in a region, and what every query shares.

use std::borrow::Cow;

use glam::{DVec2, I64Vec2};

use super::Simulation;
use crate::backend::index::Index;
use crate::backend::tasks::CHUNK;
use crate::geometry::tree::{Corners, gap_squared};
use crate::geometry::{Indexed, Part, Shape};
use crate::layout::edits::Place;
use crate::layout::particle::Disc;
use crate::planner::run::Run;
use crate::world::World;
use crate::world::things::{Filter, StrayLayer, layer_bits};
use crate::{Error, Particle, Party, Result};

/// A GPU holds places in f32, so each is widened by this share of the world's longer side.
const PLACE_SLACK: f64 = 4e-6;

/// Which things a query sees. The default is every particle and obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryFilter {
    layers: Option<Result<u16, StrayLayer>>,
    skips_particles: bool,
    skips_obstacles: bool,
    pub(super) sees_walls: bool,
}

impl QueryFilter {
    /// Sees only things that have one of these layers, from 0 to 15. A query refuses any other.
    #[must_use]
    pub fn layers(self, layers: impl IntoIterator<Item = u32>) -> Self {
        Self { layers: Some(layer_bits(layers)), ..self }
    }

    /// Sees no particle, which saves a wait for a GPU.
    #[must_use]
    pub fn without_particles(self) -> Self {
        Self { skips_particles: true, ..self }
    }

    /// Sees no obstacle, sensor or sink.
    #[must_use]
    pub fn without_obstacles(self) -> Self {
        Self { skips_obstacles: true, ..self }
    }

    /// Sees the world's own walls too, from the inside and whatever the layers. Points and regions never do.
    #[must_use]
    pub fn with_walls(self) -> Self {
        Self { sees_walls: true, ..self }
    }

    fn sees(self, thing: Filter) -> bool {
        self.layers.is_none_or(|layers| layers.is_ok_and(|layers| layers & thing.layers != 0))
    }

    pub(super) fn check(self) -> Result<()> {
        self.layers.transpose().map(drop).map_err(StrayLayer::error)
    }
}

/// Each query waits for the frames under way. On the CPU it searches an index, and a GPU sends back only the particles
/// near the place. Things are seen across periodic edges.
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
        let mut found: Vec<_> =
            self.discs_in(region, filter)?.iter().map(|&(id, _)| Party::Particle(id.into())).collect();
        let (world, corners, indexed) = (self.world(), region.corners(), Indexed::new(region));
        for (index, shape) in self.placed_obstacles(filter) {
            let mut images = images_of(world, shape.corners(), corners).map(|laps| shift_of(world, laps));
            let overlaps = images.any(|shift| shape.translated(shift.into()).overlaps_indexed(region, &indexed));
            found.extend(overlaps.then_some(Party::Obstacle(index)));
        }
        Ok(found)
    }

    /// The particles that [`query_region`](Self::query_region) finds. Change them and pass them to
    /// [`set_particles`](Self::set_particles) to edit a region.
    ///
    /// # Errors
    /// As for [`query_region`](Self::query_region).
    pub fn particles_in(&mut self, region: &Shape, filter: QueryFilter) -> Result<Vec<Particle>> {
        Ok(self.discs_in(region, filter)?.iter().map(|(id, disc)| self.particle(disc, *id)).collect())
    }

    /// Each with its id, in order of id.
    pub(crate) fn discs_in(&mut self, region: &Shape, filter: QueryFilter) -> Result<Vec<(u32, Disc)>> {
        filter.check()?;
        self.finish()?;
        let (world, corners) = (self.world(), region.corners());
        let too_wide = |axis| world.is_periodic(axis) && (corners[1] - corners[0])[axis] > 8.0 * world.size[axis];
        if !region.is_sound() || (0..2).any(too_wide) {
            return Err(Error::Input("a query's place must be finite, and span at most 8 periods of the world".into()));
        }
        let (indexed, mut found) = (Indexed::new(region), Vec::new());
        self.search(filter, &Vec::from_iter(self.run.places_of(corners)), |search| {
            for laps in images_of(&search.run.world, search.corners(), corners) {
                let place = corners.map(|corner| search.to_lattice(corner, laps));
                search.index.chunks.search(place, 0.0, |&(own, first)| {
                    let near = search.chunk(first, laps).take_while(|_| gap_squared(own, place) == 0.0);
                    let inside = near.filter(|&(slot, centre, radius)| {
                        gap_squared([centre; 2], corners) <= 2.0 * radius * radius
                            && indexed.touches([centre; 2], radius)
                            && search.party(slot).is_some()
                    });
                    found.extend(inside.map(|(slot, ..)| (search.index.bounds[slot].id, search.index.discs[slot])));
                    0.0
                });
            }
        })?;
        found.sort_unstable_by_key(|&(id, _)| id);
        found.dedup_by_key(|&mut (id, _)| id);
        Ok(found)
    }

    /// Hands `visit` a search of at least the particles in some places, unless the filter sees none.
    pub(super) fn search(
        &mut self,
        filter: QueryFilter,
        places: &[Place],
        mut visit: impl FnMut(Lookup),
    ) -> Result<()> {
        if filter.skips_particles {
            return Ok(());
        }
        let run = &self.run;
        self.backend.select(&run.planner.params, places, &mut |index| {
            if !index.chunks.is_empty() {
                visit(Lookup { index, run, filter });
            }
        })
    }

    /// The number of each obstacle that the filter sees, and its shape where it is now.
    pub(super) fn placed_obstacles(&self, filter: QueryFilter) -> impl Iterator<Item = (usize, Cow<'_, Shape>)> {
        let states = if filter.skips_obstacles { Vec::new() } else { self.obstacle_states() };
        let all = self.world().obstacles.iter().zip(states).enumerate();
        let seen = all.filter(move |(_, (obstacle, state))| state.present && filter.sees(obstacle.filter));
        seen.map(|(index, (obstacle, state))| match obstacle.motion {
            None => (index, Cow::Borrowed(&*obstacle.shape)),
            Some(_) => (index, Cow::Owned(obstacle.shape.mapped(1.0, |point| state.pose.place(obstacle.pivot, point)))),
        })
    }
}

impl Run {
    /// The parts of a box, in each image of the world that it reaches.
    pub(super) fn places_of(&self, corners: Corners) -> impl Iterator<Item = Place> {
        let (world, surroundings) = (&*self.world, surroundings(&self.world));
        images_of(world, surroundings, corners).map(move |laps| {
            let [low, high] =
                corners.map(|corner| (corner - shift_of(world, laps)).clamp(surroundings[0], surroundings[1]));
            self.place(low.midpoint(high), DVec2::X, 0.5 * (high - low))
        })
    }

    /// A rectangle within the [`surroundings`], from its measures in m.
    pub(super) fn place(&self, centre: DVec2, axis: DVec2, half: DVec2) -> Place {
        let in_steps = |length: DVec2| (length / self.units.lattice).as_vec2();
        let slack = PLACE_SLACK * self.world.size.max_element();
        Place { centre: in_steps(centre - self.units.origin), axis: axis.as_vec2(), half: in_steps(half + slack) }
    }
}

/// A back end's index, in SI units. *Laps* are whole periods, by which an image of the world is shifted.
pub(super) struct Lookup<'a> {
    pub index: Index<'a>,
    pub run: &'a Run,
    filter: QueryFilter,
}

impl Lookup<'_> {
    /// The box round all the chunks, as far as any particle can be in it.
    pub fn corners(&self) -> Corners {
        let ([low, high], units) = (surroundings(&self.run.world), &self.run.units);
        let size = self.run.world.size;
        self.index.chunks.corners().map(|corner| (units.origin + corner * units.lattice).clamp(low - size, high + size))
    }

    /// Where a point lies in an image of the world, in lattice steps.
    pub fn to_lattice(&self, point: DVec2, laps: I64Vec2) -> DVec2 {
        (point - shift_of(&self.run.world, laps) - self.run.units.origin) / self.run.units.lattice
    }

    /// The slot, the centre and the radius of each particle of a chunk, in an image of the world.
    #[inline]
    pub fn chunk(&self, first: usize, laps: I64Vec2) -> impl Iterator<Item = (usize, DVec2, f64)> {
        let (Run { world, units, planner, .. }, params) = (self.run, &self.run.planner.params);
        let is_periodic = planner.params.periodic.max_element() != 0;
        let slots = (first..).zip(self.index.discs[first..].iter().take(CHUNK)).filter(|(_, disc)| !disc.is_gone());
        slots.map(move |(slot, disc)| {
            let mut centre = units.origin + disc.position.as_dvec2() * units.lattice;
            if is_periodic {
                // The chunk's box holds the image of the particle that is nearest to its bound.
                let bound = self.index.bounds[slot].centre;
                let crossed = (params.offset(bound, disc.position) - (disc.position - bound)).signum();
                centre += shift_of(world, laps.saturating_add(crossed.as_i64vec2()));
            }
            (slot, centre, f64::from(disc.radius) * units.length)
        })
    }

    /// A slot's particle, if the filter sees it.
    pub fn party(&self, slot: usize) -> Option<Party> {
        let is_seen = self.filter.sees(self.run.kinds.0[self.index.discs[slot].kind()].traits.filter);
        is_seen.then(|| Party::Particle(self.index.bounds[slot].id.into()))
    }
}

/// The box that holds every particle whole. No radius is over half the world's shorter side.
pub(super) fn surroundings(world: &World) -> Corners {
    let margin = 0.51 * world.size.min_element();
    [world.origin - margin, world.origin + world.size + margin]
}

pub(super) fn shift_of(world: &World, laps: I64Vec2) -> DVec2 {
    laps.as_dvec2() * world.size
}

/// The whole periods by which the box `thing` can be shifted to overlap the box `place`.
pub(super) fn images_of(world: &World, thing: Corners, place: Corners) -> impl Iterator<Item = I64Vec2> + use<> {
    let (least, greatest, size) = (place[0] - thing[1], place[1] - thing[0], world.size);
    let [across, up] = [0, 1].map(|axis| match world.is_periodic(axis) {
        true => (least[axis] / size[axis]).ceil() as i64..=(greatest[axis] / size[axis]).floor() as i64,
        false => i64::from(least[axis] > 0.0 || greatest[axis] < 0.0)..=0,
    });
    across.flat_map(move |x| up.clone().map(move |y| I64Vec2::new(x, y)))
}
