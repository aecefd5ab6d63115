//! The playground: the window's runner and tools, for a web page. What passes to the page is JSON.

mod change;
mod report;

use glam::{DVec2, UVec2};
use serde::Deserialize;
use serde_json::{Value, json};
use web_time::Instant;

pub use self::change::Change;
pub use self::report::menus;
use super::notice::Notice;
use super::recovery::Losses;
use super::run::{Command, Origin, Runner, Start};
use super::ui_state::UiState;
use super::{Settings, Source};
use crate::backend::gpu::device::Gpu;
use crate::render::easel::{Easel, Picture};
use crate::{Backend, Error, Options, Result};

/// A scene with fewer particles is run as it is: its obstacles are made for its count.
const MIN_FITTED_COUNT: usize = 10_000;
/// The most seconds of stepping before a picture, when there is time for more than one frame.
const STEPPING: f64 = 0.012;
/// The same for a run to a set frame, which nobody plays with.
const HURRIED_STEPPING: f64 = 0.1;
/// A frame that is due within this many seconds is run before the picture: a display's ticks do not keep exact time.
const EARLY: f64 = 0.004;

/// What to run.
#[derive(Clone, Debug, Deserialize)]
pub struct Opening {
    /// A built-in scene, or one of the [files](crate::browser::set_files).
    path: String,
    count: Option<usize>,
    set: Vec<String>,
    /// Runs to this frame at full speed, and pauses.
    frames: Option<u64>,
    /// Whether to lower the count to what this device runs in real time.
    fits: bool,
}

/// A running scene, with its tools, its rewinding and its plots.
pub struct Playground {
    /// None only if starting again on another device has failed.
    runner: Option<Runner>,
    ui_state: UiState,
    gpu: Option<Gpu>,
    easel: Easel,
    losses: Losses,
    notices: Vec<Notice>,
    /// The count that the scene was rescaled to, if it was.
    count: Option<usize>,
    is_hurrying: bool,
    /// The state's hash, once the opening's frames have run.
    hash: Option<String>,
}

impl Playground {
    /// With [`Backend::Cpu`], or with no GPU for [`Backend::Auto`], the host also draws.
    pub fn open(Opening { path, count, set, frames, fits }: Opening, backend: Backend) -> Result<Self> {
        let source = Source { path: path.into(), count, set };
        let (scene, mut notices) = (source.load()?, Vec::new());
        notices.extend(scene.warnings().iter().cloned().map(Notice::Warning));
        let gpu = match backend.open() {
            Err(error) if backend == Backend::Auto => {
                notices.push(Notice::Warning(format!("running on the CPU, because the GPU failed: {error}")));
                None
            }
            opened => opened?,
        };
        let (own_count, fits_machine) = (scene.count(), fits && scene.count() >= MIN_FITTED_COUNT);
        let (options, paused) = (Options::default().backend(backend), frames.is_some());
        let settings = Settings { source, options, frames, paused, fits_machine, ..Settings::default() };
        let mut runner =
            Runner::new(Start { settings, game: None, origin: Origin::Scene(scene.into()) }, gpu.as_ref())?;
        let ui_state = UiState::new(runner.update()?, None, false, gpu.is_none());
        Ok(Self {
            count: count.or(Some(ui_state.status.scene.count()).filter(|&fitted| fitted != own_count)),
            easel: Easel::new(gpu.as_ref())?,
            runner: Some(runner),
            losses: Losses::default(),
            is_hurrying: frames.is_some(),
            hash: None,
            ui_state,
            gpu,
            notices,
        })
    }

    /// Applies the user's changes, and runs the frames that are due. Returns whether there is anything new to show.
    /// `size` is the canvas's, in pixels.
    pub fn advance(&mut self, changes: Vec<Change>, size: [u32; 2], pixels_per_point: f64) -> Result<bool> {
        self.ui_state.navigation.area = (DVec2::ZERO, UVec2::from(size).as_dvec2());
        self.ui_state.pixels_per_point = pixels_per_point;
        let has_changes = !changes.is_empty();
        for change in changes {
            self.apply(change).unwrap_or_else(|error| self.notices.push(Notice::Error(error.to_string())));
        }
        match self.gpu.iter().try_for_each(Gpu::check).and_then(|()| self.run()) {
            Err(cause @ Error::Device(_)) if self.gpu.is_some() => self.recover(&cause).map(|()| true),
            ran => Ok(ran? || has_changes || self.is_interpolating()),
        }
    }

