//! Carom simulates colliding circles by the million, on a GPU or a CPU, with the same bits on both.
//!
//! Load a [`Scene`], start a [`Simulation`] of it, step it and read it:
//!
//! ```
//! use carom::{Options, Scene, Simulation};
//!
//! let scene = Scene::from_toml("world.size = [4, 3]\nfill = [{ count = 500, radius = 0.05 }]")?;
//! let mut simulation = Simulation::new(&scene, Options::default())?;
//! for _ in 0..120 {
//!     simulation.step()?;
//! }
//! assert!(simulation.particles()?.iter().all(|particle| particle.position[1] < 1.5));
//! # Ok::<(), carom::Error>(())
//! ```

// The commands and the window use parts of the core that the library alone does not. The full build finds dead code.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

mod backend;
#[cfg(feature = "cli")]
pub mod bench;
#[cfg(all(feature = "browser", target_arch = "wasm32"))]
#[doc(hidden)]
pub mod browser;
mod checkpoint;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod common;
mod formats;
mod geometry;
#[cfg(any(feature = "cli", all(feature = "browser", target_arch = "wasm32")))]
mod lab;
mod layout;
mod math;
mod planner;
#[cfg(feature = "render")]
mod render;
mod scene;
mod simulation;
#[cfg(any(feature = "viewer", all(feature = "browser", target_arch = "wasm32")))]
mod viewer;
mod world;

pub use backend::broad::BroadPhase;
pub use checkpoint::Snapshot;
pub use common::error::{Error, Result};
pub use formats::{FieldCell, Fields, ParticleMeasurement};
#[cfg(feature = "files")]
pub use formats::{export::FieldFile, log::Column};
pub use geometry::{Facet, Pose, Shape};
#[cfg(feature = "cli")]
pub use render::film::Film;
#[cfg(feature = "render")]
pub use render::{OffscreenRenderer, Renderer};
pub use scene::{Keys, Overrides, Scene, Setting};
pub use simulation::options::{Backend, Options};
pub use simulation::{
    BodyId, Costs, EmitterId, Fault, FieldSampler, Joint, JointId, Later, Nearest, ParticleBinding, Pending,
    QueryFilter, RayHit, RestWatch, RigidBody, SensorId, Simulation, SinkId, Unwrapper,
};
#[cfg(feature = "files")]
pub use simulation::{Outputs, Recorder};
#[cfg(feature = "viewer")]
pub use viewer::play;
/// The version of wgpu that [`Simulation::on_device`] takes.
pub use wgpu;
pub use world::Particle;
pub use world::event::{ContactForce, Event, EventFilter, EventKind, Party, Side};
pub use world::joints::JointKind;
pub use world::links::{Link, LinkEnd, LinkForce, LinkKind};
pub use world::measurement::{Measurement, ObstacleMeasurement, SpeedBin};
pub use world::things::Traits;
