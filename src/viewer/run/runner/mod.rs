//! Runs the simulation in step with the wall clock, on its own thread, and posts sights of it.

mod obey;
mod start;
mod update;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

pub(in crate::viewer) use self::start::{Origin, Start};
use super::pointer_tool::PointerTool;
use super::{Command, Mailbox, Run};
use crate::render::RenderState;
use crate::viewer::Settings;
use crate::viewer::pace::{Meter, Pace};
use crate::viewer::play::Game;
use crate::viewer::source::Stamp;
use crate::viewer::worker::{Notice, Reporter, WorkerEvent};
use crate::{Error, Result};

/// How often the scene's file is looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// A stage's time is its mean over this many frames, without the slowest, which may have compiled it.
const TIMED: usize = 21;

pub(in crate::viewer) struct Runner {
    settings: Settings,
    run: Run,
    game: Option<Game>,
    pointer_tool: PointerTool,
    /// The frame that `--frames` counts from.
    first_frame: u64,
    /// The dials that the simulation does not hold itself.
    time_scale: f64,
    timing: bool,
    tracking: bool,
    control_changes: u64,
    steps_owed: u32,
    /// The file's stamp when it was last loaded and when it was last looked at, and the time of that look.
    watch: ([Stamp; 2], Instant),
    /// None if the simulation has changed since; otherwise with whether its crowd is of the same moment.
    render_state: Option<(Arc<RenderState>, bool)>,
    next_fetch: Instant,
    notices: Vec<Notice>,
    clock: Instant,
    pace: Pace,
    meter: Meter,
    ended: Instant,
    /// Seconds in each stage, for the latest frames.
    stage_times: VecDeque<[f64; 4]>,
}

impl Runner {
    /// Runs until the last frame, or until `commands` is closed. Commands take effect between frames.
    pub fn run(&mut self, commands: &Receiver<Command>, reporter: &Reporter, mailbox: &Mailbox) -> Result<()> {
        let (first, mut changed) = (self.first_frame, true);
        loop {
            if changed && mailbox.update(self.update()?) {
                reporter.send(WorkerEvent::Simulated);
            }
            self.notices.drain(..).for_each(|notice| reporter.send(WorkerEvent::Notice(notice)));
            if self.settings.frames.is_some_and(|frames| self.run.simulation.frame().saturating_sub(first) >= frames) {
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
            changed = self.obey_all(batch)? | self.reload_if_saved()? | self.advance()?;
        }
    }

    fn now(&self) -> f64 {
        self.clock.elapsed().as_secs_f64()
    }

    /// Seconds until the next frame.
    fn wait(&self) -> f64 {
        match (self.settings.paused, self.steps_owed) {
            (false, _) => self.pace.wait(self.now()),
            (true, 0) => f64::INFINITY,
            (true, _) => 0.0,
        }
    }

    fn restart_clock(&mut self) {
        self.pace = Pace::new(self.run.simulation.world().frame_rate * self.time_scale, self.now());
        self.meter = Meter::default();
    }

    /// Runs a frame if one is due, or else lets the hand work on a paused world. Returns whether it did either.
    fn advance(&mut self) -> Result<bool> {
        let due = self.wait() == 0.0;
        if !(due || self.settings.paused && self.pointer_tool.has_grab()) {
            return Ok(false);
        }
        if due {
            self.pace.begin_frame(self.now());
        }
        let render_state = self.render_state(self.pointer_tool.is_busy())?;
        self.render_state = None;
        if let Some(game) = &mut self.game {
            game.play(&mut self.run.simulation)?;
            self.run.observer.lights.clone_from(&game.sketch.lights);
        } else if let Err(error) = self.pointer_tool.act(&mut self.run, &render_state, due) {
            self.pointer_tool = PointerTool::default();
            self.complain(error)?;
        }
        if due { self.step().map(|()| true) } else { Ok(true) }
    }

    fn step(&mut self) -> Result<()> {
        if self.timing {
            self.run.simulation.time_stages(true)?;
        }
        let before = self.run.simulation.profile().seconds;
        match self.run.step() {
            // The state is half made, but an earlier one can be had.
            Err(error @ Error::Input(_)) if self.game.is_none() && self.settings.frames.is_none() => {
                self.settings.paused = true;
                self.complain(error)?;
                self.run.rewind(0.0)?;
            }
            stepped => stepped?,
        }
        let after = self.run.simulation.profile().seconds;
        self.stage_times.truncate(TIMED - 1);
        self.stage_times.push_front(std::array::from_fn(|stage| (after[stage] - before[stage]).max(0.0)));
        (self.steps_owed, self.ended) = (self.steps_owed.saturating_sub(1), Instant::now());
        self.meter.tick(self.now());
        Ok(())
    }

    /// Shows an error and carries on, unless the device has failed.
    fn complain(&mut self, error: Error) -> Result<()> {
        self.run.gpu.check()?;
        self.notices.push(Notice::Error(error.to_string()));
        Ok(())
    }
}
