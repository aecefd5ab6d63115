//! Draws obstacles, bodies, emitters and sprites.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::pixmap::Pixmap;
use crate::geometry::Pose;
use crate::render::figure::{Figure, GROUND};
use crate::render::palette::mix;
use crate::render::sprites::{self, Level, Quad};
use crate::render::{Camera, DrawParams, RenderState};
use crate::world::things::Colour;

/// In pixels: the least half width of an edge, and what a halo adds to it.
const THINNEST: f32 = 0.6;
const HALO: f32 = 1.5;

/// The mipmaps of each PNG, by the address of its bytes. Holding the `Arc` stops that address from being reused.
pub(super) type Sprites = HashMap<usize, (Arc<[u8]>, Vec<Level>)>;

pub(super) fn draw(pixmap: &mut Pixmap, sprites: &mut Sprites, render_state: &RenderState, params: &DrawParams) {
    sprites.retain(|_, (png, _)| Arc::strong_count(png) > 1);
    let present = render_state.figures.iter().enumerate().filter(|(_, figure)| figure.present);
    let (passable, solid): (Vec<_>, Vec<_>) = present.partition(|(_, figure)| figure.passable);
    for (index, figure) in passable.into_iter().chain(solid) {
        let ((colour, outline), space) = (figure.colours(), &render_state.space);
        let rim = (figure.is_body() && figure.sprite.is_none()).then(|| mix(colour, GROUND, 0.6));
        let halo = params.halos.iter().rfind(|halo| halo.0 == index).map(|halo| halo.1).or(outline).or(rim);
        for position in sprites::images(space, figure.pose.position.into(), figure.reach()) {
            let pose = Pose { position: position.into(), ..figure.pose };
            halo.into_iter().for_each(|halo| draw_shape(pixmap, figure, pose, &params.camera, HALO, halo));
            if figure.sprite.is_none() {
                draw_shape(pixmap, figure, pose, &params.camera, 0.0, colour);
            }
        }
        if let Some(sprite) = &figure.sprite {
            let decode = || (sprite.png.clone(), sprites::mipmaps(&sprite.png));
            let (_, levels) = sprites.entry(sprite.png.as_ptr().addr()).or_insert_with(decode);
            let quads = sprites::quads_of(figure, figure.pose, space, &params.camera);
            quads.into_iter().for_each(|quad| draw_sprite(pixmap, quad, levels));
        }
    }
}

/// With a `margin` in pixels, it draws only the outline, that much wider.
fn draw_shape(pixmap: &mut Pixmap, figure: &Figure, pose: Pose, camera: &Camera, margin: f32, colour: Colour) {
    let (turn, centre) = (DVec2::from_angle(pose.angle), DVec2::from(pose.position));
    let place = |ends: [DVec2; 2]| ends.map(|end| camera.pixel_of(centre + turn.rotate(end - figure.pivot)).as_vec2());
    if margin == 0.0 {
        let outlines = figure.shape.parts.iter().filter(|part| part.closed);
        pixmap.polygon(outlines.flat_map(|part| part.edges()).map(place), colour);
    }
    for part in &figure.shape.parts {
        let radius = ((part.radius * camera.scale) as f32).max(if part.closed { 0.25 } else { THINNEST }) + margin;
        part.edges().for_each(|ends| pixmap.capsule(place(ends), radius, colour));
    }
}

/// From the smallest mipmap that is not magnified.
fn draw_sprite(pixmap: &mut Pixmap, Quad(quad): Quad, levels: &[Level]) {
    let (size, pixels) = levels.iter().rfind(|(size, _)| size.x as f32 >= quad[1].length()).unwrap_or(&levels[0]);
    pixmap.picture(quad, |place: Vec2| {
        let texel = (place * size.as_vec2()).as_uvec2().min(size - 1);
        pixels[(texel.y * size.x + texel.x) as usize]
    });
}
