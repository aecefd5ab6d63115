//! Carom simulates colliding circles by the million, on a GPU or a CPU, with the same bits on both.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod formats;
mod gpu;
mod scene;
mod world;

pub use error::{Error, Result};
pub use scene::{Overrides, Scene};
pub use world::Particle;
