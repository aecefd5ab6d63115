//! Carom's CPU back end at its default settings, on rayon's global pool.

use carom::{Backend, Options, Particle, Result, Scene, Simulation};

use super::Engine;

pub fn start(scene: &Scene) -> Result<Simulation> {
    Simulation::new(scene, Options::default().backend(Backend::Cpu))
}

impl Engine for Simulation {
    fn step(&mut self) -> Result<()> {
        Simulation::step(self)?;
        self.finish()
    }

    fn particles(&mut self) -> Result<Vec<Particle>> {
        Simulation::particles(self)
    }
}
