//! The contact law: a damped spring with friction for a resting contact, and a rigid impulse for an impact.
//! `docs/physics.md` derives it. Twin of `shaders/solve/contact.wgsl`.

use glam::Vec2;

use crate::layout::lists::ContactHistory;
use crate::layout::params::{Params, Surface};
use crate::layout::particle::UNCROWDED;
use crate::layout::solver::{
    CRUSHED, DAMPING, INV_RELAXING, MIN_UNLOADING_RESTITUTION, PARTING_GAIN, PINNING_RATIO, RELAXING, ROLL_DAMPING,
    ROLL_GAIN, SLIP_GAIN, STIFFNESS,
};
use crate::math::{TINY, flush_tiny, larger, reciprocal, smaller};

/// A particle's overlap with a neighbour, a wall or a collider, halfway through the substep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// From the particle towards the other side.
    pub normal: Vec2,
    pub depth: f32,
    /// Of the other side, relative to the particle.
    pub velocity: Vec2,
    /// The sum of the two rim speeds (spin times radius).
    pub rims: f32,
    /// The difference of the spins times the reduced radius.
    pub rolling: f32,
    /// The reduced radius over the particle's radius.
    pub lever: f32,
    /// See [`contact_mass`].
    pub mass: f32,
    pub smaller_radius: f32,
    /// A slower approach is a resting contact, not an impact.
    pub rest_speed: f32,
    /// Whether it may be bearing a far heavier thing's impact: see [`pins`]. Against a wall, any contact may.
    pub pins: bool,
    pub surface: Surface,
}

/// What one resting contact does to the particle in one substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RestingImpulse {
    /// The size of the normal impulse.
    pub push: f32,
    pub impulse: Vec2,
    /// The angular impulse over the particle's radius.
    pub twist: f32,
    /// The part of `twist` that resists rolling. The two sides take opposite torques from it.
    pub roll_twist: f32,
    /// The position correction times the particle's mass. It changes no velocity.
    pub correction: Vec2,
    pub history: ContactHistory,
}

/// The mass that scales a contact's springs: half the lighter mass, times 6/z with z > 6 contacts, for stability.
#[inline]
pub(crate) fn contact_mass(lighter: f32, crowding: u32) -> f32 {
    let half = 0.5 * lighter;
    if crowding == 0 { half } else { half * (6.0 * reciprocal(f32::from_bits((crowding + UNCROWDED) << 21))) }
}

/// Whether either mass is so much the greater that the spring between them hardly damps its motion.
#[inline]
pub(crate) fn pins(mass: f32, other_mass: f32) -> bool {
    larger(mass, other_mass) >= PINNING_RATIO * smaller(mass, other_mass)
}

