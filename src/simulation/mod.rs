//! [`Simulation`]: the public interface to a run, on either back end.

mod added_links;
mod additions;
mod bodies;
mod contacts;
mod costs;
mod describe;
mod edit;
mod edit_things;
mod embed;
mod event_log;
mod field_sampler;
mod focus;
mod forces;
mod handles;
mod inspect;
mod joints;
mod later;
mod link_states;
mod links;
mod load;
mod mark;
mod measure;
mod measure_particles;
mod nearest;
mod obstacles;
mod open;
pub(crate) mod options;
mod order;
mod particle_edits;
mod particles;
mod query;
mod rays;
#[cfg(feature = "files")]
mod recorder;
mod regions;
mod renumber;
mod rest;
mod shapes;
mod snapshot;
mod steering;
mod step;
mod traits;
mod unwrap;

use std::collections::VecDeque;
use std::sync::Arc;

pub use self::bodies::RigidBody;
pub use self::costs::Costs;
pub use self::describe::Fault;
pub use self::embed::ParticleBinding;
use self::event_log::EventLog;
pub use self::field_sampler::FieldSampler;
pub(crate) use self::focus::Focus;
pub use self::handles::{BodyId, EmitterId, SensorId, SinkId};
pub use self::joints::{Joint, JointId};
use self::later::Questions;
pub use self::later::{Later, Pending};
pub(crate) use self::mark::Mark;
pub use self::nearest::Nearest;
pub use self::query::QueryFilter;
pub use self::rays::RayHit;
#[cfg(feature = "files")]
pub use self::recorder::{Outputs, Recorder};
pub use self::rest::RestWatch;
pub use self::unwrap::Unwrapper;
use crate::backend::broad::Choice;
use crate::backend::cpu::primitive::Colliders;
use crate::backend::cpu::reading::Reading;
use crate::backend::gpu::device::Gpu;
use crate::checkpoint::Snapshot;
use crate::planner::Steps;
use crate::planner::frame::FrameInput;
use crate::planner::run::Run;
use crate::planner::spawns::Spawner;
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::tables::links::LinkTables;
use crate::world::view::slots_by_id;
use crate::{Backend, BroadPhase, Error, Measurement, Options, Particle, Result, Scene, backend};

/// A running scene.
///
/// On a GPU, [`step`](Self::step) only queues work. The methods that read the state wait for it first.
pub struct Simulation {
    backend: Box<dyn backend::Backend>,
    adapter: String,
    /// Why it is on the CPU, if a GPU was tried and failed.
    fallback: Option<String>,
    broad_phase: Choice,
    options: Options,
    run: Run,
    tables: Arc<SceneTables>,
    links: Arc<LinkTables>,
    spawner: Arc<Spawner>,
    frame_input: FrameInput,
    /// The steps of each frame that has been submitted and not yet collected, oldest first.
    in_flight: VecDeque<Steps>,
    /// An upper bound on the slots used since the lists were last built. A new particle needs one of the others.
    listed: u64,
    /// An upper bound on the particles spawned in the latest frame.
    max_spawns: u64,
    /// If particles have been edited since the lists were built: how many of them took new slots.
    unlisted: Option<u64>,
    measurements: Vec<Measurement>,
    questions: Questions,
    /// None if events are off.
    event_log: Option<EventLog>,
    /// Whether a frame has failed, which can leave the state half written.
    broken: bool,
}

impl Simulation {
    /// Starts a scene at frame 0.
    ///
    /// # Errors
    /// [`Error::Device`] if a GPU is demanded and there is none, or it fails or is too small. With [`Backend::Auto`]
    /// the CPU runs the scene instead, and [`fallback`](Self::fallback) says why.
    pub fn new(scene: &Scene, options: Options) -> Result<Self> {
        let gpu = options.backend.open();
        Self::start(|| Snapshot::of(scene), options, gpu)
    }

    /// Starts again with a scene, which may be another, on the same device and with the same options.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and the simulation then stays as it was.
    pub fn restart(&mut self, scene: &Scene) -> Result<()> {
        let gpu = self.gpu().map(|gpu| gpu.context.gpu.for_another());
        let fallback = self.fallback.clone();
        *self = match gpu {
            // A program that lent its device needs the particles there.
            Some(gpu) if gpu.is_borrowed => Self::on(scene, self.options.clone(), Some(gpu))?,
            gpu => Self::start(|| Snapshot::of(scene), self.options.clone(), Ok(gpu))?,
        };
        self.fallback = self.fallback.take().or(fallback);
        Ok(())
    }

    /// Starts on the device opened for `options`, or with none on the CPU. [`Backend::Auto`] falls back to the CPU if
    /// the device did not open or cannot run the scene. `snapshot` is then called again, which saves keeping a copy.
    pub(crate) fn start(
        snapshot: impl Fn() -> Result<Snapshot>,
        options: Options,
        gpu: Result<Option<Gpu>>,
    ) -> Result<Self> {
        let on = |gpu| Self::restore_on(snapshot()?, options.clone(), gpu);
        let started = gpu.and_then(|gpu| gpu.map_or_else(|| on(None), |gpu| gpu.catching(|| on(Some(gpu.clone())))));
        match started {
            Err(Error::Device(cause)) if options.backend == Backend::Auto => {
                let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
                Ok(Self { fallback: Some(format!("running on the CPU, because the GPU failed: {cause}")), ..on(None)? })
            }
            started => started,
        }
    }

