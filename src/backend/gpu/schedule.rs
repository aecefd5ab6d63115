//! Deciding ahead of time at which substeps the lists are rebuilt. WebGPU has no conditional dispatch.

use crate::planner::frame::FrameInput;

/// What is left of the current lists' margins. The default has none, and so asks for a rebuild.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Schedule {
    /// The skin that the fastest ordinary particle has yet to use.
    skin: f32,
    /// The time left to fast particles, whose bounds are wider than the skin.
    time: f32,
    /// How much farther machines may go.
    machine_room: f32,
}

impl Schedule {
    /// Whether the lists cannot be trusted for another substep of this frame.
    pub fn is_due(&self, frame: &FrameInput) -> bool {
        self.skin < frame.plan.top_speed * frame.params.h
            || self.time < frame.params.h
            || self.machine_room < frame.plan.machine_travel
    }

    pub fn fresh(frame: &FrameInput) -> Self {
        let (plan, h) = (&frame.plan, frame.params.h);
        // Fresh lists always last one substep. The extra thousandth keeps rounding from breaking that.
        Self {
            skin: plan.skin.max(1.001 * plan.top_speed * h),
            time: 1.001 * h + plan.horizon,
            machine_room: plan.machine_room,
        }
    }

    pub fn take_substep(&mut self, frame: &FrameInput) {
        self.skin -= frame.plan.top_speed * frame.params.h;
        self.time -= frame.params.h;
        self.machine_room -= frame.plan.machine_travel;
    }
}
