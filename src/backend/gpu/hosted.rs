//! Frames that another program submits.

use super::GpuBackend;
use crate::Result;
use crate::planner::frame::FrameInput;

impl GpuBackend {
    /// Queues a frame; or records it in an encoder, and then nothing else may be done until it is
    /// [`submitted`](Self::submitted), because its constants are already on their way to the device.
    pub fn submit_in(&mut self, frame: &FrameInput, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        self.context.gpu.clone().guarded(|| self.queue(frame, encoder))
    }

    pub fn awaits_submission(&self) -> bool {
        self.pending.back().is_some_and(|pending| pending.reply.submission.is_none())
    }

    pub fn submitted(&mut self, submission: wgpu::SubmissionIndex) {
        if let Some(pending) = self.pending.back_mut() {
            pending.reply.submission.get_or_insert(submission);
        }
    }

    /// The control block's `valid_until` is at least this unless a queued frame has been held up.
    pub fn next_tick(&self) -> u32 {
        self.next_tick
    }
}
