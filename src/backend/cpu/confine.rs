//! The last guard against leaks: a particle's centre never enters a collider. Twin of `shaders/colliders/confine.wgsl`.

use glam::Vec2;

use super::Substep;
use super::motion::dt_of;
use super::primitive::Placed;
use crate::layout::colliders::VERTEX;
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::solver::{CLEARANCE, SLIDES};
use crate::layout::stats::{Counter, FrameStats};
use crate::math::{TINY_SQUARE, inverse_sqrt, larger, reciprocal, rough_length, smaller};
use crate::world::state::wall_gap;

/// The longest displacement allowed in a substep. The particle's list holds every primitive within that reach.
#[inline]
fn longest_step(params: &Params, displacement: f32, radius: f32) -> f32 {
    1.001 * displacement + (0.5 * radius + params.wall_reach * params.step)
}

/// The part of the displacement `travel` that the colliders allow. `me` is the particle as the substep began.
#[inline]
pub(super) fn confine(
    step: &Substep,
    me: &Disc,
    primitives: impl Iterator<Item = u32> + Clone,
    mut travel: Vec2,
    stats: &mut FrameStats,
) -> Vec2 {
    let params = step.params;
    let limit = longest_step(params, rough_length(me.velocity) * dt_of(params, me), me.radius);
    if travel.length_squared() > limit * limit {
        travel *= limit * inverse_sqrt(travel.length_squared());
    }
    // The world's walls stop the centre too. Test the move that they leave, or it could slip round an edge's end.
    let [left, right, down, up] = [0, 1, 2, 3]
        .map(|side| if params.walls & (1 << side) != 0 { wall_gap(params, me, side) + me.radius } else { f32::MAX });
    let within_walls =
        |travel: Vec2| Vec2::new(smaller(larger(travel.x, -left), right), smaller(larger(travel.y, -down), up));
    let clearance = CLEARANCE * me.radius;
    for attempt in 0..=SLIDES + 1 {
        let (mut stopped, mut crushed) = (false, false);
        for placed in primitives.clone().filter_map(|neighbour| step.colliders.blocking(params, me, neighbour)) {
            let surface_travel = placed.velocity * params.h;
            let Some((normal, before, after)) = too_near(&placed, within_walls(travel) - surface_travel, me.radius)
            else {
                continue;
            };
            stopped = true;
            if attempt < SLIDES {
                travel -= normal * (clearance - after);
            } else if attempt == SLIDES && after <= 0.5 * clearance {
                travel = surface_travel - normal * larger(clearance - before, 0.0);
            } else {
                crushed |= attempt > SLIDES && after <= 0.5 * clearance;
            }
        }
        stats.count(Counter::Crushed, crushed.into());
        if !stopped {
            break;
        }
        travel = within_walls(travel);
    }
    travel
}

/// If `travel` takes the centre through a surface or within the clearance: the normal, and the distance to the surface
/// before and after. A centre already inside a primitive's radius is stopped only by an edge's centre line.
#[inline]
fn too_near(placed: &Placed, travel: Vec2, radius: f32) -> Option<(Vec2, f32, f32)> {
    let (offset, min_gap) = (placed.offset - travel, 0.99 * (CLEARANCE * radius));
    if placed.form == VERTEX {
        let reach = placed.radius + min_gap;
        if offset.length_squared() >= reach * reach {
            return None;
        }
        let (inverse, before) = (inverse_sqrt(larger(offset.length_squared(), TINY_SQUARE)), placed.nearest(0.0).1);
        return (before > 0.0 && placed.radius > 0.0)
            .then(|| (offset * inverse, before, offset.length_squared() * inverse - placed.radius));
    }
    let thickness = if placed.ahead() > placed.radius { placed.radius } else { 0.0 };
    let (before, after) = (placed.ahead() - thickness, offset.dot(placed.first.perp()) - thickness);
    if before <= 0.0 || after >= min_gap {
        return None;
    }
    let share = if after < 0.0 { before * reciprocal(before - after) } else { 1.0 };
    placed.spans(travel * share, radius).then(|| (placed.first.perp(), before, after))
}
