//! Cutting shapes into the triangles and edges that `shaders/draw/figures.wgsl` draws.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::figure::Figure;
use crate::geometry::Part;

/// A corner of a triangle, in m from its figure's pivot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    point: [f32; 2],
    figure: u32,
}

/// An edge, likewise.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Side {
    pub ends: [[f32; 2]; 2],
    pub radius: f32,
    /// The length of the outline before it.
    run: f32,
    /// 1 if the outline is closed.
    closed: f32,
    pub figure: u32,
}

#[derive(Default)]
pub(super) struct Mesh {
    pub corners: Vec<Corner>,
    pub sides: Vec<Side>,
}

impl Mesh {
    pub fn add(&mut self, index: u32, figure: &Figure) {
        let own = |point: DVec2| (point - figure.pivot).as_vec2().to_array();
        for part in &figure.shape.parts {
            let (radius, closed, mut run) = (part.radius as f32, f32::from(part.closed), 0.0);
            for ends in part.edges() {
                self.sides.push(Side { ends: ends.map(own), radius, run, closed, figure: index });
                run += ends[0].distance(ends[1]) as f32;
            }
        }
        let corners = outlines_with_holes(&figure.shape.parts).into_iter().flat_map(|rings| triangles(&rings));
        self.corners.extend(corners.map(|point| Corner { point: own(point), figure: index }));
    }
}

/// The corners of triangles that fill an outline, apart from the holes that follow it.
pub(crate) fn triangles(rings: &[&Part]) -> Vec<DVec2> {
    let (mut points, mut starts, mut corners) = (Vec::new(), Vec::new(), Vec::<usize>::new());
    for ring in rings {
        starts.push(points.len());
        points.extend_from_slice(&ring.points);
    }
    earcut::Earcut::new().earcut(points.iter().map(DVec2::to_array), &starts[1..], &mut corners);
    corners.into_iter().map(|corner| points[corner]).collect()
}

/// Each outer outline, followed by the holes that it is the smallest to enclose.
pub(crate) fn outlines_with_holes(parts: &[Part]) -> Vec<Vec<&Part>> {
    let closed = parts.iter().filter(|part| part.closed).map(|part| (part.signed_area(), part));
    let (mut outers, holes): (Vec<_>, Vec<_>) = closed.partition(|(area, _)| *area >= 0.0);
    outers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut groups: Vec<_> = outers.iter().map(|&(_, part)| vec![part]).collect();
    for (area, hole) in holes {
        // A corner of a hole may touch its outline, but the middle of an edge does not.
        let point = hole.points[0].midpoint(hole.points[1]);
        let large_enough = outers.partition_point(|outer| outer.0 < -area);
        if let Some(group) = groups[large_enough..].iter_mut().find(|group| encloses(group[0], point)) {
            group.push(hole);
        }
    }
    groups
}

fn encloses(outline: &Part, point: DVec2) -> bool {
    let crosses = |[a, b]: &[DVec2; 2]| {
        (a.y <= point.y) != (b.y <= point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    outline.edges().filter(crosses).count() % 2 == 1
}
