//! The facade over both back ends.

mod inspect;

use std::collections::VecDeque;

use glam::DVec2;

pub(crate) use self::inspect::Picture;
use crate::broad::Choice;
use crate::cpu::CpuEngine;
use crate::engine::{Frame, Outcome};
use crate::gpu::GpuEngine;
use crate::gpu::device::{self, Gpu};
use crate::start::Start;
use crate::steer::sleep::{Drowsiness, is_calm};
use crate::steer::{LAG, Steering};
use crate::world::limits::MOST_SUBSTEPS;
use crate::world::params::Params;
use crate::world::state::State;
use crate::world::tally::Counter;
use crate::world::units::Units;
use crate::world::view::View;
use crate::{Backend, BroadPhase, Error, Measurement, Options, Particle, Result, Scene};

enum Engine {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}

/// A running scene.
///
/// On a GPU, [`step`](Self::step) only queues work. The methods that read the state wait for it first.
pub struct Simulation {
    engine: Engine,
    adapter: String,
    broad_phase: Choice,
    units: Units,
    steering: Steering,
    /// None if the world may not sleep.
    drowsiness: Option<Drowsiness>,
    frame: u64,
    orders: Frame,
    /// The substeps of each frame whose outcome has yet to come back, oldest first.
    in_flight: VecDeque<u32>,
    /// The outcomes of the last [`LAG`] frames that have come back, oldest first.
    outcomes: VecDeque<Outcome>,
    measurements: Vec<Measurement>,
    delayed: u64,
    capped: u64,
    /// Whether a frame has failed, which can leave the state half made.
    broken: bool,
}

/// What a simulation on this device, or with none on the CPU, runs on.
pub(crate) fn describe(gpu: Option<&Gpu>) -> String {
    let threads = rayon::current_num_threads();
    let cpu = || format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" });
    gpu.map_or_else(cpu, |gpu| device::describe(&gpu.info))
}

impl Simulation {
    /// Starts a scene at frame 0.
    ///
    /// # Errors
    /// [`Error::Device`] if a GPU is demanded and there is none, or if the one chosen is too small.
    pub fn new(scene: &Scene, options: Options) -> Result<Self> {
        let gpu = options.backend.open()?;
        Self::on(scene, options, gpu)
    }

    /// Starts a scene on a device, or with none on the CPU.
    pub(crate) fn on(scene: &Scene, options: Options, gpu: Option<Gpu>) -> Result<Self> {
        Self::from_start(Start::of(scene, options.measure), options.broad_phase, gpu)
    }

    pub(crate) fn from_start(start: Start, broad_phase: BroadPhase, gpu: Option<Gpu>) -> Result<Self> {
        let Start { units, state, surfaces, steering, frame, may_sleep } = start;
        let adapter = describe(gpu.as_ref());
        let broad_phase = frame.plan.broad_phase(broad_phase, &frame.params, &state.discs);
        let strategy = broad_phase.strategy;
        let engine = match gpu {
            Some(gpu) => Engine::Gpu(Box::new(GpuEngine::new(gpu, &state, &surfaces, &frame, strategy)?)),
            None => Engine::Cpu(Box::new(CpuEngine::new(state, surfaces, strategy.on_cpu()))),
        };
        let mut simulation = Self {
            engine,
            adapter,
            broad_phase,
            units,
            steering,
            drowsiness: may_sleep.then(Drowsiness::default),
            frame: 0,
            orders: frame,
            in_flight: VecDeque::new(),
            outcomes: VecDeque::new(),
            measurements: Vec::new(),
            delayed: 0,
            capped: 0,
            broken: false,
        };
        simulation.submit(&frame)?;
        simulation.finish()?;
        Ok(simulation)
    }

    /// Advances by one frame of simulated time.
    ///
    /// # Errors
    /// [`Error::Device`] if the device is lost or runs out of room; [`Error::Input`] if the particles crowd together
    /// past the limit on pairs. The simulation cannot go on after either.
    pub fn step(&mut self) -> Result<()> {
        self.collect_until(LAG as usize - 1)?;
        let asleep = self.is_asleep()?;
        self.frame += 1;
        if asleep {
            // Nothing moves, so the last frame's forces and measurements still hold.
            self.orders.params.substeps = 0;
            self.record(0, self.outcomes[self.outcomes.len() - 1].clone());
            return Ok(());
        }
        let frame = self.steering.frame(self.frame, &self.outcomes[self.lagged()]);
        self.submit(&frame)
    }

    /// The index of the outcome that steers the next frame.
    fn lagged(&self) -> usize {
        let too_new = LAG as usize - 1 - self.in_flight.len();
        (self.outcomes.len() - 1).saturating_sub(too_new)
    }

    fn is_asleep(&mut self) -> Result<bool> {
        let (tally, still_speed) = (&self.outcomes[self.lagged()].tally, self.steering.params.still_speed);
        if !self.drowsiness.as_mut().is_some_and(|drowsiness| drowsiness.observe(tally, still_speed)) {
            return Ok(false);
        }
        // The frame in flight may have started something.
        self.finish()?;
        Ok(is_calm(self.latest_tally(), still_speed))
    }

