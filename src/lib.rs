//! Carom simulates colliding circles by the million, on a GPU or a CPU, with the same bits on both.

mod error;
mod gpu;
mod world;

pub use error::{Error, Result};
pub use world::Particle;
