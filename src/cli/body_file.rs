//! Writes the state of the rigid bodies as CSV.

use std::path::Path;

use crate::formats::csv_file::CsvFile;
use crate::{Party, Result, Simulation};

pub(crate) struct BodyFile(CsvFile);

impl BodyFile {
    pub fn create(path: &Path) -> Result<Self> {
        CsvFile::create(path, &["name", "x", "y", "angle", "vx", "vy", "spin", "mass"]).map(Self)
    }

    /// Writes the bodies as they are now, and puts the file in place.
    pub fn commit(mut self, simulation: &mut Simulation) -> Result<()> {
        for body in simulation.bodies()? {
            let name = simulation.label(Party::Obstacle(body.obstacle));
            self.0.write((name, body.position, body.angle, body.velocity, body.spin, body.mass))?;
        }
        self.0.commit()
    }
}
