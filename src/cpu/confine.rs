//! The last guard against leaks: whatever pushes a particle, its centre does not cross a face.
//! Twin of `shaders/scenery/confine.wgsl`.

use glam::Vec2;

use super::Substep;
use super::feature::Placed;
use super::math::{inverse_root, larger, reciprocal, rough_length, smaller};
use super::motion::span_of;
use super::sweep::wall_normal;
use crate::scenery::CORNER;
use crate::world::disc::Disc;
use crate::world::params::Params;
use crate::world::state::wall_gap;
use crate::world::tally::{Counter, Tally};

/// A centre is kept this share of its radius from a face: many lattice steps, so that rounding cannot take it across.
const CLEARANCE: f32 = 0.0625;
/// Rounds of sliding along faces. In the next, a particle that is still in trouble just goes with the face.
const SLIDES: u32 = 2;

/// How far a particle may go in a substep. Its list holds every feature that it could then reach.
#[inline]
fn longest_step(params: &Params, stride: f32, radius: f32) -> f32 {
    1.001 * stride + (0.5 * radius + params.wall_reach * params.step)
}

/// The part of `travel` that the obstacles allow a particle, given as the substep began.
#[inline]
pub(super) fn confine(
    step: &Substep,
    me: &Disc,
    features: impl Iterator<Item = u32> + Clone,
    mut travel: Vec2,
    tally: &mut Tally,
) -> Vec2 {
    let params = step.params;
    let most = longest_step(params, rough_length(me.velocity) * span_of(params, me), me.radius);
    if travel.length_squared() > most * most {
        travel *= most * inverse_root(travel.length_squared());
    }
    for round in 0..=SLIDES + 1 {
        let (mut stopped, mut crushed) = (false, false);
        for placed in features.clone().filter_map(|neighbour| step.solids.blocking(params, me, neighbour)) {
            let carried = placed.velocity * params.h;
            let Some(ahead) = too_near(&placed, travel - carried, me.radius) else { continue };
            stopped = true;
            if round < SLIDES {
                travel -= placed.first.perp() * (CLEARANCE * me.radius - ahead);
            } else if round == SLIDES && ahead <= 0.5 * CLEARANCE * me.radius {
                travel = carried - placed.first.perp() * larger(CLEARANCE * me.radius - placed.ahead(), 0.0);
            } else {
                crushed |= round > SLIDES && ahead <= 0.0;
            }
        }
        tally.count(Counter::Crushed, crushed.into());
        if !stopped {
            break;
        }
        // The world's walls stop a centre too, and have the last word.
        for side in (0..4).filter(|side| params.walls & (1 << side) != 0) {
            let room = wall_gap(params, me, side) + me.radius;
            travel += wall_normal(side) * smaller(room - travel.dot(wall_normal(side)), 0.0);
        }
    }
    travel
}

/// How far ahead a face would be after `travel`, if that takes the centre through it or within its clearance.
#[inline]
fn too_near(placed: &Placed, travel: Vec2, radius: f32) -> Option<f32> {
    let (before, after) = (placed.ahead(), (placed.offset - travel).dot(placed.first.perp()));
    if placed.form == CORNER || before <= 0.0 || after >= 0.99 * CLEARANCE * radius {
        return None;
    }
    let share = if after < 0.0 { before * reciprocal(before - after) } else { 1.0 };
    placed.spans(travel * share, radius).then_some(after)
}
