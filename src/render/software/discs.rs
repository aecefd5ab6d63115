//! Colours and draws the particles, as `shaders/draw/discs.wgsl` does.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};

use super::pixmap::Pixmap;
use crate::layout::particle::Disc;
use crate::render::camera::flip;
use crate::render::markers::DARK;
use crate::render::palette::{self, ANGLE_PALETTE, COLLIDING, FREE, Palette, SPEED_PALETTE, Tint, mix};
use crate::render::{Camera, RenderState, Tints, WorldSpace};
use crate::world::things::Colour;

/// For a particle that a list of tints leaves out.
const UNTINTED: Colour = [92, 97, 112];
/// Overlays stand out over particles that have lost this share of their colour.
const DIMMING: f64 = 0.4;
/// The shades of a palette that are worked out ahead.
const SHADES: usize = 128;
/// The least radius that shows a swimmer's heading, in pixels.
const POINTER_RADIUS: f32 = 2.5;

/// Each slot's colour.
pub(super) fn colours(render_state: &RenderState) -> Vec<Colour> {
    let (host, space) = (&*render_state.in_focus, &render_state.space);
    let palette: &Palette =
        if let Tints::Value { palette, .. } = &render_state.tints { palette } else { &SPEED_PALETTE };
    let shades: [Colour; SHADES + 1] = std::array::from_fn(|at| palette::along(palette, at as f64 / SHADES as f64));
    let shade = |fraction: f32| shades[((fraction * SHADES as f32 + 0.5) as usize).min(SHADES)];
    let top_speed = (render_state.top_speed / space.units.speed()) as f32;
    let solid = |tint: Option<&Tint>| tint.filter(|tint| tint[3] > 0).map_or(UNTINTED, |&[r, g, b, _]| [r, g, b]);
    let colour = |(slot, disc): (usize, &Disc)| match &render_state.tints {
        Tints::Speed => shade(disc.velocity.length() / top_speed),
        Tints::Value { top, .. } => shade(host.measured[slot].abs() / top),
        Tints::Colliding => [FREE, COLLIDING][usize::from(host.measured[slot].is_sign_negative())],
        Tints::ByKind(tints) => match (tints.get(disc.kind()), host.colours.get(slot).map(|own| own.to_le_bytes())) {
            (Some(tint), Some(own @ [red, green, blue, _])) if tint[3] < u8::MAX && own != [0; 4] => [red, green, blue],
            (tint, _) => solid(tint),
        },
        Tints::ById { tints, band } => match ((host.bounds[slot].id as usize).checked_sub(tints.len()), band) {
            (Some(past), Some(band)) => shade((2.0 * (past as f64 / band + 0.5).fract() - 1.0).abs() as f32),
            _ => solid(tints.get(host.bounds[slot].id as usize)),
        },
        Tints::Angle => {
            let place = turns(render_state, slot) * ANGLE_PALETTE.len() as f64;
            let [from, to] = [0, 1].map(|next| ANGLE_PALETTE[(place as usize + next) % ANGLE_PALETTE.len()]);
            mix(from, to, place.fract())
        }
    };
    let colours = host.discs.iter().enumerate().map(colour);
    if render_state.overlays.is_empty() {
        colours.collect()
    } else {
        colours.map(|it| mix(it, [0; 3], DIMMING)).collect()
    }
}

/// A slot's angle as a share of a whole turn, or zero if angles are not followed.
pub(super) fn turns(render_state: &RenderState, slot: usize) -> f64 {
    render_state.in_focus.angles.get(slot).map_or(0.0, |&angle| f64::from(angle) / 2f64.powi(32))
}

pub(super) fn draw(pixmap: &mut Pixmap, render_state: &RenderState, camera: &Camera, colours: &[Colour]) {
    let space = &render_state.space;
    let swims = |kind: usize| render_state.swimmers[kind / 128][kind / 32 % 4] >> (kind % 32) & 1 != 0;
    let slots = render_state.in_focus.discs.iter().zip(colours).enumerate();
    for (slot, (disc, &colour)) in slots.filter(|(_, (disc, _))| !disc.is_gone()) {
        let radius = (space.radius(disc) * camera.scale) as f32;
        for_each_image(space, space.point(disc.position), space.radius(disc), |point| {
            let centre = camera.pixel_of(point).as_vec2();
            pixmap.disc(centre, radius, colour);
            if radius > POINTER_RADIUS && swims(disc.kind()) {
                let heading: Vec2 = flip(DVec2::from_angle(TAU * turns(render_state, slot))).as_vec2();
                pixmap.capsule([centre, centre + 0.7 * radius * heading], 0.2 * radius, [DARK[0], DARK[1], DARK[2]]);
            }
        });
    }
}

/// Visits a point of the world, and those of its periodic images that come within `reach` of the world.
pub(super) fn for_each_image(space: &WorldSpace, point: DVec2, reach: f64, mut visit: impl FnMut(DVec2)) {
    // The way to the image that is across the nearer side, if that is periodic and within reach.
    let across = |point: DVec2, axis: usize| {
        let offset = point[axis] - space.middle()[axis];
        (space.periodic().test(axis) && offset.abs() + reach > space.size[axis] / 2.0).then(|| -offset.signum())
    };
    let above_or_below = across(point, 1).map(|way| {
        let image = point + way * DVec2::new(space.shear_offset, space.size.y);
        image.with_x(space.units.origin.x + (image.x - space.units.origin.x).rem_euclid(space.size.x))
    });
    for point in [point].into_iter().chain(above_or_below) {
        visit(point);
        across(point, 0).into_iter().for_each(|way| visit(point + way * space.size.with_y(0.0)));
    }
}
