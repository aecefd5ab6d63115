//! A whole run at the end of a frame, apart from any back end.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::books::Books;
use super::load::Device;
use crate::engine::Outcome;
use crate::gpu::device::Gpu;
use crate::scene::view::Look;
use crate::scenery::bodies::Grip;
use crate::scenery::kinds::{Kind, Kinds};
use crate::steer::machines::{Drive, Machines};
use crate::steer::sleep::Drowsiness;
use crate::steer::{Steering, Survey};
use crate::world::World;
use crate::world::params::Params;
use crate::world::state::State;
use crate::world::things::Traits;
use crate::world::units::Units;
use crate::{Event, Options, Result, Scene};

/// A simulation at the end of a frame. One that is [restored](Simulation::restore) from it goes on with the same bits as
/// the original, on any back end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) run: Run,
    /// The contacts whose beginning has been reported, and whose end has not.
    pub(crate) contacts: Vec<Event>,
    /// Canonical: by id, with no empty slots.
    #[serde(skip)]
    pub(crate) state: State,
    /// If they were being counted, each particle's net crossings of the periodic sides. A simulation does not keep them.
    #[serde(skip)]
    pub(crate) images: Vec<[i32; 2]>,
}

/// The host's part of a simulation's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The scene's.
    pub name: String,
    pub look: Look,
    /// With no particles.
    pub world: Arc<World>,
    pub units: Units,
    pub kinds: Kinds,
    pub frame: u64,
    pub steering: Steering,
    /// None if the world may not sleep.
    pub drowsiness: Option<Drowsiness>,
    pub machines: Machines,
    /// The bodies that the library holds, and the motors that it has set, by obstacle.
    #[serde(default)]
    pub pulls: BTreeMap<usize, Drive>,
    #[serde(default)]
    pub motors: BTreeMap<usize, Option<f64>>,
    /// The contacts of bodies, as the state was last read.
    #[serde(default)]
    pub grips: Arc<[Grip]>,
    pub books: Books,
    /// The last [`LAG`](crate::steer::LAG) frames that have come back, oldest first. None before frame 0 has.
    pub reports: VecDeque<Report>,
    /// If any kind has a lifetime: each recent frame in which particles were born, and the first id after them.
    pub birthdays: VecDeque<(u64, u32)>,
}

/// A finished frame, and the totals as it left them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub outcome: Outcome,
    pub books: Books,
    /// Whether its tally has the sums that only measurements need.
    pub measured: bool,
}

impl Snapshot {
    /// A scene as loaded.
    pub(crate) fn of(scene: &Scene) -> Result<Self> {
        if let Some(snapshot) = scene.resumed() {
            return Ok(snapshot.clone());
        }
        let world = scene.world();
        let (units, mut kinds, mut state) = (Units::of(world), Kinds::of(world), State::default());
        let params = Params::of(world, &units);
        state.discs.reserve_exact(world.particles.len());
        state.bounds.reserve_exact(world.particles.len());
        let mut last = (Kind::plain(0), 0);
        for (id, particle) in world.particles.iter().enumerate() {
            let kind = Kind { material: Some(particle.material), traits: world.traits_of(id) };
            if kind != last.0 {
                last = (kind, kinds.intern(kind)?);
            }
            state.push(params.wrap(units.disc(particle, last.1)), id as u32);
        }
        let masses = world.range_of(|particle| particle.mass);
        let steering = Steering::new(
            Survey::of(world, &units, &params, &state.discs, masses),
            world.gravity / units.acceleration(),
        );
        let count = world.particles.len() as u32;
        let run = Run {
            name: scene.name().into(),
            look: scene.look().clone(),
            world: Arc::new(world.without_particles()),
            units,
            kinds,
            frame: 0,
            steering,
            drowsiness: world.sleep.then(Drowsiness::default),
            machines: Machines::default(),
            pulls: BTreeMap::new(),
            motors: BTreeMap::new(),
            grips: Arc::default(),
            books: Books { next_id: count, initial: count, ..Books::default() },
            reports: VecDeque::new(),
            birthdays: VecDeque::new(),
        };
        Ok(Self { run, contacts: Vec::new(), state, images: Vec::new() })
    }

    /// The number of frames that had been stepped.
    pub fn frame(&self) -> u64 {
        self.run.frame
    }

    /// Of the next frame, in m/s².
    pub(crate) fn gravity(&self) -> glam::DVec2 {
        self.run.steering.gravity * self.run.units.acceleration()
    }
}

impl Run {
    /// A lifetime in whole frames, and at least one.
    pub fn frames_of(&self, traits: &Traits) -> Option<u64> {
        traits.lifetime.map(|lifetime| ((lifetime * self.world.frame_rate).round() as u64).max(1))
    }

    pub fn lifetimes(&self) -> impl Iterator<Item = u64> {
        self.kinds.0.iter().filter_map(|kind| self.frames_of(&kind.traits))
    }
}

impl Simulation {
    /// Copies the whole run, to be saved, or restored later or on another back end.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let state = self.canonical_state()?;
        Ok(Snapshot { run: self.run.clone(), contacts: self.contacts()?, state, images: Vec::new() })
    }

    /// Goes on from a snapshot. The options need not be the original's.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn restore(snapshot: &Snapshot, options: Options) -> Result<Self> {
        let gpu = options.backend.open();
        Self::start(|| Ok(snapshot.clone()), options, gpu)
    }

    /// Goes on from a snapshot on a device, or with none on the CPU.
    pub(crate) fn restore_on(snapshot: Snapshot, options: Options, gpu: Option<Gpu>) -> Result<Self> {
        let mut simulation =
            Self::load(snapshot.run, snapshot.state, options, gpu.map(|gpu| Device::New(gpu.into())), None)?;
        simulation.open_books(&snapshot.contacts)?;
        Ok(simulation)
    }
}
