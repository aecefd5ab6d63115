//! The narrow phase: tests a particle against one neighbour or wall, for an impact during the substep and for a resting
//! contact halfway through it. Twin of `shaders/solve/narrow_phase.wgsl`.

use glam::Vec2;

use super::Substep;
use super::contact::{Contact, contact_mass, pins};
use super::motion::{dt_of, is_long};
use super::sweep::{Hit, sweep_pair, sweep_wall, wall_normal};
use crate::layout::particle::{Disc, IN_CATCH_UP};
use crate::layout::solver::TUNNELLING_SPEED;
use crate::math::{TINY_SQUARE, flush_tiny, hash_u32, inverse_sqrt, larger, reciprocal, smaller};
use crate::world::state::wall_gap;

#[derive(Default)]
pub(super) struct Interaction {
    pub hit: Option<Hit>,
    pub touch: Option<Contact>,
    /// Whether the pair overlapped as the substep began. If not, the contact history starts afresh.
    pub joined: bool,
    /// Either side may stop at an impact before the halfway point, so apply no resting impulse.
    pub too_fast_to_rest: bool,
    /// See [`URGENT`](crate::layout::impacts::URGENT).
    pub urgent: bool,
    /// The distance between the centres at contact; zero for a wall.
    pub arm: f32,
    /// The lighter of the two masses.
    pub lighter: f32,
}

#[inline]
pub(super) fn collide_particle(step: &Substep, slot: usize, neighbour: usize, displacement: Vec2) -> Interaction {
    let (params, me, other) = (step.params, &step.discs[slot], &step.discs[neighbour]);
    let apart = params.separation(me.position, other.position);
    let closing = other.velocity * dt_of(params, other) - displacement;
    let arm = me.radius + other.radius;
    let outside = apart.length_squared() - arm * arm;
    if smaller(outside, outside + 2.0 * apart.dot(closing)) > 0.0 || other.is_gone() || step.filters_out(me, other) {
        return Interaction::default();
    }

    let surface = step.surfaces[me.kind()].against(&step.surfaces[other.kind()]);
    let rest_speed = larger(params.rest_speed, params.load_factor * larger(me.load(), other.load()));
    let hit = sweep_pair(apart, closing, arm, rest_speed * params.h, surface.is_elastic());
    let urgent = hit.is_some() && is_long(closing, arm);
    let halfway = apart + closing * 0.5;
    let distance_squared = halfway.length_squared();
    if distance_squared >= arm * arm {
        return Interaction { hit, urgent, ..Interaction::default() };
    }

    let (normal, distance) = if distance_squared > TINY_SQUARE {
        let inverse = inverse_sqrt(distance_squared);
        (halfway * inverse, distance_squared * inverse)
    } else {
        (way_apart(step.bounds[slot].id, step.bounds[neighbour].id), 0.0)
    };
    let inv_arm = if surface.rolling > 0.0 { reciprocal(arm) } else { 0.0 };
    let lighter = smaller(me.mass, other.mass);
    let contact = Contact {
        normal,
        depth: larger(arm - distance, 0.0),
        velocity: other.velocity - me.velocity,
        rims: me.rim + other.rim,
        rolling: (me.rim * other.radius - other.rim * me.radius) * inv_arm,
        lever: other.radius * inv_arm,
        mass: contact_mass(lighter, me.crowding().max(other.crowding())),
        smaller_radius: smaller(me.radius, other.radius),
        rest_speed,
        pins: pins(me.mass, other.mass),
        surface,
    };
    let too_fast_to_rest = (me.status | other.status) >= IN_CATCH_UP || urgent;
    Interaction { hit, touch: Some(contact), joined: outside <= 0.0, too_fast_to_rest, urgent, arm, lighter }
}

/// A sweep assumes that the neighbour moves for the whole substep, but a fast one may stop at an impact, and `me` would
/// then pass through it. If either has catch-up time, this gives the time at which `me` reaches the neighbour's
/// starting position, as a fraction of the substep.
#[inline]
pub(super) fn time_behind(step: &Substep, me: &Disc, other: &Disc, displacement: Vec2) -> Option<f32> {
    let params = step.params;
    if (me.status | other.status) < IN_CATCH_UP
        || !is_long(other.velocity * dt_of(params, other), other.radius)
        || other.is_gone()
        || step.filters_out(me, other)
    {
        return None;
    }
    let arm = me.radius + other.radius;
    let hit =
        sweep_pair(params.separation(me.position, other.position), -displacement, arm, TUNNELLING_SPEED * arm, true)?;
    Some(flush_tiny(larger(hit.time, 0.0)))
}

pub(super) fn collide_wall(step: &Substep, me: &Disc, side: u32, accel: Vec2, dt: f32) -> Interaction {
    let (normal, gap) = (wall_normal(side), wall_gap(step.params, me, side));
    let (approach, accel) = (me.velocity.dot(normal), accel.dot(normal));
    let surface = step.wall_surface(me);
    let rest_speed = larger(larger(step.params.rest_speed, 2.0 * accel * dt), step.params.load_factor * me.load());
    let hit = sweep_wall(gap, approach, accel, dt, rest_speed, surface.is_elastic());
    let depth = approach * (0.5 * dt) - gap;
    let touch = (depth > 0.0).then(|| Contact {
        normal,
        depth,
        velocity: -me.velocity,
        rims: me.rim,
        rolling: me.rim,
        lever: 1.0,
        mass: contact_mass(me.mass, me.crowding()),
        smaller_radius: me.radius,
        rest_speed,
        pins: true,
        surface,
    });
    let urgent = hit.is_some() && is_long(normal * (approach * dt), me.radius);
    Interaction {
        hit: hit.map(|time| Hit { time, normal }),
        touch,
        joined: gap <= 0.0,
        too_fast_to_rest: urgent,
        urgent,
        arm: 0.0,
        lighter: me.mass,
    }
}

/// A normal for two particles with the same centre. Each id hashes to a point, so a cluster spreads in all directions.
#[cold]
fn way_apart(id: u32, other_id: u32) -> Vec2 {
    let point = |id| Vec2::new((hash_u32(id) & 0xffff) as f32, (hash_u32(id) >> 16) as f32);
    let way = point(other_id) - point(id);
    way * inverse_sqrt(way.length_squared())
}
