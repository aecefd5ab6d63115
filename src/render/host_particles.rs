//! Copies of particles on the host, which stay as they are while the simulation moves on.

use crate::layout::particle::{Bound, Disc};
use crate::{Result, Simulation};

/// Slot by slot. Some slots are empty.
#[derive(Debug, Default)]
pub(crate) struct HostParticles {
    pub discs: Vec<Disc>,
    pub bounds: Vec<Bound>,
    /// Their own colours, or nothing. See [`COLOUR`](crate::layout::columns::COLOUR).
    pub colours: Vec<u32>,
}

impl HostParticles {
    /// Every particle. No frame may be queued.
    pub fn all(simulation: &Simulation) -> Result<Self> {
        let (discs, bounds) = simulation.read_slots()?;
        Ok(Self { discs: discs.into(), bounds: bounds.into(), colours: simulation.read_colours()? })
    }

    /// Those that are in a simulation's random sample, in order of id.
    pub fn sample(&self, simulation: &Simulation) -> Self {
        let slots = self.discs.iter().copied().zip(self.bounds.iter().copied());
        let mut sampled: Vec<_> =
            slots.filter(|(disc, bound)| !disc.is_gone() && simulation.is_in_sample(bound.id)).collect();
        sampled.sort_unstable_by_key(|(_, bound)| bound.id);
        let (discs, bounds) = sampled.into_iter().unzip();
        Self { discs, bounds, colours: Vec::new() }
    }

    /// Each particle, with its id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Disc)> + Clone {
        self.bounds.iter().map(|bound| bound.id).zip(&self.discs).filter(|(_, disc)| !disc.is_gone())
    }
}
