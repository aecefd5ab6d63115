//! Runs the simulation in step with the wall clock, and makes render states of it.

mod execute;
mod start;
#[cfg(feature = "viewer")]
mod thread;
mod update;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

pub(in crate::viewer) use self::start::{Origin, Start};
use super::focus::Watcher;
use super::pointer_tool::PointerTool;
use super::{Command, Run};
use crate::backend::gpu::device::Gpu;
use crate::planner::overlap_watch::Cause;
use crate::render::RenderState;
use crate::simulation::Focus;
use crate::viewer::Settings;
use crate::viewer::notice::Notice;
use crate::viewer::pace::{Pace, RateMeter};
use crate::viewer::play::Game;
use crate::viewer::source::Stamp;
use crate::{Error, Result};

/// How often the scene's file is checked for changes.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// A stage's time is its mean over this many frames, less the slowest, which may include compiling a kernel.
const TIMED: usize = 21;

pub(in crate::viewer) struct Runner {
    settings: Settings,
    run: Run,
    game: Option<Game>,
    pointer_tool: PointerTool,
    watcher: Watcher,
    /// The frame that `--frames` counts from.
    first_frame: u64,
    /// The cause of excess overlap that the user was last warned of.
    overlap_cause: Option<Cause>,
    /// What the user was last told that pictures leave out.
    omission: Option<String>,
    /// The controls that the simulation does not hold itself.
    time_scale: f64,
    timing: bool,
    control_changes: u64,
    steps_queued: u32,
    /// The scene file's stamp at the last load and at the last check, and the time of that check.
    watch: ([Stamp; 2], Instant),
    /// The cached render state. None once the simulation has changed.
    render_state: Option<Arc<RenderState>>,
    /// What the latest frame brought to the host, until a render state takes it.
    focus: Option<Focus>,
    notices: Vec<Notice>,
    clock: Instant,
    pace: Pace,
    /// How many seconds early a frame may run.
    pub lead: f64,
    meter: RateMeter,
    ended: Instant,
    /// Seconds in each stage, for the latest frames.
    stage_times: VecDeque<[f64; 4]>,
}

impl Runner {
    /// Carries out commands, and runs a frame if one is due. Returns whether there is anything new to show.
    pub fn turn(&mut self, commands: Vec<Command>) -> Result<bool> {
        Ok(self.execute_all(commands)? | self.reload_if_saved()? | self.advance()?)
    }

    /// Whether it has run the frames that its settings ask for.
    pub fn is_finished(&self) -> bool {
        self.settings
            .frames
            .is_some_and(|frames| self.run.simulation.frame().saturating_sub(self.first_frame) >= frames)
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    #[cfg(target_arch = "wasm32")]
    pub fn simulation(&mut self) -> &mut crate::Simulation {
        &mut self.run.simulation
    }

    fn now(&self) -> f64 {
        self.clock.elapsed().as_secs_f64()
    }

    /// Seconds until the next frame.
    pub fn wait(&self) -> f64 {
        match (self.settings.paused, self.steps_queued) {
            (false, _) => self.pace.wait(self.now() + self.lead),
            (true, 0) => f64::INFINITY,
            (true, _) => 0.0,
        }
    }

    fn restart_clock(&mut self) {
        self.pace = Pace::new(self.run.simulation.world().frame_rate * self.time_scale, self.now());
        self.meter = RateMeter::default();
    }

    /// Runs a frame if one is due, or else applies the pointer tool to a paused world. Returns whether it did either.
    fn advance(&mut self) -> Result<bool> {
        let due = self.wait() == 0.0;
        if !(due || self.settings.paused && self.pointer_tool.has_grab()) {
            return Ok(false);
        }
        if due {
            self.pace.begin_frame(self.now());
        }
        let render_state = self.render_state()?;
        self.render_state = None;
        if let Some(game) = &mut self.game {
            game.play(&mut self.run.simulation)?;
            self.run.observer.lights.clone_from(&game.sketch.lights);
        } else if let Err(error) = self.pointer_tool.act(&mut self.run, &render_state, due) {
            self.pointer_tool = PointerTool::default();
            self.report_error(error)?;
        }
        if due { self.step(&render_state).map(|()| true) } else { Ok(true) }
    }

    fn step(&mut self, last: &RenderState) -> Result<()> {
        if self.timing {
            self.run.simulation.time_stages(true)?;
        }
        let before = self.run.simulation.profile().seconds;
        let focus = self.watcher.focus(&self.run, &self.pointer_tool, Some(last));
        match self.run.step(self.focus.insert(focus)) {
            // The failed frame has left the state incomplete, so pause and go back to the last keyframe.
            Err(error @ Error::Input(_)) if self.game.is_none() && self.settings.frames.is_none() => {
                self.settings.paused = true;
                self.report_error(error)?;
                self.run.rewind(0.0)?;
            }
            stepped => stepped?,
        }
        let cause = self.run.simulation.overlap_cause();
        if std::mem::replace(&mut self.overlap_cause, cause) != cause {
            self.notices.extend(self.run.simulation.overlap_warning().map(Notice::Warning));
        }
        let after = self.run.simulation.profile().seconds;
        self.stage_times.truncate(TIMED - 1);
        self.stage_times.push_front(std::array::from_fn(|stage| (after[stage] - before[stage]).max(0.0)));
        (self.steps_queued, self.ended) = (self.steps_queued.saturating_sub(1), Instant::now());
        self.meter.tick(self.now());
        Ok(())
    }

    /// Shows an error and carries on, unless the device has failed.
    fn report_error(&mut self, error: Error) -> Result<()> {
        self.run.gpu.iter().try_for_each(Gpu::check)?;
        self.notices.push(Notice::Error(error.to_string()));
        Ok(())
    }
}
