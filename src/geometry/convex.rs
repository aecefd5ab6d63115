//! Splits a shape into convex parts: triangles by ear clipping, merged again by the method of Hertel and Mehlhorn.

use std::collections::BTreeMap;

use glam::DVec2;

use super::outlines::{self, FillRule};
use super::{Part, Shape, side};
use crate::common::sort::SortRarely;

impl Shape {
    /// Convex parts that together hold the same points: anticlockwise polygons, single edges and single points, each
    /// grown by its radius. An outline gives at most four times the fewest possible.
    pub(crate) fn convex_parts(&self) -> Vec<Part> {
        let (mut closed, chains): (Vec<_>, Vec<_>) = self.parts.iter().partition(|part| part.closed);
        let links =
            chains.iter().flat_map(|chain| chain.edges().map(|ends| Part::new(ends.into(), false, chain.radius)));
        let mut parts: Vec<_> = links.collect();
        // A hole has the radius of the outline round it.
        closed.sort_rarely_by(|a, b| a.radius.total_cmp(&b.radius));
        for outlines in closed.chunk_by(|a, b| a.radius == b.radius) {
            if outlines.iter().all(|outline| is_convex(&outline.points)) {
                parts.extend(outlines.iter().copied().cloned());
                continue;
            }
            for island in outlines::islands(outlines.iter().copied(), FillRule::NonZero) {
                parts.extend(split(&island).into_iter().map(|points| Part::new(points, true, outlines[0].radius)));
            }
        }
        parts
    }
}

/// Whether a path goes straight on or turns left at `b`.
fn bends_left(a: DVec2, b: DVec2, c: DVec2) -> bool {
    let turn = side([a, b], c);
    turn > 0.0 || (turn == 0.0 && (b - a).dot(c - b) > 0.0)
}

pub(super) fn is_convex(points: &[DVec2]) -> bool {
    let at = |index: usize| points[index % points.len()];
    (0..points.len()).all(|index| bends_left(at(index), at(index + 1), at(index + 2)))
}

/// One side of an edge of a face, which runs anticlockwise.
#[derive(Clone, Copy)]
struct HalfEdge {
    start: DVec2,
    before: usize,
    after: usize,
    /// Whether it was removed with its diagonal, or is already in the result.
    spent: bool,
}

/// The convex faces of an outer outline and its holes.
fn split(island: &[Vec<[f64; 2]>]) -> Vec<Vec<DVec2>> {
    let points = island.concat();
    let starts = island.iter().scan(0, |start, outline| Some(std::mem::replace(start, *start + outline.len())));
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(points.iter().copied(), &starts.skip(1).collect::<Vec<_>>(), &mut corners);

    let (mut edges, mut unpaired, mut diagonals) = (Vec::new(), BTreeMap::new(), Vec::new());
    for &[a, b, c] in corners.as_chunks().0 {
        let turn = side([points[a].into(), points[b].into()], points[c].into());
        if turn == 0.0 {
            continue;
        }
        let (triangle, first) = (if turn > 0.0 { [a, b, c] } else { [a, c, b] }, edges.len());
        for (index, from) in triangle.into_iter().enumerate() {
            let (before, after, to) = (first + (index + 2) % 3, first + (index + 1) % 3, triangle[(index + 1) % 3]);
            edges.push(HalfEdge { start: points[from].into(), before, after, spent: false });
            diagonals.extend(unpaired.remove(&(to, from)).map(|twin| [first + index, twin]));
            unpaired.insert((from, to), first + index);
        }
    }
    // Long diagonals make slivers, so they are the first to go.
    let length = |[a, b]: [usize; 2]| edges[a].start.distance_squared(edges[b].start);
    diagonals.sort_rarely_by(|&a, &b| length(b).total_cmp(&length(a)));
    for [a, b] in diagonals {
        let joins = [(edges[a].before, edges[b].after), (edges[b].before, edges[a].after)];
        let stays_convex = |&(into, out): &(usize, usize)| {
            bends_left(edges[into].start, edges[out].start, edges[edges[out].after].start)
        };
        if joins.iter().all(stays_convex) {
            for (into, out) in joins {
                (edges[into].after, edges[out].before) = (out, into);
            }
            (edges[a].spent, edges[b].spent) = (true, true);
        }
    }

    let mut faces = Vec::new();
    for mut index in 0..edges.len() {
        let mut face = Vec::new();
        while !std::mem::replace(&mut edges[index].spent, true) {
            let HalfEdge { start, before, after, .. } = edges[index];
            face.extend((side([edges[before].start, start], edges[after].start) > 0.0).then_some(start));
            index = after;
        }
        faces.extend((!face.is_empty()).then_some(face));
    }
    faces
}
