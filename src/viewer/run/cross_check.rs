//! The cross-check: the other back end runs beside the displayed one, and their state hashes are compared.

use crate::backend::gpu::device::Gpu;
use crate::{Options, Result, Simulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum Verdict {
    /// No frame has run since checking began.
    Waiting,
    Agree,
    /// The first frame that differed.
    Differ(u64),
}

pub(super) struct CrossCheck {
    pub simulation: Simulation,
    pub verdict: Verdict,
}

impl CrossCheck {
    pub fn new(original: &mut Simulation, options: &Options, gpu: Option<Gpu>) -> Result<Self> {
        let simulation = Simulation::restore_on(original.snapshot()?, options.clone(), gpu)?;
        Ok(Self { simulation, verdict: Verdict::Waiting })
    }

    /// Call this after every frame of the original.
    pub fn follow(&mut self, original: &mut Simulation) -> Result<()> {
        if !matches!(self.verdict, Verdict::Differ(_)) {
            self.simulation.step()?;
            let same = self.simulation.hash()? == original.hash()?;
            self.verdict = if same { Verdict::Agree } else { Verdict::Differ(original.frame()) };
            self.simulation.take_measurements();
        }
        Ok(())
    }
}
