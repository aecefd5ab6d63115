//! Carom simulates colliding circles by the million, on a GPU or a CPU, with the same bits on both.

#[cfg(feature = "cli")]
pub mod bench;
mod broad;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod cpu;
mod engine;
mod error;
mod formats;
mod gpu;
#[cfg(feature = "cli")]
mod lab;
mod measurement;
mod options;
#[cfg(feature = "cli")]
mod render;
mod scene;
mod simulation;
mod start;
mod steer;
#[cfg(feature = "viewer")]
mod viewer;
mod world;

pub use broad::BroadPhase;
pub use error::{Error, Result};
pub use measurement::{Measurement, SpeedBin};
pub use options::{Backend, Options};
pub use scene::{Overrides, Scene};
pub use simulation::Simulation;
pub use world::Particle;
