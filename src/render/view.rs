//! The uniform of the drawing stages. Twin of `shaders/draw/view.wgsl`, which describes the fields.

use encase::ShaderType;
use glam::{DVec2, IVec2, UVec2, UVec4, Vec2, Vec4};

use super::colouring::{MATERIAL_PALETTE, SPEED_PALETTE};
use super::{Colouring, Shot, Stage};
use crate::world::Edge;

/// How far outside the target the world's box is kept, in pixels: enough to hide its frame.
const OFF_SCREEN: f64 = 12.0;

#[derive(ShaderType)]
pub(super) struct View {
    palette: [Vec4; 8],
    box_low: Vec2,
    box_high: Vec2,
    anchor: IVec2,
    anchor_pixel: Vec2,
    period: IVec2,
    target_size: Vec2,
    edges: UVec4,
    pixels_per_step: f32,
    pixels_per_length: f32,
    top_speed: f32,
    by_material: u32,
    encode_srgb: u32,
}

impl View {
    pub fn new(stage: &Stage, shot: &Shot, target_size: UVec2, format: wgpu::TextureFormat) -> Self {
        let (units, camera, target_size) = (stage.units, shot.camera, target_size.as_dvec2());
        let middle = camera.point_at(target_size / 2.0) - units.origin;
        let anchor = units.lattice_steps(middle.clamp(DVec2::ZERO, stage.size));
        let corner = |offset: DVec2| {
            let pixel = camera.pixel_of(units.origin + offset).round();
            pixel.clamp(DVec2::splat(-OFF_SCREEN), target_size + OFF_SCREEN).as_vec2()
        };
        let (palette, top_speed) = match shot.colouring {
            Colouring::Speed { top } => (SPEED_PALETTE, top / units.speed()),
            Colouring::Material => (MATERIAL_PALETTE, 1.0),
        };
        Self {
            palette: palette.map(|[red, green, blue]| Vec4::new(red.into(), green.into(), blue.into(), 255.0) / 255.0),
            box_low: corner(stage.size.with_x(0.0)),
            box_high: corner(stage.size.with_y(0.0)),
            anchor,
            anchor_pixel: camera.pixel_of(units.origin + anchor.as_dvec2() * units.lattice).as_vec2(),
            period: units.lattice_steps(stage.size),
            target_size: target_size.as_vec2(),
            edges: UVec4::from(stage.edges.map(|edge| match edge {
                Edge::Open => 0,
                Edge::Wall => 1,
                Edge::Periodic => 2,
            })),
            pixels_per_step: (camera.scale * units.lattice) as f32,
            pixels_per_length: (camera.scale * units.length) as f32,
            top_speed: top_speed as f32,
            by_material: (shot.colouring == Colouring::Material).into(),
            encode_srgb: (!format.is_srgb()).into(),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(self).expect("a vector grows to fit");
        buffer.into_inner()
    }
}