    /// Starts a scene on a device, or with none on the CPU.
    pub(crate) fn on(scene: &Scene, options: Options, gpu: Option<Gpu>) -> Result<Self> {
        Self::restore_on(Snapshot::of(scene)?, options, gpu)
    }

    /// Waits for every queued frame, and passes the state to `read`.
    pub(crate) fn read<T>(&mut self, read: impl FnOnce(Reading) -> T) -> Result<T> {
        self.finish()?;
        self.refresh_lists()?;
        self.run.body_contacts = self.backend.read_body_contacts()?.into();
        let totals = &self.run.totals;
        let colliders = Colliders::after(&self.frame_input, &self.tables, totals);
        let (params, body_contacts) = (&self.run.planner.params, &self.run.body_contacts[..]);
        let (mut read, mut value) = (Some(read), None);
        self.backend.read_state(&mut |view| {
            value = read.take().map(|read| read(Reading { view, params, colliders, body_contacts }))
        })?;
        Ok(value.expect("a back end hands its state over once"))
    }

    /// The particles that are in the world, in order of id.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn particles(&mut self) -> Result<Vec<Particle>> {
        self.map_particles(|particle| particle)
    }

    /// Chosen columns of every particle, in order of id: `map_particles(|it| it.position)` gives only the positions.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn map_particles<T>(&mut self, mut pick: impl FnMut(Particle) -> T) -> Result<Vec<T>> {
        self.finish()?;
        let (discs, bounds) = self.read_slots()?;
        let slots = slots_by_id(&discs, &bounds).into_iter().map(|slot| slot as usize);
        Ok(slots.map(|slot| pick(self.particle(&discs[slot], bounds[slot].id))).collect())
    }

    /// The ids of the particles that are in the world, ascending. It reads no particle unless some have been removed.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn ids(&mut self) -> Result<Vec<u64>> {
        let count = self.count()? as u64;
        if count == u64::from(self.run.totals.next_id) {
            Ok((0..count).collect())
        } else {
            self.map_particles(|it| it.id)
        }
    }

    /// The ids of every pair of particles that touch, the lower id first, sorted.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn pairs(&mut self) -> Result<Vec<[u64; 2]>> {
        self.read(|reading| reading.touching())
    }

    /// A hash of every particle, body, contact and link. It is the same on every back end, broad phase and thread count.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn hash(&mut self) -> Result<String> {
        self.finish()?;
        let next_id = self.run.totals.next_id;
        self.read(|reading| format!("{:016x}", reading.hash(next_id)))
    }

    pub(crate) fn canonical_state(&mut self) -> Result<State> {
        self.read(|reading| reading.canonical())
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
        self.run.frame
    }

    /// Simulated time, in s.
    pub fn time(&self) -> f64 {
        self.run.frame as f64 * self.run.planner.scene_stats.frame_time * self.run.units.time
    }

    /// The substeps of the latest frame: none at frame 0, or while the world sleeps.
    pub fn substeps(&self) -> u32 {
        self.frame_input.params.substeps
    }

    /// A note for people to read, if one thing, such as a speck, a bullet or a machine, made the latest frame take at
    /// least twice the substeps that the rest of the world needs. It names that thing.
    pub fn bottleneck(&self) -> Option<String> {
        let latest = self.run.planner.bottlenecks.latest.filter(|_| self.substeps() > 0);
        latest.map(|bottleneck| bottleneck.describe(&self.run.world, &self.run.units))
    }

    /// As [`bottleneck`](Self::bottleneck), for the frame so far to which one added the most substeps.
    pub fn worst_bottleneck(&self) -> Option<String> {
        self.run.planner.bottlenecks.worst.map(|bottleneck| bottleneck.describe(&self.run.world, &self.run.units))
    }

    /// The total of [`Measurement::delayed`] over the finished frames. More substeps lower it.
    pub fn delayed(&self) -> u64 {
        self.run.totals.delayed
    }

    /// The total of [`Measurement::capped`] over the finished frames.
    pub fn capped(&self) -> u64 {
        self.run.totals.capped
    }

    /// The total of [`Measurement::crushed`] over the finished frames.
    pub fn crushed(&self) -> u64 {
        self.run.totals.crushed
    }

    /// How many bounces off the world's walls raised no event. That happens only when a particle hits two walls in one
    /// substep, in a scene with no obstacle and no rule. More substeps lower it.
    pub fn unreported(&self) -> u64 {
        self.run.totals.unreported
    }

    /// A warning for people to read, if the mean overlap of resting contacts has stayed far over `world.max_overlap` in
    /// the finished frames. It gives the worst such overlap, and its cause. A rigid link or joint that stays far more
    /// stretched than that is reported too.
    pub fn overlap_warning(&self) -> Option<String> {
        self.run.overlap_watch.worst.map(|excess| excess.to_string())
    }

    /// [`Backend::Gpu`] or [`Backend::Cpu`].
    pub fn backend(&self) -> Backend {
        if self.gpu().is_some() { Backend::Gpu } else { Backend::Cpu }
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

    /// A warning for people to read, if [`Backend::Auto`] found a GPU that would not open, compile the kernels or hold
    /// the scene, and took the CPU instead.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Simulation>();
};

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("adapter", &self.adapter).field("frame", &self.run.frame).finish_non_exhaustive()
    }
}

/// What a simulation on this device, or with none on the CPU, would run on.
pub(crate) fn describe(gpu: Option<&Gpu>) -> String {
    gpu.map_or_else(backend::cpu::describe, |gpu| backend::gpu::device::describe(&gpu.info))
}
