//! Converts rigid bodies to the tables of [`crate::layout::bodies`], in the solver's units.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};

use crate::geometry::Part;
use crate::layout::bodies::{BodyConstants, BodyState, ConvexPart, HullVertex};
use crate::layout::params::Params;
use crate::layout::particle::{CROWDING_MASK, CROWDING_SHIFT, Disc};
use crate::math::angle::rotation_of;
use crate::math::{flush_tiny, flush_tiny2};
use crate::world::World;
use crate::world::things::{Body, Obstacle};
use crate::world::units::Units;

/// The unit of a body's integer angle, in rad. An integer angle never loses a slow spin to rounding.
pub(crate) const ANGLE_STEP: f64 = TAU / (1u64 << 32) as f64;

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    pub constants: Vec<BodyConstants>,
    pub parts: Vec<ConvexPart>,
    /// The first two are a segment from −1 to 1 along x, which is scaled and turned to stand for any edge.
    pub vertices: Vec<HullVertex>,
    /// In SI units: each body's moment of inertia about its pivot, and the offset from there to its centre of mass.
    pub masses: Vec<(f64, DVec2)>,
}

impl Bodies {
    /// `first_key` is the key of the body's first primitive. Its parts borrow its primitives' keys, which are no fewer.
    pub fn add(&mut self, collider: usize, obstacle: &Obstacle, body: &Body, first_key: u32, units: &Units) {
        if self.vertices.is_empty() {
            self.vertices.extend([-1.0, 1.0].map(|end| HullVertex { point: Vec2::X * end, normal: Vec2::Y * end }));
        }
        let first_part = self.parts.len();
        for (key, part) in (first_key..).zip(obstacle.shape.convex_parts()) {
            self.add_part(&part, key, obstacle.pivot, units);
        }
        let parts = &self.parts[first_part..];
        let moments = (!parts.is_empty()).then(|| obstacle.shape.moments());
        let (lever, gyration) =
            moments.map_or((DVec2::ZERO, 1.0), |of| (of.centroid - obstacle.pivot, of.second / of.area));
        let lever = if body.hinge.is_some() { lever } else { DVec2::ZERO };
        let inertia = body.mass * (gyration + lever.length_squared());
        let (free, turns) = (body.hinge.is_none(), !body.lock_rotation);
        let constants = BodyConstants {
            collider: collider as u32,
            inv_mass: if free { (units.mass / body.mass) as f32 } else { 0.0 },
            inv_inertia: if turns { (units.mass * units.length * units.length / inertia) as f32 } else { 0.0 },
            arm: parts.iter().map(|part| 1.001 * (part.centre.length() + part.reach)).fold(0.0, f32::max),
            half_thickness: (obstacle.half_thickness() / units.length) as f32,
            mass: (body.mass / units.mass) as f32,
            inertia: (inertia / (units.mass * units.length * units.length)) as f32,
            lever: flush_tiny2((lever / units.length).as_vec2()),
            stops: body
                .hinge
                .and_then(|hinge| hinge.stops)
                .map_or(Vec2::new(-1e30, 1e30), |stops| DVec2::from(stops).as_vec2()),
            first_part: first_part as u32,
            parts: parts.len() as u32,
        };
        self.constants.push(constants);
        self.masses.push((inertia, lever));
    }

    fn add_part(&mut self, part: &Part, key: u32, pivot: DVec2, units: &Units) {
        let points: Vec<DVec2> = part.points.iter().map(|&point| (point - pivot) / units.length).collect();
        let (centre, radius) = (points.iter().sum::<DVec2>() / points.len() as f64, part.radius / units.length);
        self.parts.push(ConvexPart {
            first_vertex: self.vertices.len() as u32,
            vertices: points.len() as u32,
            radius: radius as f32,
            centre: flush_tiny2(centre.as_vec2()),
            reach: (points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max) + radius) as f32,
            key,
        });
        self.vertices.extend(points.iter().zip(points.iter().cycle().skip(1)).map(|(&point, &next)| HullVertex {
            point: flush_tiny2(point.as_vec2()),
            normal: flush_tiny2(-(next - point).normalize_or_zero().perp().as_vec2()),
        }));
    }

    /// An obstacle's index among the bodies, if it is one.
    pub fn index_of(&self, obstacle: usize) -> Option<usize> {
        self.constants.binary_search_by_key(&obstacle, |constants| constants.collider as usize).ok()
    }
}

impl BodyState {
    /// From the pivot's position, the angle, the velocity and the spin, in SI units.
    pub fn new(world: &World, units: &Units, (position, angle): (DVec2, f64), (velocity, spin): (DVec2, f64)) -> Self {
        let position = units.lattice_steps(world.wrap(position) - world.origin);
        let steps = (angle / ANGLE_STEP).round() as i64;
        Self {
            position: Params::of(world, units).wrap(Disc { position, ..Disc::default() }).position,
            velocity: flush_tiny2((velocity / units.speed()).as_vec2()),
            spin: flush_tiny((spin * units.time) as f32),
            angle: steps as i32,
            laps: (steps.saturating_sub((steps as i32).into()) >> 32) as i32,
            status: CROWDING_MASK << CROWDING_SHIFT,
            turn: rotation_of(steps as i32),
        }
    }

    /// The turn since the start, in rad.
    pub fn radians(&self) -> f64 {
        f64::from(self.laps) * TAU + f64::from(self.angle) * ANGLE_STEP
    }
}
