//! Moving, turning and scaling an obstacle by hand. An obstacle is infinitely strong, so the hand has to yield for it:
//! it slows as the particles ahead run out of room, and stops when they are squeezed.

use std::sync::Arc;

use glam::DVec2;

use super::Run;
use crate::Result;
use crate::geometry::Pose;
use crate::render::RenderState;
use crate::viewer::outlines::{Outline, free_run};
use crate::world::World;

/// How deep the obstacle may press into a particle, and the depth at which that particle counts as trapped, in radii.
const DEEPEST: f64 = 0.25;
const TRAPPED: f64 = 0.12;
/// A move that eases the squeeze as a whole may still press this much farther into any one particle.
const MIN_GIVE: f64 = 0.03;
/// A particle is pushed at most this share of its way to the next wall in a frame, since others may lie between.
const ROOM_SHARE: f64 = 1.0 / 8.0;
/// No point of an obstacle crosses the world in fewer frames than this.
const MIN_FRAMES_ACROSS: f64 = 24.0;
/// Growth has no velocity that the solver could sweep, so it goes at most this deep into a particle, in radii.
const DEEPEST_GROWTH: f64 = 0.2;

/// A change of place in m, of angle in rad, and of the logarithm of size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::viewer) struct Nudge {
    pub shift: DVec2,
    pub turn: f64,
    pub growth: f64,
}

impl Nudge {
    /// How far it moves the point at an offset from the pivot, to first order.
    fn at(&self, arm: DVec2) -> DVec2 {
        self.shift + arm.perp() * self.turn + arm * self.growth
    }

    fn farthest(&self, reach: f64) -> f64 {
        self.shift.length() + reach * (self.turn.abs() + self.growth.abs())
    }

    fn times(self, share: f64) -> Self {
        Self { shift: self.shift * share, turn: self.turn * share, growth: self.growth * share }
    }
}

pub(super) struct Carried {
    pub index: usize,
    pub held: bool,
    pub moving: bool,
    /// From where the obstacle was when it was first seen; the growth is what is left to do.
    goal: Nudge,
    start: Option<Pose>,
}

impl Carried {
    pub fn new(index: usize) -> Self {
        Self { index, held: false, moving: false, goal: Nudge::default(), start: None }
    }

    pub fn send(&mut self, Nudge { shift, turn, growth }: Nudge, held: bool) {
        let goal = self.goal;
        self.moving = true;
        (self.goal, self.held) =
            (Nudge { shift: goal.shift + shift, turn: goal.turn + turn, growth: goal.growth + growth }, held);
    }

