//! The outlines of the opaque pixels of a PNG picture.

use std::io::Cursor;

use glam::{DVec2, IVec2};

use super::grid::Grid;
use super::{Fit, Shapes, too_detailed};
use crate::Result;
use crate::geometry::outlines::{self, FillRule};
use crate::geometry::{Part, Shape, nearest_on};
use crate::scene::node::Node;

/// In pixels. Two straight runs at least this long meet at a real corner; shorter ones are steps of a slope.
const SHORTEST_SIDE: f64 = 3.0;
/// In pixels: how far simplification may move an outline. Any less would keep the pixel staircase.
const TOLERANCE: f64 = 0.7;
/// Bounds the work of simplifying an outline that keeps splitting near its ends.
const MAX_POINTS_IN_A_LINE: usize = 4096;

/// `table` is the shape, and `file` its `png`.
pub(super) fn read(table: &Node, file: &Node, shapes: &mut Shapes) -> Result<Shape> {
    const SHADES: [&str; 3] = ["opaque", "dark", "light"];
    let shade = SHADES[table.optional("solid", |node| node.choice("shade", &SHADES))?.unwrap_or(0)];
    let name = file.text()?;
    let grid = decode(&shapes.load(file)?, shade).map_err(|fault| file.error(format!("is {name}, which {fault}")))?;
    if !grid.solid.contains(&true) {
        return Err(file.error(format!("is {name}, which has no {shade} pixel")));
    } else if shade == "opaque" && !grid.solid.contains(&false) {
        let advice = "`solid = \"dark\"` or \"light\" picks pixels by their shade";
        shapes.warnings.push(format!("{name}: no pixel is transparent, so it is one solid rectangle; {advice}"));
    }
    let smooth = table.flag_or("smooth", true)?;
    let outline = |corners: Vec<IVec2>| {
        let corners: Vec<_> = corners.into_iter().map(IVec2::as_dvec2).collect();
        Part::new(if smooth { simplified(without_steps(&corners)) } else { corners }, true, 0.0)
    };
    let mut parts: Vec<_> = grid.outlines().ok_or_else(|| too_detailed(file))?.into_iter().map(outline).collect();
    crate::scene::shape::check_edges(file, parts.iter().map(|part| part.points.len()).sum())?;
    if smooth {
        // Outlines a pixel apart may now cross.
        parts =
            outlines::filled(&parts, FillRule::Positive).map_err(|error| crate::scene::shape::within(file, error))?;
    }
    let fit = Fit::read(table.require("fit")?, [DVec2::ZERO, grid.size.as_dvec2()])?;
    Ok(Shape { parts }.mapped(1.0, |point| fit.place(point)))
}

/// Which pixels are solid. The error is a phrase to follow the file's name.
fn decode(bytes: &[u8], shade: &str) -> Result<Grid, String> {
    let (size, pixels) = crate::world::picture::decode(Cursor::new(bytes))?;
    let is_solid = |[colour @ .., alpha]: [u8; 4]| {
        let is_dark = || colour.map(usize::from).iter().sum::<usize>() < 128 * colour.len();
        alpha >= 128 && (shade == "opaque" || is_dark() == (shade == "dark"))
    };
    Ok(Grid { size: size.as_ivec2(), solid: pixels.into_iter().map(is_solid).collect() })
}

/// Replaces pixel staircases with the slopes that they approximate, by cutting off each step's corner.
fn without_steps(corners: &[DVec2]) -> Vec<DVec2> {
    let count = corners.len();
    let run = |index: usize| corners[(index + 1) % count] - corners[index % count];
    // Cut at most half of a run, and little more than half of the next step: a straight line's steps differ by 1 pixel.
    let cut = |own: DVec2, next: DVec2| {
        let length = if own.dot(next) > 0.0 { own.length().min(next.length() + 1.0) } else { 1.0 };
        own / own.length() * length / 2.0
    };
    let mut points = Vec::new();
    for (index, &corner) in corners.iter().enumerate() {
        let [earlier, before, after, later] = [count - 2, count - 1, 0, 1].map(|offset| run(index + offset));
        if before.length().min(after.length()) >= SHORTEST_SIDE {
            points.push(corner);
        } else {
            points.extend([corner - cut(before, later), corner + cut(after, earlier)]);
        }
    }
    points
}

/// The method of Douglas and Peucker, on a loop. A speck that it would erase is kept as it is.
fn simplified(mut points: Vec<DVec2>) -> Vec<DVec2> {
    // Start at the point farthest from the first: if the outline has corners, that is one.
    let first = points[0];
    let farthest = (0..points.len()).max_by(|&a, &b| points[a].distance(first).total_cmp(&points[b].distance(first)));
    points.rotate_left(farthest.unwrap_or(0));
    points.push(points[0]);
    let (mut kept, mut lines) = (Vec::new(), vec![(0, points.len() - 1)]);
    while let Some((from, to)) = lines.pop() {
        let error = |index: usize| points[index].distance(nearest_on([points[from], points[to]], points[index]));
        let worst = (from + 1..to.min(from + MAX_POINTS_IN_A_LINE)).map(|index| (error(index), index));
        match worst.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((error, index)) if error > TOLERANCE || to - from > MAX_POINTS_IN_A_LINE => {
                lines.extend([(index, to), (from, index)]);
            }
            _ => kept.push(points[from]),
        }
    }
    if kept.len() < 4 && points.len() <= 9 || kept.len() < 3 { points } else { kept }
}
