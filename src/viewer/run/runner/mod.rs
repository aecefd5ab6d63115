//! Runs the simulation in step with the wall clock, on its own thread, and posts sights of it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::hand::Hand;
use super::{Command, Dials, Mailbox, Post, Run, Sample, Status};
use crate::gpu::device::Gpu;
use crate::render::Sight;
use crate::viewer::gate::Gate;
use crate::viewer::pace::{Meter, Pace};
use crate::viewer::play::Game;
use crate::viewer::source::Stamp;
use crate::viewer::worker::{News, Notice, Reporter};
use crate::viewer::{Finished, Settings};
use crate::{Error, Result, Scene};

mod obey;

/// How often the scene's file is looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// A GPU's particles are fetched, for the pointer's sake, in at most one part in this many of the time.
const FETCH_RARITY: u32 = 20;
/// The plots show this many of the latest frames.
const PLOTTED: usize = 600;
/// The weight of a frame in the running mean of the stages' times.
const TIMING_WEIGHT: f64 = 0.1;

pub(in crate::viewer) struct Runner {
    settings: Settings,
    run: Run,
    game: Option<Game>,
    hand: Hand,
    /// The dials that the simulation does not hold itself.
    time_scale: f64,
    timing: bool,
    tracking: bool,
    turns: u64,
    steps_owed: u32,
    /// The file's stamp when it was last loaded and when it was last looked at, and the time of that look.
    watch: ([Stamp; 2], Instant),
    /// None if the simulation has changed since; otherwise with whether its crowd is of the same moment.
    sight: Option<(Arc<Sight>, bool)>,
    next_fetch: Instant,
    notices: Vec<Notice>,
    clock: Instant,
    pace: Pace,
    meter: Meter,
    ended: Instant,
    stage_times: [f64; 4],
}

impl Runner {
    pub fn new(scene: Scene, mut settings: Settings, gpu: &Gpu, game: Option<Game>) -> Result<Self> {
        settings.options.measure |= game.is_none();
        let (look, now) = (settings.look.clone().over(scene.look()), Instant::now());
        let run = Run::new(scene.into(), gpu, settings.options.clone(), look, game.is_none())?;
        Ok(Self {
            pace: Pace::new(run.simulation.world().frame_rate, 0.0),
            watch: ([settings.source.stamp(); 2], now),
            hand: Hand::default(),
            time_scale: 1.0,
            timing: false,
            tracking: settings.follow.is_some(),
            turns: 0,
            steps_owed: 0,
            sight: None,
            next_fetch: now,
            notices: Vec::new(),
            clock: now,
            meter: Meter::default(),
            ended: now,
            stage_times: [0.0; 4],
            settings,
            run,
            game,
        })
    }

    /// Runs until the last frame, or until `commands` is closed. Commands take effect between frames.
    pub fn run(
        mut self,
        commands: &Receiver<Command>,
        reporter: &Reporter,
        mailbox: &Mailbox,
        gate: &Gate,
    ) -> Result<Finished> {
        let first = self.run.simulation.frame();
        while self.settings.frames.is_none_or(|frames| self.run.simulation.frame().saturating_sub(first) < frames) {
            let mut batch =
                match commands.recv_timeout(Duration::from_secs_f64(self.wait().min(WATCH_INTERVAL.as_secs_f64()))) {
                    Ok(command) => vec![command],
                    Err(RecvTimeoutError::Timeout) => Vec::new(),
                    Err(RecvTimeoutError::Disconnected) => break,
                };
            batch.extend(commands.try_iter());
            // The CPU back end stays off the device, so the window can change its size in the middle of a frame.
            let on_device = self.run.twin.is_some() || self.run.simulation.backend() == crate::Backend::Gpu;
            let _inside =
                (on_device || batch.iter().any(|command| matches!(command, Command::Turn(_)))).then(|| gate.enter());
            let changed = self.obey_all(batch)? | self.reload_if_saved()? | self.advance()?;
            if changed && mailbox.post(self.post()?) {
                reporter.send(News::Simulated);
            }
            self.notices.drain(..).for_each(|notice| reporter.send(News::Notice(notice)));
        }
        let Run { scene, simulation, stepping, .. } = self.run;
        Ok(Finished { scene, simulation, stepping })
    }

    pub fn post(&mut self) -> Result<Post> {
        let began = Instant::now();
        let fetch = self.settings.paused || self.tracking || self.hand.is_busy() || began >= self.next_fetch;
        let sight = self.sight(fetch)?;
        if fetch {
            self.next_fetch = began + FETCH_RARITY * began.elapsed();
        }
        let counters = self.run.simulation.counters()?;
        let (run, simulation) = (&self.run, &self.run.simulation);
        let sample = |row: &crate::Measurement| Sample {
            time: row.time,
            kinetic: row.kinetic_energy,
            potential: row.potential_energy,
            pressure: row.pressure,
        };
        let status = Status {
            scene: run.scene.clone(),
            dials: self.dials(),
            turns: self.turns,
            frame: simulation.frame(),
            ended: self.ended,
            frame_rate: self.meter.rate(),
            count: simulation.latest_count(),
            substeps: simulation.substeps(),
            adapter: simulation.adapter().into(),
            broad_phase: simulation.broad_phase(),
            stage_times: self.stage_times,
            verdict: run.twin.as_ref().map(|twin| twin.verdict),
            replaying: run.is_replaying(),
            samples: run.log.range(run.log.len().saturating_sub(PLOTTED)..).map(sample).collect(),
            counters,
            sketch: self.game.as_ref().map(|game| game.sketch.clone()).unwrap_or_default(),
        };
        Ok((status, sight))
    }

    fn dials(&self) -> Dials {
        let simulation = &self.run.simulation;
        Dials {
            paused: self.settings.paused,
            time_scale: self.time_scale,
            gravity: simulation.gravity().into(),
            materials: simulation.world().materials.clone(),
            backend: simulation.backend(),
            broad_phase: self.run.options.broad_phase,
            checking: self.run.twin.is_some(),
            timing: self.timing,
            tracking: self.tracking,
            look: self.run.observer.look.clone(),
        }
    }

    fn sight(&mut self, fetch: bool) -> Result<Arc<Sight>> {
        let (sight, fetched) = match self.sight.take().filter(|&(_, fetched)| fetched || !fetch) {
            Some(known) => known,
            None => (self.run.observer.sight(&mut self.run.simulation, fetch)?, fetch),
        };
        Ok(self.sight.insert((sight, fetched)).0.clone())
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
        if !(due || self.settings.paused && self.hand.has_grip()) {
            return Ok(false);
        }
        if due {
            self.pace.begin_frame(self.now());
        }
        let sight = self.sight(self.hand.is_busy())?;
        self.sight = None;
        if let Some(game) = &mut self.game {
            game.play(&mut self.run.simulation)?;
        } else if let Err(error) = self.hand.act(&mut self.run, &sight, due) {
            self.hand = Hand::default();
            self.complain(error)?;
        }
        if due { self.step().map(|()| true) } else { Ok(true) }
    }

    fn step(&mut self) -> Result<()> {
        if self.timing {
            self.run.simulation.time_stages()?;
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
        for (stage, after) in self.run.simulation.profile().seconds.into_iter().enumerate() {
            let mean = &mut self.stage_times[stage];
            *mean += ((after - before[stage]).max(0.0) - *mean) * if *mean == 0.0 { 1.0 } else { TIMING_WEIGHT };
        }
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
