//! The reduce pass, which sums the frame statistics at the end of a frame. Twin of `shaders/solve/reduce.wgsl`.

use glam::Vec2;

use super::primitive::Colliders;
use crate::layout::colliders::{ColliderStat, NONE, SENSOR_BOX};
use crate::layout::lists::{Entry, PRIMITIVE, WALL};
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::solver::{CREEP, MAX_STRAIN, WEDGED_OVERLAP};
use crate::layout::stats::{Counter, FrameStats, STRAIN_PARTS, Sum};
use crate::math::{TINY_SQUARE, inverse_sqrt, larger, reciprocal, smaller};
use crate::world::field::potential;
use crate::world::state::wall_gap;

/// Adds one particle's speed, overlaps and state of rest for the planner, and its measurements if users want them.
#[inline]
pub(crate) fn reduce(
    params: &Params,
    colliders: &Colliders,
    discs: &[Disc],
    me: &Disc,
    list: impl Iterator<Item = Entry>,
    stats: &mut FrameStats,
) {
    if me.is_gone() {
        return;
    }
    let (measure, speed_squared) = (params.measure != 0, me.velocity.length_squared());
    stats.count(Counter::Alive, 1);
    stats.count_speed(speed_squared);

    let (mut strain, mut compression, mut wedged_strain, mut overlaps) = (0, 0, 0, 0.0);
    let (mut resting, mut on_particles, mut spin_matters) = (false, false, false);
    for entry in list.filter(|entry| measure || entry.history.spring != 0.0) {
        if measure && (PRIMITIVE..WALL).contains(&entry.neighbour) {
            count_if_inside(params, colliders, me, entry.neighbour, stats);
        }
        let (depth, inv_diameter) = overlap_with(params, colliders, discs, me, entry.neighbour);
        let overlap = depth * inv_diameter;
        if overlap <= 0.0 {
            continue;
        }
        if entry.history.spring != 0.0 {
            resting = true;
            on_particles |= entry.neighbour < PRIMITIVE;
            spin_matters |= entry.history.slip != 0.0 || entry.history.roll != 0.0;
        }
        if entry.history.spring > 0.0 {
            stats.count(Counter::Settled, 1);
            strain = add_strain(strain, overlap);
            compression = add_strain(compression, (depth - entry.history.rest_overlap) * inv_diameter);
        } else if entry.history.spring < 0.0 && overlap > WEDGED_OVERLAP {
            stats.count(Counter::Wedged, 1);
            wedged_strain = add_strain(wedged_strain, overlap);
        }
        if measure && entry.neighbour < PRIMITIVE {
            stats.count(Counter::Overlaps, 1);
            stats.raise(Counter::DeepestOverlap, overlap.to_bits());
            overlaps += overlap;
        }
    }
    stats.count(Counter::Strain, strain);
    stats.count(Counter::Compression, compression);
    stats.count(Counter::WedgedStrain, wedged_strain);
    let motion = larger(speed_squared, if spin_matters { me.rim * me.rim } else { 0.0 });
    let still = params.still_speed * params.still_speed;
    stats.count(Counter::Restless, u32::from(!resting || motion >= CREEP * CREEP * still));
    stats.count(Counter::Gliding, u32::from(resting && !on_particles && motion >= still));

    if measure {
        stats.add(Sum::Translation as usize, 0.5 * me.mass * speed_squared);
        stats.add(Sum::Rotation as usize, 0.25 * me.mass * (me.rim * me.rim));
        stats.add(Sum::Potential as usize, me.mass * potential(params, me));
        stats.add(Sum::MomentumX as usize, me.mass * me.velocity.x);
        stats.add(Sum::MomentumY as usize, me.mass * me.velocity.y);
        stats.add(Sum::Overlap as usize, overlaps);
    }
}

/// Adds a relative overlap to a total, in units of 1 / [`STRAIN_PARTS`].
#[inline]
pub(super) fn add_strain(total: u32, overlap: f32) -> u32 {
    (total + (smaller(larger(overlap, 0.0), 1.0) * STRAIN_PARTS) as u32).min(MAX_STRAIN)
}

/// Counts a particle that overlaps a named sensor.
fn count_if_inside(params: &Params, colliders: &Colliders, me: &Disc, neighbour: u32, stats: &mut FrameStats) {
    let placed = colliders.place(params, me.position, neighbour);
    let collider = &colliders.tables.colliders[placed.collider as usize];
    if placed.form == SENSOR_BOX
        && collider.name != NONE
        && collider.is_sink == 0
        && colliders.interacts_with(placed.collider, me)
    {
        stats.accumulate(
            ColliderStat::Inside.word(collider.name),
            colliders.enter(params, &placed, [Vec2::ZERO; 2], me.radius).is_some().into(),
        );
    }
}

/// The depth of an overlap, which is zero or less if there is none, and the reciprocal of the smaller diameter.
fn overlap_with(params: &Params, colliders: &Colliders, discs: &[Disc], me: &Disc, neighbour: u32) -> (f32, f32) {
    if neighbour >= WALL {
        return (-wall_gap(params, me, neighbour - WALL), reciprocal(2.0 * me.radius));
    }
    if neighbour >= PRIMITIVE {
        let placed = colliders.blocking(params, me, neighbour).filter(|placed| placed.joined(me.radius).is_some());
        return placed
            .map_or((0.0, 0.0), |placed| (larger(-placed.nearest(me.radius).1, 0.0), reciprocal(2.0 * me.radius)));
    }
    let (other, surfaces) = (&discs[neighbour as usize], &colliders.tables.surfaces);
    let (distance_squared, radius_sum) =
        (params.separation(me.position, other.position).length_squared(), me.radius + other.radius);
    if distance_squared >= radius_sum * radius_sum
        || other.is_gone()
        || (params.filtered != 0 && !surfaces[me.kind()].collides_with(&surfaces[other.kind()]))
    {
        return (0.0, 0.0);
    }
    let distance = distance_squared * inverse_sqrt(larger(distance_squared, TINY_SQUARE));
    (radius_sum - distance, reciprocal(2.0 * smaller(me.radius, other.radius)))
}
