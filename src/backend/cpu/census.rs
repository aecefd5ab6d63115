//! The measurements at the end of a frame. Twin of `shaders/solve/census.wgsl`.

use glam::Vec2;

use super::feature::Solids;
use crate::layout::colliders::{Account, NONE, ZONE};
use crate::layout::lists::{Entry, FEATURE, WALL};
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::solver::{CREEP, MOST_STRAIN, WEDGED_OVERLAP};
use crate::layout::stats::{Counter, STRAIN_PARTS, Sum, Tally};
use crate::math::{TINY_SQUARE, inverse_root, larger, reciprocal, smaller};
use crate::world::field::potential;
use crate::world::state::wall_gap;

#[inline]
pub(crate) fn census(
    params: &Params,
    solids: &Solids,
    discs: &[Disc],
    me: &Disc,
    list: impl Iterator<Item = Entry>,
    tally: &mut Tally,
) {
    if me.is_gone() {
        return;
    }
    let (measure, speed_squared) = (params.measure != 0, me.velocity.length_squared());
    tally.count(Counter::Alive, 1);
    tally.count_speed(speed_squared);

    let (mut strain, mut overlaps) = (0, 0.0);
    let (mut supported, mut on_grains, mut spin_matters) = (false, false, false);
    for entry in list.filter(|entry| measure || entry.memory.spring != 0.0) {
        if measure && (FEATURE..WALL).contains(&entry.neighbour) {
            count_if_inside(params, solids, me, entry.neighbour, tally);
        }
        let overlap = overlap_with(params, solids, discs, me, entry.neighbour);
        if overlap <= 0.0 {
            continue;
        }
        if entry.memory.spring != 0.0 {
            supported = true;
            on_grains |= entry.neighbour < FEATURE;
            spin_matters |= entry.memory.slip != 0.0 || entry.memory.roll != 0.0;
        }
        if entry.memory.spring > 0.0 {
            tally.count(Counter::Settled, 1);
            strain = (strain + (smaller(overlap, 1.0) * STRAIN_PARTS) as u32).min(MOST_STRAIN);
        } else if entry.memory.spring < 0.0 && overlap > WEDGED_OVERLAP {
            tally.count(Counter::Wedged, 1);
        }
        if measure && entry.neighbour < FEATURE {
            tally.count(Counter::Overlaps, 1);
            tally.note_overlap(overlap);
            overlaps += overlap;
        }
    }
    tally.count(Counter::Strain, strain);
    let motion = larger(speed_squared, if spin_matters { me.rim * me.rim } else { 0.0 });
    let still = params.still_speed * params.still_speed;
    tally.count(Counter::Restless, u32::from(!supported || motion >= CREEP * CREEP * still));
    tally.count(Counter::Gliding, u32::from(supported && !on_grains && motion >= still));

    if measure {
        tally.add(Sum::Translation as usize, 0.5 * me.mass * speed_squared);
        tally.add(Sum::Rotation as usize, 0.25 * me.mass * (me.rim * me.rim));
        tally.add(Sum::Potential as usize, me.mass * potential(params, me));
        tally.add(Sum::MomentumX as usize, me.mass * me.velocity.x);
        tally.add(Sum::MomentumY as usize, me.mass * me.velocity.y);
        tally.add(Sum::Overlap as usize, overlaps);
    }
}

/// Counts a particle that overlaps a named sensor.
fn count_if_inside(params: &Params, solids: &Solids, me: &Disc, neighbour: u32, tally: &mut Tally) {
    let placed = solids.place(params, me.position, neighbour);
    let solid = &solids.scenery.solids[placed.solid as usize];
    if placed.form == ZONE && solid.name != NONE && solid.is_sink == 0 && solids.concerns(placed.solid, me) {
        tally.post(
            Account::Inside.word(solid.name),
            solids.enter(params, &placed, [Vec2::ZERO; 2], me.radius).is_some().into(),
        );
    }
}

/// The depth of an overlap over the smaller diameter; zero or less if there is none.
fn overlap_with(params: &Params, solids: &Solids, discs: &[Disc], me: &Disc, neighbour: u32) -> f32 {
    if neighbour >= WALL {
        return -wall_gap(params, me, neighbour - WALL) * reciprocal(2.0 * me.radius);
    }
    if neighbour >= FEATURE {
        let placed = solids.blocking(params, me, neighbour).filter(|placed| placed.joined(me.radius).is_some());
        return placed.map_or(0.0, |placed| -placed.nearest(me.radius).1 * reciprocal(2.0 * me.radius));
    }
    let (other, surfaces) = (&discs[neighbour as usize], &solids.scenery.surfaces);
    let (distance_squared, touch) =
        (params.separation(me.position, other.position).length_squared(), me.radius + other.radius);
    if distance_squared >= touch * touch
        || other.is_gone()
        || (params.filtered != 0 && !surfaces[me.kind()].meets(&surfaces[other.kind()]))
    {
        return 0.0;
    }
    let distance = distance_squared * inverse_root(larger(distance_squared, TINY_SQUARE));
    (touch - distance) * reciprocal(2.0 * smaller(me.radius, other.radius))
}
