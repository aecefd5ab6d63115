//! Runs the simulation in step with the wall clock, on its own thread, and posts snapshots of it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use glam::DVec2;

use super::gate::Gate;
use super::pace::{Meter, Pace};
use super::worker::{News, Reporter};
use super::{Finished, Settings};
use crate::gpu::device::Gpu;
use crate::render::Observer;
use crate::{Result, Scene, Simulation};

/// A held key must not leave a slow machine stepping long after it is let go.
const MOST_STEPS_OWED: u32 = 3;
/// Below this many frames a second, a second frame in the device's queue would only delay the picture.
const LEAST_RATE_TO_QUEUE_AHEAD: f64 = 10.0;
/// The longest sleep, in s.
const IDLE_WAIT: f64 = 3600.0;

/// What the user asks of the simulation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    TogglePause,
    /// Pauses, and runs one frame.
    Step,
    Reset,
    /// By this many radians, anticlockwise.
    TurnGravity(f64),
}

pub(super) type Discs = Arc<crate::render::Sight>;

/// The simulation's state, apart from its particles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status {
    pub paused: bool,
    pub frame: u64,
    /// Simulated seconds.
    pub time: f64,
    /// Simulated seconds per second of late; none until it has been measured.
    pub real_time_ratio: Option<f64>,
    pub count: usize,
    pub substeps: u32,
    /// In m/s².
    pub gravity: DVec2,
}

/// Holds the newest snapshot until the window takes it. One that is not taken in time is replaced.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Option<(Status, Discs)>>>);

impl Mailbox {
    pub fn take(&self) -> Option<(Status, Discs)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Returns whether the box was empty, so that the window needs waking.
    fn post(&self, status: Status, discs: Discs) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).replace((status, discs)).is_none()
    }
}

pub(super) struct Runner {
    scene: Arc<Scene>,
    settings: Settings,
    /// With none, the CPU back end runs.
    gpu: Option<Gpu>,
    simulation: Simulation,
    observer: Observer,
    screen: Gpu,
    paused: bool,
    steps_owed: u32,
    clock: Instant,
    pace: Pace,
    meter: Meter,
    stepping: Duration,
}

impl Runner {
    pub fn new(scene: Arc<Scene>, settings: Settings, gpu: Option<Gpu>, screen: Gpu) -> Result<Self> {
        let mut simulation = Simulation::on(&scene, settings.options.clone(), gpu.clone())?;
        Ok(Self {
            observer: Observer::new(&screen, &mut simulation, scene.world(), scene.look().clone())?,
            screen,
            pace: Pace::new(scene.world().frame_rate, 0.0),
            paused: settings.paused,
            steps_owed: 0,
            clock: Instant::now(),
            meter: Meter::default(),
            stepping: Duration::ZERO,
            scene,
            settings,
            gpu,
            simulation,
        })
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn status(&self) -> Status {
        Status {
            paused: self.paused,
            frame: self.simulation.frame(),
            time: self.simulation.time(),
            real_time_ratio: self.meter.rate().map(|rate| rate / self.scene.world().frame_rate),
            count: self.simulation.latest_count(),
            substeps: self.simulation.substeps(),
            gravity: self.simulation.gravity().into(),
        }
    }

    /// Runs until the last frame, or until `commands` is closed. Commands take effect between frames.
    pub fn run(
        mut self,
        commands: &Receiver<Command>,
        reporter: &Reporter,
        mailbox: &Mailbox,
        gate: &Gate,
    ) -> Result<Finished> {
        let on_device = self.gpu.is_some();
        let enter = || on_device.then(|| gate.enter());
        while self.settings.frames.is_none_or(|last| self.simulation.frame() < last) {
            if mailbox.post(self.status(), {
                let _inside = enter();
                self.observer.sight(&mut self.simulation, false)?
            }) {
                reporter.send(News::Simulated);
            }
            let command = commands.recv_timeout(Duration::from_secs_f64(self.wait().min(IDLE_WAIT)));
            let _inside = enter();
            match command {
                Ok(command) => self.obey(command)?,
                Err(RecvTimeoutError::Timeout) if self.wait() == 0.0 => self.step()?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let _inside = enter();
        self.finish()?;
        Ok(Finished { simulation: self.simulation, stepping: self.stepping })
    }

    fn now(&self) -> f64 {
        self.clock.elapsed().as_secs_f64()
    }

    /// Seconds until the next frame.
    fn wait(&self) -> f64 {
        match (self.paused, self.steps_owed) {
            (false, _) => self.pace.wait(self.now()),
            (true, 0) => f64::INFINITY,
            (true, _) => 0.0,
        }
    }

    fn step(&mut self) -> Result<()> {
        let began = Instant::now();
        self.pace.begin_frame(self.now());
        self.simulation.step()?;
        self.stepping += began.elapsed();
        if self.paused || self.meter.rate().is_none_or(|rate| rate < LEAST_RATE_TO_QUEUE_AHEAD) {
            self.finish()?;
        }
        self.steps_owed = self.steps_owed.saturating_sub(1);
        self.meter.tick(self.now());
        self.observer.follow(&mut self.simulation)
    }

    /// Waits for the frames that are queued on the device.
    fn finish(&mut self) -> Result<()> {
        let began = Instant::now();
        self.simulation.finish()?;
        self.stepping += began.elapsed();
        Ok(())
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::TogglePause => {
                self.finish()?;
                (self.paused, self.steps_owed) = (!self.paused, 0);
                (self.pace, self.meter) = (Pace::new(self.scene.world().frame_rate, self.now()), Meter::default());
            }
            Command::Step => (self.paused, self.steps_owed) = (true, MOST_STEPS_OWED.min(self.steps_owed + 1)),
            Command::Reset => {
                let settings = Settings { paused: self.paused, ..self.settings.clone() };
                *self = Self::new(self.scene.clone(), settings, self.gpu.clone(), self.screen.clone())?;
            }
            Command::TurnGravity(angle) => {
                let turn = DVec2::new(libm::cos(angle), libm::sin(angle));
                self.simulation.set_gravity(turn.rotate(self.simulation.gravity().into()).into())?;
            }
        }
        Ok(())
    }
}
