//! How a particle stands to the obstacles on its list during a substep. Twin of `shaders/scenery/patch.wgsl`.
//!
//! Features that face one way are merged into a patch, which is one contact. So two flush tiles are no stiffer than
//! one, and a contact keeps its memory as it slides from one to the next.

use glam::Vec2;

use super::Substep;
use super::contact::{Contact, contact_mass};
use super::motion::is_long;
use super::narrow_phase::Interaction;
use super::primitive::Placed;
use super::sweep::{Hit, wall_normal};
use crate::layout::colliders::VERTEX;
use crate::layout::lists::{ContactHistory, Entry};
use crate::layout::particle::Disc;
use crate::layout::solver::{AKIN, ALIKE, FLUSH, MAX_PATCHES};
use crate::math::{larger, reciprocal, rough_length, set_bits};
use crate::world::state::wall_gap;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Patch {
    /// The place in the list and the name of its deepest feature.
    pub place: usize,
    pub neighbour: u32,
    normal: Vec2,
    /// Negative if it is only hit.
    depth: f32,
    /// Its earliest hit, and the feature that is hit.
    hit: Option<Hit>,
    pub struck: u32,
    urgent: bool,
    pub history: ContactHistory,
}

/// A particle's patches. It meets every feature, and then recalls every memory.
#[derive(Debug, Default)]
pub(super) struct Patches {
    all: [Patch; MAX_PATCHES],
    count: usize,
}

/// A slower approach to a feature is resting contact.
fn rest_speed(step: &Substep, me: &Disc, placed: &Placed, accel: Vec2, dt: f32) -> f32 {
    let accel = if placed.form == VERTEX { rough_length(accel) } else { accel.dot(placed.first.perp()) };
    let load = larger(me.load(), placed.body.map_or(0.0, |body| step.body(body).state.as_disc().load()));
    larger(larger(step.params.rest_speed, 2.0 * accel * dt), 3.0 * load)
}

/// Whether a corner, which a particle meets along `normal` once it has gone `travel`, is no higher than a wall or a face
/// that the particle is then on. A resting particle sinks a little, and would trip on such a corner at every seam.
fn is_sunk(
    step: &Substep,
    me: &Disc,
    mut primitives: impl Iterator<Item = u32>,
    corner: &Placed,
    [normal, travel]: [Vec2; 2],
) -> bool {
    let (params, point, flush) = (step.params, corner.offset - normal * corner.radius, FLUSH * me.radius);
    let under_wall =
        |side: usize| point.dot(wall_normal(side as u32)) >= wall_gap(params, me, side as u32) + me.radius - flush;
    set_bits(params.walls).any(under_wall)
        || primitives.any(|neighbour| {
            step.colliders.blocking(params, me, neighbour).is_some_and(|face| {
                let (ahead, is_face) = (face.ahead(), face.form != VERTEX);
                is_face
                    && ahead > 0.0
                    && point.dot(face.first.perp()) >= ahead - face.radius - flush
                    && face.spans(travel, me.radius)
            })
        })
}

impl Patches {
    pub fn all(&self) -> &[Patch] {
        &self.all[..self.count]
    }

    /// The patch whose normal is nearest to this one, and the cosine between them.
    fn likest(&self, normal: Vec2) -> (usize, f32) {
        let cosines = self.all().iter().map(|patch| patch.normal.dot(normal)).enumerate();
        cosines.fold((0, -2.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    #[inline]
    pub fn meet(
        &mut self,
        step: &Substep,
        me: &Disc,
        (place, neighbour): (usize, u32),
        (accel, dt): (Vec2, f32),
        primitives: impl Iterator<Item = u32>,
    ) {
        let Some(placed) = step.colliders.blocking(step.params, me, neighbour) else { return };
        // A particle in debt has longer to go than a machine has.
        let share = if dt == step.params.h { 1.0 } else { step.params.h * reciprocal(dt) };
        let velocity = me.velocity - placed.velocity * share;
        let (least, elastic) =
            (rest_speed(step, me, &placed, accel, dt), step.colliders.surface(placed.collider, me).is_elastic());
        // A body that is free falls with the particle.
        let falls = placed.body.is_some_and(|body| step.body(body).constants.inv_mass > 0.0);
        let hit = placed.sweep(me.radius, [velocity, if falls { Vec2::ZERO } else { accel }], dt, least, elastic);
        let touch = placed.overlap(me.radius, velocity * (0.5 * dt));
        let Some((normal, depth)) = touch.or(hit.map(|hit| (hit.normal, -1.0))) else { return };
        let travel = velocity * (hit.map_or(0.5, |hit| larger(hit.time, 0.0)) * dt);
        if placed.form == VERTEX
            && is_sunk(step, me, primitives, &placed, [hit.map_or(normal, |hit| hit.normal), travel])
        {
            return;
        }

        let (mut index, cosine) = self.likest(normal);
        if cosine < ALIKE && self.count < MAX_PATCHES {
            (index, self.count) = (self.count, self.count + 1);
            self.all[index].depth = -2.0;
        }
        let patch = &mut self.all[index];
        if depth > patch.depth {
            (patch.place, patch.neighbour, patch.normal, patch.depth) = (place, neighbour, normal, depth);
        }
        if let Some(hit) = hit {
            patch.urgent |= is_long(hit.normal * (velocity.dot(hit.normal) * dt), me.radius);
            if patch.hit.is_none_or(|earlier| hit.time < earlier.time) {
                (patch.hit, patch.struck) = (Some(hit), neighbour);
            }
        }
    }

    /// Gives an entry's memory to the patch that carries its contact on, if any does.
    pub fn recall(&mut self, step: &Substep, me: &Disc, entry: &Entry) {
        let joined =
            step.colliders.blocking(step.params, me, entry.neighbour).and_then(|placed| placed.joined(me.radius));
        if let Some((index, cosine)) = joined.map(|normal| self.likest(normal))
            && cosine >= AKIN
            && (self.all[index].history.spring == 0.0 || self.all[index].neighbour == entry.neighbour)
        {
            self.all[index].history = entry.history;
        }
    }
}

impl Patch {
    /// From the obstacle's pivot to the contact.
    pub fn arm(&self, me: &Disc, placed: &Placed) -> Vec2 {
        placed.arm + self.normal * me.radius
    }

    pub fn interaction(&self, step: &Substep, me: &Disc, placed: &Placed, accel: Vec2, dt: f32) -> Interaction {
        let rims = me.rim + step.colliders.rim(placed, if placed.form == VERTEX { placed.radius } else { -me.radius });
        let (mut lighter, mut crowding, mut surface) =
            (me.mass, me.crowding(), step.colliders.surface(placed.collider, me));
        if let Some(body) = placed.body.map(|body| step.body(body)) {
            (lighter, crowding) =
                (body.lighter(self.arm(me, placed), me.mass), crowding.max(body.state.as_disc().crowding()));
            // A body takes impulses at points, and so could not take the torque of rolling resistance.
            surface.rolling = 0.0;
        }
        let touch = (self.depth >= 0.0).then(|| Contact {
            normal: self.normal,
            depth: self.depth,
            velocity: placed.velocity - me.velocity,
            rims,
            rolling: me.rim - placed.spin * me.radius,
            lever: 1.0,
            mass: contact_mass(lighter, crowding),
            smaller_radius: me.radius,
            rest_speed: rest_speed(step, me, placed, accel, dt),
            surface,
        });
        Interaction {
            hit: self.hit,
            touch,
            joined: true,
            fleeting: self.urgent,
            urgent: self.urgent,
            arm: 0.0,
            lighter,
        }
    }
}