    /// Orders the move of the frame that is `coming`, or else makes a move that touches no particle at once. Returns
    /// whether there may be more to do.
    pub fn advance(
        &mut self,
        run: &mut Run,
        render_state: &RenderState,
        outlines: &[Outline],
        coming: bool,
    ) -> Result<bool> {
        self.moving = false;
        let Some(me) = outlines.iter().find(|outline| outline.index == self.index) else { return Ok(false) };
        let (stage, pose, index) = (&render_state.stage, me.figure.pose, self.index);
        let start = *self.start.get_or_insert(pose);
        // It stays at least as large as a particle, and no larger than the world.
        let sizes = [stage.units.length, stage.size.length()].map(|size| (size / me.reach()).ln());
        self.goal.growth = self.goal.growth.clamp(sizes[0].min(0.0), sizes[1].max(0.0));
        let shift = stage.shortest(DVec2::from(start.position) + self.goal.shift - me.centre());
        let wanted = Nudge { shift, turn: start.angle + self.goal.turn - pose.angle, ..self.goal };
        let (left, close) = (wanted.farthest(me.reach()), 0.01 * stage.units.length);
        if left < close {
            return Ok(self.held);
        }
        let wanted = wanted.times((stage.size.min_element() / MIN_FRAMES_ACROSS / left).min(1.0));
        let step = wanted.times(if me.figure.zone {
            1.0
        } else {
            safe_share(run, render_state, me, outlines, wanted, coming)
        });
        self.goal.growth -= step.growth;

        self.moving = step.farthest(me.reach()) > close;
        let (pivot, scale) = (me.figure.pivot, step.growth.exp());
        if !coming {
            // The shape itself is changed, and its pose keeps its angle.
            self.goal.turn -= step.turn;
            let turn = scale * crate::geometry::turn(step.turn);
            let shape =
                Arc::new(me.figure.shape.mapped(scale, |point| pivot + step.shift + turn.rotate(point - pivot)));
            let place = move |world: &mut World, shape| {
                let obstacle = &mut world.obstacles[index];
                (obstacle.shape, obstacle.pivot) = (shape, pivot + step.shift);
            };
            return run
                .edit(move |simulation| simulation.edit_world(|world| place(world, shape.clone())))
                .map(|()| true);
        }
        let shape = (scale != 1.0).then(|| Arc::new(me.figure.shape.scaled(scale, pivot.into())));
        let next = Pose { position: (me.centre() + step.shift).into(), angle: pose.angle + step.turn };
        run.edit(move |simulation| {
            if let Some(shape) = &shape {
                simulation.edit_world(|world| world.obstacles[index].shape = shape.clone())?;
            }
            simulation.move_obstacle(index, next)
        })?;
        Ok(self.held || self.moving)
    }
}

/// The share of a step that forces no particle into a wall or another obstacle.
fn safe_share(
    run: &Run,
    render_state: &RenderState,
    me: &Outline,
    outlines: &[Outline],
    step: Nudge,
    may_push: bool,
) -> f64 {
    let (stage, travel) = (&render_state.stage, step.farthest(me.reach()));
    let (filter, kinds) = (run.simulation.world().obstacles[me.index].filter, run.simulation.kinds());
    let is_in_the_way = |other: &&Outline| {
        other.index != me.index && !other.figure.zone && me.is_near(other, 2.0 * travel / ROOM_SHARE)
    };
    let others: Vec<_> = outlines.iter().filter(is_in_the_way).copied().collect();
    // Whether the step presses on a squeezed particle, and how much it adds to the squeeze as a whole.
    let (mut share, mut blocked, mut strain) = (1.0_f64, false, 0.0);
    for (_, disc) in
        render_state.host_particles.iter().filter(|(_, disc)| kinds[disc.kind()].traits.filter.meets(filter))
    {
        let (place, radius) = (stage.point(disc.position), stage.radius(disc));
        let near = radius + travel * share;
        let gap = me.distance(place, near) - radius;
        // A particle that is inside already is past helping.
        if gap + radius >= near || gap < -radius {
            continue;
        }
        let (normal, arm) = (me.normal(place, near), stage.shortest(place - me.centre()));
        let (push, swell) = (step.at(arm).dot(normal), step.growth * (arm.dot(normal) - radius - gap));
        if !may_push && push > 0.0 {
            share = share.min(gap.max(0.0) / push);
        }
        if swell > 0.0 {
            share = share.min((gap + DEEPEST_GROWTH * radius).max(0.0) / swell);
        }
        strain += push * (-gap).max(0.0);
        blocked |= push > 0.0 && gap < -(DEEPEST - MIN_GIVE) * radius;
        let give = (gap + DEEPEST * radius).max(MIN_GIVE * radius);
        if push * share > give {
            let needed = (push * share - give) / ROOM_SHARE;
            let run = || free_run(stage, &others, place, normal, (1.0 - DEEPEST) * radius, needed, 0.5 * radius);
            share = share.min((give + if gap < -TRAPPED * radius { 0.0 } else { ROOM_SHARE * run() }) / push);
        }
    }
    // An obstacle that is wedged on all sides can still be pulled out.
    if blocked && strain > 0.0 { 0.0 } else { share }
}
