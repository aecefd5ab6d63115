//! Dragging a rigid body. The solver pulls it with a limited force, so it collides on its way, and keeps its velocity when
//! it is let go.

use glam::DVec2;

use super::{Nudge, Run};
use crate::Result;
use crate::geometry::Pose;
use crate::render::RenderState;

/// A nudge that nobody holds, such as an arrow key's, pulls for this many frames.
const FRAMES_OF_A_NUDGE: u32 = 12;

pub(super) struct Dragged {
    pub index: usize,
    held: bool,
    frames_left: u32,
    /// From where the body was when it was first seen.
    goal: Nudge,
    start: Option<Pose>,
}

impl Dragged {
    pub fn new(index: usize) -> Self {
        Self { index, held: false, frames_left: 0, goal: Nudge::default(), start: None }
    }

    pub fn send(&mut self, nudge: Nudge, held: bool) {
        (self.goal.shift, self.goal.turn) = (self.goal.shift + nudge.shift, self.goal.turn + nudge.turn);
        (self.held, self.frames_left) = (held, if held { 1 } else { FRAMES_OF_A_NUDGE });
    }

    pub fn let_go(&mut self) {
        self.held = false;
    }

    /// Orders the pull of the coming frame, and returns whether there is one.
    pub fn advance(&mut self, run: &mut Run, render_state: &RenderState) -> Result<bool> {
        let (index, figure) = (self.index, &render_state.figures[self.index]);
        if !figure.present || !(self.held || self.frames_left > 0) {
            return Ok(false);
        }
        self.frames_left = self.frames_left.saturating_sub(1);
        let start = *self.start.get_or_insert(figure.pose);
        let goal = Pose::new((DVec2::from(start.position) + self.goal.shift).into(), start.angle + self.goal.turn);
        run.edit(move |simulation| simulation.move_obstacle(index, goal)).map(|()| true)
    }
}

/// Lets go of every body but one. A rewind may have brought back a moment when another was held.
pub(super) fn release_others(run: &mut Run, kept: Option<usize>) -> Result<()> {
    for index in run.simulation.held_bodies().into_iter().filter(|&index| Some(index) != kept) {
        run.edit(move |simulation| {
            simulation.release_body(index);
            Ok(())
        })?;
    }
    Ok(())
}
