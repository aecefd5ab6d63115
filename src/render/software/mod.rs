//! Draws a render state with no graphics adapter, for a browser that has no WebGPU.
//!
//! The picture has the layers and the colours of the [`Rasteriser`](super::Rasteriser)'s. It lacks the patterns on
//! figures, the `cells` overlay and the interpolation between frames, and it blends in sRGB.

mod discs;
mod figures;
mod lines;
mod pixmap;
mod pressures;
#[cfg(test)]
mod tests;

use glam::{DVec2, UVec2, Vec2};

use self::figures::Sprites;
pub(super) use self::lines::HostLines;
use self::pixmap::Pixmap;
pub(super) use self::pressures::HostPressures;
use super::figure::GROUND;
use super::lines::LineBatch;
use super::{Camera, DrawParams, RenderState, WorldSpace, markers};
use crate::world::Edge;
use crate::world::look::Overlay;
use crate::world::things::Colour;

/// As in `shaders/draw/compose.wgsl`: outside the world, and its frame. The lengths are in pixels.
const SURROUND: Colour = [7, 8, 12];
const FRAME: Colour = [101, 108, 124];
const FRAME_WIDTH: f32 = 2.0;
const DASH: usize = 6;

#[derive(Default)]
pub(crate) struct SoftwareRasteriser {
    pixmap: Pixmap,
    sprites: Sprites,
}

impl SoftwareRasteriser {
    /// Opaque sRGB pixels, row by row from the top. The render state must have been captured with no device.
    pub fn draw(&mut self, render_state: &RenderState, size: UVec2, params: &DrawParams) -> &[[u8; 4]] {
        let (pixmap, space, camera) = (&mut self.pixmap, &render_state.space, &params.camera);
        pixmap.clear(size, SURROUND);
        backdrop(pixmap, space, camera);
        figures::draw(pixmap, &mut self.sprites, render_state, params);
        let colours = discs::colours(render_state);
        lines::fill_blobs(pixmap, render_state, camera, &colours);
        discs::draw(pixmap, render_state, camera, &colours);
        lines::draw_links(pixmap, render_state, camera, &colours);

        let mut batch = LineBatch { camera: *camera, size: size.as_dvec2(), strokes: Vec::new() };
        let (figures, normals) = (&render_state.figures, render_state.overlays.contains(&Overlay::Normals));
        figures.iter().for_each(|it| markers::draw(&mut batch, it, it.pose, space, render_state.time, normals));
        render_state.joints.iter().for_each(|joint| joint.draw(&mut batch, space, |index| figures[index].pose));
        lines::add_overlays(&mut batch, render_state);
        for stroke in batch.strokes {
            let [red, green, blue, _] = stroke.colour;
            pixmap.capsule(stroke.ends, stroke.width / 2.0, [red, green, blue]);
        }
        pixmap.pixels()
    }
}

/// Draws the ground and its frame, and clips to it. A wall is a solid line, and a periodic side a dashed one.
fn backdrop(pixmap: &mut Pixmap, space: &WorldSpace, camera: &Camera) {
    let margin = DVec2::splat(2.0 * f64::from(FRAME_WIDTH));
    let limit = pixmap.size().as_dvec2() + margin;
    let [low, high] = [space.size.with_x(0.0), space.size.with_y(0.0)]
        .map(|corner| camera.pixel_of(space.units.origin + corner).round().clamp(-margin, limit).as_vec2());
    let (outer_low, outer_high) = (low - FRAME_WIDTH, high + FRAME_WIDTH);
    let sides = [
        ([outer_low, outer_high.with_x(low.x)], Vec2::Y),
        ([outer_low.with_x(high.x), outer_high], Vec2::Y),
        ([outer_low.with_y(high.y), outer_high], Vec2::X),
        ([outer_low, outer_high.with_y(low.y)], Vec2::X),
    ];
    for (([from, to], along), edge) in sides.into_iter().zip(space.edges) {
        match edge {
            Edge::Wall => pixmap.rect([from, to], FRAME),
            Edge::Periodic => (0..(to - from).dot(along) as usize).step_by(2 * DASH).for_each(|offset| {
                let start = from + along * offset as f32;
                pixmap.rect([start, to.min(start + along * DASH as f32 + along.perp().abs() * FRAME_WIDTH)], FRAME);
            }),
            Edge::Open => {}
        }
    }
    pixmap.clip([low, high]);
    pixmap.rect([low, high], GROUND);
}
