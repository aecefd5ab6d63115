//! Converts shapes to the triangles and edges that `shaders/draw/figures.wgsl` draws.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::figure::Figure;
use crate::common::sort::SortRarely;
use crate::geometry::Part;

/// A triangle's vertex, in m from its figure's pivot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshVertex {
    point: [f32; 2],
    figure: u32,
}

/// An outline's edge, in m from its figure's pivot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshEdge {
    pub ends: [[f32; 2]; 2],
    pub radius: f32,
    /// The outline's arc length before this edge.
    arc_length: f32,
    /// 1 if the outline is closed.
    closed: f32,
    pub figure: u32,
}

#[derive(Default)]
pub(super) struct Mesh {
    pub vertices: Vec<MeshVertex>,
    pub edges: Vec<MeshEdge>,
}

impl Mesh {
    pub fn add(&mut self, index: u32, figure: &Figure) {
        let local = |point: DVec2| (point - figure.pivot).as_vec2().to_array();
        for part in &figure.shape.parts {
            let (radius, closed, mut arc_length) = (part.radius as f32, f32::from(part.closed), 0.0);
            for ends in part.edges() {
                self.edges.push(MeshEdge { ends: ends.map(local), radius, arc_length, closed, figure: index });
                arc_length += ends[0].distance(ends[1]) as f32;
            }
        }
        let vertices = outlines_with_holes(&figure.shape.parts).into_iter().flat_map(|rings| triangles(&rings));
        self.vertices.extend(vertices.map(|point| MeshVertex { point: local(point), figure: index }));
    }
}

/// Triangulates a polygon, giving three vertices per triangle. `rings` is its outline followed by its holes.
pub(crate) fn triangles(rings: &[&Part]) -> Vec<DVec2> {
    let (mut points, mut starts, mut vertices) = (Vec::new(), Vec::new(), Vec::<usize>::new());
    for ring in rings {
        starts.push(points.len());
        points.extend_from_slice(&ring.points);
    }
    earcut::Earcut::new().earcut(points.iter().map(DVec2::to_array), &starts[1..], &mut vertices);
    vertices.into_iter().map(|vertex| points[vertex]).collect()
}

/// Each outer outline, followed by the holes that it is the smallest to enclose.
pub(crate) fn outlines_with_holes(parts: &[Part]) -> Vec<Vec<&Part>> {
    let closed = parts.iter().filter(|part| part.closed).map(|part| (part.signed_area(), part));
    let (mut outers, holes): (Vec<_>, Vec<_>) = closed.partition(|(area, _)| *area >= 0.0);
    outers.sort_rarely_by(|a, b| a.0.total_cmp(&b.0));
    let mut groups: Vec<_> = outers.iter().map(|&(_, part)| vec![part]).collect();
    for (area, hole) in holes {
        // Test an edge's midpoint, because a hole's vertex may lie on the outline.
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
