//! `[[fill]]` sections: many particles, placed without overlap around whatever is already there.
//!
//! A loose fill is [scattered](scatter) at random. One too dense for that is [packed](pack) from the bottom up.

mod occupancy;
mod pack;
mod particle_index;
mod scatter;
mod space;

use std::f64::consts::PI;

use glam::DVec2;

use self::particle_index::ParticleIndex;
use self::space::{Space, Surroundings};
use super::node::{Node, Value};
use super::{build, settings, traits};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::geometry::Shape;
use crate::math::random::Random;
use crate::world::limits::{self, MAX_PARTICLES};
use crate::world::things::Traits;
use crate::world::{FieldKind, Particle, World};

const KEYS: [&str; 7] = ["region", "count", "radius", "mass", "velocity", "velocity_spread", "orbit"];

#[derive(Clone)]
pub(super) struct Fill<'a> {
    pub node: &'a Node,
    pub count: usize,
    /// `None` is the whole world.
    pub region: Option<Shape>,
    /// The least and the greatest radius, in m.
    pub radius: [f64; 2],
    pub traits: Traits,
    material: usize,
    /// In kg. `None` takes it from the material's density.
    mass: Option<f64>,
    velocity: DVec2,
    velocity_spread: f64,
    orbit: bool,
}

#[derive(Clone, Copy, Debug)]
struct Circle {
    centre: DVec2,
    radius: f64,
}

impl Circle {
    fn overlaps(&self, other: Self) -> bool {
        let touching = self.radius + other.radius;
        self.centre.distance_squared(other.centre) < touching * touching
    }
}

/// An endless sequence of radii, uniform in a range.
#[derive(Clone, Copy)]
struct Radii {
    least: f64,
    greatest: f64,
    random: Random,
}

impl Radii {
    fn get(&self, index: usize) -> f64 {
        self.least + (self.greatest - self.least) * self.random.uniform(index as u64)
    }

    fn mean_area(&self) -> f64 {
        PI * (self.least * self.least + self.least * self.greatest + self.greatest * self.greatest) / 3.0
    }
}

/// Adds the particles of every fill to the world, in order.
pub(super) fn place_all(fills: &[Fill], world: &mut World) -> Result<()> {
    let nonempty = || (0..).zip(fills).filter(|(_, fill)| fill.count > 0);
    let Some((_, finest)) = nonempty().min_by(|(_, a), (_, b)| a.radius[0].total_cmp(&b.radius[0])) else {
        return Ok(());
    };
    // The smallest radius sets the limits on obstacles, so the other fills need not go through them all again.
    finest.check_radii(world)?;
    let obstacles = std::mem::take(&mut world.obstacles);
    let verdict = nonempty().try_for_each(|(_, fill)| fill.check_radii(world));
    world.obstacles = obstacles;
    verdict?;

    let mut surroundings = Surroundings::new(world);
    let (mut particles, random) = (ParticleIndex::new(world), Random::new(world.seed));
    for (index, fill) in nonempty() {
        let particles = particles.for_fill(world, fill.count);
        fill.place(world, &mut surroundings, particles, random.branch(index))?;
    }
    world.particles.shrink_to_fit();
    Ok(())
}

impl<'a> Fill<'a> {
    /// Reads all but the region, whose curves depend on the radii of the whole scene.
    pub fn read(node: &'a Node, world: &World) -> Result<Self> {
        node.allow_keys(&[&KEYS[..], &traits::KEYS].concat())?;
        let orbit = node.flag_or("orbit", false)?;
        if orbit && orbital_velocity(world, DVec2::ZERO).is_none() {
            let message = "needs the scene's first [[field]] with an `attractor` to have a positive strength";
            return Err(node.require("orbit")?.error(message));
        }
        Ok(Self {
            node,
            count: node.require("count")?.whole(0..=MAX_PARTICLES as u64)? as usize,
            region: None,
            traits: traits::read(node)?,
            radius: radius_range(node.require("radius")?)?,
            material: settings::material_of(node, world)?,
            mass: node.optional("mass", |node| node.number(Bounds::POSITIVE))?,
            velocity: node.vector_or("velocity", DVec2::ZERO)?,
            velocity_spread: node.number_or("velocity_spread", Bounds::NOT_NEGATIVE, 0.0)?,
            orbit,
        })
    }

