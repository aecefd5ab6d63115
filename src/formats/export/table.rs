//! Writes CSV.

use std::path::Path;

use super::number::Number;
use super::{FrameFile, Layout, Still};
use crate::formats::csv_file::CsvFile;
use crate::{Particle, Result};

const COLUMNS: [&str; 12] = ["frame", "id", "x", "y", "vx", "vy", "spin", "radius", "mass", "material", "xu", "yu"];

pub(super) struct ParticleTable {
    file: CsvFile,
    is_trajectory: bool,
}

impl ParticleTable {
    pub fn create(path: &Path, Layout { is_trajectory, is_unwrapped }: Layout) -> Result<Self> {
        let columns = &COLUMNS[usize::from(!is_trajectory)..COLUMNS.len() - 2 * usize::from(!is_unwrapped)];
        Ok(Self { file: CsvFile::create(path, columns)?, is_trajectory })
    }
}

impl FrameFile for ParticleTable {
    fn write(&mut self, still: &Still) -> Result<()> {
        let frame = self.is_trajectory.then_some(still.frame);
        still.particles.iter().enumerate().try_for_each(|(index, particle)| {
            let &Particle { id, position, velocity, spin, mass, material, .. } = particle;
            let (velocity, radius, mass) = (velocity.map(Number::short), Number::radius(particle), Number::short(mass));
            let row = (id, position, velocity, spin, radius, mass, still.materials[material]);
            // An empty slice makes no cell, where `None` would make an empty one.
            self.file.write((frame.as_slice(), row, still.unwrapped(index).as_slice()))
        })
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.file.commit()
    }
}
