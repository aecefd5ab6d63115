//! The last guard against leaks: whatever pushes a particle, its centre does not enter an obstacle.
//! Twin of `shaders/scenery/confine.wgsl`.

use glam::Vec2;

use super::Substep;
use super::motion::dt_of;
use super::primitive::Placed;
use super::sweep::wall_normal;
use crate::layout::colliders::VERTEX;
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::solver::{CLEARANCE, SLIDES};
use crate::layout::stats::{Counter, FrameStats};
use crate::math::{TINY_SQUARE, inverse_sqrt, larger, reciprocal, rough_length, smaller};
use crate::world::state::wall_gap;

/// How far a particle may go in a substep. Its list holds every feature that it could then reach.
#[inline]
fn longest_step(params: &Params, displacement: f32, radius: f32) -> f32 {
    1.001 * displacement + (0.5 * radius + params.wall_reach * params.step)
}

/// The part of `travel` that the obstacles allow a particle, given as the substep began.
#[inline]
pub(super) fn confine(
    step: &Substep,
    me: &Disc,
    primitives: impl Iterator<Item = u32> + Clone,
    mut travel: Vec2,
    stats: &mut FrameStats,
) -> Vec2 {
    let params = step.params;
    let most = longest_step(params, rough_length(me.velocity) * dt_of(params, me), me.radius);
    if travel.length_squared() > most * most {
        travel *= most * inverse_sqrt(travel.length_squared());
    }
    let clearance = CLEARANCE * me.radius;
    for round in 0..=SLIDES + 1 {
        let (mut stopped, mut crushed) = (false, false);
        for placed in primitives.clone().filter_map(|neighbour| step.colliders.blocking(params, me, neighbour)) {
            let carried = placed.velocity * params.h;
            let Some((normal, before, after)) = too_near(&placed, travel - carried, me.radius) else { continue };
            stopped = true;
            if round < SLIDES {
                travel -= normal * (clearance - after);
            } else if round == SLIDES && after <= 0.5 * clearance {
                travel = carried - normal * larger(clearance - before, 0.0);
            } else {
                crushed |= round > SLIDES && after <= 0.5 * clearance;
            }
        }
        stats.count(Counter::Crushed, crushed.into());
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

/// If `travel` takes the centre through a feature's surface or within its clearance: the normal, and how far ahead the
/// surface is before and after. A centre that is already inside is held only by a face's core.
#[inline]
fn too_near(placed: &Placed, travel: Vec2, radius: f32) -> Option<(Vec2, f32, f32)> {
    let (offset, least) = (placed.offset - travel, 0.99 * (CLEARANCE * radius));
    if placed.form == VERTEX {
        let reach = placed.radius + least;
        if offset.length_squared() >= reach * reach {
            return None;
        }
        let (inverse, before) = (inverse_sqrt(larger(offset.length_squared(), TINY_SQUARE)), placed.nearest(0.0).1);
        return (before > 0.0 && placed.radius > 0.0)
            .then(|| (offset * inverse, before, offset.length_squared() * inverse - placed.radius));
    }
    let skin = if placed.ahead() > placed.radius { placed.radius } else { 0.0 };
    let (before, after) = (placed.ahead() - skin, offset.dot(placed.first.perp()) - skin);
    if before <= 0.0 || after >= least {
        return None;
    }
    let share = if after < 0.0 { before * reciprocal(before - after) } else { 1.0 };
    placed.spans(travel * share, radius).then(|| (placed.first.perp(), before, after))
}