/// One resting contact's impulse. `rescale` is [`Params::rescale`] in a frame's first substep, and otherwise 1.
#[inline]
pub(crate) fn resting_contact(
    params: &Params,
    contact: &Contact,
    history: ContactHistory,
    rescale: f32,
) -> RestingImpulse {
    let normal_speed = contact.velocity.dot(contact.normal);
    let mut out = RestingImpulse::default();
    if contact.surface.is_elastic() && normal_speed.abs() >= contact.rest_speed {
        // The spring is damped, so a fast elastic pair skips it and waits for its impact. The exception is a pair that
        // weight has pressed deeper than a late impact explains: impacts alone are not holding that weight.
        let excess = contact.depth - 4.0 * normal_speed.abs() * params.h;
        if params.rest_speed == 0.0 || excess <= CRUSHED * contact.smaller_radius {
            out.correction = correction(params, contact, excess);
            out.history.spring = if excess > CRUSHED * contact.smaller_radius { unsettled(0.0) } else { 0.0 };
            return out;
        }
    }

    let mut compression;
    if history.spring > 0.0 {
        let (mut rest_overlap, mut relaxed) =
            (smaller(history.rest_overlap * params.retention, contact.depth), history.spring);
        if rescale != 1.0 {
            // Scaling the stretch against the stiffness keeps the force, both now and once it has relaxed.
            rest_overlap = contact.depth - (contact.depth - rest_overlap) * rescale;
            relaxed *= rescale;
        }
        out.history.rest_overlap = flush_tiny(rest_overlap);
        let stretch = contact.depth - out.history.rest_overlap;
        out.history.spring = larger(relaxed + params.relax * (stretch - relaxed), TINY);
        compression = stretch - RELAXING * out.history.spring;
    } else {
        // A new contact. Only overlap made by motion compresses the spring: the rest would give energy from nowhere, so
        // position correction removes it.
        // A correction hardly moves a heavy thing, so the spring under one lifts it out, slowly.
        let lift = if params.may_pin != 0 && contact.pins && history.spring < -TINY { params.lift } else { 0.0 };
        let by_motion = (-history.spring * rescale - normal_speed * params.h) + lift;
        compression = flush_tiny(smaller(larger(by_motion, 0.0), contact.depth));
        // Once the rest of the overlap could be due to relaxation, the contact is settled, with its force unchanged.
        let relaxed = INV_RELAXING * (contact.depth - compression);
        if relaxed <= contact.depth {
            out.history.spring = larger(relaxed, TINY);
        } else {
            out.history.spring = unsettled(compression);
            out.correction = correction(params, contact, contact.depth - compression);
        }
    }
    let is_overloaded =
        params.may_pin != 0 && contact.pins && compression > params.yield_depth * contact.smaller_radius;
    if is_overloaded && normal_speed > params.rest_speed && contact.surface.restitution < 1.0 {
        // Unload 1/e² times as steeply, which gives the restitution e (Walton and Braun). Position correction removes
        // the overlap that is left. Only an overload unloads so, or any jitter would let a weight sink in.
        let restitution = larger(contact.surface.restitution, MIN_UNLOADING_RESTITUTION);
        let lost = (reciprocal(restitution * restitution) - 1.0) * (normal_speed * params.h);
        compression = flush_tiny(larger(compression - lost, 0.0));
        (out.history.spring, out.history.rest_overlap) = (unsettled(compression), 0.0);
    }
    let speed_change = compression * (STIFFNESS * params.spring_rate) - (DAMPING * params.softness) * normal_speed;
    out.push = larger(contact.mass * speed_change, 0.0);
    out.impulse = contact.normal * -out.push;

    if contact.surface.friction > 0.0 {
        let slip = contact.velocity.dot(contact.normal.perp()) - contact.rims;
        let limit = contact.surface.friction * out.push;
        (out.twist, out.history.slip) =
            friction_spring(params, history.slip * rescale, slip, SLIP_GAIN * contact.mass, 1.0, limit);
        out.impulse += contact.normal.perp() * out.twist;
    }
    if contact.surface.rolling > 0.0 {
        let (limit, gain) = (contact.surface.rolling * out.push, ROLL_GAIN * contact.mass);
        let (resistance, stretch) =
            friction_spring(params, history.roll * rescale, contact.rolling, gain, ROLL_DAMPING, limit);
        out.roll_twist = -(resistance * contact.lever);
        out.twist += out.roll_twist;
        out.history.roll = stretch;
    }
    out
}

/// The [`ContactHistory::spring`] of a contact that is not settled. It is never zero, so that the reduce pass sees the
/// contact, but may be small enough for `flush_tiny` to zero it.
#[inline]
pub(crate) fn unsettled(compression: f32) -> f32 {
    -larger(compression, 0.5 * TINY)
}

/// A damped spring that slides once its impulse reaches `limit`. Returns the impulse and the new stretch.
#[inline]
fn friction_spring(params: &Params, stretch: f32, speed: f32, gain: f32, damping: f32, limit: f32) -> (f32, f32) {
    let stretch = stretch + speed * params.h;
    let impulse = gain * (stretch * params.spring_rate + (damping * params.softness) * speed);
    if impulse.abs() <= limit {
        return (impulse, flush_tiny(stretch));
    }
    let longest = limit * reciprocal(gain) * params.inv_spring_rate;
    (if impulse < 0.0 { -limit } else { limit }, flush_tiny(smaller(larger(stretch, -longest), longest)))
}

/// The position correction for `excess` overlap, limited to `params.parting` of the smaller radius in a substep.
#[inline]
fn correction(params: &Params, contact: &Contact, excess: f32) -> Vec2 {
    if excess <= 0.0 {
        return Vec2::ZERO;
    }
    let distance = smaller(PARTING_GAIN * excess, params.parting * contact.smaller_radius);
    contact.normal * -(distance * contact.mass)
}

/// The rigid impulse of an impact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// On the particle; the other side takes its opposite.
    pub impulse: Vec2,
    /// The angular impulse over the radius, the same on both.
    pub twist: f32,
    /// The size of the normal impulse.
    pub push: f32,
}

/// `velocity` and `rims` are as in [`Contact`], and `inv_mass` is the sum of both sides'. The approach speed must
/// exceed [`TINY`].
#[inline]
pub(crate) fn impact(normal: Vec2, velocity: Vec2, rims: f32, inv_mass: f32, surface: &Surface) -> Impact {
    let approach = -velocity.dot(normal);
    // The reduced mass. This form allows for the error in the normal's length, and rounds differently in every impact:
    // the same error, repeated, would heat or cool an elastic gas.
    let mass = approach * reciprocal((normal * (inv_mass * approach)).dot(normal));
    let push = (1.0 + surface.restitution) * mass * approach;
    // The tangential impulse that stops two solid discs slipping is a third of the slip's momentum.
    let sticking = mass * (velocity.dot(normal.perp()) - rims) * (1.0 / 3.0);
    let limit = surface.friction * push;
    let twist = smaller(larger(sticking, -limit), limit);
    Impact { impulse: normal.perp() * twist - normal * push, twist, push }
}
