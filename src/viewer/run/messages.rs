//! What passes between the window and the runner.

use std::sync::{Arc, Mutex, PoisonError};

use glam::DVec2;
use web_time::Instant;

use super::{Grab, PoseDelta, Tie, Verdict};
use crate::geometry::tree::Corners;
use crate::render::RenderState;
use crate::viewer::source::Source;
use crate::viewer::{Key, Sketch};
use crate::world::Material;
use crate::world::look::Look;
use crate::{Backend, BroadPhase, Scene};

/// What the user asks of the simulation.
#[derive(Clone, Debug)]
pub(in crate::viewer) enum Command {
    /// The controls before and after the user's change.
    SetControls(Box<[Controls; 2]>),
    /// Runs one frame, while paused.
    Step,
    Reset,
    Rewind,
    Open(Source),
    /// Loads the scene again with this many particles.
    Count(usize),
    /// Multiplies every speed, about any mean flow.
    Heat(f64),
    /// Starts a grab, or moves it.
    Hold(Grab),
    /// An obstacle's index, a change to its drag target, and whether it is still held.
    Carry(usize, PoseDelta, bool),
    Release,
    Watch(Watch),
    /// A chain, and its thickness in m.
    AddWall(Vec<DVec2>, f64),
    /// A square body that fits in this circle.
    AddBody(DVec2, f64),
    RemoveObstacle(usize),
    Tie(Tie),
    /// A straight stroke, and how near a pin must be to it, in m.
    Cut([DVec2; 2], f64),
    Save(SaveKind),
    /// For a game: a key goes down or up, or the pointer moves.
    Key(Key, bool),
    Point(DVec2),
}

/// What the user is looking at, whose particles the window needs on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::viewer) struct Watch {
    /// Where the pointer hovers, and how far it reaches, in m.
    pub pointer: Option<(DVec2, f64)>,
    /// A particle's id, and an obstacle's index.
    pub followed: Option<u32>,
    pub selected: Option<usize>,
    /// The id of a particle that is being tied.
    pub tied: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::viewer) enum SaveKind {
    Log,
    Scene,
    Checkpoint,
}

/// The settings that can be changed while a scene runs.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::viewer) struct Controls {
    pub paused: bool,
    /// Simulated seconds per second, if the machine keeps up.
    pub time_scale: f64,
    /// In m/s².
    pub gravity: DVec2,
    pub materials: Vec<Material>,
    pub backend: Backend,
    pub broad_phase: BroadPhase,
    pub checking: bool,
    /// Whether stages are timed, which slows a GPU.
    pub timing: bool,
    pub look: Look,
}

/// One frame of the plots, in SI units.
#[derive(Clone, Copy, Debug)]
pub(in crate::viewer) struct Sample {
    pub time: f64,
    pub kinetic: f64,
    /// With the energy in any springs.
    pub potential: f64,
    pub pressure: f64,
}

/// The simulation's state, apart from what is drawn.
#[derive(Clone)]
pub(in crate::viewer) struct Status {
    pub scene: Arc<Scene>,
    pub controls: Controls,
    /// How many [`Command::SetControls`] the runner has handled.
    pub control_changes: u64,
    pub frame: u64,
    /// When that frame ended.
    pub ended: Instant,
    /// The recent rate in frames per second; none until it has been measured.
    pub frame_rate: Option<f64>,
    pub count: usize,
    pub substeps: u32,
    /// The one thing, if any, that sets them.
    pub bottleneck: Option<String>,
    /// The adapter's name, and the broad phase in use.
    pub adapter: String,
    pub broad_phase: BroadPhase,
    /// The recent mean time per frame in each stage, in s.
    pub stage_times: [f64; 4],
    pub verdict: Option<Verdict>,
    pub replaying: bool,
    /// Whether the pointer holds a particle that has links, which does not move while paused.
    pub holds_linked: bool,
    pub samples: Vec<Sample>,
    pub counters: Vec<(String, i64)>,
    /// A box whose particles are all in focus, in m.
    pub in_focus: Corners,
    /// What a game has drawn.
    pub sketch: Sketch,
}

pub(in crate::viewer) type Update = (Status, Arc<RenderState>);

/// Holds the newest update until the window takes it. An update that is not taken in time is replaced.
#[derive(Clone, Default)]
pub(in crate::viewer) struct Mailbox(Arc<Mutex<Option<Update>>>);

impl Mailbox {
    pub fn take(&self) -> Option<Update> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Returns whether the box was empty, so that the window needs waking.
    pub(super) fn put(&self, update: Update) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).replace(update).is_none()
    }
}
