//! Default scenes for a file of particles or an SVG drawing that is run on its own.

use std::path::Path;

use glam::DVec2;

use super::Keys;
use super::node::{Node, Value};
use super::overrides::descend;
use crate::formats::import;
use crate::geometry::tree::{NOWHERE, enclose};
use crate::{Error, Result};

/// The file's particles, in the file's own box, or else between walls that just touch them.
pub(super) fn particles(path: &Path) -> Result<Node> {
    let (table, label) = (import::read(path, &[])?, path.to_string_lossy());
    let (origin, size, periodic) = match table.cell {
        Some(cell) => (cell.origin, cell.size, cell.periodic),
        None if table.rows.is_empty() => return Err(Error::Input(format!("{label} has no particles to fit a box to"))),
        None => {
            let boxes =
                table.rows.iter().map(|row| [-row.radius, row.radius].map(|rim| DVec2::from(row.position) + rim));
            let [low, high] = boxes.fold(NOWHERE, enclose);
            (low, high - low, [false; 2])
        }
    };
    let mut keys = Keys::new().set("world.origin", origin.to_array()).set("world.size", size.to_array());
    for (side, name) in crate::world::SIDE_NAMES.iter().enumerate() {
        keys = keys.set(&format!("world.edges.{name}"), if periodic[side / 2] { "periodic" } else { "wall" });
    }
    let keys = table.materials.iter().fold(keys, |keys, name| keys.set(&format!("materials.{name}"), Keys::new()));
    let mut root = keys.into_root(&label)?;
    let place = root.place.clone();
    let file = ["import", "0", "file"].iter().try_fold(&mut root, |node, key| descend(node, key, &place))?;
    file.value = Value::Import(path.into(), table);
    Ok(root)
}

/// The drawing as an obstacle, with grains above it.
pub(super) fn drawing(path: &Path) -> Result<Node> {
    // Check here, or a missing file would be reported as a mistake in the generated scene.
    std::fs::metadata(path).map_err(|source| Error::File { path: path.into(), source })?;
    let file = format!("./{}", path.file_name().unwrap_or_default().to_string_lossy());
    let shape = Keys::new().set("svg", file).set("fit", [1, 1, 9, 6]).set("crop", true);
    let grains = Keys::new().set("region.rect", [1, 7, 9, 10]).set("count", 6000).set("radius", [0.02, 0.028]);
    let keys = Keys::new().set("world.size", [10, 10]).set("materials.default.friction", 0.3);
    keys.push("obstacle", Keys::new().set("shape", shape)).push("fill", grains).into_root(&path.to_string_lossy())
}
