//! The dispatches of a substep and of the census. See `shaders/solve/`.

use wgpu::Buffer;

use super::recorder::Recorder;
use super::shaders::{CENSUS, GATHER, RESOLVE};
use super::storage::{Sides, Storage};
use super::workshop::{Kernel, Workshop};
use crate::Result;
use crate::cpu::gather::Candidate;
use crate::engine::Stage;
use crate::world::limits::MOST_MATERIALS;
use crate::world::params::Surface;

pub(crate) struct Solver {
    pub gather: Kernel,
    pub resolve: Kernel,
    census: Kernel,
    surfaces: Buffer,
    pub choices: Buffer,
    pub candidates: Buffer,
}

impl Solver {
    pub fn new(workshop: &Workshop, count: u32, materials: &[Surface]) -> Result<Self> {
        let surfaces = workshop.uniform("surfaces", (MOST_MATERIALS * size_of::<Surface>()) as u64);
        workshop.write(&surfaces, materials);
        let [gather] = workshop.kernels(GATHER, ["gather"])?;
        let [resolve] = workshop.kernels(RESOLVE, ["resolve"])?;
        let [census] = workshop.kernels(CENSUS, ["census"])?;
        Ok(Self {
            gather,
            resolve,
            census,
            surfaces,
            choices: workshop.storage("choices", 4 * u64::from(count))?,
            candidates: workshop.storage("candidates", size_of::<Candidate>() as u64 * u64::from(count))?,
        })
    }

    /// Runs the gather pass, the resolve pass or the census. They bind the same buffers.
    pub fn run(&self, recorder: &mut Recorder, stage: Stage, storage: &Storage, sides: Sides) {
        let kernel = match stage {
            Stage::Gather => &self.gather,
            Stage::Resolve => &self.resolve,
            _ => &self.census,
        };
        let buffers = [
            &self.surfaces,
            &storage.discs[sides.discs],
            &storage.discs[1 - sides.discs],
            &storage.bounds[sides.lists],
            &storage.starts[sides.lists],
            &storage.entries[sides.lists],
            &self.choices,
            &self.candidates,
        ];
        recorder.stage(stage as usize);
        recorder.run(kernel, &buffers, storage.count);
    }

    pub fn bytes(&self) -> u64 {
        self.choices.size() + self.candidates.size()
    }
}