    /// Waits until every queued frame is done.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn finish(&mut self) -> Result<()> {
        self.collect_until(0)
    }

    fn submit(&mut self, frame: &Frame) -> Result<()> {
        self.orders = *frame;
        match &mut self.engine {
            Engine::Cpu(cpu) => {
                let outcome = cpu.run(frame).inspect_err(|_| self.broken = true)?;
                self.record(frame.params.substeps, outcome);
            }
            Engine::Gpu(gpu) => {
                gpu.submit(frame).inspect_err(|_| self.broken = true)?;
                self.in_flight.push_back(frame.params.substeps);
            }
        }
        Ok(())
    }

    fn collect_until(&mut self, left_in_flight: usize) -> Result<()> {
        if self.broken {
            return Err(Error::Input("this simulation has already failed, and cannot be stepped or read".into()));
        }
        while self.in_flight.len() > left_in_flight
            && let Engine::Gpu(gpu) = &mut self.engine
        {
            let outcome = gpu.collect().inspect_err(|_| self.broken = true)?;
            let substeps = self.in_flight.pop_front().unwrap_or(0);
            self.record(substeps, outcome);
        }
        Ok(())
    }

    fn record(&mut self, substeps: u32, outcome: Outcome) {
        let tally = &outcome.tally;
        self.delayed += tally.get(Counter::Delayed);
        self.capped += tally.get(Counter::Capped);
        if self.steering.params.measure != 0 {
            let (frame, survey) = (self.frame - self.in_flight.len() as u64, &self.steering.survey);
            let before = self.outcomes.back().map_or(tally, |outcome| &outcome.tally);
            self.measurements.push(Measurement::new(frame, substeps, tally, before, survey, &self.units));
        }
        self.outcomes.push_back(outcome);
        if self.outcomes.len() > LAG as usize {
            self.outcomes.pop_front();
        }
    }

    /// Waits, and hands the state to `read`.
    fn read<T>(&mut self, read: impl FnOnce(View, &Params) -> T) -> Result<T> {
        self.finish()?;
        Ok(match &self.engine {
            Engine::Cpu(cpu) => read(cpu.view(), &self.steering.params),
            Engine::Gpu(gpu) => read(gpu.read_state()?.view(), &self.steering.params),
        })
    }

    /// The particles that are in the world, in order of id.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn particles(&mut self) -> Result<Vec<Particle>> {
        let units = self.units;
        self.read(|state, _| {
            let discs = state.slots().into_iter().map(|slot| &state.discs[slot as usize]).enumerate();
            discs.filter(|(_, disc)| !disc.is_gone()).map(|(id, disc)| units.particle(id, disc)).collect()
        })
    }

    /// The ids of every pair of particles that touch, the lower id first, sorted.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn pairs(&mut self) -> Result<Vec<[u64; 2]>> {
        self.read(|state, params| state.touching(params))
    }

    /// A hash of every particle and contact. It is the same on every back end, broad phase and thread count.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hash(&mut self) -> Result<String> {
        self.read(|state, params| state.hash(params))
    }

    pub(crate) fn canonical_state(&mut self) -> Result<State> {
        self.read(|state, params| state.canonical(params))
    }

    /// How many particles are in the world.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn count(&mut self) -> Result<usize> {
        self.finish()?;
        Ok(self.latest_count())
    }

    /// The measurements of the frames that have finished since the last call, from frame 0 on. It never waits; call
    /// [`finish`](Self::finish) first to get them all. There are none without [`Options::measure`].
    pub fn take_measurements(&mut self) -> Vec<Measurement> {
        std::mem::take(&mut self.measurements)
    }

    /// The number of frames stepped.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Simulated time, in s.
    pub fn time(&self) -> f64 {
        self.frame as f64 * self.steering.survey.frame_time * self.units.time
    }

    /// The substeps of the latest frame: none at frame 0, or while the world sleeps.
    pub fn substeps(&self) -> u32 {
        self.orders.params.substeps
    }

    /// The total of [`Measurement::delayed`] over the finished frames. More substeps lower it.
    pub fn delayed(&self) -> u64 {
        self.delayed
    }

    /// The total of [`Measurement::capped`] over the finished frames.
    pub fn capped(&self) -> u64 {
        self.capped
    }

    /// The gravity of the next frame, in m/s².
    pub fn gravity(&self) -> [f64; 2] {
        (self.steering.gravity * self.units.acceleration()).into()
    }

    /// Sets gravity, in m/s², from the next frame on. A change wakes a sleeping world.
    ///
    /// # Errors
    /// [`Error::Input`] if it is not finite, or would take a particle past the speed limit within a frame.
    pub fn set_gravity(&mut self, gravity: [f64; 2]) -> Result<()> {
        let (survey, unit) = (&self.steering.survey, self.units.acceleration());
        let most = survey.longest_travel * f64::from(MOST_SUBSTEPS) / (survey.frame_time * survey.frame_time) * unit;
        let gravity = DVec2::from(gravity);
        if !gravity.is_finite() || gravity.length() > most {
            return Err(Error::Input(format!("gravity {gravity} must be finite and at most {most:.3e} m/s²")));
        }
        if self.steering.gravity != gravity / unit {
            self.steering.gravity = gravity / unit;
            self.drowsiness = self.drowsiness.take().map(|_| Drowsiness::default());
        }
        Ok(())
    }

    /// [`Backend::Gpu`] or [`Backend::Cpu`].
    pub fn backend(&self) -> Backend {
        match self.engine {
            Engine::Cpu(_) => Backend::Cpu,
            Engine::Gpu(_) => Backend::Gpu,
        }
    }

    /// The broad phase in use, which is never [`BroadPhase::Auto`].
    pub fn broad_phase(&self) -> BroadPhase {
        self.broad_phase.strategy
    }

    /// Why that broad phase is used, for people to read.
    pub fn broad_phase_reason(&self) -> &str {
        &self.broad_phase.reason
    }

    /// What it runs on, for people to read. A software adapter is named as such.
    pub fn adapter(&self) -> &str {
        &self.adapter
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("adapter", &self.adapter).field("frame", &self.frame).finish_non_exhaustive()
    }
}
