//! Default scenes for a file of particles or an SVG drawing that is run on its own.

use std::path::Path;

use glam::DVec2;

use super::node::{Node, Value};
use super::overrides::descend;
use super::{Keys, Overrides, settings};
use crate::common::files;
use crate::formats::import::{self, Cell, Import};
use crate::geometry::tree::{NOWHERE, enclose};
use crate::world::{Edge, SIDE_NAMES};
use crate::{Error, Result};

/// A wall that is deeper in a particle than this share of its radius is no wall that it rested on.
const DEEPEST_CONTACT: f64 = 0.5;

/// The file's particles, in the file's own box, or else between walls that just touch them.
pub(super) fn particles(path: &Path, overrides: &Overrides) -> Result<Node> {
    let (mut table, label) = (import::read(path, &[])?, path.to_string_lossy());
    let mut cell = match table.cell {
        Some(cell) => cell,
        None if table.rows.is_empty() => return Err(Error::Input(format!("{label} has no particles to fit a box to"))),
        None => {
            let boxes =
                table.rows.iter().map(|row| [-row.radius, row.radius].map(|rim| DVec2::from(row.position) + rim));
            let [low, high] = boxes.fold(NOWHERE, enclose);
            Cell { origin: low, size: high - low, periodic: [false; 2] }
        }
    };
    // Which sides are walls depends on `--set`, which may also replace the box.
    let mut trial = keys(cell, &table).into_root(&label)?;
    overrides.apply(&mut trial)?;
    let world = settings::empty_world(&trial)?;
    if (world.origin, world.size) == (cell.origin, cell.size) {
        let warning = clear_walls(&mut cell, world.edges, &table);
        table.warnings.extend(warning.map(|warning| format!("{label}: {warning}")));
    }
    let mut root = keys(cell, &table).into_root(&label)?;
    let place = root.place.clone();
    let file = ["import", "0", "file"].iter().try_fold(&mut root, |node, key| descend(node, key, &place))?;
    file.value = Value::Import(path.into(), table);
    Ok(root)
}

fn keys(Cell { origin, size, periodic }: Cell, Import { materials, tilt, .. }: &Import) -> Keys {
    let keys = Keys::new().set("world.origin", origin.to_array()).set("world.size", size.to_array());
    let keys = if *tilt != 0.0 && periodic[1] { keys.set("world.shear_offset", *tilt) } else { keys };
    let keys = materials.iter().fold(keys, |keys, name| keys.set(&format!("materials.{name}"), Keys::new()));
    SIDE_NAMES.iter().enumerate().fold(keys, |keys, (side, name)| {
        keys.set(&format!("world.edges.{name}"), if periodic[side / 2] { "periodic" } else { "wall" })
    })
}

/// Moves out each wall that would crush the packing, and returns a warning if there is one. Other programs' boxes hold
/// only the centres, and a LAMMPS data file does not say if its box is shrink-wrapped or periodic.
fn clear_walls(cell: &mut Cell, edges: [Edge; 4], table: &Import) -> Option<String> {
    let cuts = |side| table.rows.iter().any(|row| cell.overhang(side, row) > DEEPEST_CONTACT * row.radius);
    let sides: Vec<_> = (0..4).filter(|&side| edges[side] == Edge::Wall && cuts(side)).collect();
    sides.iter().for_each(|&side| cell.clear_side(side, &table.rows));
    let names = sides.iter().map(|&side| SIDE_NAMES[side]).collect::<Vec<_>>().join(", ");
    (!sides.is_empty()).then(|| {
        format!(
            "its box cuts through particles, so these walls are moved out: {names}. If it is periodic, \
             add --set world.edges=periodic"
        )
    })
}

/// The drawing as an obstacle, with grains above it.
pub(super) fn drawing(path: &Path) -> Result<Node> {
    // Check here, or a missing file would be reported as a mistake in the generated scene.
    files::check_exists(path).map_err(|source| Error::File { path: path.into(), source })?;
    let file = format!("./{}", path.file_name().unwrap_or_default().to_string_lossy());
    let shape = Keys::new().set("svg", file).set("fit", [1, 1, 9, 6]).set("crop", true);
    let grains = Keys::new().set("region.rect", [1, 7, 9, 10]).set("count", 6000).set("radius", [0.02, 0.028]);
    let keys = Keys::new().set("world.size", [10, 10]).set("materials.default.friction", 0.3);
    keys.push("obstacle", Keys::new().set("shape", shape)).push("fill", grains).into_root(&path.to_string_lossy())
}
