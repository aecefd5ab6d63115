//! Writes particles as CSV: one state, or a trajectory.

use std::path::Path;

use serde::Serialize;

use super::csv_file::CsvFile;
use crate::{Particle, Result};

const COLUMNS: [&str; 10] = ["frame", "id", "x", "y", "vx", "vy", "spin", "radius", "mass", "material"];

pub(crate) struct StateFile {
    file: CsvFile,
    is_trajectory: bool,
}

impl StateFile {
    /// A trajectory has a first column, `frame`.
    pub fn create(path: &Path, is_trajectory: bool) -> Result<Self> {
        let columns = &COLUMNS[usize::from(!is_trajectory)..];
        Ok(Self { file: CsvFile::create(path, columns)?, is_trajectory })
    }

    pub fn write(&mut self, frame: u64, particles: &[Particle], material_names: &[&str]) -> Result<()> {
        particles.iter().try_for_each(|particle| {
            let &Particle { id, position, velocity, spin, radius, mass, material } = particle;
            // The solver keeps spin times radius, which an import recovers exactly only from every digit of both.
            let radius = if spin == 0.0 { Number::short(radius) } else { Number::Double(radius) };
            let (velocity, mass) = (velocity.map(Number::short), Number::short(mass));
            let row = (id, position, velocity, spin, radius, mass, material_names[material]);
            if self.is_trajectory { self.file.write((frame, row)) } else { self.file.write(row) }
        })
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Single(f32),
    Double(f64),
}

impl Number {
    /// What the solver holds as f32 is written with the digits that f32 needs: 0.05, not 0.05000000074505806.
    fn short(value: f64) -> Self {
        let single = value as f32;
        if single.is_normal() && f64::from(single) == value { Self::Single(single) } else { Self::Double(value) }
    }
}
