//! What to do when the window's device is lost.

use std::time::Duration;

use web_time::Instant;

use crate::Backend;

/// The window gives up at this many losses, each within [`FORGET_AFTER`] of the last or with no new snapshot since.
const MAX_LOSSES: u32 = 4;
const FORGET_AFTER: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Losses {
    count: u32,
    /// When the last one came, and the frame that the run went back to.
    latest: Option<(Instant, u64)>,
}

impl Losses {
    /// Counts a loss, and gives the back end to go on with, or none to give up. A second loss suggests that the
    /// simulation causes them, so [`Backend::Auto`] then takes it off the GPU.
    pub fn count(&mut self, now: Instant, frame: u64, backend: Backend) -> Option<Backend> {
        let is_recent =
            self.latest.replace((now, frame)).is_some_and(|(then, from)| now - then < FORGET_AFTER || from == frame);
        self.count = if is_recent { self.count + 1 } else { 1 };
        (self.count < MAX_LOSSES).then_some(if backend == Backend::Auto && is_recent { Backend::Cpu } else { backend })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losses_in_a_row_move_auto_to_the_cpu_and_then_end_the_run() {
        use Backend::{Auto, Cpu, Gpu};
        let answers = |backend, frame_rate, seconds: [u64; 4]| {
            let (mut losses, start) = (Losses::default(), Instant::now());
            seconds.map(|second| losses.count(start + Duration::from_secs(second), frame_rate * second, backend))
        };
        assert_eq!(answers(Auto, 60, [0, 5, 10, 15]), [Some(Auto), Some(Cpu), Some(Cpu), None]);
        assert_eq!(answers(Gpu, 60, [0, 5, 10, 15]), [Some(Gpu), Some(Gpu), Some(Gpu), None]);
        assert_eq!(answers(Auto, 60, [0, 100, 200, 300]), [Some(Auto); 4]);
        assert_eq!(answers(Auto, 0, [0, 100, 200, 300]), [Some(Auto), Some(Cpu), Some(Cpu), None]);
    }
}
