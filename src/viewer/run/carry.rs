//! Moving, turning and scaling an obstacle with the pointer. An obstacle has infinite mass and would crush particles,
//! so the move slows as the particles ahead run out of room, and stops when they are squeezed.

use std::sync::Arc;

use glam::DVec2;

use super::Run;
use crate::Result;
use crate::geometry::Pose;
use crate::geometry::tree::Corners;
use crate::layout::particle::Disc;
use crate::render::RenderState;
use crate::viewer::outlines::{Outline, cast_circle};
use crate::world::World;

/// How deep the obstacle may press into a particle, and the depth at which that particle counts as trapped, in radii.
const DEEPEST: f64 = 0.25;
const TRAPPED: f64 = 0.12;
/// A move that reduces the total overlap may still press this many radii farther into any one particle.
const MIN_GIVE: f64 = 0.03;
/// A frame pushes a particle at most this fraction of its distance to the next wall, since others may lie between.
const ROOM_FRACTION: f64 = 1.0 / 8.0;
/// No point of an obstacle crosses the world in fewer frames than this.
const MIN_FRAMES_ACROSS: f64 = 24.0;
/// Scaling has no velocity that the solver could sweep, so it goes at most this deep into a particle, in radii.
const DEEPEST_GROWTH: f64 = 0.2;
/// A move slows until about this many particles are near enough to be checked, but may always go this many radii a frame.
const MAX_CHECKED: f64 = 8000.0;
const MIN_STRIDE: f64 = 2.0;

/// A change of position in m, of angle in rad, and of the natural logarithm of scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::viewer) struct PoseDelta {
    pub shift: DVec2,
    pub turn: f64,
    pub growth: f64,
}

impl PoseDelta {
    /// The displacement of the point at `arm` from the pivot, to first order.
    fn at(&self, arm: DVec2) -> DVec2 {
        self.shift + arm.perp() * self.turn + arm * self.growth
    }

    fn farthest(&self, reach: f64) -> f64 {
        self.shift.length() + reach * (self.turn.abs() + self.growth.abs())
    }

    fn times(self, fraction: f64) -> Self {
        Self { shift: self.shift * fraction, turn: self.turn * fraction, growth: self.growth * fraction }
    }
}

pub(super) struct ObstacleDrag {
    pub index: usize,
    pub held: bool,
    pub moving: bool,
    /// The target, relative to `start`. Its `growth` is only the scaling still to be applied.
    goal: PoseDelta,
    start: Option<Pose>,
    /// The farthest that any point may go in the next move, in m, and boxes that hold all that it could then meet.
    stride: f64,
    pub ahead: Vec<Corners>,
}

impl ObstacleDrag {
    pub fn new(index: usize) -> Self {
        Self {
            index,
            held: false,
            moving: false,
            goal: PoseDelta::default(),
            start: None,
            stride: 0.0,
            ahead: Vec::new(),
        }
    }

    pub fn send(&mut self, PoseDelta { shift, turn, growth }: PoseDelta, held: bool) {
        let goal = self.goal;
        self.moving = true;
        (self.goal, self.held) =
            (PoseDelta { shift: goal.shift + shift, turn: goal.turn + turn, growth: goal.growth + growth }, held);
    }

