//! Gravity and fields. Twin of `shaders/solve/field.wgsl`.

use glam::{Vec2, Vec4Swizzles};

use crate::layout::params::{ATTRACTOR, EVERYWHERE, IN_RECT, PackedField, Params, VORTEX};
use crate::layout::particle::Disc;
use crate::math::{flush_tiny2, inverse_sqrt, reciprocal};

/// A particle's acceleration over its next `dt` of time. Sampling it halfway keeps orbits from drifting.
#[inline]
pub(crate) fn acceleration(params: &Params, disc: &Disc, dt: f32) -> Vec2 {
    if params.field_count == 0 { params.gravity } else { in_fields(params, disc, dt) }
}

fn in_fields(params: &Params, disc: &Disc, dt: f32) -> Vec2 {
    let place = disc.position.as_vec2() * params.step + disc.velocity * (0.5 * dt);
    let (mut total, mut drag, mut rate) = (params.gravity, Vec2::ZERO, 0.0);
    for field in params.fields().iter().filter(|field| holds(field, place)) {
        let inward = field.vector - place;
        let softened = inward.length_squared() + field.softening_squared;
        match field.kind {
            ATTRACTOR => {
                let inverse = inverse_sqrt(softened);
                total += inward * inverse * (field.strength * inverse * inverse);
            }
            VORTEX => total -= inward.perp() * (field.strength * reciprocal(softened)),
            _ => {
                drag += (field.vector - disc.velocity) * field.strength;
                rate += field.strength;
            }
        }
    }
    // This is (1 − exp(−x)) / x to second order, and never lets drag overshoot the wind, however strong it is.
    let x = rate * dt;
    flush_tiny2(total + drag * ((1.0 + 0.5 * x) * reciprocal(1.0 + x * (1.0 + 0.5 * x))))
}

fn holds(field: &PackedField, place: Vec2) -> bool {
    match field.region_kind {
        EVERYWHERE => true,
        IN_RECT => place.cmpge(field.region.xy()).all() && place.cmple(field.region.zw()).all(),
        _ => (place - field.region.xy()).length_squared() <= field.region.z,
    }
}

/// The potential per mass of gravity and of the attractors that have no region; zero at the lower left corner.
pub(crate) fn potential(params: &Params, disc: &Disc) -> f32 {
    let place = disc.position.as_vec2() * params.step;
    let mut total = -params.gravity.dot(place);
    for field in params.fields().iter().filter(|field| field.kind == ATTRACTOR && field.region_kind == EVERYWHERE) {
        let at_corner = inverse_sqrt(field.vector.length_squared() + field.softening_squared);
        let here = inverse_sqrt((field.vector - place).length_squared() + field.softening_squared);
        total += field.strength * (at_corner - here);
    }
    total
}
