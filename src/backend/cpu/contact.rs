//! The contact law: support between things that overlap, and the impulse of an impact. `docs/physics.md` explains it.
//! Twin of `shaders/solve/contact.wgsl`.

use glam::Vec2;

use crate::layout::lists::ContactHistory;
use crate::layout::params::{Params, Surface};
use crate::layout::particle::UNCROWDED;
use crate::layout::solver::{
    CRUSHED, DAMPING, INV_RELAXING, PARTING_GAIN, RELAXING, ROLL_DAMPING, ROLL_GAIN, SLIP_GAIN, STIFFNESS,
};
use crate::math::{TINY, flush_tiny, larger, reciprocal, smaller};

/// Two things that overlap halfway through the substep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// From the particle towards the other.
    pub normal: Vec2,
    pub depth: f32,
    /// The other's velocity less the particle's.
    pub velocity: Vec2,
    /// The sum of the two rims' speeds.
    pub rims: f32,
    /// The difference of the spins times the reduced radius.
    pub rolling: f32,
    /// The reduced radius over the particle's own.
    pub lever: f32,
    /// See [`contact_mass`].
    pub mass: f32,
    pub smaller_radius: f32,
    /// A slower approach is resting contact.
    pub rest_speed: f32,
    pub surface: Surface,
}

/// What one contact does to the particle in one substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RestingImpulse {
    /// The size of the normal impulse.
    pub push: f32,
    pub impulse: Vec2,
    /// The angular impulse over the particle's radius.
    pub twist: f32,
    /// Mass times the distance by which a wedged particle is moved, with no change of velocity.
    pub correction: Vec2,
    pub history: ContactHistory,
}

/// Half the lighter mass, and less in a crowd of more than six, so that a particle's contacts together stay stable.
#[inline]
pub(crate) fn contact_mass(lighter: f32, crowding: u32) -> f32 {
    let half = 0.5 * lighter;
    if crowding == 0 { half } else { half * (6.0 * reciprocal(f32::from_bits((crowding + UNCROWDED) << 21))) }
}

/// The support of one contact. `rescale` is [`Params::rescale`] in a frame's first substep, and otherwise 1.
#[inline]
pub(crate) fn resting_contact(
    params: &Params,
    touch: &Contact,
    history: ContactHistory,
    rescale: f32,
) -> RestingImpulse {
    let parting = touch.velocity.dot(touch.normal);
    let mut out = RestingImpulse::default();
    if touch.surface.is_elastic() && parting.abs() >= touch.rest_speed {
        // Support dissipates, so a lively elastic pair takes none, and waits for its impact. But if weight has pressed
        // it deeper than a late impact explains, impacts alone are not holding that weight.
        let excess = touch.depth - 4.0 * parting.abs() * params.h;
        if params.rest_speed == 0.0 || excess <= CRUSHED * touch.smaller_radius {
            out.correction = correction(params, touch, excess);
            return out;
        }
    }

    let squeeze;
    if history.spring > 0.0 {
        let kept = history.spring * rescale + INV_RELAXING * touch.depth * (1.0 - rescale);
        out.history.spring = larger(kept + params.relax * (touch.depth - kept), TINY);
        squeeze = touch.depth - RELAXING * out.history.spring;
    } else {
        // Only overlap that motion made is sprung: the rest would give energy from nowhere, and is shoved apart.
        squeeze = flush_tiny(smaller(larger(-history.spring * rescale - parting * params.h, 0.0), touch.depth));
        // Once relaxing could explain the rest, the contact is settled, with its force unchanged.
        let relaxed = INV_RELAXING * (touch.depth - squeeze);
        if relaxed <= touch.depth {
            out.history.spring = larger(relaxed, TINY);
        } else {
            // Never zero, so that the census sees the contact; but small enough to snap to it.
            out.history.spring = -larger(squeeze, 0.5 * TINY);
            out.correction = correction(params, touch, touch.depth - squeeze);
        }
    }
    out.push = larger(touch.mass * (squeeze * (STIFFNESS * params.inv_h) - DAMPING * parting), 0.0);
    out.impulse = touch.normal * -out.push;

    if touch.surface.friction > 0.0 {
        let slip = touch.velocity.dot(touch.normal.perp()) - touch.rims;
        let limit = touch.surface.friction * out.push;
        (out.twist, out.history.slip) =
            friction_spring(params, history.slip * rescale, slip, SLIP_GAIN * touch.mass, 1.0, limit);
        out.impulse += touch.normal.perp() * out.twist;
    }
    if touch.surface.rolling > 0.0 {
        let limit = touch.surface.rolling * out.push;
        let (resistance, stretch) =
            friction_spring(params, history.roll * rescale, touch.rolling, ROLL_GAIN * touch.mass, ROLL_DAMPING, limit);
        out.twist -= resistance * touch.lever;
        out.history.roll = stretch;
    }
    out
}

/// A damped spring that slides once its impulse reaches `limit`. Returns the impulse and the new stretch.
#[inline]
fn friction_spring(params: &Params, stretch: f32, speed: f32, gain: f32, damping: f32, limit: f32) -> (f32, f32) {
    let stretch = stretch + speed * params.h;
    let impulse = gain * (stretch * params.inv_h + damping * speed);
    if impulse.abs() <= limit {
        return (impulse, flush_tiny(stretch));
    }
    let longest = limit * reciprocal(gain) * params.h;
    (if impulse < 0.0 { -limit } else { limit }, flush_tiny(smaller(larger(stretch, -longest), longest)))
}

#[inline]
fn correction(params: &Params, touch: &Contact, excess: f32) -> Vec2 {
    if excess <= 0.0 {
        return Vec2::ZERO;
    }
    let distance = smaller(PARTING_GAIN * excess, params.parting * touch.smaller_radius);
    touch.normal * -(distance * touch.mass)
}

/// The rigid impulse of an impact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// On the particle; the other takes its opposite.
    pub impulse: Vec2,
    /// The angular impulse over the radius, the same on both.
    pub twist: f32,
    /// The size of the normal impulse.
    pub push: f32,
}

/// `velocity` is the other's less the particle's, `rims` their summed rim speeds and `inv_mass` their summed inverse
/// masses. They must approach faster than [`TINY`].
#[inline]
pub(crate) fn impact(normal: Vec2, velocity: Vec2, rims: f32, inv_mass: f32, surface: &Surface) -> Impact {
    let approach = -velocity.dot(normal);
    // The reduced mass. Found this way, it allows for the normal's length, and rounds differently in every impact:
    // one error repeated would heat or cool an elastic gas.
    let mass = approach * reciprocal((normal * (inv_mass * approach)).dot(normal));
    let push = (1.0 + surface.restitution) * mass * approach;
    // A third of the slip's momentum is what stops two solid discs slipping.
    let sticking = mass * (velocity.dot(normal.perp()) - rims) * (1.0 / 3.0);
    let limit = surface.friction * push;
    let twist = smaller(larger(sticking, -limit), limit);
    Impact { impulse: normal.perp() * twist - normal * push, twist, push }
}
