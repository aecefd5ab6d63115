//! Writes measurements as CSV: the log of a run, and its histograms of speed.

use std::path::Path;

use serde::Serialize;

use super::csv_file::CsvFile;
use crate::world::{NameRoles, SIDE_NAMES, World};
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

/// A world with nothing but particles has only the first two.
const COUNT_COLUMNS: [&str; 6] = ["delayed", "capped", "crushed", "emitted", "removed", "backlog"];

/// The files that take each frame's measurement. Either may be absent.
pub(crate) struct LogFiles {
    /// A row per frame.
    log: Option<CsvFile>,
    /// A row per frame and bin.
    speeds: Option<CsvFile>,
    /// Which columns each obstacle name has, and the number of counters. Both are fixed when the header is written.
    roles: Vec<NameRoles>,
    counters: usize,
    /// How many of [`COUNT_COLUMNS`] the log has.
    counts: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Cell {
    Real(f64),
    Count(u64),
}

/// Filters a name's five columns (fx, fy, torque, entered, inside) to those that apply to its obstacles.
fn chosen<T>(roles: &NameRoles, columns: [T; 5]) -> impl Iterator<Item = T> {
    let wanted = [roles.blocks, roles.blocks, roles.blocks, roles.counts, roles.senses];
    columns.into_iter().zip(wanted).filter_map(|(column, wanted)| wanted.then_some(column))
}

impl LogFiles {
    pub fn create(log: Option<&Path>, speeds: Option<&Path>, world: &World) -> Result<Self> {
        let mut columns = Vec::from(LEADING_COLUMNS.map(String::from));
        columns.extend(SIDE_NAMES.iter().flat_map(|side| [format!("{side}_fx"), format!("{side}_fy")]));
        let is_bare = world.obstacles.is_empty() && world.emitters.is_empty() && world.rules.is_empty();
        let counts = if is_bare { 2 } else { COUNT_COLUMNS.len() };
        columns.extend(COUNT_COLUMNS[..counts].iter().copied().map(String::from));
        let roles = world.name_roles();
        for (name, roles) in world.names.iter().zip(&roles) {
            columns.extend(
                chosen(roles, ["fx", "fy", "torque", "entered", "inside"]).map(|what| format!("{name}_{what}")),
            );
        }
        columns.extend(world.counters.iter().map(|name| format!("{name}_total")));
        Ok(Self {
            roles,
            counts,
            counters: world.counters.len(),
            log: log.map(|path| CsvFile::create(path, &columns)).transpose()?,
            speeds: speeds.map(|path| CsvFile::create(path, &["frame", "low", "high", "count"])).transpose()?,
        })
    }

    pub fn write(&mut self, m: &Measurement) -> Result<()> {
        if let Some(file) = &mut self.log {
            let totals = (m.frame, m.time, m.count, m.substeps, m.kinetic_energy, m.potential_energy, m.momentum);
            let contacts = (m.impacts, m.pressure, m.mean_overlap, m.max_overlap, m.wall_forces);
            let named = m.obstacles.iter().zip(&self.roles).flat_map(|(of, roles)| {
                let [fx, fy, torque] = [of.force[0], of.force[1], of.torque].map(Cell::Real);
                chosen(roles, [fx, fy, torque, Cell::Count(of.entered), Cell::Count(of.inside)])
            });
            let counts = [m.delayed, m.capped, m.crushed, m.emitted, m.removed, m.backlog];
            file.write((
                totals,
                contacts,
                &counts[..self.counts],
                named.collect::<Vec<_>>(),
                &m.counters[..self.counters],
            ))?;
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
