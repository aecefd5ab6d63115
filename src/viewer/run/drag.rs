//! Dragging a rigid body. The solver pulls it with a limited force, so it collides on its way and keeps its velocity on
//! release.

use glam::DVec2;

use super::{PoseDelta, Run};
use crate::Result;
use crate::geometry::Pose;
use crate::render::RenderState;

/// A move with no button held, such as an arrow key's, pulls for this many frames.
const UNHELD_FRAMES: u32 = 12;

pub(super) struct BodyDrag {
    pub index: usize,
    held: bool,
    frames_left: u32,
    /// The target, relative to `start`.
    goal: PoseDelta,
    start: Option<Pose>,
}

impl BodyDrag {
    pub fn new(index: usize) -> Self {
        Self { index, held: false, frames_left: 0, goal: PoseDelta::default(), start: None }
    }

    pub fn send(&mut self, delta: PoseDelta, held: bool) {
        (self.goal.shift, self.goal.turn) = (self.goal.shift + delta.shift, self.goal.turn + delta.turn);
        (self.held, self.frames_left) = (held, if held { 1 } else { UNHELD_FRAMES });
    }

    pub fn release(&mut self) {
        self.held = false;
    }

    /// Sets the drag target for the next frame. Returns false once the drag has ended.
    pub fn advance(&mut self, run: &mut Run, render_state: &RenderState) -> Result<bool> {
        let (index, figure) = (self.index, &render_state.figures[self.index]);
        if !figure.present || !(self.held || self.frames_left > 0) {
            return Ok(false);
        }
        self.frames_left = self.frames_left.saturating_sub(1);
        let start = *self.start.get_or_insert(figure.pose);
        let goal = Pose::new((DVec2::from(start.position) + self.goal.shift).into(), start.angle + self.goal.turn);
        run.edit_obstacle(index, move |simulation| simulation.move_obstacle(index, goal)).map(|()| true)
    }
}

/// Releases every body except `kept`. A rewind may have restored a state in which another was held.
pub(super) fn release_others(run: &mut Run, kept: Option<usize>) -> Result<()> {
    for index in run.simulation.held_bodies().into_iter().filter(|&index| Some(index) != kept) {
        run.edit(move |simulation| {
            simulation.release_body(index);
            Ok(())
        })?;
    }
    Ok(())
}
