//! Writes measurements as CSV: the log of a run, and its histograms of speed.

use std::path::Path;

use super::csv_file::CsvFile;
use crate::world::SIDE_NAMES;
use crate::{Measurement, Result};

const LEADING_COLUMNS: [&str; 12] = [
    "frame",
    "time",
    "count",
    "substeps",
    "kinetic_energy",
    "potential_energy",
    "momentum_x",
    "momentum_y",
    "impacts",
    "pressure",
    "mean_overlap",
    "max_overlap",
];

/// The files that take each frame's measurement. Either may be absent.
pub(crate) struct LogFiles {
    /// A row per frame.
    log: Option<CsvFile>,
    /// A row per frame and bin.
    speeds: Option<CsvFile>,
}

impl LogFiles {
    pub fn create(log: Option<&Path>, speeds: Option<&Path>) -> Result<Self> {
        let mut columns = Vec::from(LEADING_COLUMNS.map(String::from));
        columns.extend(SIDE_NAMES.iter().flat_map(|side| [format!("{side}_fx"), format!("{side}_fy")]));
        columns.extend(["delayed", "capped"].map(String::from));
        Ok(Self {
            log: log.map(|path| CsvFile::create(path, &columns)).transpose()?,
            speeds: speeds.map(|path| CsvFile::create(path, &["frame", "low", "high", "count"])).transpose()?,
        })
    }

    pub fn write(&mut self, m: &Measurement) -> Result<()> {
        if let Some(file) = &mut self.log {
            let totals = (m.frame, m.time, m.count, m.substeps, m.kinetic_energy, m.potential_energy, m.momentum);
            let contacts = (m.impacts, m.pressure, m.mean_overlap, m.max_overlap, m.wall_forces);
            file.write((totals, contacts, m.delayed, m.capped))?;
        }
        if let Some(file) = &mut self.speeds {
            m.speeds.iter().try_for_each(|bin| file.write((m.frame, bin.low, bin.high, bin.count)))?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        [self.log, self.speeds].into_iter().flatten().try_for_each(CsvFile::commit)
    }
}