    /// Sets the obstacle's move for the next frame if one is `coming`. Otherwise moves it at once, as far as it can go
    /// without touching a particle. Returns whether there may be more to do.
    pub fn advance(
        &mut self,
        run: &mut Run,
        render_state: &RenderState,
        outlines: &[Outline],
        coming: bool,
    ) -> Result<bool> {
        self.moving = false;
        let ahead = std::mem::take(&mut self.ahead);
        let Some(me) = outlines.iter().find(|outline| outline.index == self.index) else { return Ok(false) };
        let (space, pose, index) = (&render_state.space, me.figure.pose, self.index);
        let start = *self.start.get_or_insert(pose);
        // Keep the obstacle at least as large as a particle, and no larger than the world.
        let sizes = [space.units.length, space.size.length()].map(|size| (size / me.reach()).ln());
        self.goal.growth = self.goal.growth.clamp(sizes[0].min(0.0), sizes[1].max(0.0));
        let shift = space.shortest(DVec2::from(start.position) + self.goal.shift - me.centre());
        let wanted = PoseDelta { shift, turn: start.angle + self.goal.turn - pose.angle, ..self.goal };
        let (left, close) = (wanted.farthest(me.reach()), 0.01 * space.units.length);
        let (least, most) =
            (MIN_STRIDE * run.simulation.ordinary_radius(), space.size.min_element() / MIN_FRAMES_ACROSS);
        let stride = if run.simulation.is_small() { most } else { self.stride.max(least).min(most) };
        if left < close {
            self.ahead = if me.figure.passable { Vec::new() } else { me.squares(stride) };
            return Ok(self.held);
        }
        let step = if me.figure.passable {
            wanted.times((most / left).min(1.0))
        } else {
            let near = run.simulation.discs_in_boxes(&if ahead.is_empty() { me.squares(stride) } else { ahead })?;
            let wanted = wanted.times((stride / left).min(1.0));
            let step = wanted.times(safe_fraction(run, render_state, (me, outlines), &near, wanted, coming));
            self.stride = (stride * (MAX_CHECKED / near.len() as f64).clamp(0.5, 1.5)).max(least).min(most);
            let next_stride = if run.simulation.is_small() { most } else { self.stride };
            self.ahead = me.squares(step.farthest(me.reach()) + next_stride);
            step
        };
        self.goal.growth -= step.growth;

        self.moving = step.farthest(me.reach()) > close;
        let (pivot, scale) = (me.figure.pivot, step.growth.exp());
        if !coming {
            // Transform the shape itself, and leave the pose's angle as it is.
            self.goal.turn -= step.turn;
            let turn = scale * crate::geometry::turn(step.turn);
            let shape =
                Arc::new(me.figure.shape.mapped(scale, |point| pivot + step.shift + turn.rotate(point - pivot)));
            let place = move |world: &mut World, shape| {
                let obstacle = &mut world.obstacles[index];
                (obstacle.shape, obstacle.pivot) = (shape, pivot + step.shift);
            };
            return run
                .edit_obstacle(index, move |simulation| simulation.edit_obstacles(|world| place(world, shape.clone())))
                .map(|()| true);
        }
        let shape = (scale != 1.0).then(|| Arc::new(me.figure.shape.scaled(scale, pivot.into())));
        let next = Pose { position: (me.centre() + step.shift).into(), angle: pose.angle + step.turn };
        run.edit_obstacle(index, move |simulation| {
            if let Some(shape) = &shape {
                simulation.edit_obstacles(|world| world.obstacles[index].shape = shape.clone())?;
            }
            simulation.move_obstacle(index, next)
        })?;
        Ok(self.held || self.moving)
    }
}

/// The fraction of `step` that forces no particle into a wall or another obstacle.
fn safe_fraction(
    run: &Run,
    render_state: &RenderState,
    (me, outlines): (&Outline, &[Outline]),
    discs: &[(u32, Disc)],
    step: PoseDelta,
    may_push: bool,
) -> f64 {
    let (space, travel) = (&render_state.space, step.farthest(me.reach()));
    let (filter, kinds) = (run.simulation.world().obstacles[me.index].filter, run.simulation.kinds());
    let is_in_the_way = |other: &&Outline| {
        other.index != me.index && !other.figure.passable && me.is_near(other, 2.0 * travel / ROOM_FRACTION)
    };
    let others: Vec<_> = outlines.iter().filter(is_in_the_way).copied().collect();
    // `blocked`: the step presses on a squeezed particle. `strain`: its pushes, weighted by overlap and summed.
    let (mut fraction, mut blocked, mut strain) = (1.0_f64, false, 0.0);
    for (_, disc) in discs.iter().filter(|(_, disc)| kinds[disc.kind()].traits.filter.meets(filter)) {
        let (place, radius) = (space.point(disc.position), space.radius(disc));
        let near = radius + travel * fraction;
        let gap = me.distance(place, near) - radius;
        // Skip particles that are out of reach, or whose centres are already inside.
        if gap + radius >= near || gap < -radius {
            continue;
        }
        let (normal, arm) = (me.normal(place, near), space.shortest(place - me.centre()));
        let (push, swell) = (step.at(arm).dot(normal), step.growth * (arm.dot(normal) - radius - gap));
        if !may_push && push > 0.0 {
            fraction = fraction.min(gap.max(0.0) / push);
        }
        if swell > 0.0 {
            fraction = fraction.min((gap + DEEPEST_GROWTH * radius).max(0.0) / swell);
        }
        strain += push * (-gap).max(0.0);
        blocked |= push > 0.0 && gap < -(DEEPEST - MIN_GIVE) * radius;
        let give = (gap + DEEPEST * radius).max(MIN_GIVE * radius);
        if push * fraction > give {
            let needed = (push * fraction - give) / ROOM_FRACTION;
            let run = || cast_circle(space, &others, place, normal, (1.0 - DEEPEST) * radius, needed, 0.5 * radius);
            fraction = fraction.min((give + if gap < -TRAPPED * radius { 0.0 } else { ROOM_FRACTION * run() }) / push);
        }
    }
    // An obstacle that is wedged on all sides can still be pulled out.
    if blocked && strain > 0.0 { 0.0 } else { fraction }
}
