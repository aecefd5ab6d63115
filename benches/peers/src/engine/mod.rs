//! One adapter per engine. They only build, step and read back; timing and measuring are shared.

pub mod box2d;
pub mod carom;
pub mod rapier;

use ::carom::{Particle, Result};

/// The size of a typical body, in m. Both peers scale their tolerances by it, and assume 1 unless told.
const LENGTH_UNIT: f32 = 0.1;

/// A running simulation.
pub trait Engine {
    /// Advances by one frame, and returns when the work is done.
    fn step(&mut self) -> Result<()>;

    /// The particles that are still in the simulation.
    fn particles(&mut self) -> Result<Vec<Particle>>;
}

/// A particle of frame 0 in the state that a peer reports.
fn moved(start: &Particle, position: [f32; 2], velocity: [f32; 2], spin: f32) -> Particle {
    let mut particle = *start;
    particle.position = position.map(f64::from);
    particle.velocity = velocity.map(f64::from);
    particle.spin = spin.into();
    particle
}
