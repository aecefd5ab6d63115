//! Drawing figures. Their meshes stay on the device, and each picture sends only their poses and colours.

use std::ops::Range;

use glam::DVec2;

use super::figure::Figure;
use super::mesh::Mesh;
use super::palette::{Tint, opaque};
use super::pipelines::{Maker, Step};
use super::resources::List;
use super::{Shot, Stage};
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::layout::draw::PlacedFigure;

/// About how far apart the lines and dots of a pattern are, in pixels.
const PATTERN_PITCH: f64 = 13.0;

pub(super) struct Figures {
    /// Halos, fills and edges.
    steps: [Step; 3],
    /// What the meshes were made from, and how far each reaches from its pivot.
    shapes: Vec<(Figure, f64)>,
    corners: List,
    sides: List,
    /// The corners and the sides of the zones, and then of the solids.
    layers: [[Range<u32>; 2]; 2],
    placed: List,
}

impl Figures {
    pub fn new(gpu: &Gpu, maker: &Maker) -> Self {
        let [corners, sides, placed] = [(); 3].map(|()| List::new(gpu));
        Self { steps: maker.figures(), shapes: Vec::new(), corners, sides, layers: Default::default(), placed }
    }

    /// Cuts the figures into meshes, unless their shapes are those of last time.
    pub fn set(&mut self, gpu: &Gpu, figures: &[Figure]) {
        let same = |((old, _), new): (&(Figure, f64), _)| old.is_shaped_like(new);
        if self.shapes.len() == figures.len() && self.shapes.iter().zip(figures).all(same) {
            return;
        }
        let mut mesh = Mesh::default();
        self.layers = [true, false].map(|zone| {
            let starts = [mesh.corners.len() as u32, mesh.sides.len() as u32];
            let layer = (0..).zip(figures).filter(|(_, figure)| figure.zone == zone);
            layer.for_each(|(index, figure)| mesh.add(index, figure));
            [starts[0]..mesh.corners.len() as u32, starts[1]..mesh.sides.len() as u32]
        });
        self.corners.set(gpu, &mesh.corners);
        self.sides.set(gpu, &mesh.sides);
        let reach = |figure: &Figure| {
            let [low, high] = figure.shape.corners().map(|corner| (corner - figure.pivot).abs());
            low.max(high).length()
        };
        self.shapes = figures.iter().map(|figure| (figure.clone(), reach(figure))).collect();
    }

    /// Draws the figures that were last set, at these poses.
    pub fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        posed: impl Iterator<Item = (&'a Figure, Pose)>,
        stage: &Stage,
        shot: &Shot,
    ) {
        // A power of two, so that a pattern stays where it is on its shape while the view zooms.
        let pitch = (PATTERN_PITCH / shot.camera.scale).log2().round().exp2() as f32;
        let mut overhang = DVec2::ZERO;
        let place = |((figure, pose), (_, reach)): ((&Figure, Pose), &(Figure, f64))| {
            let centre = stage.image_near(pose.position.into(), stage.middle());
            overhang = overhang.max((centre - stage.middle()).abs() + reach - stage.size / 2.0);
            let (colour, halo) = figure.colours();
            let shown = |colour: Option<_>| colour.filter(|_| figure.present).map_or_else(Tint::default, opaque);
            PlacedFigure {
                centre: shot.camera.pixel_of(centre).as_vec2(),
                axis: (DVec2::from_angle(pose.angle) * shot.camera.scale).as_vec2(),
                colour: shown(figure.outfit.is_none().then_some(colour)),
                halo: shown(halo),
                finish: figure.finish as u32,
                pitch,
            }
        };
        let posed: Vec<_> = posed.collect();
        let mut placed: Vec<_> = posed.iter().copied().zip(&self.shapes).map(place).collect();
        for &(index, colour) in &shot.halos {
            if let Some(figure) = placed.get_mut(index).filter(|_| posed[index].0.present) {
                figure.halo = opaque(colour);
            }
        }
        self.placed.set(gpu, &placed);

        let has_rims = posed.iter().any(|(figure, _)| figure.is_body());
        let wraps = stage.periodic() & overhang.cmpgt(DVec2::ZERO);
        let images = (0..9).filter(|image| (wraps.x || image % 3 == 1) && (wraps.y || image / 3 == 1));
        let ([halos, fills, edges], figures) = (&self.steps, [self.placed.buffer.as_entire_binding()]);
        let draw_sides = |pass: &mut wgpu::RenderPass, step: &Step, sides: &Range<u32>| {
            step.select(pass, &figures);
            pass.set_vertex_buffer(0, self.sides.buffer.slice(..));
            images.clone().for_each(|image| pass.draw(4 * image..4 * image + 4, sides.clone()));
        };
        for ([corners, sides], outlined) in self.layers.iter().zip([true, has_rims || !shot.halos.is_empty()]) {
            if outlined {
                draw_sides(pass, halos, sides);
            }
            fills.select(pass, &figures);
            pass.set_vertex_buffer(0, self.corners.buffer.slice(..));
            images.clone().for_each(|image| pass.draw(corners.clone(), image..image + 1));
            draw_sides(pass, edges, sides);
        }
    }
}
