//! The runner's loop, on a thread of the window.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::{Runner, WATCH_INTERVAL};
use crate::Result;
use crate::viewer::run::{Command, Mailbox};
use crate::viewer::worker::{Reporter, WorkerEvent};

impl Runner {
    /// Runs until the last frame, or until `commands` is closed. Commands take effect between frames.
    pub fn run(&mut self, commands: &Receiver<Command>, reporter: &Reporter, mailbox: &Mailbox) -> Result<()> {
        let mut changed = true;
        loop {
            if changed && mailbox.put(self.update()?) {
                reporter.send(WorkerEvent::Simulated);
            }
            self.take_notices().into_iter().for_each(|notice| reporter.send(WorkerEvent::Notice(notice)));
            if self.is_finished() {
                return Ok(());
            }
            let wait = if self.settings.paused && self.pointer_tool.is_sliding() { 0.0 } else { self.wait() };
            let mut batch = match commands.recv_timeout(Duration::from_secs_f64(wait.min(WATCH_INTERVAL.as_secs_f64())))
            {
                Ok(command) => vec![command],
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            batch.extend(commands.try_iter());
            changed = self.turn(batch)?;
        }
    }
}
