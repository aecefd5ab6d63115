//! Drawing figures. Their meshes stay on the device, and each picture sends only their poses and colours.

use std::ops::Range;

use glam::DVec2;

use super::figure::Figure;
use super::mesh::Mesh;
use super::palette::{Tint, opaque};
use super::pipelines::{Pipeline, PipelineBuilder};
use super::resources::GpuVec;
use super::{DrawParams, WorldSpace};
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::layout::draw::PlacedFigure;

/// About how far apart the lines and dots of a pattern are, in pixels.
const PATTERN_PITCH: f64 = 13.0;

pub(super) struct Figures {
    /// Halos, fills and edges.
    pipelines: [Pipeline; 3],
    /// The figures that the meshes were built from, each with its bounding radius about the pivot, in m.
    shapes: Vec<(Figure, f64)>,
    vertices: GpuVec,
    edges: GpuVec,
    /// The vertex range and the edge range of the passable figures, and then of the solid ones.
    layers: [[Range<u32>; 2]; 2],
    placed: GpuVec,
}

impl Figures {
    pub fn new(gpu: &Gpu, builder: &PipelineBuilder) -> Self {
        let [vertices, edges, placed] = [(); 3].map(|()| GpuVec::new(gpu));
        Self { pipelines: builder.figures(), shapes: Vec::new(), vertices, edges, layers: Default::default(), placed }
    }

    /// Triangulates the figures, unless their shapes are unchanged since the last call.
    pub fn set(&mut self, gpu: &Gpu, figures: &[Figure]) {
        let same = |((old, _), new): (&(Figure, f64), _)| old.has_same_mesh(new);
        if self.shapes.len() == figures.len() && self.shapes.iter().zip(figures).all(same) {
            return;
        }
        let mut mesh = Mesh::default();
        self.layers = [true, false].map(|passable| {
            let starts = [mesh.vertices.len() as u32, mesh.edges.len() as u32];
            let layer = (0..).zip(figures).filter(|(_, figure)| figure.passable == passable);
            layer.for_each(|(index, figure)| mesh.add(index, figure));
            [starts[0]..mesh.vertices.len() as u32, starts[1]..mesh.edges.len() as u32]
        });
        self.vertices.set(gpu, &mesh.vertices);
        self.edges.set(gpu, &mesh.edges);
        self.shapes = figures.iter().map(|figure| (figure.clone(), figure.reach())).collect();
    }

    /// Draws the figures that were last set, at these poses.
    pub fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        posed: impl Iterator<Item = (&'a Figure, Pose)>,
        space: &WorldSpace,
        params: &DrawParams,
    ) {
        // A power of two, so that a pattern stays where it is on its shape while the view zooms.
        let pitch = (PATTERN_PITCH / params.camera.scale).log2().round().exp2() as f32;
        let mut overhang = DVec2::ZERO;
        let place = |((figure, pose), (_, reach)): ((&Figure, Pose), &(Figure, f64))| {
            let centre = space.image_near(pose.position.into(), space.middle());
            overhang = overhang.max((centre - space.middle()).abs() + reach - space.size / 2.0);
            let (colour, halo) = figure.colours();
            let shown = |colour: Option<_>| colour.filter(|_| figure.present).map_or_else(Tint::default, opaque);
            PlacedFigure {
                centre: params.camera.pixel_of(centre).as_vec2(),
                axis: (DVec2::from_angle(pose.angle) * params.camera.scale).as_vec2(),
                colour: shown(figure.sprite.is_none().then_some(colour)),
                halo: shown(halo),
                pattern: figure.pattern as u32,
                pitch,
            }
        };
        let posed: Vec<_> = posed.collect();
        let mut placed: Vec<_> = posed.iter().copied().zip(&self.shapes).map(place).collect();
        for &(index, colour) in &params.halos {
            if let Some(figure) = placed.get_mut(index).filter(|_| posed[index].0.present) {
                figure.halo = opaque(colour);
            }
        }
        self.placed.set(gpu, &placed);

        let has_rims = posed.iter().any(|(figure, _)| figure.is_body());
        let wraps = space.periodic() & overhang.cmpgt(DVec2::ZERO);
        let images = (0..9).filter(|image| (wraps.x || image % 3 == 1) && (wraps.y || image / 3 == 1));
        let ([halos, fills, capsules], figures) = (&self.pipelines, [self.placed.buffer.as_entire_binding()]);
        let draw_edges = |pass: &mut wgpu::RenderPass, pipeline: &Pipeline, edges: &Range<u32>| {
            pipeline.select(pass, &figures);
            pass.set_vertex_buffer(0, self.edges.buffer.slice(..));
            images.clone().for_each(|image| pass.draw(4 * image..4 * image + 4, edges.clone()));
        };
        for ([vertices, edges], outlined) in self.layers.iter().zip([true, has_rims || !params.halos.is_empty()]) {
            if outlined {
                draw_edges(pass, halos, edges);
            }
            fills.select(pass, &figures);
            pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
            images.clone().for_each(|image| pass.draw(vertices.clone(), image..image + 1));
            draw_edges(pass, capsules, edges);
        }
    }
}