    /// Adds this fill's particles to the world.
    fn place(
        &self,
        world: &mut World,
        surroundings: &mut Surroundings,
        particles: Option<&ParticleIndex>,
        random: Random,
    ) -> Result<()> {
        let space = Space::new(world, self.region.as_ref(), self.traits.filter, surroundings, particles);
        if space.area() == 0.0 {
            return Err(self.node.get("region").unwrap_or(self.node).error("lies outside the world"));
        }
        let radii = Radii { least: self.radius[0], greatest: self.radius[1], random: random.branch(0) };
        let circles = scatter::scatter(&space, radii, self.count, random.branch(1))
            .map_or_else(|| pack::pack(&space, radii, self.count, random.branch(2)), Ok)
            .map_err(|room| {
                let count = self.count;
                let message = format!(
                    "is {count}, but only about {room} would fit; use fewer, a smaller radius or a larger region"
                );
                self.node.get("count").unwrap_or(self.node).error(message)
            })?;

        build::begin_run(world, self.traits);
        world.particles.reserve(circles.len());
        let kicks = random.branch(3);
        for (index, Circle { centre, radius }) in (0..).zip(circles) {
            let mut velocity = self.velocity;
            if self.velocity_spread > 0.0 {
                velocity += self.velocity_spread * kicks.normal_pair(index);
            }
            if self.orbit {
                velocity += orbital_velocity(world, centre).unwrap_or_default();
            }
            world.particles.push(Particle { velocity: velocity.into(), ..self.at_rest(world, centre, radius) });
        }
        Ok(())
    }

    /// A particle of this fill at rest, with the next free id in `world`.
    fn at_rest(&self, world: &World, centre: DVec2, radius: f64) -> Particle {
        Particle {
            id: world.particles.len() as u64,
            position: centre.into(),
            velocity: [0.0; 2],
            spin: 0.0,
            radius,
            mass: self.mass.unwrap_or_else(|| build::mass_of(world, self.material, radius)),
            material: self.material,
        }
    }

    /// Refuses radii that the world cannot take, before any work is spent on placing them.
    fn check_radii(&self, world: &mut World) -> Result<()> {
        let extremes = self.radius.map(|radius| self.at_rest(world, world.origin, radius));
        let particles = std::mem::replace(&mut world.particles, extremes.into());
        let verdict = limits::check(world);
        world.particles = particles;
        verdict.map_err(|violation| build::blame(self.node, &violation))
    }
}

pub(super) fn radius_range(node: &Node) -> Result<[f64; 2]> {
    if !matches!(node.value, Value::List(_)) {
        return Ok([node.number(Bounds::POSITIVE)?; 2]);
    }
    let [least, greatest] = node.numbers("a number or [least, greatest]", [Bounds::POSITIVE; 2])?;
    if least > greatest { Err(node.error("must give the least radius first")) } else { Ok([least, greatest]) }
}

/// The velocity of a circular anticlockwise orbit of the world's first attractor, if there is one and it attracts.
fn orbital_velocity(world: &World, position: DVec2) -> Option<DVec2> {
    let (offset, strength, softening) = world.fields.iter().find_map(|field| match field.kind {
        FieldKind::Attractor { centre, strength, softening } => Some((position - centre, strength, softening)),
        _ => None,
    })?;
    let softened = offset.length_squared() + softening * softening;
    (strength > 0.0).then(|| offset.perp() * (strength / (softened * softened.sqrt())).sqrt())
}

#[cfg(test)]
mod tests;