    /// None if the device has just been lost, which the next [`advance`](Self::advance) mends.
    pub fn draw(&mut self) -> Result<Option<Picture<'_>>> {
        // The host draws each frame as it ends.
        let ended = self.ui_state.status.ended + std::time::Duration::from_secs(3600);
        self.ui_state.set_clock(if self.gpu.is_some() { Instant::now() } else { ended });
        self.ui_state.count_picture();
        let (params, size) = (self.ui_state.draw_params(), self.ui_state.navigation.area.1.as_uvec2());
        match self.easel.draw(&self.ui_state.render_state, size, &params) {
            Err(Error::Device(_)) => Ok(None),
            drawn => drawn.map(Some),
        }
    }

    /// What to draw over the picture.
    pub fn feedback(&mut self) -> Value {
        json!(self.ui_state.feedback())
    }

    fn is_interpolating(&self) -> bool {
        self.gpu.is_some() && !self.ui_state.controls.paused
    }

    fn runner(&mut self) -> Result<&mut Runner> {
        self.runner.as_mut().ok_or_else(|| Error::Input("this run has ended; open a scene".into()))
    }

    fn run(&mut self) -> Result<bool> {
        let (mut commands, began, is_hurrying) = (self.ui_state.take_commands(), Instant::now(), self.is_hurrying);
        let (runner, mut changed) = (self.runner()?, false);
        runner.lead = EARLY;
        loop {
            let is_hurrying = is_hurrying && !runner.is_finished();
            commands.extend(is_hurrying.then_some(Command::Step));
            changed |= runner.turn(std::mem::take(&mut commands))?;
            let (is_due, most) = if is_hurrying { (true, HURRIED_STEPPING) } else { (runner.wait() == 0.0, STEPPING) };
            if !is_due || began.elapsed().as_secs_f64() > most {
                break;
            }
        }
        let hash = (is_hurrying && runner.is_finished()).then(|| runner.simulation().hash()).transpose()?;
        let (update, notices) = (changed.then(|| runner.update()).transpose()?, runner.take_notices());
        self.notices.extend(notices);
        update.into_iter().for_each(|update| self.ui_state.receive(update));
        if hash.is_some() {
            (self.hash, self.is_hurrying, changed) = (hash, false, true);
        }
        Ok(changed)
    }

    /// Goes on from the latest snapshot: on a new device, or on the CPU if devices keep failing.
    fn recover(&mut self, cause: &Error) -> Result<()> {
        let mut start = self.salvage()?;
        let backend = self.losses.count(Instant::now(), start.frame(), start.settings.options.backend);
        let gpu = backend.and_then(|backend| backend.open().ok()?);
        if gpu.is_none() && self.is_hurrying && start.settings.options.backend == Backend::Gpu {
            // The CPU's hash would pass for the GPU's.
            return Err(Error::Device(cause.to_string()));
        } else if gpu.is_none() {
            start.settings.options.backend = Backend::Cpu;
        }
        let (cause, place) = (cause.to_string(), if gpu.is_some() { "" } else { ", on the CPU" });
        let (cause, frame) = (cause.trim_end_matches(['.', ' ']), start.frame());
        self.notices.push(Notice::Warning(format!("{cause}; going on from frame {frame}{place}")));
        self.resume(start, gpu)
    }

    /// Moves the run and its drawing to a device, unless they are on one.
    fn take_gpu(&mut self) -> Result<()> {
        if self.gpu.is_some() {
            return Ok(());
        }
        let gpu = Backend::Gpu.open()?;
        self.salvage().and_then(|start| self.resume(start, gpu))
    }

    fn salvage(&mut self) -> Result<Start> {
        let start = self.runner.take().and_then(Runner::salvage);
        start.ok_or_else(|| Error::Device("the GPU failed, and left nothing to go on from".into()))
    }

    fn resume(&mut self, start: Start, gpu: Option<Gpu>) -> Result<()> {
        let runner = self.runner.insert(Runner::new(start, gpu.as_ref())?);
        let old = std::mem::replace(&mut self.ui_state, UiState::new(runner.update()?, None, false, gpu.is_none()));
        self.ui_state.pixels_per_point = old.pixels_per_point;
        self.ui_state.adopt(old.into_preferences());
        (self.easel, self.gpu) = (Easel::new(gpu.as_ref())?, gpu);
        Ok(())
    }
}
