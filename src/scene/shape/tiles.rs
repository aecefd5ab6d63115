//! Tile maps typed as text.

use glam::{DVec2, IVec2};

use super::grid::Grid;
use super::{Fit, too_detailed};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::geometry::{Part, Shape};
use crate::scene::node::{Node, Value};

const MAX_TILES: usize = 1 << 24;

/// `table` is the shape, and `map` its `tiles`.
pub(super) fn read(table: &Node, map: &Node) -> Result<Shape> {
    let rows = rows(map)?;
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    if width * rows.len() > MAX_TILES {
        return Err(map.error(format!("has {width} by {} tiles, and the limit is {MAX_TILES} in all", rows.len())));
    }
    let chosen = table.optional("solid", Node::text)?;
    let is_solid = |tile: char| chosen.map_or(tile != '.' && !tile.is_whitespace(), |chosen| chosen.contains(tile));
    let solid = rows.iter().flat_map(|row| row.chars().map(is_solid).chain(std::iter::repeat(false)).take(width));
    let grid = Grid { size: IVec2::new(width as i32, rows.len() as i32), solid: solid.collect() };
    if !grid.solid.contains(&true) {
        return Err(map.error("has no solid tile"));
    }
    let fit = match table.one_of(&["fit", "tile_size"])? {
        ("fit", fit) => Fit::read(fit, [DVec2::ZERO, grid.size.as_dvec2()])?,
        (_, size) => Fit { scale: size.number(Bounds::POSITIVE)?, offset: DVec2::ZERO },
    };
    let part = |corners: Vec<IVec2>| Part::new(corners.iter().map(|at| fit.place(at.as_dvec2())).collect(), true, 0.0);
    Ok(Shape { parts: grid.outlines().ok_or_else(|| too_detailed(map))?.into_iter().map(part).collect() })
}

/// The rows from the top: a list's entries, or a text's lines without shared indentation and outer blank lines.
fn rows(map: &Node) -> Result<Vec<&str>> {
    let Value::Text(text) = &map.value else {
        return map.items("text, or a list of rows")?.iter().map(Node::text).collect();
    };
    let lines = text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.clone().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let rows: Vec<_> = lines.map(|line| line.get(shared..).unwrap_or_default()).collect();
    match rows.iter().position(|row| row.contains('\t')) {
        Some(row) => Err(map.error(format!("has a tab in row {}, which could be any number of tiles", row + 1))),
        None => Ok(rows),
    }
}
